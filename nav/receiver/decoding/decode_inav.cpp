#include <algorithm>

#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"
#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/nav/receiver/decoding/decoder.hpp"
#include "navforge/nav/receiver/decoding/error_correction.hpp"

// Galileo's I/NAV on E1-B and E5b-I (OS SIS ICD, 4.3).
namespace navforge::receiver {
namespace {

constexpr size_t kPartSymbols = 250;
constexpr size_t kSyncSymbols = 10;
constexpr size_t kTypeBits = 6;

// Where a word holds the second of the week at which its page started.
std::optional<size_t> time_of_week_offset(int type, const gnss::Bits& word) {
  if (type == 5) return 85;
  if (type == 6) return 105;
  if (type == 0 && BitReader(word, kTypeBits).take(2) == 2) return 108;
  return std::nullopt;
}

class InavDecoder final : public BlockDecoder {
 public:
  explicit InavDecoder(gnss::SatelliteId satellite)
      : BlockDecoder(satellite, 4'000'000, {0, 1, 0, 1, 1, 0, 0, 0, 0, 0}, 2 * kPartSymbols) {}

 private:
  std::optional<FrameEnd> decode(std::span<const float> symbols, Broadcasts& broadcasts) override {
    const gnss::Bits even = galileo_decoded(symbols.first(kPartSymbols).subspan(kSyncSymbols));
    if (even[0] != 0) return std::nullopt;
    const gnss::Bits odd = galileo_decoded(symbols.subspan(kPartSymbols + kSyncSymbols));
    if (odd[0] != 1 || !crc_holds(gnss::pack({even, gnss::part_of(odd, 0, 106)}))) return std::nullopt;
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
    const int week = gnss::galileo::kFirstGpsWeek + BitReader(words_[4], 73).take(12);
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
    const int week = gnss::galileo::kFirstGpsWeek + status.take(12);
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

  std::array<gnss::Bits, 5> words_;
};

}  // namespace

std::unique_ptr<Decoder> make_inav_decoder(gnss::SatelliteId satellite) {
  return std::make_unique<InavDecoder>(satellite);
}

}  // namespace navforge::receiver
