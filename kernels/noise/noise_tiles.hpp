#pragma once

#include "navforge/kernels/noise/bisection.hpp"

namespace navforge::kernels {

/// A GPU's way to make noise. Each thread makes one aligned tile of one realisation of one process, and
/// shares nothing with the others. The result is `out[realisation][process][sample]`.
struct NoiseTiles {
  static constexpr int kLevels = 6;
  static constexpr int kSamples = 1 << kLevels;

  const NoiseProcess* processes;
  int64_t process_count;
  NoiseSlice slice;
  double* out;

  NAVFORGE_HD int64_t per_row() const {
    return (slice.first + slice.samples - 1) / kSamples - slice.first / kSamples + 1;
  }
  NAVFORGE_HD int64_t threads() const { return per_row() * process_count * slice.realisations; }

  NAVFORGE_HD void operator()(int64_t thread) const {
    const int64_t row = thread / per_row();
    const NoiseProcess& process = processes[row % process_count];
    const int64_t start = (slice.first / kSamples + thread % per_row()) * kSamples;
    double tile[kSamples + 1];
    make(process, realisation_stream(process, slice.first_realisation + row / process_count), start, tile);
    for (int i = 0; i < kSamples; ++i) {
      const int64_t column = start + i - slice.first;
      if (column >= 0 && column < slice.samples) out[row * slice.samples + column] = tile[i];
    }
  }

  static NAVFORGE_HD void make(const NoiseProcess& process, RandomStream stream, int64_t start,
                               double* tile) {
    if (process.kind != NoiseProcess::Kind::kCorrelated) {
      const bool is_white = process.kind == NoiseProcess::Kind::kWhite;
      for (int i = 0; i < kSamples; ++i) tile[i] = is_white ? white_sample(process, stream, start + i) : 0;
      return;
    }
    const NoiseEnds ends = noise_ends(process, stream, start, kLevels);
    tile[0] = ends.left;
    tile[kSamples] = ends.right;
    for (int level = kLevels - 1; level >= 0; --level) {
      const int half = 1 << level;
      for (int i = half; i < kSamples; i += 2 * half) {
        tile[i] = noise_midpoint(process, stream, level, (start + i) >> (level + 1),
                                 {tile[i - half], tile[i + half]});
      }
    }
  }
};

}  // namespace navforge::kernels
