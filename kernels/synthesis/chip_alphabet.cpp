#include "navforge/kernels/synthesis/chip_alphabet.hpp"

#include <functional>

namespace navforge::kernels {

double ChipAlphabet::peak() const {
  double sum = 0;
  for (const Part& part : parts_)
    sum += std::abs(part.amplitude) * part.pulse->peak() / std::sqrt(part.pulse->energy());
  return sum;
}

std::vector<float> ChipAlphabet::points_of(int pattern, int chips, int silent_chips_after) const {
  const int reach = pulse().reach_chips();
  std::vector<float> levels(4 * reach + chips + silent_chips_after);
  std::vector<float> points;
  for (size_t i = 0; i < parts_.size(); ++i) {
    const auto gain = static_cast<float>(parts_[i].amplitude / std::sqrt(parts_[i].pulse->energy()));
    for (int chip = 0, rest = pattern; chip < chips; ++chip, rest /= state_count())
      levels[2 * reach + chip] = gain * chip_level(parts_.size() == 1 ? rest % 3 : rest >> i & 1);
    const std::vector<float> filtered = parts_[i].pulse->filter(levels);
    points.resize(filtered.size());
    std::ranges::transform(points, filtered, points.begin(), std::plus());
  }
  return points;
}

void negate_states(std::span<const uint8_t> states, int state_count, uint8_t negation, uint8_t* out) {
  const uint8_t silent = state_count == 3 ? 2 : UINT8_MAX;
  std::ranges::transform(states, out, [=](uint8_t state) {
    return static_cast<uint8_t>(state ^ (state == silent ? 0 : negation));
  });
}

// A digit of all patterns at a time, which vectorises.
void fill_window_patterns(const uint8_t* states, int count, int state_count, std::span<uint8_t> patterns) {
  std::copy_n(states + count - 1, patterns.size(), patterns.begin());
  for (int digit = count - 2; digit >= 0; --digit) {
    std::transform(patterns.begin(), patterns.end(), states + digit, patterns.begin(),
                   [=](uint8_t pattern, uint8_t state) {
                     return static_cast<uint8_t>(pattern * static_cast<uint8_t>(state_count) + state);
                   });
  }
}

}  // namespace navforge::kernels
