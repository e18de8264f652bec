//! `scenario:` and `scenarios:`.

use super::detectors::{self, DetectorLayer};
use super::node::{Node, Value};
use super::{ConfigError, schema};

/// The name of a scenario that has none.
pub const UNNAMED: &str = "run";

#[derive(Clone, Debug)]
pub struct Scenario {
    pub name: String,
    /// Its own layer, which goes over the top-level one.
    pub detectors: DetectorLayer,
    start: Option<Node>,
    end: Option<Node>,
    pub(super) runner: Option<Node>,
}

impl Scenario {
    /// The glob of the slice that opens the window.
    pub fn start(&self) -> Result<Option<&str>, ConfigError> {
        anchor("start", self.start.as_ref())
    }

    /// The glob of the slice that closes the window.
    pub fn end(&self) -> Result<Option<&str>, ConfigError> {
        anchor("end", self.end.as_ref())
    }

    fn with_anchors(name: &str, body: Option<&Node>) -> Self {
        let get = |key| body?.get(key).cloned();
        let (start, end) = (get("start"), get("end"));
        Self { name: name.to_owned(), detectors: Vec::new(), start, end, runner: None }
    }
}

fn anchor<'a>(key: &str, node: Option<&'a Node>) -> Result<Option<&'a str>, ConfigError> {
    let Some(node) = node else { return Ok(None) };
    let name = match node.map() {
        Some(map) => map.get("name").ok_or_else(|| {
            node.line.error(format_args!("the `{key}` anchor needs `name: <slice glob>`"))
        })?,
        None => node,
    };
    match name.value {
        Value::Scalar(..) => Ok(name.text()),
        _ => Err(name.must_be(key, "one slice glob, in quotes if it holds [ ] or { }")),
    }
}

/// At least one scenario, in file order.
pub(super) fn read_all(document: &Node) -> Result<Vec<Scenario>, ConfigError> {
    match (document.get("scenario"), document.get("scenarios")) {
        (Some(_), Some(several)) => Err(several.line.error(
            "both `scenario` and `scenarios` are set; move the single one under `scenarios`",
        )),
        (single, None) => Ok(vec![read_single(single)?]),
        (None, Some(several)) => match several.map() {
            Some(map) if map.is_empty() => {
                Err(several.line.error("`scenarios` is empty; name one, or remove the key"))
            }
            Some(map) => map.iter().map(|(name, body)| read_named(name, body)).collect(),
            None => Err(several.must_be("scenarios", "a mapping from name to scenario")),
        },
    }
}

fn read_single(body: Option<&Node>) -> Result<Scenario, ConfigError> {
    if let Some(misplaced) = body.and_then(|body| body.get("detectors")) {
        return Err(misplaced
            .line
            .error("with a single `scenario`, `detectors` goes at the top level"));
    }
    let Some((node, name)) =
        body.and_then(|body| body.get("name")).and_then(|n| Some((n, n.text()?)))
    else {
        return Ok(Scenario::with_anchors(UNNAMED, body));
    };
    if name.contains(['/', '\\']) || name.contains(char::is_control) {
        return Err(node.must_be("scenario.name", "usable in a file name"));
    }
    Ok(Scenario::with_anchors(name, body))
}

fn read_named(name: &str, body: &Node) -> Result<Scenario, ConfigError> {
    let is_valid = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
    if !is_valid {
        return Err(body.line.error(
            "a scenario's name starts with a letter or digit and goes on with letters, digits, `_`, `.` or `-`",
        ));
    }
    let path = format!("scenarios.{name}");
    if !body.is_null() && body.map().is_none() {
        return Err(body.must_be(&path, "a mapping"));
    }
    if let Some(node) = body.map().and_then(|map| map.get("name")) {
        return Err(node.line.error("under `scenarios` the key is the name; remove `name`"));
    }
    schema::refuse_unknown_keys::<schema::NamedScenario>(&path, body, |key| key.starts_with('_'))?;
    let runner = body.get("runner");
    if let Some(runner) = runner.filter(|runner| runner.map().is_none()) {
        return Err(runner.must_be(&format!("{path}.runner"), "a mapping"));
    }
    Ok(Scenario {
        detectors: detectors::read(&format!("{path}.detectors"), body.get("detectors"))?,
        runner: runner.cloned(),
        ..Scenario::with_anchors(name, Some(body))
    })
}
