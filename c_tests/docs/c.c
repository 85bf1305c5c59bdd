#include <halox.h>

#include <stdio.h>
#include <stdlib.h>

void advance(double *u, hx_box own, const int64_t *strides);
void grids_1(int steps) {
#include "grids-1.inc"
}

void update(hx_box box, const double *now, double *next);
void grids_2(hx_grid *grid, hx_field *field, double *now, double *next) {
#include "grids-2.inc"
}

#include "grids-3.inc"
const hx_parallel_for grids_3 = parallel_for;

void tiles_1(hx_context *context, int64_t tile_count, const hx_tile *tiles, hx_grid *grid, hx_field *field,
             hx_grid_array *arrays) {
#include "tiles-1.inc"
}

void tiles_2(hx_context *context, const hx_axis *axes, int64_t tile_count, const hx_tile *tiles, hx_grid *grid) {
#include "tiles-2.inc"
}

void tiles_3(hx_grid *grid, hx_field *populations, const int velocity[19][3], hx_field *parts[19],
             hx_grid_array arrays[19], double *f) {
#include "tiles-3.inc"
}

void transfers_1(hx_field *slabs, hx_field *pencils, const double *u, double *v) {
#include "transfers-1.inc"
}

void transfers_2(hx_grid *grid, int64_t tile_count, const double *weights) {
#include "transfers-2.inc"
}

void reserve(int64_t particles), compute_forces(void), move(void);
void particles_1(hx_grid *grid, hx_particles *particles, int steps, int64_t n, hx_positions x, hx_halo_array v,
                 hx_halo_array force, double cutoff, double skin) {
  int64_t owned, ghosts;
#include "particles-1.inc"
}

void publisher_1(void) {
#include "publisher-1.inc"
}

void deliver(uint32_t index, float value);
void publisher_2(hx_block *block, int steps, const float *activity) {
#include "publisher-2.inc"
}

void compute(float *level);
void publisher_3(hx_publisher *publisher, double time) {
#include "publisher-3.inc"
}

void update_interior(float *array);
void publisher_4(hx_block *block, hx_layer layer, float *array) {
#include "publisher-4.inc"
}

void checkpoints_1(hx_grid *grid, hx_field *cells, hx_field *nodes, double *density, double *velocity) {
#include "checkpoints-1.inc"
}

void checkpoints_2(hx_publisher *publisher, double time) {
#include "checkpoints-2.inc"
}

void halos_1(hx_distribution *distribution, int64_t count, const int64_t *required, int64_t *slots, double *x,
             int64_t *id, int64_t *ghost_id) {
#include "halos-1.inc"
}

void halos_2(hx_distribution *rows, int64_t entries, int64_t *columns, hx_halo *halo) {
#include "halos-2.inc"
}

void halos_3(hx_context *context, int ranks, const int64_t *quantities, const double *send, double *receive) {
#include "halos-3.inc"
}

typedef struct {
  double position[3];
} particle;
void irregular_1(hx_context *context, int64_t count, const int *destinations, const particle *particles) {
#include "irregular-1.inc"
}

void launch_update(double *u, void *stream);
void launch_stencil(double *u, void *stream);
void gpu_1(hx_context *context, int gpu_number, void *stream, hx_grid *grid, hx_field *field, double *u) {
#include "gpu-1.inc"
}
