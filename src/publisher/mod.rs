//! A ring of past states of a field, each with its borders filled and its active cells listed.

mod create;
mod files;
mod lists;

pub(crate) use create::Ring;

use crate::diagnosis::Statistics;
use crate::element::Value;
use crate::error::{ensure, Result};
use crate::exchange::{Allocation, Array, Call, Channel, Signature, Waiting};
use crate::grid::Geometry;
use crate::kernels::active::Active;
use crate::plan::KeptPlan;
use crate::transport::ALIGNMENT;
use lists::{AllLists, Lists};
use std::rc::Rc;

/// Beyond this many levels in flight, a new exchange first ends those that it can. Staging then follows
/// how far the neighbours lag, however long the delays are.
const LEVELS_IN_FLIGHT: usize = 8;

/// Keeps the last states of a layer. Delay 0 is the newest. All ranks publish and exchange in the same
/// order; they may wait and read in any order.
pub struct Publisher {
    channel: Channel,
    geometry: Geometry,
    plan: KeptPlan,
    /// The batch elements that a level falls into.
    batch: usize,
    memory: Rc<Allocation>,
    /// The exchange that each slot of the ring may still be waiting for.
    exchanges: Vec<Option<u64>>,
    /// The slot of delay 0.
    newest: usize,
    /// How often the levels have aged.
    step: usize,
    /// For each slot and batch element.
    times: Vec<f64>,
    /// If the publisher is sparse.
    lists: Option<Rc<AllLists>>,
}

/// A level whose borders and lists are complete.
#[derive(Clone, Copy)]
pub struct Level<'a> {
    publisher: &'a Publisher,
    slot: usize,
}

/// A publish, a commit and an exchange of delay 0 do the same to the ghosts, so they are one call. The checking
/// mode adds the step, in two marks.
#[inline(always)]
fn signature(delay: usize, step: Option<usize>) -> Signature {
    let mut signature = Signature::new(step.is_some().into()).with_detail(delay);
    step.into_iter().flat_map(|step| [step, step >> 16]).for_each(|mark| signature.add_array(mark));
    signature
}

fn describe(signature: Signature) -> String {
    let call = match signature.detail() {
        0 => "a publish or exchange at delay 0".to_owned(),
        delay => format!("an exchange at delay {delay}"),
    };
    match signature.operation() {
        0 => call,
        _ => format!("{call} in step {}", signature.mark(1) << 16 | signature.mark(0)),
    }
}

impl Publisher {
    /// The number of levels.
    pub fn levels(&self) -> usize {
        self.exchanges.len()
    }

    /// The number of elements in a level, halo and batch included.
    pub fn level_len(&self) -> usize {
        self.geometry.len
    }

    /// The number of batch elements.
    pub fn batch(&self) -> usize {
        self.batch
    }

    pub(crate) fn level_bytes(&self) -> usize {
        self.geometry.bytes()
    }

    pub(crate) fn holds(&self, address: *const u8) -> bool {
        address.addr().wrapping_sub(self.memory.start().addr()) < self.memory.len()
    }

    #[inline(always)]
    fn slot(&self, delay: usize) -> Result<usize> {
        let levels = self.levels();
        ensure!(delay < levels, Argument, "the delay is {delay}, expected 0 to {}", levels - 1);
        Ok(if self.newest + delay < levels { self.newest + delay } else { self.newest + delay - levels })
    }

    #[inline]
    fn offset(&self, slot: usize) -> usize {
        slot * self.level_bytes().next_multiple_of(ALIGNMENT)
    }

    #[inline]
    fn start(&self, slot: usize) -> *mut u8 {
        self.memory.start().wrapping_add(self.offset(slot))
    }

    #[inline(always)]
    fn lists_of(&self, slot: usize) -> Option<&Lists> {
        self.lists.as_ref().map(|all| all.of(slot))
    }

    /// The cells of a slot that has no exchange in flight, to be changed.
    fn settled<T: Value>(&mut self, slot: usize) -> &mut [T] {
        assert!(self.exchanges[slot].is_none());
        self.lists_of(slot).into_iter().for_each(|lists| lists.forget());
        // SAFETY: the slot is aligned and initialised, and only an exchange in flight could touch it.
        unsafe {
            std::slice::from_raw_parts_mut(self.start(slot).cast(), self.level_bytes() / size_of::<T>())
        }
    }

    /// Lists a settled slot's own cells, on their way from `activity` if there is one.
    fn start_lists(&mut self, slot: usize, activity: Option<&[f32]>) {
        assert!(self.exchanges[slot].is_none());
        if let Some(lists) = self.lists_of(slot) {
            // SAFETY: as above, and the publisher is borrowed exclusively.
            unsafe { lists.start(activity, &self.channel.context().workers()) };
        }
    }

    /// Waits for the slot's exchange, and leaves its lists for later.
    #[inline(always)]
    fn settle(&mut self, slot: usize) -> Result<()> {
        if let Some(number) = self.exchanges[slot] {
            self.channel.wait(number)?;
            self.exchanges[slot] = None;
        }
        Ok(())
    }

    /// Begins the exchange of a level that has been settled.
    #[inline(always)]
    fn begin(&mut self, delay: usize, operation: &'static str) -> Result<()> {
        self.channel.relieve(LEVELS_IN_FLIGHT);
        let (slot, step) = (self.slot(delay)?, self.channel.context().checks().then_some(self.step));
        // SAFETY: the plan was made for a level, and the exchange keeps the levels alive.
        let number = unsafe {
            self.channel.begin(Call::holding(operation, Waiting::Later), |operands| {
                operands.signature = signature(delay, step);
                if let Some(lists) = &self.lists {
                    operands.codec = Some((lists.clone(), slot));
                }
                operands.add(
                    &self.plan,
                    [Array::allocated(&self.memory, self.offset(slot), self.geometry.element)],
                )
            })
        }?;
        self.exchanges[slot] = Some(number);
        Ok(())
    }

    fn set_time(&mut self, slot: usize, time: f64) {
        self.times[slot * self.batch..][..self.batch].fill(time);
    }

    /// Copies `activity`, halo included, into level 0 and begins exchanging its borders.
    /// If level 0 is still in flight, it waits for that first.
    pub fn publish<T: Value>(&mut self, activity: &[T], time: f64) -> Result<()> {
        let (bytes, expected) = (size_of_val(activity), self.level_bytes());
        ensure!(bytes == expected, Argument, "the activity has {bytes} bytes, but a level has {expected}");
        self.geometry.check_scalar(T::SCALAR, None)?;
        let (activity, slot): (&[u8], _) = (bytemuck::cast_slice(activity), self.newest);
        self.channel.context().check_running()?;
        self.channel.context().check_on_host(activity, "the activity")?;
        self.settle(slot)?;
        let floats = bytemuck::try_cast_slice(activity).ok().filter(|_| self.lists.is_some());
        if floats.is_none() {
            self.channel.context().workers().copy(activity, self.settled(slot));
        }
        self.start_lists(slot, floats);
        self.set_time(slot, time);
        self.begin(0, "publish")
    }

    /// Level 0, to write the next state into without a copy. It holds what it held before.
    /// [`Self::commit`] then publishes it.
    pub fn acquire<T: Value>(&mut self) -> Result<&mut [T]> {
        self.edit(0)
    }

    /// Publishes what has been written into level 0.
    pub fn commit(&mut self, time: f64) -> Result<()> {
        self.channel.context().check_running()?;
        self.settle(self.newest)?;
        self.start_lists(self.newest, None);
        self.begin(0, "commit")?;
        self.set_time(self.newest, time);
        Ok(())
    }

    /// A level to change. Its lists are rebuilt when it is next waited for.
    pub fn edit<T: Value>(&mut self, delay: usize) -> Result<&mut [T]> {
        let slot = self.slot(delay)?;
        self.check_type::<T>()?;
        self.geometry.check_scalar(T::SCALAR, None)?;
        self.settle(slot)?;
        Ok(self.settled(slot))
    }

    fn check_type<T: Value>(&self) -> Result<()> {
        let (asked, size) = (size_of::<T>(), self.geometry.element.size());
        let fits = size.checked_rem(asked) == Some(0) && align_of::<T>() <= ALIGNMENT;
        ensure!(fits, Argument, "the type has {asked} bytes, but the elements have {size}");
        Ok(())
    }

    /// Makes level 0 a copy of level 1, borders and lists included, and sends nothing.
    /// With a single level it does nothing.
    pub fn copy_forward(&mut self, time: f64) -> Result<()> {
        if self.levels() == 1 {
            return Ok(());
        }
        let (newest, older) = (self.newest, self.slot(1)?);
        self.wait(1)?;
        self.settle(newest)?;
        // SAFETY: these are two different slots, and neither is in flight.
        unsafe {
            self.start(older).copy_to_nonoverlapping(self.start(newest), self.level_bytes());
            self.lists.iter().for_each(|all| all.of(newest).copy_from(all.of(older)));
        }
        self.set_time(newest, time);
        Ok(())
    }

    /// Begins exchanging the borders of a level again, after any exchange of it that is still in flight.
    #[inline]
    pub fn exchange_borders(&mut self, delay: usize) -> Result<()> {
        let slot = self.slot(delay)?;
        self.settle(slot)?;
        self.lists_of(slot).into_iter().for_each(|lists| lists.forget());
        self.begin(delay, "exchange")
    }

    /// Whether a level is complete, lists included. It never blocks.
    pub fn is_exchange_finished(&mut self, delay: usize) -> Result<bool> {
        let finished =
            self.exchanges[self.slot(delay)?].map_or(Ok(true), |number| self.channel.test(number))?;
        Ok(finished && self.wait(delay).map(|()| true)?)
    }

    /// Waits until a level's borders and lists are complete.
    #[inline]
    pub fn wait(&mut self, delay: usize) -> Result<()> {
        let slot = self.slot(delay)?;
        self.settle(slot)?;
        if let Some(lists) = self.lists_of(slot) {
            // SAFETY: the slot is settled, and the publisher is borrowed exclusively.
            unsafe { lists.complete() };
        }
        Ok(())
    }

    /// Brings the lists of all levels up to date, waiting for those in flight. A dense publisher has none.
    pub fn update_all_active_indices(&mut self) -> Result<()> {
        (0..self.levels()).rev().try_for_each(|delay| self.update_active_indices(delay))
    }

    /// The same for one level.
    pub fn update_active_indices(&mut self, delay: usize) -> Result<()> {
        self.slot(delay)?;
        if self.lists.is_some() {
            self.wait(delay)?;
        }
        Ok(())
    }

    /// Waits for the oldest level and makes it level 0, contents intact. The others age by one.
    pub fn increase_time_level(&mut self) -> Result<()> {
        let oldest = self.levels() - 1;
        self.wait(oldest)?;
        (self.newest, self.step) = (self.slot(oldest)?, self.step + 1);
        Ok(())
    }

    /// Waits for a level and returns it.
    pub fn read(&mut self, delay: usize) -> Result<Level<'_>> {
        self.wait(delay)?;
        self.level(delay)
    }

    /// A level that has been waited for. Unlike [`Self::read`], it lets several be held at once.
    pub fn level(&self, delay: usize) -> Result<Level<'_>> {
        let slot = self.slot(delay)?;
        let complete =
            self.exchanges[slot].is_none() && self.lists_of(slot).is_none_or(|lists| lists.is_complete());
        ensure!(complete, State, "the level at delay {delay} has not been waited for");
        Ok(Level { publisher: self, slot })
    }

    /// The time at which a batch element of a level was published.
    pub fn last_update_time(&self, batch_element: usize, delay: usize) -> Result<f64> {
        let last = self.batch - 1;
        ensure!(
            batch_element <= last,
            Argument,
            "the batch element is {batch_element}, expected 0 to {last}"
        );
        Ok(self.times[self.slot(delay)? * self.batch + batch_element])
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

impl<'a> Level<'a> {
    /// All cells, halo included.
    pub fn cells<T: Value>(&self) -> Result<&'a [T]> {
        let publisher = self.publisher;
        publisher.check_type::<T>()?;
        // SAFETY: the slot has no exchange in flight, and none can begin while the publisher is borrowed.
        Ok(unsafe {
            std::slice::from_raw_parts(
                publisher.start(self.slot).cast(),
                publisher.level_bytes() / size_of::<T>(),
            )
        })
    }

    /// The active cells of a batch element in ascending order. It is empty if the publisher is dense.
    ///
    /// # Panics
    /// If a sparse publisher has no such batch element.
    pub fn active(&self, batch_element: usize) -> &'a [Active] {
        self.publisher.lists_of(self.slot).map_or(&[], |lists| lists.list(batch_element))
    }

    /// Where the cells, the counts and the lists start. None of them ever moves.
    pub(crate) fn addresses(&self) -> (*const u8, *const i64, *const Active) {
        let none = (std::ptr::null(), std::ptr::null());
        let (counts, lists) = self.publisher.lists_of(self.slot).map_or(none, |lists| lists.addresses());
        (self.publisher.start(self.slot), counts, lists)
    }
}
