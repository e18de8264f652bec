//! Splits a launch by what the main thread was doing, under the labels that Perfetto's own
//! startup breakdown uses.

use echolot_text::Glob;
use echolot_trace::{Ns, TaskState, ThreadId, Trace};
use indexmap::IndexMap;

use crate::Groups;
use crate::figures::ms;
use crate::scope::names::ByName;
use crate::scope::threads::{Nesting, lineage, stretches};
use crate::span::Span;

/// The first match wins.
const LABELS: [(&str, &str); 19] = [
    ("mm_vmscan_direct_reclaim", "kernel_memory_reclaim"),
    ("GC: Wait For*", "userspace_memory_reclaim"),
    ("monitor contention*", "monitor_contention"),
    ("Lock contention on a monitor lock*", "monitor_contention"),
    ("Lock contention*", "art_lock_contention"),
    ("binder transaction", "binder"),
    ("binder reply", "binder"),
    ("Contending for pthread mutex", "mutex_contention"),
    ("dlopen*", "dlopen"),
    ("VerifyClass*", "verify_class"),
    ("inflate", "inflate"),
    ("Choreographer#doFrame*", "choreographer_do_frame"),
    ("OpenDexFilesFromOat*", "open_dex_files_from_oat"),
    ("ResourcesManager#getResources", "resources_manager_get_resources"),
    ("bindApplication", "bind_application"),
    ("activityStart", "activity_start"),
    ("activityResume", "activity_resume"),
    ("activityRestart", "activity_restart"),
    ("clientTransactionExecuted", "client_transaction_executed"),
];

#[derive(PartialEq, Eq, Hash)]
enum Reason {
    Label(&'static str),
    State(TaskState),
}

pub fn split(trace: &Trace, main: ThreadId, launch: Span) -> IndexMap<String, f64> {
    let globs = LABELS.map(|(glob, label)| (Glob::new(glob), label));
    let label_of = ByName::new(trace, move |name| {
        globs.iter().find(|(glob, _)| glob.matches(name)).map(|&(_, label)| label)
    });
    let slices = &trace[main].slices;
    let mut nesting = Nesting::starting_at(slices, launch.start);
    let mut time = Groups::<Reason, Ns>::default();
    for stretch in stretches(&trace[main].states, launch).filter(|s| s.state.dur.is_some()) {
        if time.is_empty() && stretch.span.start > launch.start {
            time.insert(Reason::Label("launch_delay"), stretch.span.start - launch.start);
        }
        for (part, innermost) in nesting.split(stretch.span) {
            let open = innermost.into_iter().flat_map(|slice| lineage(slices, slice));
            let label = open.filter(|s| s.dur.is_some()).find_map(|s| label_of.get(s.name));
            let reason = match label {
                _ if stretch.state.io_wait == Some(true) => Reason::Label("io"),
                Some(label) => Reason::Label(label),
                None if stretch.state.irq_context == Some(true) => Reason::Label("irq"),
                None => Reason::State(stretch.state.state),
            };
            *time.entry(reason).or_default() += part.len();
        }
    }
    time.sort_by(|_, a, _, b| b.cmp(a));
    let named = time.into_iter().map(|(reason, time)| match reason {
        Reason::Label(label) => (label.to_owned(), ms(time)),
        Reason::State(state) => (state.to_string(), ms(time)),
    });
    named.collect()
}
