//! Plans compiled for the arrays of a call: a path to each neighbour, and flat tables of copies.
//!
//! A schedule holds no array's address, so it serves every call of the same shape.

use super::array::Place;
use super::call::BoundPlan;
use super::lanes::Lanes;
use super::{Call, Context, Operands};
use crate::element::Element;
use crate::error::Result;
use crate::plan::packed::{Distance, Packing};
use crate::plan::{Edition, Peer, Plan, Selection};
use crate::size;
use std::ops::Range;
use std::ptr::NonNull;
use std::rc::Rc;

/// An object keeps so many. A further one takes the place of one of them.
const MOST_SCHEDULES: usize = 64;

/// The bytes that can be packed in about the time that it takes to post a message, and for one to travel.
const MESSAGE_COST: usize = 1 << 10;
const SHORT_EXCHANGE: usize = 8 << 10;

const WHAT: &str = "a schedule";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Path {
    /// To the rank itself.
    Local,
    /// From array to array on a node. The lane's messages hold the arrays' addresses.
    Direct,
    /// Packed into shared memory.
    Mailbox,
    /// By MPI.
    Message,
}

/// All that passes between this rank and one other, as one message each way. Even an empty one is sent: it
/// keeps a rank from running ahead without bound, and gives its buffers back.
pub struct Route {
    pub rank: usize,
    pub path: Path,
    /// Its place among the object's lanes, unless the path is local.
    pub lane: usize,
    /// The bytes that leave and arrive.
    pub sends: usize,
    pub receives: usize,
    /// Its rows of the schedule's tables. It has either packs and unpacks, or pairs.
    pub packs: Range<usize>,
    pub unpacks: Range<usize>,
    pub pairs: Range<usize>,
    /// Where the bytes that leave and that arrive lie, if MPI could use them there.
    pub in_place: [Option<Spot>; 2],
    /// Neither rank has its bytes in one piece. It follows from the plans alone, so both see it alike.
    pub is_scattered: bool,
}

#[derive(Clone, Copy)]
pub struct Spot {
    pub array: usize,
    /// In bytes: from the array's start or, on a device, from that of its packed buffer.
    pub offset: usize,
}

/// A copy between an array and a message.
pub struct Step {
    pub array: usize,
    pub cells: Cells,
    pub in_message: Range<usize>,
}

pub enum Cells {
    /// They follow one another from this byte on. On a device, it counts in the host's copy of the packed buffer.
    From(usize),
    Selected(InPlan<Selection>),
}

/// A plan's entry that is copied from array to array.
pub struct Pair {
    /// This rank's arrays that send and receive.
    pub arrays: [usize; 2],
    pub peer: InPlan<Peer>,
}

/// A part of a plan that a schedule was compiled from.
pub struct InPlan<T>(NonNull<T>);

impl<T> InPlan<T> {
    /// # Safety
    /// The caller must hold the schedule's plans in the same edition, as an exchange does.
    #[inline(always)]
    pub unsafe fn get(&self) -> &T {
        self.0.as_ref()
    }
}

/// All that a schedule depends on.
#[derive(Default)]
struct Shape {
    flow: [bool; 5],
    plans: Vec<(Edition, bool)>,
    arrays: Vec<(usize, u8)>,
}

#[inline(always)]
fn flow(call: Call, operands: &Operands) -> [bool; 5] {
    [call.backward, call.op.is_some(), call.clears, operands.may_overlap, operands.codec.is_some()]
}

#[inline(always)]
fn arrays(operands: &Operands) -> impl Iterator<Item = (usize, u8)> + '_ {
    let kind = |place| match place {
        Place::Private => 0,
        Place::Shared(_) => 1,
        Place::Device => 2,
    };
    operands.arrays.iter().map(move |array| (array.element.size(), kind(array.place)))
}

impl Shape {
    /// Whether it is that of the call, apart from the plans' revisions.
    #[inline(always)]
    fn is_like(&self, call: Call, operands: &Operands) -> bool {
        let same_plan = |((edition, goes_to_mpi), bound): (&(Edition, bool), &BoundPlan)| {
            edition.identity == bound.edition.identity && *goes_to_mpi == bound.mover.is_known_to_mpi()
        };
        (self.plans.len(), self.arrays.len()) == (operands.plans.len(), operands.arrays.len())
            && self.plans.iter().zip(&operands.plans).all(same_plan)
            && self.flow == flow(call, operands)
            && self.arrays.iter().copied().eq(arrays(operands))
    }

    #[inline(always)]
    fn is_current(&self, operands: &Operands) -> bool {
        self.plans.iter().zip(&operands.plans).all(|((edition, _), bound)| *edition == bound.edition)
    }

    fn set(&mut self, call: Call, operands: &Operands) -> Result<()> {
        self.flow = flow(call, operands);
        self.plans.clear();
        self.arrays.clear();
        size::reserve(WHAT, &mut self.plans, operands.plans.len())?;
        size::reserve(WHAT, &mut self.arrays, operands.arrays.len())?;
        self.plans.extend(operands.plans.iter().map(|bound| (bound.edition, bound.mover.is_known_to_mpi())));
        self.arrays.extend(arrays(operands));
        Ok(())
    }
}

#[derive(Default)]
pub struct Schedule {
    shape: Shape,
    /// In ascending order of rank.
    pub routes: Vec<Route>,
    pub packs: Vec<Step>,
    pub unpacks: Vec<Step>,
    pub pairs: Vec<Pair>,
    /// For each plan on a device: its number, and where its entries lie in its packed buffer.
    pub packings: Vec<(usize, Packing)>,
    /// Which route is local.
    pub local: Option<usize>,
    /// What it copies is sent on to others.
    pub relays: bool,
    /// There is work left once everything has arrived.
    pub has_last_steps: bool,
    /// Sending takes less time than a message's journey, so the receives can be posted during that.
    pub is_short: bool,
    /// While compiling: the rank, plan and position of every entry.
    entries: Vec<[usize; 3]>,
}

/// A direct copy saves a pass over the data, but costs a second handshake and, on short runs, whole cache
/// lines for a few bytes. `bytes` and `runs` count both directions, so both ranks get the same answer.
fn direct_copy_wins(bytes: usize, runs: usize) -> bool {
    bytes >= 8192 && bytes >= runs * 192
}

/// Whether an exchange of one array by `plan` would gain from having it in shared memory.
pub fn would_copy_directly(context: &Context, plan: &Plan, element: Element) -> bool {
    let is_near =
        |rank| rank != context.rank() && context.node().is_some_and(|node| node.seat_of(rank).is_some());
    let gains = |peer: &Peer| {
        let bytes = (peer.send.len() + peer.receive.len()).saturating_mul(element.size());
        peer.direct.as_ref().is_some_and(|direct| direct_copy_wins(bytes, direct.rows))
    };
    plan.peers.iter().any(|peer| is_near(peer.rank) && gains(peer))
}

/// A plan's entry with the call's arrays.
#[derive(Clone, Copy)]
struct Entry<'a> {
    peer: &'a Peer,
    /// The array and the cells that leave, and those that arrive.
    sides: [(usize, &'a Selection); 2],
    size: usize,
    /// On a device: where both sides lie in the packed buffer, and whether MPI uses them there.
    packed: Option<([usize; 2], bool)>,
}

impl Schedule {
    fn compile(&mut self, call: Call, operands: &Operands, lanes: &mut Lanes) -> Result<()> {
        self.routes.clear();
        self.packs.clear();
        self.unpacks.clear();
        self.pairs.clear();
        self.list_entries(call, operands, lanes)?;
        let (entries, packings) = (std::mem::take(&mut self.entries), std::mem::take(&mut self.packings));
        let entry = |&[_, plan, at]: &[usize; 3]| {
            let bound = &operands.plans[plan];
            let peer = &bound.plan.peers[at];
            let sides = peer.sides(call.backward).map(|(array, cells)| (bound.first_array + array, cells));
            let packing =
                packings.binary_search_by_key(&plan, |packing| packing.0).ok().map(|at| &packings[at].1);
            let packed = packing.map(|packing| (packing.starts[at], packing.distance(at) == Distance::Far));
            Entry { peer, sides, size: operands.arrays[sides[0].0].element.size(), packed }
        };
        for same_rank in entries.chunk_by(|one, next| one[0] == next[0]) {
            self.add_route(same_rank[0][0], same_rank.iter().map(entry), (call, operands), lanes)?;
        }
        (self.entries, self.packings) = (entries, packings);

        let has_fills =
            call.is_plain_copy() && operands.plans.iter().any(|bound| !bound.plan.fills.is_empty());
        self.has_last_steps = has_fills || !self.packings.is_empty();
        self.relays = operands.plans.iter().any(|bound| bound.plan.relays);
        self.local = self.routes.iter().position(|route| route.path == Path::Local);
        self.is_short =
            self.routes.iter().map(|route| route.sends + MESSAGE_COST).sum::<usize>() <= SHORT_EXCHANGE;
        self.shape.set(call, operands)
    }

    fn list_entries(&mut self, call: Call, operands: &Operands, lanes: &Lanes) -> Result<()> {
        self.entries.clear();
        self.packings.clear();
        for (plan, bound) in operands.plans.iter().enumerate() {
            let is_on_host = bound.mover.is_host();
            if !is_on_host {
                // Several arrays travel as one message, which is put together on the host.
                let goes_to_mpi = operands.plans.len() == 1 && bound.mover.is_known_to_mpi();
                let distance = |rank| match lanes.path_to(rank) {
                    Path::Local => Distance::Own,
                    Path::Message if goes_to_mpi => Distance::Far,
                    _ => Distance::Near,
                };
                size::push(
                    WHAT,
                    &mut self.packings,
                    (plan, Packing::new(&bound.plan, call.backward, distance)?),
                )?;
            }
            size::reserve(WHAT, &mut self.entries, bound.plan.peers.len())?;
            // What a device sends itself never reaches the host.
            let ranks =
                bound.plan.ranks().enumerate().filter(|&(_, rank)| is_on_host || rank != lanes.own_rank());
            self.entries.extend(ranks.map(|(at, rank)| [rank, plan, at]));
        }
        if operands.plans.len() > 1 {
            self.entries.sort_unstable();
        }
        Ok(())
    }

    fn add_route<'a>(
        &mut self,
        rank: usize,
        entries: impl ExactSizeIterator<Item = Entry<'a>> + Clone,
        (call, operands): (Call, &Operands),
        lanes: &mut Lanes,
    ) -> Result<()> {
        let (firsts, mut path) =
            ([self.packs.len(), self.unpacks.len(), self.pairs.len()], lanes.path_to(rank));
        let (mut lens, mut rows, mut all_shared, mut in_one_pass) = ([0; 2], Some(0), true, true);
        for Entry { peer, sides, size, .. } in entries.clone() {
            for (len, (array, cells)) in lens.iter_mut().zip(sides) {
                *len = size::sum("a message", &[*len, size::product("a message", &[cells.len(), size])?])?;
                all_shared &= matches!(operands.arrays[array].place, Place::Shared(_));
                assert_eq!(
                    operands.arrays[array].element.size(),
                    size,
                    "an entry's arrays have like elements"
                );
            }
            rows = rows.zip(peer.direct.as_ref()).map(|(rows, direct)| rows + direct.rows);
            in_one_pass &= (call.is_plain_copy() && peer.direct.is_some())
                || sides.iter().any(|(_, cells)| cells.contiguous().is_some());
        }
        let gains = rows.is_some_and(|rows| direct_copy_wins(lens[0] + lens[1], rows));
        if path == Path::Mailbox && call.is_plain_copy() && all_shared && gains {
            path = Path::Direct;
        }

        let is_paired = path == Path::Direct
            || (path == Path::Local && call.op.is_none() && !operands.may_overlap && in_one_pass);
        let mut in_place = [None; 2];
        if is_paired {
            size::reserve(WHAT, &mut self.pairs, entries.len())?;
            let pair = |entry: Entry| Pair {
                arrays: entry.sides.map(|side| side.0),
                peer: InPlan(entry.peer.into()),
            };
            self.pairs.extend(entries.clone().map(pair));
        } else {
            in_place[0] = add_steps(&mut self.packs, entries.clone(), 0, false)?;
            in_place[1] = add_steps(&mut self.unpacks, entries.clone(), 1, call.op.is_some())?;
            let is_far = entries.clone().all(|entry| entry.packed.is_some_and(|(_, is_far)| is_far));
            let is_near = entries.clone().any(|entry| entry.packed.is_some());
            // Points that are about to be cleared or overwritten must be packed first.
            if !is_far && (is_near || call.clears || operands.may_overlap || operands.codec.is_some()) {
                in_place = [None; 2];
            }
        }
        let route = Route {
            rank,
            path,
            lane: if path == Path::Local { 0 } else { lanes.open(rank)? },
            sends: lens[0],
            receives: lens[1],
            packs: firsts[0]..self.packs.len(),
            unpacks: firsts[1]..self.unpacks.len(),
            pairs: firsts[2]..self.pairs.len(),
            in_place,
            is_scattered: operands.codec.is_some() || entries.len() > 1 || rows.is_some_and(|rows| rows > 2),
        };
        size::push(WHAT, &mut self.routes, route)
    }
}

/// Adds the steps for one side of a route. Returns where its bytes are, if they lie together.
fn add_steps<'a>(
    steps: &mut Vec<Step>,
    entries: impl ExactSizeIterator<Item = Entry<'a>>,
    side: usize,
    combines: bool,
) -> Result<Option<Spot>> {
    size::reserve(WHAT, steps, entries.len())?;
    let (is_alone, mut spot, mut end) = (entries.len() == 1, None, 0);
    for Entry { sides, size, packed, .. } in entries.filter(|entry| !entry.sides[side].1.is_empty()) {
        let (array, selection) = sides[side];
        // A device combines by itself, from its packed buffer.
        let first = packed.map(|(starts, _)| starts[side]).or(selection.contiguous().filter(|_| !combines));
        let cells =
            first.map_or(Cells::Selected(InPlan(selection.into())), |first| Cells::From(first * size));
        let in_message = end..end + selection.len() * size;
        (spot, end) =
            (first.filter(|_| is_alone).map(|first| Spot { array, offset: first * size }), in_message.end);
        if !packed.is_some_and(|(_, is_far)| is_far) {
            steps.push(Step { array, cells, in_message });
        }
    }
    Ok(spot)
}

/// An object's schedules.
#[derive(Default)]
pub struct Schedules {
    all: Vec<Rc<Schedule>>,
    /// The one that was used last. Calls tend to repeat, or to come in the same order.
    latest: usize,
}

impl Schedules {
    #[inline(always)]
    pub fn find(&mut self, call: Call, operands: &Operands, lanes: &mut Lanes) -> Result<Rc<Schedule>> {
        match self.all.get(self.latest) {
            Some(latest) if latest.shape.is_like(call, operands) && latest.shape.is_current(operands) => {
                Ok(latest.clone())
            }
            _ => self.search(call, operands, lanes),
        }
    }

    #[inline(never)]
    fn search(&mut self, call: Call, operands: &Operands, lanes: &mut Lanes) -> Result<Rc<Schedule>> {
        let mut places = (self.latest..self.all.len()).chain(0..self.latest.min(self.all.len()));
        let like = places.find(|&at| self.all[at].shape.is_like(call, operands));
        // When all are taken, the one just used makes way: a longer cycle of calls then keeps most of the others.
        self.latest =
            like.unwrap_or(if self.all.len() < MOST_SCHEDULES { self.all.len() } else { self.latest });
        if self.latest == self.all.len() {
            self.all.push(Rc::default());
        }
        let schedule = &mut self.all[self.latest];
        if like.is_none() || !schedule.shape.is_current(operands) {
            if Rc::get_mut(schedule).is_none() {
                *schedule = Rc::default();
            }
            let compiled = Rc::get_mut(schedule).expect("no exchange has it").compile(call, operands, lanes);
            compiled.inspect_err(|_| *schedule = Rc::default())?;
        }
        Ok(schedule.clone())
    }

    #[cfg(test)]
    pub fn count(&self) -> usize {
        self.all.len()
    }
}
