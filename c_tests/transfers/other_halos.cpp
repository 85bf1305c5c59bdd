// A publisher's exact checkpoint of any staggering loads with other halos. Ghosts beyond a wall come from the
// file as far as it has them, and from the wall's rule beyond that.
#include "stage.hpp"

#include <tiles/trial.hpp>

namespace {

const int64_t CELLS[2] = {7, 5};

struct Level {
  Level(const Job &job, const Slot &slot, const Index &periodic, int cut) : slot(slot), periodic(periodic) {
    hx_axis axes[2] = {};
    for (int a = 0; a < 2; a++)
      axes[a].cells = CELLS[a], axes[a].periodic = periodic[a], axes[a].tiles = a == cut ? test_size() : 1;
    hx_grid *grid;
    hx_field *field;
    CHECK_OK(hx_grid_create(job.context, 2, axes, nullptr, &grid));
    CHECK_OK(create_field(grid, slot, &field));
    CHECK_OK(hx_field_describe(field, &info));
    CHECK_OK(hx_publisher_create_for_field(field, 1, nullptr, &publisher));
    CHECK_OK(hx_field_destroy(field)), CHECK_OK(hx_grid_destroy(grid));
  }
  ~Level() { CHECK_OK(hx_publisher_destroy(publisher)); }

  template <class Visit> void each(Visit visit) {
    void *data;
    CHECK_OK(hx_publisher_edit(publisher, 0, &data));
    each_index({}, {{info.extent[0], info.extent[1], 1}}, [&](const Index &at) {
      visit(Index{{info.origin[0] + at[0], info.origin[1] + at[1], 0}},
            static_cast<double *>(data)[at[0] * info.stride[0] + at[1] * info.stride[1]]);
    });
  }

  // Whether it has the point, in itself or as a ghost.
  bool has(const Index &at) const {
    bool all = true;
    for (int a = 0; a < 2; a++)
      all &= periodic[a] || (at[a] >= -slot.halo[a][0] && at[a] < CELLS[a] + slot.nodal[a] + slot.halo[a][1]);
    return all;
  }

  // Walls that are `repeated` have their last point's value.
  double value(Index at, bool repeated) const {
    for (int a = 0; a < 2; a++)
      at[a] = periodic[a] ? (at[a] + CELLS[a]) % CELLS[a]
              : repeated  ? std::max<int64_t>(0, std::min(at[a], CELLS[a] + slot.nodal[a] - 1))
                          : at[a];
    return 100 * at[0] + at[1];
  }

  Slot slot;
  Index periodic;
  hx_field_info info;
  hx_publisher *publisher;
};

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  {
    const Job job;
    const std::string path = job.folder + "/file";
    for (int number = 0; number < 40; number++) {
      Dice dice = {test_random_seed(number)};
      const Index periodic = {{dice.one_in(3), dice.one_in(3), 0}}, nodal = {{dice(0, 1), dice(0, 1), 0}};
      Slot slots[2] = {plain_slot(0, 0), plain_slot(0, 0)};
      for (Slot &slot : slots)
        slot.nodal = nodal, slot.halo = {{{{dice(0, 3), dice(0, 3)}}, {{dice(0, 3), dice(0, 3)}}, {{0, 0}}}};
      slots[1].wall.fill({{HX_WALL_REPEAT, HX_WALL_REPEAT}});
      Level saved(job, slots[0], periodic, dice(0, 1)), loaded(job, slots[1], periodic, dice(0, 1));
      saved.each([&](const Index &at, double &number) { number = saved.value(at, false); });
      CHECK_OK(hx_publisher_save(saved.publisher, path.c_str(), HX_CHECKPOINT_EXACT, 0));
      CHECK_OK(hx_publisher_load(loaded.publisher, path.c_str(), HX_CHECKPOINT_EXACT));
      loaded.each([&](const Index &at, double number) { CHECK(number == saved.value(at, !saved.has(at))); });
    }
  }
  return test_finish();
}
