//! Receiving a head, and then its body.

use super::bodies::Body;
use super::{bytes_in, head_in, pieces, Carriage, Head, InPlace, Order, Owner, Wire, HEAD, PREFIX};
use crate::error::Result;
use crate::size;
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
pub fn are_done(pieces: &mut [Piece]) -> Result<bool> {
    pieces.iter_mut().try_fold(true, |so_far, piece| Ok(so_far && piece.is_done()?))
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
    buffer: Option<Memory>,
    head: Option<Pending>,
    pieces: Vec<Piece>,
}

impl Incoming {
    fn new(expects: usize, carriage: Carriage) -> Self {
        let (stage, pieces) = (Stage::Unposted, Vec::new());
        Self { stage, expects, carriage, promised: None, target: None, buffer: None, head: None, pieces }
    }

    fn buffer(&self) -> &Memory {
        self.buffer.as_ref().expect("a posted receive has its buffer")
    }

    /// Only once it has arrived.
    #[inline]
    fn head(&self) -> Head {
        // SAFETY: the buffer is aligned, and every message on the object's tag starts with a head.
        unsafe { head_in(self.buffer()).read() }
    }

    pub fn bytes(&self) -> usize {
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
    /// The most bytes that can come with the head of `incoming`.
    #[inline]
    fn room_of(&self, incoming: &Incoming) -> usize {
        match incoming.carriage {
            _ if !self.lengths_are_agreed => self.room,
            Carriage::InHead => incoming.expects,
            _ => 0,
        }
    }

    #[inline]
    fn find_buffer(&mut self, incoming: &mut Incoming) -> Result<()> {
        let is_staged_body = incoming.carriage == Carriage::AfterHead && incoming.target.is_none();
        let len = PREFIX + if is_staged_body { incoming.expects } else { self.room_of(incoming) };
        incoming.buffer = Some(self.link.stock.private(&mut self.receive_buffers, len)?);
        Ok(())
    }

    /// Returns what the head may say that this rank is ready for.
    #[inline]
    pub(super) fn prepare_receive(&mut self, order: &mut Order) -> Result<u64> {
        self.receives.try_reserve(1).map_err(|_| size::out_of_memory("a message", order.receives))?;
        let mut incoming = Incoming::new(order.receives, self.carriage(order.receives, order.is_scattered));
        if order.declines {
            self.next_receive = Some(incoming);
            return Ok(0);
        }
        self.post_heads()?;
        // A target in a class is posted only once the head has shown that the body is its own, and fits.
        incoming.target = order.target.take().filter(|target| match (&target.owner, incoming.carriage) {
            (Owner::Device(_), _) | (_, Carriage::AfterHead) => true,
            (_, Carriage::InClass) => order.is_blocking,
            (_, Carriage::InHead) => false,
        });
        let mut ready_for = if order.is_blocking { u64::MAX } else { 0 };
        if incoming.carriage != Carriage::InHead {
            let body = Body::of(order.receives, self.link.split);
            incoming.pieces = self.list_for(body.pieces as usize)?;
            if incoming.carriage == Carriage::InClass && incoming.target.is_none() {
                let posted =
                    self.link.bodies.borrow_mut().foresee(body, &self.link, &mut self.receive_buffers)?;
                (incoming.promised, ready_for) = (Some(body), ready_for.max(posted));
            }
        }
        self.find_buffer(&mut incoming)?;
        self.next_receive = Some(incoming);
        Ok(ready_for)
    }

    /// # Safety
    /// See [`crate::transport::Lane::expect`].
    #[inline]
    pub unsafe fn expect(&mut self) -> Result<()> {
        let Some(mut incoming) = self.next_receive.take() else { return Ok(()) };
        incoming.promised.into_iter().for_each(|body| self.link.bodies.borrow_mut().promise(body));
        let posted = if incoming.buffer.is_some() { self.post(&mut incoming) } else { Ok(()) };
        self.receives.push_back(incoming);
        posted
    }

    #[inline]
    unsafe fn post(&self, incoming: &mut Incoming) -> Result<()> {
        let (link, buffer) = (&*self.link, incoming.buffer());
        let (head, staging) = (head_in(buffer).cast(), bytes_in(buffer));
        incoming.head = Some(link.comm.receive(head, HEAD + self.room_of(incoming), link.rank, self.tag)?);
        incoming.stage = Stage::Head;
        if incoming.carriage == Carriage::AfterHead {
            let start = incoming.target.as_ref().map_or(staging, |target| target.start);
            for (at, len) in pieces(incoming.expects, link.split) {
                let request = link.comm.receive(start.add(at), len, link.rank, self.tag)?;
                incoming.pieces.push(Piece { request: Some(request), buffer: None });
            }
        }
        Ok(())
    }

    /// Posts the receives that were put off. MPI matches in order, so they must precede any further one.
    #[inline]
    fn post_heads(&mut self) -> Result<()> {
        let unposted = self.receives.iter().rev().take_while(|last| matches!(last.stage, Stage::Unposted));
        for at in self.receives.len() - unposted.count()..self.receives.len() {
            let mut incoming = Incoming::new(0, Carriage::InHead);
            incoming.expects = self.receives[at].expects;
            self.find_buffer(&mut incoming)?;
            // SAFETY: it has no target.
            unsafe { self.post(&mut incoming) }?;
            self.receives[at] = incoming;
        }
        Ok(())
    }

    /// The message of `turn`, which is the oldest that has not been read, if it has arrived.
    #[inline]
    pub fn receive(&mut self, turn: u64) -> Result<Option<Message>> {
        if self.receives.is_empty() {
            self.receives.push_back(Incoming::new(usize::MAX, Carriage::InHead));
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
            code if code == Carriage::InHead as u32 => Stage::Complete(bytes_in(incoming.buffer())),
            _ => Stage::Body,
        };
        // The other rank may be waiting for this one's body, so that goes first.
        self.answer(turn, Some(&head))?;
        if head.carriage == Carriage::InClass as u32 {
            self.claim_body(&head);
        }
        Ok(())
    }

    fn claim_body(&mut self, head: &Head) {
        let body = (Body::of(head.len, self.link.split), head.first_piece);
        let list = if self.receives[0].pieces.capacity() == 0 { self.spare_lists.pop() } else { None };
        let (incoming, mut bodies) = (&mut self.receives[0], self.link.bodies.borrow_mut());
        list.into_iter().for_each(|list| incoming.pieces = list);
        let target =
            incoming.target.as_ref().filter(|_| head.len == incoming.expects).map(|target| target.start);
        let (list, memory) = (&mut incoming.pieces, (&*self.link, &mut self.receive_buffers));
        let is_claimed = head.len <= incoming.expects
            && size::reserve("a message", list, body.0.pieces as usize).is_ok()
            // SAFETY: `expect` was promised the target, and the body is as long as that.
            && unsafe { bodies.claim(body, target, list, memory) }.is_ok();
        if !is_claimed {
            bodies.discard(body, &self.link, &mut self.receive_buffers);
            incoming.stage = Stage::Complete(std::ptr::null());
        }
    }

    /// Where the oldest message's body is, now that all its pieces have arrived.
    fn join_pieces(&mut self) -> *const u8 {
        let incoming = &mut self.receives[0];
        let (len, staging) = (incoming.head().len, bytes_in(incoming.buffer()));
        match &mut incoming.pieces[..] {
            [] | [Piece { buffer: None, .. }, ..] => {
                incoming.target.as_ref().map_or(staging, |target| target.start)
            }
            [Piece { buffer: Some(only), .. }] => only.start(),
            several => {
                let Ok(whole) = self.link.stock.private(&mut self.receive_buffers, len) else {
                    return std::ptr::null();
                };
                for (piece, (at, len)) in
                    several.iter().flat_map(|piece| &piece.buffer).zip(pieces(len, self.link.split))
                {
                    // SAFETY: each piece has its share of the body, and the buffer has room for all.
                    unsafe { piece.start().copy_to_nonoverlapping(whole.start().add(at), len) };
                }
                let start = whole.start();
                several[0]
                    .buffer
                    .replace(whole)
                    .into_iter()
                    .for_each(|first| self.receive_buffers.give(first));
                start
            }
        }
    }

    #[inline]
    pub fn finish_reading(&mut self) {
        if let Some(Incoming { buffer, pieces, .. }) = self.receives.pop_front() {
            buffer.into_iter().for_each(|buffer| self.receive_buffers.give(buffer));
            self.keep_list(pieces);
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
