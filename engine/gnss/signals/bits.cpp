#include "navforge/engine/gnss/signals/bits.hpp"

#include <algorithm>
#include <bit>

namespace navforge::gnss {

void put_bits(Bits& out, int64_t value, int count) {
  for (int bit = count - 1; bit >= 0; --bit) out.push_back((value >> std::min(bit, 63)) & 1);
}

void put_field(Bits& out, double value, const Field& field) {
  const int64_t count = field.count(value);
  const bool flagged = field.kind == Field::kSignMagnitude && count < 0;
  put_bits(out, flagged ? (int64_t{1} << (field.bits - 1)) - count : count, field.bits);
}

std::string bytes_of(const Bits& bits) {
  std::string bytes((bits.size() + 7) / 8, 0);
  for (size_t i = 0; i < bits.size(); ++i)
    bytes[i / 8] = static_cast<char>(bytes[i / 8] | bits[i] << (7 - i % 8));
  return bytes;
}

Bits bits_from_hex(std::string_view digits, size_t count) {
  Bits bits;
  for (const char digit : digits) put_bits(bits, digit <= '9' ? digit - '0' : digit - 'A' + 10, 4);
  bits.resize(count);
  return bits;
}

Bits register_sequence(int stages, uint32_t taps, uint32_t start, size_t count) {
  Bits chips(count);
  uint32_t state = start;
  for (uint8_t& chip : chips) {
    chip = (state >> (stages - 1)) & 1;
    state = (state << 1) | (std::popcount(state & taps) & 1);
  }
  return chips;
}

Bits weil_code(int prime, int shift, int first, size_t count) {
  Bits is_square(prime);
  for (int i = 1; i < prime; ++i) is_square[i * i % prime] = 1;
  Bits chips(count);
  for (size_t i = 0; i < count; ++i)
    chips[i] = is_square[(first + i) % prime] ^ is_square[(first + i + shift) % prime];
  return chips;
}

Bits exclusive_or(Bits bits, const Bits& other) {
  for (size_t i = 0; i < bits.size(); ++i) bits[i] ^= other[i % other.size()];
  return bits;
}

}  // namespace navforge::gnss
