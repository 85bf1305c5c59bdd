//! Receiving and unpacking.

use super::{Flight, Leg, Neighbour};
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
        if over && !self.abandoned && self.failure.is_none() {
            // SAFETY: `launch` was promised the arrays until the exchange is over or abandoned.
            self.failure = self.parts.iter().try_for_each(|part| unsafe { self.finish(part) }).err();
            // SAFETY: likewise.
            if self.sent.is_some() && self.sent != unsafe { checking::digest(self.call, &self.parts) } {
                self.failure =
                    Some(error!(State, "cells that were being sent have been changed before the wait"));
            }
        }
        self.over = over;
        over
    }

    #[inline]
    unsafe fn finish(&self, part: &Part) -> Result<()> {
        if let Storage::Staged(staging) = &part.storage {
            return staging.unpack();
        }
        let fills = part.plan.fills.iter().filter(|_| self.is_plain_copy());
        fills.for_each(|fill| kernels::fill(fill, part.target, part.element));
        Ok(())
    }

    #[inline]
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
            let taken = self.take_message(leg, neighbour, thorough);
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

    #[inline]
    fn take_message(&self, leg: &Leg, neighbour: &mut Neighbour, thorough: bool) -> Result<bool> {
        let Some(message) = neighbour.link.receive()? else {
            ensure!(
                !(thorough && neighbour.link.is_deserted()),
                Mismatch,
                "it has destroyed the object, or failed, without making this call"
            );
            return Ok(false);
        };
        let usable = self.check(leg, message);
        if usable.is_ok() && leg.direct {
            if !self.copy_directly(leg, neighbour, message)? {
                return Ok(false);
            }
            neighbour.copies += 1;
        } else if usable.is_ok() && !message.in_place && !self.abandoned {
            // SAFETY: as for the fills; the message's length has been checked.
            unsafe { self.unpack_message(leg, message) };
        }
        neighbour.link.finish_reading()?;
        usable.map(|()| true)
    }

    #[inline]
    fn check(&self, leg: &Leg, message: Message) -> Result<()> {
        let (expected, differences) =
            (leg.message_lens().1, message.signature.map_or(0, |theirs| theirs ^ self.signature(leg)));
        match differences {
            0 if message.len == expected || (self.call.sparse && message.len < expected) => Ok(()),
            0 => Err(error!(Mismatch, "{} bytes arrived, expected {expected}", message.len)),
            1 => Err(error!(Mismatch, "one rank passed memory that halox allocated and the other did not")),
            _ => Err(error!(Mismatch, "it made another call on this object, or passed other arguments")),
        }
    }

    /// Pulls the neighbour's cells and, unless it is at work itself, pushes ours too.
    fn copy_directly(&self, leg: &Leg, neighbour: &Neighbour, message: Message) -> Result<bool> {
        let mailbox = neighbour.link.mailbox().expect("direct legs have a mailbox");
        // SAFETY: the message's length has been checked.
        let their_array =
            |at: usize| mailbox.node().locate(unsafe { message.data.cast::<Address>().add(at).read() });
        (0..leg.pieces.len()).try_for_each(|at| their_array(at).map(drop))?;
        let copy = |pull: bool| {
            for (at, (part, peer)) in self.pieces(leg).enumerate() {
                let (Some(direct), Ok(theirs)) = (&peer.direct, their_array(at)) else { continue };
                let (blocks, from, to) = if pull {
                    (&direct.pull, theirs.cast_const(), part.target)
                } else {
                    (&direct.push, part.source, theirs)
                };
                // SAFETY: both ranks have begun, and each keeps its array until both copies are finished.
                unsafe { self.workers.copy_blocks(blocks, from, to, part.element.size()) };
            }
        };
        let [pull, push] = mailbox.jobs();
        Ok(pull.attempt(neighbour.copies, || copy(true)) & push.attempt(neighbour.copies, || copy(false)))
    }

    #[inline(always)]
    unsafe fn unpack_message(&self, leg: &Leg, message: Message) {
        if message.len == leg.receive_len {
            return self.unpack(leg, message.data);
        }
        for (part, peer) in self.pieces(leg) {
            kernels::unpack_sparse(&peer.receive, message.data.cast(), message.len, part.target.cast());
        }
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
