//! Sending a head, and then its body.
//!
//! A sender waits for its message only if the receiver's head shows that it will be taken without a further call.
//! Any other goes from memory that the sender can leave behind. So a blocked caller's array is held back until
//! that head has arrived.

use super::incoming::{are_done, Piece};
use super::{bytes_in, head_in, Carriage, Head, InPlace, Order, Owner, Site, Wire, HEAD, PREFIX};
use crate::error::Result;
use crate::reuse::Buffer;
use crate::size;
use crate::transport::mpi::Pending;
use crate::transport::{Kind, Label, Memory, Remains};
use bytemuck::Zeroable;
use std::sync::Arc;

/// The latest messages that nobody waits for may or may not have arrived. Asking about them would make the
/// number of buffers depend on timing.
pub const UNASKED: usize = 2;

/// The message of one turn.
pub struct Outgoing {
    turn: u64,
    carriage: Carriage,
    /// For the head, and the bytes unless they have a source.
    pub(super) buffer: Memory,
    source: Option<InPlace>,
    is_held_back: bool,
    is_awaited: bool,
    head: Option<Pending>,
    pieces: Vec<Piece>,
}

impl Buffer for Box<Outgoing> {
    #[inline]
    fn bytes(&self) -> usize {
        self.buffer.len()
    }
}

impl Outgoing {
    #[cold]
    fn new(buffer: Memory) -> Box<Self> {
        let (carriage, (source, head, pieces)) = (Carriage::InHead, Default::default());
        let (turn, is_held_back, is_awaited) = Default::default();
        Box::new(Self { turn, carriage, buffer, source, is_held_back, is_awaited, head, pieces })
    }

    /// Only once it has been prepared.
    #[inline(always)]
    fn own_head(&self) -> &Head {
        // SAFETY: the buffer is aligned, its prefix has room, and MPI only reads it.
        unsafe { &*head_in(&self.buffer) }
    }

    #[inline(always)]
    fn is_done(&mut self) -> Result<bool> {
        Ok(!self.is_held_back && Pending::finish(&mut self.head)? && are_done(&mut self.pieces)?)
    }

    pub fn return_loan(&mut self) {
        if self.source.take_if(|source| matches!(source.owner, Owner::BlockedCaller)).is_some() {
            self.is_held_back = false;
            self.pieces.iter_mut().filter_map(|piece| piece.request.take()).for_each(Pending::wait);
        }
    }

    pub fn leave_to(mut self, remains: &mut Remains) {
        let copy = self.pieces.iter_mut().find_map(|piece| piece.buffer.take());
        let requests = self.head.into_iter().chain(self.pieces.into_iter().filter_map(|piece| piece.request));
        remains.add_sends(requests, Arc::new((self.buffer, copy, self.source.map(|source| source.owner))));
    }
}

impl Wire {
    #[inline(always)]
    pub(super) fn prepare_send(&mut self, order: Order, ready_for: u64) -> Result<*mut u8> {
        self.sends.try_reserve(1).map_err(|_| size::out_of_memory("a message", order.sends))?;
        let (len, mut carriage) = (order.sends, self.carriage(order.sends, order.is_scattered));
        let source = order.source.filter(|source| match (&source.owner, carriage) {
            (Owner::Device(_), _) | (Owner::Halox(_), Carriage::AfterHead) => len > 0,
            (_, Carriage::InHead) => false,
            // Eager pieces would be held back for longer than it takes to copy them.
            _ => order.is_blocking && self.link.piece(len) == self.link.split,
        });
        let needed = PREFIX + if source.is_some() { 0 } else { len };
        let mut outgoing = match self.spare_sends.take(needed) {
            Ok(spare) => spare,
            Err(size) => Outgoing::new(self.link.stock.private_anew(needed, size)?),
        };
        let (mut place, mut piece) = (bytes_in(&outgoing.buffer), self.link.piece(len));
        if let Some(source) = source {
            piece = source.site.stretch().unwrap_or(piece);
            carriage = if carriage == Carriage::InHead { Carriage::InClass } else { carriage };
            outgoing.is_held_back = matches!(source.owner, Owner::BlockedCaller);
            (outgoing.source, place) = (Some(source), std::ptr::null_mut());
        }
        if carriage != Carriage::InHead {
            size::reserve("the pieces of a message", &mut outgoing.pieces, len.div_ceil(piece))?;
        }
        let (expects, piece) = (order.receives, piece as u32);
        let head = Head { expects, ready_for, piece, carriage: carriage as u16, ..Zeroable::zeroed() };
        // SAFETY: the buffer is aligned, and its prefix has room.
        unsafe { head_in(&outgoing.buffer).write(head) };
        (outgoing.carriage, outgoing.is_awaited) = (carriage, self.is_foreseen);
        self.next_send = Some(outgoing);
        Ok(place)
    }

    pub fn may_shorten(&self) -> bool {
        self.next_send.as_ref().is_some_and(|next| next.carriage == Carriage::InHead)
    }

    /// # Safety
    /// See [`crate::transport::Lane::send`].
    #[inline]
    pub unsafe fn send(&mut self, turn: u64, len: usize, label: Label) -> Result<()> {
        let mut outgoing = self.next_send.take().expect("a message is prepared before it is sent");
        outgoing.turn = turn;
        let (link, head) = (&*self.link, &mut *head_in(&outgoing.buffer));
        (head.signature, head.kind, head.len) = (label.signature, label.kind as u16, len);
        if outgoing.carriage == Carriage::InClass {
            head.first_piece = link.bodies.borrow_mut().number(head.body());
        }
        let with_head = if outgoing.carriage == Carriage::InHead { len } else { 0 };
        outgoing.head =
            Some(link.comm.send(head_in(&outgoing.buffer).cast(), HEAD + with_head, link.rank, self.tag)?);
        let site =
            outgoing.source.as_ref().map_or(Site::Together(bytes_in(&outgoing.buffer)), |source| source.site);
        let has_body = outgoing.carriage != Carriage::InHead && !outgoing.is_held_back;
        self.sends.push_back(outgoing);
        if has_body {
            self.send_body(self.sends.len() - 1, Some(site))?;
        }
        if !self.is_foreseen {
            self.collect_sends(UNASKED);
        }
        Ok(())
    }

    /// Without a `site` the pieces are empty: the receiver counts on them, but does not want the bytes.
    #[inline(never)]
    unsafe fn send_body(&mut self, at: usize, site: Option<Site>) -> Result<()> {
        let (link, outgoing) = (&*self.link, &mut self.sends[at]);
        let body = outgoing.own_head().body();
        let tag = if outgoing.carriage == Carriage::InClass { body.tag() } else { self.tag };
        for (at, len) in body.each_piece() {
            let (data, len) = site.map_or((outgoing.buffer.start(), 0), |site| (site.at(at), len));
            let request = link.comm.send(data, len, link.rank, tag)?;
            outgoing.pieces.push(Piece { request: Some(request), buffer: None });
        }
        Ok(())
    }

    #[inline(always)]
    fn position(&self, turn: u64) -> Option<usize> {
        match self.sends.front()?.turn == turn {
            true => Some(0),
            false => self.sends.binary_search_by_key(&turn, |send| send.turn).ok(),
        }
    }

    /// Acts on the other rank's head for `turn`, or on the news that there will be none.
    #[inline(always)]
    pub(super) fn answer(&mut self, turn: u64, theirs: Option<&Head>) -> Result<()> {
        // An overflow with a source is a device's, whose buffer should come back soon.
        let Some(at) = self.position(turn).filter(|&at| self.is_foreseen || self.sends[at].source.is_some())
        else {
            return Ok(());
        };
        let outgoing = &mut self.sends[at];
        let theirs = theirs.filter(|head| head.kind != Kind::Declined as u16);
        let wanted = theirs.filter(|head| head.expects == outgoing.own_head().len);
        outgoing.is_awaited = match outgoing.carriage {
            Carriage::InHead | Carriage::AfterHead => theirs.is_some(),
            Carriage::InClass => wanted.is_some_and(|head| {
                // Receives that are posted ahead are for pieces of the usual length.
                let ours = outgoing.own_head();
                let is_usual = ours.piece as usize == self.link.piece(ours.len);
                head.ready_for >= if is_usual { ours.first_piece + ours.body().pieces } else { u64::MAX }
            }),
        };
        match std::mem::take(&mut outgoing.is_held_back) {
            true => self.release_body(at, wanted.is_some()),
            false => Ok(()),
        }
    }

    #[inline(never)]
    fn release_body(&mut self, at: usize, is_wanted: bool) -> Result<()> {
        let outgoing = &mut self.sends[at];
        let mut site = outgoing.source.as_ref().map(|source| source.site).filter(|_| is_wanted);
        let (head, mut copy) = (*outgoing.own_head(), None);
        if let Some(source) = site.filter(|_| !outgoing.is_awaited) {
            // Without memory for a copy, all that is left is to wait for the receiver's next call.
            copy = self.link.bodies.borrow_mut().buffers.take(head.len, &self.link).ok();
            outgoing.is_awaited = copy.is_none();
            if let Some(start) = copy.as_ref().map(Memory::start) {
                for (at, len) in head.body().each_piece() {
                    // SAFETY: the source is valid until the turn has ended, and the copy is as long.
                    unsafe { source.at(at).copy_to_nonoverlapping(start.add(at), len) };
                }
                site = Some(Site::Together(start));
            }
        }
        if !outgoing.is_awaited || !is_wanted {
            outgoing.source = None;
        }
        // SAFETY: a source is waited for, and a copy is kept with the requests.
        let sent = unsafe { self.send_body(at, site) };
        self.sends[at].pieces.first_mut().into_iter().for_each(|first| first.buffer = copy.take());
        sent
    }

    /// See [`crate::transport::Lane::has_sent`].
    #[inline(never)]
    pub fn has_sent(&mut self, turn: u64) -> Result<bool> {
        let Some(at) = self.position(turn) else { return Ok(true) };
        if !self.sends[at].is_done()? {
            if self.sends[at].is_awaited {
                return Ok(false);
            }
            self.collect_sends(UNASKED);
            return Ok(true);
        }
        self.recycle(at);
        if at > 0 {
            self.collect_sends(0);
        }
        Ok(true)
    }

    #[inline(always)]
    fn recycle(&mut self, at: usize) {
        let done = if at == 0 { self.sends.pop_front() } else { self.sends.remove(at) };
        if let Some(mut outgoing) = done {
            (outgoing.source, outgoing.is_held_back) = (None, false);
            self.take_back(&mut outgoing.pieces);
            self.spare_sends.give(outgoing);
        }
    }

    /// Takes back the oldest messages that were left behind and have gone, but for the `latest`.
    pub(super) fn collect_sends(&mut self, latest: usize) {
        // Nobody waits for them, so nobody is left to hear of a failure.
        while self.sends.len() > latest
            && !self.sends[0].is_awaited
            && self.sends[0].is_done().unwrap_or(true)
        {
            self.recycle(0);
        }
    }
}
