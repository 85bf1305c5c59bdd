//! Moving a whole field to and from one rank, for input and output.

use super::Field;
use crate::collectives::Spread;
use crate::element::Value;
use crate::error::{ensure, Result};
use crate::exchange::{Call, Signature, Subject, Waiting};
use crate::plan::KeptPlan;
use crate::size;
use bytemuck::{cast_slice, cast_slice_mut};

impl Field {
    /// The elements of the whole field without ghosts or padding. A nodal axis has one more point than
    /// cells, even if it is periodic.
    pub fn global_len(&self) -> Result<usize> {
        size::product("the whole field", &self.geometry.layout.global_points())
    }

    /// Collective. Collects the own points of every rank's `array` in `global` on `root`.
    pub fn gather<T: Value>(&self, root: usize, array: &[T], global: &mut [T]) -> Result<()> {
        self.spread(Spread::Gather, Ok((root, cast_slice(array), cast_slice_mut(global))))
    }

    /// Collective. Fills the own points of every rank's `array` from `global` on `root`.
    pub fn scatter<T: Value>(&self, root: usize, global: &[T], array: &mut [T]) -> Result<()> {
        self.spread(Spread::Scatter, Ok((root, cast_slice(global), cast_slice_mut(array))))
    }

    /// The bytes that this rank needs in its own array and in the global one.
    pub(crate) fn spread_lens(&self, root: usize) -> Result<(usize, usize)> {
        let global = if root == self.grid().context().rank() { self.global_len()? } else { 0 };
        Ok((self.geometry.bytes(), size::product("the whole field", &[global, self.element().size()])?))
    }

    /// It has a channel of its own, so that the root's lanes to all ranks end with the call.
    pub(crate) fn spread(&self, spread: Spread, arguments: Result<(usize, &[u8], &mut [u8])>) -> Result<()> {
        let (context, operation) = (self.grid().context(), ["gather", "scatter"][spread as usize]);
        let created = context.create(Subject::agreed(operation), |terms| {
            self.check_whole_and_regular(operation)?;
            let (root, from, to) = arguments?;
            terms.same("the root", context.check_rank(root as i64, "the root")?);
            context.check_on_host(from, "the source").and(context.check_on_host(to, "the target"))?;
            self.identify(terms);
            let (given, needed) = (spread.mine_and_all(from.len(), to.len()), self.spread_lens(root)?);
            ensure!(
                given.0 >= needed.0,
                Argument,
                "the array has {} bytes, but its field needs {}",
                given.0,
                needed.0
            );
            ensure!(
                given.1 >= needed.1,
                Argument,
                "the global array has {} bytes, but needs {}",
                given.1,
                needed.1
            );
            Ok((
                self.geometry.layout.gather_plan(root, context.size(), matches!(spread, Spread::Scatter))?,
                from,
                to,
            ))
        })?;
        let ((plan, from, to), backward) = (created.value, matches!(spread, Spread::Scatter));
        let (plan, arrays) =
            (KeptPlan::new(plan), spread.mine_and_all(from.as_ptr(), to.as_mut_ptr().cast_const()));
        let call = (Call { backward, ..Call::forward(operation, Waiting::AtOnce) }, Signature::default());
        // SAFETY: both slices have been checked against the plan.
        let moved = unsafe {
            created.channel.take_part(call, Ok((&plan, self.element(), arrays.into())), plan.ranks())
        };
        let moved = context.agreement().unless_timed_out(moved)?;
        context.agree(operation, |_| moved)
    }
}
