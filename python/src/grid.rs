//! Grids, and what is done to arrays of several of their fields at once.

use crate::arrays::{Array, Numbers};
use crate::context::{counts, Context, Counts};
use crate::errors::{self, bad_argument, require, to_python};
use crate::field::{self, Field};
use crate::gate::Guarded;
use crate::request::{self, Request};
use halox::raw::{self, Motion};
use halox::{
    Axis, Backflow, GridExchange, GridOptions, PanelBox, Pivot, Seam, SeamAxis, TileOptions, TileSizes,
};
use pyo3::prelude::*;
use std::path::PathBuf;

#[pyclass(frozen, module = "halox._native")]
pub struct Grid {
    pub inner: Guarded<halox::Grid>,
    pub context: Py<Context>,
    pub is_fortran: bool,
    /// Its arrays come as lists, with one for each tile.
    pub is_listed: bool,
}

type Span = (usize, usize);
/// Cells, periodicity, tiles, their sizes, and this rank's own.
type AxisSpec = (usize, bool, usize, Option<Vec<usize>>, Option<Span>);
type TileSpec = (usize, Vec<Span>);
/// Both panels, and for each axis its cells, and the axis, step and offset that they lead to.
type SeamSpec = (usize, usize, Vec<((i64, i64), usize, i64, i64)>);
/// Arrays, each with its field.
pub type Pairs<'py> = Vec<(Bound<'py, Field>, Bound<'py, PyAny>)>;

fn axis((cells, periodic, tiles, sizes, own): AxisSpec) -> Axis {
    let own = own.map(|(start, end)| TileSizes::Own(start..end));
    Axis { cells, periodic, tiles, sizes: own.or(sizes.map(TileSizes::Listed)).unwrap_or_default() }
}

fn described(seam: &Seam) -> SeamSpec {
    let axes = seam.axes.iter().map(|one| ((one.cells.start, one.cells.end), one.axis, one.step, one.offset));
    (seam.panel, seam.from_panel, axes.collect())
}

#[pyfunction]
pub fn cubed_sphere(py: Python, cells: Vec<usize>, axes: [usize; 2]) -> PyResult<Vec<SeamSpec>> {
    Ok(Seam::cubed_sphere(&cells, axes)
        .map_err(|error| to_python(py, &error))?
        .iter()
        .map(described)
        .collect())
}

#[pyfunction]
pub fn north_fold(py: Python, cells: Vec<usize>, axes: [usize; 2], pivot: &str) -> PyResult<SeamSpec> {
    let pivot = match pivot {
        "F" | "f" => Pivot::F,
        "T" | "t" => Pivot::T,
        _ => return Err(bad_argument(format!("the pivot is {pivot:?}, expected \"F\" or \"T\""))),
    };
    Ok(described(&Seam::north_fold(&cells, axes, pivot).map_err(|error| to_python(py, &error))?))
}

#[inline]
pub fn motion(name: &str, op: Option<&str>, width: Option<i64>) -> PyResult<Motion> {
    require!(width.is_none_or(|width| width >= 0), "the width is {}, expected 0 or more", width.unwrap_or(0));
    let width = width.map(|width| width as usize);
    Ok(match (name, op) {
        (_, Some("replace")) => Motion::Back(Backflow::Replace { width }),
        (_, Some(op)) => Motion::Usual(GridExchange::Reverse { op: errors::op(op)?, width }),
        ("exchange", _) => Motion::Usual(GridExchange::Halo { width }),
        ("shared_sum", _) => Motion::Usual(GridExchange::SharedSum),
        ("shared_copy", _) => Motion::Usual(GridExchange::SharedCopy),
        ("adjoint", _) => Motion::Back(Backflow::Adjoint { width }),
        _ => return Err(bad_argument(format!("a {name} needs an op"))),
    })
}

impl Grid {
    /// `fields` has the field of each array. `arrays` has them one after another, each for all its tiles.
    #[inline]
    pub fn exchange<'a>(
        &self,
        py: Python,
        (motion, waits): (Motion, bool),
        fields: impl ExactSizeIterator<Item = &'a Field> + Clone,
        arrays: Vec<Array>,
    ) -> PyResult<Option<Request>> {
        request::exchange((py, &self.inner), (arrays, waits), |grid, arrays, waiting| {
            // SAFETY: the fields have checked the arrays, which are kept until the request is over.
            field::with_listed((&self.inner, grid), fields, arrays, |listed| unsafe {
                raw::start_on_grid(grid, motion, listed, waiting)
            })
        })
    }

    fn borrow_all(&self, pairs: &Pairs, writes: bool) -> PyResult<Vec<Array>> {
        let mut arrays = Vec::new();
        for (field, array) in pairs {
            require!(std::ptr::eq(field.get().grid.get(), self), "a field belongs to another grid");
            field.get().borrow(array, writes, &mut arrays)?;
        }
        Ok(arrays)
    }
}

#[pymethods]
impl Grid {
    #[new]
    fn new(py: Python, context: Py<Context>, spec: &Bound<PyAny>) -> PyResult<Self> {
        type Listing = (Vec<TileSpec>, Vec<SeamSpec>, bool);
        let (axes, is_fortran, cartesian, listing): (Vec<AxisSpec>, bool, bool, Option<Listing>) =
            context.get().arguments("creating the grid", spec)?;
        let (axes, is_listed) = (axes.into_iter().map(axis).collect::<Vec<_>>(), listing.is_some());
        let grid = context.get().0.run(py, |context| {
            let Some((tiles, seams, may_overlap)) = listing else {
                let options = GridOptions { fortran_order: is_fortran, first_axis_ranks: false, cartesian };
                return halox::Grid::new(context, &axes, options);
            };
            let tile = |(panel, cells): TileSpec| {
                PanelBox::new(panel, cells.into_iter().map(|(start, end)| start..end))
            };
            let seam_axis =
                |((start, end), axis, step, offset)| SeamAxis { cells: start..end, axis, step, offset };
            let seam = |(panel, from, axes): SeamSpec| {
                Seam::new(panel, from, axes.into_iter().map(seam_axis).collect())
            };
            let mut options = TileOptions::default();
            (options.fortran_order, options.may_overlap) = (is_fortran, may_overlap);
            options.seams = seams.into_iter().map(seam).collect();
            halox::Grid::from_tiles(
                context,
                &axes,
                &tiles.into_iter().map(tile).collect::<Vec<_>>(),
                &options,
            )
        })?;
        Ok(Self { inner: context.get().0.beside(grid), context, is_fortran, is_listed })
    }

    fn balanced(&self, py: Python, spec: &Bound<PyAny>) -> PyResult<Self> {
        let weights: Numbers<f64> = self.context.get().arguments("balancing the tiles", spec)?;
        let inner = self.inner.beside(self.inner.run(py, |grid| grid.balanced(weights.get()))?);
        Ok(Self { inner, context: self.context.clone_ref(py), is_fortran: self.is_fortran, is_listed: true })
    }

    /// This rank's tiles, and the number of panels.
    fn tiles(&self, py: Python) -> PyResult<(Vec<TileSpec>, usize)> {
        let tile =
            |tile: PanelBox| (tile.panel, tile.cells.iter().map(|cells| (cells.start, cells.end)).collect());
        self.inner.ask(py, |grid| Ok((grid.tiles().map(tile).collect(), raw::panels(grid))))
    }

    /// For each axis: which tile this rank has, and how many there are.
    fn places(&self, py: Python) -> PyResult<Vec<Span>> {
        self.inner.ask(py, |grid| Ok(grid.tile().iter().map(|tile| (tile.position, tile.tiles)).collect()))
    }

    /// Writes each cell's rank and tile, or -1.
    fn owners(
        &self,
        py: Python,
        panel: usize,
        cells: Numbers<usize>,
        mut found: Numbers<i64>,
    ) -> PyResult<()> {
        let owners = self.inner.run(py, |grid| grid.owners(panel, cells.get()))?;
        for (pair, owner) in found.get_mut().chunks_exact_mut(2).zip(owners) {
            pair.copy_from_slice(&owner.map_or([-1; 2], |owner| [owner.rank as i64, owner.tile as i64]));
        }
        Ok(())
    }

    fn start(
        &self,
        py: Python,
        pairs: Pairs,
        name: &str,
        op: Option<&str>,
        width: Option<i64>,
        waits: bool,
    ) -> PyResult<Option<Request>> {
        let arrays = self.borrow_all(&pairs, true)?;
        self.exchange(py, (motion(name, op, width)?, waits), pairs.iter().map(|pair| pair.0.get()), arrays)
    }

    fn use_file(&self, py: Python, loads: bool, spec: &Bound<PyAny>) -> PyResult<()> {
        let checked = spec.call0().and_then(|given| {
            let (path, names, pairs): (PathBuf, Vec<String>, Pairs) = given.extract()?;
            Ok((path, names, self.borrow_all(&pairs, loads)?, pairs))
        });
        let action = if loads { "loading the arrays" } else { "saving the arrays" };
        let (path, names, arrays, pairs) = self.context.get().share(py, action, checked)?;
        let (names, fields): (Vec<_>, Vec<_>) =
            (names.iter().map(String::as_str).collect(), pairs.iter().map(|pair| pair.0.get()).collect());
        self.inner.run(py, |grid| {
            field::with_listed((&self.inner, grid), fields.iter().copied(), &arrays, |listed| match loads {
                true => grid.load(path, &names, listed),
                false => grid.save(path, &names, listed),
            })
        })
    }

    fn set_name(&self, py: Python, name: &str) -> PyResult<()> {
        self.inner.ask(py, |grid| {
            grid.set_name(name);
            Ok(())
        })
    }

    fn statistics(&self, py: Python) -> PyResult<Counts> {
        self.inner.ask(py, |grid| counts(grid.statistics()))
    }
}
