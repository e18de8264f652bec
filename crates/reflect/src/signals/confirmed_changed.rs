use serde_json::Value as Json;

use super::{Facts, Finding, Group, Severity, Signal, row};
use crate::excerpt::Excerpt;

pub static SIGNAL: Signal = Signal {
    id: "confirmed_changed",
    group: Group::Protocol,
    fires: "Warns if a run logged that a `confirmed_by_user` value differs from when the \
        investigation was opened.",
    why: "The person chose those values. With others, the hunt answers another question.",
    hint: "Ask the person whether the change was theirs. An agent should return the question \
        instead.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    let runs = || facts.work.invocations.iter().filter_map(|call| call.recorded.as_ref());
    let shown = |value: &Json| {
        Excerpt::name(&value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    };
    let changes = runs().filter_map(|run| run.facts["confirmed_changed"].as_array()).flatten();
    let mut changes: Vec<_> =
        changes.map(|change| ["field", "was", "now"].map(|key| shown(&change[key]))).collect();
    changes.sort();
    changes.dedup();
    let rows =
        changes.into_iter().map(|[field, was, now]| row! { field: field, was: was, now: now });
    let unlogged = facts.work.real(&["analyze"]).next().is_some()
        && runs().all(|run| run.cmd.as_str() != "analyze");
    Severity::Warn.of("A confirmed value was changed", rows).or(unlogged
        .then_some(Finding::NotChecked("the run log has none of this session's `analyze` runs")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::SIGNAL;
    use crate::testing::sh;

    #[test]
    fn fires_once_for_each_change() {
        let facts =
            || json!({"confirmed_changed": [{"field": "scenario.end", "was": "a", "now": null}]});
        assert_eq!(
            sh("echolot analyze")
                .logged("analyze", 0, facts())
                .sh("echolot analyze")
                .logged("analyze", 0, facts())
                .column(&SIGNAL, "field"),
            "warn [scenario.end]"
        );
    }

    #[test]
    fn is_silent_if_the_log_shows_none() {
        assert_eq!(
            sh("echolot analyze").logged("analyze", 0, json!({})).verdict(&SIGNAL),
            "silent"
        );
    }

    #[test]
    fn is_not_checked_without_its_evidence() {
        assert_eq!(sh("echolot analyze").verdict(&SIGNAL), "skip");
    }
}
