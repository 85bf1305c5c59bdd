/* Preloaded under MPICH, whose waits never yield: with more ranks than cores, each message would cost a
 * time slice. This gives up the core whenever UCX has nothing to do. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>

static unsigned (*progress)(void *);

__attribute__((constructor)) static void find_progress(void) {
  *(void **)&progress = dlsym(RTLD_NEXT, "ucp_worker_progress");
}

unsigned ucp_worker_progress(void *worker) {
  unsigned events = progress(worker);
  if (events == 0) sched_yield();
  return events;
}
