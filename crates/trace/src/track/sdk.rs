//! Finds whose each SDK track is, when it is first used, and puts its events there.

use foldhash::HashSet;

use super::Tracker;
use super::marks::AsyncKey;
use super::stack::Track;
use super::tasks::NameRank;
use crate::record::{Phase, SdkTrack};
use crate::{CounterTrack, NameId, Ns, ProcessId, ThreadId};

/// A chain of parents that is longer than this is taken for a cycle.
const MOST_ANCESTORS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    Thread(ThreadId),
    Process(ProcessId),
    Nobody,
}

#[derive(Default)]
pub struct SdkState {
    owners: Vec<Option<Owner>>,
    /// A second descriptor for one of these, in the same recording, means that its id was reused.
    described: HashSet<(u8, Owner)>,
}

impl Tracker {
    pub(super) fn sdk_descriptor(&mut self, track: u32, name: Option<NameId>) {
        match (self.owner(track, 0), name) {
            (Owner::Thread(thread), Some(name)) => {
                self.tasks.name_thread(thread, name, NameRank::Sdk)
            }
            (Owner::Process(process), Some(name)) => self.tasks.suggest_process_name(process, name),
            _ => {}
        }
    }

    pub(super) fn sdk_slice(
        &mut self,
        ts: Ns,
        track: u32,
        phase: Phase,
        name: Option<NameId>,
        category: Option<NameId>,
    ) {
        self.seen.track_events = true;
        let label = name.unwrap_or(self.labels.empty);
        let act = |track: &mut Track| match phase {
            Phase::Begin => _ = track.begin(ts, label, category),
            Phase::End => track.end(ts, name, category),
            Phase::Instant => _ = track.instant(ts, label),
        };
        let SdkTrack { tid, separate, .. } = self.details.tracks[track as usize];
        match self.owner(track, 0) {
            Owner::Thread(thread) if tid.is_some() && !separate => act(&mut self.track(thread)),
            Owner::Thread(thread) => act(&mut self.side_track(thread, Some(track))),
            Owner::Process(process) => {
                self.async_slices.on_track(
                    (self.member, process, AsyncKey::Sdk { track }),
                    &mut self.losses,
                    act,
                );
            }
            Owner::Nobody => self.bounds.include(ts),
        }
    }

    pub(super) fn sdk_counter(&mut self, ts: Ns, track: u32, value: f64) {
        self.seen.track_events = true;
        let name = self.details.tracks[track as usize].name.unwrap_or(self.labels.empty);
        let process = match self.owner(track, 0) {
            Owner::Thread(thread) => self.tasks.threads[thread.index()].process,
            Owner::Process(process) => Some(process),
            Owner::Nobody => None,
        };
        let track = process.map_or(CounterTrack::Global { name }, |process| {
            CounterTrack::Process { process, name }
        });
        self.counters.add(track, ts, value);
    }

    fn owner(&mut self, index: u32, depth: usize) -> Owner {
        self.sdk.owners.resize(self.details.tracks.len(), None);
        if let Some(owner) = self.sdk.owners[index as usize] {
            return owner;
        }
        let track = self.details.tracks[index as usize];
        let inherited = track
            .parent
            .filter(|_| depth < MOST_ANCESTORS)
            .map(|parent| self.owner(parent, depth + 1));
        let owner = match track.pid {
            Some(pid) => self.claim(track, pid),
            None => inherited.unwrap_or(Owner::Nobody),
        };
        self.sdk.owners[index as usize] = Some(owner);
        owner
    }

    fn claim(&mut self, track: SdkTrack, pid: u32) -> Owner {
        let mut owner = match track.tid {
            Some(tid) => Owner::Thread(self.tasks.bind(tid, pid)),
            None => Owner::Process(self.tasks.process(pid)),
        };
        if !track.implicit && !self.sdk.described.insert((self.member, owner)) {
            owner = match track.tid {
                Some(tid) => {
                    self.tasks.start_thread(tid);
                    Owner::Thread(self.tasks.bind(tid, pid))
                }
                None => Owner::Process(self.tasks.start_process(pid).0),
            };
        }
        owner
    }
}
