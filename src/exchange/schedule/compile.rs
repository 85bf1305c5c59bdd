//! Chooses each route's path, and writes the tables.

use super::entry::Entry;
use super::stretches::SHORTEST_STRETCH;
use super::{InPlan, Pair, Path, Route, Schedule, ARRIVING, LEAVING, WHAT};
use crate::element::Element;
use crate::error::Result;
use crate::exchange::lanes::Lanes;
use crate::exchange::{Call, Context, Operands};
use crate::plan::{Peer, Plan};
use crate::size;
use crate::transport::ALIGNMENT;
use std::ops::Range;

/// The bytes that can be packed in about the time that it takes to post a message, and for one to travel.
const MESSAGE_COST: usize = 1 << 10;
const SHORT_EXCHANGE: usize = 8 << 10;

/// Two parts of a message, and the lines of the arrays that they touch, should stay in a core's own cache.
const PART: usize = 64 << 10;
const ROWS_IN_PART: usize = 1024;

/// Shorter messages stay in the cache anyway. Those of scattered elements gain from parts sooner.
const FEWEST_PARTS: usize = 4;
const FEWEST_SCATTERED_PARTS: usize = 2;

/// A direct copy saves a pass over the data, but costs a second handshake. On short runs it costs whole cache lines
/// too, and the processor fetches on into ghosts that the neighbour is writing. Combining is slower than copying, so
/// there the pass counts for more. `bytes` and `runs` count both directions, so both ranks get the same answer.
fn direct_copy_wins(bytes: usize, runs: usize, combines: bool) -> bool {
    match bytes / runs.max(1) {
        2048.. => bytes >= 8 << 10,
        64.. if combines => bytes >= 96 << 10,
        192.. => bytes >= 128 << 10,
        _ => false,
    }
}

/// Whether a message of `len` bytes in long rows is sent whole, even by a blocked caller.
pub fn goes_whole(len: usize) -> bool {
    len < FEWEST_PARTS * PART
}

/// Whether an exchange of one array by `plan` would gain from having it in shared memory.
pub fn would_copy_directly(context: &Context, plan: &Plan, element: Element) -> bool {
    let is_near =
        |rank| rank != context.rank() && context.node().is_some_and(|node| node.seat_of(rank).is_some());
    let gains = |peer: &Peer| {
        let bytes = (peer.send.len() + peer.receive.len()).saturating_mul(element.size());
        peer.direct.as_ref().is_some_and(|direct| direct_copy_wins(bytes, direct.rows, false))
    };
    plan.peers.iter().any(|peer| is_near(peer.rank) && gains(peer))
}

impl Schedule {
    #[inline(always)]
    pub(super) fn compile(&mut self, call: Call, operands: &Operands, lanes: &mut Lanes) -> Result<()> {
        self.routes.clear();
        self.packs.clear();
        self.unpacks.clear();
        self.pairs.clear();
        self.spots.clear();
        (self.local, self.scratch, self.relays, self.has_work_at_end) = (None, None, false, false);
        self.list_entries(call, operands)?;
        if !operands.devices.is_empty() || !self.devices.programs.is_empty() {
            self.deploy(call, operands, lanes)?;
        }
        let (mut first, mut cost) = (0, 0);
        while let Some(&[rank, ..]) = self.entries.get(first) {
            let count = self.entries[first..].iter().take_while(|entry| entry[0] == rank).count();
            cost += MESSAGE_COST + self.add_route(rank, first..first + count, (call, operands), lanes)?;
            first += count;
        }
        self.sends_first = cost <= SHORT_EXCHANGE;
        if let Some(local) = self.local.filter(|_| call.op.is_some()) {
            // One rank combines its own values before a neighbour's, and the other after them. If they took turns at
            // parts in between, each would wait while the other does so.
            let own = self.routes[local].sends;
            self.routes.iter_mut().for_each(|route| route.may_owe &= route.lends || own < route.sends / 4);
        }
        Ok(())
    }

    #[inline(always)]
    fn list_entries(&mut self, call: Call, operands: &Operands) -> Result<()> {
        self.entries.clear();
        for (plan, bound) in operands.plans.iter().enumerate() {
            self.relays |= bound.plan.relays;
            self.has_work_at_end |= call.is_plain_copy() && !bound.plan.fills.is_empty();
            if let Some(extras) = &bound.plan.extras {
                assert!(
                    operands.plans.len() == 1 && !call.backward,
                    "a plan of patches runs forward and alone"
                );
                self.has_work_at_end |= !extras.ending.is_empty();
                self.scratch = (extras.scratch > 0).then_some((extras.arrays + 1, extras.scratch));
            }
            size::reserve(WHAT, &mut self.entries, bound.plan.peers.len())?;
            self.entries.extend(bound.plan.ranks().enumerate().map(|(at, rank)| [rank, plan, at]));
        }
        if operands.plans.len() > 1 {
            self.entries.sort_unstable();
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn entry<'a>(&self, number: usize, call: Call, operands: &'a Operands) -> Entry<'a> {
        let [_, plan, at] = self.entries[number];
        let bound = &operands.plans[plan];
        let peer = &bound.plan.peers[at];
        let [send, receive] = peer.sides(call.backward);
        let sides = [(bound.first_array + send.0, send.1), (bound.first_array + receive.0, receive.1)];
        let size = operands.arrays[sides[LEAVING].0].element.size();
        assert_eq!(
            size,
            operands.arrays[sides[ARRIVING].0].element.size(),
            "an entry's arrays have like elements"
        );
        let size = peer.patches.as_ref().map_or(size, |work| work.scalar.size());
        // SAFETY: the list does not change while the routes are added.
        let staged = self.devices.staged.get(number).map(|staged| unsafe { &*std::ptr::from_ref(staged) });
        let images =
            peer.images.as_deref().map(|images| (if call.backward { LEAVING } else { ARRIVING }, images));
        let has_positions = operands.arrays[sides[LEAVING].0].coordinates.is_some();
        Entry { peer, sides, size, images, has_positions, staged }
    }

    /// Adds a route with packs and unpacks, for the entries of one rank. Returns the bytes that it packs.
    #[inline(always)]
    fn add_route(
        &mut self,
        rank: usize,
        entries: Range<usize>,
        (call, operands): (Call, &Operands),
        lanes: &mut Lanes,
    ) -> Result<usize> {
        let (path, packs, unpacks) = (lanes.path_to(rank), self.packs.len(), self.unpacks.len());
        let (mut sends, mut receives, mut rows, mut in_place) = (0, 0, Some(0), [None; 2]);
        for number in entries.clone() {
            let entry = self.entry(number, call, operands);
            sends = entry.add_step(LEAVING, call, &mut self.packs, sends)?;
            receives = entry.add_step(ARRIVING, call, &mut self.unpacks, receives)?;
            rows = rows.zip(entry.direct_rows()).map(|(rows, more)| rows + more);
            if let Some(staged) = entry.staged {
                in_place = staged.whole;
            } else if path == Path::Mpi && entries.len() == 1 {
                in_place =
                    [entry.in_place(LEAVING, call, operands), entry.in_place(ARRIVING, call, operands)];
            }
        }
        let route = Route {
            rank,
            path,
            lane: if path == Path::Local { 0 } else { lanes.open(rank)? },
            sends,
            receives,
            packs: packs..self.packs.len(),
            unpacks: unpacks..self.unpacks.len(),
            pairs: 0..0,
            addresses: 0,
            in_place,
            stretches: None,
            is_scattered: operands.codec.is_some()
                || operands.is_patched()
                || entries.len() > 1
                || self.entry(entries.start, call, operands).images.is_some()
                || rows.is_some_and(|rows| rows > 2),
            part: 0,
            lends: false,
            may_owe: false,
        };
        self.local = self.local.or((path == Path::Local).then_some(self.routes.len()));
        size::push(WHAT, &mut self.routes, route)?;
        let may_gain = path == Path::Mailbox
            && rows.is_some_and(|rows| direct_copy_wins(sends + receives, rows, call.op.is_some()));
        if may_gain || path == Path::Local {
            self.pair_up(entries.clone(), call, operands)?;
        }
        if path == Path::Mailbox && sends.max(receives) > SHORT_EXCHANGE {
            self.divide(entries, rows, call, operands);
        } else if path == Path::Mpi
            && rows.is_some_and(|rows| rows > 2 && (sends + receives) / rows >= SHORTEST_STRETCH)
        {
            self.find_stretches(entries, call, operands)?;
        }
        Ok(if in_place[LEAVING].is_some() { 0 } else { sends })
    }

    /// Chooses the parts of the last route, from what both ranks know alike. They end between elements.
    #[inline(never)]
    fn divide(&mut self, entries: Range<usize>, rows: Option<usize>, call: Call, operands: &Operands) {
        let (mut grain, mut ends, mut transposes) = (ALIGNMENT, [0; 2], false);
        for entry @ Entry { size, .. } in entries.map(|number| self.entry(number, call, operands)) {
            if entry.images.is_some() || entry.has_positions {
                return;
            }
            let common = (grain..=PART).step_by(grain).find(|multiple| multiple.is_multiple_of(size));
            let Some(common) = common.filter(|_| ends.iter().all(|end: &usize| end.is_multiple_of(size)))
            else {
                return;
            };
            transposes |= entry.peer.patches.as_ref().is_some_and(|work| work.send.transposes);
            (grain, ends) = (common, [LEAVING, ARRIVING].map(|side| ends[side] + entry.bytes(side)));
        }
        let is_apart =
            !call.clears && !operands.may_overlap && operands.codec.is_none() && operands.devices.is_empty();
        let Some(route) = self.routes.last_mut().filter(|route| route.path == Path::Mailbox) else { return };
        let row = rows.map_or(PART, |rows| (route.sends + route.receives) / rows.max(1));
        route.part = (row.min(PART) * ROWS_IN_PART).clamp(grain, PART) / grain * grain;
        let fewest = if rows.is_some() { FEWEST_PARTS } else { FEWEST_SCATTERED_PARTS };
        // A part of a transposition would use little of each cache line.
        route.may_owe |= is_apart && !transposes && route.sends >= fewest * route.part;
    }

    /// Replaces the last route's packs and unpacks by copies from array to array, if its arrays allow that.
    /// What another rank lends keeps both.
    #[inline(never)]
    fn pair_up(&mut self, entries: Range<usize>, call: Call, operands: &Operands) -> Result<()> {
        let last = self.routes.len() - 1;
        let (mut all, is_local) = (
            entries.clone().map(|number| self.entry(number, call, operands)),
            self.routes[last].path == Path::Local,
        );
        let may_lend = call.op.is_some() || operands.only_lend();
        let is_lent = may_lend && all.clone().all(|entry| entry.can_be_lent(call));
        let are_shared = !is_local && all.clone().all(|entry| entry.is_shared(operands));
        let is_allowed = match is_local {
            _ if all.clone().any(|entry| entry.is_on_device()) => false,
            true if all.clone().all(|entry| entry.images.is_some()) => true,
            true => call.op.is_none() && !operands.may_overlap && all.all(|entry| entry.takes_one_pass(call)),
            false => call.is_plain_copy() && are_shared && !may_lend,
        };
        if !is_allowed && !is_lent {
            return Ok(());
        }
        for number in entries.clone() {
            let entry @ Entry { peer, sides, staged, .. } = self.entry(number, call, operands);
            let addresses = self.routes[last].addresses..self.routes[last].addresses + entry.addresses();
            self.routes[last].addresses = addresses.end;
            let for_device = staged
                .and_then(|staged| Some((staged.spots[ARRIVING]?, InPlan(staged.half(LEAVING)?.into()))));
            let pair =
                Pair { arrays: sides.map(|side| side.0), addresses, peer: InPlan(peer.into()), for_device };
            size::push(WHAT, &mut self.pairs, pair)?;
        }
        let route = &mut self.routes[last];
        route.pairs = self.pairs.len() - entries.len()..self.pairs.len();
        if is_lent && !is_local {
            (route.lends, route.may_owe) = (are_shared && route.sends > 0, are_shared && route.sends > 0);
            return Ok(());
        }
        self.packs.truncate(route.packs.start);
        self.unpacks.truncate(route.unpacks.start);
        (route.packs, route.unpacks) = (0..0, 0..0);
        route.path = if is_local { Path::Local } else { Path::Direct };
        Ok(())
    }
}
