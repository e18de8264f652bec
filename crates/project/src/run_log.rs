//! `.echolot/log/runs.jsonl`: one line for every command, with secrets masked.

use std::fs;
use std::path::{Path, PathBuf};

use echolot_text::secrets;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::stamp::Stamp;
use crate::{Project, WriteError, or_default};

pub type Facts = serde_json::Map<String, Json>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    /// When it started.
    #[serde(default, deserialize_with = "or_default")]
    pub ts: Option<Stamp>,
    pub cmd: String,
    #[serde(default, deserialize_with = "or_default")]
    pub argv: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub cwd: String,
    #[serde(default, deserialize_with = "or_default")]
    pub exit: i32,
    #[serde(default, deserialize_with = "or_default")]
    pub ms: u64,
    #[serde(default, deserialize_with = "or_default")]
    pub version: String,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub config: Option<ConfigUsed>,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "Facts::is_empty")]
    pub facts: Facts,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConfigUsed {
    pub path: String,
    /// `None` if the file could not be read.
    pub sha: Option<String>,
}

/// What the latest `doctor`, or the check at the end of `init`, found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SelfCheck {
    pub at: Option<Stamp>,
    /// 0 if the check could not run.
    pub checks: u64,
    pub failed: usize,
}

pub fn path(project: &Project) -> PathBuf {
    project.log_dir().join("runs.jsonl")
}

/// The project whose log a command with this config belongs in. A config in some scratch
/// directory does not draw the log there.
pub fn project_for(config: &Path) -> Project {
    let (project, here) = (Project::beside(config), Project::here());
    let signs = [".echolot", ".git", "settings.gradle", "settings.gradle.kts"];
    let is_project = here.root().starts_with(project.root())
        || signs.iter().any(|sign| project.root().join(sign).exists());
    if is_project { project } else { here }
}

pub fn append(project: &Project, mut run: Run) -> Result<(), WriteError> {
    run.argv = secrets::mask_arguments(&run.argv);
    run.error = run.error.map(|error| secrets::mask(&error).into_owned());
    run.facts.values_mut().for_each(mask_strings);
    project.writer().append_line(&path(project), &serde_json::to_string(&run).unwrap_or_default())
}

fn mask_strings(value: &mut Json) {
    match value {
        Json::String(text) => *text = secrets::mask(text).into_owned(),
        Json::Array(items) => items.iter_mut().for_each(mask_strings),
        Json::Object(map) => map.values_mut().for_each(mask_strings),
        _ => {}
    }
}

/// The runs in the order they ended, and the number of lines that are not one.
pub fn read(project: &Project) -> (Vec<Run>, usize) {
    let bytes = fs::read(path(project)).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    let runs: Vec<Run> = lines.clone().filter_map(parse).collect();
    let skipped = lines.count() - runs.len();
    (runs, skipped)
}

pub fn last_self_check(project: &Project) -> Option<SelfCheck> {
    let bytes = fs::read(path(project)).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let likely = text
        .lines()
        .rev()
        .filter(|line| line.contains("\"doctor\"") || line.contains("\"checks\""));
    let run = likely
        .filter_map(parse)
        .find(|run| run.cmd == "doctor" || run.facts.contains_key("checks"))?;
    Some(SelfCheck {
        at: run.ts,
        checks: run.facts.get("checks").and_then(Json::as_u64).unwrap_or(0),
        failed: run.facts.get("failed").and_then(Json::as_array).map_or(0, Vec::len),
    })
}

fn parse(line: &str) -> Option<Run> {
    serde_json::from_str(line).ok().filter(|_| line.trim_start().starts_with('{'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bad_lines_are_counted_and_the_last_check_is_found() {
        let dir = tempfile::tempdir().unwrap();
        let project = Project::at(dir.path());
        let log = r#"{"cmd": "doctor", "facts": {"checks": 3, "failed": []}}
[1]
{"cmd": "init", "ts": "soon", "facts": {"checks": 4, "failed": ["a"], "sandbox": "codex"}}
{"cmd": "guide", "argv": ["guide", "doctor"]}
{"cmd": "doc"#;
        project.writer().write(path(&project), log).unwrap();
        let (runs, skipped) = read(&project);
        assert_eq!((runs.len(), skipped), (3, 2));
        assert_eq!(last_self_check(&project), Some(SelfCheck { at: None, checks: 4, failed: 1 }));
    }
}
