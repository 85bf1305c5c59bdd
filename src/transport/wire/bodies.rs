//! The bodies between two ranks, of all objects.
//!
//! Bodies fall into classes by their length. Each class has a tag, and a receive that is posted ahead has room
//! for any body of its class, whichever object's it turns out to be. Both ranks count a class's pieces, so a
//! head can say which receive has its body.

use super::{Piece, Site};
use crate::error::Result;
use crate::reuse::{Clock, Pool};
use crate::size;
use crate::transport::link::Link;
use crate::transport::{tags, Memory, Remains};
use std::collections::VecDeque;
use std::ops::Range;

/// Each class has four times the room of the one before. The last has the longest piece that settings allow.
const CLASSES: usize = (tags::BODIES.end - tags::BODIES.start) as usize;
const LEAST_ROOM: usize = (1 << 30) >> (2 * (CLASSES - 1));

/// The class of a body, and how many pieces it has.
#[derive(Clone, Copy)]
pub struct Body {
    class: usize,
    pub pieces: u64,
    len: usize,
    piece: usize,
}

impl Body {
    pub fn of(len: usize, piece: usize) -> Self {
        let class = (0..CLASSES - 1).take_while(|class| LEAST_ROOM << (2 * class) < len.min(piece)).count();
        Self { class, pieces: len.div_ceil(piece) as u64, len, piece }
    }

    /// Where each piece starts, and its length.
    pub fn each_piece(self) -> impl ExactSizeIterator<Item = (usize, usize)> {
        (0..self.len).step_by(self.piece).map(move |at| (at, self.piece.min(self.len - at)))
    }

    pub fn tag(self) -> u16 {
        tags::BODIES.start + self.class as u16
    }
}

#[derive(Default)]
struct Class {
    sent: u64,
    posted: u64,
    /// The receives from here on have not been passed by any head.
    first_free: u64,
    /// The pieces that turns expect, whose heads have not arrived.
    promised: u64,
    /// The receives that no head has claimed, with their numbers.
    unclaimed: VecDeque<(u64, Piece)>,
    /// Pieces that nobody wants, and that there was no memory to receive yet.
    unwanted: Vec<Range<u64>>,
}

#[derive(Default)]
pub struct Bodies {
    classes: [Class; CLASSES],
    discarded: Vec<Piece>,
    pub buffers: Buffers,
}

/// They are the link's, because one object's body may arrive in a receive that another has posted.
#[derive(Default)]
pub struct Buffers {
    pub idle: Pool<Memory>,
    clock: Clock,
}

impl Buffers {
    pub fn take(&mut self, len: usize, link: &Link) -> Result<Memory> {
        self.age();
        link.stock.private(&mut self.idle, len)
    }

    /// Counts a buffer, or a period of some object's exchanges.
    pub fn age(&mut self) {
        if self.clock.ends_period() {
            self.idle.end_period();
        }
    }
}

impl Bodies {
    /// The number of the first piece of a body that is about to be sent. All its pieces must follow.
    pub fn number(&mut self, body: Body) -> u64 {
        let sent = &mut self.classes[body.class].sent;
        std::mem::replace(sent, *sent + body.pieces)
    }

    fn post_up_to(&mut self, end: u64, body: Body, link: &Link) -> Result<()> {
        let (class, room) = (&mut self.classes[body.class], link.split.min(LEAST_ROOM << (2 * body.class)));
        while class.posted < end {
            class.unclaimed.try_reserve(1).map_err(|_| size::out_of_memory("a message", body.len))?;
            size::reserve("a message", &mut self.discarded, 1)?;
            let buffer = self.buffers.take(room, link)?;
            // SAFETY: the piece keeps the buffer until its request is done.
            let request = unsafe { link.comm.receive(buffer.start(), room, link.rank, body.tag()) }?;
            let piece = Piece { request: Some(request), buffer: Some(buffer) };
            class.unwanted.retain(|numbers| numbers.end > class.posted);
            match class.unwanted.iter().any(|numbers| numbers.contains(&class.posted)) {
                true => self.discarded.push(piece),
                false => class.unclaimed.push_back((class.posted, piece)),
            }
            class.posted += 1;
        }
        Ok(())
    }

    /// Posts the receives for one more body, unless some are to spare. Returns how many have been posted.
    pub fn foresee(&mut self, body: Body, link: &Link) -> Result<u64> {
        let class = &self.classes[body.class];
        self.post_up_to(class.first_free + class.promised + body.pieces, body, link)?;
        Ok(self.classes[body.class].posted)
    }

    /// A turn that foresaw a body has begun.
    pub fn promise(&mut self, body: Body) {
        self.classes[body.class].promised += body.pieces;
    }

    /// Its head has arrived, or never will.
    pub fn release(&mut self, body: Body) {
        self.classes[body.class].promised -= body.pieces;
    }

    /// Moves the receives of the body that starts at piece `first` to `list`, which has room for them. If they
    /// have yet to be posted, they go to `target` where there is one.
    ///
    /// # Safety
    /// `target` must stay valid for the body until the requests are done.
    pub unsafe fn claim(
        &mut self,
        (body, first): (Body, u64),
        target: Option<Site>,
        list: &mut Vec<Piece>,
        link: &Link,
    ) -> Result<()> {
        let target = target.filter(|site| site.suits(body.piece) && first >= self.classes[body.class].posted);
        let end = first + body.pieces;
        self.post_up_to(if target.is_some() { first } else { end }, body, link)?;
        let class = &mut self.classes[body.class];
        class.first_free = class.first_free.max(end);
        let Some(target) = target else {
            list.extend(class.take(first..end));
            return Ok(());
        };
        for (at, len) in body.each_piece() {
            let request = link.comm.receive(target.at(at), len, link.rank, body.tag())?;
            list.push(Piece { request: Some(request), buffer: None });
            class.posted += 1;
        }
        Ok(())
    }

    /// Takes a body that nobody wants: now if there is memory for it, and otherwise ahead of the next.
    #[cold]
    pub fn discard(&mut self, (body, first): (Body, u64), link: &Link) {
        let (class, end) = (&mut self.classes[body.class], first + body.pieces);
        class.first_free = class.first_free.max(end);
        class.unwanted.push(first..end);
        self.discarded.extend(class.take(first..end));
        let _ = self.post_up_to(end, body, link);
        self.collect_discarded();
    }

    pub fn collect_discarded(&mut self) {
        self.discarded.retain_mut(|piece| !piece.is_done().unwrap_or(true));
    }

    pub fn leave_to(self, remains: &mut Remains) {
        let unclaimed = self.classes.into_iter().flat_map(|class| class.unclaimed).map(|(_, piece)| piece);
        for Piece { request, buffer } in unclaimed.chain(self.discarded) {
            remains.add_receives(request, std::sync::Arc::new(buffer));
        }
    }
}

impl Class {
    fn take(&mut self, numbers: Range<u64>) -> impl Iterator<Item = Piece> + '_ {
        let [start, end] =
            [numbers.start, numbers.end].map(|bound| self.unclaimed.partition_point(|piece| piece.0 < bound));
        self.unclaimed.drain(start..end).map(|(_, piece)| piece)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_has_room_for_its_pieces_and_less_than_four_times_that() {
        for split in [1, 1000, LEAST_ROOM, LEAST_ROOM + 1, 1 << 30] {
            for len in (0..34).flat_map(|bits| [(1 << bits) - 1, 1 << bits, (1 << bits) + 1]) {
                let (body, longest) = (Body::of(len, split), len.min(split));
                let room = LEAST_ROOM << (2 * body.class);
                assert!(longest <= room && (body.class == 0 || room < 4 * longest), "{len} in {split}");
                assert!(tags::BODIES.contains(&body.tag()));
                assert_eq!(body.pieces as usize, body.each_piece().len());
            }
        }
    }
}
