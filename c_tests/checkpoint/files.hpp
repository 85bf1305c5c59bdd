// Files and folders for the checkpoint tests.
#ifndef HALOX_TEST_CHECKPOINT_FILES_HPP
#define HALOX_TEST_CHECKPOINT_FILES_HPP

#include "harness.h"

#include <dirent.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

using Names = std::vector<std::string>;

inline std::string read_file(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  CHECK(file.is_open());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

inline void write_file(const std::string &path, const std::string &bytes) {
  CHECK(!(std::ofstream(path, std::ios::binary) << bytes << std::flush).fail());
}

inline void check_file(const std::string &path, const std::string &expected) {
  const std::string found = read_file(path);
  if (found.size() != expected.size())
    test_fail(__FILE__, __LINE__, "%s has %zu bytes, not %zu", path.c_str(), found.size(), expected.size());
  if (found != expected)
    test_fail(__FILE__, __LINE__, "%s differs at byte %td", path.c_str(),
              std::mismatch(found.begin(), found.end(), expected.begin()).first - found.begin());
}

inline Names list_folder(const std::string &path) {
  Names names;
  DIR *folder = opendir(path.c_str());
  CHECK(folder != nullptr);
  while (const dirent *entry = readdir(folder))
    if (strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..")) names.push_back(entry->d_name);
  closedir(folder);
  std::sort(names.begin(), names.end());
  return names;
}

inline std::string make_folder() {
  char name[] = "scratch-XXXXXX";
  CHECK(mkdtemp(name) != nullptr);
  return name;
}

inline void remove_folder(const std::string &path) {
  auto remove_one = [](const char *name, const struct stat *, int, FTW *) { return remove(name); };
  CHECK(nftw(path.c_str(), remove_one, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

// Collective. Rank 0 acts while the others wait.
template <class Action> void on_first_rank(Action action) {
  MPI_Barrier(MPI_COMM_WORLD);
  if (test_rank() == 0) action();
  MPI_Barrier(MPI_COMM_WORLD);
}

inline std::string from_first_rank(std::string text) {
  int size = text.size();
  MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
  text.resize(size);
  MPI_Bcast(&text[0], size, MPI_CHAR, 0, MPI_COMM_WORLD);
  return text;
}

// Collective. A context of all ranks and a folder of the job's own, which a failed check leaves behind.
struct Job {
  Job() { CHECK_OK(hx_context_create(MPI_COMM_WORLD, nullptr, &context)); }
  Job(const Job &) = delete;
  ~Job() {
    CHECK_OK(hx_context_destroy(context));
    on_first_rank([&] { remove_folder(folder); });
  }

  hx_context *context;
  const std::string folder = from_first_rank(test_rank() == 0 ? make_folder() : "");
};

// Collective. The call fails with one status and one message on all ranks.
#define CHECK_ALL_FAIL(call, status, text)                                                                   \
  do {                                                                                                       \
    CHECK_FAILS(call, status, text);                                                                         \
    CHECK(from_first_rank(hx_last_error()) == hx_last_error());                                              \
  } while (0)

#endif
