//! Regular grids whose ranks each say which tile they have.

use super::{Axis, TileSizes, ACTION, TILES};
use crate::element::Scalar;
use crate::error::{ensure, Result};
use crate::exchange::Context;
use crate::plan::grid::Seating;
use crate::size;
use crate::transport::mpi::Fold;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// For each axis, the sizes of its tiles if the ranks give them.
type Sizes = Vec<Vec<i64>>;

pub fn fault(too_much: bool) -> &'static str {
    if too_much {
        "tiles overlap"
    } else {
        "tiles leave a gap"
    }
}

fn own(axis: &Axis) -> Option<&Range<usize>> {
    match &axis.sizes {
        TileSizes::Own(own) => Some(own),
        _ => None,
    }
}

/// Collective. Finds the `sizes`, which start as the largest number, and the rank of each tile. The grid's own
/// order of ranks, by its `strides`, needs no table. The inner error has yet to be made known.
pub fn place(
    context: &Context,
    axes: &[Axis],
    strides: &[usize],
    mut sizes: Sizes,
) -> Result<Result<(Sizes, Seating)>> {
    if axes.iter().all(|axis| own(axis).is_none()) {
        return Ok(Ok((sizes, Seating::default())));
    }
    let mut is_in_order = true;
    for ((axis, stride), sizes) in axes.iter().zip(strides).zip(&mut sizes) {
        let Some(own) = own(axis) else { continue };
        let position = context.rank() / stride % axis.tiles;
        sizes[position] = own.len() as i64;
        context.agreement().fold(ACTION, sizes, Fold::Min)?;
        let start = sizes[..position].iter().fold(0i64, |start, &size| start.saturating_add(size));
        is_in_order &= sizes[position] == own.len() as i64 && (own.is_empty() || own.start as i64 == start);
    }
    if context
        .vote(ACTION, |terms| {
            terms.vote(is_in_order);
            Ok(())
        })?
        .1
    {
        return Ok(Ok((sizes, Seating::default())));
    }
    let mut all = context.agree(ACTION, |_| size::filled(TILES, [0usize; 2], axes.len() * context.size()))?;
    let mine: Vec<_> = axes.iter().map(|axis| own(axis).map_or([0; 2], |own| [own.start, own.end])).collect();
    context.all_gather_bytes(Scalar::U64, bytemuck::cast_slice(&mine), bytemuck::cast_slice_mut(&mut all))?;
    Ok(seat(axes, strides, &all, &mut sizes).map(|seating| (sizes, seating)))
}

/// `all` has each rank's first cell and end along each axis.
fn seat(axes: &[Axis], strides: &[usize], all: &[[usize; 2]], sizes: &mut Sizes) -> Result<Seating> {
    let mut stretches = Vec::new();
    for (number, (axis, sizes)) in axes.iter().zip(sizes).enumerate() {
        let given = all.iter().skip(number).step_by(axes.len()).copied().filter(|[start, end]| start < end);
        stretches.push(
            in_a_row(size::collect(TILES, given)?, axis.tiles)
                .map_err(|error| error.about(format_args!("axis {number}")))?,
        );
        sizes.fill(0);
        sizes
            .iter_mut()
            .zip(&stretches[number])
            .for_each(|(size, [start, end])| *size = (end - start) as i64);
    }
    let (mut ranks, mut taken) = (size::filled(TILES, 0, all.len() / axes.len())?, FxHashMap::default());
    taken.try_reserve(ranks.len()).map_err(|_| size::out_of_memory(TILES, size_of_val(all)))?;
    for (rank, tile) in all.chunks(axes.len()).enumerate() {
        // Where a rank has no cells, or does not say, it gets the next position that has none.
        let position =
            |axis: usize| stretches[axis].binary_search(&tile[axis]).map_err(|_| stretches[axis].len());
        let first: usize =
            (0..axes.len()).map(|axis| position(axis).unwrap_or_else(|first| first) * strides[axis]).sum();
        let open = (0..axes.len()).filter(|&axis| position(axis).is_err());
        let (earlier, count) =
            taken.entry((first, open.clone().fold(0, |bits, axis| bits | 1 << axis))).or_insert((rank, 0));
        let (mut seat, mut rest) = (first, std::mem::replace(count, *count + 1));
        for axis in open {
            let free = axes[axis].tiles - stretches[axis].len();
            ensure!(
                free > 0,
                Argument,
                "axis {axis}: the tile of rank {rank} is empty, but all {} tiles have cells",
                axes[axis].tiles
            );
            (seat, rest) = (seat + rest % free * strides[axis], rest / free);
        }
        ensure!(rest == 0, Argument, "tiles overlap: ranks {earlier} and {rank} have the same");
        ranks[seat] = rank as u32;
    }
    Seating::new(ranks)
}

/// The different `stretches`, which must follow one another from 0 on.
fn in_a_row(mut stretches: Vec<[usize; 2]>, tiles: usize) -> Result<Vec<[usize; 2]>> {
    stretches.sort_unstable();
    stretches.dedup();
    let mut end = 0;
    for &[start, next] in &stretches {
        ensure!(
            start == end,
            Argument,
            "{}: one starts at {start}, and those before it end at {end}",
            fault(start < end)
        );
        end = next;
    }
    ensure!(
        stretches.len() <= tiles,
        Argument,
        "the ranks give {} different tiles, expected {tiles}",
        stretches.len()
    );
    Ok(stretches)
}
