include(CMakePackageConfigHelpers)

set(muster_package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/muster)
install(TARGETS muster EXPORT muster)
if(MUSTER_CUDA)
  install(TARGETS muster_handwritten EXPORT muster)
endif()
install(DIRECTORY include/muster TYPE INCLUDE)
# The library has no public dependency, so its exported targets are the whole package.
install(EXPORT muster NAMESPACE muster:: FILE muster-config.cmake DESTINATION ${muster_package_directory})
write_basic_package_version_file(muster-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/muster-config-version.cmake DESTINATION ${muster_package_directory})
