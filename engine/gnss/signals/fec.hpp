#pragma once

#include "navforge/engine/gnss/signals/signal.hpp"

// The error control that messages share.
namespace navforge::gnss {

/// The 24 bits of CRC-24Q.
Bits crc24q(const Bits& bits);

/// The first `count` bits, filled up with zeros, and then their CRC-24Q.
Bits with_crc(Bits bits, size_t count);

/// Symbols are written down the columns and read along the rows.
Bits interleaved(const Bits& symbols, size_t rows);

/// The BCH(51, 8) code of CNAV-2 and B-CNAV1, and the BCH(21, 6) code of B-CNAV1.
Bits bch_51(uint32_t octet);
Bits bch_21(uint32_t sextet);

/// Rate 1/2, with the polynomials 171 and then 133 (octal). The encoder starts as `earlier` left it, for
/// which the last six bits are enough.
Bits convolved(const Bits& bits, const Bits& earlier = {});

/// Galileo's coding: six tail bits, convolution with every second symbol inverted, and interleaving in
/// eight rows.
Bits galileo_coded(Bits bits);

/// The 60 octets of parity that I/NAV's Reed-Solomon code gives to 58 of information.
Bits reed_solomon_parity(const Bits& information);

}  // namespace navforge::gnss
