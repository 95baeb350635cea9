#pragma once

#include <map>
#include <optional>

#include "navforge/kernels/search/searcher.hpp"
#include "navforge/nav/receiver/tracking/oscillator.hpp"

namespace navforge::receiver {

struct SearchPlan {
  int periods = 1;  // whose powers are added
  double doppler_hz = 0;
  double doppler_reach_hz = 0;  // either way

  bool operator==(const SearchPlan&) const = default;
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

  /// The targets differ only in their codes. The band holds one period more than the plan's, from `first` on.
  std::vector<std::optional<Detection>> find(std::span<const Target* const> targets, int64_t first,
                                             const SearchPlan& plan);

 private:
  void fill_power(std::span<const Target* const> targets, int64_t first, const SearchPlan& plan);

  kernels::Backend backend_;
  std::unique_ptr<kernels::Searcher> searcher_;
  std::tuple<const Band*, double, double, int64_t, int, int, kernels::Blocks> loaded_;
  std::map<const Target*, std::vector<int8_t>> codes_;  // as cells
  std::vector<float> power_;
};

/// How many such searches may be one batch, whose powers are all held at once.
size_t largest_batch(const Target& target, const SearchPlan& plan);

}  // namespace navforge::receiver
