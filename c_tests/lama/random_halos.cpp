// Random halos of the C interface against a model that every rank builds for the whole job.
#include "support.hpp"

namespace {

typedef std::vector<int64_t> Indexes;

test_random generator = test_random_seed(2013);
int pick(int low, int high) { return test_random_int(&generator, low, high); }

template <class T> void shuffle(std::vector<T> &list) {
  for (int at = int(list.size()) - 1; at > 0; at--) std::swap(list[at], list[pick(0, at)]);
}

struct Place {
  int rank, local;
};

struct Model {
  int size;
  bool keepOrder;
  std::vector<Place> places;
  std::vector<Indexes> owned, required;
  // For each rank, the position in `required` of each ghost.
  std::vector<Ints> layout;

  Model(int ranks, int kind) : keepOrder(pick(0, 1)), owned(ranks), required(ranks), layout(ranks) {
    const int scale = Ints{3, 40, 600, 6000}[pick(0, 3)];
    size = pick(1, scale);
    Ints globals = series(size);
    if (kind == 2) shuffle(globals);
    places.resize(size);
    for (int g : globals) {
      const int rank = kind == 0   ? g / ((size + ranks - 1) / ranks)
                       : kind == 1 ? g / 5 % ranks
                                   : pick(0, ranks - 1);
      places[g] = {rank, int(owned[rank].size())};
      owned[rank].push_back(g);
    }
    for (int rank = 0; rank < ranks; rank++) {
      // Runs, strides and single indexes, with repeats.
      const int count = pick(0, 4) ? pick(0, scale) : 0, longest = pick(0, 1) ? 1 : scale / 3;
      while (int(required[rank].size()) < count)
        for (int g = pick(0, size - 1), left = pick(1, longest), step = pick(0, 2) ? 1 : pick(-2, 4);
             left > 0 && g >= 0 && g < size; left--, g += step)
          required[rank].push_back(g);
      layout[rank] = series(int(required[rank].size()));
      const auto byOwner = [&](int a, int b) {
        return places[required[rank][a]].rank < places[required[rank][b]].rank;
      };
      if (!keepOrder) std::stable_sort(layout[rank].begin(), layout[rank].end(), byOwner);
    }
  }

  int ghosts(int rank) const { return int(layout[rank].size()); }
  int global(int rank, int ghost) const { return int(required[rank][layout[rank][ghost]]); }
  Place source(int rank, int ghost) const { return places[global(rank, ghost)]; }

  Indexes sent(int from, int to) const {
    Indexes locals;
    for (int ghost = 0; ghost < ghosts(to); ghost++)
      if (source(to, ghost).rank == from) locals.push_back(source(to, ghost).local);
    return locals;
  }
};

hx_halo *fromRequired(hx_context *context, const Model &m, int kind, int r) {
  hx_distribution *dist;
  CHECK_OK(kind == 0   ? hx_distribution_create_block(context, m.size, &dist)
           : kind == 1 ? hx_distribution_create_cyclic(context, m.size, 5, &dist)
                       : hx_distribution_create_general(context, m.size, m.owned[r].size(), m.owned[r].data(),
                                                        &dist));
  hx_halo_options options = {};
  options.keep_order = m.keepOrder;
  hx_halo *halo;
  CHECK_OK(hx_halo_create(dist, m.ghosts(r), m.required[r].data(), &options, &halo));
  CHECK_OK(hx_distribution_destroy(dist));
  Indexes slots(m.ghosts(r));
  CHECK_OK(hx_halo_slots(halo, slots.size(), slots.data()));
  for (int ghost = 0; ghost < m.ghosts(r); ghost++) CHECK(slots[m.layout[r][ghost]] == ghost);
  return halo;
}

hx_halo *fromLists(hx_context *context, const Model &m, int r) {
  const int ranks = int(m.owned.size());
  std::vector<Indexes> sends(ranks), receives(ranks);
  for (int ghost = 0; ghost < m.ghosts(r); ghost++) receives[m.source(r, ghost).rank].push_back(ghost);
  std::vector<hx_halo_neighbor> neighbors;
  for (int p = ranks - 1; p >= 0; p--) {
    sends[p] = m.sent(r, p);
    // Odd ranks also list those with whom they swap nothing.
    if (r % 2 || sends[p].size() + receives[p].size() > 0)
      neighbors.push_back(
          {p, int64_t(sends[p].size()), sends[p].data(), int64_t(receives[p].size()), receives[p].data()});
  }
  hx_halo *halo;
  CHECK_OK(hx_halo_create_from_lists(context, m.owned[r].size(), m.ghosts(r), int(neighbors.size()),
                                     neighbors.data(), &halo));
  return halo;
}

// Small whole numbers, which every type holds exactly. Sums of bytes wrap, in the model too.
int valueOf(int rank, int index, int component) { return (rank * 37 + index * 11 + component * 5) % 101; }

template <class T> class Field {
public:
  Field(const Model &m, int r) : m(m), r(r), width(pick(1, 3)), appended(pick(0, 1)) {
    for (int64_t g : m.owned[r])
      for (int c = 0; c < width; c++) values.push_back(T(valueOf(0, int(g), c)));
    // A gap shows whether the ghosts are found where they were said to be.
    if (!appended) values.push_back(T(111));
    firstGhost = values.size();
    for (int ghost = 0; ghost < m.ghosts(r); ghost++)
      for (int c = 0; c < width; c++) values.push_back(T(valueOf(r + 1, ghost, c)));
    values.push_back(T(112));
    due = values;
  }

  hx_halo_array describe() {
    return {values.data(), appended ? nullptr : &values[firstGhost], detail::typeOf<T>(),
            width == 1 ? 0 : width};
  }

  // An `op` of 0 is the forward update.
  void check(hx_op op) {
    for (int p = 0; p < int(m.owned.size()); p++)
      for (int ghost = 0; ghost < m.ghosts(p); ghost++)
        for (int c = 0; c < width; c++) {
          if (!op && p == r) due[firstGhost + ghost * width + c] = T(valueOf(0, m.global(p, ghost), c));
          if (!op || m.source(p, ghost).rank != r) continue;
          T &own = due[m.source(p, ghost).local * width + c];
          const T value = T(valueOf(p + 1, ghost, c));
          own = op == HX_SUM ? T(own + value) : op == HX_MIN ? std::min(own, value) : std::max(own, value);
        }
    CHECK(values == due);
  }

private:
  const Model &m;
  int r, width;
  bool appended;
  size_t firstGhost;
  std::vector<T> values, due;
};

void exchange(hx_halo *halo, const Model &m, int r, hx_op op) {
  Field<uint8_t> bytes(m, r);
  Field<double> doubles(m, r);
  Field<int32_t> ints(m, r);
  Field<float> floats(m, r);
  const hx_halo_array arrays[] = {bytes.describe(), doubles.describe(), ints.describe(), floats.describe()};
  // The first few go in a call that is still in flight while the others go.
  const int first = pick(0, 4);
  hx_request *request = nullptr;
  if (first > 0)
    CHECK_OK(op ? hx_halo_begin_reverse(halo, op, first, arrays, &request)
                : hx_halo_begin(halo, first, arrays, &request));
  if (first < 4)
    CHECK_OK(op ? hx_halo_exchange_reverse(halo, op, 4 - first, arrays + first)
                : hx_halo_exchange(halo, 4 - first, arrays + first));
  CHECK_OK(hx_request_wait(&request));
  bytes.check(op);
  doubles.check(op);
  ints.check(op);
  floats.check(op);
}

void everything(const CommunicatorPtr &comm) {
  const int P = comm->getSize(), r = comm->getRank();
  for (int trial = 0; trial < 48; trial++) {
    const Model m(P, trial % 3);
    hx_halo *halo =
        trial % 2 ? fromLists(comm->handle(), m, r) : fromRequired(comm->handle(), m, trial % 3, r);

    Indexes due;
    for (int p = 0; p < P; p++) append(due, m.sent(r, p));
    hx_halo_info info;
    CHECK_OK(hx_halo_describe(halo, &info));
    CHECK(info.owned == int(m.owned[r].size()) && info.ghosts == m.ghosts(r) &&
          info.provided == int(due.size()));
    Indexes provided(due.size());
    CHECK_OK(hx_halo_provided(halo, provided.size(), provided.data()));
    CHECK(provided == due);

    for (hx_op op : {0, HX_SUM, 0, pick(HX_MIN, HX_MAX)}) exchange(halo, m, r, op);
    CHECK_OK(hx_halo_destroy(halo));
  }
}

} // namespace

int main(int argc, char **argv) { return testMain(argc, argv, everything); }
