//! Adds up who was behind a cause.

use echolot_report::{Behind, Kind, Stacks};
use echolot_trace::{Ns, ThreadId};

use super::activity::{Activity, Holder, Piece};
use super::{location_text, sections_of};
use crate::scope::Scope;
use crate::scope::names::Label;
use crate::scope::threads::{Nesting, stretches};
use crate::span::Span;
use crate::{Groups, fold};

/// More than a report shows, so that the largest over all runs are among each run's.
const KEPT: usize = 10;

#[derive(Default)]
pub struct Blame(Groups<(ThreadId, Option<Label>, Kind), (Ns, Piece)>);

impl Blame {
    pub fn add(&mut self, scope: &Scope, piece: Piece) {
        let key = (piece.thread, piece.location.map(|slice| scope.label(&slice)), piece.kind);
        self.0.entry(key).or_insert((Ns::ZERO, piece)).0 += piece.span.len();
    }

    /// Threads of one family count as one.
    pub fn largest(self, scope: &Scope) -> Vec<Behind> {
        let mut families = Groups::<_, (Ns, Piece)>::default();
        for ((thread, label, kind), (time, piece)) in self.0 {
            families.entry((who(scope, thread), label, kind)).or_insert((Ns::ZERO, piece)).0 +=
                time;
        }
        families.sort_by(|_, a, _, b| b.0.cmp(&a.0));
        let behind =
            |(((process, thread), _, kind), (time, piece)): ((_, _, _), (Ns, Piece))| Behind {
                process,
                thread,
                location: location_text(scope, piece.location, kind).to_owned(),
                kind,
                ms: time.as_ms(),
                sections: match scope.trace[piece.thread].process == Some(scope.app.id) {
                    true => sections_of(scope, &piece),
                    false => Vec::new(),
                },
            };
        families.into_iter().take(KEPT).map(behind).collect()
    }
}

/// The process and the thread's family.
pub fn who(scope: &Scope, thread: ThreadId) -> (String, String) {
    let family = fold::thread_name(&scope.thread_name(thread)).into_owned();
    let process = scope.trace[thread].process.map(|id| scope.apps.get(id).name.clone());
    // A kernel thread is a process of its own, with the same numbers in its name.
    let is_kernel = |name: &String| *name == scope.thread_name(thread) && !name.contains('.');
    (process.filter(|name| !is_kernel(name)).unwrap_or_else(|| family.clone()), family)
}

pub fn hottest_methods(scope: &Scope, thread: ThreadId, stacks: &Stacks, time: Ns) -> Vec<Behind> {
    let methods = stacks.leaf.iter().filter_map(|entry| {
        let (process, thread) = who(scope, thread);
        Some(Behind {
            process,
            thread,
            location: entry.frame.clone()?,
            kind: Kind::Running,
            ms: time.as_ms() * entry.samples as f64 / stacks.with_stack as f64,
            sections: Vec::new(),
        })
    });
    methods.collect()
}

pub struct CpuWait {
    pub span: Span,
    pub cpu: u16,
    pub account: usize,
}

/// Who ran on each awaited CPU meanwhile. `waits` are one thread's, so they are sorted and
/// disjoint, and one pass over every thread's states finds them all.
pub fn cpu_occupants(activity: &Activity, waits: &[CpuWait], mut visit: impl FnMut(usize, Piece)) {
    let (Some(first), Some(last)) = (waits.first(), waits.last()) else { return };
    let whole = Span::new(first.span.start, last.span.end);
    for (index, thread) in activity.scope.trace.threads.iter().enumerate() {
        let id = ThreadId::from_index(index);
        let mut nesting = Nesting::starting_at(&thread.slices, whole.start);
        let mut ahead = waits;
        for running in stretches(&thread.states, whole).filter(|stretch| stretch.is_running()) {
            ahead = ending_after(ahead, running.span.start);
            let during = ahead.iter().take_while(|wait| wait.span.start < running.span.end);
            for wait in during.filter(|wait| running.state.cpu == Some(wait.cpu)) {
                for (span, innermost) in nesting.split(wait.span.clip(running.span)) {
                    let (location, holder) = (activity.location(id, innermost), Holder::Nobody);
                    let piece = Piece {
                        thread: id,
                        span,
                        location,
                        sign: None,
                        kind: Kind::Running,
                        holder,
                    };
                    visit(wait.account, piece);
                }
            }
        }
    }
}

/// The answer is nearly always close to the front, so the search widens from there.
fn ending_after(waits: &[CpuWait], ts: Ns) -> &[CpuWait] {
    let is_over = |wait: &CpuWait| wait.span.end <= ts;
    let mut reach = 1;
    while waits.get(reach - 1).is_some_and(is_over) {
        reach *= 2;
    }
    let near = &waits[reach / 2..(reach - 1).min(waits.len())];
    &waits[reach / 2 + near.partition_point(is_over)..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_widening_search_agrees_with_a_plain_one() {
        for count in 0..20 {
            let wait = |n| CpuWait { span: Span::new(Ns(n), Ns(n + 1)), cpu: 0, account: 0 };
            let waits: Vec<CpuWait> = (0..count).map(wait).collect();
            for ts in 0..22 {
                assert_eq!(ending_after(&waits, Ns(ts)).len() as i64, (count - ts).max(0));
            }
        }
    }
}
