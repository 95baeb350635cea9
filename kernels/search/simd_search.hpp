#pragma once

#include <complex>
#include <span>
#include <vector>

#include "navforge/kernels/core/memory.hpp"

namespace navforge::kernels {

/// Complex values with their parts apart.
struct SplitValues {
  float* re;
  float* im;

  SplitValues operator+(ptrdiff_t offset) const { return {re + offset, im + offset}; }
};

/// The search's transforms of one size, in Highway. Each row's product, inverse FFT and powers are one call,
/// whose values never take the interleaved form that a library's FFT needs. The size is a multiple of 256,
/// and a power of two or five times one.
class SimdSearch {
 public:
  SimdSearch(int size, size_t simd_target);

  /// Of `values`, and then zeros.
  void spectrum(std::span<const std::complex<float>> values, SplitValues out);
  /// Adds the powers of the inverse transform of a conj(b) to `power`, which starts at lag `first` and wraps
  /// at its own size.
  void add_powers(SplitValues a, SplitValues b, int first, std::span<float> power);

  /// A vector holds neighbouring values, so each lane first has its own transform across the vectors.
  struct Plan {
    struct Pass {
      int radix;
      int vectors;  // in each of its transforms
      std::vector<std::complex<float>> twiddles;
    };

    int size;
    std::vector<Pass> passes;
    std::vector<int> places;  // of each vector once the passes are done
    Memory lane_twiddles;
    Memory work;  // a vector of real parts, then one of imaginary parts, and so on
    Memory powers;
  };

 private:
  size_t target_;
  Plan plan_;
};

}  // namespace navforge::kernels
