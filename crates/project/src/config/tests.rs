use std::fs;

use serde_json::json;

use super::*;

fn load_with(config: impl AsRef<[u8]>, local: Option<&str>) -> Result<Config, ConfigError> {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join(FILE_NAME), config).unwrap();
    if let Some(local) = local {
        fs::write(dir.path().join(LOCAL_FILE_NAME), local).unwrap();
    }
    Config::load(&dir.path().join(FILE_NAME), None)
}

fn load(config: impl AsRef<[u8]>) -> Config {
    load_with(config, None).unwrap()
}

#[track_caller]
fn assert_says(error: ConfigError, words: &str) {
    assert!(error.to_string().contains(words), "`{words}` is not in: {error}");
}

#[test]
fn every_way_of_saving_reads_alike() {
    let text = "project:\n  package: com.example.ü\nscenario:\n  end: ready\n";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}---\n{text}---\n"),
        text.replace("ready", "{name: 'ready'}  # note"),
    ];
    for bytes in forms.map(String::into_bytes).into_iter().chain([utf16]) {
        let config = load(bytes);
        assert_eq!(config.process().unwrap(), "com.example.ü");
        assert_eq!(config.scenarios[0].end().unwrap(), Some("ready"));
    }
}

#[test]
fn an_empty_file_has_one_anchorless_scenario() {
    let config = load("# nothing\n");
    assert_eq!(config.scenario(None).unwrap().name, "run");
    assert_eq!(config.scenarios[0].start().unwrap(), None);
    assert_says(config.process().unwrap_err(), "package");
    assert_eq!(load("").sha, "e3b0c44298fc");
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (text, words) in [
        ("project:\n\tpackage: a\n", "not a tab"),
        ("scenario:\n  end: *ready\n", "line 2, column 8"),
        ("scenario:\n  end: *ready\n", "in quotes"),
        ("```yml\na: 1\n```\n", "Markdown fence"),
        ("a:\n  b:\u{a0}1\n  c: 2\n", "no-break space"),
        ("a:\n  b:\u{a0}1\n", "line 2: a no-break space"),
        ("- a\n", "must be a mapping"),
        ("a: 1\n---\nb: 2\n", "second YAML document"),
        ("scenario: {}\nscenarios: {a: }\n", "line 2: both"),
        ("scenarios: {}\n", "is empty"),
        ("scenarios: {../a: }\n", "starts with a letter"),
        ("scenarios: {a: {name: b}}\n", "remove `name`"),
        ("scenarios:\n  a:\n    strat: b\n", "did you mean `start`? (the line reads: strat: b)"),
        ("scenario: {detectors: {}}\n", "top level"),
        ("scenario: {name: ../a}\n", "file name"),
        ("detectors: {gc_pressure: true}\n", "not true"),
        ("a: &a [*a]\n", "alias"),
    ] {
        assert_says(load_with(text, None).unwrap_err(), words);
    }
    assert_says(load_with(b"a: 1\nb: \xfc\n", None).unwrap_err(), "line 2 is not UTF-8");
}

#[test]
fn limits_refuse_what_would_exhaust_memory() {
    let level = |n: usize| format!("a{}: &a{0} [{}]\n", n + 1, format!("*a{n},").repeat(9));
    let laughs: String = (0..30).map(level).collect();
    assert_says(load_with(format!("a0: &a0 x\n{laughs}"), None).unwrap_err(), "32 MiB");
    assert_says(load_with("#".repeat(2 << 20), None).unwrap_err(), "1 MiB");
    assert_says(load_with(format!("a:\n{}x", "- ".repeat(5000)), None).unwrap_err(), "64 levels");
}

#[test]
fn layers_merge_mappings_and_replace_the_rest() {
    let config = "x-base: &base {iterations: 2, buffer_kb: 1_000}\n\
                  runner: {<<: *base, iterations: 3, atrace_categories: [am, wm], device: a}\n\
                  scenarios: {cold: , feed: {runner: {sampling: yes}}}\n";
    let config = load_with(config, Some("runner: {atrace_categories: [gfx], device: }")).unwrap();
    let feed = config.scenario(Some("feed")).unwrap();
    let expected = Runner {
        iterations: 3,
        buffer_kb: 1000,
        sampling_hz: Some(100),
        atrace_categories: vec!["gfx".to_owned()],
        ..Runner::default()
    };
    assert_eq!(config.runner(feed).unwrap(), expected);
    assert_eq!(config.warnings(), [""; 0]);
    assert!(config.report_dir(feed).ends_with(".echolot/out/feed"));
    assert_says(config.scenario(Some("warm")).unwrap_err(), "cold, feed");
}

#[test]
fn the_runner_is_checked_on_demand() {
    for (runner, words) in [
        ("{duration_ms: 99999999999999}", "from 1 to 4294967295"),
        ("{duration_ms: 12s}", "`runner.duration_ms` must be a number"),
        ("{iterations: true}", "`runner.iterations`"),
        ("{mode: gradle}", "needs `runner.gradle_task`"),
        ("{cooldown: {max_c: 30, _source: x}}", "no key `_source`"),
        ("{brightness: 256}", "0 to 255"),
        ("{atrace_categories: 'am; reboot'}", "letters, digits"),
        ("{atrace_categories: [am, 'w m']}", "not \"w m\""),
    ] {
        let config = load(format!("runner: {runner}"));
        assert_says(config.runner(&config.scenarios[0]).unwrap_err(), words);
    }
    let config = load("runner: {mode: gradle, gradle_task: t, iterations: 3}");
    assert!(config.runner(&config.scenarios[0]).unwrap().warnings[0].contains("runner.iterations"));
}

#[test]
fn misspelt_keys_are_named_with_the_nearest_key() {
    let config =
        load("scenaro: {}\nscenarios:\n  a:\n    runner:\n      iteratons: 2\n      _source: x\n");
    let warnings = config.warnings();
    assert_eq!(warnings.len(), 2, "{warnings:?}");
    assert!(
        warnings[0].ends_with("line 1: unknown key `scenaro` is ignored; did you mean `scenario`?")
    );
    assert!(warnings[1].contains("line 5: unknown key `scenarios.a.runner.iteratons`"));
}

#[test]
fn confirmed_values_are_found_again_by_path() {
    let text = "scenarios: {v1.2: {end: {name: ready, _source: confirmed_by_user}}}";
    let saved = load(text).confirmed();
    assert_eq!(json!(saved), json!({"scenarios.v1.2.end.name": "ready"}));
    assert_eq!(load(text.replace("confirmed_by_user", "derived")).changes_since(&saved), []);
    assert_eq!(load(text.replace("ready", "drawn")).changes_since(&saved)[0].now, "drawn");
    assert!(load("").changes_since(&saved)[0].to_string().ends_with("is now gone"));
}

#[test]
fn a_value_that_gives_way_to_a_default_is_named() {
    let config = load("scenario:\n  end:ready\nloop: {max_rounds: many}\n");
    let warnings = config.warnings();
    assert!(warnings[0].contains(r#"`scenario` must be a mapping, not "end:ready""#));
    assert!(warnings[1].contains("line 3: `loop.max_rounds`"));
    assert_eq!(config.max_rounds(), DEFAULT_MAX_ROUNDS);
}

#[test]
fn a_config_with_any_one_byte_damaged_loads_or_gives_one_line() {
    let text = "x-a: &a {mode: command, command: \"ü\"}\nscenarios:\n  b:\n    end: [c]\n    runner: {<<: *a}\n";
    for (at, damage) in (0..text.len()).flat_map(|at| b"\t\n\"&*:-?[{|!\xff".map(|byte| (at, byte)))
    {
        let mut bytes = text.as_bytes().to_vec();
        bytes[at] = damage;
        let runner = load_with(bytes, None).and_then(|config| config.runner(&config.scenarios[0]));
        if let Err(error) = runner.map_err(|error| error.to_string()) {
            assert!(error.contains(FILE_NAME) && !error.contains('\n'), "{error}");
        }
    }
}
