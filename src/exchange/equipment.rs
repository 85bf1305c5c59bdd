//! What the application lends a context: its threads and its memory spaces. They serve the contexts that are
//! split off from it too, whenever they are set.

use super::array::Place;
use super::patience::Patience;
use super::queue::Queue;
use super::{Array, Operands};
use crate::device::{Device, MemorySpace};
use crate::element::Element;
use crate::error::{error, Result};
use crate::kernels::Workers;
use crate::size;
use std::cell::RefCell;
use std::rc::{Rc, Weak};

const WHAT: &str = "the memory spaces of a call";

#[derive(Default)]
pub struct Equipment {
    /// `None` leaves the choice to the parent.
    workers: RefCell<Option<Workers>>,
    devices: RefCell<Vec<Rc<Device>>>,
    /// The queues of all these contexts whose latest begin has returned before it could send.
    pub unsent: Rc<RefCell<Vec<Weak<RefCell<Queue>>>>>,
    parent: Option<Rc<Equipment>>,
}

impl Equipment {
    pub fn inheriting(parent: &Rc<Self>) -> Self {
        Self { parent: Some(parent.clone()), unsent: parent.unsent.clone(), ..Self::default() }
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
        self.devices.borrow_mut().retain(|device| !Rc::ptr_eq(device.space(), space));
    }

    #[inline]
    pub fn has_spaces(&self) -> bool {
        self.lineage().any(|equipment| !equipment.devices.borrow().is_empty())
    }

    fn devices(&self) -> impl Iterator<Item = Rc<Device>> + '_ {
        self.lineage().flat_map(|all| (0..).map_while(|at| all.devices.borrow().get(at).cloned()))
    }

    /// The device that `address` lies on. If it is the host's, the host may use it on return.
    #[cold]
    pub fn device_of(&self, address: *const u8, patience: &Patience) -> Result<Option<Rc<Device>>> {
        match self.devices().find(|device| device.contains(address)) {
            None => self.claim_for_host(address, patience).map(|()| None),
            found => Ok(found),
        }
    }

    /// Waits for the devices whose work may be using `address`.
    fn claim_for_host(&self, address: *const u8, patience: &Patience) -> Result<()> {
        for device in self.devices() {
            if !address.is_null() && device.space().may_use(address)? {
                let mark = device.mark()?;
                let poll = |_: &mut (), _| Ok(device.space().has_reached(mark)?.then_some(()));
                patience
                    .wait(&mut (), poll, |()| "an array on the host waits for the GPU's stream".to_owned())?;
            }
        }
        Ok(())
    }

    /// Finds out where a call's arrays lie.
    #[cold]
    pub fn locate(&self, operands: &mut Operands, patience: &Patience) -> Result<()> {
        // A plan of patches has two arrays of its own.
        let callers = operands.arrays.len() - 2 * usize::from(operands.is_patched());
        let Operands { arrays, devices, .. } = operands;
        for array in &mut arrays[..callers] {
            if !array.is_lent() {
                self.claim_for_host(array.start, patience)?;
                continue;
            }
            let Some(device) = self.device_of(array.start, patience)? else { continue };
            let number = devices.iter().position(|known| Rc::ptr_eq(known, &device)).unwrap_or(devices.len());
            array.place = Place::Device(
                number.try_into().map_err(|_| error!(Argument, "a call has more than 256 memory spaces"))?,
            );
            if number == devices.len() {
                size::push(WHAT, devices, device)?;
            }
        }
        (0..devices.len()).try_for_each(|device| {
            let place = Place::Packed(device as u8);
            size::push(WHAT, arrays, Array { place, ..Array::lent(std::ptr::null(), Element::of::<u8>()) })
        })
    }
}
