# Only the .cu files see CUDA. The rest compile to the same objects with and without it, so turning it on or off
# rebuilds little.
add_library(navforge_cuda INTERFACE)

option(NAVFORGE_ALL_GPUS "Compile for every supported GPU, as a package needs, not only for this machine's" ON)

# Every choice has PTX, which the driver compiles at first use for a GPU that has no machine code here.
function(choose_cuda_architectures result)
  if(NAVFORGE_ALL_GPUS)
    # Code for 8.0 also runs on 8.6 and 8.9, but not on Jetson Orin's 8.7. Jetson Thor is 11.0.
    set(all 75-real 80-real 87-real)
    if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13)
      list(APPEND all 90-real 100-real 110-real 120)
    elseif(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
      list(APPEND all 90-real 100-real 120)
    else()
      list(APPEND all 90)
    endif()
    set(${result} ${all} PARENT_SCOPE)
    return()
  endif()
  execute_process(COMMAND nvidia-smi --id=0 --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capability ERROR_QUIET)
  execute_process(COMMAND ${NAVFORGE_NVCC} --list-gpu-code OUTPUT_VARIABLE known)
  string(REGEX REPLACE "[^0-9]" "" capability "${capability}")
  if(capability GREATER 75 AND known MATCHES "sm_${capability}\n")
    set(${result} 75-virtual ${capability}-real PARENT_SCOPE)
  else()
    set(${result} 75 PARENT_SCOPE)
  endif()
endfunction()

set(NAVFORGE_HAS_CUDA OFF)
if(NAVFORGE_CUDA)
  find_program(NAVFORGE_NVCC nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(NAVFORGE_NVCC)
    find_package(CUDAToolkit 12 QUIET)  # C++20 needs nvcc 12
  endif()
  if(CUDAToolkit_FOUND)
    set(CMAKE_CUDA_COMPILER ${NAVFORGE_NVCC} CACHE FILEPATH "")
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
      choose_cuda_architectures(CMAKE_CUDA_ARCHITECTURES)
    endif()
    enable_language(CUDA)
    # CMake 3.25 does not know nvcc's flag for C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA_STANDARD 20)
    set(NAVFORGE_CUDA_OPTIONS --expt-relaxed-constexpr -lineinfo --fmad=false
        -Xcompiler=-ffp-contract=off,-Wall,-Wextra,-Wno-missing-field-initializers
        $<$<BOOL:${NAVFORGE_WERROR}>:--Werror=all-warnings>)
    add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${NAVFORGE_CUDA_OPTIONS}>")
    target_link_libraries(navforge_cuda INTERFACE CUDA::cudart_static)
    set(NAVFORGE_HAS_CUDA ON)
  endif()
endif()
message(STATUS "navforge CUDA backend: ${NAVFORGE_HAS_CUDA}")

# navforge_cuda_part(<module> <include folder> libs...)
#
# The module's .cu files, or the no_cuda.cpp that stands in for them, as a library of their own. A program with the
# property NAVFORGE_ON_DOUBLE leaves it out, and links the test double instead.
function(navforge_cuda_part module include_folder)
  set(sources no_cuda.cpp)
  if(NAVFORGE_HAS_CUDA)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cu)
  endif()
  add_library(${module}_cuda STATIC ${sources})
  set_target_properties(${module}_cuda PROPERTIES LINKER_LANGUAGE CXX UNITY_BUILD OFF)
  target_include_directories(${module}_cuda PRIVATE ${include_folder})
  target_link_libraries(${module}_cuda PRIVATE navforge_cuda ${ARGN})
  target_link_libraries(${module} INTERFACE $<$<NOT:$<BOOL:$<TARGET_PROPERTY:NAVFORGE_ON_DOUBLE>>>:${module}_cuda>)
endfunction()
