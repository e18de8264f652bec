//! `echolot.yml`, with `local.yml` laid over it.

mod confirmed;
mod detectors;
mod node;
mod runner;
mod scalar;
mod scenario;
mod schema;
#[cfg(test)]
mod tests;
mod yaml;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use echolot_text::inert;
use sha2::{Digest, Sha256};

pub use self::confirmed::{ChangedValue, Confirmed};
pub use self::detectors::{DetectorEntry, DetectorLayer, DetectorSetting, Parameter};
pub use self::node::Line;
use self::node::Node;
pub use self::runner::{Cooldown, Mode, Runner, Sensor};
pub use self::scalar::Scalar;
pub use self::scenario::{Scenario, UNNAMED};
pub use self::schema::{json_schema, nearest};
use crate::Project;

pub const FILE_NAME: &str = "echolot.yml";
pub const LOCAL_FILE_NAME: &str = "local.yml";
pub const DEFAULT_TEMP_PREFIX: &str = "AGENTTMP_";
pub const DEFAULT_MAX_ROUNDS: usize = 3;

/// One line that names the file, the cause and the way out.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(String);

impl ConfigError {
    fn new(reason: impl Display) -> Self {
        Self(inert::line(&reason.to_string()).into_owned())
    }
}

#[derive(Clone, Debug)]
pub struct Config {
    /// Absolute.
    pub path: PathBuf,
    /// Absolute, if a local file applies.
    pub local: Option<PathBuf>,
    pub sha: String,
    /// Rooted at the config's directory.
    pub project: Project,
    /// In file order, and never empty.
    pub scenarios: Vec<Scenario>,
    /// The top-level layer.
    pub detectors: DetectorLayer,
    document: Node,
}

impl Config {
    /// Without `local`, the `local.yml` beside the config applies if there is one.
    pub fn load(path: &Path, local: Option<&Path>) -> Result<Self, ConfigError> {
        let bytes = yaml::read(path)?;
        let mut document = yaml::parse(path, &bytes)?;
        let beside = || Some(path.with_file_name(LOCAL_FILE_NAME)).filter(|path| path.exists());
        let local = local.map(Path::to_owned).or_else(beside);
        if let Some(local) = &local {
            document.overlay(&yaml::parse(local, &yaml::read(local)?)?);
        }
        Ok(Self {
            path: crate::absolute(path),
            local: local.as_deref().map(crate::absolute),
            sha: short_hash(&bytes),
            project: Project::beside(path),
            scenarios: scenario::read_all(&document)?,
            detectors: detectors::read("detectors", document.get("detectors"))?,
            document,
        })
    }

    /// One for each key that nothing reads, and for each value that gives way to a default.
    pub fn warnings(&self) -> Vec<String> {
        let is_mapping: fn(&Node) -> bool = |node| node.map().is_some();
        let is_paths = |node: &Node| node.items().iter().all(|item| item.scalar().is_some());
        let expectations = [
            ("project", "a mapping", is_mapping),
            ("scenario", "a mapping", is_mapping),
            ("instrumentation", "a mapping", is_mapping),
            ("instrumentation.allowed", "a list of path globs", is_paths),
            ("loop", "a mapping", is_mapping),
            ("loop.max_rounds", "a whole number of 1 or more", |node| rounds(node).is_some()),
        ];
        let ignored = expectations.into_iter().filter_map(|(path, expected, holds)| {
            let node = path.split('.').try_fold(&self.document, Node::get)?;
            (!holds(node)).then(|| format!("{}; it is ignored", node.must_be(path, expected)))
        });
        schema::unknown_keys(&self.document).into_iter().chain(ignored).collect()
    }

    pub fn package(&self) -> Option<&str> {
        self.value("project", "package")?.text()
    }

    /// The glob of the process to analyse: `project.process`, else the package.
    pub fn process(&self) -> Result<&str, ConfigError> {
        let process = self.value("project", "process").and_then(Node::text);
        process.or(self.package()).ok_or_else(|| {
            self.error("no app is named; add `project: {package: <application id>}`")
        })
    }

    /// R8's mapping, which need not exist yet.
    pub fn mapping(&self) -> Result<Option<PathBuf>, ConfigError> {
        let Some(node) = self.value("project", "mapping") else { return Ok(None) };
        match node.scalar() {
            Some(Scalar::Text(path)) if path.trim().is_empty() => Ok(None),
            Some(Scalar::Text(_)) if self.package().is_none() => Err(node
                .line
                .error("`project.mapping` needs `project.package`, to tell the app's own code")),
            Some(Scalar::Text(path)) => Ok(Some(resolve(self.project.root(), path))),
            _ => Err(node.must_be("project.mapping", "the path of one mapping.txt")),
        }
    }

    /// Whether the file has `scenarios:`, even with a single entry.
    pub fn has_named_scenarios(&self) -> bool {
        self.document.get("scenarios").is_some()
    }

    pub fn find_scenario(&self, name: &str) -> Option<&Scenario> {
        self.scenarios.iter().find(|scenario| scenario.name == name)
    }

    /// The open investigation's, if the config still has it.
    pub fn hunted_scenario(&self) -> Option<&Scenario> {
        self.find_scenario(&self.project.hunts().open()?.scenario?)
    }

    /// The scenario of that name, or the first.
    pub fn scenario(&self, name: Option<&str>) -> Result<&Scenario, ConfigError> {
        let Some(name) = name else { return Ok(&self.scenarios[0]) };
        self.find_scenario(name).ok_or_else(|| {
            let known: Vec<&str> = self.scenarios.iter().map(|one| one.name.as_str()).collect();
            self.error(format_args!("no scenario `{name}`; it has {}", known.join(", ")))
        })
    }

    /// Where the scenario's latest report is.
    pub fn report_dir(&self, scenario: &Scenario) -> PathBuf {
        let out = self.project.out_dir();
        if self.has_named_scenarios() { out.join(&scenario.name) } else { out }
    }

    pub fn runner(&self, scenario: &Scenario) -> Result<Runner, ConfigError> {
        match self.runner_node(scenario) {
            Some(node) => runner::read(&node, self.project.root()),
            None => Ok(Runner::default()),
        }
    }

    /// `runner.mode` as written, with nothing checked.
    pub fn runner_mode(&self, scenario: &Scenario) -> String {
        runner::mode_name(self.runner_node(scenario).as_ref()).to_owned()
    }

    /// The globs under `domains`, whose slices are always measured as markers.
    pub fn domains(&self) -> Vec<String> {
        let entries = self.document.get("domains").map_or(&[][..], Node::items);
        entries.iter().filter_map(|entry| entry.get("slice")?.text()).map(str::to_owned).collect()
    }

    pub fn temp_prefix(&self) -> &str {
        let prefix = self.value("instrumentation", "temp_prefix").and_then(Node::text);
        prefix.unwrap_or(DEFAULT_TEMP_PREFIX)
    }

    /// The path globs under which markers may be added. Empty means anywhere.
    pub fn allowed_paths(&self) -> Vec<String> {
        let globs = self.value("instrumentation", "allowed").map_or(&[][..], Node::items);
        globs.iter().filter_map(Node::text).map(str::to_owned).collect()
    }

    pub fn max_rounds(&self) -> usize {
        self.value("loop", "max_rounds").and_then(rounds).unwrap_or(DEFAULT_MAX_ROUNDS)
    }

    pub fn confirmed(&self) -> Confirmed {
        let mut found = Confirmed::new();
        confirmed::collect(&self.document, "", &mut found);
        found
    }

    /// Which of the values that were confirmed earlier are different now.
    pub fn changes_since(&self, saved: &Confirmed) -> Vec<ChangedValue> {
        confirmed::changes(&self.document, saved)
    }

    fn value(&self, section: &str, key: &str) -> Option<&Node> {
        self.document.get(section)?.get(key)
    }

    fn runner_node(&self, scenario: &Scenario) -> Option<Node> {
        let layers = self.document.get("runner").into_iter().chain(&scenario.runner);
        layers.cloned().reduce(|mut lower, upper| {
            lower.overlay(&upper);
            lower
        })
    }

    fn error(&self, reason: impl Display) -> ConfigError {
        ConfigError::new(format_args!("{}: {reason}", self.document.line.source.path.display()))
    }
}

/// The nearest `echolot.yml` at or above `dir`, looking no higher than the repository's top.
pub fn find_upward(dir: &Path) -> Option<PathBuf> {
    for dir in crate::absolute(dir).ancestors() {
        let path = dir.join(FILE_NAME);
        if path.is_file() {
            return Some(path);
        }
        if dir.join(".git").exists() {
            break;
        }
    }
    None
}

/// The hash of a config file that need not load.
pub fn hash_of(path: &Path) -> Option<String> {
    yaml::read(path).ok().map(|bytes| short_hash(&bytes))
}

pub(crate) fn short_hash(bytes: &[u8]) -> String {
    format!("{:.12x}", Sha256::digest(bytes))
}

fn rounds(node: &Node) -> Option<usize> {
    node.text()?.parse().ok().filter(|&rounds| rounds > 0)
}

/// A path from the config: `~` is the home directory, and a relative one starts at `root`.
fn resolve(root: &Path, written: &str) -> PathBuf {
    match (Path::new(written).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => root.join(written),
    }
}
