//! echolot's own run log as a source: each stretch of work in it is a session of bare calls.

use echolot_project::Project;
use echolot_project::hunt::FRESH;
use echolot_project::run_log::{self, Run};
use echolot_text::{counted, inert};
use sha2::{Digest, Sha256};

use super::tools;
use crate::moment::Moment;
use crate::session::{Call, Ending, Output, RowCount, Session};

const INTERRUPTED: i32 = 130;

/// A project's run log, in the order the runs started.
#[derive(Default)]
pub struct Log {
    pub runs: Vec<Run>,
    pub skipped_lines: usize,
}

impl Log {
    pub fn read(project: &Project) -> Self {
        let (mut runs, skipped_lines) = run_log::read(project);
        // A run without a time stays beside the one that was logged before it.
        let mut latest = runs.iter().find_map(|run| run.ts);
        for run in &mut runs {
            latest = run.ts.or(latest);
            run.ts = latest;
        }
        runs.sort_by_key(|run| run.ts);
        Self { runs, skipped_lines }
    }

    /// A sitting ends with a pause as long as the one that makes an investigation stale.
    pub fn sittings(&self, project: &Project) -> Vec<Session> {
        let mut sittings: Vec<Session> = Vec::new();
        for run in &self.runs {
            let pause = |sitting: &Session| Some(sitting.ended?.stamp().until(run.ts?));
            if sittings.last().is_none_or(|sitting| pause(sitting) > Some(FRESH)) {
                sittings.push(self.sitting(project, run));
            }
            if let Some(sitting) = sittings.last_mut() {
                sitting.ended = sitting.ended.max(ended(run));
                sitting.rows.used += 1;
                sitting.calls.push(call(run));
            }
        }
        sittings
    }

    fn sitting(&self, project: &Project, first: &Run) -> Session {
        let root = project.root().display().to_string();
        let stamp = first.ts.map(String::from).unwrap_or_default();
        let skipped =
            format!("the run log has {} that held no run", counted(self.skipped_lines, "line"));
        Session {
            id: format!("{:.12x}", Sha256::digest(format!("{root}\n{stamp}"))),
            client: "recorder",
            client_version: Some(first.version.clone()).filter(|version| !version.is_empty()),
            cwd: Some(root),
            files: vec![run_log::path(project)],
            notes: Vec::from_iter((self.skipped_lines > 0).then_some(skipped)),
            rows: RowCount { unreadable: self.skipped_lines, ..RowCount::default() },
            started: first.ts.map(Moment::from),
            ..Session::default()
        }
    }
}

pub(crate) fn seconds(run: &Run) -> f64 {
    run.ms as f64 / 1000.0
}

pub(crate) fn ended(run: &Run) -> Option<Moment> {
    Some(Moment::from(run.ts?).plus(seconds(run)))
}

fn call(run: &Run) -> Call {
    let arguments = echolot_text::secrets::mask_arguments(&run.argv);
    let words =
        ["echolot".into()].into_iter().chain(arguments.iter().map(|word| inert::shell_word(word)));
    let call = Call {
        at: run.ts.map(Moment::from),
        ending: match run.exit {
            0 => Ending::Done,
            INTERRUPTED => Ending::Interrupted,
            _ => Ending::Failed,
        },
        exit: Some(run.exit),
        seconds: Some(seconds(run)),
        logged: Some(Box::new(run.clone())),
        ..tools::shell(&words.collect::<Vec<_>>().join(" "))
    };
    Call { output: Output::of(&call, run.error.as_deref().unwrap_or("")), ..call }
}
