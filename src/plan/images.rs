//! Ghosts that are periodic images of particles. A particle travels once, however many images it has.

use super::Selection;

/// What a peer's message is made into. It takes the place of the entry's `receive`, which is one run.
#[derive(Debug, Default)]
pub struct Images {
    /// For each ghost, which of the message's elements it repeats. The rank's own images have their `send` instead.
    pub sources: Selection,
    /// The elements of the message.
    pub distinct: usize,
    /// The first of the ghosts.
    pub first: usize,
    /// Stretches of the ghosts: where each ends, and by how many box lengths it is shifted.
    pub shifts: Vec<(usize, [i32; 3])>,
}
