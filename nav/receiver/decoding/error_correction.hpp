#pragma once

#include <optional>
#include <span>

#include "navforge/engine/gnss/signals/signal.hpp"

// What undoes engine/gnss/signals/fec.hpp. Soft symbols are positive for a logic 0, at any scale.
namespace navforge::receiver {

/// The correlation of the first symbols with `bits`.
float match_of(std::span<const float> symbols, const gnss::Bits& bits);

/// Whether the last 24 bits are the CRC-24Q of the others.
bool crc_holds(std::span<const uint8_t> bits);

/// Undoes gnss::interleaved().
std::vector<float> deinterleaved(std::span<const float> sent, size_t rows);

/// Whether the convolutional encoder starts and ends at zero.
enum class Ends { kZero, kOpen };
/// The likeliest bits behind the rate 1/2 code with polynomials 171 and 133 (octal).
gnss::Bits viterbi_decoded(std::span<const float> symbols, Ends ends);

/// Undoes gnss::galileo_coded(), and drops the tail.
gnss::Bits galileo_decoded(std::span<const float> symbols);

/// Belief propagation for a systematic code of rate 1/2, over GF(2) or GF(64), whose information ends in a
/// CRC.
class LdpcDecoder {
 public:
  /// The checks are as for gnss::LdpcCode.
  explicit LdpcDecoder(std::span<const uint16_t> binary_checks);
  explicit LdpcDecoder(std::span<const uint8_t> gf64_checks);

  /// The information with its CRC, if that holds.
  std::optional<gnss::Bits> decode(std::span<const float> symbols) const;

 private:
  struct Term {
    int digit;  // a bit, or six
    int factor;
  };

  int digit_bits_;
  std::vector<std::vector<Term>> checks_;
};

}  // namespace navforge::receiver
