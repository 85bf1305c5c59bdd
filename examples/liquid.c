// A droplet of Lennard-Jones liquid drifts through a periodic box, and the tiles' faces follow it. It is
// simulated on all ranks and then on one. Energy is conserved, and the two runs agree to rounding.
//
// usage: mpiexec -n RANKS liquid
#include "support.h"

#include <math.h>

enum { LATTICE = 12, STEPS = 300, REBUILD = 10, BALANCE = 50 };
static const double SIDE = 24, CUTOFF = 2.5, SKIN = 0.4, DT = 0.003;

typedef double vector[3];

typedef struct {
  int64_t owned, ghosts, room, pair_count, pair_room, (*pairs)[2];
  vector *x, *v, *f;
  hx_positions positions;
} atoms;

static void *grown(void *memory, size_t bytes) {
  if (!(memory = realloc(memory, bytes))) fail("out of memory");
  return memory;
}

static void reserve(atoms *a, int64_t count) {
  if (count < a->room) return;
  a->room = 2 * count + 1;
  a->x = grown(a->x, a->room * sizeof(vector)), a->v = grown(a->v, a->room * sizeof(vector));
  a->f = grown(a->f, a->room * sizeof(vector));
  a->positions = (hx_positions){{&a->x[0][0], &a->x[0][1], &a->x[0][2]}, HX_DOUBLE, 3};
}

static double distance2(const vector p, const vector q) {
  return (p[0] - q[0]) * (p[0] - q[0]) + (p[1] - q[1]) * (p[1] - q[1]) + (p[2] - q[2]) * (p[2] - q[2]);
}

// A ball near a corner of the box, so that at first one rank has most of it.
static void add_droplet(atoms *a) {
  for (int k = 0; k < LATTICE * LATTICE * LATTICE; k++) {
    const vector x = {1 + 1.06 * (k % LATTICE), 1 + 1.06 * (k / LATTICE % LATTICE),
                      1 + 1.06 * (k / LATTICE / LATTICE)};
    if (distance2(x, (vector){6.8, 6.8, 6.8}) > 36) continue;
    reserve(a, a->owned + 1);
    for (int c = 0; c < 3; c++)
      a->x[a->owned][c] = x[c] + 0.05 * sin(k * (c + 1.7)), a->v[a->owned][c] = sin(k * k + c) - 3;
    a->owned++;
  }
}

static void rebuild(hx_particles *particles, atoms *a) {
  check(hx_particles_plan_migration(particles, a->owned, &a->positions, &a->owned));
  reserve(a, a->owned);
  check(hx_particles_migrate(particles, 1, &a->positions, &(hx_halo_array){a->v, NULL, HX_DOUBLE, 3}));
  check(hx_particles_plan_ghosts(particles, a->owned, &a->positions, CUTOFF + SKIN, &a->ghosts));
  reserve(a, a->owned + a->ghosts);
}

// A pair with a ghost is known on two ranks. It belongs to the one whose own atom is the lower along the
// first axis.
static void list_pairs(atoms *a) {
  a->pair_count = 0;
  for (int64_t i = 0; i < a->owned; i++)
    for (int64_t j = i + 1; j < a->owned + a->ghosts; j++) {
      if ((j >= a->owned && a->x[j][0] < a->x[i][0]) ||
          distance2(a->x[i], a->x[j]) > (CUTOFF + SKIN) * (CUTOFF + SKIN))
        continue;
      if (a->pair_count == a->pair_room)
        a->pairs = grown(a->pairs, (a->pair_room += a->pair_room + 64) * sizeof *a->pairs);
      a->pairs[a->pair_count][0] = i, a->pairs[a->pair_count++][1] = j;
    }
}

// Returns this rank's share of the potential energy.
static double find_forces(hx_particles *particles, atoms *a) {
  const double at_cutoff = 4 * (pow(CUTOFF, -12) - pow(CUTOFF, -6));
  double energy = 0;
  memset(a->f, 0, (a->owned + a->ghosts) * sizeof(vector));
  for (int64_t k = 0; k < a->pair_count; k++) {
    const int64_t i = a->pairs[k][0], j = a->pairs[k][1];
    const double r2 = distance2(a->x[i], a->x[j]), r6 = 1 / (r2 * r2 * r2);
    if (r2 >= CUTOFF * CUTOFF) continue;
    energy += 4 * r6 * (r6 - 1) - at_cutoff;
    for (int c = 0; c < 3; c++) {
      const double force = 48 * r6 * (r6 - 0.5) / r2 * (a->x[i][c] - a->x[j][c]);
      a->f[i][c] += force, a->f[j][c] -= force;
    }
  }
  check(hx_particles_exchange_reverse(particles, HX_SUM, 1, &(hx_halo_array){a->f, NULL, HX_DOUBLE, 3}));
  return energy;
}

// Returns the kinetic energy afterwards.
static double kick(atoms *a, double time) {
  double energy = 0;
  for (int64_t i = 0; i < a->owned; i++)
    for (int c = 0; c < 3; c++) a->v[i][c] += time * a->f[i][c], energy += a->v[i][c] * a->v[i][c] / 2;
  return energy;
}

static double over_ranks(const hx_context *context, hx_op op, double own) {
  double all;
  check(hx_context_all_reduce(context, HX_DOUBLE, op, 1, &own, &all));
  return all;
}

// Returns the final potential energy.
static double simulate(const hx_context *context) {
  const hx_axis cells = {.cells = 1024, .periodic = 1};
  const hx_particles_axis side = {.high = SIDE};
  hx_grid *grid;
  hx_particles *particles;
  atoms a = {0};
  int rank, ranks;
  check(hx_context_rank(context, &rank));
  check(hx_context_size(context, &ranks));
  check(hx_grid_create(context, 3, (hx_axis[]){cells, cells, cells}, NULL, &grid));
  check(hx_particles_create(grid, (hx_particles_axis[]){side, side, side}, NULL, &particles));
  reserve(&a, 0);
  if (rank == 0) add_droplet(&a);
  const double share = over_ranks(context, HX_SUM, a.owned) / ranks;
  rebuild(particles, &a);
  const double unbalanced = over_ranks(context, HX_MAX, a.owned) / share;

  double first = 0, last = 0, potential = 0;
  for (int step = 0; step <= STEPS; step++) {
    if (step % BALANCE == 0) check(hx_particles_balance(particles, a.owned, &a.positions, NULL));
    if (step % REBUILD == 0) rebuild(particles, &a);
    check(hx_particles_exchange(particles, 0, &a.positions, NULL));
    if (step % REBUILD == 0) list_pairs(&a);
    potential = over_ranks(context, HX_SUM, find_forces(particles, &a));
    last = potential + over_ranks(context, HX_SUM, kick(&a, step ? DT / 2 : 0));
    if (step == 0) first = last;
    kick(&a, DT / 2);
    for (int64_t i = 0; i < a.owned; i++)
      for (int c = 0; c < 3; c++) a.x[i][c] += DT * a.v[i][c];
  }

  const double balanced = over_ranks(context, HX_MAX, a.owned) / share,
               drift = fabs((last - first) / potential);
  if (rank == 0)
    printf("On %d ranks the energy has changed by %.1e of the potential, and the fullest has %.2f shares in "
           "place of %.2f.\n",
           ranks, drift, balanced, unbalanced);
  if (!(drift < 1e-3) || balanced > unbalanced) fail("that is too much");
  free(a.x), free(a.v), free(a.f), free(a.pairs);
  check(hx_particles_destroy(particles));
  check(hx_grid_destroy(grid));
  return potential;
}

int main(int argc, char **argv) {
  hx_context *world;
  MPI_Init(&argc, &argv);
  check(hx_context_create(MPI_COMM_WORLD, NULL, &world));
  const double potential = simulate(world);
  hx_context *alone = first_ranks(1);
  if (alone && !(fabs(simulate(alone) / potential - 1) < 1e-9)) fail("one rank has another result");
  check(hx_context_destroy(alone));
  check(hx_context_destroy(world));
  MPI_Finalize();
  return 0;
}
