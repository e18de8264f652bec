//! Whether the installed build holds the markers that are in the sources.

use echolot_simulator::Fault;
use serde_json::json;

use super::failures::check;
use super::rig::{APP, HELD, Rig, Says};

const MARKED: &str = "fun load() {
    android.os.Trace.beginSection(\"AGENTTMP_load\") // echolot:mark
    android.os.Trace.beginSection(\"AGENTTMP_page_$number\") // echolot:mark
}\n";

fn with_markers(faults: &[Fault]) -> Rig {
    let rig = Rig::with_faults(faults);
    rig.sandbox.write("app/src/main/kotlin/Store.kt", MARKED);
    rig
}

/// The flags are those of toybox's toys/posix/grep.c, and of the `unzip` in AOSP's libziparchive.
#[test]
fn markers_must_be_in_the_installed_build() {
    let rig = with_markers(&[]);
    rig.device.state().app.strings = vec!["AGENTTMP_page_".into(), "AGENTTMP_load_more".into()];
    let words = ["lacks 1 marker", "AGENTTMP_load in app/src/main/kotlin/Store.kt", "install it"];
    check(&rig, "", &words);
    assert_eq!(rig.commands("perfetto"), [""; 0]);
    rig.device.state().app.strings.push("AGENTTMP_load".into());
    assert!(!rig.collect(&["-n", "1"]).exits(0).stderr.contains("warning"));
}

#[test]
fn an_older_grep_that_ends_its_matches_with_a_newline_is_read_too() {
    let rig = with_markers(&[]);
    rig.device.state().sdk = 33;
    rig.device.state().app.strings = vec!["AGENTTMP_load".into(), "AGENTTMP_other".into()];
    check(&rig, "", &["lacks 1 marker", "AGENTTMP_page_ in"]);
}

#[test]
fn carriage_returns_change_nothing() {
    let rig = with_markers(&[Fault::CarriageReturns]);
    rig.device.state().sdk = 33;
    rig.device.state().app.strings = vec!["AGENTTMP_load".into()];
    check(&rig, "", &["lacks 1 marker", "AGENTTMP_page_ in"]);
    rig.device.state().app.strings.push("AGENTTMP_page_".into());
    let ran = rig.collect(&["-n", "1"]).exits(0).says(&["launched in"]);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    rig.assert_device_is_as_it_was();
}

#[test]
fn without_a_config_only_a_gradle_projects_markers_count() {
    let rig = with_markers(&[]);
    rig.collect(&["--package", APP, "-n", "1"]).exits(0);
    rig.sandbox.write("settings.gradle.kts", "");
    rig.collect(&["--package", APP]).fails_with(&["lacks 2 markers"]);
}

#[test]
fn a_command_gets_one_repeat_to_install_the_markers() {
    let ran = check(&with_markers(&[]), HELD, &["lacks 2 markers"]);
    ran.says(&["warning: unless `runner.command` installs a build"]);
}

#[test]
fn a_command_that_installs_them_goes_on() {
    let rig = with_markers(&[]);
    let marked = json!({"package": APP, "strings": ["AGENTTMP_load", "AGENTTMP_page_"]});
    rig.sandbox.write("marked.json", marked.to_string());
    let installed = rig.sandbox.write("installed.json", json!({"package": APP}).to_string());
    rig.device.state().app_file = Some(installed);
    let line = format!("cp marked.json installed.json; adb shell am start -n {APP}/.MainActivity");
    let ran = rig.configure(&format!("mode: command, command: '{line}'")).collect(&["-n", "2"]);
    ran.exits(0).says(&["warning: unless `runner.command` installs a build", "repeat 2 of 2"]);
}

#[test]
fn a_build_that_cannot_be_searched_only_warns() {
    let ran = with_markers(&[Fault::NoUnzip]).configure("").collect(&["-n", "1"]).exits(0);
    ran.says(&["warning: cannot tell whether the installed build has the markers", "unzip"]);
}
