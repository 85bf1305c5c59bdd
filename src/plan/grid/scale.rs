//! What one rank's plan costs in a large job: `cargo test --release --lib plan_cost -- --ignored --nocapture`.

use super::*;
use std::alloc::{self, GlobalAlloc, System};
use std::cell::Cell;
use std::time::Instant;

thread_local! {
    /// The bytes that this thread holds, and the most that it has held.
    static HEAP: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(change: isize) {
    let (held, peak) = HEAP.get();
    HEAP.set((held + change, peak.max(held + change)));
}

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: alloc::Layout) -> *mut u8 {
        count(layout.size() as isize);
        System.alloc(layout)
    }

    // The default would write to every page.
    unsafe fn alloc_zeroed(&self, layout: alloc::Layout) -> *mut u8 {
        count(layout.size() as isize);
        System.alloc_zeroed(layout)
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: alloc::Layout) {
        count(-(layout.size() as isize));
        System.dealloc(memory, layout);
    }
}

/// Chooses the process grid for a periodic cube with 32³ cells per rank, and plans a halo of 2.
fn plan_among(ranks: usize) -> Plan {
    let (cells, mut tiles) = (32 * (ranks as f64).cbrt().round() as usize, [0; 3]);
    choose_tiles(ranks, &[cells; 3], &mut tiles).unwrap();
    let line = |axis: usize| Line {
        periodic: true,
        ..Line::plain(Cuts::Even { cells, tiles: tiles[axis] }, tiles[..axis].iter().product(), [2, 2])
    };
    Layout::dense((0..3).map(line).collect(), ranks - 1)
        .unwrap()
        .plan(Pattern::Halo { width: MAX_HALO, star: false })
        .unwrap()
}

#[test]
#[ignore = "a measurement, for a release build"]
fn plan_cost() {
    let [small, large] = [1000, 1_000_000].map(|ranks| {
        let time = || {
            let start = Instant::now();
            let _plan = std::hint::black_box(plan_among(std::hint::black_box(ranks)));
            start.elapsed()
        };
        let mut times: Vec<_> = (0..101).map(|_| time()).collect();
        let first = times[0];
        times.sort_unstable();
        HEAP.set((0, 0));
        let plan = plan_among(ranks);
        let ((held, peak), messages) = (HEAP.get(), plan.peers.len());
        println!(
            "{ranks} ranks: {:.1?} at first, {:.1?} as a median, {messages} messages, {held} bytes held, \
             {peak} at the peak",
            first, times[50]
        );
        (messages, held)
    });
    assert_eq!(small, large);
    assert_eq!(large.0, 26);
}
