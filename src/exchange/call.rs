//! What an object asks the engine to exchange, and how.

use super::{Array, Signature};
use crate::device::{Device, Staging};
use crate::element::{Element, Op};
use crate::error::Result;
use crate::plan::patches::Extras;
use crate::plan::{Edition, KeptPlan, Peer, Plan};
use crate::size;
use std::rc::Rc;

const WHAT: &str = "the arrays of a call";

#[derive(Clone, Copy)]
pub struct Call {
    /// For error messages.
    pub operation: &'static str,
    /// Data flows from each plan's receive side to its send side.
    pub backward: bool,
    /// What arrives is combined with what is there, in ascending order of the sender's rank.
    pub op: Option<Op>,
    /// What the rank receives from itself is cleared once it has been sent, so that `op` starts afresh there.
    pub clears: bool,
    /// The caller must not change what is sent until the exchange has ended.
    pub holds_source: bool,
    /// A failure of this exchange says nothing about the object's later ones.
    pub object_survives: bool,
    pub waiting: Waiting,
}

/// When the caller waits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Waiting {
    /// Whenever it likes, or never.
    Later,
    /// Right after the begin: a blocking call.
    AtOnce,
}

impl Call {
    pub const fn forward(operation: &'static str, waiting: Waiting) -> Self {
        Self {
            operation,
            backward: false,
            op: None,
            clears: false,
            holds_source: false,
            object_survives: false,
            waiting,
        }
    }

    /// For the cells of a grid.
    pub const fn holding(operation: &'static str, waiting: Waiting) -> Self {
        Self { holds_source: true, ..Self::forward(operation, waiting) }
    }

    #[inline]
    pub(super) fn is_plain_copy(self) -> bool {
        !self.backward && self.op.is_none()
    }
}

/// Knows an array well enough to shorten its messages. Any rank may decline at any time, since the length
/// tells a shortened message from a plain one.
pub trait Codec {
    /// Writes what goes from array number `which` to `peer` in fewer bytes than the plain `message` has, and
    /// returns how many. Messages are aligned to 16 bytes.
    fn encode(&self, which: usize, peer: &Peer, message: &mut [u8]) -> Option<usize>;

    /// Fills what comes from `peer`.
    ///
    /// # Safety
    /// Nothing else may use the array meanwhile.
    unsafe fn decode(&self, which: usize, peer: &Peer, message: &[u8]) -> Result<()>;
}

/// The plans of a call and their arrays. All that goes to one rank travels as one message.
#[derive(Default)]
pub struct Operands {
    /// What the ranks must have chosen alike.
    pub signature: Signature,
    /// What is sent may overlap what is received, so all is packed before anything is written.
    pub may_overlap: bool,
    /// For a call of one array in private memory: its codec, and which of the codec's arrays it is.
    pub codec: Option<(Rc<dyn Codec>, usize)>,
    pub(super) plans: Vec<BoundPlan>,
    /// The packed buffer of each device follows the plans' own.
    pub(super) arrays: Vec<Array>,
    /// Those that any array lies on.
    pub(super) devices: Vec<Rc<Device>>,
    /// One for each, from the packing until the exchange is over or given up.
    pub(super) stagings: Vec<Staging>,
}

pub(super) struct BoundPlan {
    pub plan: Rc<Plan>,
    pub edition: Edition,
    /// Which of the call's arrays is the plan's number 0.
    pub first_array: usize,
}

impl Operands {
    /// Adds a plan, and the arrays that it speaks of. Those of one entry must have elements of one size.
    #[inline(always)]
    pub fn add<const N: usize>(&mut self, plan: &KeptPlan, arrays: [Array; N]) -> Result<()> {
        size::reserve(WHAT, &mut self.arrays, N)?;
        let (edition, first_array) = (plan.edition(), self.arrays.len());
        size::push(WHAT, &mut self.plans, BoundPlan { plan: plan.share(), edition, first_array })?;
        for array in arrays {
            self.arrays.push(array);
        }
        plan.extras.as_ref().map_or(Ok(()), |extras| self.add_extras(extras))
    }

    /// Adds a plan of patches with its arrays. It must be the call's only one.
    #[inline]
    pub fn add_many(&mut self, plan: &KeptPlan, arrays: impl Iterator<Item = Result<Array>>) -> Result<()> {
        for array in arrays {
            size::push(WHAT, &mut self.arrays, array?)?;
        }
        self.add(plan, [])?;
        self.plans[0].first_array = 0;
        Ok(())
    }

    fn add_extras(&mut self, extras: &Extras) -> Result<()> {
        assert!(self.arrays.len() >= extras.arrays, "a plan of patches has all its arrays");
        self.arrays.truncate(extras.arrays);
        let mut both = [extras.constants.as_ptr(), std::ptr::null()].into_iter();
        both.try_for_each(|start| size::push(WHAT, &mut self.arrays, Array::lent(start, Element::of::<u8>())))
    }

    #[inline]
    pub(super) fn is_patched(&self) -> bool {
        self.plans.first().is_some_and(|bound| bound.plan.extras.is_some())
    }

    /// Whether two arrays start at the same place.
    pub fn are_one(&self, one: usize, other: usize) -> bool {
        self.arrays[one].start == self.arrays[other].start
    }

    pub(super) fn only_lend(&self) -> bool {
        self.plans.iter().flat_map(|bound| &bound.plan.extras).any(|extras| extras.only_lends)
    }

    /// Which array stands for the packed buffer of a device.
    pub(super) fn packed(&self, device: usize) -> usize {
        self.arrays.len() - self.devices.len() + device
    }

    #[cold]
    pub(super) fn leave_devices(&mut self) {
        self.stagings.clear();
        self.devices.clear();
    }

    /// Lets go of everything, and keeps the lists' memory.
    #[inline]
    pub(super) fn clear(&mut self) {
        if !self.devices.is_empty() {
            self.leave_devices();
        }
        self.plans.clear();
        self.arrays.clear();
        (self.signature, self.may_overlap, self.codec) = (Signature::default(), false, None);
    }
}
