//! Begins that have to wait for a device before they can send.

use super::Queue;
use crate::error::{Error, Result};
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
        sent.err().into_iter().for_each(|error| self.fail_unsent((number, call), error));
        true
    }

    /// The caller counts it as begun, so it cannot be repeated. One that is over takes its number.
    fn fail_unsent(&mut self, (number, call): (u64, Call), error: Error) {
        let error = error.about(self.name_exchange(number, call));
        self.breakdown.get_or_insert((number, error));
        self.lanes.close();
        self.flying.push_back(Exchange::new());
    }

    pub(super) fn wait_for_unsent(&mut self, context: &Context) -> Result<()> {
        context.patience().wait(self, |queue, _| Ok(queue.send_unsent(context).then_some(())), Self::awaited)
    }

    /// The neighbours still get the data of exchange `number`, unless the rank's own GPU outlasts the time-out.
    #[cold]
    pub fn send_before_giving_up(&mut self, number: u64, context: &Context) {
        if number == self.next_number() {
            if let (Err(error), Some((exchange, _))) = (self.wait_for_unsent(context), self.unsent.take()) {
                self.fail_unsent((number, exchange.call), error);
            }
        }
    }
}
