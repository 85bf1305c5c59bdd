//! The tables and buffers that halox keeps in a memory space, and the two halves of an exchange there.

use super::{Combination, CombineKernel, MemorySpace, MoveKernel};
use crate::element::Element;
use crate::error::Result;
use crate::plan::packed::{Distance, Packing, Scatter, Tables};
use crate::plan::{Edition, Plan};
use crate::reuse::{self, Clock, Pool};
use crate::size;
use crate::transport::Hold;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::{Rc, Weak};
use std::sync::Arc;

struct Buffer {
    space: Rc<dyn MemorySpace>,
    on_host: bool,
    start: *mut u8,
    len: usize,
    /// MPI has a clone while it uses the buffer.
    hold: Arc<()>,
}

impl Buffer {
    fn is_held(&self) -> bool {
        Arc::strong_count(&self.hold) > 1
    }
}

impl reuse::Buffer for Buffer {
    fn bytes(&self) -> usize {
        self.len
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // What MPI holds is leaked, since the space must not be called later. So is what a failed stream may use.
        if !self.is_held() && self.space.synchronize().is_ok() {
            // SAFETY: it came from this space, whose work has ended.
            unsafe { self.space.free(self.start, self.on_host) };
        }
    }
}

/// What a buffer is for. Each has a pool.
#[derive(Clone, Copy)]
enum Purpose {
    Tables,
    Packed,
    PackedOnHost,
}

/// A plan's tables in the space.
struct Upload {
    plan: Weak<Plan>,
    edition: Edition,
    /// They depend on these too: the direction, whether MPI gets device pointers, and whether values are combined.
    usage: [bool; 3],
    /// Without their indexes, which are in the buffer.
    tables: Tables,
    buffer: Buffer,
}

impl Upload {
    fn list(&self, range: &Range<usize>) -> *const i64 {
        self.buffer.start.cast::<i64>().wrapping_add(range.start)
    }
}

/// A memory space with what halox keeps in it.
pub struct Device {
    pub space: Rc<dyn MemorySpace>,
    uploads: RefCell<Vec<Rc<Upload>>>,
    pools: RefCell<[Pool<Buffer>; 3]>,
    /// Packed buffers that MPI still had when their exchanges ended.
    held: RefCell<Vec<Buffer>>,
    clock: RefCell<Clock>,
}

/// One plan's share of an exchange in flight.
pub struct Staging {
    device: Rc<Device>,
    upload: Rc<Upload>,
    /// The packed buffer, and the host's copy if some neighbour is served through the host.
    buffers: [Option<Buffer>; 2],
    target: *mut u8,
    element: Element,
    combination: Option<Combination>,
}

impl Device {
    pub fn new(space: Rc<dyn MemorySpace>) -> Self {
        let (uploads, pools, held, clock) = Default::default();
        Self { space, uploads, pools, held, clock }
    }

    fn take(&self, purpose: Purpose, bytes: usize) -> Result<Buffer> {
        let taken = self.pools.borrow_mut()[purpose as usize].take(bytes.max(16));
        taken.or_else(|len| {
            let (space, on_host) = (self.space.clone(), matches!(purpose, Purpose::PackedOnHost));
            Ok(Buffer { start: space.allocate(len, on_host)?, space, on_host, len, hold: Arc::new(()) })
        })
    }

    fn give(&self, purpose: Purpose, buffer: Buffer) {
        match buffer.is_held() {
            true => self.held.borrow_mut().push(buffer),
            false => self.pools.borrow_mut()[purpose as usize].give(buffer),
        }
    }

    fn upload(
        &self,
        (plan, edition, packing): (&Rc<Plan>, Edition, &Packing),
        combines: bool,
    ) -> Result<Rc<Upload>> {
        let usage = [packing.is_backward(), packing.has(Distance::Far), combines];
        let mut uploads = self.uploads.borrow_mut();
        if let Some(upload) = uploads.iter().find(|upload| upload.edition == edition && upload.usage == usage)
        {
            return Ok(upload.clone());
        }
        // A plan that its owner changes or drops is no longer the same allocation.
        let ended =
            uploads.extract_if(.., |upload| upload.plan.strong_count() == 0).filter_map(Rc::into_inner);
        ended.for_each(|upload| self.give(Purpose::Tables, upload.buffer));
        let mut tables = packing.tables(plan, combines)?;
        let words = std::mem::take(&mut tables.indexes);
        let buffer = self.take(Purpose::Tables, size_of_val(&words[..]))?;
        if !words.is_empty() {
            // SAFETY: the buffer has room, and the words last until the copy has ended.
            unsafe { self.space.copy(words.as_ptr().cast(), buffer.start, size_of_val(&words[..]), false) }?;
            self.space.synchronize()?;
        }
        let upload = Rc::new(Upload { plan: Rc::downgrade(plan), edition, usage, tables, buffer });
        size::push("a memory space's tables", &mut uploads, upload.clone()).map(|()| upload)
    }

    /// Queues the packing of `source`. The space must be synchronised before the buffers are exchanged,
    /// which also ends any earlier use of them.
    ///
    /// # Safety
    /// Both arrays must lie in the space and hold what `plan` names, `target` until it has been scattered to.
    pub unsafe fn gather(
        self: &Rc<Self>,
        plan: (&Rc<Plan>, Edition, &Packing),
        [source, target]: [*mut u8; 2],
        element: Element,
        combination: Option<Combination>,
    ) -> Result<Staging> {
        for released in self.held.borrow_mut().extract_if(.., |buffer| !buffer.is_held()) {
            self.pools.borrow_mut()[Purpose::Packed as usize].give(released);
        }
        if self.clock.borrow_mut().ends_period() {
            self.pools.borrow_mut().iter_mut().for_each(Pool::end_period);
        }
        let (upload, packing, size) = (self.upload(plan, combination.is_some())?, plan.2, element.size());
        let bytes = size::product("the packed elements", &[packing.gathered.end, size])?;
        let mut staging =
            Staging { device: self.clone(), upload, buffers: [None, None], target, element, combination };
        staging.buffers[0] = Some(self.take(Purpose::Packed, bytes)?);
        if packing.has(Distance::Near) {
            staging.buffers[1] = Some(self.take(Purpose::PackedOnHost, bytes)?);
        }
        let (count, on_device) = (packing.gathered.len(), staging.on_device());
        if count * size > 0 {
            let (to, to_indexes) = (on_device.add(packing.gathered.start * size), std::ptr::null());
            let from_indexes = staging.upload.list(&staging.upload.tables.gather);
            self.space.launch_move(MoveKernel { count, size, from: source, from_indexes, to, to_indexes })?;
        }
        let (start, len) = (packing.to_near.start * size, packing.to_near.len() * size);
        if len > 0 {
            self.space.copy(on_device.add(start), staging.on_host().add(start), len, true)?;
        }
        Ok(staging)
    }
}

impl Staging {
    fn start(&self, which: usize) -> *mut u8 {
        self.buffers[which].as_ref().map_or(std::ptr::null_mut(), |buffer| buffer.start)
    }

    pub fn on_device(&self) -> *mut u8 {
        self.start(0)
    }

    pub fn on_host(&self) -> *mut u8 {
        self.start(1)
    }

    /// For MPI, while it uses the packed buffer.
    pub fn hold(&self) -> Hold {
        self.buffers[0].as_ref().map_or_else(|| Arc::new(()), |buffer| buffer.hold.clone())
    }

    /// Brings a message to its place in the packed buffer, unless it has arrived there. A neighbour whose
    /// arrays are on the host sends short ones to the host.
    ///
    /// # Safety
    /// The message must have `len` bytes, and the buffer room for them from `offset` on.
    pub unsafe fn take_in(&self, message: *const u8, offset: usize, len: usize) -> Result<()> {
        let (space, place) = (&self.device.space, self.on_device().add(offset));
        match message == place || len == 0 {
            true => Ok(()),
            false => space.copy(message, place, len, false).and_then(|()| space.synchronize()),
        }
    }

    /// Queues the unpacking of what has arrived.
    ///
    /// # Safety
    /// See [`Device::gather`].
    pub unsafe fn scatter(&self, packing: &Packing) -> Result<()> {
        let Self { upload, target: to, element, combination, .. } = self;
        let (space, from, none, size) =
            (&self.device.space, self.on_device().cast_const(), std::ptr::null(), element.size());
        let copy = |from, from_indexes, targets: &Range<usize>| match targets.len() * size {
            0 => Ok(()),
            _ => space.launch_move(MoveKernel {
                count: targets.len(),
                size,
                from,
                from_indexes,
                to: *to,
                to_indexes: upload.list(targets),
            }),
        };
        let combine = |combination, starts, positions, targets: &Range<usize>| match targets.len() * size {
            0 => Ok(()),
            _ => space.launch_combine(CombineKernel {
                count: targets.len(),
                element: *element,
                combination,
                from,
                starts,
                positions,
                to: *to,
                targets: upload.list(targets),
            }),
        };
        if packing.from_near.len() * size > 0 {
            space.copy(self.on_host(), self.on_device(), packing.from_near.len() * size, false)?;
        }
        match (&upload.tables.scatter, *combination) {
            (Scatter::Combine { targets, starts, positions }, Some(how)) => {
                combine(how, upload.list(starts), upload.list(positions), targets)
            }
            (Scatter::Copy(targets) | Scatter::Combine { targets, .. }, _) => copy(from, none, targets),
        }?;
        upload.tables.fills.iter().try_for_each(|fill| match &fill.constant {
            Some([value, zeros]) => copy(upload.list(value).cast(), upload.list(zeros), &fill.cells),
            None => combine(Combination::Negate, none, none, &fill.cells),
        })
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        for (purpose, buffer) in [Purpose::Packed, Purpose::PackedOnHost].into_iter().zip(&mut self.buffers) {
            buffer.take().into_iter().for_each(|buffer| self.device.give(purpose, buffer));
        }
    }
}
