#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>

#include "navforge/kernels/synthesis/chip_pulse.hpp"
#include "navforge/kernels/synthesis/emitter.hpp"

namespace navforge::kernels {

/// Filtered chips at the sample rate, in rows of finer and finer delay, for the host and for a GPU.
class SampleTable {
 public:
  SampleTable(const SampleTable&) = delete;
  SampleTable& operator=(const SampleTable&) = delete;

  const TableView& view() const { return view_; }
  /// The table on the GPU, uploaded on first use. Defined only in builds with CUDA.
  const int16_t* device_samples() const;

 protected:
  SampleTable() = default;
  ~SampleTable() = default;

  /// Sets `samples_` to zeros. A table that is read at random asks for huge pages, to stay in the TLB.
  void allocate(size_t count, bool read_at_random);
  /// Rows this close, with dither, leave an error 42 dB below the signal.
  static uint32_t wanted_rows_log2(const ChipPulse& pulse, double samples_per_chip);
  /// Linear interpolation at first_point + i point_step.
  static void resample(std::span<const float> points, double first_point, double point_step, float gain,
                       std::span<int16_t> out);

  std::span<int16_t> samples_;
  TableView view_{};

 private:
  std::shared_ptr<void> memory_;
  mutable std::once_flag uploaded_;
  mutable std::shared_ptr<const int16_t> device_samples_;
};

/// The level of a chip of value 0, 1 or 2.
inline float chip_level(int value) { return value == 0 ? 1.0F : value == 1 ? -1.0F : 0.0F; }

}  // namespace navforge::kernels
