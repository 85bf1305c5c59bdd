//! Arrays that halox allocates for a field.

use super::Field;
use crate::element::Value;
use crate::error::{ensure, Result};
use crate::exchange::Allocation;
use crate::transport::ALIGNMENT;
use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

/// An array that halox has allocated. Ranks of one node copy between such arrays directly.
pub struct FieldStorage(pub(crate) Rc<Allocation>);

impl FieldStorage {
    /// The whole array. It is empty if `T` is not plain numbers.
    pub fn cells<T: Value>(&self) -> &[Cell<T>] {
        let len =
            self.0.len().checked_div(size_of::<T>()).filter(|_| align_of::<T>() <= ALIGNMENT).unwrap_or(0);
        // SAFETY: the memory is aligned and initialised. Neighbours touch it only during an exchange.
        unsafe {
            std::slice::from_raw_parts(
                if len == 0 { std::ptr::dangling() } else { self.0.start().cast() },
                len,
            )
        }
    }

    /// The same as a plain slice, which threads can share. It fails while an exchange that was given up may still use it.
    pub fn as_mut_slice<T: Value>(&mut self) -> Result<&mut [T]> {
        ensure!(Rc::strong_count(&self.0) == 1, State, "an exchange that was given up still has the array");
        let cells = self.cells::<T>();
        // SAFETY: no exchange has it, and a new one would borrow `self`.
        Ok(unsafe { std::slice::from_raw_parts_mut(cells.as_ptr().cast_mut().cast(), cells.len()) })
    }

    /// The array of the tile that `field` stands for. It is empty if the storage was not allocated for such a field.
    pub fn cells_of<T: Value>(&self, field: &Field) -> &[Cell<T>] {
        let [start, len] =
            [field.offset(), field.geometry.bytes()].map(|bytes| bytes / size_of::<T>().max(1));
        let is_aligned = field.offset().is_multiple_of(size_of::<T>());
        self.cells().get(start..start + len).filter(|_| is_aligned).unwrap_or_default()
    }
}

impl Field {
    /// Collective. A zeroed array for this field, in shared memory where that is possible. On a grid from tiles it
    /// has the arrays of all the rank's tiles, each at its view's [offset](Self::offset).
    pub fn allocate(&self) -> Result<FieldStorage> {
        self.allocate_if(Ok(()))
    }

    pub(crate) fn allocate_if(&self, checked: Result<()>) -> Result<FieldStorage> {
        let (context, geometry) = (self.grid().context(), &self.geometry);
        let bytes = self
            .common
            .contents
            .as_ref()
            .and_then(|contents| contents.offsets.last().copied())
            .unwrap_or(geometry.bytes());
        let (memory, unanimous) = context.vote("allocating an array", |terms| {
            checked?;
            Allocation::reserve(context, "the array", (1, bytes), geometry.layout.dense_everywhere, terms)
        })?;
        Ok(FieldStorage(Allocation::new(Arc::new(memory), unanimous)))
    }
}
