use super::{Facts, Finding, Group, Severity, Signal, row};

pub static SIGNAL: Signal = Signal {
    id: "rounds_over_max",
    group: Group::Protocol,
    fires: "Warns if a hunt took more rounds than `loop.max_rounds`. Its first `analyze` is round \
        1, and each one after a new recording opens another.",
    why: "A person set the limit to bound the time and the tokens that a hunt may take.",
    hint: "If the extra round found the cause, raise the limit. Otherwise the stop rule needs to \
        be plainer.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    facts.hunts.first()?;
    let over = facts.hunts.iter().filter(|hunt| hunt.rounds > hunt.max_rounds);
    let rows = over
        .map(|hunt| row! { hunt: hunt.agent, rounds: hunt.rounds, max_rounds: hunt.max_rounds });
    let unseen = facts.hunts.iter().any(|hunt| !hunt.has_transcript);
    Severity::Warn
        .of("A hunt went past its limit of rounds", rows)
        .or(unseen.then_some(Finding::NO_HUNT_TRANSCRIPT))
        .or(Severity::Ok.says("Every hunt kept to its limit of rounds"))
}
