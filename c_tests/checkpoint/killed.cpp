// Whenever a save is killed, the path holds the old checkpoint or the new one. The program starts writers
// that save two states in turn until SIGKILL ends them: lone processes, or jobs in which one rank gets it.
// usage: killed KILLS [LAUNCHER MODE RANKS]
#include "store.hpp"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>

#include <chrono>

const Store STORE = {{32, 32, 24, 4, 1, 1, 1, 1}, 2};

static hx_checkpoint_format format_of(int trial) { return FORMATS[trial % 3]; }

static void kill_self_after(std::chrono::nanoseconds delay) {
  sigevent event = {};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGKILL;
  itimerspec when = {};
  when.it_value.tv_sec = delay.count() / 1000000000;
  when.it_value.tv_nsec = delay.count() % 1000000000 | 1;
  timer_t timer;
  CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 && timer_settime(timer, 0, &when, nullptr) == 0);
}

[[noreturn]] static void write_until_killed(const hx_context *context, const std::string &folder, int trial) {
  int rank, ranks;
  CHECK_OK(hx_context_rank(context, &rank));
  CHECK_OK(hx_context_size(context, &ranks));
  test_random random = test_random_seed(trial);
  const hx_triple grid = random_grid(&random, ranks);
  Tile even(context, STORE, grid), odd(context, STORE, grid);
  even.fill(0);
  odd.fill(1);
  const auto start = std::chrono::steady_clock::now();
  CHECK_OK(even.save(folder + "/file", format_of(trial)));
  if (rank == trial % ranks) {
    // Scaled by the first save, the moments cover a whole save on any disk.
    const auto span = (std::chrono::steady_clock::now() - start) * test_random_int(&random, 0, 2000) / 1000;
    write_file(folder + "/armed", "");
    kill_self_after(span);
  }
  for (int n = 1;; n++) CHECK_OK((n % 2 ? odd : even).save(folder + "/file", format_of(trial)));
}

static void run_writer(int argc, char **argv, const std::string &folder, int trial) {
  const pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0 && argc == 2) {
    hx_context *context;
    CHECK_OK(hx_context_create_serial(&context));
    write_until_killed(context, folder, trial);
  } else if (child == 0) {
    execl(argv[2], argv[2], argv[3], argv[4], argv[0], argv[4], folder.c_str(), std::to_string(trial).c_str(),
          static_cast<char *>(nullptr));
    _exit(127);
  }
  int status;
  CHECK(waitpid(child, &status, 0) == child);
  if (argc == 2)
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  else // Open MPI's launcher adds 128 to the signal, and MPICH's does not.
    CHECK(WIFEXITED(status) && WEXITSTATUS(status) % 128 == SIGKILL);
  CHECK(remove((folder + "/armed").c_str()) == 0);
}

int main(int argc, char **argv) {
  hx_context *context;
  const bool is_rank = argc == 4;
  if (is_rank) {
    test_start(&argc, &argv);
    CHECK_OK(hx_context_create(MPI_COMM_WORLD, nullptr, &context));
    write_until_killed(context, argv[2], atoi(argv[3]));
  }
  CHECK(argc == 2 || argc == 5);
  std::string whole[3][2];
  for (int n = 0; n < 6; n++) whole[n / 2][n % 2] = STORE.file(format_of(n / 2), n % 2);
  const std::string folder = make_folder(), path = folder + "/file";
  int drafts = 0, newer = 0;
  // Each writer meets what the last one left.
  for (int trial = 0; trial < atoi(argv[1]); trial++) {
    run_writer(argc, argv, folder, trial);
    const std::string found = read_file(path);
    CHECK(found == whole[trial % 3][0] || found == whole[trial % 3][1]);
    CHECK(list_folder(folder) == Names{"file"} || list_folder(folder) == Names{"file", "file.partial"});
    newer += found == whole[trial % 3][1];
    drafts += access((path + ".partial").c_str(), F_OK) == 0;
  }
  printf("%s kills left %d drafts, and %d times the second state\n", argv[1], drafts, newer);
  // Only many kills are sure to hit both the middle of a save and its end.
  if (argc == 2) CHECK(drafts > 0 && newer > 0);
  remove_folder(folder);
}
