//! Choosing the ghosts.
//!
//! Along each axis there is one set of particles for each tile and shift that they reach. A neighbour's ghosts of one
//! shift are the intersection of three sets, and so already in order. The neighbour is told the sets, numbered among the
//! particles that it gets, and makes the images itself.

use super::exchange::Operation;
use super::partners::Partners;
use super::{check_count, misplaced, resize, Particles, Sets, Space, WHAT};
use crate::element::Element;
use crate::error::{ensure, Result};
use crate::exchange::{Call, Channel, Notes, Terms, Topic, Waiting, MAX_PAYLOAD};
use crate::kernels::bits;
use crate::kernels::coordinates::Coordinates;
use crate::kernels::search::BLOCK;
use crate::plan::images::Images;
use crate::plan::region::{Interval, Reach};
use crate::plan::Selection;
use crate::size;
use std::ops::Range;

/// The most that a cutoff may give one particle on one tile.
const MOST_IMAGES: f64 = 32768.0;

const WORD: usize = size_of::<u64>();

/// A letter has these words first: the number of particles, and of sets along each axis. Each set follows as its shift
/// and its bits.
const HEAD: usize = 4;

#[derive(Default)]
pub struct Ghosts {
    pub partners: Partners,
    /// While they are planned: the rank's own particles, and its ghosts.
    pub planned: Option<[usize; 2]>,
    /// For each axis, with the number of each one's test.
    reaches: [Vec<Reach>; 3],
    tests: [Vec<usize>; 3],
    /// Each rank that is reached, with its reaches along each axis.
    neighbors: Vec<(usize, [Range<usize>; 3])>,
    /// For each axis, the particles that one neighbour gets; and then for all.
    unions: Vec<u64>,
    /// The letters that leave and arrive, end to end, and the ranks and places of those.
    letters: [Vec<u64>; 2],
    senders: Vec<(usize, Range<usize>)>,
    /// For letters that do not fit into a note.
    long: Partners,
}

/// Appends the images of every combination of the three axes' shifts and sets, the first axis slowest.
fn list_images<'a>(
    axes: [impl Iterator<Item = (i32, &'a [u64])> + Clone; 3],
    skips_unshifted: bool,
    sources: &mut Selection,
    shifts: &mut Vec<(usize, [i32; 3])>,
) -> Result<()> {
    let [first, second, third] = axes;
    for (x, y) in first.flat_map(|x| second.clone().map(move |y| (x, y))) {
        for z in third.clone().filter(|z| !skips_unshifted || [x.0, y.0, z.0] != [0; 3]) {
            sources.write_indexes(|indexes| bits::list([x.1, y.1, z.1], indexes))?;
            check_count(sources.len())?;
            if sources.len() > shifts.last().map_or(0, |last| last.0) {
                size::push(WHAT, shifts, (sources.len(), [x.0, y.0, z.0]))?;
            }
        }
    }
    Ok(())
}

impl Ghosts {
    pub fn forget(&mut self) {
        self.planned = None;
    }

    pub fn count(&self) -> usize {
        self.planned.map_or(0, |[_, ghosts]| ghosts)
    }

    pub fn ranks(&self) -> impl Iterator<Item = usize> + '_ {
        self.partners.plan.ranks()
    }

    /// Finds the tiles within the cutoff, and the tests that tell who goes there.
    fn look_around(&mut self, space: &Space, cutoff: f64, sets: &mut Sets) -> Result<()> {
        ensure!(
            (0.0..=f64::MAX).contains(&cutoff),
            Argument,
            "the cutoff is {cutoff:?}, expected a finite one of 0 or more"
        );
        let most: f64 = space.faces.iter().map(|faces| faces.most_images(cutoff)).product();
        ensure!(
            most <= MOST_IMAGES,
            Argument,
            "a cutoff of {cutoff:?} gives a particle up to {most:?} images, above the limit of {MOST_IMAGES}"
        );
        sets.start(space)?;
        for (axis, (reaches, tests)) in self.reaches.iter_mut().zip(&mut self.tests).enumerate() {
            reaches.clear();
            tests.clear();
            match space.faces.get(axis) {
                Some(faces) => faces.reaches(space.tile[axis], cutoff, reaches)?,
                None => size::push(WHAT, reaches, Reach { tile: 0, shift: 0, within: Interval::ALL })?,
            }
            for reach in &*reaches {
                // All particles pass the first test.
                size::push(WHAT, tests, if reach.within == Interval::ALL { 0 } else { sets.tests.len() })?;
                if reach.within != Interval::ALL {
                    size::push(WHAT, &mut sets.tests, (axis, reach.within))?;
                }
            }
        }
        let tiles = |axis: usize| {
            self.reaches[axis].chunk_by(|one, next| one.tile == next.tile).scan(0, |end, group| {
                *end += group.len();
                Some((group[0].tile, *end - group.len()..*end))
            })
        };
        self.neighbors.clear();
        for (x, y) in tiles(0).flat_map(|x| tiles(1).map(move |y| (x.clone(), y))) {
            for z in tiles(2) {
                size::push(
                    WHAT,
                    &mut self.neighbors,
                    (space.rank_at([x.0, y.0, z.0]), [x.1.clone(), y.1.clone(), z.1]),
                )?;
            }
        }
        self.neighbors.sort_unstable_by_key(|neighbor| neighbor.0);
        Ok(())
    }

    /// Lists what each neighbour gets, and writes to it.
    fn send_off(&mut self, own_rank: usize, sets: &Sets, notes: &mut Notes) -> Result<()> {
        let Self { partners, reaches, tests, neighbors, unions, letters: [letters, _], long, .. } = self;
        partners.clear().and(long.clear()).and(resize(unions, 4 * sets.words))?;
        letters.clear();
        for (rank, ranges) in neighbors.iter().filter(|_| sets.words > 0) {
            let axes = [0, 1, 2].map(|axis| {
                let (reaches, tests) = (&reaches[axis], &tests[axis]);
                ranges[axis].clone().map(move |at| (reaches[at].shift, sets.get(tests[at])))
            });
            if *rank == own_rank {
                let own = partners.entry(own_rank)?;
                let images = own.images.get_or_insert_default();
                list_images(axes, true, &mut own.send, &mut images.shifts)?;
                images.distinct = own.send.len();
                continue;
            }
            let (by_axis, sent) = unions.split_at_mut(3 * sets.words);
            sent.fill(!0);
            for (union, axis) in by_axis.chunks_mut(sets.words).zip(axes.clone()) {
                union.fill(0);
                axis.for_each(|(_, set)| union.iter_mut().zip(set).for_each(|(union, word)| *union |= word));
                sent.iter_mut().zip(union).for_each(|(sent, word)| *sent &= *word);
            }
            if sent.iter().all(|&word| word == 0) {
                continue;
            }
            let peer = partners.entry(*rank)?;
            peer.images.get_or_insert_default();
            peer.send.write_indexes(|indexes| bits::list([&*sent; 3], indexes))?;
            let (start, each) = (letters.len(), 1 + peer.send.len().div_ceil(BLOCK));
            resize(letters, start + HEAD + each * ranges.iter().map(Range::len).sum::<usize>())?;
            let (head, body) = letters[start..].split_at_mut(HEAD);
            head.copy_from_slice(
                &[peer.send.len(), ranges[0].len(), ranges[1].len(), ranges[2].len()]
                    .map(|count| count as u64),
            );
            for (place, (shift, set)) in body.chunks_mut(each).zip(axes.into_iter().flatten()) {
                place[0] = shift as u64;
                bits::narrow(set, sent, &mut place[1..]);
            }
            let letter = bytemuck::cast_slice::<_, u8>(&letters[start..]);
            if letter.len() <= MAX_PAYLOAD {
                notes.add(*rank, letter.len() / WORD, letter.len())?.copy_from_slice(letter);
            } else {
                notes.add_value(*rank, letter.len() / WORD)?;
                long.entry(*rank)?.send.push_run(start, letter.len() / WORD)?;
            }
        }
        Ok(())
    }

    /// Keeps the letters that have come as notes, and makes room for the others.
    fn expect(&mut self, notes: &Notes) -> Result<()> {
        notes.check_payloads()?;
        let letters = &mut self.letters[1];
        letters.clear();
        self.senders.clear();
        for note in notes.iter() {
            let start = letters.len();
            resize(letters, start + note.value)?;
            size::push(WHAT, &mut self.senders, (note.rank, start..letters.len()))?;
            match note.payload {
                [] => self.long.entry(note.rank)?.receive.push_run(start, note.value)?,
                payload => bytemuck::cast_slice_mut(&mut letters[start..]).copy_from_slice(payload),
            }
        }
        Ok(())
    }

    /// Returns the number of ghosts.
    fn take_in(&mut self, channel: &Channel, plan_number: usize) -> Result<usize> {
        if !self.long.plan.peers.is_empty() {
            let letters = (
                &self.long.plan,
                Element::of::<u64>(),
                self.letters.each_mut().map(|all| all.as_mut_ptr().cast_const().cast()),
            );
            let call =
                (Call::forward("planning", Waiting::AtOnce), Operation::Planning.signature(plan_number));
            // SAFETY: the plan was made for the two lists.
            unsafe { channel.take_part(call, Ok(letters), self.long.plan.ranks()) }?;
        }
        for (rank, place) in &self.senders {
            let (head, mut body) = self.letters[1][place.clone()].split_at(HEAD);
            let Images { sources, distinct, shifts, .. } =
                &mut **self.partners.entry(*rank)?.images.get_or_insert_default();
            *distinct = head[0] as usize;
            let each = 1 + distinct.div_ceil(BLOCK);
            let axes = [1, 2, 3].map(|axis| {
                let sets = body.split_off(..each * head[axis] as usize).unwrap_or_default();
                sets.chunks(each).map(|set| (set[0] as i32, &set[1..]))
            });
            list_images(axes, false, sources, shifts)?;
        }
        let (peers, mut ghosts) = (&mut self.partners.plan.edit().peers, 0);
        for (images, receive) in
            peers.iter_mut().filter_map(|peer| Some((peer.images.as_mut()?, &mut peer.receive)))
        {
            let count = images.shifts.last().map_or(0, |last| last.0);
            receive.push_run(ghosts, count)?;
            (images.first, ghosts) = (ghosts, ghosts + count);
        }
        Ok(ghosts)
    }
}

impl Particles {
    /// Collective. Chooses the images within `cutoff` of this rank's tile, and returns their number.
    ///
    /// # Safety
    /// There must be so many positions.
    pub(crate) unsafe fn choose_ghosts(
        &mut self,
        particles: Result<(Coordinates, usize)>,
        cutoff: f64,
    ) -> Result<usize> {
        self.ghosts.forget();
        let particles = self.check_positions(particles);
        let (count, cutoff) = (particles.as_ref().map_or(0, |particles| particles.1), cutoff + 0.0);
        let details = |terms: &mut Terms| terms.same("the cutoff", format_args!("{cutoff:?}"));
        let terms = [self.identity(), ("the bits of the cutoff", cutoff.to_bits() as usize)];
        let topic = Topic { terms: &terms, details: Some(&details), ..Topic::new("planning the ghosts") };
        let Self { channel, space, sets, ghosts, plan_number, .. } = self;
        let write = |ghosts: &mut Ghosts, notes: &mut Notes| {
            let (positions, _) = particles?;
            ghosts.look_around(space, cutoff, sets).and_then(|()| sets.search(&positions, count))?;
            let strays = sets.outside(0..positions.count, count)?.iter().map(|&index| index as usize);
            for (index, axis) in strays.flat_map(|index| (0..positions.count).map(move |axis| (index, axis)))
            {
                let (x, faces) = (positions.get(index, axis), &space.faces[axis].at[space.tile[axis]..]);
                if !space.own(axis).holds(x) {
                    return Err(misplaced(
                        index,
                        axis,
                        x,
                        format_args!(
                            "outside the rank's tile [{:?}, {:?}); migrate first",
                            faces[0], faces[1]
                        ),
                    ));
                }
            }
            ghosts.send_off(channel.context().rank(), sets, notes)
        };
        let read = |ghosts: &mut Ghosts, notes: Result<&Notes>| {
            let expected = notes.clone().and_then(|notes| ghosts.expect(notes));
            expected.inspect_err(|error| ghosts.partners.desert(channel, notes.ok(), error))
        };
        let found = channel.context().discover(topic, ghosts, write, read).flatten().and_then(|()| {
            let found = ghosts
                .take_in(channel, *plan_number)
                .and_then(|found| check_count(count + found).map(|()| found));
            found.inspect_err(|error| {
                channel.introduce(ghosts.senders.iter().map(|sender| sender.0));
                ghosts.partners.desert(channel, None, error);
            })
        });
        let found = found.inspect_err(|_| self.forget_plans())?;
        (self.plan_number, self.owned, self.ghosts.planned) =
            (self.plan_number + 1, count, Some([count, found]));
        Ok(found)
    }
}
