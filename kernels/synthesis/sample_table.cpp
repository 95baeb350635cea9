#include "navforge/kernels/synthesis/sample_table.hpp"

#include <cmath>

#include "navforge/kernels/synthesis/arithmetic.hpp"
#include "navforge/kernels/synthesis/table_memory.hpp"

namespace navforge::kernels {

std::span<std::byte> SampleTable::allocate(size_t bytes) {
  memory_ = allocate_table(bytes);
  bytes_ = {memory_.get(), bytes};
  view_.samples = bytes_.data();
  return bytes_;
}

const void* SampleTable::samples_on_gpu(int gpu, const Uploader& upload) const {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<std::byte[]>& copy = copy_by_gpu_[gpu];
  if (!copy) copy = upload(bytes_);
  return copy.get();
}

float SampleTable::scale_bytes(double peak, double rms) {
  const double gain = (INT8_MAX - 0.01) / peak;
  levels_ = {INT8_MAX / (gain * rms), (1 << kWaveformBits) / (kByteUnit * gain * rms)};
  return static_cast<float>(gain);
}

// Where a chip is a whole number of samples, plain rounding would bend every edge alike, and so bias the
// code's phase. The dither is white.
void SampleTable::put_bytes(std::span<const float> levels, float gain, uint32_t first) {
  std::byte* const out = bytes_.data() + first;
  for (uint32_t i = 0, count = levels.size(); i < count; ++i) {
    const uint32_t mixed = (first + i) * 0x9E3779B9U;
    const auto dither = static_cast<int32_t>(((mixed ^ mixed >> 15) * 0x85EBCA6BU) >> 20);
    out[i] = static_cast<std::byte>((static_cast<int32_t>(0x1p12F * gain * levels[i]) + dither) >> 12);
  }
}

void SampleTable::resample(std::span<const float> points, double first_point, double point_step,
                           std::span<float> out) {
  int64_t position_q32 = std::llrint(first_point * 0x1p32);
  const int64_t step_q32 = std::llrint(point_step * 0x1p32);
  for (float& value : out) {
    const float* pair = &points[position_q32 >> 32];
    const float fraction = static_cast<float>(position_q32 & 0xFFFFFFFF) * 0x1p-32F;
    value = pair[0] + fraction * (pair[1] - pair[0]);
    position_q32 += step_q32;
  }
}

// Dither leaves a delay error of 0.41 rows RMS, and the waveform's slope turns that into noise.
uint32_t SampleTable::wanted_rows_log2(const ChipAlphabet& alphabet, double samples_per_chip,
                                       double margin_db) {
  double slope = 0;
  for (const ChipAlphabet::Part& part : alphabet.parts()) slope = std::max(slope, part.pulse->rms_slope());
  const double least_per_chip = 0.413 * std::pow(10, margin_db / 20) * slope;
  uint32_t rows_log2 = 0;
  while (samples_per_chip * (1 << rows_log2) < least_per_chip) ++rows_log2;
  return rows_log2;
}

}  // namespace navforge::kernels
