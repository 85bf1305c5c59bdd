//! What each MPI tag of a context's communicator carries.

use std::ops::Range;

/// No rank can be two rounds of discovery ahead of another, so two tags keep the rounds apart.
pub const ROUNDS: [u16; 2] = [1, 2];
/// The notes of a discovery that have overflowed a mailbox.
pub const NOTES: u16 = 3;
/// Exchanges that belong to no object.
pub const PARTNERS: u16 = 4;
pub const ROLL_CALL: u16 = 5;
pub const FAREWELLS: u16 = 6;
/// One for each class of bodies.
pub const BODIES: Range<u16> = 7..16;
/// One for each object. MPI guarantees no higher tag.
pub const OBJECTS: Range<u16> = 16..32768;
