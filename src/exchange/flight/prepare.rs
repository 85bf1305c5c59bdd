//! All that can fail before anything is sent.

use super::{Flight, Leg, Neighbour, Piece};
use crate::error::Result;
use crate::exchange::storage::{direct_copy_wins, Storage};
use crate::exchange::Part;
use crate::plan::{Peer, Plan};
use crate::size;
use crate::transport::shared::Address;
use crate::transport::{Link, Memory};
use std::ops::Range;
use std::rc::{Rc, Weak};

/// The bytes that can be packed in about the time that it takes to post a message, and for one to travel.
const MESSAGE_COST: usize = 1 << 10;
const SHORT_EXCHANGE: usize = 8 << 10;

impl Flight {
    /// Sorts the parts into legs and finds every buffer. It sends nothing, so a failure does no harm.
    /// `find` gives the position of a rank among `neighbours`.
    #[inline(always)]
    pub fn prepare(
        &mut self,
        own_rank: usize,
        neighbours: &mut Vec<Neighbour>,
        mut find: impl FnMut(&mut Vec<Neighbour>, usize) -> Result<usize>,
    ) -> Result<()> {
        if !self.is_laid_out() {
            self.layout.clear();
            self.lay_out(own_rank, |rank| find(neighbours, rank))?;
            let key = |part: &Part| (Rc::downgrade(&part.plan), part.element.size(), self.call.backward);
            if self.call.repeats {
                self.layout.extend(self.parts.iter().map(key));
            }
        }
        let mut legs = std::mem::take(&mut self.legs);
        let prepared = legs.iter_mut().try_for_each(|leg| {
            (leg.located, leg.received, leg.send_in_place, leg.receive_in_place) = (false, false, None, None);
            match leg.neighbour {
                Some(neighbour) => self.prepare_link(leg, &mut neighbours[neighbour].link),
                None => self.prepare_loopback(leg),
            }
        });
        self.legs = legs;
        prepared
    }

    /// Whether the legs of the last exchange fit this one too.
    #[inline(always)]
    fn is_laid_out(&self) -> bool {
        let fits = |(part, (plan, size, backward)): (&Part, &(Weak<Plan>, usize, bool))| {
            plan.as_ptr() == Rc::as_ptr(&part.plan)
                && (*size, *backward) == (part.element.size(), self.call.backward)
        };
        self.layout.len() == self.parts.len()
            && !self.parts.is_empty()
            && self.parts.iter().zip(&self.layout).all(fits)
    }

    /// The neighbours have changed places.
    pub fn forget_layout(&mut self) {
        self.layout.clear();
    }

    #[inline(never)]
    fn lay_out(&mut self, own_rank: usize, mut find: impl FnMut(usize) -> Result<usize>) -> Result<()> {
        self.pieces.clear();
        self.legs.clear();
        // A staged part has a plan of its own, so the same plans mean the same answer.
        self.needs_finish = self
            .parts
            .iter()
            .any(|part| matches!(part.storage, Storage::Staged(_)) || !part.plan.fills.is_empty());
        for (part, array) in self.parts.iter().enumerate() {
            self.pieces.extend(array.plan.peers.iter().enumerate().map(|(peer, to)| Piece {
                rank: to.rank,
                part,
                peer,
                their_array: std::ptr::null_mut(),
            }));
        }
        if self.parts.len() > 1 {
            self.pieces.sort_unstable();
        }
        let mut start = 0;
        while let Some(&Piece { rank, .. }) = self.pieces.get(start) {
            let end = start + self.pieces[start..].iter().take_while(|piece| piece.rank == rank).count();
            let neighbour = (rank != own_rank).then(|| find(rank)).transpose()?;
            self.legs.push(Leg { neighbour, ..self.measure(rank, start..end)? });
            start = end;
        }
        self.own_leg = self.legs.iter().position(|leg| leg.neighbour.is_none());
        self.is_short =
            self.legs.iter().map(|leg| leg.send_len + MESSAGE_COST).sum::<usize>() <= SHORT_EXCHANGE;
        Ok(())
    }

    #[inline]
    fn measure(&self, rank: usize, pieces: Range<usize>) -> Result<Leg> {
        let mut leg = Leg {
            rank,
            neighbour: None,
            pieces,
            send_len: 0,
            receive_len: 0,
            favours_direct: false,
            direct: false,
            message_lens: (0, 0),
            located: false,
            staging: std::ptr::null_mut(),
            send_in_place: None,
            receive_in_place: None,
            turn: 0,
            received: false,
            delivery: 0,
        };
        for (part, peer) in self.pieces(&leg) {
            let (send, receive) = self.call.sides(peer);
            leg.send_len += size::product("a message", &[send.len(), part.element.size()])?;
            leg.receive_len += size::product("a message", &[receive.len(), part.element.size()])?;
        }
        let rows = self.pieces(&leg).map(|(_, peer)| peer.direct.as_ref().map(|direct| direct.rows));
        let rows = rows.sum::<Option<usize>>();
        leg.favours_direct = rows.is_some_and(|rows| direct_copy_wins(leg.send_len + leg.receive_len, rows));
        Ok(leg)
    }

    #[inline(never)]
    fn prepare_loopback(&mut self, leg: &mut Leg) -> Result<()> {
        let in_one_pass = |(_, peer): (&Part, &Peer)| {
            let (send, receive) = self.call.sides(peer);
            (self.is_plain_copy() && peer.direct.is_some())
                || send.contiguous().or(receive.contiguous()).is_some()
        };
        leg.direct = self.call.op.is_none() && self.pieces(leg).all(in_one_pass);
        if !leg.direct {
            let fits =
                |buffer: &Memory| (leg.send_len..=4 * leg.send_len + (64 << 10)).contains(&buffer.len());
            let buffer = self.loopback.take().filter(fits).map_or_else(|| Memory::heap(leg.send_len), Ok)?;
            leg.staging = self.loopback.insert(buffer).start();
        }
        Ok(())
    }

    #[inline(always)]
    fn prepare_link(&self, leg: &mut Leg, link: &mut Link) -> Result<()> {
        if link.mailbox().is_some() {
            leg.direct = self.goes_direct(leg);
        } else if let (true, 1, Some((part, peer))) =
            (link.is_in_place(), leg.pieces.len(), self.pieces(leg).next())
        {
            if !matches!(part.storage, Storage::Lent | Storage::Coded(_)) {
                let (send, receive) = self.call.sides(peer);
                let within = |array: *const u8, start: usize| {
                    array.wrapping_add(start * part.element.size()).cast_mut()
                };
                leg.send_in_place = send.contiguous().map(|start| within(part.source, start));
                leg.receive_in_place = receive
                    .contiguous()
                    .filter(|_| part.op(self.call).is_none())
                    .map(|start| within(part.target, start));
            }
        }
        let addresses = leg.pieces.len() * size_of::<Address>();
        leg.message_lens = if leg.direct { (addresses, addresses) } else { (leg.send_len, leg.receive_len) };
        let (send_len, receive_len) = leg.message_lens;
        if leg.receive_in_place.is_none() {
            link.prepare_receive(receive_len)?;
        }
        if leg.send_in_place.is_none() {
            leg.staging = link.prepare_send(send_len)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn goes_direct(&self, leg: &Leg) -> bool {
        let is_shared = |(part, _): (&Part, _)| matches!(part.storage, Storage::Owned { direct: true, .. });
        leg.favours_direct && self.is_plain_copy() && self.pieces(leg).all(is_shared)
    }
}
