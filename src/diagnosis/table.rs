//! The statistics of all objects, printed when the process ends. Objects with one name share a row.

use super::Statistics;
use super::{is_child, lock, process};
use crate::error::warn;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Mutex;

#[derive(Default)]
struct Row {
    objects: u64,
    counts: [u64; 5],
    seconds: [f64; 2],
    awaited: BTreeMap<usize, f64>,
}

static ROWS: Mutex<BTreeMap<String, Row>> = Mutex::new(BTreeMap::new());

/// `awaited` has the seconds spent waiting for each rank.
pub fn add(title: String, counts: &Statistics, awaited: &BTreeMap<usize, f64>) {
    if is_child() {
        return;
    }
    let mut rows = lock(&ROWS);
    let row = rows.entry(title).or_default();
    row.objects += 1;
    let more =
        [counts.exchanges, counts.bytes_self, counts.bytes_mailbox, counts.bytes_direct, counts.bytes_mpi];
    row.counts = std::array::from_fn(|at| row.counts[at] + more[at]);
    row.seconds = [row.seconds[0] + counts.pack_seconds, row.seconds[1] + counts.wait_seconds];
    awaited.iter().for_each(|(&rank, seconds)| *row.awaited.entry(rank).or_default() += seconds);
}

pub fn most_awaited(awaited: &BTreeMap<usize, f64>) -> Option<usize> {
    awaited.iter().max_by(|one, other| one.1.total_cmp(other.1)).map(|(&rank, _)| rank)
}

pub(super) fn print() {
    let rows = std::mem::take(&mut *lock(&ROWS));
    let Some(width) = rows.keys().map(|title| title.chars().count()).max() else { return };
    let mut text = format!("statistics of process {}\n{:width$}", process(), "");
    for heading in [
        "objects",
        "exchanges",
        "bytes self",
        "bytes mailbox",
        "bytes direct",
        "bytes MPI",
        "packing s",
        "waiting s",
    ] {
        let _ = write!(text, " {heading:>13}");
    }
    text += "  most awaited";
    for (title, row) in rows {
        let _ = write!(text, "\n{title:width$} {:>13}", row.objects);
        row.counts.iter().for_each(|count| text += &format!(" {count:>13}"));
        row.seconds.iter().for_each(|seconds| text += &format!(" {seconds:>13.6}"));
        text += &most_awaited(&row.awaited).map_or("  -".to_owned(), |rank| format!("  rank {rank}"));
    }
    warn(text);
}
