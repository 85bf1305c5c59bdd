//! Sets with one bit for each member.

use crate::error::Result;
use crate::size;

#[cfg(target_arch = "x86_64")]
fn has_bit_instructions() -> bool {
    use std::arch::is_x86_feature_detected as has;
    has!("avx2") && has!("bmi2") && has!("popcnt")
}

/// Appends the numbers of those that are in all three `sets`.
pub fn list(sets: [&[u64]; 3], members: &mut Vec<u32>) -> Result<()> {
    #[cfg(target_arch = "x86_64")]
    if has_bit_instructions() {
        #[target_feature(enable = "avx2,bmi2,popcnt")]
        fn tuned(sets: [&[u64]; 3], members: &mut Vec<u32>) -> Result<()> {
            list_anywhere(sets, members)
        }
        // SAFETY: the processor has them.
        return unsafe { tuned(sets, members) };
    }
    list_anywhere(sets, members)
}

/// For each byte, which bits it has.
static MEMBERS: [[u8; 8]; 256] = {
    let (mut table, mut byte) = ([[0; 8]; 256], 1);
    while byte < 256 {
        let (last, rest) = ((byte as u8).ilog2(), byte - (1 << (byte as u8).ilog2()));
        table[byte] = table[rest];
        table[byte][rest.count_ones() as usize] = last as u8;
        byte += 1;
    }
    table
};

/// Neither which words have members nor how many can be predicted, so no branch depends on those.
#[inline(always)]
fn list_anywhere([one, two, three]: [&[u64]; 3], members: &mut Vec<u32>) -> Result<()> {
    const BATCH: usize = 64;
    let mut found = [(0u64, 0u32); BATCH];
    for first in (0..one.len()).step_by(BATCH) {
        let (batch, mut count) = (first..one.len().min(first + BATCH), 0);
        for (at, ((one, two), three)) in
            batch.clone().zip(one[batch.clone()].iter().zip(&two[batch.clone()]).zip(&three[batch]))
        {
            found[count % BATCH] = (one & two & three, 64 * at as u32);
            count += usize::from(one & two & three != 0);
        }
        size::reserve("the particles of a plan", members, 64 * count)?;
        let (start, mut len) = (members.as_mut_ptr(), members.len());
        for &(word, first) in &found[..count] {
            for (byte, first) in word.to_le_bytes().into_iter().zip((0..8).map(|at| first + 8 * at)) {
                let eight = MEMBERS[usize::from(byte)].map(|bit| first + u32::from(bit));
                // SAFETY: there is room for eight members for each byte.
                unsafe { start.add(len).cast::<[u32; 8]>().write_unaligned(eight) };
                len += byte.count_ones() as usize;
            }
        }
        // SAFETY: so many have been written.
        unsafe { members.set_len(len) };
    }
    Ok(())
}

/// Numbers the members of `among` anew, and writes which of them are in `set` to `narrowed`, which is zeroed and long enough.
pub fn narrow(set: &[u64], among: &[u64], narrowed: &mut [u64]) {
    #[cfg(target_arch = "x86_64")]
    if has_bit_instructions() {
        #[target_feature(enable = "avx2,bmi2,popcnt")]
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
        for words in (0..300).map(|trial| trial % 9 * 19) {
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
