#pragma once

#include <utility>

#include "navforge/nav/receiver/decoding/decoder.hpp"
#include "navforge/nav/receiver/target.hpp"

namespace navforge::receiver {

/// The signs of the periods of a pilot's secondary code, or else of one symbol.
inline std::vector<float> sign_pattern(const Target& target, const gnss::Component& component,
                                       const Decoder& decoder) {
  const gnss::Bits secondary =
      component.secondary_code != nullptr ? component.secondary_code(target.satellite.prn) : gnss::Bits();
  return levels_of(secondary.empty() ? gnss::Bits(decoder.symbol_ns() / component.code_period_ns)
                                     : secondary);
}

/// Adds up the data's periods into symbols, which wait for the decoder.
class Symbols {
 public:
  Symbols(const Target& target, const Decoder& decoder)
      : pattern_(sign_pattern(target, *target.data, decoder)) {}

  struct Symbol {
    float value;
    int64_t period;  // its last
    bool starts_pattern;
  };

  int periods_each() const { return static_cast<int>(pattern_.size()); }
  /// `place` is in the tracked component's pattern, which is a whole number of symbols.
  void add(double value, int64_t period, int64_t place) {
    sum_ += value * pattern_[place % periods_each()];
    if ((place + 1) % periods_each() == 0)
      waiting_.push_back({static_cast<float>(std::exchange(sum_, 0)), period, place < periods_each()});
  }
  std::span<const Symbol> waiting() const { return waiting_; }
  void clear() { waiting_.clear(); }

 private:
  std::vector<float> pattern_;
  double sum_ = 0;
  std::vector<Symbol> waiting_;
};

}  // namespace navforge::receiver
