# What `cmake --install` and CPack give. The wheel's files are a component apart, in tools/python.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/navforge)
set(data_folder ${CMAKE_INSTALL_DATADIR}/navforge)

install(TARGETS navforge)
install(TARGETS navforge_library EXPORT navforge LIBRARY FILE_SET HEADERS)
# The library's own dependencies are all private, so the exported target is the whole configuration.
install(EXPORT navforge NAMESPACE navforge:: FILE navforge-config.cmake DESTINATION ${cmake_folder})
write_basic_package_version_file(navforge-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/navforge-config-version.cmake DESTINATION ${cmake_folder})

install(DIRECTORY examples DESTINATION ${data_folder} PATTERN __pycache__ EXCLUDE)
install(FILES docs/scenario.schema.json DESTINATION ${data_folder})
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME navforge-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "navforge" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Simulates what a ground vehicle senses")
set(CPACK_PACKAGE_DESCRIPTION "GNSS IF samples, IMU, GPS, odometry, lidar and camera from one JSON scenario,
with a software receiver, a GNSS/INS filter and a navigation stack.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
