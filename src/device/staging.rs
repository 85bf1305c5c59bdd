//! The plans and buffers that halox keeps in a memory space, and the two halves of an exchange there.

use super::{Combination, CombineKernel, MemorySpace, MoveKernel};
use crate::element::Element;
use crate::error::Result;
use crate::plan::packed::{Packed, Scatter};
use crate::plan::{FillValue, Plan};
use crate::size;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::{Rc, Weak};

/// A buffer that is this much too large is replaced once so many uses in a row have not needed it.
const OVERSIZE: usize = 4;
const PATIENCE: usize = 64;

/// A reusable allocation.
struct Buffer {
    space: Rc<dyn MemorySpace>,
    on_host: bool,
    start: *mut u8,
    len: usize,
    underused: usize,
}

impl Buffer {
    fn new(space: &Rc<dyn MemorySpace>, on_host: bool) -> Self {
        Self { space: space.clone(), on_host, start: std::ptr::null_mut(), len: 0, underused: 0 }
    }

    fn fit(&mut self, bytes: usize) -> Result<()> {
        self.underused = if self.len > OVERSIZE * bytes + (1 << 20) { self.underused + 1 } else { 0 };
        if bytes > self.len || self.underused > PATIENCE {
            let len = if self.len == 0 { bytes } else { bytes + bytes / 4 }.max(16);
            self.release();
            (self.start, self.len) = (self.space.allocate(len, self.on_host)?, len);
        }
        Ok(())
    }

    fn release(&mut self) {
        // If the stream has failed, nobody knows what still uses the memory, so it is left alone.
        if self.len > 0 && self.space.synchronize().is_ok() {
            // SAFETY: it came from this space, whose work has ended.
            unsafe { self.space.free(self.start, self.on_host) };
        }
        (self.start, self.len, self.underused) = (std::ptr::null_mut(), 0, 0);
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        self.release();
    }
}

/// What an upload was made for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Usage {
    pub backward: bool,
    pub combines: bool,
    /// MPI gets device pointers.
    pub direct: bool,
}

/// A plan's index lists, then its constants, in the space.
struct Upload {
    plan: Weak<Plan>,
    usage: Usage,
    packed: Packed,
    tables: Buffer,
    constants: Vec<Option<usize>>,
}

impl Upload {
    fn list(&self, range: &Range<usize>) -> *const i64 {
        self.tables.start.cast::<i64>().wrapping_add(range.start)
    }
}

/// A memory space with what halox keeps in it.
pub struct Device {
    pub space: Rc<dyn MemorySpace>,
    uploads: RefCell<Vec<Rc<Upload>>>,
    /// One is free when nothing else refers to it.
    stagings: RefCell<Vec<Rc<Staging>>>,
}

/// The buffers of one array's exchange.
pub struct Staging {
    buffers: RefCell<[Buffer; 2]>,
    pending: Cell<Option<Unpacking>>,
}

struct Unpacking {
    upload: Rc<Upload>,
    target: *mut u8,
    element: Element,
    combination: Option<Combination>,
}

/// An array's packed elements: the plans that exchange them, each with its buffer.
pub struct Staged {
    pub staging: Rc<Staging>,
    pub near: (Rc<Plan>, *mut u8),
    pub far: (Rc<Plan>, *mut u8),
}

impl Device {
    pub fn new(space: Rc<dyn MemorySpace>) -> Self {
        Self { space, uploads: RefCell::default(), stagings: RefCell::default() }
    }

    /// A plan that its owner changes or drops is no longer the same allocation, which ends its upload.
    fn upload(
        &self,
        plan: &Rc<Plan>,
        usage: Usage,
        pack: impl FnOnce() -> Result<Packed>,
    ) -> Result<Rc<Upload>> {
        let mut uploads = self.uploads.borrow_mut();
        if let Some(upload) =
            uploads.iter().find(|upload| upload.plan.as_ptr() == Rc::as_ptr(plan) && upload.usage == usage)
        {
            return Ok(upload.clone());
        }
        let ended = uploads
            .extract_if(.., |upload| upload.plan.strong_count() == 0)
            .filter_map(Rc::into_inner)
            .last();
        let mut tables = ended.map_or_else(|| Buffer::new(&self.space, false), |upload| upload.tables);
        let mut packed = pack()?;
        let mut words = std::mem::take(&mut packed.indexes);
        let constant = |fill: &crate::plan::Fill| {
            let FillValue::Constant(bytes) = &fill.value else { return None };
            let start = words.len();
            words.resize(start + bytes.len().div_ceil(8), 0);
            bytemuck::cast_slice_mut(&mut words[start..])[..bytes.len()].copy_from_slice(bytes);
            Some(start)
        };
        let constants = plan.fills.iter().map(constant).collect();
        tables.fit(size_of_val(&words[..]))?;
        if !words.is_empty() {
            // SAFETY: the tables have room, and the words last until the copy has ended.
            unsafe { self.space.copy(words.as_ptr().cast(), tables.start, size_of_val(&words[..]), false) }?;
            self.space.synchronize()?;
        }
        let upload = Rc::new(Upload { plan: Rc::downgrade(plan), usage, packed, tables, constants });
        uploads.push(upload.clone());
        Ok(upload)
    }

    fn free_staging(&self) -> Rc<Staging> {
        let mut stagings = self.stagings.borrow_mut();
        stagings.iter().find(|staging| Rc::strong_count(staging) == 1).cloned().unwrap_or_else(|| {
            let buffers = RefCell::new([false, true].map(|on_host| Buffer::new(&self.space, on_host)));
            stagings.push(Rc::new(Staging { buffers, pending: Cell::new(None) }));
            stagings[stagings.len() - 1].clone()
        })
    }

    /// Queues the packing of `source`. The space must be synchronised before the buffers are exchanged,
    /// which also ends any earlier use of them.
    ///
    /// # Safety
    /// Both arrays must lie in the space and hold what `plan` names, `target` until it has been unpacked.
    pub unsafe fn pack(
        &self,
        (plan, usage, pack): (&Rc<Plan>, Usage, impl FnOnce() -> Result<Packed>),
        (source, target): (*const u8, *mut u8),
        element: Element,
        combination: Option<Combination>,
    ) -> Result<Staged> {
        let (upload, staging, size) = (self.upload(plan, usage, pack)?, self.free_staging(), element.size());
        let packed = &upload.packed;
        let bytes = size::product("the packed elements", &[packed.to_near.end, size])?;
        let [on_device, on_host] = {
            let [on_device, on_host] = &mut *staging.buffers.borrow_mut();
            on_device.fit(bytes)?;
            on_host.fit(if packed.near.peers.is_empty() { 0 } else { bytes })?;
            [on_device.start, on_host.start]
        };
        if !packed.gather.is_empty() && size > 0 {
            let (to, to_indexes) = (on_device.add(packed.gathered * size), std::ptr::null());
            let (count, from_indexes) = (packed.gather.len(), upload.list(&packed.gather));
            self.space.launch_move(MoveKernel { count, size, from: source, from_indexes, to, to_indexes })?;
        }
        let (start, len) = (packed.to_near.start * size, packed.to_near.len() * size);
        if len > 0 {
            self.space.copy(on_device.add(start), on_host.add(start), len, true)?;
        }
        let (near, far) = ((packed.near.clone(), on_host), (packed.far.clone(), on_device));
        staging.pending.set(Some(Unpacking { upload, target, element, combination }));
        Ok(Staged { staging, near, far })
    }
}

impl Staging {
    /// Queues the unpacking of what has arrived. Only the first call does anything.
    ///
    /// # Safety
    /// See [`Device::pack`].
    pub unsafe fn unpack(&self) -> Result<()> {
        let Some(Unpacking { upload, target: to, element, combination }) = self.pending.take() else {
            return Ok(());
        };
        let ([on_device, on_host], packed, size) = (&*self.buffers.borrow(), &upload.packed, element.size());
        let (space, from, none) = (&on_device.space, on_device.start.cast_const(), std::ptr::null());
        let copy = |from, from_indexes, targets: &Range<usize>| match targets.len() * size {
            0 => Ok(()),
            _ => space.launch_move(MoveKernel {
                count: targets.len(),
                size,
                from,
                from_indexes,
                to,
                to_indexes: upload.list(targets),
            }),
        };
        let combine = |combination, starts, positions, targets: &Range<usize>| match targets.len() * size {
            0 => Ok(()),
            _ => space.launch_combine(CombineKernel {
                count: targets.len(),
                element,
                combination,
                from,
                starts,
                positions,
                to,
                targets: upload.list(targets),
            }),
        };
        if packed.from_near.len() * size > 0 {
            space.copy(on_host.start, on_device.start, packed.from_near.len() * size, false)?;
        }
        match (&packed.scatter, combination) {
            (Scatter::Combine { targets, starts, positions }, Some(how)) => {
                combine(how, upload.list(starts), upload.list(positions), targets)
            }
            (Scatter::Copy(targets) | Scatter::Combine { targets, .. }, _) => copy(from, none, targets),
        }?;
        packed.fills.iter().zip(&upload.constants).try_for_each(|((cells, zeros), constant)| match constant {
            Some(word) => copy(upload.list(&(*word..*word)).cast(), upload.list(zeros), cells),
            None => combine(Combination::Negate, none, none, cells),
        })
    }
}
