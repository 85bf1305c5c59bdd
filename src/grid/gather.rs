//! Moving a whole field to and from one rank, for input and output.

use super::{Field, Porter, Stored};
use crate::collectives::Spread;
use crate::element::Value;
use crate::error::{ensure, Result};
use crate::plan::tiles::{Corner, Record};
use crate::size;
use bytemuck::{cast_slice, cast_slice_mut};

impl Field {
    /// The elements of the whole field without ghosts or padding, panel after panel. A nodal axis has one more
    /// point than cells, even if it is periodic.
    pub fn global_len(&self) -> Result<usize> {
        let points =
            self.geometry.layout.lines.iter().map(|line| line.cuts.cells() + usize::from(line.nodal));
        size::product("the whole field", &points.chain([self.grid().panels()]).collect::<Vec<_>>())
    }

    /// Collective. Collects the own points of every rank's `array` in `global` on `root`. On a grid from tiles,
    /// `array` has those of all the rank's tiles, each at its view's [offset](Self::offset).
    pub fn gather<T: Value>(&self, root: usize, array: &[T], global: &mut [T]) -> Result<()> {
        self.spread(Spread::Gather, Ok((root, cast_slice(array), cast_slice_mut(global))))
    }

    /// Collective. Fills the own points of every rank's `array` from `global` on `root`.
    pub fn scatter<T: Value>(&self, root: usize, global: &[T], array: &mut [T]) -> Result<()> {
        self.spread(Spread::Scatter, Ok((root, cast_slice(global), cast_slice_mut(array))))
    }

    /// The bytes that this rank needs in its own array and in the global one.
    pub(crate) fn spread_lens(&self, root: usize) -> Result<(usize, usize)> {
        let global = if root == self.grid().context().rank() { self.global_len()? } else { 0 };
        let own = self.contents().offsets[self.grid().tile_count()];
        Ok((own, size::product("the whole field", &[global, self.element().size()])?))
    }

    pub(crate) fn spread(&self, spread: Spread, arguments: Result<(usize, &[u8], &mut [u8])>) -> Result<()> {
        let (grid, operation) = (self.grid(), ["gather", "scatter"][spread as usize]);
        let (context, format, scatters) =
            (grid.context(), &self.contents().format, matches!(spread, Spread::Scatter));
        let (holdings, chunk, arrays, global) = context.agree(operation, |terms| {
            self.check_whole(operation).and(if scatters { Ok(()) } else { grid.check_apart() })?;
            let (root, from, to) = arguments?;
            terms.same("the root", context.check_rank(root as i64, "the root")?);
            self.identify(terms);
            let ((has, has_global), (needs, needs_global)) =
                (spread.mine_and_all(from.len(), to.len()), self.spread_lens(root)?);
            ensure!(has >= needs, Argument, "the array has {has} bytes, but its field needs {needs}");
            ensure!(
                has_global >= needs_global,
                Argument,
                "the global array has {has_global} bytes, but needs {needs_global}"
            );
            // The two ends of a regular grid's periodic axis are gathered apart.
            let wraps = grid.periodic().map(|periodic| periodic && !scatters && grid.0.list.is_some());
            let holdings = grid.holdings(format.nodal, wraps)?;
            let (element, points) = (format.element_bytes(), holdings.points());
            let record = Record { element, points, batch: format.batch, panels: grid.panels(), prefix: 0 };
            let chunk = (root == context.rank())
                .then(|| record.chunks(usize::MAX))
                .transpose()?
                .map(|whole| whole.get(0));
            let (own, global) = spread.mine_and_all(from.as_ptr().cast_mut(), to.as_mut_ptr());
            let arrays =
                (0..grid.tile_count()).map(|tile| own.wrapping_add(self.offset_of(tile).unwrap_or(0)));
            Ok((holdings, chunk, size::collect("the tiles", arrays)?, global))
        })?;
        let spacing = &|corner: &Corner| format.spacing(corner.tile, corner.cells);
        let stored = Stored {
            holdings,
            element: self.element(),
            hole: format.hole.as_deref(),
            arrays: &arrays,
            spacing,
        };
        let mut porter = Porter::new(context, (operation, operation), usize::MAX)?;
        // SAFETY: both slices have been checked, and only the mutable one is written.
        let moved = unsafe { porter.carry(&stored, Ok(chunk.as_ref()), global, scatters) }?;
        context.agree(operation, |_| moved)
    }
}
