//! Binder slices, and the link from a call to the thread that serves it.
//!
//! A transaction and its receipt share an id. A request begins `binder transaction` on the client
//! and its receipt begins `binder reply` on the server; the reply and its receipt end them. A
//! call that fails has no reply and would stay open. Where commands and returns were recorded,
//! following each thread through the driver's protocol shows the failure and ends the slice.

use foldhash::HashMap;

use super::Tracker;
use crate::record::Binder;
use crate::{BinderCall, Ns, SliceId, ThreadId};

#[derive(Default)]
pub struct BinderState {
    pub calls: Vec<BinderCall>,
    in_flight: HashMap<u32, Sent>,
    /// By tid, as calls nest.
    steps: HashMap<u32, Vec<Exchange>>,
    /// By tid: whether the driver's global lock, on old kernels, is held or only awaited.
    lock_is_held: HashMap<u32, bool>,
}

enum Sent {
    Request(ThreadId, SliceId),
    OneWay,
    Reply,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Request,
    OneWay,
    Reply,
}

/// Where a thread stands in one exchange with the driver, and what it last sent or got in it.
type Exchange = (Step, Kind);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Calling,
    CallSent,
    AwaitingReply,
    ReplyReceived,
    CallReceived,
    Serving,
    Replying,
    ReplySent,
}

const COMMAND_TRANSACTION: [u32; 2] = [0x4040_6300, 0x4048_6311];
const COMMAND_REPLY: [u32; 2] = [0x4040_6301, 0x4048_6312];
const RETURN_TRANSACTION: [u32; 2] = [0x8040_7202, 0x8048_7202];
const RETURN_COMPLETE: [u32; 2] = [0x7206, 0x7213];
const RETURN_REPLY: u32 = 0x8040_7203;
/// The other side is dead, refuses, or is frozen.
const RETURN_FAILED: [u32; 4] = [0x7205, 0x7211, 0x7212, 0x7214];

impl Tracker {
    pub(super) fn binder(&mut self, ts: Ns, tid: u32, event: Binder) {
        let labels = self.labels;
        let thread = self.tasks.thread(tid);
        let has_failed = self.binder.follow(tid, event);
        match event {
            Binder::Transaction { id, reply, one_way } => {
                self.seen.binder = true;
                let mut track = self.track(thread);
                let sent = if reply {
                    track.end(ts, None, None);
                    Sent::Reply
                } else if one_way {
                    track.instant(ts, labels.binder_one_way);
                    Sent::OneWay
                } else {
                    Sent::Request(thread, track.begin(ts, labels.binder_transaction, None))
                };
                self.binder.in_flight.insert(id, sent);
            }
            Binder::Received { id } => match self.binder.in_flight.remove(&id) {
                Some(Sent::Reply) => self.track(thread).end(ts, None, None),
                Some(Sent::OneWay) => {
                    _ = self.track(thread).instant(ts, labels.binder_one_way_received)
                }
                Some(Sent::Request(client, client_slice)) => {
                    let server_slice = self.track(thread).begin(ts, labels.binder_reply, None);
                    self.binder.calls.push(BinderCall {
                        client,
                        client_slice,
                        server: thread,
                        server_slice,
                    });
                }
                None => {}
            },
            Binder::Return(_) if has_failed => self.track(thread).end(ts, None, None),
            Binder::Command(_) | Binder::Return(_) => {}
            Binder::Lock => {
                self.binder.lock_is_held.insert(tid, false);
                self.track(thread).begin(ts, labels.binder_lock_waiting, None);
            }
            Binder::Locked => {
                if let Some(is_held @ false) = self.binder.lock_is_held.get_mut(&tid) {
                    *is_held = true;
                    self.track(thread).end(ts, None, None);
                    self.track(thread).begin(ts, labels.binder_lock_held, None);
                }
            }
            Binder::Unlock => {
                if self.binder.lock_is_held.remove(&tid) == Some(true) {
                    self.track(thread).end(ts, Some(labels.binder_lock_held), None);
                }
            }
        }
    }
}

impl BinderState {
    /// Moves the thread's innermost exchange on. Returns whether a synchronous call has failed.
    fn follow(&mut self, tid: u32, event: Binder) -> bool {
        use Step::*;
        let steps = self.steps.entry(tid).or_default();
        let sent = match event {
            Binder::Received { id } => self.in_flight.get(&id),
            _ => None,
        };
        match (event, sent) {
            (Binder::Command(code), _) if COMMAND_TRANSACTION.contains(&code) => {
                steps.push((Calling, Kind::Request))
            }
            (_, Some(Sent::Request(..))) => steps.push((CallReceived, Kind::Request)),
            _ => {
                let Some((step, kind)) = steps.pop() else { return false };
                if matches!(event, Binder::Return(code) if RETURN_FAILED.contains(&code))
                    && matches!(step, Calling | CallSent | AwaitingReply | Replying | ReplySent)
                {
                    return step != Calling && kind == Kind::Request;
                }
                steps.extend(advance((step, kind), event, matches!(sent, Some(Sent::Reply))));
            }
        }
        false
    }
}

/// The exchange after `event`; `None` if that completes it.
fn advance((step, kind): Exchange, event: Binder, is_reply_receipt: bool) -> Option<Exchange> {
    use Step::*;
    match (step, event) {
        (Calling | Replying, Binder::Transaction { reply, one_way, .. }) => {
            let kind = match (reply, one_way) {
                (_, true) => Kind::OneWay,
                (true, _) => Kind::Reply,
                _ => Kind::Request,
            };
            Some((if step == Calling { CallSent } else { ReplySent }, kind))
        }
        (CallReceived, Binder::Transaction { .. })
        | (ReplyReceived, Binder::Return(RETURN_REPLY)) => None,
        (AwaitingReply, _) if is_reply_receipt => Some((ReplyReceived, kind)),
        (CallReceived, Binder::Return(code)) if RETURN_TRANSACTION.contains(&code) => {
            Some((Serving, kind))
        }
        (Serving, Binder::Command(code)) if COMMAND_REPLY.contains(&code) => Some((Replying, kind)),
        (Calling | CallSent | ReplySent, Binder::Return(code))
            if RETURN_COMPLETE.contains(&code) =>
        {
            (step == CallSent && kind != Kind::OneWay).then_some((AwaitingReply, kind))
        }
        _ => Some((step, kind)),
    }
}
