//! Receiving and unpacking.

use super::{Flight, Leg, Neighbour, Piece};
use crate::error::{ensure, error, Result};
use crate::exchange::{checking, Part, Storage};
use crate::kernels;
use crate::transport::shared::Address;
use crate::transport::Message;

impl Flight {
    /// Takes in what has arrived, and tells whether the exchange is over. A failure closes its own leg
    /// only, so that MPI is done with the arrays when it is reported.
    #[inline]
    pub fn advance(&mut self, neighbours: &mut [Neighbour], thorough: bool) -> bool {
        if self.over {
            return true;
        }
        let (mut over, mut all_received) = (true, true);
        for at in 0..self.legs.len() {
            let in_turn = all_received || self.call.op.is_none();
            if self.legs[at].is_open() && in_turn {
                if let Err(error) = self.advance_leg(at, neighbours, thorough) {
                    self.failure.get_or_insert(error.about(format_args!("with rank {}", self.legs[at].rank)));
                }
            }
            over &= !self.legs[at].is_open();
            all_received &= self.legs[at].received;
        }
        if over && (self.needs_finish || self.sent.is_some()) && !self.abandoned && self.failure.is_none() {
            // SAFETY: `launch` was promised the arrays until the exchange is over or abandoned.
            self.failure = unsafe { self.finish() }.err();
        }
        self.over = over;
        over
    }

    #[inline(never)]
    unsafe fn finish(&self) -> Result<()> {
        self.parts.iter().try_for_each(|part| self.finish_part(part))?;
        let is_intact = self.sent.is_none() || self.sent == checking::digest(self.call, &self.parts);
        ensure!(is_intact, State, "cells that were being sent have been changed before the wait");
        Ok(())
    }

    unsafe fn finish_part(&self, part: &Part) -> Result<()> {
        if let Storage::Staged(staging) = &part.storage {
            return staging.unpack();
        }
        let fills = part.plan.fills.iter().filter(|_| self.is_plain_copy());
        fills.for_each(|fill| kernels::fill(fill, part.target, part.element));
        Ok(())
    }

    #[inline(always)]
    fn advance_leg(&mut self, at: usize, neighbours: &mut [Neighbour], thorough: bool) -> Result<()> {
        let leg = &self.legs[at];
        let Some(neighbour) = leg.neighbour.map(|neighbour| &mut neighbours[neighbour]) else {
            if !self.abandoned {
                // SAFETY: as for the fills; the staging holds what `launch` packed.
                unsafe { self.unpack(leg, leg.staging) };
            }
            self.legs[at].received = true;
            return Ok(());
        };
        if !leg.received && leg.turn == neighbour.taken {
            let taken = self.take_message(at, neighbour, thorough);
            if !matches!(taken, Ok(false)) {
                self.legs[at].received = true;
                neighbour.taken += 1;
            }
            taken?;
        }
        let leg = &mut self.legs[at];
        let delivered = neighbour.link.has_delivered(leg.delivery);
        if !matches!(delivered, Ok(false)) {
            leg.delivery = 0;
        }
        delivered.map(drop)
    }

    /// Tells whether the leg has all that it receives.
    #[inline(always)]
    fn take_message(&mut self, at: usize, neighbour: &mut Neighbour, thorough: bool) -> Result<bool> {
        if !self.legs[at].located {
            let Some(message) = neighbour.link.receive()? else {
                ensure!(
                    !(thorough && neighbour.link.is_deserted()),
                    Mismatch,
                    "it has destroyed the object, or failed, without making this call"
                );
                return Ok(false);
            };
            let leg = &self.legs[at];
            if let Err(error) = self.check(leg, message) {
                return neighbour.link.finish_reading().and(Err(error));
            }
            if !leg.direct {
                let is_wanted = !message.in_place && !self.abandoned;
                // SAFETY: as for the fills; the message's length has been checked.
                let unpacked = if is_wanted { unsafe { self.unpack_message(leg, message) } } else { Ok(()) };
                return neighbour.link.finish_reading().and(unpacked).map(|()| true);
            }
            self.locate_arrays(at, neighbour, message)?;
        }
        if !self.copy_directly(&self.legs[at], neighbour) {
            return Ok(false);
        }
        neighbour.copies += 1;
        neighbour.link.finish_reading().map(|()| true)
    }

    #[inline(always)]
    fn check(&self, leg: &Leg, message: Message) -> Result<()> {
        let (expected, differences) =
            (leg.message_lens.1, message.signature.map_or(0, |theirs| theirs ^ self.signature(leg)));
        match differences {
            0 if message.len == expected || (message.len < expected && self.codec(leg).is_some()) => Ok(()),
            0 => Err(error!(Mismatch, "{} bytes arrived, expected {expected}", message.len)),
            1 => Err(error!(Mismatch, "one rank passed memory that halox allocated and the other did not")),
            _ => Err(error!(Mismatch, "it made another call on this object, or passed other arguments")),
        }
    }

    #[inline(always)]
    fn locate_arrays(&mut self, at: usize, neighbour: &Neighbour, message: Message) -> Result<()> {
        let (leg, node) = (&mut self.legs[at], neighbour.mailbox().node());
        for (number, piece) in self.pieces[leg.pieces.clone()].iter_mut().enumerate() {
            // SAFETY: the message's length has been checked.
            piece.their_array = node.locate(unsafe { message.data.cast::<Address>().add(number).read() })?;
        }
        leg.located = true;
        Ok(())
    }

    /// Pulls the neighbour's cells and, unless it is at work itself, pushes ours too.
    #[inline(always)]
    fn copy_directly(&self, leg: &Leg, neighbour: &Neighbour) -> bool {
        let [pull, push] = neighbour.mailbox().jobs();
        pull.attempt(neighbour.copies, || self.copy(leg, true))
            & push.attempt(neighbour.copies, || self.copy(leg, false))
    }

    fn copy(&self, leg: &Leg, pulls: bool) {
        for &Piece { part, peer, their_array, .. } in &self.pieces[leg.pieces.clone()] {
            let part = &self.parts[part];
            let direct = part.plan.peers[peer].direct.as_ref().expect("direct legs have blocks");
            let (blocks, from, to) = if pulls {
                (&direct.pull, their_array.cast_const(), part.target)
            } else {
                (&direct.push, part.source, their_array)
            };
            // SAFETY: both ranks have begun, and each keeps its array until both copies are finished.
            unsafe { self.workers.copy_blocks(blocks, from, to, part.element.size()) };
        }
    }

    #[inline(always)]
    unsafe fn unpack_message(&self, leg: &Leg, message: Message) -> Result<()> {
        if message.len == leg.receive_len {
            self.unpack(leg, message.data);
            return Ok(());
        }
        let (codec, peer) = self.codec(leg).expect("only a codec shortens messages");
        codec.decode(peer, std::slice::from_raw_parts(message.data, message.len))
    }

    #[inline(always)]
    pub(super) unsafe fn unpack(&self, leg: &Leg, mut message: *const u8) {
        for (part, peer) in self.pieces(leg) {
            let (receive, size) = (self.call.sides(peer).1, part.element.size());
            match part.op(self.call) {
                None if self.workers.would_split(receive.len() * size) => {
                    self.workers.transfer::<true>(receive, message, part.target, size)
                }
                None => kernels::unpack(receive, message, part.target, size),
                Some(op) => kernels::combine(receive, message, part.target, part.element, op),
            }
            message = message.wrapping_add(receive.len() * size);
        }
    }
}
