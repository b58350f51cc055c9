# Under a sanitizer or an emulator, stack frames, threads and the address space are not the library's own.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize" OR CMAKE_CROSSCOMPILING_EMULATOR)
  return()
endif()

add_executable(muster_process_tests busy_cores_test.cpp host_test.cpp)
target_include_directories(muster_process_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(muster_process_tests PRIVATE muster_test_support OpenMP::OpenMP_CXX)
# Some fill the GPU, or count on having it to themselves.
muster_discover_tests(muster_process_tests PROPERTIES RUN_SERIAL ON)

add_library(muster_late_plugin MODULE late_plugin.cpp)
target_link_libraries(muster_late_plugin PRIVATE muster::muster)
add_executable(muster_late_loader late_loader.cpp)
target_link_libraries(muster_late_loader PRIVATE GTest::gtest OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
target_include_directories(muster_late_loader PRIVATE ..)
muster_set_warnings(muster_late_loader)
add_test(NAME process.a_child_may_load_the_library_after_the_fork
  COMMAND muster_late_loader $<TARGET_FILE:muster_late_plugin>)

if(MUSTER_CUDA)
  target_sources(muster_process_tests PRIVATE gpu_test.cpp neighbours_test.cpp start_test.cpp)
  add_library(muster_plugin OBJECT plugin.cu)
  target_link_libraries(muster_plugin PUBLIC muster::muster)
  set_target_properties(muster_plugin PROPERTIES POSITION_INDEPENDENT_CODE ON)
  foreach(plugin muster_plugin_a muster_plugin_b)
    add_library(${plugin} MODULE)
    target_link_libraries(${plugin} PRIVATE muster_plugin)
    add_dependencies(muster_process_tests ${plugin})
  endforeach()
  set_target_properties(muster_process_tests PROPERTIES BUILD_RPATH $ORIGIN)
endif()
