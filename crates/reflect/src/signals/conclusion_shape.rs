use super::{Facts, Finding, Group, Severity, Signal, row};
use crate::facts::hunts::missing;

pub static SIGNAL: Signal = Signal {
    id: "conclusion_shape",
    group: Group::Protocol,
    fires: "Warns if a hunt gave no answer, or one without all eight fields.",
    why: "The fields tell what was measured from what was inferred, and what is still open.",
    hint: "A field that is often missing is unclear in the loop's text, or too far from its end.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    facts.hunts.first()?;
    let (unseen, seen): (Vec<_>, Vec<_>) =
        facts.hunts.iter().partition(|hunt| !hunt.has_transcript && hunt.final_text.is_none());
    let rows = seen.iter().filter_map(|hunt| {
        let missing = if hunt.final_text.is_some() {
            missing(&hunt.conclusion_fields)
        } else {
            vec!["the whole answer"]
        };
        (!missing.is_empty()).then(|| row! { hunt: hunt.agent, missing: missing })
    });
    Severity::Warn
        .of("A conclusion is incomplete", rows)
        .or(unseen.first().map(|_| Finding::NO_HUNT_TRANSCRIPT))
        .or(Severity::Ok.says("Every conclusion has its eight fields"))
}

#[cfg(test)]
mod tests {
    use super::SIGNAL;
    use crate::testing::{CONCLUSION, hunt, sh};

    #[test]
    fn fires_on_a_missing_field_or_answer() {
        assert_eq!(
            hunt()
                .whose(|one| one.answer = Some(CONCLUSION.replace("Ruled out", "Not")))
                .column(&SIGNAL, "missing"),
            "warn [[ruled_out]]"
        );
        assert_eq!(hunt().whose(|one| one.answer = None).verdict(&SIGNAL), "warn");
    }

    #[test]
    fn passes_all_eight() {
        assert_eq!(hunt().verdict(&SIGNAL), "ok");
        assert_eq!(sh("echolot").verdict(&SIGNAL), "silent");
    }

    #[test]
    fn is_not_checked_without_its_evidence() {
        assert_eq!(hunt().without_its_transcript().verdict(&SIGNAL), "skip");
    }
}
