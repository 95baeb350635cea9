#pragma once

#include <algorithm>
#include <cstdint>

#include "navforge/kernels/synthesis/chip_pulse.hpp"

namespace navforge::kernels {

/// The level of a chip of value 0, 1 or 2.
inline float chip_level(int value) { return value == 0 ? 1.0F : value == 1 ? -1.0F : 0.0F; }

/// The states that a train's chips can have, and the waveform of each at unit power.
class ChipAlphabet {
 public:
  struct Part {
    const ChipPulse* pulse;
    double amplitude;  // its RMS, with a sign
  };

  /// One train, whose states are the values for chip_level(). `mean_square` is that of their levels.
  explicit ChipAlphabet(const ChipPulse& pulse, double mean_square = 1)
      : parts_{{&pulse, 1 / std::sqrt(mean_square)}} {}
  /// The sum of two trains that keep step and have no silent chips. A state is the first's chip plus twice
  /// the second's. Their pulses may differ only in shape.
  ChipAlphabet(Part first, Part second) : parts_{first, second} {}

  int state_count() const { return parts_.size() == 1 ? 3 : 4; }
  int64_t pattern_count(int chips) const {
    return std::llround(std::pow(state_count(), std::min(chips, 16)));
  }
  std::span<const Part> parts() const { return parts_; }
  const ChipPulse& pulse() const { return *parts_[0].pulse; }
  /// The largest level that any run of chips reaches.
  double peak() const;

  /// The waveform of a chip_pattern() between silences. Point 0 is `reach_chips()` before its first chip.
  std::vector<float> points_of(int pattern, int chips, int silent_chips_after) const;

 private:
  std::vector<Part> parts_;
};

/// The states of `count` chips as one number, the first as its lowest digit.
constexpr uint8_t chip_pattern(const uint8_t* states, int count, int state_count) {
  uint8_t pattern = 0;
  for (int i = count - 1; i >= 0; --i) pattern = static_cast<uint8_t>(pattern * state_count + states[i]);
  return pattern;
}

/// Copies states, with the trains negated whose bit is set in `negation`. A silent chip stays so.
void negate_states(std::span<const uint8_t> states, int state_count, uint8_t negation, uint8_t* out);

/// The chip_pattern() of the `count` chips that start at each state.
void fill_window_patterns(const uint8_t* states, int count, int state_count, std::span<uint8_t> patterns);

}  // namespace navforge::kernels
