//! Planning and exchanging in one call. Datums travel with their count where they fit into a note, which
//! saves a round of messages; for more than that, the round costs nothing in comparison.

use super::{finish_routes, Irregular, Operation};
use crate::element::{Element, Scalar, Value};
use crate::error::{ensure, Result};
use crate::exchange::{Call, Notes, Topic, Waiting, MAX_PAYLOAD};
use crate::kernels;
use crate::plan::routes::Routes;
use crate::plan::{KeptPlan, Peer, Selection};
use crate::reuse::{Clock, Pool};
use crate::size;
use crate::transport::{Memory, Stock, ALIGNMENT};

#[derive(Default)]
pub struct Buffers {
    /// The latest result. It outlives the start of the next migration, whose input it may be.
    result: Option<Memory>,
    spare: Pool<Memory>,
    clock: Clock,
    /// The transfers that do not fit into notes.
    long: KeptPlan,
}

impl Buffers {
    pub fn bytes(&self) -> usize {
        self.spare.bytes() + self.result.as_ref().map_or(0, Memory::len)
    }

    /// The object is gone.
    pub fn hand_back(&mut self, stock: &Stock) {
        stock.take_back(self.result.take().into_iter().chain(self.spare.drain()));
    }

    fn keep(&mut self, result: Memory) {
        self.result.replace(result).into_iter().for_each(|previous| self.spare.give(previous));
        if self.clock.ends_period() {
            self.spare.end_period();
        }
    }
}

fn fits_in_note(datums: &Selection, size: usize) -> bool {
    datums.len().saturating_mul(size) <= MAX_PAYLOAD
}

impl Irregular {
    /// Collective. Sends `datums[i]` to `destinations[i]`, and returns those that arrive.
    /// It leaves the plan of [`Self::create_data_uniform`] behind.
    pub fn migrate<T: Value>(&mut self, destinations: &[i32], datums: &[T]) -> Result<&mut [T]> {
        let arguments = (|| {
            ensure!(
                datums.len() == destinations.len(),
                Argument,
                "there are {} destinations for {} datums",
                destinations.len(),
                datums.len()
            );
            ensure!(align_of::<T>() <= ALIGNMENT, Argument, "the type needs an alignment above {ALIGNMENT}");
            Ok((destinations, bytemuck::cast_slice(datums), size_of::<T>()))
        })();
        let (start, count) = self.migrate_bytes(arguments)?;
        // SAFETY: the buffer is aligned, filled, and not touched again while `self` is borrowed.
        Ok(unsafe { std::slice::from_raw_parts_mut(start.cast(), count) })
    }

    /// Takes destinations, as many datums, and their size. Returns where the result is, and its count.
    pub(crate) fn migrate_bytes(
        &mut self,
        arguments: Result<(&[i32], &[u8], usize)>,
    ) -> Result<(*mut u8, usize)> {
        self.forget_plan();
        let (destinations, datums, size) = arguments.clone().unwrap_or_default();
        let topic = Topic { terms: &[self.identity(), ("the datum size", size)], ..Topic::new("migrate") };
        let (channel, context, spare) = (&self.channel, self.channel.context(), &mut self.migration.spare);
        let write = |routes: &mut Routes, notes: &mut Notes| {
            arguments?;
            context.check_on_host(datums, "the send buffer")?;
            routes.sort_out(destinations, context.size(), self.may_drop)?;
            routes.order();
            for peer in
                routes.plan().peers.iter().filter(|peer| peer.rank != context.rank() && !peer.send.is_empty())
            {
                let bytes = if fits_in_note(&peer.send, size) { peer.send.len() * size } else { 0 };
                let payload = notes.add(peer.rank, peer.send.len(), bytes)?;
                if bytes > 0 {
                    // SAFETY: the selection names datums, and the payload has room for them.
                    unsafe { kernels::pack(&peer.send, datums.as_ptr(), payload.as_mut_ptr(), size) };
                }
            }
            Ok(())
        };
        let read = |routes: &mut Routes, notes: Result<&Notes>| {
            finish_routes(channel, routes, notes.clone())?;
            Ok(start_result(routes, notes?, size, |bytes| context.stock().private(spare, bytes)))
        };
        let result = context.discover(topic, &mut self.routes, write, read)?;
        self.count_plan();
        let result = self.move_long_loads(datums, size, result?)?;
        let start = result.start();
        self.migration.keep(result);
        self.planned = true;
        Ok((start, self.routes.received))
    }

    /// Moves what did not fit into notes, and the rank's own datums. Without a `result`, it declines them.
    fn move_long_loads(&mut self, datums: &[u8], size: usize, result: Result<Memory>) -> Result<Memory> {
        let (own_rank, signature) = (self.context().rank(), self.signature(Operation::Migrate, size));
        let is_long = |rank, datums: &Selection| rank == own_rank || !fits_in_note(datums, size);
        let has_long = |peer: &Peer| is_long(peer.rank, &peer.send) || is_long(peer.rank, &peer.receive);

        // The long selections are lent to a second plan, and swapped back afterwards.
        let (all, long) = (self.routes.peers_mut(), &mut self.migration.long.edit().peers);
        long.clear();
        let call = (Call::forward("migrate", Waiting::AtOnce), signature);
        if let Err(error) = size::reserve("the partners", long, all.len()) {
            let partners = all.iter().filter(|peer| has_long(peer)).map(|peer| peer.rank);
            // SAFETY: it has no arrays.
            return unsafe { self.channel.take_part(call, Err(error), partners) }.and(result);
        }
        for peer in all.iter_mut().filter(|peer| has_long(peer)) {
            let [send, receive] = [&mut peer.send, &mut peer.receive].map(|datums| {
                if is_long(peer.rank, datums) {
                    std::mem::take(datums)
                } else {
                    Selection::default()
                }
            });
            long.push(Peer { send, receive, ..Peer::between_arrays(peer.rank) });
        }
        let long = &self.migration.long;
        let target = result.as_ref().map(|result| result.start().cast_const()).map_err(Clone::clone);
        let exchange = target
            .and_then(|target| Ok((long, Element::new(Scalar::Byte, size)?, [datums.as_ptr(), target])));
        // SAFETY: the plan was made for these datums and this result.
        unsafe { self.channel.take_part(call, exchange, long.ranks()) }?;
        for lent in self.migration.long.edit().peers.drain(..) {
            let peer = self.routes.peer(lent.rank)?;
            for (home, datums) in [(&mut peer.send, lent.send), (&mut peer.receive, lent.receive)] {
                if !datums.is_empty() {
                    *home = datums;
                }
            }
        }
        result
    }
}

/// Room for all arriving datums, with those that came in notes.
fn start_result(
    routes: &Routes,
    notes: &Notes,
    size: usize,
    allocate: impl FnOnce(usize) -> Result<Memory>,
) -> Result<Memory> {
    notes.check_payloads()?;
    let result = allocate(size::product("the arriving datums", &[routes.received, size])?)?;
    for note in notes.iter() {
        let first = routes.plan().peer(note.rank).and_then(|peer| peer.receive.contiguous()).unwrap_or(0);
        // SAFETY: a payload is the datums that its note counts, and the routes have room for those from `first` on.
        unsafe {
            kernels::copy_bytes(note.payload.as_ptr(), result.start().add(first * size), note.payload.len())
        };
    }
    Ok(result)
}
