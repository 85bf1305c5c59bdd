// Solves a sparse system by conjugate gradients: heat on a plate, with wires between far points. Each product
// begins the halo update, multiplies by the local columns meanwhile, and adds the ghosts' columns afterwards.
// The system is solved on all ranks, then on a serial context, and the two answers are compared.
//
// usage: mpiexec -n 4 conjugate_gradients
#include <halox.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 120, UNKNOWNS = SIDE * SIDE, MOST_PER_ROW = 6, MOST_ITERATIONS = 2000 };

typedef struct {
  int64_t row, column;
  double value;
} entry;

typedef struct {
  int64_t count;
  entry *entries;
} entry_list;

// A rank's rows. The columns of `local` are local indexes, and those of `remote` are ghosts.
typedef struct {
  int64_t rows;
  entry_list local, remote;
  hx_halo *halo;
  double *ghosts;
} matrix;

static void fail(const char *message) {
  fprintf(stderr, "conjugate_gradients: %s\n", message);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void check(hx_status status) {
  if (status != HX_OK) fail(hx_last_error());
}

static void *zeros(int64_t count, size_t size) {
  void *memory = calloc(count + 1, size);
  if (!memory) fail("out of memory");
  return memory;
}

// Writes the columns that row `i` is coupled to, and returns how many they are.
static int couplings(int64_t i, int64_t *columns) {
  int count = 0;
  if (i % SIDE > 0) columns[count++] = i - 1;
  if (i % SIDE < SIDE - 1) columns[count++] = i + 1;
  if (i >= SIDE) columns[count++] = i - SIDE;
  if (i < UNKNOWNS - SIDE) columns[count++] = i + SIDE;
  if (i % 75 == 0) columns[count++] = (i + UNKNOWNS / 2) % UNKNOWNS;
  return count;
}

static matrix assemble(const hx_distribution *distribution) {
  matrix a = {0};
  hx_distribution_info unknowns;
  check(hx_distribution_describe(distribution, &unknowns));
  a.rows = unknowns.local_size;
  a.local.entries = zeros(a.rows * MOST_PER_ROW, sizeof(entry));
  a.remote.entries = zeros(a.rows * MOST_PER_ROW, sizeof(entry));
  int64_t *required = zeros(a.rows * MOST_PER_ROW, sizeof *required);

  for (int64_t row = 0; row < a.rows; row++) {
    int64_t global, local, columns[MOST_PER_ROW];
    check(hx_distribution_to_global(distribution, row, &global));
    const int count = couplings(global, columns);
    a.local.entries[a.local.count++] = (entry){row, row, count + 0.01};
    for (int k = 0; k < count; k++) {
      check(hx_distribution_to_local(distribution, columns[k], &local));
      if (local >= 0) {
        a.local.entries[a.local.count++] = (entry){row, local, -1};
      } else {
        required[a.remote.count] = columns[k];
        a.remote.entries[a.remote.count++] = (entry){row, -1, -1};
      }
    }
  }

  // The halo sorts its ghosts by owner, and tells where each has gone.
  int64_t *slots = zeros(a.remote.count, sizeof *slots);
  check(hx_halo_create(distribution, a.remote.count, required, NULL, &a.halo));
  check(hx_halo_slots(a.halo, a.remote.count, slots));
  for (int64_t k = 0; k < a.remote.count; k++) a.remote.entries[k].column = slots[k];
  a.ghosts = zeros(a.remote.count, sizeof *a.ghosts);
  free(slots);
  free(required);
  return a;
}

static void destroy(matrix *a) {
  check(hx_halo_destroy(a->halo));
  free(a->local.entries);
  free(a->remote.entries);
  free(a->ghosts);
}

static void add_product(entry_list list, const double *x, double *y) {
  for (const entry *e = list.entries; e < list.entries + list.count; e++)
    y[e->row] += e->value * x[e->column];
}

// y = A x
static void multiply(const matrix *a, double *x, double *y) {
  const hx_halo_array array = {.owned = x, .ghosts = a->ghosts, .type = HX_DOUBLE};
  hx_request *request;
  check(hx_halo_begin(a->halo, 1, &array, &request));
  for (int64_t i = 0; i < a->rows; i++) y[i] = 0;
  add_product(a->local, x, y);
  check(hx_request_wait(&request));
  add_product(a->remote, a->ghosts, y);
}

static double dot(const hx_context *context, int64_t n, const double *x, const double *y) {
  double mine = 0, all;
  for (int64_t i = 0; i < n; i++) mine += x[i] * y[i];
  check(hx_context_all_reduce(context, HX_DOUBLE, HX_SUM, 1, &mine, &all));
  return all;
}

// Returns this rank's part of the answer.
static double *solve(const hx_context *context, const hx_distribution *distribution, int *iterations) {
  matrix a = assemble(distribution);
  const int64_t n = a.rows;
  double *x = zeros(n, sizeof *x), *residual = zeros(n, sizeof *x);
  double *direction = zeros(n, sizeof *x), *product = zeros(n, sizeof *x);
  for (int64_t i = 0, global; i < n; i++) {
    check(hx_distribution_to_global(distribution, i, &global));
    direction[i] = residual[i] = sin(0.001 * global) + (global % 997 == 0);
  }

  double norm = dot(context, n, residual, residual);
  const double goal = 1e-22 * norm;
  for (*iterations = 0; norm > goal; ++*iterations) {
    if (*iterations == MOST_ITERATIONS) fail("the solver does not converge");
    multiply(&a, direction, product);
    const double step = norm / dot(context, n, direction, product), before = norm;
    for (int64_t i = 0; i < n; i++) {
      x[i] += step * direction[i];
      residual[i] -= step * product[i];
    }
    norm = dot(context, n, residual, residual);
    for (int64_t i = 0; i < n; i++) direction[i] = residual[i] + norm / before * direction[i];
  }
  free(residual);
  free(direction);
  free(product);
  destroy(&a);
  return x;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  hx_context *world, *serial;
  hx_distribution *shared, *whole;
  check(hx_context_create(MPI_COMM_WORLD, NULL, &world));
  check(hx_context_create_serial(&serial));
  check(hx_distribution_create_block(world, UNKNOWNS, &shared));
  check(hx_distribution_create_block(serial, UNKNOWNS, &whole));

  int rank, ranks, iterations, serial_iterations;
  double *x = solve(world, shared, &iterations), *reference = solve(serial, whole, &serial_iterations);

  hx_distribution_info unknowns;
  double mine = 0, difference;
  check(hx_distribution_describe(shared, &unknowns));
  for (int64_t i = 0, global; i < unknowns.local_size; i++) {
    check(hx_distribution_to_global(shared, i, &global));
    mine += pow(x[i] - reference[global], 2);
  }
  check(hx_context_all_reduce(world, HX_DOUBLE, HX_SUM, 1, &mine, &difference));
  difference = sqrt(difference / dot(serial, UNKNOWNS, reference, reference));

  check(hx_context_rank(world, &rank));
  check(hx_context_size(world, &ranks));
  if (rank == 0)
    printf("%d unknowns: %d iterations on %d ranks, %d serially. The answers differ by %.1e of their norm.\n",
           UNKNOWNS, iterations, ranks, serial_iterations, difference);
  if (!(difference < 1e-8)) fail("the answers differ");

  free(x);
  free(reference);
  check(hx_distribution_destroy(shared));
  check(hx_distribution_destroy(whole));
  check(hx_context_destroy(serial));
  check(hx_context_destroy(world));
  MPI_Finalize();
  return 0;
}
