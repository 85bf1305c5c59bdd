//! Fields: the shape of their arrays, and those that halox allocates.

use crate::arrays::{Array, Kind, View};
use crate::errors::{bad_argument, require};
use crate::gate::Guarded;
use crate::grid::{motion, Grid};
use crate::memory::Memory;
use crate::request::Request;
use halox::raw::{self, Waiting};
use halox::{FieldAxis, FieldOptions, FieldSpec, FieldStorage, GridArray, Part, Result, Wall};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::{Rc, Weak};

pub struct Views {
    pub whole: halox::Field,
    tiles: Vec<halox::Field>,
    /// By their first address. A field shares them with its parts.
    allocated: Rc<RefCell<BTreeMap<usize, Weak<FieldStorage>>>>,
}

/// What the field's arrays must be like.
#[derive(Clone)]
struct Form {
    kind: Kind,
    /// For each tile.
    shapes: Vec<Vec<usize>>,
}

#[pyclass(frozen, module = "halox._native")]
pub struct Field {
    pub inner: Guarded<Views>,
    pub grid: Py<Grid>,
    form: Form,
}

type Span = (usize, usize);
/// The shape of a tile's arrays, their own points, and their offset in an allocation.
type Layout = (Vec<usize>, Vec<Span>, usize);
/// A rule's name, and a constant's bytes.
type WallSpec = (String, Vec<u8>);
/// The halo, whether it is nodal, the walls, and the padded length.
type AxisSpec = ([usize; 2], bool, [WallSpec; 2], usize);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Spec<'py> {
    sample: Bound<'py, PyAny>,
    components: Option<usize>,
    batch: Option<usize>,
    axes: Vec<AxisSpec>,
    star: bool,
    hole: Option<Vec<u8>>,
    along: Vec<i32>,
}

fn wall((name, constant): &WallSpec) -> PyResult<Wall> {
    Ok(match name.as_str() {
        "leave" | "slip" => Wall::Leave,
        "" => Wall::Constant(constant.clone()),
        "repeat" => Wall::Repeat,
        "even" => Wall::Even,
        "odd" => Wall::Odd,
        "even_about_point" => Wall::EvenAboutPoint,
        "odd_about_point" => Wall::OddAboutPoint,
        _ => {
            let rules = "leave, repeat, even, odd, even_about_point, odd_about_point, slip";
            return Err(bad_argument(format!("a wall is {name:?}, expected a value or one of: {rules}")));
        }
    })
}

impl Spec<'_> {
    fn for_halox(&self) -> PyResult<(Kind, FieldSpec, FieldOptions)> {
        let (kind, mut options, mut axes) =
            (Array::of(&self.sample, false)?.kind, FieldOptions::default(), Vec::new());
        (options.hole, options.along) = (self.hole.clone(), self.along.clone());
        for (number, (halo, nodal, walls, allocated)) in self.axes.iter().enumerate() {
            options
                .slip_walls
                .extend((0..2).filter(|&side| walls[side].0 == "slip").map(|side| (number, side)));
            axes.push(FieldAxis {
                halo: *halo,
                nodal: *nodal,
                walls: [wall(&walls[0])?, wall(&walls[1])?],
                allocated: *allocated,
            });
        }
        let element =
            kind.element(self.components.unwrap_or(1)).map_err(|error| bad_argument(error.to_string()))?;
        Ok((kind, FieldSpec { element, axes, batch: self.batch.unwrap_or(1), star: self.star }, options))
    }
}

impl Views {
    fn of(whole: halox::Field, allocated: Rc<RefCell<BTreeMap<usize, Weak<FieldStorage>>>>) -> Result<Self> {
        let tiles = (0..whole.grid().tile_count()).map(|tile| whole.on_tile(tile)).collect::<Result<_>>()?;
        Ok(Self { whole, tiles, allocated })
    }

    /// # Safety
    /// The array at `start` must suit the `tile`, and the gate must stay entered, so that nothing is dropped.
    #[inline]
    unsafe fn listed(&self, tile: usize, start: *mut u8) -> GridArray<'_> {
        let (view, allocated) = (&self.tiles[tile], self.allocated.borrow());
        let storage = allocated
            .get(&start.addr().wrapping_sub(view.offset()))
            .filter(|storage| storage.strong_count() > 0);
        raw::grid_array(view, start, storage.map(|storage| &*storage.as_ptr()))
    }
}

/// Gives `body` the arrays as the library lists them, tile by tile. They have been borrowed one after another by `fields`.
#[inline]
pub fn with_listed<'a, T, R>(
    (guarded, entered): (&Guarded<T>, &T),
    fields: impl ExactSizeIterator<Item = &'a Field> + Clone,
    arrays: &[Array],
    body: impl FnOnce(&[GridArray]) -> Result<R>,
) -> Result<R> {
    let (tiles, mut listed) = (arrays.len() / fields.len().max(1), Vec::with_capacity(arrays.len()));
    for tile in 0..tiles {
        for (slot, field) in fields.clone().enumerate() {
            let views = guarded.reach(entered, &field.inner)?;
            // SAFETY: the field has checked it.
            listed.push(unsafe { views.listed(tile, arrays[slot * tiles + tile].start) });
        }
    }
    body(&listed)
}

impl Field {
    /// Checks an array, or a list with one for each tile, and adds it to `arrays`.
    #[inline]
    pub fn borrow(&self, given: &Bound<PyAny>, writes: bool, arrays: &mut Vec<Array>) -> PyResult<()> {
        let (grid, Form { kind, shapes }) = (self.grid.get(), &self.form);
        let mut add = |given: &Bound<PyAny>, shape: &[usize]| {
            let array = Array::of(given, writes)?;
            array.check_like(*kind, shape, grid.is_fortran).map(|()| arrays.push(array))
        };
        if !grid.is_listed {
            return add(given, &shapes[0]);
        }
        let is_list = given.is_instance_of::<PyList>() || given.is_instance_of::<PyTuple>();
        require!(
            is_list && given.len()? == shapes.len(),
            "expected a list of {} arrays, one for each tile",
            shapes.len()
        );
        shapes.iter().enumerate().try_for_each(|(tile, shape)| add(&given.get_item(tile)?, shape))
    }

    pub fn borrow_all(&self, given: &Bound<PyTuple>, writes: bool) -> PyResult<Vec<Array>> {
        let mut arrays = Vec::with_capacity(given.len());
        given.iter_borrowed().try_for_each(|array| self.borrow(&array, writes, &mut arrays)).map(|()| arrays)
    }
}

fn spans(region: Vec<Range<usize>>) -> Vec<Span> {
    region.into_iter().map(|range| (range.start, range.end)).collect()
}

#[pymethods]
impl Field {
    #[new]
    fn new(py: Python, grid: Py<Grid>, spec: &Bound<PyAny>) -> PyResult<Self> {
        let checked = spec.call0().and_then(|given| {
            let given: Spec = given.extract()?;
            Ok((given.for_halox()?, [given.batch, given.components]))
        });
        let owner = grid.get();
        let ((kind, spec, options), mut outer) =
            owner.context.get().share(py, "creating the field", checked)?;
        if owner.is_fortran {
            outer.reverse();
        }
        let shape = |view: &halox::Field| {
            let padded =
                view.extents().into_iter().zip(&spec.axes).map(|(extent, axis)| match view.array_len() {
                    0 => extent,
                    _ => extent.max(axis.allocated),
                });
            outer[0].into_iter().chain(padded).chain(outer[1]).collect()
        };
        let (views, shapes) = owner.inner.run(py, |grid| {
            let views = Views::of(halox::Field::with_options(grid, &spec, &options)?, Rc::default())?;
            let shapes = views.tiles.iter().map(shape).collect();
            Ok((views, shapes))
        })?;
        Ok(Self { inner: owner.inner.beside(views), grid, form: Form { kind, shapes } })
    }

    fn part(&self, py: Python, spec: &Bound<PyAny>) -> PyResult<Self> {
        let (reach, star, batch, components): (Vec<[i64; 2]>, bool, Option<Span>, Option<Span>) =
            self.grid.get().context.get().arguments("creating the part", spec)?;
        let (mut part, range) = (Part::new(reach), |(start, end)| start..end);
        (part.star, part.batch, part.components) = (star, batch.map(range), components.map(range));
        let views =
            self.inner.run(py, |views| Views::of(views.whole.part(&part)?, views.allocated.clone()))?;
        Ok(Self { inner: self.inner.beside(views), grid: self.grid.clone_ref(py), form: self.form.clone() })
    }

    fn layouts(&self, py: Python) -> PyResult<Vec<Layout>> {
        let layout =
            |(view, shape): (&halox::Field, &Vec<usize>)| (shape.clone(), spans(view.own()), view.offset());
        self.inner.ask(py, |views| Ok(views.tiles.iter().zip(&self.form.shapes).map(layout).collect()))
    }

    /// The core of a tile, and then the boxes of its rim.
    fn split(&self, py: Python, tile: usize, width: Option<usize>) -> PyResult<Vec<Vec<Span>>> {
        let (core, rim) = self.inner.ask(py, |views| Ok(views.whole.on_tile(tile)?.split(width)))?;
        Ok([core].into_iter().chain(rim).map(spans).collect())
    }

    fn allocate(&self, py: Python) -> PyResult<Memory> {
        let (storage, bytes) = self.inner.run(py, |views| {
            let (storage, mut all) = (Rc::new(views.whole.allocate()?), views.allocated.borrow_mut());
            let bytes = std::ptr::from_ref::<[Cell<u8>]>(storage.cells()) as *const [u8];
            if all.len().is_power_of_two() {
                all.retain(|_, storage| storage.strong_count() > 0);
            }
            all.insert(bytes.addr(), Rc::downgrade(&storage));
            Ok((storage, bytes))
        })?;
        // SAFETY: they are the storage's.
        Ok(unsafe { Memory::new(bytes, true, self.inner.beside(storage)) })
    }

    /// Fills the ghosts, or only those up to `width` deep.
    // The most common call, so one array takes no allocation.
    #[pyo3(signature = (*given, width = None))]
    fn exchange(&self, py: Python, given: &Bound<PyTuple>, width: Option<i64>) -> PyResult<()> {
        let (grid, mut view) = (self.grid.get(), View::new());
        let only = given.iter_borrowed().next().filter(|_| given.len() == 1 && !grid.is_listed);
        let start = only
            .and_then(|array| view.start_of(&array, (self.form.kind, &self.form.shapes[0]), grid.is_fortran));
        let Some(start) = start else {
            return self.start(py, given, "exchange", None, width, true).map(drop);
        };
        let motion = motion("exchange", None, width)?;
        // SAFETY: the array has been checked, and is borrowed until the wait has ended.
        self.inner.run(py, |views| unsafe {
            raw::start_on_grid(views.whole.grid(), motion, &[views.listed(0, start)], Waiting::AtOnce)?.wait()
        })
    }

    fn start(
        &self,
        py: Python,
        given: &Bound<PyTuple>,
        name: &str,
        op: Option<&str>,
        width: Option<i64>,
        waits: bool,
    ) -> PyResult<Option<Request>> {
        let (motion, arrays) = (motion(name, op, width)?, self.borrow_all(given, true)?);
        self.grid.get().exchange(py, (motion, waits), std::iter::repeat_n(self, given.len()), arrays)
    }

    /// Raises unless `given` suits the field.
    fn check(&self, given: &Bound<PyAny>, writes: bool) -> PyResult<()> {
        self.borrow(given, writes, &mut Vec::new())
    }

    /// Gathers or scatters between this rank's arrays, laid out as in an allocation, and the `whole` of `root`.
    fn spread(
        &self,
        py: Python,
        scatters: bool,
        root: usize,
        own: &Bound<PyAny>,
        whole: &Bound<PyAny>,
    ) -> PyResult<()> {
        let (own, whole) = (Array::of(own, scatters)?, Array::of(whole, !scatters)?);
        let is_fortran = self.grid.get().is_fortran;
        own.check_dense(is_fortran).and(whole.check_dense(is_fortran))?;
        // SAFETY: both are dense and borrowed, and the package keeps them apart. The library checks their lengths.
        self.inner.run(py, |views| unsafe {
            match scatters {
                true => views.whole.scatter(root, &*whole.bytes(), &mut *own.bytes()),
                false => views.whole.gather(root, &*own.bytes(), &mut *whole.bytes()),
            }
        })
    }
}
