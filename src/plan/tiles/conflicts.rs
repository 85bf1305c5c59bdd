//! Whether a reverse exchange would bring two values to one point.

use super::{Cuboid, Link, Placed, Slot, Tree, AXES, LINKS};
use crate::error::Result;
use crate::plan::grid::MAX_HALO;
use crate::size;

/// A bit for each width from 1 to 7 at which no point of `rank` has two ghosts, and the last for the whole halo.
pub fn replaceable_widths(slot: &Slot, rank: usize) -> Result<u8> {
    let is_own = |link: &&Link| link.goes_back() && slot.links.tiles[link.from_tile as usize].rank == rank;
    let links = || slot.links.list.iter().filter(is_own);
    let widest = slot.selected.reach.as_flattened().iter().copied().max().unwrap_or(0);
    // Most halos fail at the first tile.
    let first_tile = links().next().map(|link| link.from_tile);
    for width in 1..=8 {
        let depth = if width < 8 { width } else { MAX_HALO };
        if has_conflict(slot, links().filter(|link| Some(link.from_tile) == first_tile), depth)?
            || has_conflict(slot, links(), depth)?
        {
            return Ok((1 << (width - 1)) - 1);
        } else if depth as i64 >= widest {
            break;
        }
    }
    Ok(!0)
}

fn has_conflict<'a>(slot: &Slot, links: impl Iterator<Item = &'a Link>, depth: usize) -> Result<bool> {
    let pieces = links.flat_map(|link| {
        link.clipped(&slot.links.tiles[link.to_tile as usize], slot.format, slot.selected, depth)
    });
    let sources = pieces.map(|link| {
        // Across a seam, a staggered field goes back to its partner.
        let is_partners =
            (0..AXES).any(|axis| slot.format.nodal[axis] != slot.format.nodal[usize::from(link.axis[axis])]);
        let mut cells = Cuboid::new(2 * i64::from(link.from_tile) + i64::from(is_partners), []);
        for (at, axis) in link.axis.into_iter().map(usize::from).enumerate() {
            let ends =
                [0, link.len[at] - 1].map(|end| i64::from(link.from[at] + i32::from(link.step[at]) * end));
            (cells.begin[axis], cells.end[axis]) = (ends[0].min(ends[1]), ends[0].max(ends[1]) + 1);
        }
        Placed { cells, rank: 0, number: 0 }
    });
    Ok(Tree::new(size::collect(LINKS, sources)?)?.overlap().is_some())
}
