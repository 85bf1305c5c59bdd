//! The usual exchange of a stencil code, on plain slices.

use super::{Field, GridArray, GridExchange};
use crate::element::Value;
use crate::error::Result;
use crate::exchange::Waiting;
use std::cell::Cell;

impl Field {
    /// Fills the ghosts of one array. [`Grid::exchange`](super::Grid::exchange) takes several, and has the other kinds.
    ///
    /// ```
    /// use halox::{Axis, Context, Field, FieldSpec, Grid, GridOptions};
    ///
    /// let ring = [Axis { cells: 3, periodic: true, ..Axis::default() }];
    /// let grid = Grid::new(&Context::serial()?, &ring, GridOptions::default())?;
    /// let field = Field::new(&grid, &FieldSpec::of::<i32>(&grid, 1))?;
    /// let mut u = [0, 1, 2, 3, 0];
    /// field.exchange(&mut u)?;
    /// assert_eq!((u, field.origin()), ([3, 1, 2, 3, 1], vec![-1]));
    /// # Ok::<(), halox::Error>(())
    /// ```
    pub fn exchange<T: Value>(&self, array: &mut [T]) -> Result<()> {
        self.grid().exchange(GridExchange::HALO, &[GridArray::new(self, array)?])
    }

    /// Fills the ghosts of `arrays`, and meanwhile lets `work` read them, on any threads. It must not rely on their ghosts.
    pub fn overlap<T: Value, R, const N: usize>(
        &self,
        arrays: [&mut [T]; N],
        work: impl FnOnce([&[T]; N]) -> R + Send,
    ) -> Result<R> {
        let cells = arrays.map(|array| Cell::from_mut(array).as_slice_of_cells());
        let listed = cells.iter().map(|array| GridArray::from_cells(self, array));
        // SAFETY: the arrays are checked and borrowed until the request is over, and nothing writes them during `work`.
        unsafe {
            let request = self.grid().start(GridExchange::HALO, listed, Waiting::Later)?;
            request.after_undisturbed(|| {
                work(cells.map(|array| std::slice::from_raw_parts(array.as_ptr().cast(), array.len())))
            })
        }
    }
}
