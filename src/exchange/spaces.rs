//! Exchanges of arrays that lie in a memory space. Each is replaced by its packed buffers, which the engine
//! moves like any others.

use super::{Call, Context, Part, Storage};
use crate::device::{Combination, Device, MemorySpace, Usage};
use crate::error::{ensure, Result};
use crate::plan::packed::Packed;
use std::rc::Rc;

impl Context {
    /// From now on, arrays that lie in `space` are packed and unpacked there. It is local: ranks may differ.
    pub fn add_space(&self, space: Rc<dyn MemorySpace>) {
        self.core().devices.borrow_mut().push(Rc::new(Device::new(space)));
    }

    /// Ends that. Exchanges in flight still use the space.
    pub fn remove_space(&self, space: &Rc<dyn MemorySpace>) {
        self.core().devices.borrow_mut().retain(|device| !Rc::ptr_eq(&device.space, space));
    }

    #[inline]
    pub(super) fn has_spaces(&self) -> bool {
        !self.core().devices.borrow().is_empty()
    }

    fn device_of(&self, address: *const u8) -> Option<Rc<Device>> {
        self.core().devices.borrow().iter().find(|device| device.space.contains(address)).cloned()
    }

    /// For calls that read an array on the host.
    #[inline]
    pub(crate) fn check_on_host(&self, array: *const [u8], name: &str) -> Result<()> {
        let on_host = !self.has_spaces() || array.is_empty() || self.device_of(array.cast()).is_none();
        ensure!(on_host, Argument, "{name} lies in device memory, which this call does not take");
        Ok(())
    }

    /// Where a part's arrays lie. One that has no elements may be anywhere.
    fn device_for(&self, part: &Part, call: Call) -> Result<Option<Rc<Device>>> {
        let sides = part.plan.peers.iter().map(|peer| call.sides(peer));
        let (reads, writes) = sides
            .fold((false, !part.plan.fills.is_empty()), |(reads, writes), (send, receive)| {
                (reads || !send.is_empty(), writes || !receive.is_empty())
            });
        let source = self.device_of(part.source).filter(|_| reads);
        let target = if reads && part.source == part.target {
            source.clone()
        } else {
            self.device_of(part.target).filter(|_| writes)
        };
        let alike = source.as_ref().map(Rc::as_ptr) == target.as_ref().map(Rc::as_ptr);
        ensure!(
            alike || !(reads && writes),
            Argument,
            "an array is sent from one memory space and received in another"
        );
        Ok(source.or(target))
    }

    /// Packs the parts that lie in a space, and puts their buffers in their place. `is_in_place` tells which
    /// ranks MPI can serve from the buffers themselves.
    ///
    /// # Safety
    /// See [`super::Channel::begin`].
    pub(super) unsafe fn stage(
        &self,
        call: Call,
        parts: &mut Vec<Part>,
        is_in_place: impl Fn(usize) -> bool,
    ) -> Result<()> {
        // Several arrays travel as one message, which is put together on the host.
        let alone = parts.len() == 1;
        let mut unsynchronized: Option<Rc<Device>> = None;
        for at in 0..parts.len() {
            let part = &parts[at];
            let Some(device) = self.device_for(part, call)? else { continue };
            let usage = Usage {
                backward: call.backward,
                combines: call.op.is_some(),
                direct: alone && device.space.is_known_to_mpi(),
            };
            let is_far = |rank| usage.direct && is_in_place(rank);
            let pack = || Packed::new(&part.plan, self.rank(), is_far, usage.backward, usage.combines);
            let combination =
                call.op.map(|op| if call.clears { Combination::SumOfValues } else { Combination::With(op) });
            let staged = device.pack(
                (&part.plan, usage, pack),
                (part.source, part.target),
                part.element,
                combination,
            )?;
            let element = part.element;
            let [near, far] = [staged.near, staged.far].map(|(plan, buffer)| {
                Part::in_place(&plan, buffer, element, Storage::Staged(staged.staging.clone()))
            });
            parts[at] = near;
            parts.extend(Some(far).filter(|far| !far.plan.peers.is_empty()));
            if let Some(other) =
                unsynchronized.replace(device.clone()).filter(|other| !Rc::ptr_eq(other, &device))
            {
                other.space.synchronize()?;
            }
        }
        unsynchronized.map_or(Ok(()), |device| device.space.synchronize())
    }
}
