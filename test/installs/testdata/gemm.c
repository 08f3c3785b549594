// Initialises the rocBLAS that is named, and has it multiply two matrices on the first GPU.
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

enum { size = 256, no_transpose = 111 };

int main(int argc, char **argv) {
  void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
  if (!library) {
    fprintf(stderr, "usage: gemm LIBRARY: %s\n", dlerror());
    return 2;
  }
  void (*initialize)(void) = dlsym(library, "rocblas_initialize");
  int (*create_handle)(void **) = dlsym(library, "rocblas_create_handle");
  int (*allocate)(void **, size_t) = dlsym(library, "hipMalloc");
  int (*sgemm)(void *, int, int, int, int, int, float *, void *, int, void *, int, float *, void *, int) = dlsym(library, "rocblas_sgemm");

  void *handle, *matrix;
  float one = 1;
  initialize();
  // No kernel finishes on a simulated driver, so the runtime is given no chance to wait for one.
  _exit(create_handle(&handle) || allocate(&matrix, size * size * sizeof one) ||
        sgemm(handle, no_transpose, no_transpose, size, size, size, &one, matrix, size, matrix, size, &one, matrix, size));
}
