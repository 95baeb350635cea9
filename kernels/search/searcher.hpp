#pragma once

#include <complex>
#include <memory>
#include <optional>
#include <span>

#include "navforge/kernels/core/backend.hpp"

namespace navforge::kernels {

/// Frequencies to try. Bin k is k half cycles a period.
struct SearchBins {
  int first = 0;
  int count = 1;
  /// The cells by which a code at bin 1 gains on the samples in a period.
  float slide = 0;
};

/// What each period of a code is correlated with.
enum class Blocks {
  kTwoPeriods,  // so that a symbol's edge never falls within a sum
  kOnePeriod,   // circularly, which is half the work, for symbols that last many periods
};

/// Correlates samples with codes at every delay and many frequencies, by FFT. A block starts at each period
/// but the last, and the blocks' powers are added.
class Searcher {
 public:
  virtual ~Searcher() = default;
  /// `samples` is a whole number of periods, at least two, of `cells` each. `cells` is a power of two or five
  /// times one, and a multiple of 256.
  virtual void load(std::span<const std::complex<float>> samples, int cells, Blocks blocks) = 0;
  /// `codes` is one period of each of a batch. For each, `power` gets a row for each bin, with a value for
  /// each cell of the first period at which the code may start. Backends agree to rounding.
  virtual void search(std::span<const std::complex<float>> codes, SearchBins bins,
                      std::span<float> power) = 0;
};

/// Throws GpuError for a GPU without cuFFT.
std::unique_ptr<Searcher> make_searcher(Backend backend);
std::unique_ptr<Searcher> make_cuda_searcher(int gpu);

/// None if cuFFT can be opened.
std::optional<std::string> why_no_cufft();

/// The first power that is not the reference's, to rounding, for samples drawn from `seed`.
std::optional<size_t> first_wrong_power(Backend backend, uint64_t seed);

}  // namespace navforge::kernels
