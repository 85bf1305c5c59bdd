//! Copies between two fields that have the same cells on different tiles.

use super::holdings::unturned;
use super::{Field, FieldStorage, GridArray};
use crate::diagnosis::Statistics;
use crate::element::Op;
use crate::error::{ensure, Result};
use crate::exchange::{Array, Call, Channel, Request, Signature, Subject, Terms, Waiting};
use crate::irregular::Irregular;
use crate::plan::patches::{FROM, TO};
use crate::plan::tiles::{Carriage, Corner, PerAxis, Piece, Placed, AXES};
use crate::plan::KeptPlan;
use crate::size;
use crate::transport::Room;
use std::cell::RefCell;

const ACTION: &str = "creating the transfer";
const MOST_PER_TILE: usize = 1 << 16;

/// A transfer keeps so many. A further one takes the place of the newest.
const MOST_PLANS: usize = 8;

/// What a [`Transfer`] has besides its fields. Start from the default.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TransferOptions {
    /// The target's ghosts within the domain take part too, its periodic images included.
    pub ghosts: bool,
    /// For each axis of the target, that of the source. `None` keeps the order.
    pub axes: Option<Vec<usize>>,
}

/// Copies between two fields of one context that have the same cells, type, components, batch and staggering.
/// Tiles, halos, padding and memory order may differ. Panels keep their numbers, and seams play no part.
pub struct Transfer {
    channel: Channel,
    cargo: Cargo,
    /// By the arrays of a tile, and by whether holes are filled.
    plans: RefCell<Vec<((usize, bool), KeptPlan)>>,
}

struct Cargo {
    fields: [Field; 2],
    /// In memory order.
    axes: PerAxis<u8>,
    pieces: Vec<Piece>,
    /// Some lie over holes, and the source has a value for those.
    fills_holes: bool,
}

fn describe(signature: Signature) -> String {
    let verb = ["replaces", "sums", "takes the minimum of", "takes the maximum of"]
        .get(usize::from(signature.operation()));
    format!(
        "a transfer that {} {} arrays of each tile",
        verb.unwrap_or(&"is unknown for"),
        signature.detail()
    )
}

/// Checks that two fields fit, and returns for each axis of the target that of the source, in memory order.
fn match_axes([from, to]: [&Field; 2], options: &TransferOptions, terms: &mut Terms) -> Result<PerAxis<u8>> {
    let ([source, target], count) =
        ([from, to].map(|field| &field.contents().format), from.grid().0.lines.len());
    ensure!(
        from.grid().context().is(to.grid().context()),
        Argument,
        "the two fields belong to different contexts"
    );
    from.check_whole("a transfer").and(to.check_whole("a transfer")).and(from.grid().check_apart())?;
    let differs = |name: &str, theirs: &dyn std::fmt::Display, ours: &dyn std::fmt::Display| {
        let (theirs, ours) = (theirs.to_string(), ours.to_string());
        ensure!(
            theirs == ours,
            Argument,
            "the fields differ in {name}: {theirs} in the source, {ours} in the target"
        );
        Ok(())
    };
    differs("their axes", &count, &target.axes)?;
    differs("their type", &source.scalar, &target.scalar)?;
    differs("their components", &source.components, &target.components)?;
    differs("their batch", &source.batch, &target.batch)?;
    let given = options.axes.clone().unwrap_or_else(|| (0..count).collect());
    let is_order = given.len() == count && (0..count).all(|axis| given.contains(&axis));
    let shown: Vec<_> = given.iter().map(|&axis| axis as i64).collect();
    ensure!(is_order, Argument, "the axes are {shown:?}, expected each of 0 to {} once", count - 1);
    let mut axes = unturned();
    for (ours, &theirs) in given.iter().enumerate() {
        let [source, target] = [(from, theirs), (to, ours)].map(|(field, axis)| {
            let is_nodal = field.contents().format.nodal[field.grid().inward(axis)];
            format!(
                "{} cells{}",
                field.grid().0.lines[axis].cuts.cells(),
                if is_nodal { ", nodal," } else { "" }
            )
        });
        differs(&format!("the target's axis {ours}"), &source, &target)?;
        axes[to.grid().inward(ours)] = from.grid().inward(theirs) as u8;
    }
    [from, to].iter().for_each(|field| field.identify(terms));
    terms.same("the axes", format_args!("{given:?}"));
    terms.same("whether ghosts take part", options.ghosts);
    Ok(axes)
}

impl Transfer {
    /// Collective. Time and memory grow with the number of boxes, not of cells.
    pub fn new(from: &Field, to: &Field, options: &TransferOptions) -> Result<Self> {
        Self::create(from, Ok((to, options)))
    }

    pub(crate) fn create(from: &Field, arguments: Result<(&Field, &TransferOptions)>) -> Result<Self> {
        let context = from.grid().context();
        let (to, options, axes, holdings) = context.agree(ACTION, |terms| {
            let (to, options) = arguments?;
            let (axes, mut wraps) = (match_axes([from, to], options, terms)?, from.grid().periodic());
            axes.iter()
                .zip(to.grid().periodic())
                .for_each(|(&axis, periodic)| wraps[usize::from(axis)] |= periodic);
            Ok((to, options, axes, from.grid().holdings(from.contents().format.nodal, wraps)?))
        })?;
        let (format, periodic, mut reach) = (&to.contents().format, to.grid().periodic(), [0; AXES]);
        for (&axis, deep) in axes.iter().zip(format.reach()).filter(|_| options.ghosts) {
            reach[usize::from(axis)] = deep;
        }
        let placed = |number: usize| Placed {
            cells: to.grid().cuboid(number),
            rank: context.rank() as u32,
            number: number as u32,
        };
        let targets = || (0..to.grid().tile_count()).map(placed).filter(|tile| !tile.cells.is_empty());
        let (mut office, boxes) =
            (Irregular::new(context, false)?, targets().map(|tile| tile.cells.turned(&axes)));
        office.set_name("directory");
        let pieces = holdings.pieces((&mut office, ACTION), (Ok(boxes), reach), |cutout| {
            targets().try_for_each(|tile| {
                cutout.fill_tile(&tile, format, &axes, options.ghosts.then_some(&periodic))
            })
        })?;
        let created = context.create(Subject { kind: "transfer", describe, room: Room::Usual }, |_| {
            let fills_holes =
                from.contents().format.hole.is_some() && pieces.iter().flatten().any(Piece::is_hole);
            let cargo = Cargo { fields: [from, to].map(Field::share), axes, pieces: pieces?, fills_holes };
            Ok((cargo.plan((1, fills_holes))?, cargo))
        })?;
        let (plan, cargo) = created.value;
        created.channel.introduce(plan.ranks());
        Ok(Self {
            channel: created.channel,
            plans: RefCell::new(vec![((1, cargo.fills_holes), plan)]),
            cargo,
        })
    }

    /// Gives each point of the target the source's value, or combines that into it by `op`. Both lists have the same
    /// number of arrays for each of the rank's tiles, tile by tile. The ranks that trade with this one make the same call.
    pub fn exchange(&self, op: Option<Op>, from: &[GridArray], to: &[GridArray]) -> Result<()> {
        // SAFETY: the arrays are checked, and are borrowed until the request is over.
        unsafe { self.start_checked(op, [from, to], Waiting::AtOnce) }?.wait()
    }

    /// The same, and does `work` meanwhile.
    pub fn overlap<T>(
        &self,
        op: Option<Op>,
        from: &[GridArray],
        to: &[GridArray],
        work: impl FnOnce() -> T,
    ) -> Result<T> {
        // SAFETY: as above.
        unsafe { self.start_checked(op, [from, to], Waiting::Later) }?.after(work)
    }

    pub(crate) unsafe fn start_checked(
        &self,
        op: Option<Op>,
        lists: [&[GridArray]; 2],
        waiting: Waiting,
    ) -> Result<Request> {
        let (tiles, [from, to]) = (self.tile_counts(), lists.map(<[_]>::len));
        let per_tile = (from + to).checked_div(tiles[FROM] + tiles[TO]).unwrap_or(0);
        ensure!(
            [from, to] == tiles.map(|tiles| tiles * per_tile),
            Argument,
            "there are {from} and {to} arrays, expected the same number for each of {} and {} tiles",
            tiles[FROM],
            tiles[TO]
        );
        self.start(op, per_tile, waiting, |end, at| {
            let field = &self.cargo.fields[end];
            let array = lists[end][at].clone().in_place(field.grid(), at, (at / per_tile, field.number()))?;
            if end == TO {
                array.checked(op, op.is_none())
            } else {
                Ok(array.for_engine())
            }
        })
    }

    /// Those of this rank's sources and targets.
    pub(crate) fn tile_counts(&self) -> [usize; 2] {
        self.cargo.fields.each_ref().map(|field| field.grid().tile_count())
    }

    pub(crate) fn field(&self, end: usize) -> &Field {
        &self.cargo.fields[end]
    }

    /// `array` gives each one of the sources, and of the targets.
    ///
    /// # Safety
    /// They must suit their tiles, and live until the request is over. It must be waited for as `waiting` says.
    pub(crate) unsafe fn start(
        &self,
        op: Option<Op>,
        per_tile: usize,
        waiting: Waiting,
        array: impl Fn(usize, usize) -> Result<Array>,
    ) -> Result<Request> {
        ensure!(
            per_tile <= MOST_PER_TILE,
            Argument,
            "a tile has {per_tile} arrays, above the limit of {MOST_PER_TILE}"
        );
        let counts = self.tile_counts().map(|tiles| tiles * per_tile);
        ensure!(
            counts[FROM] + counts[TO] < 1 << 31,
            Argument,
            "there are {counts:?} arrays, above the limit of 2^31"
        );
        op.map_or(Ok(()), |op| op.check(self.field(TO).element().scalar()))?;
        let (mut plans, key) = (self.plans.borrow_mut(), (per_tile, self.cargo.fills_holes && op.is_none()));
        let at = plans.iter().position(|plan| plan.0 == key).unwrap_or(plans.len().min(MOST_PLANS - 1));
        if plans.get(at).is_none_or(|plan| plan.0 != key) {
            plans.truncate(at);
            size::push("the plans of a transfer", &mut plans, (key, self.cargo.plan(key)?))?;
        }
        self.channel.request(Call { op, ..Call::holding("transfer", waiting) }, |operands| {
            operands.signature = Signature::new(op.map_or(0, |op| op as u8 + 1)).with_detail(per_tile);
            let ends = [FROM, TO].into_iter().flat_map(|end| (0..counts[end]).map(move |at| (end, at)));
            operands.add_many(&plans[at].1, ends.map(|(end, at)| array(end, at)))?;
            let is_in_place = |&at: &usize| {
                self.field(TO).offset_of(at / per_tile).is_some() && operands.are_one(at, counts[FROM] + at)
            };
            let both = (0..counts[FROM].min(counts[TO]))
                .filter(|at| self.field(FROM).offset_of(at / per_tile).is_some())
                .find(is_in_place);
            ensure!(both.is_none(), Argument, "array {} is both source and target", both.unwrap_or(0));
            Ok(())
        })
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

impl Cargo {
    fn plan(&self, (slots, fills_holes): (usize, bool)) -> Result<KeptPlan> {
        let (rank, formats) = (
            self.fields[FROM].grid().context().rank(),
            self.fields.each_ref().map(|field| &field.contents().format),
        );
        let [sources, targets] = self.fields.each_ref().map(|field| field.grid().tile_count() * slots);
        let carriage = Carriage {
            rank,
            element: self.fields[FROM].element(),
            axes: self.axes,
            slots,
            arrays: sources + targets,
            hole: formats[FROM].hole.as_deref().filter(|_| fills_holes),
            is_direct: formats.iter().all(|format| format.dense_everywhere),
        };
        let spacing = |slot: usize, end: usize, corner: &Corner| {
            formats[end].spacing((end * sources + corner.tile as usize * slots + slot) as u32, corner.cells)
        };
        carriage.plan(self.pieces.iter(), spacing).map(KeptPlan::new)
    }
}

impl FieldStorage {
    /// The array that starts `offset` bytes into it, for a transfer of `field`.
    pub(crate) fn array_at(&self, offset: usize, field: &Field) -> Array {
        Array::allocated(&self.0, offset, field.element())
    }
}
