#pragma once

#include "navforge/engine/gnss/orbits/field.hpp"
#include "navforge/engine/gnss/signals/signal.hpp"

namespace navforge::gnss {

/// Appends the low `count` bits of `value`, the highest first. Past 64, they repeat its sign.
void put_bits(Bits& out, int64_t value, int count);
void put_field(Bits& out, double value, const Field& field);

/// Eight bits to a byte, the highest first. Zeros fill up the last.
std::string bytes_of(const Bits& bits);

/// The first `count` bits of upper-case hexadecimal digits.
Bits bits_from_hex(std::string_view digits, size_t count);

/// The last stage of a shift register. Bit n - 1 of `start` and `taps` is stage n, and the sum of the tapped
/// stages enters stage 1.
Bits register_sequence(int stages, uint32_t taps, uint32_t start, size_t count);

/// A Weil code: the Legendre sequence of a prime, plus itself `shift` places on. It starts at place `first`.
Bits weil_code(int prime, int shift, int first, size_t count);

/// Adds `other`, which repeats as often as needed, modulo 2.
Bits exclusive_or(Bits bits, const Bits& other);

}  // namespace navforge::gnss
