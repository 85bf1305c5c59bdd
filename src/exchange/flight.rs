//! One exchange, from its begin until everything has arrived.

use super::storage::{direct_copy_wins, Storage};
use super::stores::Stores;
use super::{checking, Call, Part};
use crate::diagnosis::Statistics;
use crate::error::{ensure, error, Error, Result};
use crate::kernels::{self, Workers};
use crate::plan::{Peer, Plan};
use crate::size;
use crate::transport::shared::Address;
use crate::transport::{Link, Memory, Message};
use std::ops::Range;
use std::rc::{Rc, Weak};

/// A link, and how many direct copies it has carried.
pub struct Neighbour {
    pub link: Link,
    copies: u64,
    /// How many exchanges have begun on the link, and how many have taken their message.
    begun: u64,
    taken: u64,
    stores: Stores,
}

impl Neighbour {
    pub fn new(link: Link) -> Self {
        Self { link, copies: 0, begun: 0, taken: 0, stores: Stores::new() }
    }
}

/// One part's transfers with one rank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Piece {
    rank: usize,
    part: usize,
    peer: usize,
}

/// All pieces with one rank, which travel as one message each way. Even an empty one is sent: it keeps
/// a rank from running ahead without bound, and gives its buffers back.
struct Leg {
    rank: usize,
    /// `None` for the rank itself.
    neighbour: Option<usize>,
    pieces: Range<usize>,
    send_len: usize,
    receive_len: usize,
    /// The messages hold the addresses of the arrays.
    direct: bool,
    staging: *mut u8,
    send_in_place: Option<*mut u8>,
    receive_in_place: Option<*mut u8>,
    /// Which of the link's messages is this leg's.
    turn: u64,
    received: bool,
    /// See [`Link::has_delivered`].
    delivery: u64,
}

impl Leg {
    fn is_open(&self) -> bool {
        !self.received || self.delivery > 0
    }

    /// The lengths of the message that leaves and the one that arrives.
    fn message_lens(&self) -> (usize, usize) {
        let addresses = self.pieces.len() * size_of::<Address>();
        if self.direct {
            (addresses, addresses)
        } else {
            (self.send_len, self.receive_len)
        }
    }
}

/// It is reused, so that its lists need no allocation.
pub struct Flight {
    pub parts: Vec<Part>,
    pub call: Call,
    /// Nobody wants the result, and the caller's arrays may be gone.
    pub abandoned: bool,
    pub workers: Workers,
    /// In checking mode, a digest of what was sent.
    pub sent: Option<u64>,
    pub failure: Option<Error>,
    pub over: bool,
    pieces: Vec<Piece>,
    legs: Vec<Leg>,
    /// The plans, element sizes and direction that the legs were made for.
    layout: Vec<(Weak<Plan>, usize, bool)>,
    /// Stages what the rank sends to itself, where that cannot be copied at once.
    loopback: Option<Memory>,
}

impl Flight {
    pub fn new() -> Self {
        let call = Call::forward("");
        Self {
            parts: Vec::new(),
            call,
            abandoned: false,
            workers: Workers::default(),
            sent: None,
            failure: None,
            over: false,
            pieces: Vec::new(),
            legs: Vec::new(),
            layout: Vec::new(),
            loopback: None,
        }
    }

    #[inline(always)]
    fn pieces(&self, leg: &Leg) -> impl Iterator<Item = (&Part, &Peer)> + Clone {
        self.pieces[leg.pieces.clone()].iter().map(|piece| {
            let part = &self.parts[piece.part];
            (part, &part.plan.peers[piece.peer])
        })
    }

    /// Sorts the parts into legs and finds every buffer. It sends nothing, so a failure does no harm.
    /// `find` gives the position of a rank among `neighbours`.
    #[inline]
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
            (leg.received, leg.send_in_place, leg.receive_in_place) = (false, None, None);
            match leg.neighbour {
                Some(neighbour) => self.prepare_link(leg, &mut neighbours[neighbour].link),
                None => self.prepare_loopback(leg),
            }
        });
        self.legs = legs;
        prepared
    }

    /// Whether the legs of the last exchange fit this one too.
    #[inline]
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

    fn lay_out(&mut self, own_rank: usize, mut find: impl FnMut(usize) -> Result<usize>) -> Result<()> {
        self.pieces.clear();
        self.legs.clear();
        for (part, array) in self.parts.iter().enumerate() {
            self.pieces.extend(array.plan.peers.iter().enumerate().map(|(peer, to)| Piece {
                rank: to.rank,
                part,
                peer,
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
            direct: false,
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
        Ok(leg)
    }

    fn is_plain_copy(&self) -> bool {
        !self.call.backward && self.call.op.is_none()
    }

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

    #[inline]
    fn prepare_link(&self, leg: &mut Leg, link: &mut Link) -> Result<()> {
        if link.mailbox().is_some() {
            leg.direct = self.goes_direct(leg);
        } else if let (true, 1, Some((part, peer))) =
            (link.is_in_place(), leg.pieces.len(), self.pieces(leg).next())
        {
            if !matches!(part.storage, Storage::Lent) && !self.call.sparse {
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
        let (send_len, receive_len) = leg.message_lens();
        if leg.receive_in_place.is_none() {
            link.prepare_receive(receive_len)?;
        }
        if leg.send_in_place.is_none() {
            leg.staging = link.prepare_send(send_len)?;
        }
        Ok(())
    }

    #[inline]
    fn goes_direct(&self, leg: &Leg) -> bool {
        let rows = |(part, peer): (&Part, &Peer)| match part.storage {
            Storage::Owned { direct: true, .. } => peer.direct.as_ref().map(|direct| direct.rows),
            _ => None,
        };
        let bytes = leg.send_len + leg.receive_len;
        self.is_plain_copy()
            && self
                .pieces(leg)
                .map(rows)
                .sum::<Option<usize>>()
                .is_some_and(|rows| direct_copy_wins(bytes, rows))
    }

    fn signature(&self, leg: &Leg) -> u32 {
        self.call.signature << 2 | u32::from(self.call.backward) << 1 | u32::from(leg.direct)
    }

    /// Posts every receive, then sends. The rank's own copies come last, while the messages travel, unless they
    /// are relayed.
    ///
    /// # Safety
    /// The parts' arrays must hold what their plans name, for as long as their storage says.
    #[inline]
    pub unsafe fn launch(&mut self, neighbours: &mut [Neighbour], counts: &mut Statistics) -> Result<()> {
        self.over = false;
        let mut own = None;
        for (at, leg) in self.legs.iter().enumerate() {
            match leg.neighbour {
                Some(neighbour) => {
                    neighbours[neighbour].link.expect(leg.receive_in_place, leg.message_lens().1)?
                }
                None => own = Some(at),
            }
        }
        if let Some(at) = own.take_if(|_| self.parts.iter().any(|part| part.plan.relays)) {
            self.launch_own(at, counts);
        }
        for at in 0..self.legs.len() {
            let leg = &self.legs[at];
            let Some(Neighbour { link, stores, begun, .. }) =
                leg.neighbour.map(|neighbour| &mut neighbours[neighbour])
            else {
                continue;
            };
            let listed = self.pack_sparse(leg, link);
            match listed {
                Some(_) => {}
                None if leg.direct => self.write_addresses(leg),
                None if link.sends_shared() => {
                    stores.write(leg.send_len, |streaming| self.pack(leg, streaming))
                }
                None if leg.send_in_place.is_none() => self.pack(leg, false),
                None => {}
            }
            let len = listed.unwrap_or(leg.message_lens().0);
            let delivery = link.send(leg.send_in_place, len, self.signature(leg))?;
            *match (leg.direct, link.sends_shared()) {
                (true, _) => &mut counts.bytes_direct,
                (false, true) => &mut counts.bytes_mailbox,
                (false, false) => &mut counts.bytes_mpi,
            } += listed.unwrap_or(leg.send_len) as u64;
            (self.legs[at].delivery, self.legs[at].turn) = (delivery, *begun);
            *begun += 1;
        }
        own.into_iter().for_each(|at| self.launch_own(at, counts));
        Ok(())
    }

    unsafe fn launch_own(&mut self, at: usize, counts: &mut Statistics) {
        counts.bytes_self += self.legs[at].send_len as u64;
        self.send_to_self(&self.legs[at]);
        for (part, peer) in self.pieces(&self.legs[at]).filter(|_| self.call.clears) {
            kernels::clear(&peer.receive, part.target, part.element);
        }
        self.legs[at].received = self.call.op.is_none();
    }

    #[inline(always)]
    unsafe fn pack(&self, leg: &Leg, streaming: bool) {
        let mut message = leg.staging;
        for (part, peer) in self.pieces(leg) {
            let (send, size) = (self.call.sides(peer).0, part.element.size());
            if self.workers.would_split(send.len() * size) {
                self.workers.transfer::<false>(send, part.source, message, size);
            } else if streaming {
                kernels::pack_streaming(send, part.source, message, size);
            } else {
                kernels::pack(send, part.source, message, size);
            }
            message = message.wrapping_add(send.len() * size);
        }
    }

    /// The length of the message, if it pays to list its elements.
    #[inline(always)]
    unsafe fn pack_sparse(&self, leg: &Leg, link: &Link) -> Option<usize> {
        (self.call.sparse && link.may_shorten(leg.send_len)).then_some(())?;
        let (part, peer) = self.pieces(leg).next()?;
        kernels::pack_sparse(&peer.send, part.source.cast(), leg.staging.cast())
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
    unsafe fn unpack(&self, leg: &Leg, mut message: *const u8) {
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

    unsafe fn write_addresses(&self, leg: &Leg) {
        for (at, (part, _)) in self.pieces(leg).enumerate() {
            let Storage::Owned { memory, .. } = &part.storage else { continue };
            let offset = (part.target.addr() - memory.start().addr()) as Address;
            leg.staging
                .cast::<Address>()
                .add(at)
                .write(memory.address().expect("direct arrays are shared") + offset);
        }
    }

    unsafe fn send_to_self(&self, leg: &Leg) {
        if !leg.direct {
            self.pack(leg, false);
            if self.call.op.is_none() {
                self.unpack(leg, leg.staging);
            }
            return;
        }
        for (part, peer) in self.pieces(leg) {
            let ((send, receive), size) = (self.call.sides(peer), part.element.size());
            match (
                peer.direct.as_ref().filter(|_| self.is_plain_copy()),
                receive.contiguous(),
                send.contiguous(),
            ) {
                (Some(direct), ..) => self.workers.copy_blocks(&direct.pull, part.source, part.target, size),
                (None, Some(start), _) => {
                    kernels::pack(send, part.source, part.target.wrapping_add(start * size), size)
                }
                (None, None, start) => {
                    kernels::unpack(
                        receive,
                        part.source.wrapping_add(start.unwrap_or(0) * size),
                        part.target,
                        size,
                    );
                }
            }
        }
    }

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

    /// The ranks that the exchange still waits for.
    pub fn awaited(&self) -> impl Iterator<Item = usize> + '_ {
        self.legs.iter().filter(|leg| leg.is_open() && leg.neighbour.is_some()).map(|leg| leg.rank)
    }

    pub fn staging_bytes(&self) -> usize {
        self.loopback.as_ref().map_or(0, Memory::len)
    }
}
