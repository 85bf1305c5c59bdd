//! Particles by position.

use crate::arrays::{Array, Numbers, Tuple};
use crate::context::{counts, Counts};
use crate::errors::{self, for_all_ranks, require};
use crate::gate::Guarded;
use crate::grid::Grid;
use crate::halo::borrow_rows;
use crate::request::{self, Request};
use halox::raw::{self, Positions};
use halox::{ParticleAxis, ParticleOptions, Result, Scalar};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use std::cell::RefCell;

#[pyclass(frozen, module = "halox._native")]
pub struct Particles {
    inner: Guarded<RefCell<halox::Particles>>,
    grid: Py<Grid>,
    axes: usize,
}

/// For each axis, its ends and perhaps its faces.
type BoxSpec = Vec<(f64, f64, Option<Vec<f64>>)>;

fn axes_of(spec: &BoxSpec) -> Vec<ParticleAxis<'_>> {
    let axes = spec.iter().map(|(low, high, faces)| {
        let mut axis = ParticleAxis::new(*low..*high);
        axis.faces = faces.as_deref();
        axis
    });
    axes.collect()
}

impl Particles {
    fn run<R>(&self, py: Python, body: impl FnOnce(&mut halox::Particles) -> Result<R>) -> PyResult<R> {
        self.inner.run(py, |particles| body(&mut particles.borrow_mut()))
    }

    /// Borrows an array with a row for each particle, in either order, which may be some columns of a wider one.
    fn positions(&self, given: &Bound<PyAny>, writes: bool) -> PyResult<(Positions, Array)> {
        let (array, axis_count) = (Array::of(given, writes)?, self.axes);
        let Array { start, kind, shape, strides, .. } = &array;
        require!(
            matches!(kind.scalar, Scalar::F32 | Scalar::F64),
            "the positions are {kind}, expected float32 or float64"
        );
        require!(
            shape.len() == 2 && shape[1] == axis_count,
            "the positions have the shape {}, expected (n, {axis_count})",
            Tuple(shape)
        );
        let steps =
            [0, 1].map(
                |axis| if shape[axis] > 1 && shape[0] > 0 { strides[axis] } else { kind.bytes as isize },
            );
        let is_regular = steps.iter().all(|&step| step > 0 && step % kind.bytes as isize == 0);
        require!(
            is_regular,
            "the positions have the strides {}, expected positive multiples of {}",
            Tuple(strides),
            kind.bytes
        );
        let axes = [0, 1, 2].map(|axis| start.wrapping_offset(axis * steps[1]));
        let stride = if shape[0] > 1 { steps[0] as usize / kind.bytes } else { axis_count };
        Ok((
            Positions { axes, axis_count, stride, is_single: kind.scalar == Scalar::F32, count: shape[0] },
            array,
        ))
    }
}

fn check_room(particles: &halox::Particles, rows: usize) -> Result<()> {
    match raw::room(particles) {
        room if room <= rows => Ok(()),
        room => Err(halox::Error::new(
            halox::ErrorKind::Argument,
            format!("the arrays have {rows} rows, expected {room}"),
        )),
    }
}

#[pymethods]
impl Particles {
    #[new]
    fn new(py: Python, grid: Py<Grid>, spec: &Bound<PyAny>) -> PyResult<Self> {
        let (owner, mut options) = (grid.get(), ParticleOptions::default());
        let (axes, may_drop): (BoxSpec, bool) =
            owner.context.get().arguments("creating the particles", spec)?;
        options.may_drop = may_drop;
        let particles = owner.inner.run(py, |grid| halox::Particles::new(grid, &axes_of(&axes), options))?;
        Ok(Self { inner: owner.inner.beside(RefCell::new(particles)), axes: axes.len(), grid })
    }

    fn set_box(&self, py: Python, spec: &Bound<PyAny>) -> PyResult<()> {
        let axes: BoxSpec = self.grid.get().context.get().arguments("changing the box", spec)?;
        self.run(py, |particles| particles.set_box(&axes_of(&axes)))
    }

    fn balance(&self, py: Python, spec: &Bound<PyAny>) -> PyResult<()> {
        let checked = spec.call0().and_then(|given| {
            let (positions, weights): (Bound<PyAny>, Option<Numbers<f64>>) = given.extract()?;
            Ok((self.positions(&positions, false)?, weights))
        });
        let ((positions, _array), weights) =
            self.grid.get().context.get().share(py, "balancing the particles", checked)?;
        // SAFETY: the positions have been counted.
        self.run(py, |particles| unsafe {
            raw::balance(particles, positions, weights.as_ref().map(Numbers::get))
        })
    }

    /// Plans a migration or the ghosts. Returns how many particles or ghosts the rank will have.
    fn plan(&self, py: Python, for_ghosts: bool, spec: &Bound<PyAny>) -> PyResult<usize> {
        let checked = spec.call0().and_then(|given| {
            let (positions, cutoff): (Bound<PyAny>, f64) = given.extract()?;
            Ok((self.positions(&positions, false)?, cutoff))
        });
        let checked = for_all_ranks(py, checked)?;
        let positions = checked.as_ref().map(|((positions, _), _)| *positions).map_err(Clone::clone);
        let cutoff = checked.as_ref().map_or(0.0, |(_, cutoff)| *cutoff);
        // SAFETY: the positions have been counted.
        self.run(py, |particles| unsafe {
            if for_ghosts {
                raw::plan_ghosts(particles, positions, cutoff)
            } else {
                raw::plan_migration(particles, positions)
            }
        })
    }

    fn migrate(&self, py: Python, positions: &Bound<PyAny>, given: &Bound<PyTuple>) -> PyResult<()> {
        let (positions, _array) = self.positions(positions, true)?;
        let (_arrays, rows) = borrow_rows(given, [positions.count, 0], false)?;
        self.run(py, |particles| {
            check_room(particles, positions.count)?;
            // SAFETY: all have that room.
            unsafe { raw::migrate(particles, positions, &rows) }
        })
    }

    fn start(
        &self,
        py: Python,
        positions: Option<&Bound<PyAny>>,
        given: &Bound<PyTuple>,
        op: Option<&str>,
        waits: bool,
    ) -> PyResult<Option<Request>> {
        let op = op.map(errors::op).transpose()?;
        let planned = |particles: &halox::Particles| raw::planned_ghosts(particles);
        let counts @ [owned, ghosts] = self.inner.ask(py, |particles| planned(&particles.borrow()))?;
        let (mut arrays, rows) = borrow_rows(given, counts, op.is_some())?;
        let (positions, array) = positions.map(|given| self.positions(given, true)).transpose()?.unzip();
        let count = positions.map_or(owned + ghosts, |positions| positions.count);
        require!(count == owned + ghosts, "the positions have {count} rows, expected {}", owned + ghosts);
        arrays.extend(array);
        request::exchange((py, &self.inner), (arrays, waits), |particles, _, waiting| {
            let particles = &mut *particles.borrow_mut();
            assert!(planned(particles)? == counts, "another thread has planned again");
            // SAFETY: the rows have been counted, and are kept until the request is over.
            unsafe { raw::start_on_particles(particles, op, (positions, &rows), waiting) }
        })
    }

    /// The own particles, the ghosts, and those that the latest migration has dropped.
    fn counts(&self, py: Python) -> PyResult<[usize; 3]> {
        self.run(py, |particles| Ok([particles.owned(), particles.ghosts(), particles.dropped()]))
    }

    fn faces(&self, py: Python) -> PyResult<Vec<Vec<f64>>> {
        self.run(py, |particles| Ok(particles.faces().map(<[f64]>::to_vec).collect()))
    }

    fn set_name(&self, py: Python, name: &str) -> PyResult<()> {
        self.run(py, |particles| {
            particles.set_name(name);
            Ok(())
        })
    }

    fn statistics(&self, py: Python) -> PyResult<Counts> {
        self.run(py, |particles| counts(particles.statistics()))
    }
}
