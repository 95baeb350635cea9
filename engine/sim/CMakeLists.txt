navforge_module(sim PUBLIC navforge_config navforge_streams navforge_kernels PRIVATE pugixml::pugixml yaml-cpp embree)
