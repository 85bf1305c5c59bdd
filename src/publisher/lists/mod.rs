//! The active lists of a sparse publisher.
//!
//! A rank's own cells are listed while they are copied, which saves a pass over the layer. Borders are cut
//! out of those lists, and slotted into the neighbours'. Ghosts that arrive whole are listed afterwards.

mod borders;

use crate::error::{ensure, Result};
use crate::kernels::active::{Active, Scanner};
use crate::kernels::Workers;
use crate::plan::{Plan, Run};
use crate::size;
use crate::transport::Memory;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::slice::{from_raw_parts, from_raw_parts_mut};
use std::sync::Arc;

const WHAT: &str = "the active lists";

/// After a layer has had a -0.0, so many listings do not try to tell it from 0.0.
const WARY_LISTINGS: u32 = 64;

/// Lists are searched so many entries at a time.
const STRIDE: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Complete,
    /// The own cells are listed, and so many of the level's ghosts.
    Partial {
        ghosts: usize,
    },
    Unknown,
}

/// What the levels have in common.
struct Common {
    /// Cells in a batch element, and so the room for its list.
    len: usize,
    /// The cells of a batch element that an exchange writes, and the others. Both ascend.
    ghosts: Vec<Run>,
    own: Vec<Run>,
    ghost_count: usize,
    traits: borders::Traits,
    /// The checking mode overwrites ghosts after they have been cleared.
    poisons: bool,
    wary: Cell<u32>,
    ghost_entries: RefCell<Vec<Active>>,
    _levels: Arc<Memory>,
    entries: Memory,
    /// For each level and batch element, the length so far.
    lens: Vec<Cell<usize>>,
    /// The same for users: -1 while the lists are not complete, as in PetaVision.
    counts: Vec<Cell<i64>>,
}

/// The lists of one level: one for each batch element.
pub struct Lists {
    common: Rc<Common>,
    cells: *mut f32,
    rooms: *mut Active,
    state: Cell<State>,
    /// Its part of the common lengths and counts.
    elements: Range<usize>,
    /// Every own cell that the lists leave out is 0.0, and not -0.0.
    exact: Cell<bool>,
    ghosts_are_zero: Cell<bool>,
}

/// Where the levels are, each of `len` floats.
pub struct Levels<'a> {
    pub memory: &'a Arc<Memory>,
    pub count: usize,
    pub bytes_apart: usize,
    pub len: usize,
    pub batch: usize,
}

/// The lists of all levels.
pub struct AllLists(Vec<Lists>);

impl AllLists {
    pub fn new(levels: Levels, plan: &Plan, rank: usize, poisons: bool) -> Result<Self> {
        let (len, elements) =
            (levels.len / levels.batch, size::product(WHAT, &[levels.count, levels.batch])?);
        let entries =
            Memory::heap(WHAT, size::product(WHAT, &[levels.count, levels.len, size_of::<Active>()])?)?;
        let ghosts = written_runs(plan, len)?;
        let starts = std::iter::once(0).chain(ghosts.iter().map(|run| run.range().end));
        let ends = ghosts.iter().map(|run| run.start).chain([len]);
        let own = starts.zip(ends).map(|(start, end)| Run { start, len: end - start });
        let ghosts_each: usize = ghosts.iter().map(|run| run.len).sum();
        let common = Rc::new(Common {
            len,
            own: size::collect(WHAT, own)?,
            ghosts,
            ghost_count: ghosts_each * levels.batch,
            traits: borders::Traits::of(plan, rank),
            poisons,
            wary: Cell::new(0),
            ghost_entries: RefCell::new(size::filled(WHAT, Active::default(), ghosts_each)?),
            _levels: levels.memory.clone(),
            entries,
            lens: size::filled(WHAT, Cell::new(0), elements)?,
            counts: size::filled(WHAT, Cell::new(0), elements)?,
        });
        let lists = |slot: usize| Lists {
            cells: levels.memory.start().wrapping_add(slot * levels.bytes_apart).cast(),
            rooms: common.entries.start().cast::<Active>().wrapping_add(slot * levels.len),
            common: common.clone(),
            state: Cell::new(State::Complete),
            elements: slot * levels.batch..(slot + 1) * levels.batch,
            exact: Cell::new(false),
            ghosts_are_zero: Cell::new(false),
        };
        size::collect(WHAT, (0..levels.count).map(lists)).map(Self)
    }

    #[inline]
    pub fn of(&self, slot: usize) -> &Lists {
        &self.0[slot]
    }
}

impl Lists {
    #[inline]
    fn lens(&self) -> &[Cell<usize>] {
        &self.common.lens[self.elements.clone()]
    }

    #[inline]
    fn counts(&self) -> &[Cell<i64>] {
        &self.common.counts[self.elements.clone()]
    }

    /// Refuses batch elements whose cells an entry cannot number.
    pub fn check_len(len: usize) -> Result<()> {
        ensure!(len <= 1 << 32, Argument, "a sparse batch element has {len} cells, above the limit of 2^32");
        Ok(())
    }

    /// A batch element's cells, and the room for its list.
    ///
    /// # Safety
    /// Nothing else may use either meanwhile. Neighbours never do: these levels are private.
    unsafe fn element<'a>(&self, element: usize) -> (&'a mut [f32], &'a mut [Active]) {
        assert!(element < self.lens().len());
        let len = self.common.len;
        (
            from_raw_parts_mut(self.cells.add(element * len), len),
            from_raw_parts_mut(self.rooms.add(element * len), len),
        )
    }

    /// The list so far. The publisher changes it only while it is borrowed exclusively.
    pub fn list(&self, element: usize) -> &[Active] {
        let len = self.lens()[element].get();
        // SAFETY: the entries are zeroed at first and aligned, and a length never exceeds the room.
        unsafe { from_raw_parts(self.rooms.add(element * self.common.len), len) }
    }

    pub fn addresses(&self) -> (*const i64, *const Active) {
        (self.counts().as_ptr().cast(), self.rooms)
    }

    pub fn is_complete(&self) -> bool {
        self.state.get() == State::Complete
    }

    /// The level's cells may have changed.
    pub fn forget(&self) {
        self.state.set(State::Unknown);
        self.counts().iter().for_each(|count| count.set(-1));
        self.exact.set(false);
        self.ghosts_are_zero.set(false);
    }

    /// Lists the own cells, while copying them from `activity` if there is one. An exchange must follow, and
    /// brings the rest. Workers take whole batch elements.
    ///
    /// # Safety
    /// Nothing else may use the level or its lists meanwhile.
    pub unsafe fn start(&self, activity: Option<&[f32]>, workers: &Workers) {
        self.forget();
        let Common { len, own, ghosts, traits, wary, .. } = &*self.common;
        let tries_exact = traits.sends_lists && wary.get() == 0;
        let scanner = if tries_exact { Scanner::of_all_bits() } else { Scanner::fastest() };
        let list_element = |element: usize| {
            let ((cells, room), mut count) = (self.element(element), 0);
            for (at, run) in own.iter().enumerate() {
                let (level, room) = (&mut cells[run.range()], &mut room[count..]);
                count += match activity {
                    Some(activity) => {
                        scanner.scan(&activity[element * len..][run.range()], Some(level), run.start, room)
                    }
                    None => scanner.scan(level, None, run.start, room),
                };
                // On the way, this costs nothing: it keeps the stream of stores unbroken.
                if let Some(gap) = ghosts.get(at).filter(|_| traits.sends_lists) {
                    cells[gap.range()].fill(0.0);
                }
            }
            self.lens()[element].set(count);
        };
        // Each batch element has its own cells, room and length, and is in one share only.
        let batch = self.lens().len();
        workers.run(batch * len * size_of::<f32>(), |share| share.range(batch).for_each(list_element));

        self.exact.set(tries_exact && !self.drop_negative_zeros());
        wary.set(if tries_exact && !self.exact.get() { WARY_LISTINGS } else { wary.get().saturating_sub(1) });
        self.ghosts_are_zero.set(traits.sends_lists && !self.common.poisons);
        self.state.set(State::Partial { ghosts: 0 });
    }

    /// Tells whether there were any.
    unsafe fn drop_negative_zeros(&self) -> bool {
        let is_zero = |entry: &Active| entry.value.to_bits() == (-0.0f32).to_bits();
        let mut found = false;
        for (element, len) in self.lens().iter().enumerate() {
            if self.list(element).iter().fold(false, |any, entry| any | is_zero(entry)) {
                let (room, mut kept) = (self.element(element).1, 0);
                for at in 0..len.get() {
                    room[kept] = room[at];
                    kept += usize::from(!is_zero(&room[at]));
                }
                len.set(kept);
                found = true;
            }
        }
        found
    }

    /// Completes the lists once the level's exchange has ended.
    ///
    /// # Safety
    /// See [`Self::start`].
    #[inline(never)]
    pub unsafe fn complete(&self) {
        let state = self.state.replace(State::Complete);
        for element in (0..self.lens().len()).take_while(|_| state != State::Complete) {
            match state {
                State::Partial { ghosts } if ghosts == self.common.ghost_count => {}
                State::Partial { ghosts: 0 } => self.add_ghosts(element),
                _ => {
                    let (cells, room) = self.element(element);
                    self.lens()[element].set(Scanner::fastest().scan(cells, None, 0, room));
                }
            }
            self.counts()[element].set(self.lens()[element].get() as i64);
        }
    }

    unsafe fn add_ghosts(&self, element: usize) {
        let (scanner, cells) = (Scanner::fastest(), self.element(element).0);
        let (mut entries, mut count) = (self.common.ghost_entries.borrow_mut(), 0);
        for run in &self.common.ghosts {
            count += scanner.scan(&cells[run.range()], None, run.start, &mut entries[count..]);
        }
        self.merge(element, &entries[..count], 0);
    }

    /// Slots in ascending entries that are numbered from `first`. It works from the back, so that each entry
    /// moves once.
    unsafe fn merge(&self, element: usize, mut more: &[Active], first: u32) {
        let (room, mut len) = (self.element(element).1, self.lens()[element].get());
        self.lens()[element].set(len + more.len());
        while let Some(last) = more.last() {
            let before = len - leading(room[..len].rchunks(STRIDE), |entry| entry.index > last.index - first);
            room.copy_within(before..len, before + more.len());
            let lowest = before.checked_sub(1).map_or(0, |at| room[at].index);
            while let Some((entry, rest)) =
                more.split_last().filter(|(entry, _)| entry.index - first >= lowest)
            {
                room[before + rest.len()] = Active { index: entry.index - first, value: entry.value };
                more = rest;
            }
            len = before;
        }
    }

    /// Takes on the complete lists of another level.
    ///
    /// # Safety
    /// See [`Self::start`].
    pub unsafe fn copy_from(&self, other: &Self) {
        assert!(!std::ptr::eq(self, other));
        for element in 0..self.lens().len() {
            let list = other.list(element);
            self.element(element).1[..list.len()].copy_from_slice(list);
            self.lens()[element].set(list.len());
            self.counts()[element].set(list.len() as i64);
        }
        self.state.set(State::Complete);
    }
}

/// How many entries are `passed`, when those all come first. The answer is usually near, and so is found
/// sooner than by bisection.
#[inline(always)]
fn leading<'a>(chunks: impl Iterator<Item = &'a [Active]>, passed: impl Fn(&Active) -> bool) -> usize {
    let mut count = 0;
    for chunk in chunks {
        if !(passed(&chunk[0]) && passed(&chunk[chunk.len() - 1])) {
            let all = |chunk: &[Active]| chunk.iter().filter(|entry| passed(entry)).count();
            // A length that is known spares the loop.
            return count + if chunk.len() == STRIDE { all(&chunk[..STRIDE]) } else { all(chunk) };
        }
        count += chunk.len();
    }
    count
}

/// The cells below `len` that `plan` writes, as ascending runs that do not touch.
fn written_runs(plan: &Plan, len: usize) -> Result<Vec<Run>> {
    let selections =
        plan.peers.iter().map(|peer| &peer.receive).chain(plan.fills.iter().map(|fill| &fill.cells));
    let mut runs = Vec::new();
    // The batch is the outermost loop of every box, so the first element's rows come first.
    for block in selections.flat_map(|selection| selection.blocks()) {
        for start in (0..block.rows()).map(|row| block.row(row).0).take_while(|&start| start < len) {
            size::push(WHAT, &mut runs, Run { start, len: block.run.min(len - start) })?;
        }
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
