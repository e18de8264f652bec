use super::{Facts, Finding, Group, Severity, Signal, row};
use crate::excerpt::Excerpt;
use crate::pattern;
use crate::session::TurnKind;

const LONGEST_QUOTE: usize = 300;

pub static SIGNAL: Signal = Signal {
    id: "agent_reported_bugs",
    group: Group::Workarounds,
    fires: "Info if a paragraph of the agent's names echolot together with a word of complaint, in \
        English or Russian.",
    why: "Agents often say what is wrong with a tool, work around it, and move on.",
    hint: "Try to reproduce each one. The agent may be right.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    let complaint = pattern!(
        r"(?i)(?-u:\b)(?:bug(?:s|gy)?(?-u:\b)|traceback|false positive|wrong|broken|refus|(?:does not|doesn['’]t) (?:see|read|work))|баг|(?:^|[^а-яё])ложн|отказ|стёр|затёр|сломал|не (?:видит|замечает|работает|читает)"
    );
    let replies = facts.work.session.turns.iter().filter(|turn| turn.kind == TurnKind::Reply);
    let rows = replies.filter_map(|turn| {
        let mut about_us =
            turn.text.split("\n\n").filter(|text| pattern!("(?i)echolot").is_match(text));
        let quote = Excerpt::of(about_us.find(|text| complaint.is_match(text))?, LONGEST_QUOTE);
        Some(row! { ts: turn.at, agent: turn.actor, quote: quote })
    });
    Severity::Info.of("The agent complained about echolot", rows)
}

#[cfg(test)]
mod tests {
    use super::SIGNAL;
    use crate::session::TurnKind;
    use crate::testing::{Script, sh};

    #[test]
    fn fires_once_a_turn() {
        assert_eq!(
            Script::new()
                .turn(TurnKind::Reply, "Hm.\n\necholot doesn't see it.\n\nA bug in echolot.")
                .column(&SIGNAL, "quote"),
            "info [echolot doesn't see it.]"
        );
        assert_eq!(
            Script::new().turn(TurnKind::Reply, "Echolot затёр отчёт").verdict(&SIGNAL),
            "info"
        );
    }

    #[test]
    fn is_silent_on_other_complaints() {
        let script = Script::new().turn(TurnKind::Prompt, "echolot is broken");
        assert_eq!(
            script
                .turn(TurnKind::Reply, "echolot says the build is debuggable.\n\nThat is the bug.")
                .verdict(&SIGNAL),
            "silent"
        );
    }

    #[test]
    fn is_not_checked_without_its_evidence() {
        assert_eq!(sh("echolot").seen_in_the_log().verdict(&SIGNAL), "skip");
    }
}
