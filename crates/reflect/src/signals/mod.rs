//! The checks. A signal is one file and one line in [`ALL`].

mod agent_prompt_gaps;
mod agent_reported_bugs;
mod baseline_lost;
mod bypass_tools;
mod cleanup_balance;
mod code_read_by_hand;
mod conclusion_shape;
mod config_bypassed;
mod confirmed_changed;
mod context_hogs;
mod doctor_first;
mod echolot_failures;
mod edits_outside_allowed;
mod entry_fumbling;
mod env_friction;
mod finding;
mod guides_in_main;
mod help_lookups;
mod instrumentation_prefix;
mod long_gaps;
mod loop_in_main_context;
mod report_sliced_by_hand;
mod retries;
mod rounds_over_max;
mod thresholds_by_hand;
mod trace_opened_directly;

use std::panic::{self, AssertUnwindSafe};

use serde::Serialize;

pub use self::finding::{Cell, Row, Severity};
use self::finding::{Finding, row};
use crate::facts::Facts;
use crate::session::Evidence;

/// In the order that reports list signals of one severity.
pub static ALL: [&Signal; 25] = [
    &entry_fumbling::SIGNAL,
    &agent_prompt_gaps::SIGNAL,
    &doctor_first::SIGNAL,
    &trace_opened_directly::SIGNAL,
    &loop_in_main_context::SIGNAL,
    &guides_in_main::SIGNAL,
    &rounds_over_max::SIGNAL,
    &instrumentation_prefix::SIGNAL,
    &edits_outside_allowed::SIGNAL,
    &cleanup_balance::SIGNAL,
    &conclusion_shape::SIGNAL,
    &config_bypassed::SIGNAL,
    &thresholds_by_hand::SIGNAL,
    &confirmed_changed::SIGNAL,
    &baseline_lost::SIGNAL,
    &report_sliced_by_hand::SIGNAL,
    &help_lookups::SIGNAL,
    &bypass_tools::SIGNAL,
    &agent_reported_bugs::SIGNAL,
    &echolot_failures::SIGNAL,
    &retries::SIGNAL,
    &env_friction::SIGNAL,
    &code_read_by_hand::SIGNAL,
    &long_gaps::SIGNAL,
    &context_hogs::SIGNAL,
];

/// The signals that need only echolot's own calls, which is all that the run log has.
const WITHOUT_TOOLS: [&str; 6] = [
    "doctor_first",
    "confirmed_changed",
    "help_lookups",
    "echolot_failures",
    "retries",
    "long_gaps",
];

/// The signals that still mean something in a session that works on echolot itself.
const WHILE_BUILDING: [&str; 6] =
    ["help_lookups", "echolot_failures", "retries", "env_friction", "long_gaps", "context_hogs"];

/// The signals that can pass without seeing a hunt's own calls.
const WITHOUT_HUNT_TRANSCRIPT: [&str; 6] = [
    "entry_fumbling",
    "agent_prompt_gaps",
    "doctor_first",
    "loop_in_main_context",
    "guides_in_main",
    "conclusion_shape",
];

const MOST_ROWS: usize = 50;

pub struct Signal {
    pub id: &'static str,
    pub group: Group,
    /// When it fires, and how severely, for the reference.
    pub fires: &'static str,
    pub why: &'static str,
    pub hint: &'static str,
    /// What the source must carry besides tool calls.
    pub needs: Option<Evidence>,
    /// `None` if there is nothing to say.
    check: fn(&Facts<'_>) -> Option<Finding>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Entry,
    Protocol,
    Workarounds,
    Failures,
    Cost,
}

/// A signal as a report gives it. For one that was not checked, `why` is the reason.
#[derive(Debug, Serialize)]
pub struct Outcome {
    pub id: &'static str,
    pub severity: Severity,
    pub title: String,
    pub why: &'static str,
    pub rows: Vec<Row>,
    pub rows_omitted: usize,
    pub hint: Option<&'static str>,
}

impl Signal {
    pub fn works_without_tools(&self) -> bool {
        WITHOUT_TOOLS.contains(&self.id)
    }

    pub fn works_while_building(&self) -> bool {
        WHILE_BUILDING.contains(&self.id)
    }

    fn obstacle(&self, facts: &Facts<'_>) -> Option<&'static str> {
        let session = facts.work.session;
        if !self.works_while_building() && facts.work.builds_the_tool() {
            Some("the session worked on echolot itself, where the protocol does not apply")
        } else if !self.works_without_tools() && !session.carries(Evidence::Tools) {
            Some("the source holds only echolot's own runs, not the agent's other calls or words")
        } else {
            self.needs.filter(|&needed| !session.carries(needed)).map(Evidence::absence)
        }
    }

    fn finding(&self, facts: &Facts<'_>) -> Option<Finding> {
        if let Some(reason) = self.obstacle(facts) {
            return Some(Finding::NotChecked(reason));
        }
        // One broken check must not cost the other signals.
        let Ok(finding) = panic::catch_unwind(AssertUnwindSafe(|| (self.check)(facts))) else {
            return Some(Finding::NotChecked("the check broke, which is a fault in echolot"));
        };
        let fired = matches!(finding, Some(Finding::Checked { severity, .. }) if severity.fired());
        let half_blind = !WITHOUT_HUNT_TRANSCRIPT.contains(&self.id)
            && facts.hunts.iter().any(|hunt| !hunt.has_transcript);
        if half_blind && !fired { Some(Finding::NO_HUNT_TRANSCRIPT) } else { finding }
    }

    fn outcome(&self, facts: &Facts<'_>) -> Option<Outcome> {
        let (severity, title, why, mut rows) = match self.finding(facts)? {
            Finding::Checked { severity, title, rows } => (severity, title, self.why, rows),
            Finding::NotChecked(reason) => {
                (Severity::Skip, "Not checked".to_owned(), reason, Vec::new())
            }
        };
        let rows_omitted = rows.len().saturating_sub(MOST_ROWS);
        rows.truncate(MOST_ROWS);
        let hint = severity.fired().then_some(self.hint);
        Some(Outcome { id: self.id, severity, title, why, rows, rows_omitted, hint })
    }
}

/// Most severe first.
pub(crate) fn check(facts: &Facts<'_>) -> Vec<Outcome> {
    let mut outcomes: Vec<Outcome> =
        ALL.iter().filter_map(|signal| signal.outcome(facts)).collect();
    outcomes.sort_by_key(|outcome| outcome.severity);
    outcomes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::sh;

    #[test]
    fn a_check_that_breaks_is_not_checked() {
        let broken = Signal { check: |_| panic!("on purpose"), ..help_lookups::SIGNAL };
        let script = sh("echolot");
        let setting = script.setting();
        let facts = Facts::of(crate::facts::Work::of(&script.session, &setting));
        assert_eq!(broken.outcome(&facts).unwrap().severity, Severity::Skip);
    }

    #[test]
    fn work_on_echolot_itself_is_not_held_to_the_protocol() {
        let skipped = |line| sh(line).in_our_checkout().report().summary.signals.skip;
        assert_eq!((skipped("echolot doctor"), skipped("echolot collect")), (19, 0));
    }
}
