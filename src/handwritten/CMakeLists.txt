add_library(muster_handwritten ${muster_linkage} argmax.cu bitonic_sort.cu radix_sort.cu scratch.cpp sum.cu tags.cu)
add_library(muster::handwritten ALIAS muster_handwritten)
target_link_libraries(muster_handwritten PUBLIC muster::muster PRIVATE CUDA::cudart_static)
muster_set_library_options(muster_handwritten handwritten)
