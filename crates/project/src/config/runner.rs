//! `runner:`, checked only when something is about to record.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;

use super::node::Node;
use super::scalar::Scalar;
use super::{ConfigError, resolve, schema};

const CATEGORIES: [&str; 8] =
    ["am", "wm", "gfx", "view", "dalvik", "binder_driver", "res", "database"];
const SAMPLING_HZ: u64 = 100;
const SAMPLING_HZ_THAT_DISTORTS: u64 = 200;
/// In mode `gradle` the benchmark decides these.
const RECORDING_KEYS: [&str; 8] = [
    "iterations",
    "environment",
    "atrace_categories",
    "buffer_kb",
    "duration_ms",
    "reset_policy",
    "sampling",
    "compose_names",
];
const POSITIVE: RangeInclusive<u64> = 1..=u32::MAX as u64;

#[derive(Clone, Debug, PartialEq)]
pub struct Runner {
    pub mode: Mode,
    pub device: Option<String>,
    pub iterations: u32,
    pub duration_ms: u64,
    pub buffer_kb: u64,
    pub force_stop: bool,
    pub environment: bool,
    pub sampling_hz: Option<u64>,
    pub atrace_categories: Vec<String>,
    pub compose_names: bool,
    pub cooldown: Option<Cooldown>,
    pub fixed_performance: bool,
    pub airplane_mode: bool,
    pub brightness: Option<u8>,
    /// Values that were accepted but deserve a word.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Mode {
    Launch { activity: Option<String> },
    Command { line: String },
    Gradle { executable: String, task: String, args: Vec<String>, dir: PathBuf, timeout_s: u64 },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cooldown {
    pub max_c: f64,
    pub sensor: Sensor,
    pub timeout_s: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, JsonSchema)]
#[schemars(rename_all = "lowercase")]
pub enum Sensor {
    Battery,
    Cpu,
    Gpu,
    Skin,
}

impl Default for Runner {
    fn default() -> Self {
        Self {
            mode: Mode::Launch { activity: None },
            device: None,
            iterations: 5,
            duration_ms: 12_000,
            buffer_kb: 131_072,
            force_stop: true,
            environment: true,
            sampling_hz: None,
            atrace_categories: CATEGORIES.map(str::to_owned).to_vec(),
            compose_names: false,
            cooldown: None,
            fixed_performance: false,
            airplane_mode: false,
            brightness: None,
            warnings: Vec::new(),
        }
    }
}

pub(super) fn mode_name(runner: Option<&Node>) -> &str {
    runner.and_then(|runner| runner.get("mode")?.text()).unwrap_or("launch")
}

pub(super) fn read(node: &Node, root: &Path) -> Result<Runner, ConfigError> {
    let section = Section::new("runner", node)?;
    let default = Runner::default();
    let categories = section.words("atrace_categories")?;
    let mut runner = Runner {
        mode: mode(&section, root)?,
        device: section.text("device")?,
        iterations: section.whole("iterations", POSITIVE)?.map_or(default.iterations, |n| n as u32),
        duration_ms: section.whole("duration_ms", POSITIVE)?.unwrap_or(default.duration_ms),
        buffer_kb: section.whole("buffer_kb", POSITIVE)?.unwrap_or(default.buffer_kb),
        force_stop: section.text("reset_policy")?.as_deref() != Some("none"),
        environment: section.flag("environment")?.unwrap_or(default.environment),
        sampling_hz: match node.get("sampling").and_then(Node::scalar) {
            Some(&Scalar::Bool(on)) => on.then_some(SAMPLING_HZ),
            _ => section.whole("sampling", POSITIVE)?,
        },
        atrace_categories: if categories.is_empty() {
            default.atrace_categories
        } else {
            categories
        },
        compose_names: section.flag("compose_names")?.unwrap_or_default(),
        cooldown: node.get("cooldown").map(cooldown).transpose()?.flatten(),
        fixed_performance: section.flag("fixed_performance")?.unwrap_or_default(),
        airplane_mode: section.flag("airplane_mode")?.unwrap_or_default(),
        brightness: section.whole("brightness", 0..=255)?.map(|level| level as u8),
        warnings: Vec::new(),
    };
    let is_plain =
        |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "_.:-".contains(c));
    let names = node.get("atrace_categories").map_or(&[][..], Node::items);
    if let Some(odd) = names.iter().find(|name| !name.text().is_none_or(is_plain)) {
        return Err(odd.must_be("runner.atrace_categories", "names of letters, digits and `_.:-`"));
    }
    runner.warnings = warnings(node, &runner);
    Ok(runner)
}

fn mode(section: &Section<'_>, root: &Path) -> Result<Mode, ConfigError> {
    let Some(mode) = section.node.get("mode") else {
        return Ok(Mode::Launch { activity: section.text("activity")? });
    };
    let required = |key: &str| {
        let missing = || mode.line.error(format_args!("this mode needs `runner.{key}`"));
        section.text(key)?.ok_or_else(missing)
    };
    match mode.text() {
        Some("launch") => Ok(Mode::Launch { activity: section.text("activity")? }),
        Some("command") => Ok(Mode::Command { line: required("command")? }),
        Some("gradle") => Ok(Mode::Gradle {
            executable: section.text("gradle")?.unwrap_or_else(|| "./gradlew".to_owned()),
            task: required("gradle_task")?,
            args: section.words("gradle_args")?,
            dir: section.text("project_root")?.map_or(root.to_owned(), |dir| resolve(root, &dir)),
            timeout_s: section.whole("timeout_s", POSITIVE)?.unwrap_or(3600),
        }),
        _ => Err(mode.must_be("runner.mode", "`launch`, `command` or `gradle`")),
    }
}

fn cooldown(node: &Node) -> Result<Option<Cooldown>, ConfigError> {
    if node.scalar() == Some(&Scalar::Bool(false)) {
        return Ok(None);
    }
    let section = Section::new("runner.cooldown", node)?;
    schema::refuse_unknown_keys::<schema::Cooldown>(section.path, node, |_| false)?;
    let max_c = section.read("max_c", "a temperature between 0 and 100 °C", |node| {
        node.scalar()?.number().filter(|&celsius| 0.0 < celsius && celsius < 100.0)
    })?;
    let sensor = section.read("sensor", "`battery`, `cpu`, `gpu` or `skin`", |node| match node
        .text()?
    {
        "battery" => Some(Sensor::Battery),
        "cpu" => Some(Sensor::Cpu),
        "gpu" => Some(Sensor::Gpu),
        "skin" => Some(Sensor::Skin),
        _ => None,
    })?;
    Ok(Some(Cooldown {
        max_c: max_c.ok_or_else(|| node.line.error("`runner.cooldown` needs `max_c`, in °C"))?,
        sensor: sensor.unwrap_or(Sensor::Battery),
        timeout_s: section.whole("timeout_s", POSITIVE)?.unwrap_or(600),
    }))
}

fn warnings(node: &Node, runner: &Runner) -> Vec<String> {
    let about =
        |key: &str, text: &str| Some(format!("{}: `runner.{key}` {text}", node.get(key)?.line));
    if matches!(runner.mode, Mode::Gradle { .. }) {
        let ignored = |key| about(key, "has no effect in mode `gradle`: the benchmark decides it");
        return RECORDING_KEYS.into_iter().filter_map(ignored).collect();
    }
    let mut warnings = Vec::new();
    if !matches!(node.get("reset_policy").and_then(Node::text), Some("force-stop" | "none")) {
        warnings.extend(about(
            "reset_policy",
            "is neither `force-stop` nor `none`; using `force-stop`",
        ));
    }
    if runner.sampling_hz > Some(SAMPLING_HZ_THAT_DISTORTS) {
        warnings
            .extend(about("sampling", "is above 200 Hz, which slows the app and loses samples"));
    }
    warnings
}

/// A mapping whose values are read by kind, with errors that name the key.
struct Section<'a> {
    path: &'a str,
    node: &'a Node,
}

type Read<T> = Result<Option<T>, ConfigError>;

impl<'a> Section<'a> {
    fn new(path: &'a str, node: &'a Node) -> Result<Self, ConfigError> {
        node.map().map(|_| Self { path, node }).ok_or_else(|| node.must_be(path, "a mapping"))
    }

    fn read<T>(&self, key: &str, expected: &str, read: impl Fn(&Node) -> Option<T>) -> Read<T> {
        let wrong = |node: &Node| node.must_be(&format!("{}.{key}", self.path), expected);
        self.node.get(key).map(|node| read(node).ok_or_else(|| wrong(node))).transpose()
    }

    fn text(&self, key: &str) -> Read<String> {
        let text = |node: &Node| node.scalar().map(|_| node.text().map(str::to_owned));
        Ok(self.read(key, "text", text)?.flatten())
    }

    fn words(&self, key: &str) -> Result<Vec<String>, ConfigError> {
        let words = |node: &Node| {
            let items = node.items().iter();
            let all_scalars = items.clone().all(|item| item.scalar().is_some());
            all_scalars.then(|| items.filter_map(Node::text).map(str::to_owned).collect())
        };
        Ok(self.read(key, "text or a list of texts", words)?.unwrap_or_default())
    }

    fn flag(&self, key: &str) -> Read<bool> {
        self.read(key, "`true` or `false`", |node| match node.scalar()? {
            &Scalar::Bool(on) => Some(on),
            _ => None,
        })
    }

    fn whole(&self, key: &str, range: RangeInclusive<u64>) -> Read<u64> {
        let expected =
            format!("a number from {} to {}, without a unit", range.start(), range.end());
        self.read(key, &expected, |node| {
            let number = node.scalar()?.number().filter(|&number| number >= 0.0)? as u64;
            range.contains(&number).then_some(number)
        })
    }
}
