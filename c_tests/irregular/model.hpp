// A plain model of the irregular exchange. Every rank knows every rank's datums, so it needs no messages.
#ifndef HALOX_TEST_IRREGULAR_MODEL_HPP
#define HALOX_TEST_IRREGULAR_MODEL_HPP

#include "harness.h"

#include <algorithm>
#include <memory>
#include <vector>

using Bytes = std::vector<unsigned char>;
using Ranks = std::vector<int>;
using Sizes = std::vector<int64_t>;
using Object = std::unique_ptr<hx_irregular, hx_status (*)(hx_irregular *)>;

inline Object make_object(bool may_drop = false, MPI_Comm comm = MPI_COMM_WORLD) {
  hx_context *context;
  hx_irregular *object;
  hx_irregular_options options = hx_irregular_options();
  options.may_drop = may_drop;
  CHECK_OK(hx_context_attach(comm, &context));
  CHECK_OK(hx_irregular_create(context, &options, &object));
  CHECK_OK(hx_context_destroy(context));
  return Object(object, hx_irregular_destroy);
}

inline hx_statistics statistics_of(const Object &object) {
  hx_statistics statistics;
  CHECK_OK(hx_irregular_statistics(object.get(), &statistics));
  return statistics;
}

inline void check_same_message_everywhere() {
  char first[1024] = "";
  strncpy(first, hx_last_error(), sizeof first - 1);
  MPI_Bcast(first, sizeof first, MPI_CHAR, 0, MPI_COMM_WORLD);
  CHECK(strcmp(first, hx_last_error()) == 0);
}

template <class T> T *or_null(std::vector<T> &list) { return list.empty() ? nullptr : list.data(); }
template <class T> const T *or_null(const std::vector<T> &list) {
  return list.empty() ? nullptr : list.data();
}

// Bytes at an odd address between two fences. Empty ones are at null.
class Fenced {
public:
  enum { FENCE = 64, BLANK = 0xa5 };

  explicit Fenced(size_t size, unsigned shift = 0)
      : start_(FENCE + shift % 32 * 2 + 1), size_(size), all_(start_ + size + FENCE, BLANK) {}
  explicit Fenced(const Bytes &contents, unsigned shift = 0) : Fenced(contents.size(), shift) {
    std::copy(contents.begin(), contents.end(), data());
  }

  unsigned char *data() { return size_ ? &all_[start_] : nullptr; }
  void scribble() { std::fill_n(data(), size_, 0xee); }

  bool holds(const Bytes &expected) const {
    Bytes whole(start_, BLANK);
    whole.insert(whole.end(), expected.begin(), expected.end());
    whole.resize(whole.size() + FENCE, BLANK);
    return whole == all_;
  }

private:
  size_t start_, size_;
  Bytes all_;
};

struct Datum {
  int source;
  size_t index;
};

// In place of a datum size: each datum has its own.
const int64_t VARIABLE = -1;

struct Model {
  // By source and index.
  std::vector<Ranks> destinations;
  std::vector<Sizes> sizes;
  int me;

  explicit Model(int ranks = test_size(), int rank = test_rank())
      : destinations(ranks), sizes(ranks), me(rank) {}

  void add(int source, int destination, size_t count = 1, int64_t size = 0) {
    destinations[source].insert(destinations[source].end(), count, destination);
    sizes[source].insert(sizes[source].end(), count, size);
  }

  int64_t count() const { return destinations[me].size(); }
  const int *mine() const { return or_null(destinations[me]); }

  std::vector<Datum> departures() const {
    std::vector<Datum> datums;
    for (size_t index = 0; index < destinations[me].size(); index++) datums.push_back({me, index});
    return datums;
  }

  std::vector<Datum> arrivals_at(int rank) const {
    std::vector<Datum> datums;
    for (int source = 0; source < int(destinations.size()); source++)
      for (size_t index = 0; index < destinations[source].size(); index++)
        if (destinations[source][index] == rank) datums.push_back({source, index});
    std::stable_partition(datums.begin(), datums.end(), [=](Datum datum) { return datum.source == rank; });
    return datums;
  }

  std::vector<Datum> arrivals() const { return arrivals_at(me); }
  int64_t arriving() const { return arrivals().size(); }

  // The datums end to end. No two datums or stamps give the same run of bytes.
  Bytes bytes(const std::vector<Datum> &datums, int64_t size, uint64_t stamp) const {
    Bytes all;
    for (Datum datum : datums) {
      test_random random = test_random_seed((stamp * 64 + datum.source) << 32 | datum.index);
      size_t at = all.size();
      all.resize(at + (size == VARIABLE ? sizes[datum.source][datum.index] : size));
      for (; at < all.size(); at += 8) {
        uint64_t word = test_random_next(&random);
        memcpy(&all[at], &word, std::min<size_t>(8, all.size() - at));
      }
    }
    return all;
  }

  // What comes back if each receiver replies with the bytes of the datum.
  Bytes answers(int64_t size, uint64_t stamp) const {
    Bytes all = bytes(departures(), size, stamp);
    for (int64_t index = 0; index < count(); index++)
      if (mine()[index] == HX_DROP) std::fill_n(all.begin() + index * size, size, Fenced::BLANK);
    return all;
  }
};

// Each rank sends `count` datums to the next.
inline Model ring(size_t count, int64_t size = 0, Model model = Model()) {
  int ranks = model.destinations.size();
  for (int rank = 0; rank < ranks; rank++) model.add(rank, (rank + 1) % ranks, count, size);
  return model;
}

// Each rank deals `each` datums to every rank.
inline Model dealt(int each, int64_t size = 0) {
  Model model;
  for (int rank = 0, ranks = test_size(); rank < ranks; rank++)
    for (int index = 0; index < each * ranks; index++) model.add(rank, index % ranks, 1, size);
  return model;
}

inline Ranks all_ranks() {
  Ranks ranks(test_size());
  for (size_t rank = 0; rank < ranks.size(); rank++) ranks[rank] = rank;
  return ranks;
}

// The functions below make one call each, and compare its results with the model.

inline void plan_procs(const Object &object, const Ranks &ranks) {
  CHECK_OK(hx_irregular_create_procs(object.get(), ranks.size(), or_null(ranks)));
}

inline void plan_uniform(const Object &object, const Model &model) {
  int64_t received = -1;
  CHECK_OK(hx_irregular_create_data_uniform(object.get(), model.count(), model.mine(), &received));
  CHECK(received == model.arriving());
}

inline void augment(const Object &object, const Model &model) {
  int64_t received = -1;
  CHECK_OK(hx_irregular_augment_data_uniform(object.get(), model.count(), model.mine(), &received));
  CHECK(received == model.arriving());
}

inline void plan_grouped(const Object &object, const Model &model) {
  Sizes counts(model.destinations.size());
  for (int destination : model.destinations[model.me]) counts[destination]++;
  int64_t received = -1;
  CHECK_OK(hx_irregular_create_data_uniform_grouped(object.get(), model.count(), counts.data(), &received));
  CHECK(received == model.arriving());
}

inline void plan_variable(const Object &object, const Model &model) {
  int64_t received = -1, bytes = -1;
  CHECK_OK(hx_irregular_create_data_variable(object.get(), model.count(), model.mine(),
                                             or_null(model.sizes[model.me]), &received, &bytes));
  CHECK(received == model.arriving());
  for (Datum datum : model.arrivals()) bytes -= model.sizes[datum.source][datum.index];
  CHECK(bytes == 0);
}

inline void check_sources(const Object &object, const Model &model) {
  Ranks expected, sources(model.arriving(), -1);
  for (Datum datum : model.arrivals()) expected.push_back(datum.source);
  CHECK_OK(hx_irregular_sources(object.get(), sources.size(), or_null(sources)));
  CHECK(sources == expected);
}

inline void check_sizes(const Object &object, const Model &model) {
  Sizes expected, sizes(model.arriving(), -1);
  for (Datum datum : model.arrivals()) expected.push_back(model.sizes[datum.source][datum.index]);
  CHECK_OK(hx_irregular_received_sizes(object.get(), sizes.size(), or_null(sizes)));
  CHECK(sizes == expected);
}

inline uint64_t fresh_stamp() {
  static uint64_t stamp;
  return ++stamp;
}

// One exchange on a plan, forwards or back. All ranks make them in the same order, so their stamps agree.
class Transfer {
public:
  enum Direction { DATUMS, REPLIES };

  Transfer(const Model &model, int64_t size, Direction direction = DATUMS, uint64_t stamp = fresh_stamp())
      : size_(size), direction_(direction),
        sent_(model.bytes(direction == REPLIES ? model.arrivals() : model.departures(), size, stamp)),
        expected_(direction == REPLIES ? model.answers(size, stamp)
                                       : model.bytes(model.arrivals(), size, stamp)),
        send_(sent_, stamp), receive_(expected_.size(), stamp / 3 + model.me) {}
  Transfer(const Transfer &) = delete;

  hx_status attempt(const Object &object) {
    if (size_ == VARIABLE) return hx_irregular_exchange_variable(object.get(), send_.data(), receive_.data());
    auto call = direction_ == REPLIES ? hx_irregular_exchange_replies : hx_irregular_exchange_uniform;
    return call(object.get(), size_, send_.data(), receive_.data());
  }

  void run(const Object &object) {
    CHECK_OK(attempt(object));
    CHECK(send_.holds(sent_));
    CHECK(has_arrived());
  }

  void begin(const Object &object) {
    auto call = direction_ == REPLIES ? hx_irregular_begin_replies : hx_irregular_begin_uniform;
    CHECK_OK(size_ == VARIABLE
                 ? hx_irregular_begin_variable(object.get(), send_.data(), receive_.data(), &request_)
                 : call(object.get(), size_, send_.data(), receive_.data(), &request_));
    CHECK(send_.holds(sent_));
    send_.scribble();
  }

  bool test() {
    int done = -1;
    CHECK_OK(hx_request_test(&request_, &done));
    CHECK(done == (request_ == nullptr));
    CHECK(!done || has_arrived());
    return done;
  }

  void wait() {
    CHECK_OK(hx_request_wait(&request_));
    CHECK(request_ == nullptr && has_arrived());
  }

  bool has_arrived() const { return receive_.holds(expected_); }

private:
  int64_t size_;
  Direction direction_;
  Bytes sent_, expected_;
  Fenced send_, receive_;
  hx_request *request_ = nullptr;
};

inline void exchange(const Object &object, const Model &model, int64_t size) {
  Transfer(model, size).run(object);
}

inline void *migrate_from(const Object &object, const Model &model, int64_t size, const void *send,
                          const Bytes &expected) {
  int64_t received = -1;
  void *arrived = nullptr;
  CHECK_OK(hx_irregular_migrate(object.get(), model.count(), model.mine(), size, send, &received, &arrived));
  CHECK(received == model.arriving());
  CHECK(expected.empty() || memcmp(arrived, expected.data(), expected.size()) == 0);
  return arrived;
}

inline void *migrate(const Object &object, const Model &model, int64_t size, uint64_t stamp = fresh_stamp()) {
  Bytes sent = model.bytes(model.departures(), size, stamp);
  Fenced send(sent, stamp);
  void *arrived = migrate_from(object, model, size, send.data(), model.bytes(model.arrivals(), size, stamp));
  CHECK(send.holds(sent));
  return arrived;
}

#endif
