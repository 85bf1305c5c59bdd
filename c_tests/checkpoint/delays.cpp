// One job saves a sparse layer with delays, and a later one finds the active lists right at every delay.
// usage: delays 2 save|load
#include "store.hpp"

// Eight cells in a ring, with three levels.
static hx_publisher *make_ring(const hx_context *context) {
  hx_axis axes[3] = {};
  axes[0].cells = axes[2].cells = 1;
  axes[1].cells = 8;
  axes[1].tiles = 2;
  axes[1].periodic = 1;
  hx_field_spec spec = {};
  spec.type = HX_FLOAT;
  spec.axes[1].halo[0] = spec.axes[1].halo[1] = 1;
  const hx_publisher_options sparse = {1, 6, {}};
  hx_grid *grid;
  hx_field *field;
  hx_publisher *publisher;
  CHECK_OK(hx_grid_create(context, 3, axes, nullptr, &grid));
  CHECK_OK(hx_field_create(grid, &spec, &field));
  CHECK_OK(hx_publisher_create_for_field(field, 3, &sparse, &publisher));
  CHECK_OK(hx_field_destroy(field));
  CHECK_OK(hx_grid_destroy(grid));
  return publisher;
}

static void publish_steps(hx_publisher *publisher) {
  // At step t, only cell t is not zero.
  for (int step = 1; step <= 5; step++) {
    float activity[6] = {};
    if (step / 4 == test_rank()) activity[1 + step % 4] = step;
    CHECK_OK(hx_publisher_increase_time_level(publisher));
    CHECK_OK(hx_publisher_publish(publisher, activity, step));
  }
}

static void check_lists(hx_publisher *publisher) {
  const int NONE = -1, lists[2][3] = {{NONE, 5, 4}, {2, 1, 0}};
  for (int delay = 0; delay < 3; delay++) {
    const int index = lists[test_rank()][delay];
    hx_cube cube;
    CHECK_OK(hx_publisher_create_cube(publisher, delay, &cube));
    CHECK(cube.active_counts[0] == (index != NONE));
    CHECK(index == NONE || (int(cube.active[0].index) == index && cube.active[0].value == 5 - delay));
    for (int i = 0; i < 6; i++)
      CHECK(static_cast<const float *>(cube.data)[i] == (i == index ? 5 - delay : 0));
  }
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(argc == 3);
  hx_context *context;
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, nullptr, &context));
  for (hx_checkpoint_format format : FORMATS) {
    const std::string path = "delays-" + std::to_string(format);
    hx_publisher *publisher = make_ring(context);
    if (strcmp(argv[2], "save") == 0) {
      publish_steps(publisher);
      CHECK_OK(hx_publisher_save(publisher, path.c_str(), format, 5));
    } else {
      CHECK_OK(hx_publisher_load(publisher, path.c_str(), format));
      on_first_rank([&] { CHECK(remove(path.c_str()) == 0); });
    }
    check_lists(publisher);
    CHECK_OK(hx_publisher_destroy(publisher));
  }
  CHECK_OK(hx_context_destroy(context));
  return test_finish();
}
