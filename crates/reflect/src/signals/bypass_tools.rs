use super::{Facts, Finding, Group, Severity, Signal, row};
use crate::facts::recording::{gradle_tasks, is_adb_perfetto};
use crate::shell::Command;

pub static SIGNAL: Signal = Signal {
    id: "bypass_tools",
    group: Group::Workarounds,
    fires: "Info if a line without echolot recorded by other means: Gradle's device tests, `adb \
        shell perfetto`, or `perfetto` itself.",
    why: "Such a recording has other settings than `collect`, and is not filed under the \
        investigation.",
    hint: "See what `collect` lacked: a runner mode, a flag, or a clearer error.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    let steps = facts.work.steps.iter().filter(|step| !step.runs_echolot());
    let rows = steps.filter_map(|step| {
        let kind = step.commands.iter().find_map(kind)?;
        Some(row! { kind: kind, ts: step.call.at, agent: step.call.actor, command: step.subject() })
    });
    Severity::Info.of("Traces were recorded without `collect`", rows)
}

fn kind(command: &Command) -> Option<&'static str> {
    let only_builds =
        |task: &str| ["assemble", "bundle", "compile"].iter().any(|verb| task.starts_with(verb));
    let tests = |task: &str| {
        task.starts_with("connected") || task.ends_with("AndroidTest") && !only_builds(task)
    };
    if gradle_tasks(command).any(tests) {
        Some("gradle")
    } else if is_adb_perfetto(command) {
        Some("adb")
    } else {
        let records = ["-c", "--txt", "-o"].iter().any(|flag| command.has(flag));
        (command.program == "perfetto" && records).then_some("perfetto")
    }
}

#[cfg(test)]
mod tests {
    use super::SIGNAL;
    use crate::testing::sh;

    #[test]
    fn fires_by_kind() {
        assert_eq!(
            sh("./gradlew :b:pixelAndroidTest")
                .sh("adb -s X shell 'cat c | perfetto -c -'")
                .sh("perfetto -o t")
                .column(&SIGNAL, "kind"),
            "info [gradle,adb,perfetto]"
        );
    }

    #[test]
    fn is_silent_on_builds_and_beside_echolot() {
        let script = sh("./gradlew assembleDebugAndroidTest").sh("adb shell pidof perfetto");
        assert_eq!(
            script.sh("./gradlew connectedCheck && echolot analyze t").verdict(&SIGNAL),
            "silent"
        );
    }

    #[test]
    fn is_not_checked_without_its_evidence() {
        assert_eq!(sh("echolot").seen_in_the_log().verdict(&SIGNAL), "skip");
    }
}
