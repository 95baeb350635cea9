// Devices, contexts, faults on demand and counts.
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "machine.hpp"

namespace cuda_double {
namespace {

constexpr int kDevices = 2;
thread_local int current_device = 0;

void write_counts() {
  const char* const path = std::getenv("CUDA_DOUBLE_COUNTS");
  if (path == nullptr) return;
  const std::scoped_lock lock(machine().mutex);
  std::string line = "{\"end\": 1";
  for (const auto& [name, value] : machine().counts) line += fmt::format(", \"{}\": {}", name, value);
  std::ofstream(path, std::ios::app) << line + "}\n";
}

cudaError_t start_driver() {
  static const pid_t starter = getpid();
  if (fault("no_driver") || fault("old_driver")) return cudaErrorInsufficientDriver;
  if (getpid() != starter) return cudaErrorInitializationError;
  return machine().devices.empty() ? cudaErrorNoDevice : cudaSuccess;
}

cudaError_t in_driver(const char* name, const std::function<cudaError_t()>& work) {
  const std::scoped_lock lock(machine().mutex);
  count("calls");
  count(name);
  const cudaError_t status = start_driver();
  return status != cudaSuccess ? status : work();
}

bool is_device(int device) { return device >= 0 && device < std::ssize(machine().devices); }

cudaError_t open_context(int device) {
  const auto [context, is_new] = machine().contexts.try_emplace(device, cudaSuccess);
  if (is_new) count(fmt::format("contexts_on_{}", machine().devices[device]));
  return context->second;
}

}  // namespace

// It is never destroyed, as the product may free memory in its own static destructors.
Machine& machine() {
  static Machine& one = *[] {
    auto* const made = new Machine;
    const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");
    std::istringstream list(visible != nullptr ? visible : "0,1");
    for (int device = 0; list >> device && device >= 0 && device < kDevices; list.ignore())
      made->devices.push_back(device);
    std::atexit(write_counts);
    return made;
  }();
  return one;
}

std::optional<int64_t> fault(std::string_view name) {
  const char* const text = std::getenv("CUDA_DOUBLE_FAULT");
  const std::string_view set = text != nullptr ? text : "";
  if (set.substr(0, set.find('=')) != name) return std::nullopt;
  return set.size() > name.size() ? std::atoll(text + name.size() + 1) : 1;
}

int64_t count(const std::string& name, int64_t more) {
  int64_t& value = machine().counts[name];
  int64_t& most = machine().counts["most_" + name];
  value += more;
  most = std::max(most, value);
  return value;
}

void abort_with(const std::string& message) {
  fmt::print(stderr, "cuda double: {}\n", message);
  std::abort();
}

cudaError_t in_context(const char* name, const std::function<cudaError_t(int)>& work) {
  return in_driver(name, [&] {
    const cudaError_t sticky = open_context(current_device);
    return sticky != cudaSuccess ? sticky : work(current_device);
  });
}

}  // namespace cuda_double

using namespace cuda_double;

const char* cudaGetErrorString(cudaError_t status) {
  switch (status) {
    case cudaErrorMemoryAllocation:
      return "out of memory";
    case cudaErrorInitializationError:
      return "initialization error";
    case cudaErrorInvalidConfiguration:
      return "invalid configuration argument";
    case cudaErrorNoKernelImageForDevice:
      return "no kernel image is available for execution on the device";
    case cudaErrorInvalidResourceHandle:
      return "invalid resource handle";
    case cudaErrorIllegalAddress:
      return "an illegal memory access was encountered";
    default:
      return "invalid argument";
  }
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = fault("no_driver") ? 0 : fault("old_driver") ? 12040 : CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  return in_driver("cudaGetDeviceCount", [&] {
    *count = static_cast<int>(machine().devices.size());
    return cudaSuccess;
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return in_driver("cudaGetDeviceProperties", [&] {
    *properties = {"Test double", 9, 0};
    return is_device(device) ? cudaSuccess : cudaErrorInvalidDevice;
  });
}

cudaError_t cudaSetDevice(int device) {
  return in_driver("cudaSetDevice", [&] {
    if (!is_device(device)) return cudaErrorInvalidDevice;
    current_device = device;
    return open_context(device);
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return in_context("cudaPointerGetAttributes", [&](int) {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    const Allocation* const near = allocation_near(address);
    *attributes = {cudaMemoryTypeUnregistered, -2};
    if (near != nullptr && !near->is_freed && near->holds(address, 1))
      *attributes = {near->device == Allocation::kPinned ? cudaMemoryTypeHost : cudaMemoryTypeDevice,
                     near->device};
    return cudaSuccess;
  });
}
