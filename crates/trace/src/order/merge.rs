//! Merges sorted queues, breaking ties as `trace_processor` does: the queue that is being
//! drained goes on, and otherwise the queue listed first has its turn.

use crate::record::Record;

#[derive(Default)]
pub struct Queue {
    /// In file order. The next merge takes them in.
    pub incoming: Vec<Record>,
    records: Vec<Record>,
    /// How many of `records` are merged already.
    taken: usize,
}

impl Queue {
    pub fn of(incoming: Vec<Record>) -> Self {
        Self { incoming, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.incoming.len() + self.records.len() - self.taken
    }

    fn take_in(&mut self) {
        if self.incoming.is_empty() {
            return;
        }
        self.records.drain(..std::mem::take(&mut self.taken));
        if self.records.is_empty() {
            std::mem::swap(&mut self.records, &mut self.incoming);
        }
        self.records.append(&mut self.incoming);
        // Sorting allocates even when there is nothing to do, which is nearly always.
        if !self.records.is_sorted_by_key(|record| record.ts) {
            self.records.sort_by_key(|record| record.ts);
        }
    }
}

#[derive(Default)]
pub struct Merger {
    /// In the order that decides ties.
    pub queues: Vec<Queue>,
    /// The queue that gave the last record.
    running: Option<usize>,
}

impl Merger {
    /// Moves records up to and including the time `last` to `out`, until that has `most`.
    pub fn merge(&mut self, last: i64, most: usize, out: &mut Vec<Record>) {
        self.queues.iter_mut().for_each(Queue::take_in);
        let mut rests: Vec<&[Record]> =
            self.queues.iter().map(|queue| &queue.records[queue.taken..]).collect();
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

        let left: Vec<usize> = rests.iter().map(|rest| rest.len()).collect();
        for (queue, left) in self.queues.iter_mut().zip(left) {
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
            Queue::of(times.iter().map(|&ts| record(tid, ts)).collect())
        };
        let queues = times.iter().zip(0..).map(queue).collect();
        let (mut merger, mut out) = (Merger { queues, running: None }, Vec::new());
        for (last, most) in [(pause, most), (i64::MAX, usize::MAX)] {
            merger.merge(last, most, &mut out);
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
