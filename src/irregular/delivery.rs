//! Exchanges within collective calls. A rank that runs out of memory declines, so that all reach the call's
//! next agreement, which must be given the outcome.

use super::{Irregular, Operation};
use crate::element::{Element, Value};
use crate::error::{ensure, Result};
use crate::exchange::{Call, Waiting};
use crate::plan::Plan;
use crate::size;

impl Irregular {
    /// Collective. Sends `indexes[i]` to `destinations[i]`, and returns those that arrive. The outer error is that
    /// of all ranks.
    pub(crate) fn deliver(
        &mut self,
        destinations: Result<&[i32]>,
        indexes: &[usize],
    ) -> Result<Result<Vec<usize>>> {
        let routed = self.route("sending indexes", destinations)?;
        self.context().agreement().unless_timed_out(self.send_along(routed, indexes))
    }

    /// The plan that a delivery has left.
    pub(crate) fn plan(&self) -> Result<&Plan> {
        Ok(self.planned()?.plan())
    }

    /// Sends one value for each datum of the routes, of which `arriving` come here.
    pub(super) fn send_along(&self, arriving: Result<usize>, values: &[usize]) -> Result<Vec<usize>> {
        let mut arrived = arriving.and_then(|count| size::filled("what arrives", 0, count));
        let arrays =
            arrived.as_mut().map(|arrived| (values, &mut arrived[..])).map_err(|error| error.clone());
        self.take_part(false, arrays).and(arrived)
    }

    /// Sends back one reply for each index that was delivered here.
    pub(crate) fn answer<T: Value>(&self, replies: Result<&[T]>, answers: &mut [T]) -> Result<()> {
        self.take_part(true, replies.map(|replies| (replies, answers)))
    }

    fn take_part<T: Value>(&self, backward: bool, arrays: Result<(&[T], &mut [T])>) -> Result<()> {
        let exchange = arrays.and_then(|(source, target)| {
            let mut ends =
                [(source.as_ptr(), source.len()), (target.as_mut_ptr().cast_const(), target.len())];
            ends.rotate_left(backward.into());
            let fits = [ends[0].1, ends[1].1] == [self.routes.sent, self.routes.received];
            ensure!(fits, Internal, "a delivery's arrays do not fit its plan");
            Ok((self.routes.plan(), Element::of::<T>(), ends.map(|(start, _)| start.cast())))
        });
        let call = Call { backward, ..Call::forward("planning", Waiting::AtOnce) };
        // SAFETY: both arrays have the plan's lengths.
        unsafe {
            self.channel.take_part(
                (call, self.signature(Operation::Planning, size_of::<T>())),
                exchange,
                self.routes.plan().ranks(),
            )
        }
    }
}
