//! Atrace marks: slices on the thread that wrote them, or on the process that they name.

use foldhash::HashMap;

use super::Tracker;
use super::stack::{Stack, Track};
use crate::record::Mark;
use crate::{AsyncSlice, CounterTrack, LossKind, Losses, NameId, Ns, ProcessId, Slices, ThreadId};

/// What identifies a stack of slices within a process.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum AsyncKey {
    Unnested { name: NameId, cookie: i64 },
    Nested { track: NameId, cookie: i64 },
    Instant,
    Sdk { track: u32 },
}

#[derive(Default)]
pub struct AsyncSlices {
    slices: Slices,
    /// Each slice's process, and whether it is an async section.
    owners: Vec<(ProcessId, bool)>,
    /// Only those that have a slice on them; by recording, process and key.
    stacks: HashMap<(u8, ProcessId, AsyncKey), Stack>,
}

impl AsyncSlices {
    pub fn on_track(
        &mut self,
        key: (u8, ProcessId, AsyncKey),
        losses: &mut Losses,
        act: impl FnOnce(&mut Track),
    ) {
        let mut stack = self.stacks.remove(&key).unwrap_or_default();
        act(&mut Track { stack: &mut stack, slices: &mut self.slices, losses });
        self.owners.resize(self.slices.len(), (key.1, matches!(key.2, AsyncKey::Unnested { .. })));
        if !stack.is_empty() && key.2 != AsyncKey::Instant {
            self.stacks.insert(key, stack);
        }
    }

    pub fn finish(self) -> Vec<AsyncSlice> {
        let rows =
            self.slices.iter().zip(self.owners).map(|(slice, (process, is_section))| AsyncSlice {
                is_section,
                process,
                ts: slice.ts,
                dur: slice.dur,
                name: slice.name,
                parent: slice.parent.map(|parent| parent.index() as u32),
            });
        rows.collect()
    }
}

impl Tracker {
    #[inline]
    pub(super) fn mark(&mut self, ts: Ns, tid: u32, mark: Mark) {
        self.seen.atrace = true;
        // The `write` that carries a mark would otherwise overlap the slice that it begins or ends.
        if !self.in_write.is_empty() && self.in_write.remove(&tid) {
            let (thread, write) = (self.tasks.thread(tid), self.labels.sys_write);
            self.track(thread).end(ts, Some(write), None);
        }
        match mark {
            Mark::Begin { pid, name } => {
                let thread = self.writer(tid, pid);
                self.track(thread).begin(ts, name, None);
            }
            Mark::End { pid: 0 } if self.tasks.find(tid).is_none() => {
                self.losses.note(LossKind::EndWithoutBegin)
            }
            Mark::End { pid } => {
                let thread = self.writer(tid, pid);
                self.track(thread).end(ts, None, None);
            }
            Mark::Instant { pid, name } => {
                let thread = self.writer(tid, pid);
                self.track(thread).instant(ts, name);
            }
            Mark::AsyncBegin { pid, name, cookie } => {
                self.on_process(pid, AsyncKey::Unnested { name, cookie }, |track| {
                    if track.stack.is_empty() {
                        track.begin(ts, name, None);
                    }
                })
            }
            Mark::AsyncEnd { pid, name, cookie } => {
                self.on_process(pid, AsyncKey::Unnested { name, cookie }, |track| {
                    track.end(ts, None, None)
                });
            }
            Mark::TrackBegin { pid, track, name, cookie } => {
                self.on_process(pid, AsyncKey::Nested { track, cookie }, |track| {
                    _ = track.begin(ts, name, None)
                });
            }
            Mark::TrackEnd { pid, track, cookie } => {
                self.on_process(pid, AsyncKey::Nested { track, cookie }, |track| {
                    track.end(ts, None, None)
                });
            }
            Mark::TrackInstant { pid, name } => self.process_instant(ts, pid, name),
            Mark::Counter { pid, name, value } => {
                // The low-memory killer announces its victim's pid this way.
                if name == self.labels.kill_one_process && value != 0 {
                    self.process_instant(ts, value as u32, self.labels.low_memory_kill);
                }
                let process = self.tasks.process(pid);
                self.counters.add(CounterTrack::Process { process, name }, ts, value as f64);
            }
        }
    }

    #[inline(always)]
    fn writer(&mut self, tid: u32, pid: u32) -> ThreadId {
        if pid == 0 { self.tasks.thread(tid) } else { self.tasks.bind(tid, pid) }
    }

    fn process_instant(&mut self, ts: Ns, pid: u32, name: NameId) {
        self.on_process(pid, AsyncKey::Instant, |track| _ = track.instant(ts, name));
    }

    fn on_process(&mut self, pid: u32, key: AsyncKey, act: impl FnOnce(&mut Track)) {
        let process = self.tasks.process(pid);
        self.async_slices.on_track((self.member, process, key), &mut self.losses, act);
    }
}
