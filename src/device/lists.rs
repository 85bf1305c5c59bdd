//! Writes jobs as lists of elements, for the two kernels that every memory space has.

use super::table::append;
use super::{Combination, CombineKernel, MemorySpace, MoveKernel};
use crate::element::{Element, Op, Scalar};
use crate::error::Result;
use crate::plan::jobs::{Effect, End, Job, JOBS, PACKED};
use crate::size;
use std::ops::Range;

/// What a launch does. They run in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Move,
    Negate,
    SumAfresh,
    Combine,
}

/// The share of a job that one launch takes.
struct Share<'a> {
    action: Action,
    job: &'a Job,
    to: &'a End,
    terms: &'a [End],
}

impl Share<'_> {
    fn arrays(&self) -> [u32; 2] {
        [self.terms.first().map_or(PACKED, |term| term.array), self.to.array]
    }

    /// Shares with the same one have a launch in common.
    fn key(&self) -> (Action, [u32; 2], i32) {
        let scalar = if self.action == Action::Move { Scalar::Byte } else { self.job.element.scalar() };
        (self.action, self.arrays(), scalar.code())
    }

    fn lengths(&self) -> impl Iterator<Item = usize> + '_ {
        self.terms.iter().chain([self.to]).flat_map(End::lengths).chain([self.job.run])
    }

    /// The index of each element of `unit` bytes at one `end`.
    fn indexes<'a>(&'a self, end: &'a End, unit: usize) -> impl Iterator<Item = usize> + 'a {
        (0..self.job.rows()).flat_map(move |row| {
            let first = self.job.row(end, row) / unit;
            first..first + self.job.run / unit
        })
    }
}

fn add_shares<'a>(job: &'a Job, shares: &mut Vec<Share<'a>>) -> Result<()> {
    let (to, mut terms) = (&job.ends[0], &job.ends[1..]);
    let mut add = |action, to, terms| size::push(JOBS, shares, Share { action, job, to, terms });
    let is_afresh = job.effect == Effect::Restart(Op::Sum) && terms[0].array == PACKED;
    if !is_afresh && !matches!(job.effect, Effect::Combine(_)) {
        add(Action::Move, to, &terms[..1])?;
        if terms[0].negates {
            add(Action::Negate, to, &[])?;
        }
        terms = &terms[1..];
    }
    // What is combined lies in the packed buffer, where nothing else needs it.
    terms.iter().filter(|term| term.negates).try_for_each(|term| add(Action::Negate, term, &[]))?;
    match terms.is_empty() {
        true => Ok(()),
        false => add(if is_afresh { Action::SumAfresh } else { Action::Combine }, to, terms),
    }
}

/// One launch. Its lists are ranges of the program's words.
pub struct Lists {
    combination: Option<Combination>,
    element: Element,
    /// Those that are read and written. Where no list is needed, the elements follow so many bytes.
    arrays: [(u32, usize); 2],
    lists: [Range<usize>; 2],
    starts: Range<usize>,
    count: usize,
}

impl Lists {
    pub fn write(jobs: &[Job], words: &mut Vec<i64>) -> Result<Vec<Self>> {
        let mut shares = Vec::new();
        jobs.iter().try_for_each(|job| add_shares(job, &mut shares))?;
        let in_buffer =
            |share: &Share| share.job.ends.iter().find(|end| end.array == PACKED).map(|end| end.start);
        shares.sort_unstable_by_key(|share| (share.key(), in_buffer(share)));
        let launches = shares.chunk_by(|one, other| one.key() == other.key());
        size::try_collect(JOBS, launches.map(|shares| Self::of(shares, words)))
    }

    fn of(shares: &[Share], words: &mut Vec<i64>) -> Result<Self> {
        let Share { action, job, .. } = shares[0];
        let unit =
            shares.iter().flat_map(|share| share.lengths()).fold(job.element.size(), size::common_divisor);
        let (scalar, combination) = match (action, job.effect) {
            (Action::Move, _) => (Scalar::Byte, None),
            (Action::SumAfresh, _) => (job.element.scalar(), Some(Combination::SumOfValues)),
            (Action::Combine, Effect::Combine(op) | Effect::Restart(op)) => {
                (job.element.scalar(), Some(Combination::With(op)))
            }
            _ => (job.element.scalar(), Some(Combination::Negate)),
        };
        let element = Element::new(scalar.real(), unit / scalar.real().size())?;
        let mut arrays = shares[0].arrays().map(|array| (array, 0));
        let mut close = |words: &mut Vec<i64>, first: usize, end: usize| {
            if action == Action::Move && words[first..].windows(2).all(|pair| pair[0] + 1 == pair[1]) {
                arrays[end].1 = words[first] as usize * unit;
                words.truncate(first);
            }
            first..words.len()
        };

        let first = words.len();
        append(words, shares.iter().flat_map(|share| share.indexes(share.to, unit)))?;
        let count = words.len() - first;
        let targets = close(words, first, 1);
        let first = words.len();
        for share in shares {
            let mut terms = size::collect(JOBS, share.terms.iter().map(|term| share.indexes(term, unit)))?;
            // Each target's values follow one another.
            for _ in 0..share.job.rows() * share.job.run / unit {
                append(words, terms.iter_mut().flat_map(Iterator::next))?;
            }
        }
        let (sources, first) = (close(words, first, 0), words.len());
        if action > Action::Negate {
            let values =
                shares.iter().flat_map(|share| share.indexes(share.to, unit).map(|_| share.terms.len()));
            append(
                words,
                values.chain([0]).scan(0, |start, more| Some(std::mem::replace(start, *start + more))),
            )?;
        }
        Ok(Self {
            combination,
            element,
            arrays,
            lists: [sources, targets],
            starts: first..words.len(),
            count,
        })
    }

    /// # Safety
    /// The program's `words` and every `array` must lie in the space, and hold what the jobs name.
    pub unsafe fn launch(
        &self,
        space: &dyn MemorySpace,
        words: *const i64,
        array: impl Fn(u32) -> *mut u8,
    ) -> Result<()> {
        let list = |range: &Range<usize>| {
            if range.is_empty() {
                std::ptr::null()
            } else {
                words.wrapping_add(range.start)
            }
        };
        let [from, to] = self.arrays.map(|(number, offset)| array(number).wrapping_add(offset));
        let ([sources, targets], &Self { count, element, .. }) = (self.lists.each_ref().map(list), self);
        match self.combination {
            None => space.launch_move(MoveKernel {
                count,
                size: element.size(),
                from,
                from_indexes: sources,
                to,
                to_indexes: targets,
            }),
            Some(combination) => {
                let starts = list(&self.starts);
                space.launch_combine(CombineKernel {
                    count,
                    element,
                    combination,
                    from,
                    starts,
                    positions: sources,
                    to,
                    targets,
                })
            }
        }
    }
}
