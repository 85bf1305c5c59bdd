//! What the application lends a context: its threads and its memory spaces. They serve the contexts that are
//! split off from it too, whenever they are set.

use super::array::Place;
use super::mover::{ends_of, Mover};
use super::{Call, Operands};
use crate::device::{Device, MemorySpace};
use crate::error::{ensure, Result};
use crate::kernels::Workers;
use std::cell::RefCell;
use std::rc::Rc;

#[derive(Default)]
pub struct Equipment {
    /// `None` leaves the choice to the parent.
    workers: RefCell<Option<Workers>>,
    devices: RefCell<Vec<Rc<Device>>>,
    parent: Option<Rc<Equipment>>,
}

impl Equipment {
    pub fn inheriting(parent: &Rc<Self>) -> Self {
        Self { parent: Some(parent.clone()), ..Self::default() }
    }

    #[inline]
    fn lineage(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |equipment| equipment.parent.as_deref())
    }

    pub fn set_workers(&self, workers: Workers) {
        self.workers.replace(Some(workers));
    }

    #[inline]
    pub fn workers(&self) -> Workers {
        self.lineage().find_map(|equipment| equipment.workers.borrow().clone()).unwrap_or_default()
    }

    pub fn add_space(&self, space: Rc<dyn MemorySpace>) {
        self.devices.borrow_mut().push(Rc::new(Device::new(space)));
    }

    pub fn remove_space(&self, space: &Rc<dyn MemorySpace>) {
        self.devices.borrow_mut().retain(|device| !Rc::ptr_eq(&device.space, space));
    }

    #[inline]
    pub fn has_spaces(&self) -> bool {
        self.lineage().any(|equipment| !equipment.devices.borrow().is_empty())
    }

    pub fn device_of(&self, address: *const u8) -> Option<Rc<Device>> {
        let find =
            |all: &Self| all.devices.borrow().iter().find(|device| device.space.contains(address)).cloned();
        self.lineage().find_map(find)
    }

    /// Finds out where a call's arrays lie, and gives each plan its mover. An array that has no cells to send
    /// or receive may be anywhere.
    #[cold]
    pub fn locate(&self, call: Call, operands: &mut Operands) -> Result<()> {
        if operands.is_patched() {
            let is_on_host = |array: &super::Array| self.device_of(array.start).is_none();
            let callers = &operands.arrays[..operands.arrays.len() - 2];
            ensure!(callers.iter().all(is_on_host), Argument, "an array lies in device memory, which tile lists, parts, slip walls and adjoints do not take");
            return Ok(());
        }
        for bound in &mut operands.plans {
            let (plan, ends) = (&bound.plan, ends_of(&bound.plan, call));
            let uses =
                |side: usize| plan.peers.iter().any(|peer| !peer.sides(call.backward)[side].1.is_empty());
            let (reads, writes) = (uses(0), uses(1) || !plan.fills.is_empty());
            if !reads && !writes {
                continue;
            }
            let arrays = &mut operands.arrays[bound.first_array..];
            let source = self.device_of(arrays[ends[0]].start).filter(|_| reads);
            let target = match reads && ends[0] == ends[1] {
                true => source.clone(),
                false => self.device_of(arrays[ends[1]].start).filter(|_| writes),
            };
            let alike = source.as_ref().map(Rc::as_ptr) == target.as_ref().map(Rc::as_ptr);
            ensure!(
                alike || !(reads && writes),
                Argument,
                "an array is sent from one memory space and received in another"
            );
            if let Some(device) = source.or(target) {
                let has_two_ends = plan.peers.iter().all(|peer| peer.arrays == plan.peers[0].arrays);
                ensure!(has_two_ends, Argument, "a memory space takes plans of one source and one target");
                ends.into_iter().for_each(|end| arrays[end].place = Place::Device);
                bound.mover = Mover::Device(device, None);
            }
        }
        Ok(())
    }
}
