//! Finding each particle's owner, and moving it there in place.

use super::partners::Partners;
use super::{check_count, misplaced, Particles, Sets, Space, WHAT};
use crate::error::Result;
use crate::exchange::{Notes, Topic};
use crate::kernels::coordinates::Coordinates;
use crate::size;
use arrayvec::ArrayVec;

#[derive(Default)]
pub struct Migration {
    pub partners: Partners,
    /// While it is planned: the rank's particles before and after it, and whether they were floats.
    pub planned: Option<([usize; 2], bool)>,
    pub dropped: usize,
    /// The coordinates that wrapping changes: each a particle, an axis and the new value.
    pub wraps: Vec<(u32, u8, f64)>,
    /// Ascending.
    holes: Vec<u32>,
    /// Each is a rank in the high half, and a particle.
    leavers: Vec<u64>,
}

impl Migration {
    pub fn forget(&mut self) {
        self.planned = None;
    }

    pub fn room(&self) -> Option<usize> {
        self.planned.map(|([before, after], _)| before.max(after))
    }

    pub fn ranks(&self) -> impl Iterator<Item = usize> + '_ {
        self.partners.plan.ranks()
    }

    /// Only the particles that are outside the tile along one of these `axes` get here.
    #[inline]
    unsafe fn place(
        &mut self,
        (space, axes): (&Space, &[usize]),
        (positions, index): (&Coordinates, usize),
        may_drop: bool,
    ) -> Result<()> {
        let (mut tile, mut is_dropped) = (space.tile, false);
        for &axis in axes {
            let (faces, x) = (&space.faces[axis], positions.get(index, axis));
            if space.own(axis).holds(x) {
                continue;
            }
            match Some(x).filter(|x| x.is_finite()).map(|x| faces.wrap(x, positions.is_single)) {
                Some(Some(wrapped)) => {
                    tile[axis] = faces.owner(wrapped);
                    if wrapped != x {
                        size::push(WHAT, &mut self.wraps, (index as u32, axis as u8, wrapped))?;
                    }
                }
                Some(None) if may_drop => is_dropped = true,
                _ => {
                    return Err(misplaced(
                        index,
                        axis,
                        x,
                        format_args!("beyond the walls of {:?}", faces.ends()),
                    ))
                }
            }
        }
        if is_dropped {
            self.dropped += 1;
        } else if tile != space.tile {
            size::push(WHAT, &mut self.leavers, (space.rank_at(tile) as u64) << 32 | index as u64)?;
        } else {
            return Ok(());
        }
        size::push(WHAT, &mut self.holes, index as u32)
    }

    unsafe fn send_off(
        &mut self,
        (space, sets): (&Space, &mut Sets),
        (positions, count): (Coordinates, usize),
        may_drop: bool,
        notes: &mut Notes,
    ) -> Result<()> {
        self.wraps.clear();
        self.holes.clear();
        self.leavers.clear();
        self.dropped = 0;
        sets.start(space).and_then(|()| sets.search(&positions, count))?;
        let only_wraps = |axis: &usize| space.faces[*axis].periodic && space.faces[*axis].tiles() == 1;
        for axis in (0..positions.count).filter(only_wraps) {
            let (strays, faces) = (sets.outside([axis].into_iter(), count)?, &space.faces[axis]);
            size::reserve(WHAT, &mut self.wraps, strays.len())?;
            for &index in strays {
                let x = positions.get(index as usize, axis);
                let wrapped = x.is_finite().then(|| faces.wrap_round(x, positions.is_single));
                self.wraps.push((
                    index,
                    axis as u8,
                    wrapped.ok_or_else(|| misplaced(index as usize, axis, x, ""))?,
                ));
            }
        }
        let others: ArrayVec<_, 3> = (0..positions.count).filter(|axis| !only_wraps(axis)).collect();
        for &index in sets.outside(others.iter().copied(), count)? {
            self.place((space, &others), (&positions, index as usize), may_drop)?;
        }
        self.leavers.sort_unstable();
        self.partners.clear()?;
        for group in self.leavers.chunk_by(|one, next| one >> 32 == next >> 32) {
            let rank = (group[0] >> 32) as usize;
            self.partners.entry(rank)?.send.write_indexes(|indexes| {
                size::reserve(WHAT, indexes, group.len())
                    .map(|()| indexes.extend(group.iter().map(|&leaver| leaver as u32)))
            })?;
            notes.add_value(rank, group.len())?;
        }
        Ok(())
    }

    /// Arrivals fill the holes and then follow at the end. Each hole that is left takes the last particle.
    /// Returns how many the rank then has.
    fn take_in(&mut self, (own_rank, count): (usize, usize), notes: &Notes) -> Result<usize> {
        let arrivals: usize = notes.values().map(|note| note.1).sum();
        let owned = count - self.holes.len() + arrivals;
        check_count(owned)?;
        let mut places = self.holes.iter().copied().chain(count as u32..);
        for (rank, arriving) in notes.values() {
            self.partners.entry(rank)?.receive.write_indexes(|indexes| {
                size::reserve(WHAT, indexes, arriving)
                    .map(|()| indexes.extend(places.by_ref().take(arriving)))
            })?;
        }
        let left = self.holes.get(arrivals..).unwrap_or_default();
        let (filled, mut beyond) = left.split_at(left.partition_point(|&hole| (hole as usize) < owned));
        if !filled.is_empty() {
            let own = self.partners.entry(own_rank)?;
            let is_particle = |index: &u32| beyond.last() != Some(index) || beyond.split_off_last().is_none();
            for (&hole, last) in filled.iter().zip((0..count as u32).rev().filter(is_particle)) {
                own.send.push_index(last).and(own.receive.push_index(hole))?;
            }
        }
        Ok(owned)
    }
}

impl Particles {
    /// Collective. Finds the owner of each of so many particles, and returns how many the rank will have.
    ///
    /// # Safety
    /// There must be so many positions.
    pub(crate) unsafe fn plan_migration(&mut self, particles: Result<(Coordinates, usize)>) -> Result<usize> {
        self.cancel_migration();
        let particles = self.check_positions(particles);
        let (count, is_single) =
            particles.as_ref().map_or((0, false), |(positions, count)| (*count, positions.is_single));
        let topic = Topic { terms: &[self.identity()], ..Topic::new("planning a migration") };
        let Self { channel, space, sets, migration, may_drop, .. } = self;
        let write = |migration: &mut Migration, notes: &mut Notes| {
            migration.send_off((space, sets), particles?, *may_drop, notes)
        };
        let read = |migration: &mut Migration, notes: Result<&Notes>| {
            let owned =
                notes.clone().and_then(|notes| migration.take_in((channel.context().rank(), count), notes));
            owned.inspect_err(|error| migration.partners.desert(channel, notes.ok(), error))
        };
        let owned = channel.context().discover(topic, migration, write, read).flatten();
        self.owned = owned.inspect_err(|_| self.forget_plans())?;
        self.plan_number += 1;
        self.migration.planned = Some(([count, self.owned], is_single));
        Ok(self.owned)
    }
}
