#pragma once

#include <optional>

#include "navforge/kernels/search/searcher.hpp"
#include "navforge/nav/receiver/tracking/oscillator.hpp"

namespace navforge::receiver {

struct SearchPlan {
  int periods = 1;  // whose powers are added
  double doppler_hz = 0;
  double doppler_reach_hz = 0;  // either way
};

/// The FFT points that a search takes. Its time is proportional to them.
double search_cost(const Target& target, const SearchPlan& plan);

/// A peak, known to about a quarter of a chip and a fifth of a cycle a period.
struct Detection {
  Oscillator oscillator;
  double snr = 0;  // of one period
  /// Not zero if it is only predicted, from another signal. Its code may then be off by multiples of this.
  int64_t ambiguity_ns = 0;
};

/// The search over every delay of a code, by FFT.
class Search {
 public:
  /// If a GPU that the user did not name fails, the CPU takes over.
  explicit Search(kernels::Backend backend) : backend_(backend) {}

  /// The band holds one period more than the plan's, from `first` on.
  std::optional<Detection> find(const Target& target, int64_t first, const SearchPlan& plan);

 private:
  void fill_power(const Target& target, int64_t first, int periods, kernels::SearchBins bins);

  kernels::Backend backend_;
  std::unique_ptr<kernels::Searcher> searcher_;
  std::tuple<const Band*, const gnss::Signal*, int, int64_t, int> loaded_;
  std::vector<float> power_;
};

}  // namespace navforge::receiver
