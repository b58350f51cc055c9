# A CMake package, a pkg-config file and a CPack archive, all of which work wherever they are moved.
include(CMakePackageConfigHelpers)

set(muster_package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/muster)
install(DIRECTORY include/muster TYPE INCLUDE)
install(TARGETS muster EXPORT muster)
if(MUSTER_CUDA)
  install(TARGETS muster_handwritten EXPORT muster)
endif()
install(EXPORT muster NAMESPACE muster:: FILE muster-targets.cmake DESTINATION ${muster_package_directory})
if(MUSTER_MPI)
  install(TARGETS muster_mpi EXPORT muster_mpi)
  install(EXPORT muster_mpi NAMESPACE muster:: FILE muster-mpi-targets.cmake DESTINATION ${muster_package_directory})
endif()

configure_file(cmake/muster-config.cmake.in muster-config.cmake @ONLY)
write_basic_package_version_file(muster-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/muster-config.cmake ${PROJECT_BINARY_DIR}/muster-config-version.cmake
  DESTINATION ${muster_package_directory})

file(RELATIVE_PATH muster_pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
if(NOT MUSTER_SHARED)
  list(JOIN OpenMP_CXX_LIBRARIES " " muster_pc_static_libraries)
  if(MUSTER_CUDA)
    string(APPEND muster_pc_static_libraries " -ldl -lrt")
  endif()
endif()
configure_file(cmake/muster.pc.in muster.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/muster.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
