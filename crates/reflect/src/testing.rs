//! A session written call by call, for tests.

use std::fs;

use echolot_project::{Config, Project};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::session::{
    Action, Actor, Call, Edit, Ending, Evidence, Output, Subagent, Turn, TurnKind,
};
use crate::signals::Signal;
use crate::{Moment, Report, Session, Setting};

pub const BRIEF: &str =
    "Traces: .echolot/traces\nRegression: start went from 3 s to 7 s, after the redesign";
pub const CONCLUSION: &str = "Place: A.kt:5\nEvidence: 412 ms\nMechanism: a read\nSuggestion: move it\n\
    Confidence: high\nRuled out: GC\nAlso measured: 398 ms\nCleanup: markers removed";
pub const MARKER: &str = "trace(\"AGENTTMP_load\") { load() }";

pub fn setting(project: &std::path::Path, marked: Option<Vec<String>>) -> Setting {
    let verbs = "analyze calibrate collect compare doctor explain export guide hunt init mark names reflect report status";
    let config = Config::load(&project.join("echolot.yml"), None).ok();
    Setting::new(
        Project::at(project),
        config.as_ref(),
        verbs.split(' ').map(str::to_owned).collect(),
        Box::new(|| marked),
    )
}

pub struct Script {
    pub session: Session,
    project: TempDir,
    actor: Actor,
    now: Moment,
    marked: Option<Vec<String>>,
    log: String,
}

/// A session that starts with this shell line.
pub fn sh(line: &str) -> Script {
    Script::new().sh(line)
}

/// A session that starts with a hunt, whose brief and conclusion are in order.
pub fn hunt() -> Script {
    Script::new().hunt()
}

impl Script {
    pub fn new() -> Self {
        let now = Moment::parse("2026-01-01T10:00:00Z").unwrap();
        let session = Session {
            carries: Evidence::ALL,
            cwd: Some("/app".into()),
            started: Some(now),
            ..Session::default()
        };
        Self {
            session,
            project: TempDir::new().unwrap(),
            actor: Actor::MAIN,
            now,
            marked: None,
            log: String::new(),
        }
    }

    pub fn wait(mut self, seconds: f64) -> Self {
        self.now = self.now.plus(seconds);
        self.session.ended = Some(self.now);
        self
    }

    pub fn call(self, action: Action) -> Self {
        let mut script = self.wait(2.0);
        let (at, actor) = (Some(script.now), script.actor.clone());
        let call =
            Call { at, actor, action, ending: Ending::Done, seconds: Some(1.0), ..Call::default() };
        script.session.calls.push(call);
        script
    }

    pub fn sh(self, line: &str) -> Self {
        self.call(Action::Shell(line.into()))
    }

    pub fn read(self, path: &str) -> Self {
        self.call(Action::Read(path.into()))
    }

    pub fn edit(self, path: &str, old: &str, new: &str) -> Self {
        self.call(Action::Edit(Edit { path: path.into(), old: Some(old.into()), new: new.into() }))
    }

    pub fn write(self, path: &str, new: &str) -> Self {
        self.call(Action::Edit(Edit { path: path.into(), old: None, new: new.into() }))
    }

    fn last(mut self, change: impl FnOnce(&mut Call)) -> Self {
        change(self.session.calls.last_mut().unwrap());
        self
    }

    pub fn prints(self, output: &str) -> Self {
        self.last(|call| call.output = Output::of(call, output))
    }

    pub fn ends(self, ending: Ending) -> Self {
        self.last(|call| call.ending = ending)
    }

    pub fn fails(self, exit: i32, output: &str) -> Self {
        self.ends(Ending::Failed).prints(output).last(|call| call.exit = Some(exit))
    }

    /// Adds a line to the run log, now.
    pub fn logged(mut self, verb: &str, exit: i32, facts: Value) -> Self {
        self.log +=
            &format!("{}\n", json!({"ts": self.now, "cmd": verb, "exit": exit, "facts": facts}));
        self
    }

    pub fn turn(self, kind: TurnKind, text: &str) -> Self {
        let mut script = self.wait(1.0);
        let turn =
            Turn { at: Some(script.now), actor: script.actor.clone(), kind, text: text.into() };
        script.session.turns.push(turn);
        script
    }

    /// The calls that follow are the hunt's.
    pub fn hunt(self) -> Self {
        let mut script = self.wait(1.0);
        script.actor = Actor::subagent(&format!("hunt{}", script.session.subagents.len()));
        script.session.subagents.push(Subagent {
            actor: script.actor.clone(),
            kind: Some("echolot:perf-hunter".into()),
            brief: Some(BRIEF.into()),
            answer: Some(CONCLUSION.into()),
            started: Some(script.now),
            has_transcript: true,
            ..Subagent::default()
        });
        script
    }

    pub fn whose(mut self, change: impl FnOnce(&mut Subagent)) -> Self {
        change(self.session.subagents.last_mut().unwrap());
        self
    }

    pub fn without_its_transcript(self) -> Self {
        self.whose(|hunt| (hunt.has_transcript, hunt.answer) = (false, None))
    }

    pub fn back_in_main(self) -> Self {
        Self { actor: Actor::MAIN, ..self }
    }

    pub fn file(self, name: &str, text: &str) -> Self {
        fs::write(self.project.path().join(name), text).unwrap();
        self
    }

    /// Makes the sources readable, with markers in these files.
    pub fn marked(self, files: &[&str]) -> Self {
        Self { marked: Some(files.iter().map(|&file| file.to_owned()).collect()), ..self }
    }

    pub fn carrying(mut self, carries: &'static [Evidence]) -> Self {
        self.session.carries = carries;
        self
    }

    pub fn seen_in_the_log(self) -> Self {
        self.carrying(&[])
    }

    pub fn in_our_checkout(self) -> Self {
        self.file("Cargo.toml", "[package]\nname = \"echolot\"\n")
    }

    pub fn setting(&self) -> Setting {
        let project = Project::at(self.project.path());
        fs::create_dir_all(project.log_dir()).unwrap();
        fs::write(echolot_project::run_log::path(&project), &self.log).unwrap();
        setting(project.root(), self.marked.clone())
    }

    pub fn report(&self) -> Report {
        Report::of(&self.session, &self.setting())
    }

    /// The signal's severity, or `silent`.
    pub fn verdict(&self, signal: &Signal) -> &'static str {
        let outcome = self.report().signals.into_iter().find(|outcome| outcome.id == signal.id);
        outcome.map_or("silent", |outcome| outcome.severity.name())
    }

    /// The severity, then this column of the rows, as in `warn [3]`.
    pub fn column(&self, signal: &Signal, key: &str) -> String {
        let rows = self.report().signals.into_iter().filter(|outcome| outcome.id == signal.id);
        let cells: Vec<_> =
            rows.flat_map(|outcome| outcome.rows).map(|row| row.get(key).cloned()).collect();
        format!("{} {}", self.verdict(signal), json!(cells)).replace('"', "")
    }
}
