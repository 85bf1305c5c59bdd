//! Sets with one bit for each member.

use crate::error::Result;
use crate::size;

#[cfg(target_arch = "x86_64")]
fn has_bit_instructions() -> bool {
    use std::arch::is_x86_feature_detected as has;
    has!("bmi1") && has!("bmi2") && has!("popcnt")
}

/// Appends the numbers of those that are in all three `sets`.
pub fn list(sets: [&[u64]; 3], members: &mut Vec<u32>) -> Result<()> {
    #[cfg(target_arch = "x86_64")]
    if has_bit_instructions() {
        #[target_feature(enable = "bmi1,bmi2,popcnt")]
        fn tuned(sets: [&[u64]; 3], members: &mut Vec<u32>) -> Result<()> {
            list_anywhere(sets, members)
        }
        // SAFETY: the processor has them.
        return unsafe { tuned(sets, members) };
    }
    list_anywhere(sets, members)
}

#[inline(always)]
fn list_anywhere([one, two, three]: [&[u64]; 3], members: &mut Vec<u32>) -> Result<()> {
    /// So many are written at a time, wanted or not, since their number is hard to predict.
    const BATCH: usize = 8;
    let words = || one.iter().zip(two).zip(three).map(|((one, two), three)| one & two & three);
    let count = words().map(u64::count_ones).sum::<u32>() as usize;
    size::reserve("the particles of a plan", members, count + BATCH)?;
    let mut next = members.spare_capacity_mut().as_mut_ptr().cast::<u32>();
    for (first, mut word) in (0u32..).step_by(64).zip(words()).filter(|(_, word)| *word != 0) {
        let end = next.wrapping_add(word.count_ones() as usize);
        while next < end {
            for at in 0..BATCH {
                // SAFETY: there is room for a batch more than all members.
                unsafe { next.add(at).write(first + word.trailing_zeros()) };
                word &= word.wrapping_sub(1);
            }
            next = next.wrapping_add(BATCH);
        }
        next = end;
    }
    // SAFETY: so many have been written.
    unsafe { members.set_len(members.len() + count) };
    Ok(())
}

/// Numbers the members of `among` anew, and writes which of them are in `set` to `narrowed`, which is zeroed and long enough.
pub fn narrow(set: &[u64], among: &[u64], narrowed: &mut [u64]) {
    #[cfg(target_arch = "x86_64")]
    if has_bit_instructions() {
        #[target_feature(enable = "bmi1,bmi2,popcnt")]
        fn tuned(set: &[u64], among: &[u64], narrowed: &mut [u64]) {
            narrow_by(|word, mask| std::arch::x86_64::_pext_u64(word, mask), set, among, narrowed);
        }
        // SAFETY: the processor has them.
        return unsafe { tuned(set, among, narrowed) };
    }
    narrow_by(extract, set, among, narrowed);
}

fn extract(word: u64, mask: u64) -> u64 {
    let masks = std::iter::successors(Some(mask), |mask| Some(mask & mask.wrapping_sub(1)))
        .take_while(|&mask| mask != 0);
    masks.enumerate().fold(0, |bits, (at, mask)| bits | (word >> mask.trailing_zeros() & 1) << at)
}

#[inline(always)]
fn narrow_by(extract: impl Fn(u64, u64) -> u64, set: &[u64], among: &[u64], narrowed: &mut [u64]) {
    let mut members = 0;
    for (&word, &mask) in set.iter().zip(among).filter(|(_, &mask)| mask != 0) {
        let bits = u128::from(extract(word, mask)) << (members % 64);
        narrowed[members / 64] |= bits as u64;
        narrowed.get_mut(members / 64 + 1).into_iter().for_each(|next| *next = (bits >> 64) as u64);
        members += mask.count_ones() as usize;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_version_agrees_with_single_bits() {
        let mut random = fastrand::Rng::with_seed(19);
        for words in (0..300).map(|trial| trial % 9) {
            let mut word = |_| [0, !0, random.u64(..), random.u64(..) & random.u64(..)][random.usize(..4)];
            let [set, among] = [(); 2].map(|()| (0..words).map(&mut word).collect::<Vec<_>>());
            let has = |set: &[u64], at: u32| set[at as usize / 64] >> (at % 64) & 1 == 1;
            let members: Vec<_> = (0..64 * words as u32).filter(|&at| has(&among, at)).collect();
            for version in [list, list_anywhere] {
                let mut listed = vec![7];
                version([&set, &among, &among], &mut listed).unwrap();
                assert!(listed[1..].iter().eq(members.iter().filter(|&&at| has(&set, at))));
            }
            for version in [narrow, |set: &[u64], among: &[u64], narrowed: &mut [u64]| {
                narrow_by(extract, set, among, narrowed)
            }] {
                let mut narrowed = vec![0; members.len().div_ceil(64)];
                version(&set, &among, &mut narrowed);
                assert!(members.iter().zip(0..).all(|(&at, number)| has(&set, at) == has(&narrowed, number)));
            }
        }
    }
}
