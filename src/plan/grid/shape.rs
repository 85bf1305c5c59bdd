//! Choosing how many tiles each axis gets.

use crate::error::{ensure, Result};
use crate::plan::factorize::divisors;

/// Replaces the zeros in `tiles` so that their product is `ranks` and the cuts through a domain of `cells`
/// have the least area. Axes are innermost first; a tie cuts the outer one, whose faces are contiguous.
pub fn choose_tiles(ranks: usize, cells: &[usize], tiles: &mut [usize]) -> Result<()> {
    let given = tiles.iter().fold(1usize, |product, &tiles| product.saturating_mul(tiles.max(1)));
    let free: Vec<_> = (0..tiles.len()).filter(|&axis| tiles[axis] == 0).collect();
    let fits = if free.is_empty() { given == ranks } else { ranks.is_multiple_of(given) };
    ensure!(fits, Argument, "the given tile counts multiply to {given}, which does not suit {ranks} ranks");
    let free_cells: Vec<_> = free.iter().map(|&axis| cells[axis]).collect();
    let (_, chosen) = cheapest(ranks / given, &free_cells, &divisors(ranks / given)?);
    free.into_iter().zip(chosen.into_iter().rev()).for_each(|(axis, count)| tiles[axis] = count);
    Ok(())
}

/// The least cost, and its tile counts from the last axis to the first.
fn cheapest(ranks: usize, cells: &[usize], divisors: &[usize]) -> (f64, Vec<usize>) {
    let Some((&here, rest)) = cells.split_first() else { return (0.0, Vec::new()) };
    let mut best = (f64::INFINITY, Vec::new());
    for &tiles in
        divisors
            .iter()
            .filter(|&&tiles| if rest.is_empty() { tiles == ranks } else { ranks.is_multiple_of(tiles) })
    {
        // A cut's area is the volume over the axis's length. Empty tiles are a last resort.
        let cost = (tiles - 1) as f64 / here as f64 + if tiles > here { 1e3 } else { 0.0 };
        let (further, mut counts) = cheapest(ranks / tiles, rest, divisors);
        if (cost + further) * (1.0 + 1e-9) < best.0 {
            counts.push(tiles);
            best = (cost + further, counts);
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen<const N: usize>(ranks: usize, cells: [usize; N], mut tiles: [usize; N]) -> Result<[usize; N]> {
        choose_tiles(ranks, &cells, &mut tiles).map(|()| tiles)
    }

    #[test]
    fn cuts_are_small_and_outer_axes_come_first() {
        assert_eq!(chosen(2, [64; 3], [0; 3]), Ok([1, 1, 2]));
        assert_eq!(chosen(1_000_000, [3200; 3], [0; 3]), Ok([100; 3]));
        assert_eq!(chosen(12, [1000, 10, 10], [0, 0, 2]), Ok([6, 1, 2]));
        assert_eq!(chosen(7, [3], [0]), Ok([7]));
        assert!(chosen(6, [8, 8], [4, 0]).is_err() && chosen(6, [8, 8], [2, 2]).is_err());
    }
}
