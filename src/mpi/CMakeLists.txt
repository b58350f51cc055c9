add_library(muster_mpi ${muster_linkage} cuts.cpp reduce.cpp sort.cpp rank_set.cpp ../core/key_words.cpp
  ../cpu/sort/merger.cpp)
add_library(muster::mpi ALIAS muster_mpi)
target_link_libraries(muster_mpi PUBLIC muster::muster MPI::MPI_CXX PRIVATE OpenMP::OpenMP_CXX)
muster_set_library_options(muster_mpi mpi)
