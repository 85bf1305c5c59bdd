//! The exchanges of a grid's fields.

use super::{Field, FieldStorage, Grid};
use crate::element::{Op, Value};
use crate::error::{ensure, Result};
use crate::exchange::{Call, Part, Request, Storage};
use crate::plan::grid::Pattern;
use std::cell::Cell;
use std::rc::Rc;

/// What an exchange does. A `width` limits it to the ghosts that are at most so deep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum GridExchange {
    /// Fills the ghosts. The shared ends of nodal fields are left alone.
    Halo { width: Option<usize> },
    /// Combines every ghost of a point of the domain into that point, with the same bits on every run.
    Reverse { op: Op, width: Option<usize> },
    /// Gives every holder of a shared point the sum of all their values, with the same bits on each.
    SharedSum,
    /// Gives every holder of a shared point the value of the tile that starts there.
    SharedCopy,
}

impl GridExchange {
    /// Fills all ghosts.
    pub const HALO: Self = Self::Halo { width: None };

    #[inline]
    fn pattern(self, field: &Field) -> Pattern {
        match self {
            Self::Halo { width } => field.halo_pattern(width),
            Self::Reverse { width, .. } => Pattern::OwnedHalo { width: field.depth(width), star: field.star },
            Self::SharedSum => Pattern::AllHolders,
            Self::SharedCopy => Pattern::Owner,
        }
    }

    #[inline]
    fn call(self) -> Call {
        let (mut call, choice) = match self {
            Self::Halo { .. } => (Call::holding("exchange"), 0),
            Self::Reverse { op, .. } => {
                (Call { backward: true, op: Some(op), ..Call::holding("reverse") }, op as usize)
            }
            Self::SharedSum => (Call { op: Some(Op::Sum), clears: true, ..Call::holding("shared_sum") }, 1),
            Self::SharedCopy => (Call::holding("shared_copy"), 2),
        };
        call.sign(choice);
        call
    }
}

/// One array of a field, borrowed for an exchange.
#[derive(Clone)]
pub struct GridArray<'a> {
    pub(crate) field: &'a Field,
    pub(crate) data: *mut u8,
    pub(crate) storage: Option<Storage>,
}

impl<'a> GridArray<'a> {
    /// An array of the caller's.
    pub fn new<T: Value>(field: &'a Field, array: &'a mut [T]) -> Result<Self> {
        Self::from_cells(field, Cell::from_mut(array).as_slice_of_cells())
    }

    /// One that stays usable during [`Grid::overlap`].
    pub fn from_cells<T: Value>(field: &'a Field, array: &'a [Cell<T>]) -> Result<Self> {
        let (bytes, needed) = (size_of_val(array), field.len * field.element.size());
        ensure!(bytes >= needed, Argument, "the array has {bytes} bytes, but its field needs {needed}");
        Ok(Self { field, data: array.as_ptr().cast_mut().cast(), storage: None })
    }

    /// An array that halox has allocated. All ranks must then pass such an array.
    pub fn from_storage(field: &'a Field, array: &'a FieldStorage) -> Result<Self> {
        Ok(Self { storage: Some(array.storage()), ..Self::from_cells(field, array.cells::<u8>())? })
    }
}

impl FieldStorage {
    pub(crate) fn storage(&self) -> Storage {
        Storage::Owned { memory: self.memory.clone(), direct: self.direct }
    }
}

impl Grid {
    /// Exchanges all `arrays` with one message per neighbour. The neighbours make the same call.
    pub fn exchange(&self, what: GridExchange, arrays: &[GridArray]) -> Result<()> {
        self.overlap(what, arrays, || ())
    }

    /// The same while `work` runs, which must leave alone what is received, and not change what is sent.
    pub fn overlap<T>(
        &self,
        what: GridExchange,
        arrays: &[GridArray],
        work: impl FnOnce() -> T,
    ) -> Result<T> {
        // SAFETY: the arrays have been checked, and are borrowed until the request is over.
        unsafe { self.start(what, arrays.iter().cloned().map(Ok), false) }?.after(work)
    }

    /// # Safety
    /// The arrays must have their fields' lengths and last as long as the request. With `blocking`, the
    /// caller must wait at once.
    #[inline]
    pub(crate) unsafe fn start<'a>(
        &self,
        what: GridExchange,
        arrays: impl Iterator<Item = Result<GridArray<'a>>> + Clone,
        blocking: bool,
    ) -> Result<Request> {
        let (channel, mut call) = (&self.0.channel, what.call());
        for array in arrays.clone() {
            let field = array?.field;
            ensure!(Rc::ptr_eq(&field.grid.0, &self.0), Argument, "a field belongs to another grid");
            call.op.map_or(Ok(()), |op| op.check(field.element.scalar()))?;
            field.plan(what.pattern(field))?;
            call.sign(field.number);
        }
        let parts = arrays.flatten().filter_map(|GridArray { field, data, storage }| {
            let storage = match storage {
                // Its points are about to be cleared, so they must be packed and not sent from where they are.
                _ if what == GridExchange::SharedSum => Storage::Lent,
                Some(owned) => owned,
                None if blocking => channel.blocking_storage(),
                None => Storage::Lent,
            };
            let plan = field.plan(what.pattern(field)).ok()?;
            Some(Part { plan, source: data, target: data, element: field.element, storage })
        });
        channel.request(call, parts)
    }
}
