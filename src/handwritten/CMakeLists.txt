# Shared, with the CUDA runtime inside, so that like muster itself it links from a CXX-only project.
add_library(muster_handwritten SHARED argmax.cu bitonic_sort.cu radix_sort.cu scratch.cpp sum.cu tags.cu)
add_library(muster::handwritten ALIAS muster_handwritten)

set(exports ${PROJECT_SOURCE_DIR}/src/exports.map)
target_include_directories(muster_handwritten PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(muster_handwritten PUBLIC muster::muster PRIVATE CUDA::cudart_static)
target_compile_options(muster_handwritten PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
target_link_options(muster_handwritten PRIVATE LINKER:--version-script=${exports})
set_target_properties(muster_handwritten PROPERTIES
  EXPORT_NAME handwritten
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  INSTALL_RPATH $ORIGIN
  CXX_VISIBILITY_PRESET hidden
  CUDA_VISIBILITY_PRESET hidden
  LINK_DEPENDS ${exports})
muster_set_warnings(muster_handwritten)
