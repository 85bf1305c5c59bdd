//! A device's share of a schedule: what it runs before the messages leave, and after they have arrived.

use super::lists::Lists;
use super::table::Table;
use crate::error::Result;
use crate::plan::jobs::{Job, FIRST_ARRAY, JOBS};
use crate::size;
use std::cell::RefCell;
use std::ops::Range;

/// The parts of the packed buffer, in bytes. The host has a copy of its start, for what passes through there.
#[derive(Clone, Default)]
pub struct Areas {
    pub from_host: Range<usize>,
    pub to_host: Range<usize>,
    /// The length of the host's copy.
    pub on_host: usize,
    pub len: usize,
    /// MPI or the host uses some of it.
    pub is_shared: bool,
}

pub(super) enum Stage {
    Boxes(Table),
    Lists(Vec<Lists>),
}

pub struct Program {
    pub areas: Areas,
    /// Packing, and unpacking.
    pub(super) stages: [Stage; 2],
    /// How many arrays its tables of boxes can name.
    pub(super) arrays: usize,
    /// The constants and then the tables, until they have been uploaded.
    pub(super) words: RefCell<Vec<i64>>,
}

impl Program {
    pub fn new(areas: Areas, constants: &[u8], stages: &[Vec<Job>; 2], as_boxes: bool) -> Result<Self> {
        let mut words = size::filled(JOBS, 0, constants.len().div_ceil(size_of::<i64>()))?;
        bytemuck::cast_slice_mut(&mut words)[..constants.len()].copy_from_slice(constants);
        let mut write = |jobs: &[Job]| match as_boxes {
            true => Table::write(jobs, &mut words).map(Stage::Boxes),
            false => Lists::write(jobs, &mut words).map(Stage::Lists),
        };
        let named = stages.iter().flatten().flat_map(|job| &job.ends).filter(|_| as_boxes);
        let arrays = named.map(|end| end.array + 1).fold(FIRST_ARRAY, u32::max) as usize;
        Ok(Self { areas, stages: [write(&stages[0])?, write(&stages[1])?], arrays, words: words.into() })
    }
}
