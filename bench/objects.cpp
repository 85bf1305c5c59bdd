// What it costs that an object is new.
#include "bench.hpp"

#include <halox/common.hpp>

#include <algorithm>
#include <numeric>

using namespace bench;
using halox::check;
using halox::detail::make;

namespace {

using Irregular = std::shared_ptr<hx_irregular>;

Irregular new_irregular(const hx_context *context) {
  return make(hx_irregular_destroy, hx_irregular_create, context, nullptr);
}

// Datums of 32 bytes go to the next rank, by an object that is kept or by one that is made for the purpose.
void one_use(Table &table, const char *group, const hx_context *context, int count) {
  const std::vector<int> destinations(count, (rank() + 1) % ranks());
  std::vector<unsigned> send(8 * count), receive(8 * count);
  const auto use = [&](const Irregular &irregular) {
    int64_t received;
    check(hx_irregular_create_data_uniform(irregular.get(), count, destinations.data(), &received));
    check(hx_irregular_exchange_uniform(irregular.get(), 32, send.data(), receive.data()));
  };
  const auto prepare = [&](unsigned stamp) { std::iota(send.begin(), send.end(), stamp); };
  const auto is_right = [&](unsigned) { return send == receive; };
  const Irregular kept = new_irregular(context);
  table.measure(group, std::to_string(count) + " x 32 B",
                {{"new", prepare, [&] { use(new_irregular(context)); }, is_right},
                 {"kept", prepare, [&] { use(kept); }, is_right}});
}

// Each rank needs every third of the next rank's elements.
void first_exchange(Table &table, const hx_context *context, int count) {
  const int64_t owned = 3 * count;
  const auto distribution =
      make(hx_distribution_destroy, hx_distribution_create_block, context, owned * ranks());
  std::vector<int64_t> required(count);
  for (int at = 0; at < count; at++) required[at] = (rank() + 1) % ranks() * owned + 3 * at + at % 2;
  std::vector<double> values(owned + count);
  const hx_halo_array array = {values.data(), nullptr, HX_DOUBLE, 1};
  // All stay alive, so that none inherits another's buffers.
  std::vector<std::shared_ptr<hx_halo>> halos;
  const auto add = [&] {
    halos.push_back(
        make(hx_halo_destroy, hx_halo_create, distribution.get(), count, required.data(), nullptr));
  };
  const auto prepare = [&](unsigned stamp) {
    std::iota(values.begin(), values.end(), double(rank() * owned + stamp));
  };
  const auto is_right = [&](unsigned stamp) {
    return std::equal(required.begin(), required.end(), &values[owned],
                      [=](int64_t index, double ghost) { return ghost == index + stamp; });
  };
  add();
  table.measure("a halo's first exchange", std::to_string(count) + " ghosts",
                {{"new", [&](unsigned stamp) { add(), prepare(stamp); },
                  [&] { check(hx_halo_exchange(halos.back().get(), 1, &array)); }, is_right},
                 {"kept", prepare, [&] { check(hx_halo_exchange(halos[0].get(), 1, &array)); }, is_right}},
                21);
}

void run(Table &table) {
  table.compare({"new/kept", "new", {"kept"}});
  const auto context = make(hx_context_destroy, hx_context_create, MPI_COMM_WORLD, nullptr);
  for (int count : {10, 1000, 20000})
    one_use(table, "one use of an irregular exchange", context.get(), count);
  for (int count = 1000; count <= (table.quick() ? 1000 : 100000); count *= 10)
    first_exchange(table, context.get(), count);
  std::vector<Irregular> crowd(table.quick() ? 100 : 30000);
  for (Irregular &one : crowd) one = new_irregular(context.get());
  one_use(table, "the same beside 30,000 others", context.get(), 10);
}

const Suite suite("objects", "new objects, beside those that are kept", run);

} // namespace
