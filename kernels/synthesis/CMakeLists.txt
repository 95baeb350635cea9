navforge_module(kernels_synthesis PUBLIC navforge_kernels_core)
# Tables and patterns are made by plain loops, which GCC 12 vectorises only at this level.
target_compile_options(navforge_kernels_synthesis PRIVATE -O3)
