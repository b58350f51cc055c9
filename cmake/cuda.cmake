# Decides whether to build the GPU back end, and for which architectures.

if(NOT DEFINED MUSTER_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  find_program(muster_nvcc nvcc NO_CACHE)
  if(muster_nvcc AND NOT CMAKE_CUDA_COMPILER)
    message(WARNING "muster: ${muster_nvcc} cannot compile a test file, so there will be no GPU back end. The usual "
                    "cause is a host compiler that is too new for it: nvcc 13.0 accepts GCC up to 15. Set "
                    "CUDAHOSTCXX to an older g++, and configure again with --fresh.")
  endif()
endif()
if(CMAKE_CUDA_COMPILER)
  set(muster_nvcc_found ON)
else()
  set(muster_nvcc_found OFF)
endif()
option(MUSTER_CUDA "Build the GPU back end" ${muster_nvcc_found})

if(NOT MUSTER_CUDA)
  message(STATUS "muster: building the CPU library only (MUSTER_CUDA is off; it is on by default where nvcc works)")
  return()
endif()

# enable_language() fills in a default, so whether the user chose must be noted first.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE muster_local_gpus RESULT_VARIABLE muster_query_failed ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" muster_architectures "${muster_local_gpus}")
  string(REPLACE "." "" muster_architectures "${muster_architectures}")
  list(REMOVE_DUPLICATES muster_architectures)
  if(muster_query_failed OR NOT muster_architectures)
    # Machine code for each major version, and PTX for what comes later.
    set(muster_architectures 75-real 80-real 90-real 100-real 120)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${muster_architectures}" CACHE STRING "CUDA architectures")
endif()

enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13.0)
  message(FATAL_ERROR "muster needs CUDA 13.0 or later, but found ${CMAKE_CUDA_COMPILER_VERSION}. "
                      "Set CUDACXX to a newer nvcc, or pass -DMUSTER_CUDA=OFF for the CPU library.")
endif()
find_package(CUDAToolkit REQUIRED)
message(STATUS "muster: building for CUDA architectures ${CMAKE_CUDA_ARCHITECTURES}")
