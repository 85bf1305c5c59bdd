//! Datums that each have a destination, where nobody knows who will send to them.

mod delivery;
mod migrate;
mod neighbors;

use crate::diagnosis::Statistics;
use crate::element::{Element, Scalar, Value};
use crate::error::{ensure, error, Error, Result};
use crate::exchange::{Array, Call, Channel, Context, Notes, Request, Signature, Subject, Topic, Waiting};
use crate::plan::routes::Routes;
use crate::plan::KeptPlan;
use crate::size;
use crate::transport::Room;
use neighbors::Neighbors;
use std::cell::Cell;
use std::ops::Range;

/// SPARTA's `Irregular`. It holds one plan at a time, which can be used for any number of exchanges.
/// The rank's own datums arrive first, then those of each other rank in ascending order of rank, all in
/// the order that they were sent.
pub struct Irregular {
    channel: Channel,
    may_drop: bool,
    routes: Routes,
    planned: bool,
    /// Which plan this is: how many planning calls all ranks have made, and how many augments since.
    plan_number: [u32; 2],
    variable: Option<Variable>,
    neighbors: Option<Neighbors>,
    /// A neighbour's augment failed, so exchanges leave out the datums for it and end with this error.
    undeliverable: Option<Error>,
    migration: migrate::Buffers,
}

struct Variable {
    plan: KeptPlan,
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

/// What a signature can stand for. Its detail is the size of a datum.
#[derive(Clone, Copy)]
enum Operation {
    Uniform,
    Variable,
    Replies,
    Augment,
    Migrate,
    /// The exchange within a planning call.
    Planning,
}

fn describe(signature: Signature) -> String {
    let size = signature.detail();
    let call = match signature.operation() {
        code if code == Operation::Uniform as u8 => format!("an exchange of {size}-byte datums"),
        code if code == Operation::Variable as u8 => "an exchange of variable datums".to_owned(),
        code if code == Operation::Replies as u8 => format!("an exchange of {size}-byte replies"),
        code if code == Operation::Augment as u8 => "an augment".to_owned(),
        code if code == Operation::Migrate as u8 => "a migrate".to_owned(),
        _ => "a planning call".to_owned(),
    };
    match [0, 1].map(|at| signature.mark(at)) {
        [plan, 0] => format!("{call} in plan {plan}"),
        [plan, augment] => format!("{call} in augment {augment} after plan {plan}"),
    }
}

impl Drop for Irregular {
    fn drop(&mut self) {
        self.channel
            .introduce(self.routes.plan().ranks().chain(self.neighbors.iter().flat_map(Neighbors::ranks)));
        self.migration.hand_back(self.channel.context().stock());
    }
}

impl Irregular {
    /// The destination of a datum that goes nowhere.
    pub const DROP: i32 = crate::plan::routes::DROP;

    /// Collective. With `may_drop`, [`Self::DROP`] is a valid destination.
    pub fn new(context: &Context, may_drop: bool) -> Result<Self> {
        Self::create(context, Ok(may_drop))
    }

    pub(crate) fn create(context: &Context, may_drop: Result<bool>) -> Result<Self> {
        let created = context
            .create(Subject { kind: "irregular exchange", describe, room: Room::Usual }, |_| may_drop)?;
        Ok(Self::on(created.channel, created.value, Routes::default()))
    }

    fn on(channel: Channel, may_drop: bool, routes: Routes) -> Self {
        let (planned, plan_number, variable, neighbors, undeliverable, migration) = Default::default();
        Self {
            channel,
            may_drop,
            routes,
            planned,
            plan_number,
            variable,
            neighbors,
            undeliverable,
            migration,
        }
    }

    /// The context that the object was created on.
    pub fn context(&self) -> &Context {
        self.channel.context()
    }

    fn forget_plan(&mut self) {
        (self.planned, self.variable, self.undeliverable) = (false, None, None);
    }

    /// All ranks have met in a planning call on this object.
    fn count_plan(&mut self) {
        self.plan_number = [self.plan_number[0].wrapping_add(1), 0];
    }

    #[inline]
    fn signature(&self, operation: Operation, size: usize) -> Signature {
        let mut signature = Signature::new(operation as u8).with_detail(size);
        self.plan_number.into_iter().for_each(|number| signature.add_array(number as usize));
        signature
    }

    /// What tells this object from the context's others.
    pub(crate) fn identity(&self) -> (&'static str, usize) {
        ("the object", self.channel.tag().into())
    }

    /// Collective. Tells each destination its count, and so learns the senders. The outer error is that of all
    /// ranks.
    #[inline]
    fn find_senders(
        &mut self,
        topic: Topic,
        sort_out: impl FnOnce(&mut Routes) -> Result<()>,
    ) -> Result<Result<usize>> {
        self.forget_plan();
        let (terms, channel, context) = (&[self.identity()], &self.channel, self.channel.context());
        let write = |routes: &mut Routes, notes: &mut Notes| {
            sort_out(routes).and_then(|()| announce_counts(routes, context.rank(), notes))
        };
        let read = |routes: &mut Routes, notes: Result<&Notes>| {
            finish_routes(channel, routes, notes.map(Notes::values))
        };
        let finished = context.discover(Topic { terms, ..topic }, &mut self.routes, write, read)?;
        self.count_plan();
        self.planned = finished.is_ok();
        Ok(finished.map(|()| self.routes.received))
    }

    /// Collective. Plans to send datum i to `destinations[i]`, and returns how many will arrive.
    pub fn create_data_uniform(&mut self, destinations: &[i32]) -> Result<usize> {
        self.plan_uniform(Ok(destinations))
    }

    pub(crate) fn plan_uniform(&mut self, destinations: Result<&[i32]>) -> Result<usize> {
        self.route(Topic::new("create_data_uniform"), destinations)?
    }

    #[inline]
    fn route(&mut self, topic: Topic, destinations: Result<&[i32]>) -> Result<Result<usize>> {
        let (ranks, may_drop) = (self.context().size(), self.may_drop);
        self.find_senders(topic, |routes| routes.sort_out(destinations?, ranks, may_drop))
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
        let topic = Topic { action: "create_data_uniform_grouped", ..Topic::new("create_data_uniform") };
        self.find_senders(topic, |routes| {
            let (counts, total) = groups?;
            ensure!(
                counts.len() == ranks,
                Argument,
                "there are {} counts, expected one for each of {ranks} ranks",
                counts.len()
            );
            routes.group(counts, size::product("the datums", &[total])?)
        })?
    }

    /// Collective. Plans for datums of `sizes[i]` bytes, and returns how many datums and bytes will arrive.
    pub fn create_data_variable(&mut self, destinations: &[i32], sizes: &[usize]) -> Result<(usize, usize)> {
        self.plan_variable(Ok((destinations, sizes)))
    }

    pub(crate) fn plan_variable(&mut self, datums: Result<(&[i32], &[usize])>) -> Result<(usize, usize)> {
        const ACTION: &str = "create_data_variable";
        let total = |sizes: &[usize]| size::sum("all datums", sizes);
        let destinations = datums.clone().and_then(|(destinations, sizes)| {
            ensure!(
                sizes.len() == destinations.len(),
                Argument,
                "there are {} sizes for {} datums",
                sizes.len(),
                destinations.len()
            );
            total(sizes).map(|_| destinations)
        });
        let routed = self.route(Topic::new(ACTION), destinations)?;
        let sizes = datums?.1;
        let variable = self.send_along(routed, sizes).and_then(|received_sizes| {
            let (sent_bytes, received_bytes) = (total(sizes)?, total(&received_sizes)?);
            let plan = KeptPlan::new(self.routes.in_bytes(sizes, &received_sizes)?);
            Ok(Variable { plan, received_sizes, sent_bytes, received_bytes })
        });
        let variable = self.context().confirm(Topic::new(ACTION), variable);
        self.planned = variable.is_ok();
        let variable = self.variable.insert(variable?);
        Ok((variable.received_sizes.len(), variable.received_bytes))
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
        self.each_source(|rank, arrivals| sources[arrivals].fill(rank as i32))
    }

    /// Visits each rank with the datums that arrive from it.
    pub(crate) fn each_source(&self, mut visit: impl FnMut(usize, Range<usize>)) -> Result<()> {
        for peer in &self.planned()?.plan().peers {
            peer.receive.each_run().for_each(|run| visit(peer.rank, run.range()));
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

    /// Begins an exchange.
    ///
    /// # Safety
    /// The buffers must be apart and of [`Self::buffer_lens`]. `target` must last as long as the request, which
    /// must be waited for as `waiting` says. So must `source` if that is at once.
    #[inline]
    pub(crate) unsafe fn start(
        &self,
        payload: Payload,
        source: *const u8,
        target: *mut u8,
        waiting: Waiting,
    ) -> Result<Request> {
        let (operation, name, plan, size) = match payload {
            Payload::Uniform(size) => (Operation::Uniform, "exchange_uniform", self.routes.plan(), size),
            Payload::Reply(size) => (Operation::Replies, "exchange_replies", self.routes.plan(), size),
            Payload::Variable => (Operation::Variable, "exchange_variable", &self.variable()?.plan, 1),
        };
        let (backward, element) = (matches!(payload, Payload::Reply(_)), Element::new(Scalar::Byte, size)?);
        let arrays = if backward { [target.cast_const(), source] } else { [source, target.cast_const()] };
        let request = self.channel.request(Call { backward, ..Call::forward(name, waiting) }, |operands| {
            operands.signature = self.signature(operation, size);
            operands.add(plan, arrays.map(|start| Array::lent(start, element)))
        });
        Ok(request?.ending_with(self.undeliverable.clone()))
    }

    fn check_lens(&self, payload: Payload, given: (usize, usize)) -> Result<()> {
        let needed = self.buffer_lens(payload)?;
        ensure!(given == needed, Argument, "the buffers have {given:?} bytes, but the plan needs {needed:?}");
        Ok(())
    }

    fn exchange_slices(&self, payload: Payload, source: &[u8], target: &mut [u8]) -> Result<()> {
        self.check_lens(payload, (source.len(), target.len()))?;
        // SAFETY: both slices are borrowed until the request has ended or been dropped.
        unsafe { self.start(payload, source.as_ptr(), target.as_mut_ptr(), Waiting::AtOnce) }?.wait()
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
        unsafe {
            self.start(payload, send.as_ptr().cast(), receive.as_ptr().cast_mut().cast(), Waiting::Later)
        }?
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

/// Tells each destination how many datums it gets.
#[inline]
fn announce_counts(routes: &mut Routes, own_rank: usize, notes: &mut Notes) -> Result<()> {
    routes.order();
    let mut others = routes.plan().peers.iter().filter(|peer| peer.rank != own_rank && !peer.send.is_empty());
    others.try_for_each(|peer| notes.add_value(peer.rank, peer.send.len()))
}

/// Completes the routes with the senders' counts. A rank that has no memory even for those few words cannot tell
/// whom to decline, so it breaks the object off.
#[inline]
fn finish_routes(
    channel: &Channel,
    routes: &mut Routes,
    counts: Result<impl Iterator<Item = (usize, usize)> + Clone>,
) -> Result<()> {
    let finished = counts.clone().and_then(|counts| routes.finish(channel.context().rank(), counts));
    finished.inspect_err(|error| {
        channel.introduce(counts.into_iter().flatten().map(|(rank, _)| rank).chain(routes.plan().ranks()));
        channel.break_off(error);
    })
}
