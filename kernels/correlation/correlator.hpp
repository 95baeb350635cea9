#pragma once

#include <memory>
#include <span>

#include "navforge/kernels/core/backend.hpp"
#include "navforge/kernels/correlation/replica.hpp"

namespace navforge::kernels {

inline constexpr int kMostTaps = 7;

/// Samples with I and Q apart. kCorrelationOverrun more can be read after the last that is used.
struct SamplePlanes {
  const int16_t* i;
  const int16_t* q;
};

struct Tap {
  const Replica* replica;
  uint32_t offset;
};

/// For each tap, the sum over `count` samples of  sample x conj(carrier) x replica.
struct Correlation {
  int input = 0;
  int first = 0;  // in its planes
  int count = 0;
  uint32_t phase = 0;  // at the first sample, in 2^-32 cycles
  uint32_t phase_step = 0;
  int tap_count = 0;
  Tap taps[kMostTaps] = {};
};

struct TapSums {
  int64_t re[kMostTaps] = {};
  int64_t im[kMostTaps] = {};

  bool operator==(const TapSums&) const = default;
};

/// The arithmetic is integer, and every backend gives the same sums.
class Correlator {
 public:
  virtual ~Correlator() = default;
  /// `sums` is as long as `jobs`.
  virtual void correlate(std::span<const SamplePlanes> inputs, std::span<const Correlation> jobs,
                         std::span<TapSums> sums) = 0;
};

/// Tracking closes its loops too often to gain from a GPU, so the CUDA backend gets the CPU's correlator.
std::unique_ptr<Correlator> make_correlator(Backend backend);

std::unique_ptr<Correlator> make_simd_correlator(size_t simd_target);

/// Whether a backend gives the reference's sums for jobs drawn from `seed`, full-scale samples among them.
bool correlator_matches_reference(Backend backend, uint64_t seed);

}  // namespace navforge::kernels
