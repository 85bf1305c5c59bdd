//! Exchanges within collective calls. A rank that runs out of memory declines, so that all reach the call's
//! next agreement, which must be given the outcome.

use super::{announce_counts, finish_routes, Irregular, Operation};
use crate::element::{Element, Value};
use crate::error::{ensure, Result};
use crate::exchange::{Call, Channel, Context, Notes, Subject, Topic, Waiting};
use crate::plan::routes::Routes;
use crate::size;

impl Irregular {
    /// Collective. Sends `indexes[i]` to `destinations[i]`, and returns those that arrive. The outer error is that
    /// of all ranks.
    pub(crate) fn deliver<T: Value>(
        &mut self,
        topic: Topic,
        destinations: Result<&[i32]>,
        indexes: &[T],
    ) -> Result<Result<Vec<T>>> {
        let routed = self.route(topic, destinations)?;
        self.deliver_more(routed.map(|_| indexes))
    }

    /// The same along the routes of the latest delivery.
    pub(crate) fn deliver_more<T: Value>(&self, indexes: Result<&[T]>) -> Result<Result<Vec<T>>> {
        let arriving = indexes.clone().map(|_| self.routes.received);
        self.context().agreement().unless_timed_out(self.send_along(arriving, indexes.unwrap_or_default()))
    }

    /// Collective. The same on the channel of a new object, which is created in the same round and so starts with
    /// its lanes open and their buffers in place.
    pub(crate) fn deliver_for(
        context: &Context,
        (subject, topic): (Subject, Topic),
        load: Result<(&[i32], &[usize])>,
    ) -> Result<(Channel, Routes, Result<Vec<usize>>)> {
        let write = |routes: &mut Routes, notes: &mut Notes| {
            routes.sort_out(load.clone()?.0, context.size(), false)?;
            announce_counts(routes, context.rank(), notes)
        };
        let mut routes = Routes::default();
        let read = |routes: &mut Routes, channel: &Channel, notes: Result<&Notes>| {
            finish_routes(channel, routes, notes.map(Notes::values))
        };
        let (channel, routed) = context.create_discovering((subject, topic), &mut routes, write, read)?;
        let mut post = Self::on(channel.clone(), false, routes);
        post.channel.introduce(post.routes.plan().ranks());
        let arrived = post.deliver_more(routed.and(load).map(|(_, indexes)| indexes))?;
        channel.start_afresh();
        Ok((channel, std::mem::take(&mut post.routes), arrived))
    }

    /// Sends one value for each datum of the routes, of which `arriving` come here.
    pub(super) fn send_along<T: Value>(&self, arriving: Result<usize>, values: &[T]) -> Result<Vec<T>> {
        let mut arrived = arriving.and_then(|count| size::filled("what arrives", T::zeroed(), count));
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
