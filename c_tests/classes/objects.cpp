// The C++ classes for the general objects. The checking mode lists any handle that they leak.
#include <checkpoint/files.hpp>
#include <halox/grid.hpp>
#include <halox/halo.hpp>

#include <numeric>

namespace {

using Values = std::vector<int>;

std::vector<hx_axis> ring() {
  hx_axis axis = {};
  axis.cells = 4 * test_size(), axis.periodic = 1;
  return {axis};
}

// The global index of every point of an array, or -1 for its ghosts unless they are `filled`.
Values indexes(const halox::Field &field, bool filled) {
  Values all(field.info().length);
  for (size_t at = 0; at < all.size(); at++)
    all[at] = (field.info().origin[0] + at + 4 * test_size()) % (4 * test_size());
  if (!filled) all.front() = all.back() = -1;
  return all;
}

template <class Call> void refused(const char *text, Call call) {
  try {
    call();
  } catch (const halox::Error &error) {
    return CHECK(error.status() == HX_ERROR_ARGUMENT && strstr(error.what(), text));
  }
  CHECK(!text);
}

void check_grids() {
  const auto field = halox::Field::of<int>(halox::Grid(MPI_COMM_WORLD, ring()), 1);
  Values u = indexes(field, false), v = u, expected = indexes(field, true), brief(5);
  field.exchange(u, v.data());
  CHECK(u == expected && v == expected && field.grid().statistics().exchanges == 1);
  refused("20 bytes, expected at least 24", [&] { field.exchange(brief); });

  // The first is given up.
  halox::Request request = field.begin(u);
  request = field.begin(v = indexes(field, false));
  while (!request.test()) continue;
  CHECK(v == expected);

  u.assign(6, 1);
  field.grid().beginReverse(HX_SUM, {field.array(u)}).wait();
  CHECK(u == Values({1, 2, 1, 1, 2, 1}));
  field.grid().exchangeAdjoint({field.array(u)});
  CHECK(u == Values({0, 3, 1, 1, 3, 0}));

  Values whole(test_rank() == 0 ? 4 * test_size() : 0);
  std::iota(whole.begin(), whole.end(), 0);
  CHECK(field.gather(0, v.data()) == whole);
  // The array outlives the object that it came from.
  const auto kept = halox::Field::of<int>(field.grid(), 1).allocate<int>();
  field.scatter(0, whole.data(), kept.get());
  hx_part low_side = {};
  low_side.reach[0][0] = 1;
  field.part(low_side).exchange(kept.get());
  CHECK(std::equal(expected.begin(), expected.end() - 1, kept.get()) && kept.get()[5] == 0);
}

void check_tiles(const std::string &path) {
  const halox::Context context(MPI_COMM_WORLD, hx_context_options());
  std::vector<hx_tile> tiles(context.rank() == 0 ? 2 * context.size() : 0);
  for (size_t at = 0; at < tiles.size(); at++)
    tiles[at].cells.begin[0] = 2 * at, tiles[at].cells.end[0] = 2 * at + 2;
  const auto grid =
      halox::Grid::fromTiles(context, ring(), tiles).balanced(std::vector<double>(tiles.size(), 1));
  CHECK(context.allReduce(HX_MAX, grid.tiles().size()) == 2);

  const auto regular = halox::Field::of<int>(halox::Grid(context, ring()), 1),
             field = halox::Field::of<int>(grid, 1);
  const halox::Field views[] = {field.onTile(0), field.onTile(1)};
  Values source = indexes(regular, false), first(4), second(4), loaded(6, -1);
  const halox::Transfer transfer(regular, field);
  refused("for each tile", [&] { transfer.exchange(HX_REPLACE, {source.data()}, {first.data()}); });
  transfer.begin(HX_REPLACE, {source.data()}, {first.data(), second.data()}).wait();
  const halox::Grid::Arrays arrays = {views[0].array(first), views[1].array(second)};
  grid.exchange(arrays);
  CHECK(first == indexes(views[0], true) && second == indexes(views[1], true));

  refused(test_rank() ? "-1" : "there are 0 arrays",
          [&] { grid.save(path, {"u"}, test_rank() ? arrays : halox::Grid::Arrays()); });
  grid.save(path, {"u"}, arrays);
  regular.grid().load(path, {"u"}, {regular.array(loaded)});
  CHECK(loaded == source);
}

void check_halos() {
  const auto rows = halox::Distribution::block(MPI_COMM_WORLD, 2 * test_size());
  const std::vector<int64_t> required = {2 * test_size() - 1, 0};
  const halox::Halo halo(rows, required);
  std::vector<std::array<double, 2>> x(halo.owned() + halo.ghosts());
  for (int at : {0, 1}) x[at] = {{double(rows.toGlobal(at)), 1}};
  halo.begin(x).wait();
  for (int at : {0, 1}) CHECK(x[halo.owned() + halo.slots()[at]][0] == required[at]);
  halo.exchangeReverse(HX_SUM, x);
  CHECK(x[0][1] == (test_rank() ? 1 : 1 + test_size()) && rows.owners(required)[0] == test_size() - 1);

  std::vector<int64_t> columns = required;
  const auto by_columns = halox::Halo::fromColumns(rows, columns);
  Values y = {2 * test_rank(), 2 * test_rank() + 1, -1, -1}, none;
  by_columns.exchange(y);
  CHECK(y[columns[0]] == required[0] && y[columns[1]] == 0);
  CHECK(by_columns.ghostColumns() ==
        std::vector<int64_t>(y.begin() + 2, y.begin() + 2 + by_columns.ghosts()));
  refused("0 bytes", [&] { halo.exchange(none); });
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  {
    const Job job;
    check_grids();
    check_tiles(job.folder + "/file");
    check_halos();
  }
  return test_finish();
}
