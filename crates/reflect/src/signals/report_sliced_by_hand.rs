use super::{Facts, Finding, Group, Severity, Signal, row};
use crate::facts::Step;
use crate::shell::Command;

pub static SIGNAL: Signal = Signal {
    id: "report_sliced_by_hand",
    group: Group::Workarounds,
    fires: "Info if `jq` or Python was run on report.json.",
    why: "The agent wanted a cut of the report that it did not find among the views.",
    hint: "If the same cut comes up again, make it a view of `echolot report`.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    let slices = |step: &&Step<'_>| {
        let (line, is_tool) = (step.call.subject(), |command: &Command| {
            command.program == "jq" || command.program.starts_with("python") && command.has("-c")
        });
        line.contains("report.json")
            && (line.contains("json.load") || step.commands.iter().any(is_tool))
    };
    let steps = facts.work.steps.iter().filter(slices);
    let rows = steps
        .map(|step| row! { ts: step.call.at, agent: step.call.actor, command: step.subject() });
    Severity::Info.of("report.json was cut up by hand", rows)
}
