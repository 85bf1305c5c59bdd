// What the suites of halox-bench have in common. A suite is one file that defines a static bench::Suite.
#ifndef HALOX_BENCH_HPP
#define HALOX_BENCH_HPP

#include <mpi.h>

#include <functional>
#include <string>
#include <vector>

namespace bench {

int rank();
int ranks();

// One way to do a job. Only `run` is timed. No two runs get the same stamp, so a stale result is caught.
struct Method {
  std::string name;
  // Writes the input for a stamp.
  std::function<void(unsigned stamp)> prepare;
  std::function<void()> run;
  // Whether this rank's output is right for the stamp.
  std::function<bool(unsigned stamp)> check;
};

// How many times faster `subject` is than the fastest of those `rivals` that were measured.
struct Ratio {
  std::string name, subject;
  std::vector<std::string> rivals;
};

// One ratio for each load of a group.
struct Series {
  std::string heading, name;
  std::vector<double> ratios;
};

double geometric_mean(const std::vector<double> &values);
std::string chart(const std::vector<Series> &all);

// The results of a suite: a row for each load, and a column for each method.
class Table {
public:
  Table(std::string suite, bool quick) : suite_(std::move(suite)), quick_(quick) {}

  // A smoke test is wanted, so leave out loads that take long.
  bool quick() const { return quick_; }

  void compare(Ratio ratio) { ratios_.push_back(std::move(ratio)); }

  // Collective. The methods take turns, so that all meet the same noise. Each gets the median of its
  // slowest rank's times. Rows of one group are printed together, with geometric means of their ratios.
  void measure(const std::string &group, const std::string &load, const std::vector<Method> &methods,
               int samples = 151);

  void print() const;
  // Lines of suite, ranks, group, load, method and microseconds.
  std::string csv() const;
  std::vector<Series> series() const;

private:
  struct Row {
    std::string group, load;
    std::vector<std::pair<std::string, double>> times;
    // Not a number if none of the methods was measured.
    double fastest(const std::vector<std::string> &methods) const;
    double value(const Ratio &ratio) const { return fastest(ratio.rivals) / fastest({ratio.subject}); }
  };

  std::vector<std::string> groups() const;
  // Its values in the rows of `group` that have one.
  std::vector<double> values(const Ratio &ratio, const std::string &group) const;
  void print_group(const std::string &group) const;

  std::string suite_;
  bool quick_;
  std::vector<Ratio> ratios_;
  std::vector<Row> rows_;
};

// Adds a suite to the program.
struct Suite {
  Suite(const char *name, const char *summary, void (*run)(Table &));
  const char *name, *summary;
  void (*run)(Table &);
};

// In order of name.
const std::vector<const Suite *> &suites();

} // namespace bench

#endif
