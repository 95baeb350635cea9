#include "navforge/kernels/core/cuda_lane.hpp"

#include <array>
#include <atomic>

namespace navforge::kernels {
namespace {

// Without cudaEventBlockingSync, a thread that waits spins.
cudaEvent_t new_event() {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, cudaEventBlockingSync | cudaEventDisableTiming),
             "cudaEventCreateWithFlags");
  return event;
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  return stream;
}

// After a sticky error these calls fail too, and nothing can be done about it.
void delete_event(cudaEvent_t event) { cudaEventDestroy(event); }

void delete_stream(cudaStream_t stream) {
  cudaStreamSynchronize(stream);
  cudaStreamDestroy(stream);
}

}  // namespace

void CudaBuffer::grow(size_t bytes) {
  capacity_ = 0;
  memory_.reset();
  const size_t wanted = bytes + bytes / 8;
  memory_ =
      place_.kind == Place::kGpu ? allocate_scratch(wanted, place_.gpu) : allocate_pinned(wanted, place_.gpu);
  capacity_ = wanted;
}

void Upload::restart(std::initializer_list<size_t> sizes) {
  size_t bytes = 0;
  for (const size_t size : sizes) bytes += padded(size);
  host_.reserve(bytes);
  device_.reserve(bytes);
  used_ = 0;
}

CudaLane::CudaLane(int gpu)
    : gpu_(gpu),
      bounce_({Place::kPinned, gpu}),
      done_(new_event(), delete_event),
      stream_(new_stream(), delete_stream) {}

void CudaLane::copy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  if (bytes > 0) check_cuda(cudaMemcpyAsync(to, from, bytes, kind, stream()), "cudaMemcpyAsync");
}

void CudaLane::send(const Upload& upload) {
  copy(upload.device_.data(), upload.host_.data(), upload.used_, cudaMemcpyHostToDevice);
}

void CudaLane::wait() {
  check_cuda(cudaEventRecord(done_.get(), stream()), "cudaEventRecord");
  check_cuda(cudaEventSynchronize(done_.get()), "cudaEventSynchronize");
}

// We cannot know which streams the user has used, so we wait for all. One wait serves all the memory that had
// come back before it began.
void CudaLane::reclaim(const Destination& to) const {
  static std::array<std::atomic<LentUntil>, kMostGpus> drained_at;
  if (to.place.kind != Place::kGpu || to.lent_until == LentUntil() || to.lent_until < drained_at[gpu_].load())
    return;
  const LentUntil now = LentUntil::clock::now();
  check_cuda(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  drained_at[gpu_] = now;
}

void CudaLane::deliver(const std::byte* output, const Destination& to) {
  const bool bounces = to.place.kind == Place::kPageable;
  std::byte* const landing = bounces ? bounce_.reserve(to.count) : to.bytes;
  copy(landing, output + to.skipped, to.count,
       to.place.kind == Place::kGpu ? cudaMemcpyDeviceToDevice : cudaMemcpyDeviceToHost);
  wait();
  if (bounces && to.count > 0) std::memcpy(to.bytes, landing, to.count);
}

}  // namespace navforge::kernels
