//! Updating the ghosts of unstructured data, and sending them back.

use crate::diagnosis::Statistics;
use crate::element::{Element, Op, Value};
use crate::error::{ensure, Result};
use crate::exchange::{Array, Call, Channel, Request, Signature, Waiting};
use crate::plan::{KeptPlan, Run};
use std::cell::Cell;
use std::marker::PhantomData;

/// Which owned elements fill which ghosts. It serves any number of arrays of any type.
pub struct Halo {
    pub(super) channel: Channel,
    pub(super) plan: KeptPlan,
    pub(super) owned_len: usize,
    pub(super) ghost_len: usize,
    pub(super) slots: Vec<usize>,
    pub(super) columns: Vec<usize>,
}

/// One array and its ghosts, borrowed for an exchange.
#[derive(Clone, Copy)]
pub struct HaloArray<'a> {
    pub(crate) owned: (*mut u8, usize),
    pub(crate) ghosts: (*mut u8, usize),
    pub(crate) element: Element,
    /// The two share memory.
    pub(crate) overlaps: bool,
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

    /// Arrays that stay usable during [`Halo::overlap`]. They may overlap, or be the same: what is sent is
    /// what they held at the begin.
    pub fn from_cells<T: Value>(owned: &'a [Cell<T>], ghosts: &'a [Cell<T>]) -> Self {
        let raw = |cells: &[Cell<T>]| (cells.as_ptr().cast_mut().cast(), cells.len());
        let [one, other] = [owned, ghosts].map(<[_]>::as_ptr_range);
        let overlaps = one.start < other.end && other.start < one.end;
        Self {
            owned: raw(owned),
            ghosts: raw(ghosts),
            element: Element::of::<T>(),
            overlaps,
            borrow: PhantomData,
        }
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

    /// The ghost of each required index. It is empty for a halo that was made from lists or columns.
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
        unsafe { self.start(arrays.iter().map(|&array| Ok(array)), None, Waiting::AtOnce) }?.wait()
    }

    /// The same while `work` runs, which may use everything but the ghosts.
    pub fn overlap<T>(&self, arrays: &[HaloArray], work: impl FnOnce() -> T) -> Result<T> {
        // SAFETY: as above.
        unsafe { self.start(arrays.iter().map(|&array| Ok(array)), None, Waiting::Later) }?.after(work)
    }

    /// Fills the `ghosts` of one array, and meanwhile lends its `owned` elements to `work`, which may use any threads.
    /// What is sent is what they held before.
    pub fn overlap_owned<T: Value, R>(
        &self,
        owned: &mut [T],
        ghosts: &mut [T],
        work: impl FnOnce(&mut [T]) -> R + Send,
    ) -> Result<R> {
        // SAFETY: the begin checks both and has read the first when it returns. The ghosts stay borrowed.
        let request =
            unsafe { self.start([Ok(HaloArray::new(owned, ghosts))].into_iter(), None, Waiting::Later) }?;
        request.after_undisturbed(|| work(owned))
    }

    /// Combines every ghost into its owner, in ascending order of the ghosts' ranks.
    pub fn exchange_reverse(&self, op: Op, arrays: &[HaloArray]) -> Result<()> {
        // SAFETY: as above.
        unsafe { self.start(arrays.iter().map(|&array| Ok(array)), Some(op), Waiting::AtOnce) }?.wait()
    }

    /// Begins an exchange or, with `op`, its reverse.
    ///
    /// # Safety
    /// The side that is written must last as long as the request, which must be waited for as `waiting` says.
    /// So must the other if that is at once.
    #[inline]
    pub(crate) unsafe fn start<'a>(
        &self,
        arrays: impl Iterator<Item = Result<HaloArray<'a>>>,
        op: Option<Op>,
        waiting: Waiting,
    ) -> Result<Request> {
        let operation = if op.is_some() { "reverse" } else { "exchange" };
        let call = Call { backward: op.is_some(), op, ..Call::forward(operation, waiting) };
        let is_typed = self.channel.context().checks();
        self.channel.request(call, |operands| {
            let mut signature = Signature::new(op.map_or(0, |op| 1 + op as u8));
            for array in arrays {
                let HaloArray { owned, ghosts, element, overlaps, .. } = array?;
                ensure!(
                    owned.1 >= self.owned_len,
                    Argument,
                    "an array has {} owned elements, expected {}",
                    owned.1,
                    self.owned_len
                );
                ensure!(
                    ghosts.1 >= self.ghost_len,
                    Argument,
                    "an array has room for {} ghosts, expected {}",
                    ghosts.1,
                    self.ghost_len
                );
                op.map_or(Ok(()), |op| op.check(element.scalar()))?;
                operands.add(&self.plan, [Array::lent(owned.0, element), Array::lent(ghosts.0, element)])?;
                operands.may_overlap |= overlaps;
                signature.add_elements(element, is_typed);
            }
            operands.signature = signature;
            Ok(())
        })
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

pub(super) fn describe(signature: Signature) -> String {
    let operations = ["an exchange", "a reverse sum", "a reverse minimum", "a reverse maximum"];
    let operation = operations.get(usize::from(signature.operation())).unwrap_or(&"unknown");
    format!("{operation} of {}", signature.list_elements())
}
