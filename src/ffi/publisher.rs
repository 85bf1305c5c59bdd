//! Publishers
//!
//! The calls have the names of PetaVision's methods. A level is its own request: `publish`, `commit` and
//! `exchange_borders` begin, `is_exchange_finished` tests, and `wait` waits.

use super::block::hx_block;
use super::border::{hx_layer, layer_from};
use super::context::hx_statistics;
use super::convert::{self, borrow, borrow_mut, check_reserved, natural, or_default, output, slice, text};
use super::field::hx_field;
use super::status::{guard, hx_status};
use crate::error::{ensure, Result};
use crate::Publisher;
use std::ffi::{c_char, c_int, c_void};

/// A ring of the last states of a layer, with borders filled: PetaVision's `Publisher`. Delay 0 is the
/// newest. All ranks publish, commit and exchange in the same order; they may wait and read in any order.
pub struct hx_publisher(pub(super) Publisher);

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct hx_publisher_options {
    /// Not 0: each level has a list of its active cells. A batch element may then have 2^32 cells at most.
    pub sparse: i64,
    /// If not 0, the elements that the caller's arrays hold, which must agree with the geometry.
    pub array_length: i64,
    pub reserved: [i64; 6],
}

/// A cell that is not zero. NaN and subnormal numbers are active, and -0.0 is not.
#[repr(C)]
pub struct hx_active {
    /// The cell's position in its batch element, halo included.
    pub index: u32,
    pub value: f32,
}

/// A view of one level. Its pointers stay valid as long as the publisher, and follow the level as it ages.
#[repr(C)]
pub struct hx_cube {
    /// All elements, halo and batch included.
    pub data: *const c_void,
    /// How many they are.
    pub length: i64,
    /// The length of each batch element's list, or -1 while it is out of date. Null unless sparse.
    pub active_counts: *const i64,
    /// The lists, each in ascending order. That of batch element b starts at entry b * length / batch.
    pub active: *const hx_active,
    /// How many batch elements there are.
    pub batch: i64,
    pub reserved: [i64; 3],
}

#[inline]
unsafe fn with(publisher: *mut hx_publisher, body: impl FnOnce(&mut Publisher) -> Result<()>) -> hx_status {
    guard(|| body(&mut borrow_mut(publisher, "the publisher")?.0))
}

#[inline]
unsafe fn at_delay(
    publisher: *mut hx_publisher,
    delay: c_int,
    body: impl FnOnce(&mut Publisher, usize) -> Result<()>,
) -> hx_status {
    with(publisher, |publisher| body(publisher, checked_delay(publisher, delay)?))
}

#[inline]
fn checked_delay(publisher: &Publisher, delay: c_int) -> Result<usize> {
    ensure!(delay >= 0, Argument, "the delay is {delay}, expected 0 to {}", publisher.levels() - 1);
    Ok(delay as usize)
}

/// Creates a publisher whose `levels` levels hold zeros and an update time of minus infinity.
/// Collective over the block. `options` may be null.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_create(
    block: *const hx_block,
    layer: *const hx_layer,
    levels: c_int,
    options: *const hx_publisher_options,
    publisher: *mut *mut hx_publisher,
) -> hx_status {
    convert::create(publisher, |checked| {
        let ring = checked.and(or_default(options).ring(levels));
        Publisher::for_layer(
            &borrow(block, "the block")?.block,
            ring.and_then(|ring| Ok((layer_from(layer)?, ring))),
        )
        .map(hx_publisher)
    })
}

/// Creates a publisher whose levels are arrays of `field`, with the same batch. Collective.
/// A sparse one needs single floats without padding. `options` may be null.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_create_for_field(
    field: *const hx_field,
    levels: c_int,
    options: *const hx_publisher_options,
    publisher: *mut *mut hx_publisher,
) -> hx_status {
    convert::create(publisher, |checked| {
        borrow(field, "the field")?
            .field
            .publisher_for(checked.and(or_default(options).ring(levels)))
            .map(hx_publisher)
    })
}

impl hx_publisher_options {
    fn ring(self, levels: c_int) -> Result<crate::publisher::Ring> {
        check_reserved(&self.reserved, "the options")?;
        Ok(crate::publisher::Ring {
            levels: natural(levels, "the number of levels")?,
            sparse: self.sparse != 0,
            array_len: Some(natural(self.array_length, "the array length")?).filter(|&len| len > 0),
        })
    }
}

/// Destroys the publisher. It does not wait: neighbours still get what has been published.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_destroy(publisher: *mut hx_publisher) -> hx_status {
    convert::destroy(publisher)
}

/// Waits for the oldest level and makes it level 0, contents intact. The other levels age by one.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_increase_time_level(publisher: *mut hx_publisher) -> hx_status {
    with(publisher, Publisher::increase_time_level)
}

/// Copies `activity`, which is as long as a level, into level 0 and begins exchanging its borders.
/// `activity` may be reused at once. If level 0 is still in flight, this waits for it first.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_publish(
    publisher: *mut hx_publisher,
    activity: *const c_void,
    time: f64,
) -> hx_status {
    with(publisher, |publisher| {
        let is_level = publisher.holds(activity.cast());
        ensure!(
            !is_level,
            Argument,
            "the activity lies in the publisher's own levels; use hx_publisher_commit"
        );
        publisher.publish(slice(activity.cast::<u8>(), publisher.level_bytes(), "the activity")?, time)
    })
}

/// Gives level 0, to write the next state into without a copy. It holds what it held before.
/// If it is still in flight, this waits for it first. Writing must end before `hx_publisher_commit`.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_acquire(
    publisher: *mut hx_publisher,
    data: *mut *mut c_void,
) -> hx_status {
    hx_publisher_edit(publisher, 0, data)
}

/// Publishes what has been written into level 0.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_commit(publisher: *mut hx_publisher, time: f64) -> hx_status {
    with(publisher, |publisher| publisher.commit(time))
}

/// Waits for a level and gives it for writing. Its lists are rebuilt when it is next waited for.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_edit(
    publisher: *mut hx_publisher,
    delay: c_int,
    data: *mut *mut c_void,
) -> hx_status {
    at_delay(publisher, delay, |publisher, delay| {
        output(data, "data")?.set(publisher.edit::<u8>(delay)?.as_mut_ptr().cast())
    })
}

/// Waits for level 1 and copies it to level 0, borders and lists included. It sends nothing.
/// With a single level it does nothing.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_copy_forward(publisher: *mut hx_publisher, time: f64) -> hx_status {
    with(publisher, |publisher| publisher.copy_forward(time))
}

/// Begins exchanging a level's borders again. If it is still in flight, this waits for it first.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_exchange_borders(
    publisher: *mut hx_publisher,
    delay: c_int,
) -> hx_status {
    at_delay(publisher, delay, Publisher::exchange_borders)
}

/// Sets `done` to 1 if the level's borders and lists are complete, else to 0. It never blocks.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_is_exchange_finished(
    publisher: *mut hx_publisher,
    delay: c_int,
    done: *mut c_int,
) -> hx_status {
    at_delay(publisher, delay, |publisher, delay| {
        output(done, "done")?.set(publisher.is_exchange_finished(delay)?.into())
    })
}

/// Waits until the level's borders and lists are complete.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_wait(publisher: *mut hx_publisher, delay: c_int) -> hx_status {
    at_delay(publisher, delay, Publisher::wait)
}

/// Waits for a level and gives a view of it. There is nothing to destroy.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_create_cube(
    publisher: *mut hx_publisher,
    delay: c_int,
    cube: *mut hx_cube,
) -> hx_status {
    at_delay(publisher, delay, |publisher, delay| {
        let (cube, length) = (output(cube, "cube")?, publisher.level_len() as i64);
        let batch = publisher.batch() as i64;
        let (data, active_counts, active) = publisher.read(delay)?.addresses();
        cube.set(hx_cube {
            data: data.cast(),
            length,
            active_counts,
            active: active.cast(),
            batch,
            reserved: [0; 3],
        })
    })
}

/// Brings a sparse level's lists up to date, waiting for it if it is in flight.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_update_active_indices(
    publisher: *mut hx_publisher,
    delay: c_int,
) -> hx_status {
    at_delay(publisher, delay, Publisher::update_active_indices)
}

/// The same for every level.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_update_all_active_indices(publisher: *mut hx_publisher) -> hx_status {
    with(publisher, Publisher::update_all_active_indices)
}

/// The time at which a batch element of a level was published.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_last_update_time(
    publisher: *const hx_publisher,
    batch_element: i64,
    delay: c_int,
    time: *mut f64,
) -> hx_status {
    guard(|| {
        let publisher = &borrow(publisher, "the publisher")?.0;
        let (element, delay) =
            (natural(batch_element, "the batch element")?, checked_delay(publisher, delay)?);
        output(time, "time")?.set(publisher.last_update_time(element, delay)?)
    })
}

/// Names the object in messages.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_set_name(
    publisher: *mut hx_publisher,
    name: *const c_char,
) -> hx_status {
    with(publisher, |publisher| text(name, "name").map(|name| publisher.set_name(&name)))
}

/// What the object has done so far.
#[no_mangle]
pub unsafe extern "C" fn hx_publisher_statistics(
    publisher: *const hx_publisher,
    statistics: *mut hx_statistics,
) -> hx_status {
    guard(|| output(statistics, "statistics")?.set(borrow(publisher, "the publisher")?.0.statistics().into()))
}
