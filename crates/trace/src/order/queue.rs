//! One source's records in time order, kept in the buffers that they were decoded into.

use std::collections::VecDeque;

use crate::record::Record;

/// Fewer records than this join the last buffer, since merging pauses at the end of each.
const WORTH_A_BUFFER: usize = 128;

#[derive(Default)]
pub struct Queue {
    /// In file order. The next merge takes them in.
    pub incoming: Vec<Record>,
    /// None is empty, and each goes on where the one before it ends.
    buffers: VecDeque<Vec<Record>>,
    /// How many records of the first buffer are merged already.
    taken: usize,
    spare: Vec<Vec<Record>>,
}

impl Queue {
    pub fn of(incoming: Vec<Record>) -> Self {
        Self { incoming, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.incoming.len() + self.buffers.iter().map(Vec::len).sum::<usize>() - self.taken
    }

    /// The earliest records. More may follow them.
    pub fn front(&self) -> &[Record] {
        self.buffers.front().map_or(&[], |first| &first[self.taken..])
    }

    /// Drops all of [`Self::front`] but so many.
    pub fn keep_of_front(&mut self, left: usize) {
        self.taken += self.front().len() - left;
        if let Some(mut used) = self.buffers.pop_front_if(|_| left == 0) {
            used.clear();
            self.spare.push(used);
            self.taken = 0;
        }
    }

    pub fn take_in(&mut self) {
        let Some(first) = self.incoming.first() else { return };
        let latest = self.buffers.back().and_then(|last| last.last());
        let is_in_order = latest.is_none_or(|latest| latest.ts <= first.ts)
            && self.incoming.is_sorted_by_key(|record| record.ts);
        match self.buffers.back_mut() {
            Some(last) if self.incoming.len() < WORTH_A_BUFFER => last.append(&mut self.incoming),
            _ => {
                let empty = self.spare.pop().unwrap_or_default();
                self.buffers.push_back(std::mem::replace(&mut self.incoming, empty));
            }
        }
        if !is_in_order {
            self.sort();
        }
    }

    fn sort(&mut self) {
        let Some(mut all) = self.buffers.pop_front() else { return };
        all.drain(..std::mem::take(&mut self.taken));
        all.extend(self.buffers.drain(..).flatten());
        all.sort_by_key(|record| record.ts);
        self.buffers.push_back(all);
    }
}
