navforge_test(driving navforge_stack navforge_sim)

option(NAVFORGE_OMPL "Build compare_ompl, which needs libompl-dev" OFF)
if(NAVFORGE_OMPL)
  # Debian's omplConfig.cmake names Boost libraries that the package does not bring.
  find_path(OMPL_HEADERS ompl/config.h PATH_SUFFIXES ompl-1.5 ompl-1.6 REQUIRED)
  find_library(OMPL_LIBRARY ompl REQUIRED)
  add_executable(compare_ompl ompl/compare_ompl.cpp)
  target_include_directories(compare_ompl SYSTEM PRIVATE ${OMPL_HEADERS})
  target_link_libraries(compare_ompl PRIVATE navforge_planning navforge_io ${OMPL_LIBRARY})
  target_compile_options(compare_ompl PRIVATE -O2)
endif()
