//! A thread for each tid. Nearly every event asks for one, so Android's tids index a table.

use foldhash::HashMap;

use crate::ThreadId;

/// Android's `pid_max` is 32,768. Larger tids, from desktops or damage, are hashed.
const INDEXED: usize = 1 << 15;

pub struct ByTid {
    indexed: Vec<Option<ThreadId>>,
    hashed: HashMap<u32, Option<ThreadId>>,
}

impl ByTid {
    pub fn new() -> Self {
        Self { indexed: vec![None; INDEXED], hashed: HashMap::default() }
    }

    #[inline]
    pub fn get(&self, tid: u32) -> Option<ThreadId> {
        *self.indexed.get(tid as usize).or_else(|| self.hashed.get(&tid))?
    }

    pub fn slot(&mut self, tid: u32) -> &mut Option<ThreadId> {
        self.indexed.get_mut(tid as usize).unwrap_or_else(|| self.hashed.entry(tid).or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_and_large_tids_behave_alike() {
        let (mut threads, id) = (ByTid::new(), ThreadId::from_index(3));
        for tid in [0, INDEXED as u32 - 1, INDEXED as u32, u32::MAX] {
            assert_eq!(threads.slot(tid).replace(id), None);
            assert_eq!(threads.get(tid), Some(id));
            threads.slot(tid).take();
            assert_eq!(threads.get(tid), None);
        }
    }
}
