//! The AVX2 scan. Activity is too irregular for the branch predictor, so it works in two passes without
//! a branch on the data: find the groups of eight cells that have any, then compress only those.

use super::{portable, Scan};
use std::arch::x86_64::*;
use std::mem::MaybeUninit;

/// As many groups as a byte can number. They stay in the first-level cache between the passes.
const GROUPS: usize = 256;

/// For each mask, the positions of its set bits, one to a byte.
static POSITIONS: [u64; 256] = {
    let mut table = [0; 256];
    let mut mask = 0;
    while mask < 256 {
        let mut bit = 8;
        while bit > 0 {
            bit -= 1;
            if mask >> bit & 1 == 1 {
                table[mask] = table[mask] << 8 | bit;
            }
        }
        mask += 1;
    }
    table
};

/// The same in the order 0 1 4 5 2 3 6 7, because interleaving works within halves of a register.
static DEALT: [u64; 256] = {
    let mut table = POSITIONS;
    let mut mask = 0;
    while mask < 256 {
        table[mask] = table[mask] & 0xffff_0000_0000_ffff
            | (table[mask] & 0xffff_0000) << 16
            | table[mask] >> 16 & 0xffff_0000;
        mask += 1;
    }
    table
};

#[target_feature(enable = "avx2,popcnt")]
pub(super) unsafe fn scan(mut scan: Scan) -> usize {
    let mut count = 0;
    while scan.len >= 8 {
        let groups = GROUPS.min(scan.len / 8);
        let found =
            if scan.copy.is_null() { stretch::<false>(scan, groups) } else { stretch::<true>(scan, groups) };
        scan = scan.after(8 * groups, found);
        count += found;
    }
    count + if scan.len > 0 { portable(scan) } else { 0 }
}

#[inline]
#[target_feature(enable = "avx2,popcnt")]
unsafe fn stretch<const COPY: bool>(scan: Scan, groups: usize) -> usize {
    let mut busy = MaybeUninit::<[u8; GROUPS]>::uninit();
    let busy = busy.as_mut_ptr().cast::<u8>();
    let (zero, telling) = (_mm256_setzero_si256(), _mm256_set1_epi32(scan.bits as i32));

    let load = |group: usize| {
        let bits = _mm256_loadu_si256(scan.cells.add(8 * group).cast());
        if COPY {
            _mm256_storeu_si256(scan.copy.add(8 * group).cast(), bits);
        }
        _mm256_and_si256(bits, telling)
    };
    let mask_of = |bits| !_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(bits, zero))) as u8;
    // Saturating packs keep non-zero numbers non-zero, so one comparison serves eight groups.
    let two = |group: usize| _mm256_packs_epi32(load(group), load(group + 1));
    let four = |group: usize| _mm256_packs_epi32(two(group), two(group + 2));

    let (mut group, mut busy_count) = (0, 0);
    while group + 8 <= groups {
        let halves = _mm256_packs_epi32(four(group), four(group + 4));
        let eight = _mm_or_si128(_mm256_castsi256_si128(halves), _mm256_extracti128_si256::<1>(halves));
        let any =
            !_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_packs_epi16(eight, eight), _mm_setzero_si128())) as u8;
        let numbers = POSITIONS[usize::from(any)] + group as u64 * 0x0101_0101_0101_0101;
        busy.add(busy_count).cast::<u64>().write_unaligned(numbers);
        busy_count += any.count_ones() as usize;
        group += 8;
    }
    for group in group..groups {
        busy.add(busy_count).write(group as u8);
        busy_count += usize::from(mask_of(load(group)) != 0);
    }

    let mut count = 0;
    for group in (0..busy_count).map(|at| usize::from(busy.add(at).read())) {
        let bits = _mm256_loadu_si256(scan.cells.add(8 * group).cast());
        let mask = mask_of(_mm256_and_si256(bits, telling));
        let lanes = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(DEALT[usize::from(mask)] as i64));
        let values = _mm256_permutevar8x32_epi32(bits, lanes);
        let indexes =
            _mm256_add_epi32(lanes, _mm256_set1_epi32((scan.first_index + 8 * group as u32) as i32));
        // Eight entries fit: no more entries than cells come before this group.
        _mm256_storeu_si256(scan.list.add(count).cast(), _mm256_unpacklo_epi32(indexes, values));
        _mm256_storeu_si256(scan.list.add(count + 4).cast(), _mm256_unpackhi_epi32(indexes, values));
        count += mask.count_ones() as usize;
    }
    count
}
