//! An object's schedules, found by the shape of a call.

use super::Schedule;
use crate::element::Op;
use crate::error::Result;
use crate::exchange::array::Place;
use crate::exchange::lanes::Lanes;
use crate::exchange::{Array, Call, Operands};
use crate::plan::Edition;
use crate::size;
use std::rc::Rc;

/// An object keeps so many. A further one takes the place of one of them.
const MOST_SCHEDULES: usize = 64;

const WHAT: &str = "the shape of a call";

/// All that a schedule depends on.
#[derive(Default)]
struct Shape {
    /// Tells most shapes apart at a glance.
    gist: Option<(u64, u8)>,
    plans: Vec<Edition>,
    arrays: Vec<usize>,
    /// A device has the operation in its tables.
    devices: Vec<(u64, Option<Op>)>,
}

/// The first plan, and how data flows.
#[inline(always)]
fn gist(call: Call, operands: &Operands) -> Option<(u64, u8)> {
    let flow = [
        call.backward,
        call.op.is_some(),
        call.clears,
        call.holds_source,
        operands.may_overlap,
        operands.codec.is_some(),
    ];
    let first = operands.plans.first().map_or(u64::MAX, |bound| bound.edition.identity);
    Some((first, flow.into_iter().fold(0, |bits, flag| bits << 1 | u8::from(flag))))
}

#[inline(always)]
fn size_and_place(array: &Array) -> usize {
    let place = match array.place {
        Place::Private => 3 * usize::from(array.coordinates.is_some()),
        Place::Shared(_) => 1,
        Place::Packed(_) => 2,
        Place::Device(device) => usize::from(device) << 5 | 16 | array.element.scalar().code() as usize,
    };
    array.element.size() << 13 | place
}

impl Shape {
    /// Whether it has the call's arrays and plans. If so, whether those are in the same revision too.
    #[inline(always)]
    fn compare(&self, call: Call, operands: &Operands) -> Option<bool> {
        let (mut is_like, mut is_current) =
            ((self.plans.len(), self.arrays.len()) == (operands.plans.len(), operands.arrays.len()), true);
        // The arrays show how many devices there are.
        is_like &= self
            .devices
            .iter()
            .zip(&operands.devices)
            .all(|(known, device)| *known == (device.identity(), call.op));
        for (edition, bound) in self.plans.iter().zip(&operands.plans) {
            is_like &= edition.identity == bound.edition.identity;
            is_current &= edition.revision == bound.edition.revision;
        }
        (is_like
            && self.arrays.iter().zip(&operands.arrays).all(|(known, array)| *known == size_and_place(array)))
        .then_some(is_current)
    }

    #[cold]
    fn set(&mut self, call: Call, operands: &Operands) -> Result<()> {
        fn refill<T>(list: &mut Vec<T>, items: impl ExactSizeIterator<Item = T>) -> Result<()> {
            list.clear();
            size::reserve(WHAT, list, items.len()).map(|()| list.extend(items))
        }
        self.gist = None;
        refill(&mut self.plans, operands.plans.iter().map(|bound| bound.edition))?;
        refill(&mut self.arrays, operands.arrays.iter().map(size_and_place))?;
        refill(&mut self.devices, operands.devices.iter().map(|device| (device.identity(), call.op)))?;
        self.gist = gist(call, operands);
        Ok(())
    }
}

#[derive(Default)]
pub struct Schedules {
    all: Vec<(Shape, Rc<Schedule>)>,
    /// The one that was used last. Calls tend to repeat, or to come in the same order.
    latest: usize,
}

impl Schedules {
    /// The schedule for a call, which is compiled if it is new or its plans have changed.
    #[inline(always)]
    pub fn find(&mut self, call: Call, operands: &Operands, lanes: &mut Lanes) -> Result<Rc<Schedule>> {
        let (gist, mut at) = (gist(call, operands), self.latest);
        for _ in 0..self.all.len() {
            let (shape, schedule) = &self.all[at];
            if let Some(is_current) =
                Some(shape).filter(|shape| shape.gist == gist).and_then(|shape| shape.compare(call, operands))
            {
                self.latest = at;
                return if is_current {
                    Ok(schedule.clone())
                } else {
                    self.compile_latest(call, operands, lanes)
                };
            }
            at = if at + 1 < self.all.len() { at + 1 } else { 0 };
        }
        self.add(call, operands)?;
        self.compile_latest(call, operands, lanes)
    }

    /// When all are taken, the one just used makes way: a longer cycle of calls then keeps most of the others.
    #[cold]
    fn add(&mut self, call: Call, operands: &Operands) -> Result<()> {
        let is_blank = self.all.get(self.latest).is_some_and(|(shape, _)| shape.gist.is_none());
        if !is_blank && self.all.len() < MOST_SCHEDULES {
            size::push(WHAT, &mut self.all, Default::default())?;
            self.latest = self.all.len() - 1;
        }
        self.all[self.latest].0.set(call, operands)
    }

    /// Forgets all, and keeps the lists of one that has no devices.
    pub fn clear(&mut self) {
        self.all.truncate(1);
        self.all.retain(|(shape, schedule)| shape.devices.is_empty() && schedule.devices.programs.is_empty());
        self.all.iter_mut().for_each(|(shape, _)| shape.gist = None);
        self.latest = 0;
    }

    #[inline(never)]
    fn compile_latest(&mut self, call: Call, operands: &Operands, lanes: &mut Lanes) -> Result<Rc<Schedule>> {
        let (shape, schedule) = &mut self.all[self.latest];
        if Rc::get_mut(schedule).is_none() {
            *schedule = Rc::default();
        }
        let compiled = Rc::get_mut(schedule).expect("no exchange has it").compile(call, operands, lanes);
        compiled.inspect_err(|_| shape.gist = None)?;
        shape.plans.iter_mut().zip(&operands.plans).for_each(|(known, bound)| *known = bound.edition);
        Ok(schedule.clone())
    }

    #[cfg(test)]
    pub fn count(&self) -> usize {
        self.all.len()
    }
}
