//! Finds the particles whose coordinates lie in some intervals, in one pass. A set has one bit for each particle.

use super::coordinates::{Coordinates, Real};
use crate::plan::region::Interval;

/// The particles of one word of a set.
pub const BLOCK: usize = u64::BITS as usize;

#[repr(align(32))]
struct Block([[f64; BLOCK]; 3]);

/// An interval of one axis. NaN lies in none, and infinite ends need not be compared.
pub type Test = (usize, Interval);

/// Writes the set of each test, one after another.
///
/// # Safety
/// See the module above. There must be `count` positions.
pub unsafe fn search(positions: &Coordinates, count: usize, tests: &[Test], sets: &mut [u64]) {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx2") {
        return avx2::search(positions, count, tests, sets);
    }
    search_plainly(positions, count, tests, sets);
}

unsafe fn search_plainly(positions: &Coordinates, count: usize, tests: &[Test], sets: &mut [u64]) {
    let holding = |values: &[f64; BLOCK], within: Interval| {
        values.iter().rev().fold(0, |set, &x| set << 1 | u64::from(within.holds(x)))
    };
    by_blocks(positions, count, tests, sets, |_, _| false, holding);
}

/// `transpose` may take a whole block from some particle on.
#[inline(always)]
unsafe fn by_blocks(
    positions: &Coordinates,
    count: usize,
    tests: &[Test],
    sets: &mut [u64],
    transpose: impl Fn(usize, &mut Block) -> bool,
    holding: impl Fn(&[f64; BLOCK], Interval) -> u64,
) {
    let (mut block, words) = (Block([[0.0; BLOCK]; 3]), count.div_ceil(BLOCK));
    for word in 0..words {
        let (first, len) = (word * BLOCK, BLOCK.min(count - word * BLOCK));
        if len < BLOCK || !transpose(first, &mut block) {
            for (values, &axis) in block.0.iter_mut().zip(&positions.axes[..positions.count]) {
                match positions.is_single {
                    true => load(
                        axis.cast::<f32>().add(first * positions.stride),
                        positions.stride,
                        &mut values[..len],
                    ),
                    false => load(
                        axis.cast::<f64>().add(first * positions.stride),
                        positions.stride,
                        &mut values[..len],
                    ),
                }
                values[len..].fill(f64::NAN);
            }
        }
        for (at, &(axis, within)) in tests.iter().enumerate() {
            sets[at * words + word] = holding(&block.0[axis], within);
        }
    }
}

#[inline(always)]
unsafe fn load<T: Real>(first: *const T, stride: usize, values: &mut [f64]) {
    let mut with = |stride: usize| {
        values
            .iter_mut()
            .enumerate()
            .for_each(|(at, value)| *value = first.add(at * stride).read_unaligned().into())
    };
    // The usual strides are spelled out so that they are vectorised.
    match stride {
        1 => with(1),
        3 => with(3),
        _ => with(stride),
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use super::{by_blocks, Block, Coordinates, Interval, Test, BLOCK};
    use std::arch::x86_64::*;

    #[target_feature(enable = "avx2")]
    pub unsafe fn search(positions: &Coordinates, count: usize, tests: &[Test], sets: &mut [u64]) {
        let is_usual = positions.count == 3 && !positions.is_single && positions.is_packed();
        let transpose = |first: usize, Block([x, y, z]): &mut Block| {
            for at in (0..if is_usual { BLOCK } else { 0 }).step_by(4) {
                let four = positions.axes[0].cast::<f64>().add(3 * (first + at));
                let [xy, zx, yz] =
                    [0, 2, 4].map(|pair| _mm256_loadu2_m128d(four.add(pair + 6), four.add(pair)));
                _mm256_store_pd(x.as_mut_ptr().add(at), _mm256_blend_pd::<0b1010>(xy, zx));
                _mm256_store_pd(y.as_mut_ptr().add(at), _mm256_shuffle_pd::<0b0101>(xy, yz));
                _mm256_store_pd(z.as_mut_ptr().add(at), _mm256_blend_pd::<0b1010>(zx, yz));
            }
            is_usual
        };
        by_blocks(positions, count, tests, sets, transpose, |values, Interval { low, high }| {
            let from = |x| _mm256_cmp_pd::<_CMP_GE_OQ>(x, _mm256_set1_pd(low));
            let below = |x| _mm256_cmp_pd::<_CMP_LT_OQ>(x, _mm256_set1_pd(high));
            match (low.is_infinite(), high.is_infinite()) {
                (true, _) => holding(values, below),
                (_, true) => holding(values, from),
                _ => holding(values, |x| _mm256_and_pd(from(x), below(x))),
            }
        });
    }

    /// Each lane collects every fourth bit.
    #[inline]
    #[target_feature(enable = "avx2")]
    unsafe fn holding(values: &[f64; BLOCK], test: impl Fn(__m256d) -> __m256d) -> u64 {
        let mut lanes = _mm256_setzero_si256();
        for four in (0..BLOCK / 4).rev() {
            let holds = _mm256_castpd_si256(test(_mm256_load_pd(values.as_ptr().add(4 * four))));
            lanes = _mm256_sub_epi64(_mm256_slli_epi64::<4>(lanes), holds);
        }
        let lanes = _mm256_sllv_epi64(lanes, _mm256_set_epi64x(3, 2, 1, 0));
        let halves = _mm_or_si128(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256::<1>(lanes));
        (_mm_cvtsi128_si64(halves) | _mm_extract_epi64::<1>(halves)) as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_version_agrees_with_single_comparisons() {
        let mut random = fastrand::Rng::with_seed(19);
        for _ in 0..600 {
            let (count, axes, is_single) = (random.usize(0..300), random.usize(1..=3), random.bool());
            let (stride, apart) = random.choice([(axes, 1), (axes, 1), (axes + 2, 1), (1, count)]).unwrap();
            let mut memory = vec![0f64; 5 * count + 3];
            let (start, size) = (memory.as_mut_ptr().cast::<u8>(), if is_single { 4 } else { 8 });
            let positions = Coordinates {
                axes: [0, 1, 2].map(|axis| start.wrapping_add(axis * apart * size)),
                count: axes,
                stride,
                is_single,
                lengths: [1.0; 3],
            };
            let mut any =
                |rare: f64| if random.u8(..5) == 0 { rare } else { f64::from(random.i8(-8..8)) / 4.0 };
            let tests: Vec<_> = (0..7)
                .map(|at| (at % axes, Interval { low: any(f64::NEG_INFINITY), high: any(f64::INFINITY) }))
                .collect();
            let words = count.div_ceil(BLOCK);
            let mut expected = vec![0; tests.len() * words];
            for (index, axis) in (0..count).flat_map(|index| (0..axes).map(move |axis| (index, axis))) {
                let x = any(f64::NAN);
                // SAFETY: the memory has room for every layout.
                unsafe { positions.set(index, axis, x) };
                for (at, (_, within)) in tests.iter().enumerate().filter(|(_, test)| test.0 == axis) {
                    expected[at * words + index / BLOCK] |= u64::from(within.holds(x)) << (index % BLOCK);
                }
            }
            for version in [search, search_plainly] {
                let mut sets = vec![!0; expected.len()];
                // SAFETY: as above.
                unsafe { version(&positions, count, &tests, &mut sets) };
                assert_eq!(sets, expected);
            }
        }
    }
}
