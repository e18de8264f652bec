use std::collections::HashMap;

use super::{Facts, Finding, Group, Severity, Signal, row};
use crate::facts::invocations::Invocation;
use crate::moment::between;

const SOON_S: f64 = 180.0;

pub static SIGNAL: Signal = Signal {
    id: "retries",
    group: Group::Failures,
    fires: "Info if the same actor ran the same verb again within three minutes of a failure.",
    why: "What the agent changed shows what it made of the error message.",
    hint: "If nothing changed, the message gave no way out. If the arguments did, the first guess \
        may deserve to work.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    let (mut failures, mut rows) = (HashMap::new(), Vec::new());
    for call in facts.work.invocations.iter().filter(|call| !call.is_help) {
        let key = (&call.agent, call.verb());
        let earlier: Option<&Invocation> = failures.get(&key).copied();
        if let Some(failed) = earlier.filter(|failed| failed.place.0 != call.place.0) {
            failures.remove(&key);
            if let Some(seconds @ ..=SOON_S) = between(failed.ts, call.ts) {
                rows.push(row! { ts: call.ts, agent: call.agent, failed: failed.argv, retry: call.argv, seconds: seconds, changed: changed(facts, failed, call) });
            }
        }
        if call.failed() {
            failures.insert(key, call);
        }
    }
    Severity::Info.of("A failed call was tried again", rows)
}

fn changed(facts: &Facts<'_>, failed: &Invocation, retry: &Invocation) -> &'static str {
    let hash = |call: &Invocation| Some(call.recorded.as_ref()?.config.as_ref()?.sha.clone());
    let rewritten = facts
        .edits
        .config_writes()
        .any(|write| (failed.place.0 + 1..=retry.place.0).contains(&write.step));
    if failed.config != retry.config
        || rewritten
        || hash(failed).zip(hash(retry)).is_some_and(|(a, b)| a != b)
    {
        "config"
    } else if failed.argv != retry.argv {
        "argv"
    } else {
        "nothing"
    }
}

#[cfg(test)]
mod tests {
    use super::SIGNAL;
    use crate::session::Ending;
    use crate::testing::sh;

    #[test]
    fn fires_and_says_what_changed() {
        let script = sh("echolot analyze a")
            .fails(2, "")
            .sh("echolot analyze a")
            .fails(2, "")
            .sh("echolot analyze b")
            .fails(2, "");
        assert_eq!(
            script
                .edit("/app/echolot.yml", "a", "b")
                .sh("echolot analyze b")
                .column(&SIGNAL, "changed"),
            "info [nothing,argv,config]"
        );
    }

    #[test]
    fn is_silent_on_late_foreign_and_refused_calls() {
        assert_eq!(
            sh("echolot analyze").fails(2, "").wait(180.0).sh("echolot analyze").verdict(&SIGNAL),
            "silent"
        );
        assert_eq!(
            sh("echolot analyze").fails(2, "").hunt().sh("echolot analyze").verdict(&SIGNAL),
            "silent"
        );
        assert_eq!(
            sh("echolot init").ends(Ending::Refused).sh("echolot init").verdict(&SIGNAL),
            "silent"
        );
    }

    #[test]
    fn is_not_checked_if_a_hunts_calls_are_missing() {
        assert_eq!(sh("echolot").hunt().without_its_transcript().verdict(&SIGNAL), "skip");
    }
}
