#include <algorithm>
#include <bit>
#include <limits>

#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/signals/fec.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"
#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/nav/receiver/decoding/decoder.hpp"

// Galileo's I/NAV on E1-B (OS SIS ICD, 4.3).
namespace navforge::receiver {
namespace {

constexpr size_t kPartSymbols = 250;
constexpr size_t kSyncSymbols = 10;
constexpr int kGalileoFirstGpsWeek = 1024;
constexpr size_t kTypeBits = 6;

// The likeliest bits behind the soft symbols of the rate 1/2 code with polynomials 171 and 133 (octal),
// for an encoder that starts and ends at zero. A positive symbol is a logic 0.
//
// A state is the last six bits, the newest highest. The encoder's register is the state and the bit that has
// just left it. That bit is stored for each survivor, for the traceback.
gnss::Bits viterbi_decoded(std::span<const float> symbols) {
  constexpr unsigned kStates = 64;
  static constexpr auto kOutputs = [] {
    std::array<uint8_t, 2 * kStates> outputs{};
    for (unsigned encoder = 0; encoder < outputs.size(); ++encoder)
      outputs[encoder] = (std::popcount(encoder & 0171U) & 1) << 1 | (std::popcount(encoder & 0133U) & 1);
    return outputs;
  }();
  std::array<float, kStates> path_metrics{};
  path_metrics.fill(-std::numeric_limits<float>::infinity());
  path_metrics[0] = 0;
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
  uint64_t state = 0;
  for (ptrdiff_t step = std::ssize(bits) - 1; step >= 0; --step) {
    bits[step] = state >> 5;
    state = 2 * state % kStates + (decisions[step] >> state & 1);
  }
  return bits;
}

// Symbols were written down 30 columns and sent along 8 rows, every second one inverted.
gnss::Bits page_part(std::span<const float> symbols) {
  std::vector<float> ordered(kPartSymbols - kSyncSymbols);
  for (size_t i = 0; i < ordered.size(); ++i)
    ordered[i] = symbols[kSyncSymbols + i % 8 * 30 + i / 8] * (i % 2 == 0 ? 1.0F : -1.0F);
  return viterbi_decoded(ordered);
}

// Where a word holds the second of the week at which its page started.
std::optional<size_t> time_of_week_offset(int type, const gnss::Bits& word) {
  if (type == 5) return 85;
  if (type == 6) return 105;
  if (type == 0 && BitReader(word, kTypeBits).take(2) == 2) return 108;
  return std::nullopt;
}

class InavDecoder final : public Decoder {
 public:
  explicit InavDecoder(gnss::SatelliteId satellite)
      : Decoder(4'000'000, {0, 1, 0, 1, 1, 0, 0, 0, 0, 0}, 2 * kPartSymbols), satellite_(satellite) {}

 private:
  std::optional<FrameEnd> decode(std::span<const float> symbols, Broadcasts& broadcasts) override {
    const gnss::Bits even = page_part(symbols);
    if (even[0] != 0) return std::nullopt;
    const gnss::Bits odd = page_part(symbols.subspan(kPartSymbols));
    if (odd[0] != 1 || gnss::crc24q(gnss::pack({gnss::part_of(even, 0, 114), gnss::part_of(odd, 0, 82)})) !=
                           gnss::part_of(odd, 82, 106))
      return std::nullopt;
    FrameEnd end;
    if (even[1] != 0) return end;  // an alert page
    const gnss::Bits word = gnss::pack({gnss::part_of(even, 2, 114), gnss::part_of(odd, 2, 18)});
    const int type = BitReader(word).take(kTypeBits);
    if (type >= 1 && type <= std::ssize(words_)) {
      words_[type - 1] = word;
      assemble(broadcasts);
    }
    if (type == 6 && !words_[4].empty()) broadcasts.leap_notice = leap_notice_of(word);
    if (const std::optional<size_t> offset = time_of_week_offset(type, word))
      end.ns_of_week = (BitReader(word, *offset).take(20) + 2) * kNsPerSecond;
    return end;
  }

  // Word 6. The leap second's week has eight bits, and word 5 has the present one in full.
  gnss::LeapNotice leap_notice_of(const gnss::Bits& word) const {
    const int week = kGalileoFirstGpsWeek + BitReader(words_[4], 73).take(12);
    BitReader in(word, 62);
    const int current_s = in.take(8);
    in.skip(16);
    const auto weeks_ahead = static_cast<int>(floor_mod(in.take(8) - week + 128, 256)) - 128;
    const int day = in.take(3);
    return {current_s, in.take(8), week + weeks_ahead, day};
  }

  void assemble(Broadcasts& broadcasts) const {
    using namespace gnss::lnav;
    if (std::ranges::any_of(words_, &gnss::Bits::empty)) return;
    auto p = gnss::Ephemeris::blank(satellite_);
    auto& terms = p.as<gnss::GalileoTerms>();
    BitReader status(words_[4], 47);
    terms.bgd_e5a_s = status.take(gnss::galileo::kBgd);
    terms.bgd_e5b_s = status.take(gnss::galileo::kBgd);
    for (const auto& [width, rinex_bit] : {std::pair(2, 7), {2, 1}, {1, 6}, {1, 0}})
      p.health |= status.take(width) << rinex_bit;
    const int week = kGalileoFirstGpsWeek + status.take(12);
    const GpsTime sent = GpsTime::from_week(week, status.take(20) * kNsPerSecond);

    std::array in = {BitReader(words_[0], kTypeBits), BitReader(words_[1], kTypeBits),
                     BitReader(words_[2], kTypeBits), BitReader(words_[3], kTypeBits)};
    const std::array issues = {in[0].take(10), in[1].take(10), in[2].take(10), in[3].take(10)};
    terms.iod_nav = issues[0];
    if (std::ranges::count(issues, terms.iod_nav) != std::ssize(issues)) return;
    p.toe = nearest_time(sent, in[0].take(14) * gnss::galileo::kEphemerisTimeStepNs);
    p.m0_rad = in[0].take(kOrbitAngle);
    p.e = in[0].take(kEccentricity);
    p.sqrt_a = in[0].take(kSqrtA);
    for (double* angle_rad : {&p.omega0_rad, &p.i0_rad, &p.omega_rad}) *angle_rad = in[1].take(kOrbitAngle);
    p.i_dot_radps = in[1].take(kIDot);
    p.omega_dot_radps = in[2].take(kOmegaDot);
    p.delta_n_radps = in[2].take(kDeltaN);
    for (double* term_rad : {&p.cuc_rad, &p.cus_rad}) *term_rad = in[2].take(kAngleHarmonic);
    for (double* term_m : {&p.crc_m, &p.crs_m}) *term_m = in[2].take(kRadiusHarmonic);
    terms.sisa_index = in[2].take(8);
    const int prn = in[3].take(6);
    if (prn != satellite_.prn) return;
    for (double* term_rad : {&p.cic_rad, &p.cis_rad}) *term_rad = in[3].take(kAngleHarmonic);
    p.toc = nearest_time(sent, in[3].take(14) * gnss::galileo::kEphemerisTimeStepNs);
    p.af0_s = in[3].take(gnss::galileo::kAf0);
    p.af1_sps = in[3].take(gnss::galileo::kAf1);
    p.af2_sps2 = in[3].take(gnss::galileo::kAf2);
    broadcasts.add(p, sent);
  }

  gnss::SatelliteId satellite_;
  std::array<gnss::Bits, 5> words_;
};

}  // namespace

std::unique_ptr<Decoder> make_inav_decoder(gnss::SatelliteId satellite) {
  return std::make_unique<InavDecoder>(satellite);
}

}  // namespace navforge::receiver
