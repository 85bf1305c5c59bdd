//! Turns selections into inner loops, whatever is done to the elements.

use super::prefetch;
use crate::plan::{Block, Dim, Selection};
use std::ops::Range;

/// The addresses that an inner loop visits.
pub trait Visits: Copy {
    /// Calls `visit(to, from)` for each pair.
    fn each(self, visit: impl Fn(*mut u8, *const u8));
}

/// What is done to `bytes` bytes at each pair of addresses.
pub trait Action: Copy {
    /// # Safety
    /// Every pair must be valid for `bytes` bytes.
    unsafe fn apply(self, visits: impl Visits, bytes: usize);

    /// The same for so many rows and columns of the source, which become the target's columns and rows. `apart` is the
    /// distance between rows, to and from. It tells whether it has done so.
    ///
    /// # Safety
    /// As above.
    unsafe fn turn(self, _first: Once, _counts: [usize; 2], _apart: [isize; 2], _bytes: usize) -> bool {
        false
    }
}

/// A single pair: to, from.
#[derive(Clone, Copy)]
pub struct Once(pub *mut u8, pub *const u8);

impl Visits for Once {
    #[inline(always)]
    fn each(self, visit: impl Fn(*mut u8, *const u8)) {
        visit(self.0, self.1);
    }
}

/// One loop, with its steps in bytes.
#[derive(Clone, Copy)]
struct Steps {
    to: isize,
    from: isize,
    count: usize,
}

impl Steps {
    #[inline(always)]
    fn each(self, Once(mut to, mut from): Once, visit: impl Fn(*mut u8, *const u8)) {
        for _ in 0..self.count {
            visit(to, from);
            (to, from) = (to.wrapping_offset(self.to), from.wrapping_offset(self.from));
        }
    }
}

/// Rows at even distances.
#[derive(Clone, Copy)]
struct Rows(Once, Steps);

impl Visits for Rows {
    #[inline(always)]
    fn each(self, visit: impl Fn(*mut u8, *const u8)) {
        self.1.each(self.0, visit);
    }
}

/// Planes of them at even distances.
#[derive(Clone, Copy)]
pub struct Planes(Rows, Steps);

impl Visits for Planes {
    #[inline(always)]
    fn each(self, visit: impl Fn(*mut u8, *const u8)) {
        let Self(Rows(first, rows), planes) = self;
        planes.each(
            first,
            #[inline(always)]
            |to, from| rows.each(Once(to, from), &visit),
        );
    }
}

/// Rows that each have a twin.
#[derive(Clone, Copy)]
struct Pairs(Rows, Steps);

impl Visits for Pairs {
    #[inline(always)]
    fn each(self, visit: impl Fn(*mut u8, *const u8)) {
        self.0.each(
            #[inline(always)]
            |to, from| {
                visit(to, from);
                visit(to.wrapping_offset(self.1.to), from.wrapping_offset(self.1.from));
            },
        );
    }
}

/// Short rows that lie far apart. The processor does not foresee them, and would wait for a few at a time.
#[derive(Clone, Copy)]
struct Foreseen<V>(V, Steps);

/// How many rows ahead they are fetched.
const AHEAD: isize = 16;
const FAR_APART: isize = 512;

/// Blocks take the steps of a common loop together if those are so many bytes long.
const LARGE_STEP: isize = 64 << 10;

impl<V: Visits> Visits for Foreseen<V> {
    #[inline(always)]
    fn each(self, visit: impl Fn(*mut u8, *const u8)) {
        self.0.each(
            #[inline(always)]
            |to, from| {
                prefetch::for_writing(to.wrapping_offset(AHEAD * self.1.to), 1);
                prefetch::for_reading(from.wrapping_offset(AHEAD * self.1.from), 1);
                visit(to, from);
            },
        );
    }
}

/// Listed elements of an array, paired with consecutive ones of a message.
#[derive(Clone, Copy)]
struct Listed<'a, const INTO_ARRAY: bool> {
    to: *mut u8,
    from: *const u8,
    indexes: &'a [u32],
    size: usize,
}

impl<const INTO_ARRAY: bool> Visits for Listed<'_, INTO_ARRAY> {
    #[inline(always)]
    fn each(self, visit: impl Fn(*mut u8, *const u8)) {
        for (position, &index) in self.indexes.iter().enumerate() {
            let (to, from) = if INTO_ARRAY { (index as usize, position) } else { (position, index as usize) };
            visit(self.to.wrapping_add(to * self.size), self.from.wrapping_add(from * self.size));
        }
    }
}

/// Applies `action` along `block`, or with `BACKWARDS` from its `to` side to its `from` side.
///
/// # Safety
/// See the module above.
#[inline]
pub unsafe fn block<const BACKWARDS: bool>(
    action: impl Action,
    block: &Block,
    to: *mut u8,
    from: *const u8,
    size: usize,
) {
    let first = first_visit::<BACKWARDS>([block.to, block.from], to, from, size);
    nest::<BACKWARDS>(action, first, &block.dims, size, block.run * size);
}

/// `starts` count in elements, and are those of a block's `to` side and its `from` side.
#[inline(always)]
fn first_visit<const BACKWARDS: bool>(starts: [usize; 2], to: *mut u8, from: *const u8, size: usize) -> Once {
    let [to_start, from_start] = if BACKWARDS { [starts[1], starts[0]] } else { starts };
    Once(to.wrapping_add(to_start * size), from.wrapping_add(from_start * size))
}

/// The same for several blocks. Where they have one outermost loop in common, such as a batch, they take each of its
/// steps together, while the lines that they share are in the cache.
///
/// # Safety
/// See the module above.
#[inline]
pub unsafe fn blocks<const BACKWARDS: bool>(
    action: impl Action,
    blocks: &[Block],
    to: *mut u8,
    from: *const u8,
    size: usize,
) {
    let Some(count) = common_steps(blocks, size) else {
        return blocks.iter().for_each(|one| block::<BACKWARDS>(action, one, to, from, size));
    };
    for step in 0..count as isize {
        for (one, (outer, inner)) in blocks.iter().filter_map(|one| Some((one, one.dims.split_last()?))) {
            let starts = [(one.to, outer.to), (one.from, outer.from)]
                .map(|(start, apart)| start.wrapping_add_signed(step * apart));
            let first = first_visit::<BACKWARDS>(starts, to, from, size);
            nest::<BACKWARDS>(action, first, inner, size, one.run * size);
        }
    }
}

/// How many steps the blocks' common loop has, if each of those is a large part of the `from` side that no other meets.
#[inline(always)]
fn common_steps(blocks: &[Block], size: usize) -> Option<usize> {
    let [first, _, ..] = blocks else { return None };
    let outer = first.dims.last().filter(|outer| outer.from * size as isize >= LARGE_STEP)?;
    let shares_it = |one: &Block| {
        let Some((last, inner)) = one.dims.split_last() else { return false };
        let reach = |side: fn(isize, isize) -> isize| {
            inner.iter().map(|dim| side(0, dim.from * (dim.count as isize - 1))).sum::<isize>()
        };
        let [low, high] =
            [reach(isize::min), reach(isize::max) + one.run as isize].map(|reach| one.from as isize + reach);
        (last.count, last.from) == (outer.count, outer.from) && 0 <= low && high <= outer.from
    };
    blocks.iter().all(shares_it).then_some(outer.count)
}

unsafe fn nest<const BACKWARDS: bool>(
    action: impl Action,
    first: Once,
    dims: &[Dim],
    size: usize,
    bytes: usize,
) {
    let steps = |dim: &Dim| {
        let (to, from) = if BACKWARDS { (dim.from, dim.to) } else { (dim.to, dim.from) };
        Steps { to: to * size as isize, from: from * size as isize, count: dim.count }
    };
    let are_thin = |rows: Steps| bytes <= 64 && rows.to.abs().max(rows.from.abs()) >= FAR_APART;
    match dims {
        [] => action.apply(first, bytes),
        [rows] => match steps(rows) {
            rows if are_thin(rows) => action.apply(Foreseen(Rows(first, rows), rows), bytes),
            rows => action.apply(Rows(first, rows), bytes),
        },
        [twins, rows] if twins.count == 2 => match (steps(twins), steps(rows)) {
            (twins, rows) if are_thin(rows) => {
                action.apply(Foreseen(Pairs(Rows(first, rows), twins), rows), bytes)
            }
            (twins, rows) => action.apply(Pairs(Rows(first, rows), twins), bytes),
        },
        [rows, planes] if !are_thin(steps(rows)) => {
            action.apply(Planes(Rows(first, steps(rows)), steps(planes)), bytes)
        }
        [inner @ .., outer] => {
            steps(outer).each(first, |to, from| nest::<BACKWARDS>(action, Once(to, from), inner, size, bytes))
        }
    }
}

/// A block that counts in bytes, with where its source and its target start.
pub type Placed<'a> = (&'a Block, [*mut u8; 2]);

/// Applies `action` along many blocks. Finding the best loop would take longer than a small one, so those all go to
/// `directly`, which is inlined.
///
/// # Safety
/// See the module above.
#[inline(always)]
pub unsafe fn many(action: impl Action, blocks: &[Placed], directly: impl Fn(Planes, usize)) {
    const ONCE: Dim = Dim { count: 1, from: 0, to: 0 };
    for &(placed, [from, to]) in blocks {
        let [rows, planes] = [0, 1].map(|at| placed.dims.get(at).unwrap_or(&ONCE));
        if placed.dims.len() > 2 || (rows.count > 2 * AHEAD as usize && placed.run <= 64) {
            match placed.crossing() {
                Some(across) => transposed(action, placed, across, Once(to, from)),
                None => block::<false>(action, placed, to, from, 1),
            }
            continue;
        }
        let first = Once(to.wrapping_add(placed.to), from.wrapping_add(placed.from));
        let [rows, planes] = [rows, planes].map(|&Dim { count, from, to }| Steps { to, from, count });
        directly(Planes(Rows(first, rows), planes), placed.run);
    }
}

/// Goes through a block in patches whose rows stay in the nearest cache, even if they are a power of two apart.
#[inline(never)]
unsafe fn transposed(action: impl Action, block: &Block, across: usize, Once(to, from): Once) {
    const COLUMNS: usize = 32;
    let mut outer = block.clone();
    let (columns, rows) = (outer.dims.remove(across), outer.dims.remove(0));
    let height = if rows.from.abs() < 4096 { 32 } else { 8 };
    let some = |Dim { count, from, to }: Dim, first: usize, most: usize| Steps {
        to,
        from,
        count: most.min(count - first),
    };
    for (from_start, to_start) in (0..outer.rows()).map(|plane| outer.row(plane)) {
        for column in (0..columns.count).step_by(COLUMNS) {
            for row in (0..rows.count).step_by(height) {
                let [to_offset, from_offset] = [(rows.to, columns.to), (rows.from, columns.from)]
                    .map(|(down, along)| row as isize * down + column as isize * along);
                let first = Once(
                    to.wrapping_add(to_start).wrapping_offset(to_offset),
                    from.wrapping_add(from_start).wrapping_offset(from_offset),
                );
                let (rows, columns) = (some(rows, row, height), some(columns, column, COLUMNS));
                if !action.turn(first, [rows.count, columns.count], [columns.to, rows.from], block.run) {
                    action.apply(Planes(Rows(first, rows), columns), block.run);
                }
            }
        }
    }
}

/// Applies `action` from an array to a message, or with `INTO_ARRAY` from a message to an array.
///
/// # Safety
/// See the module above.
#[inline]
pub unsafe fn selection<const INTO_ARRAY: bool>(
    action: impl Action,
    selection: &Selection,
    to: *mut u8,
    from: *const u8,
    size: usize,
) {
    blocks::<INTO_ARRAY>(action, selection.blocks(), to, from, size);
    let mut position = 0;
    for run in selection.runs() {
        let (to_start, from_start) = if INTO_ARRAY { (run.start, position) } else { (position, run.start) };
        action.apply(
            Once(to.wrapping_add(to_start * size), from.wrapping_add(from_start * size)),
            run.len * size,
        );
        position += run.len;
    }
    if !selection.indexes().is_empty() {
        action.apply(Listed::<INTO_ARRAY> { to, from, indexes: selection.indexes(), size }, size);
    }
}

/// The same for a `part` of the selection, with which the message starts.
///
/// # Safety
/// See the module above.
pub unsafe fn part<const INTO_ARRAY: bool>(
    action: impl Action,
    selection: &Selection,
    part: Range<usize>,
    to: *mut u8,
    from: *const u8,
    size: usize,
) {
    if let Some(indexes) = selection.indexes().get(part.clone()) {
        return action.apply(Listed::<INTO_ARRAY> { to, from, indexes, size }, size);
    }
    let skipped = part.start * size;
    let (to, from) =
        if INTO_ARRAY { (to, from.wrapping_sub(skipped)) } else { (to.wrapping_sub(skipped), from) };
    for (run, position) in selection.runs_in(part.clone()) {
        let (to_start, from_start) = if INTO_ARRAY { (run.start, position) } else { (position, run.start) };
        action.apply(
            Once(to.wrapping_add(to_start * size), from.wrapping_add(from_start * size)),
            run.len * size,
        );
    }
    selection.boxes_in(part, |piece| block::<INTO_ARRAY>(action, piece, to, from, size));
}
