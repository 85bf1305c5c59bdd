//! The notes of one round of discovery.

use crate::error::{Error, Result};
use crate::reuse::Demand;
use crate::size;
use std::ops::Range;

/// The longest note, as it travels between nodes: a value, and then its payload.
pub(super) const MAX_NOTE: usize = 32 << 10;
const VALUE: usize = size_of::<u64>();

pub const MAX_PAYLOAD: usize = MAX_NOTE - VALUE;

/// There is always room for so many, so that a rank short of memory still learns who writes to it.
const USUAL_NOTES: usize = 64;

const WHAT: &str = "the notes that find senders";

/// A number, with some bytes, to or from one rank.
pub struct Note<'a> {
    pub rank: usize,
    pub value: usize,
    pub payload: &'a [u8],
}

#[derive(Default)]
pub struct Notes {
    /// The notes end to end, and then spare room.
    bytes: Vec<u8>,
    used: usize,
    entries: Vec<(usize, usize, Range<usize>)>,
    demand: Demand,
    /// Why a payload has been dropped on arrival, and why a whole note has.
    pub(super) lost_payload: Option<Error>,
    pub(super) lost_note: Option<Error>,
}

impl Notes {
    #[inline]
    fn grow_to(&mut self, len: usize) -> Result<()> {
        if len > self.bytes.len() {
            let more = len - self.bytes.len();
            size::reserve(WHAT, &mut self.bytes, more)?;
            self.bytes.resize(len, 0);
        }
        Ok(())
    }

    /// A note for another rank, with room for `len` bytes. Ranks must be added in ascending order.
    #[inline]
    pub fn add(&mut self, rank: usize, value: usize, len: usize) -> Result<&mut [u8]> {
        let (start, end) = (self.used, self.used + VALUE + len);
        self.grow_to(end)?;
        size::push(WHAT, &mut self.entries, (rank, value, start + VALUE..end))?;
        self.used = end;
        self.bytes[start..][..VALUE].copy_from_slice(&value.to_ne_bytes());
        Ok(&mut self.bytes[start + VALUE..end])
    }

    /// One that is just a number.
    #[inline]
    pub fn add_value(&mut self, rank: usize, value: usize) -> Result<()> {
        self.add(rank, value, 0).map(drop)
    }

    /// In ascending order of rank.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Note<'_>> + Clone {
        self.entries.iter().map(|(rank, value, range)| Note {
            rank: *rank,
            value: *value,
            payload: &self.bytes[range.clone()],
        })
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = (usize, usize)> + Clone + '_ {
        self.entries.iter().map(|(rank, value, _)| (*rank, *value))
    }

    /// Fails if there was no memory for some payload, which is then empty.
    pub fn check_payloads(&self) -> Result<()> {
        self.lost_payload.clone().map_or(Ok(()), Err)
    }

    /// That of the outgoing note for `rank`, or 0.
    #[inline]
    pub(super) fn payload_len(&self, rank: usize) -> usize {
        self.entries.binary_search_by_key(&rank, |entry| entry.0).map_or(0, |at| self.entries[at].2.len())
    }

    /// An outgoing note as it travels between nodes.
    pub(super) fn whole(&self, at: usize) -> &[u8] {
        let payload = &self.entries[at].2;
        &self.bytes[payload.start - VALUE..payload.end]
    }

    /// Empties the list. At the end of a period, it gives back memory that has not been needed.
    #[inline]
    pub(super) fn clear(&mut self, ends_period: bool) {
        self.demand.note(std::mem::take(&mut self.used) + MAX_NOTE);
        self.entries.clear();
        (self.lost_payload, self.lost_note) = (None, None);
        if ends_period {
            self.demand.end_period();
            if self.bytes.len() > self.demand.worth_keeping() {
                self.bytes = Vec::new();
            }
        }
    }

    /// From now on there is always room for one more note to arrive.
    #[inline]
    pub(super) fn expect(&mut self) -> Result<()> {
        size::reserve(WHAT, &mut self.entries, USUAL_NOTES).and_then(|()| self.grow_to(MAX_NOTE))
    }

    /// Where the next note arrives, if [`Self::expect`] has succeeded.
    #[inline]
    pub(super) fn room(&mut self) -> Option<&mut [u8]> {
        self.bytes.get_mut(self.used..self.used + MAX_NOTE)
    }

    /// Keeps the `len` bytes that have arrived there.
    #[inline]
    pub(super) fn keep(&mut self, rank: usize, len: usize) {
        let (start, mut end) = (self.used + VALUE, self.used + len);
        let value = bytemuck::pod_read_unaligned(&self.bytes[self.used..start]);
        if start < end {
            match self.grow_to(end + MAX_NOTE) {
                Ok(()) => self.used = end,
                Err(error) => (self.lost_payload, end) = (Some(error), start),
            }
        }
        self.lost_note =
            size::push(WHAT, &mut self.entries, (rank, value, start..end)).err().or(self.lost_note.take());
    }

    /// Keeps a note from a mailbox.
    #[inline]
    pub(super) fn keep_copy(&mut self, rank: usize, value: usize, payload: &[u8]) {
        if let Some(room) = self.room() {
            room[..VALUE].copy_from_slice(&value.to_ne_bytes());
            room[VALUE..][..payload.len()].copy_from_slice(payload);
            self.keep(rank, VALUE + payload.len());
        }
    }

    #[inline]
    pub(super) fn sort(&mut self) {
        self.entries.sort_unstable_by_key(|entry| entry.0);
    }
}
