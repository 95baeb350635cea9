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
  void allocate_bytes(size_t count) { allocate(count + 4); }
  /// Sets the levels of a table of bytes, and gives the gain that makes `peak` the largest byte.
  float scale_bytes(double peak, double rms);
  /// Rounds `gain` times the levels into the table, from byte `first` on.
  void put_bytes(std::span<const float> levels, float gain, uint32_t first);
  /// The rows that, with dither, leave an error `margin_db` below the signal.
  static uint32_t wanted_rows_log2(const ChipAlphabet& alphabet, double samples_per_chip, double margin_db);

  /// Linear interpolation at first_point + i point_step.
  static void resample(std::span<const float> points, double first_point, double point_step,
                       std::span<float> out);

  TableView view_{};
  Levels levels_{};

 private:
  std::shared_ptr<std::byte[]> memory_;
  std::span<std::byte> bytes_;
  mutable std::mutex mutex_;  // for the copies
  mutable std::map<int, std::shared_ptr<std::byte[]>> copy_by_gpu_;
};

}  // namespace navforge::kernels
