/* Loads the libraries that are named as Python would, and prints before and after why it gets no context. */
#include <dlfcn.h>
#include <halox.h>
#include <stdio.h>

int main(int argc, char **argv) {
  hx_context *context = NULL;
  for (int at = 0; at < argc; at++) {
    if (at > 0 && !dlopen(argv[at], RTLD_LAZY | RTLD_LOCAL)) return puts(dlerror()), 1;
    if (at > 0 && at + 1 < argc) continue;
    if (hx_context_create_fortran(0, NULL, &context) != HX_ERROR_STATE) return 1;
    puts(hx_last_error());
  }
  return hx_context_create_serial(&context) || hx_context_destroy(context);
}
