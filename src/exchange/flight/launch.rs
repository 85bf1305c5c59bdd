//! Packing and sending.

use super::{Flight, Leg, Neighbour};
use crate::diagnosis::Statistics;
use crate::error::Result;
use crate::exchange::{stores::Stores, Storage};
use crate::kernels;
use crate::transport::shared::{Address, Mailbox};
use crate::transport::Link;

impl Flight {
    /// Sends, and posts every receive. The rank's own copies come last, while the messages travel, unless they
    /// are relayed.
    ///
    /// # Safety
    /// The parts' arrays must hold what their plans name, for as long as their storage says.
    #[inline(always)]
    pub unsafe fn launch(&mut self, neighbours: &mut [Neighbour], counts: &mut Statistics) -> Result<()> {
        self.over = false;
        let mut own = self.own_leg;
        if !self.is_short {
            self.post_receives(neighbours)?;
        }
        if let Some(at) = own.take_if(|_| self.parts.iter().any(|part| part.plan.relays)) {
            self.launch_own(at, counts);
        }
        for at in 0..self.legs.len() {
            let leg = &self.legs[at];
            let Some(Neighbour { link, stores, begun, .. }) =
                leg.neighbour.map(|neighbour| &mut neighbours[neighbour])
            else {
                continue;
            };
            let shortened = self.encode(leg, link);
            match shortened {
                Some(_) => {}
                None if leg.direct => self.write_addresses(leg),
                None if leg.send_len >= Stores::SHORTEST && link.sends_shared() => {
                    stores.write(leg.send_len, |streaming| self.pack(leg, streaming))
                }
                None if leg.send_in_place.is_none() => self.pack(leg, false),
                None => {}
            }
            let len = shortened.unwrap_or(leg.message_lens.0);
            let delivery = link.send(leg.send_in_place, len, self.signature(leg))?;
            if leg.direct {
                link.mailbox().into_iter().for_each(Mailbox::expect_copy);
            }
            *match (leg.direct, link.sends_shared()) {
                (true, _) => &mut counts.bytes_direct,
                (false, true) => &mut counts.bytes_mailbox,
                (false, false) => &mut counts.bytes_mpi,
            } += shortened.unwrap_or(leg.send_len) as u64;
            (self.legs[at].delivery, self.legs[at].turn) = (delivery, *begun);
            *begun += 1;
        }
        if self.is_short {
            self.post_receives(neighbours)?;
        }
        own.into_iter().for_each(|at| self.launch_own(at, counts));
        Ok(())
    }

    #[inline(always)]
    unsafe fn post_receives(&self, neighbours: &mut [Neighbour]) -> Result<()> {
        for leg in &self.legs {
            let Some(neighbour) = leg.neighbour else { continue };
            neighbours[neighbour].link.expect(leg.receive_in_place, leg.message_lens.1)?;
        }
        Ok(())
    }

    #[inline(never)]
    unsafe fn launch_own(&mut self, at: usize, counts: &mut Statistics) {
        counts.bytes_self += self.legs[at].send_len as u64;
        self.send_to_self(&self.legs[at]);
        for (part, peer) in self.pieces(&self.legs[at]).filter(|_| self.call.clears) {
            kernels::clear(&peer.receive, part.target, part.element);
        }
        self.legs[at].received = self.call.op.is_none();
    }

    #[inline(always)]
    unsafe fn pack(&self, leg: &Leg, streaming: bool) {
        let mut message = leg.staging;
        for (part, peer) in self.pieces(leg) {
            let (send, size) = (self.call.sides(peer).0, part.element.size());
            if self.workers.would_split(send.len() * size) {
                self.workers.transfer::<false>(send, part.source, message, size);
            } else if streaming {
                kernels::pack_streaming(send, part.source, message, size);
            } else {
                kernels::pack(send, part.source, message, size);
            }
            message = message.wrapping_add(send.len() * size);
        }
    }

    /// The length of the message, if a codec has shortened it.
    #[inline(always)]
    unsafe fn encode(&self, leg: &Leg, link: &Link) -> Option<usize> {
        let (codec, peer) = self.codec(leg).filter(|_| link.may_shorten(leg.send_len))?;
        codec.encode(peer, std::slice::from_raw_parts_mut(leg.staging, leg.send_len))
    }

    #[inline(always)]
    unsafe fn write_addresses(&self, leg: &Leg) {
        for (at, (part, _)) in self.pieces(leg).enumerate() {
            let Storage::Owned { memory, .. } = &part.storage else { continue };
            let offset = (part.target.addr() - memory.start().addr()) as Address;
            leg.staging
                .cast::<Address>()
                .add(at)
                .write(memory.address().expect("direct arrays are shared") + offset);
        }
    }

    unsafe fn send_to_self(&self, leg: &Leg) {
        if !leg.direct {
            self.pack(leg, false);
            if self.call.op.is_none() {
                self.unpack(leg, leg.staging);
            }
            return;
        }
        for (part, peer) in self.pieces(leg) {
            let ((send, receive), size) = (self.call.sides(peer), part.element.size());
            match (
                peer.direct.as_ref().filter(|_| self.is_plain_copy()),
                receive.contiguous(),
                send.contiguous(),
            ) {
                (Some(direct), ..) => self.workers.copy_blocks(&direct.pull, part.source, part.target, size),
                (None, Some(start), _) => {
                    kernels::pack(send, part.source, part.target.wrapping_add(start * size), size)
                }
                (None, None, start) => {
                    kernels::unpack(
                        receive,
                        part.source.wrapping_add(start.unwrap_or(0) * size),
                        part.target,
                        size,
                    );
                }
            }
        }
    }
}
