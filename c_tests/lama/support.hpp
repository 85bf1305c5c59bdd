// What the tests of <halox/lama.hpp> have in common.
#ifndef HALOX_TEST_LAMA_SUPPORT_HPP
#define HALOX_TEST_LAMA_SUPPORT_HPP

#include "harness.h"

#include <halox/lama.hpp>
#include <numeric>
#include <sstream>

using namespace lama;
typedef std::vector<int> Ints;

// The statement throws `status`, with a message that contains `text`.
#define CHECK_THROWS(status, text, ...) checkThrows(__FILE__, __LINE__, status, text, [&] { __VA_ARGS__; })

template <class Work>
void checkThrows(const char *file, int line, hx_status status, const char *text, Work work) {
  try {
    work();
  } catch (const halox::Error &error) {
    if (error.status() == status && strstr(error.what(), text)) return;
    test_fail(file, line, "threw %d \"%s\", expected %d \"%s\"", error.status(), error.what(), status, text);
  }
  test_fail(file, line, "did not throw \"%s\"", text);
}

template <class T> std::vector<T> valuesOf(const LAMAArray<T> &array) {
  const HostReadAccess<T> access(array);
  return std::vector<T>(access.get(), access.get() + access.size());
}

template <class T> LAMAArray<T> arrayOf(const std::vector<T> &values) {
  return LAMAArray<T>(int(values.size()), values.data());
}

// first, first + 1, ...
template <class T = int> std::vector<T> series(int count, int first = 0) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T(first));
  return values;
}

template <class T> void append(std::vector<T> &list, const std::vector<T> &more) {
  list.insert(list.end(), more.begin(), more.end());
}

inline std::string printed(const Printable &object) {
  std::ostringstream stream;
  stream << object;
  return stream.str();
}

// Partner, quantity and offset of each entry.
inline std::vector<Ints> entriesOf(const CommunicationPlan &plan) {
  std::vector<Ints> entries;
  for (int i = 0; i < plan.size(); i++)
    entries.push_back({plan[i].partitionId, plan[i].quantity, plan[i].offset});
  return entries;
}

// A plan with one entry, even for a quantity of 0.
inline CommunicationPlan planFor(int partner, int quantity) {
  const CommunicationPlan one(partner + 1, Ints(1, partner));
  return CommunicationPlan(one, quantity);
}

// Runs `body` on the world or, if the argument is "serial", on the serial communicator without MPI.
inline int testMain(int argc, char **argv, void (*body)(const CommunicatorPtr &)) {
  if (argc == 2 && std::string(argv[1]) == "serial") {
    body(CommunicatorFactory::get("none"));
    int started;
    MPI_Initialized(&started);
    CHECK(!started);
    return 0;
  }
  test_start(&argc, &argv);
  body(CommunicatorFactory::get("MPI"));
  return test_finish();
}

#endif
