//! Writes jobs as the table of a [`BoxesKernel`](super::BoxesKernel). `include/halox/boxes.hpp` describes and reads it.
//! Programs compile that header, so the format cannot change.

use crate::element::Op;
use crate::error::Result;
use crate::plan::jobs::{Effect, End, Job, JOBS};
use crate::size;

const TEAM: usize = 32;
const CHUNK: usize = 128;
const WIDEST_WORD: usize = 16;

/// One launch.
pub struct Table {
    /// Where it starts among the program's words.
    pub start: usize,
    pub count: usize,
    pub threads: usize,
}

impl Table {
    pub fn write(jobs: &[Job], words: &mut Vec<i64>) -> Result<Self> {
        let (start, mut chunks) = (words.len(), 0);
        append(words, std::iter::repeat_n(0, 2 * jobs.len()))?;
        for (at, job) in jobs.iter().enumerate() {
            (words[start + 2 * at], words[start + 2 * at + 1]) =
                (chunks as i64, (words.len() - start) as i64);
            chunks += write_record(job, words, start)?.div_ceil(CHUNK);
        }
        Ok(Self { start, count: jobs.len(), threads: chunks * TEAM })
    }
}

pub fn append(words: &mut Vec<i64>, more: impl IntoIterator<Item = usize>) -> Result<()> {
    more.into_iter().try_for_each(|word| size::push(JOBS, words, word as i64))
}

/// Returns the job's number of words.
fn write_record(job: &Job, words: &mut Vec<i64>, table: usize) -> Result<usize> {
    let (op, replaces) = match job.effect {
        Effect::Combine(op) => (op, false),
        Effect::Restart(op) => (op, true),
        _ => (Op::Sum, true),
    };
    let (is_copy, real) =
        (replaces && job.ends.len() == 2 && !job.ends[1].negates, job.element.scalar().real());
    let word = match is_copy {
        true => {
            1 << job
                .ends
                .iter()
                .flat_map(End::lengths)
                .fold(WIDEST_WORD | job.run, |bits, length| bits | length)
                .trailing_zeros()
        }
        false => real.size(),
    };
    // The run is the innermost loop. Each loop but the outermost costs a division.
    let run = (job.run > word || job.counts.is_empty()).then_some(job.run / word);
    let (total, loops) = (job.run / word * job.rows(), run.iter().len() + job.counts.len());
    let (r#type, op) =
        (if is_copy { 0 } else { real.code() as usize }, super::Combination::With(op).code() as usize);
    append(words, [word, total, loops, r#type, op, replaces.into(), job.ends.len() - 1])?;
    append(words, run.into_iter().chain(job.counts.clone()))?;
    let mut next_list = words.len() + job.ends.len() * (4 + loops) - table;
    for end in &job.ends {
        append(
            words,
            [
                end.array as usize,
                end.start,
                if end.list.is_empty() { 0 } else { next_list },
                end.negates.into(),
            ],
        )?;
        append(
            words,
            run.map(|_| word).into_iter().chain(end.strides.iter().map(|&stride| stride as usize)),
        )?;
        next_list += end.list.len();
    }
    append(words, job.ends.iter().flat_map(|end| end.list.iter().copied())).map(|()| total)
}
