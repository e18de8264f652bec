//! The first lines of a report are true, and the next step follows from them.

use echolot_report::{Report, TrustVerdict};
use echolot_trace::builder::LaunchKind;

use crate::testing::{PACKAGE, Scene};

const LOCK: &str = "Lock contention on a monitor lock (owner tid: 1001)";

fn line(report: &Report, lead: &str) -> String {
    let markdown = report.markdown();
    let found =
        markdown.lines().take(15).find_map(|line| line.strip_prefix(&format!("**{lead}:** ")));
    found.unwrap_or_default().to_owned()
}

#[track_caller]
fn assert_says(scene: &Scene, lead: &str, words: &str) {
    let report = scene.report();
    assert!(line(&report, lead).contains(words), "{}", report.markdown());
}

#[test]
fn an_empty_window_is_unusable() {
    let mut scene = Scene::new();
    scene.t.instant(scene.main, "mark", 10.0);
    scene.t.run(scene.main, 5.0, 10.0);
    let trust = scene.report().trust.unwrap();
    assert_eq!((trust.verdict, &*trust.problems[0].id), (TrustVerdict::Unusable, "empty_window"));
    assert_says(&scene, "Next", "choose another window");
}

#[test]
fn a_launch_that_sleeps_points_at_what_it_waits_for() {
    let launch = |is_woken_by_a_worker: bool| {
        let mut scene = Scene::new();
        let loader = scene.thread("Loader");
        scene.t.launch(scene.system, PACKAGE, LaunchKind::Cold, 10.0, 450.0);
        scene.on_main(&[("bindApplication", 12.0, 30.0), ("activityResume", 43.0, 3.0)]);
        scene.draw(450.0);
        scene.t.run(loader, 440.0, 12.0);
        let mut line = scene.t.timeline(scene.main, 11.0);
        match is_woken_by_a_worker {
            true => line.run(37.0).wait(400.0, loader).run(20.0),
            false => line.run(37.0).sleep(400.0).run(20.0),
        };
        scene
    };
    assert_says(&launch(false), "Next", "slept for 400 ms outside every section, more than");
    assert_says(&launch(true), "Next", "until `Loader` woke it");
}

#[test]
fn a_slow_process_start_is_not_the_next_step() {
    let mut scene = Scene::new();
    scene.cold_start(12.0);
    scene.t.run(scene.main, 29.0, 50.0);
    assert_eq!(scene.report().causes.unwrap().rows[0].location, "(process start)");
    assert_says(&scene, "Next", "`bindApplication`");
}

#[test]
fn the_main_threads_own_lock_waits_are_not_the_workers() {
    let mut scene = Scene::new();
    for (start, name) in [(10.0, "a"), (50.0, "b"), (90.0, "c")] {
        scene.on_main(&[(name, start, 32.0), (LOCK, start + 1.0, 30.0)]);
        scene.t.timeline(scene.main, start).run(2.0).sleep(28.0).run(3.0);
    }
    assert_eq!(line(&scene.report(), "Also"), "");
    assert_says(&scene, "Next", "keep `a` from needing the lock");
}

#[test]
fn a_lock_outside_every_section_still_names_its_owner() {
    let mut scene = Scene::new();
    let owner = scene.thread("Sync");
    scene.t.slice(owner, "rebuild", 5.0, 60.0);
    scene.t.run(owner, 5.0, 60.0);
    scene.on_main(&[(LOCK, 10.0, 52.0)]);
    scene.t.timeline(scene.main, 4.0).run(7.0).wait(50.0, owner).run(5.0);
    assert_says(&scene, "Next", "(running in `rebuild`), or keep the main thread from");
}

#[test]
fn an_idle_main_thread_needs_no_markers() {
    let mut scene = Scene::new();
    scene.on_main(&[("tap", 10.0, 1.0), ("tap", 900.0, 1.0)]);
    scene.t.timeline(scene.main, 10.0).run(5.0).sleep(884.0).run(3.0);
    assert_says(&scene, "Next", "nothing held the main thread up");
}

#[test]
fn a_workers_top_section_is_mostly_it_only_from_half_on() {
    let working = |longest: f64| {
        let mut scene = Scene::new();
        let worker = scene.thread("Worker");
        scene.on_main(&[("tap", 10.0, 1.0)]);
        scene.t.run(scene.main, 10.0, 1.0);
        let rest = (100.0 - longest) / 2.0;
        scene.t.slice(worker, "parse", 10.0, longest);
        scene.t.slice(worker, "sort", 10.0 + longest, rest);
        scene.t.slice(worker, "store", 110.0 - rest, rest);
        scene.t.run(worker, 10.0, 100.0);
        scene
    };
    assert_says(&working(40.0), "Also", "40% of it in `parse`");
    assert_says(&working(60.0), "Also", "mostly in `parse`");
}

#[test]
fn outside_a_launch_the_worst_frame_has_its_cause() {
    let mut scene = Scene::new();
    scene.on_main(&[("Choreographer#doFrame 1", 10.0, 50.0), ("bindRow", 11.0, 45.0)]);
    scene.t.run(scene.main, 10.0, 50.0);
    assert_says(&scene, "Also", "the worst 50.0 ms (45.0 ms of it running in `bindRow`)");
}

#[test]
fn compilation_that_is_only_inferred_is_not_stated_as_a_fact() {
    let mut scene = Scene::new();
    let jit = scene.thread("Jit thread pool");
    scene.cold_start(100.0);
    scene.t.run(scene.main, 29.0, 130.0);
    scene.t.run(jit, 40.0, 30.0);
    assert_says(&scene, "Also", "the code was probably not compiled");
}

#[test]
fn a_wait_inside_a_platform_section_is_to_be_found_before_it_is_moved() {
    let reading_in = |section: &str| {
        let mut scene = Scene::new();
        scene.on_main(&[("setup", 5.0, 5.0), (section, 10.0, 100.0)]);
        scene.t.timeline(scene.main, 5.0).run(10.0).io(90.0, None).run(10.0);
        scene
    };
    assert_says(&reading_in("Choreographer#doFrame 7"), "Next", "`echolot mark --at`");
    assert_says(&reading_in("Settings.load"), "Next", "move the reading or writing");
}

#[test]
fn tables_call_the_main_thread_main() {
    let mut scene = Scene::new();
    scene.on_main(&[("work", 10.0, 50.0)]);
    let markdown = scene.report().markdown();
    assert!(markdown.lines().any(|row| row.starts_with("| `work`") && row.ends_with("| main |")));
}

#[test]
fn anchors_on_the_slow_section_still_name_its_wait() {
    let mut scene = Scene::new().anchored("load", "load");
    let worker = scene.thread("Loader");
    scene.on_main(&[("load", 10.0, 402.0)]);
    scene.t.slice(worker, "fetch", 11.0, 400.0);
    scene.t.run(worker, 11.0, 400.0);
    scene.t.timeline(scene.main, 9.0).run(2.0).wait(400.0, worker).run(2.0);
    assert_eq!(scene.report().causes.unwrap().idle_ms, 400.0);
    assert_says(&scene, "Next", "in `load`; behind it, `Loader` running in `fetch` (400 ms)");
}

#[test]
fn another_process_is_named_with_its_thread() {
    let mut scene = Scene::new();
    let server = scene.t.thread(scene.system, 501, "PackageManager");
    scene.on_main(&[("before", 1.0, 1.0), ("query", 10.0, 52.0)]);
    scene.t.run(server, 11.0, 50.0);
    scene.t.timeline(scene.main, 9.0).run(2.0).wait(50.0, server).run(2.0);
    let markdown = scene.report().markdown();
    assert!(markdown.contains("`PackageManager` of `system_server` running"), "{markdown}");
}

#[test]
fn a_quiet_main_thread_is_not_blamed_on_the_recorded_apps() {
    let mut scene = Scene::new();
    let worker = scene.thread("Worker");
    scene.t.slice(worker, "work", 10.0, 50.0);
    let report = scene.report();
    let why = |id| report.detector(id).unwrap().not_checked.clone();
    assert!(why("main_thread_block").unwrap().fix.contains("categories"));
    assert!(why("repeated_work").is_none());
}

#[test]
fn a_busy_jit_is_only_a_sign() {
    let mut scene = Scene::new();
    let jit = scene.thread(crate::runtime::JIT_THREAD);
    scene.on_main(&[("start", 10.0, 100.0)]);
    scene.t.run(jit, 20.0, 50.0);
    assert!(scene.report().markdown().contains("Runtime: the code probably did not run compiled"));
}
