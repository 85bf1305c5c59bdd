//! Describing and creating fields.

use super::field::{Common, Contents};
use super::{Field, Geometry, Grid};
use crate::element::{Element, Scalar, Value};
use crate::error::{ensure, error, ErrorKind, Result};
use crate::exchange::{Context, Subject, Terms};
use crate::plan::grid::{Abridged, Line, Pattern, Seating, WallRule, MAX_HALO};
use crate::plan::tiles::{self, Format, Slot, AXES};
use crate::plan::KeptPlan;
use crate::size;
use crate::transport::{Room, ALIGNMENT};
use std::cell::RefCell;
use std::rc::Rc;

const ACTION: &str = "creating the field";

/// What the ghosts beyond a wall are filled with. Where walls meet, the axis that is outer in memory acts
/// last, on what the inner one has made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Wall {
    /// Nothing. A ghost that is also in another rank's reach takes the value that the nearest tile has there,
    /// unless the grid is made from tiles.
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

/// What a field may have besides its [`FieldSpec`]. Start from the default.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FieldOptions {
    /// The bytes of one element, for ghosts over holes. Without it they are left alone.
    pub hole: Option<Vec<u8>>,
    /// For each of batch * components values, components first: 0 for a scalar, a + 1 for a vector's component along
    /// axis a, or -(a + 1) for one that never changes sign, like a cell's width. Empty means scalars.
    pub along: Vec<i32>,
    /// Each is an axis and a side, 0 for the low one. In place of its wall there is a mirror in the wall itself, which
    /// negates the components along its axis.
    pub slip_walls: Vec<(usize, usize)>,
}

impl Field {
    /// Collective.
    pub fn new(grid: &Grid, spec: &FieldSpec) -> Result<Self> {
        Self::with_options(grid, spec, &FieldOptions::default())
    }

    /// Collective. The same with holes, vectors or slip walls.
    pub fn with_options(grid: &Grid, spec: &FieldSpec, options: &FieldOptions) -> Result<Self> {
        Self::create(grid, Ok((spec, options)))
    }

    pub(crate) fn create(grid: &Grid, arguments: Result<(&FieldSpec, &FieldOptions)>) -> Result<Self> {
        let context = grid.context();
        let ((mut format, offsets), dense_everywhere) = context.vote(ACTION, |terms| {
            let format = arguments.and_then(|(spec, options)| format_of(grid, spec, options, terms))?;
            lay_out(grid, &format, terms).map(|offsets| (format, offsets))
        })?;
        format.dense_everywhere = dense_everywhere;
        let links =
            grid.0.list.as_ref().map(|list| list.links(ACTION, context.rank(), &format)).transpose()?;
        let contents = links.transpose().map(|links| Contents {
            selected: format.whole(),
            needs_patches: links.is_some() || format.slips(),
            format: Rc::new(format),
            links: links.map(Rc::new),
            offsets: Rc::new(offsets),
            replaceable: 0,
            is_part: false,
        });
        Self::agree_on(grid, ACTION, |_| contents)
    }

    /// Collective. The last round of a creation.
    pub(super) fn agree_on(
        grid: &Grid,
        action: &str,
        contents: impl FnOnce(&mut Terms) -> Result<Contents>,
    ) -> Result<Self> {
        let ((contents, geometry, plans), replaceable) = grid.context().vote_on_eight(action, |terms| {
            let contents = contents(terms)?;
            grid.0
                .formats
                .borrow_mut()
                .try_reserve(1)
                .map_err(|_| size::out_of_memory("the fields", size_of::<Format>()))?;
            let geometry = Geometry::of(grid, &contents.format, 0)?;
            let plans = if contents.links.is_none() && !contents.is_part {
                first_plans(&geometry)?
            } else {
                Vec::new()
            };
            terms.vote_on_eight(replaceable_widths(grid, &contents, &geometry)?);
            Ok((contents, geometry, plans))
        })?;
        grid.0.channel.introduce(contents.links.iter().flat_map(|links| &links.tiles).map(|tile| tile.rank));
        grid.0.formats.borrow_mut().insert(grid.0.fields_made.get(), contents.format.clone());
        grid.0.patched.expect(contents.needs_patches);
        Ok(Self::assemble(grid.clone(), Some(Contents { replaceable, ..contents }), geometry, plans))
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
        let lines = geometry.layout.lines.iter().map(without_halo).collect();
        Ok(Self::assemble(
            Grid::assemble(created.channel, (lines, Seating::default()), None, true),
            None,
            geometry,
            plans,
        ))
    }

    fn assemble(
        grid: Grid,
        contents: Option<Contents>,
        geometry: Geometry,
        plans: Vec<(Pattern, KeptPlan)>,
    ) -> Self {
        grid.0.channel.introduce(plans.iter().flat_map(|(_, plan)| plan.ranks()));
        let number = grid.0.fields_made.replace(grid.0.fields_made.get() + 1);
        Self {
            common: Rc::new(Common { grid, number, contents, plans: RefCell::new(plans) }),
            tile: 0,
            geometry,
        }
    }
}

fn format_of(grid: &Grid, spec: &FieldSpec, options: &FieldOptions, terms: &mut Terms) -> Result<Format> {
    let (&FieldSpec { element, batch, star, .. }, axes) = (spec, grid.0.lines.len());
    ensure!(
        spec.axes.len() == axes,
        Argument,
        "the field has {} axes, but the grid has {axes}",
        spec.axes.len()
    );
    ensure!(batch > 0 && element.size() > 0, Argument, "a field needs a batch and components of at least 1");
    grid.identify(terms);
    terms.same("the type", element.scalar());
    terms.same("the bytes of an element", element.size());
    terms.same("the batch", batch);
    terms.same("whether the stencil is a star", star);
    terms.same("the hole", format_args!("{:?}", options.hole));
    terms.same("along", format_args!("{:?}", Abridged(options.along.iter().map(|&along| along as usize))));
    if let Some((axis, side)) = options.slip_walls.iter().find(|(axis, side)| *axis >= axes || *side > 1) {
        return Err(error!(
            Argument,
            "a slip wall is side {side} of axis {axis}, expected side 0 or 1 of {axes} axes"
        ));
    }
    let (scalar, components) = (element.scalar(), element.size() / element.scalar().size());
    let hole = options.hole.as_deref().map(|bytes| one_element("the hole", bytes, element)).transpose()?;
    let along = along_of(grid, &options.along, (batch.saturating_mul(components), scalar))?;
    let (nodal, halo, allocated, walls) = Default::default();
    let mut format = Format {
        axes,
        scalar,
        components,
        batch,
        nodal,
        halo,
        allocated,
        dense_everywhere: true,
        walls,
        star,
        hole,
        along,
    };
    for (number, (axis, line)) in spec.axes.iter().zip(&grid.0.lines).enumerate() {
        let slips = [0, 1].map(|side| options.slip_walls.contains(&(number, side)));
        let slip = WallRule::Mirror { odd: false, about_point: axis.nodal, slips: true };
        let [low, high] =
            [0, 1].map(|side| if slips[side] { Ok(slip.clone()) } else { rule(&axis.walls[side], element) });
        terms.same(format_args!("the low halo of axis {number}"), axis.halo[0]);
        terms.same(format_args!("the high halo of axis {number}"), axis.halo[1]);
        terms.same(format_args!("whether axis {number} is nodal"), axis.nodal);
        terms.same(format_args!("the walls of axis {number}"), format_args!("{:?}", axis.walls));
        terms.same(format_args!("which walls of axis {number} slip"), format_args!("{slips:?}"));
        let line = Line { halo: axis.halo, nodal: axis.nodal, walls: [low?, high?], ..line.clone() };
        // On a grid from tiles, what a mirror finds beyond the far wall may be a seam, and is otherwise left alone.
        let checked = if grid.0.list.is_some() {
            Line { periodic: true, ..line.clone() }.check()
        } else {
            line.check()
        };
        checked.map_err(|error| error.about(format_args!("axis {number}")))?;
        let inward = grid.inward(number);
        (format.nodal[inward], format.halo[inward]) = (axis.nodal, axis.halo.map(|halo| halo as i64));
        format.allocated[inward] = size::product("the field", &[axis.allocated])? as i64;
        format.walls[inward] = if line.periodic { Default::default() } else { line.walls };
    }
    Ok(format)
}

/// With its axes in memory order, for so many values of a type.
fn along_of(grid: &Grid, along: &[i32], (values, scalar): (usize, Scalar)) -> Result<Vec<i8>> {
    let (count, axes) = (along.len(), grid.0.lines.len());
    ensure!(count == 0 || count == values, Argument, "along has {count} entries, expected {values}");
    let convert = |(at, &along): (usize, &i32)| {
        let axis = along.unsigned_abs() as usize;
        ensure!(axis <= axes, Argument, "along[{at}] is {along}, expected -{axes} to {axes}");
        ensure!(
            along <= 0 || is_signed(scalar),
            Argument,
            "along[{at}] is {along}, but a vector needs a type with a sign, not {scalar}"
        );
        Ok(axis.checked_sub(1).map_or(0, |axis| along.signum() as i8 * (grid.inward(axis) as i8 + 1)))
    };
    size::try_collect("along", along.iter().enumerate().map(convert)).map(|along| {
        if along.iter().all(|&along| along == 0) {
            Vec::new()
        } else {
            along
        }
    })
}

/// Checks the padding against each tile, and votes on whether there is none. Returns [`Contents::offsets`].
fn lay_out(grid: &Grid, format: &Format, terms: &mut Terms) -> Result<Vec<usize>> {
    let regular = grid.0.list.is_none().then(|| {
        let mut cells = [1; AXES];
        grid.tile()
            .iter()
            .enumerate()
            .for_each(|(axis, tile)| cells[grid.inward(axis)] = tile.cells.len() as i64);
        cells
    });
    let listed = grid.0.list.iter().flat_map(|list| &list.own).map(|tile| tile.extents());
    let (mut offsets, mut end) = (Vec::new(), 0usize);
    for (tile, cells) in regular.into_iter().chain(listed).enumerate() {
        let points = format.points(cells);
        for (number, axis) in (0..format.axes).map(|number| (number, grid.inward(number))) {
            let extent =
                if cells[axis] == 0 { 0 } else { format.halo[axis][0] + points[axis] + format.halo[axis][1] };
            let (allocated, on) = (format.allocated[axis], || {
                if regular.is_some() {
                    String::new()
                } else {
                    format!(" on tile {tile}")
                }
            });
            ensure!(
                allocated == 0 || allocated >= extent,
                Argument,
                "axis {number} has {allocated} allocated, but needs {extent}{}",
                on()
            );
            terms.vote(allocated <= extent);
        }
        let mut factors = [format.element_bytes(); AXES + 2];
        factors[..format.axes].copy_from_slice(&format.lengths(cells)[..format.axes]);
        factors[format.axes] = format.batch;
        let bytes =
            if cells.contains(&0) { 0 } else { size::product("the field", &factors[..format.axes + 2])? };
        size::push("the tiles", &mut offsets, end.next_multiple_of(ALIGNMENT))?;
        end = size::sum("the field", &[offsets[tile], bytes])?;
    }
    size::push("the tiles", &mut offsets, end).map(|()| offsets)
}

fn replaceable_widths(grid: &Grid, contents: &Contents, geometry: &Geometry) -> Result<u8> {
    let made;
    let links = match &contents.links {
        Some(links) => &**links,
        None => match geometry.layout.links(Pattern::OwnedHalo { width: MAX_HALO, star: geometry.star }) {
            // Its tiles are too long for patches, so it cannot replace anyway.
            Err(error) if error.kind() == ErrorKind::Argument => return Ok(0),
            links => {
                made = links?;
                &made
            }
        },
    };
    tiles::replaceable_widths(
        &Slot { links, format: &contents.format, selected: &contents.selected, number: 0 },
        grid.context().rank(),
    )
}

/// The plans that between them reach every neighbour.
fn first_plans(geometry: &Geometry) -> Result<Vec<(Pattern, KeptPlan)>> {
    let shared = geometry.layout.lines.iter().any(|line| line.nodal).then_some(Pattern::AllHolders);
    let patterns = [geometry.halo_pattern(None)].into_iter().chain(shared);
    patterns.map(|pattern| Ok((pattern, KeptPlan::new(geometry.layout.plan(pattern)?)))).collect()
}

fn is_signed(scalar: Scalar) -> bool {
    !matches!(scalar, Scalar::Byte | Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64)
}

fn one_element(what: &str, bytes: &[u8], element: Element) -> Result<Vec<u8>> {
    let (given, size) = (bytes.len(), element.size());
    ensure!(given == size, Argument, "{what} has {given} bytes, but an element has {size}");
    size::copied(what, bytes)
}

fn rule(wall: &Wall, element: Element) -> Result<WallRule> {
    let (odd, scalar) = (matches!(wall, Wall::Odd | Wall::OddAboutPoint), element.scalar());
    ensure!(is_signed(scalar) || !odd, Argument, "an odd mirror needs a type with a sign, not {scalar}");
    Ok(match wall {
        Wall::Leave => WallRule::Leave,
        Wall::Constant(bytes) => {
            WallRule::Constant(Rc::new(one_element("a wall's constant", bytes, element)?))
        }
        Wall::Repeat => WallRule::Repeat,
        Wall::Even | Wall::Odd => WallRule::Mirror { odd, about_point: false, slips: false },
        Wall::EvenAboutPoint | Wall::OddAboutPoint => {
            WallRule::Mirror { odd, about_point: true, slips: false }
        }
    })
}
