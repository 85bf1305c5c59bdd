// Wherever a trace goes, and whatever objects are called, the program runs to its end. It traces runs of
// itself.
#define _POSIX_C_SOURCE 200809L
#include "faults/row.h"

// Runs the command `meanwhile` when it has written some of its trace.
static int traced(const char *meanwhile) {
  static char name[70001];
  hx_context *context;
  hx_grid *grid;
  hx_field *field;
  double cells[6] = {0};
  int failures = hx_context_create_serial(&context);
  failures += hx_grid_create(context, 1, &(hx_axis){.cells = 4, .periodic = 1}, NULL, &grid);
  failures += hx_field_create(grid, &(hx_field_spec){.type = HX_DOUBLE, .halo = 1}, &field);
  failures += hx_grid_set_name(grid, memset(name, 1, 70000));
  for (int step = 0; step < 200; step++)
    failures += hx_grid_exchange(grid, 0, 1, &(hx_grid_array){field, cells});
  if (meanwhile) failures += system(meanwhile) != 0;
  return failures + hx_field_destroy(field) + hx_grid_destroy(grid) + hx_context_destroy(context);
}

int main(int argc, char **argv) {
  if (argc > 1 && !strcmp(argv[1], "traced")) return traced(argv[2]);
  if (argc > 1 && !strcmp(argv[1], "twice")) return traced(NULL) + traced(NULL);
  test_start(&argc, &argv);
  static const char *const scripts[] = {
      "HALOX_STATISTICS=1 $run 2>log; [ $(wc -c <log) -lt 4000 ]; grep -q '^grid ' log",
      "HALOX_TRACE=/dev/null $run; HALOX_TRACE=/dev/full $run 2>log; grep -q 'trace ends here' log",
      "HALOX_TRACE=no/t $run 2>log; grep -q 'without a trace.*no/t.*No such file' log",
      "for t in no/t /dev/full; do HALOX_TRACE=$t ../traced twice 2>log; [ $(grep -c trace log) = 1 ]; done",
      "HALOX_TRACE=t ../traced twice; whole t 400",
      "HALOX_TRACE=none $run; [ -z \"$(ls)\" ]",
      "name=$(printf 'caf\\351'); HALOX_TRACE=$name $run; whole $name 200",
      "echo old >t; sleep 0.02; HALOX_TRACE=t $run; sleep 0.02; HALOX_TRACE=t $run; whole t 200",
      "PMI_RANK=1 HALOX_TRACE=t $run \"sleep 0.02; PMI_RANK=0 $run\"; whole t 400; grep -q '\"rank 1\"' t",
      "echo kept >log; sleep 0.02; HALOX_TRACE=/dev/stderr $run 2>>log; grep -qx kept log; sed 1d log >t; "
      "whole t 200",
      "export HALOX_TRACE=/dev/fd/3; { $run \"PMI_RANK=1 $run\" & PMI_RANK=2 $run; wait; } 3>&1 | cat >t;"
      "[ $(grep -c '^{.*begin.*}},$' t) = 600 ]",
      "mkfifo p; HALOX_TRACE=p $run & sleep 0.2; cat p >t; wait $!; whole t 200",
      "mkfifo p; head -c 10 p >t & sleep 0.2; HALOX_TRACE=p $run 2>log; grep -q 'trace ends here' log",
      "mkfifo p; HALOX_TRACE=p $run 2>log; grep -q 'nobody reads it' log",
      "(ulimit -f 8; HALOX_TRACE=t $run 2>log); grep -q 'trace ends here' log",
  };
  for (size_t at = 0; at < sizeof scripts / sizeof *scripts; at++) {
    char command[4096];
    snprintf(
        command, sizeof command,
        "set -e; unset OMPI_COMM_WORLD_RANK PMI_RANK PMIX_RANK; rm -rf traces; mkdir traces; cd traces;"
        "ln -sf '%s' ../traced; run='../traced traced';"
        "whole() { [ $(head -n 1 $1) = [ -a $(grep -c '^\\[' $1) = 1 -a $(grep -c begin $1) = $2 ]; }; %s",
        argv[0], scripts[at]);
    if (system(command) != 0) test_fail(__FILE__, __LINE__, "this failed: %s", scripts[at]);
  }
  return test_finish();
}
