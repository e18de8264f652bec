use super::{Facts, Finding, Group, Severity, Signal};
use crate::facts::edits::Change;
use crate::facts::instrumentation::Place;

pub static SIGNAL: Signal = Signal {
    id: "loop_in_main_context",
    group: Group::Protocol,
    fires: "Warns if the main context edited markers or ran `mark --apply`. Clearing leftovers \
        with `mark --remove` is fine.",
    why: "The loop's raw output belongs in a subagent. In the main window it crowds out the \
        conversation.",
    hint: "Find where the agent should have started the subagent, and what it had read by then.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    let edits = || facts.edits.markers().filter(|edit| edit.change != Change::MarkRemove);
    let rows = edits().filter(|edit| edit.agent.is_main()).map(|edit| Place::from(edit).row());
    let looped = !facts.hunts.is_empty() || edits().next().is_some();
    Severity::Warn
        .of("The main context edited markers", rows)
        .or(Severity::Ok.says("The main context left markers to a subagent").filter(|_| looped))
}
