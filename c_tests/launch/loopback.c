/* Preloaded under Open MPI 5, whose runtime passes over every interface that is marked as loopback, and
 * takes daemons with one host name for one node. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <net/if.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Version 5.0.7 crashes on a host without a second name, which a domain provides. */
int gethostname(char *name, size_t size) {
  const char *node = getenv("TEST_NODE"), *number = node ? strrchr(node, '.') + 1 : "";
  return snprintf(name, size, "%s%s.localdomain", node ? "node" : "localhost", number) < (int)size ? 0 : -1;
}

/* Removes the mark, and shows the other interfaces as down. */
int ioctl(int file, unsigned long request, ...) {
  int (*real)(int, unsigned long, ...);
  va_list arguments;
  va_start(arguments, request);
  void *argument = va_arg(arguments, void *);
  va_end(arguments);
  *(void **)&real = dlsym(RTLD_NEXT, "ioctl");
  int result = real(file, request, argument);
  if (result == 0 && request == SIOCGIFFLAGS) {
    struct ifreq *interface = argument;
    interface->ifr_flags &= interface->ifr_flags & IFF_LOOPBACK ? ~IFF_LOOPBACK : ~IFF_UP;
  }
  return result;
}
