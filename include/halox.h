// halox: halo exchange for MPI simulators. Generated from src/ffi by `cargo run -p halox-interfaces`.
//
// - Functions return HX_OK or a failure, whose cause hx_last_error gives. A failed call leaves its
//   outputs alone. Nothing aborts.
// - A function is local unless its comment says otherwise. A collective one fails on all ranks or on none,
//   provided that each passes a handle; they must call in the same order.
// - Destroying is local, never waits, accepts null, and is possible after MPI_Finalize.
// - A pointer may be null if its length is zero. Pointers are not kept unless the comment says so.
// - Zero an options struct first: all zeros, like a null pointer, means the defaults.
// - A context and its objects serve one thread at a time.
// - Ranks, indexes and delays start at 0.

#ifndef HALOX_H
#define HALOX_H

#include <stdint.h>

#ifndef HALOX_NO_MPI
#include <mpi.h>
#define HALOX_HAS_MPI
#endif

// The destination of a datum that goes nowhere. It needs the `may_drop` option.
#define HX_DROP -1

// How a call went. After a failure, `hx_last_error` has the cause.
typedef enum {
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

// The ranks among which a layer's borders are exchanged: PetaVision's `MPIBlock`.
typedef struct hx_block hx_block;

// Exchanges the borders of a layer in the caller's memory: PetaVision's `BorderExchange`.
typedef struct hx_border hx_border;

// A group of ranks on which objects are created. It has a duplicate of its communicator.
typedef struct hx_context hx_context;

// Moves datums that each have a destination: SPARTA's `Irregular`. It holds one plan at a time, for any
// number of exchanges. The rank's own datums arrive first, then those of each other rank in ascending order
// of rank, all in the order that they were sent. A planning call that fails leaves no plan.
typedef struct hx_irregular hx_irregular;

// A ring of the last states of a layer, with borders filled: PetaVision's `Publisher`. Delay 0 is the
// newest. All ranks publish, commit and exchange in the same order; they may wait and read in any order.
typedef struct hx_publisher hx_publisher;

// An exchange that has begun. Requests may be finished in any order, and outlive their object.
typedef struct hx_request hx_request;

// A size or position in a process grid. Rank = column + columns * (row + rows * batch). Row 0 is north.
typedef struct {
  int rows;
  int columns;
  int batches;
} hx_triple;

// A block as one rank sees it.
typedef struct {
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
} hx_block_info;

// One rank's part of a layer of floats, the same on all ranks. With W = left + nx + right and
// H = up + ny + down, cell (b, y, x, f) is float number ((b * H + y) * W + x) * nf + f, and the interior
// starts at x = left, y = up. Halos may differ and may be wider than nx or ny, up to 65536.
typedef struct {
  int64_t nx;
  int64_t ny;
  int64_t nf;
  int64_t nbatch;
  int64_t left;
  int64_t right;
  int64_t down;
  int64_t up;
} hx_layer;

typedef struct {
  // Not 0: `hx_border_begin_mpi` gives MPI's own requests, which `MPI_Waitall` and its kin complete.
  // Those exchanges do without shared memory, time-outs and statistics.
  int64_t mpi_requests;
  int64_t reserved[7];
} hx_border_options;

// What an object has done on this rank.
typedef struct {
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
  int64_t reserved[10];
} hx_statistics;

// A zero field leaves the setting to the environment.
typedef struct {
  // Seconds after which a wait returns `HX_ERROR_TIMEOUT`.
  double timeout;
  // MPI messages are split into pieces of this many bytes, at most 2^30.
  int64_t split_bytes;
  // Not 0: ranks of one node use MPI messages too.
  int64_t no_shared_memory;
  int64_t reserved[13];
} hx_context_options;

typedef struct {
  // Not 0: `HX_DROP` is a valid destination.
  int64_t may_drop;
  int64_t reserved[7];
} hx_irregular_options;

typedef struct {
  // Not 0: each level has a list of its active cells. A batch element may then have 2^32 cells at most.
  int64_t sparse;
  // If not 0, the elements that the caller's arrays hold, which must agree with the geometry.
  int64_t array_length;
  int64_t reserved[6];
} hx_publisher_options;

// A cell that is not zero. NaN and subnormal numbers are active, and -0.0 is not.
typedef struct {
  // The cell's position in its batch element, halo included.
  uint32_t index;
  float value;
} hx_active;

// A view of one level. Its pointers stay valid as long as the publisher, and follow the level as it ages.
typedef struct {
  // All elements, halo and batch included.
  const void *data;
  // How many they are.
  int64_t length;
  // The length of each batch element's list, or -1 while it is out of date. Null unless sparse.
  const int64_t *active_counts;
  // The lists, each in ascending order. That of batch element b starts at entry b * length / nbatch.
  const hx_active *active;
} hx_cube;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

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

// Begins `hx_border_exchange`. `array` must live, and its ghosts be left alone, until the request is
// finished. The other cells may be changed at once.
hx_status hx_border_begin(hx_border *border, float *array, hx_request **request);

// How many requests `hx_border_begin_mpi` gives on this rank.
hx_status hx_border_count_mpi_requests(const hx_border *border, int64_t *count);

#if defined(HALOX_HAS_MPI)
// `hx_border_begin` for programs that keep `MPI_Request`s, to be finished by `hx_request_wait_mpi`.
// `count` is that of `hx_border_count_mpi_requests`. Without the `mpi_requests` option they are tokens,
// and MPI's calls, if given one, block until the exchange has ended and print a warning.
// With the option, no cell that a neighbour needs may be changed until the requests are finished.
hx_status hx_border_begin_mpi(hx_border *border, float *array, MPI_Request *requests, int64_t count);
#endif

// Names the object in messages.
hx_status hx_border_set_name(hx_border *border, const char *name);

// What the object has done so far.
hx_status hx_border_statistics(const hx_border *border, hx_statistics *statistics);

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
// input it may be. The plan stays, for sources, replies and further exchanges.
hx_status hx_irregular_migrate(hx_irregular *irregular,
                               int64_t count,
                               const int *destinations,
                               int64_t size,
                               const void *send,
                               int64_t *received,
                               void **arrived);

// Writes the rank that each arriving datum comes from. `count` is the plan's `received`.
hx_status hx_irregular_reverse(hx_irregular *irregular, int64_t count, int *sources);

// Writes the size of each datum that arrives by a variable plan. `count` is the plan's `received`.
hx_status hx_irregular_received_sizes(hx_irregular *irregular, int64_t count, int64_t *sizes);

// Names the object in messages.
hx_status hx_irregular_set_name(hx_irregular *irregular, const char *name);

// What the object has done so far. Notes that travel with the counts are not included.
hx_status hx_irregular_statistics(const hx_irregular *irregular, hx_statistics *statistics);

// Creates a publisher whose `levels` levels hold zeros and an update time of minus infinity.
// Collective over the block. `options` may be null.
hx_status hx_publisher_create(const hx_block *block,
                              const hx_layer *layer,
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

// Waits for the exchange, frees the request and sets it to null. A null request is finished already.
// After `HX_ERROR_TIMEOUT` the request remains, to be waited for again or destroyed.
hx_status hx_request_wait(hx_request **request);

// Like `hx_request_wait` if the exchange has ended, and `done` is 1. Otherwise `done` is 0. It never blocks.
hx_status hx_request_test(hx_request **request, int *done);

// Gives an exchange up. Neighbours still get their data, and the caller's arrays are not touched again.
hx_status hx_request_destroy(hx_request *request);

#if defined(HALOX_HAS_MPI)
// Waits for the requests of any number of `hx_border_begin_mpi` calls, and sets them to `MPI_REQUEST_NULL`.
// They may be copies, and may be mixed with MPI's own requests.
hx_status hx_request_wait_mpi(MPI_Request *requests, int64_t count);
#endif

// The message of the calling thread's latest failure, or "". It is valid until the thread's next failure.
const char *hx_last_error(void);

// The library's version, such as "1.2.3".
const char *hx_version(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* HALOX_H */

// Communicators cross into the library as Fortran handles, which are the same type in every MPI.
#if defined(HALOX_HAS_MPI) && !defined(HALOX_MPI_WRAPPERS)
#define HALOX_MPI_WRAPPERS

// Outside MPI's lifetime a conversion would abort; the library reports that instead.
static inline int hx_comm_to_fortran(MPI_Comm comm) {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started && !ended ? MPI_Comm_c2f(comm) : 0;
}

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

// A communicator of the block's ranks for the application's own use, which lasts as long as the block.
// Collective over the block on the first call.
static inline hx_status hx_block_comm(hx_block *block, MPI_Comm *comm) {
  int handle = 0;
  hx_status status = hx_block_comm_fortran(block, comm ? &handle : (int *)0);
  if (status == HX_OK) *comm = MPI_Comm_f2c(handle);
  return status;
}

#endif
