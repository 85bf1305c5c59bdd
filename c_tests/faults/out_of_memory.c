// In every collective call, each allocation whose size follows the input fails in turn on one rank.
// The call then fails on all ranks or on none, and the context goes on. This needs glibc.
// With a second argument, all later ones of the call fail too.
#define _GNU_SOURCE
#define ALLOCATOR_CAN_FAIL
#include <allocator.h>
#include <dlfcn.h>
#include <harness.h>
#include <unistd.h>

// Inputs have about so many items, so smaller allocations do not follow them.
#define COUNT 24000
#define LEAST_BYTES 2048

// How many of halox's allocations succeed before one fails, or -1.
static __thread int countdown = -1;
static int stays_short, has_failed;

static int allocation_fails(void *caller, size_t size) {
  Dl_info place;
  if (countdown < 0 || size < LEAST_BYTES || !dladdr(caller, &place)) return 0;
  if (!strstr(place.dli_fname, "libhalox.so") || countdown-- > 0) return 0;
  countdown += stays_short;
  return has_failed = 1;
}

// Everything that a call needs or makes.
static struct {
  hx_context *context;
  hx_grid *grid;
  hx_field *field;
  void *allocated;
  hx_block *block;
  hx_border *border;
  hx_publisher *publisher;
  hx_distribution *distribution;
  hx_halo *halo;
  hx_irregular *irregular;
} o;

static int64_t globals[COUNT], required[COUNT], locals[COUNT], sizes[COUNT], received, received_bytes;
static int destinations[COUNT], owners[COUNT];
static float cells[64 * COUNT], all_cells[64 * COUNT];
static char path[64];

static const hx_layer layer = {
    .nx = 96, .ny = 64, .nf = 2, .nbatch = 2, .left = 3, .right = 3, .up = 3, .down = 3};

// A halo that goes round its short axis many times has a long plan.
static hx_status make_grid(void) {
  return hx_grid_create(o.context, 2, (hx_axis[]){{.cells = 7, .periodic = 1}, {.cells = 9, .periodic = 1}},
                        NULL, &o.grid);
}
static hx_status make_field(void) {
  return hx_field_create(o.grid, &(hx_field_spec){.type = HX_FLOAT, .halo = 60}, &o.field);
}
static hx_status make_large_field(void) {
  CHECK_OK(hx_grid_create(o.context, 2, (hx_axis[]){{.cells = 300}, {.cells = 400}}, NULL, &o.grid));
  return hx_field_create(o.grid, &(hx_field_spec){.type = HX_FLOAT, .halo = 1}, &o.field);
}
static hx_status make_both(void) { return make_grid(), make_field(); }
static hx_status allocate(void) { return hx_field_allocate(o.field, &o.allocated); }
static hx_status gather(void) { return hx_field_gather(o.field, 1, cells, all_cells); }
static hx_status scatter(void) { return hx_field_scatter(o.field, 1, all_cells, cells); }
static hx_status publish_field(void) { return hx_publisher_create_for_field(o.field, 2, NULL, &o.publisher); }

static hx_status make_block(void) { return hx_block_create(o.context, NULL, NULL, &o.block); }
static hx_status make_publisher(void) {
  return hx_publisher_create(o.block, &layer, 3, &(hx_publisher_options){.sparse = 1}, &o.publisher);
}
static hx_status save_exact(void) { return hx_publisher_save(o.publisher, path, HX_CHECKPOINT_EXACT, 0); }
static hx_status save_pvp(void) { return hx_publisher_save(o.publisher, path, HX_CHECKPOINT_BATCH_MAJOR, 0); }
static hx_status load_exact(void) { return hx_publisher_load(o.publisher, path, HX_CHECKPOINT_EXACT); }
static hx_status load_pvp(void) { return hx_publisher_load(o.publisher, path, HX_CHECKPOINT_BATCH_MAJOR); }
static hx_status fill_publisher(void) {
  return make_block(), make_publisher(), hx_publisher_publish(o.publisher, cells, 0);
}
static hx_status make_exact_file(void) { return fill_publisher(), save_exact(); }
static hx_status make_pvp_file(void) { return fill_publisher(), save_pvp(); }

static hx_status make_blocks(void) {
  return hx_distribution_create_block(o.context, COUNT * test_size(), &o.distribution);
}
static hx_status make_general(void) {
  return hx_distribution_create_general(o.context, COUNT * test_size(), COUNT, globals, &o.distribution);
}
static hx_status find_owners(void) {
  return hx_distribution_compute_owners(o.distribution, COUNT, required, owners);
}
static hx_status make_halo(void) { return hx_halo_create(o.distribution, COUNT, required, NULL, &o.halo); }
static hx_status make_ordered_halo(void) {
  return hx_halo_create(o.distribution, COUNT, required, &(hx_halo_options){.keep_order = 1}, &o.halo);
}
static hx_status make_listed_halo(void) {
  const int up = (test_rank() + 1) % test_size(), down = (test_rank() + test_size() - 1) % test_size();
  const hx_halo_neighbor neighbors[] = {{up, COUNT, locals, 0, NULL}, {down, 0, NULL, COUNT, locals}};
  return hx_halo_create_from_lists(o.context, COUNT, COUNT, 2, neighbors, &o.halo);
}

static hx_status make_irregular(void) { return hx_irregular_create(o.context, NULL, &o.irregular); }
static hx_status plan_uniform(void) {
  return hx_irregular_create_data_uniform(o.irregular, COUNT, destinations, &received);
}
static hx_status plan_variable(void) {
  return hx_irregular_create_data_variable(o.irregular, COUNT, destinations, sizes, &received,
                                           &received_bytes);
}
static hx_status migrate(void) {
  void *arrived;
  return hx_irregular_migrate(o.irregular, COUNT, destinations, 8, globals, &received, &arrived);
}
static hx_status migrate_few(void) {
  void *arrived;
  return hx_irregular_migrate(o.irregular, 600, destinations, 8, globals, &received, &arrived);
}

static hx_status nothing(void) { return HX_OK; }

#define CALL(prepare, call, may_fail_alone)                                                                  \
  { #prepare ", " #call, prepare, call, may_fail_alone }
static const struct {
  const char *name;
  hx_status (*prepare)(void), (*call)(void);
  // It is an exchange at heart, which must only strand nobody.
  int may_fail_alone;
} calls[] = {
    CALL(make_grid, make_field, 0),           CALL(make_both, allocate, 0),
    CALL(make_both, publish_field, 0),        CALL(make_large_field, gather, 0),
    CALL(make_large_field, scatter, 0),       CALL(make_block, make_publisher, 0),
    CALL(fill_publisher, save_exact, 0),      CALL(fill_publisher, save_pvp, 0),
    CALL(make_exact_file, load_exact, 0),     CALL(make_pvp_file, load_pvp, 0),
    CALL(nothing, make_general, 0),           CALL(make_general, find_owners, 0),
    CALL(make_blocks, make_halo, 0),          CALL(make_general, make_halo, 0),
    CALL(make_general, make_ordered_halo, 0), CALL(nothing, make_listed_halo, 0),
    CALL(make_irregular, plan_uniform, 0),    CALL(make_irregular, plan_variable, 0),
    CALL(make_irregular, migrate, 1),         CALL(make_irregular, migrate_few, 1),
};

static void destroy_all(void) {
  hx_status sum = hx_irregular_destroy(o.irregular) + hx_halo_destroy(o.halo);
  sum += hx_distribution_destroy(o.distribution) + hx_publisher_destroy(o.publisher);
  sum += hx_border_destroy(o.border) + hx_block_destroy(o.block) + hx_field_destroy(o.field);
  CHECK(sum + hx_grid_destroy(o.grid) + hx_context_destroy(o.context) == HX_OK);
  memset(&o, 0, sizeof o);
}

// Tells whether the victim got as far as allocation `number`.
static int fail_once(size_t which, int victim, int number) {
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &o.context));
  CHECK_OK(calls[which].prepare());
  countdown = test_rank() == victim ? number : -1;
  const hx_status status = calls[which].call();
  int counts[2] = {has_failed, status != HX_OK};
  countdown = -1, has_failed = 0;
  // A rank that cannot even say that it has no memory breaks its object off.
  if (status == HX_ERROR_MISMATCH && stays_short)
    CHECK(strstr(hx_last_error(), "or failed"));
  else if (status != HX_OK)
    CHECK_FAILS(status, HX_ERROR_MEMORY, NULL);
  MPI_Allreduce(MPI_IN_PLACE, counts, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (counts[1] % test_size() != 0 && !calls[which].may_fail_alone)
    test_fail(__FILE__, __LINE__, "%s: without allocation %d of rank %d, %d ranks fail: %s",
              calls[which].name, number, victim, counts[1], status ? hx_last_error() : "not this one");
  CHECK(counts[0] || !counts[1]);
  const hx_status again = counts[1] ? calls[which].call() : HX_OK;
  if (again != HX_OK && stays_short)
    CHECK(strstr(hx_last_error(), "or failed") || strstr(hx_last_error(), "can only be"));
  else
    CHECK_OK(again);
  destroy_all();
  return counts[0];
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  stays_short = argc > 2;
  test_random random = test_random_seed(test_rank());
  for (int at = 0; at < COUNT; at++) {
    locals[at] = at * INT64_C(7919) % COUNT;
    globals[at] = locals[at] * test_size() + test_rank();
    required[at] = test_random_int(&random, 0, COUNT * test_size() - 1);
    destinations[at] = test_random_int(&random, 0, test_size() - 1);
    sizes[at] = at % 5;
    cells[at] = (float)(at % 2);
  }
  int process = getpid();
  MPI_Bcast(&process, 1, MPI_INT, 0, MPI_COMM_WORLD);
  snprintf(path, sizeof path, "out_of_memory-%d.checkpoint", process);

  for (size_t which = 0; which < sizeof calls / sizeof *calls; which++) {
    int failed = 0;
    for (int victim = 0; victim < 2; victim++)
      for (int number = 0; fail_once(which, victim, number); number++) failed++;
    if (test_rank() == 0) printf("%s: %d allocations\n", calls[which].name, failed);
    // Shared memory takes the place of some.
    CHECK(failed > 0 || !test_mode_is("messages"));
  }
  if (test_rank() == 0) CHECK(remove(path) == 0);
  return test_finish();
}
