//! Borders that travel as lists. An entry's index counts the cells of the receiver's whole level.

use super::{leading, AllLists, Lists, State, STRIDE};
use crate::error::{ensure, Result};
use crate::exchange::Codec;
use crate::kernels::active::Active;
use crate::plan::{Block, Peer, Plan};

/// Finding a row's entries costs about as much as copying this many cells.
const SHORTEST_ROW: usize = 32;

/// Each border that is slotted in moves the list. That beats scanning the ghosts while at most one in so many
/// cells is active, and the border ascends in at most so many stretches.
const SPARSE_ENOUGH: usize = 12;
const MOST_STRETCHES: usize = 4;

/// What a plan allows.
pub(super) struct Traits {
    pub sends_lists: bool,
    /// All ghosts are final as they arrive from other ranks.
    merges: bool,
}

fn pushes(peer: &Peer) -> &[Block] {
    &peer.direct.as_ref().expect("a sparse publisher's levels have no padding").push
}

impl Traits {
    pub fn of(plan: &Plan, rank: usize) -> Self {
        let suits = |peer: &Peer| {
            pushes(peer).iter().map(Block::rows).sum::<usize>() * SHORTEST_ROW <= peer.send.len()
        };
        let mut others = plan.peers.iter().filter(|peer| peer.rank != rank).peekable();
        Self {
            sends_lists: !plan.relays && others.peek().is_some() && others.all(suits),
            merges: plan.fills.is_empty() && plan.peer(rank).is_none(),
        }
    }
}

impl Codec for AllLists {
    fn encode(&self, slot: usize, peer: &Peer, message: &mut [u8]) -> Option<usize> {
        self.of(slot).encode(peer, message)
    }

    unsafe fn decode(&self, slot: usize, peer: &Peer, message: &[u8]) -> Result<()> {
        self.of(slot).decode(peer, message)
    }
}

impl Lists {
    fn encode(&self, peer: &Peer, message: &mut [u8]) -> Option<usize> {
        if !self.exact.get() {
            return None;
        }
        let most = message.len().checked_sub(1)? / size_of::<Active>();
        let mut room: &mut [Active] = bytemuck::cast_slice_mut(&mut message[..most * size_of::<Active>()]);
        // `rest` lists the cells from `next` on, in the batch element that starts at `base`.
        let (len, mut rest, mut base, mut next) = (self.common.len, self.list(0), 0, 0);
        for block in pushes(peer) {
            for (from, to) in (0..block.rows()).map(|row| block.row(row)) {
                if !(next..base + len).contains(&from) {
                    (rest, base) = (self.list(from / len), from / len * len);
                }
                next = from + block.run;
                if next > base + len || to + block.run > 1 << 32 {
                    return None;
                }
                let mut take_below = |cell: usize| {
                    let count = leading(rest.chunks(STRIDE), |entry| (entry.index as usize) < cell - base);
                    rest.split_off(..count)
                };
                take_below(from);
                let (row, shift) = (take_below(next)?, (to + base).wrapping_sub(from) as u32);
                for (place, entry) in room.split_off_mut(..row.len())?.iter_mut().zip(row) {
                    *place = Active { index: entry.index.wrapping_add(shift), ..*entry };
                }
            }
        }
        Some((most - room.len()) * size_of::<Active>())
    }

    unsafe fn decode(&self, peer: &Peer, message: &[u8]) -> Result<()> {
        let (len, entries): (_, &[Active]) = (self.common.len, bytemuck::cast_slice(message));
        let level = std::slice::from_raw_parts_mut(self.cells, self.lens().len() * len);
        if !self.ghosts_are_zero.get() {
            peer.receive.each_run().for_each(|run| level[run.range()].fill(0.0));
        }
        for entry in entries {
            ensure!((entry.index as usize) < level.len(), Mismatch, "its list names cell {}", entry.index);
            level[entry.index as usize] = entry.value;
        }

        let State::Partial { ghosts } = self.state.get() else { return Ok(()) };
        let stretches = || entries.chunk_by(|one, next| one.index < next.index);
        let active = || self.lens().iter().map(|len| len.get()).sum::<usize>();
        let is_worth_starting = || self.common.traits.merges && active() * SPARSE_ENOUGH <= level.len();
        if (ghosts > 0 || is_worth_starting()) && stretches().nth(MOST_STRETCHES).is_none() {
            for mut rest in stretches() {
                while let Some(element) = rest.first().map(|entry| entry.index as usize / len) {
                    let end = rest.partition_point(|entry| (entry.index as usize) < (element + 1) * len);
                    self.merge(element, &rest[..end], (element * len) as u32);
                    rest = &rest[end..];
                }
            }
            self.state.set(State::Partial { ghosts: ghosts + peer.receive.len() });
        }
        Ok(())
    }
}
