//! Frame times, and the cause of the worst frames.

use std::cmp::Reverse;

use echolot_report::{FrameCause, FrameMark, FrameSource, Frames, Kind, WorstFrame};
use echolot_trace::{CounterTrack, Frame, FrameKind, Ns};

use crate::Groups;
use crate::causes::activity::{Activity, Holder, Piece};
use crate::causes::{location_text, sections_of};
use crate::figures::{first_max_by, ms};
use crate::scope::Scope;
use crate::scope::names::NameFilter;
use crate::scope::threads::RENDER_THREAD;
use crate::span::Span;
use crate::startup::DO_FRAME;

pub const WORST_FRAMES: usize = 5;
const APP_DEADLINE_MISSED: u32 = 64;
/// Displays refresh at 30 to 240 Hz; a longer gap between two vsyncs is a pause.
const REFRESH_PERIODS_MS: std::ops::Range<f64> = 4.0..34.0;
const USUAL_PERIOD_MS: f64 = 1000.0 / 60.0;

pub struct TimelineFrame<'t> {
    pub frame: &'t Frame,
    pub span: Span,
    /// The end of the expected frame with the same token.
    pub deadline: Option<Ns>,
}

/// The app's actual frames that touch the window, one for each layer.
pub fn timeline_frames<'t>(scope: &Scope<'t>) -> Vec<TimelineFrame<'t>> {
    let of_kind = |kind| {
        let own = scope.trace.frames.iter().filter(|f| f.process == scope.app.id && f.is_surface);
        own.filter(move |f| f.kind == kind)
            .filter_map(|f| Some((f, Span::new(f.ts, f.ts + f.dur?))))
    };
    let deadlines: Groups<i64, Ns> =
        of_kind(FrameKind::Expected).map(|(frame, span)| (frame.token, span.end)).collect();
    of_kind(FrameKind::Actual)
        .filter(|(_, span)| !span.is_empty() && span.touches(scope.window))
        .map(|(frame, span)| TimelineFrame {
            frame,
            span,
            deadline: deadlines.get(&frame.token).copied(),
        })
        .collect()
}

struct Timed {
    span: Span,
    late: bool,
}

pub fn measure(activity: &Activity) -> Option<(Frames, Vec<FrameMark>)> {
    let scope = activity.scope;
    let from_timeline = timeline_frames(scope).into_iter().map(|drawn| Timed {
        span: drawn.span,
        late: drawn.frame.jank_bits & APP_DEADLINE_MISSED != 0,
    });
    let mut frames: Vec<Timed> = from_timeline.collect();
    let mut period = None;
    if frames.is_empty() {
        let spans = do_frames(scope);
        let limit = *period.insert(refresh_period(scope, &spans));
        frames = spans.into_iter().map(|span| Timed { span, late: span.len() > limit }).collect();
    }
    frames.sort_by_key(|frame| Reverse(frame.span.len()));
    let count = Some(frames.len()).filter(|&count| count > 0)?;
    let percentile = |p: usize| ms(frames[count - (p * count).div_ceil(100)].span.len());
    let worst = frames.iter().take(WORST_FRAMES).map(|frame| WorstFrame {
        ms: ms(frame.span.len()),
        late: frame.late,
        at: scope.moment(frame.span.start),
        cause: top_cause(activity, frame.span),
    });
    let summary = Frames {
        source: if period.is_some() { FrameSource::DoFrame } else { FrameSource::Timeline },
        period_ms: period.map(ms),
        count,
        late: frames.iter().filter(|frame| frame.late).count(),
        p50_ms: percentile(50),
        p90_ms: percentile(90),
        p95_ms: percentile(95),
        p99_ms: percentile(99),
        worst: worst.collect(),
        ..Frames::default()
    };
    let marks =
        frames.iter().map(|frame| FrameMark { ms: frame.span.len().as_ms(), late: frame.late });
    Some((summary, marks.collect()))
}

fn do_frames(scope: &Scope) -> Vec<Span> {
    let is_frame = NameFilter::prefix(scope.trace, DO_FRAME);
    let outermost = scope.main_sections().filter(|section| {
        is_frame.matches(section.slice.name)
            && section.slice.dur.is_some()
            && !scope.ancestors(section).any(|outer| is_frame.matches(outer.name))
    });
    outermost.map(|section| section.span).collect()
}

/// The usual gap between SurfaceFlinger's vsyncs, else between the app's own frames.
fn refresh_period(scope: &Scope, frames: &[Span]) -> Ns {
    let usual_gap = |times: &[Ns]| {
        let gaps = times.windows(2).map(|pair| (pair[1] - pair[0]).as_ms());
        let gaps: Vec<f64> = gaps.filter(|gap| REFRESH_PERIODS_MS.contains(gap)).collect();
        crate::figures::median(Some(gaps).filter(|gaps| gaps.len() >= 5)?)
    };
    let vsync = scope.trace.counters.iter().find_map(|counter| match counter.track {
        CounterTrack::Process { name, .. } if &scope.trace[name] == "VSYNC-app" => {
            usual_gap(&counter.ts)
        }
        _ => None,
    });
    let own = || {
        // An app that misses every other vsync must not be held to half the rate.
        let gap = usual_gap(&frames.iter().map(|frame| frame.start).collect::<Vec<_>>())?;
        Some(gap.min(USUAL_PERIOD_MS))
    };
    Ns::from_ms(vsync.or_else(own).unwrap_or(USUAL_PERIOD_MS))
}

fn top_cause(activity: &Activity, frame: Span) -> Option<FrameCause> {
    let scope = activity.scope;
    let mut causes = Groups::<_, (Ns, Piece)>::default();
    for thread in [scope.app.main, scope.app.render].into_iter().flatten() {
        activity.walk(thread, frame, &mut |piece| {
            let is_blank = piece.kind == Kind::Unknown && piece.location.is_none();
            // The renderer's own pieces say what the main thread was waiting for.
            let waits_for_renderer = scope.app.render.map(Holder::Thread) == Some(piece.holder);
            if !is_blank && !waits_for_renderer && !activity.is_idle(&piece) {
                let key = (thread, piece.location.map(|slice| scope.label(&slice)), piece.kind);
                causes.entry(key).or_insert((Ns::ZERO, piece)).0 += piece.span.len();
            }
        });
    }
    let (time, piece) = first_max_by(causes.into_values(), |cause| cause.0)?;
    Some(FrameCause {
        thread: if scope.is_main(piece.thread) { "main" } else { RENDER_THREAD }.to_owned(),
        location: location_text(scope, piece.location, piece.kind).to_owned(),
        kind: piece.kind,
        ms: ms(time),
        sections: sections_of(scope, &piece),
        places: Vec::new(),
    })
}

#[cfg(test)]
mod tests {
    use echolot_trace::builder::jank;

    use super::*;
    use crate::testing::Scene;

    #[test]
    fn percentiles_are_by_nearest_rank_and_the_renderer_can_be_the_cause() {
        let mut scene = Scene::new();
        for n in 1..=9 {
            scene.t.frame(scene.app, 100.0 * f64::from(n), 16.0, f64::from(n), jank::NONE);
        }
        scene.t.frame(scene.app, 1000.0, 16.0, 60.0, jank::APP_DEADLINE_MISSED);
        scene.on_main(&[("first", 50.0, 1.0), ("draw", 1000.0, 58.0)]);
        scene.t.timeline(scene.main, 1000.0).run(2.0).wait(55.0, scene.render).run(1.0);
        scene.t.run(scene.render, 1002.0, 56.0);
        scene.t.slice(scene.render, "shader_compile", 1005.0, 50.0);
        let frames = scene.report().frames.unwrap();
        assert_eq!((frames.count, frames.late), (10, 1));
        assert_eq!([frames.p50_ms, frames.p90_ms, frames.p99_ms], [5.0, 9.0, 60.0]);
        let cause = frames.worst[0].cause.as_ref().unwrap();
        assert_eq!(
            (cause.thread.as_str(), cause.location.as_str()),
            ("RenderThread", "shader_compile")
        );
    }

    #[test]
    fn without_a_timeline_frames_are_held_against_the_measured_period() {
        let mut scene = Scene::new();
        for n in 1..=20 {
            scene.t.counter(scene.system, "VSYNC-app", 11.0 * f64::from(n), i64::from(n % 2));
        }
        scene.on_main(&[
            ("Choreographer#doFrame", 11.0, 9.0),
            ("Choreographer#doFrame", 44.0, 13.0),
        ]);
        let frames = scene.report().frames.unwrap();
        assert_eq!((frames.source, frames.period_ms), (FrameSource::DoFrame, Some(11.0)));
        assert_eq!((frames.count, frames.late), (2, 1));
    }
}
