enable_language(C)
find_package(CycloneDDS 0.10 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_program(NAVFORGE_IDLC idlc REQUIRED)

# -t leaves out the XTypes descriptions, which ROS 2's middlewares neither send nor need.
add_custom_command(OUTPUT ros_messages.c ros_messages.h DEPENDS ros_messages.idl
                   COMMAND ${NAVFORGE_IDLC} -t -Wno-implicit-extensibility ${CMAKE_CURRENT_SOURCE_DIR}/ros_messages.idl)
add_library(navforge_ros_messages STATIC ros_messages.c ros_messages.h)
set_target_properties(navforge_ros_messages PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
target_include_directories(navforge_ros_messages SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(navforge_ros_messages PUBLIC CycloneDDS::ddsc)

add_library(navforge_ros_cyclone_repairs STATIC cyclone_repairs.c)
set_target_properties(navforge_ros_cyclone_repairs PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
target_link_libraries(navforge_ros_cyclone_repairs PRIVATE CycloneDDS::ddsc)

navforge_module(ros_wire PUBLIC navforge_ros_messages navforge_measurements PRIVATE navforge_ros_cyclone_repairs OpenSSL::Crypto)
navforge_embed(navforge_ros_wire ros_idl_files ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/ros_messages.idl)
