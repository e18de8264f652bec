//! Merges sorted queues, breaking ties as `trace_processor` does: the queue that is being
//! drained goes on, and otherwise the queue listed first has its turn.

use crate::record::Record;

#[derive(Default)]
pub struct Queue {
    pub records: Vec<Record>,
    /// How many of `records` are merged already.
    taken: usize,
}

impl Queue {
    pub fn sorted(records: Vec<Record>) -> Self {
        let mut queue = Self { records, taken: 0 };
        queue.sort();
        queue
    }

    pub fn waiting(&self) -> &[Record] {
        &self.records[self.taken..]
    }

    pub fn forget_taken(&mut self) {
        self.records.drain(..std::mem::take(&mut self.taken));
    }

    pub fn is_sorted(&self) -> bool {
        self.waiting().is_sorted_by_key(|record| record.ts)
    }

    pub fn sort(&mut self) {
        if !self.is_sorted() {
            self.records[self.taken..].sort_by_key(|record| record.ts);
        }
    }
}

#[derive(Default)]
pub struct Merger {
    /// The queue that gave the last record.
    running: Option<usize>,
    /// The last merge stopped early, so records that it could have taken still wait.
    pub is_behind: bool,
}

impl Merger {
    /// Moves records up to and including the time `last` to `out`, and stops early once `out` has
    /// `most`. Every call must list the same queues in the same order.
    pub fn merge(
        &mut self,
        queues: &mut [&mut Queue],
        last: i64,
        most: usize,
        out: &mut Vec<Record>,
    ) {
        let mut rests: Vec<&[Record]> = queues.iter().map(|queue| queue.waiting()).collect();
        // Latest first. Few CPUs are busy at a time, so a head rarely moves far from the end.
        let mut heads: Vec<(i64, usize)> = rests
            .iter()
            .enumerate()
            .filter_map(|(index, rest)| Some((rest.first()?.ts, index)))
            .collect();
        heads.sort_unstable_by(|a, b| b.cmp(a));
        if let Some(at) = heads.iter().position(|&(_, index)| Some(index) == self.running)
            && heads[at].0 == heads[heads.len() - 1].0
        {
            heads[at..].rotate_left(1);
        }
        while out.len() < most
            && let Some((_, index)) = heads.pop_if(|&mut (ts, _)| ts <= last)
        {
            self.running = Some(index);
            let limit = heads.last().map_or(last, |&(ts, _)| ts.min(last));
            let rest = &mut rests[index];
            while let [record, later @ ..] = *rest {
                if record.ts > limit || out.len() == most {
                    insert(&mut heads, (record.ts, index));
                    break;
                }
                out.push(*record);
                *rest = later;
            }
        }
        self.is_behind = out.len() >= most;
        let left: Vec<usize> = rests.iter().map(|rest| rest.len()).collect();
        for (queue, left) in queues.iter_mut().zip(left) {
            queue.taken = queue.records.len() - left;
        }
    }
}

#[inline]
fn insert(heads: &mut Vec<(i64, usize)>, head: (i64, usize)) {
    let mut at = heads.len();
    heads.push(head);
    while at > 0 && heads[at - 1] < head {
        heads[at] = heads[at - 1];
        at -= 1;
    }
    heads[at] = head;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::Event;

    /// The queue of each record in turn, when merging pauses at `pause` and after `most` records.
    fn order(times: &[&[i64]], pause: i64, most: usize) -> Vec<u32> {
        let record = |tid, ts| Record { ts, tid, cpu: 0, member: 0, event: Event::Ignored };
        let queue = |(times, tid): (&&[i64], u32)| {
            Queue::sorted(times.iter().map(|&ts| record(tid, ts)).collect())
        };
        let mut queues: Vec<_> = times.iter().zip(0..).map(queue).collect();
        let (mut merger, mut out) = (Merger::default(), Vec::new());
        for (last, most) in [(pause, most), (i64::MAX, usize::MAX)] {
            merger.merge(&mut queues.iter_mut().collect::<Vec<_>>(), last, most, &mut out);
        }
        out.iter().map(|record| record.tid).collect()
    }

    #[test]
    fn the_running_queue_wins_a_tie_wherever_merging_pauses() {
        for (pause, most) in (0..7).flat_map(|pause| (0..7).map(move |most| (pause, most))) {
            assert_eq!(order(&[&[3, 5], &[3, 5], &[3, 1]], pause, most), [2, 2, 0, 1, 1, 0]);
        }
    }
}
