//! Datums that each have a destination, where nobody knows who will send to them.

mod migrate;
mod neighbors;

use crate::diagnosis::Statistics;
use crate::element::{Element, Scalar, Value};
use crate::error::{ensure, error, Error, Result};
use crate::exchange::{Call, Channel, Context, Notes, Part, Request, Storage};
use crate::plan::routes::Routes;
use crate::plan::Plan;
use crate::size;
use neighbors::Neighbors;
use std::cell::Cell;
use std::rc::Rc;

/// SPARTA's `Irregular`. It holds one plan at a time, which can be used for any number of exchanges.
/// The rank's own datums arrive first, then those of each other rank in ascending order of rank, all in
/// the order that they were sent.
pub struct Irregular {
    channel: Channel,
    may_drop: bool,
    routes: Routes,
    planned: bool,
    variable: Option<Variable>,
    neighbors: Option<Neighbors>,
    /// A neighbour's augment failed, so exchanges leave out the datums for it and end with this error.
    undeliverable: Option<Error>,
    migration: migrate::Buffers,
}

struct Variable {
    plan: Rc<Plan>,
    received_sizes: Vec<usize>,
    sent_bytes: usize,
    received_bytes: usize,
}

/// What an exchange moves.
#[derive(Clone, Copy)]
pub(crate) enum Payload {
    /// Datums of this many bytes.
    Uniform(usize),
    Variable,
    /// One answer of this many bytes for each datum that was received.
    Reply(usize),
}

/// The collective calls, as they are told apart in a digest.
#[derive(Clone, Copy)]
enum Planning {
    Uniform,
    Variable,
    Neighbors,
    Migrate,
}

const COUNT: usize = size_of::<usize>();

impl Irregular {
    /// The destination of a datum that goes nowhere.
    pub const DROP: i32 = crate::plan::routes::DROP;

    /// Collective. With `may_drop`, [`Self::DROP`] is a valid destination.
    pub fn new(context: &Context, may_drop: bool) -> Result<Self> {
        Self::create(context, Ok(may_drop))
    }

    pub(crate) fn create(context: &Context, may_drop: Result<bool>) -> Result<Self> {
        let created = context.create("irregular exchange", |_| may_drop)?;
        Ok(Self {
            channel: created.channel,
            may_drop: created.value,
            routes: Routes::default(),
            planned: false,
            variable: None,
            neighbors: None,
            undeliverable: None,
            migration: migrate::Buffers::default(),
        })
    }

    /// The context that the object was created on.
    pub fn context(&self) -> &Context {
        self.channel.context()
    }

    fn forget_plan(&mut self) {
        (self.planned, self.variable, self.undeliverable) = (false, None, None);
    }

    fn digest(&self, planning: Planning) -> u32 {
        u32::from(self.channel.tag()) << 2 | planning as u32
    }

    /// Collective. Tells each destination its count, and so learns the senders.
    fn plan(
        &mut self,
        action: &str,
        planning: Planning,
        sort_out: impl FnOnce(&mut Routes) -> Result<()>,
    ) -> Result<usize> {
        self.forget_plan();
        let (context, digest) = (self.channel.context(), self.digest(planning));
        let write = |routes: &mut Routes, notes: &mut Notes| {
            sort_out(routes)?;
            routes.order();
            let others = routes
                .plan()
                .peers
                .iter()
                .filter(|peer| peer.rank != context.rank() && !peer.send.is_empty());
            others.into_iter().try_for_each(|peer| notes.add_value(peer.rank, peer.send.len()))
        };
        let read = |routes: &mut Routes, notes: &Notes| routes.finish(context.rank(), notes.values());
        context.discover(action, digest, &mut self.routes, write, read)?;
        self.planned = true;
        Ok(self.routes.received)
    }

    /// Collective. Plans to send datum i to `destinations[i]`, and returns how many will arrive.
    pub fn create_data_uniform(&mut self, destinations: &[i32]) -> Result<usize> {
        self.plan_uniform(Ok(destinations))
    }

    pub(crate) fn plan_uniform(&mut self, destinations: Result<&[i32]>) -> Result<usize> {
        let (ranks, may_drop) = (self.context().size(), self.may_drop);
        self.plan("create_data_uniform", Planning::Uniform, |routes| {
            routes.sort_out(destinations?, ranks, may_drop)
        })
    }

    /// Collective. The same for datums that lie in order of destination, `counts[rank]` for each rank.
    pub fn create_data_uniform_grouped(&mut self, counts: &[usize]) -> Result<usize> {
        let total = counts.iter().fold(0usize, |total, &count| total.saturating_add(count));
        self.plan_grouped(Ok((counts.iter().map(|&count| Ok(count)), total)))
    }

    pub(crate) fn plan_grouped(
        &mut self,
        groups: Result<(impl ExactSizeIterator<Item = Result<usize>>, usize)>,
    ) -> Result<usize> {
        let ranks = self.context().size();
        self.plan("create_data_uniform_grouped", Planning::Uniform, |routes| {
            let (counts, total) = groups?;
            ensure!(
                counts.len() == ranks,
                Argument,
                "there are {} counts, expected one for each of {ranks} ranks",
                counts.len()
            );
            routes.group(counts, size::product("the datums", &[total])?)
        })
    }

    /// Collective. Plans for datums of `sizes[i]` bytes, and returns how many datums and bytes will arrive.
    pub fn create_data_variable(&mut self, destinations: &[i32], sizes: &[usize]) -> Result<(usize, usize)> {
        self.plan_variable(Ok((destinations, sizes)))
    }

    pub(crate) fn plan_variable(&mut self, datums: Result<(&[i32], &[usize])>) -> Result<(usize, usize)> {
        let (ranks, may_drop) = (self.context().size(), self.may_drop);
        let total = |sizes| size::sum("all datums", sizes);
        let received = self.plan("create_data_variable", Planning::Variable, |routes| {
            let (destinations, sizes) = datums.clone()?;
            ensure!(
                sizes.len() == destinations.len(),
                Argument,
                "there are {} sizes for {} datums",
                sizes.len(),
                destinations.len()
            );
            total(sizes)?;
            routes.sort_out(destinations, ranks, may_drop)
        })?;
        let (sizes, mut received_sizes) =
            (datums?.1, size::filled(0, received).inspect_err(|error| self.channel.break_off(error))?);
        self.exchange_slices(
            Payload::Uniform(COUNT),
            bytemuck::cast_slice(sizes),
            bytemuck::cast_slice_mut(&mut received_sizes),
        )?;
        let (sent_bytes, received_bytes) = (total(sizes)?, total(&received_sizes)?);
        let plan = Rc::new(self.routes.in_bytes(sizes, &received_sizes)?);
        self.variable = Some(Variable { plan, received_sizes, sent_bytes, received_bytes });
        Ok((received, received_bytes))
    }

    fn planned(&self) -> Result<&Routes> {
        ensure!(self.planned, State, "there is no plan: a create_data or augment call must succeed first");
        Ok(&self.routes)
    }

    fn variable(&self) -> Result<&Variable> {
        self.variable
            .as_ref()
            .ok_or_else(|| error!(State, "there are no sizes: create_data_variable must succeed first"))
    }

    /// The size of each datum that arrives by a variable plan.
    pub fn received_sizes(&self) -> Result<&[usize]> {
        Ok(&self.variable()?.received_sizes)
    }

    /// Writes the rank that each arriving datum comes from.
    pub fn sources(&self, sources: &mut [i32]) -> Result<()> {
        let routes = self.planned()?;
        ensure!(
            sources.len() == routes.received,
            Argument,
            "the count is {}, but {} datums arrive",
            sources.len(),
            routes.received
        );
        for peer in &routes.plan().peers {
            peer.receive.each_run().for_each(|run| sources[run.range()].fill(peer.rank as i32));
        }
        Ok(())
    }

    /// The bytes that an exchange reads and writes.
    #[inline]
    pub(crate) fn buffer_lens(&self, payload: Payload) -> Result<(usize, usize)> {
        let (routes, bytes) = (self.planned()?, |count, size| size::product("the datums", &[count, size]));
        match payload {
            Payload::Uniform(size) => Ok((bytes(routes.sent, size)?, bytes(routes.received, size)?)),
            Payload::Reply(size) => Ok((bytes(routes.received, size)?, bytes(routes.sent, size)?)),
            Payload::Variable => {
                self.variable().map(|variable| (variable.sent_bytes, variable.received_bytes))
            }
        }
    }

    /// Begins an exchange. With `blocking`, the caller must wait for it at once.
    ///
    /// # Safety
    /// The buffers must be apart and of [`Self::buffer_lens`]. `target` must last as long as the request,
    /// and so must `source` if the call is `blocking`.
    #[inline]
    pub(crate) unsafe fn start(
        &self,
        payload: Payload,
        source: *const u8,
        target: *mut u8,
        blocking: bool,
    ) -> Result<Request> {
        let (call, plan, size) = match payload {
            Payload::Uniform(size) => (Call::forward("exchange_uniform"), self.routes.plan(), size),
            Payload::Reply(size) => {
                (Call { backward: true, ..Call::forward("exchange_replies") }, self.routes.plan(), size)
            }
            Payload::Variable => (Call::forward("exchange_variable"), &self.variable()?.plan, 1),
        };
        let storage = if blocking { self.channel.blocking_storage() } else { Storage::Lent };
        let part =
            Part { plan: plan.clone(), source, target, element: Element::new(Scalar::Byte, size)?, storage };
        Ok(self
            .channel
            .request(Call { repeats: false, ..call }, [part])?
            .ending_with(self.undeliverable.clone()))
    }

    fn check_lens(&self, payload: Payload, given: (usize, usize)) -> Result<()> {
        let needed = self.buffer_lens(payload)?;
        ensure!(given == needed, Argument, "the buffers have {given:?} bytes, but the plan needs {needed:?}");
        Ok(())
    }

    fn exchange_slices(&self, payload: Payload, source: &[u8], target: &mut [u8]) -> Result<()> {
        self.check_lens(payload, (source.len(), target.len()))?;
        // SAFETY: both slices are borrowed until the request has ended or been dropped.
        unsafe { self.start(payload, source.as_ptr(), target.as_mut_ptr(), true) }?.wait()
    }

    /// Moves one `T` per datum. The plan's partners make the same call.
    pub fn exchange_uniform<T: Value>(&self, send: &[T], receive: &mut [T]) -> Result<()> {
        self.exchange_slices(
            Payload::Uniform(size_of::<T>()),
            bytemuck::cast_slice(send),
            bytemuck::cast_slice_mut(receive),
        )
    }

    /// The same while `work` runs.
    pub fn overlap_uniform<T: Value, R>(
        &self,
        send: &[T],
        receive: &[Cell<T>],
        work: impl FnOnce() -> R,
    ) -> Result<R> {
        let payload = Payload::Uniform(size_of::<T>());
        self.check_lens(payload, (size_of_val(send), size_of_val(receive)))?;
        // SAFETY: as above, and cells may be written through a shared reference.
        unsafe { self.start(payload, send.as_ptr().cast(), receive.as_ptr().cast_mut().cast(), false) }?
            .after(work)
    }

    /// Moves the datums of a variable plan, which lie end to end.
    pub fn exchange_variable(&self, send: &[u8], receive: &mut [u8]) -> Result<()> {
        self.exchange_slices(Payload::Variable, send, receive)
    }

    /// Sends one reply for each received datum back to where that datum stood.
    pub fn exchange_replies<T: Value>(&self, replies: &[T], answers: &mut [T]) -> Result<()> {
        self.exchange_slices(
            Payload::Reply(size_of::<T>()),
            bytemuck::cast_slice(replies),
            bytemuck::cast_slice_mut(answers),
        )
    }

    /// Names the object in messages.
    pub fn set_name(&self, name: &str) {
        self.channel.set_name(name);
    }

    /// What the object has done so far.
    pub fn statistics(&self) -> Statistics {
        let mut counts = self.channel.statistics();
        counts.staging_bytes += self.migration.bytes() as u64;
        counts
    }
}
