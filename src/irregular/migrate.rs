//! Planning and exchanging in one call. Datums travel with their count where they fit into a note, which
//! saves a round of messages; for more than that, the round costs nothing in comparison.

use super::{Irregular, Payload, Planning, COUNT};
use crate::element::{Element, Scalar, Value};
use crate::error::{ensure, Result};
use crate::exchange::{Call, Notes, Part, MAX_NOTE};
use crate::kernels;
use crate::plan::routes::Routes;
use crate::plan::{Peer, Plan, Selection};
use crate::size;
use crate::transport::{Memory, Pool, ALIGNMENT};
use std::rc::Rc;

/// Results are weighed against their buffers after this many migrations.
const TRIM_PERIOD: usize = 64;

#[derive(Default)]
pub struct Buffers {
    /// The latest result. It outlives the start of the next migration, whose input it may be.
    result: Option<Memory>,
    spare: Pool,
    migrations: usize,
    /// The transfers that do not fit into notes.
    long: Rc<Plan>,
}

impl Buffers {
    pub fn bytes(&self) -> usize {
        self.spare.bytes() + self.result.as_ref().map_or(0, Memory::len)
    }
}

fn fits_in_note(datums: &Selection, size: usize) -> bool {
    datums.len() * size <= MAX_NOTE - COUNT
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

    /// Collective. Migrates indexes, and returns those that arrive and where they come from.
    pub(crate) fn deliver(
        &mut self,
        destinations: Result<Vec<i32>>,
        indexes: &[usize],
    ) -> Result<(Vec<usize>, Vec<i32>)> {
        let count = self.plan_uniform(destinations.as_deref().map_err(Clone::clone))?;
        let room = || Ok((size::filled(0, count)?, size::filled(0, count)?));
        let (mut arrived, mut sources) = self.context().agree("sending indexes", |_| room())?;
        self.exchange_slices(
            Payload::Uniform(COUNT),
            bytemuck::cast_slice(indexes),
            bytemuck::cast_slice_mut(&mut arrived),
        )?;
        self.sources(&mut sources)?;
        Ok((arrived, sources))
    }

    /// Takes destinations, as many datums, and their size. Returns where the result is, and its count.
    pub(crate) fn migrate_bytes(
        &mut self,
        arguments: Result<(&[i32], &[u8], usize)>,
    ) -> Result<(*mut u8, usize)> {
        self.forget_plan();
        let (destinations, datums, size) = arguments.clone().unwrap_or_default();
        let digest = self.digest(Planning::Migrate);
        let (context, buffers, mut result) = (self.channel.context(), &mut self.migration, None);
        let write = |routes: &mut Routes, notes: &mut Notes| {
            arguments?;
            context.check_on_host(datums, "the send buffer")?;
            routes.sort_out(destinations, context.size(), self.may_drop)?;
            routes.order();
            for peer in
                routes.plan().peers.iter().filter(|peer| peer.rank != context.rank() && !peer.send.is_empty())
            {
                let bytes = if fits_in_note(&peer.send, size) { peer.send.len() * size } else { 0 };
                let (count, payload) = notes.add(peer.rank, COUNT + bytes)?.split_at_mut(COUNT);
                count.copy_from_slice(&peer.send.len().to_ne_bytes());
                if bytes > 0 {
                    // SAFETY: the selection names datums, and the payload has room for them.
                    unsafe { kernels::pack(&peer.send, datums.as_ptr(), payload.as_mut_ptr(), size) };
                }
            }
            Ok(())
        };
        let read = |routes: &mut Routes, notes: &Notes| {
            routes.finish(context.rank(), notes.values())?;
            let bytes = size::product("the arriving datums", &[routes.received, size])?;
            // The senders have not heard of this failure, and go on.
            let buffer = buffers
                .spare
                .take(bytes)
                .or_else(Memory::heap)
                .inspect_err(|error| self.channel.break_off(error))?;
            let start = result.insert(buffer).start();
            // SAFETY: the buffer is initialised, long enough, and nobody else's.
            let target = unsafe { std::slice::from_raw_parts_mut(start, bytes) };
            for (rank, note) in notes.iter() {
                let first = routes.plan().peer(rank).and_then(|peer| peer.receive.contiguous()).unwrap_or(0);
                target[first * size..][..note.len() - COUNT].copy_from_slice(&note[COUNT..]);
            }
            Ok(())
        };
        context.discover_with_datums("migrate", digest, size, &mut self.routes, write, read)?;
        let result = result.expect("a discovery that succeeds has been read");

        // The long selections are lent to a second plan, and swapped back afterwards.
        let is_long = |rank, datums: &Selection| rank == context.rank() || !fits_in_note(datums, size);
        let (all, long) = (self.routes.peers_mut(), &mut Rc::make_mut(&mut buffers.long).peers);
        long.clear();
        for peer in
            all.iter_mut().filter(|peer| is_long(peer.rank, &peer.send) || is_long(peer.rank, &peer.receive))
        {
            let [send, receive] = [&mut peer.send, &mut peer.receive].map(|datums| {
                if is_long(peer.rank, datums) {
                    std::mem::take(datums)
                } else {
                    Selection::default()
                }
            });
            long.push(Peer { rank: peer.rank, send, receive, direct: None });
        }
        let (element, storage) = (Element::new(Scalar::Byte, size)?, self.channel.blocking_storage());
        let part = Part {
            plan: buffers.long.clone(),
            source: datums.as_ptr(),
            target: result.start(),
            element,
            storage,
        };
        // SAFETY: the plan was made for these datums and this result, which both outlast the request.
        unsafe { self.channel.request(Call { repeats: false, ..Call::forward("migrate") }, [part]) }?
            .wait()?;
        for lent in Rc::make_mut(&mut buffers.long).peers.drain(..) {
            let peer = self.routes.peer(lent.rank);
            for (home, datums) in [(&mut peer.send, lent.send), (&mut peer.receive, lent.receive)] {
                if !datums.is_empty() {
                    *home = datums;
                }
            }
        }

        let start = result.start();
        buffers.result.replace(result).into_iter().for_each(|previous| buffers.spare.give(previous));
        buffers.migrations += 1;
        if buffers.migrations.is_multiple_of(TRIM_PERIOD) {
            buffers.spare.trim();
        }
        self.planned = true;
        Ok((start, self.routes.received))
    }
}
