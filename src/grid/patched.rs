//! The exchanges that need patches: on tile lists, of parts, through slip walls, and those that flow back in new ways.
//! All arrays of such a call share one plan, since a seam can lead from one to another.

use super::exchange::{self, GridArray};
use super::field::Contents;
use super::{Field, Grid, GridExchange};
use crate::element::Op;
use crate::error::{ensure, Result};
use crate::exchange::{Call, Request, Signature, Waiting};
use crate::plan::grid::{Pattern, MAX_HALO};
use crate::plan::tiles::{self, Flow, Slot};
use crate::plan::{KeptPlan, Plan};
use crate::size;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

const WHAT: &str = "the plans of a grid";

/// A grid keeps so many. A further one takes the place of the newest.
const MOST_PLANS: usize = 64;

/// Ways from ghosts back to their points, besides [`GridExchange::Reverse`]. A `width` limits them as it does that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Backflow {
    /// Each ghost replaces the value of its point. It is refused if some point has two.
    Replace { width: Option<usize> },
    /// The exact transpose of [`GridExchange::Halo`]. Each ghost that an exchange writes is added to the point that it
    /// would come from, through walls and seams too, and becomes zero.
    Adjoint { width: Option<usize> },
}

/// One call, as the engine and its messages know it.
#[derive(Clone, Copy)]
pub(super) struct Motion {
    flow: Flow,
    width: Option<usize>,
    call: Call,
    operation: u8,
}

impl Motion {
    pub fn of(what: GridExchange, waiting: Waiting) -> Self {
        let (call, operation) = what.call(waiting);
        let (flow, op) = match what {
            GridExchange::Halo { .. } => (Flow::Fill, None),
            GridExchange::Reverse { op, .. } => (Flow::Reverse, Some(op)),
            GridExchange::SharedSum => (Flow::SharedSum, None),
            GridExchange::SharedCopy => (Flow::SharedCopy, None),
        };
        Self {
            flow,
            width: what.width(),
            call: Call { op, ..Call::holding(call.operation, waiting) },
            operation,
        }
    }

    fn back(what: Backflow, waiting: Waiting) -> Self {
        let (flow, width, name, op, operation) = match what {
            Backflow::Replace { width } => (Flow::Reverse, width, "reverse", None, exchange::REPLACE),
            Backflow::Adjoint { width } => {
                (Flow::Adjoint, width, "adjoint", Some(Op::Sum), exchange::ADJOINT)
            }
        };
        Self { flow, width, call: Call { op, ..Call::holding(name, waiting) }, operation }
    }

    fn op(self) -> Option<Op> {
        if self.flow == Flow::SharedSum {
            Some(Op::Sum)
        } else {
            self.call.op
        }
    }
}

struct Kept {
    flow: Flow,
    depth: usize,
    /// The number of each slot's field.
    fields: Vec<usize>,
    plan: KeptPlan,
}

pub(super) struct Plans {
    /// Some field needs patches.
    are_expected: Cell<bool>,
    kept: RefCell<Vec<Kept>>,
}

impl Plans {
    pub fn new(are_expected: bool) -> Self {
        Self { are_expected: Cell::new(are_expected), kept: RefCell::default() }
    }

    pub fn expect(&self, needs_patches: bool) {
        self.are_expected.set(self.are_expected.get() || needs_patches);
    }

    #[inline]
    pub fn are_expected(&self) -> bool {
        self.are_expected.get()
    }

    pub fn forget(&self, field: usize) {
        self.kept.borrow_mut().retain(|kept| !kept.fields.contains(&field));
    }
}

impl Grid {
    /// Like [`Self::exchange`].
    pub fn exchange_back(&self, what: Backflow, arrays: &[GridArray]) -> Result<()> {
        // SAFETY: the arrays have been checked, and are borrowed until the request is over.
        unsafe { self.start_back(what, arrays.iter().cloned().map(Ok), Waiting::AtOnce) }?.wait()
    }

    /// Like [`Self::overlap`].
    pub fn overlap_back<T>(
        &self,
        what: Backflow,
        arrays: &[GridArray],
        work: impl FnOnce() -> T,
    ) -> Result<T> {
        // SAFETY: as above.
        unsafe { self.start_back(what, arrays.iter().cloned().map(Ok), Waiting::Later) }?.after(work)
    }

    /// # Safety
    /// See [`Self::start`].
    pub(crate) unsafe fn start_back<'a>(
        &self,
        what: Backflow,
        arrays: impl ExactSizeIterator<Item = Result<GridArray<'a>>> + Clone,
        waiting: Waiting,
    ) -> Result<Request> {
        self.start_patched(Motion::back(what, waiting), arrays)
    }

    /// # Safety
    /// See [`Self::start`].
    #[inline(never)]
    pub(super) unsafe fn start_patched<'a>(
        &self,
        motion: Motion,
        arrays: impl ExactSizeIterator<Item = Result<GridArray<'a>>> + Clone,
    ) -> Result<Request> {
        let tiles = self.check_apart().map(|()| self.tile_count())?;
        let count = if tiles == 0 { 0 } else { arrays.len() };
        ensure!(
            count.is_multiple_of(tiles),
            Argument,
            "there are {count} arrays, expected the same number for each of {tiles} tiles"
        );
        ensure!(count < 1 << 31, Argument, "there are {count} arrays, above the limit of 2^31");
        let slots = count / tiles.max(1);
        let fields = arrays.clone().take(slots).map(|array| array.map(|array| array.field));
        self.0.channel.request(motion.call, |operands| {
            let (mut signature, mut widest) = (Signature::new(motion.operation), 0);
            for field in fields.clone() {
                let field = self.check_field(field?, motion.op())?;
                signature.add_array(field.common.number);
                widest = widest.max(field.geometry.widest);
            }
            let width = motion.width.filter(|&width| width < widest);
            operands.signature = signature.with_detail(width.map_or(0, |width| width + 1));
            if motion.flow == Flow::Reverse && motion.call.op.is_none() {
                fields.clone().flatten().try_for_each(|field| check_replaceable(field, width))?;
            }
            let mut all = self.0.patched.kept.borrow_mut();
            let kept =
                self.find_plan(&mut all, (motion.flow, width.unwrap_or(MAX_HALO)), fields.flatten())?;
            let places = (0..tiles).flat_map(|tile| kept.fields.iter().map(move |&number| (tile, number)));
            let is_copy = motion.flow == Flow::SharedCopy && self.0.list.is_none();
            let placed =
                arrays.zip(places).enumerate().map(|(at, (array, place))| array?.in_place(self, at, place));
            operands.add_many(&kept.plan, placed.map(|array| array?.checked(motion.op(), is_copy)))
        })
    }

    fn find_plan<'a, 'b>(
        &self,
        all: &'a mut Vec<Kept>,
        (flow, depth): (Flow, usize),
        fields: impl Iterator<Item = &'b Field> + Clone,
    ) -> Result<&'a Kept> {
        let numbers = fields.clone().map(|field| field.common.number);
        let is_it = |kept: &Kept| {
            (kept.flow, kept.depth) == (flow, depth) && kept.fields.iter().copied().eq(numbers.clone())
        };
        if let Some(at) = all.iter().position(is_it) {
            return Ok(&all[at]);
        }
        let plan = KeptPlan::new(self.cut_plan((flow, depth), &size::collect(WHAT, fields)?)?);
        all.truncate(MOST_PLANS - 1);
        size::push(WHAT, all, Kept { flow, depth, fields: size::collect(WHAT, numbers)?, plan })?;
        Ok(&all[all.len() - 1])
    }

    #[cold]
    fn cut_plan(&self, (flow, depth): (Flow, usize), fields: &[&Field]) -> Result<Plan> {
        let links = size::try_collect(
            WHAT,
            fields.iter().map(|field| {
                let (width, star) = (field.geometry.depth(Some(depth)), field.geometry.star);
                let pattern = match flow {
                    Flow::Fill | Flow::Adjoint => Pattern::Halo { width, star },
                    Flow::Reverse => Pattern::OwnedHalo { width, star },
                    Flow::SharedCopy => Pattern::Owner,
                    Flow::SharedSum => Pattern::AllHolders,
                };
                field
                    .contents()
                    .links
                    .clone()
                    .map_or_else(|| field.geometry.layout.links(pattern).map(Rc::new), Ok)
            }),
        )?;
        let slots = size::try_collect(
            WHAT,
            fields.iter().zip(&links).map(|(field, links)| {
                let Contents { format, selected, .. } = field.contents();
                Ok(Slot { links, format, selected, number: field.common.number })
            }),
        )?;
        tiles::plan(
            &slots,
            (flow, depth),
            (self.context().rank(), self.tile_count()),
            self.0.list.as_ref().map(|list| &*list.domain),
        )
    }
}

fn check_replaceable(field: &Field, width: Option<usize>) -> Result<()> {
    let (bit, number) = (width.map_or(8, |width| width.min(8)), field.common.number);
    ensure!(
        bit == 0 || field.contents().replaceable >> (bit - 1) & 1 == 1,
        Argument,
        "two ghosts of field {number} stand for one point, so they cannot both replace it"
    );
    Ok(())
}
