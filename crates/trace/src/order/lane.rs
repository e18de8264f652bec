//! One CPU's share of the decoding: its queues, and buffers that it reuses from batch to batch.

use std::io;

use super::merge::Queue;
use crate::proto::ftrace::{Decoder, Ftrace, QUEUES_PER_CPU};
use crate::{Intern, Losses, NameId, Names, Overlay};

#[derive(Default)]
pub struct Lane {
    /// An index into the sorter's recordings.
    pub recording: usize,
    /// The bundles to decode next, as indexes into the recording's.
    pub batch: Vec<usize>,
    pub queues: [Queue; QUEUES_PER_CPU],
    pub losses: Losses,
    buffer: Vec<u8>,
    is_unsorted: bool,
    /// The names that this batch was the first to use.
    fresh: Names,
    /// The records that may use one of them, as queue and index.
    provisional: Vec<(usize, usize)>,
}

impl Lane {
    pub fn of_recording(recording: usize) -> Self {
        Self { recording, ..Self::default() }
    }

    pub fn decode(&mut self, ftrace: &Ftrace, shared: &Names) -> io::Result<()> {
        self.queues.iter_mut().for_each(Queue::forget_taken);
        self.batch.sort_unstable();
        for index in self.batch.drain(..) {
            let (bundle, place) = &ftrace.bundles[index];
            let names = Overlay { shared, fresh: &mut self.fresh, gave_provisional: false };
            let queues = self.queues.each_mut().map(|queue| &mut queue.records);
            Decoder {
                ftrace,
                bundle,
                names,
                losses: &mut self.losses,
                provisional: &mut self.provisional,
                queues,
            }
            .decode(*place, &mut self.buffer)?;
        }
        self.is_unsorted = !self.queues.iter().all(Queue::is_sorted);
        Ok(())
    }

    /// Makes the decoded records ready to merge: sorted, and without provisional names, whose
    /// ids count from `first_provisional`.
    pub fn settle(&mut self, shared: &mut Names, first_provisional: usize) {
        let ids: Vec<NameId> =
            self.fresh.iter().map(|(_, name)| shared.id(name.as_bytes())).collect();
        self.fresh.clear();
        for (queue, index) in self.provisional.drain(..) {
            self.queues[queue].records[index].event.for_each_name(|name| {
                if let Some(fresh) = name.index().checked_sub(first_provisional) {
                    *name = ids[fresh];
                }
            });
        }
        if std::mem::take(&mut self.is_unsorted) {
            self.queues.iter_mut().for_each(Queue::sort);
        }
    }
}
