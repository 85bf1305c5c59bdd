// Repartitioning, coarse-fine ghosts and a restart, on three ranks.
// usage: examples 3 FILE, where the file is the restart's, as release 1.1 wrote it
#include "stage.hpp"

namespace {

const Tile A = box(0, 4, 0, 2, 0), B = box(4, 6, 0, 2, 1), C = box(0, 2, 2, 4, 1), D = box(2, 6, 2, 4, 0);
using Numbers = std::vector<double>;

void number_points(Subject &subject) {
  subject.fill([&](const Place &place) {
    return subject.model.axes_outside(place) ? -1
                                             : 10 * global(subject, place)[1] + global(subject, place)[0];
  });
}

void check_memory(const Subject &subject, size_t tile, const Numbers &expected) {
  const double *found = static_cast<const double *>(subject.arrays[tile].data);
  CHECK(Numbers(found, found + expected.size()) == expected);
}

void repartition(const Job &job, bool is_masked) {
  const Domain blocks = plane(6, 4, is_masked ? std::vector<Tile>{A, B, C} : std::vector<Tile>{A, B, C, D});
  const Domain columns = {
      2, {{4, 6, 1}}, {{0, 1, 0}}, true, {box(0, 4, 0, 1, 0), box(0, 4, 1, 3, 1), box(0, 4, 3, 6, 2)}, {}};
  std::vector<Slot> padded = {plain_slot(2, 1)}, bare = {plain_slot(2, 0)};
  padded[0].has_hole = true;
  Subject from(job.context, blocks, padded), to(job.context, columns, bare);
  const int64_t swapped[] = {1, 0};
  number_points(from);
  CHECK_OK(Transfer(from, to, false, swapped).run(HX_REPLACE));
  const Numbers whole[] = {
      {0, 10, 20, 30}, {1, 11, 21, 31, 2, 12, 22, 32}, {3, 13, 23, 33, 4, 14, 24, 34, 5, 15, 25, 35}};
  const Numbers masked[] = {{0, 10, 20, 30},
                            {1, 11, 21, 31, 2, 12, 9000, 9000},
                            {3, 13, 9000, 9000, 4, 14, 9000, 9000, 5, 15, 9000, 9000}};
  check_memory(to, 0, (is_masked ? masked : whole)[test_rank()]);
}

void shadows(const Job &job) {
  const Domain coarse = plane(6, 4, {A, B, C, D}), shadow = plane(6, 4, {box(3, 5, 1, 3, 2)});
  const std::vector<Slot> slots = {plain_slot(2, 1)};
  Subject from(job.context, coarse, slots), to(job.context, shadow, slots);
  number_points(from);
  CHECK_OK(Transfer(from, to, true).run(HX_REPLACE));
  if (test_rank() == 2) check_memory(to, 0, {2, 3, 4, 5, 12, 13, 14, 15, 22, 23, 24, 25, 32, 33, 34, 35});
  CHECK_OK(Transfer(to, from).run(HX_SUM));
  if (test_rank() == 0)
    check_memory(from, 0, {-1, -1, -1, -1, -1, -1, -1, 0, 1, 2, 3, -1, -1, 10, 11, 12, 26, -1});
}

// Faces that lie outside any array are tiles that overlap.
void face_buffers(const Job &job) {
  const Domain coarse = plane(6, 4, {A, B, C, D});
  const std::vector<Slot> slots = {plain_slot(2, 0)};
  Subject from(job.context, coarse, slots);
  number_points(from);
  hx_tile faces[2] = {};
  faces[0].cells = {{3, 0}, {4, 4}}, faces[1].cells = {{2, 1}, {5, 2}};
  hx_tile_options options = {};
  options.fortran_order = options.may_overlap = 1;
  hx_grid *grid;
  hx_field *field;
  hx_transfer *transfer;
  Numbers column(4), row(3);
  void *const buffers[] = {column.data(), row.data()};
  CHECK_OK(hx_grid_create_from_tiles(job.context, 2, coarse.as_axes().data(), 2, faces, &options, &grid));
  CHECK_OK(create_field(grid, slots[0], &field));
  CHECK_FAILS(hx_transfer_create(field, from.field(0), nullptr, &transfer), HX_ERROR_ARGUMENT,
              "only be the target");
  CHECK_OK(hx_transfer_create(from.field(0), field, nullptr, &transfer));
  CHECK_OK(hx_field_destroy(field)), CHECK_OK(hx_grid_destroy(grid));
  CHECK_OK(hx_transfer_exchange(transfer, HX_REPLACE, 1, data_of(from.arrays).data(), buffers));
  CHECK(column == Numbers{3, 13, 23, 33} && row == Numbers{12, 13, 14});
  CHECK_OK(hx_transfer_destroy(transfer));
}

void restart(const Job &job, const std::string &kept) {
  const Domain blocks = plane(6, 4, {A, B, C, D}),
               columns = plane(6, 4, {box(0, 1, 0, 4, 0), box(1, 3, 0, 4, 1), box(3, 6, 0, 4, 2)});
  const std::vector<Slot> narrow = {plain_slot(2, 1)}, wide = {plain_slot(2, 2)};
  Subject from(job.context, blocks, narrow), to(job.context, columns, wide);
  number_points(from);
  to.fill([](const Place &) { return -1; });
  CHECK_OK(use_file(hx_grid_load, to, kept));
  to.each([&](const Place &place, double number) {
    CHECK(number == (to.model.axes_outside(place) ? -1 : 10 * global(to, place)[1] + global(to, place)[0]));
  });
  for (Subject *subject : {&from, &to}) {
    CHECK_OK(use_file(hx_grid_save, *subject, job.folder + "/file"));
    on_first_rank([&] { check_file(job.folder + "/file", read_file(kept)); });
  }
}

// An allocated source is read where it lies, whatever the target is.
void direct_path(const Job &job) {
  const Domain rows = plane(512, 96, {box(0, 512, 0, 96, 0)}),
               moved = plane(512, 96, {box(0, 512, 0, 96, 1)});
  const std::vector<Slot> slots = {plain_slot(2, 1)};
  for (int kinds = 0; kinds < 4; kinds++) {
    Subject from(job.context, rows, slots, kinds & 1), to(job.context, moved, slots, kinds & 2);
    number_points(from);
    Transfer transfer(from, to);
    CHECK_OK(transfer.run(HX_REPLACE));
    to.each([&](const Place &place, double number) {
      CHECK(to.model.axes_outside(place) || number == 10 * place.point[1] + place.point[0]);
    });
    hx_statistics statistics;
    CHECK_OK(hx_transfer_statistics(transfer.handle, &statistics));
    if (test_mode_is("shared"))
      CHECK(statistics.bytes_direct == (test_rank() == 0 && kinds & 1 ? 512 * 96 * 8 : 0));
  }
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  {
    const Job job;
    repartition(job, false), repartition(job, true);
    shadows(job);
    face_buffers(job);
    restart(job, argv[2]);
    direct_path(job);
  }
  return test_finish();
}
