// Moves datums to ranks that do not know what is coming. Each run plans anew, as a time step does.
#include "bench.hpp"

#include <halox/sparta.hpp>
#ifdef HALOX_BENCH_ZOLTAN
#include <zoltan_comm.h>
#endif

#include <algorithm>
#include <cstring>
#include <numeric>

using namespace bench;

namespace {

using Ints = std::vector<int>;
using Word = uint64_t;

Word mix(Word bits) {
  bits = (bits ^ bits >> 31) * UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ bits >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
  return bits ^ bits >> 32;
}

enum class Order { OWN_FIRST, BY_RANK };

// The input of a run, and the result that is due.
class Load {
public:
  Load(int count, int size, bool scattered) : count(count), size(size), send_(count * words()) {
    const int me = rank(), all = ranks();
    // Destinations that never changed would be learnt by the branch predictor.
    patterns_.resize(scattered ? 31 : 1);
    size_t most = 0;
    for (size_t at = 0; at < patterns_.size(); at++) {
      for (int source = 0; source < all; source++)
        for (int index = 0; index < count; index++) {
          int to = scattered ? mix(mix(at * all + source + 1) + index) % all : (source + 1) % all;
          if (source == me) patterns_[at].destinations.push_back(to);
          if (to == me) patterns_[at].arrivals.push_back({source, index});
        }
      most = std::max(most, patterns_[at].arrivals.size());
    }
    receive_.resize(most * words());
    for (int other = 0; other < all; other++)
      if (other != me && (scattered || other == (me + 1) % all)) neighbours.push_back(other);
  }

  void prepare(unsigned stamp) {
    destinations = patterns_[stamp % patterns_.size()].destinations;
    const int me = rank();
    for (int index = 0; index < count; index++)
      std::iota(&send_[index * words()], &send_[index * words()] + words(), first_word(stamp, {me, index}));
    received = -1;
    arrived = receive();
  }

  bool check(unsigned stamp, Order order) const {
    const std::vector<Datum> &due = patterns_[stamp % patterns_.size()].arrivals;
    if (received != int64_t(due.size())) return false;
    const Word *word = static_cast<const Word *>(arrived);
    const int first = order == Order::OWN_FIRST ? rank() : -1;
    Word wrong = 0;
    for (bool is_first : {true, false})
      for (Datum datum : due)
        if ((datum.source == first) == is_first)
          for (Word at = 0, start = first_word(stamp, datum); at < words(); at++)
            wrong |= *word++ ^ (start + at);
    return wrong == 0;
  }

  char *send(size_t index = 0) { return reinterpret_cast<char *>(send_.data()) + index * size; }
  char *receive(size_t index = 0) { return reinterpret_cast<char *>(receive_.data()) + index * size; }

  const int count, size;
  Ints destinations, neighbours;
  // Set by the method.
  int64_t received;
  void *arrived;

private:
  struct Datum {
    int source, index;
  };
  struct Pattern {
    Ints destinations;
    std::vector<Datum> arrivals;
  };

  size_t words() const { return size / sizeof(Word); }
  static Word first_word(Word stamp, Datum datum) {
    return mix(stamp << 44 ^ Word(datum.source) << 24 ^ datum.index);
  }

  std::vector<Pattern> patterns_;
  std::vector<Word> send_, receive_;
};

// The MPI calls of SPARTA's Irregular with sorted sources, around buffers that are allocated only once.
class SpartaProtocol {
public:
  explicit SpartaProtocol(Load &load)
      : load_(load), order_(load.count), packed_(size_t(load.count) * load.size) {
    targets_ = load.neighbours;
    fixed_senders_ = count_senders();
  }

  void create() {
    sort_out();
    targets_.clear();
    for (int other = 0; other < ranks_; other++)
      if (other != me_ && counts_[other] > 0) targets_.push_back(other);
    exchange(count_senders());
  }

  void augment() {
    sort_out();
    targets_ = load_.neighbours;
    exchange(fixed_senders_);
  }

private:
  enum { TAG = 7 };

  void sort_out() {
    std::fill(counts_.begin(), counts_.end(), 0);
    for (int to : load_.destinations) counts_[to]++;
    std::partial_sum(counts_.begin(), counts_.end() - 1, ends_.begin() + 1);
    ends_[0] = 0;
    for (int index = 0, count = load_.count; index < count; index++)
      order_[ends_[load_.destinations[index]]++] = index;
  }

  int count_senders() {
    std::fill(flags_.begin(), flags_.end(), 0);
    for (int target : targets_) flags_[target] = 1;
    int senders;
    MPI_Reduce_scatter(flags_.data(), &senders, ones_.data(), MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return senders;
  }

  void gather(int target, char *into) {
    const size_t size = load_.size;
    const char *from = load_.send();
    for (const int *end = order_.data() + ends_[target], *index = end - counts_[target]; index < end;
         index++, into += size)
      std::memcpy(into, from + *index * size, size);
  }

  void exchange(int senders) {
    for (int target : targets_) MPI_Send(&counts_[target], 1, MPI_INT, target, TAG, MPI_COMM_WORLD);
    sources_.resize(senders);
    for (auto &source : sources_) {
      MPI_Status status;
      MPI_Recv(&source.second, 1, MPI_INT, MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &status);
      source.first = status.MPI_SOURCE;
    }
    std::sort(sources_.begin(), sources_.end());
    MPI_Barrier(MPI_COMM_WORLD);

    load_.received = counts_[me_];
    for (int at = 0; at < senders; at++) {
      MPI_Irecv(load_.receive(load_.received), sources_[at].second * load_.size, MPI_BYTE, sources_[at].first,
                TAG, MPI_COMM_WORLD, &requests_[at]);
      load_.received += sources_[at].second;
    }
    // Each rank starts with the one above it, so that they do not all queue for rank 0.
    std::rotate(targets_.begin(), std::upper_bound(targets_.begin(), targets_.end(), me_), targets_.end());
    for (int target : targets_) {
      gather(target, packed_.data());
      MPI_Send(packed_.data(), counts_[target] * load_.size, MPI_BYTE, target, TAG, MPI_COMM_WORLD);
    }
    gather(me_, load_.receive());
    MPI_Waitall(senders, requests_.data(), MPI_STATUSES_IGNORE);
  }

  Load &load_;
  const int me_ = rank(), ranks_ = ranks();
  Ints counts_ = Ints(ranks_), ends_ = counts_, flags_ = counts_, ones_ = Ints(ranks_, 1), targets_, order_;
  std::vector<char> packed_;
  std::vector<std::pair<int, int>> sources_;
  std::vector<MPI_Request> requests_ = std::vector<MPI_Request>(ranks_);
  int fixed_senders_;
};

class Alltoallv {
public:
  explicit Alltoallv(Load &load) : load_(load), packed_(size_t(load.count) * load.size) {}

  void run() {
    const int size = load_.size;
    std::fill(sending_.begin(), sending_.end(), 0);
    for (int to : load_.destinations) sending_[to] += size;
    MPI_Alltoall(sending_.data(), 1, MPI_INT, coming_.data(), 1, MPI_INT, MPI_COMM_WORLD);
    std::partial_sum(sending_.begin(), sending_.end(), send_at_.begin() + 1);
    std::partial_sum(coming_.begin(), coming_.end(), receive_at_.begin() + 1);
    next_ = send_at_;
    const char *datum = load_.send();
    for (int to : load_.destinations) {
      std::memcpy(&packed_[next_[to]], datum, size);
      next_[to] += size;
      datum += size;
    }
    MPI_Alltoallv(packed_.data(), sending_.data(), send_at_.data(), MPI_BYTE, load_.receive(), coming_.data(),
                  receive_at_.data(), MPI_BYTE, MPI_COMM_WORLD);
    load_.received = receive_at_.back() / size;
  }

private:
  Load &load_;
  Ints sending_ = Ints(ranks()), coming_ = sending_, send_at_ = Ints(ranks() + 1), receive_at_ = send_at_,
       next_;
  std::vector<char> packed_;
};

#ifdef HALOX_BENCH_ZOLTAN
void by_zoltan(Load &load) {
  ZOLTAN_COMM_OBJ *plan;
  int received;
  Zoltan_Comm_Create(&plan, load.count, load.destinations.data(), MPI_COMM_WORLD, 11, &received);
  Zoltan_Comm_Do(plan, 12, load.send(), load.size, load.receive());
  Zoltan_Comm_Destroy(&plan);
  load.received = received;
}
#endif

void measure(Table &table, int count, int size, bool scattered) {
  Load load(count, size, scattered);
  halox::sparta::Irregular fresh(MPI_COMM_WORLD), fixed(MPI_COMM_WORLD), whole(MPI_COMM_WORLD);
  fixed.create_procs(load.neighbours.size(), load.neighbours.data());
  SpartaProtocol sparta(load);
  Alltoallv alltoallv(load);

  std::vector<Method> methods;
  auto add = [&](const char *name, Order order, std::function<void()> run) {
    methods.push_back({name, [&](unsigned stamp) { load.prepare(stamp); }, run,
                       [&load, order](unsigned stamp) { return load.check(stamp, order); }});
  };
  add("create", Order::OWN_FIRST, [&] {
    load.received = fresh.create_data_uniform(count, load.destinations.data());
    fresh.exchange_uniform(load.send(), size, load.receive());
  });
  add("augment", Order::OWN_FIRST, [&] {
    load.received = fixed.augment_data_uniform(count, load.destinations.data());
    fixed.exchange_uniform(load.send(), size, load.receive());
  });
  add("migrate", Order::OWN_FIRST, [&] {
    halox::check(hx_irregular_migrate(whole.handle(), count, load.destinations.data(), size, load.send(),
                                      &load.received, &load.arrived));
  });
  add("sparta-create", Order::OWN_FIRST, [&] { sparta.create(); });
  add("sparta-augment", Order::OWN_FIRST, [&] { sparta.augment(); });
  add("alltoallv", Order::BY_RANK, [&] { alltoallv.run(); });
#ifdef HALOX_BENCH_ZOLTAN
  add("zoltan", Order::BY_RANK, [&] { by_zoltan(load); });
#endif
  table.measure(scattered ? "each datum to a random rank" : "all datums to the next rank",
                std::to_string(count) + " x " + std::to_string(size) + " B", methods);
}

void run(Table &table) {
  const std::vector<std::string> rivals = {"sparta-create", "alltoallv", "zoltan"};
  table.compare({"create-vs-sparta", "create", {"sparta-create"}});
  table.compare({"augment-vs-sparta", "augment", {"sparta-augment"}});
  table.compare({"create-vs-best", "create", rivals});
  table.compare({"migrate-vs-best", "migrate", rivals});
  // Datums per rank, and bytes each. A particle of SPARTA has 96.
  const int loads[][2] = {{12, 96}, {100, 96}, {100, 128}, {2000, 8}, {2000, 96}, {20000, 96}};
  for (bool scattered : {true, false})
    for (const int *load : loads)
      if (!table.quick() || load[0] <= 2000) measure(table, load[0], load[1], scattered);
}

const Suite suite("migration", "particles, beside SPARTA's protocol, MPI_Alltoallv and, if installed, Zoltan",
                  run);

} // namespace
