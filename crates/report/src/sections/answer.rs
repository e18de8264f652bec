//! The first fifteen lines: whether to believe the report, why the time went, what to do next.

use echolot_text::counted;

use super::causes::{doing, sentence};
use super::numbers::{range, share, time};
use super::{long_places, warnings};
use crate::document::{Block, Document, Prose, code, literal, strong};
use crate::model::*;
use crate::prose;

const OPENING_LINES: usize = 15;
const MOST_CAUSES: usize = 5;
const MOST_PROBLEMS: usize = 3;

pub fn trust(report: &Report) -> Document {
    let Some(trust) = report.trust.as_ref().filter(|t| t.verdict != TrustVerdict::Sound) else {
        return Document::default();
    };
    let meaning = match trust.verdict {
        TrustVerdict::Unusable => {
            " More than half of the window is lost; draw no conclusion from it."
        }
        _ => " Some of the trace is missing, so times may be too low and silence proves nothing.",
    };
    let mut problems: Vec<Prose> = trust.problems.iter().map(problem).collect();
    if problems.len() > MOST_PROBLEMS {
        let rest = problems.split_off(MOST_PROBLEMS - 1);
        problems.push(Prose::join(rest, " "));
    }
    let lead = prose![strong(format!("Trust: {}.", trust.verdict.as_str())), meaning];
    Document(vec![Block::Alert(lead, problems)])
}

fn problem(problem: &Problem) -> Prose {
    let mut text = problem.text.clone();
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    let runs = problem.runs.zip(problem.trace.as_ref());
    let runs =
        runs.map(|(runs, trace)| prose![format!(" (in {runs} runs, first "), code(trace), ")"]);
    prose![text, runs, ". ", &problem.fix]
}

pub fn title(report: &Report) -> Prose {
    let window = &report.window;
    let is_launch =
        window.bounds.is_some_and(|b| !matches!(b, Bounds::Anchors | Bounds::FirstToLastSlice));
    let what = match window.startup.as_ref().filter(|_| is_launch) {
        Some(startup) => literal(format!("{} start", startup.kind.as_deref().unwrap_or("app"))),
        None => literal(report.scenario.as_deref().unwrap_or("run")),
    };
    prose![literal(&window.process), ": ", what, ", ", time(window.duration_ms)]
}

pub fn opening(report: &Report) -> Document {
    let mut document = Document::default();
    document.heading(1, title(report));
    document.append(reasons(report));
    document
}

/// All of the opening but its title.
pub fn reasons(report: &Report) -> Document {
    // The title, the window, `Also`, `Next` and the blank lines between them take eight lines.
    let trust_lines = trust(report).markdown().lines().count();
    let room = (OPENING_LINES - 8).saturating_sub(trust_lines + usize::from(trust_lines > 0));
    let shown = MOST_CAUSES.min(room);
    let causes = report.causes.iter().flat_map(|causes| {
        let notable =
            causes.rows.iter().take(shown).filter(|row| row.ms >= causes.rows[0].ms / 50.0);
        notable.map(|row| sentence(report, causes, row))
    });

    let mut document = Document::default();
    document.paragraph(measured(report));
    document.numbered(causes.collect());
    document.paragraph(besides(report).some().map(|text| prose![strong("Also:"), " ", text]));
    document.paragraph(prose![strong("Next:"), " ", next_step(report)]);
    document
}

fn measured(report: &Report) -> Prose {
    let window = &report.window;
    let sound = report.trust.as_ref().filter(|trust| trust.verdict == TrustVerdict::Sound);
    let bounds = match window.bounds {
        Some(Bounds::Anchors) | None => {
            let side = |anchor: &Option<Anchor>, fallback: &str| match anchor {
                Some(anchor) if anchor.matches > 0 => code(&anchor.glob),
                _ => fallback.into(),
            };
            let from = side(&window.start_anchor, "the app's first section");
            prose!["from ", from, " to ", side(&window.end_anchor, "the app's last section")]
        }
        Some(bounds) => bounds.describe().into(),
    };
    let runs = window.duration_ms_min.zip(window.duration_ms_max).map(|(min, max)| {
        format!(", median of {} runs ({} ms)", report.run_count(), range(min, max))
    });
    let origin = window.process_from.and_then(|origin| match origin {
        ProcessOrigin::Named => None,
        ProcessOrigin::LongestStartup => Some("the one with the longest launch"),
        ProcessOrigin::RecordingConfig => Some("the one that the recording asked for"),
        ProcessOrigin::BusiestApp => Some("the one with most sections"),
        ProcessOrigin::BusiestProcess => Some("the process with most sections"),
    });
    let warnings = Some(warnings::all(report).len()).filter(|&count| count > 0);
    let main = report.causes.as_ref().map(|causes| match causes.pct(causes.idle_ms) {
        _ if causes.rows.is_empty() => " The main thread did nothing that was recorded.".to_owned(),
        idle if idle >= 25.0 => {
            format!(" The main thread was idle for {idle:.0}% of it, and spent:")
        }
        _ => " The main thread spent:".to_owned(),
    });
    prose![
        sound.map(|_| "Trust: sound. "),
        origin.map(|origin| format!("The app is {origin}. ")),
        "The window runs ",
        bounds,
        runs,
        warnings.map(|count| format!("; see {} below", counted(count, "warning"))),
        ".",
        main,
    ]
}

/// A lock that holds up the app's workers for longer than anything holds up its main thread.
fn worker_lock(report: &Report) -> Option<(&Row, f64)> {
    let rows = &report.detector("monitor_contention")?.rows;
    let total: f64 = rows.iter().map(|row| row.total_ms).sum();
    let on_main = report.causes.as_ref()?.rows.first().map_or(0.0, |cause| cause.ms);
    rows.first().filter(|row| row.total_ms > 2.0 * on_main).map(|row| (row, total))
}

/// A family of the app's threads that used a good part of a CPU, and more than the main thread's
/// largest cause took.
fn busy_workers(report: &Report) -> Option<&ThreadFamily> {
    let on_main = report.causes.as_ref()?.rows.first().map_or(0.0, |cause| cause.ms);
    let limit = on_main.max(report.window.duration_ms / 4.0);
    report.threads.first().filter(|family| family.cpu_ms > limit)
}

/// What matters and is not on the main thread.
fn besides(report: &Report) -> Prose {
    let anr = report.detector("anr").and_then(|anr| anr.rows.first());
    let anr = anr.map(|row| prose!["the system declared an ANR: ", code(&row.location)]);
    let lock = worker_lock(report).map(|(row, total)| {
        prose![
            format!("other threads waited {} for locks, most of all ", time(total)),
            code(&row.location)
        ]
    });
    let workers = busy_workers(report).map(|family| {
        let count = (family.threads > 1).then(|| format!(" ({} threads)", family.threads));
        let top = family.top.as_ref().map(|top| prose![", mostly in ", code(top)]);
        prose![code(&family.location), count, format!(" used {} of CPU", time(family.cpu_ms)), top]
    });
    let frames = report.frames.as_ref().filter(|frames| frames.late > 0).map(|frames| {
        let worst = frames.worst.first().map(|worst| format!(", the worst {}", time(worst.ms)));
        prose![format!("{} of {} late", frames.late, counted(frames.count, "frame")), worst]
    });
    let runtime = report.runtime.as_ref().filter(|r| r.verdict == Compilation::NotCompiled);
    let runtime =
        runtime.map(|runtime| prose!["the code was not compiled: ", literal(&runtime.evidence)]);
    let all = Prose::join([anr, lock, workers, frames, runtime].into_iter().flatten(), "; ");
    all.some().map(|all| prose![all, "."]).into()
}

fn next_step(report: &Report) -> Prose {
    let window = &report.window;
    let missed =
        [&window.start_anchor, &window.end_anchor].into_iter().flatten().any(|a| a.matches == 0);
    if report.trust.as_ref().is_some_and(|trust| trust.verdict == TrustVerdict::Unusable) {
        return "record again, as the lines at the top say.".into();
    }
    if missed {
        return "fix the anchor that matched nothing (see the warnings): this is not the window that you asked for.".into();
    }
    if report.markers.unbuilt.is_some() {
        return "build and install the app, then record again: the traces lack the markers in the sources.".into();
    }
    if let Some((row, _)) = worker_lock(report) {
        let places = long_places(&row.places).some().map(|places| prose![": ", places]);
        let side = |role| row.places.iter().find(|place| place.role == role);
        let frame = side(Role::Owner).or(side(Role::Blocked)).map(|place| &place.symbol);
        let section = busy_workers(report).and_then(|family| family.top.as_ref());
        let inside = frame.or(section).map(|name| prose![" in ", code(name)]);
        return prose![
            "the workers queue for one lock",
            inside,
            "; do less while holding it",
            places,
            "."
        ];
    }
    match report.causes.as_ref().and_then(|causes| causes.rows.first()) {
        Some(cause) => advice(report, cause),
        None => {
            "read the detectors' rows below; `echolot probe TRACE` lists what else the trace holds."
                .into()
        }
    }
}

fn advice(report: &Report, cause: &Cause) -> Prose {
    let here = code(&cause.location);
    let behind = cause.behind().first();
    let is_placed = cause.places.iter().any(|p| p.role == Role::Location && p.file.is_some());
    let not_compiled =
        report.runtime.as_ref().is_some_and(|r| r.verdict == Compilation::NotCompiled);
    let waits_for_renderer = behind.filter(|behind| behind.thread == "RenderThread");
    match cause.kind {
        Kind::Launch => "the largest part is the system creating the process; the app's own time starts with the second cause.".into(),
        Kind::Unknown => prose!["record with scheduler events, to learn whether ", here, " works or waits."],
        _ if cause.location == NO_SECTION => {
            "no section covers the largest cause. Add markers with `echolot mark`, or set `runner.sampling`, and record again.".into()
        }
        Kind::Running if is_placed || behind.is_some() => prose!["make ", here, " do less, or move it off the main thread."],
        Kind::Running => prose![
            "find what ", here, " runs: add markers inside it (`echolot mark`) or set `runner.sampling`.",
            not_compiled.then_some(" Measure a build with a Baseline Profile first, since interpreted code inflates running time."),
        ],
        Kind::Runnable => {
            let hog = behind.map_or_else(|| "other threads".into(), |behind| code(&behind.thread));
            prose!["the CPUs were taken, most by ", hog, ". Defer that work or lower its priority; if it is not the app's, record on a quieter device."]
        }
        Kind::Io => prose!["move the reading or writing in ", here, " off the main thread."],
        Kind::Kernel => prose!["look for file syncs, large allocations or memory mapping in ", here, "."],
        Kind::Gc => prose!["allocate less in and before ", here, "."],
        Kind::Binder => prose!["make the calls in ", here, " once and keep the answer, or make them off the main thread."],
        Kind::Sleep => prose!["find the sleep, timeout or poll in ", here, "; remove it, or move that work off the main thread."],
        Kind::Lock => {
            let work = behind.map(|behind| prose![" (", doing(behind.kind, &behind.location), ")"]);
            prose!["shorten what the lock's owner does while it holds it", work, ", or keep ", here, " from needing the lock."]
        }
        Kind::Wait => match (waits_for_renderer, behind) {
(Some(render), _) if render.location == "shader_compile" => prose![
 "the frame waits for the GPU driver to compile shaders, which it caches after an install's first run. Measure later launches too; if the first one matters, use fewer kinds of effect (shadows, blurs, clips, gradients) in its first frame."
],
            (Some(render), _) => prose![
                "the time is in rendering, not in ", here, format!(" ({} of it is RenderThread ", share(render.ms, cause.ms)),
                doing(render.kind, &render.location), "). Draw less, or with fewer kinds of effect, in these frames.",
            ],
            (None, Some(worker)) => prose![
                "keep ", here, " from waiting for ", code(&worker.thread), ", or speed up what that thread does (",
                doing(worker.kind, &worker.location), ").",
            ],
            (None, None) => prose!["record `sched/sched_waking`, to learn who ", here, " waits for."],
        },
    }
}
