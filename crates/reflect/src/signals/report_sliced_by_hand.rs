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

#[cfg(test)]
mod tests {
    use super::SIGNAL;
    use crate::testing::sh;

    #[test]
    fn fires_on_jq_and_python() {
        assert_eq!(sh("cat .echolot/out/report.json | jq .causes").verdict(&SIGNAL), "info");
        assert_eq!(sh("python3 - <<E\njson.load(open('report.json'))\nE").verdict(&SIGNAL), "info");
    }

    #[test]
    fn is_silent_on_other_uses() {
        assert_eq!(
            sh("jq . a.json").sh("echolot compare a/report.json b").verdict(&SIGNAL),
            "silent"
        );
    }

    #[test]
    fn is_not_checked_without_its_evidence() {
        assert_eq!(sh("echolot").seen_in_the_log().verdict(&SIGNAL), "skip");
    }
}
