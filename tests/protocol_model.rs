//! Model-checks the shared-memory protocol under every interleaving and every reordering that the memory
//! model allows. loom fails a test if two accesses to a payload are not ordered.

use loom::cell::UnsafeCell;
use loom::sync::atomic::AtomicU64;
use loom::sync::Arc;
use loom::thread;

#[path = "../src/transport/shared/protocol.rs"]
mod protocol;
use protocol::{Envelope, Header, Job, Notice};

#[derive(Default)]
struct Payload(UnsafeCell<u64>);

impl Payload {
    fn write(&self, value: u64) {
        // SAFETY: loom checks this access.
        self.0.with_mut(|place| unsafe { *place = value });
    }

    fn read(&self) -> u64 {
        // SAFETY: loom checks this access.
        self.0.with(|place| unsafe { *place })
    }
}

fn wait_for<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    loop {
        match poll() {
            Some(result) => return result,
            None => thread::yield_now(),
        }
    }
}

fn envelope(next: u64, read: u64) -> Envelope {
    Envelope { next, len: 8, read: read as u32, signature: 7 }
}

/// Runs `rank` as ranks 0 and 1 on shared state.
fn check<T: Default + 'static>(rank: fn(&T, usize)) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(move || {
        let shared = Arc::new(T::default());
        let theirs = shared.clone();
        let other = thread::spawn(move || rank(&theirs, 1));
        rank(&shared, 0);
        other.join().unwrap();
    });
}

/// A payload is written again only after a message has said that it was read.
#[test]
fn acknowledgements_in_messages_free_payloads() {
    check(|sides: &[([Header; 3], [Payload; 2]); 2], me| {
        let ((my_cells, my_payloads), (their_cells, their_payloads)) = (&sides[me], &sides[1 - me]);
        let (mut acknowledged, mut next) = (0, 0);
        for number in 0..3 {
            assert!(number < acknowledged + 2);
            my_payloads[number as usize % 2].write(10 * number + me as u64);
            my_cells[number as usize].post(number, envelope(number + 1, number));
            let arrived = wait_for(|| their_cells[next].collect(number));
            assert_eq!(their_payloads[number as usize % 2].read(), 10 * number + 1 - me as u64);
            assert_eq!(arrived, envelope(number + 1, number));
            (acknowledged, next) = (arrived.read.into(), arrived.next as usize);
        }
    });
}

/// A cell that is used again never shows its old message as the new one.
#[test]
fn the_notice_frees_a_cell() {
    check(|(cell, payload, read): &(Header, Payload, Notice), me| {
        for number in 0..3 {
            if me == 0 {
                wait_for(|| (read.get() == number).then_some(()));
                payload.write(number + 100);
                cell.post(number, envelope(number, 0));
            } else {
                assert_eq!(wait_for(|| cell.collect(number)).next, number);
                assert_eq!(payload.read(), number + 100);
                read.set(number + 1);
            }
        }
    });
}

#[test]
fn a_rank_that_sees_the_close_sees_the_last_message() {
    check(|(cell, closed): &(Header, Notice), me| {
        if me == 0 {
            cell.post(0, envelope(1, 0));
            closed.set(1);
        } else if closed.get() == 1 {
            assert!(cell.collect(0).is_some());
        }
    });
}

#[derive(Default)]
struct DirectSide {
    begun: [Header; 2],
    job: Job,
    interior: Payload,
    ghost: Payload,
}

/// Each copy is made once, by either rank, and both arrays are their owner's again afterwards.
#[test]
fn either_rank_can_make_a_direct_copy() {
    check(|sides: &[DirectSide; 2], me| {
        let (mine, theirs) = (&sides[me], &sides[1 - me]);
        for number in 0..2 {
            mine.interior.write(10 * number + me as u64 + 1);
            mine.ghost.write(0);
            mine.begun[number as usize].post(number, envelope(0, number));
            wait_for(|| theirs.begun[number as usize].collect(number));
            let copy = |from: &DirectSide, to: &DirectSide| {
                to.job.attempt(number, || to.ghost.write(to.ghost.read() + from.interior.read()))
            };
            wait_for(|| (copy(theirs, mine) & copy(mine, theirs)).then_some(()));
            assert_eq!(mine.ghost.read(), 10 * number + 2 - me as u64);
        }
    });
}
