//! The active lists of a sparse publisher.
//!
//! A rank's own cells are listed while they are copied, which saves a pass over the layer. The ghosts are
//! listed when they have arrived, and slotted in.

use crate::error::{ensure, Result};
use crate::kernels::active::{Active, Scanner};
use crate::kernels::Workers;
use crate::plan::{Plan, Run};
use crate::size;
use crate::transport::Memory;
use std::slice::from_raw_parts_mut;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Complete,
    /// The own cells are listed, and `own_counts` says how many there are.
    WithoutGhosts,
    Unknown,
}

pub struct Lists {
    scanner: Scanner,
    /// Cells in a batch element, and so the room for its list.
    len: usize,
    batch: usize,
    /// The cells of a batch element that an exchange writes, and the others. Both ascend.
    ghosts: Vec<Run>,
    own: Vec<Run>,
    entries: Memory,
    states: Vec<State>,
    /// For each slot and batch element. -1 while a list is not complete, as in PetaVision.
    counts: Vec<i64>,
    own_counts: Vec<usize>,
    ghost_entries: Vec<Active>,
    /// For each run of ghosts that has active cells, where its entries start.
    ghost_groups: Vec<usize>,
}

impl Lists {
    pub fn new(plan: &Plan, level_len: usize, batch: usize, slots: usize) -> Result<Self> {
        let len = level_len / batch;
        ensure!(len <= 1 << 32, Argument, "a sparse batch element has {len} cells, above the limit of 2^32");
        let lists = size::product("the active lists", &[slots, batch])?;
        let entries = Memory::heap(size::product("the active lists", &[lists, len, size_of::<Active>()])?)?;
        let ghosts = written_runs(plan, len)?;
        let starts = std::iter::once(0).chain(ghosts.iter().map(|run| run.range().end));
        let ends = ghosts.iter().map(|run| run.start).chain([len]);
        let own =
            starts.zip(ends).map(|(start, end)| Run { start, len: end - start }).filter(|run| run.len > 0);
        Ok(Self {
            scanner: Scanner::fastest(),
            len,
            batch,
            own: own.collect(),
            entries,
            states: size::filled(State::Complete, slots)?,
            counts: size::filled(0, lists)?,
            own_counts: size::filled(0, lists)?,
            ghost_entries: size::filled(Active::default(), ghosts.iter().map(|run| run.len).sum())?,
            ghost_groups: Vec::with_capacity(ghosts.len()),
            ghosts,
        })
    }

    fn room(&self, list: usize) -> *mut Active {
        self.entries.start().cast::<Active>().wrapping_add(list * self.len)
    }

    /// The room for a list. Callers hold one at a time, and only while they have `self` to themselves.
    fn room_mut<'a>(&mut self, list: usize) -> &'a mut [Active] {
        assert!(list < self.counts.len());
        // SAFETY: the entries are zeroed at first, aligned, and written by this module alone.
        unsafe { from_raw_parts_mut(self.room(list), self.len) }
    }

    pub fn list(&self, slot: usize, batch_element: usize) -> &[Active] {
        let count = self.counts[slot * self.batch..][..self.batch][batch_element].max(0) as usize;
        // SAFETY: as above, and a count never exceeds the room.
        unsafe { std::slice::from_raw_parts(self.room(slot * self.batch + batch_element), count) }
    }

    pub fn addresses(&self, slot: usize) -> (*const i64, *const Active) {
        (self.counts.as_ptr().wrapping_add(slot * self.batch), self.room(slot * self.batch))
    }

    pub fn is_complete(&self, slot: usize) -> bool {
        self.states[slot] == State::Complete
    }

    /// The slot's cells may have changed.
    pub fn forget(&mut self, slot: usize) {
        self.states[slot] = State::Unknown;
        self.counts[slot * self.batch..][..self.batch].fill(-1);
    }

    /// Lists the own cells of `activity` while copying them to `level`. The exchange brings the rest.
    /// Workers take whole batch elements.
    pub fn start(&mut self, slot: usize, activity: &[f32], level: &mut [f32], workers: &Workers) {
        self.forget(slot);
        let (level, counts) = (level[..self.batch * self.len].as_mut_ptr(), self.own_counts.as_mut_ptr());
        let list_element = |element: usize| {
            let (list, first, mut count) = (slot * self.batch + element, element * self.len, 0);
            // SAFETY: each batch element has its own cells, room and count, and is in one share only.
            let (level, entries) = unsafe {
                (
                    from_raw_parts_mut(level.add(first), self.len),
                    from_raw_parts_mut(self.room(list), self.len),
                )
            };
            for run in &self.own {
                let (cells, copy) = (&activity[first..][run.range()], &mut level[run.range()]);
                count += self.scanner.scan(cells, Some(copy), run.start, &mut entries[count..]);
            }
            // SAFETY: as above.
            unsafe { counts.add(list).write(count) };
        };
        // SAFETY: as above.
        unsafe { workers.run(size_of_val(activity), |share| share.range(self.batch).for_each(list_element)) };
        self.states[slot] = State::WithoutGhosts;
    }

    /// Completes the lists of a slot whose exchange has ended.
    #[inline]
    pub fn complete(&mut self, slot: usize, level: &[f32]) {
        let state = std::mem::replace(&mut self.states[slot], State::Complete);
        for element in (0..self.batch).take_while(|_| state != State::Complete) {
            let (list, cells) = (slot * self.batch + element, &level[element * self.len..][..self.len]);
            let entries = self.room_mut(list);
            self.counts[list] = match state {
                State::WithoutGhosts => self.add_ghosts(cells, entries, self.own_counts[list]),
                _ => self.scanner.scan(cells, None, 0, entries),
            } as i64;
        }
    }

    /// Merges from the back, so that each entry moves once. Returns the new count.
    fn add_ghosts(&mut self, cells: &[f32], entries: &mut [Active], mut own: usize) -> usize {
        let mut ghosts = 0;
        self.ghost_groups.clear();
        for run in &self.ghosts {
            let found =
                self.scanner.scan(&cells[run.range()], None, run.start, &mut self.ghost_entries[ghosts..]);
            if found > 0 {
                self.ghost_groups.push(ghosts);
                ghosts += found;
            }
        }
        let total = own + ghosts;
        for &first in self.ghost_groups.iter().rev() {
            let group = &self.ghost_entries[first..ghosts];
            let before = entries[..own].partition_point(|entry| entry.index < group[0].index);
            entries.copy_within(before..own, before + ghosts);
            entries[before + first..before + ghosts].copy_from_slice(group);
            (own, ghosts) = (before, first);
        }
        total
    }

    /// Gives slot `to` the complete lists of slot `from`.
    pub fn copy(&mut self, from: usize, to: usize) {
        assert_ne!(from, to);
        for element in 0..self.batch {
            let room = self.room_mut(to * self.batch + element);
            let list = self.list(from, element);
            room[..list.len()].copy_from_slice(list);
            self.counts[to * self.batch + element] = list.len() as i64;
        }
        self.states[to] = State::Complete;
    }
}

/// The cells below `len` that `plan` writes, as ascending runs that do not touch.
fn written_runs(plan: &Plan, len: usize) -> Result<Vec<Run>> {
    let selections =
        plan.peers.iter().map(|peer| &peer.receive).chain(plan.fills.iter().map(|fill| &fill.cells));
    let mut runs = Vec::new();
    for run in selections.flat_map(|selection| selection.each_run()).filter(|run| run.start < len) {
        size::reserve(&mut runs, 1)?;
        runs.push(Run { start: run.start, len: run.len.min(len - run.start) });
    }
    runs.sort_unstable_by_key(|run| run.start);
    runs.dedup_by(|next, last| {
        let touches = next.start <= last.range().end;
        if touches {
            last.len = last.len.max(next.range().end - last.start);
        }
        touches
    });
    Ok(runs)
}
