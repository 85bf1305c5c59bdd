//! The calls on vectors, which they grow themselves.

use super::{Listed, Particles};
use crate::element::{Element, Op, Value};
use crate::error::{ensure, Result};
use crate::exchange::{Request, Waiting};
use crate::kernels::coordinates::Coordinates;
use crate::size;

mod sealed {
    use super::{Coordinates, Listed, Result};

    pub trait Coordinate {}
    impl Coordinate for f32 {}
    impl Coordinate for f64 {}

    pub trait Growing {
        fn count(&self) -> usize;
        /// The elements that are added are zero.
        fn set_count(&mut self, count: usize) -> Result<()>;
    }

    pub trait Column: Growing {
        fn listed(&mut self) -> Listed;
    }

    pub trait Positions: Growing {
        fn coordinates(&self) -> Coordinates;
        fn coordinates_mut(&mut self) -> Coordinates;
    }
}
use sealed::Growing;

/// `f32` or `f64`.
pub trait Coordinate: Value + Into<f64> + sealed::Coordinate {}
impl Coordinate for f32 {}
impl Coordinate for f64 {}

/// One value for each particle: a `Vec` of any [`Value`].
pub trait Column: sealed::Column {}
impl<T: Value> Column for Vec<T> {}

/// The particles' positions: a `Vec<[T; AXES]>`, or one `Vec<T>` for each axis as `[Vec<T>; AXES]`.
pub trait Positions: sealed::Positions {
    /// The same as slices.
    type Slices<'a>
    where
        Self: 'a;

    /// # Safety
    /// There must be so many at `axes`, which nothing changes while the result lives.
    #[doc(hidden)]
    unsafe fn slices<'a>(axes: [*mut u8; 3], count: usize) -> Self::Slices<'a>;
}

impl<T: Value> Growing for Vec<T> {
    fn count(&self) -> usize {
        self.len()
    }

    fn set_count(&mut self, count: usize) -> Result<()> {
        size::reserve("the particles", self, count.saturating_sub(self.len()))
            .map(|()| self.resize(count, T::zeroed()))
    }
}

impl<T: Value, const AXES: usize> Growing for [Vec<T>; AXES] {
    fn count(&self) -> usize {
        self.iter().map(Vec::len).min().unwrap_or(0)
    }

    fn set_count(&mut self, count: usize) -> Result<()> {
        self.iter_mut().try_for_each(|axis| axis.set_count(count))
    }
}

impl<T: Value> sealed::Column for Vec<T> {
    fn listed(&mut self) -> Listed {
        Listed { element: Element::of::<T>(), owned: self.as_mut_ptr().cast(), ghosts: None }
    }
}

fn describe<T>(count: usize, stride: usize, mut first: impl FnMut(usize) -> *const T) -> Coordinates {
    let axes =
        std::array::from_fn(
            |axis| if axis < count { first(axis).cast_mut().cast() } else { std::ptr::null_mut() },
        );
    Coordinates { axes, count, stride, is_single: size_of::<T>() == size_of::<f32>(), lengths: [0.0; 3] }
}

impl<T: Coordinate, const AXES: usize> sealed::Positions for Vec<[T; AXES]>
where
    [T; AXES]: Value,
{
    fn coordinates(&self) -> Coordinates {
        describe(AXES, AXES, |axis| self.as_ptr().cast::<T>().wrapping_add(axis))
    }

    fn coordinates_mut(&mut self) -> Coordinates {
        describe(AXES, AXES, |axis| self.as_mut_ptr().cast::<T>().wrapping_add(axis))
    }
}

impl<T: Coordinate, const AXES: usize> Positions for Vec<[T; AXES]>
where
    [T; AXES]: Value,
{
    type Slices<'a> = &'a [[T; AXES]];

    unsafe fn slices<'a>(axes: [*mut u8; 3], count: usize) -> Self::Slices<'a> {
        std::slice::from_raw_parts(axes[0].cast(), count)
    }
}

impl<T: Coordinate, const AXES: usize> sealed::Positions for [Vec<T>; AXES] {
    fn coordinates(&self) -> Coordinates {
        describe(AXES, 1, |axis| self[axis].as_ptr())
    }

    fn coordinates_mut(&mut self) -> Coordinates {
        describe(AXES, 1, |axis| self[axis].as_mut_ptr())
    }
}

impl<T: Coordinate, const AXES: usize> Positions for [Vec<T>; AXES] {
    type Slices<'a> = [&'a [T]; AXES];

    unsafe fn slices<'a>(axes: [*mut u8; 3], count: usize) -> Self::Slices<'a> {
        std::array::from_fn(|axis| std::slice::from_raw_parts(axes[axis].cast(), count))
    }
}

fn check_holds(vector: &(impl Growing + ?Sized), needed: usize) -> Result<()> {
    ensure!(
        vector.count() >= needed,
        Argument,
        "a vector has {} particles, expected at least {needed}",
        vector.count()
    );
    Ok(())
}

fn first(positions: &impl Positions, count: usize) -> Result<(Coordinates, usize)> {
    check_holds(positions, count).map(|()| (positions.coordinates(), count))
}

impl Particles {
    /// Collective. Wraps the first `count` particles into the box, and moves each to its owner with its values in `columns`.
    /// The vectors then hold the rank's own particles, whose number is returned.
    pub fn migrate(
        &mut self,
        count: usize,
        positions: &mut impl Positions,
        columns: &mut [&mut dyn Column],
    ) -> Result<usize> {
        let checked = columns.iter().try_for_each(|column| check_holds(*column, count));
        // SAFETY: the lengths have been checked.
        let owned = unsafe { self.plan_migration(checked.and(first(positions, count))) }?;
        let mut set_count = |count, columns: &mut [&mut dyn Column]| {
            columns
                .iter_mut()
                .try_for_each(|column| column.set_count(count))
                .and_then(|()| positions.set_count(count))?;
            Ok(positions.coordinates_mut())
        };
        let grown = set_count(count.max(owned), columns)
            .inspect_err(|error| self.migration.partners.desert(&self.channel, None, error))?;
        // SAFETY: all have room now.
        unsafe { self.carry_out_migration(grown, columns.iter_mut().map(|column| Ok(column.listed()))) }?;
        set_count(owned, columns).map(|_| owned)
    }

    /// Collective. Chooses every periodic image within `cutoff` of this rank's tile as a ghost, and returns their number.
    /// The first `count` particles are the rank's own, and must lie in its tile.
    pub fn plan_ghosts(&mut self, count: usize, positions: &impl Positions, cutoff: f64) -> Result<usize> {
        // SAFETY: the length is checked.
        unsafe { self.choose_ghosts(first(positions, count), cutoff) }
    }

    /// Collective. Moves the faces so that the layers of tiles along each axis get the same number of the first `count`
    /// particles, or the same sum of their `weights`. Migrate afterwards.
    pub fn balance(
        &mut self,
        count: usize,
        positions: &impl Positions,
        weights: Option<&[f64]>,
    ) -> Result<()> {
        // SAFETY: as above.
        unsafe { self.move_faces(first(positions, count), Ok(weights)) }
    }

    /// Gives the vectors their ghosts, after the own particles. The neighbours make the same call.
    pub fn exchange(
        &mut self,
        positions: &mut impl Positions,
        columns: &mut [&mut dyn Column],
    ) -> Result<()> {
        self.start_forward(Waiting::AtOnce, Some(positions), columns)?.0.wait()
    }

    /// The same without the positions.
    pub fn exchange_columns(&mut self, columns: &mut [&mut dyn Column]) -> Result<()> {
        self.start_forward(Waiting::AtOnce, None::<&mut [Vec<f64>; 0]>, columns)?.0.wait()
    }

    /// Like [`Self::exchange`], and lets `work` read the own positions meanwhile.
    pub fn overlap<'a, P: Positions, T>(
        &mut self,
        positions: &'a mut P,
        columns: &mut [&mut dyn Column],
        work: impl FnOnce(P::Slices<'a>) -> T,
    ) -> Result<T> {
        let (request, axes) = self.start_forward(Waiting::Later, Some(positions), columns)?;
        let [owned, _] = self.planned_ghosts()?;
        // SAFETY: the exchange writes only the ghosts, which follow.
        request.after(|| work(unsafe { P::slices(axes, owned) }))
    }

    fn start_forward(
        &mut self,
        waiting: Waiting,
        positions: Option<&mut impl Positions>,
        columns: &mut [&mut dyn Column],
    ) -> Result<(Request, [*mut u8; 3])> {
        let [owned, ghosts] = self.planned_ghosts()?;
        let grow = |vector: &mut dyn Growing| {
            check_holds(vector, owned).and_then(|()| vector.set_count(owned + ghosts))
        };
        let positions =
            positions.map(|positions| grow(positions).map(|()| positions.coordinates_mut())).transpose()?;
        let columns = columns.iter_mut().map(|column| grow(*column).map(|()| column.listed()));
        // SAFETY: all have room, and the callers keep them borrowed until the request is over.
        let request = unsafe { self.start((None, waiting), positions, columns) }?;
        Ok((request, positions.map_or([std::ptr::null_mut(); 3], |positions| positions.axes)))
    }

    /// Combines every ghost into its owner, with the same bits on every run. The ghosts keep their values.
    pub fn exchange_reverse(&mut self, op: Op, columns: &mut [&mut dyn Column]) -> Result<()> {
        let [owned, ghosts] = self.planned_ghosts()?;
        let columns =
            columns.iter_mut().map(|column| check_holds(*column, owned + ghosts).map(|()| column.listed()));
        // SAFETY: the lengths are checked, and the vectors are borrowed until the request is over.
        unsafe { self.start((Some(op), Waiting::AtOnce), None, columns) }?.wait()
    }
}
