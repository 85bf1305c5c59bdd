//! The rounds of collective calls. Each joins the ballots of all ranks, and delivers short notes to ranks that do not
//! know who is writing to them.
//!
//! On a node, every rank posts to every other's mailbox, if only to say that it has nothing. Between
//! nodes, notes are synchronous sends, and a rank whose notes have all been taken joins a nonblocking
//! reduction: when that ends, all notes have arrived. A job on one node makes no MPI call at all.

use super::notes::MAX_NOTE;
use super::{Agreement, Ballot, Flag, Notes, Terms};
use crate::error::Result;
use crate::exchange::patience::name_ranks;
use crate::reuse::Clock;
use crate::size;
use crate::transport::mpi::{Comm, Fold, Pending};
use crate::transport::{tags, Kind, Label, Lane, Port, Remains};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::sync::Arc;

const LANES: &str = "the lanes to the node's ranks";

/// What a round is for.
#[derive(Clone, Copy)]
pub struct Topic<'a> {
    /// For messages.
    pub action: &'a str,
    /// Calls of one kind may meet in a round.
    pub kind: &'static str,
    /// The numbers that all ranks must share, with their names.
    pub terms: &'a [(&'static str, usize)],
    /// Says in words what those numbers stand for, should they differ.
    pub details: Option<&'a dyn Fn(&mut Terms)>,
}

impl<'a> Topic<'a> {
    pub fn new(action: &'static str) -> Self {
        Self { action, kind: action, terms: &[], details: None }
    }

    #[inline]
    pub(in crate::exchange) fn ballot(self) -> Ballot {
        let digest = |so_far: u64, term: &(&str, usize)| FxBuildHasher.hash_one((so_far, term.1));
        Ballot::new(self.terms.iter().fold(FxBuildHasher.hash_one(self.kind), digest))
    }

    #[cold]
    pub(in crate::exchange) fn in_words(self) -> Terms {
        let mut terms = Terms::for_call(self.kind);
        match self.details {
            Some(details) => details(&mut terms),
            None => terms.heading = Some("the ranks made different calls"),
        }
        self.terms.iter().for_each(|(name, value)| terms.same(name, value));
        terms
    }
}

pub struct Discovery {
    /// To the node's other ranks in ascending order, if they can use their mailboxes.
    lanes: Vec<Lane>,
    /// It follows the lanes, whose mailboxes point into its root.
    port: Port,
    /// For each lane, where this round's message is written.
    places: Vec<*mut u8>,
    /// The lanes that have not been heard from in this round.
    silent: Vec<usize>,
    outgoing: Notes,
    incoming: Notes,
    sends: Vec<Pending>,
    words: Vec<i64>,
    rounds: usize,
    clock: Clock,
}

impl Discovery {
    pub fn new(port: Port) -> Self {
        let ([outgoing, incoming], clock) = Default::default();
        let (lanes, places, silent, sends, words) = Default::default();
        let mut new =
            Self { lanes, port, places, silent, outgoing, incoming, sends, words, rounds: 0, clock };
        // A rank that is short of memory later needs the lanes to say so. A failure here is met again then.
        let _ = new.make_room();
        new
    }

    fn make_room(&mut self) -> Result<()> {
        let others = self.port.links.node().map_or(0, |node| node.ranks().len() - 1);
        size::reserve(LANES, &mut self.lanes, others)?;
        size::reserve(LANES, &mut self.places, others)?;
        size::reserve(LANES, &mut self.silent, others)
    }

    #[cold]
    fn open_lanes(&mut self, own_rank: usize) -> Result<()> {
        self.make_room()?;
        let ranks = self.port.links.node().into_iter().flat_map(|node| node.ranks());
        let opened = ranks
            .filter(|&&rank| rank != own_rank)
            .try_for_each(|&rank| Lane::open(&self.port, rank).map(|lane| self.lanes.push(lane)));
        opened.inspect_err(|_| self.lanes.clear())
    }

    /// Collective. Sends `ballot` and the notes that `write` adds. Returns the verdict, and how this rank has fared.
    #[inline]
    pub fn hold_round(
        &mut self,
        (agreement, action): (&Agreement, &str),
        ballot: Ballot,
        write: impl FnOnce(&mut Notes) -> Result<()>,
    ) -> Result<(Ballot, Result<()>)> {
        // After a round that failed half-way, MPI may still be reading its notes.
        agreement.check_in_step()?;
        let ends_period = self.clock.ends_period();
        self.outgoing.clear(ends_period);
        self.incoming.clear(ends_period);
        if ends_period {
            self.lanes.iter_mut().for_each(Lane::end_period);
        }

        let mut written = write(&mut self.outgoing);
        if let Some(comm) = agreement.others() {
            written = written.and_then(|()| self.prepare(comm));
            if written.is_err() {
                self.outgoing.clear(false);
                agreement.in_step(|| self.prepare_lanes(comm))?;
            }
        }
        let ballot = ballot.with(Flag::Succeeded, written.is_ok());
        let verdict = match agreement.others() {
            Some(comm) => agreement.in_step(|| self.round(agreement, comm, action, ballot))?,
            None => ballot,
        };
        Ok((verdict, written))
    }

    /// Those that the latest round has brought. A failure is this rank's own.
    #[inline]
    pub fn notes(&self) -> Result<&Notes> {
        self.incoming.lost_note.clone().map_or(Ok(&self.incoming), Err)
    }

    /// Finds the round's memory, while a failure can still be made known.
    #[inline(always)]
    fn prepare(&mut self, comm: &Comm) -> Result<()> {
        self.incoming.expect()?;
        size::reserve("the notes that find senders", &mut self.sends, self.outgoing.iter().len())?;
        self.prepare_lanes(comm)
    }

    #[inline(always)]
    fn prepare_lanes(&mut self, comm: &Comm) -> Result<()> {
        if self.lanes.is_empty() && self.port.root.is_some() {
            self.open_lanes(comm.rank())?;
        }
        self.places.clear();
        for lane in &mut self.lanes {
            self.places.push(lane.prepare_for_mailbox(self.outgoing.payload_len(lane.rank()), true)?);
        }
        Ok(())
    }

    #[inline]
    fn round(
        &mut self,
        agreement: &Agreement,
        comm: &Comm,
        action: &str,
        mut verdict: Ballot,
    ) -> Result<Ballot> {
        self.rounds += 1;
        let tag = tags::ROUNDS[self.rounds % 2];
        self.post(comm, tag, verdict)?;
        if self.lanes.len() + 1 < comm.size() {
            verdict = self.reach_consensus(agreement, comm, action, tag, verdict)?;
        }
        self.silent.extend(0..self.lanes.len());
        let awaited = |all: &Self| {
            format!("{action} waits for {}", name_ranks(all.silent.iter().map(|&at| all.lanes[at].rank())))
        };
        agreement.patience.wait(self, |all, _| all.hear_node(&mut verdict), awaited)?;
        self.incoming.sort();
        Ok(verdict)
    }

    #[inline]
    fn post(&mut self, comm: &Comm, tag: u16, ballot: Ballot) -> Result<()> {
        let mut notes = self.outgoing.iter().enumerate().peekable();
        let mut send_far = |at: usize, rank: usize| {
            // SAFETY: the notes stay until the round has ended, or for good if it never does.
            unsafe { comm.send_synchronously(self.outgoing.whole(at), rank, tag) }
                .map(|send| self.sends.push(send))
        };
        for (lane, &place) in self.lanes.iter_mut().zip(&self.places) {
            while let Some((at, far)) = notes.next_if(|(_, note)| note.rank < lane.rank()) {
                send_far(at, far.rank)?;
            }
            let note = notes.next_if(|(_, note)| note.rank == lane.rank()).map(|(_, note)| note);
            let (signature, payload) = note.map_or((ballot.words(), &[][..]), |note| {
                (ballot.with(Flag::HasNote, true).with_rider(note.value as u64).words(), note.payload)
            });
            // SAFETY: the place was prepared for this payload.
            unsafe {
                place.copy_from_nonoverlapping(payload.as_ptr(), payload.len());
                lane.send(payload.len(), Label { kind: Kind::Data, signature })?;
            }
        }
        notes.try_for_each(|(at, far)| send_far(at, far.rank))
    }

    fn reach_consensus(
        &mut self,
        agreement: &Agreement,
        comm: &Comm,
        action: &str,
        tag: u16,
        mine: Ballot,
    ) -> Result<Ballot> {
        let mut folding = None;
        let poll = || {
            self.hear_far(comm, tag)?;
            while self.sends.last_mut().map_or(Ok(false), Pending::is_done)? {
                self.sends.pop();
            }
            if self.sends.is_empty() && folding.is_none() {
                self.words.clear();
                self.words.extend([mine.0, mine.0].as_flattened().iter().map(|&word| word as i64));
                folding = Some(comm.start_fold(std::mem::take(&mut self.words), Fold::And)?);
            }
            folding.as_mut().map_or(Ok(None), |folding| folding.finished())
        };
        self.words = agreement.wait_for_all(comm, action, poll)?;
        Ok(Ballot(std::array::from_fn(|at| self.words[mine.0.len() + at] as u64)))
    }

    #[inline]
    fn hear_far(&mut self, comm: &Comm, tag: u16) -> Result<()> {
        while let Some(room) = self.incoming.room() {
            let Some((rank, len)) = comm.receive_any(tag, room)? else { return Ok(()) };
            self.incoming.keep(rank, len);
        }
        discard_notes(comm, tag)
    }

    #[inline]
    fn hear_node(&mut self, verdict: &mut Ballot) -> Result<Option<()>> {
        for at in (0..self.silent.len()).rev() {
            let lane = &mut self.lanes[self.silent[at]];
            let Some(message) = lane.receive(|| None)? else { continue };
            let ballot = Ballot::from_words(message.label.signature);
            verdict.join(ballot);
            if ballot.has(Flag::HasNote) {
                let mut payload = &[][..];
                match message.data.is_null() {
                    true => self.incoming.lost_payload = Some(size::out_of_memory("a note", message.len)),
                    // SAFETY: a message stays in place until it has been read.
                    false => payload = unsafe { std::slice::from_raw_parts(message.data, message.len) },
                }
                self.incoming.keep_copy(lane.rank(), ballot.words()[1] as usize, payload);
            }
            lane.finish_reading();
            self.silent.swap_remove(at);
        }
        Ok(self.silent.is_empty().then_some(()))
    }

    /// The context ends.
    pub fn leave_to(&mut self, remains: &mut Remains) {
        self.lanes.iter_mut().for_each(|lane| lane.leave_to(remains));
        remains.add_sends(self.sends.drain(..), Arc::new(std::mem::take(&mut self.outgoing)));
    }
}

/// For a rank that had no memory for the round. It has said so, but the others' notes must still be taken.
#[cold]
fn discard_notes(comm: &Comm, tag: u16) -> Result<()> {
    let mut room = [0; MAX_NOTE];
    while comm.receive_any(tag, &mut room)?.is_some() {}
    Ok(())
}
