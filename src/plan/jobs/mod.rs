//! A plan's work as boxes for a device, whose threads all run at once. So no two jobs of a launch may write one
//! byte, and none may read what another writes. [`compose`] makes such jobs from those that must run in order.

mod compose;

pub use compose::compose;

use super::patches::{Patches, FROM, TO};
use super::selection::MAX_AXES;
use super::{Block, Run, Selection};
use crate::element::{Element, Op};
use crate::error::Result;
use crate::size;
use arrayvec::ArrayVec;

pub const JOBS: &str = "a memory space's tables";

/// How jobs number their arrays: the buffer of packed messages, the tables' constants, and then the call's.
pub const PACKED: u32 = 0;
pub const CONSTANTS: u32 = 1;
pub const FIRST_ARRAY: u32 = 2;

/// A box takes about as much of a table as so many listed offsets.
const BOX_COST: usize = 24;

pub type Loops<T> = ArrayVec<T, { MAX_AXES + 1 }>;

/// An array, and a byte in it.
pub type Spot = (u32, usize);

/// Where a job writes or reads, in bytes.
#[derive(Debug)]
pub struct End {
    pub array: u32,
    pub start: usize,
    pub strides: Loops<isize>,
    /// Unless it is empty, it has the offsets of the outermost loop.
    pub list: Vec<usize>,
    pub negates: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    Replace,
    /// The terms are combined into the target in order.
    Combine(Op),
    /// The first term replaces the target, and the others are combined into it.
    Restart(Op),
    /// The target changes its sign. Only [`compose`] takes this.
    Negate,
}

/// `run` bytes, repeated along loops from the innermost.
#[derive(Debug)]
pub struct Job {
    /// That of the arrays. A run may have some of an element's numbers, or many elements.
    pub element: Element,
    pub effect: Effect,
    pub run: usize,
    pub counts: Loops<usize>,
    /// The target, and then the terms.
    pub ends: Vec<End>,
}

impl End {
    fn new((array, start): Spot, strides: impl IntoIterator<Item = isize>) -> Self {
        Self { array, start, strides: strides.into_iter().collect(), list: Vec::new(), negates: false }
    }

    /// Its start, strides and offsets. What divides them all, and the run, can serve as a unit.
    pub fn lengths(&self) -> impl Iterator<Item = usize> + '_ {
        let strides = self.strides.iter().map(|stride| stride.unsigned_abs());
        strides.chain(self.list.iter().copied()).chain([self.start])
    }
}

impl Job {
    fn new(element: Element, run: usize, counts: Loops<usize>, ends: [End; 2]) -> Result<Self> {
        Ok(Self { element, effect: Effect::Replace, run, counts, ends: size::collect(JOBS, ends)? })
    }

    /// A copy of a `block` that counts in `unit` bytes from the two spots.
    pub fn of_block(block: &Block, (element, unit): (Element, usize), [from, to]: [Spot; 2]) -> Result<Self> {
        let (dims, step) = (|| block.dims.iter(), unit as isize);
        let to = End::new((to.0, to.1.wrapping_add(block.to * unit)), dims().map(|dim| dim.to * step));
        let from =
            End::new((from.0, from.1.wrapping_add(block.from * unit)), dims().map(|dim| dim.from * step));
        Self::new(element, block.run * unit, dims().map(|dim| dim.count).collect(), [to, from])
    }

    /// Adds the copies from the selected elements of `array` to a `message`.
    pub fn add_selected(
        jobs: &mut Vec<Self>,
        (array, cells, element): (u32, &Selection, Element),
        message: Spot,
    ) -> Result<()> {
        let (size, ends) = (element.size(), [(array, 0), message]);
        let mut add = |block: &Block| size::push(JOBS, jobs, Self::of_block(block, (element, size), ends)?);
        if !cells.blocks().is_empty() || cells.is_empty() {
            return cells.blocks().iter().try_for_each(add);
        } else if cells.indexes().is_empty() && cells.runs().len() <= cells.len().div_ceil(BOX_COST) {
            let mut to = 0;
            return cells.runs().iter().try_for_each(|run| {
                to += run.len;
                add(&Block { from: run.start, to: to - run.len, run: run.len, dims: ArrayVec::new() })
            });
        }
        let list = size::collect(JOBS, cells.each_run().flat_map(Run::range).map(|cell| cell * size))?;
        let ends = [End::new(message, [size as isize]), End { list, ..End::new(ends[0], [0]) }];
        size::push(JOBS, jobs, Self::new(element, size, [cells.len()].into_iter().collect(), ends)?)
    }

    /// Adds `patches`. `locate` gives for an end and one of its arrays where that starts, and `element` an array's.
    pub fn add_patches(
        jobs: &mut Vec<Self>,
        patches: &Patches,
        locate: impl Fn(usize, u32) -> Spot,
        element: impl Fn([u32; 2]) -> Result<Element>,
    ) -> Result<()> {
        patches.list.iter().try_for_each(|patch| {
            let ends = [FROM, TO].map(|end| {
                let (array, start) = locate(end, patch.arrays[end]);
                (array, start + patch.starts[end])
            });
            let mut job =
                Self::of_block(&patches.shapes[patch.shape as usize], (element(patch.arrays)?, 1), ends)?;
            job.ends[1].negates = patch.negates;
            size::push(JOBS, jobs, job)
        })
    }

    /// Makes it write the one element at `constant` wherever it would read.
    pub fn fill_with(&mut self, constant: Spot) {
        let size = self.element.size();
        self.ends.swap(0, 1);
        self.counts.insert(0, self.run / size);
        self.ends[0].strides.insert(0, size as isize);
        (self.run, self.ends[1]) = (size, End::new(constant, self.counts.iter().map(|_| 0)));
    }

    pub fn rows(&self) -> usize {
        self.counts.iter().product()
    }

    /// Where run number `row` starts at one `end`.
    pub fn row(&self, end: &End, mut row: usize) -> usize {
        let mut start = end.start;
        for (at, (&count, &stride)) in self.counts.iter().zip(&end.strides).enumerate() {
            if at + 1 == self.counts.len() && !end.list.is_empty() {
                return start.wrapping_add(end.list[row]);
            }
            start = start.wrapping_add_signed((row % count) as isize * stride);
            row /= count;
        }
        start
    }
}
