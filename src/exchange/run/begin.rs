//! Finding every buffer, and then packing and sending.

use super::direct::addresses_len;
use super::{checking, codec_for, Debt, Exchange, Manner, Progress, Stage};
use crate::diagnosis::Statistics;
use crate::error::Result;
use crate::exchange::array::{Keeper, Place};
use crate::exchange::lanes::Lanes;
use crate::exchange::mover::Host;
use crate::exchange::schedule::{Path, Route, Schedule, Spot, Stretches, ARRIVING, LEAVING};
use crate::kernels::Workers;
use crate::reuse::Pool;
use crate::size;
use crate::transport::{InPlace, Kind, Label, Lane, Memory, Order, Owner, Site};
use std::rc::Rc;

impl Exchange {
    /// All that can fail before anything is sent, so a failure does no harm. `is_alone` says that the object
    /// has no other exchange in flight.
    ///
    /// # Safety
    /// See [`Self::launch`].
    #[inline(always)]
    pub unsafe fn prepare(
        &mut self,
        schedule: &Schedule,
        (is_alone, workers): (bool, &Workers),
        lanes: &mut Lanes,
        loopbacks: &mut Pool<Memory>,
    ) -> Result<()> {
        if let Some((array, bytes)) = schedule.scratch {
            let scratch = lanes.port.links.stock().private(loopbacks, bytes)?;
            self.operands.arrays[array].start = self.loopback.insert(scratch).start();
        }
        self.spots.clear();
        if !schedule.spots.is_empty() && self.manner == Manner::Blocking {
            self.find_spots(schedule)?;
        }
        self.progress.clear();
        size::reserve("the neighbours", &mut self.progress, schedule.routes.len())?;
        for route in &schedule.routes {
            let mut debt = Debt::None;
            let message = match route.path {
                Path::Mailbox if route.in_place[LEAVING].is_some() => {
                    self.prepare_for_mpi(route, &mut lanes.open[route.lane])?
                }
                Path::Mailbox if route.may_owe && is_alone => {
                    let message;
                    (message, debt) = self.prepare_debt(route, &mut lanes.open[route.lane], workers)?;
                    message
                }
                Path::Mailbox => lanes.open[route.lane].prepare_for_mailbox(route.sends, true)?,
                Path::Direct => lanes.open[route.lane].prepare_for_mailbox(addresses_len(route), true)?,
                Path::Mpi => self.prepare_for_mpi(route, &mut lanes.open[route.lane])?,
                Path::Local if route.pairs.is_empty() => {
                    self.loopback.insert(lanes.port.links.stock().private(loopbacks, route.sends)?).start()
                }
                Path::Local => std::ptr::null_mut(),
            };
            self.progress.push(Progress {
                stage: Stage::Receiving,
                turn: 0,
                message,
                debt,
                is_in_place: false,
            });
        }
        Ok(())
    }

    #[inline(never)]
    fn find_spots(&mut self, schedule: &Schedule) -> Result<()> {
        size::reserve("the stretches of a message", &mut self.spots, schedule.spots.len())?;
        let arrays = &self.operands.arrays;
        self.spots
            .extend(schedule.spots.iter().map(|spot| arrays[spot.array].start.wrapping_add(spot.offset)));
        Ok(())
    }

    #[inline(never)]
    fn prepare_for_mpi(&self, route: &Route, lane: &mut Lane) -> Result<*mut u8> {
        let in_place = |side: usize| match route.stretches.filter(|_| !self.spots.is_empty()) {
            Some(Stretches { first, len }) => {
                let site = Site::Stretches { starts: self.spots[first[side]..].as_ptr(), len };
                Some(InPlace { site, owner: Owner::BlockedCaller })
            }
            None => self.in_place(route.in_place[side]?),
        };
        let order = Order {
            sends: route.sends,
            receives: route.receives,
            source: in_place(LEAVING),
            target: in_place(ARRIVING),
            is_scattered: route.is_scattered,
            is_blocking: self.manner == Manner::Blocking,
            declines: self.manner == Manner::Declining,
        };
        match route.path {
            Path::Mpi => lane.prepare_for_mpi(order),
            _ => lane.prepare_past_mailbox(order),
        }
    }

    /// The bytes at `spot`, if somebody keeps them for as long as MPI may use them.
    #[inline]
    pub(super) fn in_place(&self, spot: Spot) -> Option<InPlace> {
        let array = &self.operands.arrays[spot.array];
        let (start, owner) = match (array.place, &array.keeper, self.manner) {
            (Place::Packed(device), ..) => {
                let staging = self.operands.stagings.get(usize::from(device))?;
                (staging.on_device(), Owner::Device(staging.hold()?))
            }
            (_, _, Manner::Blocking) => (array.start, Owner::BlockedCaller),
            (_, Keeper::Halox(allocation), Manner::Detached) => {
                (array.start, Owner::Halox(allocation.memory.clone()))
            }
            _ => return None,
        };
        Some(InPlace { site: Site::Together(start.wrapping_add(spot.offset)), owner })
    }

    /// Sends, and posts every receive. The rank's own copies come last, while the messages travel, unless they
    /// are relayed. `checks` is the checking mode.
    ///
    /// # Safety
    /// The arrays must hold what their plans name until the exchange is over or given up.
    #[inline(always)]
    pub unsafe fn launch(
        &mut self,
        schedule: Rc<Schedule>,
        lanes: &mut Lanes,
        (workers, checks): (&Workers, bool),
        counts: &mut Statistics,
    ) -> Result<()> {
        if checks {
            checking::poison(self.call, &self.operands);
        }
        if !schedule.sends_first {
            post_receives(&schedule, lanes)?;
        }
        if schedule.relays {
            self.send_locally(&schedule, workers, counts);
        }
        for (at, route) in schedule.routes.iter().enumerate().filter(|(_, route)| route.path != Path::Local) {
            let host = Host { arrays: &self.operands.arrays, workers };
            match self.send(&schedule, at, &mut lanes.open[route.lane], host, counts) {
                Ok(turn) => self.progress[at].turn = turn,
                Err(error) => return Err(self.default_on(&schedule, at, lanes, error)),
            }
        }
        if schedule.sends_first {
            post_receives(&schedule, lanes)
                .map_err(|error| self.default_on(&schedule, schedule.routes.len(), lanes, error))?;
        }
        if !schedule.relays {
            self.send_locally(&schedule, workers, counts);
        }
        self.sent = if checks { checking::digest(self.call, &self.operands) } else { None };
        (self.schedule, self.is_given_up) = (Some(schedule), self.manner == Manner::Declining);
        Ok(())
    }

    /// Writes and sends the message of route number `at`, and returns its turn.
    #[inline(always)]
    unsafe fn send(
        &self,
        schedule: &Schedule,
        at: usize,
        lane: &mut Lane,
        host: Host,
        counts: &mut Statistics,
    ) -> Result<u64> {
        let (route, message, signature) =
            (&schedule.routes[at], self.progress[at].message, self.operands.signature.0);
        if route.path == Path::Direct {
            counts.bytes_direct += route.sends as u64;
            return self.send_addresses(schedule, route, message.cast(), lane);
        }
        if self.progress[at].debt != Debt::None {
            return self.send_with_debt(schedule, at, lane, counts);
        }
        let codec = codec_for(&self.operands, route).filter(|_| lane.may_shorten());
        let shortened = codec.and_then(|(codec, which, peer)| {
            codec.encode(which, peer, std::slice::from_raw_parts_mut(message, route.sends))
        });
        let (packs, is_shared) = (&schedule.packs[route.packs.clone()], lane.sends_shared());
        if shortened.is_none() && !message.is_null() {
            host.pack(packs, message, self.call.op);
        }
        let len = shortened.unwrap_or(route.sends);
        let kind = if self.manner == Manner::Declining { Kind::Declined } else { Kind::Data };
        let turn = lane.send(len, Label { kind, signature })?;
        *if is_shared { &mut counts.bytes_mailbox } else { &mut counts.bytes_mpi } += len as u64;
        Ok(turn)
    }

    #[inline(always)]
    unsafe fn send_locally(&mut self, schedule: &Schedule, workers: &Workers, counts: &mut Statistics) {
        if let Some(at) = schedule.local {
            counts.bytes_self += schedule.routes[at].sends as u64;
            self.run_local_route(schedule, at, workers);
        }
    }

    /// What is combined waits until the lower ranks' values have been: in the loopback, or where it is. Only a rank's
    /// own images come first.
    #[inline(never)]
    unsafe fn run_local_route(&mut self, schedule: &Schedule, at: usize, workers: &Workers) {
        let (route, progress) = (&schedule.routes[at], &mut self.progress[at]);
        let (host, unpacks) =
            (Host { arrays: &self.operands.arrays, workers }, &schedule.unpacks[route.unpacks.clone()]);
        host.pack(&schedule.packs[route.packs.clone()], progress.message, self.call.op);
        let pairs = &schedule.pairs[route.pairs.clone()];
        if self.call.op.is_none() || pairs.first().is_some_and(|pair| pair.peer.get().images.is_some()) {
            host.copy_locally(pairs, self.call);
            host.unpack(unpacks, progress.message, None);
            progress.stage = Stage::Done;
        } else if self.call.clears {
            host.clear(unpacks);
        }
    }
}

#[inline(always)]
unsafe fn post_receives(schedule: &Schedule, lanes: &mut Lanes) -> Result<()> {
    schedule.mpi_lanes().try_for_each(|lane| lanes.open[lane].post_receive())
}
