#include <halox/grid.hpp>
#include <halox/lama.hpp>
#include <halox/particles.hpp>
#include <halox/petavision.hpp>

void update(hx_box box, const std::vector<double> &now, std::vector<double> &next);
void cpp_1() {
#include "cpp-1.inc"
}

void particles_2(hx_grid *grid, const std::vector<hx_particles_axis> &box, double cutoff) {
#include "particles-2.inc"
}

void publisher_5(int rows, int columns, PVLayerCube cube, int numLevels, double time, int delay,
                 float *data) {
#include "publisher-5.inc"
}

void lama_1(int size, const std::vector<lama::IndexType> &requiredIndexes) {
#include "lama-1.inc"
}

namespace lama {
void lama_2(CommunicatorPtr comm, const Halo &halo, MPI_Comm myComm) {
  LAMAArray<double> x, xGhosts, local, ghosts;
  LAMAArray<int> id, idGhosts;
#include "lama-2.inc"
}
} // namespace lama
