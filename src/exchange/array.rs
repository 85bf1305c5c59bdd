//! Where elements lie, and who keeps them alive.

use super::{Context, Terms};
use crate::element::Element;
use crate::error::Result;
use crate::kernels::coordinates::Coordinates;
use crate::size;
use crate::transport::shared::Address;
use crate::transport::Memory;
use std::rc::Rc;
use std::sync::Arc;

pub struct Array {
    pub(super) start: *mut u8,
    pub(super) element: Element,
    pub(super) place: Place,
    pub(super) keeper: Keeper,
    /// Its elements are positions, which lie so and are shifted in images.
    pub(super) coordinates: Option<Rc<Coordinates>>,
}

#[derive(Clone, Copy)]
pub(super) enum Place {
    Private,
    /// The node's other ranks find it here, and have theirs in shared memory too.
    Shared(Address),
    /// On this one of the call's devices. The host cannot touch it.
    Device(u8),
    /// It stands for that device's packed buffer, and starts at the host's copy of that.
    Packed(u8),
}

pub(super) enum Keeper {
    /// It may be gone once the exchange is given up, so it is only touched inside halox calls.
    Caller,
    Halox(Rc<Allocation>),
}

impl Array {
    /// An array of the caller's. The engine finds out whether it lies on a device.
    #[inline]
    pub fn lent(start: *const u8, element: Element) -> Self {
        Self {
            start: start.cast_mut(),
            element,
            place: Place::Private,
            keeper: Keeper::Caller,
            coordinates: None,
        }
    }

    pub(super) fn is_lent(&self) -> bool {
        matches!(self.keeper, Keeper::Caller)
    }

    pub(super) fn device(&self) -> Option<usize> {
        match self.place {
            Place::Device(device) => Some(device.into()),
            _ => None,
        }
    }

    /// The caller's positions. A plan must select them one by one, or as images.
    #[inline]
    pub fn of_positions(coordinates: &Rc<Coordinates>) -> Self {
        Self {
            coordinates: Some(coordinates.clone()),
            ..Self::lent(coordinates.axes[0], coordinates.element())
        }
    }

    /// The array that starts `offset` bytes into an allocation.
    #[inline]
    pub fn allocated(allocation: &Rc<Allocation>, offset: usize, element: Element) -> Self {
        let place =
            allocation.address.map_or(Place::Private, |start| Place::Shared(start + offset as Address));
        let start = allocation.start.wrapping_add(offset);
        Self { start, element, place, keeper: Keeper::Halox(allocation.clone()), coordinates: None }
    }
}

/// Zeroed memory for arrays, which exchanges in flight keep alive.
pub struct Allocation {
    start: *mut u8,
    /// Only if every rank that wanted shared memory has it.
    address: Option<Address>,
    pub(super) memory: Arc<Memory>,
}

impl Allocation {
    /// One rank's share of a collective allocation: `count` arrays of `bytes` bytes, shared if that is `wanted`
    /// and possible. The vote tells whether every rank got its wish.
    pub fn reserve(
        context: &Context,
        what: &str,
        (count, bytes): (usize, usize),
        wanted: bool,
        terms: &mut Terms,
    ) -> Result<Memory> {
        let (total, workers) = (size::product(what, &[count, bytes])?, context.workers());
        // SAFETY: it only gets new blocks of that length.
        let touch = |start| unsafe { workers.first_touch(start, total, bytes) };
        let shared = context.node().filter(|_| wanted).map(|node| Memory::shared_array(node, total, touch));
        terms.vote(shared.as_ref().is_none_or(Option::is_some));
        // A huge page would lie near only one of the threads that use it.
        let private = if workers.would_split(bytes) { Memory::heap } else { Memory::huge };
        shared.flatten().map_or_else(|| private(what, total).inspect(|memory| touch(memory.start())), Ok)
    }

    pub fn new(memory: Arc<Memory>, vote_was_unanimous: bool) -> Rc<Self> {
        Rc::new(Self {
            start: memory.start(),
            address: memory.address().filter(|_| vote_was_unanimous),
            memory,
        })
    }

    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.start
    }

    pub fn len(&self) -> usize {
        self.memory.len()
    }

    /// Whether the ranks of `context` can make sense of its address.
    pub fn suits(&self, context: &Context) -> bool {
        self.memory.node().is_none_or(|node| context.node().is_some_and(|ours| Arc::ptr_eq(node, ours)))
    }
}
