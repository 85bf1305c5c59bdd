// A rank that is killed in the middle of an exchange ends the job, and halox leaves no shared memory behind.
// The program starts the job itself. usage: killed LAUNCHER MODE RANKS
#define _POSIX_C_SOURCE 200809L
#include <dirent.h>
#include <signal.h>
#include <unistd.h>

#include "row.h"

static int count_lines_with(const char *path, const char *part) {
  char line[4096];
  int count = 0;
  FILE *file = fopen(path, "r");
  while (file && fgets(line, sizeof line, file)) count += strstr(line, part) != NULL;
  if (file) fclose(file);
  return count;
}

static int count_mappings(const char *part) { return count_lines_with("/proc/self/maps", part); }

static void exchange_until_rank_1_is_killed(void) {
  hx_context *context = NULL;
  hx_request *request = NULL;
  Row row;
  // MPI has now mapped its own files.
  test_count_nodes();
  const int files = count_mappings("/dev/shm");
  CHECK_OK(hx_context_create(MPI_COMM_WORLD, NULL, &context));
  row_create(context, &row);
  CHECK_OK(hx_grid_exchange(row.grid, 0, 1, &row.array));
  // Memory without a name ends with the last process that has it.
  CHECK(count_mappings("/memfd:halox (deleted)") > 0 && count_mappings("/dev/shm") == files);
  printf("process %ld is ready\n", (long)getpid());
  fflush(stdout);
  MPI_Barrier(MPI_COMM_WORLD);
  test_sleep_ms(200);

  for (int step = 0;; step++) {
    CHECK_OK(hx_grid_begin(row.grid, 0, 1, &row.array, &request));
    if (step == 100 && test_rank() == 1) raise(SIGKILL);
    CHECK_OK(hx_request_wait(&request));
  }
}

static int holds_shared_memory(long process) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%ld/maps", process);
  return count_lines_with(path, "memfd:halox") > 0;
}

int main(int argc, char **argv) {
  if (argc == 2) {
    test_start(&argc, &argv);
    exchange_until_rank_1_is_killed();
  }
  CHECK(argc == 4);
  // The shell quotes these for us.
  CHECK(setenv("LAUNCHER", argv[1], 1) + setenv("MODE", argv[2], 1) + setenv("RANKS", argv[3], 1) == 0);
  CHECK(setenv("PROGRAM", argv[0], 1) == 0);
  FILE *job = popen("\"$LAUNCHER\" \"$MODE\" \"$RANKS\" \"$PROGRAM\" \"$RANKS\"; echo \"status $?\"", "r");
  long processes[64];
  int count = 0, status = 0;
  for (char line[512]; fgets(line, sizeof line, job); fputs(line, stdout)) {
    count += count < 64 && sscanf(line, "process %ld is ready", &processes[count]) == 1;
    sscanf(line, "status %d", &status);
  }
  CHECK(pclose(job) == 0 && count == atoi(argv[3]));
  // Open MPI's launcher adds 128 to the signal, and MPICH's does not. A time-out gives neither.
  CHECK(status % 128 == SIGKILL);

  for (int at = 0, tries = 0; at < count; at++)
    for (; holds_shared_memory(processes[at]); test_sleep_ms(10)) CHECK(tries++ < 500);
  DIR *folder = opendir("/dev/shm");
  for (struct dirent *entry; folder && (entry = readdir(folder));) CHECK(!strstr(entry->d_name, "halox"));
  if (folder) closedir(folder);
  return 0;
}
