//! Transfers between many arrays, as flat tables of boxes. They count in bytes, so that they can take some
//! components of a point and leave the others.

use super::{Block, Dim, Run};
use crate::element::{Op, Scalar};
use crate::error::Result;
use crate::size;
use rustc_hash::FxHashMap;
use std::ops::Range;

const WHAT: &str = "the boxes of a plan";

/// A transposition uses whole cache lines, so it is as good as rows of so many bytes.
const TRANSPOSED_ROW: usize = 1 << 10;

/// The two ends of a patch.
pub const FROM: usize = 0;
pub const TO: usize = 1;

/// One box. An end in a message has no array.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    pub arrays: [u32; 2],
    pub starts: [usize; 2],
    pub shape: u32,
    /// The values change their sign as they arrive in an array.
    pub negates: bool,
}

#[derive(Debug, Default)]
pub struct Patches {
    pub list: Vec<Patch>,
    /// Tiles tend to be alike, so patches share these. They start at 0.
    pub shapes: Vec<Block>,
    pub bytes: usize,
    pub rows: usize,
    /// Some are [crossings](Block::crossing).
    pub transposes: bool,
    known: FxHashMap<Block, u32>,
}

/// What passes between this rank and one other, in place of an entry's selections.
#[derive(Debug)]
pub struct Patchwork {
    pub scalar: Scalar,
    /// From arrays to the message, and from the neighbour's message to arrays.
    pub send: Patches,
    pub receive: Patches,
    /// The rank's entry for itself has nothing else.
    pub direct: Option<DirectPatches>,
}

/// From array to array. The neighbour's are numbered as it lists them.
#[derive(Debug, Default)]
pub struct DirectPatches {
    pub pull: Patches,
    pub push: Patches,
    /// This rank's arrays that take part, ascending.
    pub arrays: Vec<u32>,
    /// The length of that list or the neighbour's, whichever is the longer.
    pub most_arrays: usize,
}

/// What a plan of patches has besides its entries.
#[derive(Debug, Default)]
pub struct Extras {
    /// How many arrays the caller gives. Two more follow: these constants, and so many bytes of scratch.
    pub arrays: usize,
    pub constants: Vec<u8>,
    pub scratch: usize,
    /// Sources and targets are different arrays, and a rank may have only one kind. So it cannot know whether both
    /// ranks have theirs in shared memory, and can only lend its own.
    pub only_lends: bool,
    /// Run in order, once everything has arrived.
    pub ending: Vec<(Scalar, Option<Op>, Patches)>,
}

impl Patches {
    /// Adds a box whose `loops` start with the bytes of one point.
    pub fn push(
        &mut self,
        [from, to]: [(u32, usize); 2],
        loops: impl IntoIterator<Item = Dim>,
        negates: bool,
    ) -> Result<()> {
        let block = Block::new(0, 0, loops);
        let (bytes, transposes) = (block.rows() * block.run, block.crossing().is_some());
        (self.bytes, self.transposes) = (self.bytes + bytes, self.transposes || transposes);
        self.rows += if transposes { bytes.div_ceil(TRANSPOSED_ROW) } else { block.rows() };
        let shape = match self.known.get(&block) {
            Some(&shape) => shape,
            None => {
                self.known
                    .try_reserve(1)
                    .map_err(|_| size::out_of_memory(WHAT, size_of_val(&self.shapes[..])))?;
                size::push(WHAT, &mut self.shapes, block.clone())?;
                *self.known.entry(block).or_insert(self.shapes.len() as u32 - 1)
            }
        };
        size::push(
            WHAT,
            &mut self.list,
            Patch { arrays: [from.0, to.0], starts: [from.1, to.1], shape, negates },
        )
    }

    /// The same copies by way of a message: into it, and out of it.
    pub fn halves(&self) -> Result<[Self; 2]> {
        let mut halves = <[Self; 2]>::default();
        for patch in &self.list {
            let (shape, message) = (&self.shapes[patch.shape as usize], (0, halves[FROM].bytes));
            for end in [FROM, TO] {
                let (mut ends, mut dense) = ([message; 2], 1);
                ends[end] = (patch.arrays[end], patch.starts[end]);
                let loops = [Dim { count: shape.run, from: 1, to: 1 }].into_iter().chain(shape.dims.clone());
                let loops = loops.map(|Dim { count, from, to }| {
                    let mut strides = [dense; 2];
                    (strides[end], dense) = ([from, to][end], dense * count as isize);
                    Dim { count, from: strides[FROM], to: strides[TO] }
                });
                halves[end].push(ends, loops, patch.negates && end == TO)?;
            }
        }
        halves.iter_mut().for_each(Self::seal);
        Ok(halves)
    }

    /// Nothing more will be added.
    pub fn seal(&mut self) {
        self.known = FxHashMap::default();
    }

    /// Visits what the patches have of some `bytes` of the message at their `end`.
    pub fn boxes_in(&self, end: usize, bytes: Range<usize>, mut visit: impl FnMut(&Patch, &Block)) {
        let first = self.list.partition_point(|patch| patch.starts[end] <= bytes.start).saturating_sub(1);
        for patch in self.list[first..].iter().take_while(|patch| patch.starts[end] < bytes.end) {
            let (shape, start) = (&self.shapes[patch.shape as usize], patch.starts[end]);
            let within = bytes.start.saturating_sub(start)..(bytes.end - start).min(shape.rows() * shape.run);
            shape.boxes_in(within, &mut |piece| visit(patch, piece));
        }
    }

    /// The bytes at one `end`, each run with its array.
    pub fn each_run(&self, end: usize) -> impl Iterator<Item = (usize, Run)> + '_ {
        self.list.iter().flat_map(move |patch| {
            let shape = &self.shapes[patch.shape as usize];
            (0..shape.rows()).map(move |row| {
                let offset = <[usize; 2]>::from(shape.row(row))[end];
                (
                    patch.arrays[end] as usize,
                    Run { start: patch.starts[end].wrapping_add(offset), len: shape.run },
                )
            })
        })
    }
}

impl Patchwork {
    pub fn new(scalar: Scalar, is_direct: bool) -> Self {
        let (send, receive) = Default::default();
        Self { scalar, send, receive, direct: is_direct.then(DirectPatches::default) }
    }

    /// What leaves this rank's arrays, by [`FROM`], or arrives in them, by [`TO`].
    #[inline]
    pub fn at(&self, end: usize) -> &Patches {
        match &self.direct {
            Some(direct) if self.send.list.is_empty() && self.receive.list.is_empty() => &direct.pull,
            _ => [&self.send, &self.receive][end],
        }
    }
}
