//! Updating the ghosts of unstructured data, and sending them back.

use crate::diagnosis::Statistics;
use crate::element::{Element, Op, Value};
use crate::error::{ensure, Result};
use crate::exchange::{Call, Channel, Part, Request, Storage};
use crate::plan::{Plan, Run};
use std::cell::Cell;
use std::marker::PhantomData;
use std::rc::Rc;

/// Which owned elements fill which ghosts. It serves any number of arrays of any type.
pub struct Halo {
    pub(super) channel: Channel,
    pub(super) plan: Rc<Plan>,
    pub(super) owned_len: usize,
    pub(super) ghost_len: usize,
    pub(super) slots: Vec<usize>,
}

/// One array and its ghosts, borrowed for an exchange.
#[derive(Clone, Copy)]
pub struct HaloArray<'a> {
    pub(crate) owned: (*mut u8, usize),
    pub(crate) ghosts: (*mut u8, usize),
    pub(crate) element: Element,
    pub(crate) borrow: PhantomData<&'a Cell<u8>>,
}

impl<'a> HaloArray<'a> {
    /// For ghosts that follow the owned elements, split the slice first.
    pub fn new<T: Value>(owned: &'a mut [T], ghosts: &'a mut [T]) -> Self {
        Self::from_cells(
            Cell::from_mut(owned).as_slice_of_cells(),
            Cell::from_mut(ghosts).as_slice_of_cells(),
        )
    }

    /// Arrays that stay usable during [`Halo::overlap`].
    pub fn from_cells<T: Value>(owned: &'a [Cell<T>], ghosts: &'a [Cell<T>]) -> Self {
        let raw = |cells: &[Cell<T>]| (cells.as_ptr().cast_mut().cast(), cells.len());
        Self { owned: raw(owned), ghosts: raw(ghosts), element: Element::of::<T>(), borrow: PhantomData }
    }
}

impl Halo {
    /// The number of owned elements in an array.
    pub fn owned_len(&self) -> usize {
        self.owned_len
    }

    /// The number of ghosts.
    pub fn ghost_len(&self) -> usize {
        self.ghost_len
    }

    /// The ghost of each required index. It is empty for a halo that was made from lists.
    pub fn slots(&self) -> &[usize] {
        &self.slots
    }

    /// The owned elements that are sent, in ascending order of the rank that gets them.
    pub fn provided(&self) -> impl Iterator<Item = usize> + '_ {
        self.plan.peers.iter().flat_map(|peer| peer.send.each_run().flat_map(Run::range))
    }

    /// Fills the ghosts of all `arrays`, with one message per neighbour. The neighbours make the same call.
    pub fn exchange(&self, arrays: &[HaloArray]) -> Result<()> {
        // SAFETY: the arrays are borrowed until the request is over.
        unsafe { self.start(arrays.iter().map(|&array| Ok(array)), None, false) }?.wait()
    }

    /// The same while `work` runs, which may use everything but the ghosts.
    pub fn overlap<T>(&self, arrays: &[HaloArray], work: impl FnOnce() -> T) -> Result<T> {
        // SAFETY: as above.
        unsafe { self.start(arrays.iter().map(|&array| Ok(array)), None, false) }?.after(work)
    }

    /// Combines every ghost into its owner, in ascending order of the ghosts' ranks.
    pub fn exchange_reverse(&self, op: Op, arrays: &[HaloArray]) -> Result<()> {
        // SAFETY: as above.
        unsafe { self.start(arrays.iter().map(|&array| Ok(array)), Some(op), false) }?.wait()
    }

    /// Begins an exchange or, with `op`, its reverse.
    ///
    /// # Safety
    /// The side that is written must last as long as the request. With `blocking`, so must the other,
    /// and the caller must wait at once.
    #[inline]
    pub(crate) unsafe fn start<'a>(
        &self,
        arrays: impl Iterator<Item = Result<HaloArray<'a>>> + Clone,
        op: Option<Op>,
        blocking: bool,
    ) -> Result<Request> {
        let mut call = Call {
            backward: op.is_some(),
            op,
            ..Call::forward(if op.is_some() { "reverse" } else { "exchange" })
        };
        for array in arrays.clone() {
            let HaloArray { owned: (_, owned), ghosts: (_, ghosts), element, .. } = array?;
            ensure!(
                owned >= self.owned_len,
                Argument,
                "an array has {owned} owned elements, expected {}",
                self.owned_len
            );
            ensure!(
                ghosts >= self.ghost_len,
                Argument,
                "an array has room for {ghosts} ghosts, expected {}",
                self.ghost_len
            );
            op.map_or(Ok(()), |op| op.check(element.scalar()))?;
            call.sign(element.size());
        }
        let storage = if blocking { self.channel.blocking_storage() } else { Storage::Lent };
        let parts =
            arrays.flatten().map(|HaloArray { owned: (owned, _), ghosts: (ghosts, _), element, .. }| {
                let (source, target) = if call.backward { (ghosts, owned) } else { (owned, ghosts) };
                Part { plan: self.plan.clone(), source, target, element, storage: storage.clone() }
            });
        self.channel.request(call, parts)
    }

    /// Names the object in messages.
    pub fn set_name(&self, name: &str) {
        self.channel.set_name(name);
    }

    /// What the object has done so far.
    pub fn statistics(&self) -> Statistics {
        self.channel.statistics()
    }
}
