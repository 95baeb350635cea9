#include <unistd.h>

#include "navforge/engine/api/state.hpp"
#include "navforge/engine/core/base/cores.hpp"

namespace navforge::api {
namespace {

// Results stay on the GPU that makes them, so the device and the backend must agree.
kernels::Backend backend_of_device(const RunOptions& given, runtime::GpuWork work) {
  if (!given.device.starts_with("cuda"))
    throw navforge::InputError("device {} must be cpu, cuda, cuda:N or cuda:all", excerpt(given.device));
  const kernels::Backend device = runtime::choose_backend(given.device, "device");
  if (given.backend == "auto") runtime::require_trial(device, work);
  if (given.backend == "auto" || given.backend == "cuda") return device;
  const kernels::Backend backend = runtime::choose_backend(given.backend);
  if (backend.is_cuda() && (given.device == "cuda" || backend.name() == device.name())) return backend;
  throw navforge::InputError("backend {} cannot put its results on device {}", backend.name(), device.name());
}

}  // namespace

runtime::RunOptions engine_options(const RunOptions& given, const ScenarioState& state,
                                   runtime::GpuWork work) {
  checked("threads", given.threads, 0, 1024);
  const bool on_gpu = given.device != "cpu";
  runtime::RunOptions options = {
      .backend = on_gpu ? backend_of_device(given, work) : runtime::choose_backend(given.backend),
      .threads = given.threads > 0 ? given.threads : available_cores(),
      .from_ns = ns_from_seconds(checked("from_s", given.from_s, 0, kSecondsPerWeek)),
      .pace = given.realtime ? runtime::Pace::kRealTime : runtime::Pace::kBatch,
      .samples_on_gpu = on_gpu,
      .bank = state.bank};
  if (given.to_s) options.to_ns = ns_from_seconds(checked("to_s", *given.to_s, 0, kSecondsPerWeek));
  return options;
}

kernels::Memory allocate_result(size_t bytes, const runtime::RunOptions& options, std::string_view advice) {
  if (options.samples_on_gpu)
    return kernels::allocate(bytes, {kernels::Place::kGpu, options.backend.first_gpu});
  const auto memory_bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (bytes <= memory_bytes) return kernels::allocate(bytes);
  throw navforge::InputError("that is {}, and this machine has {} of memory; {}", byte_count_text(bytes),
                             byte_count_text(memory_bytes), advice);
}

}  // namespace navforge::api
