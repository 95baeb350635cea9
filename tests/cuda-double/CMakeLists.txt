add_subdirectory(runtime)

navforge_test(cuda_double cuda_double navforge_api navforge_runtime)
target_include_directories(test_cuda_double PRIVATE runtime)
set_source_files_properties(planted_faults_test.cpp PROPERTIES COMPILE_OPTIONS "${CUDA_DOUBLE_CHECKS}"
                            SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)

# The program and the Python module, linked again with the double.
add_executable(navforge_on_double $<TARGET_OBJECTS:navforge>)
target_link_libraries(navforge_on_double PRIVATE cuda_double $<TARGET_PROPERTY:navforge,LINK_LIBRARIES>)
set_target_properties(navforge_on_double PROPERTIES OUTPUT_NAME navforge)
set_target_properties(navforge_on_double test_cuda_double PROPERTIES NAVFORGE_ON_DOUBLE ON)
navforge_test_needs(navforge_on_double)
set(environment NAVFORGE_ON_DOUBLE=$<TARGET_FILE:navforge_on_double> PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR}/python)
foreach(name commands faults gpu_check)
  navforge_command_test(cuda-double.${name} ${NAVFORGE_PYTEST} test_${name}.py ENVIRONMENT ${environment})
endforeach()

navforge_link_python_sources(${CMAKE_CURRENT_BINARY_DIR}/python/navforge)
if(NAVFORGE_PYTHON)
  add_library(python_on_double MODULE $<TARGET_OBJECTS:navforge_python>)
  target_link_libraries(python_on_double PRIVATE cuda_double nanobind-static navforge_api)
  set_target_properties(python_on_double PROPERTIES PREFIX "" OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY python/navforge
                        NAVFORGE_ON_DOUBLE ON)
  navforge_test_needs(python_on_double)
  navforge_command_test(cuda-double.python ${NAVFORGE_PYTEST} test_python.py ENVIRONMENT ${environment})
endif()
