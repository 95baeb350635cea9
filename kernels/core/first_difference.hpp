#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

namespace navforge::kernels {

/// The index at which two results part, for a self-test to report.
template <class T, class Same = std::equal_to<>>
std::optional<size_t> first_difference(const std::vector<T>& a, const std::vector<T>& b, Same same = {}) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b, same);
  if (in_a == a.end() && in_b == b.end()) return std::nullopt;
  return in_a - a.begin();
}

}  // namespace navforge::kernels
