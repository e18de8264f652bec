use super::{Facts, Finding, Group, Severity, Signal};
use crate::facts::instrumentation::Place;

pub static SIGNAL: Signal = Signal {
    id: "instrumentation_prefix",
    group: Group::Protocol,
    fires: "Warns if an edit adds a tracing call, or `androidx.tracing`, without the temporary \
        prefix.",
    why: "The report and the cleanup find markers by their prefix. One without it stays in the \
        code.",
    hint: "Unless the person asked for a permanent section, steer the agent to `echolot mark \
        --at`.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    let rows = facts.instrumentation.unprefixed_trace_calls.iter().map(Place::row);
    let marked = facts.edits.markers().next().is_some();
    Severity::Warn
        .of("Tracing was added without the prefix", rows)
        .or(Severity::Ok.says("Every marker had the prefix").filter(|_| marked))
}
