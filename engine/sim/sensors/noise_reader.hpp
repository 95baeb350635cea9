#pragma once

#include <array>
#include <vector>

#include "navforge/kernels/noise/noise.hpp"

namespace navforge::sim {

/// Reads a noise process from the bulk kernels, a block at a time, however few samples are asked for.
class NoiseReader {
 public:
  static constexpr int64_t kBlockSamples = 4096;

  NoiseReader() = default;
  NoiseReader(kernels::Backend backend, const kernels::NoiseProcess& process)
      : backend_(backend), process_(process) {}

  /// Sample `index` and those after it, up to the next multiple of kBlockSamples.
  const double* from(int64_t index) {
    if (index / kBlockSamples != block_) load(index / kBlockSamples);
    return values_ + index % kBlockSamples;
  }
  double at(int64_t index) { return *from(index); }
  const kernels::NoiseProcess& process() const { return process_; }
  bool is_zero() const { return process_.kind == kernels::NoiseProcess::Kind::kZero; }

  // `values_` points into `storage_`.
  NoiseReader(NoiseReader&&) = default;
  NoiseReader& operator=(NoiseReader&&) = default;

 private:
  void load(int64_t block) {
    // Unused error terms share one block, which stays in the cache.
    static constexpr std::array<double, kBlockSamples> kZeros{};
    if (is_zero()) {
      values_ = kZeros.data();
    } else {
      storage_.resize(kBlockSamples);
      kernels::fill_noise(backend_, process_, block * kBlockSamples, storage_);
      values_ = storage_.data();
    }
    block_ = block;
  }

  kernels::Backend backend_;
  kernels::NoiseProcess process_;
  std::vector<double> storage_;
  const double* values_ = nullptr;
  int64_t block_ = -1;
};

}  // namespace navforge::sim
