add_library(muster ${muster_linkage}
  core/errors.cpp
  core/host_buffer.cpp
  core/key_words.cpp
  core/process.cpp
  core/team_account.cpp
  cpu/group/dense.cpp
  cpu/group/group.cpp
  cpu/group/runs.cpp
  cpu/group/slot_sums.cpp
  cpu/group/slots.cpp
  cpu/keys.cpp
  cpu/offsets.cpp
  cpu/permute.cpp
  cpu/reduce/extremes.cpp
  cpu/reduce/segment_sums.cpp
  cpu/reduce/sum.cpp
  cpu/segments.cpp
  cpu/sort/bare_keys.cpp
  cpu/sort/bucket.cpp
  cpu/sort/integers.cpp
  cpu/sort/items.cpp
  cpu/sort/merger.cpp
  cpu/sort/pieces.cpp
  cpu/sort/sort.cpp
  cpu/sort/splitters.cpp
  cpu/sort/ties.cpp
  cpu/top_k.cpp
  cpu/vectors.cpp
  dispatch/by_key.cpp
  dispatch/choice.cpp
  dispatch/device.cpp
  dispatch/device_array.cpp
  dispatch/dispatcher.cpp
  dispatch/extremes.cpp
  dispatch/for_components.cpp
  dispatch/permute.cpp
  dispatch/route.cpp
  dispatch/scratch.cpp
  dispatch/segmented.cpp
  dispatch/sort.cpp
  dispatch/sum.cpp
  dispatch/top_k.cpp
  dispatch/wait.cpp)
add_library(muster::muster ALIAS muster)

if(MUSTER_CUDA)
  target_sources(muster PRIVATE
    gpu/group/group.cu
    gpu/group/hash_aggregate.cu
    gpu/primitives/check_order.cu
    gpu/primitives/copy_column.cu
    gpu/primitives/cycles.cu
    gpu/primitives/encode.cu
    gpu/primitives/gather.cu
    gpu/primitives/merge.cu
    gpu/primitives/permute.cu
    gpu/primitives/radix_tags.cu
    gpu/primitives/runs.cu
    gpu/primitives/segments.cu
    gpu/reduce/extremes.cu
    gpu/reduce/sum.cu
    gpu/runtime/context.cpp
    gpu/runtime/device.cpp
    gpu/runtime/driver.cpp
    gpu/runtime/finding_log.cpp
    gpu/runtime/job.cpp
    gpu/runtime/launch.cu
    gpu/runtime/locate.cpp
    gpu/runtime/mailbox.cpp
    gpu/runtime/memory.cpp
    gpu/runtime/modules.cpp
    gpu/runtime/private_streams.cpp
    gpu/runtime/readiness.cpp
    gpu/runtime/scratch_block.cpp
    gpu/runtime/scratch_pool.cpp
    gpu/runtime/staging.cpp
    gpu/runtime/stream.cpp
    gpu/runtime/trace.cpp
    gpu/runtime/transfer.cpp
    gpu/segmented/extremes.cu
    gpu/segmented/segmented.cu
    gpu/segmented/sum.cu
    gpu/sort/pieces.cpp
    gpu/sort/radix_records.cu
    gpu/sort/sample/finish.cu
    gpu/sort/sample/merge.cu
    gpu/sort/sample/partition.cu
    gpu/sort/sample/sample_sort.cpp
    gpu/sort/sample/short_segments.cu
    gpu/sort/sample/splitters.cu
    gpu/sort/small.cu
    gpu/sort/sort.cpp
    gpu/sort/tags.cpp
    gpu/top_k/filter.cu
    gpu/top_k/rows.cu
    gpu/top_k/top_k.cpp)
  # With the runtime inside, the library links from a CXX-only project and starts where there is no driver.
  if(MUSTER_SHARED)
    target_link_libraries(muster PRIVATE CUDA::cudart_static)
  else()
    target_include_directories(muster SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
    target_link_libraries(muster PRIVATE ${CMAKE_DL_LIBS} pthread rt)
    set_target_properties(muster PROPERTIES
      INTERPROCEDURAL_OPTIMIZATION OFF CUDA_SEPARABLE_COMPILATION OFF CUDA_RUNTIME_LIBRARY None)
    add_custom_command(TARGET muster POST_BUILD VERBATIM
      COMMAND ${CMAKE_COMMAND} -DARCHIVE=$<TARGET_FILE:muster> -DRUNTIME=$<TARGET_FILE:CUDA::cudart_static>
              -DLINKER=${CMAKE_LINKER} -DOBJCOPY=${CMAKE_OBJCOPY} -DAR=${CMAKE_AR}
              -P ${PROJECT_SOURCE_DIR}/cmake/seal_archive.cmake)
  endif()
  # The archive is linked here already, so it needs machine code whose symbols can all be made local. The shared
  # library takes the same flags, so that a compiler cache serves both.
  target_compile_options(muster PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>
    $<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<STREQUAL:${CMAKE_CUDA_HOST_COMPILER_ID},GNU>>:-Xcompiler=-fno-gnu-unique>
    $<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=-fno-lto,-fno-lto>)
  target_compile_definitions(muster PRIVATE CCCL_DISABLE_NVTX)
else()
  target_sources(muster PRIVATE gpu/absent.cpp)
endif()

target_compile_features(muster PUBLIC cxx_std_17)
target_compile_options(muster PUBLIC $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda>)
# An application that builds muster with its own flags must not have the exact sums rearranged.
target_compile_options(muster PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-fast-math>)
target_include_directories(muster
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(muster PRIVATE OpenMP::OpenMP_CXX $<BUILD_INTERFACE:muster_highway>)
if(muster_highway_installed)
  target_link_libraries(muster PRIVATE hwy::hwy_contrib)
  set_target_properties(muster PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
muster_set_library_options(muster muster)
