// Loads a plugin, uses it and unloads it, twice, and then ends MPI.
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int size, failures = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc != 3 || size != atoi(argv[1])) MPI_Abort(MPI_COMM_WORLD, 2);
  for (int round = 0; round < 2; round++) {
    int (*use)(void);
    void *plugin = dlopen(argv[2], RTLD_NOW);
    if (!plugin) puts(dlerror()), MPI_Abort(MPI_COMM_WORLD, 3);
    *(void **)&use = dlsym(plugin, "use");
    failures += use();
    failures += dlclose(plugin);
  }
  MPI_Finalize();
  return failures != 0;
}
