# The package as the tests import it: links to the sources, beside the extension if that is built.
function(navforge_link_python_sources package)
  set(sources ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/navforge)
  file(MAKE_DIRECTORY ${package})
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${sources} ${sources}/*.py)
  foreach(name IN LISTS modules ITEMS campaign)
    file(CREATE_LINK ${sources}/${name} ${package}/${name} SYMBOLIC)
  endforeach()
endfunction()

set(package ${PROJECT_BINARY_DIR}/python/navforge)
navforge_link_python_sources(${package})
configure_file(navforge-campaign.in ${PROJECT_BINARY_DIR}/navforge-campaign @ONLY)
if(NOT NAVFORGE_PYTHON)
  return()
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(navforge_python NB_SUPPRESS_WARNINGS binding.cpp)
target_link_libraries(navforge_python PRIVATE navforge_api)
target_link_options(navforge_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(navforge_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
# nanobind's own sources are not ours to warn of or to lint.
target_compile_options(nanobind-static PRIVATE -w -O1)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

install(TARGETS navforge_python DESTINATION navforge COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${PROJECT_SOURCE_DIR}/docs/licences.md DESTINATION navforge COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS navforge DESTINATION navforge/bin COMPONENT python EXCLUDE_FROM_ALL)
