// Uses OpenMP, forks, and only then loads a plugin that uses muster, as a Python worker process may.
#include <dlfcn.h>
#include <omp.h>

#include "process/new_process.hpp"

int main(int argc, char** argv) {
  omp_set_num_threads(4);
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  ++threads;
  auto const child = [&] {
    void* const plugin = dlopen(argv[1], RTLD_NOW);
    return plugin != nullptr && reinterpret_cast<bool (*)()>(dlsym(plugin, "plugin_works"))();
  };
  return argc == 2 && threads == 4 && muster::test::succeeds_after_fork(child) ? 0 : 1;
}
