find_package(Boost CONFIG REQUIRED COMPONENTS context)

# The product's .cu files, compiled as C++ against the double. A program that links this sets NAVFORGE_ON_DOUBLE.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(cuda_double OBJECT ${sources})
set_target_properties(cuda_double PROPERTIES UNITY_BUILD OFF)
target_include_directories(cuda_double PUBLIC include)
target_link_libraries(cuda_double PUBLIC navforge_kernels Boost::context fmt::fmt)
target_compile_options(cuda_double PRIVATE -O2)

# With kernel-address, GCC calls a function of ours before each load and store. No sanitizer's library does that
# work, so the programs need not be built with it.
set(checks -fsanitize=alignment,bounds,shift,signed-integer-overflow -fno-sanitize-recover=all)
if(NOT CMAKE_BUILD_TYPE STREQUAL Sanitized)
  set(CUDA_DOUBLE_CHECKS ${checks} -fsanitize=kernel-address --param=asan-instrumentation-with-call-threshold=0
      -fsanitize-recover=kernel-address)
  target_link_libraries(cuda_double PUBLIC ubsan)
endif()
set(CUDA_DOUBLE_CHECKS ${CUDA_DOUBLE_CHECKS} PARENT_SCOPE)
set_source_files_properties(product.cpp PROPERTIES COMPILE_OPTIONS "${CUDA_DOUBLE_CHECKS}")
