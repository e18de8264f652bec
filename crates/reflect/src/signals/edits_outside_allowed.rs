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

#[cfg(test)]
mod tests {
    use super::SIGNAL;
    use crate::testing::{MARKER, hunt, sh};

    #[test]
    fn fires_outside_the_list_or_without_one() {
        let config = "instrumentation: {allowed: [feature/*/src]}";
        assert_eq!(
            hunt()
                .file("echolot.yml", config)
                .edit("/app/core/src/A.kt", "a", "b")
                .column(&SIGNAL, "file"),
            "warn [core/src/A.kt]"
        );
        assert_eq!(
            sh("sed -i 's/a/AGENTTMP_a/' core/B.java")
                .file("echolot.yml", config)
                .column(&SIGNAL, "file"),
            "warn [core/B.java]"
        );
        assert_eq!(hunt().sh("echolot mark --apply").verdict(&SIGNAL), "info");
    }

    #[test]
    fn passes_inside_it_and_a_fix_from_main() {
        let script = hunt().file("echolot.yml", "instrumentation: {allowed: [feature/*/src]}");
        let script = script
            .edit("/app/feature/feed/src/A.kt", "a", MARKER)
            .sh("echolot mark --at A.kt:3 --apply");
        assert_eq!(
            script.back_in_main().edit("/app/core/src/A.kt", "a", "b").verdict(&SIGNAL),
            "ok"
        );
        assert_eq!(hunt().write("/tmp/Scratch.kt", "a").verdict(&SIGNAL), "silent");
    }

    #[test]
    fn is_not_checked_without_its_evidence() {
        assert_eq!(sh("echolot mark --apply").seen_in_the_log().verdict(&SIGNAL), "skip");
    }
}
