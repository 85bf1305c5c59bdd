//! MPI messages to and from one rank, in order, split where they are long.

use super::mpi::{Comm, Pending};
use super::pool::Pool;
use super::{Memory, Message};
use crate::error::Result;
use std::collections::VecDeque;
use std::rc::Rc;

/// Goes ahead of a message that the receiver has not posted a receive for: its length and its signature.
type Announcement = [usize; 2];

/// Staging buffers start with room for one.
const PREFIX: usize = 64;

/// One message in flight.
struct Transfer {
    data: *mut u8,
    /// Otherwise the message goes from or to the array itself.
    staged: bool,
    /// Its oldest piece that is still in flight, and how many follow among the queue's `later` ones.
    request: Option<Pending>,
    later: usize,
    moved: usize,
}

#[derive(Default)]
struct Queue {
    transfers: VecDeque<Transfer>,
    later: VecDeque<Pending>,
    /// The buffers of the staged transfers.
    staging: VecDeque<Memory>,
    buffers: Pool,
    prepared: Option<Memory>,
}

impl Queue {
    #[inline]
    fn prepare(&mut self, len: usize) -> Result<*mut u8> {
        if let Some(unused) = self.prepared.take() {
            self.buffers.give(unused);
        }
        let buffer = self.buffers.take(PREFIX + len).or_else(Memory::heap)?;
        Ok(self.prepared.insert(buffer).start().wrapping_add(PREFIX))
    }

    #[inline(always)]
    fn start(
        &mut self,
        in_place: Option<*mut u8>,
        len: usize,
        split: usize,
        announced: bool,
        post: impl Fn(*mut u8, usize) -> Result<Pending>,
    ) -> Result<()> {
        let data = in_place.unwrap_or_else(|| {
            let buffer = self.prepared.take().expect("a message is prepared before it starts");
            let data = buffer.start().wrapping_add(PREFIX);
            self.staging.push_back(buffer);
            data
        });
        let mut transfer = Transfer { data, staged: in_place.is_none(), request: None, later: 0, moved: 0 };
        let posted = if len < split && !announced {
            post(data, len).map(|request| transfer.request = Some(request))
        } else {
            // The last piece is never full, so the receiver can tell where a message of the wrong length ends.
            let pieces = (0..=len).step_by(split).map(|at| (data.wrapping_add(at), split.min(len - at)));
            let announcement = announced.then(|| (data.wrapping_sub(PREFIX), size_of::<Announcement>()));
            announcement.into_iter().chain(pieces).try_for_each(|(data, len)| {
                post(data, len).map(|request| match transfer.request {
                    None => transfer.request = Some(request),
                    Some(_) => {
                        self.later.push_back(request);
                        transfer.later += 1;
                    }
                })
            })
        };
        self.transfers.push_back(transfer);
        posted
    }

    /// The oldest message, if it is complete.
    #[inline(always)]
    fn oldest(
        &mut self,
        split: usize,
        test: impl Fn(&mut Pending) -> Result<Option<usize>>,
    ) -> Result<Option<&Transfer>> {
        let Some(transfer) = self.transfers.front_mut() else { return Ok(None) };
        while let Some(request) = &mut transfer.request {
            let Some(outcome) = test(request).transpose() else { return Ok(None) };
            transfer.request = None;
            if transfer.later > 0 {
                if outcome.as_ref().is_ok_and(|&moved| moved < split) {
                    self.later.drain(..std::mem::take(&mut transfer.later)).for_each(Pending::cancel);
                } else {
                    (transfer.request, transfer.later) = (self.later.pop_front(), transfer.later - 1);
                }
            }
            transfer.moved += outcome?;
        }
        Ok(Some(transfer))
    }

    #[inline(always)]
    fn retire_oldest(&mut self) {
        if self.transfers.pop_front().is_some_and(|transfer| transfer.staged) {
            self.staging.pop_front().into_iter().for_each(|buffer| self.buffers.give(buffer));
        }
    }

    fn is_quiet(&self) -> bool {
        self.transfers.iter().all(|transfer| transfer.request.is_none())
    }

    fn bytes(&self) -> usize {
        self.buffers.bytes() + self.staging.iter().map(Memory::len).sum::<usize>()
    }
}

/// It must not be dropped before it [`is_quiet`](Self::is_quiet) or MPI has ended.
pub struct Wire {
    comm: Rc<Comm>,
    rank: usize,
    tag: u16,
    split: usize,
    sends: Queue,
    receives: Queue,
    delivered: u64,
    /// The signature of an announced message whose receive has been posted.
    announced: Option<u32>,
}

impl Wire {
    pub fn new(comm: Rc<Comm>, rank: usize, tag: u16, split: usize) -> Self {
        Self {
            comm,
            rank,
            tag,
            split,
            sends: Queue::default(),
            receives: Queue::default(),
            delivered: 0,
            announced: None,
        }
    }

    pub fn is_one_piece(&self, len: usize) -> bool {
        len < self.split
    }

    pub fn prepare_send(&mut self, len: usize) -> Result<*mut u8> {
        self.sends.prepare(len)
    }

    pub fn prepare_receive(&mut self, len: usize) -> Result<()> {
        self.receives.prepare(len).map(drop)
    }

    /// Sends `in_place`, or else the prepared buffer. Returns how many messages have now been sent.
    ///
    /// # Safety
    /// `in_place` must stay valid for `len` bytes until the message is delivered.
    pub unsafe fn send(&mut self, in_place: Option<*mut u8>, len: usize) -> Result<u64> {
        self.sends.start(in_place, len, self.split, false, |data, len| {
            self.comm.send(data, len, self.rank, self.tag)
        })?;
        Ok(self.delivered + self.sends.transfers.len() as u64)
    }

    /// Posts the receive of at most `len` bytes into `in_place`, or else the prepared buffer.
    ///
    /// # Safety
    /// `in_place` must stay valid for `len` bytes until the message has been received.
    pub unsafe fn expect(&mut self, in_place: Option<*mut u8>, len: usize) -> Result<()> {
        self.receives.start(in_place, len, self.split, false, |data, len| {
            self.comm.receive(data, len, self.rank, self.tag)
        })
    }

    /// Sends the prepared buffer to a receiver that does not know its length. Nobody waits for that.
    pub fn send_announced(&mut self, len: usize, signature: u32) -> Result<()> {
        let staging = self.sends.prepared.as_ref().expect("a message is prepared before it starts");
        // SAFETY: the buffer is aligned, and its prefix has room.
        unsafe { staging.start().cast::<Announcement>().write([len, signature as usize]) };
        // SAFETY: the queue keeps the buffer until the requests are done.
        self.sends.start(None, len, self.split, true, |data, len| unsafe {
            self.comm.send(data, len, self.rank, self.tag)
        })?;
        // The last two may or may not have arrived. Asking would make the number of buffers depend on timing.
        self.has_delivered((self.delivered + self.sends.transfers.len() as u64).saturating_sub(2)).map(drop)
    }

    /// Receives what [`Self::send_announced`] sent. The receive always fits, which matters because Open MPI
    /// writes past one that is too short.
    pub fn receive_announced(&mut self) -> Result<Option<Message>> {
        if self.announced.is_none() {
            if self.receives.transfers.is_empty() {
                self.expect_staged(size_of::<Announcement>(), usize::MAX)?;
            }
            let Some(transfer) = self.receives.oldest(0, Pending::received)? else { return Ok(None) };
            // SAFETY: the buffer is aligned, and the announcement has arrived in it.
            let [len, signature] = unsafe { transfer.data.cast::<Announcement>().read() };
            self.receives.retire_oldest();
            self.expect_staged(len, self.split)?;
            self.announced = Some(signature as u32);
        }
        Ok(self.receive()?.map(|message| Message { signature: self.announced, ..message }))
    }

    fn expect_staged(&mut self, len: usize, split: usize) -> Result<()> {
        self.receives.prepare(len)?;
        // SAFETY: the queue keeps the buffer until the requests are done.
        self.receives.start(None, len, split, false, |data, len| unsafe {
            self.comm.receive(data, len, self.rank, self.tag)
        })
    }

    /// Whether the first `count` messages have left their buffers.
    pub fn has_delivered(&mut self, count: u64) -> Result<bool> {
        while self.delivered < count
            && self.sends.oldest(0, |send| Ok(send.is_done()?.then_some(0)))?.is_some()
        {
            self.sends.retire_oldest();
            self.delivered += 1;
        }
        Ok(self.delivered >= count)
    }

    #[inline(always)]
    pub fn receive(&mut self) -> Result<Option<Message>> {
        match self.receives.oldest(self.split, Pending::received) {
            Ok(oldest) => Ok(oldest.map(|transfer| Message {
                data: transfer.data,
                len: transfer.moved,
                signature: None,
                in_place: !transfer.staged,
            })),
            Err(error) => {
                if self.receives.transfers.front().is_some_and(|transfer| transfer.request.is_none()) {
                    self.receives.retire_oldest();
                }
                Err(error)
            }
        }
    }

    #[inline(always)]
    pub fn finish_reading(&mut self) {
        self.announced = None;
        self.receives.retire_oldest();
    }

    /// Whether MPI is done with every buffer.
    pub fn is_quiet(&mut self) -> bool {
        if !self.sends.transfers.is_empty() {
            // Nobody waits for these sends any more, so nobody is left to hear of a failure.
            let _ = self.has_delivered(u64::MAX);
        }
        self.sends.is_quiet() && self.receives.is_quiet()
    }

    /// Leaves what is still in flight to MPI. The buffers must then be kept until MPI has ended.
    pub fn let_go(&mut self) {
        for queue in [&mut self.sends, &mut self.receives] {
            let first = |transfer: &mut Transfer| {
                transfer.later = 0;
                transfer.request.take()
            };
            queue
                .transfers
                .iter_mut()
                .filter_map(first)
                .chain(queue.later.drain(..))
                .for_each(Pending::let_go);
        }
    }

    pub fn pools(&mut self) -> [&mut Pool; 2] {
        [&mut self.sends.buffers, &mut self.receives.buffers]
    }

    pub fn staging_bytes(&self) -> usize {
        self.sends.bytes() + self.receives.bytes()
    }
}
