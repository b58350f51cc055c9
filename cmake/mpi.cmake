# Decides whether to build muster::mpi.

set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's C++ bindings")
if(NOT DEFINED MUSTER_MPI)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
option(MUSTER_MPI "Build muster::mpi" ${MPI_CXX_FOUND})
if(MUSTER_MPI)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()

# Runs a program on local ranks, which Open MPI keeps to shared memory and loopback.
function(muster_add_mpi_test name ranks program)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${program}> ${ARGN})
  set_property(TEST ${name} PROPERTY ENVIRONMENT
    OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_oob_tcp_if_include=lo
    OMPI_MCA_mpi_yield_when_idle=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 RUN_SERIAL ON)
endfunction()
