//! One axis of the box in which particles lie: who owns a coordinate, and which tiles its images come near.

use crate::error::{ensure, Result};
use crate::size;
use std::ops::Range;

/// The faces of the tiles, from the low end of the box to the high one.
#[derive(Default)]
pub struct Faces {
    pub at: Vec<f64>,
    pub periodic: bool,
}

/// The coordinates from `low` on and below `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// The coordinates of one tile whose images, `shift` box lengths away, are ghosts of another `tile`.
#[derive(Clone, Copy)]
pub struct Reach {
    pub tile: usize,
    pub shift: i32,
    /// An end that excludes nothing is infinite.
    pub within: Interval,
}

impl Interval {
    pub const ALL: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    #[inline]
    pub fn holds(self, x: f64) -> bool {
        self.low <= x && x < self.high
    }
}

/// The least number that is not below the exact `bound - shift`.
fn less_exactly(bound: f64, shift: f64) -> f64 {
    let rounded = bound - shift;
    let taken = bound - rounded;
    if (bound - (rounded + taken)) + (taken - shift) > 0.0 {
        rounded.next_up()
    } else {
        rounded
    }
}

impl Faces {
    /// Takes the box, and `inner` faces between its ends.
    pub fn set(&mut self, [low, high]: [f64; 2], inner: impl ExactSizeIterator<Item = f64>) -> Result<()> {
        ensure!(
            low < high && (high - low).is_finite(),
            Argument,
            "the box is [{low:?}, {high:?}), expected finite ends in ascending order"
        );
        self.at.clear();
        size::reserve("the faces", &mut self.at, inner.len() + 2)?;
        self.at.push(low);
        for (number, face) in inner.enumerate() {
            let before = self.at[number];
            ensure!(
                (before..=high).contains(&face),
                Argument,
                "face {number} is at {face:?}, expected {before:?} to {high:?}"
            );
            self.at.push(face);
        }
        self.at.push(high);
        Ok(())
    }

    pub fn tiles(&self) -> usize {
        self.at.len() - 1
    }

    #[inline]
    pub fn ends(&self) -> [f64; 2] {
        [self.at[0], self.at[self.tiles()]]
    }

    #[inline]
    pub fn length(&self) -> f64 {
        self.ends()[1] - self.ends()[0]
    }

    pub fn inner(&self) -> &[f64] {
        &self.at[1..self.tiles()]
    }

    /// What some `tiles` own. A high wall belongs to the last.
    #[inline]
    pub fn owned_by(&self, tiles: Range<usize>) -> Interval {
        let high = self.at[tiles.end];
        Interval {
            low: self.at[tiles.start],
            high: if tiles.end == self.tiles() && !self.periodic { high.next_up() } else { high },
        }
    }

    /// A finite coordinate within the box, unless it is beyond a wall. `is_single` rounds it to a float.
    #[inline]
    pub fn wrap(&self, x: f64, is_single: bool) -> Option<f64> {
        let whole = self.owned_by(0..self.tiles());
        if whole.holds(x) {
            Some(x)
        } else {
            self.periodic.then(|| self.wrap_round(x, is_single))
        }
    }

    /// The same for one that is outside a periodic box.
    #[inline]
    pub fn wrap_round(&self, x: f64, is_single: bool) -> f64 {
        let ([low, high], length) = (self.ends(), self.length());
        let (whole, distance) = (Interval { low, high }, x - low);
        // Most have only just left, and need no division.
        let is_near = (-length..1.5 * length).contains(&distance);
        let periods = if is_near { 1f64.copysign(distance) } else { (distance / length).floor() };
        let round = |x: f64| if is_single { f64::from(x as f32) } else { x };
        let wrapped = round(x - length * periods);
        let least = || {
            Some(round(whole.low))
                .filter(|&least| least >= whole.low)
                .unwrap_or((whole.low as f32).next_up().into())
        };
        if whole.holds(wrapped) {
            wrapped
        } else {
            least()
        }
    }

    #[inline]
    pub fn owner(&self, x: f64) -> usize {
        self.inner().partition_point(|&face| face <= x)
    }

    /// The most images of one particle that one tile can get along this axis.
    pub fn most_images(&self, cutoff: f64) -> f64 {
        if self.periodic {
            (2.0 * cutoff / self.length()).floor() + 2.0
        } else {
            1.0
        }
    }

    /// Lists all that the particles of tile `own` reach, by tile and then by shift.
    pub fn reaches(&self, own: usize, cutoff: f64, all: &mut Vec<Reach>) -> Result<()> {
        let (own, most) = (
            self.owned_by(own..own + 1),
            if self.periodic { (cutoff / self.length()) as i32 + 1 } else { 0 },
        );
        all.clear();
        for shift in -most..=most {
            let distance = f64::from(shift) * self.length();
            let first =
                self.at[1..].partition_point(|&high| less_exactly(high + cutoff, distance) <= own.low);
            for tile in first..self.tiles() {
                let [low, high] = [self.at[tile] - cutoff, self.at[tile + 1] + cutoff]
                    .map(|bound| less_exactly(bound, distance));
                if low >= own.high {
                    break;
                }
                let low = if low <= own.low { Interval::ALL.low } else { low };
                let high = if high >= own.high { Interval::ALL.high } else { high };
                size::push("the neighbours", all, Reach { tile, shift, within: Interval { low, high } })?;
            }
        }
        all.sort_unstable_by_key(|reach| (reach.tile, reach.shift));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shifted_bound_decides_as_the_exact_one_does() {
        let mut random = fastrand::Rng::with_seed(19);
        for _ in 0..10_000 {
            let bound = -random.f64();
            let least = less_exactly(bound, -8.0);
            // Both differences are exact.
            assert!(least - 8.0 >= bound && least.next_down() - 8.0 < bound);
        }
    }
}
