use echolot_text::counted;

use super::{Facts, Finding, Group, Severity, Signal, row};

const LARGE: usize = 8_000;

pub static SIGNAL: Signal = Signal {
    id: "context_hogs",
    group: Group::Cost,
    fires: "Info for outputs of 8,000 characters or more. The five largest are listed.",
    why: "A large output stays in the window, and is paid for again with every later response.",
    hint: "If it is echolot's, shorten it or offer a view. If not, see what the agent was looking \
        for.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    let sizes = facts.work.session.calls.iter().map(|call| call.output.chars);
    let sizes: Vec<usize> = sizes.filter(|&chars| chars >= LARGE).collect();
    let total = sizes.iter().copied().fold(0, usize::saturating_add);
    let largest = facts.cost.top_outputs.iter().filter(|output| output.chars >= LARGE);
    let rows = largest
        .map(|one| row! { chars: one.chars, tool: one.tool, agent: one.agent, what: one.what });
    Severity::Info
        .of(format!("{} took {total} characters", counted(sizes.len(), "large output")), rows)
}

#[cfg(test)]
mod tests {
    use super::SIGNAL;
    use crate::testing::sh;

    #[test]
    fn fires_from_the_limit() {
        assert_eq!(
            sh("cat a").prints(&"é".repeat(8000)).sh("ls").prints("a").column(&SIGNAL, "chars"),
            "info [8000]"
        );
    }

    #[test]
    fn is_silent_below_it() {
        assert_eq!(sh("cat a").prints(&"é".repeat(7999)).verdict(&SIGNAL), "silent");
    }

    #[test]
    fn is_not_checked_without_its_evidence() {
        assert_eq!(sh("echolot").seen_in_the_log().verdict(&SIGNAL), "skip");
    }
}
