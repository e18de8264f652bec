//! Gives every instant of the main thread's window one location and one kind, and says who was
//! behind each wait.

pub mod activity;
mod behind;
mod lanes;
pub mod off_main;
#[cfg(test)]
mod tests;

use echolot_report::{Cause, Kind, NO_SECTION, Number, PROCESS_START, Timeline};
use echolot_trace::{Ns, Slice, StackId, ThreadId};

use crate::Groups;
use crate::scope::Scope;
use crate::scope::names::Label;
use crate::scope::threads::lineage;
use crate::span::Span;
use activity::{Activity, Holder, Piece};
use behind::{Blame, CpuWait};
use lanes::Lanes;

/// One run's causes, all of them. Times are unrounded, so that means over runs still add up.
#[derive(Clone, Debug, Default)]
pub struct RunCauses {
    pub rows: Vec<Cause>,
    pub idle_ms: f64,
    /// The parts of `idle_ms` that lie in a section around the whole window.
    pub idle_in: Vec<Cause>,
    pub unknown_ms: f64,
    pub timeline: Timeline,
}

#[derive(Default)]
struct Account {
    time: Ns,
    sections: usize,
    /// The occurrence with most of that time, and the one being added to.
    longest: Option<Occurrence>,
    latest: Option<Occurrence>,
    longest_lock: Option<Piece>,
    blame: Blame,
    samples: Vec<Option<StackId>>,
}

/// A section's pieces of one kind, which preemption and child sections cut apart.
#[derive(Clone, Copy)]
struct Occurrence {
    first: Piece,
    time: Ns,
}

struct Ledger<'a> {
    activity: &'a Activity<'a>,
    accounts: Groups<(Option<Label>, Kind), Account>,
    /// By slice: a bit for each kind that the slice has been counted under.
    counted: Vec<u16>,
    cpu_waits: Vec<CpuWait>,
    /// The main thread's samples that are still ahead, latest first.
    samples: Vec<(Ns, Option<StackId>)>,
    idle: Ns,
    idle_in: Groups<Kind, Account>,
    unknown: Ns,
    lanes: Lanes,
}

/// `launch` is the app's launch that overlaps the window, if any.
pub fn measure(activity: &Activity, launch: Option<Span>) -> RunCauses {
    let scope = activity.scope;
    let Some(main) = scope.app.main else {
        return RunCauses { unknown_ms: scope.window.len().as_ms(), ..RunCauses::default() };
    };
    let thread = &scope.trace[main];
    let has_states = !thread.states.is_empty();
    let first_sign_of_life = (thread.states.iter().next().map(|state| state.ts))
        .or_else(|| thread.slices.iter().next().map(|slice| slice.ts));
    let starting = launch
        .zip(first_sign_of_life)
        .map(|(launch, alive)| Span::new(launch.start, launch.end.min(alive)).clip(scope.window));

    let mut ledger = Ledger::new(activity, main);
    let mut record = |piece: Piece| match piece.kind {
        Kind::Unknown if has_states || piece.location.is_none() => {
            ledger.unknown += piece.span.len()
        }
        _ if activity.is_idle(&piece) => ledger.book_idle(piece),
        _ => ledger.book(piece),
    };
    match starting.filter(|span| !span.is_empty()) {
        Some(span) => {
            activity.walk(main, Span::new(scope.window.start, span.start), &mut record);
            let (location, sign, holder) = (None, None, Holder::Nobody);
            record(Piece { thread: main, span, location, sign, kind: Kind::Launch, holder });
            activity.walk(main, Span::new(span.end, scope.window.end), &mut record);
        }
        None => activity.walk(main, scope.window, &mut record),
    }
    ledger.close(main)
}

pub fn location_text<'a>(scope: &'a Scope, location: Option<Slice>, kind: Kind) -> &'a str {
    match location {
        Some(slice) => scope.labels.text(scope.label(&slice)),
        None if kind == Kind::Launch => PROCESS_START,
        None => NO_SECTION,
    }
}

pub fn sections_of(scope: &Scope, piece: &Piece) -> Vec<String> {
    piece.location.map(|slice| scope.section_names(piece.thread, slice)).unwrap_or_default()
}

fn keep_longer(longest: &mut Option<Piece>, piece: Piece) {
    if longest.is_none_or(|longest| piece.span.len() > longest.span.len()) {
        *longest = Some(piece);
    }
}

impl<'a> Ledger<'a> {
    fn new(activity: &'a Activity<'a>, main: ThreadId) -> Self {
        let scope = activity.scope;
        let samples = scope.trace.samples.iter().rev().filter(|sample| sample.thread == main);
        Self {
            activity,
            accounts: Groups::default(),
            counted: vec![0; scope.slices(main).len()],
            cpu_waits: Vec::new(),
            samples: samples.map(|sample| (sample.ts, sample.stack)).collect(),
            idle: Ns::ZERO,
            idle_in: Groups::default(),
            unknown: Ns::ZERO,
            lanes: Lanes::new(scope.window),
        }
    }

    fn book(&mut self, piece: Piece) {
        let scope = self.activity.scope;
        let entry = self.accounts.entry((piece.location.map(|s| scope.label(&s)), piece.kind));
        let index = entry.index();
        let account = entry.or_default();
        account.add(piece);
        if piece.kind == Kind::Lock {
            keep_longer(&mut account.longest_lock, piece);
        }
        if let Some(slice) = piece.location {
            let (counted, bit) = (&mut self.counted[slice.id.index()], 1 << piece.kind as u16);
            account.sections += usize::from(*counted & bit == 0);
            *counted |= bit;
        }
        while let Some((ts, stack)) = self.samples.pop_if(|(ts, _)| *ts < piece.span.end) {
            if ts >= piece.span.start && piece.kind == Kind::Running {
                account.samples.push(stack);
            }
        }
        self.lanes.main.push(piece);
        match piece.holder {
            Holder::Nobody => {}
            Holder::Cpu(cpu) => {
                self.cpu_waits.push(CpuWait { span: piece.span, cpu, account: index })
            }
            Holder::Thread(_) => self.activity.follow(piece, &mut |worker| {
                account.blame.add(scope, worker);
                self.lanes.behind.push(worker);
            }),
        }
    }

    fn book_idle(&mut self, piece: Piece) {
        self.idle += piece.span.len();
        if piece.location.is_none() {
            return;
        }
        let account = self.idle_in.entry(piece.kind).or_default();
        account.add(piece);
        if let Holder::Thread(_) = piece.holder {
            let scope = self.activity.scope;
            self.activity.follow(piece, &mut |worker| account.blame.add(scope, worker));
        }
    }

    fn close(mut self, main: ThreadId) -> RunCauses {
        let scope = self.activity.scope;
        behind::cpu_occupants(self.activity, &self.cpu_waits, |account, occupant| {
            self.accounts[account].blame.add(scope, occupant);
        });
        RunCauses {
            rows: self.accounts.into_values().filter_map(|account| account.cause(scope)).collect(),
            idle_ms: self.idle.as_ms(),
            idle_in: self.idle_in.into_values().filter_map(|idle| idle.cause(scope)).collect(),
            unknown_ms: self.unknown.as_ms(),
            timeline: self.lanes.finish(scope, main),
        }
    }
}

impl Account {
    fn add(&mut self, piece: Piece) {
        let section = |piece: &Piece| piece.location.map(|slice| slice.id);
        let goes_on = |so_far: &Occurrence| {
            piece.location.is_some() && section(&so_far.first) == section(&piece)
        };
        let mut latest =
            self.latest.filter(goes_on).unwrap_or(Occurrence { first: piece, time: Ns::ZERO });
        latest.time += piece.span.len();
        self.time += piece.span.len();
        self.latest = Some(latest);
        self.longest = self.longest.filter(|longest| longest.time >= latest.time).or(self.latest);
    }

    fn cause(self, scope: &Scope) -> Option<Cause> {
        let longest = self.longest?.first;
        let stacks = scope.symbols.digest(&self.samples);
        let behind = match longest.kind {
            Kind::Running => behind::hottest_methods(scope, longest.thread, &stacks, self.time),
            _ => self.blame.largest(scope),
        };
        // The outer of ART's two slices for one wait names both sides of the lock.
        let lock = self.longest_lock.and_then(|piece| {
            let signs = lineage(scope.slices(piece.thread), piece.sign?);
            signs.take_while(|sign| Some(sign.id) != piece.location.map(|slice| slice.id)).last()
        });
        Some(Cause {
            location: location_text(scope, longest.location, longest.kind).to_owned(),
            kind: longest.kind,
            ms: self.time.as_ms(),
            count: (self.sections > 0).then_some(Number(self.sections as f64)),
            behind: Some(behind),
            detail: lock.map(|slice| scope.trace[slice.name].to_owned()),
            at: Some(scope.moment(longest.span.start)),
            sections: sections_of(scope, &longest),
            own_method: stacks.ours.into_iter().find_map(|entry| entry.frame),
            ..Cause::default()
        })
    }
}
