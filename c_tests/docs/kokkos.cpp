#include <halox/kokkos.hpp>

void gpu_2(hx_context *context, hx_grid *grid, hx_field *field, Kokkos::View<double ***> view, int n,
           int *destinations, Kokkos::View<char *> send, int size) {
#include "gpu-2.inc"
}
