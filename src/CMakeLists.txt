add_library(muster ${muster_linkage}
  by_key.cpp
  choice.cpp
  device.cpp
  device_array.cpp
  errors.cpp
  extremes.cpp
  for_components.cpp
  front_door.cpp
  host_sort.cpp
  permute.cpp
  scratch.cpp
  segmented.cpp
  sort.cpp
  sum.cpp
  top_k.cpp
  wait.cpp
  core/host_buffer.cpp
  core/key_words.cpp
  core/process.cpp
  cpu/groups.cpp
  cpu/keys.cpp
  cpu/offsets.cpp
  cpu/permute.cpp
  cpu/reduce/extremes.cpp
  cpu/reduce/segment_sums.cpp
  cpu/reduce/sum.cpp
  cpu/segments.cpp
  cpu/select.cpp
  cpu/sort/bucket.cpp
  cpu/sort/items.cpp
  cpu/sort/merger.cpp
  cpu/sort/pieces.cpp
  cpu/sort/sort.cpp
  cpu/sort/ties.cpp
  cpu/vectors.cpp)
add_library(muster::muster ALIAS muster)

if(MUSTER_CUDA)
  target_sources(muster PRIVATE
    gpu/columns.cu
    gpu/group/by_key.cu
    gpu/group/tally.cu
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
    gpu/segment/extremes.cu
    gpu/segment/segments.cu
    gpu/segment/sum.cu
    gpu/select/filter.cu
    gpu/select/rows.cu
    gpu/select/select.cpp
    gpu/sort/check_order.cu
    gpu/sort/cycles.cu
    gpu/sort/encode.cu
    gpu/sort/gather.cu
    gpu/sort/merge_pieces.cu
    gpu/sort/permute.cu
    gpu/sort/pieces.cpp
    gpu/sort/radix_records.cu
    gpu/sort/radix_tags.cu
    gpu/sort/small.cu
    gpu/sort/sort.cpp
    gpu/sort/split/finish.cu
    gpu/sort/split/merge.cu
    gpu/sort/split/partition.cu
    gpu/sort/split/short_segments.cu
    gpu/sort/split/split.cpp
    gpu/sort/split/splitters.cu
    gpu/sort/tags.cpp)
  # With the runtime inside, the library links from a CXX-only project and starts where there is no driver.
  if(MUSTER_SHARED)
    target_link_libraries(muster PRIVATE CUDA::cudart_static)
  else()
    target_include_directories(muster SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
    target_link_libraries(muster PRIVATE ${CMAKE_DL_LIBS} pthread rt)
    # The archive is linked here already, so it needs machine code whose symbols can all be made local.
    target_compile_options(muster PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>
      $<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<CXX_COMPILER_ID:GNU>>:-Xcompiler=-fno-gnu-unique>
      $<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=-fno-lto,-fno-lto>)
    set_target_properties(muster PROPERTIES
      INTERPROCEDURAL_OPTIMIZATION OFF CUDA_SEPARABLE_COMPILATION OFF CUDA_RUNTIME_LIBRARY None)
    add_custom_command(TARGET muster POST_BUILD VERBATIM
      COMMAND ${CMAKE_COMMAND} -DARCHIVE=$<TARGET_FILE:muster> -DRUNTIME=$<TARGET_FILE:CUDA::cudart_static>
              -DLINKER=${CMAKE_LINKER} -DOBJCOPY=${CMAKE_OBJCOPY} -DAR=${CMAKE_AR}
              -P ${PROJECT_SOURCE_DIR}/cmake/seal_archive.cmake)
  endif()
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
target_link_libraries(muster PRIVATE OpenMP::OpenMP_CXX)
muster_set_library_options(muster muster)
