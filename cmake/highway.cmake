# Defines muster_highway, through which the CPU gets vqsort and its run-time dispatch. Highway is found, or else
# fetched; with neither, the target is empty.

set(muster_highway_version 1.3.0)
set(muster_highway_hash 07b3c1ba2c1096878a85a31a5b9b3757427af963b1141ca904db2f9f4afe0bc2)
set(MUSTER_HIGHWAY_URL https://github.com/google/highway/archive/refs/tags/${muster_highway_version}.tar.gz
  CACHE STRING "Where Highway ${muster_highway_version} is fetched from if none is installed. Empty to fetch nothing.")

# Sets `sources` to the unpacked folder, or else `failure` to the cause. FetchContent would end the run instead.
function(muster_fetch_highway sources failure)
  set(folder ${PROJECT_BINARY_DIR}/highway-${muster_highway_version})
  set(archive ${folder}.tar.gz)
  if(NOT EXISTS ${folder})
    if(NOT MUSTER_HIGHWAY_URL OR FETCHCONTENT_FULLY_DISCONNECTED)
      set(${failure} "fetching is off" PARENT_SCOPE)
      return()
    endif()
    file(DOWNLOAD ${MUSTER_HIGHWAY_URL} ${archive} TLS_VERIFY ON INACTIVITY_TIMEOUT 15 TIMEOUT 60 STATUS status)
    list(POP_FRONT status code)
    if(NOT code EQUAL 0)
      set(${failure} "its download failed with ${status}" PARENT_SCOPE)
      return()
    endif()
    file(SHA256 ${archive} hash)
    if(NOT hash STREQUAL muster_highway_hash)
      set(${failure} "its download has the wrong hash" PARENT_SCOPE)
      return()
    endif()
    # The folder appears only once it is whole.
    file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${folder}.part)
    file(RENAME ${folder}.part/highway-${muster_highway_version} ${folder})
  endif()
  set(${sources} ${folder} PARENT_SCOPE)
endfunction()

find_package(hwy 1.0.3 CONFIG QUIET)
if(TARGET hwy::hwy_contrib AND hwy_FOUND)
  set(muster_highway_installed ON)
  add_library(muster_highway INTERFACE)
  target_link_libraries(muster_highway INTERFACE hwy::hwy_contrib)
  target_compile_definitions(muster_highway INTERFACE MUSTER_WITH_HIGHWAY)
  return()
endif()

set(muster_highway_installed OFF)
muster_fetch_highway(muster_highway_sources muster_highway_failure)
if(NOT muster_highway_sources)
  message(STATUS "muster: the CPU's sorts will be many times slower, as Highway is not installed and ${muster_highway_failure}")
  add_library(muster_highway INTERFACE)
  return()
endif()

# The objects go inside the library, in a namespace that cannot clash with an application's own Highway.
file(GLOB muster_vqsort_files ${muster_highway_sources}/hwy/contrib/sort/vqsort*.cc)
set(muster_highway_files abort.cc aligned_allocator.cc per_target.cc print.cc targets.cc)
list(TRANSFORM muster_highway_files PREPEND ${muster_highway_sources}/hwy/)
add_library(muster_highway OBJECT ${muster_highway_files} ${muster_vqsort_files})
target_include_directories(muster_highway SYSTEM PUBLIC ${muster_highway_sources})
target_compile_definitions(muster_highway PUBLIC MUSTER_WITH_HIGHWAY HWY_STATIC_DEFINE hwy=muster_hwy)
target_compile_options(muster_highway PRIVATE -w)
set_target_properties(muster_highway PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden INTERPROCEDURAL_OPTIMIZATION OFF)
