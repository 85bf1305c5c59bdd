//! The exchange of a layer's borders in the caller's memory: a grid with one field.

use super::{Block, Layer};
use crate::diagnosis::Statistics;
use crate::error::{ensure, Result};
use crate::exchange::{Channel, Request, Subject, Waiting};
use crate::grid::{Field, GridArray, GridExchange};
use crate::plan::Peer;
use crate::size;
use crate::transport::mpi::{Datatype, Requests};
use std::cell::Cell;

/// Exchanges the borders of arrays that the caller owns. Any number of exchanges may be in flight.
pub struct Border {
    field: Field,
    neighbor_count: usize,
    has_neighbors: bool,
    typed: Option<Typed>,
}

/// For an application that waits with MPI's own calls. No halox call follows the begin then, so the engine
/// could neither unpack nor check anything. These messages have a tag of their own, and one length.
struct Typed {
    tag_holder: Channel,
    /// For each neighbour, what is received and what is sent.
    datatypes: Vec<(usize, [Datatype; 2])>,
}

impl Border {
    /// Collective over the block.
    pub fn new(block: &Block, layer: &Layer) -> Result<Self> {
        Self::create(block, Ok((*layer, false)))
    }

    pub(crate) fn create(block: &Block, arguments: Result<(Layer, bool)>) -> Result<Self> {
        let (context, wants_types) = (block.context(), arguments.as_ref().is_ok_and(|(_, wanted)| *wanted));
        let field = Field::on_its_own_grid(context, "border exchange", |terms| {
            terms.same("the mpi_requests option", wants_types);
            arguments?.0.geometry(block, terms)
        })?;
        let (has_neighbors, typed) = field.with_halo_plan(|plan| {
            let datatype = |selection: &_| Datatype::new(selection, size_of::<f32>());
            let describe = |peer: &Peer| Ok((peer.rank, [datatype(&peer.receive)?, datatype(&peer.send)?]));
            let datatypes = |_: &mut _| size::try_collect("the datatypes", plan.peers.iter().map(describe));
            let typed = (wants_types && context.comm().is_some())
                .then(|| context.create(Subject::agreed("border exchange"), datatypes))
                .transpose()?;
            Ok((
                !plan.peers.is_empty(),
                typed.map(|typed| Typed { tag_holder: typed.channel, datatypes: typed.value }),
            ))
        })?;
        Ok(Self { field, neighbor_count: block.neighbor_count(), has_neighbors, typed })
    }

    /// The number of floats in an array, halo and batch included.
    pub fn array_len(&self) -> usize {
        self.field.array_len()
    }

    /// See [`Block::neighbor_count`].
    pub fn neighbor_count(&self) -> usize {
        self.neighbor_count
    }

    /// Fills the halo of `array`. The neighbours make the same call.
    pub fn exchange(&self, array: &mut [f32]) -> Result<()> {
        self.check_len(array.len())?;
        // SAFETY: the array is borrowed until the request has ended or been dropped.
        unsafe { self.start(array.as_mut_ptr(), Waiting::AtOnce) }?.wait()
    }

    /// Fills the halo of `array` while `work` runs. `work` must leave the ghosts alone, and not change
    /// what is sent.
    pub fn overlap<T>(&self, array: &[Cell<f32>], work: impl FnOnce() -> T) -> Result<T> {
        self.check_len(array.len())?;
        // SAFETY: as above, and cells may be written through a shared reference.
        unsafe { self.start(array.as_ptr().cast_mut().cast(), Waiting::Later) }?.after(work)
    }

    /// Begins filling the halo of `array`.
    ///
    /// # Safety
    /// `array` must hold [`Self::array_len`] floats until the request has ended or been dropped.
    #[inline]
    pub unsafe fn begin(&self, array: *mut f32) -> Result<Request> {
        self.start(array, Waiting::Later)
    }

    #[inline]
    unsafe fn start(&self, array: *mut f32, waiting: Waiting) -> Result<Request> {
        let array = GridArray::unchecked(&self.field, array.cast(), None);
        self.field.grid().start(GridExchange::HALO, std::iter::once(Ok(array)), waiting)
    }

    fn check_len(&self, len: usize) -> Result<()> {
        ensure!(
            len == self.array_len(),
            Argument,
            "the array has {len} floats, but the layer has {}",
            self.array_len()
        );
        Ok(())
    }

    /// How many `MPI_Request`s stand for one exchange, and whether they are MPI's own.
    pub(crate) fn mpi_requests(&self) -> (usize, bool) {
        self.typed
            .as_ref()
            .map_or((self.has_neighbors.into(), false), |typed| (2 * typed.datatypes.len(), true))
    }

    /// Begins an exchange that MPI completes by itself.
    ///
    /// # Safety
    /// `array` must hold [`Self::array_len`] floats until the requests are done.
    #[cfg_attr(not(any(feature = "mpi", feature = "any-mpi")), allow(dead_code))]
    pub(crate) unsafe fn begin_typed(&self, array: *mut f32, requests: &mut Requests) -> Result<()> {
        let context = self.field.grid().context();
        context.check_running()?;
        context.check_on_host(std::ptr::slice_from_raw_parts(array.cast(), self.array_len()), "the array")?;
        let Some((comm, typed)) = context.comm().zip(self.typed.as_ref()) else { return Ok(()) };
        for (pair, (rank, types)) in typed.datatypes.iter().enumerate() {
            let [receive, send] = comm.swap_typed(array.cast(), types, *rank, typed.tag_holder.tag())?;
            requests.set(2 * pair, receive);
            requests.set(2 * pair + 1, send);
        }
        Ok(())
    }

    /// Names the object in messages.
    pub fn set_name(&self, name: &str) {
        self.field.grid().set_name(name);
    }

    /// What the object has done so far.
    pub fn statistics(&self) -> Statistics {
        self.field.grid().statistics()
    }
}
