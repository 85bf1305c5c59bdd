//! Turns jobs that must run in order into ones that may run at once.
//!
//! They are cut into runs, and those at each other's ends. Each piece gets the list of all that reaches it. Pieces that
//! repeat at even steps are then folded into boxes again, so that the result follows the number of boxes.

use super::{Effect, End, Job, Loops, Spot, BOX_COST, JOBS};
use crate::error::Result;
use crate::size;
use rustc_hash::FxHashMap;

/// One run of a job.
#[derive(Clone, Copy)]
struct Piece {
    to: Spot,
    from: Spot,
    len: usize,
    /// The job, and the one that it reads from. Pieces with the same tend to make a box.
    kin: [u32; 2],
    negates: bool,
}

impl Piece {
    fn end(&self) -> Spot {
        (self.to.0, self.to.1 + self.len)
    }

    /// Where the byte comes from that goes to byte `at` of the target.
    fn source_of(&self, at: usize) -> Spot {
        (self.from.0, self.from.1 + (at - self.to.1))
    }
}

fn pieces(jobs: &[Job]) -> impl Iterator<Item = Piece> + '_ {
    jobs.iter().enumerate().flat_map(|(number, job)| {
        (0..job.rows()).map(move |row| {
            let [to, from] = [0, 1].map(|end| (job.ends[end].array, job.row(&job.ends[end], row)));
            Piece { to, from, len: job.run, kin: [number as u32, u32::MAX], negates: job.ends[1].negates }
        })
    })
}

/// Adds `piece`, reading from their sources whatever the sorted `origins` write.
fn redirect(mut piece: Piece, origins: &[Piece], all: &mut Vec<Piece>) -> Result<()> {
    while piece.len > 0 {
        let (array, at) = piece.from;
        let next = origins.get(origins.partition_point(|origin| origin.end() <= piece.from));
        let part = match next.filter(|origin| origin.to.0 == array) {
            Some(origin) if origin.to.1 <= at => Piece {
                from: origin.source_of(at),
                len: piece.len.min(origin.end().1 - at),
                kin: [piece.kin[0], origin.kin[0]],
                negates: piece.negates != origin.negates,
                ..piece
            },
            later => {
                Piece { len: later.map_or(piece.len, |origin| piece.len.min(origin.to.1 - at)), ..piece }
            }
        };
        size::push(JOBS, all, part)?;
        (piece.to.1, piece.from.1, piece.len) = (part.end().1, at + part.len, piece.len - part.len);
    }
    Ok(())
}

/// What pieces must have in common to be folded.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Kind {
    array: u32,
    len: usize,
    effect: Effect,
    /// Each term's array, kin, and whether it is negated.
    terms: Vec<(u32, [u32; 2], bool)>,
}

/// Pieces of one kind, in ascending order. Each has a start for its target and for every term.
struct Family {
    kind: Kind,
    starts: Vec<usize>,
}

impl Family {
    fn ends(&self) -> usize {
        self.kind.terms.len() + 1
    }

    fn len(&self) -> usize {
        self.starts.len() / self.ends()
    }

    fn start(&self, piece: usize, end: usize) -> usize {
        self.starts[piece * self.ends() + end]
    }

    fn step(&self, piece: usize, apart: usize, end: usize) -> isize {
        self.start(piece + apart, end).wrapping_sub(self.start(piece, end)) as isize
    }

    /// The loops of the largest box that starts with piece `first`.
    fn fold(&self, first: usize) -> Loops<usize> {
        let (mut counts, mut size) = (Loops::new(), 1);
        while !counts.is_full() {
            let is_even = |piece| {
                (0..self.ends()).all(|end| self.step(piece, size, end) == self.step(first, size, end))
            };
            let count = 1 + (first..self.len() - size).take_while(|&piece| is_even(piece)).count() / size;
            if count == 1 {
                break;
            }
            counts.push(count);
            size *= count;
        }
        counts
    }

    fn job(
        &self,
        writes: &[Job],
        counts: Loops<usize>,
        end: impl Fn(usize, u32) -> Result<End>,
    ) -> Result<Job> {
        let Kind { array, len, effect, ref terms } = self.kind;
        let all = [(array, false)].into_iter().chain(terms.iter().map(|term| (term.0, term.2))).enumerate();
        let ends = size::try_collect(
            JOBS,
            all.map(|(at, (array, negates))| Ok(End { negates, ..end(at, array)? })),
        )?;
        Ok(Job { element: writes[terms[0].1[0] as usize].element, effect, run: len, counts, ends })
    }

    /// Adds its boxes or, if those would be many and small, one job with lists.
    fn add_to(&self, jobs: &mut Vec<Job>, writes: &[Job]) -> Result<()> {
        let (before, mut first) = (jobs.len(), 0);
        while first < self.len() {
            if jobs.len() - before > BOX_COST.max(self.len() / BOX_COST) {
                jobs.truncate(before);
                let listed = self.job(writes, [self.len()].into_iter().collect(), |end, array| {
                    let list = size::collect(JOBS, (0..self.len()).map(|piece| self.start(piece, end)))?;
                    Ok(End { list, ..End::new((array, 0), [0]) })
                });
                return size::push(JOBS, jobs, listed?);
            }
            let counts = self.fold(first);
            let job = self.job(writes, counts.clone(), |end, array| {
                let strides =
                    (0..counts.len()).map(|at| self.step(first, counts[..at].iter().product(), end));
                Ok(End::new((array, self.start(first, end)), strides))
            })?;
            first += job.rows();
            size::push(JOBS, jobs, job)?;
        }
        Ok(())
    }
}

/// Finds what the `active` pieces, in order, make of the bytes from `at` on.
fn resolve(
    active: &[Piece],
    writes: &[Job],
    at: Spot,
    kind: &mut Kind,
    starts: &mut Vec<usize>,
) -> Result<()> {
    kind.terms.clear();
    starts.clear();
    size::reserve(JOBS, &mut kind.terms, active.len()).and(size::reserve(JOBS, starts, active.len() + 1))?;
    starts.push(at.1);
    for piece in active {
        let (effect, (array, start)) = (writes[piece.kin[0] as usize].effect, piece.source_of(at.1));
        kind.effect = match (effect, kind.terms.first_mut(), kind.effect) {
            (Effect::Negate, Some(only), _) => {
                only.2 = !only.2;
                continue;
            }
            (Effect::Negate, None, _) => {
                kind.terms.push((at.0, piece.kin, true));
                starts.push(at.1);
                kind.effect = Effect::Replace;
                continue;
            }
            (Effect::Replace, ..) => {
                kind.terms.clear();
                starts.truncate(1);
                effect
            }
            (_, None, _) => effect,
            (Effect::Combine(op), _, Effect::Replace) => Effect::Restart(op),
            (.., so_far) => so_far,
        };
        kind.terms.push((array, piece.kin, piece.negates));
        starts.push(start);
    }
    Ok(())
}

/// Jobs with the effect of running `writes` in order, after `origins`, whose own targets they leave alone.
/// All have one term. The writes that combine do so by one operation, and none is negated afterwards.
pub fn compose(writes: &[Job], origins: &[Job]) -> Result<Vec<Job>> {
    let (mut origins, mut all) = (size::collect(JOBS, pieces(origins))?, Vec::new());
    origins.sort_unstable_by_key(|origin| origin.to);
    pieces(writes).try_for_each(|piece| redirect(piece, &origins, &mut all))?;
    // Within a job, the order is that of its message.
    let order = |piece: &Piece, at: Spot| (piece.kin[0], piece.source_of(at.1));
    all.sort_unstable_by_key(|piece| piece.to);

    let (mut families, mut known) = (Vec::<Family>::new(), FxHashMap::<Kind, usize>::default());
    let mut kind = Kind { array: 0, len: 0, effect: Effect::Replace, terms: Vec::new() };
    let (mut waiting, mut active, mut starts, mut at) = (&all[..], Vec::<Piece>::new(), Vec::new(), (0, 0));
    while let Some(first) = active.first().or(waiting.first()) {
        at = at.max(first.to);
        while let Some((&piece, rest)) = waiting.split_first().filter(|(piece, _)| piece.to == at) {
            size::push(JOBS, &mut active, piece)?;
            waiting = rest;
        }
        active.sort_unstable_by_key(|piece| order(piece, at));
        let end = active
            .iter()
            .map(Piece::end)
            .chain(waiting.first().map(|next| next.to))
            .fold((u32::MAX, 0), Spot::min);
        (kind.array, kind.len) = (at.0, end.1 - at.1);
        resolve(&active, writes, at, &mut kind, &mut starts)?;
        if !known.contains_key(&kind) {
            known.try_reserve(1).map_err(|_| size::out_of_memory(JOBS, size_of_val(&families[..])))?;
            known.insert(kind.clone(), families.len());
            size::push(JOBS, &mut families, Family { kind: kind.clone(), starts: Vec::new() })?;
        }
        let family = &mut families[known[&kind]];
        size::reserve(JOBS, &mut family.starts, starts.len())?;
        family.starts.extend(&starts);
        active.retain(|piece| piece.end() > end);
        at = end;
    }
    let mut jobs = Vec::new();
    families.iter().try_for_each(|family| family.add_to(&mut jobs, writes)).map(|()| jobs)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::element::{Element, Op};
    use crate::plan::{Block, Dim};

    /// Arrays of bytes, with an operation that shows the order of its terms.
    fn run(jobs: &[Job], arrays: &mut [Vec<u8>; 2]) {
        for (job, row, byte) in jobs
            .iter()
            .flat_map(|job| (0..job.rows() * job.run).map(move |at| (job, at / job.run, at % job.run)))
        {
            let read = |end: &End| arrays[end.array as usize][job.row(end, row) + byte];
            let mut terms = job.ends[1..].iter().map(|end| if end.negates { !read(end) } else { read(end) });
            let first = match job.effect {
                Effect::Combine(_) => read(&job.ends[0]),
                Effect::Negate => !read(&job.ends[0]),
                _ => terms.next().unwrap(),
            };
            let rest = terms.filter(|_| job.effect != Effect::Negate);
            arrays[1][job.row(&job.ends[0], row) + byte] =
                rest.fold(first, |sum, term| sum.wrapping_mul(3).wrapping_add(term));
        }
    }

    fn face(corner: usize, [width, height]: [usize; 2], row: usize, message: usize, effect: Effect) -> Job {
        let loops = [
            Dim { count: width, from: 1, to: 1 },
            Dim { count: height, from: width as isize, to: row as isize },
        ];
        let job =
            Job::of_block(&Block::new(message, corner, loops), (Element::of::<u8>(), 1), [(0, 0), (1, 0)]);
        Job { effect, ..job.unwrap() }
    }

    #[test]
    fn composed_jobs_have_the_same_effect_in_any_order() {
        for seed in 0..500 {
            let mut random = fastrand::Rng::with_seed(seed);
            let other = [Effect::Negate, Effect::Combine(Op::Sum)][seed as usize % 2];
            let writes: Vec<_> = (0..random.usize(0..6))
                .map(|at| {
                    let (shape, effect) = (
                        [random.usize(1..14), random.usize(1..40)],
                        [Effect::Replace, other, other][random.usize(0..3)],
                    );
                    let mut job = face(random.usize(0..100), shape, 10, 600 * at, effect);
                    job.ends[1].negates = random.bool();
                    job
                })
                .collect();
            let mut expected = [(); 2].map(|()| (0..4000).map(|_| random.u8(..)).collect::<Vec<_>>());
            let (mut actual, mut composed) = (expected.clone(), compose(&writes, &[]).unwrap());
            random.shuffle(&mut composed);
            run(&writes, &mut expected);
            run(&composed, &mut actual);
            assert!(actual == expected, "seed {seed}");
        }
    }

    #[test]
    fn the_result_follows_the_boxes_and_not_their_size() {
        let count = |n: usize| {
            let sum = Effect::Combine(Op::Sum);
            let faces = [(0, [n, 3]), (0, [2, n]), (n - 2, [2, n]), (n * (n - 3), [n, 3])];
            let writes: Vec<_> = (0..)
                .zip(faces)
                .map(|(at, (corner, shape))| face(corner, shape, n, 3 * n * at, sum))
                .collect();
            let composed = compose(&writes, &[]).unwrap();
            assert!(composed.iter().all(|job| job.ends[0].list.is_empty()));
            composed.len()
        };
        assert_eq!([count(20), count(2000)], [8, 8]);
    }
}
