#pragma once

#include <algorithm>
#include <complex>
#include <optional>
#include <vector>

#include "navforge/engine/core/time/gps_time.hpp"

namespace navforge::receiver {

/// Finds where a pilot's secondary code starts. No data changes its signs, so a part of it is enough.
class OverlaySync {
 public:
  explicit OverlaySync(std::vector<float> pattern) : pattern_(std::move(pattern)), sums_(pattern_.size()) {}

  /// Takes every period's prompt in turn. Returns a period at which the pattern starts, once that is clear.
  std::optional<int64_t> push(int64_t period, std::complex<double> prompt, double signal_power,
                              double noise_power) {
    constexpr double kLeastLogLikelihood = 30;  // of the best start over the next
    constexpr int kMostPeriods = 300;           // for which the phase may be trusted to hold
    const int64_t length = std::ssize(pattern_);
    for (int64_t start = 0; start < length; ++start)
      sums_[start] += prompt * double{pattern_[floor_mod(period - start, length)]};
    ++count_;
    if (count_ % 20 != 0) return std::nullopt;
    const auto best =
        std::ranges::max_element(sums_, {}, [](std::complex<double> sum) { return std::norm(sum); });
    double second = 0;
    for (const std::complex<double>& sum : sums_)
      second = &sum == &*best ? second : std::max(second, std::abs(sum));
    const double amplitude = std::sqrt(std::max(signal_power, 0.0));
    const double lead = std::abs(*best) - second;
    if (2 * amplitude * lead > kLeastLogLikelihood * noise_power && lead > 0.2 * std::abs(*best) &&
        std::abs(*best) > 0.8 * amplitude * count_)
      return best - sums_.begin();
    if (count_ >= kMostPeriods) {
      std::ranges::fill(sums_, 0);
      count_ = 0;
    }
    return std::nullopt;
  }

 private:
  std::vector<float> pattern_;
  std::vector<std::complex<double>> sums_;  // by the period of the start
  int count_ = 0;
};

}  // namespace navforge::receiver
