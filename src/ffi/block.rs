//! Blocks of ranks, for PetaVision's layers

use super::context::hx_context;
use super::convert::{self, borrow, borrow_mut, natural, or_default, output};
use super::status::{guard, hx_status};
use crate::error::{ensure, error, Result};
use crate::transport::mpi::{self, Comm};
use crate::{Block, Triple};
use std::ffi::c_int;

/// The ranks among which a layer's borders are exchanged: PetaVision's `MPIBlock`.
pub struct hx_block {
    pub(super) block: Block,
    comm: Option<Comm>,
}

/// A size or position in a process grid. Rank = column + columns * (row + rows * batch). Row 0 is north.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct hx_triple {
    pub rows: c_int,
    pub columns: c_int,
    pub batches: c_int,
}

impl hx_triple {
    fn checked(self, name: &str) -> Result<Triple> {
        let get = |value, field| natural(value, field).map_err(|error| error.about(name));
        Ok(Triple {
            rows: get(self.rows, "rows")?,
            columns: get(self.columns, "columns")?,
            batches: get(self.batches, "batches")?,
        })
    }
}

impl From<Triple> for hx_triple {
    fn from(triple: Triple) -> Self {
        Self {
            rows: triple.rows as c_int,
            columns: triple.columns as c_int,
            batches: triple.batches as c_int,
        }
    }
}

/// A block as one rank sees it.
#[repr(C)]
pub struct hx_block_info {
    /// The size of the whole grid.
    pub grid: hx_triple,
    /// The size of the block.
    pub shape: hx_triple,
    /// Where the block begins in the grid.
    pub start: hx_triple,
    /// Where the rank lies in the block.
    pub position: hx_triple,
    /// The rank within the block.
    pub rank: c_int,
    /// The rank in the context that the block was made from.
    pub global_rank: c_int,
    /// 0 on a rank beyond the grid, where nothing can be created on the block.
    pub in_grid: c_int,
    /// One plus the number of compass directions in which `hx_block_neighbor` finds a rank.
    pub neighbor_count: c_int,
    pub reserved: [i64; 4],
}

/// Arranges the context's ranks as `grid`, and cuts that into blocks of `shape`. Collective.
/// A zero in `grid` is chosen to suit the number of ranks, and a zero in `shape` means the whole grid.
/// Null is all zeros.
#[no_mangle]
pub unsafe extern "C" fn hx_block_create(
    context: *const hx_context,
    grid: *const hx_triple,
    shape: *const hx_triple,
    block: *mut *mut hx_block,
) -> hx_status {
    convert::create(block, |checked| {
        let sizes = checked
            .and_then(|()| Ok((or_default(grid).checked("grid")?, or_default(shape).checked("shape")?)));
        Ok(hx_block { block: Block::create(&borrow(context, "the context")?.0, sizes)?, comm: None })
    })
}

/// Destroys the block and its communicator. Objects that were created on it live on.
#[no_mangle]
pub unsafe extern "C" fn hx_block_destroy(block: *mut hx_block) -> hx_status {
    convert::destroy(block)
}

/// Describes the block.
#[no_mangle]
pub unsafe extern "C" fn hx_block_describe(block: *const hx_block, info: *mut hx_block_info) -> hx_status {
    guard(|| {
        let block = &borrow(block, "the block")?.block;
        output(info, "info")?.set(hx_block_info {
            grid: block.grid().into(),
            shape: block.shape().into(),
            start: block.start().into(),
            position: block.position().into(),
            rank: block.context().rank() as c_int,
            global_rank: block.global_rank() as c_int,
            in_grid: block.is_in_grid().into(),
            neighbor_count: block.neighbor_count() as c_int,
            reserved: [0; 4],
        })
    })
}

/// `hx_block_comm`, giving a Fortran handle.
#[no_mangle]
pub unsafe extern "C" fn hx_block_comm_fortran(block: *mut hx_block, comm: *mut c_int) -> hx_status {
    guard(|| {
        let hx_block { block, comm: made } = borrow_mut(block, "the block")?;
        let ours =
            block.context().comm().ok_or_else(|| error!(State, "a serial context has no communicator"))?;
        mpi::check_not_ended()?;
        let made = match made {
            Some(made) => made,
            None => made.insert(ours.for_application()?),
        };
        output(comm, "comm")?.set(mpi::to_fortran(made.raw()))
    })
}

/// The rank, counted within one batch, that is reached from `position` by stepping `south` and `east` and
/// stopping at the edges of `shape`. It is -1 if that is the start. The `batches` fields do not matter.
#[no_mangle]
pub unsafe extern "C" fn hx_block_neighbor(
    shape: *const hx_triple,
    position: *const hx_triple,
    south: c_int,
    east: c_int,
    rank: *mut c_int,
) -> hx_status {
    guard(|| {
        let plane = |triple: &hx_triple, name| hx_triple { batches: 0, ..*triple }.checked(name);
        let (shape, from) =
            (plane(borrow(shape, "shape")?, "shape")?, plane(borrow(position, "position")?, "position")?);
        let ((rows, columns), (row, column)) = ((shape.rows, shape.columns), (from.rows, from.columns));
        ensure!(
            row < rows && column < columns,
            Argument,
            "row {row}, column {column} lies outside {rows} x {columns}"
        );
        ensure!(
            rows * columns <= c_int::MAX as usize,
            Argument,
            "{rows} x {columns} is more ranks than MPI can number"
        );
        output(rank, "rank")?
            .set(Block::neighbor(shape, from, south as isize, east as isize).map_or(-1, |rank| rank as c_int))
    })
}
