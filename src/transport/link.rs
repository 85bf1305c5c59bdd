//! One object's messages to and from one other rank, in order, by the best way that there is.

use super::mpi::Comm;
use super::pool::Pool;
use super::shared::{Arrival, Mailbox, Root};
use super::wire::Wire;
use crate::error::Result;
use std::rc::Rc;

/// A received message. Its bytes stay in place until [`Link::finish_reading`].
#[derive(Clone, Copy)]
pub struct Message {
    pub data: *const u8,
    pub len: usize,
    /// MPI messages carry one only if they are announced.
    pub signature: Option<u32>,
    /// It has landed where the receiver wanted it.
    pub in_place: bool,
}

/// What all links of one object have in common.
pub struct Route {
    pub comm: Rc<Comm>,
    pub tag: u16,
    pub split: usize,
    pub root: Option<Root>,
    /// Ranks may disagree about lengths, so MPI messages say how long they are, as a mailbox's overflow does.
    pub announces: bool,
}

impl Route {
    /// Whether MPI can send to `rank`, and receive from it, in the arrays themselves.
    pub fn is_in_place(&self, rank: usize) -> bool {
        !self.announces && !self.root.as_ref().is_some_and(|root| root.reaches(rank))
    }
}

pub struct Link {
    rank: usize,
    mailbox: Option<Mailbox>,
    wire: Wire,
    /// Every message goes by MPI, into a receive that was posted at the begin.
    foreseen: bool,
    used_since_trim: bool,
}

impl Link {
    pub fn open(route: &Route, rank: usize) -> Result<Self> {
        let mailbox = route.root.as_ref().map(|root| root.mailbox(rank)).transpose()?.flatten();
        let wire = Wire::new(route.comm.clone(), rank, route.tag, route.split);
        Ok(Self { rank, mailbox, wire, foreseen: route.is_in_place(rank), used_since_trim: true })
    }

    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The mailbox, which both ends have or lack alike.
    #[inline]
    pub fn mailbox(&self) -> Option<&Mailbox> {
        self.mailbox.as_ref()
    }

    #[inline]
    pub fn is_in_place(&self) -> bool {
        self.foreseen
    }

    /// Whether the next message from this side goes through shared memory.
    #[inline]
    pub fn sends_shared(&self) -> bool {
        self.mailbox.as_ref().is_some_and(Mailbox::sends)
    }

    /// Whether a message may be shorter than the `len` bytes that its receiver expects. Receives that were
    /// posted for its further pieces would take the next message instead.
    pub fn may_shorten(&self, len: usize) -> bool {
        !self.foreseen || self.wire.is_one_piece(len)
    }

    /// Where to write the next message. Nothing is lost if it is never sent.
    #[inline(always)]
    pub fn prepare_send(&mut self, len: usize) -> Result<*mut u8> {
        match self.mailbox.as_mut().and_then(|mailbox| mailbox.prepare(len)) {
            Some(place) => Ok(place),
            None => self.wire.prepare_send(len),
        }
    }

    /// Finds room for a message that cannot be received in place.
    #[inline]
    pub fn prepare_receive(&mut self, len: usize) -> Result<()> {
        if self.foreseen {
            self.wire.prepare_receive(len)
        } else {
            Ok(())
        }
    }

    /// Announces a message, so that MPI can take it without this rank's help.
    ///
    /// # Safety
    /// `in_place` must stay valid for `len` bytes until the message has been received.
    #[inline(always)]
    pub unsafe fn expect(&mut self, in_place: Option<*mut u8>, len: usize) -> Result<()> {
        if self.foreseen {
            self.wire.expect(in_place, len)
        } else {
            Ok(())
        }
    }

    /// Sends the prepared message or, on a link that [is in place](Self::is_in_place), `in_place`. Returns what to pass to
    /// [`Self::has_delivered`]. An announced message is not waited for, since its receiver cannot foresee it.
    ///
    /// # Safety
    /// `in_place` must stay valid for `len` bytes until the message is delivered.
    #[inline(always)]
    pub unsafe fn send(&mut self, in_place: Option<*mut u8>, len: usize, signature: u32) -> Result<u64> {
        self.used_since_trim = true;
        match &mut self.mailbox {
            Some(mailbox) if mailbox.sends() => mailbox.send(len, signature),
            _ if self.foreseen => return self.wire.send(in_place, len),
            _ => self.wire.send_announced(len, signature)?,
        }
        Ok(0)
    }

    /// Sends `parts` as one message that is not waited for.
    #[inline]
    pub fn send_copy(&mut self, parts: [&[u8]; 2]) -> Result<()> {
        let len = parts[0].len() + parts[1].len();
        let place = self.prepare_send(len)?;
        // SAFETY: the place has room for both parts, and belongs to the link.
        unsafe {
            place.copy_from_nonoverlapping(parts[0].as_ptr(), parts[0].len());
            place.add(parts[0].len()).copy_from_nonoverlapping(parts[1].as_ptr(), parts[1].len());
            self.send(None, len, 0).map(drop)
        }
    }

    #[inline(always)]
    pub fn has_delivered(&mut self, count: u64) -> Result<bool> {
        Ok(count == 0 || self.wire.has_delivered(count)?)
    }

    /// The next message, if it has arrived.
    #[inline(always)]
    pub fn receive(&mut self) -> Result<Option<Message>> {
        if let Some(mailbox) = &mut self.mailbox {
            match mailbox.receive()? {
                Arrival::Nothing => return Ok(None),
                Arrival::Message(message) => return Ok(Some(message)),
                Arrival::Ended => {}
            }
        }
        if self.foreseen {
            self.wire.receive()
        } else {
            self.wire.receive_announced()
        }
    }

    #[inline(always)]
    pub fn finish_reading(&mut self) -> Result<()> {
        if let Some(mailbox) = &mut self.mailbox {
            if mailbox.finish_reading()? {
                return Ok(());
            }
        }
        self.wire.finish_reading();
        Ok(())
    }

    /// Whether the other rank has destroyed the object and has nothing more under way to this one.
    pub fn is_deserted(&mut self) -> bool {
        let is_deserted =
            |mailbox: &mut Mailbox| mailbox.is_closed() && matches!(mailbox.receive(), Ok(Arrival::Nothing));
        self.mailbox.as_mut().is_some_and(is_deserted)
    }

    /// Frees the buffers that recent messages have not needed. Tells whether the link is worth keeping.
    pub fn trim(&mut self) -> bool {
        let used = std::mem::take(&mut self.used_since_trim);
        let quiet = self.wire.is_quiet();
        self.wire.pools().into_iter().for_each(Pool::trim);
        if let Some(mailbox) = &mut self.mailbox {
            mailbox.trim(!used);
        }
        used || !quiet || self.mailbox.is_some()
    }

    /// Frees every buffer that is not in use.
    pub fn shrink(&mut self) {
        self.wire.pools().into_iter().for_each(Pool::clear);
        self.mailbox.iter_mut().for_each(Mailbox::shrink);
    }

    /// Whether MPI is done with every buffer. Until then the link must not be dropped.
    pub fn is_quiet(&mut self) -> bool {
        self.wire.is_quiet()
    }

    /// Leaves what is in flight to MPI, which is about to end.
    pub fn let_go(&mut self) {
        self.wire.let_go();
    }

    pub fn staging_bytes(&self) -> usize {
        self.wire.staging_bytes() + self.mailbox.as_ref().map_or(0, Mailbox::staging_bytes)
    }
}
