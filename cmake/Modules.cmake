# Compiles the sources of each folder as one translation unit, which parses Eigen and JSON once for them all.
function(navforge_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
    string(MAKE_C_IDENTIFIER ${folder} group)
    if(source MATCHES "_simd\\.cpp$")
      # Highway includes such a file once for each instruction set, so it must be a unit of its own.
      set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
    elseif(source MATCHES "\\.cpp$")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

set(NAVFORGE_COMMON_HEADERS <algorithm> <array> <cmath> <filesystem> <functional> <map> <memory> <optional> <span>
    <string> <vector> <Eigen/Geometry> <fmt/core.h>)

# navforge_precompile(<target> headers...): a target whose precompiled header others reuse.
function(navforge_precompile target)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${source})
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(${target} PRIVATE Eigen3::Eigen fmt::fmt)
  target_precompile_headers(${target} PRIVATE ${ARGN})
endfunction()

navforge_precompile(common_headers ${NAVFORGE_COMMON_HEADERS})
navforge_precompile(cold_headers ${NAVFORGE_COMMON_HEADERS} <nlohmann/json.hpp>)
target_compile_options(cold_headers PRIVATE -O1)

# A precompiled header suits only the options that it was made with.
function(navforge_use_common_headers target)
  get_target_property(options ${target} COMPILE_OPTIONS)
  if(CMAKE_BUILD_TYPE STREQUAL Release)
    target_link_libraries(${target} PRIVATE Eigen3::Eigen fmt::fmt)
    if(options MATCHES "(^|;)-O1")
      target_precompile_headers(${target} REUSE_FROM cold_headers)
    else()
      target_precompile_headers(${target} REUSE_FROM common_headers)
    endif()
  endif()
endfunction()

# For a module in which no time is spent, so that it compiles sooner.
function(navforge_optimise_less target)
  target_compile_options(${target} PRIVATE -O1)
endfunction()

# navforge_module(<name> [PUBLIC libs...] [PRIVATE libs...])
#
# Makes the library navforge_<name> from the sources below the current folder. Its headers are included as
# "navforge/<folder>/<file>", through a link that only targets depending on it can see. An include that
# goes against the layers therefore does not compile.
function(navforge_module name)
  cmake_parse_arguments(ARG "" "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.hpp)
  list(FILTER sources EXCLUDE REGEX "/no_cuda\\.cpp$")
  add_library(navforge_${name} STATIC ${sources})
  set_target_properties(navforge_${name} PROPERTIES LINKER_LANGUAGE CXX)
  navforge_group_by_folder(navforge_${name} ${sources})

  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  if(folder MATCHES "^nav/")
    set_property(GLOBAL APPEND PROPERTY NAVFORGE_NAV_TARGETS navforge_${name})
  endif()
  if(folder MATCHES "^(engine|nav|tools)/")
    # At the end of the module's CMakeLists.txt, when its options are known.
    cmake_language(EVAL CODE "cmake_language(DEFER CALL navforge_use_common_headers navforge_${name})")
  endif()
  set(root ${PROJECT_BINARY_DIR}/include/${name})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/navforge/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/navforge/${folder} SYMBOLIC)
  target_include_directories(navforge_${name} PUBLIC ${root})
  target_link_libraries(navforge_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/no_cuda.cpp)
    navforge_cuda_part(navforge_${name} ${root} ${ARG_PUBLIC})
  endif()
endfunction()

# Adds every folder below the current one that has a CMakeLists.txt.
function(navforge_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
