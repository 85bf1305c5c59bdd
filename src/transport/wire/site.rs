//! Bytes that MPI uses where they lie.

use crate::transport::Hold;

/// Who keeps them valid.
#[derive(Clone)]
#[expect(dead_code, reason = "a hold works by being kept")]
pub enum Owner {
    /// The caller, until the turn has ended.
    BlockedCaller,
    /// halox, but the caller uses it again once the turn has ended.
    Halox(Hold),
    /// A memory space. The host cannot touch it, and nobody else uses it while it is held.
    Device(Hold),
}

/// Where the bytes of a message lie.
#[derive(Clone, Copy)]
pub enum Site {
    Together(*mut u8),
    /// In stretches of `len` bytes, each of which travels as a piece. The list is kept like the bytes.
    Stretches {
        starts: *const *mut u8,
        len: usize,
    },
}

#[derive(Clone)]
pub struct InPlace {
    pub site: Site,
    pub owner: Owner,
}

impl Site {
    /// Where a byte of the message lies.
    ///
    /// # Safety
    /// The message must have that byte, and its owner must still keep it.
    #[inline]
    pub(super) unsafe fn at(self, offset: usize) -> *mut u8 {
        match self {
            Self::Together(start) => start.add(offset),
            Self::Stretches { starts, len } => starts.add(offset / len).read().add(offset % len),
        }
    }

    #[inline]
    pub(super) fn stretch(self) -> Option<usize> {
        match self {
            Self::Together(_) => None,
            Self::Stretches { len, .. } => Some(len),
        }
    }

    /// Whether each piece of that length lies together.
    pub(super) fn suits(self, piece: usize) -> bool {
        self.stretch().is_none_or(|len| len.is_multiple_of(piece))
    }
}
