//! What every message says about its call, so that the receiver can tell a different one, and name it.

use crate::element::{Element, Scalar};
use std::fmt::Write;

/// So many arrays have a mark that can be read back.
const MARKS: usize = 3;

const MOST_BYTES: usize = (1 << 12) - 1;

/// Two words: the operation, the number of arrays and the first ones' marks; a detail, and a digest of everything.
/// Each object chooses what its operations, details and marks mean.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Signature(pub(super) [u64; 2]);

impl Signature {
    #[inline]
    pub fn new(operation: u8) -> Self {
        Self([operation.into(), 0])
    }

    #[inline]
    pub fn with_detail(mut self, detail: usize) -> Self {
        self.0[1] |= detail.min(u32::MAX as usize) as u64;
        self.mix(detail as u64);
        self
    }

    /// Adds a choice to the digest.
    #[inline]
    fn mix(&mut self, choice: u64) {
        let digest =
            ((self.0[1] >> 32) ^ choice ^ choice >> 32).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.0[1] = digest & !0xffff_ffff | self.0[1] & 0xffff_ffff;
    }

    #[inline]
    pub fn add_array(&mut self, mark: usize) {
        let before = self.arrays();
        if before < MARKS {
            self.0[0] |= u64::from(mark as u16) << (16 + 16 * before);
        }
        self.0[0] += u64::from(before < 255) << 8;
        self.mix(mark as u64);
    }

    /// Adds an array that is known by the size of its elements and, if `is_typed`, by their type.
    #[inline]
    pub fn add_elements(&mut self, element: Element, is_typed: bool) {
        let scalar = if is_typed { element.scalar().code() as usize } else { 0 };
        self.add_array(element.size() << 16 | element.size().min(MOST_BYTES) << 4 | scalar);
    }

    pub fn operation(self) -> u8 {
        self.0[0] as u8
    }

    pub fn detail(self) -> usize {
        self.0[1] as u32 as usize
    }

    #[inline]
    fn arrays(self) -> usize {
        usize::from((self.0[0] >> 8) as u8)
    }

    /// The lowest 16 bits of the mark of array number `at`, which is one of the first few.
    pub fn mark(self, at: usize) -> usize {
        usize::from((self.0[0] >> (16 + 16 * at)) as u16)
    }

    /// Lists the arrays, each as `name` calls its mark.
    pub fn list_arrays(self, name: impl Fn(usize) -> String) -> String {
        let mut list =
            (0..self.arrays().min(MARKS)).map(|at| name(self.mark(at))).collect::<Vec<_>>().join(", ");
        match self.arrays() {
            0 => list.push_str("no array"),
            1..=MARKS => {}
            255 => list.push_str(" and many more"),
            all => _ = write!(list, " and {} more", all - MARKS),
        }
        list
    }

    /// Lists the arrays of [`Self::add_elements`].
    pub fn list_elements(self) -> String {
        self.list_arrays(|mark| {
            let size =
                if mark >> 4 < MOST_BYTES { format!("{}-byte", mark >> 4) } else { "large".to_owned() };
            let scalar =
                Scalar::from_code(mark as i32 % 16).map_or(String::new(), |scalar| format!(" {scalar}"));
            format!("{size}{scalar} elements")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    fn of(marks: impl IntoIterator<Item = usize>) -> Signature {
        let mut signature = Signature::new(7).with_detail(2);
        marks.into_iter().for_each(|mark| signature.add_array(mark));
        signature
    }

    #[test]
    fn the_first_arrays_can_be_read_back() {
        let (signature, name) = (of([5, 0, 65535, 9, 9]), |mark: usize| format!("field {mark}"));
        assert_eq!((signature.operation(), signature.detail()), (7, 2));
        assert_eq!(signature.list_arrays(name), "field 5, field 0, field 65535 and 2 more");
        assert_eq!(of([]).list_arrays(name), "no array");
        assert_eq!(of(0..1000).list_arrays(name), "field 0, field 1, field 2 and many more");
    }

    #[test]
    fn any_swap_or_change_among_later_arrays_shows() {
        let mut seen = HashSet::from([of(0..300).0]);
        for (one, other) in
            (3..300).step_by(7).flat_map(|one| (one + 1..300).step_by(5).map(move |other| (one, other)))
        {
            let mut marks: Vec<_> = (0..300).collect();
            marks.swap(one, other);
            assert!(seen.insert(of(marks).0), "{one} and {other}");
        }
        assert!(seen.insert(of(0..301).0) && seen.insert(of((0..300).map(|mark| mark + (1 << 16))).0));
    }
}
