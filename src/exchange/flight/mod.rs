//! One exchange, from its begin until everything has arrived.

mod land;
mod launch;
mod prepare;

use super::stores::Stores;
use super::{Call, Codec, Part, Storage};
use crate::error::Error;
use crate::kernels::Workers;
use crate::plan::{Peer, Plan};
use crate::transport::shared::Mailbox;
use crate::transport::{Link, Memory};
use std::ops::Range;
use std::rc::Weak;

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

    #[inline(always)]
    fn mailbox(&self) -> &Mailbox {
        self.link.mailbox().expect("direct legs have a mailbox")
    }
}

/// One part's transfers with one rank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Piece {
    rank: usize,
    part: usize,
    peer: usize,
    /// In a direct copy.
    their_array: *mut u8,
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
    /// The plans would gain from a direct copy, should the arrays allow one.
    favours_direct: bool,
    /// The messages hold the addresses of the arrays.
    direct: bool,
    /// The lengths of the message that leaves and the one that arrives.
    message_lens: (usize, usize),
    staging: *mut u8,
    send_in_place: Option<*mut u8>,
    receive_in_place: Option<*mut u8>,
    /// Which of the link's messages is this leg's.
    turn: u64,
    /// The addresses have arrived, and are in the pieces.
    located: bool,
    received: bool,
    /// See [`Link::has_delivered`].
    delivery: u64,
}

impl Leg {
    fn is_open(&self) -> bool {
        !self.received || self.delivery > 0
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
    own_leg: Option<usize>,
    /// Sending takes less time than a message's journey, so the receives can be posted during that.
    is_short: bool,
    /// Some plan has fills or is staged, so there is work once everything has arrived.
    needs_finish: bool,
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
            own_leg: None,
            is_short: false,
            needs_finish: false,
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

    #[inline(always)]
    fn codec(&self, leg: &Leg) -> Option<(&dyn Codec, &Peer)> {
        let [Part { storage: Storage::Coded(codec), .. }] = &self.parts[..] else { return None };
        self.pieces(leg).next().map(|(_, peer)| (&**codec, peer))
    }

    fn is_plain_copy(&self) -> bool {
        !self.call.backward && self.call.op.is_none()
    }

    fn signature(&self, leg: &Leg) -> u32 {
        self.call.signature << 2 | u32::from(self.call.backward) << 1 | u32::from(leg.direct)
    }

    /// The ranks that the exchange still waits for.
    pub fn awaited(&self) -> impl Iterator<Item = usize> + '_ {
        self.legs.iter().filter(|leg| leg.is_open() && leg.neighbour.is_some()).map(|leg| leg.rank)
    }

    pub fn staging_bytes(&self) -> usize {
        self.loopback.as_ref().map_or(0, Memory::len)
    }
}
