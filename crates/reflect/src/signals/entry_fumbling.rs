use super::{Facts, Finding, Group, Severity, Signal, row};

const MANY_COMMANDS: usize = 3;

pub static SIGNAL: Signal = Signal {
    id: "entry_fumbling",
    group: Group::Entry,
    fires: "Info for three or more slash commands, or any interruption, before the first \
        `analyze`, `calibrate`, `collect` or subagent.",
    why: "A person who tries several commands, or stops the agent, did not get what they \
        expected from the way in.",
    hint: "Read the first prompts: the skill's description or its routing table may not cover \
        those words.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    let entry = &facts.entry;
    let fumbled = entry.slash_in_entry >= MANY_COMMANDS || entry.interruptions_in_entry > 0;
    let row = row! { slash_commands: entry.slash_in_entry, interruptions: entry.interruptions_in_entry, seconds: entry.entry_seconds };
    Severity::Info.of("Getting started took several tries", fumbled.then_some(row))
}
