/* Particles drift round a ring of cells that is divided among the ranks. After each step, every particle
 * goes to the rank that owns its cell. No rank knows beforehand who will send to it. */
#include <halox.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS_PER_RANK = 100, PARTICLES_PER_RANK = 1000, STEPS = 50 };

typedef struct {
  int id, cell, speed;
} particle;

static void fail(const char *message) {
  fprintf(stderr, "particles: %s\n", message);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void check(hx_status status) {
  if (status != HX_OK) fail(hx_last_error());
}

/* The fastest particles skip a whole rank in one step. */
static particle initial(int id) {
  particle p = {id, id / (PARTICLES_PER_RANK / CELLS_PER_RANK), id * 37 % 301 - 150};
  return p;
}

static int wrap(int cell, int cells) { return (cell % cells + cells) % cells; }

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int cells = ranks * CELLS_PER_RANK, total = ranks * PARTICLES_PER_RANK;

  hx_context *context;
  hx_irregular *exchange;
  check(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  check(hx_irregular_create(context, NULL, &exchange));

  particle first[PARTICLES_PER_RANK], *particles = first;
  int64_t count = PARTICLES_PER_RANK;
  for (int i = 0; i < count; i++) particles[i] = initial(rank * PARTICLES_PER_RANK + i);
  int *owners = malloc(total * sizeof *owners);
  if (!owners) fail("out of memory");

  for (int step = 0; step < STEPS; step++) {
    for (int i = 0; i < count; i++) {
      particles[i].cell = wrap(particles[i].cell + particles[i].speed, cells);
      owners[i] = particles[i].cell / CELLS_PER_RANK;
    }
    /* The result lies in halox's memory, where it can be changed and then migrated again. */
    void *arrived;
    check(hx_irregular_migrate(exchange, count, owners, sizeof(particle), particles, &count, &arrived));
    particles = arrived;
  }

  /* Where each particle must be by now is known without simulating. */
  int *copies = calloc(total, sizeof *copies);
  if (!copies) fail("out of memory");
  for (int i = 0; i < count; i++) {
    particle start = initial(particles[i].id);
    if (particles[i].cell != wrap(start.cell + STEPS * start.speed, cells))
      fail("a particle is in the wrong cell");
    copies[start.id]++;
  }
  for (int id = 0; id < total; id++) {
    int owner = wrap(initial(id).cell + STEPS * initial(id).speed, cells) / CELLS_PER_RANK;
    if (copies[id] != (owner == rank)) fail("a particle is missing, doubled or on the wrong rank");
  }
  printf("rank %d holds the right %d of %d particles after %d steps\n", rank, (int)count, total, STEPS);

  free(copies);
  free(owners);
  check(hx_irregular_destroy(exchange));
  check(hx_context_destroy(context));
  MPI_Finalize();
  return 0;
}
