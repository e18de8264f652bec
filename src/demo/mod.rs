//! Cold starts of an invented recipe app, written as a phone would record them.
//!
//! The app rebuilds a search index on a worker while it holds a lock that the first screen needs.
//! It also reads settings and asks the package manager on the main thread, and its first frame
//! waits for shaders.

pub mod sources;

use echolot_trace::builder::{LaunchKind, Process, Thread, TraceBuilder, jank};

pub const PACKAGE: &str = "com.example.pantry";

/// How much slower or faster than usual each repeat is.
pub const PACES: [f64; 5] = [1.0, 1.04, 0.97, 1.07, 0.95];

/// At a pace of 1: how long the first screen waits for the lock, and the settings for storage.
pub const LOCK_MS: f64 = 310.0;
pub const STORAGE_MS: f64 = 64.0;

const LAUNCH_AT: f64 = 100.0;
const PID: u32 = 8421;
const SYNC_TID: u32 = PID + 19;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Build {
    Slow,
    /// The index is rebuilt outside the lock.
    Fixed,
}

pub fn trace(build: Build, pace: f64) -> Vec<u8> {
    let mut t = TraceBuilder::new();
    t.uptime = 3_600_000.0;
    if let Some(config) = &mut t.config {
        config.atrace_categories =
            ["am", "wm", "gfx", "view", "dalvik", "binder_driver"].map(String::from).into();
    }
    let (system, app) = (t.process(1310, "system_server"), t.app(PID, PACKAGE));
    let render = t.thread(app, PID + 14, "RenderThread");
    let mut start = ColdStart { t, pace, system, app, render, now: LAUNCH_AT + 41.0 * pace };
    start.record(build);
    start.t.build()
}

/// Writes the main thread's story from top to bottom; `now` is how far it has come.
struct ColdStart {
    t: TraceBuilder,
    pace: f64,
    system: Process,
    app: Process,
    render: Thread,
    now: f64,
}

impl ColdStart {
    fn record(&mut self, build: Build) {
        self.run(6.0);
        let sync_from = self.section("bindApplication", Self::bind_application);
        self.run(1.0);
        self.section("activityStart", |start| {
            start.section("performCreate:com.example.pantry.MainActivity", |start| {
                start.section("inflate", |start| start.run(19.0));
                start.section("RecipeStore.favourites", |start| start.favourites(build, sync_from));
            });
        });
        self.section("activityResume", |start| start.run(7.0));
        self.frame(Self::first_frame);
        self.t.launch(
            self.system,
            PACKAGE,
            LaunchKind::Cold,
            LAUNCH_AT,
            self.now + 4.0 - LAUNCH_AT,
        );
        self.idle(9.0);
        self.section("reportFullyDrawn() for com.example.pantry.MainActivity", |start| {
            start.run(0.4)
        });
        for _ in 0..12 {
            self.frame(|start| start.draw(3.0, 0.0));
            self.idle(12.0);
        }
        self.device();
    }

    /// Returns when the worker was started.
    fn bind_application(&mut self) -> f64 {
        let apk_dir = format!("/data/app/~~demo/{PACKAGE}-1");
        self.section(&format!("OpenDexFilesFromOat({apk_dir}/base.apk)"), |start| {
            let oat = format!("location={apk_dir}/oat/arm64/base.odex status=up-to-date filter=speed-profile reason=install");
            start.section(&oat, |start| start.run(0.1));
            start.run(8.0);
        });
        self.section("makeApplication", |start| start.run(4.0));
        let sync_from = self.now;
        self.section("Settings.load", |start| {
            start.run(1.5);
            let wait = STORAGE_MS * start.pace;
            start.now = start
                .t
                .timeline(start.app.main(), start.now)
                .io(wait, Some("folio_wait_bit_common"))
                .now();
            start.run(3.0);
        });
        let server = self.t.thread(self.system, 1502, "binder:1310_4");
        self.section("Partners.detect", |start| (0..9).for_each(|_| start.call(server, 4.2)));
        sync_from
    }

    fn favourites(&mut self, build: Build, sync_from: f64) {
        let (main, sync) = (self.app.main(), self.t.thread(self.app, SYNC_TID, "sync-1"));
        self.run(0.5);
        let rebuild = self.now + LOCK_MS * self.pace - sync_from;
        self.t.slice(sync, "RecipeIndex.rebuild", sync_from, rebuild);
        self.t.run(sync, sync_from, rebuild + 0.2);
        if build == Build::Slow {
            let name = format!(
                "monitor contention with owner sync-1 ({SYNC_TID}) at void {PACKAGE}.RecipeStore.sync()({}) \
                 waiters=0 blocking from java.util.List {PACKAGE}.RecipeStore.favourites()({})",
                sources::STORE.place_of("RecipeIndex.rebuild"),
                sources::STORE.place_of("index.favourites"),
            );
            let wait = LOCK_MS * self.pace;
            self.t.slice(main, &name, self.now, wait);
            self.now = self.t.timeline(main, self.now).wait(wait, sync).now();
        }
        self.run(2.0);
    }

    fn first_frame(&mut self) {
        for card in 0..8 {
            self.section(&format!("bindCard#{card}"), |start| start.run(11.0));
        }
        self.draw(14.0, 46.0);
    }

    /// Records for `record` ms, then waits while RenderThread draws and compiles `shaders` ms.
    fn draw(&mut self, record: f64, shaders: f64) {
        self.section("draw", |start| {
            start.run(record);
            let (from, drawing) = (start.now, (shaders + 1.0) * start.pace);
            start.t.slice(start.render, "DrawFrames", from, drawing + 0.5);
            if shaders > 0.0 {
                start.t.slice(start.render, "shader_compile", from + 0.5, shaders * start.pace);
            }
            start.t.run(start.render, from, drawing + 0.5);
            start.now = start.t.timeline(start.app.main(), from).wait(drawing, start.render).now();
            start.run(0.1);
        });
    }

    fn frame(&mut self, work: impl FnOnce(&mut Self)) {
        const DEADLINE_MS: f64 = 16.6;
        let from = self.now;
        self.section("Choreographer#doFrame", |start| start.section("traversal", work));
        let took = self.now + 0.5 - from;
        let verdict = if took > DEADLINE_MS { jank::APP_DEADLINE_MISSED } else { jank::NONE };
        self.t.frame(self.app, from, DEADLINE_MS, took, verdict);
    }

    fn call(&mut self, server: Thread, ms: f64) {
        self.run(0.2);
        let (main, from, wait) = (self.app.main(), self.now, ms * self.pace);
        self.t.binder_call(main, server, from, wait);
        self.t.slice(
            server,
            "AIDL::java::IPackageManager::queryIntentActivities::server",
            from + 0.1,
            wait - 0.2,
        );
        self.t.run(server, from, wait + 0.05);
        self.now = self.t.timeline(main, from).wait(wait, server).now();
        self.run(0.1);
    }

    fn section<T>(&mut self, name: &str, inside: impl FnOnce(&mut Self) -> T) -> T {
        let from = self.now;
        self.run(0.05);
        let result = inside(self);
        self.run(0.05);
        self.t.slice(self.app.main(), name, from, self.now - from);
        result
    }

    fn run(&mut self, ms: f64) {
        self.now = self.t.timeline(self.app.main(), self.now).run(ms * self.pace).now();
    }

    fn idle(&mut self, ms: f64) {
        self.now = self.t.timeline(self.app.main(), self.now).sleep(ms).now();
    }

    fn device(&mut self) {
        for cpu in 0..4 {
            self.t.cpu_frequency(cpu, LAUNCH_AT - 50.0, 2_253_000);
        }
        for step in 0..3_u32 {
            let at = LAUNCH_AT + 10.0 + 150.0 * f64::from(step);
            self.t.temperature("cpu-big", at, 41.0 + f64::from(step));
            self.t.memory(at, 2_400_000, 9000 + 40 * u64::from(step));
        }
    }
}
