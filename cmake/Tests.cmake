# Every test has its folder below tests/ as its label. test_targets.txt tells test.sh what each label needs built.
set(NAVFORGE_TEST_TARGETS ${PROJECT_BINARY_DIR}/test_targets.txt)
file(WRITE ${NAVFORGE_TEST_TARGETS} "slow all\n")

# Python keeps its bytecode in the build folder. With none, each test would compile pytest and NumPy anew.
set(NAVFORGE_TEST_ENVIRONMENT PYTHONDONTWRITEBYTECODE= PYTHONPYCACHEPREFIX=${PROJECT_BINARY_DIR}/pycache)
set(NAVFORGE_PYTEST ${PROJECT_SOURCE_DIR}/.venv/bin/python -m pytest -q -rsf --capture=tee-sys)

# navforge_test_needs(targets...): what the current folder's tests need built.
function(navforge_test_needs)
  file(RELATIVE_PATH label ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR})
  list(JOIN ARGN " " targets)
  file(APPEND ${NAVFORGE_TEST_TARGETS} "${label} ${targets}\n")
endfunction()

# navforge_test(<name> libs...): the program test_<name> from the sources in the current folder.
function(navforge_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE navforge_test_support ${ARGN})
  target_precompile_headers(test_${name} REUSE_FROM test_headers)
  navforge_test_needs(test_${name})
  file(RELATIVE_PATH label ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR})
  gtest_discover_tests(test_${name} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600 LABELS ${label}
                       ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

# navforge_command_test(<name> [SLOW] [IN_BUILD_FOLDER] command... [ENVIRONMENT NAME=value...])
#
# Runs the command in the current source folder, with the built program's path in NAVFORGE_PROGRAM. Exit status 77
# means skipped. A slow test is left out unless ctest is given -C slow.
function(navforge_command_test name)
  cmake_parse_arguments(ARG "SLOW;IN_BUILD_FOLDER" "" "ENVIRONMENT" ${ARGN})
  file(RELATIVE_PATH labels ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR})
  set(timeout_s 600)
  set(configurations "")
  if(ARG_SLOW)
    list(APPEND labels slow)
    set(timeout_s 3600)
    set(configurations CONFIGURATIONS slow)
  else()
    navforge_test_needs(navforge)
  endif()
  set(folder ${CMAKE_CURRENT_SOURCE_DIR})
  if(ARG_IN_BUILD_FOLDER)
    set(folder ${CMAKE_CURRENT_BINARY_DIR})
  endif()
  add_test(NAME ${name} ${configurations} WORKING_DIRECTORY ${folder} COMMAND ${ARG_UNPARSED_ARGUMENTS})
  set(environment ${NAVFORGE_TEST_ENVIRONMENT} NAVFORGE_PROGRAM=$<TARGET_FILE:navforge> ${ARG_ENVIRONMENT})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" LABELS "${labels}" TIMEOUT ${timeout_s}
                       SKIP_RETURN_CODE 77)
endfunction()

# navforge_python_test(<name> [SLOW] arguments of pytest...): with the packages of tests/requirements.txt.
# `import navforge` finds the build's package.
function(navforge_python_test name)
  navforge_command_test(${name} ${NAVFORGE_PYTEST} ${ARGN} ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  if(NAVFORGE_PYTHON)
    navforge_test_needs(navforge_python)
  endif()
endfunction()
