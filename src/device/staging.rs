//! The two halves of an exchange on a device.

use super::buffers::{Buffer, Device, Purpose};
use super::program::{Program, Stage};
use super::{BoxesKernel, NEAR_ARRAYS};
use crate::error::Result;
use crate::plan::jobs::{CONSTANTS, FIRST_ARRAY, JOBS, PACKED};
use crate::size;
use crate::transport::Hold;
use std::ops::Range;
use std::ptr::{null, null_mut};
use std::rc::{Rc, Weak};

/// A program keeps so many lists of its further arrays, since codes swap their time levels.
const MOST_ADDRESS_LISTS: usize = 8;

/// A program's tables in the space, or the addresses of its further arrays.
pub(super) struct Upload {
    program: Weak<Program>,
    /// Empty for the tables.
    addresses: Vec<i64>,
    buffer: Buffer,
}

/// One device's share of an exchange in flight.
pub struct Staging {
    device: Rc<Device>,
    program: Rc<Program>,
    uploads: [Option<Rc<Upload>>; 2],
    /// The packed buffer, and the host's copy if anything may pass through there.
    buffers: [Option<Buffer>; 2],
    /// The mark after the packing, until it is known to have been reached.
    packed_at: Option<u64>,
    in_transit: Vec<Buffer>,
}

impl Device {
    /// The upload that has just these `addresses`, or without any the tables.
    fn find(
        &self,
        program: &Rc<Program>,
        addresses: impl Iterator<Item = i64> + Clone,
    ) -> Result<Rc<Upload>> {
        let mut uploads = self.uploads.borrow_mut();
        let is_ours = |upload: &Upload| upload.program.as_ptr() == Rc::as_ptr(program);
        let known = uploads
            .iter()
            .find(|upload| is_ours(upload) && upload.addresses.iter().copied().eq(addresses.clone()));
        if let Some(upload) = known {
            return Ok(upload.clone());
        }
        let is_list = |upload: &Upload| is_ours(upload) && !upload.addresses.is_empty();
        let mut is_full = uploads.iter().filter(|upload| is_list(upload)).count() >= MOST_ADDRESS_LISTS;
        let is_spent = |upload: &mut Rc<Upload>| {
            upload.program.strong_count() == 0 || (is_list(upload) && std::mem::take(&mut is_full))
        };
        uploads.extract_if(.., is_spent).filter_map(Rc::into_inner).for_each(|spent| self.give(spent.buffer));

        let (addresses, mut tables) = (size::collect(JOBS, addresses)?, program.words.borrow_mut());
        size::reserve(JOBS, &mut uploads, 1)?;
        let buffer = self.upload(if addresses.is_empty() { &tables } else { &addresses })?;
        if addresses.is_empty() {
            *tables = Vec::new();
        }
        uploads.push(Rc::new(Upload { program: Rc::downgrade(program), addresses, buffer }));
        Ok(uploads[uploads.len() - 1].clone())
    }

    /// It goes through pinned memory, since a copy from any other would wait for the stream.
    fn upload(&self, words: &[i64]) -> Result<Buffer> {
        let (bytes, mut in_transit) = (size_of_val(words), self.in_transit.borrow_mut());
        let buffer = self.take(Purpose::Tables, bytes)?;
        if bytes > 0 {
            size::push(JOBS, &mut in_transit, self.take(Purpose::TablesOnHost, bytes)?)?;
            let on_host = in_transit[in_transit.len() - 1].start;
            // SAFETY: both buffers have room, and are kept until a later mark has been reached.
            unsafe {
                on_host.copy_from_nonoverlapping(words.as_ptr().cast(), bytes);
                self.space().copy(on_host, buffer.start, bytes, false).and(self.mark())?;
            }
        }
        Ok(buffer)
    }

    /// Queues the packing. Nobody may touch the buffers until that [has ended](Staging::is_packed), which also ends
    /// any earlier use of them. `array` says where each of the call's starts.
    ///
    /// # Safety
    /// The arrays that the program names must lie in the space and hold what it names, until they have been unpacked to.
    pub unsafe fn pack(
        self: &Rc<Self>,
        program: &Rc<Program>,
        array: &dyn Fn(usize) -> *mut u8,
    ) -> Result<Staging> {
        self.tidy();
        let (uploads, buffers, packed_at, in_transit) = Default::default();
        let mut staging = Staging {
            device: self.clone(),
            program: program.clone(),
            uploads,
            buffers,
            packed_at,
            in_transit,
        };
        staging.buffers[0] = Some(self.take(Purpose::Packed, program.areas.len)?);
        if program.areas.on_host > 0 {
            staging.buffers[1] = Some(self.take(Purpose::PackedOnHost, program.areas.on_host)?);
        }
        staging.uploads[0] = Some(self.find(program, std::iter::empty())?);
        if program.arrays > NEAR_ARRAYS {
            let further =
                (NEAR_ARRAYS..program.arrays).map(|at| array(at - FIRST_ARRAY as usize).addr() as i64);
            staging.uploads[1] = Some(self.find(program, further)?);
        }
        let queued = staging.run(0, array).and_then(|()| staging.copy(program.areas.to_host.clone(), true));
        let mark = self.mark();
        let mark = queued.and(mark)?;
        staging.in_transit = self.in_transit.take();
        staging.packed_at = (program.areas.is_shared || !staging.in_transit.is_empty()).then_some(mark);
        Ok(staging)
    }
}

impl Staging {
    fn start(&self, which: usize) -> *mut u8 {
        self.buffers[which].as_ref().map_or(null_mut(), |buffer| buffer.start)
    }

    pub fn on_device(&self) -> *mut u8 {
        self.start(0)
    }

    pub fn on_host(&self) -> *mut u8 {
        self.start(1)
    }

    /// For MPI, while it uses the packed buffer.
    pub fn hold(&self) -> Option<Hold> {
        self.buffers[0].as_ref().map(Buffer::hold)
    }

    pub fn is_packed(&mut self) -> Result<bool> {
        if self.packed_at.map_or(Ok(true), |mark| self.device.space().has_reached(mark))? {
            self.packed_at = None;
            self.in_transit.drain(..).for_each(|buffer| self.device.give(buffer));
        }
        Ok(self.packed_at.is_none())
    }

    unsafe fn copy(&self, bytes: Range<usize>, to_host: bool) -> Result<()> {
        let [from, to] = [usize::from(!to_host), usize::from(to_host)]
            .map(|which| self.start(which).wrapping_add(bytes.start));
        match bytes.is_empty() {
            true => Ok(()),
            false => self.device.space().copy(from, to, bytes.len(), to_host),
        }
    }

    unsafe fn run(&self, stage: usize, array: &dyn Fn(usize) -> *mut u8) -> Result<()> {
        let [words, further] = self
            .uploads
            .each_ref()
            .map(|upload| upload.as_ref().map_or(null_mut(), |upload| upload.buffer.start));
        let start_of = |number: u32| match number {
            PACKED => self.on_device(),
            CONSTANTS => words,
            _ => array((number - FIRST_ARRAY) as usize),
        };
        let space = &**self.device.space();
        match &self.program.stages[stage] {
            Stage::Lists(launches) => {
                launches.iter().try_for_each(|lists| lists.launch(space, words.cast(), start_of))
            }
            Stage::Boxes(table) if table.threads == 0 => Ok(()),
            Stage::Boxes(table) => space.launch_boxes(&BoxesKernel {
                threads: table.threads,
                count: table.count,
                table: words.cast::<i64>().wrapping_add(table.start),
                further_arrays: if further.is_null() { null() } else { further.cast() },
                arrays: std::array::from_fn(|at| {
                    if at < self.program.arrays {
                        start_of(at as u32)
                    } else {
                        null_mut()
                    }
                }),
            }),
        }
    }

    /// Queues the unpacking of what has arrived. The `strays` were expected on the device, but have come to the host.
    ///
    /// # Safety
    /// See [`Device::pack`].
    pub unsafe fn unpack(
        &self,
        strays: impl Iterator<Item = Range<usize>>,
        array: &dyn Fn(usize) -> *mut u8,
    ) -> Result<()> {
        let mut from_host = strays.chain([self.program.areas.from_host.clone()]);
        let queued =
            from_host.try_for_each(|bytes| self.copy(bytes, false)).and_then(|()| self.run(1, array));
        let mark = self.device.mark();
        queued.and(mark).map(drop)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        self.device.in_transit.borrow_mut().append(&mut self.in_transit);
        self.buffers.iter_mut().filter_map(Option::take).for_each(|buffer| self.device.give(buffer));
    }
}
