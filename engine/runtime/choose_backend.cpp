#include "navforge/engine/runtime/choose_backend.hpp"

#include <atomic>
#include <future>
#include <map>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/base/text.hpp"
#include "navforge/kernels/noise/noise.hpp"
#include "navforge/kernels/search/searcher.hpp"
#include "navforge/kernels/synthesis/self_check.hpp"

namespace navforge::runtime {
namespace {

using kernels::Backend;
using kernels::BackendKind;

std::atomic<bool> has_given_up_on_gpu = false;

void keep_to_cpu(std::string_view why) {
  if (!has_given_up_on_gpu.exchange(true)) warn(fmt::format("using the CPU, as {}", why));
}

// Opening a context, loading the kernels and the trial take up to about a second.
double gpu_threshold_s() {
  const char* const text = std::getenv("NAVFORGE_GPU_THRESHOLD_S");
  if (text == nullptr || *text == '\0') return 1;
  if (const std::optional<double> seconds = parse_number(text); seconds && *seconds >= 0) return *seconds;
  throw InputError("NAVFORGE_GPU_THRESHOLD_S is \"{}\"; it must be a number of seconds", excerpt(text));
}

bool gives_the_cpus_results(Backend gpu, GpuWork work) {
  if (work == GpuWork::kNoise) return !kernels::first_wrong_noise(gpu);
  if (work == GpuWork::kSearch) return !kernels::first_wrong_power(gpu, 1);
  const auto cpu = kernels::make_synthesizer({});
  const auto tried = kernels::make_synthesizer(gpu);
  for (size_t i = 0; i < kernels::kFormatNames.size(); ++i) {
    if (kernels::difference_on_random_plan(*cpu, *tried, kernels::format_at(i), true, i)) return false;
  }
  return true;
}

std::optional<std::string> run_trial(int gpu, GpuWork work) {
  std::string fault = "its results differ from the CPU's";
  try {
    if (gives_the_cpus_results({.kind = BackendKind::kCuda, .first_gpu = gpu}, work)) return std::nullopt;
  } catch (const kernels::GpuError& error) {
    fault = error.what();
  }
  return fmt::format("GPU {} ({}) failed its trial: {}", gpu, kernels::gpu_status().gpus[gpu], fault);
}

// It has a thread of its own, so that the caller keeps its current device.
std::optional<std::string> trial_fault(int gpu, GpuWork work) {
  static std::mutex mutex;
  static std::map<std::pair<int, GpuWork>, std::optional<std::string>> faults;
  const std::scoped_lock lock(mutex);
  if (!faults.contains({gpu, work}))
    faults[{gpu, work}] = std::async(std::launch::async, run_trial, gpu, work).get();
  return faults[{gpu, work}];
}

Backend choose_gpus(std::string_view request, std::string_view option) {
  const kernels::GpuStatus& status = kernels::gpu_status();
  const auto count = static_cast<int>(status.gpus.size());
  if (count == 0) {
    throw InputError("{} {} needs a GPU, and there is none: {}. Use {} cpu", option, excerpt(request),
                     status.why_none, option);
  }
  if (request == "cuda" || request == "cuda:all")
    return {.kind = BackendKind::kCuda, .gpu_count = request == "cuda" ? 1 : count};
  std::string names = "cuda, cuda:all";
  for (int gpu = 0; gpu < count; ++gpu) {
    const Backend backend = {.kind = BackendKind::kCuda, .first_gpu = gpu};
    if (backend.name() == request) return backend;
    names += ", " + backend.name();
  }
  throw InputError("{} {} is not one of this machine's GPUs: {}", option, excerpt(request), names);
}

}  // namespace

Backend choose_backend(std::string_view request, std::string_view option) {
  if (request == "auto" || request == "cpu") return {.is_auto = request == "auto"};
  if (request == "cuda" || request.starts_with("cuda:")) return choose_gpus(request, option);
  if (request == "reference") return {BackendKind::kReference};
  std::string names = "auto, cpu, cuda, cuda:N, cuda:all, reference";
  for (size_t target = 0; target < kernels::simd_target_names().size(); ++target) {
    const Backend backend = {BackendKind::kSimd, target};
    if (backend.name() == request) return backend;
    names += ", " + backend.name();
  }
  throw InputError("{} {} is not one that runs here: {}", option, excerpt(request), names);
}

Backend backend_for(Backend chosen, GpuWork work, double cpu_s) {
  if (!chosen.is_auto || chosen.is_cuda() || has_given_up_on_gpu || cpu_s < gpu_threshold_s()) return chosen;
  const kernels::GpuStatus& status = kernels::gpu_status();
  if (status.is_fault) keep_to_cpu(status.why_none);
  if (status.gpus.empty()) return chosen;
  const std::optional<std::string> fault = trial_fault(0, work);
  if (!fault) return {.kind = BackendKind::kCuda, .is_auto = true};
  // A GPU that lacks only cuFFT still makes samples.
  static std::atomic<bool> has_warned_of_search = false;
  if (work != GpuWork::kSearch) {
    keep_to_cpu(*fault);
  } else if (!has_warned_of_search.exchange(true)) {
    warn("searching on the CPU, as " + *fault);
  }
  return chosen;
}

void require_trial(Backend backend, GpuWork work) {
  for (int i = 0; i < backend.gpu_count; ++i) {
    if (const std::optional<std::string> fault = trial_fault(backend.first_gpu + i, work))
      throw JobError("{}", *fault);
  }
}

void give_up_on_gpu(const kernels::GpuError& error) {
  keep_to_cpu(fmt::format("the GPU failed: {}", error.what()));
}

}  // namespace navforge::runtime
