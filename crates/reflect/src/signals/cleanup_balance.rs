use echolot_text::counted;

use super::{Facts, Finding, Group, Severity, Signal, row};

const FILES_NAMED: usize = 20;

pub static SIGNAL: Signal = Signal {
    id: "cleanup_balance",
    group: Group::Protocol,
    fires: "After marker edits, warns if the sources still hold the prefix. Where the sources \
        cannot be read, warns if a file's additions and removals differ, or if no clean search \
        followed the last edit.",
    why: "A marker that stays gets committed, and passes for the app's own section in the next \
        hunt.",
    hint: "Run `echolot mark --remove`, then see which exit from the loop skipped the cleanup.",
    needs: None,
    check,
};

fn check(facts: &Facts<'_>) -> Option<Finding> {
    facts.edits.markers().next()?;
    let markers = &facts.instrumentation;
    if markers.tree.checked {
        let title = format!("Markers are still in {}", counted(markers.tree.files.len(), "file"));
        let rows = markers.tree.files.iter().take(FILES_NAMED).map(|file| row! { file: *file });
        return Severity::Warn
            .of(title, rows)
            .or(Severity::Ok.says("The sources hold no marker now"));
    }
    let uneven = markers
        .unbalanced
        .iter()
        .map(|file| row! { problem: "additions and removals differ", file: *file });
    let search = match (markers.cleanup_grep_after_last_edit, markers.cleanup_grep_clean) {
        (false, _) => Some("no search for the prefix followed the last edit"),
        (true, Some(false)) => Some("the last search still found the prefix"),
        (true, _) => None,
    };
    let rows = uneven.chain(search.map(|problem| row! { problem: problem }));
    Severity::Warn
        .of("Markers may be left: the sources are not here, and the transcript shows no full cleanup", rows)
        .or(Severity::Ok.says("By the transcript, the markers were removed and searched for; the sources are not here"))
}

#[cfg(test)]
mod tests {
    use super::SIGNAL;
    use crate::testing::{MARKER, hunt, sh};

    #[test]
    fn the_sources_decide() {
        assert_eq!(
            hunt()
                .sh("echolot mark --apply")
                .sh("echolot mark --remove")
                .marked(&["A.kt"])
                .column(&SIGNAL, "file"),
            "warn [A.kt]"
        );
        assert_eq!(hunt().sh("echolot mark --apply").marked(&[]).verdict(&SIGNAL), "ok");
        assert_eq!(hunt().marked(&["A.kt"]).verdict(&SIGNAL), "silent");
    }

    #[test]
    fn without_them_the_transcript_does() {
        let added = || hunt().edit("/app/A.kt", "load()", MARKER);
        let removed = || added().edit("/app/A.kt", MARKER, "load()");
        assert_eq!(added().sh("grep -r AGENTTMP_ .").column(&SIGNAL, "file"), "warn [A.kt]");
        assert_eq!(removed().sh("echolot report | grep AGENTTMP_").verdict(&SIGNAL), "warn");
        assert_eq!(removed().sh("rg -l AGENTTMP").prints("src/B.kt").verdict(&SIGNAL), "warn");
        assert_eq!(removed().sh("grep -r AGENTTMP_ .").verdict(&SIGNAL), "ok");
        assert_eq!(
            added().sh("echolot mark --remove && grep -r AGENTTMP_ .").verdict(&SIGNAL),
            "ok"
        );
    }

    #[test]
    fn is_not_checked_without_its_evidence() {
        assert_eq!(sh("echolot mark --apply").seen_in_the_log().verdict(&SIGNAL), "skip");
    }
}
