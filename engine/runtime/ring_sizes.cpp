#include "navforge/engine/runtime/ring_sizes.hpp"

#include "navforge/engine/runtime/gpu_queue.hpp"

namespace navforge::runtime {
namespace {

// A GPU needs large batches; on the CPU a block should still be in the cache when it is read.
int64_t block_segments(const sim::Channel& channel, size_t channel_count, const RunOptions& options) {
  if (options.block_segments > 0) return options.block_segments;
  if (is_live(options)) return 1;
  if (!options.backend.is_cuda()) return 4;
  const size_t batch_bytes = size_t{channel_count > 2 ? 8U : 16U} << 20;
  return std::min<int64_t>(256, batch_bytes / channel.format.bytes(kernels::kSegmentSamples));
}

}  // namespace

bool is_live(const RunOptions& options) {
  return options.pace == Pace::kRealTime || options.horizon != nullptr;
}

// Enough slots for every worker and lane to fill one block while another waits to be read.
RingSize ring_size(const sim::Channel& channel, size_t rows, size_t channel_count,
                   const RunOptions& options) {
  const kernels::Backend backend = options.backend;
  const size_t budget_bytes =
      size_t{!backend.is_cuda() ? 96U : (options.samples_on_gpu ? 1024U : 512U) * backend.gpu_count} << 20;
  const size_t busy =
      backend.is_cuda() ? options.threads + GpuQueue::kLanes * backend.gpu_count : 2 * options.threads;
  const size_t wanted = (busy * rows + 2 * (channel_count - rows)) / channel_count + 2;
  const int64_t samples = kernels::kSegmentSamples * block_segments(channel, channel_count, options);
  return {samples, std::max<size_t>(
                       2, std::min(wanted, budget_bytes / channel_count / channel.format.bytes(samples)))};
}

// Live blocks are short, so that each comes promptly. Short blocks get more slots, so that a reader that
// stalls for a moment does not hold the others up.
RingSize ring_size(const streams::RecordSource& source, const RunOptions& options) {
  constexpr size_t kLeastSlots = 4;
  const size_t record_bytes = std::max<size_t>(1, source.record_bytes());
  const auto fit = static_cast<int64_t>(kSensorRingBytes / kLeastSlots / record_bytes);
  const auto wanted = static_cast<int64_t>(source.clock().rate_hz() * (is_live(options) ? 0.01 : 10));
  const int64_t records = std::max<int64_t>(1, std::min(fit, wanted));
  return {records, std::clamp<size_t>(kSensorRingBytes / (records * record_bytes), kLeastSlots, 128)};
}

}  // namespace navforge::runtime
