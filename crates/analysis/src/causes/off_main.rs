//! What the app's other threads did.

use echolot_report::{BackgroundWork, ThreadFamily};
use echolot_trace::{Ns, Slice, ThreadId};

use super::activity::Activity;
use crate::figures::{first_max_by, percent, round1};
use crate::runtime::JIT_THREAD;
use crate::scope::Scope;
use crate::scope::names::Label;
use crate::scope::threads::{RENDER_THREAD, end_of, is_binder_thread, starting_from};
use crate::{Groups, fold};

/// Threads that the platform starts in every app. Work is never moved to them.
const PLATFORM_THREADS: [&str; 9] = [
    RENDER_THREAD,
    JIT_THREAD,
    "HeapTaskDaemon",
    "Profile Saver",
    "hwuiTask",
    "GPU completion",
    "HWC release",
    "Runtime worker",
    "Verification th",
];

#[derive(Default)]
struct Family {
    threads: usize,
    cpu: Ns,
    /// CPU time in each section and outside all, with one occurrence.
    by_section: Groups<Option<Label>, (Ns, ThreadId, Option<Slice>)>,
}

/// Largest first; times are unrounded.
pub fn cpu_by_family(activity: &Activity) -> Vec<ThreadFamily> {
    let scope = activity.scope;
    let mut families = Groups::<String, Family>::default();
    for thread in scope.threads().filter(|&thread| !scope.is_main(thread)) {
        let mut running = scope.stretches(thread).filter(|stretch| stretch.is_running()).peekable();
        if running.peek().is_none() {
            continue;
        }
        let family =
            families.entry(fold::thread_name(&scope.thread_name(thread)).into()).or_default();
        family.threads += 1;
        let mut nesting = scope.nesting(thread);
        for stretch in running {
            family.cpu += stretch.span.len();
            for (span, innermost) in nesting.split(stretch.span) {
                let slice = activity.location(thread, innermost);
                let entry = family.by_section.entry(slice.map(|slice| scope.label(&slice)));
                entry.or_insert((Ns::ZERO, thread, slice)).0 += span.len();
            }
        }
    }
    families.sort_by(|a_name, a, b_name, b| b.cpu.cmp(&a.cpu).then(a_name.cmp(b_name)));
    let rows = families.into_iter().map(|(location, family)| {
        let top = first_max_by(family.by_section.into_values(), |section| section.0);
        let top_time = top.and_then(|(time, _, slice)| slice.map(|_| time));
        let top = top.and_then(|(_, thread, slice)| Some((thread, slice?)));
        ThreadFamily {
            location,
            threads: family.threads,
            cpu_ms: family.cpu.as_ms(),
            top: top.map(|(_, slice)| scope.labels.text(scope.label(&slice)).to_owned()),
            top_pct: top_time.map(|time| round1(percent(time.as_ms(), family.cpu.as_ms()))),
            sections: top
                .map(|(thread, slice)| scope.section_names(thread, slice))
                .unwrap_or_default(),
            places: Vec::new(),
        }
    });
    rows.collect()
}

/// Wall time by section on the app's own workers. It runs past the window's end, because work
/// that was moved off the main thread usually does.
pub fn background_work(scope: &Scope) -> Vec<BackgroundWork> {
    let mut work = Groups::<Label, (Ns, ThreadId)>::default();
    for thread in scope.threads().filter(|&thread| !scope.is_main(thread)) {
        let name = scope.thread_name(thread);
        if is_binder_thread(&name) || PLATFORM_THREADS.iter().any(|known| name.starts_with(known)) {
            continue;
        }
        for slice in starting_from(scope.slices(thread), scope.window.start) {
            let time = end_of(&slice, scope.trace.end) - slice.ts;
            work.entry(scope.label(&slice)).or_insert((Ns::ZERO, thread)).0 += time;
        }
    }
    let rows = work.into_iter().map(|(label, (time, thread))| BackgroundWork {
        location: scope.labels.text(label).to_owned(),
        thread: fold::thread_name(&scope.thread_name(thread)).into_owned(),
        ms: time.as_ms(),
    });
    rows.collect()
}
