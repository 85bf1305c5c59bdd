// halox: halo exchange for MPI simulators. Generated from src/ffi by `cargo run -p halox-interfaces`.
//
// - Functions return HX_OK or a failure, whose cause hx_last_error gives. A refused call leaves its
//   outputs alone. Nothing aborts.
// - A function is local unless its comment says otherwise. Ranks make collective calls in the same order.
//   A bad argument to one that creates, plans, saves or loads fails on all ranks, if each passes a handle.
// - Destroying is local, never waits for another rank, accepts null, and is possible after MPI_Finalize.
// - A pointer may be null if its length is zero. Pointers are not kept unless the comment says so.
// - Zero an options struct first: all zeros, like a null pointer, means the defaults.
// - A context and its objects serve one thread at a time.
// - Ranks, indexes and delays start at 0. Counts and lengths are of elements, unless they say bytes.
// - Arguments come in this order: handle, choices, count, inputs, options, outputs.
// - What a rank computes is its own; its copies of what others own are its ghosts.

#ifndef HALOX_H
#define HALOX_H

#include <stdint.h>

#ifndef HALOX_NO_MPI
#include <mpi.h>
#define HALOX_HAS_MPI
#elif !defined(MPI_COMM_WORLD)
// Without MPI, every communicator stands for one rank. A program with stubs of its own includes those first.
typedef int MPI_Comm;
typedef int MPI_Request;
#define MPI_COMM_WORLD 0
#endif

#define HALOX_VERSION_MAJOR 1
#define HALOX_VERSION_MINOR 1
#define HALOX_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif

// ===========================================================================================================
// Errors and the version
// ===========================================================================================================

// How a call went. After a failure, `hx_last_error` has the cause.
typedef enum hx_status {
  HX_OK = 0,
  // An argument is missing, out of range or contradicts another.
  HX_ERROR_ARGUMENT = 1,
  // Ranks disagree about something that they must share.
  HX_ERROR_MISMATCH = 2,
  // The call is not possible now, such as an exchange before its plan or after `MPI_Finalize`.
  HX_ERROR_STATE = 3,
  // Memory ran out.
  HX_ERROR_MEMORY = 4,
  // MPI reported a failure.
  HX_ERROR_MPI = 5,
  // A wait outlasted the time-out.
  HX_ERROR_TIMEOUT = 6,
  // A file is missing, damaged or cannot be written.
  HX_ERROR_FILE = 7,
  // A GPU or another memory space failed.
  HX_ERROR_DEVICE = 8,
  // A fault in halox itself.
  HX_ERROR_INTERNAL = 9,
} hx_status;

// The message of the calling thread's latest failure, or "". It is valid until the thread's next failure.
const char *hx_last_error(void);

// The library's version, such as "1.2.3".
const char *hx_version(void);

// ===========================================================================================================
// Types and operations
//
// They are plain integers, so that a bad value can be refused.
// ===========================================================================================================

// The type of the numbers in an array. `HX_BYTE` is opaque data without arithmetic.
typedef int hx_type;

#define HX_BYTE 1
#define HX_INT8 2
#define HX_UINT8 3
#define HX_INT16 4
#define HX_UINT16 5
#define HX_INT32 6
#define HX_UINT32 7
#define HX_INT64 8
#define HX_UINT64 9
#define HX_FLOAT 10
#define HX_DOUBLE 11
#define HX_FLOAT_COMPLEX 12
#define HX_DOUBLE_COMPLEX 13

// How values are combined.
typedef int hx_op;

#define HX_SUM 1
#define HX_MIN 2
#define HX_MAX 3

// For a grid's reverse exchanges, and transfers: the value replaces the point's. Two values for one point are refused.
#define HX_REPLACE 6

// ===========================================================================================================
// Contexts
//
// Start with `hx_context_create`, at the end of this section.
// ===========================================================================================================

// A group of ranks on which objects are created. It has a duplicate of its communicator.
typedef struct hx_context hx_context;

// A zero field leaves the setting to the environment.
typedef struct hx_context_options {
  // Seconds after which a wait returns `HX_ERROR_TIMEOUT`.
  double timeout;
  // MPI messages are split into pieces of this many bytes, at most 2^30.
  int64_t split_bytes;
  // Not 0: ranks of one node use MPI messages too.
  int64_t no_shared_memory;
  // Not 0: objects measure the times in their statistics.
  int64_t timing;
  int64_t reserved[12];
} hx_context_options;

// What an object has done on this rank.
typedef struct hx_statistics {
  // Exchanges begun.
  int64_t exchanges;
  // Bytes that the rank sent to itself.
  int64_t bytes_self;
  // Bytes sent through mailboxes in shared memory.
  int64_t bytes_mailbox;
  // Bytes copied straight into a neighbour's array.
  int64_t bytes_direct;
  // Bytes sent as MPI messages.
  int64_t bytes_mpi;
  // The size of the staging buffers that are held now.
  int64_t staging_bytes;
  // With the `timing` option or `HALOX_STATISTICS`: the time in begins, which pack and send.
  double pack_seconds;
  // Likewise: the time in tests and waits, which also unpack.
  double wait_seconds;
  // Likewise: the rank that was waited for longest, or -1.
  int64_t most_awaited;
  int64_t reserved[7];
} hx_statistics;

// `hx_context_create` for a communicator's Fortran handle. Collective. `options` may be null.
hx_status hx_context_create_fortran(int comm, const hx_context_options *options, hx_context **context);

// `hx_context_attach` for a communicator's Fortran handle.
hx_status hx_context_attach_fortran(int comm, hx_context **context);

// Creates a context of one rank that never calls MPI, and works before `MPI_Init` too.
hx_status hx_context_create_serial(hx_context **context);

// Destroys the handle. The context itself lasts as long as its objects.
hx_status hx_context_destroy(hx_context *context);

// This process's rank.
hx_status hx_context_rank(const hx_context *context, int *rank);

// The number of ranks.
hx_status hx_context_size(const hx_context *context, int *size);

// One piece of a larger job.
typedef void (*hx_task)(int64_t index, void *job);

// Must call `task(index, job)` once for each index below `count`, on any threads, and return when all have
// ended. A static schedule keeps memory near the threads that use it. Tasks never call MPI.
typedef void (*hx_parallel_for)(int64_t count, hx_task task, void *job, void *user);

// Lends halox the caller's threads for large packs, publishes and first touches, or takes them back if
// `parallel_for` is null. It is called only from within halox calls, and is kept with `user`.
hx_status hx_context_set_parallel_for(hx_context *context, hx_parallel_for parallel_for, void *user);

// Returns other than 0 to end a wait.
typedef int (*hx_interrupted)(void *user);

// Has each wait ask `interrupted` about every 0.05 s, so that a signal can end it with `HX_ERROR_TIMEOUT` and all
// that follows a time-out. Null ends that. It must not call halox, is kept with `user`, and serves the context's blocks too.
hx_status hx_context_set_interrupt(hx_context *context,
                                   hx_interrupted interrupted,
                                   void *user);

// These macros and `hx_comm_to_fortran` are internal. Communicators cross into the library as Fortran
// handles, which are the same type in every MPI.
#ifdef HALOX_HAS_MPI
#ifdef MPI_ABI_VERSION
#define HALOX_COMM_TO_INT MPI_Comm_toint
#define HALOX_COMM_FROM_INT MPI_Comm_fromint
#else
#define HALOX_COMM_TO_INT MPI_Comm_c2f
#define HALOX_COMM_FROM_INT MPI_Comm_f2c
#endif
#if defined(MPI_ABI_VERSION)
#define HALOX_MPI_MARK hx_needs_halox_built_for_any_mpi
#elif defined(OPEN_MPI)
#define HALOX_MPI_MARK hx_needs_halox_built_for_open_mpi_not_mpich
#elif defined(MPICH)
#define HALOX_MPI_MARK hx_needs_halox_built_for_mpich_not_open_mpi
#endif
#if defined(HALOX_MPI_MARK) && defined(__cplusplus)
extern "C" const volatile char HALOX_MPI_MARK;
#elif defined(HALOX_MPI_MARK)
extern const volatile char HALOX_MPI_MARK;
#else
#define HALOX_MPI_MARK 0
#endif

// Outside MPI's lifetime a conversion would abort; the library reports that instead. Reading the mark
// makes the linker refuse a halox that was built for another MPI.
static inline int hx_comm_to_fortran(MPI_Comm comm) {
  int started = 0, ended = HALOX_MPI_MARK;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started && !ended ? HALOX_COMM_TO_INT(comm) : 0;
}
#else
static inline int hx_comm_to_fortran(MPI_Comm comm) {
  (void)comm;
  return 0;
}
#endif

// Creates a context for the ranks of `comm`, which may be freed afterwards. Collective. `options` may be null.
static inline hx_status hx_context_create(MPI_Comm comm, const hx_context_options *options,
                                          hx_context **context) {
  return hx_context_create_fortran(hx_comm_to_fortran(comm), options, context);
}

// Gives a new handle to the one context that is attached to `comm` until that is freed, so that
// independent parts of a program share it. Collective on the first call for `comm`.
static inline hx_status hx_context_attach(MPI_Comm comm, hx_context **context) {
  return hx_context_attach_fortran(hx_comm_to_fortran(comm), context);
}

// ===========================================================================================================
// Requests
//
// Each `exchange` function has a `begin` twin that gives a request. The publisher alone keeps its own.
// ===========================================================================================================

// An exchange that has begun. Requests may be finished in any order, and outlive their object.
typedef struct hx_request hx_request;

// Waits for the exchange, frees the request and sets it to null. A null request is finished already.
// After `HX_ERROR_TIMEOUT` the request remains, to be waited for again or destroyed.
hx_status hx_request_wait(hx_request **request);

// Like `hx_request_wait` if the exchange has ended, and `done` is 1. Otherwise `done` is 0. It never blocks.
hx_status hx_request_test(hx_request **request, int *done);

// Gives an exchange up. Neighbours still get their data, and the caller's arrays are not touched again.
// An array from `hx_field_allocate` is the exception: neighbours may still use it, so it can only be freed.
hx_status hx_request_destroy(hx_request *request);

// ===========================================================================================================
// Grids
// ===========================================================================================================

// A structured grid: cut into one tile for each rank, or made from a list of tiles.
typedef struct hx_grid hx_grid;

// The most axes of a grid. Fields add their components inside these and their batch outside.
#define HX_MAX_AXES 6

// One axis of a grid. Only `cells` is needed.
typedef struct hx_axis {
  // Cells on all ranks together.
  int64_t cells;
  // Not 0: the axis wraps round. Otherwise it ends in walls.
  int64_t periodic;
  // How many tiles it is cut into. 0 leaves that to halox, and 1 keeps it whole.
  int64_t tiles;
  // The cells of each of the `tiles` tiles, which may be 0. Null makes them even, the larger ones first.
  const int64_t *sizes;
  // With the `own_tiles` option: this rank's first cell, and how many it has.
  int64_t own_start;
  int64_t own_cells;
  int64_t reserved[2];
} hx_axis;

typedef struct hx_grid_options {
  // Not 0: the first axis varies fastest in memory, as in Fortran. Otherwise the last does, as in C.
  int64_t fortran_order;
  // Not 0: the first axis varies fastest among the ranks. Otherwise the last does, as in MPI's topologies.
  int64_t first_axis_ranks;
  // Not 0: tile counts and periodicity come from the context's Cartesian communicator. If that has fewer
  // dimensions than the grid has axes, the axes with `tiles` 1 are passed over.
  int64_t cartesian;
  // Not 0: each rank gives its own tile on every axis whose `tiles` is not 1. Ranks may be in any order.
  int64_t own_tiles;
  int64_t reserved[4];
} hx_grid_options;

// This rank's tile, axis by axis. Of a grid from tiles it is the first, as if that were the only one.
typedef struct hx_grid_info {
  int64_t axes;
  // The tile's first global cell, and how many it has.
  int64_t start[HX_MAX_AXES];
  int64_t cells[HX_MAX_AXES];
  // Which tile it is, and how many there are.
  int64_t position[HX_MAX_AXES];
  int64_t tiles[HX_MAX_AXES];
  // How many tiles this rank has. It is 1 unless the grid was made from tiles.
  int64_t tile_count;
  int64_t reserved[11];
} hx_grid_info;

// Creates a grid of `count` axes, in the order of an array's subscripts. Collective. `options` may be null.
hx_status hx_grid_create(const hx_context *context,
                         int64_t count,
                         const hx_axis *axes,
                         const hx_grid_options *options,
                         hx_grid **grid);

// Destroys the handle. The grid itself lasts as long as its fields and requests.
hx_status hx_grid_destroy(hx_grid *grid);

// Describes this rank's tile.
hx_status hx_grid_describe(const hx_grid *grid, hx_grid_info *info);

// Names the object in messages.
hx_status hx_grid_set_name(hx_grid *grid, const char *name);

// What the object has done so far.
hx_status hx_grid_statistics(const hx_grid *grid, hx_statistics *statistics);

// ===========================================================================================================
// Fields on a grid
// ===========================================================================================================

// The layout of any number of arrays on a grid.
typedef struct hx_field hx_field;

// What the ghosts beyond a wall are filled with. Where walls meet, the axis that is outer in memory acts
// last, on what the inner one has made.
typedef int hx_wall;

// Nothing. A ghost that is also in another rank's reach takes the value that the nearest tile has there,
// unless the grid is made from tiles.
#define HX_WALL_LEAVE 0

// The axis's `constant`.
#define HX_WALL_CONSTANT 1

// The last point.
#define HX_WALL_REPEAT 2

// A mirror in the wall's face: b a | a b.
#define HX_WALL_EVEN 3

// The same with the sign changed.
#define HX_WALL_ODD 4

// A mirror in the last point: c b | a b c.
#define HX_WALL_EVEN_ABOUT_POINT 5

// The same with the sign changed.
#define HX_WALL_ODD_ABOUT_POINT 6

// A mirror in the wall itself, which is a point of a nodal axis. It negates the components along its axis.
#define HX_WALL_SLIP 7

// A field along one axis. Pairs are low side, high side.
typedef struct hx_field_axis {
  // The ghosts, at most 65536. They may reach past the next tile, or round the whole domain.
  int64_t halo[2];
  // Not 0: values lie on the cells' edges, so a tile of n cells holds n + 1 and shares its ends.
  int64_t nodal;
  // The array's length along the axis, if it is padded. It may differ between ranks.
  int64_t allocated;
  // Ignored on a periodic axis.
  hx_wall wall[2];
  // For `HX_WALL_CONSTANT`: one element, which is copied. Null means zero.
  const void *constant[2];
  int64_t reserved[1];
} hx_field_axis;

// Describes a field. Only `type` is needed.
typedef struct hx_field_spec {
  hx_type type;
  // Values per point, innermost in memory. 0 means 1.
  int components;
  // The ghosts on every side of every axis. Set either this or the halos in `axes`.
  int64_t halo;
  // How many whole arrays follow one another. 0 means 1.
  int64_t batch;
  // Not 0: only faces are exchanged, not edges and corners.
  int64_t star;
  hx_field_axis axes[HX_MAX_AXES];
  // One element, for ghosts over holes, which is copied. Null leaves them alone.
  const void *hole;
  // For each of batch * components values, components first: 0 for a scalar, a + 1 for a vector's component
  // along axis a, or -(a + 1) for one that never changes sign, like a cell's width. It is copied. Null means scalars.
  const int *along;
  int64_t reserved[2];
} hx_field_spec;

// A box of array subscripts, which count from the first ghost, or of global cells.
typedef struct hx_box {
  int64_t begin[HX_MAX_AXES];
  // One past the last.
  int64_t end[HX_MAX_AXES];
} hx_box;

// A field's arrays on this rank. An element is one point with all its components.
typedef struct hx_field_info {
  int64_t element_bytes;
  // The elements of an array, with ghosts, padding and batch. An empty tile has none.
  int64_t length;
  // Those of the whole field, as `hx_field_gather` stores it. It is -1 if they are more than 2^48.
  int64_t global_length;
  // The length of each axis with its ghosts, but without padding.
  int64_t extent[HX_MAX_AXES];
  // The elements between neighbours along each axis.
  int64_t stride[HX_MAX_AXES];
  // Those between the arrays of a batch.
  int64_t batch_stride;
  // The rank's own points.
  hx_box own;
  // Added to a subscript, it gives the global index.
  int64_t origin[HX_MAX_AXES];
  // The tile's panel.
  int64_t panel;
  // The byte at which the tile's array starts in what `hx_field_allocate` gives.
  int64_t offset;
  int64_t reserved[10];
} hx_field_info;

// A rank's own points, divided for overlapping computation with an exchange.
typedef struct hx_overlap {
  // What can be updated while the ghosts are under way. It may be empty.
  hx_box core;
  // The rest, in `rim_count` boxes that are not empty.
  int64_t rim_count;
  hx_box rim[12];
  int64_t reserved[4];
} hx_overlap;

// Creates a field. Collective.
hx_status hx_field_create(const hx_grid *grid, const hx_field_spec *spec, hx_field **field);

// Destroys the field and frees the arrays that were allocated for it. Requests stay valid.
hx_status hx_field_destroy(hx_field *field);

// Describes the field's arrays on this rank.
hx_status hx_field_describe(const hx_field *field, hx_field_info *info);

// Divides the own points for a stencil that reaches `width` points, or as far as the halo if that is 0.
hx_status hx_field_describe_overlap(const hx_field *field, int width, hx_overlap *overlap);

// Allocates a zeroed array, aligned to 128 bytes. Collective. Ranks of one node copy between such arrays
// directly where that is faster, unless the field is padded. On a grid from tiles, it has the arrays of all the rank's
// tiles end to end, each at the next multiple of 128 bytes.
hx_status hx_field_allocate(hx_field *field,
                            void **data);

// Frees an array from `hx_field_allocate`, or null. Exchanges in flight keep it until they end.
hx_status hx_field_free(hx_field *field, void *data);

// Collects every rank's own points in `global` on `root`, without ghosts or padding. Collective.
// A nodal axis has one more point than cells there, even if it is periodic. On a grid from tiles, `array` has those of
// all the rank's tiles as `hx_field_allocate` lays them out, panels follow one another, and holes get `hole` if there is one.
hx_status hx_field_gather(const hx_field *field,
                          int root,
                          const void *array,
                          void *global);

// The reverse of `hx_field_gather`. Ghosts are left alone. Collective.
hx_status hx_field_scatter(const hx_field *field, int root, const void *global, void *array);

// ===========================================================================================================
// Exchanges on a grid
// ===========================================================================================================

// One array of an exchange. On a grid from tiles, a call lists the views of the same fields for each tile, tile by tile.
typedef struct hx_grid_array {
  const hx_field *field;
  // It may be null on an empty tile. If it is from `hx_field_allocate`, it must be so on all ranks.
  void *data;
} hx_grid_array;

// Fills the ghosts of `count` arrays up to `width` deep, or all of them if that is 0, with one message per
// neighbour. The neighbours make the same call. The shared ends of nodal fields are left alone.
hx_status hx_grid_exchange(hx_grid *grid, int width, int64_t count, const hx_grid_array *arrays);

// Begins `hx_grid_exchange`. In all of a grid's begin calls, the arrays must live until the request is
// finished, and what is received must be left alone. What is sent may be read but not changed.
// Wall fills are complete when the request is.
hx_status hx_grid_begin(hx_grid *grid,
                        int width,
                        int64_t count,
                        const hx_grid_array *arrays,
                        hx_request **request);

// Combines every ghost into the point that it stands for, every periodic image counted, with the same bits
// on every run. Ghosts keep their values, and those beyond walls take no part. Of the holders of a nodal
// field's shared point only one gets it; follow with `hx_grid_exchange_shared_sum`.
hx_status hx_grid_exchange_reverse(hx_grid *grid,
                                   hx_op op,
                                   int width,
                                   int64_t count,
                                   const hx_grid_array *arrays);

// Begins `hx_grid_exchange_reverse`.
hx_status hx_grid_begin_reverse(hx_grid *grid,
                                hx_op op,
                                int width,
                                int64_t count,
                                const hx_grid_array *arrays,
                                hx_request **request);

// The exact transpose of `hx_grid_exchange`: adds each ghost that an exchange writes to the point that it would
// come from, through walls and seams too, and sets it to zero.
hx_status hx_grid_exchange_adjoint(hx_grid *grid,
                                   int width,
                                   int64_t count,
                                   const hx_grid_array *arrays);

// Begins `hx_grid_exchange_adjoint`.
hx_status hx_grid_begin_adjoint(hx_grid *grid,
                                int width,
                                int64_t count,
                                const hx_grid_array *arrays,
                                hx_request **request);

// Gives every holder of a nodal field's shared point the sum of all their values, with the same bits on each.
// They are added in order of rank or, on a grid from tiles, of panel and then of each tile's first cell in memory.
hx_status hx_grid_exchange_shared_sum(hx_grid *grid,
                                      int64_t count,
                                      const hx_grid_array *arrays);

// Begins `hx_grid_exchange_shared_sum`. The shared points have no meaning until the request is finished.
hx_status hx_grid_begin_shared_sum(hx_grid *grid,
                                   int64_t count,
                                   const hx_grid_array *arrays,
                                   hx_request **request);

// Gives every holder of a nodal field's shared point the value of the tile that starts there.
hx_status hx_grid_exchange_shared_copy(hx_grid *grid, int64_t count, const hx_grid_array *arrays);

// Begins `hx_grid_exchange_shared_copy`.
hx_status hx_grid_begin_shared_copy(hx_grid *grid,
                                    int64_t count,
                                    const hx_grid_array *arrays,
                                    hx_request **request);

// ===========================================================================================================
// Tile lists, seams and parts
// ===========================================================================================================

// A box of global cells. Tiles of different panels touch only through seams. Panels count from 0 to the
// highest that has a tile, and each has the grid's axes. Here and below, entries for further axes are ignored.
typedef struct hx_tile {
  hx_box cells;
  int64_t panel;
  int64_t reserved[3];
} hx_tile;

// Says where the points in a box of a panel really are. Cell i lies at i + 1/2 and node i at i. Position p,
// in `cells` or on its edge, stands for q of `from_panel`, with `q[axis[a]] = offset[a] + step[a] * p[a]`.
typedef struct hx_seam {
  int64_t panel;
  hx_box cells;
  int64_t from_panel;
  int64_t axis[HX_MAX_AXES];
  // 1 or -1.
  int64_t step[HX_MAX_AXES];
  int64_t offset[HX_MAX_AXES];
  int64_t reserved[4];
} hx_seam;

typedef struct hx_tile_options {
  // Not 0: the first axis varies fastest in memory, as in Fortran. Otherwise the last does, as in C.
  int64_t fortran_order;
  // The same on all ranks. A seam leads one way, so an edge between two panels has two.
  int64_t seam_count;
  const hx_seam *seams;
  // Not 0: tiles may overlap, and the grid can only be the target of transfers.
  int64_t may_overlap;
  int64_t reserved[4];
} hx_tile_options;

// What of a field an exchange moves: the ghosts in the own box, grown by `reach` on the low and the high side.
typedef struct hx_part {
  // It may be negative, even so that nothing is left, and is at most the halo.
  int64_t reach[HX_MAX_AXES][2];
  // Not 0: only faces are exchanged. A part of a star is a star anyway.
  int64_t star;
  // A count of 0 means all.
  int64_t first_batch;
  int64_t batch_count;
  int64_t first_component;
  int64_t component_count;
  int64_t reserved[4];
} hx_part;

// How many seams a cubed sphere has.
#define HX_CUBE_SEAMS 24

// Where a north fold lies.
typedef int hx_pivot;

// Along the top edge.
#define HX_PIVOT_F 1

// Through the last row of cells.
#define HX_PIVOT_T 2

// Creates a grid from this rank's `tile_count` tiles, which may be none. Collective. Of `axes` only `cells`
// and `periodic` count. Cells in no tile are holes. An overlap is an error that names both tiles.
hx_status hx_grid_create_from_tiles(const hx_context *context,
                                    int64_t count,
                                    const hx_axis *axes,
                                    int64_t tile_count,
                                    const hx_tile *tiles,
                                    const hx_tile_options *options,
                                    hx_grid **grid);

// Writes the `HX_CUBE_SEAMS` seams of a cubed sphere whose six panels lie along the axes `x` and `y`. East of an
// even panel lies the next, and so does north of an odd one. Further axes are left as they are.
hx_status hx_seams_cubed_sphere(int64_t count,
                                const hx_axis *axes,
                                int x,
                                int y,
                                hx_seam *seams);

// Writes the seam of a tripolar grid, which is periodic along axis `x` and folded at the top of axis `y`.
hx_status hx_seams_north_fold(int64_t count,
                              const hx_axis *axes,
                              int x,
                              int y,
                              hx_pivot pivot,
                              hx_seam *seam);

// The field on this rank's tile number `tile`, in the order that the rank listed them. It lasts as long as
// `field`, which itself stands for tile 0, or for an empty tile on a rank that has none.
hx_status hx_field_on_tile(const hx_field *field, int64_t tile, const hx_field **view);

// Writes the rank and tile that hold each of `count` cells of `panel`, or -1. `tiles` may be null.
// A cell is one index for each axis, and is not wrapped. Collective for a grid from tiles, and local for the others.
hx_status hx_grid_compute_owners(const hx_grid *grid,
                                 int64_t panel,
                                 int64_t count,
                                 const int64_t *cells,
                                 int *ranks,
                                 int64_t *tiles);

// Writes this rank's `count` tiles, in order. `hx_grid_describe` tells how many they are.
hx_status hx_grid_list_tiles(const hx_grid *grid, int64_t count, hx_tile *tiles);

// Creates a grid of the same tiles and seams, in which each rank has a stretch of a Hilbert curve through the panels.
// Collective. `weights` has one for each of the rank's `count` tiles. No rank's weight then exceeds the mean by more
// than one tile's. The result depends on the tiles and their weights alone, not on who had them.
hx_status hx_grid_create_balanced(const hx_grid *grid,
                                  int64_t count,
                                  const double *weights,
                                  hx_grid **balanced);

// Creates a field for the same arrays as `whole`, allocated ones included, that exchanges less. Collective.
// It has the walls, `hole` and `along` of `whole`, and views of its own.
hx_status hx_field_create_part(const hx_field *whole, const hx_part *part, hx_field **field);

// ===========================================================================================================
// Transfers between grids
// ===========================================================================================================

// Copies between two fields of one context that have the same cells, type, components, batch and staggering.
// Tiles, halos, padding and memory order may differ. Panels keep their numbers, and seams play no part.
typedef struct hx_transfer hx_transfer;

typedef struct hx_transfer_options {
  // Not 0: the target's ghosts within the domain take part too, its periodic images included.
  int64_t ghosts;
  // For each axis of the target, that of the source. Null keeps the order.
  const int64_t *axes;
  int64_t reserved[6];
} hx_transfer_options;

// Creates a transfer. Collective. Time and memory grow with the number of boxes, not of cells. `options` may be null.
hx_status hx_transfer_create(const hx_field *from,
                             const hx_field *to,
                             const hx_transfer_options *options,
                             hx_transfer **transfer);

// Gives each point of the target the source's value by `HX_REPLACE`, or combines it by `HX_SUM`, `HX_MIN` or `HX_MAX`.
// Both lists have `per_tile` arrays for each of the rank's tiles, tile by tile, and no source may overlap a target.
// Points over the source's holes get its `hole` with `HX_REPLACE`, or are left alone. A shared point is read from one
// holder, as in a shared copy within a panel, and written to all. The ranks that trade with this one make the same call.
hx_status hx_transfer_exchange(hx_transfer *transfer,
                               hx_op op,
                               int64_t per_tile,
                               const void *const *from,
                               void *const *to);

// Begins `hx_transfer_exchange`. Until the request is finished, the sources may be read but not changed, and what
// the targets receive must be left alone.
hx_status hx_transfer_begin(hx_transfer *transfer,
                            hx_op op,
                            int64_t per_tile,
                            const void *const *from,
                            void *const *to,
                            hx_request **request);

// Destroys the transfer. Requests stay valid.
hx_status hx_transfer_destroy(hx_transfer *transfer);

// Names the object in messages.
hx_status hx_transfer_set_name(hx_transfer *transfer, const char *name);

// What the object has done so far.
hx_status hx_transfer_statistics(const hx_transfer *transfer, hx_statistics *statistics);

// ===========================================================================================================
// Distributions of unstructured data
// ===========================================================================================================

// Which rank owns which of the indexes below a global size, which is at most 2^48.
typedef struct hx_distribution hx_distribution;

typedef struct hx_distribution_info {
  // The indexes on all ranks.
  int64_t size;
  // Those on this one.
  int64_t local_size;
  int64_t reserved[4];
} hx_distribution_info;

// Ranges of `size` / ranks indexes, rounded up. The last ranks may get less, or nothing.
hx_status hx_distribution_create_block(const hx_context *context,
                                       int64_t size,
                                       hx_distribution **distribution);

// Chunks of `chunk` indexes that are dealt out to the ranks in turn.
hx_status hx_distribution_create_cyclic(const hx_context *context,
                                        int64_t size,
                                        int64_t chunk,
                                        hx_distribution **distribution);

// Consecutive ranges. `sizes` has `count` entries: one for each rank.
hx_status hx_distribution_create_from_sizes(const hx_context *context,
                                            int64_t size,
                                            int64_t count,
                                            const int64_t *sizes,
                                            hx_distribution **distribution);

// Consecutive ranges, of which this rank's has `local_size` indexes. Collective.
hx_status hx_distribution_create_from_own_size(const hx_context *context,
                                               int64_t size,
                                               int64_t local_size,
                                               hx_distribution **distribution);

// The same, checking that this rank's range starts at `first`. Collective.
hx_status hx_distribution_create_from_own_range(const hx_context *context,
                                                int64_t size,
                                                int64_t first,
                                                int64_t local_size,
                                                hx_distribution **distribution);

// Consecutive ranges in proportion to each rank's `weight`, which may be 0. Collective.
hx_status hx_distribution_create_from_own_weight(const hx_context *context,
                                                 int64_t size,
                                                 float weight,
                                                 hx_distribution **distribution);

// Each rank lists its `count` indexes in the order of its local array. Collective.
// An index may have no owner or several, but no rank may list it twice.
hx_status hx_distribution_create_general(const hx_context *context,
                                         int64_t size,
                                         int64_t count,
                                         const int64_t *globals,
                                         hx_distribution **distribution);

// Destroys the distribution. Halos that were built from it live on.
hx_status hx_distribution_destroy(hx_distribution *distribution);

// Describes the distribution.
hx_status hx_distribution_describe(const hx_distribution *distribution, hx_distribution_info *info);

// The local index of `global`, or -1 if this rank does not own it.
hx_status hx_distribution_to_local(const hx_distribution *distribution, int64_t global, int64_t *local);

// The global index of `local`.
hx_status hx_distribution_to_global(const hx_distribution *distribution, int64_t local, int64_t *global);

// Writes the owner of each of `count` indexes, or -1. Of several owners it is this rank, or else the next
// one up the ring. Collective for a general distribution, and local for the others.
hx_status hx_distribution_compute_owners(const hx_distribution *distribution,
                                         int64_t count,
                                         const int64_t *globals,
                                         int *owners);

// ===========================================================================================================
// Halos of unstructured data
// ===========================================================================================================

// Which owned elements fill which ghosts of unstructured data. It serves any arrays of any type.
typedef struct hx_halo hx_halo;

typedef struct hx_halo_options {
  // Not 0: ghost k is the k-th required index. Otherwise ghosts are in ascending order of owner, and as
  // required within an owner, which is LAMA's order and the faster.
  int64_t keep_order;
  int64_t reserved[7];
} hx_halo_options;

// What a rank swaps with one neighbour, which may be itself.
typedef struct hx_halo_neighbor {
  int rank;
  int64_t send_count;
  // The owned elements that the neighbour gets.
  const int64_t *send;
  int64_t receive_count;
  // The ghosts that its elements fill, counted from the first ghost.
  const int64_t *receive;
} hx_halo_neighbor;

// One array of an exchange.
typedef struct hx_halo_array {
  void *owned;
  // Null if the ghosts follow the owned elements.
  void *ghosts;
  hx_type type;
  // Values per element. 0 means 1.
  int components;
} hx_halo_array;

typedef struct hx_halo_info {
  // Owned elements in an array.
  int64_t owned;
  int64_t ghosts;
  // Elements that an exchange sends, repeats included.
  int64_t provided;
  int64_t reserved[4];
} hx_halo_info;

// Creates a halo with a ghost for each of `count` global indexes, which may repeat and may be owned here.
// Collective. An index that no rank owns is an error. `options` may be null.
hx_status hx_halo_create(const hx_distribution *distribution,
                         int64_t count,
                         const int64_t *required,
                         const hx_halo_options *options,
                         hx_halo **halo);

// Creates the halo of a sparse matrix from the global `columns` of its `count` entries, with a ghost for each
// distinct one that is not owned here. Collective. `locals[k]` becomes the place of `columns[k]` in an array of
// the owned elements followed by the ghosts. `locals` may be `columns` itself. Ghosts ascend by owner and then by
// index, or with `keep_order` are in order of their first appearance.
hx_status hx_halo_create_from_columns(const hx_distribution *distribution,
                                      int64_t count,
                                      const int64_t *columns,
                                      int64_t *locals,
                                      const hx_halo_options *options,
                                      hx_halo **halo);

// The same with local numbers of 32 bits. More owned elements and ghosts than those can count are an error.
hx_status hx_halo_create_from_columns32(const hx_distribution *distribution,
                                        int64_t count,
                                        const int64_t *columns,
                                        int *locals,
                                        const hx_halo_options *options,
                                        hx_halo **halo);

// Creates a halo for arrays of `owned` elements and `ghosts` ghosts from the lists for `count` neighbours.
// Collective. Each send list must be as long as the neighbour's receive list for this rank.
hx_status hx_halo_create_from_lists(const hx_context *context,
                                    int64_t owned,
                                    int64_t ghosts,
                                    int64_t count,
                                    const hx_halo_neighbor *neighbors,
                                    hx_halo **halo);

// Destroys the halo. Its requests stay valid.
hx_status hx_halo_destroy(hx_halo *halo);

// Fills the ghosts of `count` arrays, with one message per neighbour. The neighbours make the same call.
hx_status hx_halo_exchange(hx_halo *halo, int64_t count, const hx_halo_array *arrays);

// Begins `hx_halo_exchange`. The owned elements may be changed at once; the ghosts must live until the
// request is finished.
hx_status hx_halo_begin(hx_halo *halo, int64_t count, const hx_halo_array *arrays, hx_request **request);

// Combines every ghost into its owner, in ascending order of the ghosts' ranks, so with the same bits on
// every run. The ghosts keep their values. A NaN wins a minimum or maximum, and -0.0 is less than 0.0.
hx_status hx_halo_exchange_reverse(hx_halo *halo, hx_op op, int64_t count, const hx_halo_array *arrays);

// Begins `hx_halo_exchange_reverse`. The ghosts may be changed at once; the owned elements must live until
// the request is finished.
hx_status hx_halo_begin_reverse(hx_halo *halo,
                                hx_op op,
                                int64_t count,
                                const hx_halo_array *arrays,
                                hx_request **request);

// Describes the halo.
hx_status hx_halo_describe(const hx_halo *halo, hx_halo_info *info);

// Writes the ghost of each of the `count` indexes that `hx_halo_create` was given.
hx_status hx_halo_slots(const hx_halo *halo, int64_t count, int64_t *slots);

// Writes the global index of each of the `count` ghosts of a halo that was created from columns.
hx_status hx_halo_ghost_columns(const hx_halo *halo, int64_t count, int64_t *columns);

// Writes the `count` local indexes that an exchange sends, in ascending order of the rank that gets them.
hx_status hx_halo_provided(const hx_halo *halo, int64_t count, int64_t *provided);

// Names the object in messages.
hx_status hx_halo_set_name(hx_halo *halo, const char *name);

// What the object has done so far.
hx_status hx_halo_statistics(const hx_halo *halo, hx_statistics *statistics);

// ===========================================================================================================
// Migrating datums
//
// The planning calls have the names of SPARTA's methods.
// ===========================================================================================================

// Moves datums that each have a destination: SPARTA's `Irregular`. It holds one plan at a time, for any
// number of exchanges. The rank's own datums arrive first, then those of each other rank in ascending order
// of rank, all in the order that they were sent. A planning call that fails leaves no plan.
typedef struct hx_irregular hx_irregular;

// The destination of a datum that goes nowhere. It needs the `may_drop` option.
#define HX_DROP -1

typedef struct hx_irregular_options {
  // Not 0: `HX_DROP` is a valid destination.
  int64_t may_drop;
  int64_t reserved[7];
} hx_irregular_options;

// Creates an object without a plan. Collective, and about as cheap as one small reduction.
hx_status hx_irregular_create(const hx_context *context,
                              const hx_irregular_options *options,
                              hx_irregular **irregular);

// Destroys the object. Its requests stay valid.
hx_status hx_irregular_destroy(hx_irregular *irregular);

// Plans to send datum i to rank `destinations[i]`, which may be this one. Collective.
// `received` is how many datums will arrive.
hx_status hx_irregular_create_data_uniform(hx_irregular *irregular,
                                           int64_t count,
                                           const int *destinations,
                                           int64_t *received);

// The same for `count` datums that lie in order of destination. `counts` has an entry for each rank. Collective.
hx_status hx_irregular_create_data_uniform_grouped(hx_irregular *irregular,
                                                   int64_t count,
                                                   const int64_t *counts,
                                                   int64_t *received);

// Plans for datums of `sizes[i]` bytes, which may be 0. Collective. The plan serves uniform exchanges too.
hx_status hx_irregular_create_data_variable(hx_irregular *irregular,
                                            int64_t count,
                                            const int *destinations,
                                            const int64_t *sizes,
                                            int64_t *received,
                                            int64_t *received_bytes);

// Fixes the ranks that later augments may send to: in any order, without repeats. They need not list this
// rank in turn. Collective.
hx_status hx_irregular_create_procs(hx_irregular *irregular, int64_t count, const int *ranks);

// `hx_irregular_create_data_uniform` for destinations that `hx_irregular_create_procs` listed, or this rank.
// All ranks call it, but each waits for its neighbours only. A bad argument fails on this rank alone. Its
// neighbours go on without it; if they had datums for it, their exchanges move all others and then fail.
hx_status hx_irregular_augment_data_uniform(hx_irregular *irregular,
                                            int64_t count,
                                            const int *destinations,
                                            int64_t *received);

// Moves the planned datums, of `size` bytes each. The plan's partners make the same call.
// The buffers must not overlap, and need no alignment.
hx_status hx_irregular_exchange_uniform(hx_irregular *irregular,
                                        int64_t size,
                                        const void *send,
                                        void *receive);

// Begins `hx_irregular_exchange_uniform`. `send` may be reused and a new plan made at once.
// `receive` must live until the request is finished.
hx_status hx_irregular_begin_uniform(hx_irregular *irregular,
                                     int64_t size,
                                     const void *send,
                                     void *receive,
                                     hx_request **request);

// Moves the datums of a variable plan, which lie end to end in both buffers.
hx_status hx_irregular_exchange_variable(hx_irregular *irregular, const void *send, void *receive);

// Begins `hx_irregular_exchange_variable`. Only `receive` must live until the request is finished.
hx_status hx_irregular_begin_variable(hx_irregular *irregular,
                                      const void *send,
                                      void *receive,
                                      hx_request **request);

// Sends back one reply of `size` bytes for each datum that the plan brings here. The answer to datum i of
// the planning call lands at position i of `answers`; that of a dropped datum is left alone.
hx_status hx_irregular_exchange_replies(hx_irregular *irregular,
                                        int64_t size,
                                        const void *replies,
                                        void *answers);

// Begins `hx_irregular_exchange_replies`. Only `answers` must live until the request is finished.
hx_status hx_irregular_begin_replies(hx_irregular *irregular,
                                     int64_t size,
                                     const void *replies,
                                     void *answers,
                                     hx_request **request);

// Plans and exchanges `count` datums of `size` bytes in one call. Collective. `arrived` points to the
// `received` datums, in memory that the caller may use until the end of the object's next migrate, whose
// input it may be. The plan stays, for sources, replies and further exchanges. If `send` points into a memory space,
// even with a `count` of 0, so does `arrived`, and the space must outlive the object.
hx_status hx_irregular_migrate(hx_irregular *irregular,
                               int64_t count,
                               const int *destinations,
                               int64_t size,
                               const void *send,
                               int64_t *received,
                               void **arrived);

// Writes the rank that each arriving datum comes from. `count` is the plan's `received`.
hx_status hx_irregular_sources(const hx_irregular *irregular, int64_t count, int *sources);

// Writes the size of each datum that arrives by a variable plan. `count` is the plan's `received`.
hx_status hx_irregular_received_sizes(const hx_irregular *irregular, int64_t count, int64_t *sizes);

// Names the object in messages.
hx_status hx_irregular_set_name(hx_irregular *irregular, const char *name);

// What the object has done so far. Counts, and the small loads that a migrate sends with them,
// are not included.
hx_status hx_irregular_statistics(const hx_irregular *irregular, hx_statistics *statistics);

// ===========================================================================================================
// Particles by position
//
// Arrays stay the caller's: a plan gives a count, the caller makes room, and the next call fills it.
// ===========================================================================================================

// Particles in a box that a grid of at most 3 axes divides. It holds plans, not particles.
typedef struct hx_particles hx_particles;

// The box along one axis.
typedef struct hx_particles_axis {
  double low;
  double high;
  // The `tiles` - 1 faces between tiles, ascending, which are copied. Equal faces make an empty tile. Null puts
  // the face before cell c at low + (high - low) * c / cells, and the one after the last cell at `high`.
  const double *faces;
  int64_t reserved[5];
} hx_particles_axis;

typedef struct hx_particles_options {
  // Not 0: a particle beyond a wall is removed. Otherwise it is an error.
  int64_t may_drop;
  int64_t reserved[7];
} hx_particles_options;

// Coordinate a of particle i is `axis[a][i * stride]`; what lies between is left alone. Ghosts follow the own
// particles. The arrays may move between calls.
typedef struct hx_positions {
  void *axis[3];
  // `HX_FLOAT` or `HX_DOUBLE`.
  hx_type type;
  // 0 means 1, for separate arrays. For `x[i][3]`, pass x, x + 1, x + 2 and 3.
  int stride;
} hx_positions;

typedef struct hx_particles_info {
  // This rank's tile.
  double low[3];
  double high[3];
  // On this rank, by the latest plans.
  int64_t owned;
  int64_t ghosts;
  int64_t dropped;
  // The particles that arrays need room for: in a planned migration, or else in an exchange.
  int64_t room;
  int64_t axes;
  // The own particles and the ghosts of an exchange, or -1 if no ghosts are planned.
  int64_t with_ghosts;
  int64_t reserved[4];
} hx_particles_info;

// Creates the object. Collective. `axes` has one entry for each axis of the grid. `options` may be null.
hx_status hx_particles_create(const hx_grid *grid,
                              const hx_particles_axis *axes,
                              const hx_particles_options *options,
                              hx_particles **particles);

// Destroys the object. Requests stay valid.
hx_status hx_particles_destroy(hx_particles *particles);

// Describes this rank's tile and plans.
hx_status hx_particles_describe(const hx_particles *particles, hx_particles_info *info);

// Names the object in messages.
hx_status hx_particles_set_name(hx_particles *particles, const char *name);

// What the object has done so far.
hx_status hx_particles_statistics(const hx_particles *particles, hx_statistics *statistics);

// Finds the owner of each of `count` particles, however far away. Collective. `owned` is how many this rank
// will have. The positions are only read, and must not change before `hx_particles_migrate`.
hx_status hx_particles_plan_migration(hx_particles *particles,
                                      int64_t count,
                                      const hx_positions *positions,
                                      int64_t *owned);

// Wraps the positions into the box, and moves them and `count` further arrays in place, with one message per
// partner. All ranks call it. Each array needs room for the larger of the old and new counts, and its `ghosts`
// is ignored. Both plans end.
hx_status hx_particles_migrate(hx_particles *particles,
                               int64_t count,
                               const hx_positions *positions,
                               const hx_halo_array *arrays);

// Chooses the ghosts: every periodic image within `cutoff` of this tile, along each axis. Collective, with one
// `cutoff` on all ranks. The `count` particles must lie in this rank's tile, as they do after a migration.
hx_status hx_particles_plan_ghosts(hx_particles *particles,
                                   int64_t count,
                                   const hx_positions *positions,
                                   double cutoff,
                                   int64_t *ghosts);

// Fills the ghosts of `positions`, shifted by whole box lengths, and those of `count` arrays, with one message
// per neighbour. `positions` may be null. The neighbours make the same call.
hx_status hx_particles_exchange(hx_particles *particles,
                                int64_t count,
                                const hx_positions *positions,
                                const hx_halo_array *arrays);

// Begins `hx_particles_exchange`. The ghosts must be left alone until the request is finished.
hx_status hx_particles_begin(hx_particles *particles,
                             int64_t count,
                             const hx_positions *positions,
                             const hx_halo_array *arrays,
                             hx_request **request);

// Combines every ghost into its owner, in an order that the plan alone fixes, so with the same bits on every
// run. The ghosts keep their values.
hx_status hx_particles_exchange_reverse(hx_particles *particles,
                                        hx_op op,
                                        int64_t count,
                                        const hx_halo_array *arrays);

// Begins `hx_particles_exchange_reverse`. The own elements must be left alone until the request is finished.
hx_status hx_particles_begin_reverse(hx_particles *particles,
                                     hx_op op,
                                     int64_t count,
                                     const hx_halo_array *arrays,
                                     hx_request **request);

// Changes the box. Collective. Where `faces` is null, they keep their place relative to the box. A planned migration
// ends. Ghosts keep their owners, and from now on are shifted by the new lengths.
hx_status hx_particles_set_box(hx_particles *particles,
                               const hx_particles_axis *axes);

// Moves the faces so that the layers of tiles along each axis get the same number of particles, or the same sum of
// their `weights` if that is not null. Collective. The `count` particles may lie anywhere. Migrate afterwards.
hx_status hx_particles_balance(hx_particles *particles,
                               int64_t count,
                               const hx_positions *positions,
                               const double *weights);

// Writes the `count` faces between the tiles of an `axis`, which are one fewer than those.
hx_status hx_particles_list_faces(const hx_particles *particles, int axis, int64_t count, double *faces);

// ===========================================================================================================
// Blocks of ranks, for PetaVision's layers
// ===========================================================================================================

// The ranks among which a layer's borders are exchanged: PetaVision's `MPIBlock`.
typedef struct hx_block hx_block;

// A size or position in a process grid. Rank = column + columns * (row + rows * batch). Row 0 is north.
typedef struct hx_triple {
  int rows;
  int columns;
  int batches;
} hx_triple;

// A block as one rank sees it.
typedef struct hx_block_info {
  // The size of the whole grid.
  hx_triple grid;
  // The size of the block.
  hx_triple shape;
  // Where the block begins in the grid.
  hx_triple start;
  // Where the rank lies in the block.
  hx_triple position;
  // The rank within the block.
  int rank;
  // The rank in the context that the block was made from.
  int global_rank;
  // 0 on a rank beyond the grid, where nothing can be created on the block.
  int in_grid;
  // One plus the number of compass directions in which `hx_block_neighbor` finds a rank.
  int neighbor_count;
  int64_t reserved[4];
} hx_block_info;

// Arranges the context's ranks as `grid`, and cuts that into blocks of `shape`. Collective.
// A zero in `grid` is chosen to suit the number of ranks, and a zero in `shape` means the whole grid.
// Null is all zeros.
hx_status hx_block_create(const hx_context *context,
                          const hx_triple *grid,
                          const hx_triple *shape,
                          hx_block **block);

// Destroys the block and its communicator. Objects that were created on it live on.
hx_status hx_block_destroy(hx_block *block);

// Describes the block.
hx_status hx_block_describe(const hx_block *block, hx_block_info *info);

// `hx_block_comm`, giving a Fortran handle.
hx_status hx_block_comm_fortran(hx_block *block, int *comm);

// The rank, counted within one batch, that is reached from `position` by stepping `south` and `east` and
// stopping at the edges of `shape`. It is -1 if that is the start. The `batches` fields do not matter.
hx_status hx_block_neighbor(const hx_triple *shape,
                            const hx_triple *position,
                            int south,
                            int east,
                            int *rank);

#ifdef HALOX_HAS_MPI
// A communicator of the block's ranks for the application's own use, which lasts as long as the block.
// Collective over the block on the first call.
static inline hx_status hx_block_comm(hx_block *block, MPI_Comm *comm) {
  int handle = 0;
  hx_status status = hx_block_comm_fortran(block, comm ? &handle : (int *)0);
  if (status == HX_OK) *comm = HALOX_COMM_FROM_INT(handle);
  return status;
}
#endif

// ===========================================================================================================
// Borders of layers
// ===========================================================================================================

// Exchanges the borders of a layer in the caller's memory: PetaVision's `BorderExchange`.
typedef struct hx_border hx_border;

// One rank's part of a layer of floats, the same on all ranks. With W = left + nx + right and
// H = up + ny + down, cell (b, y, x, f) is float number ((b * H + y) * W + x) * nf + f, and the interior
// starts at x = left, y = up. Halos may differ and may be wider than nx or ny, up to 65536.
typedef struct hx_layer {
  int64_t nx;
  int64_t ny;
  int64_t nf;
  int64_t nbatch;
  int64_t left;
  int64_t right;
  int64_t down;
  int64_t up;
} hx_layer;

typedef struct hx_border_options {
  // Not 0: `hx_border_begin_mpi` gives MPI's own requests, which `MPI_Waitall` and its kin complete.
  // Those exchanges do without shared memory, time-outs and statistics.
  int64_t mpi_requests;
  int64_t reserved[7];
} hx_border_options;

// Creates a border exchange. Collective over the block. `options` may be null.
hx_status hx_border_create(const hx_block *block,
                           const hx_layer *layer,
                           const hx_border_options *options,
                           hx_border **border);

// Destroys the object. Its requests stay valid.
hx_status hx_border_destroy(hx_border *border);

// Fills the halo of `array`, which holds the whole layer with all its batch elements. A ghost comes from
// the rank whose interior holds it or, beyond the edge of the block, from the outer halo of the nearest
// rank. If that is this rank, it keeps its value. Neighbours make the same calls in the same order.
hx_status hx_border_exchange(hx_border *border, float *array);

// Begins `hx_border_exchange`. Until the request is finished, `array` must live, its ghosts be left alone,
// and the cells that neighbours need not be changed.
hx_status hx_border_begin(hx_border *border, float *array, hx_request **request);

// How many requests `hx_border_begin_mpi` gives on this rank.
hx_status hx_border_count_mpi_requests(const hx_border *border, int64_t *count);

// Names the object in messages.
hx_status hx_border_set_name(hx_border *border, const char *name);

// What the object has done so far.
hx_status hx_border_statistics(const hx_border *border, hx_statistics *statistics);

// ===========================================================================================================
// Borders for programs that keep `MPI_Request`s
// ===========================================================================================================

#if defined(HALOX_HAS_MPI)
// `hx_border_begin` for programs that keep `MPI_Request`s, to be finished by `hx_request_wait_mpi`.
// `count` is that of `hx_border_count_mpi_requests`. Without the `mpi_requests` option they are tokens,
// and MPI's calls, if given one, block until the exchange has ended and print a warning.
hx_status hx_border_begin_mpi(hx_border *border, float *array, int64_t count, MPI_Request *requests);
#endif

#if defined(HALOX_HAS_MPI)
// Waits for the requests of any number of `hx_border_begin_mpi` calls, and sets them to `MPI_REQUEST_NULL`.
// They may be copies, and may be mixed with MPI's own requests.
hx_status hx_request_wait_mpi(int64_t count, MPI_Request *requests);
#endif

// ===========================================================================================================
// Publishers
//
// The calls have the names of PetaVision's methods. A level is its own request: `publish`, `commit` and
// `exchange_borders` begin, `is_exchange_finished` tests, and `wait` waits.
// ===========================================================================================================

// A ring of the last states of a layer, with borders filled: PetaVision's `Publisher`. Delay 0 is the
// newest. All ranks publish, commit and exchange in the same order; they may wait and read in any order.
typedef struct hx_publisher hx_publisher;

typedef struct hx_publisher_options {
  // Not 0: each level has a list of its active cells. A batch element may then have 2^32 cells at most.
  int64_t sparse;
  // If not 0, the elements that the caller's arrays hold, which must agree with the geometry.
  int64_t array_length;
  int64_t reserved[6];
} hx_publisher_options;

// A cell that is not zero. NaN and subnormal numbers are active, and -0.0 is not.
typedef struct hx_active {
  // The cell's position in its batch element, halo included.
  uint32_t index;
  float value;
} hx_active;

// A view of one level. Its pointers stay valid as long as the publisher, and follow the level as it ages.
typedef struct hx_cube {
  // All elements, halo and batch included.
  const void *data;
  // How many they are.
  int64_t length;
  // The length of each batch element's list, or -1 while it is out of date. Null unless sparse.
  const int64_t *active_counts;
  // The lists, each in ascending order. That of batch element b starts at entry b * length / batch.
  const hx_active *active;
  // How many batch elements there are.
  int64_t batch;
  int64_t reserved[3];
} hx_cube;

// Creates a publisher whose `levels` levels hold zeros and an update time of minus infinity.
// Collective over the block. `options` may be null.
hx_status hx_publisher_create(const hx_block *block,
                              const hx_layer *layer,
                              int levels,
                              const hx_publisher_options *options,
                              hx_publisher **publisher);

// Creates a publisher whose levels are arrays of `field`, with the same batch. Collective.
// A sparse one needs single floats without padding. `options` may be null.
hx_status hx_publisher_create_for_field(const hx_field *field,
                                        int levels,
                                        const hx_publisher_options *options,
                                        hx_publisher **publisher);

// Destroys the publisher. It does not wait: neighbours still get what has been published.
hx_status hx_publisher_destroy(hx_publisher *publisher);

// Waits for the oldest level and makes it level 0, contents intact. The other levels age by one.
hx_status hx_publisher_increase_time_level(hx_publisher *publisher);

// Copies `activity`, which is as long as a level, into level 0 and begins exchanging its borders.
// `activity` may be reused at once. If level 0 is still in flight, this waits for it first.
hx_status hx_publisher_publish(hx_publisher *publisher, const void *activity, double time);

// Gives level 0, to write the next state into without a copy. It holds what it held before.
// If it is still in flight, this waits for it first. Writing must end before `hx_publisher_commit`.
hx_status hx_publisher_acquire(hx_publisher *publisher, void **data);

// Publishes what has been written into level 0.
hx_status hx_publisher_commit(hx_publisher *publisher, double time);

// Waits for a level and gives it for writing. Its lists are rebuilt when it is next waited for.
hx_status hx_publisher_edit(hx_publisher *publisher, int delay, void **data);

// Waits for level 1 and copies it to level 0, borders and lists included. It sends nothing.
// With a single level it does nothing.
hx_status hx_publisher_copy_forward(hx_publisher *publisher, double time);

// Begins exchanging a level's borders again. If it is still in flight, this waits for it first.
hx_status hx_publisher_exchange_borders(hx_publisher *publisher, int delay);

// Sets `done` to 1 if the level's borders and lists are complete, else to 0. It never blocks.
hx_status hx_publisher_is_exchange_finished(hx_publisher *publisher, int delay, int *done);

// Waits until the level's borders and lists are complete.
hx_status hx_publisher_wait(hx_publisher *publisher, int delay);

// Waits for a level and gives a view of it. There is nothing to destroy.
hx_status hx_publisher_create_cube(hx_publisher *publisher, int delay, hx_cube *cube);

// Brings a sparse level's lists up to date, waiting for it if it is in flight.
hx_status hx_publisher_update_active_indices(hx_publisher *publisher, int delay);

// The same for every level.
hx_status hx_publisher_update_all_active_indices(hx_publisher *publisher);

// The time at which a batch element of a level was published.
hx_status hx_publisher_last_update_time(const hx_publisher *publisher,
                                        int64_t batch_element,
                                        int delay,
                                        double *time);

// Names the object in messages.
hx_status hx_publisher_set_name(hx_publisher *publisher, const char *name);

// What the object has done so far.
hx_status hx_publisher_statistics(const hx_publisher *publisher, hx_statistics *statistics);

// ===========================================================================================================
// Saving and loading
// ===========================================================================================================

// The kind of a checkpoint file.
typedef int hx_checkpoint_format;

// PetaVision's .pvp file as of 2018: all delays of one batch element, then those of the next.
#define HX_CHECKPOINT_BATCH_MAJOR 1

// The same as of 2022: all batch elements of one delay, then those of the next.
#define HX_CHECKPOINT_LEVEL_MAJOR 2

// halox's own, which also keeps update times and outer halos, and has a checksum.
#define HX_CHECKPOINT_EXACT 3

// Writes all levels to `path`, which all ranks must be able to reach. Collective. Whatever happens, the path
// then holds its old contents or the whole checkpoint. A .pvp file gives every frame `time`.
hx_status hx_publisher_save(hx_publisher *publisher,
                            const char *path,
                            hx_checkpoint_format format,
                            double time);

// Reads all levels from `path`, which may have been saved on any decomposition, and completes their borders
// and lists. Collective. Outer halos may have had other widths; what an exact file lacks is filled by the walls.
// A file that does not fit is refused, and the publisher is unchanged.
// A .pvp file may be dense or sparse. It has no outer halos, so those keep their values.
hx_status hx_publisher_load(hx_publisher *publisher,
                            const char *path,
                            hx_checkpoint_format format);

// Writes the own points of `count` variables to a NetCDF file of the form CDF-5, with the guarantees of
// `hx_publisher_save`. Collective. `arrays` has `count` arrays for each of the rank's tiles, tile by tile; a rank without
// tiles still passes `count` and `names`. A shared point is read from one holder, as in a transfer.
hx_status hx_grid_save(hx_grid *grid,
                       const char *path,
                       int64_t count,
                       const char *const *names,
                       const hx_grid_array *arrays);

// Reads the named variables of a classic NetCDF file, on any tiles, halos and padding. Collective. Ghosts are left
// alone. Of a record variable it reads the last record. A file that does not fit is refused, and changes no array.
hx_status hx_grid_load(hx_grid *grid,
                       const char *path,
                       int64_t count,
                       const char *const *names,
                       const hx_grid_array *arrays);

// ===========================================================================================================
// Collectives, and the ring of ranks
// ===========================================================================================================

// The context's level of thread support: 0 for `MPI_THREAD_SINGLE`, up to 3 for `MPI_THREAD_MULTIPLE`.
hx_status hx_context_thread_level(const hx_context *context, int *level);

// `MPI_Barrier`. This and the following calls, up to `hx_context_all_to_all`, are MPI's own collectives
// behind local checks: they have no time-out, and an argument that is bad on one rank only leaves the others
// waiting. In checking mode it fails on all ranks, which first compare their arguments, with the context's
// time-out. Counts are of `type`, and a rank's share is at most 2^31 - 1 of them.
hx_status hx_context_barrier(const hx_context *context);

// Replaces `data` with that of `root`. Collective.
hx_status hx_context_broadcast(const hx_context *context, hx_type type, int root, int64_t count, void *data);

// Combines `send` of all ranks, element by element, into `receive` on all ranks. Collective. The result has the
// same bits on every rank and MPI, whichever rank holds which value: a sum of floats is exact and then rounded
// once, integers wrap round, a NaN wins, and -0.0 is less than 0.0.
hx_status hx_context_all_reduce(const hx_context *context,
                                hx_type type,
                                hx_op op,
                                int64_t count,
                                const void *send,
                                void *receive);

// On `root`, replaces `value` with the largest of all ranks, and `location` with the smallest that was
// passed with it. Other ranks keep theirs. Collective.
hx_status hx_context_max_location(const hx_context *context,
                                  hx_type type,
                                  int root,
                                  void *value,
                                  int64_t *location);

// Collects `count` values from each rank in `receive` on `root`, in order of rank. Collective.
hx_status hx_context_gather(const hx_context *context,
                            hx_type type,
                            int root,
                            int64_t count,
                            const void *send,
                            void *receive);

// The reverse of `hx_context_gather`. Collective.
hx_status hx_context_scatter(const hx_context *context,
                             hx_type type,
                             int root,
                             int64_t count,
                             const void *send,
                             void *receive);

// `hx_context_gather` with a count of each rank's own. `sizes` lists them on `root`, at most 2^31 - 1 in all.
// Collective. Bad buffers and counts that contradict the sizes fail on all ranks.
hx_status hx_context_gather_variable(const hx_context *context,
                                     hx_type type,
                                     int root,
                                     int64_t count,
                                     const int64_t *sizes,
                                     const void *send,
                                     void *receive);

// The reverse of `hx_context_gather_variable`. Collective.
hx_status hx_context_scatter_variable(const hx_context *context,
                                      hx_type type,
                                      int root,
                                      int64_t count,
                                      const int64_t *sizes,
                                      const void *send,
                                      void *receive);

// `hx_context_gather` with the result on every rank. Collective.
hx_status hx_context_all_gather(const hx_context *context,
                                hx_type type,
                                int64_t count,
                                const void *send,
                                void *receive);

// Sends `count` values to each rank, and receives as many from each. Collective.
hx_status hx_context_all_to_all(const hx_context *context,
                                hx_type type,
                                int64_t count,
                                const void *send,
                                void *receive);

// The rank `steps` places up the ring of ranks, at most once round.
hx_status hx_context_neighbor(const hx_context *context, int steps, int *rank);

// Sends `count` values to the rank `steps` places up the ring, and receives from the one as far down,
// whose count may differ. All ranks call it. More than `capacity` values is an error on this rank alone.
hx_status hx_context_shift(const hx_context *context,
                           hx_type type,
                           int steps,
                           int64_t count,
                           const void *send,
                           int64_t capacity,
                           void *receive,
                           int64_t *received);

// Begins a shift with the same `count` on all ranks. Only `receive` must live until the request is finished.
hx_status hx_context_begin_shift(const hx_context *context,
                                 hx_type type,
                                 int steps,
                                 int64_t count,
                                 const void *send,
                                 void *receive,
                                 hx_request **request);

// Swaps `data` with `partner`, who names this rank and has the same count.
hx_status hx_context_swap(const hx_context *context, hx_type type, int partner, int64_t count, void *data);

// ===========================================================================================================
// Communication plans
// ===========================================================================================================

// How many elements go to, or come from, each partner: LAMA's `CommunicationPlan`. It is a plain value
// that never changes. Its entries ascend by rank, and their ranges follow one another in a buffer.
typedef struct hx_plan hx_plan;

typedef struct hx_plan_entry {
  int rank;
  int64_t quantity;
  // The sum of the quantities before it.
  int64_t offset;
} hx_plan_entry;

typedef struct hx_plan_info {
  int64_t entries;
  // The sum of their quantities.
  int64_t total;
  int64_t reserved[4];
} hx_plan_info;

// A plan with `quantities[rank]` for each of `ranks` ranks. Unless `compress` is 0, zeros get no entry.
hx_status hx_plan_create(int ranks, const int64_t *quantities, int compress, hx_plan **plan);

// A plan that counts how often each of `ranks` ranks occurs in `owners`.
hx_status hx_plan_create_from_owners(int ranks,
                                     int64_t count,
                                     const int *owners,
                                     int compress,
                                     hx_plan **plan);

// `other` without its zero entries.
hx_status hx_plan_create_compressed(const hx_plan *other, hx_plan **plan);

// `other` for `factor` values per element.
hx_status hx_plan_create_scaled(const hx_plan *other, int64_t factor, hx_plan **plan);

// `other` for `counts[i]` values for its element i, with as many counts as its total.
// Entries that become zero stay.
hx_status hx_plan_create_expanded(const hx_plan *other, const int64_t *counts, hx_plan **plan);

// The compressed plan whose quantity for p is that of p's `other` for this rank. Collective.
hx_status hx_plan_create_transposed(const hx_context *context, const hx_plan *other, hx_plan **plan);

// Creates the plan of how many ghosts come from each rank.
hx_status hx_plan_create_required(const hx_halo *halo, hx_plan **plan);

// Creates the plan of how many elements go to each rank.
hx_status hx_plan_create_provided(const hx_halo *halo, hx_plan **plan);

// Destroys the plan. Exchanges in flight do not need it.
hx_status hx_plan_destroy(hx_plan *plan);

// Describes the plan.
hx_status hx_plan_describe(const hx_plan *plan, hx_plan_info *info);

// Entry number `index`.
hx_status hx_plan_get(const hx_plan *plan, int64_t index, hx_plan_entry *entry);

// Sends each entry's range of `send` to its partner, and fills the ranges of `receive`. Only partners take
// part, and must list each other, even for nothing. Any two ranks begin their exchanges, shifts and swaps
// in the same order. A quantity that differs from the partner's is an error on the receiver.
hx_status hx_context_exchange_by_plan(const hx_context *context,
                                      hx_type type,
                                      const hx_plan *send_plan,
                                      const void *send,
                                      const hx_plan *receive_plan,
                                      void *receive);

// Begins `hx_context_exchange_by_plan`. Only `receive` must live until the request is finished.
hx_status hx_context_begin_by_plan(const hx_context *context,
                                   hx_type type,
                                   const hx_plan *send_plan,
                                   const void *send,
                                   const hx_plan *receive_plan,
                                   void *receive,
                                   hx_request **request);

// ===========================================================================================================
// Process grids as LAMA chooses them
// ===========================================================================================================

// Writes the 2 sizes of the grid of `ranks` ranks with the least surface for a domain of `x` by `y`.
// Numbers in `LAMA_NP` or `NP4LAMA`, such as `4x0`, fix the axes for which they are not 0. It needs no MPI.
hx_status hx_factorize2(int ranks, double x, double y, int *grid);

// The same with 3 sizes.
hx_status hx_factorize3(int ranks, double x, double y, double z, int *grid);

// Writes where `rank` lies in a `grid` of 2 sizes whose product is `ranks`. The first axis varies fastest.
hx_status hx_position2(int ranks, int rank, const int *grid, int *position);

// The same with 3 sizes.
hx_status hx_position3(int ranks, int rank, const int *grid, int *position);

// ===========================================================================================================
// GPUs and other memory spaces
// ===========================================================================================================

// Memory that the host cannot touch, such as a GPU's. While a space exists, the exchanges of borders, grids,
// transfers, halos, irregular plans and communication plans on its context and its blocks recognise arrays that lie in it.
// Their work follows what is queued on the space's stream at the begin, and precedes what is queued after
// the wait.
typedef struct hx_space hx_space;

// For CUDA and for HIP.
typedef struct hx_cuda_options {
  // Above 0: MPI takes device pointers. Below 0: it does not. 0 asks `HALOX_GPU_AWARE_MPI`, and then MPI.
  int64_t gpu_aware_mpi;
  // Not 0: a begin does not wait for the packing. Nothing is sent until the next test or wait on the context, so the
  // program must not wait for a neighbour in any other way before that, as in a barrier.
  int64_t early_return;
  // Not 0: kernels use ordinary host memory too, so an exchange of such arrays first waits for the stream.
  // That of pinned memory always does.
  int64_t uses_host_memory;
  int64_t reserved[5];
} hx_cuda_options;

// A kernel that moves any boxes between any arrays. `halox::boxes::run` in `<halox/boxes.hpp>` is the work of each of
// its `threads`. The pointers are into the space.
typedef struct hx_boxes {
  int64_t threads;
  int64_t count;
  const int64_t *table;
  void *const *further_arrays;
  void *arrays[64];
} hx_boxes;

// A kernel that copies element `from_indexes[i]` of `from` to element `to_indexes[i]` of `to`, for each i
// below `count`. A null list means i itself. All pointers are into the space; arrays need not be aligned.
typedef struct hx_move {
  int64_t count;
  int64_t element_bytes;
  const void *from;
  const int64_t *from_indexes;
  void *to;
  const int64_t *to_indexes;
} hx_move;

// In `hx_combine`: replace each number with its first value, and add the others in turn.
#define HX_SUM_OF_VALUES 4

// In `hx_combine`: change the sign of each number. There are no values.
#define HX_NEGATE 5

// A kernel that changes element `targets[i]` of `to`, for each i below `count`, number by number. Its values
// are the elements `positions[starts[i]]` to `positions[starts[i + 1] - 1]` of `from`, to be taken in that
// order. No target occurs twice.
typedef struct hx_combine {
  int64_t count;
  int64_t element_bytes;
  // Never a complex type: those count as pairs of real numbers.
  hx_type type;
  // `HX_SUM`, `HX_MIN`, `HX_MAX`, `HX_SUM_OF_VALUES` or `HX_NEGATE`.
  int op;
  const void *from;
  const int64_t *starts;
  const int64_t *positions;
  void *to;
  const int64_t *targets;
} hx_combine;

// A program's own memory space. Copies and kernels are queued on one stream, and may run later.
// Those that return an int return 0 on success. They must not call halox.
typedef struct hx_space_callbacks {
  // Returns whether `address` lies in the space.
  int (*contains)(void *user, const void *address);
  // Returns memory in the space or, with `on_host`, on the host, aligned to 16 bytes. Null if there is none.
  void *(*allocate)(void *user, int64_t bytes, int on_host);
  void (*release)(void *user, void *memory, int on_host);
  // Copies from the space to the host, or back.
  int (*copy)(void *user, const void *from, void *to, int64_t bytes, int to_host);
  int (*launch_move)(void *user, const hx_move *kernel);
  // May be null. Reverse exchanges, shared sums and odd mirrors need it.
  int (*launch_combine)(void *user, const hx_combine *kernel);
  // Waits for all queued work.
  int (*synchronize)(void *user);
  // Not 0: MPI takes the space's pointers.
  int64_t known_to_mpi;
  // May be null. With it, an exchange of any number of arrays takes two launches, and no index for each element.
  int (*launch_boxes)(void *user, const hx_boxes *kernel);
  int64_t reserved[7];
} hx_space_callbacks;

// Adds a program's own space to a context. The callbacks are copied. They are called with `user` until the
// space has been destroyed and all exchanges that began in it have been waited for. If one was given up or
// timed out, that is until the context and its objects have gone too. Memory that MPI still holds then is leaked.
hx_status hx_space_create(const hx_context *context,
                          const hx_space_callbacks *callbacks,
                          void *user,
                          hx_space **space);

// Adds the memory of NVIDIA GPU number `device` to a context, with work on its default stream.
// It fails if there is no driver. `options` may be null.
hx_status hx_space_create_cuda(const hx_context *context,
                               int device,
                               const hx_cuda_options *options,
                               hx_space **space);

// The same for an AMD GPU. It needs ROCm 6 or 7, and compiles halox's kernels at its first call.
hx_status hx_space_create_hip(const hx_context *context,
                              int device,
                              const hx_cuda_options *options,
                              hx_space **space);

// Orders a CUDA or HIP space's later work on `stream`, after waiting for the GPU. The stream may be destroyed while no
// exchange is in flight, if the context's next call sets another or destroys the space.
hx_status hx_space_set_stream(hx_space *space,
                              void *stream);

// Removes the space from its context, and frees what halox has allocated in it after waiting for its own work there.
hx_status hx_space_destroy(hx_space *space);

#ifdef __cplusplus
}
#endif

#endif
