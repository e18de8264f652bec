//! Measures one trace. The result keeps every row, so that thresholds can wait for the merge.

use std::cmp::Reverse;

use echolot_report::{
    BackgroundWork, Environment, FrameMark, Frames, NotChecked, Runtime, ThreadFamily, Trust,
    Window,
};
use echolot_trace::Trace;
use rayon::prelude::*;

use crate::app::Apps;
use crate::causes::activity::Activity;
use crate::causes::{self, RunCauses, off_main};
use crate::codebase::Codebase;
use crate::detectors::{MOST_ROWS, Order};
use crate::error::Refusal;
use crate::figures::ms;
use crate::finding::Finding;
use crate::markers::{self, MeasuredMarkers};
use crate::scope::Scope;
use crate::settings::{Settings, WindowRule};
use crate::startup::{self, OwnLaunches};
use crate::tuning::Tuned;
use crate::{environment, frames, main_thread, runtime, span, trust, window};

const MOST_ALTERNATIVES: usize = 5;

/// What one trace holds. [`merge`](crate::merge) makes a report of one or more.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub(crate) path: String,
    pub(crate) window: Window,
    pub(crate) trust: Trust,
    pub(crate) damage: Option<String>,
    pub(crate) environment: Environment,
    pub(crate) markers: MeasuredMarkers,
    /// One for each enabled detector, in order.
    pub(crate) detectors: Vec<Detected>,
    pub(crate) causes: RunCauses,
    pub(crate) threads: Vec<ThreadFamily>,
    pub(crate) background: Vec<BackgroundWork>,
    pub(crate) runtime: Runtime,
    pub(crate) frames: Option<(Frames, Vec<FrameMark>)>,
}

impl Run {
    pub fn window_ms(&self) -> f64 {
        self.window.duration_ms
    }
}

pub(crate) type Detected = Result<Vec<Finding>, NotChecked>;

/// `path` only names the trace in the report.
pub fn measure(
    trace: &Trace,
    path: &str,
    settings: &Settings,
    code: &dyn Codebase,
) -> Result<Run, Refusal> {
    match (measure_as_read(trace, path, settings, code), trust::damage(trace)) {
        (Ok(run), damage) => Ok(Run { damage, ..run }),
        (Err(refusal), Some(damage)) => Err(Refusal::Damaged { damage, rest: refusal.into() }),
        (Err(refusal), None) => Err(refusal),
    }
}

fn measure_as_read(
    trace: &Trace,
    path: &str,
    settings: &Settings,
    code: &dyn Codebase,
) -> Result<Run, Refusal> {
    let seen = trace.recording.seen;
    match (seen.atrace || seen.binder, seen.sched_switch) {
        (false, false) => return Err(Refusal::NoFtrace),
        (false, true) if !seen.track_events => return Err(Refusal::NoSections),
        _ => {}
    }
    let apps = Apps::of(trace);
    let all_launches = startup::find(trace, &apps);
    let chosen = match &settings.process {
        Some(mask) => apps.named(mask)?,
        None => apps.guess(trace, &all_launches)?,
    };
    let app = chosen.app;
    let launches = OwnLaunches::new(trace, &apps, app, &all_launches);
    let placed = match (&settings.window, launches.longest()) {
        (WindowRule::Anchors { start, end }, _) => {
            window::between(trace, app, start.as_ref(), end.as_ref())?
        }
        (WindowRule::Launch, Some(launch)) => window::of_launch(launch, launches.display(launch)),
        (WindowRule::Launch, None) => window::between(trace, app, None, None)?,
    };
    let launch = launches.most_in(placed.span).map(|launch| (launch, launches.display(launch)));

    let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let scope = Scope::new(trace, file, settings, code, &apps, app, placed.span);
    let mut run = measure_scope(&scope, launch.map(|(launch, _)| launch.span));

    let shown = launch.map(|(_, display)| display).unwrap_or_default();
    let milestones = [("initial display", shown.initial), ("full display", shown.full)];
    run.causes.timeline.milestones = (milestones.into_iter())
        .filter_map(|(name, ts)| Some((name, ts?)))
        .filter(|(_, ts)| (placed.span.start..=placed.span.end).contains(ts))
        .map(|(name, ts)| (name, (ts - placed.span.start).as_ms()))
        .collect();
    run.path = path.to_owned();
    run.window = Window {
        ts_start: placed.span.start.0,
        ts_end: placed.span.end.0,
        process: app.name.clone(),
        pid: app.pid,
        process_from: Some(chosen.origin),
        bounds: Some(placed.bounds),
        duration_ms: ms(placed.span.len()),
        process_alternatives_total: Some(chosen.alternatives.len()).filter(|&count| count > 0),
        process_alternatives: chosen.alternatives.into_iter().take(MOST_ALTERNATIVES).collect(),
        start_anchor: placed.start_anchor,
        end_anchor: placed.end_anchor,
        opened_inside: main_thread::opened_inside(&scope),
        startup: launch.map(|(launch, display)| launches.describe(launch, display, placed.span)),
        ..run.window
    };
    Ok(run)
}

/// The parts do not depend on each other, so they run side by side.
fn measure_scope(scope: &Scope, launch: Option<span::Span>) -> Run {
    let activity = Activity::new(scope);
    let mut run = Run::default();
    rayon::scope(|tasks| {
        tasks.spawn(|_| run.causes = causes::measure(&activity, launch));
        tasks.spawn(|_| run.threads = off_main::cpu_by_family(&activity));
        tasks.spawn(|_| run.background = off_main::background_work(scope));
        tasks.spawn(|_| run.frames = frames::measure(&activity));
        tasks.spawn(|_| run.runtime = runtime::measure(scope));
        tasks.spawn(|_| run.environment = environment::measure(scope));
        tasks.spawn(|_| run.markers = markers::measure(scope));
        tasks.spawn(|_| run.trust = trust::judge(scope));
        tasks.spawn(|_| {
            let enabled: Vec<&Tuned> = scope.settings.tuning.enabled().collect();
            run.detectors = enabled.par_iter().map(|tuned| detect(scope, tuned)).collect();
            let findings = run.detectors.iter_mut().flatten().flatten();
            let covers = findings.flat_map(|finding| std::mem::take(&mut finding.covers)).collect();
            run.window.main_thread = main_thread::split(scope, span::covered(covers, scope.window));
        });
    });
    run
}

fn detect(scope: &Scope, tuned: &Tuned) -> Detected {
    let detector = tuned.detector;
    let mut findings = (detector.check)(scope, tuned);
    // What fires was evidently recorded; only silence needs the data to have been there.
    if !findings.iter().any(|finding| finding.fires)
        && let Some(missing) =
            detector.needs.iter().find(|d| !d.is_in(scope.trace, Some(scope.app)))
    {
        return Err(missing.not_checked());
    }
    let by_name = |f: &Finding| (f.location.clone(), f.qualifier.clone());
    match detector.order {
        Order::Metric => findings.sort_by_cached_key(|f| (Reverse(f.metric()), by_name(f))),
        Order::Longest => findings.sort_by_cached_key(|f| (Reverse(f.max), by_name(f))),
        Order::AsFound => {}
    }
    let mut reported = 0;
    for finding in &mut findings {
        reported += usize::from(finding.fires);
        if !finding.fires || reported > MOST_ROWS {
            finding.covers = Vec::new();
        }
    }
    Ok(findings)
}
