#pragma once

#include <string_view>

#include "navforge/kernels/core/backend.hpp"
#include "navforge/kernels/core/gpu.hpp"

namespace navforge::runtime {

/// `request` is "auto", "cpu", "cuda", "cuda:all", or the name of an available backend. "auto" gives the CPU,
/// until `backend_for` finds otherwise. Only a request for CUDA starts it. Throws InputError for a backend
/// that cannot run here; `option` is what the user set.
kernels::Backend choose_backend(std::string_view request, std::string_view option = "--backend");

enum class GpuWork { kSynthesis, kNoise, kSearch };

/// Where to do work that would take the CPU about `cpu_s` on the clock. If the user left the choice to us,
/// that is the first GPU when the work outlasts a GPU's start, and the GPU passes its trial. Otherwise a GPU
/// that should have served gets a warning. A process tries each kind of work once.
kernels::Backend backend_for(kernels::Backend chosen, GpuWork work, double cpu_s);

/// For results that must stay on the backend's GPUs, so that the CPU cannot take over. Throws JobError.
void require_trial(kernels::Backend backend, GpuWork work);

/// Warns, once, that the CPU takes over. `backend_for` then keeps to the CPU.
void give_up_on_gpu(const kernels::GpuError& error);

}  // namespace navforge::runtime
