//! Delivers short notes to ranks that do not know who is writing to them.
//!
//! On a node, every rank posts to every other's mailbox, if only to say that it has nothing. Between
//! nodes, notes are synchronous sends, and a rank whose notes have all been taken joins a nonblocking
//! reduction: when that ends, all notes have arrived. A job on one node makes no MPI call at all.

use super::patience::{name_ranks, Patience};
use super::Context;
use crate::error::{error, Result};
use crate::size;
use crate::transport::mpi::{Comm, Fold, Pending};
use crate::transport::{Link, Route};
use std::ops::Range;

/// The longest note.
pub const MAX_NOTE: usize = 32 << 10;

/// No rank can be two rounds ahead of another, so two tags keep the rounds apart.
const ROUND_TAGS: [u16; 2] = [1, 2];
pub const MAILBOX_TAG: u16 = 3;

/// Precedes a note on the node: the call's digest in the high half, and these bits.
const STATUS: usize = size_of::<u64>();
const SUCCEEDED: u64 = 1;

/// Notes, each to or from one rank. None is empty.
#[derive(Default)]
pub struct Notes {
    bytes: Vec<u8>,
    entries: Vec<(usize, Range<usize>)>,
}

impl Notes {
    /// Room for a note to another rank. Ranks must be added in ascending order.
    #[inline]
    pub fn add(&mut self, rank: usize, len: usize) -> Result<&mut [u8]> {
        let start = self.bytes.len();
        size::reserve(&mut self.bytes, len)?;
        self.bytes.resize(start + len, 0);
        self.entries.push((rank, start..start + len));
        Ok(&mut self.bytes[start..])
    }

    /// A note that is one number.
    #[inline]
    pub fn add_value(&mut self, rank: usize, value: impl bytemuck::Pod) -> Result<()> {
        let bytes = bytemuck::bytes_of(&value);
        self.add(rank, bytes.len()).map(|note| note.copy_from_slice(bytes))
    }

    /// The number at the start of each note.
    pub fn values<T: bytemuck::Pod>(&self) -> impl Iterator<Item = (usize, T)> + '_ {
        self.iter().map(|(rank, note)| (rank, bytemuck::pod_read_unaligned(&note[..size_of::<T>()])))
    }

    /// In ascending order of rank.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &[u8])> + Clone {
        self.entries.iter().map(|(rank, range)| (*rank, &self.bytes[range.clone()]))
    }

    fn clear(&mut self) {
        self.bytes.clear();
        self.entries.clear();
    }
}

#[derive(Default)]
pub struct Discovery {
    /// To the node's other ranks in ascending order, opened in the first round.
    links: Vec<Link>,
    route: Option<Route>,
    /// The links that have not been heard from in this round.
    silent: Vec<usize>,
    outgoing: Notes,
    incoming: Notes,
    sends: Vec<Pending>,
    words: Vec<i64>,
    rounds: usize,
}

impl Discovery {
    /// `route` has a root if the ranks of a node can use their mailboxes.
    pub fn new(route: Route) -> Self {
        Self { route: route.root.is_some().then_some(route), ..Self::default() }
    }

    /// Whether MPI is done with the buffers of notes that overflowed a mailbox.
    pub fn is_quiet(&mut self) -> bool {
        self.links.iter_mut().fold(true, |quiet, link| link.is_quiet() & quiet)
    }

    /// Returns the bitwise AND of all ranks' `status`, and that of its complement.
    fn round(&mut self, context: &Context, comm: &Comm, action: &str, status: u64) -> Result<[u64; 2]> {
        if let (0, Some(route), Some(node)) = (self.rounds, &self.route, context.node()) {
            let others = node.ranks().iter().filter(|&&rank| rank != comm.rank());
            self.links = others.map(|&rank| Link::open(route, rank)).collect::<Result<_>>()?;
        }
        self.rounds += 1;
        let tag = ROUND_TAGS[self.rounds % 2];
        self.post(comm, tag, status)?;
        let mut verdict = [status, !status];
        if self.links.len() + 1 < comm.size() {
            verdict = self.reach_consensus(context, comm, action, tag, verdict)?;
        }
        self.hear_node(context, action, &mut verdict)?;
        self.incoming.entries.sort_unstable_by_key(|(rank, _)| *rank);
        Ok(verdict)
    }

    fn post(&mut self, comm: &Comm, tag: u16, status: u64) -> Result<()> {
        let mut notes = self.outgoing.iter().peekable();
        let mut send_far = |(rank, note): (usize, &[u8])| {
            // SAFETY: the notes stay until the round has ended, or for good if it never does.
            unsafe { comm.send_synchronously(note, rank, tag) }.map(|send| self.sends.push(send))
        };
        for link in &mut self.links {
            while let Some(far) = notes.next_if(|(rank, _)| *rank < link.rank()) {
                send_far(far)?;
            }
            let note = notes.next_if(|(rank, _)| *rank == link.rank()).map_or(&[][..], |(_, note)| note);
            link.send_copy([&status.to_ne_bytes(), note])?;
        }
        notes.try_for_each(send_far)
    }

    fn reach_consensus(
        &mut self,
        context: &Context,
        comm: &Comm,
        action: &str,
        tag: u16,
        mine: [u64; 2],
    ) -> Result<[u64; 2]> {
        let mut folding = None;
        let poll = || {
            while comm.receive_any(tag, |rank, len| self.incoming.add(rank, len))? {}
            while self.sends.last_mut().map_or(Ok(false), Pending::is_done)? {
                self.sends.pop();
            }
            if self.sends.is_empty() && folding.is_none() {
                self.words.clear();
                self.words.extend([mine, mine].as_flattened().iter().map(|&word| word as i64));
                folding = Some(comm.start_fold(std::mem::take(&mut self.words), Fold::And)?);
            }
            folding.as_mut().map_or(Ok(None), |folding| folding.finished())
        };
        self.words = context.wait_for_all(comm, action, poll)?;
        Ok([self.words[2] as u64, self.words[3] as u64])
    }

    fn hear_node(&mut self, context: &Context, action: &str, verdict: &mut [u64; 2]) -> Result<()> {
        self.silent.extend(0..self.links.len());
        let mut patience = Patience::new(context);
        loop {
            for at in (0..self.silent.len()).rev() {
                let link = &mut self.links[self.silent[at]];
                let Some(message) = link.receive()? else { continue };
                // SAFETY: a message stays in place until it has been read.
                let (status, note) =
                    unsafe { std::slice::from_raw_parts(message.data, message.len) }.split_at(STATUS);
                let status: u64 = bytemuck::pod_read_unaligned(status);
                *verdict = [verdict[0] & status, verdict[1] & !status];
                if !note.is_empty() {
                    self.incoming.add(link.rank(), note.len())?.copy_from_slice(note);
                }
                link.finish_reading()?;
                self.silent.swap_remove(at);
            }
            if self.silent.is_empty() {
                return Ok(());
            }
            patience.pause(|| {
                format!(
                    "{action} waits for {}",
                    name_ranks(self.silent.iter().map(|&at| self.links[at].rank()))
                )
            })?;
        }
    }
}

impl Context {
    /// Collective. Sends the notes that `write` adds, and shows `read` those that arrive. If `write` fails
    /// on any rank, or the `digest`s of the call differ, every rank gets the same error.
    pub(crate) fn discover<S>(
        &self,
        action: &str,
        digest: u32,
        state: &mut S,
        write: impl FnOnce(&mut S, &mut Notes) -> Result<()>,
        read: impl FnOnce(&mut S, &Notes) -> Result<()>,
    ) -> Result<()> {
        self.discover_with_datums(action, digest, 0, state, write, read)
    }

    /// The same for notes that carry datums, whose `size` all ranks must share.
    pub(crate) fn discover_with_datums<S>(
        &self,
        action: &str,
        digest: u32,
        size: usize,
        state: &mut S,
        write: impl FnOnce(&mut S, &mut Notes) -> Result<()>,
        read: impl FnOnce(&mut S, &Notes) -> Result<()>,
    ) -> Result<()> {
        // After a round that failed half-way, MPI may still be reading its notes.
        self.check_in_step()?;
        let mut discovery = self.core().discovery.borrow_mut();
        discovery.outgoing.clear();
        discovery.incoming.clear();
        let written = write(state, &mut discovery.outgoing).inspect_err(|_| discovery.outgoing.clear());
        let mixed = digest ^ (size as u32).wrapping_mul(0x9e37_79b9);
        let status = u64::from(mixed) << 32 | if written.is_ok() { SUCCEEDED } else { 0 };
        let [all, none] = match self.comm().filter(|comm| comm.size() > 1) {
            Some(comm) => self.in_step(|| discovery.round(self, comm, action, status))?,
            None => [status, !status],
        };
        if all & SUCCEEDED == 0 {
            return Err(self.first_error(action, written.err())?);
        }
        if all | none != !0 {
            let digests = self.fold(action, &[digest.into(), !i64::from(digest)], Fold::And)?;
            if digests[0] | digests[1] == !0 {
                self.agree(action, |terms| {
                    terms.same("the datum size", size);
                    Ok(())
                })?;
            }
            return Err(error!(
                Mismatch,
                "planning an irregular exchange: the ranks made different calls, or used different objects"
            ));
        }
        read(state, &discovery.incoming)
    }
}
