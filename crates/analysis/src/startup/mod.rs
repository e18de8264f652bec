//! The app's launches: when they ran, what they showed when, and where their time went.

mod display;
mod launches;
mod reasons;

pub use display::{DO_FRAME, Display};
pub use launches::{Launch, find};

use echolot_report::Startup;
use echolot_trace::{Ns, Trace};

use crate::app::{App, Apps};
use crate::figures::{first_max_by, ms};
use crate::span::Span;

/// The launches of one app's package, earliest first.
pub struct OwnLaunches<'a> {
    trace: &'a Trace,
    apps: &'a Apps,
    app: &'a App,
    launches: Vec<&'a Launch>,
}

impl<'a> OwnLaunches<'a> {
    pub fn new(trace: &'a Trace, apps: &'a Apps, app: &'a App, all: &'a [Launch]) -> Self {
        let launches = all.iter().filter(|launch| app.is_package(&launch.package)).collect();
        Self { trace, apps, app, launches }
    }

    /// Among those of this very process: an earlier or later one may have had its own.
    pub fn longest(&self) -> Option<&'a Launch> {
        let own = self.launches.iter().filter(|l| l.process.is_none_or(|id| id == self.app.id));
        first_max_by(own.copied(), |launch| launch.span.len())
    }

    pub fn most_in(&self, window: Span) -> Option<&'a Launch> {
        first_max_by(self.launches.iter().copied(), |launch| launch.span.clip(window).len())
    }

    pub fn display(&self, launch: &Launch) -> Display {
        let later = self.launches.iter().map(|other| other.span.start);
        let next = later.filter(|&start| start >= launch.span.end).min().unwrap_or(Ns::MAX);
        let app = launch.process.map_or(self.app, |id| self.apps.get(id));
        display::find(self.trace, app, Span::new(launch.span.start, next))
    }

    pub fn describe(&self, launch: &Launch, display: Display, window: Span) -> Startup {
        let shares_process =
            |other: &&&Launch| other.process == launch.process && other.span.touches(launch.span);
        let alone = self.launches.iter().filter(shares_process).count() == 1;
        let main = launch.process.and_then(|id| self.apps.get(id).main).filter(|_| alone);
        let since_start = |ts: Ns| ms(ts - launch.span.start);
        Startup {
            kind: launch.kind.map(|kind| kind.as_str().to_owned()),
            dur_ms: ms(launch.span.len()),
            ttid_ms: display.initial.map(since_start),
            ttfd_ms: display.full.map(since_start),
            reasons: main.map(|m| reasons::split(self.trace, m, launch.span)).unwrap_or_default(),
            from_window_start_ms: ms(launch.span.start - window.start),
            from_window_end_ms: ms(launch.span.end - window.end),
            in_window_ms: ms(launch.span.clip(window).len()),
            startups: Some(self.launches.len()).filter(|&count| count > 1),
            ..Startup::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use echolot_report::Bounds;

    use crate::testing::Scene;

    #[test]
    fn every_android_version_gives_the_same_launch() {
        for sdk in [Some(28), Some(30), Some(34), None] {
            let mut scene = Scene::new();
            scene.t.sdk = sdk;
            scene.cold_start(100.0);
            let window = scene.report().window;
            let startup = window.startup.unwrap();
            assert_eq!(startup.kind.as_deref(), Some("cold"), "{sdk:?}");
            assert_eq!((startup.ttid_ms, startup.ttfd_ms), (Some(145.0), None), "{sdk:?}");
            assert_eq!(window.bounds, Some(Bounds::LaunchToInitialDisplay));
        }
    }

    #[test]
    fn full_display_is_the_frame_that_ends_after_the_report() {
        let mut scene = Scene::new();
        scene.cold_start(100.0);
        scene.draw(300.0);
        scene.on_main(&[("reportFullyDrawn() for Main", 390.0, 1.0)]);
        scene.draw(400.0);
        let window = scene.report().window;
        assert_eq!(window.startup.unwrap().ttfd_ms, Some(405.0));
        assert_eq!((window.bounds, window.duration_ms), (Some(Bounds::LaunchToFullDisplay), 405.0));
    }

    #[test]
    fn reasons_prefer_io_then_the_deepest_label_then_the_state() {
        let mut scene = Scene::new();
        scene.cold_start(100.0);
        scene.on_main(&[("inflate", 50.0, 10.0)]);
        scene.t.timeline(scene.main, 25.0).run(30.0).io(15.0, None).run(100.0);
        let reasons = scene.report().window.startup.unwrap().reasons;
        let time = |label: &str| reasons[label];
        assert_eq!([time("launch_delay"), time("Running")], [15.0, 20.0]);
        assert_eq!([time("inflate"), time("io"), time("bind_application")], [5.0, 15.0, 80.0]);
    }
}
