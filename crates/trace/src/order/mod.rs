//! Delivers all records of a file in time order, without ever holding all of them.
//!
//! Scanning has found each bundle's earliest event. Bundles are decoded in that order, a batch at
//! a time; whatever precedes the earliest event of the next bundle is then final and is merged.
//! So the input may be out of order by any distance: that costs memory, never correctness.

mod lane;
mod merge;

use std::collections::BTreeMap;
use std::io;

use rayon::prelude::*;

use self::lane::Lane;
use self::merge::{Merger, Queue};
use crate::import::Import;
use crate::progress::Progress;
use crate::proto::ftrace::Ftrace;
use crate::record::Record;
use crate::{Names, ReadError};

/// Large enough to keep every core busy, small enough for a batch's records to stay in cache.
const BATCH_BYTES: usize = 512 << 10;
const MOST_MERGED_AT_ONCE: usize = 64 << 10;

/// One recording after its scan.
pub struct Scanned<'a> {
    /// In file order.
    pub queues: Vec<Vec<Record>>,
    pub ftrace: Option<Ftrace<'a>>,
}

/// A bundle that is still to be decoded.
struct Pending {
    start: i64,
    len: usize,
    lane: usize,
    bundle: usize,
}

#[derive(Default)]
pub struct Sorter<'a> {
    recordings: Vec<Ftrace<'a>>,
    /// The queues that scanning has filled.
    scanned: Vec<Queue>,
    lanes: Vec<Lane>,
    /// For each queue of `scanned`, then of `lanes`: its place in the order that decides ties.
    scanned_ranks: Vec<usize>,
    lane_ranks: Vec<usize>,
    next_rank: usize,
    /// Latest first.
    pending: Vec<Pending>,
    merger: Merger,
}

impl<'a> Sorter<'a> {
    pub fn add(&mut self, scanned: Scanned<'a>) {
        for records in scanned.queues {
            self.scanned.push(Queue::sorted(records));
            self.scanned_ranks.push(self.next_rank);
            self.next_rank += 1;
        }
        let Some(ftrace) = scanned.ftrace else { return };
        let ranks: BTreeMap<_, _> =
            ftrace.queue_order().into_iter().zip(self.next_rank..).collect();
        self.next_rank += ranks.len();
        let mut lane_of_cpu = BTreeMap::new();
        for (index, (bundle, _)) in ftrace.bundles.iter().enumerate() {
            let lane = *lane_of_cpu.entry(bundle.cpu).or_insert_with(|| {
                let lane = Lane::of_recording(self.recordings.len());
                let rank = |kind| ranks.get(&(kind, bundle.cpu)).copied().unwrap_or(usize::MAX);
                self.lane_ranks.extend((0..lane.queues.len()).map(rank));
                self.lanes.push(lane);
                self.lanes.len() - 1
            });
            let start = bundle.extent.map_or(i64::MAX, |(first, _)| first);
            self.pending.push(Pending { start, len: bundle.len, lane, bundle: index });
        }
        self.recordings.push(ftrace);
    }

    /// Refuses a file without data, and one with several recordings of the whole system.
    pub fn check(&self) -> Result<(), ReadError> {
        let with_ftrace =
            self.recordings.iter().filter(|ftrace| !ftrace.bundles.is_empty()).count();
        let has_records = self.scanned.iter().any(|queue| !queue.records.is_empty());
        match with_ftrace {
            0 if !has_records => Err(ReadError::NoEvents),
            0 | 1 => Ok(()),
            several => Err(ReadError::SeveralRecordings(several)),
        }
    }

    /// Hands `apply` one batch while the next is being decoded and merged.
    pub fn replay(
        mut self,
        import: &mut Import,
        progress: Progress,
        mut apply: impl FnMut(&[Record]) + Send,
    ) -> io::Result<()> {
        self.pending.sort_by_key(|pending| std::cmp::Reverse((pending.start, pending.bundle)));
        let bundles = self.pending.len() as u64;
        let names = &mut import.names;
        // Inside the pool, `join` needs no other thread to wake up first.
        rayon::scope(|_| {
            let (mut ready, mut next) = (Vec::new(), Vec::new());
            while !ready.is_empty() || !self.is_drained() {
                rayon::join(|| apply(&ready), || self.next_batch(names, &mut next)).1?;
                std::mem::swap(&mut ready, &mut next);
                progress.at(bundles - self.pending.len() as u64, bundles);
            }
            io::Result::Ok(())
        })?;
        self.lanes.into_iter().for_each(|lane| import.losses.absorb(lane.losses));
        Ok(())
    }

    fn is_drained(&self) -> bool {
        let mut queues = self.lanes.iter().flat_map(|lane| &lane.queues).chain(&self.scanned);
        self.pending.is_empty() && queues.all(|queue| queue.waiting().is_empty())
    }

    fn next_batch(&mut self, names: &mut Names, out: &mut Vec<Record>) -> io::Result<()> {
        if !self.merger.is_behind {
            self.decode_batch(names)?;
        }
        out.clear();
        let last = match self.pending.last() {
            Some(next) => next.start.checked_sub(1),
            None => Some(i64::MAX),
        };
        let Some(last) = last else { return Ok(()) };
        let of_lanes =
            self.lanes.iter_mut().flat_map(|lane| &mut lane.queues).zip(&self.lane_ranks);
        let mut ranked: Vec<_> =
            self.scanned.iter_mut().zip(&self.scanned_ranks).chain(of_lanes).collect();
        ranked.sort_by_key(|&(_, &rank)| rank);
        let mut queues: Vec<_> = ranked.into_iter().map(|(queue, _)| queue).collect();
        self.merger.merge(&mut queues, last, MOST_MERGED_AT_ONCE, out);
        Ok(())
    }

    fn decode_batch(&mut self, names: &mut Names) -> io::Result<()> {
        // Waiting records are passed over with every batch. Where many wait, batches grow with
        // them, which keeps the total work linear.
        let waiting: usize =
            self.lanes.iter().flat_map(|lane| &lane.queues).map(|q| q.waiting().len()).sum();
        let mut room = BATCH_BYTES.max(waiting * 8);
        while let Some(next) = self.pending.pop_if(|_| room > 0) {
            room = room.saturating_sub(next.len);
            self.lanes[next.lane].batch.push(next.bundle);
        }
        let busy: Vec<_> = self.lanes.iter_mut().filter(|lane| !lane.batch.is_empty()).collect();
        let decode = |lane: &mut Lane| lane.decode(&self.recordings[lane.recording], names);
        busy.into_par_iter().with_max_len(1).try_for_each(decode)?;
        let first_provisional = names.len();
        self.lanes.iter_mut().for_each(|lane| lane.settle(names, first_provisional));
        Ok(())
    }
}
