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
