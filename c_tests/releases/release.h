/* A changed type fails to compile, a missing function to link, and a changed number when it is run. */
#include <halox.h>

#include <stddef.h>
#include <stdio.h>

static int changes;
static void (*volatile linked)(void);

static void same(const char *what, long long now, long long released) {
  if (now == released) return;
  fprintf(stderr, "%s is %lld, but was released as %lld\n", what, now, released);
  changes++;
}

#define SAME(expression, released) same(#expression, (long long)(expression), released)

/* The last argument of each declares `p` with the released type. */
#define MEMBER(owner, member, offset, ...)                                                                   \
  {                                                                                                          \
    owner whole;                                                                                             \
    __VA_ARGS__ = &whole.member;                                                                             \
    same("the offset of " #owner "." #member, (char *)p - (char *)&whole, offset);                           \
  }

#define FUNCTION(name, ...)                                                                                  \
  {                                                                                                          \
    __VA_ARGS__ = name;                                                                                      \
    linked = (void (*)(void))p;                                                                              \
  }

#define CALLBACK(type, ...) FUNCTION((type)linked, __VA_ARGS__)
