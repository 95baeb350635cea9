#pragma once

#include <span>

#include "navforge/engine/gnss/orbits/field.hpp"

namespace navforge::receiver {

/// Takes fields off a message, the highest bit first.
class BitReader {
 public:
  explicit BitReader(std::span<const uint8_t> bits, size_t first = 0) : rest_(bits.subspan(first)) {}

  int take(int width) { return static_cast<int>(take_wide(width)); }
  double take(const gnss::Field& field) {
    const int64_t count = take_wide(field.bits);
    const int64_t top = field.kind == gnss::Field::kUnsigned ? 0 : count & int64_t{1} << (field.bits - 1);
    return static_cast<double>(field.kind == gnss::Field::kSignMagnitude && top != 0 ? top - count
                                                                                     : count - 2 * top) *
           field.step;
  }
  void skip(size_t width) { rest_ = rest_.subspan(width); }

 private:
  int64_t take_wide(int width) {
    int64_t value = 0;
    for (const uint8_t bit : rest_.first(width)) value = value << 1 | bit;
    skip(width);
    return value;
  }

  std::span<const uint8_t> rest_;
};

}  // namespace navforge::receiver
