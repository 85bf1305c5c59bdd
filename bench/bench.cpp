#include "bench.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <new>
#include <numeric>
#include <random>
#include <sstream>
#include <stdexcept>

namespace bench {
namespace {

// A barrier that a node's ranks leave within a cache miss of each other. The skew of MPI_Barrier is as
// long as the shortest exchanges.
class Gate {
public:
  Gate() {
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node_);
    int seat, unit;
    MPI_Comm_rank(node_, &seat);
    MPI_Comm_size(node_, &seats_);
    MPI_Aint bytes = seat == 0 ? sizeof *arrivals_ : 0;
    MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, node_, &arrivals_, &window_);
    MPI_Win_shared_query(window_, 0, &bytes, &unit, &arrivals_);
    if (seat == 0) new (arrivals_) std::atomic<long>(0);
    MPI_Barrier(node_);
  }

  // Collective, and so not a destructor: one rank alone may be unwinding.
  void close() {
    MPI_Win_free(&window_);
    MPI_Comm_free(&node_);
  }

  void pass() {
    // It also lets MPI finish what a neighbour still waits for.
    MPI_Barrier(MPI_COMM_WORLD);
    due_ += seats_;
    ++*arrivals_;
    for (int spins = 0; arrivals_->load() < due_; spins++)
      if (spins > 2000) sched_yield();
  }

private:
  MPI_Comm node_;
  MPI_Win window_;
  std::atomic<long> *arrivals_;
  int seats_;
  long due_ = 0;
};

double microseconds(const Method &method, Gate &gate) {
  static unsigned stamp;
  method.prepare(++stamp);
  gate.pass();
  auto start = std::chrono::steady_clock::now();
  method.run();
  std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  // Where ranks share cores, an early check would delay a rank that is still being timed.
  gate.pass();
  if (!method.check(stamp)) throw std::runtime_error(method.name + " delivered wrong values");
  return time.count();
}

void add_once(std::vector<std::string> &list, const std::string &item) {
  if (std::find(list.begin(), list.end(), item) == list.end()) list.push_back(item);
}

int width(const std::string &heading) { return std::max<int>(heading.size(), 10) + 2; }

void print_cell(const std::string &heading, double value) {
  if (std::isnan(value))
    std::printf("%*s", width(heading), "-");
  else
    std::printf("%*.2f", width(heading), value);
}

std::vector<const Suite *> &registry() {
  static std::vector<const Suite *> all;
  return all;
}

} // namespace

int rank() {
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int ranks() {
  int ranks;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  return ranks;
}

void Table::measure(const std::string &group, const std::string &load, const std::vector<Method> &methods,
                    int samples) {
  if (rank() == 0) std::fprintf(stderr, "%s: %s, %s\n", suite_.c_str(), group.c_str(), load.c_str());
  if (quick_) samples = 1;
  Gate gate;
  std::vector<std::vector<double>> times(methods.size());
  // The order changes, on all ranks alike, so that no method always inherits the state of one other.
  std::vector<size_t> turns(methods.size());
  std::iota(turns.begin(), turns.end(), 0);
  std::mt19937 random;
  for (int sample = 0; sample < samples; sample++) {
    std::shuffle(turns.begin(), turns.end(), random);
    for (size_t at : turns) {
      // Untimed runs bring back what the other methods have pushed out of the caches.
      for (int warm_up = 0; warm_up < 2; warm_up++) microseconds(methods[at], gate);
      times[at].push_back(microseconds(methods[at], gate));
    }
  }
  gate.close();

  Row row{group, load, {}};
  for (size_t at = 0; at < methods.size(); at++) {
    MPI_Allreduce(MPI_IN_PLACE, times[at].data(), samples, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    std::sort(times[at].begin(), times[at].end());
    row.times.emplace_back(methods[at].name, times[at][samples / 2]);
  }
  rows_.push_back(row);
}

double Table::Row::fastest(const std::vector<std::string> &methods) const {
  double least = NAN;
  for (const auto &time : times)
    if (std::count(methods.begin(), methods.end(), time.first)) least = std::fmin(least, time.second);
  return least;
}

void Table::print_group(const std::string &group) const {
  const std::string mean = "geometric mean";
  std::vector<Row> rows;
  std::vector<std::string> methods;
  int left = mean.size();
  for (const Row &row : rows_) {
    if (row.group != group) continue;
    rows.push_back(row);
    left = std::max<int>(left, row.load.size());
    for (const auto &time : row.times) add_once(methods, time.first);
  }

  std::printf("\n%s, %s, %d ranks: microseconds\n%*s", suite_.c_str(), group.c_str(), ranks(), left, "");
  for (const std::string &method : methods) std::printf("%*s", width(method), method.c_str());
  for (const Row &row : rows) {
    std::printf("\n%-*s", left, row.load.c_str());
    for (const std::string &method : methods) print_cell(method, row.fastest({method}));
  }
  std::puts("");

  std::vector<Ratio> ratios;
  for (const Ratio &ratio : ratios_)
    if (!values(ratio, group).empty()) ratios.push_back(ratio);
  if (ratios.empty()) return;
  std::printf("\n%-*s", left, "times faster");
  for (const Ratio &ratio : ratios) std::printf("%*s", width(ratio.name), ratio.name.c_str());
  for (const Row &row : rows) {
    std::printf("\n%-*s", left, row.load.c_str());
    for (const Ratio &ratio : ratios) print_cell(ratio.name, row.value(ratio));
  }
  std::printf("\n%-*s", left, mean.c_str());
  for (const Ratio &ratio : ratios) print_cell(ratio.name, geometric_mean(values(ratio, group)));
  std::puts("");
}

std::vector<std::string> Table::groups() const {
  std::vector<std::string> groups;
  for (const Row &row : rows_) add_once(groups, row.group);
  return groups;
}

std::vector<double> Table::values(const Ratio &ratio, const std::string &group) const {
  std::vector<double> values;
  for (const Row &row : rows_)
    if (row.group == group && !std::isnan(row.value(ratio))) values.push_back(row.value(ratio));
  return values;
}

void Table::print() const {
  for (const std::string &group : groups()) print_group(group);
  std::fflush(stdout);
}

std::vector<Series> Table::series() const {
  std::vector<Series> all;
  for (const std::string &group : groups())
    for (const Ratio &ratio : ratios_) {
      const Series series = {suite_ + ", " + group, ratio.name, values(ratio, group)};
      if (!series.ratios.empty()) all.push_back(series);
    }
  return all;
}

std::string Table::csv() const {
  std::ostringstream lines;
  for (const Row &row : rows_)
    for (const auto &time : row.times)
      lines << suite_ << ',' << ranks() << ",\"" << row.group << "\",\"" << row.load << "\"," << time.first
            << ',' << time.second << '\n';
  return lines.str();
}

Suite::Suite(const char *name, const char *summary, void (*run)(Table &))
    : name(name), summary(summary), run(run) {
  auto is_later = [&](const Suite *other) { return std::string(other->name) > name; };
  registry().insert(std::find_if(registry().begin(), registry().end(), is_later), this);
}

const std::vector<const Suite *> &suites() { return registry(); }

} // namespace bench
