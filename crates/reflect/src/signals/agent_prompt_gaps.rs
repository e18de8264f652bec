use super::{Facts, Finding, Group, Severity, Signal, row};
use crate::facts::hunts::missing;
use crate::session::Evidence;

pub static SIGNAL: Signal = Signal {
    id: "agent_prompt_gaps",
    group: Group::Entry,
    fires: "Info if a hunt's brief does not name the traces, the regression or the change that it \
        followed. Unfilled placeholders and bare labels do not count.",
    why: "The subagent sees none of the conversation, so it must guess whatever the brief leaves \
        out.",
    hint: "Check whether the hunt command asked for the missing part before it started the \
        subagent.",
    needs: Some(Evidence::Briefs),
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    let rows = facts.hunts.iter().filter_map(|hunt| {
        let missing = missing(hunt.prompt_mentions.as_ref()?);
        (!missing.is_empty()).then(|| row! { hunt: hunt.agent, missing: missing })
    });
    let unread = facts.hunts.iter().any(|hunt| hunt.prompt_mentions.is_none());
    Severity::Info
        .of("A hunt's brief left something out", rows)
        .or(unread.then_some(Finding::NotChecked("a hunt's brief is not in the transcript")))
}

#[cfg(test)]
mod tests {
    use super::SIGNAL;
    use crate::session::Evidence;
    use crate::testing::hunt;

    #[test]
    fn fires_on_an_unfilled_template() {
        let template =
            "Traces: <directory>\nRegression: <what>, after <the change; or \"unknown\">";
        assert_eq!(
            hunt().whose(|one| one.brief = Some(template.into())).column(&SIGNAL, "missing"),
            "info [[traces,regression,since_change]]"
        );
    }

    #[test]
    fn is_silent_on_a_whole_brief() {
        assert_eq!(hunt().verdict(&SIGNAL), "silent");
        assert_eq!(
            hunt()
                .whose(|one| one.brief =
                    Some("Трейсы в out. Было 3 с, стало 7 с после коммита.".into()))
                .verdict(&SIGNAL),
            "silent"
        );
    }

    #[test]
    fn is_not_checked_without_its_evidence() {
        assert_eq!(hunt().carrying(&[Evidence::Tools]).verdict(&SIGNAL), "skip");
        assert_eq!(hunt().whose(|one| one.brief = None).verdict(&SIGNAL), "skip");
    }
}
