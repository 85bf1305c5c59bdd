//! An object's name and statistics, and its share of the process's table and trace.

use crate::diagnosis::{table, trace, Statistics};
use crate::settings::Settings;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

pub struct Ledger {
    kind: &'static str,
    name: Option<String>,
    pub counts: Statistics,
    /// With timing, the seconds spent waiting for each rank.
    awaited: BTreeMap<usize, f64>,
    /// Its statistics have yet to be added to the process's table.
    owes_row: bool,
}

impl Ledger {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, name: None, counts: Statistics::default(), awaited: BTreeMap::new(), owes_row: false }
    }

    /// A very long name loses its middle, so that a line of the trace still fits one write to a pipe.
    pub fn set_name(&mut self, name: &str) {
        const KEPT: usize = 100;
        let place = |character: Option<(usize, char)>| character.map(|(place, _)| place);
        self.name = Some(
            match place(name.char_indices().nth(KEPT)).zip(place(name.char_indices().nth_back(KEPT - 1))) {
                Some((head, tail)) if head < tail => format!("{}…{}", &name[..head], &name[tail..]),
                _ => name.to_owned(),
            },
        );
    }

    /// The object as messages call it. The name is escaped, so that it stays one line of text.
    pub fn title(&self) -> String {
        self.name.as_ref().map_or_else(|| self.kind.to_owned(), |name| format!("{} {name:?}", self.kind))
    }

    pub fn statistics(&self, staging_bytes: usize) -> Statistics {
        Statistics {
            staging_bytes: staging_bytes as u64,
            most_awaited: table::most_awaited(&self.awaited),
            ..self.counts
        }
    }

    /// Accounts for a begin, or for a test or wait, of exchange `number`.
    #[cold]
    pub fn spent(&mut self, action: &str, number: u64, start: Instant, settings: &Settings) {
        let took = start.elapsed();
        *if action == "begin" { &mut self.counts.pack_seconds } else { &mut self.counts.wait_seconds } +=
            took.as_secs_f64();
        self.owes_row = settings.statistics;
        if settings.trace.is_some() && action != "test" {
            trace::record(action, &self.title(), number + 1, took);
        }
    }

    pub fn blame(&mut self, rank: usize, time: Duration) {
        *self.awaited.entry(rank).or_default() += time.as_secs_f64();
    }

    /// Leaves it out of the process's table, and returns its kind.
    pub fn dismiss(&mut self) -> &'static str {
        self.owes_row = false;
        self.kind
    }

    pub fn add_row(&mut self) {
        if std::mem::take(&mut self.owes_row) {
            table::add(self.title(), &self.counts, &self.awaited);
        }
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        self.add_row();
    }
}
