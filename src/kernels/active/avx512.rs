//! The AVX-512 scan: the two passes of the AVX2 version, on groups of sixteen cells.

use super::{portable, Scan};
use std::arch::x86_64::*;

/// The groups that stay in the first-level cache between the passes.
const GROUPS: usize = 128;

#[target_feature(enable = "avx512f,popcnt")]
pub(super) unsafe fn scan(mut scan: Scan) -> usize {
    let telling = _mm512_set1_epi32(scan.bits as i32);
    let lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    let first_pairs = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    let last_pairs = _mm512_add_epi32(first_pairs, _mm512_set1_epi32(8));
    let mut busy = [0u8; GROUPS];
    let mut count = 0;
    while scan.len >= 16 {
        let groups = GROUPS.min(scan.len / 16);
        let load = |group: usize| _mm512_loadu_si512(scan.cells.add(16 * group).cast());

        let mut busy_count = 0;
        for group in 0..groups {
            let bits = load(group);
            if !scan.copy.is_null() {
                _mm512_storeu_si512(scan.copy.add(16 * group).cast(), bits);
            }
            busy[busy_count % GROUPS] = group as u8;
            busy_count += usize::from(_mm512_test_epi32_mask(bits, telling) != 0);
        }

        let mut found = 0;
        for group in busy[..busy_count].iter().map(|&group| usize::from(group)) {
            let bits = load(group);
            let mask = _mm512_test_epi32_mask(bits, telling);
            let indexes =
                _mm512_add_epi32(lanes, _mm512_set1_epi32((scan.first_index + 16 * group as u32) as i32));
            // Compressing in registers avoids the form that stores, which is very slow on some processors.
            let (indexes, values) =
                (_mm512_maskz_compress_epi32(mask, indexes), _mm512_maskz_compress_epi32(mask, bits));
            // Sixteen entries fit: no more entries than cells come before this group.
            let list = scan.list.add(found);
            _mm512_storeu_si512(list.cast(), _mm512_permutex2var_epi32(indexes, first_pairs, values));
            _mm512_storeu_si512(list.add(8).cast(), _mm512_permutex2var_epi32(indexes, last_pairs, values));
            found += mask.count_ones() as usize;
        }
        scan = scan.after(16 * groups, found);
        count += found;
    }
    count + portable(scan)
}
