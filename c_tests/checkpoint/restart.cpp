// A run that is restarted from an exact checkpoint, on the same or another decomposition, continues bit for
// bit like one that never stopped. Each step depends on old levels, their outer halos and their times.
// usage: restart RANKS TRIALS
#include "store.hpp"

#include <cmath>

const int LEVELS = 3, STEPS = 7;

struct Axis {
  int64_t whole, start, cells, low, high, stride;
  bool periodic;

  // The points that this rank computes: its own, and the ghosts beyond a wall that it touches.
  int64_t begin() const { return cells && !periodic && start == 0 ? -low : 0; }
  int64_t end() const { return cells && !periodic && start + cells == whole ? cells + high : cells; }
  bool owns(int64_t at) const { return at >= 0 && at < cells; }
};

template <class T> struct Run {
  ~Run() { CHECK_OK(hx_publisher_destroy(publisher)); }

  hx_cube cube(int delay) const {
    hx_cube cube;
    CHECK_OK(hx_publisher_create_cube(publisher, delay, &cube));
    return cube;
  }

  double time(int64_t element, int delay) const {
    double time;
    CHECK_OK(hx_publisher_last_update_time(publisher, element, delay, &time));
    return time;
  }

  // Weighs every neighbour differently, so that misplaced ghosts show.
  double neighbours(const T *centre) const {
    double sum = 0;
    for (int64_t i = -axes[0].low; i <= axes[0].high; i++)
      for (int64_t j = -axes[1].low; j <= axes[1].high; j++)
        for (int64_t k = -axes[2].low; k <= axes[2].high; k++)
          if (!star || !!i + !!j + !!k <= 1)
            sum = 0.9 * sum + centre[i * axes[0].stride + j * axes[1].stride + k * axes[2].stride];
    return sum;
  }

  void step(int number) {
    CHECK_OK(hx_publisher_increase_time_level(publisher));
    const double now = 0.1 * number * number;
    if (number == 4) return CHECK_OK(hx_publisher_copy_forward(publisher, now));
    const T *last = static_cast<const T *>(cube(1).data), *old = static_cast<const T *>(cube(2).data);
    const Axis &a = axes[0], &b = axes[1], &c = axes[2];
    std::vector<T> next(cube(1).length * components);
    for (int64_t element = 0; element < batch; element++)
      for (int64_t i = a.begin(); i < a.end(); i++)
        for (int64_t j = b.begin(); j < b.end(); j++)
          for (int64_t k = c.begin(); k < c.end(); k++)
            for (int part = 0; part < components; part++) {
              const int outside = !a.owns(i) + !b.owns(j) + !c.owns(k);
              if (star && outside > 1) continue;
              const int64_t at = element * int64_t(next.size()) / batch + (i + a.low) * a.stride +
                                 (j + b.low) * b.stride + (k + c.low) * c.stride + part;
              const double place = 1.1 * (first_element + element) + 2.3 * (a.start + i) +
                                   3.7 * (b.start + j) + 5.9 * (c.start + k) + part;
              const double past =
                  outside ? last[at] + 2 * old[at] : neighbours(last + at) + neighbours(old + at);
              const double value = std::sin(place + past + std::atan(time(element, 2)));
              next[at] = value < -0.5 ? 0 : value;
            }
    CHECK_OK(hx_publisher_publish(publisher, next.data(), now));
  }

  // All that a caller can see.
  std::string state() const {
    std::string bytes;
    for (int delay = 0; delay < LEVELS; delay++) {
      const hx_cube level = cube(delay);
      bytes.append(static_cast<const char *>(level.data), level.length * components * sizeof(T));
      for (int64_t element = 0; element < batch; element++) {
        append(bytes, time(element, delay));
        for (int64_t i = 0; level.active && i < level.active_counts[element]; i++)
          append(bytes, level.active[element * level.length / batch + i]);
      }
    }
    return bytes;
  }

  hx_publisher *publisher = nullptr;
  Axis axes[3];
  int64_t first_element = 0, batch = 1;
  int components = 1;
  bool star = false;
};

// `problem` draws what all decompositions share, and `cut` the decomposition.
static void make_layer(Run<float> &run, const Job &job, test_random problem, test_random cut) {
  const int ranks = test_size();
  auto draw = [&](int low, int high) { return test_random_int(&problem, low, high); };
  const hx_layer w = {ranks * draw(1, 2), ranks * draw(1, 2), draw(1, 3), ranks,
                      draw(0, 3),         draw(0, 3),         draw(0, 3), draw(0, 3)};
  Tile tile(job.context, {w, LEVELS}, random_grid(&cut, ranks));
  const hx_layer l = tile.layer;
  const hx_triple at = tile.info.position;
  std::swap(run.publisher, tile.publisher);
  run.axes[0] = {w.ny, at.rows * l.ny, l.ny, l.up, l.down, (l.left + l.nx + l.right) * l.nf, false};
  run.axes[1] = {w.nx, at.columns * l.nx, l.nx, l.left, l.right, l.nf, false};
  run.axes[2] = {l.nf, 0, l.nf, 0, 0, 1, false};
  run.first_element = at.batches * l.nbatch;
  run.batch = l.nbatch;
}

// Tiles are uneven and may be empty, and arrays may be padded.
static void make_field(Run<double> &run, const Job &job, test_random problem, test_random cut) {
  auto draw = [&](int low, int high) { return test_random_int(&problem, low, high); };
  static const double constant[2] = {0.25, -3};
  hx_field_spec spec = {};
  spec.type = HX_DOUBLE;
  spec.components = run.components = draw(1, 2);
  spec.batch = run.batch = draw(1, 2);
  spec.star = run.star = draw(0, 3) == 0;

  hx_axis axes[3] = {};
  std::vector<int64_t> sizes[3];
  const int first = test_random_int(&cut, 0, 2), padded = test_random_int(&cut, 0, 2) == 0;
  for (int n = 0, ranks = test_size(); n < 3; n++) {
    hx_axis &axis = axes[(first + n) % 3];
    ranks /= axis.tiles = n == 2 ? ranks : random_divisor(&cut, ranks);
  }
  for (int n = 0; n < 3; n++) {
    axes[n].cells = draw(3, 7);
    axes[n].periodic = draw(0, 2) == 0;
    sizes[n].resize(axes[n].tiles);
    for (int cell = 0; cell < axes[n].cells; cell++) sizes[n][test_random_int(&cut, 0, axes[n].tiles - 1)]++;
    axes[n].sizes = sizes[n].data();
    for (int side = 0; side < 2; side++) {
      spec.axes[n].halo[side] = draw(0, 2);
      spec.axes[n].wall[side] = draw(0, 1) ? HX_WALL_LEAVE : draw(HX_WALL_CONSTANT, HX_WALL_ODD_ABOUT_POINT);
      if (spec.axes[n].wall[side] == HX_WALL_CONSTANT) spec.axes[n].constant[side] = constant;
    }
  }

  hx_grid_options options = {};
  options.first_axis_ranks = test_random_int(&cut, 0, 1);
  hx_grid *grid;
  hx_grid_info tile;
  CHECK_OK(hx_grid_create(job.context, 3, axes, &options, &grid));
  CHECK_OK(hx_grid_describe(grid, &tile));
  if (padded) spec.axes[2].allocated = tile.cells[2] + 4 + test_rank() % 3;
  hx_field *field;
  hx_field_info info;
  CHECK_OK(hx_field_create(grid, &spec, &field));
  CHECK_OK(hx_field_describe(field, &info));
  CHECK_OK(hx_publisher_create_for_field(field, LEVELS, nullptr, &run.publisher));
  for (int n = 0; n < 3; n++)
    run.axes[n] = {axes[n].cells,        tile.start[n],        tile.cells[n],
                   spec.axes[n].halo[0], spec.axes[n].halo[1], info.stride[n] * run.components,
                   axes[n].periodic != 0};
  CHECK_OK(hx_field_destroy(field));
  CHECK_OK(hx_grid_destroy(grid));
}

template <class T>
static void trial(const Job &job, int number, void (*make)(Run<T> &, const Job &, test_random, test_random)) {
  const std::string path = job.folder + "/run";
  // Early stops leave levels that have never been published.
  const int stop = number % (STEPS - 1);
  const test_random problem = test_random_seed(test_size() * 1000 + number);
  const test_random cuts[] = {test_random_seed(~problem.state), test_random_seed(problem.state << 20)};
  {
    Run<T> first;
    make(first, job, problem, cuts[0]);
    for (int step = 0; step < stop; step++) first.step(step);
    CHECK_OK(hx_publisher_save(first.publisher, path.c_str(), HX_CHECKPOINT_EXACT, SAVE_TIME));
  }
  for (const test_random &cut : cuts) {
    Run<T> unbroken, restarted;
    make(unbroken, job, problem, cut);
    make(restarted, job, problem, cut);
    for (int step = 0; step < stop; step++) unbroken.step(step);
    restarted.step(99);
    CHECK_OK(hx_publisher_load(restarted.publisher, path.c_str(), HX_CHECKPOINT_EXACT));
    CHECK(restarted.state() == unbroken.state());
    for (int step = stop; step < STEPS; step++) {
      const std::string before = unbroken.state();
      unbroken.step(step);
      restarted.step(step);
      CHECK(unbroken.state() != before && restarted.state() == unbroken.state());
    }
  }
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(argc == 3);
  {
    const Job job;
    for (int number = 0; number < atoi(argv[2]); number++) {
      if (test_rank() == 0) fprintf(stderr, "trial %d\n", number);
      if (number % 5 == 4)
        trial(job, number, make_layer);
      else
        trial(job, number, make_field);
    }
  }
  return test_finish();
}
