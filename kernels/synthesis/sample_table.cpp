#include "navforge/kernels/synthesis/sample_table.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <new>

namespace navforge::kernels {

void SampleTable::allocate(size_t count, bool read_at_random) {
  constexpr size_t kHugePageBytes = size_t{2} << 20;
  const size_t wanted_bytes = count * sizeof(int16_t);
  const size_t unit = read_at_random && wanted_bytes > kHugePageBytes / 2 ? kHugePageBytes : 64;
  const size_t bytes = (wanted_bytes + unit - 1) / unit * unit;
  memory_ = {::operator new(bytes, std::align_val_t{unit}),
             [unit](void* memory) { ::operator delete(memory, std::align_val_t{unit}); }};
  if (unit == kHugePageBytes) madvise(memory_.get(), bytes, MADV_HUGEPAGE);  // only a hint
  samples_ = {static_cast<int16_t*>(memory_.get()), count};
  std::ranges::fill(samples_, 0);
  view_.samples = samples_.data();
}

const int16_t* SampleTable::samples_on_gpu(int gpu, const Uploader& upload) const {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<std::byte[]>& copy = copy_by_gpu_[gpu];
  if (!copy) copy = upload(std::as_bytes(samples_));
  return reinterpret_cast<const int16_t*>(copy.get());
}

// Dither leaves a delay error of 0.41 rows RMS, and the waveform's slope turns that into noise.
uint32_t SampleTable::wanted_rows_log2(const ChipPulse& pulse, double samples_per_chip) {
  uint32_t rows_log2 = 0;
  while (samples_per_chip * (1 << rows_log2) < 52 * pulse.rms_slope()) ++rows_log2;
  return rows_log2;
}

void SampleTable::resample(std::span<const float> points, double first_point, double point_step, float gain,
                           std::span<int16_t> out) {
  int64_t position_q32 = std::llrint(first_point * 0x1p32);
  const int64_t step_q32 = std::llrint(point_step * 0x1p32);
  for (int16_t& value : out) {
    const float* pair = &points[position_q32 >> 32];
    const float fraction = static_cast<float>(position_q32 & 0xFFFFFFFF) * 0x1p-32F;
    value = static_cast<int16_t>(std::lrint(gain * (pair[0] + fraction * (pair[1] - pair[0]))));
    position_q32 += step_q32;
  }
}

}  // namespace navforge::kernels
