#include "bench.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <stdexcept>

using namespace bench;

namespace {

struct Options {
  std::vector<const Suite *> suites;
  std::string csv, mistake;
  bool quick = false, help = false;
};

Options parse(int argc, char **argv) {
  Options options;
  for (int at = 1; at < argc; at++) {
    const std::string word = argv[at];
    auto suite = std::find_if(suites().begin(), suites().end(),
                              [&](const Suite *suite) { return suite->name == word; });
    if (suite != suites().end())
      options.suites.push_back(*suite);
    else if (word == "all")
      options.suites = suites();
    else if (word == "--quick")
      options.quick = true;
    else if (word == "--help")
      options.help = true;
    else if (word == "--csv" && at + 1 < argc)
      options.csv = argv[++at];
    else
      options.mistake = word == "--csv" ? "--csv needs a file" : "there is no suite or option '" + word + "'";
  }
  if (options.suites.empty() && options.mistake.empty()) options.mistake = "name a suite";
  return options;
}

void print_usage(std::FILE *out) {
  std::fputs("usage: mpiexec -n RANKS halox-bench [--quick] [--csv FILE] SUITE...\n"
             "  --quick     only checks that everything works; the times mean nothing\n"
             "  --csv FILE  writes the times there too\n"
             "suites:\n",
             out);
  for (const Suite *suite : suites()) std::fprintf(out, "  %-12s%s\n", suite->name, suite->summary);
  std::fputs("  all         each of these\n", out);
}

void warn_if_cores_are_shared() {
  MPI_Comm node;
  int seats;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &seats);
  MPI_Comm_free(&node);
  const long cores = sysconf(_SC_NPROCESSORS_ONLN);
  if (rank() == 0 && seats > cores)
    std::printf("%d ranks share %ld cores, so the times include waiting for a core.\n", seats, cores);
}

void run(const Options &options) {
  std::ofstream csv;
  auto write = [&](const std::string &lines) {
    if (!options.csv.empty() && !(csv << lines << std::flush))
      throw std::runtime_error("cannot write " + options.csv);
  };
  if (rank() == 0 && !options.csv.empty()) {
    csv.open(options.csv);
    write("suite,ranks,group,load,method,microseconds\n");
  }
  warn_if_cores_are_shared();
  for (const Suite *suite : options.suites) {
    Table table(suite->name, options.quick);
    suite->run(table);
    if (rank() != 0) continue;
    table.print();
    write(table.csv());
  }
}

} // namespace

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  const Options options = parse(argc, argv);
  int status = 0;
  if (options.help) {
    if (rank() == 0) print_usage(stdout);
  } else if (!options.mistake.empty()) {
    status = 2;
    if (rank() == 0) {
      std::fprintf(stderr, "halox-bench: %s\n", options.mistake.c_str());
      print_usage(stderr);
    }
  } else {
    try {
      run(options);
    } catch (const std::exception &error) {
      std::fprintf(stderr, "halox-bench: rank %d: %s\n", rank(), error.what());
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
  }
  MPI_Finalize();
  return status;
}
