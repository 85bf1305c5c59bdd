//! Moves the faces so that each layer of tiles gets the same weight, axis by axis.
//!
//! A face is found by a search over the bits of a coordinate, in which the ranks add up their weights below some probes.

use super::{misplaced, Particles, WHAT};
use crate::error::{ensure, Result};
use crate::exchange::Context;
use crate::grid::Scale;
use crate::kernels::coordinates::Coordinates;
use crate::plan::region::Faces;
use crate::size;
use crate::transport::mpi::Fold;

const ACTION: &str = "balancing the particles";

/// The bits that one round of the search settles.
const DIGIT: u32 = 4;
const PROBES: usize = (1 << DIGIT) - 1;

/// A number that ascends as `x` does.
fn key(x: f64) -> u64 {
    let bits = (x + 0.0).to_bits();
    bits ^ (if bits >> 63 == 1 { !0 } else { 1 << 63 })
}

fn coordinate(key: u64) -> f64 {
    f64::from_bits(key ^ (if key >> 63 == 1 { 1 << 63 } else { !0 }))
}

/// This rank's particles along one axis, and room for the search.
struct Profile {
    /// Each key in ascending order, with the weight up to and including it.
    sums: Vec<(u64, u64)>,
    /// For each face, the greatest key below which no more than its share lies.
    found: Vec<u64>,
    words: Vec<i64>,
}

impl Profile {
    fn below(&self, key: u64) -> i64 {
        self.sums.partition_point(|sum| sum.0 < key).checked_sub(1).map_or(0, |last| self.sums[last].1 as i64)
    }

    /// Collective. Leaves the `inner` faces alone if there is no weight.
    fn search(&mut self, context: &Context, [low, high]: [f64; 2], inner: &mut [f64]) -> Result<()> {
        let (agreement, mut total) = (context.agreement(), [self.below(u64::MAX)]);
        agreement.fold(ACTION, &mut total, Fold::Sum)?;
        if total == [0] || inner.is_empty() {
            return Ok(());
        }
        let share = |face: usize, faces: usize| {
            (i128::from(total[0]) * (face as i128 + 1) / (faces as i128 + 1)) as i64
        };
        let mut words = std::mem::take(&mut self.words);
        for shift in (0..u64::BITS).step_by(DIGIT as usize).rev() {
            for (at, word) in words.iter_mut().enumerate() {
                *word = self.below(self.found[at / PROBES] | (at as u64 % PROBES as u64 + 1) << shift);
            }
            agreement.fold(ACTION, &mut words, Fold::Sum)?;
            for (face, (found, below)) in self.found.iter_mut().zip(words.chunks(PROBES)).enumerate() {
                *found |= (below.partition_point(|&below| below <= share(face, inner.len())) as u64) << shift;
            }
        }
        // Particles lie at each key that was found. They go to the side that is nearer the share, and the face goes
        // half-way to the next particles.
        let (sums, nearest) = words[..4 * inner.len()].split_at_mut(2 * inner.len());
        for ((&found, sums), nearest) in self.found.iter().zip(sums.chunks_mut(2)).zip(nearest.chunks_mut(2))
        {
            sums.copy_from_slice(&[self.below(found), self.below(found + 1)]);
            let [before, after] = [found, found + 1].map(|key| self.sums.partition_point(|sum| sum.0 < key));
            let previous = before.checked_sub(1).map_or(key(low), |at| self.sums[at].0);
            let next = self.sums.get(after).map_or(key(high), |sum| sum.0);
            nearest.copy_from_slice(&[!previous, next].map(|key| (key ^ 1 << 63) as i64));
        }
        agreement.fold(ACTION, sums, Fold::Sum).and_then(|()| agreement.fold(ACTION, nearest, Fold::Min))?;
        let mut least = low;
        for face in 0..inner.len() {
            let (at, share) = (coordinate(self.found[face]), share(face, inner.len()));
            let [previous, next] =
                [!nearest[2 * face], nearest[2 * face + 1]].map(|word| coordinate(word as u64 ^ 1 << 63));
            let [lower, upper] = if share - sums[2 * face] <= sums[2 * face + 1] - share {
                [previous, at]
            } else {
                [at, next]
            };
            least = lower.midpoint(upper).max(lower.next_up()).min(upper).max(least);
            inner[face] = least;
        }
        Ok(())
    }
}

impl Particles {
    /// Collective. Without `weights`, particles count alike.
    ///
    /// # Safety
    /// There must be so many positions.
    pub(crate) unsafe fn move_faces(
        &mut self,
        particles: Result<(Coordinates, usize)>,
        weights: Result<Option<&[f64]>>,
    ) -> Result<()> {
        let context = self.context().clone();
        let (positions, count, weights) = context.agree(ACTION, |terms| {
            let ((positions, count), weights) = (self.check_positions(particles)?, weights?);
            terms.same(self.identity().0, self.identity().1);
            let given = weights.map_or(count, <[f64]>::len);
            ensure!(given == count, Argument, "there are {given} weights for {count} particles");
            Scale::check("particle", weights.unwrap_or_default())?;
            let weights = size::collect(WHAT, (0..count).map(|index| weights.map_or(1.0, |all| all[index])))?;
            Ok((positions, count, weights))
        })?;
        let scale = Scale::suiting(&context, ACTION, &weights)?;
        let wrapped = |faces: &Faces, index: usize, axis: usize| {
            let x = positions.get(index, axis);
            let wrapped = x
                .is_finite()
                .then(|| faces.wrap(x, positions.is_single))
                .filter(|inside| inside.is_some() || self.may_drop);
            wrapped.ok_or_else(|| {
                misplaced(index, axis, x, format_args!("beyond the walls of {:?}", faces.ends()))
            })
        };
        let mut profiles = context.agree(ACTION, |_| {
            let profile = |faces: &Faces| {
                let (found, words) = (
                    size::filled(WHAT, 0, faces.inner().len())?,
                    size::filled(WHAT, 0, PROBES * faces.inner().len())?,
                );
                Ok(Profile { sums: Vec::new(), found, words })
            };
            let mut profiles = size::try_collect(WHAT, self.space.faces.iter().map(profile))?;
            for (index, &weight) in weights[..count].iter().enumerate() {
                let mut position = [Some(0.0); 3];
                for (axis, faces) in self.space.faces.iter().enumerate() {
                    position[axis] = wrapped(faces, index, axis)?;
                }
                let divided =
                    profiles.iter_mut().zip(position).filter(|(profile, _)| !profile.found.is_empty());
                for (profile, x) in divided.filter(|_| !position.contains(&None)) {
                    size::push(WHAT, &mut profile.sums, (key(x.unwrap_or(0.0)), scale.whole(weight)))?;
                }
            }
            Ok(profiles)
        })?;
        for (axis, profile) in profiles.iter_mut().enumerate() {
            profile.sums.sort_unstable();
            (1..profile.sums.len()).for_each(|at| profile.sums[at].1 += profile.sums[at - 1].1);
            let faces = &mut self.space.faces[axis];
            let (ends, tiles) = (faces.ends(), faces.tiles());
            profile.search(&context, ends, &mut faces.at[1..tiles])?;
            self.space.follow_cells[axis] = false;
        }
        self.cancel_migration();
        Ok(())
    }
}
