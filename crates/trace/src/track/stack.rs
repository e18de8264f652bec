//! The slices that are open on one track. Depth and parent are fixed when a slice begins.
//!
//! An end closes the topmost open slice, whoever began it, unless it asks for a name or category.
//! A finished slice stays on the stack while open ones lie above it; the next later event cuts
//! those to its end. An instant stays for its own moment, and is the parent of others then.

use crate::{LossKind, Losses, NameId, Ns, SliceId, Slices, limits};

#[derive(Default)]
pub struct Stack {
    entries: Vec<Entry>,
    /// How many entries have an end. Nearly always 0, and then nothing needs tidying.
    finished: usize,
}

struct Entry {
    id: SliceId,
    name: NameId,
    category: Option<NameId>,
    end: Option<Ns>,
}

/// A stack with the table that it fills.
pub struct Track<'a> {
    pub stack: &'a mut Stack,
    pub slices: &'a mut Slices,
    pub losses: &'a mut Losses,
}

impl Stack {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}

impl Track<'_> {
    #[inline]
    pub fn begin(&mut self, ts: Ns, name: NameId, category: Option<NameId>) -> SliceId {
        if self.stack.finished > 0 {
            self.tidy(ts, false);
        }
        self.push(ts, name, category, None)
    }

    pub fn instant(&mut self, ts: Ns, name: NameId) -> SliceId {
        self.tidy(ts, true);
        let id = self.push(ts, name, None, Some(ts));
        self.slices.end(id, ts);
        id
    }

    #[inline(always)]
    pub fn end(&mut self, ts: Ns, name: Option<NameId>, category: Option<NameId>) {
        if self.stack.finished > 0 {
            self.tidy(ts, false);
        }
        let entries = &mut self.stack.entries;
        let matches = |entry: &Entry| {
            entry.end.is_none()
                && name.is_none_or(|name| name == entry.name)
                && (category.is_none() || category == entry.category)
        };
        let Some(index) = entries.iter().rposition(matches) else {
            return self.losses.note(LossKind::EndWithoutBegin);
        };
        self.slices.end(entries[index].id, ts);
        if index + 1 == entries.len() {
            entries.pop();
        } else {
            entries[index].end = Some(ts);
            self.stack.finished += 1;
        }
    }

    #[inline(always)]
    fn push(&mut self, ts: Ns, name: NameId, category: Option<NameId>, end: Option<Ns>) -> SliceId {
        let entries = &mut self.stack.entries;
        if entries.len() == limits::SLICE_DEPTH {
            self.losses.note(LossKind::SliceTooDeep);
            return self.slices.begin(ts, name, 0, None);
        }
        let id =
            self.slices.begin(ts, name, entries.len() as u16, entries.last().map(|entry| entry.id));
        entries.push(Entry { id, name, category, end });
        self.stack.finished += usize::from(end.is_some());
        id
    }

    /// Takes off what is over by `now`.
    fn tidy(&mut self, now: Ns, for_instant: bool) {
        let entries = &mut self.stack.entries;
        while self.stack.finished > 0 {
            let topmost = entries
                .iter()
                .enumerate()
                .rev()
                .find_map(|(index, entry)| Some((index, entry.end?)));
            let Some((index, end)) = topmost else { return };
            let has_open_children = index + 1 < entries.len();
            let is_parent_of_instant = for_instant && self.slices.get(entries[index].id).ts == now;
            if end >= now && (has_open_children || is_parent_of_instant) {
                return;
            }
            entries.drain(index..).skip(1).for_each(|child| self.slices.end(child.id, end));
            self.stack.finished -= 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const A: NameId = NameId::from_index(0);
    const B: NameId = NameId::from_index(1);

    /// The duration and depth of each slice.
    fn play(events: impl FnOnce(&mut Track)) -> Vec<(Option<i64>, u16)> {
        let mut slices = Slices::default();
        events(&mut Track {
            stack: &mut Stack::default(),
            slices: &mut slices,
            losses: &mut Losses::default(),
        });
        slices.iter().map(|slice| (slice.dur.map(|dur| dur.0), slice.depth)).collect()
    }

    #[test]
    fn a_named_end_cuts_open_children_at_the_next_event() {
        let slices = play(|track| {
            track.begin(Ns(0), A, None);
            track.begin(Ns(2), B, None);
            track.end(Ns(5), Some(A), None);
            track.begin(Ns(9), B, None);
        });
        assert_eq!(slices, [(Some(5), 0), (Some(3), 1), (None, 0)]);
    }

    #[test]
    fn instants_nest_only_in_their_own_moment() {
        let slices = play(|track| {
            for ts in [1, 1, 2] {
                track.instant(Ns(ts), A);
            }
            track.begin(Ns(2), B, None);
        });
        assert_eq!(slices, [(Some(0), 0), (Some(0), 1), (Some(0), 0), (None, 0)]);
    }

    #[test]
    fn a_slice_past_the_depth_limit_stays_open_and_its_end_closes_another() {
        let slices = play(|track| {
            for _ in 0..=limits::SLICE_DEPTH {
                track.begin(Ns(0), A, None);
            }
            track.end(Ns(4), None, None);
        });
        assert_eq!(slices[limits::SLICE_DEPTH - 1..], [(Some(4), 511), (None, 0)]);
    }
}
