#pragma once

#include <cuda.h>
#include <dlfcn.h>

/// One of the driver's functions. Linking it would keep the tests from starting where there is none.
#define MUSTER_DRIVER(function) \
  reinterpret_cast<decltype(&function)>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), #function))
