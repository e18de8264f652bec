//! What a stack says: whether its thread is idle, and which few frames are worth showing.

use std::collections::BTreeSet;

use super::thread::{Frame, Thread};
use crate::Checkout;
use crate::frame::{JavaFrame, is_platform};

const LONGEST_STACK: usize = 8;
const IDLE: [(&str, &[&str]); 8] = [
    (
        "pool waiting for work",
        &[
            "ThreadPoolExecutor.getTask",
            "LinkedBlockingQueue.take",
            "PriorityBlockingQueue.take",
            "ArrayBlockingQueue.take",
            "DelayedWorkQueue.take",
            "SynchronousQueue.poll",
        ],
    ),
    (
        "coroutine worker parked",
        &["CoroutineScheduler$Worker.park", "CoroutineScheduler$Worker.tryPark"],
    ),
    ("runtime daemon", &["java.lang.Daemons$"]),
    ("binder pool waiting", &["joinThreadPool"]),
    (
        "runtime housekeeping",
        &[
            "ThreadPoolWorker::Run",
            "RunProfileSaverThread",
            "TaskProcessor::RunAllTasks",
            "SignalCatcher::Run",
            "walSyncThreadFunc",
            "libperfetto_hprof.so",
            "NativeStart.run",
        ],
    ),
    (
        "library idle loop",
        &["TimerThread.mainLoop", "gms.dynamite.zza.run", "okhttp3.internal.concurrent.TaskRunner"],
    ),
    (
        "waiting on a descriptor",
        &["__epoll_pwait", "__ppoll", "Selector.select", "SelectorImpl.select"],
    ),
    ("sleeping", &["__futex_wait", "pthread_cond_wait", "Thread.sleep"]),
];

pub struct Stacks<'a> {
    pub checkout: &'a Checkout,
    pub package: Option<&'a str>,
}

impl Stacks<'_> {
    pub fn is_own(&self, frame: &JavaFrame) -> bool {
        self.checkout.owns(self.package, &frame.class)
    }

    fn is_own_frame(&self, frame: &Frame) -> bool {
        frame.java().is_some_and(|frame| self.is_own(frame))
    }

    pub fn has_own_frame(&self, thread: &Thread) -> bool {
        thread.java_frames().any(|frame| self.is_own(frame))
    }

    /// Why the thread is idle. Main is idle only in its looper.
    pub fn idleness(&self, thread: &Thread, is_main: bool) -> Option<&'static str> {
        if matches!(&*thread.state, "blocked" | "runnable") {
            return None;
        }
        if thread.frames.is_empty() {
            return (!is_main).then_some("no stack");
        }
        if waits_in_looper(thread) {
            return Some("looper idle");
        }
        if is_main {
            return None;
        }
        let mut top = Vec::new();
        for frame in &thread.frames {
            let text = frame.to_string();
            if self.is_own_frame(frame) || text.contains("Binder.execTransact") {
                break;
            }
            top.push(text);
        }
        let shows = |sign: &&str| top.iter().any(|frame| frame.contains(sign));
        IDLE.iter().find(|(_, signs)| signs.iter().any(shows)).map(|(reason, _)| *reason)
    }

    /// The first own frame, else the first that is not the platform's, else the top.
    pub fn nearest<'t>(&self, thread: &'t Thread) -> Option<&'t Frame> {
        let own = thread.frames.iter().find(|frame| self.is_own_frame(frame));
        own.or_else(|| library_frame(thread)).or(thread.top())
    }

    /// The top, the frame that the app called, and the app's own frames, with `…` for gaps.
    pub fn digest(&self, thread: &Thread) -> Vec<String> {
        let frames = &thread.frames;
        let positions = |wanted: &dyn Fn(&Frame) -> bool| {
            (0..frames.len()).filter(|&at| wanted(&frames[at])).collect::<Vec<_>>()
        };
        let own = positions(&|frame| self.is_own_frame(frame));
        let mut shown: BTreeSet<usize> = (0..frames.len().min(1)).collect();
        let by_worth: Vec<usize> = match own.as_slice() {
            [first, .., last] | [first @ last] => [*first, first.saturating_sub(1), *last]
                .into_iter()
                .chain(own.iter().copied())
                .collect(),
            [] => {
                let library =
                    positions(&|frame| frame.java().is_some_and(|java| !is_platform(&java.class)));
                let java = positions(&|frame| frame.java().is_some());
                java.first()
                    .into_iter()
                    .chain(library.first())
                    .chain(&java)
                    .copied()
                    .chain(0..frames.len())
                    .collect()
            }
        };
        let lines = |shown: &BTreeSet<usize>| {
            let mut lines = Vec::new();
            let mut expected = 0;
            for &at in shown {
                if at > expected {
                    lines.push(format!("… {} more", at - expected));
                }
                lines.push(frames[at].to_string());
                expected = at + 1;
            }
            lines
        };
        for at in by_worth {
            if shown.insert(at) && lines(&shown).len() > LONGEST_STACK {
                shown.remove(&at);
                break;
            }
        }
        lines(&shown)
    }
}

/// Input events and native callbacks run inside `nativePollOnce`, so that frame alone proves nothing.
fn waits_in_looper(thread: &Thread) -> bool {
    let is_poll = |frame: &Frame| frame.to_string().contains("nativePollOnce");
    let Some(poll) = thread.frames.iter().position(is_poll) else { return false };
    let above = &thread.frames[..poll];
    let shows = |frame: &Frame, sign: &str| frame.to_string().contains(sign);
    let callback = above.iter().position(|frame| shows(frame, "pollInner")).is_some_and(|inner| {
        let called = &above[..inner];
        !called.iter().any(|frame| shows(frame, "epoll"))
            && called.iter().any(|frame| !shows(frame, "libc.so") && !shows(frame, "libutils.so"))
    });
    !callback && above.iter().all(|frame| frame.java().is_none())
}

pub fn library_frame(thread: &Thread) -> Option<&Frame> {
    thread.frames.iter().find(|frame| frame.java().is_some_and(|java| !is_platform(&java.class)))
}
