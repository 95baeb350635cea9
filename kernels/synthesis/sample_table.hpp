#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "navforge/kernels/synthesis/chip_alphabet.hpp"
#include "navforge/kernels/synthesis/emitter.hpp"

namespace navforge::kernels {

/// Filtered chips at the sample rate, in rows of finer and finer delay, for the host and for a GPU.
class SampleTable {
 public:
  SampleTable(const SampleTable&) = delete;
  SampleTable& operator=(const SampleTable&) = delete;

  /// `peak` bounds the waveform, against its RMS. A weight is the amplitude times `weight`, which is
  /// 2^kWaveformBits over the RMS of the 16-bit samples.
  struct Levels {
    double peak;
    double weight;
  };

  const TableView& view() const { return view_; }
  Levels levels() const { return levels_; }

  using Uploader = std::function<std::shared_ptr<std::byte[]>(std::span<const std::byte>)>;
  /// The table's copy on a GPU, which `upload` makes on first use. Thread-safe.
  const void* samples_on_gpu(int gpu, const Uploader& upload) const;

 protected:
  SampleTable() = default;
  ~SampleTable() = default;

  /// Gives zeros.
  std::span<std::byte> allocate(size_t bytes);
  /// The same with room for a GPU, which reads whole words.
  int8_t* allocate_bytes(size_t count) { return reinterpret_cast<int8_t*>(allocate(count + 4).data()); }
  /// Sets the levels of a table of bytes, and gives the gain that makes `peak` the largest byte.
  float scale_bytes(double peak, double rms);
  /// Where a chip is a whole number of samples, plain rounding would bend every edge alike, and so bias the
  /// code's phase. The dither is white.
  static int8_t dithered_byte(float level, uint32_t index) {
    const uint32_t mixed = index * 0x9E3779B9U;
    const float dither = static_cast<float>(((mixed ^ mixed >> 15) * 0x85EBCA6BU) >> 20) * 0x1p-12F;
    return static_cast<int8_t>(static_cast<int>(level + dither + 128) - 128);
  }
  /// The rows that, with dither, leave an error `margin_db` below the signal.
  static uint32_t wanted_rows_log2(const ChipAlphabet& alphabet, double samples_per_chip, double margin_db);

  /// Calls `put(i, value)` with `count` linear interpolations, at first_point + i point_step.
  static void resample(std::span<const float> points, double first_point, double point_step, size_t count,
                       const auto& put) {
    int64_t position_q32 = std::llrint(first_point * 0x1p32);
    const int64_t step_q32 = std::llrint(point_step * 0x1p32);
    for (size_t i = 0; i < count; ++i, position_q32 += step_q32) {
      const float* pair = &points[position_q32 >> 32];
      const float fraction = static_cast<float>(position_q32 & 0xFFFFFFFF) * 0x1p-32F;
      put(i, pair[0] + fraction * (pair[1] - pair[0]));
    }
  }

  TableView view_{};
  Levels levels_{};

 private:
  std::shared_ptr<std::byte[]> memory_;
  std::span<std::byte> bytes_;
  mutable std::mutex mutex_;  // for the copies
  mutable std::map<int, std::shared_ptr<std::byte[]>> copy_by_gpu_;
};

}  // namespace navforge::kernels
