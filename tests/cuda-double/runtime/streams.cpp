// Streams and events. Work stays pending until something waits for it, so a missing wait reads stale bytes.
#include <thread>

#include "machine.hpp"

namespace cuda_double {
namespace {

cudaError_t run_until(CUstream_st& stream, uint64_t position) {
  cudaError_t& sticky = machine().contexts.at(stream.device);
  if (stream.done >= position) return sticky;
  set_device_memory_mapped(true);
  for (; stream.done < position; ++stream.done) {
    if (sticky == cudaSuccess) stream.pending.front()();
    stream.pending.pop_front();
  }
  set_device_memory_mapped(false);
  count("busy_streams", stream.pending.empty() ? -1 : 0);
  return sticky;
}

cudaError_t run_all(CUstream_st& stream) { return run_until(stream, stream.done + stream.pending.size()); }

// The limits of every compute capability from 7.5 on.
bool is_within_limits(const cudaLaunchConfig_t& config) {
  const auto within = [](dim3 size, dim3 most) {
    return size.x >= 1 && size.y >= 1 && size.z >= 1 && size.x <= most.x && size.y <= most.y &&
           size.z <= most.z;
  };
  const dim3 block = config.blockDim;
  return within(config.gridDim, {INT32_MAX, 65535, 65535}) && within(block, {1024, 1024, 64}) &&
         block.x * block.y * block.z <= 1024;
}

}  // namespace

cudaError_t enqueue(const char* name, cudaStream_t stream, std::function<void()> work) {
  if (stream == nullptr) abort_with("the default stream would wait for the user's own work");
  return in_context(name, [&](int device) {
    if (stream->device != device) return cudaErrorInvalidResourceHandle;
    count("busy_streams", stream->pending.empty() ? 1 : 0);
    stream->pending.push_back(std::move(work));
    return cudaSuccess;
  });
}

cudaError_t launch(const cudaLaunchConfig_t& config, BoundKernel kernel) {
  if (!is_within_limits(config)) return cudaErrorInvalidConfiguration;
  if (fault("no_image")) return cudaErrorNoKernelImageForDevice;
  return enqueue("cudaLaunchKernelEx", config.stream, [config, kernel = std::move(kernel)] {
    count(fmt::format("kernels_on_{}", machine().devices[config.stream->device]));
    if (count("kernels") == fault("sticky")) {
      machine().contexts[config.stream->device] = cudaErrorIllegalAddress;
    } else {
      run_grid(config, kernel);
    }
  });
}

}  // namespace cuda_double

using namespace cuda_double;

cudaError_t cudaDeviceSynchronize() {
  return in_context("cudaDeviceSynchronize", [](int device) {
    for (CUstream_st& stream : machine().streams) {
      if (stream.device == device) run_all(stream);
    }
    return machine().contexts[device];
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return in_context("cudaStreamCreateWithFlags", [&](int device) {
    *stream = &machine().streams.emplace_back(CUstream_st{device});
    return cudaSuccess;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return in_context("cudaStreamSynchronize", [&](int) { return run_all(*stream); });
}

// Its work goes on, and so the stream stays in the list.
cudaError_t cudaStreamDestroy(cudaStream_t /*stream*/) {
  return in_context("cudaStreamDestroy", [](int) { return cudaSuccess; });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return in_context("cudaEventCreateWithFlags", [&](int device) {
    *event = new CUevent_st{device, (flags & cudaEventBlockingSync) != 0};
    return cudaSuccess;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return in_context("cudaEventRecord", [&](int) {
    if (event->device != stream->device) return cudaErrorInvalidResourceHandle;
    event->stream = stream;
    event->position = stream->done + stream->pending.size();
    return cudaSuccess;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  if (!event->is_blocking) abort_with("a thread would spin while it waits for an event");
  // A device takes its time, in which other threads submit their work.
  std::this_thread::sleep_for(std::chrono::microseconds(200));
  return in_context("cudaEventSynchronize", [&](int) {
    return event->stream == nullptr ? cudaSuccess : run_until(*event->stream, event->position);
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return in_context("cudaEventDestroy", [](int) { return cudaSuccess; });
}
