//! The exchanges of a grid's fields.

use super::patched::Motion;
use super::{Field, FieldStorage, Geometry, Grid};
use crate::element::{Op, Scalar, Value};
use crate::error::{ensure, Result};
use crate::exchange::{Allocation, Array, Call, Request, Signature, Waiting};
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

    #[inline(always)]
    pub(super) fn width(self) -> Option<usize> {
        match self {
            Self::Halo { width } | Self::Reverse { width, .. } => width,
            Self::SharedSum | Self::SharedCopy => None,
        }
    }

    #[inline(always)]
    fn pattern(self, field: &Geometry) -> Pattern {
        match self {
            Self::Halo { width } => field.halo_pattern(width),
            Self::Reverse { width, .. } => Pattern::OwnedHalo { width: field.depth(width), star: field.star },
            Self::SharedSum => Pattern::AllHolders,
            Self::SharedCopy => Pattern::Owner,
        }
    }

    /// The call, and its place in [`OPERATIONS`].
    #[inline(always)]
    pub(super) fn call(self, waiting: Waiting) -> (Call, u8) {
        let holding = |operation| Call::holding(operation, waiting);
        match self {
            Self::Halo { .. } => (holding("exchange"), 0),
            Self::SharedSum => (Call { op: Some(Op::Sum), clears: true, ..holding("shared_sum") }, 1),
            Self::SharedCopy => (holding("shared_copy"), 2),
            Self::Reverse { op, .. } => {
                (Call { backward: true, op: Some(op), ..holding("reverse") }, 3 + op as u8)
            }
        }
    }
}

const OPERATIONS: [&str; 8] = [
    "an exchange",
    "a shared sum",
    "a shared copy",
    "a reverse sum",
    "a reverse minimum",
    "a reverse maximum",
    "a reverse replacement",
    "an adjoint",
];
pub(super) const REPLACE: u8 = 6;
pub(super) const ADJOINT: u8 = 7;

/// A signature's detail is one more than the width, or 0 for the whole halo. Its marks number the grid's fields.
pub(super) fn describe(signature: Signature) -> String {
    let operation = OPERATIONS.get(usize::from(signature.operation())).unwrap_or(&"unknown");
    let width =
        signature.detail().checked_sub(1).map_or(String::new(), |width| format!(" with width {width}"));
    format!("{operation} of {}{width}", signature.list_arrays(|number| format!("field {number}")))
}

/// One array of a field, borrowed for an exchange.
#[derive(Clone)]
pub struct GridArray<'a> {
    pub(super) field: &'a Field,
    data: *mut u8,
    allocation: Option<&'a Rc<Allocation>>,
    /// What Rust takes its numbers to be.
    scalar: Option<Scalar>,
    is_read_only: bool,
}

impl<'a> GridArray<'a> {
    /// An array of the caller's.
    pub fn new<T: Value>(field: &'a Field, array: &'a mut [T]) -> Result<Self> {
        Self::from_cells(field, Cell::from_mut(array).as_slice_of_cells())
    }

    /// One that stays usable during [`Grid::overlap`].
    pub fn from_cells<T: Value>(field: &'a Field, array: &'a [Cell<T>]) -> Result<Self> {
        Self::of_memory::<T>(field, array.as_ptr().cast(), size_of_val(array))
    }

    /// One that is only saved, or is the source of a transfer.
    pub fn read_only<T: Value>(field: &'a Field, array: &'a [T]) -> Result<Self> {
        Ok(Self {
            is_read_only: true,
            ..Self::of_memory::<T>(field, array.as_ptr().cast(), size_of_val(array))?
        })
    }

    fn of_memory<T: Value>(field: &'a Field, data: *const u8, bytes: usize) -> Result<Self> {
        let needed = field.geometry.bytes();
        ensure!(bytes >= needed, Argument, "the array has {bytes} bytes, but its field needs {needed}");
        Ok(Self {
            field,
            data: data.cast_mut(),
            allocation: None,
            scalar: Some(T::SCALAR),
            is_read_only: false,
        })
    }

    /// An array that halox has allocated. All ranks must then pass such an array.
    pub fn from_storage(field: &'a Field, array: &'a FieldStorage) -> Result<Self> {
        ensure!(
            array.0.suits(field.grid().context()),
            Argument,
            "the array was allocated on another context"
        );
        Ok(Self { allocation: Some(&array.0), ..Self::from_cells(field, array.cells_of::<u8>(field))? })
    }

    /// # Safety
    /// `data` must have the field's length, and lie at its offset in `storage` if there is one.
    #[inline]
    pub(crate) unsafe fn unchecked(
        field: &'a Field,
        data: *mut u8,
        storage: Option<&'a FieldStorage>,
    ) -> Self {
        Self { field, data, allocation: storage.map(|storage| &storage.0), scalar: None, is_read_only: false }
    }

    pub(crate) fn field(&self) -> &'a Field {
        self.field
    }

    /// Refuses array number `at` of a call on `grid`, unless it is of that tile and field.
    #[inline(always)]
    pub(crate) fn in_place(self, grid: &Grid, at: usize, (tile, number): (usize, usize)) -> Result<Self> {
        let (its_tile, its_number) = (self.field.tile, self.field.common.number);
        ensure!(Rc::ptr_eq(&self.field.grid().0, &grid.0), Argument, "a field belongs to another grid");
        ensure!(
            (its_tile, its_number) == (tile, number),
            Argument,
            "array {at} is of field {its_number} on tile {its_tile}, expected field {number} on tile {tile}"
        );
        Ok(self)
    }

    /// Where it starts, for a call that `writes` it or not.
    #[inline(always)]
    pub(crate) fn start(&self, writes: bool) -> Result<*mut u8> {
        ensure!(!(writes && self.is_read_only), Argument, "an array is read-only, but the call writes it");
        Ok(self.data)
    }

    /// For the engine, if its type suits `op`. One that `is_copied` only never changes its signs.
    #[inline(always)]
    pub(super) fn checked(self, op: Option<Op>, is_copied: bool) -> Result<Array> {
        self.start(true)?;
        if let Some(scalar) = self.scalar.filter(|_| !is_copied) {
            self.field.geometry.check_scalar(scalar, op)?;
        }
        Ok(self.for_engine())
    }

    #[inline(always)]
    pub(super) fn for_engine(&self) -> Array {
        match self.allocation {
            Some(memory) => Array::allocated(memory, self.field.offset(), self.field.geometry.element),
            None => Array::lent(self.data, self.field.geometry.element),
        }
    }
}

impl Grid {
    /// Exchanges all `arrays` with one message per neighbour. The neighbours make the same call.
    /// On a grid from tiles, the list has the same fields for each tile, tile by tile.
    pub fn exchange(&self, what: GridExchange, arrays: &[GridArray]) -> Result<()> {
        // SAFETY: the arrays have been checked, and are borrowed until the request is over.
        unsafe { self.start(what, arrays.iter().cloned().map(Ok), Waiting::AtOnce) }?.wait()
    }

    /// The same while `work` runs, which must leave alone what is received, and not change what is sent.
    /// After a time-out, neighbours may still copy from and to arrays that halox has allocated.
    pub fn overlap<T>(
        &self,
        what: GridExchange,
        arrays: &[GridArray],
        work: impl FnOnce() -> T,
    ) -> Result<T> {
        // SAFETY: as above.
        unsafe { self.start(what, arrays.iter().cloned().map(Ok), Waiting::Later) }?.after(work)
    }

    #[inline(always)]
    pub(super) fn check_field<'a>(&self, field: &'a Field, op: Option<Op>) -> Result<&'a Field> {
        ensure!(Rc::ptr_eq(&field.grid().0, &self.0), Argument, "a field belongs to another grid");
        op.map_or(Ok(()), |op| op.check(field.geometry.element.scalar())).map(|()| field)
    }

    /// # Safety
    /// The arrays must have their fields' lengths and last as long as the request, which must be waited for
    /// as `waiting` says.
    #[inline(always)]
    pub(crate) unsafe fn start<'a>(
        &self,
        what: GridExchange,
        arrays: impl ExactSizeIterator<Item = Result<GridArray<'a>>> + Clone,
        waiting: Waiting,
    ) -> Result<Request> {
        let needs_patches =
            |array: GridArray| array.field.common.contents.as_ref().is_some_and(|all| all.needs_patches);
        if self.0.patched.are_expected()
            && (self.0.list.is_some() || arrays.clone().flatten().any(needs_patches))
        {
            return self.start_patched(Motion::of(what, waiting), arrays);
        }
        let (call, operation) = what.call(waiting);
        self.0.channel.request(call, |operands| {
            let (mut signature, mut widest) = (Signature::new(operation), 0);
            for array in arrays {
                let array = array?;
                let (field, geometry) = (self.check_field(array.field, call.op)?, &array.field.geometry);
                let array = array.checked(call.op, what == GridExchange::SharedCopy)?;
                field.with_plan(what.pattern(geometry), |plan| operands.add(plan, [array]))?;
                signature.add_array(field.common.number);
                widest = widest.max(geometry.widest);
            }
            operands.signature = signature
                .with_detail(what.width().filter(|&width| width < widest).map_or(0, |width| width + 1));
            Ok(())
        })
    }
}
