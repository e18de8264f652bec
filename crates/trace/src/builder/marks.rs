//! What threads write to the trace marker, and the binder calls that nest with it.

use std::cmp::Reverse;

use super::proto::{self, Event};
use super::{Process, Thread, TraceBuilder, ns, stamped};

/// How long a binder transaction travels each way.
const BINDER_TRANSIT: i64 = 1_000;
const BINDER_ONE_WAY: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaunchKind {
    Cold,
    Warm,
    Hot,
}

/// Something on a thread's slice stack.
#[derive(Clone)]
pub(super) struct Section {
    thread: Thread,
    start: i64,
    end: Option<i64>,
    opening: Event,
    closing: Option<Event>,
}

impl TraceBuilder {
    /// Nesting follows from the times; of two equal slices the first given is the parent.
    pub fn slice(&mut self, thread: Thread, name: &str, start: f64, dur: f64) {
        let marks = (format!("B|{}|{name}", thread.pid), format!("E|{}", thread.pid));
        self.section(
            thread,
            ns(start),
            Some(ns(start + dur)),
            print(marks.0),
            Some(print(marks.1)),
        );
    }

    /// A slice that has not ended when the trace stops.
    pub fn open_slice(&mut self, thread: Thread, name: &str, start: f64) {
        self.section(thread, ns(start), None, print(format!("B|{}|{name}", thread.pid)), None);
    }

    pub fn instant(&mut self, thread: Thread, name: &str, at: f64) {
        let mark = print(format!("I|{}|{name}", thread.pid));
        self.section(thread, ns(at), Some(ns(at)), mark, None);
    }

    pub fn async_slice(&mut self, process: Process, name: &str, start: f64, dur: f64) {
        self.open_async_slice(process, name, start);
        let finish = format!("F|{}|{name}|{}", process.pid, self.last_id);
        self.mark(process.main(), &finish, start + dur);
    }

    pub fn open_async_slice(&mut self, process: Process, name: &str, start: f64) {
        let cookie = self.next_id();
        self.mark(process.main(), &format!("S|{}|{name}|{cookie}", process.pid), start);
    }

    /// A zero-length slice on a track of the process.
    pub fn async_instant(&mut self, process: Process, name: &str, at: f64) {
        self.mark(process.main(), &format!("N|{}|{name}|{name}", process.pid), at);
    }

    pub fn counter(&mut self, process: Process, name: &str, at: f64, value: i64) {
        self.mark(process.main(), &format!("C|{}|{name}|{value}", process.pid), at);
    }

    /// Any line written to the trace marker, such as `E|1000`.
    pub fn mark(&mut self, thread: Thread, line: &str, at: f64) {
        self.events.push((None, stamped(print(line.to_owned()), thread.tid, ns(at))));
    }

    /// `binder transaction` on the client, and `binder reply` on the server 1 µs inside each end.
    pub fn binder_call(&mut self, client: Thread, server: Thread, start: f64, dur: f64) {
        let (request, reply) = (self.next_id(), self.next_id());
        let (start, end) = (ns(start), ns(start + dur));
        let transit = BINDER_TRANSIT.min((end - start) / 4);
        let call = transaction(request, server, false, 0);
        self.section(client, start, Some(end), call, Some(received(reply)));
        let answer = transaction(reply, client, true, 0);
        self.section(server, start + transit, Some(end - transit), received(request), Some(answer));
    }

    pub fn one_way_binder_call(&mut self, client: Thread, server: Thread, at: f64) {
        let (id, sent) = (self.next_id(), ns(at));
        self.section(
            client,
            sent,
            Some(sent),
            transaction(id, server, false, BINDER_ONE_WAY),
            None,
        );
        let arrived = sent + BINDER_TRANSIT;
        self.section(server, arrived, Some(arrived), received(id), None);
    }

    /// What `system_server` writes around a launch on the device's SDK level. The app's own
    /// slices (`bindApplication`, `activityStart`, `activityResume`) are the caller's to add.
    pub fn launch(
        &mut self,
        server: Process,
        package: &str,
        kind: LaunchKind,
        start: f64,
        dur: f64,
    ) {
        let end = start + dur;
        self.async_slice(server, &format!("launching: {package}"), start, dur);
        match self.sdk.unwrap_or(u32::MAX) {
            ..29 => {}
            29..33 => {
                let notify = "MetricsLogger:launchObserverNotify";
                self.slice(server.main(), &format!("{notify}IntentStarted"), start, 0.01);
                self.slice(server.main(), &format!("{notify}ActivityLaunchFinished"), end, 0.01);
            }
            _ => {
                let launch = format!("launchingActivity#{}", self.next_id());
                let kind = format!("{kind:?}").to_lowercase();
                self.async_slice(server, &launch, start, dur);
                self.instant(server.main(), &format!("{launch}:completed-{kind}:{package}"), end);
            }
        }
    }

    fn section(
        &mut self,
        thread: Thread,
        start: i64,
        end: Option<i64>,
        opening: Event,
        closing: Option<Event>,
    ) {
        self.sections.push(Section { thread, start, end, opening, closing });
    }

    /// The events of all sections, each thread's in the order in which it would write them.
    pub(super) fn section_events(&self) -> Vec<Event> {
        let spans = self.sections.iter().map(|s| (s.thread, s.start, s.end));
        let event = |edge: Edge| {
            let section = &self.sections[edge.index];
            let event = if edge.opens { Some(&section.opening) } else { section.closing.as_ref() };
            Some(stamped(event?.clone(), section.thread.tid, edge.ts))
        };
        nested_edges(spans).into_iter().filter_map(event).collect()
    }
}

/// Where the span at `index` opens or closes.
pub(super) struct Edge {
    pub index: usize,
    pub ts: i64,
    pub opens: bool,
}

/// Orders the ends of spans, thread by thread, so that they nest even where times are equal.
pub(super) fn nested_edges(spans: impl Iterator<Item = (Thread, i64, Option<i64>)>) -> Vec<Edge> {
    let mut spans: Vec<_> = spans.enumerate().collect();
    spans.sort_by_key(|&(_, (thread, start, end))| {
        (thread, start, Reverse(end.unwrap_or(i64::MAX)))
    });
    let mut edges = Vec::new();
    for of_thread in spans.chunk_by(|(_, a), (_, b)| a.0 == b.0) {
        let mut closings: Vec<Edge> = Vec::new();
        for &(index, (_, start, end)) in of_thread {
            while let Some(closing) = closings.pop_if(|closing| closing.ts <= start) {
                edges.push(closing);
            }
            edges.push(Edge { index, ts: start, opens: true });
            closings.extend(end.map(|ts| Edge { index, ts, opens: false }));
        }
        edges.extend(closings.into_iter().rev());
    }
    edges
}

fn print(line: String) -> Event {
    Event { print: Some(proto::Print { buf: Some(line + "\n") }), ..Event::default() }
}

fn transaction(id: u32, to: Thread, reply: bool, flags: u32) -> Event {
    let transaction = proto::BinderTransaction {
        debug_id: Some(id),
        to_proc: Some(to.pid),
        reply: Some(reply),
        flags: Some(flags),
    };
    Event { binder_transaction: Some(transaction), ..Event::default() }
}

fn received(id: u32) -> Event {
    Event {
        binder_received: Some(proto::BinderReceived { debug_id: Some(id) }),
        ..Event::default()
    }
}
