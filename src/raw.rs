//! Calls on bare addresses, for the Python package. They may change in any release.
//!
//! # Safety
//! Arrays must have the lengths that their objects say, and last as long as a request. With [`Waiting::AtOnce`], the
//! caller must wait for it right away.

#![allow(missing_docs, clippy::missing_safety_doc)]

use crate::error::{ensure, Result};
use crate::irregular::Payload;
use crate::kernels::coordinates::Coordinates;
use crate::particles::Listed;
use crate::{
    Backflow, Context, Element, Field, FieldStorage, Grid, GridArray, GridExchange, Halo, HaloArray,
};
use crate::{Irregular, Op, Particles, Publisher, Request, Scalar, Transfer};

pub use crate::exchange::Waiting;

/// Collective. If `outcome` is an error on any rank, all get that.
pub fn agree<T>(context: &Context, action: &str, outcome: Result<T>) -> Result<T> {
    context.agree(action, |_| outcome)
}

pub fn all_reduce(context: &Context, (scalar, op): (Scalar, Op), mine: &[u8], all: &mut [u8]) -> Result<()> {
    context.reduce_bytes(scalar, op, mine, all)
}

pub fn panels(grid: &Grid) -> usize {
    grid.panels()
}

/// Any exchange of a grid.
#[derive(Clone, Copy)]
pub enum Motion {
    Usual(GridExchange),
    Back(Backflow),
}

#[inline]
pub unsafe fn grid_array<'a>(
    field: &'a Field,
    start: *mut u8,
    storage: Option<&'a FieldStorage>,
) -> GridArray<'a> {
    GridArray::unchecked(field, start, storage)
}

#[inline]
pub unsafe fn start_on_grid(
    grid: &Grid,
    motion: Motion,
    arrays: &[GridArray],
    waiting: Waiting,
) -> Result<Request> {
    let arrays = arrays.iter().cloned().map(Ok);
    match motion {
        Motion::Usual(what) => grid.start(what, arrays, waiting),
        Motion::Back(what) => grid.start_back(what, arrays, waiting),
    }
}

pub unsafe fn start_transfer(
    transfer: &Transfer,
    op: Option<Op>,
    lists: [&[GridArray]; 2],
    waiting: Waiting,
) -> Result<Request> {
    transfer.start_checked(op, lists, waiting)
}

pub unsafe fn publish(publisher: &mut Publisher, bytes: *const [u8], time: f64) -> Result<()> {
    let is_own = !bytes.is_empty() && publisher.holds(bytes.cast());
    ensure!(!is_own, Argument, "the array is one of the publisher's levels; use commit or copy_forward");
    publisher.publish(&*bytes, time)
}

/// An array of unstructured elements.
#[derive(Clone, Copy)]
pub struct Rows {
    pub element: Element,
    pub owned: *mut u8,
    /// Unless they follow the owned ones.
    pub ghosts: Option<*mut u8>,
}

#[inline]
pub unsafe fn start_on_halo(
    halo: &Halo,
    op: Option<Op>,
    arrays: &[Rows],
    waiting: Waiting,
) -> Result<Request> {
    let array = |&Rows { element, owned, ghosts }: &Rows| {
        let [own_bytes, ghost_bytes] = [halo.owned_len(), halo.ghost_len()].map(|len| len * element.size());
        let ghosts = ghosts.unwrap_or(owned.wrapping_add(own_bytes));
        let overlaps = owned < ghosts.wrapping_add(ghost_bytes) && ghosts < owned.wrapping_add(own_bytes);
        let (owned, ghosts) = ((owned, halo.owned_len()), (ghosts, halo.ghost_len()));
        Ok(HaloArray { owned, ghosts, element, overlaps, borrow: std::marker::PhantomData })
    };
    halo.start(arrays.iter().map(array), op, waiting)
}

/// Takes destinations and perhaps sizes, and returns the datums and the bytes that will arrive.
pub fn plan_irregular(
    irregular: &mut Irregular,
    among_neighbors: bool,
    lists: Result<(&[i32], Option<&[usize]>)>,
) -> Result<(usize, usize)> {
    match lists {
        _ if among_neighbors => Ok((irregular.augment(lists.map(|lists| lists.0))?, 0)),
        Ok((destinations, Some(sizes))) => irregular.create_data_variable(destinations, sizes),
        _ => Ok((irregular.plan_uniform(lists.map(|lists| lists.0))?, 0)),
    }
}

/// Moves datums of `size` bytes, or else those of a variable plan, or the replies to them. The lengths are checked.
pub unsafe fn start_irregular(
    irregular: &Irregular,
    (size, replies): (Option<usize>, bool),
    [source, target]: [*mut [u8]; 2],
    waiting: Waiting,
) -> Result<Request> {
    let payload = size.map_or(Payload::Variable, if replies { Payload::Reply } else { Payload::Uniform });
    let (given, needed) = ((source.len(), target.len()), irregular.buffer_lens(payload)?);
    ensure!(given == needed, Argument, "the arrays have {given:?} bytes, but the plan has {needed:?}");
    irregular.start(payload, source.cast(), target.cast(), waiting)
}

/// Coordinate a of particle i is `stride * i` values after `axes[a]`.
#[derive(Clone, Copy)]
pub struct Positions {
    pub axes: [*mut u8; 3],
    pub axis_count: usize,
    pub stride: usize,
    pub is_single: bool,
    pub count: usize,
}

impl Positions {
    fn counted(self) -> (Coordinates, usize) {
        let Self { axes, axis_count, stride, is_single, count } = self;
        (Coordinates { axes, count: axis_count, stride, is_single, lengths: [0.0; 3] }, count)
    }
}

pub unsafe fn plan_migration(particles: &mut Particles, positions: Result<Positions>) -> Result<usize> {
    particles.plan_migration(positions.map(Positions::counted))
}

pub unsafe fn plan_ghosts(
    particles: &mut Particles,
    positions: Result<Positions>,
    cutoff: f64,
) -> Result<usize> {
    particles.choose_ghosts(positions.map(Positions::counted), cutoff)
}

pub unsafe fn balance(
    particles: &mut Particles,
    positions: Positions,
    weights: Option<&[f64]>,
) -> Result<()> {
    particles.move_faces(Ok(positions.counted()), Ok(weights))
}

/// The particles that arrays need room for.
pub fn room(particles: &Particles) -> usize {
    particles.room()
}

/// The own particles and the ghosts.
pub fn planned_ghosts(particles: &Particles) -> Result<[usize; 2]> {
    particles.planned_ghosts()
}

fn listed(arrays: &[Rows]) -> impl Iterator<Item = Result<Listed>> + '_ {
    arrays.iter().map(|&Rows { element, owned, ghosts }| Ok(Listed { element, owned, ghosts }))
}

pub unsafe fn migrate(particles: &mut Particles, positions: Positions, arrays: &[Rows]) -> Result<()> {
    particles.carry_out_migration(positions.counted().0, listed(arrays))
}

pub unsafe fn start_on_particles(
    particles: &mut Particles,
    op: Option<Op>,
    (positions, arrays): (Option<Positions>, &[Rows]),
    waiting: Waiting,
) -> Result<Request> {
    particles.start((op, waiting), positions.map(|positions| positions.counted().0), listed(arrays))
}
