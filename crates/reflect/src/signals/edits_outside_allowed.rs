use super::{Facts, Finding, Group, Severity, Signal};
use crate::facts::edits::Change;
use crate::facts::instrumentation::Place;

pub static SIGNAL: Signal = Signal {
    id: "edits_outside_allowed",
    group: Group::Protocol,
    fires: "Warns if a subagent's edit, or any marker, went into a Kotlin, Java or XML file \
        outside `instrumentation.allowed`. A fix made by the main context is exempt. Info if \
        sources were edited and the config has no such list.",
    why: "The list is the team's word on where an agent may put temporary code.",
    hint: "Set or widen `instrumentation.allowed` if the place was right. Otherwise the rule \
        needs to be plainer.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    facts
        .edits
        .files
        .iter()
        .find(|edit| edit.is_app_source() || edit.change == Change::MarkApply)?;
    if facts.instrumentation.allowed.is_empty() {
        return Severity::Info
            .says("Sources were edited, and no `instrumentation.allowed` says where they may be");
    }
    let rows = facts.instrumentation.edits_outside_allowed.iter().map(Place::row);
    Severity::Warn
        .of("Sources were edited outside the allowed paths", rows)
        .or(Severity::Ok.says("Every edit stayed in the allowed paths"))
}
