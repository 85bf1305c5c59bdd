/* Preloaded under MPICH, whose waits never yield: with more ranks than cores, each message would cost a
 * time slice. This gives up the core whenever UCX has nothing to do. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>

/* Python loads UCX late, and outside the scope that RTLD_NEXT searches. */
unsigned ucp_worker_progress(void *worker) {
  static unsigned (*progress)(void *);
  if (!progress) {
    Dl_info caller;
    dladdr(__builtin_return_address(0), &caller);
    *(void **)&progress = dlsym(RTLD_NEXT, __func__);
    if (!progress) *(void **)&progress = dlsym(dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD), __func__);
  }
  unsigned events = progress(worker);
  if (events == 0) sched_yield();
  return events;
}
