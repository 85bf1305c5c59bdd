//! The steps that only particles have: positions, and ghosts that are images.
//!
//! # Safety
//! As in the module above.

use crate::element::Op;
use crate::exchange::schedule::Elements;
use crate::exchange::Array;
use crate::kernels;
use crate::plan::images::Images;
use crate::plan::Selection;

fn first_ghost(ghosts: &Array, images: &Images) -> *mut u8 {
    ghosts.start.wrapping_add(images.first * ghosts.element.size())
}

#[inline(never)]
pub unsafe fn pack(array: &Array, cells: &Elements, message: *mut u8, op: Option<Op>) {
    match (cells, &array.coordinates, op) {
        (Elements::Positions(cells), Some(positions), _) => positions.pack(cells.get().indexes(), message),
        (Elements::Images(images), _, Some(op)) => {
            let (images, ghosts) = (images.get(), first_ghost(array, images.get()));
            match op {
                Op::Sum => kernels::clear_all(message, images.distinct, array.element),
                // It does no harm that one of the values counts twice.
                _ => kernels::unpack(&images.sources, ghosts, message, array.element.size()),
            }
            kernels::combine(&images.sources, ghosts, message, array.element, op);
        }
        _ => unreachable!("images only leave to be combined"),
    }
}

#[inline(never)]
pub unsafe fn unpack(array: &Array, cells: &Elements, message: *const u8) {
    match (cells, &array.coordinates) {
        (Elements::Positions(cells), Some(positions)) => positions.unpack(cells.get().indexes(), message),
        (Elements::Images(images), Some(positions)) => positions.expand(images.get(), message),
        (Elements::Images(images), None) => kernels::pack(
            &images.get().sources,
            message,
            first_ghost(array, images.get()),
            array.element.size(),
        ),
        _ => unreachable!("positions have coordinates"),
    }
}

/// Makes a rank's images of its own `sources`, or with `op` combines them into those.
pub unsafe fn run_locally([from, to]: [&Array; 2], (sources, images): (&Selection, &Images), op: Option<Op>) {
    match (op, from.coordinates.as_ref().zip(to.coordinates.as_ref())) {
        (Some(op), _) => kernels::combine(sources, first_ghost(from, images), to.start, to.element, op),
        (None, Some((own, ghosts))) => ghosts.expand_own(images, (sources.indexes(), own)),
        (None, None) => kernels::pack(sources, from.start, first_ghost(to, images), to.element.size()),
    }
}
