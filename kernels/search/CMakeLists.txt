navforge_module(kernels_search PUBLIC navforge_kernels_core PRIVATE Eigen3::Eigen)
# The values are finite, so a complex product need not be checked for infinities.
target_compile_options(navforge_kernels_search PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O3 -fcx-limited-range>)

# cuFFT is opened when first needed, and is looked for beside the toolkit too.
if(NAVFORGE_HAS_CUDA)
  target_link_libraries(navforge_kernels_search PRIVATE ${CMAKE_DL_LIBS})
  target_link_options(navforge_kernels_search INTERFACE "LINKER:-rpath,${CUDAToolkit_LIBRARY_DIR}")
endif()
