// More than 2 GB between two ranks, and from a rank to itself. CTest leaves it out for its time and memory.
// usage: mpi-launch shared|messages|two-nodes 3 test_irregular_huge_cpp 3
#include "model.hpp"

const int64_t MIB = 1 << 20;

// Goes datum by datum, to need no second copy of a buffer.
template <class Visit>
static void each_datum(const Model &model, const std::vector<Datum> &datums, int64_t size, uint64_t stamp,
                       Visit visit) {
  size_t at = 0;
  for (Datum datum : datums) {
    Bytes bytes = model.bytes({datum}, size, stamp);
    visit(at, bytes);
    at += bytes.size();
  }
}

static size_t total(const Model &model, const std::vector<Datum> &datums, int64_t size) {
  size_t sum = 0;
  for (Datum datum : datums) sum += size == VARIABLE ? model.sizes[datum.source][datum.index] : size;
  return sum;
}

static void carry(const char *name, const Model &model) {
  for (const char *way : {"uniform", "variable", "migrate"}) {
    const bool migrates = strcmp(way, "migrate") == 0;
    const int64_t size = strcmp(way, "variable") == 0 ? VARIABLE : MIB;
    const uint64_t stamp = fresh_stamp();
    const size_t arriving = total(model, model.arrivals(), size);
    Object object = make_object(true);
    Bytes send(total(model, model.departures(), size)), receive(migrates ? 0 : arriving);
    each_datum(model, model.departures(), size, stamp,
               [&](size_t at, const Bytes &bytes) { std::copy(bytes.begin(), bytes.end(), &send[at]); });

    void *arrived = receive.data();
    if (migrates) {
      arrived = migrate_from(object, model, size, send.data(), Bytes());
    } else if (size == VARIABLE) {
      plan_variable(object, model);
      CHECK_OK(hx_irregular_exchange_variable(object.get(), send.data(), arrived));
    } else {
      plan_uniform(object, model);
      CHECK_OK(hx_irregular_exchange_uniform(object.get(), size, send.data(), arrived));
    }
    each_datum(model, model.arrivals(), size, stamp, [&](size_t at, const Bytes &bytes) {
      CHECK(memcmp(static_cast<char *>(arrived) + at, bytes.data(), bytes.size()) == 0);
    });
    if (arriving) {
      CHECK(arriving > INT32_MAX);
      printf("%s, %s: %zu bytes arrived intact\n", name, way, arriving);
      fflush(stdout);
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  CHECK(test_size() >= 3);
  Model whole, gapped, joined, own;
  whole.add(0, 1, 2049, MIB);
  gapped.add(0, 1, 1000, MIB + 1);
  gapped.add(0, HX_DROP, 1, 5);
  gapped.add(0, 1, 1049, MIB - 1);
  for (int source : {1, 2}) joined.add(source, 0, 1025, MIB);
  own.add(0, 0, 2049, MIB + 3);
  carry("one to one", whole);
  carry("one to one, packed", gapped);
  carry("two to one", joined);
  carry("to self", own);
  return test_finish();
}
