//! The memory that halox keeps in a space.

use super::staging::Upload;
use super::MemorySpace;
use crate::error::Result;
use crate::reuse::{self, Clock, Pool};
use crate::transport::Hold;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::Arc;

/// A space, and the mark after halox's latest work there. The program's stream may be gone, but a mark stays.
struct Stream {
    space: Rc<dyn MemorySpace>,
    latest: Cell<u64>,
    /// What is to be freed once a mark has been reached, and whether it is on the host.
    doomed: RefCell<Vec<(u64, *mut u8, bool)>>,
    /// A child of `fork` cannot use its parent's GPU.
    process: u32,
}

impl Stream {
    /// Frees what it can without waiting for a mark, and tells whether that was all. What a failed stream may use is leaked.
    fn free_doomed(&self) -> bool {
        let mut doomed = self.doomed.borrow_mut();
        doomed.retain(|&(mark, start, on_host)| {
            let is_unused =
                (self.process == std::process::id()).then(|| self.space.has_reached(mark).ok()).flatten();
            if is_unused == Some(true) {
                // SAFETY: it came from this space, whose work on it has ended.
                unsafe { self.space.free(start, on_host) };
            }
            is_unused == Some(false)
        });
        doomed.is_empty()
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        while !self.free_doomed() {
            std::thread::yield_now();
        }
    }
}

/// What a buffer is for. Each has a pool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Tables,
    TablesOnHost,
    Packed,
    PackedOnHost,
    Results,
}

impl Purpose {
    fn is_on_host(self) -> bool {
        matches!(self, Self::TablesOnHost | Self::PackedOnHost)
    }
}

pub(super) struct Buffer {
    stream: Rc<Stream>,
    purpose: Purpose,
    pub start: *mut u8,
    len: usize,
    /// MPI has a clone while it uses the buffer.
    hold: Arc<()>,
}

impl Buffer {
    pub fn hold(&self) -> Hold {
        self.hold.clone()
    }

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
        // What MPI holds is leaked, since the space must not be called later.
        if !self.is_held() {
            self.stream.doomed.borrow_mut().push((
                self.stream.latest.get(),
                self.start,
                self.purpose.is_on_host(),
            ));
            self.stream.free_doomed();
        }
    }
}

/// A memory space with what halox keeps in it.
pub struct Device {
    stream: Rc<Stream>,
    serial: u64,
    pub(super) uploads: RefCell<Vec<Rc<Upload>>>,
    /// The host's side of uploads that may not have ended.
    pub(super) in_transit: RefCell<Vec<Buffer>>,
    pools: RefCell<[Pool<Buffer>; 5]>,
    /// Packed buffers that MPI still had when their exchanges ended.
    held: RefCell<Vec<Buffer>>,
    leased: RefCell<Vec<Range<usize>>>,
    clock: RefCell<Clock>,
}

impl Device {
    pub fn new(space: Rc<dyn MemorySpace>) -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let (stream, serial) = (
            Rc::new(Stream {
                space,
                latest: Cell::new(0),
                doomed: RefCell::default(),
                process: std::process::id(),
            }),
            SERIAL.fetch_add(1, Ordering::Relaxed),
        );
        let (uploads, in_transit, pools, held, leased, clock) = Default::default();
        Self { stream, serial, uploads, in_transit, pools, held, leased, clock }
    }

    pub fn space(&self) -> &Rc<dyn MemorySpace> {
        &self.stream.space
    }

    /// A space may know only the program's own arrays.
    pub fn contains(&self, address: *const u8) -> bool {
        self.space().contains(address)
            || self.leased.borrow().iter().any(|bytes| bytes.contains(&address.addr()))
    }

    /// All that a schedule depends on.
    pub fn identity(&self) -> u64 {
        self.serial << 1 | u64::from(self.space().is_known_to_mpi())
    }

    /// Follows all work that halox queues.
    pub fn mark(&self) -> Result<u64> {
        self.space().mark().inspect(|&mark| self.stream.latest.set(mark))
    }

    pub(super) fn take(&self, purpose: Purpose, bytes: usize) -> Result<Buffer> {
        let taken = self.pools.borrow_mut()[purpose as usize].take(bytes.max(16));
        taken.or_else(|len| {
            let start = self.space().allocate(len, purpose.is_on_host())?;
            Ok(Buffer { stream: self.stream.clone(), purpose, start, len, hold: Arc::new(()) })
        })
    }

    /// Queued work may still use it, so its next user must follow on the stream, or wait for a later mark.
    pub(super) fn give(&self, buffer: Buffer) {
        match buffer.is_held() {
            true => self.held.borrow_mut().push(buffer),
            false => self.pools.borrow_mut()[buffer.purpose as usize].give(buffer),
        }
    }

    /// Once in each exchange.
    pub(super) fn tidy(&self) {
        self.stream.free_doomed();
        for released in self.held.borrow_mut().extract_if(.., |buffer| !buffer.is_held()) {
            self.pools.borrow_mut()[released.purpose as usize].give(released);
        }
        if self.clock.borrow_mut().ends_period() {
            self.pools.borrow_mut().iter_mut().for_each(Pool::end_period);
        }
    }

    pub fn lease(self: &Rc<Self>, bytes: usize) -> Result<Lease> {
        let buffer = self.take(Purpose::Results, bytes)?;
        self.leased.borrow_mut().push(buffer.start.addr()..buffer.start.addr() + buffer.len);
        Ok(Lease { buffer: Some(buffer), device: self.clone() })
    }
}

/// Memory in a space, for the results of a call.
pub struct Lease {
    buffer: Option<Buffer>,
    device: Rc<Device>,
}

impl Lease {
    pub fn start(&self) -> *mut u8 {
        self.buffer.as_ref().map_or(std::ptr::null_mut(), |buffer| buffer.start)
    }

    /// Copies from the host, and waits for that.
    ///
    /// # Safety
    /// It must have room for the `bytes` from `offset` on.
    pub unsafe fn write(&self, offset: usize, bytes: &[u8]) -> Result<()> {
        let space = self.device.space();
        space.copy(bytes.as_ptr(), self.start().wrapping_add(offset), bytes.len(), false)?;
        space.synchronize()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.device.leased.borrow_mut().retain(|bytes| bytes.start != self.start().addr());
        self.buffer.take().into_iter().for_each(|buffer| self.device.give(buffer));
    }
}
