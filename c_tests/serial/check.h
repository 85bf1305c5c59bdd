/* The checks of harness.h, without its MPI. */
#ifndef HALOX_TEST_SERIAL_CHECK_H
#define HALOX_TEST_SERIAL_CHECK_H

#include <halox.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(HALOX_HAS_MPI) || defined(MPI_VERSION)
#error "a build without MPI must not include mpi.h"
#endif

#define CHECK(...) ((__VA_ARGS__) ? (void)0 : test_fail(__FILE__, __LINE__, #__VA_ARGS__ " is false"))
#define CHECK_OK(call) ((call) == HX_OK ? (void)0 : test_fail(__FILE__, __LINE__, hx_last_error()))

static inline void test_fail(const char *file, int line, const char *message) {
  fprintf(stderr, "%s:%d: %s\n", file, line, message);
  exit(1);
}

#endif
