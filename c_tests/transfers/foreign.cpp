// NetCDF's own tools read what halox writes, and halox reads what they write.
#include "stage.hpp"

namespace {

const Domain BLOCKS = plane(3, 2, {box(0, 1, 0, 2, 1), box(1, 3, 0, 2, 0)});
const std::vector<Slot> ONE = {plain_slot(2, 1)};

// An odd number of shorts makes the records need padding.
const char *const SOURCE = R"(netcdf x {
dimensions: time = UNLIMITED; y = 2; x = 3; one = 1;
variables:
  short steps(time, x); double u(time, y, x); u:units = "m"; u:valid_range = 0., 99.;
  double still(one, y, x); float single(y, x); double turned(x, y); double packed(y, x); packed:scale_factor = 2.;
  :history = "a \"test\"";
data: steps = 1, 2, 3, 4, 5, 6; u = 9, 9, 9, 9, 9, 9, 0, 1, 2, 10, 11, 12; still = 0, 1, 2, 10, 11, 12;
})";

void run(const Job &job, const std::string &command) {
  on_first_rank([&] { CHECK(system(("cd " + job.folder + " && " + command).c_str()) == 0); });
}

void loads(Subject &subject, const std::string &path, const char *name) {
  subject.fill([](const Place &) { return -1; });
  CHECK_OK(use_file(hx_grid_load, subject, path, {name}));
  subject.each([&](const Place &place, double number) {
    CHECK(number == (subject.model.axes_outside(place)
                         ? -1
                         : 10 * global(subject, place)[1] + global(subject, place)[0]));
  });
}

void from_the_tools(const Job &job, Subject &subject, const std::string &path) {
  on_first_rank([&] { write_file(job.folder + "/source", SOURCE); });
  for (std::string kind : {"classic", "64-bit-offset", "cdf5"}) {
    run(job, "ncgen -k " + kind + " -o file source");
    loads(subject, path, "u"), loads(subject, path, "still");
    CHECK_ALL_FAIL(use_file(hx_grid_load, subject, path, {"single"}), HX_ERROR_FILE,
                   "is float of shape [2, 3], expected double of shape [2, 3]");
    CHECK_ALL_FAIL(use_file(hx_grid_load, subject, path, {"turned"}), HX_ERROR_FILE,
                   "shape [3, 2], expected double of shape [2, 3]");
    CHECK_ALL_FAIL(use_file(hx_grid_load, subject, path, {"packed"}), HX_ERROR_FILE, "scale_factor");
  }
  run(job, "ncgen -k nc4 -o file source");
  CHECK_ALL_FAIL(use_file(hx_grid_load, subject, path), HX_ERROR_FILE, "nccopy -k cdf5");
  const std::string advice = strstr(hx_last_error(), "nccopy");
  run(job, "cd .. && " + advice.substr(0, advice.rfind(' ') + 1) + job.folder + "/converted");
  loads(subject, job.folder + "/converted", "u");
}

// Such a file has no checksum, but its variables must not overlap.
void with_a_wrong_start(const Job &job, Subject &subject, const std::string &path) {
  run(job, "echo 'netcdf x { dimensions: y = 2; x = 3; variables: double u(y, x); double v(y, x); }' |"
           "ncgen -k classic -o file");
  on_first_rank([&] {
    std::string bytes = read_file(path);
    bytes[bytes.size() - 2 * 6 * sizeof(double) - 1] -= sizeof(double);
    write_file(path, bytes);
  });
  CHECK_ALL_FAIL(use_file(hx_grid_load, subject, path, {"v"}), HX_ERROR_FILE, "two variables at byte");
}

void to_the_tools(const Job &job, Subject &subject, const std::string &path) {
  for (const char *name : {"cell0", "\xc3\xa9t\xc3\xa9 (1)"}) {
    CHECK_OK(use_file(hx_grid_save, subject, path, {name}));
    run(job, "ncdump file | tr -d ' \\n' | grep -qF '=0,1,2,10,11,12;}' && nccopy -k classic file copy");
    loads(subject, job.folder + "/copy", name);
  }
}

// Each type has its counterpart, and a complex number is two components.
void all_types(const Job &job, const std::string &path) {
  const char *const names[] = {"ubyte", "byte",   "ubyte", "short",  "ushort", "int",   "uint",
                               "int64", "uint64", "float", "double", "float",  "double"};
  const int sizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, 8, 16};
  hx_axis axis = {};
  hx_grid *grid;
  axis.cells = 6;
  CHECK_OK(hx_grid_create(job.context, 1, &axis, nullptr, &grid));
  for (hx_type type = HX_BYTE; type <= HX_DOUBLE_COMPLEX; type++) {
    hx_field_spec spec = {};
    hx_field *field;
    spec.type = type, spec.axes[0].nodal = 1;
    CHECK_OK(hx_field_create(grid, &spec, &field));
    const int size = sizes[type - 1], part = type >= HX_FLOAT_COMPLEX ? size / 2 : size;
    const float single = 7;
    const double wide = 7;
    const int64_t whole = 7;
    char values[64], back[64] = {};
    for (int at = 0; at < 4 * size; at += part)
      memcpy(values + at,
             type < HX_FLOAT ? static_cast<const void *>(&whole)
             : part == 4     ? static_cast<const void *>(&single)
                             : &wide,
             part);
    const char *name = "v";
    const hx_grid_array arrays[] = {{field, values}, {field, back}};
    CHECK_OK(hx_grid_save(grid, path.c_str(), 1, &name, &arrays[0]));
    run(job, std::string("ncdump file | tr -d ' \\n\\t' | grep -q ':") + names[type - 1] +
                 (part < size ? "v(node0,component2)" : "v(node0)") + ".*v=7\\(,7\\)*;}'");
    CHECK_OK(hx_grid_load(grid, path.c_str(), 1, &name, &arrays[1]));
    CHECK(memcmp(values, back, 4 * size) == 0);
    CHECK_OK(hx_field_destroy(field));
  }
  CHECK_OK(hx_grid_destroy(grid));
}

} // namespace

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  {
    const Job job;
    Subject subject(job.context, BLOCKS, ONE);
    from_the_tools(job, subject, job.folder + "/file");
    to_the_tools(job, subject, job.folder + "/file");
    with_a_wrong_start(job, subject, job.folder + "/file");
    all_types(job, job.folder + "/file");
  }
  return test_finish();
}
