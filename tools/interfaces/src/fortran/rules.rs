//! What the header's types do not say. A `*` in a function's name matches anything, and the first match wins.
//!
//! The expressions are Fortran. In them `c_x` is what C gets for the parameter `x`, and `v_x` is the view of
//! the array `x`. They may call what `fortran/notes.inc` defines.

/// How long an array must be.
#[derive(Clone, Copy)]
pub enum Extent {
    /// Its length is passed as this parameter, which Fortran callers leave out.
    Gives(&'static str),
    /// At least this many values.
    Values(&'static str),
    /// At least this many bytes, of any type.
    Bytes(&'static str),
    /// The type and shape of this layout.
    Like(&'static str),
}
use Extent::*;

const ON_ROOT: Extent = Values("on_root(context, root, c_count * ranks_of(context))");
const FOR_ALL: Extent = Values("c_count * ranks_of(context)");
const SUM_OF_SIZES: Extent = Values("sum_of(c_sizes)");

const EXTENTS: &[(&str, &str, Extent)] = &[
    ("hx_border_*", "array", Like("border%layout")),
    ("hx_publisher_*", "activity", Like("publisher%layout")),
    ("hx_field_*", "array", Like("allocation_layout(field)")),
    ("hx_field_*", "global", Like("global_layout(field, root)")),
    ("hx_context_max_location", "value", Values("1_int64")),
    ("hx_context_gather", "receive", ON_ROOT),
    ("hx_context_scatter", "send", ON_ROOT),
    ("hx_context_gather_variable", "receive", SUM_OF_SIZES),
    ("hx_context_scatter_variable", "send", SUM_OF_SIZES),
    ("hx_context_*_variable", "sizes", Values("on_root(context, root, ranks_of(context))")),
    ("hx_context_scatter*", "receive", Gives("count")),
    ("hx_context_all_gather", "receive", FOR_ALL),
    ("hx_context_all_to_all", "send", FOR_ALL),
    ("hx_context_all_to_all", "receive", FOR_ALL),
    ("hx_context_shift", "receive", Gives("capacity")),
    ("hx_context_*_by_plan", "send", Values("total_of(send_plan)")),
    ("hx_context_*_by_plan", "receive", Values("total_of(receive_plan)")),
    ("hx_context_*", "data", Gives("count")),
    ("hx_context_*", "send", Gives("count")),
    ("hx_context_*", "receive", Values("c_count")),
    ("hx_factorize2", "grid", Values("2_int64")),
    ("hx_factorize3", "grid", Values("3_int64")),
    ("hx_position2", "grid", Values("2_int64")),
    ("hx_position3", "grid", Values("3_int64")),
    ("hx_position2", "position", Values("2_int64")),
    ("hx_position3", "position", Values("3_int64")),
    ("hx_distribution_*", "sizes", Gives("count")),
    ("hx_distribution_*", "globals", Gives("count")),
    ("hx_distribution_*", "owners", Values("c_count")),
    ("hx_grid_*", "axes", Gives("count")),
    ("hx_grid_create_from_tiles", "tiles", Gives("tile_count")),
    ("hx_grid_compute_owners", "ranks", Gives("count")),
    ("hx_grid_compute_owners", "cells", Values("c_count * grid%notes%axes")),
    ("hx_grid_compute_owners", "tiles", Values("c_count")),
    ("hx_grid_list_tiles", "tiles", Gives("count")),
    ("hx_grid_create_balanced", "weights", Gives("count")),
    ("hx_seams_*", "axes", Gives("count")),
    ("hx_seams_*", "seams", Values("int(HX_CUBE_SEAMS, int64)")),
    ("hx_particles_create", "axes", Values("int(grid%notes%axes, int64)")),
    ("hx_particles_set_box", "axes", Values("axes_of(particles)")),
    ("hx_particles_list_faces", "faces", Gives("count")),
    ("hx_particles_balance", "weights", Values("c_count")),
    ("*", "arrays", Gives("count")),
    ("hx_halo_*", "required", Gives("count")),
    ("hx_halo_*", "neighbors", Gives("count")),
    ("hx_halo_*", "columns", Gives("count")),
    ("hx_halo_*", "locals", Values("c_count")),
    ("hx_halo_*", "slots", Gives("count")),
    ("hx_halo_*", "provided", Gives("count")),
    ("hx_irregular_*", "destinations", Gives("count")),
    ("hx_irregular_*", "ranks", Gives("count")),
    ("hx_irregular_*", "sources", Gives("count")),
    ("hx_irregular_*", "counts", Values("traffic_of(irregular, RANK_COUNT)")),
    ("hx_irregular_received_sizes", "sizes", Gives("count")),
    ("hx_irregular_*", "sizes", Values("c_count")),
    ("hx_irregular_*_uniform", "send", Bytes("c_size * traffic_of(irregular, DATUMS_OUT)")),
    ("hx_irregular_*_uniform", "receive", Bytes("c_size * traffic_of(irregular, DATUMS_IN)")),
    ("hx_irregular_*_variable", "send", Bytes("traffic_of(irregular, BYTES_OUT)")),
    ("hx_irregular_*_variable", "receive", Bytes("traffic_of(irregular, BYTES_IN)")),
    ("hx_irregular_*", "replies", Bytes("c_size * traffic_of(irregular, DATUMS_IN)")),
    ("hx_irregular_*", "answers", Bytes("c_size * traffic_of(irregular, DATUMS_OUT)")),
    ("hx_plan_*", "quantities", Gives("ranks")),
    ("hx_plan_*", "owners", Gives("count")),
    ("hx_plan_create_expanded", "counts", Values("total_of(other)")),
];

/// Numbers that follow from the arrays in another way than by [`Gives`].
const DERIVED: &[(&str, &str, &str)] = &[
    ("hx_context_all_to_all", "count", "share_of(context, v_send%count)"),
    ("hx_irregular_*_uniform", "size", "datum_bytes(v_send)"),
    ("hx_irregular_*_replies", "size", "datum_bytes(v_replies)"),
];

/// What a handle remembers, for checking and shaping arrays.
pub const NOTES: &[(&str, &str)] = &[
    ("hx_border", "type(array_layout) :: layout = array_layout()"),
    ("hx_field", "type(array_layout) :: layout = array_layout()"),
    ("hx_field", "type(grid_notes) :: grid = grid_notes()"),
    ("hx_grid", "type(grid_notes) :: notes = grid_notes()"),
    ("hx_halo", "type(hx_halo_info) :: info = hx_halo_info()"),
    ("hx_irregular", "integer(int64), pointer :: traffic(:) => null()"),
    ("hx_publisher", "type(array_layout) :: layout = array_layout()"),
    ("hx_transfer", "type(view_notes) :: fields(2) = view_notes()"),
];

/// Statements that keep those notes after a call has succeeded.
const HOOKS: &[(&str, &str)] = &[
    ("hx_border_create", "border%layout = layer_layout(layer)"),
    ("hx_publisher_create", "publisher%layout = layer_layout(layer)"),
    ("hx_publisher_create_for_field", "publisher%layout = field%layout"),
    ("hx_grid_create", "call note_grid(grid, context, axes, c_options%fortran_order)"),
    (
        "hx_grid_create_from_tiles",
        "call note_grid(grid, context, axes, c_options%fortran_order, c_tile_count)",
    ),
    ("hx_grid_create_balanced", "call note_balanced(balanced, grid)"),
    ("hx_transfer_create", "transfer%fields = [views_of(from), views_of(to)]"),
    ("hx_field_create_part", "call note_alike(field, whole)"),
    ("hx_field_on_tile", "call note_alike(view, field)"),
    ("hx_field_create", "call note_field(field, grid, spec)"),
    ("hx_halo_create*", "code = raw_halo_describe(halo%ptr, halo%info)"),
    ("hx_irregular_create", "call note_irregular(irregular, context)"),
    ("hx_irregular_destroy", "if (associated(irregular%traffic)) deallocate (irregular%traffic)"),
    ("hx_irregular_*_data_uniform*", "call note_plan(irregular, c_count, c_received)"),
    (
        "hx_irregular_create_data_variable",
        "call note_plan(irregular, c_count, c_received, sum_of(c_sizes), c_received_bytes)",
    ),
];

/// Pointers to a single value that the call writes.
pub const RESULTS: &[&str] = &[
    "comm",
    "count",
    "done",
    "ghosts",
    "global",
    "level",
    "local",
    "location",
    "owned",
    "rank",
    "received",
    "received_bytes",
    "seam",
    "size",
    "time",
];
/// Those of them that it reads too.
pub const UPDATED: &[&str] = &["location"];
/// A `void *` that is no array.
pub const ADDRESSES: &[&str] = &["stream", "user"];
/// A `void **` or `char **` that is a list.
pub const ADDRESS_LISTS: &[&str] = &["from", "names", "to"];
pub const LOGICAL: &[&str] = &["compress", "done"];

const OPTIONAL: &[(&str, &str)] = &[
    ("hx_particles_exchange", "positions"),
    ("hx_particles_begin", "positions"),
    ("hx_particles_balance", "weights"),
    ("*", "options"),
    ("*", "width"),
    ("hx_block_create", "grid"),
    ("hx_block_create", "shape"),
];

/// These get a raw interface only. Their wrappers are in `fortran/`.
pub const BY_HAND: &[&str] = &[
    "hx_field_allocate",
    "hx_field_free",
    "hx_grid_load",
    "hx_grid_save",
    "hx_irregular_migrate",
    "hx_last_error",
    "hx_publisher_acquire",
    "hx_publisher_edit",
    "hx_transfer_begin",
    "hx_transfer_exchange",
    "hx_version",
];

/// C's `MPI_Request` has no counterpart that is the same in every MPI.
pub const LEFT_OUT: &[&str] = &["hx_border_begin_mpi", "hx_request_wait_mpi"];

/// Members whose default is not zero.
pub const DEFAULTS: &[(&str, &str)] = &[("fortran_order", "1")];

fn matches(pattern: &str, name: &str) -> bool {
    match pattern.split_once('*') {
        None => pattern == name,
        Some((start, rest)) => {
            name.strip_prefix(start).is_some_and(|name| (0..=name.len()).any(|at| matches(rest, &name[at..])))
        }
    }
}

fn find<T: Copy>(table: &[(&str, &str, T)], function: &str, parameter: &str) -> Option<T> {
    table.iter().find(|row| matches(row.0, function) && row.1 == parameter).map(|row| row.2)
}

pub fn extent(function: &str, parameter: &str) -> Option<Extent> {
    find(EXTENTS, function, parameter)
}

pub fn derived(function: &str, parameter: &str) -> Option<&'static str> {
    find(DERIVED, function, parameter)
}

pub fn hook(function: &str) -> Option<&'static str> {
    HOOKS.iter().find(|row| matches(row.0, function)).map(|row| row.1)
}

pub fn is_optional(function: &str, parameter: &str) -> bool {
    OPTIONAL.iter().any(|row| matches(row.0, function) && row.1 == parameter)
}

pub fn uncovered(owner: &str, name: &str) -> String {
    format!("no rule says how Fortran passes `{name}` of {owner}; add one to tools/interfaces/src/fortran/rules.rs")
}
