//! What a kind of file for levels must say. A reader compares the header with what it needs, and with the file's
//! length, so no claim in it can cause work or allocation.

use super::Entries;
use crate::element::Element;
use crate::error::{ensure, Result};
use crate::plan::grid::{Layout, Line};
use crate::plan::tiles::PerAxis;

/// Each frame starts with a time.
pub const TIME_BYTES: usize = size_of::<f64>();

/// What a file holds.
#[derive(Clone, Copy)]
pub struct Contents<'a> {
    /// Its last axis is the batch.
    pub layout: &'a Layout,
    pub element: Element,
    pub levels: usize,
}

impl Contents<'_> {
    /// Without the batch.
    pub fn lines(&self) -> &[Line] {
        &self.layout.lines[..self.layout.lines.len() - 1]
    }

    /// The ghosts beyond walls.
    pub fn outer_halos(&self) -> PerAxis<[usize; 2]> {
        std::array::from_fn(|axis| {
            self.lines().get(axis).filter(|line| !line.periodic).map_or([0, 0], |line| line.halo)
        })
    }
}

/// How a file holds its frames.
#[derive(Clone, Copy)]
pub enum Framing {
    /// With so many `outer` ghosts beyond walls.
    Dense {
        checksum: Option<u32>,
        outer: PerAxis<[usize; 2]>,
    },
    Sparse(Entries),
}

pub trait FileFormat {
    fn name(&self) -> &'static str;

    /// Frames are ordered by delay and then batch element, or the other way round.
    fn is_level_major(&self) -> bool;

    /// Frames have their own times and the ghosts beyond walls, and the header has their checksum.
    fn is_exact(&self) -> bool;

    fn header_len(&self) -> usize;

    /// It fails if the format cannot hold the contents.
    fn header(&self, contents: Contents, time: f64, frames_checksum: u32) -> Result<Vec<u8>>;

    /// Refuses a file whose `start`, which may be cut short, is that of another format.
    fn recognise(&self, start: &[u8]) -> Result<()>;

    fn check_header(&self, contents: Contents, header: &[u8]) -> Result<Framing>;
}

/// Compares one value of a header.
pub fn same<T: PartialEq + std::fmt::Debug>(name: &str, found: T, expected: T) -> Result<()> {
    ensure!(found == expected, File, "its {name} is {found:?}, expected {expected:?}");
    Ok(())
}
