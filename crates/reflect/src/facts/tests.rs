use serde_json::json;

use super::Work;
use crate::session::{Ending, TurnKind};
use crate::testing::{Script, hunt, sh};

/// Each invocation's verb and exit, in brackets if it never ran.
fn calls(script: Script) -> String {
    let shown = script.report().echolot_calls.into_iter().map(|call| match call.ran {
        true => format!("{}={}", call.verb(), json!(call.exit)),
        false => format!("({})", call.verb()),
    });
    shown.collect::<Vec<_>>().join(" ")
}

#[test]
fn verbs_are_read_past_leading_flags() {
    let line = "echolot; echolot --tp-binary x doctor; echolot -V; echolot -h; echolot nonsense; which echolot";
    assert_eq!(calls(sh(line)), "status=0 doctor=0 version=0 help=0");
}

#[test]
fn what_the_shell_never_reached_did_not_run() {
    for (line, exit, output, expected) in [
        (
            "cd x && echolot names; echolot doctor",
            0,
            "bash: line 1: cd: x: No such file",
            "(names) doctor=0",
        ),
        (
            "echolot analyze a/*.t; echolot analyze $D/b/*.t",
            0,
            "zsh: no matches found: /d/b/*.t",
            "analyze=0 (analyze)",
        ),
        (
            "foo | echolot doctor && echolot names",
            127,
            "zsh: command not found: foo",
            "doctor=127 (names)",
        ),
        ("echolot report | jqq", 127, "bash: jqq: command not found", "report=127"),
        ("echolot doctor", 127, "sh: 1: echolot: not found", "(doctor)"),
        ("./gradlew install && echolot collect", 1, "BUILD FAILED in 3s", "(collect)"),
        ("echolot names; )", 1, "(eval):1: parse error near `)'", "(names)"),
    ] {
        let script = if exit == 0 { sh(line).prints(output) } else { sh(line).fails(exit, output) };
        assert_eq!(calls(script), expected, "{line}");
    }
    assert_eq!(calls(sh("echolot init").ends(Ending::Refused)), "(init)");
}

#[test]
fn the_log_tells_the_invocations_of_a_line_apart() {
    let line = || sh("echolot doctor && echolot collect && echolot analyze").fails(2, "no device");
    assert_eq!(calls(line()), "doctor=2 collect=2 analyze=2");
    let logged = line().logged("doctor", 0, json!({})).logged("collect", 2, json!({}));
    assert_eq!(calls(logged), "doctor=0 collect=2 (analyze)");
}

#[test]
fn a_log_line_goes_to_one_call_and_only_to_a_near_one() {
    let retried = sh("false && echolot names").fails(1, "").sh("echolot names | cat");
    assert_eq!(calls(retried.logged("names", 0, json!({}))), "names=1 names=0");
    assert_eq!(calls(sh("echolot names").wait(16.0).logged("names", 2, json!({}))), "names=0");
}

#[test]
fn a_subagent_hunts_by_type_or_guide_and_by_name_only_when_unseen() {
    let named = || hunt().whose(|one| (one.kind, one.name) = (None, Some("/root/hunt".into())));
    let hunts =
        [hunt(), named(), named().sh("echolot guide loop"), named().without_its_transcript()];
    assert_eq!(hunts.map(|script| script.report().hunts.len()), [1, 0, 1, 1]);
}

#[test]
fn reflecting_alone_makes_no_candidate() {
    let is_candidate = |script: Script| Work::of(&script.session, &script.setting()).is_candidate();
    let slash = |text| Script::new().turn(TurnKind::Slash, text);
    let reflecting = sh("echolot guide reflect; echolot reflect");
    let not = [
        reflecting,
        slash("/echolot:echolot-reflect"),
        slash("/echolot reflect 7d"),
        slash("/init"),
    ];
    assert_eq!(not.map(is_candidate), [false; 4]);
    assert_eq!(
        [sh("echolot"), slash("/echolot:echolot slow"), hunt()].map(is_candidate),
        [true; 3]
    );
}

#[test]
fn a_search_of_a_top_level_source_directory_reads_sources() {
    let window = sh("grep -rn load src/main").report().cost.window_main;
    assert_eq!(json!(window)["by_activity"]["source reading"]["calls"], 1);
}

#[test]
fn a_crash_is_seen_behind_a_long_backtrace() {
    let filler = "  a line\n".repeat(200);
    let output = format!("{filler}thread 'main' panicked at a.rs:1:1:\n{filler}");
    let crashed = |script: Script| script.report().echolot_calls[0].traceback;
    assert!(crashed(sh("echolot analyze").fails(101, &output)));
    assert!(!crashed(sh("echolot reflect").prints(&output)));
}

#[test]
fn another_programs_failure_keeps_the_rest_of_its_chain_from_running() {
    let failed = |line, output| calls(sh(line).fails(1, output));
    let install = "adb install a.apk && echolot collect";
    assert_eq!(failed(install, "adb: failed to install a.apk"), "(collect)");
    assert_eq!(failed(install, "adb: a remark\nerror: no device"), "collect=1");
    assert_eq!(failed("git checkout v1 && echolot", "error: pathspec 'v1' did not"), "(status)");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let report = sh("echolot analyze | head").logged("analyze", 141, json!({})).report();
    assert!(!report.echolot_calls[0].failed());
}
