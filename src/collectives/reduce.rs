//! Reductions whose bits depend neither on the MPI nor on which rank holds which value.
//!
//! MPIs go wrong in their own ways: Open MPI saturates sums of 8 and 16 bits, MPICH 4.0 compares unsigned numbers
//! as signed, and none defines NaN or the sign of zero. All get sums of 32 and 64 bits and comparisons of signed
//! numbers right, so everything else is turned into 64-bit words.

use super::exact_sum::{Float, Window};
use crate::element::{Op, Scalar};
use crate::error::Result;
use crate::transport::mpi::Comm;
use bytemuck::{bytes_of, cast_slice, cast_slice_mut, pod_read_unaligned, Pod};

/// So many words are reduced at a time, on the stack, so that no rank can fail alone.
const FEW_WORDS: usize = 160;
const MOST_WORDS: usize = 4096;

/// Collective. `scalar` is a real type.
pub fn all_reduce(comm: &Comm, scalar: Scalar, op: Op, mine: &[u8], all: &mut [u8]) -> Result<()> {
    let reduction = Reduction { comm, op, mine };
    match (scalar, op) {
        (Scalar::I32 | Scalar::U32, Op::Sum) => comm.all_reduce(Scalar::U32, op, mine, all),
        (Scalar::I64 | Scalar::U64, Op::Sum) => comm.all_reduce(Scalar::U64, op, mine, all),
        (Scalar::I32 | Scalar::I64, _) => comm.all_reduce(scalar, op, mine, all),
        (Scalar::I8, _) => reduction.by_word(all, |value: i8| value.into(), |word| word as i8),
        (Scalar::I16, _) => reduction.by_word(all, |value: i16| value.into(), |word| word as i16),
        (Scalar::Byte | Scalar::U8, _) => reduction.by_word(all, |value: u8| value.into(), |word| word as u8),
        (Scalar::U16, _) => reduction.by_word(all, |value: u16| value.into(), |word| word as u16),
        (Scalar::U32, _) => reduction.by_word(all, |value: u32| value.into(), |word| word as u32),
        (Scalar::U64, _) => {
            reduction.by_word(all, |value: u64| value as i64 ^ i64::MIN, |word| (word ^ i64::MIN) as u64)
        }
        (Scalar::F32 | Scalar::Complex32, _) => reduction.of_floats::<f32>(scalar, all),
        (Scalar::F64 | Scalar::Complex64, _) => reduction.of_floats::<f64>(scalar, all),
    }
}

/// Turns the bits of a double into a word that is ordered like it, with -0.0 below 0.0, and back.
fn ordered(bits: i64) -> i64 {
    bits ^ (bits >> 63 & i64::MAX)
}

fn values<T: Pod>(bytes: &[u8]) -> impl Iterator<Item = T> + '_ {
    bytes.chunks_exact(size_of::<T>()).map(pod_read_unaligned)
}

#[derive(Clone, Copy)]
struct Reduction<'a> {
    comm: &'a Comm,
    op: Op,
    mine: &'a [u8],
}

impl Reduction<'_> {
    fn of_floats<T: Float>(self, scalar: Scalar, all: &mut [u8]) -> Result<()> {
        if self.op != Op::Sum {
            let winner = if self.op == Op::Min { i64::MIN } else { i64::MAX };
            let to_word = |value: T| {
                if value.wide().is_nan() {
                    winner
                } else {
                    ordered(value.wide().to_bits() as i64)
                }
            };
            return self.by_word(all, to_word, |word| T::narrow(f64::from_bits(ordered(word) as u64)));
        }
        if self.comm.size() <= 2 {
            // One addition is exact and rounded once already.
            self.comm.all_reduce(scalar, self.op, self.mine, all)?;
            let sums = all.chunks_exact_mut(size_of::<T>());
            sums.for_each(|sum| {
                sum.copy_from_slice(bytes_of(&T::narrow(pod_read_unaligned::<T>(sum).wide())))
            });
            return Ok(());
        }
        let mut window = Window::of_all::<T>();
        if self.mine.len() / size_of::<T>() * window.words() > FEW_WORDS {
            let (mine, mut bounds) = (Window::bounds_of(values::<T>(self.mine).map(T::wide)), [0; 2]);
            self.comm.all_reduce(Scalar::I64, Op::Max, bytes_of(&mine), cast_slice_mut(&mut bounds))?;
            window = Window::within(bounds);
        }
        self.by_words(
            all,
            window.words(),
            |value: T, words| window.spread(value.wide(), words),
            |words| window.round(words),
        )
    }

    fn by_word<T: Pod>(
        self,
        all: &mut [u8],
        to_word: impl Fn(T) -> i64,
        from_word: impl Fn(i64) -> T,
    ) -> Result<()> {
        self.by_words(all, 1, |value, words| words[0] = to_word(value), |words| from_word(words[0]))
    }

    /// Reduces `each` words for every value.
    fn by_words<T: Pod>(
        self,
        all: &mut [u8],
        each: usize,
        to_words: impl Fn(T, &mut [i64]),
        from_words: impl Fn(&mut [i64]) -> T,
    ) -> Result<()> {
        let size = size_of::<T>();
        let mut in_turns = |[ours, theirs]: [&mut [i64]; 2]| {
            let bytes = ours.len() / each * size;
            self.mine.chunks(bytes).zip(all.chunks_mut(bytes)).try_for_each(|(mine, all)| {
                let len = mine.len() / size * each;
                values(mine)
                    .zip(ours.chunks_exact_mut(each))
                    .for_each(|(value, words)| to_words(value, words));
                self.comm.all_reduce(
                    Scalar::I64,
                    self.op,
                    cast_slice(&ours[..len]),
                    cast_slice_mut(&mut theirs[..len]),
                )?;
                for (result, words) in all.chunks_exact_mut(size).zip(theirs.chunks_exact_mut(each)) {
                    result.copy_from_slice(bytes_of(&from_words(words)));
                }
                Ok(())
            })
        };
        match self.mine.len() / size * each {
            ..=FEW_WORDS => in_turns([&mut [0; FEW_WORDS], &mut [0; FEW_WORDS]]),
            _ => in_turns([&mut [0; MOST_WORDS], &mut [0; MOST_WORDS]]),
        }
    }
}
