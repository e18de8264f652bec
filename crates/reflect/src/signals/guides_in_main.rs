use super::{Facts, Finding, Group, Severity, Signal, row};

pub static SIGNAL: Signal = Signal {
    id: "guides_in_main",
    group: Group::Protocol,
    fires: "Warns if the main context ran `guide loop` before it started a hunt. Info if it ran \
        only `guide report`.",
    why: "Those guides are for the subagent. In the main window they cost context and invite \
        running the loop there.",
    hint: "Check that the hunt's text tells the main context to hand the guide over unread.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    let last_start = facts.hunts.iter().map(|hunt| hunt.started).max()?;
    let read = |topic| {
        let guides = facts.work.real(&["guide"]).filter(move |call| call.reads_guide(topic));
        let early = guides.filter(|call| call.agent.is_main() && call.ts <= last_start);
        early.map(|call| row! { ts: call.ts, command: call.command })
    };
    Severity::Warn
        .of("The main context read the loop's guide", read("loop"))
        .or(Severity::Info
            .of("The main context read the report's guide before a hunt", read("report")))
        .or(Severity::Ok.says("The loop's guides stayed out of the main context"))
}

#[cfg(test)]
mod tests {
    use super::SIGNAL;
    use crate::testing::{hunt, sh};

    #[test]
    fn fires_before_a_hunt() {
        assert_eq!(sh("echolot guide loop").hunt().verdict(&SIGNAL), "warn");
        assert_eq!(sh("echolot guide report").hunt().verdict(&SIGNAL), "info");
    }

    #[test]
    fn passes_if_the_hunt_reads_them() {
        assert_eq!(
            hunt()
                .sh("echolot guide loop")
                .back_in_main()
                .sh("echolot guide report")
                .verdict(&SIGNAL),
            "ok"
        );
        assert_eq!(sh("echolot guide loop").verdict(&SIGNAL), "silent");
    }

    #[test]
    fn is_not_checked_without_its_evidence() {
        assert_eq!(hunt().seen_in_the_log().verdict(&SIGNAL), "skip");
    }
}
