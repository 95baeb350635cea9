#include "navforge/engine/gnss/signals/fec.hpp"

#include <bit>

#include "navforge/engine/gnss/signals/packing.hpp"

namespace navforge::gnss {
namespace {

// In GF(256), modulo x^8 + x^4 + x^3 + x^2 + 1.
constexpr uint32_t gf256_product(uint32_t a, uint32_t b) {
  uint32_t sum = 0;
  for (; b != 0; b >>= 1, a = (a << 1) ^ ((a >> 7) * 0x11D)) sum ^= (b & 1) * a;
  return sum;
}

constexpr size_t kParityOctets = 60;

// (x - a)(x - a^2) ... (x - a^60), from the constant term up.
constexpr std::array<uint32_t, kParityOctets + 1> kReedSolomonGenerator = [] {
  std::array<uint32_t, kParityOctets + 1> terms = {1};
  uint32_t root = 1;
  for (size_t degree = 1; degree <= kParityOctets; ++degree) {
    root = gf256_product(root, 2);
    for (size_t n = degree; n > 0; --n) terms[n] = terms[n - 1] ^ gf256_product(terms[n], root);
    terms[0] = gf256_product(terms[0], root);
  }
  return terms;
}();

}  // namespace

// IS-GPS-200, 30.3.5.1. It goes bit by bit, because messages are not whole bytes.
Bits crc24q(const Bits& bits) {
  uint32_t remainder = 0;
  for (const uint8_t bit : bits) remainder = (remainder << 1) ^ ((((remainder >> 23) ^ bit) & 1) * 0x864CFB);
  return pack({{remainder, 24}});
}

// IS-GPS-200, 3.3.3.1.1: rate 1/2, constraint length 7.
Bits convolved(const Bits& bits, const Bits& earlier) {
  uint32_t state = 0;  // the newest of seven bits is the highest
  for (const uint8_t bit : earlier) state = (state >> 1) | (bit << 6);
  Bits symbols;
  for (const uint8_t bit : bits) {
    state = (state >> 1) | (bit << 6);
    for (const uint32_t taps : {0171, 0133}) symbols.push_back(std::popcount(state & taps) & 1);
  }
  return symbols;
}

Bits with_crc(Bits bits, size_t count) {
  bits.resize(count);
  return pack({bits, crc24q(bits)});
}

Bits interleaved(const Bits& symbols, size_t rows) {
  const size_t columns = symbols.size() / rows;
  Bits sent(symbols.size());
  for (size_t i = 0; i < symbols.size(); ++i) sent[i % rows * columns + i / rows] = symbols[i];
  return sent;
}

// IS-GPS-800, 3.2.3.2, and BDS-SIS-ICD-B1C, 6.2.2.1.
Bits bch_51(uint32_t octet) { return register_sequence(8, 0b1111'1001, octet, 51); }
Bits bch_21(uint32_t sextet) { return register_sequence(6, 0b11'1010, sextet, 21); }

// OS SIS ICD, 4.1.4.
Bits galileo_coded(Bits bits) {
  put_bits(bits, 0, 6);
  return interleaved(exclusive_or(convolved(bits), {0, 1}), 8);
}

// OS SIS ICD, annex F: the remainder of c(x) x^60 by the generator. Octets come from the constant term up.
Bits reed_solomon_parity(const Bits& information) {
  std::array<uint32_t, kParityOctets> remainder{};
  for (size_t end = information.size(); end > 0; end -= 8) {
    uint32_t feedback = remainder.back();
    for (size_t bit = 0; bit < 8; ++bit) feedback ^= information[end - 1 - bit] << bit;
    for (int n = kParityOctets - 1; n >= 0; --n) {
      remainder[n] = (n > 0 ? remainder[n - 1] : 0) ^ gf256_product(kReedSolomonGenerator[n], feedback);
    }
  }
  Bits parity;
  for (const uint32_t octet : remainder) put_bits(parity, octet, 8);
  return parity;
}

}  // namespace navforge::gnss
