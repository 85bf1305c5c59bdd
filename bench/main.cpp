#include "bench.hpp"
#include "petsc.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <stdexcept>

using namespace bench;

namespace {

struct Options {
  std::vector<const Suite *> suites;
  std::string csv, svg, mistake;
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
    else if (word != "--csv" && word != "--svg")
      options.mistake = "there is no suite or option '" + word + "'";
    else if (at + 1 < argc)
      (word == "--csv" ? options.csv : options.svg) = argv[++at];
    else
      options.mistake = word + " needs a file";
  }
  if (options.suites.empty() && options.mistake.empty()) options.mistake = "name a suite";
  return options;
}

void print_usage(std::FILE *out) {
  std::fputs("usage: mpiexec -n RANKS halox-bench [--quick] [--csv FILE] [--svg FILE] SUITE...\n"
             "  --quick     only checks that everything works; the times mean nothing\n"
             "  --csv FILE  writes the times there too\n"
             "  --svg FILE  draws the ratios there\n"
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

// A file that rank 0 writes, if it is named. It is opened before the run, so that a bad path costs nothing.
class Output {
public:
  explicit Output(const std::string &path) : path_(rank() == 0 ? path : "") {
    if (!path_.empty()) file_.open(path_);
    write("");
  }

  void write(const std::string &text) {
    if (!path_.empty() && !(file_ << text << std::flush)) throw std::runtime_error("cannot write " + path_);
  }

private:
  std::string path_;
  std::ofstream file_;
};

void run(const Options &options) {
  Output csv(options.csv), svg(options.svg);
  csv.write("suite,ranks,group,load,method,microseconds\n");
  warn_if_cores_are_shared();
#ifdef HALOX_BENCH_PETSC
  check_petsc(PetscInitializeNoArguments());
#endif
  std::vector<Series> all;
  for (const Suite *suite : options.suites) {
    Table table(suite->name, options.quick);
    suite->run(table);
    if (rank() == 0) table.print();
    csv.write(table.csv());
    for (const Series &series : table.series()) all.push_back(series);
  }
  svg.write(chart(all));
#ifdef HALOX_BENCH_PETSC
  check_petsc(PetscFinalize());
#endif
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
