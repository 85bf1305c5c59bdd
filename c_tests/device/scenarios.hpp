// Random exchanges in device memory, each compared bit for bit with the same call on host arrays.
#ifndef HALOX_TEST_SCENARIOS_HPP
#define HALOX_TEST_SCENARIOS_HPP

#include <harness.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <list>
#include <string>
#include <vector>

using Bytes = std::vector<char>;

// The test's own access to a device. Copies are queued on the stream that halox uses.
struct Device {
  virtual ~Device() {}
  virtual char *allocate(size_t bytes) = 0;
  virtual void release(char *memory) = 0;
  virtual void copy(const void *from, bool from_device, void *to, bool to_device, size_t bytes) = 0;
  // Holds up the work that is queued next.
  virtual void stall() {}
  virtual void synchronize() = 0;
};

// An array under test, which may lie on the device, and its reference on the host.
class Twin {
public:
  Twin(Device &device, const Bytes &contents, bool on_device = true, size_t offset = 0)
      : reference(contents), device_(device), initial_(contents), host_(contents),
        memory_(on_device ? device.allocate(contents.size() + offset + 1) : nullptr),
        data_(on_device ? memory_ + offset : host_.data()) {
    if (memory_ && size()) device.copy(initial_.data(), false, data_, true, size());
  }
  Twin(const Twin &) = delete;
  ~Twin() {
    device_.synchronize();
    if (memory_) device_.release(memory_);
  }

  size_t size() const { return reference.size(); }
  char *data() const { return data_; }
  char *side(bool tested) { return tested ? data_ : reference.data(); }

  void scribble() {
    host_.assign(size(), 'x');
    if (memory_ && size()) device_.copy(host_.data(), false, data_, true, size());
  }

  Bytes read() {
    Bytes contents = host_;
    if (memory_ && size()) device_.copy(data_, true, contents.data(), false, size());
    device_.synchronize();
    return contents;
  }

  Bytes reference;

private:
  Device &device_;
  Bytes initial_, host_;
  char *memory_, *data_;
};

template <class T> Bytes bytes_of(const std::vector<T> &values) {
  const char *start = reinterpret_cast<const char *>(values.data());
  return Bytes(start, start + values.size() * sizeof(T));
}

class Scenario {
public:
  // With some seeds, the last rank keeps everything on the host.
  Scenario(Device &device, hx_context *context, int seed)
      : device_(device), context_(context), seed_(seed), all_(test_random_seed(seed)),
        own_(test_random_seed(1000003 * uint64_t(seed + 1) + rank_)),
        uses_device_(seed % 4 != 3 || ranks_ == 1 || rank_ != ranks_ - 1) {}

  void irregular() {
    hx_irregular_options options = {};
    options.may_drop = 1;
    hx_irregular *irregular;
    CHECK_OK(hx_irregular_create(context_, &options, &irregular));
    // The second plan must not be served by the first one's lists.
    for (int plan = 0; plan < 2; plan++) {
      const int count = own(0, 5) ? own(1, seed_ % 8 ? 60 : 3000) : 0, only_to_self = !all(0, 5);
      std::vector<int> destinations;
      std::vector<int64_t> sizes;
      int64_t sent_bytes = 0, received, received_bytes;
      for (int at = 0; at < count; at++) {
        destinations.push_back(only_to_self ? rank_ : own(HX_DROP, ranks_ - 1));
        sizes.push_back(own(0, 20));
        sent_bytes += sizes.back();
      }
      CHECK_OK(hx_irregular_create_data_variable(irregular, count, destinations.data(), sizes.data(),
                                                 &received, &received_bytes));
      const int64_t choices[] = {0, 1, 2, 4, 7, 8, 24, 96}, size = choices[all(0, 7)];
      transfer("uniform", count * size, received * size, [&](char *from, char *to, hx_request **request) {
        return request ? hx_irregular_begin_uniform(irregular, size, from, to, request)
                       : hx_irregular_exchange_uniform(irregular, size, from, to);
      });
      transfer("replies", received * size, count * size, [&](char *from, char *to, hx_request **request) {
        return request ? hx_irregular_begin_replies(irregular, size, from, to, request)
                       : hx_irregular_exchange_replies(irregular, size, from, to);
      });
      transfer("variable", sent_bytes, received_bytes, [&](char *from, char *to, hx_request **request) {
        return request ? hx_irregular_begin_variable(irregular, from, to, request)
                       : hx_irregular_exchange_variable(irregular, from, to);
      });
    }
    for (int round = 0; round < 2; round++) migrate(irregular);
    CHECK_OK(hx_irregular_destroy(irregular));
  }

  void halo() {
    const int size = all(1, 80);
    std::vector<int64_t> required(own(0, 4) ? own(1, 90) : 0);
    for (int64_t &index : required) index = own(0, size - 1);
    hx_distribution *distribution;
    hx_halo *halo;
    hx_halo_options options = {};
    options.keep_order = all(0, 1);
    hx_halo_info info;
    CHECK_OK(hx_distribution_create_cyclic(context_, size, all(1, 9), &distribution));
    CHECK_OK(hx_halo_create(distribution, required.size(), required.data(), &options, &halo));
    CHECK_OK(hx_halo_describe(halo, &info));
    for (hx_op op : {0, HX_SUM, HX_MIN, HX_MAX}) {
      std::vector<hx_halo_array> arrays[2];
      for (int left = all(0, 1) ? 1 : all(2, 3); left > 0; left--) {
        const hx_type type = all(HX_INT8, op > HX_SUM ? HX_DOUBLE : HX_DOUBLE_COMPLEX);
        const int components = all(1, 3), joined = own(0, 1), on_device = place();
        const auto array = [&](int64_t count) -> Twin & {
          return add(numbers(type, count * components, op > HX_SUM), on_device);
        };
        Twin &owned = array(info.owned + joined * info.ghosts), &ghosts = array(info.ghosts);
        for (int tested : {0, 1})
          arrays[tested].push_back(
              {owned.side(tested), joined ? nullptr : ghosts.side(tested), type, components});
      }
      compare(op ? "reverse halo" : "halo", [&](bool tested, hx_request **request) {
        const int count = arrays[tested].size();
        const hx_halo_array *list = arrays[tested].data();
        if (!op)
          return request ? hx_halo_begin(halo, count, list, request) : hx_halo_exchange(halo, count, list);
        return request ? hx_halo_begin_reverse(halo, op, count, list, request)
                       : hx_halo_exchange_reverse(halo, op, count, list);
      });
    }
    CHECK_OK(hx_halo_destroy(halo));
    CHECK_OK(hx_distribution_destroy(distribution));
  }

  void grid() {
    std::vector<hx_axis> axes(all(1, 3));
    for (hx_axis &axis : axes) axis.cells = all(4, 9), axis.periodic = !all(0, 2);
    hx_grid_options options = {};
    options.fortran_order = all(0, 1);
    hx_grid *grid;
    CHECK_OK(hx_grid_create(context_, axes.size(), axes.data(), &options, &grid));
    std::vector<Field> fields(all(0, 1) ? 1 : all(2, 3));
    bool has_order = true;
    for (Field &field : fields) {
      field = random_field(grid, axes.size());
      has_order &= field.type <= HX_DOUBLE;
    }
    enum { FORWARD, REVERSE, SUM, COPY };
    for (int kind : {FORWARD, REVERSE, SUM, COPY, FORWARD}) {
      const hx_op op = kind == REVERSE && has_order ? all(HX_SUM, HX_MAX) : HX_SUM;
      const int width = all(0, 1), count = fields.size();
      std::vector<hx_grid_array> arrays[2];
      for (const Field &field : fields) {
        Twin &twin = add(numbers(field.type, field.numbers, op != HX_SUM), place());
        for (int tested : {0, 1}) arrays[tested].push_back({field.handle, twin.side(tested)});
      }
      const char *names[] = {"grid", "reverse grid", "shared sum", "shared copy"};
      compare(names[kind], [&](bool tested, hx_request **request) {
        const hx_grid_array *list = arrays[tested].data();
        if (kind == FORWARD)
          return request ? hx_grid_begin(grid, width, count, list, request)
                         : hx_grid_exchange(grid, width, count, list);
        if (kind == REVERSE)
          return request ? hx_grid_begin_reverse(grid, op, width, count, list, request)
                         : hx_grid_exchange_reverse(grid, op, width, count, list);
        if (kind == SUM)
          return request ? hx_grid_begin_shared_sum(grid, count, list, request)
                         : hx_grid_exchange_shared_sum(grid, count, list);
        return request ? hx_grid_begin_shared_copy(grid, count, list, request)
                       : hx_grid_exchange_shared_copy(grid, count, list);
      });
    }
    for (Field &field : fields) CHECK_OK(hx_field_destroy(field.handle));
    CHECK_OK(hx_grid_destroy(grid));
  }

private:
  struct Field {
    hx_field *handle;
    hx_type type;
    int64_t numbers;
  };

  int all(int low, int high) { return test_random_int(&all_, low, high); }
  int own(int low, int high) { return test_random_int(&own_, low, high); }
  bool place() { return uses_device_ && own(0, 4); }

  Twin &add(const Bytes &contents, bool on_device, size_t offset = 0) {
    twins_.emplace_back(device_, contents, on_device, offset);
    return twins_.back();
  }

  // Magnitudes differ widely, so that a sum shows its order. GPUs do not keep a NaN's bits in a sum.
  template <class Real> Bytes reals(size_t count, bool with_nan) {
    std::vector<Real> values(count);
    for (Real &value : values) {
      const int kind = own(0, 15);
      value = std::ldexp(test_random_unit(&own_) - 0.5, own(-12, 12));
      if (kind < 3) value = kind ? -0.0 : 0.0;
      if (kind == 3 && with_nan) value = NAN;
    }
    return bytes_of(values);
  }

  Bytes numbers(hx_type type, size_t count, bool with_nan = false) {
    if (type > HX_DOUBLE) return numbers(type - 2, 2 * count);
    if (type == HX_FLOAT) return reals<float>(count, with_nan);
    if (type == HX_DOUBLE) return reals<double>(count, with_nan);
    Bytes bytes(type == HX_BYTE ? count : count << (type - HX_INT8) / 2);
    for (char &byte : bytes) byte = char(own(0, 255));
    return bytes;
  }

  Field random_field(hx_grid *grid, int axes) {
    hx_field_spec spec = {};
    spec.type = all(0, 1) ? all(HX_FLOAT, HX_DOUBLE_COMPLEX) : all(HX_INT8, HX_UINT64);
    spec.components = all(1, 3), spec.batch = all(1, 2), spec.star = !all(0, 3);
    const bool has_sign = spec.type >= HX_FLOAT || spec.type % 2 == 0;
    Bytes constant = numbers(spec.type, spec.components);
    MPI_Bcast(constant.data(), constant.size(), MPI_BYTE, 0, MPI_COMM_WORLD);
    for (int at = 0; at < axes; at++) {
      hx_field_axis &axis = spec.axes[at];
      axis.nodal = all(0, 1);
      for (int side : {0, 1}) {
        axis.halo[side] = all(at == 0, 2);
        hx_wall &wall = axis.wall[side] = all(HX_WALL_LEAVE, HX_WALL_ODD_ABOUT_POINT);
        if (!has_sign && (wall == HX_WALL_ODD || wall == HX_WALL_ODD_ABOUT_POINT)) wall--;
        if (wall == HX_WALL_CONSTANT && all(0, 3)) axis.constant[side] = constant.data();
      }
    }
    hx_field *field;
    hx_field_info info;
    CHECK_OK(hx_field_create(grid, &spec, &field));
    CHECK_OK(hx_field_describe(field, &info));
    return {field, spec.type, info.length * spec.components};
  }

  // Some loads fit into notes and some do not, and ranks on the host trade with ranks on the device.
  void migrate(hx_irregular *irregular) {
    const int count = own(0, 3) ? own(1, seed_ % 8 ? 20 : 2000) : 0, size = all(0, 1) ? 96 : all(0, 7),
              on_device = place();
    std::vector<int> destinations(count);
    for (int &rank : destinations) rank = own(HX_DROP, ranks_ - 1);
    Twin datums(device_, numbers(HX_BYTE, count * size), on_device);
    Bytes results[2];
    for (bool tested : {false, true}) {
      int64_t received;
      void *arrived;
      CHECK_OK(hx_irregular_migrate(irregular, count, destinations.data(), size, datums.side(tested),
                                    &received, &arrived));
      Bytes &result = results[tested] = Bytes(received * size);
      if (tested && on_device && received)
        device_.copy(arrived, true, result.data(), false, result.size()), device_.synchronize();
      else
        std::copy_n(static_cast<char *>(arrived), result.size(), result.data());
    }
    CHECK(results[0] == results[1]);
  }

  // Irregular buffers need no alignment, and what is sent may be changed once the exchange has begun.
  void transfer(const char *name, size_t sent, size_t received,
                const std::function<hx_status(char *, char *, hx_request **)> &call) {
    const bool on_device = place();
    Twin &from = add(numbers(HX_BYTE, sent), on_device, own(0, 1) * own(0, 8));
    Twin &to = add(numbers(HX_BYTE, received), on_device, own(0, 1) * own(0, 8));
    compare(name, [&](bool tested, hx_request **request) {
      const hx_status status = call(from.side(tested), to.side(tested), request);
      if (tested)
        from.scribble();
      else
        from.reference.assign(sent, 'x');
      return status;
    });
  }

  // In split phase, the reference's exchange runs while the tested one is in flight.
  void compare(const char *name, const std::function<hx_status(bool, hx_request **)> &call) {
    hx_request *request = nullptr;
    CHECK_OK(call(true, own(0, 1) ? &request : nullptr));
    CHECK_OK(call(false, nullptr));
    for (int done = own(0, 1); !done;) CHECK_OK(hx_request_test(&request, &done));
    CHECK_OK(hx_request_wait(&request));
    for (Twin &twin : twins_) {
      const Bytes actual = twin.read();
      const size_t at =
          std::mismatch(actual.begin(), actual.end(), twin.reference.begin()).first - actual.begin();
      if (at < twin.size())
        test_fail(__FILE__, __LINE__, "%s, seed %d: byte %zu of %zu is %d, but %d on the host", name, seed_,
                  at, twin.size(), actual[at], twin.reference[at]);
    }
    twins_.clear();
  }

  Device &device_;
  hx_context *context_;
  const int seed_, rank_ = test_rank(), ranks_ = test_size();
  // The first draws the same on all ranks.
  test_random all_, own_;
  const bool uses_device_;
  std::list<Twin> twins_;
};

// A ring of four floats per rank, which hold their global positions, with a ghost on each side.
class Ring {
public:
  explicit Ring(hx_context *context) {
    hx_axis axis = {};
    axis.cells = 4 * test_size(), axis.periodic = 1;
    hx_field_spec spec = {};
    spec.type = HX_FLOAT, spec.halo = 1;
    CHECK_OK(hx_grid_create(context, 1, &axis, nullptr, &grid));
    CHECK_OK(hx_field_create(grid, &spec, &field));
  }
  Ring(const Ring &) = delete;
  ~Ring() {
    CHECK_OK(hx_field_destroy(field));
    CHECK_OK(hx_grid_destroy(grid));
  }

  static Bytes values(int added, bool with_ghosts) {
    const int cells = 4 * test_size();
    std::vector<float> values;
    for (int at = -1; at <= 4; at++) values.push_back(added + (4 * test_rank() + at + cells) % cells);
    if (!with_ghosts) values.front() = values.back() = -1;
    return bytes_of(values);
  }

  hx_status exchange(void *data) {
    const hx_grid_array array = {field, data};
    return hx_grid_exchange(grid, 0, 1, &array);
  }

  hx_grid *grid;
  hx_field *field;
};

// Packing must not overtake a producer that is still queued, nor unpacking a reader of the old ghosts.
inline void check_stream_order(Device &device, hx_context *context) {
  Ring ring(context);
  Twin array(device, Ring::values(0, false)), next(device, Ring::values(100, false));
  Twin seen(device, Bytes(array.size()));
  // The first exchange uploads the plan, which waits for the stream and so would hide a fault.
  CHECK_OK(ring.exchange(array.data()));
  CHECK(array.read() == Ring::values(0, true));

  device.stall();
  device.copy(next.data(), true, array.data(), true, array.size());
  CHECK_OK(ring.exchange(array.data()));
  CHECK(array.read() == Ring::values(100, true));

  const hx_grid_array entry = {ring.field, array.data()};
  for (bool reads_in_flight : {false, true}) {
    hx_request *request = nullptr;
    device.copy(next.data(), true, array.data(), true, array.size());
    if (reads_in_flight) CHECK_OK(hx_grid_begin(ring.grid, 0, 1, &entry, &request));
    device.stall();
    device.copy(array.data(), true, seen.data(), true, array.size());
    CHECK_OK(reads_in_flight ? hx_request_wait(&request) : ring.exchange(array.data()));
    CHECK(seen.read() == Ring::values(100, false));
    CHECK(array.read() == Ring::values(100, true));
  }
}

inline void run_scenarios(Device &device, hx_context *context, int first_seed, int seeds) {
  for (int seed = first_seed; seed < first_seed + seeds; seed++) {
    Scenario scenario(device, context, seed);
    scenario.irregular();
    scenario.halo();
    scenario.grid();
  }
  check_stream_order(device, context);
}

#endif
