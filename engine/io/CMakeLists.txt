navforge_module(io PUBLIC navforge_gnss navforge_kernels_synthesis nlohmann_json::nlohmann_json
                PRIVATE pugixml::pugixml yaml-cpp PkgConfig::stb)
