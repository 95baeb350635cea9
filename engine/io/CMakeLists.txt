navforge_module(io PUBLIC navforge_gnss navforge_kernels_synthesis nlohmann_json::nlohmann_json
                PRIVATE pugixml::pugixml yaml-cpp PkgConfig::stb ZLIB::ZLIB EXPAT::EXPAT PkgConfig::tinyobjloader)
target_compile_definitions(navforge_io PRIVATE TINYOBJLOADER_USE_DOUBLE)
target_include_directories(navforge_io SYSTEM PRIVATE ${OSMIUM_INCLUDE_DIR})
set_source_files_properties(map/osm_features.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
