option(MUSTER_SHARED "Build shared libraries, with the CUDA runtime inside, rather than static ones" ON)
if(MUSTER_SHARED)
  set(muster_linkage SHARED)
else()
  set(muster_linkage STATIC)
endif()

# What the libraries have in common. `name` is the target's in the package.
function(muster_set_library_options target name)
  set(exports ${PROJECT_SOURCE_DIR}/src/exports.map)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
  # Threads of OpenMP and of CUDA outlive a call, so dlclose must leave the code where it is.
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    INSTALL_RPATH $ORIGIN
    DEFINE_SYMBOL ""
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    CUDA_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    LINK_DEPENDS ${exports})
  muster_set_warnings(${target})
endfunction()
