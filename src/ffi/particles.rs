//! Particles by position
//!
//! Arrays stay the caller's: a plan gives a count, the caller makes room, and the next call fills it.

use super::context::hx_statistics;
use super::convert::{
    self, borrow, borrow_mut, check_reserved, natural, or_default, output, slice, slice_mut, text,
};
use super::element::{element_from, hx_op, hx_type, op_from, HX_DOUBLE, HX_FLOAT};
use super::grid::hx_grid;
use super::halo::hx_halo_array;
use super::request::{self, hx_request};
use super::status::{guard, hx_status};
use crate::error::{ensure, error, Result};
use crate::exchange::Waiting::{self, AtOnce, Later};
use crate::kernels::coordinates::Coordinates;
use crate::particles::Listed;
use crate::{ParticleAxis, ParticleOptions, Particles, Request};
use arrayvec::ArrayVec;
use std::ffi::{c_char, c_int, c_void};

/// Particles in a box that a grid of at most 3 axes divides. It holds plans, not particles.
pub struct hx_particles(Particles);

/// The box along one axis.
#[repr(C)]
pub struct hx_particles_axis {
    pub low: f64,
    pub high: f64,
    /// The `tiles` - 1 faces between tiles, ascending, which are copied. Equal faces make an empty tile. Null puts
    /// the face before cell c at low + (high - low) * c / cells, and the one after the last cell at `high`.
    pub faces: *const f64,
    pub reserved: [i64; 5],
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct hx_particles_options {
    /// Not 0: a particle beyond a wall is removed. Otherwise it is an error.
    pub may_drop: i64,
    pub reserved: [i64; 7],
}

/// Coordinate a of particle i is `axis[a][i * stride]`; what lies between is left alone. Ghosts follow the own
/// particles. The arrays may move between calls.
#[repr(C)]
pub struct hx_positions {
    pub axis: [*mut c_void; 3],
    /// `HX_FLOAT` or `HX_DOUBLE`.
    pub r#type: hx_type,
    /// 0 means 1, for separate arrays. For `x[i][3]`, pass x, x + 1, x + 2 and 3.
    pub stride: c_int,
}

#[repr(C)]
#[derive(Default)]
pub struct hx_particles_info {
    /// This rank's tile.
    pub low: [f64; 3],
    pub high: [f64; 3],
    /// On this rank, by the latest plans.
    pub owned: i64,
    pub ghosts: i64,
    pub dropped: i64,
    /// The particles that arrays need room for: in a planned migration, or else in an exchange.
    pub room: i64,
    pub axes: i64,
    /// The own particles and the ghosts of an exchange, or -1 if no ghosts are planned.
    pub with_ghosts: i64,
    pub reserved: [i64; 4],
}

/// One for each axis that has so many `tiles`.
unsafe fn box_from<'a>(
    axes: *const hx_particles_axis,
    tiles: impl ExactSizeIterator<Item = usize>,
) -> Result<ArrayVec<ParticleAxis<'a>, 3>> {
    let axis_from = |(given, tiles): (&hx_particles_axis, usize)| {
        check_reserved(&given.reserved, "an axis")?;
        let faces = (!given.faces.is_null()).then(|| slice(given.faces, tiles - 1, "faces")).transpose()?;
        Ok(ParticleAxis { low: given.low, high: given.high, faces })
    };
    slice(axes, tiles.len().min(3), "axes")?.iter().zip(tiles).map(axis_from).collect()
}

#[inline]
unsafe fn positions_from(positions: *const hx_positions, particles: &Particles) -> Result<Coordinates> {
    let &hx_positions { axis, r#type, stride } = borrow(positions, "positions")?;
    ensure!(
        [HX_FLOAT, HX_DOUBLE].contains(&r#type),
        Argument,
        "the positions' type is {}, expected HX_FLOAT or HX_DOUBLE",
        r#type
    );
    let (count, stride) = (particles.faces().len(), natural(stride, "the positions' stride")?.max(1));
    let axes = std::array::from_fn(|at| if at < count { axis[at].cast() } else { std::ptr::null_mut() });
    Ok(Coordinates { axes, count, stride, is_single: r#type == HX_FLOAT, lengths: [0.0; 3] })
}

unsafe fn counted(
    count: i64,
    positions: *const hx_positions,
    particles: &Particles,
) -> Result<(Coordinates, usize)> {
    Ok((positions_from(positions, particles)?, natural(count, "the count")?))
}

#[inline]
unsafe fn listed<'a>(
    count: i64,
    arrays: *const hx_halo_array,
) -> Result<impl Iterator<Item = Result<Listed>> + 'a> {
    Ok(slice(arrays, natural(count, "the count")?, "arrays")?.iter().map(|given| {
        let ghosts = (!given.ghosts.is_null()).then_some(given.ghosts.cast());
        Ok(Listed {
            element: element_from(given.r#type, given.components)?,
            owned: given.owned.cast(),
            ghosts,
        })
    }))
}

/// Creates the object. Collective. `axes` has one entry for each axis of the grid. `options` may be null.
#[no_mangle]
pub unsafe extern "C" fn hx_particles_create(
    grid: *const hx_grid,
    axes: *const hx_particles_axis,
    options: *const hx_particles_options,
    particles: *mut *mut hx_particles,
) -> hx_status {
    convert::create(particles, |checked| {
        let (grid, given) = (&borrow(grid, "the grid")?.0, or_default(options));
        let checked = checked.and(check_reserved(&given.reserved, "the options"));
        let axes = checked.and_then(|()| box_from(axes, grid.tile().iter().map(|axis| axis.tiles)));
        let options = ParticleOptions { may_drop: given.may_drop != 0 };
        Particles::create(grid, axes.as_ref().map(|axes| (&axes[..], options)).map_err(Clone::clone))
            .map(hx_particles)
    })
}

/// Destroys the object. Requests stay valid.
#[no_mangle]
pub unsafe extern "C" fn hx_particles_destroy(particles: *mut hx_particles) -> hx_status {
    convert::destroy(particles)
}

/// Describes this rank's tile and plans.
#[no_mangle]
pub unsafe extern "C" fn hx_particles_describe(
    particles: *const hx_particles,
    info: *mut hx_particles_info,
) -> hx_status {
    guard(|| {
        let particles = &borrow(particles, "the particles")?.0;
        let [owned, ghosts, dropped, room, axes] = [
            particles.owned(),
            particles.ghosts(),
            particles.dropped(),
            particles.room(),
            particles.tile().len(),
        ]
        .map(|count| count as i64);
        let with_ghosts = particles.planned_ghosts().map_or(-1, |[own, ghosts]| (own + ghosts) as i64);
        let mut found =
            hx_particles_info { owned, ghosts, dropped, room, axes, with_ghosts, ..Default::default() };
        particles
            .tile()
            .enumerate()
            .for_each(|(axis, tile)| (found.low[axis], found.high[axis]) = (tile.start, tile.end));
        output(info, "info")?.set(found)
    })
}

/// Names the object in messages.
#[no_mangle]
pub unsafe extern "C" fn hx_particles_set_name(
    particles: *mut hx_particles,
    name: *const c_char,
) -> hx_status {
    guard(|| {
        text(name, "name")
            .and_then(|name| borrow(particles, "the particles").map(|particles| particles.0.set_name(&name)))
    })
}

/// What the object has done so far.
#[no_mangle]
pub unsafe extern "C" fn hx_particles_statistics(
    particles: *const hx_particles,
    statistics: *mut hx_statistics,
) -> hx_status {
    guard(|| output(statistics, "statistics")?.set(borrow(particles, "the particles")?.0.statistics().into()))
}

/// Finds the owner of each of `count` particles, however far away. Collective. `owned` is how many this rank
/// will have. The positions are only read, and must not change before `hx_particles_migrate`.
#[no_mangle]
pub unsafe extern "C" fn hx_particles_plan_migration(
    particles: *mut hx_particles,
    count: i64,
    positions: *const hx_positions,
    owned: *mut i64,
) -> hx_status {
    guard(|| {
        let particles = &mut borrow_mut(particles, "the particles")?.0;
        let found =
            particles.plan_migration(output(owned, "owned").and(counted(count, positions, particles)))?;
        output(owned, "owned")?.set(found as i64)
    })
}

/// Wraps the positions into the box, and moves them and `count` further arrays in place, with one message per
/// partner. All ranks call it. Each array needs room for the larger of the old and new counts, and its `ghosts`
/// is ignored. Both plans end.
#[no_mangle]
pub unsafe extern "C" fn hx_particles_migrate(
    particles: *mut hx_particles,
    count: i64,
    positions: *const hx_positions,
    arrays: *const hx_halo_array,
) -> hx_status {
    guard(|| {
        let particles = &mut borrow_mut(particles, "the particles")?.0;
        particles.carry_out_migration(positions_from(positions, particles)?, listed(count, arrays)?)
    })
}

/// Chooses the ghosts: every periodic image within `cutoff` of this tile, along each axis. Collective, with one
/// `cutoff` on all ranks. The `count` particles must lie in this rank's tile, as they do after a migration.
#[no_mangle]
pub unsafe extern "C" fn hx_particles_plan_ghosts(
    particles: *mut hx_particles,
    count: i64,
    positions: *const hx_positions,
    cutoff: f64,
    ghosts: *mut i64,
) -> hx_status {
    guard(|| {
        let particles = &mut borrow_mut(particles, "the particles")?.0;
        let found = particles
            .choose_ghosts(output(ghosts, "ghosts").and(counted(count, positions, particles)), cutoff)?;
        output(ghosts, "ghosts")?.set(found as i64)
    })
}

/// Only a forward exchange, which has no `op`, has positions.
#[inline]
unsafe fn start(
    particles: *mut hx_particles,
    (op, positions): (Option<hx_op>, *const hx_positions),
    (count, arrays): (i64, *const hx_halo_array),
    waiting: Waiting,
) -> Result<Request> {
    let particles = &mut borrow_mut(particles, "the particles")?.0;
    let positions = (!positions.is_null()).then(|| positions_from(positions, particles)).transpose()?;
    particles.start((op.map(op_from).transpose()?, waiting), positions, listed(count, arrays)?)
}

/// Fills the ghosts of `positions`, shifted by whole box lengths, and those of `count` arrays, with one message
/// per neighbour. `positions` may be null. The neighbours make the same call.
#[no_mangle]
pub unsafe extern "C" fn hx_particles_exchange(
    particles: *mut hx_particles,
    count: i64,
    positions: *const hx_positions,
    arrays: *const hx_halo_array,
) -> hx_status {
    guard(|| start(particles, (None, positions), (count, arrays), AtOnce)?.wait())
}

/// Begins `hx_particles_exchange`. The ghosts must be left alone until the request is finished.
#[no_mangle]
pub unsafe extern "C" fn hx_particles_begin(
    particles: *mut hx_particles,
    count: i64,
    positions: *const hx_positions,
    arrays: *const hx_halo_array,
    request: *mut *mut hx_request,
) -> hx_status {
    request::begin(request, || start(particles, (None, positions), (count, arrays), Later))
}

/// Combines every ghost into its owner, in an order that the plan alone fixes, so with the same bits on every
/// run. The ghosts keep their values.
#[no_mangle]
pub unsafe extern "C" fn hx_particles_exchange_reverse(
    particles: *mut hx_particles,
    op: hx_op,
    count: i64,
    arrays: *const hx_halo_array,
) -> hx_status {
    guard(|| start(particles, (Some(op), std::ptr::null()), (count, arrays), AtOnce)?.wait())
}

/// Begins `hx_particles_exchange_reverse`. The own elements must be left alone until the request is finished.
#[no_mangle]
pub unsafe extern "C" fn hx_particles_begin_reverse(
    particles: *mut hx_particles,
    op: hx_op,
    count: i64,
    arrays: *const hx_halo_array,
    request: *mut *mut hx_request,
) -> hx_status {
    request::begin(request, || start(particles, (Some(op), std::ptr::null()), (count, arrays), Later))
}

/// Changes the box. Collective. Where `faces` is null, they keep their place relative to the box. A planned migration
/// ends. Ghosts keep their owners, and from now on are shifted by the new lengths.
#[no_mangle]
pub unsafe extern "C" fn hx_particles_set_box(
    particles: *mut hx_particles,
    axes: *const hx_particles_axis,
) -> hx_status {
    guard(|| {
        let particles = &mut borrow_mut(particles, "the particles")?.0;
        let axes = box_from(axes, particles.faces().map(|faces| faces.len() - 1));
        particles.change_box(axes.as_deref().map_err(Clone::clone))
    })
}

/// Moves the faces so that the layers of tiles along each axis get the same number of particles, or the same sum of
/// their `weights` if that is not null. Collective. The `count` particles may lie anywhere. Migrate afterwards.
#[no_mangle]
pub unsafe extern "C" fn hx_particles_balance(
    particles: *mut hx_particles,
    count: i64,
    positions: *const hx_positions,
    weights: *const f64,
) -> hx_status {
    guard(|| {
        let particles = &mut borrow_mut(particles, "the particles")?.0;
        let counted = counted(count, positions, particles);
        let weights = counted.clone().and_then(|(_, count)| {
            (!weights.is_null()).then(|| slice(weights, count, "weights")).transpose()
        });
        particles.move_faces(counted, weights)
    })
}

/// Writes the `count` faces between the tiles of an `axis`, which are one fewer than those.
#[no_mangle]
pub unsafe extern "C" fn hx_particles_list_faces(
    particles: *const hx_particles,
    axis: c_int,
    count: i64,
    faces: *mut f64,
) -> hx_status {
    guard(|| {
        let mut all = borrow(particles, "the particles")?.0.faces();
        let axes = all.len();
        let own = all
            .nth(natural(axis, "the axis")?)
            .ok_or_else(|| error!(Argument, "the axis is {axis}, but the box has {axes}"))?;
        let inner = &own[1..own.len() - 1];
        ensure!(
            count == inner.len() as i64,
            Argument,
            "the count is {count}, but axis {axis} has {} faces",
            inner.len()
        );
        slice_mut(faces, inner.len(), "faces").map(|faces| faces.copy_from_slice(inner))
    })
}
