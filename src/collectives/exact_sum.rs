//! Floats as fixed-point numbers, whose sum is exact in any order.
//!
//! A value is spread over digits of 32 bits, each in a word of its own, so that 2^31 values can be added word
//! by word without a carry. Digit 0 starts at the least subnormal double.

use bytemuck::Pod;
use std::ops::Range;

const DIGIT_BITS: usize = 32;
const DIGIT_MASK: i64 = (1 << DIGIT_BITS) - 1;
const LEAST_EXPONENT: i32 = -1074;

/// After the digits, one word counts the infinities of either sign, a NaN being both, and one the values other
/// than -0.0.
const COUNTERS: usize = 2;

pub trait Float: Pod {
    /// The least and the greatest positive value.
    const EXTREMES: [f64; 2];

    fn wide(self) -> f64;

    /// Every NaN becomes the same one.
    fn narrow(value: f64) -> Self;

    /// Rounded to this type's precision.
    fn rounded(integer: u128) -> f64;
}

macro_rules! floats {
    ($($T:ident)+) => {$(
        impl Float for $T {
            const EXTREMES: [f64; 2] = [$T::from_bits(1) as f64, $T::MAX as f64];

            fn wide(self) -> f64 { self.into() }
            fn narrow(value: f64) -> Self { if value.is_nan() { $T::NAN } else { value as $T } }
            fn rounded(integer: u128) -> f64 { (integer as $T).into() }
        }
    )+};
}
floats!(f32 f64);

/// The first digit of a finite value's magnitude, and the three from there on.
fn digits(value: f64) -> (usize, u128) {
    let (exponent, fraction) = ((value.to_bits() >> 52 & 0x7ff) as usize, value.to_bits() & ((1 << 52) - 1));
    let (position, mantissa) =
        exponent.checked_sub(1).map_or((0, fraction), |position| (position, fraction | 1 << 52));
    (position / DIGIT_BITS, u128::from(mantissa) << (position % DIGIT_BITS))
}

/// The digits that the terms of a sum can have.
pub struct Window(Range<usize>);

impl Window {
    /// Two words, whose maxima over all ranks give the window [`Self::within`] them.
    pub fn bounds_of(values: impl Iterator<Item = f64>) -> [i64; 2] {
        let firsts =
            values.filter(|value| value.is_finite() && *value != 0.0).map(|value| digits(value).0 as i64);
        firsts.fold([i64::MIN + 1, 0], |[lowest, end], first| [lowest.max(-first), end.max(first + 3)])
    }

    pub fn within([lowest, end]: [i64; 2]) -> Self {
        Self((-lowest).min(end) as usize..end as usize)
    }

    /// The window for any values of a type.
    pub fn of_all<T: Float>() -> Self {
        Self::within(Self::bounds_of(T::EXTREMES.into_iter()))
    }

    pub fn words(&self) -> usize {
        self.0.len() + COUNTERS
    }

    pub fn spread(&self, value: f64, words: &mut [i64]) {
        words.fill(0);
        let (all_digits, counters) = words.split_at_mut(self.0.len());
        let counts_as = |infinity: f64| i64::from(value == infinity || value.is_nan());
        counters[0] = counts_as(f64::INFINITY) << DIGIT_BITS | counts_as(f64::NEG_INFINITY);
        counters[1] = i64::from(value.to_bits() != (-0.0f64).to_bits());
        if value.is_finite() && value != 0.0 {
            let (first, magnitude) = digits(value);
            for (at, word) in all_digits[first - self.0.start..][..3].iter_mut().enumerate() {
                *word = ((magnitude >> (DIGIT_BITS * at)) as i64 & DIGIT_MASK) * value.signum() as i64;
            }
        }
    }

    /// The value nearest to the sum of some spread values. It uses the words up.
    pub fn round<T: Float>(&self, words: &mut [i64]) -> T {
        let len = self.0.len();
        T::narrow(match (words[len] >> DIGIT_BITS, words[len] & DIGIT_MASK, words[len + 1]) {
            (1.., 1.., _) => f64::NAN,
            (1.., ..) => f64::INFINITY,
            (_, 1.., _) => f64::NEG_INFINITY,
            (.., 0) => -0.0,
            // The first counter is zero, and takes the last carry.
            _ => self.round_finite::<T>(&mut words[..=len]),
        })
    }

    fn round_finite<T: Float>(&self, digits: &mut [i64]) -> f64 {
        let carry = |digits: &mut [i64]| {
            for at in 1..digits.len() {
                digits[at] += digits[at - 1] >> DIGIT_BITS;
                digits[at - 1] &= DIGIT_MASK;
            }
        };
        carry(digits);
        let is_negative = digits[digits.len() - 1] < 0;
        if is_negative {
            digits.iter_mut().for_each(|digit| *digit = -*digit);
            carry(digits);
        }
        let Some(highest) = digits.iter().rposition(|&digit| digit != 0) else { return 0.0 };
        // Three digits are more than a double's precision, so the rest only has to break ties.
        let lowest = highest.saturating_sub(2);
        let top =
            digits[lowest..=highest].iter().rev().fold(0, |top, &digit| top << DIGIT_BITS | digit as u128);
        let magnitude = T::rounded(top | u128::from(digits[..lowest].iter().any(|&digit| digit != 0)));
        // The scale itself may be out of range, but not its halves.
        let exponent = ((self.0.start + lowest) * DIGIT_BITS) as i32 + LEAST_EXPONENT;
        let power = |exponent: i32| f64::from_bits(((exponent + 1023) as u64) << 52);
        magnitude
            * power(exponent / 2)
            * power(exponent - exponent / 2)
            * if is_negative { -1.0 } else { 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The same in the widest window and in the narrowest.
    fn sum<T: Float>(values: &[T]) -> T {
        let narrowest = Window::within(Window::bounds_of(values.iter().map(|value| value.wide())));
        let [wide, narrow] = [Window::of_all::<T>(), narrowest].map(|window| {
            let (mut total, mut words) = (vec![0; window.words()], vec![0; window.words()]);
            for value in values {
                window.spread(value.wide(), &mut words);
                total.iter_mut().zip(&words).for_each(|(total, word)| *total += word);
            }
            window.round::<T>(&mut total)
        });
        assert_eq!(bytemuck::bytes_of(&wide), bytemuck::bytes_of(&narrow));
        wide
    }

    #[test]
    fn two_values_add_as_the_processor_does_whatever_cancels_between_them() {
        let mut random = fastrand::Rng::with_seed(14);
        for _ in 0..100_000 {
            let (bits, noise) = (random.u64(..), f64::from_bits(random.u64(..) >> 2));
            let near = bits ^ random.u64(..) >> random.u32(0..64) ^ u64::from(random.bool()) << 63;
            let [one, other] = [bits, near].map(|bits| f64::from_bits(bits >> [0, 0, 12][bits as usize % 3]));
            let expected = f64::narrow(one + other);
            assert_eq!(sum(&[one, other]).to_bits(), expected.to_bits(), "{one:e} + {other:e}");
            assert!(expected == 0.0 || sum(&[noise, one, -noise, other]).to_bits() == expected.to_bits());
            let [one, other] = [bits, near].map(|bits| f32::from_bits((bits >> 32) as u32));
            assert_eq!(
                sum(&[one, other]).to_bits(),
                f32::narrow((one + other).into()).to_bits(),
                "{one:e} + {other:e}"
            );
        }
    }

    #[test]
    fn many_values_are_rounded_once() {
        let mut random = fastrand::Rng::with_seed(15);
        for _ in 0..5000 {
            let terms: Vec<_> = (0..50).map(|_| i128::from(random.i32(..)) << random.u32(0..80)).collect();
            let values: Vec<_> = terms.iter().map(|&term| term as f64).collect();
            assert_eq!(sum(&values), terms.iter().sum::<i128>() as f64);
        }
        assert_eq!(sum(&[1.0, f64::EPSILON / 2.0, 1e-300]), 1.0 + f64::EPSILON);
        assert_eq!(sum(&[1.0, f32::EPSILON / 2.0, 1e-40]), 1.0 + f32::EPSILON);
    }

    #[test]
    fn zeros_infinities_and_overflow() {
        let bits = |values: &[f64]| sum(values).to_bits();
        assert_eq!([bits(&[-0.0; 3]), bits(&[-0.0, 0.0, -0.0]), bits(&[-1.0, 1.0])], [1 << 63, 0, 0]);
        assert_eq!(sum(&[f64::MAX, f64::MAX, -f64::MAX]), f64::MAX);
        assert_eq!(sum(&[-f32::MAX; 3]), f32::NEG_INFINITY);
        assert_eq!(sum(&[f64::MAX; 1000]), f64::INFINITY);
        assert_eq!(sum(&[1.0, f64::NEG_INFINITY]), f64::NEG_INFINITY);
        assert_eq!(
            [bits(&[f64::INFINITY, f64::NEG_INFINITY]), bits(&[-f64::NAN, 1.0])],
            [f64::NAN.to_bits(); 2]
        );
    }
}
