//! What one thread was doing at each instant, and who it was waiting for.
//!
//! A walk cuts a span wherever the thread's state or innermost slice changes. Slices that are
//! only signs of waiting (a binder transaction, lock contention, a wait for the collector) set
//! the kind and name the holder, and the slice around them is the location.

use echolot_report::Kind;
use echolot_trace::{NameId, Slice, SliceId, ThreadId};

use crate::Groups;
use crate::runtime::SHADER_COMPILE;
use crate::scope::Scope;
use crate::scope::threads::{
    Nesting, Stretch, is_binder_thread, lineage, stretches, waking_thread,
};
use crate::shapes::Contention;
use crate::span::Span;

/// Longer chains of waits stop at the thread that they have reached.
const LONGEST_CHAIN: usize = 12;

#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub thread: ThreadId,
    pub span: Span,
    pub location: Option<Slice>,
    /// The innermost sign of waiting.
    pub sign: Option<Slice>,
    /// `Unknown` where no state was recorded.
    pub kind: Kind,
    pub holder: Holder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Nobody,
    Thread(ThreadId),
    /// The CPU that the thread got in the end.
    Cpu(u16),
}

#[derive(Clone, Copy)]
enum Sign {
    Lock { owner_tid: Option<u32> },
    Gc,
    Binder,
}

impl Sign {
    fn of(name: &str) -> Option<Self> {
        let locks = ["monitor contention", "Lock contention", "Contending for pthread mutex"];
        match name {
            "binder transaction" => Some(Self::Binder),
            _ if name.starts_with("GC: Wait For") => Some(Self::Gc),
            _ if locks.iter().any(|prefix| name.starts_with(prefix)) => {
                Some(Self::Lock { owner_tid: Contention::parse(name).map(|lock| lock.owner_tid) })
            }
            _ => None,
        }
    }
}

pub struct Activity<'a> {
    pub scope: &'a Scope<'a>,
    /// By name.
    signs: Vec<Option<Sign>>,
    servers: Groups<(ThreadId, SliceId), ThreadId>,
    by_tid: Groups<u32, Vec<ThreadId>>,
    shader_compile: Option<NameId>,
}

impl<'a> Activity<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        let trace = scope.trace;
        let mut by_tid = Groups::<_, Vec<_>>::default();
        for (index, thread) in trace.threads.iter().enumerate().filter(|(_, t)| t.tid != 0) {
            by_tid.entry(thread.tid).or_default().push(ThreadId::from_index(index));
        }
        let calls = trace.binder_calls.iter();
        Self {
            scope,
            signs: trace.names.iter().map(|(_, name)| Sign::of(name)).collect(),
            servers: calls.map(|call| ((call.client, call.client_slice), call.server)).collect(),
            by_tid,
            shader_compile: trace.names.find(SHADER_COMPILE),
        }
    }

    /// Visits pieces that tile `span`, in time order.
    pub fn walk(&self, thread: ThreadId, span: Span, visit: &mut dyn FnMut(Piece)) {
        let mut nesting = Nesting::starting_at(self.scope.slices(thread), span.start);
        let mut visit_all = |span: Span, stretch: Option<&Stretch>| {
            for (part, innermost) in nesting.split(span) {
                visit(self.piece(thread, part, innermost, stretch));
            }
        };
        let mut done = span.start;
        for stretch in stretches(&self.scope.trace[thread].states, span) {
            visit_all(Span::new(done, stretch.span.start), None);
            visit_all(Span::new(done.max(stretch.span.start), stretch.span.end), Some(&stretch));
            done = done.max(stretch.span.end);
        }
        visit_all(Span::new(done, span.end), None);
    }

    /// Visits what was really going on during `piece`: its holder's pieces, through their own
    /// waits, to whoever was working. They tile the piece, so each instant of the window is
    /// followed down one chain and the cost stays linear in the trace.
    pub fn follow(&self, piece: Piece, visit: &mut dyn FnMut(Piece)) {
        self.follow_from(piece, &mut Vec::new(), visit);
    }

    fn follow_from(&self, piece: Piece, chain: &mut Vec<ThreadId>, visit: &mut dyn FnMut(Piece)) {
        chain.push(piece.thread);
        match piece.holder {
            Holder::Thread(next) if chain.len() < LONGEST_CHAIN && !chain.contains(&next) => {
                self.walk(next, piece.span, &mut |held| self.follow_from(held, chain, visit));
            }
            _ => visit(piece),
        }
        chain.pop();
    }

    /// Asleep with nothing to do. A slice around the whole window does not count as something.
    pub fn is_idle(&self, piece: &Piece) -> bool {
        let asleep = matches!(piece.kind, Kind::Wait | Kind::Sleep | Kind::Binder);
        asleep && piece.sign.is_none() && piece.location.is_none_or(|s| self.scope.is_spanning(&s))
    }

    pub fn location(&self, thread: ThreadId, innermost: Option<Slice>) -> Option<Slice> {
        let slices = self.scope.slices(thread);
        // The steps inside a shader's compilation are the driver's; the compilation is what one can act on.
        let is_shader = |slice: &Slice| Some(slice.name) == self.shader_compile;
        let on_renderer = self.scope.app.render == Some(thread);
        let innermost = innermost?;
        let shader = on_renderer.then(|| lineage(slices, innermost).find(is_shader)).flatten();
        shader.or_else(|| lineage(slices, innermost).find(|slice| self.sign(slice).is_none()))
    }

    fn sign(&self, slice: &Slice) -> Option<Sign> {
        self.signs[slice.name.index()]
    }

    fn piece(
        &self,
        thread: ThreadId,
        span: Span,
        innermost: Option<Slice>,
        stretch: Option<&Stretch>,
    ) -> Piece {
        let states = &self.scope.trace[thread].states;
        let sign = innermost.filter(|slice| self.sign(slice).is_some());
        let (kind, holder) = match stretch {
            None => (Kind::Unknown, self.starter(thread, span)),
            Some(stretch) if stretch.is_running() => (Kind::Running, Holder::Nobody),
            Some(stretch) if stretch.is_runnable() => {
                let cpu = stretch.next(states).and_then(|running| running.cpu);
                (Kind::Runnable, cpu.map_or(Holder::Nobody, Holder::Cpu))
            }
            Some(stretch) if stretch.is_io() => (Kind::Io, Holder::Nobody),
            Some(stretch) if stretch.is_uninterruptible() => (Kind::Kernel, Holder::Nobody),
            Some(stretch) => {
                let waker = stretch.next(states).and_then(|s| waking_thread(self.scope.trace, &s));
                let (kind, holder) = self.sleep(thread, sign, waker);
                (kind, holder.map_or(Holder::Nobody, Holder::Thread))
            }
        };
        Piece { thread, span, location: self.location(thread, innermost), sign, kind, holder }
    }

    fn sleep(
        &self,
        thread: ThreadId,
        sign: Option<Slice>,
        waker: Option<ThreadId>,
    ) -> (Kind, Option<ThreadId>) {
        let trace = self.scope.trace;
        let serves_calls = |waker: ThreadId| {
            trace[waker].process != trace[thread].process
                && trace[waker].name.is_some_and(|name| is_binder_thread(&trace[name]))
        };
        match (sign.and_then(|slice| Some((slice.id, self.sign(&slice)?))), waker) {
            (Some((_, Sign::Lock { owner_tid })), _) => {
                (Kind::Lock, owner_tid.and_then(|tid| self.sibling(thread, tid)).or(waker))
            }
            (Some((_, Sign::Gc)), _) => (Kind::Gc, waker),
            (Some((call, Sign::Binder)), _) => {
                (Kind::Binder, self.servers.get(&(thread, call)).copied().or(waker))
            }
            (None, Some(waker)) if !trace.recording.seen.binder && serves_calls(waker) => {
                (Kind::Binder, Some(waker))
            }
            (None, Some(_)) => (Kind::Wait, waker),
            // Without recorded wakeups a timer cannot be told from a thread.
            (None, None) if !trace.recording.seen.sched_waking => (Kind::Wait, None),
            (None, None) => (Kind::Sleep, None),
        }
    }

    /// Before its first state a thread waits for whoever creates or first wakes it.
    fn starter(&self, thread: ThreadId, span: Span) -> Holder {
        let trace = self.scope.trace;
        let first = trace[thread].states.iter().next().filter(|first| first.ts >= span.end);
        first.and_then(|first| waking_thread(trace, &first)).map_or(Holder::Nobody, Holder::Thread)
    }

    fn sibling(&self, thread: ThreadId, tid: u32) -> Option<ThreadId> {
        let process = |id: ThreadId| self.scope.trace[id].process;
        let candidates = || self.by_tid.get(&tid).into_iter().flatten().copied();
        candidates()
            .find(|&id| process(id) == process(thread))
            .or_else(|| candidates().find(|&id| process(id).is_none()))
    }
}
