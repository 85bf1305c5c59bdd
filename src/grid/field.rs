//! What is stored on a grid, and how its arrays are laid out.

use super::{Geometry, Grid};
use crate::element::{Element, Scalar, Value};
use crate::error::{ensure, Result};
use crate::exchange::{Context, Subject, Terms};
use crate::plan::grid::{Layout, Line, Pattern, WallRule};
use crate::plan::{KeptPlan, Plan};
use crate::size;
use crate::transport::Room;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

/// What the ghosts beyond a wall are filled with. Where walls meet, the axis that is outer in memory acts
/// last, on what the inner one has made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Wall {
    /// Nothing. A ghost that is also in another rank's reach takes the value that the nearest tile has there.
    #[default]
    Leave,
    /// The bytes of one element.
    Constant(Vec<u8>),
    /// The last point.
    Repeat,
    /// A mirror in the wall's face: `b a | a b`.
    Even,
    /// The same with the sign changed.
    Odd,
    /// A mirror in the last point: `c b | a b c`.
    EvenAboutPoint,
    /// The same with the sign changed.
    OddAboutPoint,
}

/// A field along one axis. Pairs are low side, high side.
#[derive(Clone, Debug, Default)]
pub struct FieldAxis {
    /// The ghosts that arrays have room for.
    pub halo: [usize; 2],
    /// Values lie on the cells' edges: a tile of n cells holds n + 1, and shares its ends.
    pub nodal: bool,
    /// Ignored on a periodic axis.
    pub walls: [Wall; 2],
    /// The array's length along the axis, if it is padded. 0 means no padding. It may differ between ranks.
    pub allocated: usize,
}

/// Describes a field.
#[derive(Clone, Debug)]
pub struct FieldSpec {
    /// What each point holds.
    pub element: Element,
    /// One for each axis of the grid.
    pub axes: Vec<FieldAxis>,
    /// How many whole arrays follow one another.
    pub batch: usize,
    /// Only faces are exchanged, not edges and corners.
    pub star: bool,
}

impl FieldSpec {
    /// One `T` per cell, with `halo` ghosts on every side.
    pub fn of<T: Value>(grid: &Grid, halo: usize) -> Self {
        let axes = vec![FieldAxis { halo: [halo; 2], ..FieldAxis::default() }; grid.0.lines.len()];
        Self { element: Element::of::<T>(), axes, batch: 1, star: false }
    }
}

/// A box of array subscripts, axis by axis. Subscripts count from the first ghost.
pub type Region = Vec<Range<usize>>;

/// The layout of any number of arrays on a grid.
pub struct Field {
    pub(super) grid: Grid,
    /// The same on all ranks.
    pub(super) number: usize,
    pub(super) geometry: Geometry,
    plans: RefCell<Vec<(Pattern, KeptPlan)>>,
}

impl Field {
    /// Collective.
    pub fn new(grid: &Grid, spec: &FieldSpec) -> Result<Self> {
        Self::create(grid, Ok(spec))
    }

    pub(crate) fn create(grid: &Grid, spec: Result<&FieldSpec>) -> Result<Self> {
        const ACTION: &str = "creating the field";
        let (mut geometry, dense_everywhere) =
            grid.context().vote(ACTION, |terms| Self::lay_out(grid, spec?, terms))?;
        geometry.layout.dense_everywhere = dense_everywhere;
        let plans = grid.context().agree(ACTION, |_| first_plans(&geometry))?;
        Ok(Self::assemble(grid.clone(), geometry, plans))
    }

    /// Collective. The one field of a new grid, which messages call a `kind`. Its exchanges must all be of one
    /// array and its whole halo. The ranks must agree on the geometry, by the terms that `lay_out` gives.
    pub(crate) fn on_its_own_grid(
        context: &Context,
        kind: &'static str,
        lay_out: impl FnOnce(&mut Terms) -> Result<Geometry>,
    ) -> Result<Self> {
        let subject = Subject { kind, describe: |_| "an exchange".to_owned(), room: Room::Agreed };
        let created = context.create(subject, |terms| {
            lay_out(terms).and_then(|geometry| Ok((first_plans(&geometry)?, geometry)))
        })?;
        let (plans, geometry) = created.value;
        let without_halo = |line: &Line| Line::plain(line.cuts.clone(), line.rank_stride, [0, 0]);
        let grid =
            Grid::assemble(created.channel, geometry.layout.lines.iter().map(without_halo).collect(), true);
        Ok(Self::assemble(grid, geometry, plans))
    }

    fn assemble(grid: Grid, geometry: Geometry, plans: Vec<(Pattern, KeptPlan)>) -> Self {
        grid.0.channel.introduce(plans.iter().flat_map(|(_, plan)| plan.ranks()));
        let number = grid.0.fields_made.replace(grid.0.fields_made.get() + 1);
        Self { grid, number, geometry, plans: RefCell::new(plans) }
    }

    fn lay_out(grid: &Grid, spec: &FieldSpec, terms: &mut Terms) -> Result<Geometry> {
        let (&FieldSpec { element, batch, star, .. }, axes) = (spec, grid.0.lines.len());
        ensure!(
            spec.axes.len() == axes,
            Argument,
            "the field has {} axes, but the grid has {axes}",
            spec.axes.len()
        );
        ensure!(
            batch > 0 && element.size() > 0,
            Argument,
            "a field needs a batch and components of at least 1"
        );
        terms.same("the grid", grid.0.channel.tag());
        terms.same("the type", element.scalar());
        terms.same("the bytes of an element", element.size());
        terms.same("the batch", batch);
        terms.same("whether the stencil is a star", star);
        let (mut lines, mut allocated) = (Vec::new(), Vec::new());
        for (number, (axis, line)) in spec.axes.iter().zip(&grid.0.lines).enumerate() {
            let [low, high] = [0, 1].map(|side| rule(&axis.walls[side], element));
            terms.same(format_args!("the low halo of axis {number}"), axis.halo[0]);
            terms.same(format_args!("the high halo of axis {number}"), axis.halo[1]);
            terms.same(format_args!("whether axis {number} is nodal"), axis.nodal);
            terms.same(format_args!("the walls of axis {number}"), format_args!("{:?}", axis.walls));
            let line = Line { halo: axis.halo, nodal: axis.nodal, walls: [low?, high?], ..line.clone() };
            line.check().map_err(|error| error.about(format_args!("axis {number}")))?;
            let extent = line.extent(line.tile_of(grid.context().rank()));
            ensure!(
                axis.allocated == 0 || axis.allocated >= extent,
                Argument,
                "axis {number} has {} allocated, but needs {extent}",
                axis.allocated
            );
            terms.vote(axis.allocated <= extent);
            allocated.push(axis.allocated.max(extent).max(1));
            lines.push(line);
        }
        grid.reorder(&mut lines);
        grid.reorder(&mut allocated);
        lines.push(Line::unsplit(batch));
        size::product("the field", &[&allocated[..], &[batch, element.size()]].concat())?;
        let mut layout = Layout::dense(lines, grid.context().rank())?;
        layout.strides = (0..=axes).map(|axis| allocated[..axis].iter().product()).collect();
        Ok(Geometry::new(layout, element, star))
    }

    /// Other plans are built when they are first used, which needs no other rank.
    #[inline(always)]
    pub(super) fn with_plan<T>(
        &self,
        pattern: Pattern,
        body: impl FnOnce(&KeptPlan) -> Result<T>,
    ) -> Result<T> {
        let mut plans = self.plans.borrow_mut();
        let at = plans.iter().position(|(made_for, _)| *made_for == pattern).unwrap_or(plans.len());
        if at == plans.len() {
            plans.push((pattern, KeptPlan::new(self.geometry.layout.plan(pattern)?)));
        }
        body(&plans[at].1)
    }

    pub(crate) fn with_halo_plan<T>(&self, body: impl FnOnce(&Plan) -> Result<T>) -> Result<T> {
        self.with_plan(self.geometry.halo_pattern(None), |plan| body(plan))
    }

    pub(crate) fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// All ranks must have passed this field.
    pub(crate) fn identify(&self, terms: &mut Terms) {
        terms.same("the field", format_args!("number {} of grid {}", self.number, self.grid.0.channel.tag()));
    }

    /// The grid that the field lies on.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// What each point holds.
    pub fn element(&self) -> Element {
        self.geometry.element
    }

    /// The elements of an array, with ghosts, padding and batch. An empty tile has none.
    pub fn array_len(&self) -> usize {
        self.geometry.len
    }

    /// How many whole arrays follow one another.
    pub fn batch(&self) -> usize {
        self.geometry.batch()
    }

    fn by_axis<T>(&self, value: impl Fn(&Line, usize, usize) -> T) -> Vec<T> {
        let lines = self
            .geometry
            .layout
            .lines
            .iter()
            .zip(&self.geometry.layout.strides)
            .take(self.grid.0.lines.len());
        let mut values: Vec<_> = lines
            .map(|(line, &stride)| value(line, line.tile_of(self.geometry.layout.rank), stride))
            .collect();
        self.grid.reorder(&mut values);
        values
    }

    /// The elements between neighbours along each axis.
    pub fn strides(&self) -> Vec<usize> {
        self.by_axis(|_, _, stride| stride)
    }

    /// The length of each axis with its ghosts, but without padding.
    pub fn extents(&self) -> Vec<usize> {
        self.by_axis(|line, tile, _| line.extent(tile))
    }

    /// The rank's own points.
    pub fn own(&self) -> Region {
        self.by_axis(|line, tile, _| line.halo[0]..line.halo[0] + line.points(tile))
    }

    /// Divides the own points into a core, which a stencil of `width` can update while the ghosts are under
    /// way, and the boxes round it, none of them empty.
    pub fn split(&self, width: Option<usize>) -> (Region, Vec<Region>) {
        let depth = self.geometry.depth(width);
        let core = self.by_axis(|line, tile, _| {
            let (first, points) = (line.halo[0], line.points(tile));
            let (start, beyond) =
                (line.cuts.range(tile).start, line.cuts.cells() - line.cuts.range(tile).end);
            // Ghosts beyond a wall that is left alone only change next to other ghosts, which the core avoids.
            let margin = |side: usize, at_wall: bool| {
                let still = at_wall && !line.periodic && line.walls[side] == WallRule::Leave;
                line.halo[side].min(if still { 0 } else { depth })
            };
            let low = margin(0, start == 0).min(points);
            first + low..first + low.max(points.saturating_sub(margin(1, beyond == 0)))
        });
        let (mut rest, mut rim) = (self.own(), Vec::new());
        let mut outward: Vec<_> = (0..core.len()).collect();
        self.grid.reorder(&mut outward);
        // Outer axes are peeled first, so that the rim has long rows.
        for axis in outward.into_iter().rev() {
            for slab in [rest[axis].start..core[axis].start, core[axis].end..rest[axis].end] {
                rim.push([&rest[..axis], &[slab], &rest[axis + 1..]].concat());
            }
            rest[axis] = core[axis].clone();
        }
        rim.retain(|region: &Region| region.iter().all(|range| !range.is_empty()));
        (core, rim)
    }
}

/// The plans that between them reach every neighbour.
fn first_plans(geometry: &Geometry) -> Result<Vec<(Pattern, KeptPlan)>> {
    let shared = geometry.layout.lines.iter().any(|line| line.nodal).then_some(Pattern::AllHolders);
    let patterns = [geometry.halo_pattern(None)].into_iter().chain(shared);
    patterns.map(|pattern| Ok((pattern, KeptPlan::new(geometry.layout.plan(pattern)?)))).collect()
}

fn rule(wall: &Wall, element: Element) -> Result<WallRule> {
    let (size, scalar) = (element.size(), element.scalar());
    let odd = matches!(wall, Wall::Odd | Wall::OddAboutPoint);
    let is_signed = !matches!(scalar, Scalar::Byte | Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64);
    ensure!(is_signed || !odd, Argument, "an odd mirror needs a type with a sign, not {scalar}");
    Ok(match wall {
        Wall::Leave => WallRule::Leave,
        Wall::Constant(bytes) => {
            ensure!(
                bytes.len() == size,
                Argument,
                "a wall's constant has {} bytes, but an element has {size}",
                bytes.len()
            );
            WallRule::Constant(Rc::new(size::copied("a wall's constant", bytes)?))
        }
        Wall::Repeat => WallRule::Repeat,
        Wall::Even | Wall::Odd => WallRule::Mirror { odd, about_point: false },
        Wall::EvenAboutPoint | Wall::OddAboutPoint => WallRule::Mirror { odd, about_point: true },
    })
}
