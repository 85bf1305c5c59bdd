//! Begins that have to wait for a device before they can send.

use super::Queue;
use crate::error::Result;
use crate::exchange::run::Exchange;
use crate::exchange::schedule::Schedule;
use crate::exchange::{mover, Call, Context, Waiting};
use std::rc::Rc;

impl Queue {
    /// # Safety
    /// See [`Exchange::launch`].
    #[cold]
    pub(super) unsafe fn begin_on_devices(
        &mut self,
        mut exchange: Box<Exchange>,
        schedule: Rc<Schedule>,
        context: &Context,
    ) -> Result<u64> {
        // The caller may change its arrays on the host as soon as the begin returns.
        let may_return = exchange.call.waiting == Waiting::Later
            && !schedule.devices.reads_host
            && exchange.operands.devices.iter().all(|device| device.space().returns_early());
        let packed =
            mover::pack_on_devices(&schedule, &mut exchange.operands).and_then(|()| match may_return {
                true => exchange.is_packed(),
                false => {
                    let poll = |exchange: &mut Exchange, _| Ok(exchange.is_packed()?.then_some(true));
                    context
                        .patience()
                        .wait(&mut *exchange, poll, |exchange| self.awaits_device(exchange.call))
                }
            });
        match packed {
            Ok(true) => self.send_packed(exchange, schedule, context),
            Ok(false) => {
                self.unsent = Some((exchange, schedule));
                Ok(self.next_number())
            }
            Err(error) => self.refuse(exchange, error),
        }
    }

    #[inline(never)]
    unsafe fn send_packed(
        &mut self,
        exchange: Box<Exchange>,
        schedule: Rc<Schedule>,
        context: &Context,
    ) -> Result<u64> {
        let own_bytes = schedule.devices.own_bytes as u64;
        self.send(exchange, schedule, (context, &context.workers()))
            .inspect(|_| self.ledger.counts.bytes_self += own_bytes)
    }

    pub(super) fn awaits_device(&self, call: Call) -> String {
        format!("{} waits for the GPU's stream", self.name_exchange(self.next_number(), call))
    }

    #[inline(always)]
    pub fn has_unsent(&self) -> bool {
        self.unsent.is_some()
    }

    /// Sends what an early begin has left, if that is packed. Tells whether nothing is left.
    #[cold]
    pub fn send_unsent(&mut self, context: &Context) -> bool {
        let Some((mut exchange, schedule)) = self.unsent.take() else { return true };
        let (number, call) = (self.next_number(), exchange.call);
        let sent = match self
            .breakdown
            .as_ref()
            .map_or_else(|| exchange.is_packed(), |(_, error)| Err(error.clone()))
        {
            Ok(false) => {
                self.unsent = Some((exchange, schedule));
                return false;
            }
            // SAFETY: its begin was promised the arrays until it is over or given up.
            Ok(true) => unsafe { self.send_packed(exchange, schedule, context) },
            Err(error) => self.refuse(exchange, error),
        };
        if let Err(error) = sent {
            // The caller counts it as begun, so it cannot be repeated. One that is over takes its number.
            let error = error.about(self.name_exchange(number, call));
            self.breakdown.get_or_insert((number, error));
            self.lanes.close();
            self.flying.push_back(Exchange::new());
        }
        true
    }
}
