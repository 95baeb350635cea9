#include "navforge/nav/receiver/decoding/error_correction.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <bit>

#include "navforge/engine/gnss/signals/fec.hpp"

namespace navforge::receiver {
namespace {

// Modulo x^6 + x + 1. With a factor of 1, it serves GF(2) too.
int gf64_product(int value, int factor) {
  int sum = 0;
  for (; factor != 0; factor >>= 1, value = (value << 1) ^ ((value >> 5) * 0b100'0011))
    sum ^= (factor & 1) * value;
  return sum;
}

// It turns the distribution of a sum of digits into a product, and is its own inverse but for the scale.
void walsh_transform(Eigen::Ref<Eigen::ArrayXd> values) {
  for (int half = 1; half < values.size(); half *= 2) {
    for (int i = 0; i < values.size(); ++i) {
      if ((i & half) != 0) continue;
      const double other = values[i + half];
      values[i + half] = values[i] - other;
      values[i] += other;
    }
  }
}

// A column for each digit, with the likelihood of each of its values. The symbols' spread gives the noise.
Eigen::ArrayXXd likelihoods_of(std::span<const float> symbols, int digit_bits) {
  const Eigen::ArrayXd soft =
      Eigen::Map<const Eigen::ArrayXf>(symbols.data(), std::ssize(symbols)).cast<double>();
  const double level = soft.abs().mean();
  const double variance = (soft.abs() - level).square().mean() + 0.01 * level * level + 1e-30;
  const Eigen::ArrayXd one = 1 / (1 + (2 * level / variance * soft).min(12).max(-12).exp());
  return Eigen::ArrayXXd::NullaryExpr(1 << digit_bits, soft.size() / digit_bits,
                                      [&](Eigen::Index value, Eigen::Index digit) {
                                        double product = 1;
                                        for (int bit = 0; bit < digit_bits; ++bit) {
                                          const double of_one = one[(digit + 1) * digit_bits - 1 - bit];
                                          product *= (value >> bit & 1) != 0 ? of_one : 1 - of_one;
                                        }
                                        return product;
                                      });
}

}  // namespace

float match_of(std::span<const float> symbols, const gnss::Bits& bits) {
  float sum = 0;
  for (size_t i = 0; i < bits.size(); ++i) sum += bits[i] == 0 ? symbols[i] : -symbols[i];
  return sum;
}

// Zeros alone would pass, and no message is all zeros.
bool crc_holds(std::span<const uint8_t> bits) {
  return std::ranges::count(bits, 1) > 0 &&
         std::ranges::equal(gnss::crc24q({bits.begin(), bits.end() - 24}), bits.last(24));
}

std::vector<float> deinterleaved(std::span<const float> sent, size_t rows) {
  std::vector<float> symbols(sent.size());
  for (size_t i = 0; i < sent.size(); ++i) symbols[i] = sent[i % rows * (sent.size() / rows) + i / rows];
  return symbols;
}

// A state is the last six bits, the newest highest. The encoder's register is the state and the bit that has
// just left it. That bit is stored for each survivor, for the traceback.
gnss::Bits viterbi_decoded(std::span<const float> symbols, Ends ends) {
  constexpr unsigned kStates = 64;
  static constexpr auto kOutputs = [] {
    std::array<uint8_t, 2 * kStates> outputs{};
    for (unsigned encoder = 0; encoder < outputs.size(); ++encoder)
      outputs[encoder] = (std::popcount(encoder & 0171U) & 1) << 1 | (std::popcount(encoder & 0133U) & 1);
    return outputs;
  }();
  std::array<float, kStates> path_metrics{};
  if (ends == Ends::kZero) std::fill(path_metrics.begin() + 1, path_metrics.end(), -INFINITY);
  std::vector<uint64_t> decisions(symbols.size() / 2);
  for (size_t step = 0; step < decisions.size(); ++step) {
    const float a = symbols[2 * step];
    const float b = symbols[2 * step + 1];
    const std::array branch_metrics = {a + b, a - b, b - a, -a - b};
    const std::array<float, kStates> before = path_metrics;
    for (unsigned state = 0; state < kStates; ++state) {
      const float by_zero = before[2 * state % kStates] + branch_metrics[kOutputs[2 * state]];
      const float by_one = before[2 * state % kStates + 1] + branch_metrics[kOutputs[2 * state + 1]];
      path_metrics[state] = std::max(by_zero, by_one);
      decisions[step] |= uint64_t{by_one > by_zero} << state;
    }
  }
  gnss::Bits bits(decisions.size());
  uint64_t state = ends == Ends::kZero ? 0 : std::ranges::max_element(path_metrics) - path_metrics.begin();
  for (ptrdiff_t step = std::ssize(bits) - 1; step >= 0; --step) {
    bits[step] = state >> 5;
    state = 2 * state % kStates + (decisions[step] >> state & 1);
  }
  return bits;
}

gnss::Bits galileo_decoded(std::span<const float> symbols) {
  std::vector<float> ordered = deinterleaved(symbols, 8);
  for (size_t i = 1; i < ordered.size(); i += 2) ordered[i] = -ordered[i];
  gnss::Bits bits = viterbi_decoded(ordered, Ends::kZero);
  bits.resize(bits.size() - 6);
  return bits;
}

LdpcDecoder::LdpcDecoder(std::span<const uint16_t> binary_checks) : digit_bits_(1), checks_(1) {
  for (const uint16_t number : binary_checks) {
    if (number == 0) {
      checks_.emplace_back();
    } else {
      checks_.back().push_back({number - 1, 1});
    }
  }
  checks_.pop_back();
}

LdpcDecoder::LdpcDecoder(std::span<const uint8_t> gf64_checks)
    : digit_bits_(6), checks_(gf64_checks.size() / 8) {
  for (size_t check = 0; check < checks_.size(); ++check) {
    for (size_t term = 8 * check; term < 8 * check + 4; ++term)
      checks_[check].push_back({gf64_checks[term], gf64_checks[term + 4]});
  }
}

// The checks take turns. Each takes its last advice out of its digits' beliefs, and puts in new advice: that
// a digit's term equals the sum of the others.
std::optional<gnss::Bits> LdpcDecoder::decode(std::span<const float> symbols) const {
  constexpr int kMostRounds = 20;
  gnss::Bits information(symbols.size() / 2);
  std::ranges::transform(symbols.first(information.size()), information.begin(),
                         [](float s) { return s < 0; });
  if (crc_holds(information)) return information;

  Eigen::ArrayXXd beliefs = likelihoods_of(symbols, digit_bits_);
  const auto values = static_cast<int>(beliefs.rows());
  std::vector<Eigen::ArrayXXd> advice;
  advice.reserve(checks_.size());
  for (const std::vector<Term>& terms : checks_)
    advice.emplace_back(Eigen::ArrayXXd::Ones(values, std::ssize(terms)));
  for (int round = 0; round < kMostRounds; ++round) {
    for (size_t check = 0; check < checks_.size(); ++check) {
      const std::vector<Term>& terms = checks_[check];
      Eigen::ArrayXXd spectra(values, std::ssize(terms));
      for (int t = 0; t < spectra.cols(); ++t) {
        auto belief = beliefs.col(terms[t].digit);
        belief /= advice[check].col(t);
        belief /= belief.sum();
        for (int value = 0; value < values; ++value)
          spectra(gf64_product(value, terms[t].factor), t) = belief[value];
        walsh_transform(spectra.col(t));
      }
      for (int t = 0; t < spectra.cols(); ++t) {
        Eigen::ArrayXd others =
            spectra.leftCols(t).rowwise().prod() * spectra.rightCols(spectra.cols() - 1 - t).rowwise().prod();
        walsh_transform(others);
        for (int value = 0; value < values; ++value)
          advice[check](value, t) = std::max(others[gf64_product(value, terms[t].factor)], 1e-9);
        beliefs.col(terms[t].digit) *= advice[check].col(t);
      }
    }
    for (int bit = 0; bit < std::ssize(information); ++bit) {
      int likeliest = 0;
      beliefs.col(bit / digit_bits_).maxCoeff(&likeliest);
      information[bit] = likeliest >> (digit_bits_ - 1 - bit % digit_bits_) & 1;
    }
    if (crc_holds(information)) return information;
  }
  return std::nullopt;
}

}  // namespace navforge::receiver
