#pragma once

#include <bitset>

#include "navforge/engine/gnss/signals/signal.hpp"

namespace navforge::gnss {

/// A systematic code of rate 1/2, given by the parity checks that an ICD lists.
class LdpcCode {
 public:
  /// Each check is the numbers of its bits, from 1, and then a 0.
  static LdpcCode binary(std::span<const uint16_t> checks);
  /// Each check is the numbers of its four symbols, from 0, and then their four factors. Symbols have six
  /// bits, in GF(64) modulo x^6 + x + 1.
  static LdpcCode over_gf64(std::span<const uint8_t> checks);

  /// The information, and then as many bits of parity.
  Bits encode(Bits information) const;

 private:
  using Row = std::bitset<1200>;
  explicit LdpcCode(std::vector<Row> checks);

  std::vector<Row> sums_;  // the information bits that make each parity bit
};

}  // namespace navforge::gnss
