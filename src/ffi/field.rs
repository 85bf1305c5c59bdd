//! Fields on a grid

use super::convert::{self, borrow, buffer, check_apart, check_reserved, natural, output, slice, slice_mut};
use super::element::{element_from, hx_type};
use super::grid::{by_axis, hx_grid, width_from, HX_MAX_AXES};
use super::status::{guard, hx_status};
use crate::collectives::Spread;
use crate::error::{ensure, error, Result};
use crate::{
    size, Element, Field, FieldAxis, FieldOptions, FieldSpec, FieldStorage, GridArray, Region, Wall,
};
use std::cell::RefCell;
use std::ffi::{c_int, c_void};
use std::rc::Rc;

/// The layout of any number of arrays on a grid.
pub struct hx_field {
    pub(super) field: Field,
    allocated: Allocated,
    /// Tells the handles that share those apart. A view has none.
    number: Option<usize>,
    /// By tile, as far as they have been asked for.
    views: RefCell<Vec<Option<Box<hx_field>>>>,
}

/// The arrays of a field and its parts, each with the number of the handle that it goes with.
#[derive(Clone, Default)]
pub(super) struct Allocated(Rc<RefCell<Vec<(usize, FieldStorage)>>>);

impl Allocated {
    /// The one that has `data` at that `offset`. None may be allocated or freed while the result lives.
    #[inline]
    pub(super) unsafe fn find(&self, data: *const u8, offset: usize) -> Option<&FieldStorage> {
        (*self.0.as_ptr())
            .iter()
            .map(|(_, array)| array)
            .find(|array| array.0.start().cast_const() == data.wrapping_sub(offset))
    }
}

impl Drop for hx_field {
    fn drop(&mut self) {
        if let Some(number) = self.number {
            self.allocated.0.borrow_mut().retain(|array| array.0 != number);
        }
    }
}

/// What the ghosts beyond a wall are filled with. Where walls meet, the axis that is outer in memory acts
/// last, on what the inner one has made.
pub type hx_wall = c_int;

/// Nothing. A ghost that is also in another rank's reach takes the value that the nearest tile has there,
/// unless the grid is made from tiles.
pub const HX_WALL_LEAVE: hx_wall = 0;
/// The axis's `constant`.
pub const HX_WALL_CONSTANT: hx_wall = 1;
/// The last point.
pub const HX_WALL_REPEAT: hx_wall = 2;
/// A mirror in the wall's face: b a | a b.
pub const HX_WALL_EVEN: hx_wall = 3;
/// The same with the sign changed.
pub const HX_WALL_ODD: hx_wall = 4;
/// A mirror in the last point: c b | a b c.
pub const HX_WALL_EVEN_ABOUT_POINT: hx_wall = 5;
/// The same with the sign changed.
pub const HX_WALL_ODD_ABOUT_POINT: hx_wall = 6;
/// A mirror in the wall itself, which is a point of a nodal axis. It negates the components along its axis.
pub const HX_WALL_SLIP: hx_wall = 7;

/// A field along one axis. Pairs are low side, high side.
#[repr(C)]
pub struct hx_field_axis {
    /// The ghosts, at most 65536. They may reach past the next tile, or round the whole domain.
    pub halo: [i64; 2],
    /// Not 0: values lie on the cells' edges, so a tile of n cells holds n + 1 and shares its ends.
    pub nodal: i64,
    /// The array's length along the axis, if it is padded. It may differ between ranks.
    pub allocated: i64,
    /// Ignored on a periodic axis.
    pub wall: [hx_wall; 2],
    /// For `HX_WALL_CONSTANT`: one element, which is copied. Null means zero.
    pub constant: [*const c_void; 2],
    pub reserved: [i64; 1],
}

/// Describes a field. Only `type` is needed.
#[repr(C)]
pub struct hx_field_spec {
    pub r#type: hx_type,
    /// Values per point, innermost in memory. 0 means 1.
    pub components: c_int,
    /// The ghosts on every side of every axis. Set either this or the halos in `axes`.
    pub halo: i64,
    /// How many whole arrays follow one another. 0 means 1.
    pub batch: i64,
    /// Not 0: only faces are exchanged, not edges and corners.
    pub star: i64,
    pub axes: [hx_field_axis; HX_MAX_AXES],
    /// One element, for ghosts over holes, which is copied. Null leaves them alone.
    pub hole: *const c_void,
    /// For each of batch * components values, components first: 0 for a scalar, a + 1 for a vector's component
    /// along axis a, or -(a + 1) for one that never changes sign, like a cell's width. It is copied. Null means scalars.
    pub along: *const c_int,
    pub reserved: [i64; 2],
}

/// A box of array subscripts, which count from the first ghost, or of global cells.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct hx_box {
    pub begin: [i64; HX_MAX_AXES],
    /// One past the last.
    pub end: [i64; HX_MAX_AXES],
}

/// A field's arrays on this rank. An element is one point with all its components.
#[repr(C)]
pub struct hx_field_info {
    pub element_bytes: i64,
    /// The elements of an array, with ghosts, padding and batch. An empty tile has none.
    pub length: i64,
    /// Those of the whole field, as `hx_field_gather` stores it. It is -1 if they are more than 2^48.
    pub global_length: i64,
    /// The length of each axis with its ghosts, but without padding.
    pub extent: [i64; HX_MAX_AXES],
    /// The elements between neighbours along each axis.
    pub stride: [i64; HX_MAX_AXES],
    /// Those between the arrays of a batch.
    pub batch_stride: i64,
    /// The rank's own points.
    pub own: hx_box,
    /// Added to a subscript, it gives the global index.
    pub origin: [i64; HX_MAX_AXES],
    /// The tile's panel.
    pub panel: i64,
    /// The byte at which the tile's array starts in what `hx_field_allocate` gives.
    pub offset: i64,
    pub reserved: [i64; 10],
}

/// A rank's own points, divided for overlapping computation with an exchange.
#[repr(C)]
#[derive(Default)]
pub struct hx_overlap {
    /// What can be updated while the ghosts are under way. It may be empty.
    pub core: hx_box,
    /// The rest, in `rim_count` boxes that are not empty.
    pub rim_count: i64,
    pub rim: [hx_box; 12],
    pub reserved: [i64; 4],
}

impl From<&Region> for hx_box {
    fn from(region: &Region) -> Self {
        Self {
            begin: by_axis(region.iter().map(|range| range.start)),
            end: by_axis(region.iter().map(|range| range.end)),
        }
    }
}

impl hx_field {
    fn new(field: Field, allocated: Allocated) -> Self {
        Self { number: Some(field.number()), field, allocated, views: RefCell::default() }
    }

    /// The handle of a `part` of this field.
    pub(super) fn of_part(&self, part: Field) -> Self {
        Self::new(part, self.allocated.clone())
    }

    pub(super) fn allocated(&self) -> Allocated {
        self.allocated.clone()
    }

    /// It stays where it is for as long as this handle.
    pub(super) fn view(&self, tile: usize) -> Result<*const Self> {
        ensure!(self.number.is_some(), Argument, "a view has no views; pass the field itself");
        let mut views = self.views.borrow_mut();
        if views.get(tile).is_none_or(Option::is_none) {
            let field = self.field.on_tile(tile)?;
            let missing = self.field.grid().tile_count() - views.len();
            size::reserve("the views", &mut views, missing)?;
            views.extend(std::iter::repeat_with(|| None).take(missing));
            views[tile] = Some(Box::new(Self {
                field,
                allocated: self.allocated.clone(),
                number: None,
                views: RefCell::default(),
            }));
        }
        Ok(views[tile].as_deref().map_or(std::ptr::null(), std::ptr::from_ref))
    }

    /// The field's arrays must not be allocated or freed while the result lives.
    #[inline]
    pub(super) unsafe fn array(&self, data: *mut c_void) -> Result<GridArray<'_>> {
        let storage = self.allocated.find(data.cast(), self.field.offset());
        Ok(GridArray::unchecked(
            &self.field,
            buffer(data.cast::<u8>(), self.field.array_len(), "an array")?,
            storage,
        ))
    }
}

unsafe fn wall_from(wall: hx_wall, constant: *const c_void, element: Element) -> Result<Wall> {
    Ok(match wall {
        HX_WALL_LEAVE | HX_WALL_SLIP => Wall::Leave,
        HX_WALL_CONSTANT if constant.is_null() => {
            Wall::Constant(size::filled("a wall's constant", 0, element.size())?)
        }
        HX_WALL_CONSTANT => Wall::Constant(size::copied(
            "a wall's constant",
            slice(constant.cast::<u8>(), element.size(), "constant")?,
        )?),
        HX_WALL_REPEAT => Wall::Repeat,
        HX_WALL_EVEN => Wall::Even,
        HX_WALL_ODD => Wall::Odd,
        HX_WALL_EVEN_ABOUT_POINT => Wall::EvenAboutPoint,
        HX_WALL_ODD_ABOUT_POINT => Wall::OddAboutPoint,
        other => {
            return Err(error!(Argument, "a wall is {other}, expected one of HX_WALL_LEAVE to HX_WALL_SLIP"))
        }
    })
}

unsafe fn spec_from(spec: &hx_field_spec, axes: usize) -> Result<FieldSpec> {
    check_reserved(&spec.reserved, "the field")?;
    let (element, everywhere) =
        (element_from(spec.r#type, spec.components)?, natural(spec.halo, "the halo")?);
    let axis_from = |axis: &hx_field_axis| {
        check_reserved(&axis.reserved, "the field")?;
        ensure!(
            everywhere == 0 || axis.halo == [0, 0],
            Argument,
            "it has a halo of its own, and the field has one for all axes"
        );
        let [low, high] = axis.halo.map(|halo| natural(halo, "the halo").map(|halo| halo + everywhere));
        let [below, above] = [0, 1].map(|side| wall_from(axis.wall[side], axis.constant[side], element));
        Ok(FieldAxis {
            halo: [low?, high?],
            nodal: axis.nodal != 0,
            walls: [below?, above?],
            allocated: natural(axis.allocated, "allocated")?,
        })
    };
    let axes = spec.axes[..axes].iter().enumerate().map(|(number, axis)| {
        axis_from(axis).map_err(|error: crate::Error| error.about(format_args!("axis {number}")))
    });
    Ok(FieldSpec {
        element,
        axes: axes.collect::<Result<_>>()?,
        batch: natural(spec.batch, "batch")?.max(1),
        star: spec.star != 0,
    })
}

unsafe fn options_from(given: &hx_field_spec, spec: &FieldSpec) -> Result<FieldOptions> {
    let (size, values) = (spec.element.size(), spec.batch.saturating_mul(given.components.max(1) as usize));
    let hole =
        (!given.hole.is_null()).then(|| size::copied("the hole", slice(given.hole.cast(), size, "hole")?));
    let along =
        size::copied("along", slice(given.along, if given.along.is_null() { 0 } else { values }, "along")?)?;
    let sides = (0..spec.axes.len()).flat_map(|axis| [(axis, 0), (axis, 1)]);
    let slip_walls = sides.filter(|&(axis, side)| given.axes[axis].wall[side] == HX_WALL_SLIP).collect();
    Ok(FieldOptions { hole: hole.transpose()?, along, slip_walls })
}

/// Creates a field. Collective.
#[no_mangle]
pub unsafe extern "C" fn hx_field_create(
    grid: *const hx_grid,
    spec: *const hx_field_spec,
    field: *mut *mut hx_field,
) -> hx_status {
    convert::create(field, |checked| {
        let grid = &borrow(grid, "the grid")?.0;
        let given = checked.and(borrow(spec, "the field's description")).and_then(|given| {
            let spec = spec_from(given, grid.tile().len())?;
            options_from(given, &spec).map(|options| (spec, options))
        });
        let field =
            Field::create(grid, given.as_ref().map(|(spec, options)| (spec, options)).map_err(Clone::clone))?;
        Ok(hx_field::new(field, Allocated::default()))
    })
}

/// Destroys the field and frees the arrays that were allocated for it. Requests stay valid.
#[no_mangle]
pub unsafe extern "C" fn hx_field_destroy(field: *mut hx_field) -> hx_status {
    convert::destroy_if(field, |field| {
        ensure!(field.number.is_some(), Argument, "a view is not destroyed; it lasts as long as its field");
        Ok(())
    })
}

/// Describes the field's arrays on this rank.
#[no_mangle]
pub unsafe extern "C" fn hx_field_describe(field: *const hx_field, info: *mut hx_field_info) -> hx_status {
    guard(|| {
        let field = &borrow(field, "the field")?.field;
        let own = hx_box::from(&field.own());
        let tile = field.cells();
        let start = by_axis(tile.cells.iter().map(|cells| cells.start));
        output(info, "info")?.set(hx_field_info {
            element_bytes: field.element().size() as i64,
            length: field.array_len() as i64,
            global_length: field.global_len().map_or(-1, |len| len as i64),
            extent: by_axis(field.extents()),
            stride: by_axis(field.strides()),
            batch_stride: (field.array_len() / field.batch()) as i64,
            own,
            origin: std::array::from_fn(|axis| start[axis] - own.begin[axis]),
            panel: tile.panel as i64,
            offset: field.offset() as i64,
            reserved: [0; 10],
        })
    })
}

/// Divides the own points for a stencil that reaches `width` points, or as far as the halo if that is 0.
#[no_mangle]
pub unsafe extern "C" fn hx_field_describe_overlap(
    field: *const hx_field,
    width: c_int,
    overlap: *mut hx_overlap,
) -> hx_status {
    guard(|| {
        let (core, rim) = borrow(field, "the field")?.field.split(width_from(width)?);
        let boxes = std::array::from_fn(|at| rim.get(at).map(hx_box::from).unwrap_or_default());
        output(overlap, "overlap")?.set(hx_overlap {
            core: (&core).into(),
            rim_count: rim.len() as i64,
            rim: boxes,
            reserved: [0; 4],
        })
    })
}

/// Allocates a zeroed array, aligned to 128 bytes. Collective. Ranks of one node copy between such arrays
/// directly where that is faster, unless the field is padded. On a grid from tiles, it has the arrays of all the rank's
/// tiles end to end, each at the next multiple of 128 bytes.
#[no_mangle]
pub unsafe extern "C" fn hx_field_allocate(field: *mut hx_field, data: *mut *mut c_void) -> hx_status {
    guard(|| {
        let hx_field { field, allocated, number, .. } = borrow(field, "the field")?;
        let number =
            number.ok_or_else(|| error!(Argument, "a view allocates nothing; pass the field itself"));
        let room = output(data, "data").and(number.clone()).and(size::reserve(
            "the arrays",
            &mut allocated.0.borrow_mut(),
            1,
        ));
        let array = field.allocate_if(room)?;
        output(data, "data")?.set(array.0.start().cast())?;
        allocated.0.borrow_mut().push((number?, array));
        Ok(())
    })
}

/// Frees an array from `hx_field_allocate`, or null. Exchanges in flight keep it until they end.
#[no_mangle]
pub unsafe extern "C" fn hx_field_free(field: *mut hx_field, data: *mut c_void) -> hx_status {
    guard(|| {
        let mut allocated = borrow(field, "the field")?.allocated.0.borrow_mut();
        let before = allocated.len();
        allocated.retain(|(_, array)| array.0.start() != data.cast());
        ensure!(
            allocated.len() < before || data.is_null(),
            Argument,
            "{data:?} was not allocated for this field, or is freed already"
        );
        Ok(())
    })
}

unsafe fn spread(
    field: *const hx_field,
    spread: Spread,
    root: c_int,
    from: *const c_void,
    to: *mut c_void,
) -> hx_status {
    guard(|| {
        let field = &borrow(field, "the field")?.field;
        let arguments = field.grid().context().check_rank(root.into(), "the root").and_then(|root| {
            let (mine, all) = field.spread_lens(root)?;
            let ((from_len, to_len), (from_name, to_name)) =
                (spread.mine_and_all(mine, all), spread.mine_and_all("array", "global"));
            check_apart((from.cast(), from_len), (to.cast(), to_len))?;
            Ok((root, slice(from.cast(), from_len, from_name)?, slice_mut(to.cast(), to_len, to_name)?))
        });
        field.spread(spread, arguments)
    })
}

/// Collects every rank's own points in `global` on `root`, without ghosts or padding. Collective.
/// A nodal axis has one more point than cells there, even if it is periodic. On a grid from tiles, `array` has those of
/// all the rank's tiles as `hx_field_allocate` lays them out, panels follow one another, and holes get `hole` if there is one.
#[no_mangle]
pub unsafe extern "C" fn hx_field_gather(
    field: *const hx_field,
    root: c_int,
    array: *const c_void,
    global: *mut c_void,
) -> hx_status {
    spread(field, Spread::Gather, root, array, global)
}

/// The reverse of `hx_field_gather`. Ghosts are left alone. Collective.
#[no_mangle]
pub unsafe extern "C" fn hx_field_scatter(
    field: *const hx_field,
    root: c_int,
    global: *const c_void,
    array: *mut c_void,
) -> hx_status {
    spread(field, Spread::Scatter, root, global, array)
}
