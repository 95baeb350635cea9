navforge_module(kernels_core PUBLIC hwy::hwy Threads::Threads)
target_include_directories(navforge_kernels_core SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})

# Compile Highway's VNNI and plain C++ targets too. Its check for old compilers would replace the latter
# with a one-lane target; the same-bytes tests and `selftest` cover it instead.
target_compile_definitions(navforge_kernels_core PUBLIC HWY_WANT_AVX3_DL HWY_COMPILE_ALL_ATTAINABLE
                           HWY_BROKEN_EMU128=0 HWY_DISABLED_TARGETS=HWY_SSSE3)
