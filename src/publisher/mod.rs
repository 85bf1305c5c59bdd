//! A ring of past states of a field, each with its borders filled and its active cells listed.

mod checkpoint;
mod lists;

pub use checkpoint::Format;

use crate::block::Block;
use crate::border::Layer;
use crate::diagnosis::Statistics;
use crate::element::{Element, Value};
use crate::error::{ensure, Result};
use crate::exchange::{Call, Channel, Context, Part, Storage, Terms};
use crate::kernels::active::Active;
use crate::plan::grid::{Layout, Pattern};
use crate::plan::Plan;
use crate::size;
use crate::transport::{Memory, ALIGNMENT};
use lists::{Levels, Lists};
use std::rc::Rc;

/// Beyond this many levels in flight, a new exchange first ends those that it can. Staging then follows
/// how far the neighbours lag, however long the delays are.
const LEVELS_IN_FLIGHT: usize = 8;

/// Keeps the last states of a layer. Delay 0 is the newest. All ranks publish and exchange in the same
/// order; they may wait and read in any order.
pub struct Publisher {
    channel: Channel,
    layout: Layout,
    pattern: Pattern,
    plan: Rc<Plan>,
    element: Element,
    /// Elements in a level, and the batch elements that they fall into.
    len: usize,
    batch: usize,
    memory: Rc<Memory>,
    direct: bool,
    /// The exchange that each slot of the ring may still be waiting for.
    exchanges: Vec<Option<u64>>,
    /// The slot of delay 0.
    newest: usize,
    /// For each slot and batch element.
    times: Vec<f64>,
    /// For each slot, if the publisher is sparse.
    lists: Vec<Rc<Lists>>,
}

/// A level whose borders and lists are complete.
#[derive(Clone, Copy)]
pub struct Level<'a> {
    publisher: &'a Publisher,
    slot: usize,
}

/// What a publisher is made for.
pub(crate) struct Shape {
    pub layout: Layout,
    /// The elements of a level, padding included.
    pub len: usize,
    pub pattern: Pattern,
    pub element: Element,
    pub batch: usize,
    pub ring: Ring,
}

#[derive(Clone, Copy)]
pub(crate) struct Ring {
    pub levels: usize,
    pub sparse: bool,
    /// What the caller takes a level's length to be.
    pub array_len: Option<usize>,
}

impl Publisher {
    /// Collective over the block. All `levels` start as zeros, with an update time of minus infinity.
    /// A `sparse` publisher lists the active cells of each level.
    pub fn new(block: &Block, layer: &Layer, levels: usize, sparse: bool) -> Result<Self> {
        Self::for_layer(block, Ok((*layer, Ring { levels, sparse, array_len: None })))
    }

    pub(crate) fn for_layer(block: &Block, arguments: Result<(Layer, Ring)>) -> Result<Self> {
        Self::create(block.context(), |terms| {
            let (layer, ring) = arguments?;
            let layout = layer.layout(block, terms)?;
            Ok(Shape {
                len: layout.len(),
                layout,
                pattern: Pattern::WHOLE_HALO,
                element: Element::of::<f32>(),
                batch: layer.nbatch,
                ring,
            })
        })
    }

    pub(crate) fn create(context: &Context, shape: impl FnOnce(&mut Terms) -> Result<Shape>) -> Result<Self> {
        let created = context.create("publisher", |terms| {
            let shape = shape(terms)?;
            let Shape { ring: Ring { levels, sparse, array_len }, batch, element, .. } = shape;
            ensure!(levels > 0, Argument, "the number of levels is 0, expected at least 1");
            terms.same("the number of levels", levels);
            terms.same("whether it is sparse", sparse);
            let (plan, len) = (shape.layout.plan(shape.pattern)?, shape.len);
            let claimed = array_len.unwrap_or(len);
            ensure!(claimed == len, Argument, "the array has {claimed} items, but its geometry has {len}");
            let level = size::product("a level", &[len, element.size()])?.next_multiple_of(ALIGNMENT);
            size::product("all levels", &[levels, level])?;
            Lists::check_len(if sparse { len / batch } else { 0 })?;
            // A sparse level's borders travel as lists, which beats even a direct copy.
            let shared = !sparse && context.would_copy_directly(&plan, element);
            let memory = Rc::new(context.allocate(levels, level, shared, terms)?);
            let listed = Levels { memory: &memory, count: levels, bytes_apart: level, len, batch };
            let lists =
                sparse.then(|| Lists::for_levels(listed, &plan, context.rank(), context.settings().check));
            let lists = lists.transpose()?.unwrap_or_default();
            let times =
                size::filled(f64::NEG_INFINITY, size::product("the update times", &[levels, batch])?)?;
            Ok((shape, plan, memory, size::filled(None, levels)?, times, lists))
        })?;
        let (shape, plan, memory, exchanges, times, lists) = created.value;
        Ok(Self {
            channel: created.channel,
            layout: shape.layout,
            pattern: shape.pattern,
            plan: Rc::new(plan),
            element: shape.element,
            len: shape.len,
            batch: shape.batch,
            memory,
            direct: created.unanimous,
            exchanges,
            newest: 0,
            times,
            lists,
        })
    }

    /// The number of levels.
    pub fn levels(&self) -> usize {
        self.exchanges.len()
    }

    /// The number of elements in a level, halo and batch included.
    pub fn level_len(&self) -> usize {
        self.len
    }

    /// The number of batch elements.
    pub fn batch(&self) -> usize {
        self.batch
    }

    pub(crate) fn level_bytes(&self) -> usize {
        self.len * self.element.size()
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
    fn start(&self, slot: usize) -> *mut u8 {
        self.memory.start().wrapping_add(slot * self.level_bytes().next_multiple_of(ALIGNMENT))
    }

    /// The cells of a slot that has no exchange in flight, to be changed.
    fn settled<T: Value>(&mut self, slot: usize) -> &mut [T] {
        assert!(self.exchanges[slot].is_none());
        self.lists.get(slot).into_iter().for_each(|lists| lists.forget());
        // SAFETY: the slot is aligned and initialised, and only an exchange in flight could touch it.
        unsafe {
            std::slice::from_raw_parts_mut(self.start(slot).cast(), self.level_bytes() / size_of::<T>())
        }
    }

    /// Lists a settled slot's own cells, on their way from `activity` if there is one.
    fn start_lists(&mut self, slot: usize, activity: Option<&[f32]>) {
        assert!(self.exchanges[slot].is_none());
        if let Some(lists) = self.lists.get(slot) {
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

    /// Begins a slot's exchange by the publisher's own plan, or by `other`.
    #[inline]
    fn begin(&mut self, other: Option<&Rc<Plan>>, slot: usize, operation: &'static str) -> Result<()> {
        self.channel.relieve(LEVELS_IN_FLIGHT);
        let storage = match self.lists.get(slot) {
            Some(lists) => Storage::Coded(lists.clone()),
            // The levels are only shared where the publisher's own plan needs that.
            None => Storage::Owned { memory: self.memory.clone(), direct: self.direct && other.is_none() },
        };
        let part = Part::in_place(other.unwrap_or(&self.plan), self.start(slot), self.element, storage);
        // SAFETY: the plan was made for a level, and the part keeps the levels alive.
        self.exchanges[slot] = Some(unsafe { self.channel.begin(Call::holding(operation), [part]) }?);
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
        let (activity, slot): (&[u8], _) = (bytemuck::cast_slice(activity), self.newest);
        self.channel.context().check_running()?;
        self.channel.context().check_on_host(activity, "the activity")?;
        self.settle(slot)?;
        let floats = bytemuck::try_cast_slice(activity).ok().filter(|_| !self.lists.is_empty());
        if floats.is_none() {
            self.channel.context().workers().copy(activity, self.settled(slot));
        }
        self.start_lists(slot, floats);
        self.set_time(slot, time);
        self.begin(None, slot, "publish")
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
        self.begin(None, self.newest, "commit")?;
        self.set_time(self.newest, time);
        Ok(())
    }

    /// A level to change. Its lists are rebuilt when it is next waited for.
    pub fn edit<T: Value>(&mut self, delay: usize) -> Result<&mut [T]> {
        let slot = self.slot(delay)?;
        self.check_type::<T>()?;
        self.settle(slot)?;
        Ok(self.settled(slot))
    }

    fn check_type<T: Value>(&self) -> Result<()> {
        let (asked, size) = (size_of::<T>(), self.element.size());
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
            self.lists.get(newest).into_iter().for_each(|lists| lists.copy_from(&self.lists[older]));
        }
        self.set_time(newest, time);
        Ok(())
    }

    /// Begins exchanging the borders of a level again, after any exchange of it that is still in flight.
    #[inline]
    pub fn exchange_borders(&mut self, delay: usize) -> Result<()> {
        let slot = self.slot(delay)?;
        self.settle(slot)?;
        self.lists.get(slot).into_iter().for_each(|lists| lists.forget());
        self.begin(None, slot, "exchange")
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
        if let Some(lists) = self.lists.get(slot) {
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
        if !self.lists.is_empty() {
            self.wait(delay)?;
        }
        Ok(())
    }

    /// Waits for the oldest level and makes it level 0, contents intact. The others age by one.
    pub fn increase_time_level(&mut self) -> Result<()> {
        let oldest = self.levels() - 1;
        self.wait(oldest)?;
        self.newest = self.slot(oldest)?;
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
            self.exchanges[slot].is_none() && self.lists.get(slot).is_none_or(|lists| lists.is_complete());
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
        self.publisher.lists.get(self.slot).map_or(&[], |lists| lists.list(batch_element))
    }

    /// Where the cells, the counts and the lists start. None of them ever moves.
    pub(crate) fn addresses(&self) -> (*const u8, *const i64, *const Active) {
        let none = (std::ptr::null(), std::ptr::null());
        let (counts, lists) = self.publisher.lists.get(self.slot).map_or(none, |lists| lists.addresses());
        (self.publisher.start(self.slot), counts, lists)
    }
}
