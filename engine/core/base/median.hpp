#pragma once

#include <algorithm>
#include <vector>

namespace navforge {

/// Of an even number, the higher of the middle two. It needs a value.
inline double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace navforge
