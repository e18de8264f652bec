//! Which process to analyse, and what it is called.

use std::cmp::Reverse;

use echolot_report::{ProcessAlternative, ProcessOrigin};
use echolot_text::Glob;
use echolot_trace::{AsyncSlice, ProcessId, ThreadId, Trace};

use crate::Groups;
use crate::error::Refusal;
use crate::figures::first_max_by;
use crate::scope::threads::RENDER_THREAD;
use crate::startup::Launch;

/// The kernel keeps this much of a name; for an app's main thread, the tail.
const COMM_LENGTH: usize = 15;

/// What an app is called between its fork and its first line of code.
const UNSPECIALISED: [&str; 5] = ["zygote", "zygote64", "usap32", "usap64", "<pre-initialized>"];

/// Uids do not tell the platform's apps from others, so names have to. A leading `*` lets a name
/// match when only the kernel's fifteen characters of it are known.
const PLATFORM: [&str; 26] = [
    "android.process.*",
    "android.hardwar*",
    "android.ext.*",
    "android.system.*",
    "android.hidl.*",
    "android.framewo*",
    "*.android.phone",
    "android.vending",
    "*.process.acore",
    "*.process.gapps",
    "com.android.*",
    "*.android.gms*",
    "com.google.process.*",
    "com.google.android.googlequicksearchbox",
    "com.google.android.providers.*",
    "com.google.android.ext.*",
    "com.google.android.wearable.*",
    "com.qualcomm.*",
    "com.qti.*",
    "vendor.*",
    "media.*",
    "*putmethod*",
    "*keyboard*",
    "*.honeyboard",
    "*.swiftkey",
    "*.uiautomator*",
];
const HOME_SCREEN: [&str; 3] = ["*launcher*", "*.systemui", "com.miui.home"];
const TEST_RUNNER: [&str; 4] = ["*.test", "*.benchmark", "*.macrobenchmark", "*.baselineprofile"];

#[derive(Clone, Debug)]
pub struct App {
    pub id: ProcessId,
    pub pid: u32,
    pub name: String,
    pub main: Option<ThreadId>,
    pub render: Option<ThreadId>,
    /// Thread slices in the whole trace.
    pub slices: usize,
}

impl App {
    pub fn package(&self) -> &str {
        self.name.split(':').next().unwrap_or_default()
    }

    pub fn is_package(&self, package: &str) -> bool {
        self.package() == package || is_comm_of(&self.name, package)
    }

    /// What `Trace.beginAsyncSection` wrote, as opposed to the platform's own tracks.
    pub fn async_sections<'t>(
        &self,
        trace: &'t Trace,
    ) -> impl Iterator<Item = &'t AsyncSlice> + use<'t> {
        let id = self.id;
        trace.async_slices.iter().filter(move |slice| slice.is_section && slice.process == id)
    }

    fn matches(&self, mask: &Glob) -> bool {
        let text = mask.as_str();
        mask.matches(&self.name)
            || text.parse() == Ok(self.pid)
            || is_comm_of(&self.name, text.trim_end_matches('*'))
    }

    fn is_among(&self, globs: &[&str]) -> bool {
        globs.iter().any(|glob| Glob::new(glob).matches(self.package()))
    }

    pub fn is_third_party(&self) -> bool {
        is_package_name(self.package())
            && ![&PLATFORM[..], &HOME_SCREEN, &TEST_RUNNER].iter().any(|set| self.is_among(set))
    }
}

fn is_comm_of(comm: &str, full_name: &str) -> bool {
    comm.len() == COMM_LENGTH && full_name.ends_with(comm)
}

fn is_package_name(name: &str) -> bool {
    let is_segment = |segment: &str| {
        segment.starts_with(|c: char| c.is_ascii_alphabetic())
            && segment.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    name.contains('.') && name.split('.').all(is_segment)
}

/// Every process of a trace, by id, under the best name that the trace has for it.
pub struct Apps(Vec<App>);

pub struct Chosen<'a> {
    pub app: &'a App,
    pub origin: ProcessOrigin,
    /// The other matches, busiest first.
    pub alternatives: Vec<ProcessAlternative>,
}

impl Apps {
    pub fn of(trace: &Trace) -> Self {
        let drawn = packages_of_layers(trace);
        let apps = (0..trace.processes.len()).map(ProcessId::from_index).map(|id| {
            let process = &trace[id];
            let threads = || process.threads.iter().copied();
            let busiest = |wanted: &dyn Fn(ThreadId) -> bool| {
                let weight = |&id: &ThreadId| (trace[id].slices.len(), trace[id].states.len());
                first_max_by(threads().filter(|&id| wanted(id)), weight)
            };
            let main = busiest(&|id| trace[id].tid == process.pid);
            let render = busiest(&|id| trace[id].name.is_some_and(|n| &trace[n] == RENDER_THREAD));
            App {
                id,
                pid: process.pid,
                name: best_name(trace, id, main, drawn.get(&id).map_or(&[], Vec::as_slice)),
                main,
                render,
                slices: threads().map(|id| trace[id].slices.len()).sum(),
            }
        });
        Self(apps.collect())
    }

    pub fn get(&self, id: ProcessId) -> &App {
        &self.0[id.index()]
    }

    pub fn iter(&self) -> impl Iterator<Item = &App> {
        self.0.iter()
    }

    /// Most slices first; a tie goes to the first seen.
    pub fn busiest(&self, wanted: impl Fn(&App) -> bool) -> Vec<&App> {
        let mut apps: Vec<&App> = self.iter().filter(|app| wanted(app)).collect();
        apps.sort_by_key(|app| Reverse(app.slices));
        apps
    }

    /// By glob, pid, or the kernel's fifteen characters of the name.
    pub fn matching(&self, mask: &str) -> Result<Vec<&App>, Refusal> {
        let glob = Glob::new(mask);
        let matches = self.busiest(|app| app.matches(&glob));
        if matches.is_empty() {
            let busiest = self.busiest(|app| app.slices > 0).into_iter().take(5);
            let candidates = busiest.map(|app| format!("{} (pid {})", app.name, app.pid)).collect();
            return Err(Refusal::NoSuchProcess { mask: mask.to_owned(), candidates });
        }
        Ok(matches)
    }

    pub fn named(&self, mask: &str) -> Result<Chosen<'_>, Refusal> {
        let matches = self.matching(mask)?;
        let alternatives = matches[1..]
            .iter()
            .map(|app| ProcessAlternative {
                name: app.name.clone(),
                pid: app.pid,
                slices: app.slices,
            })
            .collect();
        Ok(Chosen { app: matches[0], origin: ProcessOrigin::Named, alternatives })
    }

    pub fn guess(&self, trace: &Trace, launches: &[Launch]) -> Result<Chosen<'_>, Refusal> {
        let busiest = |wanted: &dyn Fn(&App) -> bool| {
            self.busiest(|app| app.slices > 0 && wanted(app)).first().copied()
        };
        let launched = || {
            let with_app = launches.iter().filter_map(|launch| {
                let own = launch.process.map(|id| self.get(id));
                Some((launch, own.or_else(|| busiest(&|app| app.is_package(&launch.package)))?))
            });
            // Going home between two runs is a launch too, and never the one that is meant.
            let meant = with_app.filter(|(_, app)| !app.is_among(&HOME_SCREEN));
            first_max_by(meant, |(launch, _)| launch.span.len()).map(|(_, app)| app)
        };
        let recorded = || {
            let apps = &trace.recording.config.as_ref()?.atrace_apps;
            let mut packages = apps.iter().filter(|name| *name != "*");
            let only = packages.next().filter(|first| packages.all(|other| other == *first))?;
            busiest(&|app| app.is_package(only))
        };
        let from = |origin| move |app| Chosen { app, origin, alternatives: Vec::new() };
        launched()
            .map(from(ProcessOrigin::LongestStartup))
            .or_else(|| recorded().map(from(ProcessOrigin::RecordingConfig)))
            .or_else(|| busiest(&App::is_third_party).map(from(ProcessOrigin::BusiestApp)))
            .or_else(|| busiest(&|_| true).map(from(ProcessOrigin::BusiestProcess)))
            .ok_or(Refusal::NoSections)
    }
}

/// The packages named in each process's frame layers, such as `TX - com.app/com.app.Main#193`.
fn packages_of_layers(trace: &Trace) -> Groups<ProcessId, Vec<&str>> {
    let layers: Groups<_, ()> =
        trace.frames.iter().filter_map(|frame| Some(((frame.process, frame.layer?), ()))).collect();
    let mut packages = Groups::<_, Vec<&str>>::default();
    for &(process, layer) in layers.keys() {
        let before_slash = trace[layer].split_once('/').map(|(before, _)| before);
        let package = before_slash.and_then(|text| text.rsplit([' ', '[']).next());
        packages.entry(process).or_default().extend(package.filter(|name| is_package_name(name)));
    }
    packages
}

fn best_name(trace: &Trace, id: ProcessId, main: Option<ThreadId>, drawn: &[&str]) -> String {
    let process = &trace[id];
    let own = process.name.map(|name| &trace[name]);
    let comm = main.and_then(|main| trace[main].name).map(|name| &trace[name]);
    let known = match own {
        Some(name) if !UNSPECIALISED.contains(&name) => own,
        // Zygote itself keeps its name: its main thread is called `main`.
        Some(_) => comm.filter(|comm| comm.contains('.')).or(own),
        None => comm,
    };
    let installed = trace.packages.iter().map(|package| &trace[package.name]);
    let name = match known {
        Some(short) if short.len() == COMM_LENGTH => {
            drawn.iter().copied().chain(installed).find(|full| full.ends_with(short)).or(known)
        }
        _ => known.or(drawn.first().copied()),
    };
    name.map_or_else(|| format!("pid {}", process.pid), str::to_owned)
}

#[cfg(test)]
mod tests {
    use echolot_trace::builder::{LaunchKind, TraceBuilder, jank};

    use super::*;
    use crate::Settings;
    use crate::testing::{report_of, try_report};

    fn with_slices(t: &mut TraceBuilder, pid: u32, name: &str, count: u32) {
        let main = t.process(pid, name).main();
        for n in 0..count {
            t.slice(main, "work", f64::from(10 + n), 0.5);
        }
    }

    fn chosen(t: &TraceBuilder, process: Option<&str>) -> (String, ProcessOrigin) {
        let settings = Settings { process: process.map(str::to_owned), ..Settings::default() };
        let window = report_of(t, &settings).window;
        (window.process, window.process_from.unwrap())
    }

    #[test]
    fn the_platform_and_the_benchmark_are_not_the_app() {
        let mut t = TraceBuilder::new();
        with_slices(&mut t, 1, "com.android.systemui", 9);
        with_slices(&mut t, 2, "com.shop.macrobenchmark", 8);
        with_slices(&mut t, 3, "surfaceflinger", 7);
        assert_eq!(
            chosen(&t, None),
            ("com.android.systemui".into(), ProcessOrigin::BusiestProcess)
        );
        with_slices(&mut t, 4, "com.shop", 1);
        assert_eq!(chosen(&t, None), ("com.shop".into(), ProcessOrigin::BusiestApp));
    }

    #[test]
    fn a_launch_outranks_the_recording_config_which_outranks_slices() {
        let mut t = TraceBuilder::new();
        with_slices(&mut t, 1, "com.busy", 9);
        with_slices(&mut t, 2, "com.asked", 2);
        with_slices(&mut t, 3, "com.launched", 1);
        t.config.as_mut().unwrap().atrace_apps = vec!["com.asked".into()];
        assert_eq!(chosen(&t, None), ("com.asked".into(), ProcessOrigin::RecordingConfig));
        let system = t.process(500, "system_server");
        t.launch(system, "com.launched", LaunchKind::Cold, 5.0, 20.0);
        assert_eq!(chosen(&t, None), ("com.launched".into(), ProcessOrigin::LongestStartup));
    }

    #[test]
    fn a_nameless_process_is_found_by_pid_or_by_the_tail_of_its_package() {
        let mut t = TraceBuilder::new();
        let app = t.unnamed_process(7, "m.example.myapp");
        t.slice(app.main(), "work", 10.0, 5.0);
        t.run(app.main(), 10.0, 5.0);
        t.frame(app, 10.0, 16.0, 5.0, jank::NONE);
        for mask in ["7", "com.example.myapp", "com.example.myapp*"] {
            assert!(chosen(&t, Some(mask)).0.ends_with("m.example.myapp"), "{mask}");
        }
    }

    #[test]
    fn no_match_lists_the_candidates() {
        let mut t = TraceBuilder::new();
        with_slices(&mut t, 4, "com.shop", 1);
        let settings = Settings { process: Some("com.other".into()), ..Settings::default() };
        assert!(try_report(&t, &settings).unwrap_err().to_string().contains("com.shop (pid 4)"));
    }

    #[test]
    fn the_platform_is_told_from_apps_by_the_kernels_short_names_too() {
        let mut t = TraceBuilder::new();
        t.config = None;
        for (pid, name) in (10..).zip(["gle.android.gms", "putmethod.latin", "e.process.gapps"]) {
            with_slices(&mut t, pid, name, 9);
        }
        with_slices(&mut t, 50, "android.youtube", 2);
        assert_eq!(report_of(&t, &Settings::default()).window.process, "android.youtube");
    }
}
