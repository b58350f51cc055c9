find_package(Python3 COMPONENTS Interpreter)
if(NOT Python3_FOUND OR NOT MUSTER_MPI OR NOT MUSTER_CUDA)
  return()
endif()

set(compile Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/compile_examples.py)
list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_includes)
add_test(NAME docs.cpp_examples_compile COMMAND ${compile} cpp ${CMAKE_CXX_COMPILER} ${mpi_includes})
add_test(NAME docs.cuda_examples_compile COMMAND ${compile} cuda ${CMAKE_CUDA_COMPILER} --extended-lambda)
