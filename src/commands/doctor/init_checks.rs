//! The half of the self-check that tries `init`, in temporary directories.

use std::error::Error;
use std::fs;
use std::path::Path;

use echolot_agents::codex;
use echolot_agents::hosts::Host;
use echolot_agents::install::{Action, Journal, Request, install};
use echolot_agents::layer::{Layer, Verdict};
use echolot_agents::machine::Machine;
use echolot_agents::menu::Gates;
use echolot_agents::pointer;
use echolot_agents::texts::DOOR;
use echolot_project::{WriteError, Writer};

use super::{Check, Finding};

type Trial = Result<(), Box<dyn Error>>;

pub fn all() -> Vec<Check> {
    vec![
        trial("init installs the layer once", installs_once),
        trial("init keeps edits until --all", keeps_edits),
        trial("init merges settings", merges_settings),
        trial("init leaves a newer layer alone", spares_a_newer_layer),
        trial("pointers are short", |dir| {
            writes_pointers(dir, &[Host::Agents, Host::Gemini, Host::Copilot])
        }),
        trial("Cursor's pointer is short", |dir| writes_pointers(dir, &[Host::Cursor])),
        trial("Codex's rule allows echolot", writes_the_rule),
        Check::of(
            "init asks only a person at a terminal",
            asks_only_a_person().map_err(|error| error.to_string()),
        ),
    ]
}

/// A write that a sandbox forbids says nothing about echolot, so that check is skipped.
fn trial(name: &'static str, check: impl Fn(&Path) -> Trial) -> Check {
    let scratch =
        tempfile::tempdir().map_err(|source| WriteError::Io { path: std::env::temp_dir(), source });
    match scratch.map_err(Box::from).and_then(|dir| check(dir.path())) {
        Err(error) if error.downcast_ref().is_some_and(WriteError::is_denied) => {
            Check { name, finding: Finding::Skipped(format!("not allowed here: {error}")) }
        }
        result => Check::of(name, result.map_err(|error| error.to_string())),
    }
}

fn init(dir: &Path, hosts: &[Host], overwrite: bool) -> Result<Journal, Box<dyn Error>> {
    let request = Request { hosts: hosts.iter().copied().collect(), private: None, overwrite };
    let journal = install(dir, request, &Machine::default())?.journal;
    match journal.paths(Action::Failed).first() {
        // Writing it once more brings out the system's own error.
        Some(path) => {
            Err(Writer::new(dir).write(path, "").err().map_or("a write failed".into(), Box::from))
        }
        None => Ok(journal),
    }
}

fn expect(holds: bool, otherwise: &str) -> Trial {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

fn installs_once(dir: &Path) -> Trial {
    init(dir, &[Host::Claude], false)?;
    let layer = Layer::of(dir);
    expect(
        layer.verdict() == Verdict::Current,
        &format!("a fresh layer reads as {}", layer.line()),
    )?;
    let again = init(dir, &[Host::Claude], false)?;
    expect(again.paths(Action::Current).len() == layer.files.len(), "a second run changed files")
}

fn keeps_edits(dir: &Path) -> Trial {
    let door = dir.join(".claude").join(DOOR.path);
    Writer::new(dir).write(&door, "the team's own")?;
    init(dir, &[Host::Claude], false)?;
    expect(fs::read_to_string(&door)? == "the team's own", "an edited file was overwritten")?;
    init(dir, &[Host::Claude], true)?;
    expect(fs::read_to_string(&door)? == DOOR.text, "--all kept an edited file")
}

fn merges_settings(dir: &Path) -> Trial {
    let settings = dir.join(".claude/settings.json");
    Writer::new(dir).write(&settings, r#"{"permissions": {"allow": ["theirs"]}}"#)?;
    init(dir, &[Host::Claude], true)?;
    let merged: serde_json::Value = serde_json::from_slice(&fs::read(settings)?)?;
    let expected = serde_json::json!(["theirs", "Bash(echolot:*)"]);
    expect(merged["permissions"]["allow"] == expected, &format!("the settings became {merged}"))
}

fn spares_a_newer_layer(dir: &Path) -> Trial {
    Writer::new(dir).write(".claude/echolot-layer.json", r#"{"echolot": "9999.0"}"#)?;
    let was_refused = init(dir, &[Host::Claude], true).is_err();
    expect(was_refused && !Layer::of(dir).is_present, "it was rolled back")
}

fn writes_pointers(dir: &Path, hosts: &[Host]) -> Trial {
    init(dir, hosts, false)?;
    hosts.iter().filter_map(|host| host.pointer_file()).try_for_each(|file| {
        let text = fs::read_to_string(dir.join(file))?;
        expect(text.contains("echolot guide"), &format!("{file} does not point to the guide"))?;
        expect(text.len() <= pointer::MOST_BYTES, &format!("{file} has {} bytes", text.len()))
    })
}

fn writes_the_rule(dir: &Path) -> Trial {
    init(dir, &[Host::Codex], false)?;
    let verdict = codex::Verdict::of(dir, &Machine::default());
    expect(
        verdict == codex::Verdict::Untrusted,
        &format!("the new rule reads as {}", verdict.word()),
    )
}

fn asks_only_a_person() -> Trial {
    let open = Gates { answered_by_flag: false, silenced_by_env: false, has_terminals: true };
    let shut = [
        Gates { answered_by_flag: true, ..open },
        Gates { silenced_by_env: true, ..open },
        Gates { has_terminals: false, ..open },
    ];
    expect(open.are_open(), "a person would not be asked")?;
    expect(!shut.into_iter().any(Gates::are_open), "an agent or a CI job would meet the prompt")
}
