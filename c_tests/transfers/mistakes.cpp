// Transfers, saves and loads that must be refused, on three ranks.
#include "stage.hpp"

#include <signal.h>
#include <sys/resource.h>

namespace {

const Domain BLOCKS = plane(6, 4, {box(0, 4, 0, 4, 0), box(4, 6, 0, 4, 1)});
const Domain ROWS = plane(6, 4, {box(0, 6, 0, 1, 1), box(0, 6, 1, 4, 0)});
const std::vector<Slot> ONE = {plain_slot(2, 1)}, TWO = {plain_slot(2, 1), plain_slot(2, 2)};

void unlike_fields(const Job &job) {
  Subject from(job.context, BLOCKS, ONE);
  hx_transfer *transfer;
  const auto refuses = [&](const Domain &domain, const Slot &slot, std::vector<int64_t> axes,
                           const char *cause) {
    const std::vector<Slot> slots = {slot};
    Subject to(job.context, domain, slots);
    hx_transfer_options options = {};
    options.axes = axes.data();
    CHECK_ALL_FAIL(hx_transfer_create(from.field(0), to.field(0), &options, &transfer), HX_ERROR_ARGUMENT,
                   cause);
  };
  Slot batched = ONE[0], nodal = ONE[0];
  batched.batch = 2, nodal.nodal[1] = 1;
  refuses(ROWS, batched, {0, 1}, "batch: 1 in the source, 2 in the target");
  refuses(ROWS, nodal, {0, 1}, "axis 1: 4 cells in the source, 4 cells, nodal, in the target");
  refuses(ROWS, ONE[0], {1, 0}, "axis 0: 4 cells in the source, 6 cells in the target");
  refuses(ROWS, ONE[0], {0, -1}, "the axes are [0, -1]");
  hx_transfer_options options = {};
  options.ghosts = test_rank() == 2;
  CHECK_ALL_FAIL(hx_transfer_create(from.field(0), from.field(0), &options, &transfer), HX_ERROR_MISMATCH,
                 "ghosts");
  CHECK_ALL_FAIL(hx_transfer_create(from.field(0), test_rank() ? from.field(0) : nullptr, nullptr, &transfer),
                 HX_ERROR_ARGUMENT, "null");
  CHECK_ALL_FAIL(hx_transfer_create(test_rank() ? from.field(0) : nullptr, from.field(0), nullptr, &transfer),
                 HX_ERROR_ARGUMENT, "the source field is null");
  const Job other;
  CHECK_ALL_FAIL(
      hx_transfer_create(from.field(0), Subject(other.context, ROWS, ONE).field(0), nullptr, &transfer),
      HX_ERROR_ARGUMENT, "contexts");
}

void bad_calls(const Job &job) {
  Subject from(job.context, BLOCKS, ONE), to(job.context, ROWS, ONE);
  from.fill([](const Place &) { return 1; });
  Transfer transfer(from, to);
  CHECK_FAILS(transfer.run(4), HX_ERROR_ARGUMENT, "the operation is 4");
  Transfer in_place(from, from);
  if (test_rank() == 2) return;
  CHECK_FAILS(in_place.run(HX_SUM), HX_ERROR_ARGUMENT, "both source and target");
  CHECK_FAILS(hx_transfer_exchange(transfer.handle, HX_SUM, 1, nullptr, transfer.to.data()),
              HX_ERROR_ARGUMENT, "from is null");
  CHECK_FAILS(transfer.run(test_rank() ? HX_SUM : HX_REPLACE), HX_ERROR_MISMATCH,
              "a transfer that sums 1 arrays");
}

void bad_names(const Job &job, const std::string &path) {
  Subject subject(job.context, BLOCKS, TWO);
  const std::string too_long(257, 'a');
  for (const char *name : {"", "a/b", "a\nb", " a", "-a", "a ", too_long.c_str()})
    CHECK_ALL_FAIL(use_file(hx_grid_save, subject, path, {"u", name}), HX_ERROR_ARGUMENT,
                   "NetCDF forbids the name");
  CHECK_ALL_FAIL(use_file(hx_grid_save, subject, path, {"u", "\xe9"}), HX_ERROR_ARGUMENT, "not UTF-8");
  CHECK_ALL_FAIL(use_file(hx_grid_save, subject, path, {"\xc3\xa9", "e\xcc\x81"}), HX_ERROR_ARGUMENT,
                 "two variables have the name");
  CHECK_ALL_FAIL(use_file(hx_grid_save, subject, path, {"u", test_rank() == 2 ? "w" : "v"}),
                 HX_ERROR_MISMATCH, "the names");
  if (test_rank() == 1) std::swap(subject.arrays[0], subject.arrays[1]);
  CHECK_ALL_FAIL(use_file(hx_grid_save, subject, path, {"u", "v"}), HX_ERROR_MISMATCH, "is of field");
  on_first_rank([&] { CHECK(list_folder(job.folder).empty()); });
}

void parts(const Job &job, const std::string &path) {
  std::vector<Slot> slots = ONE;
  slots[0].is_part = true;
  Subject subject(job.context, BLOCKS, slots);
  for (auto call : {hx_grid_save, hx_grid_load})
    CHECK_ALL_FAIL(use_file(call, subject, path), HX_ERROR_ARGUMENT, "this is a part");
}

// Whatever happens to a file, it is refused and changes nothing, or it loads whole.
void damaged_files(const Job &job, const std::string &path) {
  Subject subject(job.context, BLOCKS, TWO);
  const auto saved = [&](const Place &place) {
    return subject.model.axes_outside(place) ? -1 : 100 * place.slot + place.point[0] + 0.1;
  };
  subject.fill(saved);
  CHECK_OK(use_file(hx_grid_save, subject, path, {"u", "v"}));
  const std::string good = read_file(path);
  for (size_t at = 0; at < 2 * good.size(); at += at < good.size() ? 3 : 29) {
    std::string bad = at < good.size() ? good : good.substr(0, at - good.size());
    if (at < good.size()) bad[at] ^= 1 << at % 8;
    on_first_rank([&] { write_file(path, bad); });
    subject.fill([](const Place &) { return -1; });
    const hx_status status = use_file(hx_grid_load, subject, path, {"u", "v"});
    CHECK(status == HX_ERROR_FILE || (status == HX_OK && at < good.size() - 2 * 24 * sizeof(double)));
    subject.each(
        [&](const Place &place, double number) { CHECK(number == (status == HX_OK ? saved(place) : -1)); });
  }
  on_first_rank([&] { write_file(path, good); });
  CHECK_ALL_FAIL(use_file(hx_grid_load, subject, path, {"u", "w"}), HX_ERROR_FILE,
                 "no variable \"w\", only [\"u\", \"v\"]");

  rlimit limit;
  CHECK(getrlimit(RLIMIT_FSIZE, &limit) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
  const rlimit full = {good.size() - 1, limit.rlim_max};
  CHECK(setrlimit(RLIMIT_FSIZE, &full) == 0);
  const hx_status status = use_file(hx_grid_save, subject, path, {"u", "v"});
  CHECK(setrlimit(RLIMIT_FSIZE, &limit) == 0);
  CHECK_ALL_FAIL(status, HX_ERROR_FILE, "File too large");
  on_first_rank([&] { check_file(path, good), CHECK(list_folder(job.folder) == Names{"file"}); });
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  {
    const Job job;
    unlike_fields(job);
    bad_calls(job);
    bad_names(job, job.folder + "/file");
    parts(job, job.folder + "/file");
    damaged_files(job, job.folder + "/file");
  }
  return test_finish();
}
