//! A Hilbert curve through the tiles of each panel.

use super::{Cuboid, PerAxis, AXES};
use arrayvec::ArrayVec;

/// What the panel leaves of a position. A finer lattice is coarsened to fit.
const MOST_BITS: u32 = 96;

pub struct Curve {
    /// Those along which tiles differ, each with the lowest centre and the cells of a step.
    axes: ArrayVec<(usize, i64, i64), AXES>,
    /// Of each coordinate.
    bits: u32,
}

impl Curve {
    /// The least of these over all tiles makes their curve: for each axis the extent, the centre and its negative.
    pub fn measures(tile: &Cuboid) -> PerAxis<[i64; 3]> {
        std::array::from_fn(|axis| [tile.extents()[axis].max(1), centre(tile, axis), -centre(tile, axis)])
    }

    /// A step is as long as the shortest tile, so like tiles follow one another face to face.
    pub fn new(least: &PerAxis<[i64; 3]>) -> Self {
        let spans = least.iter().enumerate().filter(|(_, &[_, low, high])| low < -high);
        let most = MOST_BITS / spans.clone().count().max(1) as u32;
        let (mut axes, mut bits) = (ArrayVec::new(), 0);
        for (axis, &[extent, low, high]) in spans {
            let needed = i64::BITS - ((-high - low) / extent).leading_zeros();
            axes.push((axis, low, extent << needed.saturating_sub(most)));
            bits = bits.max(needed.min(most));
        }
        Self { axes, bits }
    }

    /// Those of a position within a panel.
    pub fn bits(&self) -> u32 {
        self.bits * self.axes.len() as u32
    }

    /// By the method of J. Skilling, "Programming the Hilbert curve" (2004).
    pub fn position(&self, tile: &Cuboid) -> u128 {
        let mut at: ArrayVec<_, AXES> =
            self.axes.iter().map(|&(axis, low, step)| (centre(tile, axis) - low) / step).collect();
        // Each level turns and mirrors those below it.
        for (bit, axis) in
            (1..self.bits).rev().flat_map(|bit| (0..self.axes.len()).map(move |axis| (bit, axis)))
        {
            let (below, mirrors) = ((1 << bit) - 1, at[axis] >> bit & 1 == 1);
            let swapped = if mirrors { 0 } else { (at[0] ^ at[axis]) & below };
            at[0] ^= if mirrors { below } else { swapped };
            at[axis] ^= swapped;
        }
        // The bits, level by level, are now the Gray code of the position.
        let code = (0..self.bits).rev().flat_map(|bit| at.iter().map(move |at| (at >> bit & 1) as u128));
        (tile.panel() as u128) << self.bits()
            | code.fold(0, |position, bit| position << 1 | (position & 1 ^ bit))
    }
}

fn centre(tile: &Cuboid, axis: usize) -> i64 {
    (tile.begin[axis] + tile.end[axis]) / 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn like_tiles_follow_one_another_face_to_face() {
        for counts in [[16, 1, 1], [1, 8, 8], [32, 32, 1], [8, 8, 8]] {
            let (sides, mut tiles, mut least) = ([5, 3, 10], Vec::new(), [[i64::MAX; 3]; AXES]);
            for number in 0..counts.iter().product() {
                let at = [number % counts[0], number / counts[0] % counts[1], number / counts[0] / counts[1]];
                tiles.push(Cuboid::new(
                    0,
                    (0..3).map(|axis| at[axis] * sides[axis]..(at[axis] + 1) * sides[axis]),
                ));
            }
            for measures in tiles.iter().map(Curve::measures) {
                least
                    .as_flattened_mut()
                    .iter_mut()
                    .zip(measures.as_flattened())
                    .for_each(|(least, &one)| *least = one.min(*least));
            }
            let curve = Curve::new(&least);
            tiles.sort_by_key(|tile| curve.position(tile));
            for (position, pair) in tiles.windows(2).enumerate() {
                assert_eq!(curve.position(&pair[0]), position as u128);
                assert_eq!(
                    (0..3)
                        .map(|axis| (pair[0].begin[axis] - pair[1].begin[axis]).abs() / sides[axis])
                        .sum::<i64>(),
                    1
                );
            }
        }
    }
}
