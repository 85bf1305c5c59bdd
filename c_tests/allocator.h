/* Replaces glibc's allocator by one that tells the test of each allocation, in C99 and C++11. */
#ifndef HALOX_TEST_ALLOCATOR_H
#define HALOX_TEST_ALLOCATOR_H

#include <errno.h>
#include <stdlib.h>

/* The test defines one of these. It runs on MPI's threads too, and before main. */
#ifdef ALLOCATOR_CAN_FAIL
static int allocation_fails(void *caller, size_t size);
#define NOTED(size, call) (allocation_fails(__builtin_return_address(0), (size)) ? NULL : call)
#else
static void note_allocation(void *caller, size_t size);
#define NOTED(size, call) (note_allocation(__builtin_return_address(0), (size)), call)
#endif

#ifdef __cplusplus
#define NO_THROW noexcept
extern "C" {
#else
#define NO_THROW
#endif

void *__libc_malloc(size_t);
void *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);

void *malloc(size_t size) NO_THROW { return NOTED(size, __libc_malloc(size)); }
void *calloc(size_t count, size_t size) NO_THROW { return NOTED(count * size, __libc_calloc(count, size)); }
void *realloc(void *old, size_t size) NO_THROW { return NOTED(size, __libc_realloc(old, size)); }
void *memalign(size_t alignment, size_t size) NO_THROW {
  return NOTED(size, __libc_memalign(alignment, size));
}
void *aligned_alloc(size_t alignment, size_t size) NO_THROW {
  return NOTED(size, __libc_memalign(alignment, size));
}
int posix_memalign(void **result, size_t alignment, size_t size) NO_THROW {
  *result = NOTED(size, __libc_memalign(alignment, size));
  return *result ? 0 : ENOMEM;
}

#ifdef __cplusplus
}
#endif

#undef NOTED
#undef NO_THROW
#endif
