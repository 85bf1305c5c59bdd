//! Transfers between a field's tiles and chunks of the whole: for files, and for gathering on one rank.

use super::holdings::unturned;
use super::Holdings;
use crate::element::Element;
use crate::error::Result;
use crate::exchange::{Array, Call, Channel, Context, Subject, Waiting};
use crate::irregular::Irregular;
use crate::plan::patches::{FROM, TO};
use crate::plan::tiles::{Carriage, Chunk, Corner, Piece, Spacing, AXES};
use crate::plan::KeptPlan;

/// A field's values, as this rank has them.
pub struct Stored<'a> {
    pub holdings: Holdings<'a>,
    pub element: Element,
    /// What a chunk gets over holes. Without it, that is left alone.
    pub hole: Option<&'a [u8]>,
    pub arrays: &'a [*mut u8],
    /// That of one of the rank's tiles.
    pub spacing: &'a dyn Fn(&Corner) -> Spacing,
}

/// It has channels of its own, so that its lanes to many ranks end with the call that needs it.
pub struct Porter {
    office: Irregular,
    pub channel: Channel,
    action: &'static str,
    /// What a rank should trade with others' chunks at a time, in bytes.
    budget: usize,
    plan: KeptPlan,
}

impl Porter {
    /// Collective.
    pub fn new(
        context: &Context,
        (kind, action): (&'static str, &'static str),
        budget: usize,
    ) -> Result<Self> {
        let office = Irregular::new(context, false)?;
        office.set_name(kind);
        let channel = context.create(Subject::agreed(kind), |_| Ok(()))?.channel;
        Ok(Self { office, channel, action, budget, plan: KeptPlan::default() })
    }

    /// Collective. Fills this rank's `chunk`, if it has one, or else `spreads` it to all holders of its points. An error
    /// in its place fails all ranks. The inner error has yet to be made known.
    ///
    /// # Safety
    /// The chunk's `memory` and the stored arrays must be as long as they claim, and nothing else may use them.
    pub unsafe fn carry(
        &mut self,
        stored: &Stored,
        chunk: Result<Option<&Chunk>>,
        memory: *mut u8,
        spreads: bool,
    ) -> Result<Result<()>> {
        let (context, action) = (self.channel.context().clone(), self.action);
        let (rank, own_chunk, chunk_end) =
            (context.rank(), chunk.clone().unwrap_or(None), if spreads { FROM } else { TO });
        let boxes =
            || own_chunk.into_iter().flat_map(|chunk| chunk.as_tiles(rank).map(|tile| (tile, chunk.batch())));
        let wanted = (chunk.map(|_| boxes().map(|(tile, _)| tile.cells)), [0; AXES]);
        let pieces = stored.holdings.pieces((&mut self.office, action), wanted, |cutout| {
            boxes().try_for_each(|(tile, batch)| match spreads {
                true => cutout.spread(&tile, batch),
                false => cutout.fill(&tile, [[0; AXES], tile.cells.extents()], &unturned(), batch),
            })
        })?;
        let chunk_rank = |piece: &Piece| piece.corners[chunk_end].rank as usize;
        // If one rank holds the points of many ranks' chunks, those take turns.
        let (pieces, fits) = context.vote_on_eight(action, |terms| {
            let others = pieces.iter().flatten().filter(|piece| chunk_rank(piece) != rank);
            let turns =
                (others.map(Piece::elements).sum::<usize>() * stored.element.size()).div_ceil(self.budget);
            terms.vote_on_eight((0..8).fold(0, |fits, bit| fits | u8::from(turns <= 1 << (2 * bit)) << bit));
            pieces
        })?;
        let (turns, mut outcome) = (context.size().min(1 << (2 * fits.trailing_zeros())), Ok(()));
        let (element, hole, arrays) = (stored.element, stored.hole, stored.arrays.len() + 1);
        let carriage = Carriage { rank, element, axes: unturned(), slots: 1, arrays, hole, is_direct: false };
        let spacing = |_, end, corner: &Corner| match own_chunk.filter(|_| end == chunk_end) {
            Some(chunk) => chunk.spacing(stored.arrays.len() as u32, corner.tile),
            None => (stored.spacing)(corner),
        };
        for turn in 0..turns {
            let due = pieces.iter().filter(|piece| chunk_rank(piece) % turns == turn);
            *self.plan.edit() =
                context.agree(action, |_| outcome.and_then(|()| carriage.plan(due, spacing)))?;
            let arrays = stored.arrays.iter().chain([&memory]).map(|&start| Ok(Array::lent(start, element)));
            let call = Call::forward(if spreads { "spread" } else { "collect" }, Waiting::AtOnce);
            let moved = self
                .channel
                .take_part_with(call, self.plan.ranks(), |operands| operands.add_many(&self.plan, arrays));
            outcome = context.agreement().unless_timed_out(moved)?;
        }
        Ok(outcome)
    }
}
