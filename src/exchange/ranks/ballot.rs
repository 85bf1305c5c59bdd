//! What a rank says in a round of a collective call, and what all have said. Every kind of round has the same
//! words, so ranks that have made different calls find that out.

/// A digest of the call with some flags, a rider, and the complement of each. Ballots are joined by a bitwise AND.
#[derive(Clone, Copy)]
pub struct Ballot(pub(super) [u64; 4]);

#[derive(Clone, Copy)]
pub enum Flag {
    Succeeded = 1,
    /// The rank has shared memory for the object that is being created, or needs none.
    HasRoot = 2,
    /// The rider is a digest of the objects that the rank is done with.
    Reports = 4,
    /// Those can be kept for a later round, should the ranks differ.
    CanWait = 8,
    /// Between two ranks of a node: the rider is the value of a note.
    HasNote = 16,
}

/// Eight votes follow the flags.
const VOTES: u32 = 5;
const FLAGS: u64 = (1 << (VOTES + 8)) - 1;

impl Ballot {
    #[inline]
    pub fn new(digest: u64) -> Self {
        Self::from_words([digest & !FLAGS, 0])
    }

    #[inline]
    pub(super) fn from_words([status, rider]: [u64; 2]) -> Self {
        Self([status, rider, !status, !rider])
    }

    #[inline]
    pub(super) fn words(self) -> [u64; 2] {
        [self.0[0], self.0[1]]
    }

    #[inline]
    pub fn with(self, flag: Flag, holds: bool) -> Self {
        Self::from_words([self.0[0] | if holds { flag as u64 } else { 0 }, self.0[1]])
    }

    #[inline]
    pub(super) fn with_votes(self, votes: u8) -> Self {
        Self::from_words([self.0[0] | u64::from(votes) << VOTES, self.0[1]])
    }

    /// The votes that no rank has cast against.
    pub fn votes(self) -> u8 {
        (self.0[0] >> VOTES) as u8
    }

    #[inline]
    pub fn with_rider(self, rider: u64) -> Self {
        Self::from_words([self.0[0], rider])
    }

    #[inline]
    pub(super) fn join(&mut self, other: Self) {
        self.0 = std::array::from_fn(|at| self.0[at] & other.0[at]);
    }

    /// Whether it holds on all ranks.
    #[inline]
    pub fn has(self, flag: Flag) -> bool {
        self.0[0] & flag as u64 != 0
    }

    #[inline]
    pub(super) fn has_one_digest(self) -> bool {
        self.0[0] | self.0[2] | FLAGS == !0
    }

    pub(super) fn has_one_rider(self) -> bool {
        self.0[1] | self.0[3] == !0
    }
}
