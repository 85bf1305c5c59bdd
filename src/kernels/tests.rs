//! The kernels against element-by-element models.

use super::*;
use crate::element::{Element, Op};
use crate::plan::{Block, Dim, Fill, FillValue, Run, Selection};
use fastrand::Rng;

const CELLS: usize = 400;

/// A selection of any kind, and the cells that it names, worked out apart from it.
fn random_selection(random: &mut Rng) -> (Selection, Vec<usize>) {
    let (mut selection, mut cells) = (Selection::default(), Vec::new());
    if random.bool() {
        let longest = [1, 40][random.usize(0..2)];
        for _ in 0..random.usize(0..8) {
            let start = random.usize(0..CELLS - longest);
            cells.extend(start..start + random.usize(1..=longest));
        }
        return (Selection::classify(&cells).unwrap(), cells);
    }
    for _ in 0..random.usize(1..3) {
        let axes = [1, 5, 25].map(|stride| (random.usize(1..=5), stride * [1, 1, -1, 0][random.usize(0..4)]));
        let start = random.usize(130..270);
        selection.push_box(start, axes).unwrap();
        let steps = |(count, stride): (usize, isize)| (0..count as isize).map(move |step| step * stride);
        for z in steps(axes[2]) {
            for y in steps(axes[1]) {
                cells.extend(steps(axes[0]).map(|x| start.wrapping_add_signed(x + y + z)));
            }
        }
    }
    (selection, cells)
}

fn noise(random: &mut Rng, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    random.fill(&mut bytes);
    bytes
}

#[test]
fn pack_and_unpack_move_exactly_the_selection() {
    let mut random = Rng::with_seed(3);
    for size in (0..140).chain([255, 256, 257, 2047, 2048]).cycle().take(1500) {
        let (selection, cells) = random_selection(&mut random);
        assert_eq!(selection.each_run().flat_map(Run::range).collect::<Vec<_>>(), cells);
        let mut array = noise(&mut random, CELLS * size);

        let mut model: Vec<u8> =
            cells.iter().flat_map(|cell| array[cell * size..][..size].to_vec()).collect();
        model.extend([9; 70]);
        let mut message = vec![9; model.len()];
        // SAFETY: the cells lie within the array, and the message has room for them.
        unsafe { pack(&selection, array.as_ptr(), message.as_mut_ptr(), size) };
        assert_eq!(message, model);

        let (message, mut model) = (noise(&mut random, cells.len() * size), array.clone());
        for (at, cell) in cells.iter().enumerate() {
            model[cell * size..][..size].copy_from_slice(&message[at * size..][..size]);
        }
        // SAFETY: as above.
        unsafe { unpack(&selection, message.as_ptr(), array.as_mut_ptr(), size) };
        assert_eq!(array, model);
    }
}

#[test]
fn boxes_that_share_a_long_loop_keep_their_order() {
    let (mut random, size, step) = (Rng::with_seed(13), 1024, 100);
    let noise = noise(&mut random, CELLS * size);
    for _ in 0..200 {
        let (mut selection, mut cells) = (Selection::default(), Vec::new());
        for _ in 0..random.usize(2..5) {
            // Some reach into the step before or after, and so meet other boxes out of turn.
            let (start, run, apart) =
                (random.usize(40..90), random.usize(1..9), [-20, 10, 45][random.usize(0..3)]);
            selection.push_box(start, [(run, 1), (2, apart), (3, step)]).unwrap();
            for row in (0..3).flat_map(|plane| [plane * step, plane * step + apart]) {
                cells.extend((start.wrapping_add_signed(row)..).take(run));
            }
        }
        let (mut array, mut model) = (vec![0; CELLS * size], vec![0; CELLS * size]);
        for (at, cell) in cells.iter().enumerate() {
            model[cell * size..][..size].copy_from_slice(&noise[at * size..][..size]);
        }
        let mut message = vec![0; cells.len() * size];
        // SAFETY: the cells lie within the arrays, and both messages have room for them.
        unsafe {
            unpack(&selection, noise.as_ptr(), array.as_mut_ptr(), size);
            pack(&selection, noise.as_ptr(), message.as_mut_ptr(), size);
        }
        assert!(array == model);
        assert!(message.chunks(size).eq(cells.iter().map(|cell| &noise[cell * size..][..size])));
    }
}

#[test]
fn a_part_is_those_cells_alone() {
    let mut random = Rng::with_seed(12);
    let runs: Vec<_> = (0..1000).flat_map(|run| (0..9).map(move |step| run * 11 % 390 + step)).collect();
    for round in 0..3000 {
        let long = || (Selection::classify(&runs).unwrap(), runs.clone());
        let (selection, cells) = if round % 10 == 0 { long() } else { random_selection(&mut random) };
        let start = random.usize(0..=cells.len());
        let part = start..random.usize(start..=cells.len());
        let mut array: Vec<u32> = (0..CELLS).map(|_| random.u32(..1000)).collect();
        let (mut message, mut model) = (vec![7u32; part.len() + 1], array.clone());
        let (cell, packed) = (array.as_mut_ptr().cast(), message.as_mut_ptr().cast());
        // SAFETY: the cells lie within the array, and the message has room for the part.
        unsafe {
            transfer_part::<false>(&selection, part.clone(), cell, packed, 4);
            combine_part(&selection, part.clone(), packed, cell, Element::of::<u32>(), Op::Sum);
        }
        assert!(cells[part.clone()].iter().map(|&cell| &model[cell]).chain(&[7]).eq(&message));
        cells[part].iter().zip(&message).for_each(|(&cell, value)| model[cell] += value);
        assert_eq!(array, model);
    }
}

#[test]
fn trading_moves_whole_lines_both_ways() {
    let [mut slot, mut to, from] = [1u8, 2, 3].map(|value| [value; 200]);
    // SAFETY: all three are so long.
    assert_eq!(unsafe { trade_bytes(slot.as_mut_ptr(), to.as_mut_ptr(), from.as_ptr(), 200) }, 192);
    assert!(slot[..192] == [3; 192] && slot[192..] == [1; 8] && to[..192] == [1; 192] && to[192..] == [2; 8]);
}

#[test]
fn shares_on_threads_make_up_the_whole() {
    let on_threads = |count, task: &(dyn Fn(usize) + Sync)| {
        assert!(count > 1);
        std::thread::scope(|scope| (0..count).for_each(|number| drop(scope.spawn(move || task(number)))));
    };
    let (workers, mut random, size) = (Workers(Some(std::rc::Rc::new(on_threads))), Rng::with_seed(11), 9001);
    let array = noise(&mut random, CELLS * size);
    for _ in 0..100 {
        let (selection, cells) = random_selection(&mut random);
        let (mut message, mut back) = (vec![0; cells.len() * size], vec![0; array.len()]);
        // SAFETY: the cells lie within both arrays, and the message has room for them.
        unsafe { workers.transfer::<false>(&selection, array.as_ptr(), message.as_mut_ptr(), size) };
        assert!(message.chunks(size).eq(cells.iter().map(|cell| &array[cell * size..][..size])));
        if cells.iter().collect::<std::collections::HashSet<_>>().len() == cells.len() {
            // SAFETY: as above, and no cell is written twice.
            unsafe { workers.transfer::<true>(&selection, message.as_ptr(), back.as_mut_ptr(), size) };
            let kept = |cell: usize| back[cell * size..][..size] == array[cell * size..][..size];
            assert!((0..CELLS).all(|cell| kept(cell) == cells.contains(&cell)));
        }
    }
}

#[test]
fn blocks_copy_between_different_strides() {
    let from: Vec<u8> = (0..24).collect();
    let mut to = [0; 10];
    let block = Block::new(13, 1, [Dim { count: 3, from: 1, to: 1 }, Dim { count: 2, from: -6, to: 5 }]);
    // SAFETY: both rows lie within both arrays.
    unsafe { copy_blocks(&[block], from.as_ptr(), to.as_mut_ptr(), 1) };
    assert_eq!(to, [0, 13, 14, 15, 0, 0, 7, 8, 9, 0]);
}

#[test]
fn combining_follows_message_order() {
    let mut random = Rng::with_seed(4);
    for op in [Op::Sum, Op::Min, Op::Max].into_iter().cycle().take(600) {
        let (selection, cells) = random_selection(&mut random);
        let mut pairs =
            |len| -> Vec<[f64; 2]> { (0..len).map(|_| [random.f64() * 1e16, random.f64()]).collect() };
        let (mut array, message) = (pairs(CELLS), pairs(cells.len()));
        let mut model = array.clone();
        for (&cell, new) in cells.iter().zip(&message) {
            model[cell] = [0, 1].map(|at| match op {
                Op::Sum => model[cell][at] + new[at],
                Op::Min => model[cell][at].min(new[at]),
                Op::Max => model[cell][at].max(new[at]),
            });
        }
        // SAFETY: the cells lie within the array, and the message holds one element for each.
        unsafe {
            combine(
                &selection,
                message.as_ptr().cast(),
                array.as_mut_ptr().cast(),
                Element::of::<[f64; 2]>(),
                op,
            )
        };
        assert_eq!(array, model);
    }
}

#[test]
fn fills_set_and_negate() {
    let mut array = [1i16, 2, 3, 4, 5];
    let constant = FillValue::Constant(7i16.to_ne_bytes().to_vec().into());
    for (cells, value) in [([0, 1], constant), ([1, 4], FillValue::Negated)] {
        let change = Fill { array: 0, cells: Selection::classify(&cells).unwrap(), value };
        // SAFETY: the cells lie within the array.
        unsafe { fill(&change, array.as_mut_ptr().cast(), Element::of::<i16>()) };
    }
    assert_eq!(array, [7, -7, 3, 4, -5]);
}

#[test]
fn minus_zero_is_the_less_whichever_comes_first() {
    let (cells, message) = (Selection::classify(&[0, 1]).unwrap(), [0.0f64, -0.0]);
    for (op, expected) in [(Op::Min, -0.0f64), (Op::Max, 0.0)] {
        let mut array = [-0.0f64, 0.0];
        // SAFETY: both have the two cells.
        unsafe {
            combine(&cells, message.as_ptr().cast(), array.as_mut_ptr().cast(), Element::of::<f64>(), op)
        };
        assert_eq!(array.map(f64::to_bits), [expected.to_bits(); 2]);
    }
}
