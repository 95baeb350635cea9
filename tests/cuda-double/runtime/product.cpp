// The real CUDA sources, unchanged.
#include "navforge/kernels/core/cuda_lane.cu"
#include "navforge/kernels/core/gpu.cu"
#include "navforge/kernels/noise/monte_carlo.cu"
#include "navforge/kernels/search/cuda_searcher.cu"
#include "navforge/kernels/synthesis/cuda/cuda_synthesizer.cu"
