//! Finds app launches in system_server's marks, which changed with Android 10 and again with 13.

use echolot_trace::{Ns, ProcessId, Trace};

use super::display::frame_end_after;
use crate::app::{App, Apps};
use crate::scope::names::NameFilter;
use crate::scope::threads::starting_from;
use crate::span::Span;

const NUMBERED: &str = "launchingActivity#";
const NAMED: &str = "launching: ";
const LOGGER: &str = "MetricsLogger:";
const INTENT_STARTED: &str = "MetricsLogger:launchObserverNotifyIntentStarted";
const LAUNCH_FINISHED: &str = "MetricsLogger:launchObserverNotifyActivityLaunchFinished";

#[derive(Clone, Debug)]
pub struct Launch {
    pub package: String,
    pub span: Span,
    pub kind: Option<LaunchKind>,
    /// The process that resumed an activity.
    pub process: Option<ProcessId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaunchKind {
    Cold,
    Warm,
    Hot,
}

impl LaunchKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Cold => "cold",
            Self::Warm => "warm",
            Self::Hot => "hot",
        }
    }
}

struct Mark<'t> {
    name: &'t str,
    span: Span,
}

/// Of positive length, earliest first.
pub fn find(trace: &Trace, apps: &Apps) -> Vec<Launch> {
    let marks = marks(trace, apps);
    let sdk = trace.device.sdk.unwrap_or_else(|| {
        let numbered = |mark: &Mark| mark.name.starts_with(NUMBERED) && mark.name.contains(':');
        match (marks.iter().any(numbered), marks.iter().any(|m| m.name.starts_with(LOGGER))) {
            (true, _) => 33,
            (false, true) => 29,
            (false, false) => 28,
        }
    });
    let mut launches = match sdk {
        33.. => numbered(&marks),
        29..=32 => between_intents(&marks, trace.end),
        _ => named_or_resumed(trace, apps, &marks),
    };
    launches.retain(|launch| !launch.span.is_empty());
    launches.sort_by_key(|launch| launch.span);
    for launch in &mut launches {
        attach_process(trace, apps, launch);
    }
    launches
}

/// Finished launch marks, earliest first.
fn marks<'t>(trace: &'t Trace, apps: &Apps) -> Vec<Mark<'t>> {
    let wanted = NameFilter::new(trace, |name| {
        [NUMBERED, NAMED, LOGGER].iter().any(|prefix| name.starts_with(prefix))
    });
    let is_system =
        |id: ProcessId| trace[id].name.is_none() || apps.get(id).name == "system_server";
    let on_threads = trace
        .threads
        .iter()
        .filter(|thread| thread.process.is_none_or(is_system))
        .flat_map(|thread| thread.slices.iter())
        .map(|slice| (slice.name, slice.ts, slice.dur));
    let in_process = trace.async_slices.iter().filter(|slice| is_system(slice.process));
    let mut marks: Vec<Mark> = on_threads
        .chain(in_process.map(|slice| (slice.name, slice.ts, slice.dur)))
        .filter(|slice| wanted.matches(slice.0))
        .filter_map(|(name, ts, dur)| {
            Some(Mark { name: &trace[name], span: Span::new(ts, ts + dur?) })
        })
        .collect();
    marks.sort_by_key(|mark| mark.span.start);
    marks
}

fn launch(package: &str, span: Span, kind: Option<LaunchKind>) -> Launch {
    Launch { package: package.to_owned(), span, kind, process: None }
}

/// `launchingActivity#7`, closed by `launchingActivity#7:completed-cold:com.app`.
fn numbered(marks: &[Mark]) -> Vec<Launch> {
    let completed = |(at, mark): (usize, &Mark)| {
        let (id, rest) = mark.name.split_once(':').filter(|(id, _)| id.starts_with(NUMBERED))?;
        let (outcome, package) = rest.split_once(':')?;
        let kind = match outcome {
            "completed" => None,
            "completed-cold" => Some(LaunchKind::Cold),
            "completed-warm" => Some(LaunchKind::Warm),
            "completed-hot" => Some(LaunchKind::Hot),
            _ => return None,
        };
        let whole = marks[..at].iter().rfind(|mark| mark.name == id)?;
        Some(launch(package, whole.span, kind))
    };
    marks.iter().enumerate().filter_map(completed).collect()
}

/// From each intent to the end of the one `launching:` slice before the next intent.
fn between_intents(marks: &[Mark], trace_end: Ns) -> Vec<Launch> {
    let intents: Vec<Ns> =
        marks.iter().filter(|mark| mark.name == INTENT_STARTED).map(|m| m.span.start).collect();
    let ends = intents.iter().skip(1).copied().chain([trace_end + Ns(1)]);
    let in_part = |(&start, end): (&Ns, Ns)| {
        let from = marks.partition_point(|mark| mark.span.start < start);
        let inside = || marks[from..].iter().take_while(move |mark| mark.span.start < end);
        let mut named = inside().filter_map(|mark| Some((mark.name.strip_prefix(NAMED)?, mark)));
        let (package, only) = named.next()?;
        let finished = inside().any(|mark| mark.name == LAUNCH_FINISHED);
        (named.next().is_none() && only.span.end <= end && finished)
            .then(|| launch(package, Span::new(start, only.span.end), None))
    };
    intents.iter().zip(ends).filter_map(in_part).collect()
}

/// Each `launching:` slice. A hot start has none: it is a resume outside all of them.
fn named_or_resumed(trace: &Trace, apps: &Apps, marks: &[Mark]) -> Vec<Launch> {
    let named = |mark: &Mark| Some(launch(mark.name.strip_prefix(NAMED)?, mark.span, None));
    let mut launches: Vec<Launch> = marks.iter().filter_map(named).collect();
    let resume = trace.names.find("activityResume");
    let mut hot = Vec::new();
    for (app, main) in apps.iter().filter_map(|app| Some((app, app.main?))) {
        let resumes = trace[main].slices.iter().filter(|slice| Some(slice.name) == resume);
        for slice in resumes.filter(|s| !launches.iter().any(|launch| launch.span.contains(s.ts))) {
            let drawn = frame_end_after(trace, app, slice.ts);
            let span = drawn.map(|end| Span::new(slice.ts, end));
            hot.extend(span.map(|span| launch(&app.name, span, Some(LaunchKind::Hot))));
        }
    }
    launches.append(&mut hot);
    launches
}

fn attach_process(trace: &Trace, apps: &Apps, launch: &mut Launch) {
    let starts = |app: &App, name: &str| {
        let slices = app
            .main
            .into_iter()
            .flat_map(|main| starting_from(&trace[main].slices, launch.span.start));
        slices.take_while(|slice| slice.ts <= launch.span.end).any(|s| &trace[s.name] == name)
    };
    let belongs = |app: &App| {
        trace[app.id].package.is_some_and(|package| trace[package] == launch.package)
            || app.is_package(&launch.package)
    };
    let Some(app) = apps.iter().find(|app| belongs(app) && starts(app, "activityResume")) else {
        return;
    };
    let seen = match (starts(app, "bindApplication"), starts(app, "activityStart")) {
        (true, true) => LaunchKind::Cold,
        (false, true) => LaunchKind::Warm,
        (_, false) => LaunchKind::Hot,
    };
    launch.kind = launch.kind.or(Some(seen));
    launch.process = Some(app.id);
}
