#include "navforge/engine/gnss/signals/ldpc.hpp"

#include <algorithm>
#include <stdexcept>

namespace navforge::gnss {

LdpcCode LdpcCode::binary(std::span<const uint16_t> checks) {
  std::vector<Row> rows(std::ranges::count(checks, 0));
  auto row = rows.begin();
  for (const uint16_t number : checks) {
    if (number == 0) {
      ++row;
    } else {
      row->set(number - 1);
    }
  }
  return LdpcCode(std::move(rows));
}

// A product with a factor is linear in the symbol's bits, so each check is six binary ones.
LdpcCode LdpcCode::over_gf64(std::span<const uint8_t> checks) {
  std::vector<Row> rows(checks.size() / 8 * 6);
  for (size_t check = 0; check < checks.size() / 8; ++check) {
    for (size_t term = 8 * check; term < 8 * check + 4; ++term) {
      uint32_t product = checks[term + 4];
      for (size_t power = 0; power < 6; ++power, product = (product << 1) ^ ((product >> 5) * 0b100'0011)) {
        for (size_t bit = 0; bit < 6; ++bit)
          rows[6 * check + bit][6 * checks[term] + 5 - power] = (product >> bit & 1) != 0;
      }
    }
  }
  return LdpcCode(std::move(rows));
}

// Gauss-Jordan elimination leaves one parity bit in each check.
LdpcCode::LdpcCode(std::vector<Row> checks) : sums_(std::move(checks)) {
  const size_t count = sums_.size();
  for (size_t i = 0; i < count; ++i) {
    const auto pivot =
        std::find_if(sums_.begin() + i, sums_.end(), [&](const Row& row) { return row[count + i]; });
    if (pivot == sums_.end()) throw std::logic_error("the checks do not fix the parity");
    std::swap(sums_[i], *pivot);
    for (size_t other = 0; other < count; ++other) {
      if (other != i && sums_[other][count + i]) sums_[other] ^= sums_[i];
    }
  }
}

Bits LdpcCode::encode(Bits information) const {
  Row given;
  for (size_t i = 0; i < sums_.size(); ++i) given[i] = information.at(i) != 0;
  for (const Row& sum : sums_) information.push_back((sum & given).count() % 2);
  return information;
}

}  // namespace navforge::gnss
