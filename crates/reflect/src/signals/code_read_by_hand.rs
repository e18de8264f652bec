use super::{Facts, Finding, Group, Severity, Signal, row};
use crate::facts::activity::Activity;

const NOTABLE_PERCENT: f64 = 20.0;
const EXCESSIVE_PERCENT: f64 = 40.0;
const MANY_CALLS: usize = 10;

pub static SIGNAL: Signal = Signal {
    id: "code_read_by_hand",
    group: Group::Cost,
    fires: "Info if reading sources made up 20% of a hunt's tool output, or ten calls. Warns from \
        40%.",
    why: "A hunt that reads much code is guessing, where markers would measure.",
    hint: "See whether the rows had a `code` place, and whether the reading came before the first \
        marker.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    let reading = facts
        .hunts
        .iter()
        .filter_map(|hunt| Some((hunt, hunt.window.by_activity.get(&Activity::SourceReading)?)));
    let heavy: Vec<_> = reading
        .filter(|(_, read)| read.share >= NOTABLE_PERCENT || read.calls >= MANY_CALLS)
        .collect();
    let is_excessive = heavy.iter().any(|(_, read)| read.share >= EXCESSIVE_PERCENT);
    let rows = heavy.iter().map(|(hunt, read)| {
        row! { hunt: hunt.agent, calls: read.calls, chars: read.chars, percent: read.share, before_first_edit: hunt.window.source_reads_before_first_edit }
    });
    let severity = if is_excessive { Severity::Warn } else { Severity::Info };
    severity.of("A hunt spent much of its window on reading sources", rows)
}

#[cfg(test)]
mod tests {
    use super::SIGNAL;
    use crate::testing::{Script, hunt};

    #[test]
    fn fires_by_share_or_count() {
        let analysed = || hunt().sh("echolot analyze").prints(&"x".repeat(600));
        assert_eq!(
            analysed().sh("sed -n 1,90p A.kt").prints(&"x".repeat(400)).column(&SIGNAL, "percent"),
            "warn [40.0]"
        );
        assert_eq!(
            analysed().read("/app/A.kt").prints(&"x".repeat(150)).column(&SIGNAL, "percent"),
            "info [20.0]"
        );
        assert_eq!(
            (0..10).fold(analysed(), |script, _| script.read("/app/A.kt")).column(&SIGNAL, "calls"),
            "info [10]"
        );
    }

    #[test]
    fn is_silent_on_reports_and_in_main() {
        assert_eq!(
            Script::new()
                .read("/app/A.kt")
                .prints("x")
                .hunt()
                .read("/app/.echolot/out/report.json")
                .prints("x")
                .verdict(&SIGNAL),
            "silent"
        );
    }

    #[test]
    fn is_not_checked_without_its_evidence() {
        assert_eq!(hunt().without_its_transcript().verdict(&SIGNAL), "skip");
    }
}
