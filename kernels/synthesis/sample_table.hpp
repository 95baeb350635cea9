#pragma once

#include <cstdint>
#include <functional>
#include <map>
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

  using Uploader = std::function<std::shared_ptr<std::byte[]>(std::span<const std::byte>)>;
  /// The table's copy on a GPU, which `upload` makes on first use. Thread-safe.
  const int16_t* samples_on_gpu(int gpu, const Uploader& upload) const;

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
  mutable std::mutex mutex_;  // for the copies
  mutable std::map<int, std::shared_ptr<std::byte[]>> copy_by_gpu_;
};

/// The level of a chip of value 0, 1 or 2.
inline float chip_level(int value) { return value == 0 ? 1.0F : value == 1 ? -1.0F : 0.0F; }

}  // namespace navforge::kernels
