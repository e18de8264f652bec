//! `scan` and `domains`.

use serde_json::{Value, json};

use crate::mark::manifest;
use crate::sandbox::Sandbox;

fn checkout(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, text) in files {
        sandbox.write(path, text);
    }
    sandbox
}

fn scan(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.run(["scan", "--no-devices", "--json"]).exits(0).stdout).unwrap()
}

fn variants(scan: &Value) -> Vec<String> {
    let row = |variant: &Value| {
        format!("{} {}", variant["name"], variant["application_id"]).replace('"', "")
    };
    scan["variants"].as_array().unwrap().iter().map(row).collect()
}

/// Any unknown key would warn.
#[track_caller]
fn assert_loads_as_config(sandbox: &Sandbox, yaml: &str) {
    sandbox.write("echolot.yml", yaml);
    assert_eq!(sandbox.run(["mark", "--pools"]).exits(0).stderr, "");
}

#[test]
fn groovy_flavours_combine_and_build_types_inherit() {
    let script = r#"apply plugin: 'com.android.application'
apply from: "$rootDir/flavors.gradle"
android {
    defaultConfig { applicationId "${rootProject.ext.vendor}.shop" } // applicationId "old"
    buildTypes {
        release { minifyEnabled true }
        benchmark {
            initWith buildTypes.release
            applicationIdSuffix '.bench'
            profileable true
        }
        debug { applicationIdSuffix gitBranch() }
    }
    productFlavors.each { println it }
}"#;
    let flavors = "android { flavorDimensions 'tier', 'store'\n productFlavors {\n play { dimension 'store' }\n free { dimension 'tier'; applicationIdSuffix '.free' } } }";
    let found = scan(&checkout(&[
        ("build.gradle", "ext { vendor = 'org' }"),
        ("flavors.gradle", flavors),
        ("app/build.gradle", script),
    ]));
    assert_eq!(
        variants(&found),
        [
            "freePlayBenchmark org.shop.free.bench",
            "freePlayRelease org.shop.free",
            "freePlayDebug null"
        ]
    );
    assert_eq!(
        found["variants"][0]["mapping"],
        "app/build/outputs/mapping/freePlayBenchmark/mapping.txt"
    );
    assert_eq!(found["app"]["profileable_by"], "build type benchmark");
    assert!(found["notes"].to_string().contains("applicationIdSuffix of debug is computed"));
}

#[test]
fn catalogs_convention_plugins_and_library_manifests_are_followed() {
    let plugin = r#"class AppPlugin : Plugin<Project> {
    override fun apply(target: Project) { pluginManager.apply("com.android.application"); addFlavors() }
}
enum class Tier(val applicationIdSuffix: String? = null) { demo(".demo"), full }
fun Project.addFlavors() { productFlavors { Tier.entries.forEach { register(it.name) {} } } }"#;
    let alias = manifest("", ".Icon")
        .replace("<activity ", "<activity-alias android:targetActivity=\".Home\" ")
        .replace("</activity>", "</activity-alias>");
    let found = scan(&checkout(&[
        ("gradle/libs.versions.toml", "[plugins]\nour-app = { id = \"our.app\" }"),
        (
            "build-logic/build.gradle.kts",
            "gradlePlugin { plugins { register(\"a\") { id = \"our.app\"\n implementationClass = \"AppPlugin\" } } }",
        ),
        ("build-logic/src/main/kotlin/AppPlugin.kt", plugin),
        (
            "build.gradle.kts",
            "plugins { id(\"com.android.application\") version \"9\" apply false }",
        ),
        (
            "phone/build.gradle.kts",
            "plugins { alias(libs.plugins.our.app) }\nandroid { namespace = \"org.app\"\n buildTypes { val beta by creating { isDebuggable = true } } }\ndependencies { implementation(projects.feature.homeUi) }",
        ),
        (
            "feature/home-ui/build.gradle.kts",
            "plugins { id(\"com.android.library\") }\nandroid.namespace = \"org.home\"",
        ),
        ("feature/home-ui/src/main/AndroidManifest.xml", &alias),
    ]));
    assert_eq!(
        (&found["apps"], &found["app"]["launcher"]),
        (&json!([":phone"]), &json!("org.home.Home"))
    );
    assert_eq!(
        variants(&found)[..3],
        ["demoRelease org.app.demo", "fullRelease org.app", "demoBeta org.app.demo"]
    );
    assert_eq!(found["allowed"], json!(["feature/*/src/main"]));
}

#[test]
fn the_starter_config_runs_the_startup_benchmark() {
    let benchmark = r#"package org.bench
const val READY = "feed%"
abstract class Base {
    @get:Rule val rule = MacrobenchmarkRule()
    @Test fun launch() = rule.measureRepeated(packageName = "org.app", metrics = listOf(StartupTimingMetric(), TraceSectionMetric(READY))) {}
}
class Cold : Base()
"#;
    let sandbox = checkout(&[
        ("app/build.gradle", "android { defaultConfig { applicationId 'org.app' } }"),
        (
            "bench/build.gradle",
            "plugins { id 'com.android.test' }\nandroid { buildTypes { benchmark {} } }",
        ),
        ("bench/src/main/Cold.kt", benchmark),
    ]);
    assert_eq!(scan(&sandbox)["benchmarks"][0]["package_name"], "org.app");
    let text = sandbox.run(["scan", "--no-devices"]).exits(0).stdout;
    let starter = &text[text.find("project:").unwrap()..];
    for expected in
        ["\"feed*\"", ":bench:connectedBenchmarkAndroidTest", "class=org.bench.Cold#launch"]
    {
        assert!(starter.contains(expected), "{starter}");
    }
    assert_loads_as_config(&sandbox, starter);
}

#[test]
fn what_cannot_be_read_is_a_note() {
    let sandbox = checkout(&[("app/src/main/AndroidManifest.xml", "<manifest category.LAUNCHER")]);
    assert!(
        scan(&sandbox)["notes"][0]
            .as_str()
            .unwrap()
            .contains("AndroidManifest.xml is not valid XML")
    );
    assert_eq!(scan(&Sandbox::new())["app"], Value::Null);
    sandbox.run(["scan", "--no-devices", "--root", "missing"]).exits(2);
    sandbox.run(["scan", "--no-devices", "--module", ":tv"]).exits(2);
}

#[cfg(unix)]
#[test]
fn devices_come_from_adb_and_its_failures_are_notes() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    let scan = || {
        crate::sandbox::Ran::of(sandbox.command().arg("scan").env("PATH", sandbox.path("bin")))
            .exits(0)
            .stdout
    };
    assert!(scan().contains("adb is not on PATH"));
    let scripts = [
        ("printf 'List of devices attached\\nA1 device model:Pixel\\n'", "A1  device  Pixel"),
        (
            "echo 'cannot connect to daemon: Operation not permitted' >&2; exit 1",
            "sandbox.excludedCommands",
        ),
    ];
    for (script, expected) in scripts {
        let adb = sandbox.write("bin/adb", format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(adb, std::fs::Permissions::from_mode(0o755)).unwrap();
        assert!(scan().contains(expected), "{}", scan());
    }
    let facts = json!({"app": false, "variants": 0, "benchmarks": 0, "devices": 1});
    assert_eq!(sandbox.logged_facts()[1], facts);
}

#[test]
fn domains_is_yaml_whatever_the_names_hold() {
    let source = "fun f(n: Int) {\n Trace.beginSection(\"a[*]\\n: \\\"\")\n Trace.beginSection(\"toggle#\" + n)\n Trace.beginSection(\"toggle#$n\")\n}";
    let sandbox = checkout(&[("ui/build.gradle", ""), ("ui/src/main/A.kt", source)]);
    let yaml = sandbox.run(["domains"]).exits(0).stdout;
    let expected = r#"domains:
  - slice: "a[[][*]]\u000a: \""
    module: ":ui"
    hint: "A.kt:2 — f"
  - slice: "toggle#*"
    module: ":ui"
    hint: "A.kt:3 — f"
    # also at A.kt:4
"#;
    assert!(yaml.ends_with(expected), "{yaml}");
    assert_loads_as_config(&sandbox, &yaml);

    sandbox.write("ui/src/main/A.kt", "fun f() {}\n");
    assert!(sandbox.run(["domains"]).exits(0).stdout.contains(":ui  1 line"));
}

#[test]
fn domains_names_the_files_that_it_could_not_read_whole() {
    let sandbox = checkout(&[("A.kt", "fun f() {\n Trace.beginSection(\"a\")\n}\nfun ) = ]\n")]);
    sandbox.write("B.kt", b"// caf\xe9");
    let warnings = sandbox.run(["domains"]).exits(0).stderr;
    assert!(warnings.contains("A.kt may be missed: it does not parse at line 4"), "{warnings}");
    assert!(warnings.contains("B.kt may be missed: it is not UTF-8"), "{warnings}");
}

#[test]
fn a_setting_in_a_lambda_is_left_to_gradle() {
    let script = "android { defaultConfig { applicationId = \"org.app\" }\n buildTypes { release {\n suffix()?.let { applicationIdSuffix = it }\n } } }";
    let found = scan(&checkout(&[("app/build.gradle.kts", script)]));
    assert!(found["notes"].to_string().contains("applicationIdSuffix of release may be changed"));
}

#[test]
fn the_starter_config_names_the_build_that_its_task_installs() {
    let app = r#"android { defaultConfig { applicationId = "org.app" }
    buildTypes {
        val release = getByName("release") { isMinifyEnabled = true }
        create("benchmark") { initWith(release); applicationIdSuffix = ".bench" }
        if (onCi) { debug { applicationIdSuffix = ".ci" } }
    } }"#;
    let settings =
        r#"versionCatalogs { create("ours") { from(files("gradle/team.versions.toml")) } }"#;
    let sandbox = checkout(&[
        ("settings.gradle.kts", settings),
        ("gradle/team.versions.toml", "[plugins]\nprofile = { id = \"androidx.baselineprofile\" }"),
        ("app/build.gradle.kts", app),
        ("bench/build.gradle.kts", "plugins { alias(ours.plugins.profile) }"),
        (
            "bench/src/main/B.kt",
            "class B {\n val rule = MacrobenchmarkRule()\n @Test fun go() {}\n}",
        ),
    ]);
    let text = sandbox.run(["scan", "--no-devices"]).exits(0).stdout;
    for expected in [
        "benchmark  org.app.bench  minified",
        "build types are made or changed by code: if (onCi)",
        ":bench:connectedBenchmarkReleaseAndroidTest",
        "package: \"org.app\"",
        "mapping/benchmarkRelease/mapping.txt",
    ] {
        assert!(text.contains(expected), "{expected} in {text}");
    }
}

#[test]
fn one_line_settings_count_and_a_loop_names_no_flavour() {
    let script = r#"apply plugin: 'com.android.application'
android {
    defaultConfig { applicationId "org.shop" }
    productFlavors { listOf("dev", "prod").forEach { create(it) { dimension = "env" } } }
    buildTypes {
        release { minifyEnabled true }
        benchmark.initWith(buildTypes.release)
        debug { optimization { enable = true } }
    }
}
android.buildTypes.getByName("debug").applicationIdSuffix = ".late"
println android.buildTypes.release.applicationIdSuffix"#;
    let found = scan(&checkout(&[("app/build.gradle", script)]));
    assert_eq!(variants(&found), ["benchmark org.shop", "release org.shop", "debug org.shop.late"]);
    assert_eq!(found["variants"][0]["mapping"], "app/build/outputs/mapping/benchmark/mapping.txt");
    for note in ["flavours are made or changed by code", "optimization block of debug"] {
        assert!(found["notes"].to_string().contains(note), "{found}");
    }
}
