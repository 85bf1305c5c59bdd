//! Model-checks the real mailbox and protocol under every interleaving and every reordering that the memory
//! model allows. loom fails a test if two accesses to a payload are not ordered.

mod stand_ins;

#[allow(dead_code)]
#[path = "../../src/transport/shared/mailbox.rs"]
mod mailbox;
#[path = "../../src/transport/message.rs"]
mod message;
#[path = "../../src/transport/shared/protocol.rs"]
mod protocol;
#[allow(dead_code)]
#[path = "../../src/reuse.rs"]
mod reuse;
#[path = "../../src/transport/shared/shuttle.rs"]
mod shuttle;

use loom::sync::atomic::AtomicU64;
use loom::thread;
use mailbox::{Arrival, Entry, Mailbox};
use message::{Kind, Label, Message};
use shuttle::Trade;
use stand_ins::{error, prefetch, Address, Memory, Node, Payload, Stock};
use std::rc::Rc;
use std::sync::Arc;

/// A message that fits into its cell, and one that does not.
const LENS: [usize; 2] = [8, 300];

/// One of two ranks.
struct Rank<'a, T> {
    me: usize,
    mailbox: Mailbox,
    node: Arc<Node>,
    entry: &'a Entry,
    shared: &'a T,
}

fn wait_for<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    loop {
        match poll() {
            Some(result) => return result,
            None => thread::yield_now(),
        }
    }
}

impl<T> Rank<'_, T> {
    /// Tells whether there was room.
    fn send(&mut self, number: u64, len: usize) -> bool {
        let Some(place) = self.mailbox.prepare(len, true) else { return false };
        self.node.shadow(place).write(number);
        // SAFETY: the message has `len` bytes.
        unsafe { place.write_bytes(number as u8, len) };
        self.mailbox.send(len, Label { kind: Kind::Data, signature: [number, self.me as u64] });
        true
    }

    fn await_message(&mut self) -> Option<Message> {
        wait_for(|| match self.mailbox.receive().unwrap() {
            Arrival::Nothing => None,
            Arrival::Message(message) => Some(Some(message)),
            Arrival::Ended => Some(None),
        })
    }

    /// Waits for the next message, and checks it. Tells whether it came before the end of the chain.
    fn receive(&mut self, number: u64, len: usize) -> bool {
        let Some(message) = self.await_message() else { return false };
        assert_eq!((message.len, message.label.signature), (len, [number, 1 - self.me as u64]));
        assert_eq!(self.node.shadow(message.data).read(), number);
        // SAFETY: as in `send`.
        assert_eq!(unsafe { std::slice::from_raw_parts(message.data, len) }, vec![number as u8; len]);
        self.mailbox.finish_reading()
    }
}

/// Runs `program` as ranks 0 and 1, which can each allocate so many `blocks`.
fn check<T: Default + 'static>(blocks: usize, program: impl Fn(&mut Rank<T>) + Copy + Send + Sync + 'static) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(2);
    model.check(move || {
        let world = Rc::new((Arc::<Node>::default(), [Entry::default(), Entry::default()], T::default()));
        let run = move |me: usize| {
            let (node, entries, shared) = &*world;
            let stock = Rc::new(Stock::new(node.clone(), blocks));
            // SAFETY: the entries outlast both ranks.
            let mailbox = unsafe { Mailbox::new(node.clone(), stock, [&entries[me], &entries[1 - me]]) };
            program(&mut Rank { me, mailbox, node: node.clone(), entry: &entries[me], shared });
        };
        let run_other = run.clone();
        let other = thread::spawn(move || run_other(1));
        run(0);
        other.join().unwrap();
    });
}

/// Cells are written again only after a message has said that they were read. One block for each rank suffices,
/// since they change hands.
#[test]
fn ranks_in_step_reuse_their_cells_and_payloads() {
    for (len, blocks) in LENS.into_iter().zip([3, 4]) {
        check(blocks, move |rank: &mut Rank<()>| {
            (0..4).for_each(|number| assert!(rank.send(number, len) && rank.receive(number, len)));
        });
    }
}

/// The sender hands what has been read back to its stock, and takes it from there again.
#[test]
fn a_sender_may_run_ahead_and_clear_out() {
    check(usize::MAX, |rank: &mut Rank<()>| {
        for (number, len) in (0..4).zip(LENS.into_iter().cycle()) {
            assert!(if rank.me == 0 { rank.send(number, len) } else { rank.receive(number, len) });
            rank.mailbox.clear_out();
        }
    });
}

/// Neither rank takes a block back while the other has it, or has left a message in it.
#[test]
fn a_borrowed_block_survives_clearing_out() {
    check(usize::MAX, |rank: &mut Rank<()>| {
        for number in 0..2 {
            assert!(rank.send(number, LENS[1]));
            if rank.me == 0 {
                rank.mailbox.clear_out();
            }
            assert!(rank.receive(number, LENS[1]));
            rank.mailbox.end_period(rank.me == 0);
        }
    });
}

/// Each part has a shadow of its own.
const PART: usize = stand_ins::SHADOWED;

impl Rank<'_, ()> {
    /// Swaps messages of so many parts. A rank that `gives_up` writes its own and reads nothing.
    fn shuttle(&mut self, parts: [usize; 2], gives_up: bool) {
        let (me, node, mut taken) = (self.me, self.node.clone(), 0);
        let mut trade = |Trade { place, takes, leaves }| {
            if !takes.is_empty() {
                assert_eq!((takes.start, node.shadow(place).read()), (taken, (takes.start + 1 - me) as u64));
                taken = takes.end;
            }
            if !leaves.is_empty() {
                node.shadow(place).write((leaves.start + me) as u64);
            }
        };
        let len = parts[me] * PART;
        trade(Trade { place: self.mailbox.prepare(len, false).unwrap(), takes: 0..0, leaves: 0..PART });
        self.mailbox.divide(len, PART);
        self.mailbox.send(len, Label { kind: Kind::Parts, signature: [0; 2] });
        let message = self.await_message().unwrap();
        if gives_up {
            self.mailbox.spill(&mut trade);
        } else {
            wait_for(|| self.mailbox.shuttle(message, &mut trade).then_some(()));
            assert!(self.mailbox.is_complete(message) && self.mailbox.part_of(message) == PART);
            assert_eq!(taken, parts[1 - me] * PART);
        }
        self.mailbox.finish_reading();
        self.mailbox.clear_out();
    }
}

#[test]
fn parts_shuttle_through_two_slots_and_spill_when_none_is_coming() {
    for parts in [[3, 3], [2, 3], [2, 4], [4, 2]] {
        check(usize::MAX, move |rank: &mut Rank<()>| rank.shuttle(parts, false));
    }
    check(usize::MAX, |rank: &mut Rank<()>| rank.shuttle([3, 3], rank.me == 0));
}

#[test]
fn a_chain_that_runs_out_of_memory_ends_after_its_last_message() {
    for (blocks, fitting) in [(0, 0), (1, 0), (2, 0), (3, 1), (4, 1), (5, 2)] {
        check(blocks, move |rank: &mut Rank<()>| {
            let me = rank.me;
            let mut turn =
                |number| if me == 0 { rank.send(number, LENS[1]) } else { rank.receive(number, LENS[1]) };
            assert_eq!((0..).take_while(|&number| turn(number)).count(), fitting);
        });
    }
}

#[test]
fn closing_rules_out_only_what_was_not_sent() {
    check(usize::MAX, |rank: &mut Rank<()>| {
        if rank.me == 0 {
            assert!(rank.send(0, 8));
            rank.entry.close(1);
        } else {
            assert!(!rank.mailbox.rules_out(0) && rank.receive(0, 8));
            wait_for(|| rank.mailbox.rules_out(1).then_some(()));
        }
    });
}

#[derive(Default)]
struct Arrays {
    interior: Payload,
    ghost: Payload,
}

impl Rank<'_, [Arrays; 2]> {
    /// The caller has its arrays.
    fn set_arrays(&self, turn: u64) {
        self.shared[self.me].interior.write(10 * turn + self.me as u64 + 1);
        self.shared[self.me].ghost.write(0);
    }

    /// Each copy is made once, by either rank.
    fn copy_directly(&self, turn: u64) {
        let (mine, theirs) = (&self.shared[self.me], &self.shared[1 - self.me]);
        let copy = |from: &Arrays, to: &Arrays| to.ghost.write(to.ghost.read() + from.interior.read());
        let [pull, push] = self.mailbox.jobs();
        wait_for(|| {
            (pull.attempt(turn, || copy(theirs, mine)) & push.attempt(turn, || copy(mine, theirs)))
                .then_some(())
        });
        assert_eq!(mine.ghost.read(), 10 * turn + 2 - self.me as u64);
    }
}

#[test]
fn either_rank_can_make_a_direct_copy() {
    check(usize::MAX, |rank: &mut Rank<[Arrays; 2]>| {
        for turn in 0..2 {
            rank.set_arrays(turn);
            assert!(rank.send(turn, 8) && rank.receive(turn, 8));
            rank.copy_directly(turn);
        }
    });
}

/// Rank 1 reads the lent cells, or else what rank 0 has packed. Afterwards rank 0 has its array back.
#[test]
fn a_loan_is_taken_up_or_packed() {
    check(usize::MAX, |rank: &mut Rank<[Arrays; 2]>| {
        let [lender, _] = rank.shared;
        if rank.me == 0 {
            rank.set_arrays(0);
            assert!(rank.send(0, 8));
            wait_for(|| {
                rank.mailbox.jobs()[1].attempt(0, || lender.ghost.write(lender.interior.read())).then_some(())
            });
            lender.interior.write(0);
        } else {
            assert!(rank.receive(0, 8));
            let mut pulled = None;
            wait_for(|| {
                rank.mailbox.jobs()[0].attempt(0, || pulled = Some(lender.interior.read())).then_some(())
            });
            assert_eq!(pulled.unwrap_or_else(|| lender.ghost.read()), 1);
        }
    });
}

/// Rank 0 times out twice. Rank 1 keeps away from its arrays exactly if it has taken them back.
#[test]
fn a_withdrawn_offer_is_never_accepted() {
    check(usize::MAX, |rank: &mut Rank<[Arrays; 2]>| {
        for turn in 0..2 {
            rank.set_arrays(turn);
            if rank.me == 0 {
                rank.mailbox.offer(turn);
                assert!(rank.send(turn, 8));
                if !rank.mailbox.withdraw(turn) {
                    wait_for(|| rank.mailbox.jobs().iter().all(|job| job.is_finished(turn)).then_some(()));
                    assert_eq!(rank.shared[0].ghost.read(), 10 * turn + 2);
                }
                rank.set_arrays(turn);
            } else {
                wait_for(|| matches!(rank.mailbox.receive(), Ok(Arrival::Message(_))).then_some(()));
                if rank.mailbox.accept(turn) {
                    rank.copy_directly(turn);
                }
                assert!(rank.receive(turn, 8));
            }
        }
    });
}
