//! Receiving a head, and then its body.

use super::bodies::Body;
use super::{bytes_in, head_in, Carriage, Head, InPlace, Order, Owner, Site, Wire, HEAD, PREFIX};
use crate::error::Result;
use crate::reuse::Buffer;
use crate::size;
use crate::transport::link::Link;
use crate::transport::mpi::Pending;
use crate::transport::{Kind, Label, Memory, Message, Remains};
use std::sync::Arc;

/// One MPI message of a body.
pub struct Piece {
    /// Until it is done.
    pub request: Option<Pending>,
    /// Unless it lies in a buffer or array with the rest of the body.
    pub buffer: Option<Memory>,
}

impl Piece {
    #[inline]
    pub fn is_done(&mut self) -> Result<bool> {
        Pending::finish(&mut self.request)
    }
}

/// Whether all are done. They tend to end in order, so testing stops at the first that is not.
#[inline]
pub fn are_done(pieces: &mut [Piece]) -> Result<bool> {
    for piece in pieces {
        if !piece.is_done()? {
            return Ok(false);
        }
    }
    Ok(true)
}

#[derive(Clone, Copy)]
enum Stage {
    /// The head's receive has not been posted.
    Unposted,
    Head,
    Body,
    /// Here are the bytes, or null.
    Complete(*const u8),
}

/// The message that one turn waits for.
pub struct Incoming {
    stage: Stage,
    expects: usize,
    carriage: Carriage,
    /// Receives have been posted ahead for a body in this class.
    promised: Option<Body>,
    target: Option<InPlace>,
    /// For the head, and a body that follows it and has no target.
    pub(super) buffer: Option<Memory>,
    head: Option<Pending>,
    pieces: Vec<Piece>,
}

impl Buffer for Box<Incoming> {
    #[inline]
    fn bytes(&self) -> usize {
        self.buffer.as_ref().map_or(0, Memory::len)
    }
}

impl Incoming {
    #[cold]
    fn new(expects: usize, buffer: Option<Memory>) -> Box<Self> {
        let (stage, carriage, pieces) = (Stage::Unposted, Carriage::InHead, Vec::new());
        Box::new(Self { stage, expects, carriage, promised: None, target: None, buffer, head: None, pieces })
    }

    fn buffer(&self) -> &Memory {
        self.buffer.as_ref().expect("a posted receive has its buffer")
    }

    /// Where a body goes whose pieces have no buffers of their own.
    fn site(&self) -> Site {
        self.target.as_ref().map_or(Site::Together(bytes_in(self.buffer())), |target| target.site)
    }

    /// Only once it has arrived.
    #[inline]
    fn head(&self) -> Head {
        // SAFETY: the buffer is aligned, and every message on the object's tag starts with a head.
        unsafe { head_in(self.buffer()).read() }
    }

    #[inline]
    unsafe fn post(&mut self, link: &Link, tag: u16, room: usize) -> Result<()> {
        self.head = Some(link.comm.receive(head_in(self.buffer()).cast(), HEAD + room, link.rank, tag)?);
        self.stage = Stage::Head;
        if self.carriage == Carriage::AfterHead {
            for (at, len) in Body::of(self.expects, link.piece(self.expects)).each_piece() {
                let request = link.comm.receive(self.site().at(at), len, link.rank, tag)?;
                self.pieces.push(Piece { request: Some(request), buffer: None });
            }
        }
        Ok(())
    }

    /// With its body's.
    pub fn staging_bytes(&self) -> usize {
        self.buffer.iter().chain(self.pieces.iter().flat_map(|piece| &piece.buffer)).map(Memory::len).sum()
    }

    pub fn return_loan(&mut self) {
        if self.target.take_if(|target| matches!(target.owner, Owner::BlockedCaller)).is_some() {
            let in_place = self.pieces.iter_mut().filter(|piece| piece.buffer.is_none());
            in_place.filter_map(|piece| piece.request.take()).for_each(Pending::cancel);
        }
    }

    pub fn leave_to(mut self, remains: &mut Remains) {
        let bodies = self.pieces.iter_mut().filter_map(|piece| piece.request.take());
        let requests: Vec<_> = self.head.into_iter().chain(bodies).collect();
        let buffers: Vec<_> = self.pieces.into_iter().filter_map(|piece| piece.buffer).collect();
        remains
            .add_receives(requests, Arc::new((self.buffer, buffers, self.target.map(|target| target.owner))));
    }
}

impl Wire {
    /// The most bytes that can come with the head of a message that is expected to have `len`.
    #[inline]
    fn room_for(&self, len: usize, carriage: Carriage) -> usize {
        match carriage {
            _ if !self.lengths_are_agreed => self.room,
            Carriage::InHead => len,
            _ => 0,
        }
    }

    /// One whose buffer has `room` behind the head.
    #[inline(always)]
    fn find_incoming(&mut self, expects: usize, carriage: Carriage, room: usize) -> Result<Box<Incoming>> {
        let mut incoming = match self.spare_receives.take(PREFIX + room) {
            Ok(spare) => spare,
            Err(size) => Incoming::new(0, Some(self.link.stock.private_anew(PREFIX + room, size)?)),
        };
        (incoming.stage, incoming.expects, incoming.carriage) = (Stage::Unposted, expects, carriage);
        Ok(incoming)
    }

    /// Returns what the head may say that this rank is ready for.
    #[inline(always)]
    pub(super) fn prepare_receive(&mut self, order: &mut Order) -> Result<u64> {
        self.receives.try_reserve(1).map_err(|_| size::out_of_memory("a message", order.receives))?;
        if order.declines {
            self.next_receive = Some(Incoming::new(order.receives, None));
            return Ok(0);
        }
        if self.receives.back().is_some_and(|last| matches!(last.stage, Stage::Unposted)) {
            self.post_heads()?;
        }
        let (len, carriage) = (order.receives, self.carriage(order.receives, order.is_scattered));
        let mut ready_for = if order.is_blocking { u64::MAX } else { 0 };
        self.next_receive = Some(match carriage == Carriage::InHead && order.target.is_none() {
            true => self.find_incoming(len, carriage, self.room_for(len, carriage))?,
            false => self.prepare_for_body(order, carriage, &mut ready_for)?,
        });
        Ok(ready_for)
    }

    #[inline(never)]
    fn prepare_for_body(
        &mut self,
        order: &mut Order,
        carriage: Carriage,
        ready_for: &mut u64,
    ) -> Result<Box<Incoming>> {
        // A target in a class is posted only once the head has shown that the body is its own, and fits.
        let target = order.target.take().filter(|target| match (&target.owner, carriage) {
            (Owner::Device(_), _) | (_, Carriage::AfterHead) => true,
            (_, Carriage::InClass) => order.is_blocking,
            (_, Carriage::InHead) => false,
        });
        let (len, body) = (order.receives, Body::of(order.receives, self.link.piece(order.receives)));
        let is_staged_body = carriage == Carriage::AfterHead && target.is_none();
        let mut incoming = self.find_incoming(
            len,
            carriage,
            if is_staged_body { len } else { self.room_for(len, carriage) },
        )?;
        size::reserve("the pieces of a message", &mut incoming.pieces, body.pieces as usize)?;
        if carriage == Carriage::InClass && target.is_none() {
            let posted = self.link.bodies.borrow_mut().foresee(body, &self.link)?;
            (incoming.promised, *ready_for) = (Some(body), posted.max(*ready_for));
        }
        incoming.target = target;
        Ok(incoming)
    }

    /// # Safety
    /// See [`crate::transport::Lane::post_receive`].
    #[inline]
    pub unsafe fn post_receive(&mut self) -> Result<()> {
        let Some(mut incoming) = self.next_receive.take() else { return Ok(()) };
        incoming.promised.into_iter().for_each(|body| self.link.bodies.borrow_mut().promise(body));
        let room = self.room_for(incoming.expects, incoming.carriage);
        let posted =
            if incoming.buffer.is_some() { incoming.post(&self.link, self.tag, room) } else { Ok(()) };
        self.receives.push_back(incoming);
        posted
    }

    /// Posts the receives that were put off. MPI matches in order, so they must precede any further one.
    #[cold]
    fn post_heads(&mut self) -> Result<()> {
        let unposted = self.receives.iter().rev().take_while(|last| matches!(last.stage, Stage::Unposted));
        for at in self.receives.len() - unposted.count()..self.receives.len() {
            let expects = self.receives[at].expects;
            let room = self.room_for(expects, Carriage::InHead);
            if self.receives[at].buffer.is_none() {
                self.receives[at] = self.find_incoming(expects, Carriage::InHead, room)?;
            }
            // SAFETY: it has no target.
            unsafe { self.receives[at].post(&self.link, self.tag, room) }?;
        }
        Ok(())
    }

    /// A mailbox's overflow, of any length.
    #[cold]
    fn expect_overflow(&mut self) {
        let found = self.find_incoming(usize::MAX, Carriage::InHead, self.room);
        self.receives.push_back(found.unwrap_or_else(|_| Incoming::new(usize::MAX, None)));
    }

    /// Expects an overflow of `len` bytes at `target`, unless it is expected already.
    pub fn aim(&mut self, len: usize, target: InPlace) {
        if self.receives.is_empty() {
            self.expect_overflow();
            (self.receives[0].expects, self.receives[0].target) = (len, Some(target));
        }
    }

    /// The message of `turn`, which is the oldest that has not been read, if it has arrived.
    #[inline(never)]
    pub fn receive(&mut self, turn: u64) -> Result<Option<Message>> {
        if self.receives.is_empty() {
            self.expect_overflow();
        }
        loop {
            let incoming = &mut self.receives[0];
            match incoming.stage {
                // Without memory for a head, it can only be tried again.
                Stage::Unposted => {
                    if self.post_heads().is_err() {
                        return Ok(None);
                    }
                }
                Stage::Head if !Pending::finish(&mut incoming.head)? => return Ok(None),
                Stage::Head => self.read_head(turn)?,
                Stage::Body if !are_done(&mut incoming.pieces)? => return Ok(None),
                Stage::Body => self.receives[0].stage = Stage::Complete(self.join_pieces()),
                Stage::Complete(data) => {
                    let Head { signature, len, kind, .. } = incoming.head();
                    let label = Label { kind: Kind::from_code(kind as u8), signature };
                    return Ok(Some(Message { label, len, data }));
                }
            }
        }
    }

    #[inline]
    fn read_head(&mut self, turn: u64) -> Result<()> {
        let incoming = &mut self.receives[0];
        let head = incoming.head();
        incoming.promised.take().into_iter().for_each(|body| self.link.bodies.borrow_mut().release(body));
        incoming.stage = match head.carriage {
            code if code == Carriage::InHead as u16 => Stage::Complete(bytes_in(incoming.buffer())),
            _ => Stage::Body,
        };
        // The other rank may be waiting for this one's body, so that goes first.
        self.answer(turn, Some(&head))?;
        if head.carriage == Carriage::InClass as u16 {
            self.claim_body(&head);
        }
        Ok(())
    }

    #[inline(never)]
    fn claim_body(&mut self, head: &Head) {
        let body = (head.body(), head.first_piece);
        let (incoming, mut bodies) = (&mut self.receives[0], self.link.bodies.borrow_mut());
        let target =
            incoming.target.as_ref().filter(|_| head.len == incoming.expects).map(|target| target.site);
        let list = &mut incoming.pieces;
        let is_claimed = head.len <= incoming.expects
            && size::reserve("a message", list, body.0.pieces as usize).is_ok()
            // SAFETY: `post_receive` was promised the target, and the body is as long as that.
            && unsafe { bodies.claim(body, target, list, &self.link) }.is_ok();
        if !is_claimed {
            bodies.discard(body, &self.link);
            incoming.stage = Stage::Complete(std::ptr::null());
        }
    }

    /// Where the oldest message's body is, now that all its pieces have arrived.
    #[inline(never)]
    fn join_pieces(&mut self) -> *const u8 {
        let incoming = &mut self.receives[0];
        let (head, site) = (incoming.head(), incoming.site());
        match &mut incoming.pieces[..] {
            // SAFETY: only a message that has bytes lies in stretches.
            [] | [Piece { buffer: None, .. }, ..] => unsafe { site.at(0) },
            [Piece { buffer: Some(only), .. }] => only.start(),
            several => {
                let buffers = &mut self.link.bodies.borrow_mut().buffers;
                let Ok(whole) = buffers.take(head.len, &self.link) else {
                    return std::ptr::null();
                };
                for (piece, (at, len)) in
                    several.iter().flat_map(|piece| &piece.buffer).zip(head.body().each_piece())
                {
                    // SAFETY: each piece has its share of the body, and the buffer has room for all.
                    unsafe { piece.start().copy_to_nonoverlapping(whole.start().add(at), len) };
                }
                let start = whole.start();
                several[0].buffer.replace(whole).into_iter().for_each(|first| buffers.idle.give(first));
                start
            }
        }
    }

    #[inline]
    pub fn finish_reading(&mut self) {
        if let Some(mut incoming) = self.receives.pop_front().filter(|incoming| incoming.buffer.is_some()) {
            incoming.target = None;
            self.take_back(&mut incoming.pieces);
            self.spare_receives.give(incoming);
        }
    }

    /// Withdraws the receives of `turn`, whose message will never come.
    #[cold]
    pub fn skip(&mut self, turn: u64) {
        if let Some(incoming) = self.receives.front_mut() {
            incoming.promised.take().into_iter().for_each(|body| self.link.bodies.borrow_mut().release(body));
            let bodies = incoming.pieces.iter_mut().filter_map(|piece| piece.request.take());
            incoming.head.take().into_iter().chain(bodies).for_each(Pending::cancel);
        }
        // The turn fails anyway.
        let _ = self.answer(turn, None);
        self.finish_reading();
    }
}
