//! A publisher's levels in a checkpoint.

use super::Publisher;
use crate::checkpoint::{Contents, FileFormat, Levels, LOADING};
use crate::error::Result;
use crate::exchange::{Call, Channel, Signature, Waiting};
use crate::plan::KeptPlan;
use std::path::Path;

impl Publisher {
    fn settle_all(&mut self) -> Result<()> {
        (0..self.levels()).try_for_each(|slot| self.settle(slot))
    }

    fn with_levels<T>(&self, body: impl FnOnce(&Levels) -> T) -> T {
        body(&Levels {
            context: self.channel.context(),
            owner: self.channel.tag(),
            contents: Contents {
                layout: &self.geometry.layout,
                element: self.geometry.element,
                levels: self.levels(),
            },
            start: self.memory.start(),
            offset: &|delay| self.offset((self.newest + delay) % self.levels()),
        })
    }

    /// Collective.
    pub(crate) fn save_to(&mut self, file: Result<(&Path, &dyn FileFormat)>, time: f64) -> Result<()> {
        let file = file.and_then(|file| self.settle_all().map(|()| file));
        let update_time =
            |delay, element| self.times[(self.newest + delay) % self.levels() * self.batch + element];
        // SAFETY: no level is in flight if the call goes ahead, and the publisher is borrowed exclusively.
        self.with_levels(|levels| unsafe { levels.save(file, time, update_time) })
    }

    /// Collective.
    pub(crate) fn load_from(&mut self, file: Result<(&Path, &dyn FileFormat)>) -> Result<()> {
        let mut restoring = None;
        let file = file.and_then(|(path, format)| {
            self.settle_all()?;
            restoring = format.is_exact().then(|| self.restoring_plan()).transpose()?;
            Ok((path, format))
        });
        let mut load = self.with_levels(|levels| levels.open(file))?;
        (0..self.levels()).filter_map(|slot| self.lists_of(slot)).for_each(|lists| lists.forget());
        // SAFETY: as in a save.
        self.with_levels(|levels| unsafe { levels.read(&mut load) })?;
        if restoring.is_some() && self.with_levels(|levels| levels.are_wider(&load)) {
            // The walls fill what the file lacks, and then the file has the last word.
            self.complete_levels(load.channel(), &self.plan)?;
            // SAFETY: as in a save.
            self.with_levels(|levels| unsafe { levels.read(&mut load) })?;
        }
        let mut times = std::mem::take(&mut self.times);
        self.with_levels(|levels| {
            for (delay, element, time) in levels.times(&load) {
                times[(self.newest + delay) % self.levels() * self.batch + element] = time;
            }
        });
        self.times = times;
        self.complete_levels(load.channel(), restoring.as_ref().unwrap_or(&self.plan))?;
        (0..self.levels()).try_for_each(|delay| self.wait(delay))
    }

    /// Collective. Exchanges the borders of all levels.
    fn complete_levels(&self, channel: &Channel, plan: &KeptPlan) -> Result<()> {
        let (call, mut outcome) = ((Call::forward("load", Waiting::AtOnce), Signature::default()), Ok(()));
        for delay in 0..self.levels() {
            let level = outcome.clone().and(self.slot(delay)).map(|slot| self.start(slot).cast_const());
            let exchange = level.map(|level| (plan, self.geometry.element, [level; 2]));
            // SAFETY: the plan was made for a level.
            let exchanged = unsafe { channel.take_part(call, exchange, plan.ranks()) };
            outcome = channel.context().agreement().unless_timed_out(exchanged)?;
        }
        channel
            .context()
            .agree(LOADING, |_| outcome.map_err(|error| error.about("the levels lack their borders")))
    }

    /// The plan that completes a level whose ghosts beyond walls have come from the file.
    fn restoring_plan(&self) -> Result<KeptPlan> {
        let mut layout = self.geometry.layout.clone();
        layout.lines.iter_mut().for_each(|line| line.walls = Default::default());
        layout.plan(self.geometry.halo_pattern(None)).map(KeptPlan::new)
    }
}
