//! Tells ranks that share no mailbox with this one that it has destroyed an object, or the whole context.

use super::mpi::{Comm, Pending};
use super::tags;
use bytemuck::{bytes_of, bytes_of_mut, Pod, Zeroable};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Farewell {
    /// An object's tag, or one of the values below.
    subject: u64,
    /// Which of the objects that have had the tag, or the number of a round.
    serial: u64,
    /// How many messages the object has sent to the receiver.
    turns: u64,
}

const ROUND: u64 = u64::MAX;
const GAVE_UP: u64 = u64::MAX - 1;
const ENDED: u64 = u64::MAX - 2;

#[derive(Default)]
pub struct Farewells {
    /// The latest for each tag and rank.
    heard: FxHashMap<(u16, usize), Farewell>,
    /// The ranks that have said that their context has ended.
    ended: FxHashSet<usize>,
    /// Those that their receivers have not taken yet.
    sends: Vec<(Pending, Box<Farewell>)>,
    /// A bit for each round of the goodbye that has been heard.
    rounds: u64,
    somebody_gave_up: bool,
}

impl Farewells {
    // Failures are passed over here: they will show in a call that somebody waits for.
    fn send(&mut self, comm: &Comm, rank: usize, farewell: Farewell) {
        // Only when the list is full, so that a burst of farewells takes linear time.
        if self.sends.len() == self.sends.capacity() {
            self.are_taken();
            let _ = self.sends.try_reserve(self.sends.len());
        }
        if self.sends.try_reserve(1).is_ok() {
            let farewell = Box::new(farewell);
            // SAFETY: the farewell is kept with the request, and leaked if that is let go.
            let send = unsafe { comm.send_synchronously(bytes_of(&*farewell), rank, tags::FAREWELLS) };
            self.sends.extend(send.map(|send| (send, farewell)));
        }
    }

    /// Tells `rank` that no more than `turns` messages come from an object.
    pub fn bid(&mut self, comm: &Comm, rank: usize, (tag, serial): (u16, u64), turns: u64) {
        self.send(comm, rank, Farewell { subject: tag.into(), serial, turns });
    }

    /// Makes room for a farewell from `rank`, which may come in the midst of exchanges that must not allocate.
    pub fn expect(&mut self, rank: usize, tag: u16) -> Option<&mut Farewell> {
        if !self.heard.contains_key(&(tag, rank)) {
            self.heard.try_reserve(1).ok()?;
        }
        Some(self.heard.entry((tag, rank)).or_insert(Farewell { serial: u64::MAX, ..Farewell::zeroed() }))
    }

    /// Whether `rank` has said that message `turn` of an object will never come.
    pub fn rules_out(&self, rank: usize, (tag, serial): (u16, u64), turn: u64) -> bool {
        let farewell = self.heard.get(&(tag, rank)).filter(|farewell| farewell.serial == serial);
        farewell.map_or(self.ended.contains(&rank), |farewell| farewell.turns <= turn)
    }

    /// Tells `rank` that the objects that have not bid it farewell have sent it nothing, and never will.
    pub fn announce_end(&mut self, comm: &Comm, rank: usize) {
        self.send(comm, rank, Farewell { subject: ENDED, serial: 0, turns: 0 });
    }

    /// Tells `rank` that this one has reached a `round` of the goodbye, or with `None` that it never will.
    pub fn pass_on(&mut self, comm: &Comm, rank: usize, round: Option<u32>) {
        let (subject, serial) = round.map_or((GAVE_UP, 0), |round| (ROUND, round.into()));
        self.send(comm, rank, Farewell { subject, serial, turns: 0 });
    }

    pub fn has_heard_round(&self, round: u32) -> bool {
        self.rounds >> round & 1 == 1
    }

    pub fn somebody_gave_up(&self) -> bool {
        self.somebody_gave_up
    }

    /// Takes what has arrived. It ends with a probe that finds nothing, and only such a one surely drives MPI.
    pub fn listen(&mut self, comm: &Comm) {
        let mut farewell = Farewell::zeroed();
        while let Ok(Some((rank, _))) = comm.receive_any(tags::FAREWELLS, bytes_of_mut(&mut farewell)) {
            match farewell.subject {
                ROUND => self.rounds |= 1 << farewell.serial,
                ENDED => _ = self.ended.insert(rank),
                GAVE_UP => self.somebody_gave_up = true,
                tag => self.expect(rank, tag as u16).into_iter().for_each(|heard| *heard = farewell),
            }
        }
    }

    /// Whether the others have taken all that this rank said.
    pub fn are_taken(&mut self) -> bool {
        self.sends.retain_mut(|(send, _)| !send.is_done().unwrap_or(true));
        self.sends.is_empty()
    }

    /// Leaves what has not been taken to MPI, which is about to end.
    pub fn let_go(&mut self) {
        for (send, farewell) in self.sends.drain(..) {
            send.let_go();
            std::mem::forget(farewell);
        }
    }
}
