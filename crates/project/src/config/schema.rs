//! The shape of `echolot.yml`. The JSON Schema for editors and the search for misspelt keys both
//! come from these types, so a key is listed once.
#![expect(dead_code, reason = "the types describe the file and are never built")]

use std::collections::BTreeMap;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
use serde_json::Value as Json;

use super::ConfigError;
use super::node::{Node, Value};
use super::runner::Sensor;

/// A file with more unknown keys than this is some other tool's, and a longer list would not help.
const MOST_WARNINGS: usize = 20;

/// echolot.yml, or the local.yml that is laid over it.
#[derive(JsonSchema)]
#[schemars(title = "echolot.yml")]
struct File {
    project: Option<Project>,
    /// The one scenario. Use `scenarios` for several.
    scenario: Option<SingleScenario>,
    /// Scenarios by name.
    scenarios: Option<BTreeMap<String, Option<NamedScenario>>>,
    detectors: Option<Detectors>,
    runner: Option<Runner>,
    /// Slices that are always measured as markers.
    domains: Option<Vec<Domain>>,
    instrumentation: Option<Instrumentation>,
    r#loop: Option<Loop>,
    /// Accepted; has no effect.
    threads: Option<Json>,
    /// Accepted; has no effect.
    toolchain: Option<Json>,
    /// Accepted; has no effect.
    tp_binary: Option<String>,
}

#[derive(JsonSchema)]
struct Project {
    /// The installed application id.
    package: Option<String>,
    /// A glob for the process to analyse. Default: the package.
    process: Option<String>,
    /// R8's mapping.txt, relative to this file.
    mapping: Option<String>,
    /// Accepted; has no effect.
    source_root: Option<String>,
}

#[derive(JsonSchema)]
struct SingleScenario {
    /// Names the trace files. Default: run.
    name: Option<String>,
    #[schemars(flatten)]
    window: Window,
}

#[derive(JsonSchema)]
pub(super) struct NamedScenario {
    #[schemars(flatten)]
    window: Window,
    /// Laid over the top-level runner.
    runner: Option<Runner>,
    /// Laid over the top-level detectors.
    detectors: Option<Detectors>,
}

#[derive(JsonSchema)]
struct Window {
    /// The slice that opens the window.
    start: Option<Anchor>,
    /// The slice that closes the window.
    end: Option<Anchor>,
    /// The team's target. It never changes an exit code.
    budget_ms: Option<f64>,
}

#[derive(JsonSchema)]
#[schemars(untagged)]
enum Anchor {
    Glob(String),
    Named { name: Option<String> },
}

/// Parameters by detector id, or `false` to turn one off. `echolot explain` lists them.
#[derive(JsonSchema)]
struct Detectors(BTreeMap<String, Option<OrOff<Parameters>>>);

type Parameters = BTreeMap<String, NumberOr<String>>;

#[derive(JsonSchema)]
#[schemars(untagged)]
enum OrOff<T> {
    On(T),
    #[schemars(extend("const" = false))]
    Off(bool),
}

#[derive(JsonSchema)]
#[schemars(untagged)]
enum NumberOr<T> {
    Number(f64),
    Other(T),
}

#[derive(JsonSchema)]
#[schemars(untagged)]
enum Words {
    One(String),
    Several(Vec<String>),
}

/// How `echolot collect` records.
#[derive(JsonSchema)]
struct Runner {
    /// Default: launch.
    #[schemars(extend("enum" = ["launch", "command", "gradle", null]))]
    mode: Option<String>,
    /// An adb serial. Default: the only device attached.
    device: Option<String>,
    /// Repeats. Default: 5.
    iterations: Option<u32>,
    /// The length of each recording. Default: 12000.
    duration_ms: Option<u32>,
    /// Default: 131072.
    buffer_kb: Option<u32>,
    /// What happens to the app before each repeat. Default: force-stop.
    #[schemars(extend("enum" = ["force-stop", "none", null]))]
    reset_policy: Option<String>,
    /// Record CPU clock, temperature and memory. Default: true.
    environment: Option<bool>,
    /// Callstack samples per second; true is 100. Default: false.
    sampling: Option<NumberOr<bool>>,
    /// Default: am, wm, gfx, view, dalvik, binder_driver, res, database.
    atrace_categories: Option<Words>,
    /// Give composables slices of their own. Default: false.
    compose_names: Option<bool>,
    /// Mode launch: the component to start. Default: the launcher activity.
    activity: Option<String>,
    /// Mode command: the shell line to record around.
    command: Option<String>,
    /// Mode gradle: the Macrobenchmark task.
    gradle_task: Option<String>,
    /// Mode gradle: one argument per element.
    gradle_args: Option<Words>,
    /// Mode gradle: the executable. Default: ./gradlew.
    gradle: Option<String>,
    /// Mode gradle: the directory that Gradle runs in.
    project_root: Option<String>,
    /// Mode gradle: the limit for the whole run. Default: 3600.
    timeout_s: Option<u32>,
    /// Wait for the device to cool before each repeat.
    cooldown: Option<OrOff<Cooldown>>,
    /// Hold the CPU clock steady while recording.
    fixed_performance: Option<bool>,
    /// Turn the radios off while recording.
    airplane_mode: Option<bool>,
    /// Screen brightness while recording.
    brightness: Option<u8>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
pub(super) struct Cooldown {
    /// The temperature to wait for, in °C.
    max_c: f64,
    /// Default: battery.
    sensor: Option<Sensor>,
    /// Record anyway after this long. Default: 600.
    timeout_s: Option<u32>,
}

#[derive(JsonSchema)]
struct Domain {
    /// A slice glob.
    slice: String,
    /// A note: the module that writes the slice.
    module: Option<String>,
    /// A note: where to look.
    hint: Option<String>,
}

#[derive(JsonSchema)]
struct Instrumentation {
    /// The prefix of temporary markers. Default: AGENTTMP_.
    temp_prefix: Option<String>,
    /// Path globs under which markers may be added. Default: anywhere.
    allowed: Option<Words>,
    /// Accepted; has no effect.
    cleanup: Option<String>,
}

#[derive(JsonSchema)]
struct Loop {
    /// How many sets of traces one investigation analyses. Default: 3.
    max_rounds: Option<u32>,
    /// Accepted; has no effect.
    on_exhausted: Option<String>,
}

/// The JSON Schema of `echolot.yml`.
pub fn json_schema() -> Schema {
    schema_of::<File>()
}

fn schema_of<T: JsonSchema>() -> Schema {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>()
}

pub(super) fn refuse_unknown_keys<T: JsonSchema>(
    path: &str,
    node: &Node,
    exempt: impl Fn(&str) -> bool,
) -> Result<(), ConfigError> {
    let schema = schema_of::<T>();
    let Some(known) = keyword(schema.as_value(), "properties").and_then(Json::as_object) else {
        return Ok(());
    };
    let mut entries = node.map().into_iter().flatten();
    match entries.find(|(key, _)| !known.contains_key(*key) && !exempt(key)) {
        None => Ok(()),
        Some((key, node)) => {
            let advice = advice(key, known);
            Err(node.line.error(format_args!("`{path}` has no key `{key}`; {advice}")))
        }
    }
}

/// A warning for each key that nothing reads.
pub(super) fn unknown_keys(document: &Node) -> Vec<String> {
    let mut warnings = Vec::new();
    find_unknown(document, json_schema().as_value(), "", &mut warnings);
    warnings
}

fn find_unknown(node: &Node, schema: &Json, path: &str, warnings: &mut Vec<String>) {
    if let (Value::List(items), Some(schema)) = (&node.value, keyword(schema, "items")) {
        items.iter().for_each(|item| find_unknown(item, schema, path, warnings));
    }
    let known = keyword(schema, "properties").and_then(Json::as_object);
    for (key, child) in node.map().into_iter().flatten() {
        let declared =
            known.map_or(keyword(schema, "additionalProperties"), |known| known.get(key));
        // `_source` and `_evidence` are notes, and `x-` is the custom for a home of YAML anchors.
        let is_note = key.starts_with('_') || key.starts_with("x-");
        match (declared, known) {
            (Some(schema), _) => find_unknown(child, schema, &format!("{path}{key}."), warnings),
            (None, Some(known)) if !is_note && warnings.len() < MOST_WARNINGS => {
                warnings.push(format!(
                    "{}: unknown key `{path}{key}` is ignored; {}",
                    child.line,
                    advice(key, known)
                ))
            }
            _ => {}
        }
    }
}

/// Looks through the alternatives that optional and untagged types become.
fn keyword<'a>(schema: &'a Json, name: &str) -> Option<&'a Json> {
    let alternatives =
        || schema.get("anyOf")?.as_array()?.iter().find_map(|one| keyword(one, name));
    schema.get(name).or_else(alternatives)
}

fn advice(key: &str, known: &serde_json::Map<String, Json>) -> String {
    let known = known.keys().map(String::as_str);
    match nearest(key, known.clone()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("the keys here are {}", known.collect::<Vec<_>>().join(", ")),
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.to_lowercase().chars().take(100).collect();
    let scored = candidates.into_iter().map(|known| (strsim::jaro_winkler(&word, known), known));
    scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}
