if(NAVFORGE_ROS)
  find_package(SQLite3 3.31 REQUIRED)
  pkg_check_modules(mcap_codecs REQUIRED IMPORTED_TARGET libzstd liblz4)
  navforge_module(ros_bag PUBLIC navforge_measurements
                  PRIVATE navforge_ros_wire SQLite::SQLite3 yaml-cpp ZLIB::ZLIB PkgConfig::mcap_codecs)
  target_compile_definitions(navforge_ros_bag PRIVATE NAVFORGE_HAS_ROS)
else()
  # What is left recognises bags, and says why it cannot handle them.
  navforge_module(ros_bag PUBLIC navforge_measurements)
  file(GLOB unused *.cpp)
  list(FILTER unused EXCLUDE REGEX "/bag\\.cpp$")
  set_source_files_properties(${unused} PROPERTIES HEADER_FILE_ONLY ON)
endif()
# The work is done in SQLite, Cyclone DDS and nav/.
navforge_optimise_less(navforge_ros_bag)
