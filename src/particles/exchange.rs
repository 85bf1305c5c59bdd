//! Carrying the plans out.

use super::{check_count, Particles};
use crate::element::{Element, Op};
use crate::error::{ensure, error, Result};
use crate::exchange::{Array, Call, Request, Signature, Waiting};
use crate::kernels::coordinates::Coordinates;
use crate::size;
use std::ptr::slice_from_raw_parts;
use std::rc::Rc;

/// One array of a call: where its own elements and its ghosts start. Without the second, they follow.
#[derive(Clone, Copy)]
pub struct Listed {
    pub element: Element,
    pub owned: *mut u8,
    pub ghosts: Option<*mut u8>,
}

/// The latest positions and their ghosts, which exchanges in flight share.
#[derive(Default)]
pub struct Described([Option<Rc<Coordinates>>; 2]);

/// What a signature can stand for. Its detail is the number of the plan.
#[derive(Clone, Copy)]
pub enum Operation {
    Exchange,
    Migration,
    Planning,
    Reverse(Op),
}

impl Operation {
    pub fn signature(self, plan_number: usize) -> Signature {
        let code = match self {
            Self::Exchange => 0,
            Self::Migration => 1,
            Self::Planning => 2,
            Self::Reverse(op) => 3 + op as u8,
        };
        Signature::new(code).with_detail(plan_number % (1 << 32))
    }
}

pub fn describe(signature: Signature) -> String {
    let operations = [
        "an exchange",
        "a migration",
        "a planning call",
        "a reverse sum",
        "a reverse minimum",
        "a reverse maximum",
    ];
    let operation = operations.get(usize::from(signature.operation())).unwrap_or(&"unknown");
    format!("{operation} of {} after plan {}", signature.list_elements(), signature.detail())
}

impl Described {
    fn arrays(&mut self, both: [Coordinates; 2]) -> [Array; 2] {
        std::array::from_fn(|at| {
            let shared = self.0[at].get_or_insert_with(|| Rc::new(both[at]));
            if **shared != both[at] {
                *Rc::make_mut(shared) = both[at];
            }
            Array::of_positions(shared)
        })
    }
}

impl Particles {
    /// Refuses so many positions if they cannot be read, and gives them the box.
    pub(super) fn check_positions(
        &self,
        particles: Result<(Coordinates, usize)>,
    ) -> Result<(Coordinates, usize)> {
        let ((mut positions, count), axes) = (particles?, self.space.faces.len());
        check_count(count)?;
        ensure!(
            positions.count == axes,
            Argument,
            "the positions have {} axes, but the box has {axes}",
            positions.count
        );
        for (axis, faces) in self.space.faces.iter().enumerate() {
            self.check_array(positions.axes[axis], count, "an axis of the positions")?;
            positions.lengths[axis] = faces.length();
        }
        Ok((positions, count))
    }

    fn check_array(&self, start: *const u8, count: usize, name: &str) -> Result<()> {
        ensure!(count == 0 || !start.is_null(), Argument, "{name} is null");
        self.context().check_on_host(slice_from_raw_parts(start, count), name)
    }

    /// Wraps the positions, and moves them and `arrays` as planned. Both plans end.
    ///
    /// # Safety
    /// All must have room for the particles before and after.
    pub(crate) unsafe fn carry_out_migration(
        &mut self,
        positions: Coordinates,
        arrays: impl Iterator<Item = Result<Listed>>,
    ) -> Result<()> {
        let ([before, after], is_single) =
            self.migration.planned.ok_or_else(|| error!(State, "no migration is planned"))?;
        let (positions, room) = self.check_positions(Ok((positions, before.max(after))))?;
        ensure!(
            before == 0 || positions.is_single == is_single,
            Argument,
            "the positions are of {}, unlike those of the plan",
            positions.scalar()
        );
        let described = self.described.arrays([positions; 2]);
        let (plan, is_typed) = (&self.migration.partners.plan, self.context().checks());
        let mut request = self.channel.request(Call::forward("migrate", Waiting::AtOnce), |operands| {
            (operands.signature, operands.may_overlap) =
                (Operation::Migration.signature(self.plan_number), true);
            for array in arrays {
                let Listed { element, owned, .. } = array?;
                size::product("an array", &[room, element.size()])
                    .and(self.check_array(owned, room, "an array"))?;
                operands.add(plan, [owned; 2].map(|start| Array::lent(start, element)))?;
                operands.signature.add_elements(element, is_typed);
            }
            operands.signature.add_elements(positions.element(), true);
            operands.add(plan, described)?;
            self.migration
                .wraps
                .iter()
                .for_each(|&(index, axis, x)| positions.set(index as usize, axis.into(), x));
            Ok(())
        })?;
        self.forget_plans();
        request.wait()
    }

    /// The rank's own particles and its ghosts.
    pub(crate) fn planned_ghosts(&self) -> Result<[usize; 2]> {
        self.ghosts.planned.ok_or_else(|| error!(State, "no ghosts are planned"))
    }

    /// Begins an exchange or, with `op`, its reverse.
    ///
    /// # Safety
    /// All must have room for the own particles and the ghosts. The side that is written must last as long as the
    /// request, which must be waited for as `waiting` says.
    pub(crate) unsafe fn start(
        &mut self,
        (op, waiting): (Option<Op>, Waiting),
        positions: Option<Coordinates>,
        arrays: impl Iterator<Item = Result<Listed>>,
    ) -> Result<Request> {
        let [own, images] = self.planned_ghosts()?;
        let positions =
            positions.map(|positions| self.check_positions(Ok((positions, own + images)))).transpose()?;
        let described =
            positions.map(|(all, _)| (all.element(), self.described.arrays([all, all.skipping(own)])));
        let (plan, is_typed) = (&self.ghosts.partners.plan, self.context().checks());
        let call = Call {
            backward: op.is_some(),
            op,
            ..Call::forward(if op.is_some() { "reverse" } else { "exchange" }, waiting)
        };
        self.channel.request(call, |operands| {
            operands.signature =
                op.map_or(Operation::Exchange, Operation::Reverse).signature(self.plan_number);
            for array in arrays {
                let Listed { element, owned, ghosts } = array?;
                size::product("an array", &[own + images, element.size()])?;
                self.check_array(owned, own + if ghosts.is_none() { images } else { 0 }, "an array")?;
                let [own_end, ghosts] =
                    [None, ghosts].map(|start| start.unwrap_or(owned.wrapping_add(own * element.size())));
                self.check_array(ghosts, images, "an array of ghosts")?;
                let are_apart =
                    own == 0 || own_end <= ghosts || ghosts.wrapping_add(images * element.size()) <= owned;
                ensure!(are_apart || images == 0, Argument, "an array's ghosts overlap its own elements");
                op.map_or(Ok(()), |op| op.check(element.scalar()))?;
                operands.add(plan, [owned, ghosts].map(|start| Array::lent(start, element)))?;
                operands.signature.add_elements(element, is_typed);
            }
            // They come last, so that they are shifted even if they lie within one of the arrays.
            described.map_or(Ok(()), |(element, both)| {
                operands.signature.add_elements(element, true);
                operands.add(plan, both)
            })
        })
    }
}
