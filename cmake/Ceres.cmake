# Debian's Ceres links parts of SuiteSparse that are under the GPL. navforge asks it only for Eigen's solvers, so it
# takes the static library, and gives each function of SuiteSparse and LAPACK a body that is never reached.
find_library(CERES_ARCHIVE libceres.a REQUIRED DOC "From libceres-dev")
pkg_check_modules(glog REQUIRED IMPORTED_TARGET libglog)
execute_process(COMMAND ${CMAKE_NM} --undefined-only --format=just-symbols ${CERES_ARCHIVE}
                OUTPUT_VARIABLE unused ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" unused "${unused}")
list(FILTER unused INCLUDE REGEX "^(cholmod_|cs_d[il]_|METIS_|[ds][a-z]+_$)")
list(REMOVE_DUPLICATES unused)
foreach(function IN LISTS unused)
  string(APPEND bodies "extern \"C\" void ${function}() { std::abort(); }\n")
endforeach()
file(CONFIGURE OUTPUT unused_solvers.cpp CONTENT "#include <cstdlib>\n${bodies}")
unset(bodies)

add_library(ceres_unused_solvers STATIC ${PROJECT_BINARY_DIR}/unused_solvers.cpp)
set_target_properties(ceres_unused_solvers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_library(ceres_with_eigen STATIC IMPORTED)
set_target_properties(ceres_with_eigen PROPERTIES IMPORTED_LOCATION ${CERES_ARCHIVE}
                      INTERFACE_LINK_LIBRARIES "ceres_unused_solvers;PkgConfig::glog")
