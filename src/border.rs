//! PetaVision's layers, and the exchange of their borders in the caller's memory.

use crate::block::Block;
use crate::diagnosis::Statistics;
use crate::element::Element;
use crate::error::{ensure, Result};
use crate::exchange::{Call, Channel, Part, Request, Storage, Terms};
use crate::plan::grid::{Cuts, Layout, Line, Pattern};
use crate::plan::Plan;
use crate::size;
use crate::transport::mpi::{Datatype, RawRequest};
use std::cell::Cell;
use std::rc::Rc;

/// One rank's part of a layer, the same on all ranks. In memory, features are innermost, then x, y and batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layer {
    /// Cells along x, without the halo.
    pub nx: usize,
    /// Cells along y, without the halo.
    pub ny: usize,
    /// Features of each cell.
    pub nf: usize,
    /// Batch elements.
    pub nbatch: usize,
    /// The halo before x = 0.
    pub left: usize,
    /// The halo after the last x.
    pub right: usize,
    /// The halo after the last y.
    pub down: usize,
    /// The halo before y = 0.
    pub up: usize,
}

impl Layer {
    /// Checks the layer and lays it over the block's ranks.
    pub(crate) fn layout(&self, block: &Block, terms: &mut Terms) -> Result<Layout> {
        ensure!(
            block.is_in_grid(),
            Argument,
            "global rank {} lies beyond the grid of {}",
            block.global_rank(),
            block.grid()
        );
        for (name, size) in [("nx", self.nx), ("ny", self.ny), ("nf", self.nf), ("nbatch", self.nbatch)] {
            ensure!(size > 0, Argument, "{name} is 0, expected at least 1");
            terms.same(name, size);
        }
        for (side, width) in
            [("left", self.left), ("right", self.right), ("down", self.down), ("up", self.up)]
        {
            terms.same(format_args!("the {side} halo"), width);
        }
        let split = |cells, tiles, rank_stride, halo| {
            let cells = size::product("the layer", &[cells, tiles])?;
            Ok(Line::plain(Cuts::Even { cells, tiles }, rank_stride, halo))
        };
        let shape = block.shape();
        let lines = vec![
            split(self.nf, 1, 1, [0, 0])?,
            split(self.nx, shape.columns, 1, [self.left, self.right])?,
            split(self.ny, shape.rows, shape.columns, [self.up, self.down])?,
            split(self.nbatch, shape.batches, shape.columns * shape.rows, [0, 0])?,
        ];
        let layout = Layout::dense(lines, block.context().rank())?;
        size::product("the layer", &[layout.len(), size_of::<f32>()])?;
        Ok(layout)
    }
}

/// Exchanges the borders of arrays that the caller owns. Any number of exchanges may be in flight.
pub struct Border {
    channel: Channel,
    plan: Rc<Plan>,
    len: usize,
    neighbor_count: usize,
    /// For each peer, what is received and what is sent, if the application waits with MPI's own calls.
    datatypes: Option<Vec<[Datatype; 2]>>,
}

impl Border {
    /// Collective over the block.
    pub fn new(block: &Block, layer: &Layer) -> Result<Self> {
        Self::create(block, Ok((*layer, false)))
    }

    pub(crate) fn create(block: &Block, arguments: Result<(Layer, bool)>) -> Result<Self> {
        let created = block.context().create("border exchange", |terms| {
            let (layer, mpi_requests) = arguments?;
            terms.same("the mpi_requests option", mpi_requests);
            let layout = layer.layout(block, terms)?;
            let plan = layout.plan(Pattern::WHOLE_HALO)?;
            let datatype = |selection| Datatype::new(selection, size_of::<f32>());
            let datatypes =
                plan.peers.iter().map(|peer| Ok([datatype(&peer.receive)?, datatype(&peer.send)?]));
            let datatypes = (mpi_requests && block.context().comm().is_some())
                .then(|| datatypes.collect::<Result<_>>())
                .transpose()?;
            Ok((Rc::new(plan), layout.len(), datatypes))
        })?;
        let (plan, len, datatypes) = created.value;
        Ok(Self { channel: created.channel, plan, len, neighbor_count: block.neighbor_count(), datatypes })
    }

    /// The number of floats in an array, halo and batch included.
    pub fn array_len(&self) -> usize {
        self.len
    }

    /// See [`Block::neighbor_count`].
    pub fn neighbor_count(&self) -> usize {
        self.neighbor_count
    }

    /// Fills the halo of `array`. The neighbours make the same call.
    pub fn exchange(&self, array: &mut [f32]) -> Result<()> {
        self.check_len(array.len())?;
        // SAFETY: the array is borrowed until the request has ended or been dropped.
        unsafe { self.start(array.as_mut_ptr(), self.channel.blocking_storage()) }?.wait()
    }

    /// Fills the halo of `array` while `work` runs. `work` must leave the ghosts alone, and not change
    /// what is sent.
    pub fn overlap<T>(&self, array: &[Cell<f32>], work: impl FnOnce() -> T) -> Result<T> {
        self.check_len(array.len())?;
        // SAFETY: as above, and cells may be written through a shared reference.
        unsafe { self.begin(array.as_ptr().cast_mut().cast()) }?.after(work)
    }

    /// Begins filling the halo of `array`.
    ///
    /// # Safety
    /// `array` must hold [`Self::array_len`] floats until the request has ended or been dropped.
    #[inline]
    pub unsafe fn begin(&self, array: *mut f32) -> Result<Request> {
        self.start(array, Storage::Lent)
    }

    #[inline]
    unsafe fn start(&self, array: *mut f32, storage: Storage) -> Result<Request> {
        let part = Part::in_place(&self.plan, array.cast(), Element::of::<f32>(), storage);
        self.channel.request(Call::holding("exchange"), [part])
    }

    fn check_len(&self, len: usize) -> Result<()> {
        ensure!(len == self.len, Argument, "the array has {len} floats, but the layer has {}", self.len);
        Ok(())
    }

    /// How many `MPI_Request`s stand for one exchange, and whether they are MPI's own.
    pub(crate) fn mpi_requests(&self) -> (usize, bool) {
        self.datatypes.as_ref().map_or((self.plan.peers.len().min(1), false), |types| (2 * types.len(), true))
    }

    /// Begins an exchange that MPI completes by itself.
    ///
    /// # Safety
    /// `array` must hold [`Self::array_len`] floats until the requests are done.
    #[cfg_attr(not(feature = "mpi"), allow(dead_code))]
    pub(crate) unsafe fn begin_typed(&self, array: *mut f32, requests: &mut [RawRequest]) -> Result<()> {
        let context = self.channel.context();
        context.check_running()?;
        context.check_on_host(std::ptr::slice_from_raw_parts(array.cast(), self.len), "the array")?;
        let Some((comm, datatypes)) = context.comm().zip(self.datatypes.as_ref()) else { return Ok(()) };
        for ((peer, types), pair) in self.plan.peers.iter().zip(datatypes).zip(requests.chunks_exact_mut(2)) {
            pair.copy_from_slice(&comm.swap_typed(array.cast(), types, peer.rank, self.channel.tag())?);
        }
        Ok(())
    }

    /// Names the object in messages.
    pub fn set_name(&self, name: &str) {
        self.channel.set_name(name);
    }

    /// What the object has done so far.
    pub fn statistics(&self) -> Statistics {
        self.channel.statistics()
    }
}
