use super::{Facts, Finding, Group, Severity, Signal, row};
use crate::facts::invocations::Invocation;

pub static SIGNAL: Signal = Signal {
    id: "doctor_first",
    group: Group::Protocol,
    fires: "Warns if no `doctor`, or self-check of `init`, came before the first `analyze`, or if \
        the last one failed.",
    why: "Numbers from an installation that was not checked, or that failed its check, cannot be \
        trusted.",
    hint: "See which text the agent had loaded, and whether that text puts `echolot doctor -q` \
        first.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    let analyze = facts.work.real(&["analyze"]).next()?;
    let checks =
        facts.work.real(&["doctor", "init"]).filter(|call| call.place.0 <= analyze.place.0);
    let row = |call: &Invocation| {
        [row! { ts: call.ts, agent: call.agent, command: call.command, exit: call.exit }]
    };
    match checks.filter(|call| checks_itself(call)).last() {
        Some(check) if has_failed(check) => {
            Severity::Warn.of("`analyze` ran after a failed self-check", row(check))
        }
        Some(_) => Severity::Ok.says("A self-check passed before the first `analyze`"),
        None => Severity::Warn.of("`analyze` ran without `doctor`", row(analyze)),
    }
}

fn checks_itself(call: &Invocation) -> bool {
    let logged = call.recorded.as_ref().map(|run| run.facts.get("checks").is_some());
    call.verb() == "doctor" || logged.unwrap_or(!call.has("--no-doctor"))
}

fn has_failed(check: &Invocation) -> bool {
    match check.recorded.as_ref().and_then(|run| run.facts["failed"].as_array()) {
        Some(names) => !names.is_empty(),
        None => check.surely_failed(),
    }
}

#[cfg(test)]
mod tests {
    use super::SIGNAL;
    use crate::testing::sh;

    #[test]
    fn fires_without_a_passing_check() {
        assert_eq!(sh("echolot analyze").sh("echolot doctor").verdict(&SIGNAL), "warn");
        assert_eq!(sh("echolot init --no-doctor").sh("echolot analyze").verdict(&SIGNAL), "warn");
        assert_eq!(
            sh("echolot doctor")
                .sh("echolot doctor")
                .fails(1, "")
                .sh("echolot analyze")
                .column(&SIGNAL, "exit"),
            "warn [1]"
        );
        assert_eq!(sh("echolot guide hunt").hunt().sh("echolot analyze").verdict(&SIGNAL), "warn");
        assert_eq!(sh("echolot guide setup").sh("echolot analyze a.t").verdict(&SIGNAL), "warn");
    }

    #[test]
    fn passes_after_doctor_or_init() {
        assert_eq!(sh("echolot doctor -q && echolot analyze").verdict(&SIGNAL), "ok");
        assert_eq!(
            sh("echolot init").sh("echolot analyze").seen_in_the_log().verdict(&SIGNAL),
            "ok"
        );
        assert_eq!(sh("echolot analyze --help").verdict(&SIGNAL), "silent");
    }

    #[test]
    fn is_not_checked_without_its_evidence() {
        assert_eq!(sh("echolot analyze").in_our_checkout().verdict(&SIGNAL), "skip");
    }
}
