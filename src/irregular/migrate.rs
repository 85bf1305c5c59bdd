//! Planning and exchanging in one call. Datums travel with their count where they fit into a note, which
//! saves a round of messages; for more than that, the round costs nothing in comparison.

use super::{finish_routes, Irregular, Operation};
use crate::device::Lease;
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
    result: Option<Arrivals>,
    spare: Pool<Memory>,
    clock: Clock,
    /// The transfers that do not fit into notes.
    long: KeptPlan,
    /// The ranks whose datums would fit, but lie on a device. In ascending order.
    withheld: Vec<usize>,
}

/// They lie where the rank's own datums did.
enum Arrivals {
    OnHost(Memory),
    OnDevice(Lease),
}

impl Arrivals {
    fn start(&self) -> *mut u8 {
        match self {
            Self::OnHost(memory) => memory.start(),
            Self::OnDevice(lease) => lease.start(),
        }
    }

    fn into_memory(self) -> Option<Memory> {
        match self {
            Self::OnHost(memory) => Some(memory),
            Self::OnDevice(_) => None,
        }
    }
}

/// A note's value is twice its count, plus this if its datums are withheld.
const WITHHELD: usize = 1;

impl Buffers {
    pub fn bytes(&self) -> usize {
        self.spare.bytes() + if let Some(Arrivals::OnHost(result)) = &self.result { result.len() } else { 0 }
    }

    /// The object is gone.
    pub fn hand_back(&mut self, stock: &Stock) {
        stock.take_back(
            self.result.take().and_then(Arrivals::into_memory).into_iter().chain(self.spare.drain()),
        );
    }

    fn keep(&mut self, result: Arrivals) {
        self.result
            .replace(result)
            .and_then(Arrivals::into_memory)
            .into_iter()
            .for_each(|previous| self.spare.give(previous));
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
            self.context().check_on_host(bytemuck::cast_slice(datums), "a slice of datums")?;
            ensure!(align_of::<T>() <= ALIGNMENT, Argument, "the type needs an alignment above {ALIGNMENT}");
            Ok((destinations, bytemuck::cast_slice(datums), size_of::<T>()))
        })();
        let (start, count) = self.migrate_bytes(arguments)?;
        // SAFETY: the buffer is aligned, filled, and not touched again while `self` is borrowed.
        Ok(unsafe { std::slice::from_raw_parts_mut(start.cast(), count) })
    }

    /// The same in place: `datums` becomes those that arrive.
    ///
    /// ```
    /// let mut mover = halox::Irregular::new(&halox::Context::serial()?, true)?;
    /// let mut ids = vec![7, 8, 9];
    /// mover.migrate_vec(&[0, halox::Irregular::DROP, 0], &mut ids)?;
    /// assert_eq!(ids, [7, 9]);
    /// # Ok::<(), halox::Error>(())
    /// ```
    pub fn migrate_vec<T: Value>(&mut self, destinations: &[i32], datums: &mut Vec<T>) -> Result<()> {
        let arrived = self.migrate(destinations, datums)?;
        size::reserve("the arriving datums", datums, arrived.len().saturating_sub(datums.len()))?;
        datums.clear();
        datums.extend_from_slice(arrived);
        Ok(())
    }

    /// Takes destinations, as many datums, and their size. Returns where the result is, and its count.
    pub(crate) fn migrate_bytes(
        &mut self,
        arguments: Result<(&[i32], &[u8], usize)>,
    ) -> Result<(*mut u8, usize)> {
        self.forget_plan();
        let (destinations, datums, size) = arguments.clone().unwrap_or_default();
        let topic = Topic { terms: &[self.identity(), ("the datum size", size)], ..Topic::new("migrate") };
        let (channel, context, Buffers { spare, withheld, .. }) =
            (&self.channel, self.channel.context(), &mut self.migration);
        let device = context.device_of(datums.as_ptr());
        let is_on_device = matches!(device, Ok(Some(_)));
        let write = |routes: &mut Routes, notes: &mut Notes| {
            arguments?;
            device.as_ref().map_err(Clone::clone)?;
            routes.sort_out(destinations, context.size(), self.may_drop)?;
            routes.order();
            for peer in
                routes.plan().peers.iter().filter(|peer| peer.rank != context.rank() && !peer.send.is_empty())
            {
                let bytes =
                    if fits_in_note(&peer.send, size) && !is_on_device { peer.send.len() * size } else { 0 };
                let payload = notes.add(
                    peer.rank,
                    2 * peer.send.len() + WITHHELD * usize::from(is_on_device),
                    bytes,
                )?;
                if bytes > 0 {
                    // SAFETY: the selection names datums, and the payload has room for them.
                    unsafe { kernels::pack(&peer.send, datums.as_ptr(), payload.as_mut_ptr(), size) };
                }
            }
            Ok(())
        };
        let read = |routes: &mut Routes, notes: Result<&Notes>| {
            withheld.clear();
            let listed = notes.and_then(|notes| {
                let mut senders = notes.values().filter(|(_, value)| value % 2 == WITHHELD);
                senders.try_for_each(|(rank, _)| size::push("the partners", withheld, rank)).map(|()| notes)
            });
            finish_routes(
                channel,
                routes,
                listed.clone().map(|notes| notes.values().map(|(rank, value)| (rank, value / 2))),
            )?;
            Ok(start_result(routes, listed?, size, |bytes| match &device {
                Ok(Some(device)) => device.lease(bytes).map(Arrivals::OnDevice),
                _ => context.stock().private(spare, bytes).map(Arrivals::OnHost),
            }))
        };
        let result = context.discover(topic, &mut self.routes, write, read)?;
        self.count_plan();
        let result = self.move_long_loads((datums, is_on_device), size, result?)?;
        let start = result.start();
        self.migration.keep(result);
        self.planned = true;
        Ok((start, self.routes.received))
    }

    /// Moves what did not fit into notes, and the rank's own datums. Without a `result`, it declines them.
    fn move_long_loads(
        &mut self,
        (datums, is_on_device): (&[u8], bool),
        size: usize,
        result: Result<Arrivals>,
    ) -> Result<Arrivals> {
        let (own_rank, signature) = (self.context().rank(), self.signature(Operation::Migrate, size));
        let withheld = &self.migration.withheld;
        let long_sides = |peer: &Peer| {
            let sides =
                [(&peer.send, is_on_device), (&peer.receive, withheld.binary_search(&peer.rank).is_ok())];
            sides.map(|(datums, is_withheld)| {
                peer.rank == own_rank || !fits_in_note(datums, size) || (is_withheld && !datums.is_empty())
            })
        };
        let has_long = |peer: &Peer| long_sides(peer) != [false; 2];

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
            let [sends, receives] = long_sides(peer);
            let [send, receive] = [(&mut peer.send, sends), (&mut peer.receive, receives)]
                .map(|(datums, is_long)| if is_long { std::mem::take(datums) } else { Selection::default() });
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
    allocate: impl FnOnce(usize) -> Result<Arrivals>,
) -> Result<Arrivals> {
    notes.check_payloads()?;
    let result = allocate(size::product("the arriving datums", &[routes.received, size])?)?;
    for note in notes.iter().filter(|note| !note.payload.is_empty()) {
        let first = routes.plan().peer(note.rank).and_then(|peer| peer.receive.contiguous()).unwrap_or(0);
        // SAFETY: a payload is the datums that its note counts, and the routes have room for those from `first` on.
        unsafe {
            match &result {
                Arrivals::OnHost(memory) => kernels::copy_bytes(
                    note.payload.as_ptr(),
                    memory.start().add(first * size),
                    note.payload.len(),
                ),
                Arrivals::OnDevice(lease) => lease.write(first * size, note.payload)?,
            }
        }
    }
    Ok(result)
}
