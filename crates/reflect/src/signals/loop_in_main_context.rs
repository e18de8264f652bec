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

#[cfg(test)]
mod tests {
    use super::SIGNAL;
    use crate::session::Ending;
    use crate::testing::{MARKER, Script, sh};

    #[test]
    fn fires_on_markers_from_main() {
        assert_eq!(
            Script::new().edit("/app/A.kt", "load()", MARKER).column(&SIGNAL, "file"),
            "warn [A.kt]"
        );
        assert_eq!(sh("echolot mark --at B.kt:4 --apply").column(&SIGNAL, "file"), "warn [B.kt]");
    }

    #[test]
    fn passes_if_main_only_clears_leftovers() {
        assert_eq!(
            sh("echolot mark --remove").hunt().sh("echolot mark --apply").verdict(&SIGNAL),
            "ok"
        );
        assert_eq!(
            sh("echolot mark").sh("echolot mark --apply").ends(Ending::Refused).verdict(&SIGNAL),
            "silent"
        );
    }

    #[test]
    fn is_not_checked_without_its_evidence() {
        assert_eq!(sh("echolot mark --apply").seen_in_the_log().verdict(&SIGNAL), "skip");
    }
}
