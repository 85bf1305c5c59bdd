//! A plan as index lists into one packed buffer, for memory that only kernels on a device can touch.
//!
//! The buffer is `[from near | from far | own | to far | to near]`. One gather fills its last three parts
//! and one scatter empties its first three, so what a rank sends itself never leaves the device. Near
//! ranks are served through the host, and far ones by an MPI that takes device pointers.

use super::{FillValue, Plan, Run, Selection};
use crate::error::Result;
use crate::size;
use rustc_hash::FxHashMap;
use std::ops::Range;

const TABLES: &str = "a memory space's tables";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Distance {
    Near,
    Far,
    Local,
}

/// Where each entry of a plan lies in the buffer, in elements.
pub struct Packing {
    backward: bool,
    distances: Vec<Distance>,
    /// Where its elements leave from, and where they arrive.
    pub starts: Vec<[usize; 2]>,
    pub from_near: Range<usize>,
    /// The parts that the gather fills, which end the buffer.
    pub gathered: Range<usize>,
    pub to_near: Range<usize>,
    /// The end of the parts that the scatter empties.
    arriving: usize,
}

/// The lists of a packing. The ranges are of `indexes`.
pub struct Tables {
    pub indexes: Vec<i64>,
    pub gather: Range<usize>,
    pub scatter: Scatter,
    /// For each of the plan's fills.
    pub fills: Vec<FillLists>,
}

pub enum Scatter {
    Copy(Range<usize>),
    /// Target i combines the positions from `starts[i]` up to `starts[i + 1]`, in that order.
    Combine {
        targets: Range<usize>,
        starts: Range<usize>,
        positions: Range<usize>,
    },
}

pub struct FillLists {
    pub cells: Range<usize>,
    /// The words of a constant, and a zero for each cell, which is the index of that one element.
    pub constant: Option<[Range<usize>; 2]>,
}

fn cells(selection: &Selection) -> impl Iterator<Item = usize> + '_ {
    selection.each_run().flat_map(Run::range)
}

fn append(indexes: &mut Vec<i64>, len: usize, values: impl Iterator<Item = usize>) -> Result<Range<usize>> {
    let start = indexes.len();
    size::reserve(TABLES, indexes, len)?;
    indexes.extend(values.map(|value| value as i64));
    Ok(start..indexes.len())
}

fn in_order(distances: &[Distance], order: [Distance; 3]) -> impl Iterator<Item = usize> + '_ {
    order.into_iter().flat_map(move |wanted| (0..distances.len()).filter(move |&at| distances[at] == wanted))
}

const ARRIVALS: [Distance; 3] = [Distance::Near, Distance::Far, Distance::Local];
const DEPARTURES: [Distance; 3] = [Distance::Local, Distance::Far, Distance::Near];

impl Packing {
    pub fn new(plan: &Plan, backward: bool, distance: impl Fn(usize) -> Distance) -> Result<Self> {
        let distances = size::collect(TABLES, plan.ranks().map(distance))?;
        let len = |at: usize, side: usize| plan.peers[at].sides(backward)[side].1.len();
        let total = |wanted, side| -> usize {
            (0..distances.len()).filter(|&at| distances[at] == wanted).map(|at| len(at, side)).sum()
        };
        let (mut starts, mut end) = (size::filled(TABLES, [0; 2], distances.len())?, 0);
        for at in in_order(&distances, ARRIVALS) {
            (starts[at][1], end) = (end, end + len(at, 1));
        }
        let (arriving, first_gathered) = (end, end - total(Distance::Local, 0));
        end = first_gathered;
        for at in in_order(&distances, DEPARTURES) {
            (starts[at][0], end) = (end, end + len(at, 0));
        }
        let (from_near, to_near) = (0..total(Distance::Near, 1), end - total(Distance::Near, 0)..end);
        Ok(Self { backward, distances, starts, from_near, gathered: first_gathered..end, to_near, arriving })
    }

    pub fn is_backward(&self) -> bool {
        self.backward
    }

    pub fn has(&self, distance: Distance) -> bool {
        self.distances.contains(&distance)
    }

    pub fn distance(&self, entry: usize) -> Distance {
        self.distances[entry]
    }

    /// The lists for the plan that the packing was made for.
    pub fn tables(&self, plan: &Plan, combines: bool) -> Result<Tables> {
        let side = |at: usize, side: usize| cells(plan.peers[at].sides(self.backward)[side].1);

        // One kernel gathers everything, so what would be relayed is taken from where it starts.
        let mut origins = FxHashMap::default();
        for own in (0..plan.peers.len()).filter(|&at| plan.relays && self.distances[at] == Distance::Local) {
            let len = plan.peers[own].send.len();
            origins
                .try_reserve(len)
                .map_err(|_| size::out_of_memory(TABLES, len * size_of::<[usize; 2]>()))?;
            origins.extend(side(own, 1).zip(side(own, 0)));
        }
        let sent = in_order(&self.distances, DEPARTURES).flat_map(|at| side(at, 0));
        let mut indexes = Vec::new();
        let gather =
            append(&mut indexes, self.gathered.len(), sent.map(|cell| *origins.get(&cell).unwrap_or(&cell)))?;

        let arriving = self.arriving;
        let scatter = if combines {
            // A target's values are sorted by their entry, and so by rank.
            let values =
                |at: usize| side(at, 1).zip(self.starts[at][1]..).map(move |(to, from)| (to, at, from));
            let mut values = size::collect(TABLES, (0..plan.peers.len()).flat_map(values))?;
            values.sort_unstable();
            let firsts = || (0..arriving).filter(|&at| at == 0 || values[at - 1].0 != values[at].0);
            Scatter::Combine {
                targets: append(&mut indexes, arriving, firsts().map(|at| values[at].0))?,
                starts: append(&mut indexes, arriving + 1, firsts().chain([arriving]))?,
                positions: append(&mut indexes, arriving, values.iter().map(|value| value.2))?,
            }
        } else {
            let received = in_order(&self.distances, ARRIVALS).flat_map(|at| side(at, 1));
            Scatter::Copy(append(&mut indexes, arriving, received)?)
        };

        let fills = plan.fills.iter().filter(|_| !self.backward && !combines).map(|fill| {
            let mut zeros = |len| append(&mut indexes, len, std::iter::repeat_n(0, len));
            let constant = match &fill.value {
                FillValue::Constant(bytes) => {
                    let lists = [zeros(bytes.len().div_ceil(size_of::<i64>()))?, zeros(fill.cells.len())?];
                    bytemuck::cast_slice_mut(&mut indexes[lists[0].clone()])[..bytes.len()]
                        .copy_from_slice(bytes);
                    Some(lists)
                }
                FillValue::Negated => None,
            };
            Ok(FillLists { cells: append(&mut indexes, fill.cells.len(), cells(&fill.cells))?, constant })
        });
        let fills = size::try_collect(TABLES, fills)?;
        Ok(Tables { indexes, gather, scatter, fills })
    }
}
