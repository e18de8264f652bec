//! The main thread's scheduler states in the window.

use echolot_report::{MainThread, OpenedInside};
use echolot_trace::{Ns, TaskState};

use crate::figures::{ms, percent, round1, round2};
use crate::scope::Scope;
use crate::scope::threads::end_of;

/// A wait that began less than this before the window does not change the picture.
const MATERIAL_MS: f64 = 5.0;

/// `in_rows` is the part of the window that the detectors' rows cover.
pub fn split(scope: &Scope, in_rows: Ns) -> Option<MainThread> {
    let mut stretches = scope.main_stretches().peekable();
    stretches.peek()?;
    let mut time = [Ns::ZERO; 5];
    for stretch in stretches {
        let bucket = match stretch.state.state {
            TaskState::RUNNING => 0,
            TaskState::RUNNABLE | TaskState::PREEMPTED => 1,
            TaskState::UNINTERRUPTIBLE | TaskState::KILLABLE => 2,
            TaskState::SLEEPING => 3,
            _ => 4,
        };
        time[bucket] += stretch.span.len();
    }
    let buckets = time.map(ms);
    let [on_cpu, waiting_for_cpu, in_kernel, sleeping, other] = buckets;
    let (accounted_ms, window_ms) = (round2(buckets.iter().sum()), ms(scope.window.len()));
    Some(MainThread {
        on_cpu,
        waiting_for_cpu,
        in_kernel,
        sleeping,
        other,
        accounted_ms,
        window_ms,
        accounted_pct: round1(percent(accounted_ms, window_ms)),
        in_rows_ms: ms(in_rows),
        in_rows_pct: round1(percent(ms(in_rows), window_ms)),
        ..MainThread::default()
    })
}

/// The wait that the window's start cuts in two, if any.
pub fn opened_inside(scope: &Scope) -> Option<OpenedInside> {
    let (main, start) = (scope.app.main?, scope.window.start);
    let first = scope.stretches(main).next().filter(|s| s.state.ts < start && !s.is_running())?;
    let straddles = |section: crate::scope::Section| {
        let slice = section.slice;
        slice.depth >= 1 && slice.ts < start && end_of(&slice, Ns::MAX) > start
    };
    // Asleep at the top level, the thread is only waiting for its next message.
    if !first.is_busy() && !scope.sections(main).any(straddles) {
        return None;
    }
    let (before, inside) = (start - first.state.ts, first.span.len());
    Some(OpenedInside {
        state: first.state.state.to_string(),
        thread_name: scope.thread_name(main).into_owned(),
        before_ms: ms(before),
        total_ms: ms(first.state.dur.unwrap_or(before + inside)),
        inside_ms: ms(inside),
        material: before >= inside && before.as_ms() >= MATERIAL_MS,
        runs: None,
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::Scene;

    #[test]
    fn states_are_clipped_to_the_window() {
        let mut scene = Scene::new();
        scene.on_main(&[("work", 10.0, 40.0)]);
        let mut line = scene.t.timeline(scene.main, 5.0);
        line.run(10.0).preempted(4.0).run(1.0);
        line.io(8.0, None).run(2.0).sleep(15.0).run(20.0);
        let split = scene.report().window.main_thread.unwrap();
        let buckets = [split.on_cpu, split.waiting_for_cpu, split.in_kernel, split.sleeping];
        assert_eq!((buckets, split.accounted_pct), ([13.0, 4.0, 8.0, 15.0], 100.0));
    }

    #[test]
    fn a_window_that_opens_inside_a_long_wait_says_so() {
        let mut scene = Scene::new();
        scene.t.async_slice(scene.app, "load", 40.0, 20.0);
        scene.on_main(&[("work", 50.0, 5.0)]);
        scene.t.timeline(scene.main, 5.0).run(5.0).io(40.0, None).run(20.0);
        let opened = scene.anchored("load", "load").report().window.opened_inside.unwrap();
        assert_eq!((opened.before_ms, opened.inside_ms, opened.material), (30.0, 10.0, true));
    }
}
