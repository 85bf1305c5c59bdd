//! What MPI still has of a context that has ended. None of it is tied to a thread or calls the application.
//!
//! A rank cannot know what the others will still send it. So ranks that use messages say goodbye: once its
//! own sends are done, a rank joins a barrier, and until that ends it takes and discards whatever comes.
//! A second barrier sees to its answers to those. Both are made of messages, because a time-out may have left
//! MPI's collectives out of step.

use super::farewell::Farewells;
use super::mpi::{Comm, Pending};
use super::{tags, Memory};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// Keeps memory from being freed or reused while MPI has it.
pub type Hold = Arc<dyn Send + Sync>;

pub struct Remains {
    comm: Comm,
    sends: Vec<(Pending, Hold)>,
    receives: Vec<(Pending, Hold)>,
    farewells: Farewells,
    /// The ranks that have been told of the end.
    told: FxHashSet<usize>,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// Its own sends are under way. It may have a goodbye to say afterwards.
    Sending {
        says_goodbye: bool,
    },
    Round(u32),
    /// Nothing more will come, and the receives have been withdrawn.
    Cancelling,
}

impl Remains {
    pub(super) fn new(comm: Comm, farewells: Farewells, says_goodbye: bool) -> Self {
        let stage = Stage::Sending { says_goodbye };
        Self { comm, sends: Vec::new(), receives: Vec::new(), farewells, told: FxHashSet::default(), stage }
    }

    pub fn add_sends(&mut self, sends: impl IntoIterator<Item = Pending>, hold: Hold) {
        self.sends.extend(sends.into_iter().map(|send| (send, hold.clone())));
    }

    pub(super) fn add_receives(&mut self, receives: impl IntoIterator<Item = Pending>, hold: Hold) {
        self.receives.extend(receives.into_iter().map(|receive| (receive, hold.clone())));
    }

    /// Keeps the communicator for good, because a collective that was given up may still use it.
    pub fn keep_communicator(&mut self) {
        self.comm.keep();
    }

    /// Whether some rank has stopped waiting for the goodbye, which then never ends.
    pub fn is_hopeless(&self) -> bool {
        self.farewells.somebody_gave_up()
    }

    /// Those of one barrier.
    fn rounds(&self) -> u32 {
        self.comm.size().next_power_of_two().ilog2()
    }

    /// The rank that hears of this one in `round`, while there are rounds left.
    fn listener(&self, round: u32) -> Option<usize> {
        (round < 2 * self.rounds())
            .then(|| (self.comm.rank() + (1 << (round % self.rounds()))) % self.comm.size())
    }

    /// Whether some rank may not have ended the context yet.
    fn is_in_first_barrier(&self) -> bool {
        match self.stage {
            Stage::Sending { says_goodbye } => says_goodbye,
            Stage::Round(round) => round < self.rounds(),
            Stage::Cancelling => false,
        }
    }

    fn enter(&mut self, round: Option<u32>) {
        if let Some((round, listener)) = round.and_then(|round| Some((round, self.listener(round)?))) {
            self.farewells.pass_on(&self.comm, listener, Some(round));
            self.stage = Stage::Round(round);
        } else {
            self.receives.iter_mut().for_each(|(receive, _)| receive.withdraw());
            self.stage = Stage::Cancelling;
        }
    }

    /// Takes the messages that no receive was posted for. Their sender may be waiting, so it gets an answer.
    fn discard_strays(&mut self) {
        self.farewells.listen(&self.comm);
        while let Ok(Some((rank, tag, len))) = self.comm.probe() {
            if tag == tags::FAREWELLS {
                self.farewells.listen(&self.comm);
                continue;
            }
            let Ok(buffer) = Memory::scratch("a message", len) else { return };
            // SAFETY: the buffer is long enough, and is kept with the request.
            let Ok(receive) = (unsafe { self.comm.receive(buffer.start(), len, rank, tag) }) else { return };
            self.receives.push((receive, Arc::new(buffer)));
            if self.is_in_first_barrier() && self.told.insert(rank) {
                self.farewells.announce_end(&self.comm, rank);
            }
        }
    }

    /// Does what can be done without waiting, and tells whether MPI has nothing left.
    pub fn advance(&mut self) -> bool {
        loop {
            if self.stage != Stage::Cancelling {
                self.discard_strays();
            }
            for requests in [&mut self.sends, &mut self.receives] {
                // Nobody is left to hear of a failure.
                requests.retain_mut(|(request, _)| !request.is_done().unwrap_or(true));
            }
            let has_sent = self.farewells.are_taken() && self.sends.is_empty();
            match self.stage {
                Stage::Sending { says_goodbye } if has_sent => self.enter(says_goodbye.then_some(0)),
                Stage::Round(round) if round + 1 == self.rounds() && !has_sent => return false,
                Stage::Round(round) if self.farewells.has_heard_round(round) => self.enter(Some(round + 1)),
                Stage::Cancelling => return has_sent && self.receives.is_empty(),
                _ => return false,
            }
        }
    }

    /// Whether it waits for other ranks to end the context, and not only for its own messages.
    pub fn says_goodbye(&self) -> bool {
        matches!(self.stage, Stage::Sending { says_goodbye: true } | Stage::Round(_))
    }

    /// Leaves everything to MPI, which is about to end, and may use the memory until then.
    pub fn let_go(mut self) {
        if self.says_goodbye() && !self.is_hopeless() {
            for listener in (0..self.rounds()).map_while(|round| self.listener(round)).collect::<Vec<_>>() {
                self.farewells.pass_on(&self.comm, listener, None);
            }
        }
        if self.stage != Stage::Cancelling {
            self.enter(None);
        }
        self.farewells.let_go();
        for (request, hold) in self.sends.drain(..).chain(self.receives.drain(..)) {
            request.let_go();
            std::mem::forget(hold);
        }
    }
}
