//! Particles by position: migration, ghosts and forces on a grid's tiles.

mod balance;
mod columns;
mod exchange;
mod ghosts;
mod migration;
mod partners;

pub use columns::{Column, Coordinate, Positions};
pub(crate) use exchange::Listed;

use crate::diagnosis::Statistics;
use crate::error::{ensure, error, Error, Result};
use crate::exchange::{Channel, Context, Subject, Terms, Topic};
use crate::grid::Grid;
use crate::kernels::bits;
use crate::kernels::coordinates::Coordinates;
use crate::kernels::search::{self, Test, BLOCK};
use crate::plan::grid::Line;
use crate::plan::region::{Faces, Interval};
use crate::size;
use crate::transport::Room;
use arrayvec::ArrayVec;
use ghosts::Ghosts;
use migration::Migration;
use rustc_hash::FxHasher;
use std::hash::Hasher;
use std::ops::Range;

/// The most particles of one rank, with its ghosts.
const MOST_PARTICLES: usize = (1 << 31) - 1;

const WHAT: &str = "the particles of a plan";

/// The box along one axis.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ParticleAxis<'a> {
    /// Its low end.
    pub low: f64,
    /// Its high end.
    pub high: f64,
    /// The faces between the tiles, ascending. Without them, the tiles are as long as their cells make them.
    pub faces: Option<&'a [f64]>,
}

impl ParticleAxis<'_> {
    /// One whose tiles follow the grid's cells.
    pub fn new(ends: Range<f64>) -> Self {
        Self { low: ends.start, high: ends.end, faces: None }
    }
}

/// What [`Particles`] have besides their box. Start from the default.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ParticleOptions {
    /// A particle beyond a wall is removed. Otherwise it is an error.
    pub may_drop: bool,
}

/// Particles in a box that a grid of at most three axes divides. It holds plans, and the caller holds the particles.
pub struct Particles {
    channel: Channel,
    space: Space,
    /// A box is built here, and takes the place of the present one once the ranks have agreed on it.
    proposal: ArrayVec<Faces, 3>,
    may_drop: bool,
    /// How many planning calls all ranks have made.
    plan_number: usize,
    /// On this rank, by the latest plans.
    owned: usize,
    sets: Sets,
    migration: Migration,
    ghosts: Ghosts,
    described: exchange::Described,
}

/// The box, and this rank's place in it.
struct Space {
    grid: Grid,
    faces: ArrayVec<Faces, 3>,
    /// They lie where the cells put them.
    follow_cells: [bool; 3],
    tile: [usize; 3],
}

/// The particles that pass each of some tests.
#[derive(Default)]
struct Sets {
    /// The first are those of the rank's own tile, one for each axis.
    tests: Vec<Test>,
    words: usize,
    bits: Vec<u64>,
    /// Some that have left the tile, as a set and as a list.
    strays: Vec<u64>,
    listed: Vec<u32>,
}

impl Space {
    fn lines(&self) -> &[Line] {
        self.grid.lattice().map_or(&[], |lattice| lattice.0)
    }

    fn rank_at(&self, tile: [usize; 3]) -> usize {
        let seat = self.lines().iter().zip(tile).map(|(line, tile)| tile * line.rank_stride).sum();
        self.grid.lattice().map_or(seat, |lattice| lattice.1.rank(seat))
    }

    fn own(&self, axis: usize) -> Interval {
        self.faces[axis].owned_by(self.tile[axis]..self.tile[axis] + 1)
    }

    /// Builds a box in `faces`, and returns its digest. Without given faces, those keep their place in the box.
    fn propose(&self, axes: &[ParticleAxis], faces: &mut [Faces]) -> Result<usize> {
        let (count, expected, mut digest) = (axes.len(), faces.len(), FxHasher::default());
        ensure!(count == expected, Argument, "the box has {count} axes, but the grid has {expected}");
        for (number, (&ParticleAxis { low, high, faces: given }, line)) in
            axes.iter().zip(self.lines()).enumerate()
        {
            let (cells, inner) = (line.cuts.cells(), line.cuts.tiles() - 1);
            let at = |part: f64, whole: f64| {
                if part < whole {
                    (low + (high - low) * part / whole).clamp(low, high.max(low))
                } else {
                    high
                }
            };
            let built = match given {
                Some(given) if given.len() != inner => {
                    Err(error!(Argument, "it has {} faces, expected {inner}", given.len()))
                }
                Some(given) => faces[number].set([low, high], given.iter().copied()),
                None if low.partial_cmp(&high) != Some(std::cmp::Ordering::Less) => {
                    faces[number].set([low, high], [].into_iter())
                }
                None if self.follow_cells[number] => faces[number].set(
                    [low, high],
                    (1..inner + 1).map(|tile| at(line.cuts.start(tile) as f64, cells as f64)),
                ),
                None => {
                    let old = &self.faces[number];
                    let is_same = old.ends() == [low, high];
                    faces[number].set(
                        [low, high],
                        old.inner().iter().map(|&face| {
                            if is_same {
                                face
                            } else {
                                at(face - old.at[0], old.length())
                            }
                        }),
                    )
                }
            };
            built.map_err(|error| error.about(format_args!("axis {number}")))?;
            faces[number].at.iter().for_each(|face| digest.write_u64((face + 0.0).to_bits()));
        }
        Ok(digest.finish() as usize)
    }

    fn adopt(&mut self, axes: &[ParticleAxis], faces: &mut ArrayVec<Faces, 3>) {
        std::mem::swap(&mut self.faces, faces);
        self.follow_cells.iter_mut().zip(axes).for_each(|(follows, axis)| *follows &= axis.faces.is_none());
    }
}

fn state_box(faces: &[Faces], terms: &mut Terms) {
    for (number, faces) in faces.iter().enumerate() {
        terms.same(
            format_args!("the faces of axis {number}, with the ends of the box"),
            format_args!("{:?}", faces.at),
        );
    }
}

impl Sets {
    /// Starts with the tests of the rank's own tile.
    fn start(&mut self, space: &Space) -> Result<()> {
        self.tests.clear();
        (0..space.faces.len()).try_for_each(|axis| size::push(WHAT, &mut self.tests, (axis, space.own(axis))))
    }

    /// # Safety
    /// There must be `count` positions.
    unsafe fn search(&mut self, positions: &Coordinates, count: usize) -> Result<()> {
        self.words = count.div_ceil(BLOCK);
        resize(&mut self.bits, self.words * self.tests.len())?;
        search::search(positions, count, &self.tests, &mut self.bits);
        Ok(())
    }

    fn get(&self, test: usize) -> &[u64] {
        &self.bits[test * self.words..][..self.words]
    }

    /// Those of `count` particles that lie outside the rank's tile along any of some `axes`.
    fn outside(&mut self, axes: impl Iterator<Item = usize>, count: usize) -> Result<&[u32]> {
        self.strays.clear();
        resize(&mut self.strays, self.words)?;
        for axis in axes {
            self.strays
                .iter_mut()
                .zip(&self.bits[axis * self.words..])
                .for_each(|(strays, inside)| *strays |= !inside);
        }
        self.strays.last_mut().into_iter().for_each(|last| *last &= !0 >> (self.words * BLOCK - count));
        self.listed.clear();
        bits::list([&self.strays; 3], &mut self.listed).map(|()| &self.listed[..])
    }
}

/// The words that are added are 0.
fn resize(words: &mut Vec<u64>, len: usize) -> Result<()> {
    size::reserve(WHAT, words, len.saturating_sub(words.len())).map(|()| words.resize(len, 0))
}

fn check_count(count: usize) -> Result<()> {
    ensure!(count <= MOST_PARTICLES, Argument, "the rank has {count} particles, above the limit of 2^31 - 1");
    Ok(())
}

#[cold]
fn misplaced(index: usize, axis: usize, x: f64, place: impl std::fmt::Display) -> Error {
    match x.is_finite() {
        true => error!(Argument, "particle {index} is at {x:?} on axis {axis}, {place}"),
        false => error!(Argument, "particle {index} is at {} on axis {axis}", x.to_string().to_lowercase()),
    }
}

impl Particles {
    /// Collective. `axes` has one entry for each axis of the grid.
    pub fn new(grid: &Grid, axes: &[ParticleAxis], options: ParticleOptions) -> Result<Self> {
        Self::create(grid, Ok((axes, options)))
    }

    pub(crate) fn create(grid: &Grid, arguments: Result<(&[ParticleAxis], ParticleOptions)>) -> Result<Self> {
        let context = grid.context();
        let created = context.create(
            Subject { kind: "particles", describe: exchange::describe, room: Room::Usual },
            |terms| {
                let (lines, seating) = grid
                    .lattice()
                    .ok_or_else(|| error!(Argument, "particles need a grid with one tile for each rank"))?;
                ensure!(
                    lines.len() <= 3,
                    Argument,
                    "the grid has {} axes, but particles take at most 3",
                    lines.len()
                );
                let (axes, ParticleOptions { may_drop }) = arguments?;
                let empty =
                    || lines.iter().map(|line| Faces { at: Vec::new(), periodic: line.periodic }).collect();
                let tile = std::array::from_fn(|axis| {
                    lines.get(axis).map_or(0, |line| line.tile_of(seating.seat(context.rank())))
                });
                let (mut space, mut proposal) =
                    (Space { grid: grid.clone(), faces: empty(), follow_cells: [true; 3], tile }, empty());
                space.propose(axes, &mut proposal)?;
                grid.identify(terms);
                terms.same("may_drop", may_drop);
                state_box(&proposal, terms);
                space.adopt(axes, &mut proposal);
                Ok((space, proposal, may_drop))
            },
        )?;
        let ((space, proposal, may_drop), (sets, migration, ghosts, described)) =
            (created.value, Default::default());
        Ok(Self {
            channel: created.channel,
            space,
            proposal,
            may_drop,
            plan_number: 0,
            owned: 0,
            sets,
            migration,
            ghosts,
            described,
        })
    }

    /// The context of its grid.
    pub fn context(&self) -> &Context {
        self.channel.context()
    }

    /// Collective. Changes the box. Faces that are not given keep their place relative to it. A planned migration ends.
    /// Ghosts keep their owners, and from now on are shifted by the new lengths.
    pub fn set_box(&mut self, axes: &[ParticleAxis]) -> Result<()> {
        self.change_box(Ok(axes))
    }

    pub(crate) fn change_box(&mut self, axes: Result<&[ParticleAxis]>) -> Result<()> {
        let digest = axes.clone().and_then(|axes| self.space.propose(axes, &mut self.proposal));
        let terms = [self.identity(), ("the box", digest.clone().unwrap_or(0))];
        let topic = Topic {
            terms: &terms,
            details: Some(&|terms| state_box(&self.proposal, terms)),
            ..Topic::new("changing the box")
        };
        self.context().confirm(topic, digest)?;
        self.space.adopt(axes?, &mut self.proposal);
        self.cancel_migration();
        Ok(())
    }

    fn identity(&self) -> (&'static str, usize) {
        ("the object", self.channel.tag().into())
    }

    /// The rank keeps the particles that it has.
    fn cancel_migration(&mut self) {
        let counts = self.migration.planned.take().map(|(counts, _)| counts);
        self.owned = self.ghosts.planned.or(counts).map_or(self.owned, |[own, _]| own);
    }

    fn forget_plans(&mut self) {
        self.migration.forget();
        self.ghosts.forget();
    }

    /// The faces of the tiles along each axis, from the low end of the box to the high one.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.space.faces.iter().map(|faces| &faces.at[..])
    }

    /// This rank's tile along each axis.
    pub fn tile(&self) -> impl ExactSizeIterator<Item = Range<f64>> + '_ {
        self.faces().zip(self.space.tile).map(|(faces, tile)| faces[tile]..faces[tile + 1])
    }

    /// This rank's own particles, by the latest plan.
    pub fn owned(&self) -> usize {
        self.owned
    }

    /// Its ghosts, while they are planned.
    pub fn ghosts(&self) -> usize {
        self.ghosts.count()
    }

    /// Those of its particles that the latest migration removes.
    pub fn dropped(&self) -> usize {
        self.migration.dropped
    }

    /// The particles that arrays need room for: in a planned migration, or else in an exchange.
    pub(crate) fn room(&self) -> usize {
        self.migration.room().unwrap_or(self.owned + self.ghosts())
    }

    /// Names the object in messages.
    pub fn set_name(&self, name: &str) {
        self.channel.set_name(name);
    }

    /// What the object has done so far.
    pub fn statistics(&self) -> Statistics {
        self.channel.statistics()
    }
}

impl Drop for Particles {
    fn drop(&mut self) {
        self.channel.introduce(self.migration.ranks().chain(self.ghosts.ranks()));
    }
}
