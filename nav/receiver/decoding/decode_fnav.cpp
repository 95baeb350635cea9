#include <algorithm>

#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"
#include "navforge/nav/receiver/decoding/decoder.hpp"
#include "navforge/nav/receiver/decoding/error_correction.hpp"

// Galileo's F/NAV on E5a-I (OS SIS ICD, 4.2), and the pages of C/NAV on E6-B (HAS SIS ICD, 2.3).
namespace navforge::receiver {
namespace {

class FnavDecoder final : public BlockDecoder {
 public:
  explicit FnavDecoder(gnss::SatelliteId satellite)
      : BlockDecoder(satellite, 20'000'000, gnss::pack({{0b1011'0111'0000, 12}}), 500) {}

 private:
  std::optional<FrameEnd> decode(std::span<const float> symbols, Broadcasts& broadcasts) override {
    // Where pages 1 to 4 hold the second of the week at which they started.
    constexpr std::array<size_t, 4> kTimeOffsets = {167, 194, 186, 189};
    const gnss::Bits page = galileo_decoded(symbols.subspan(12));
    if (!crc_holds(page)) return std::nullopt;
    const int type = BitReader(page).take(6);
    if (type < 1 || type > std::ssize(pages_)) return FrameEnd();
    pages_[type - 1] = page;
    assemble(broadcasts);
    return FrameEnd{.ns_of_week = (BitReader(page, kTimeOffsets[type - 1]).take(20) + 10) * kNsPerSecond};
  }

  // Its clock is that of E1 and E5a. Two equal BGDs make that the clock of I/NAV too.
  void assemble(Broadcasts& broadcasts) const {
    using namespace gnss::lnav;
    if (std::ranges::any_of(pages_, &gnss::Bits::empty)) return;
    auto p = gnss::Ephemeris::blank(satellite_);
    auto& terms = p.as<gnss::GalileoTerms>();
    std::array in = {BitReader(pages_[0], 6), BitReader(pages_[1], 6), BitReader(pages_[2], 6),
                     BitReader(pages_[3], 6)};
    const int prn = in[0].take(6);
    const std::array issues = {in[0].take(10), in[1].take(10), in[2].take(10), in[3].take(10)};
    terms.iod_nav = issues[0];
    if (prn != satellite_.prn || std::ranges::count(issues, terms.iod_nav) != std::ssize(issues)) return;
    const int64_t toc_ns = in[0].take(14) * gnss::galileo::kEphemerisTimeStepNs;
    p.af0_s = in[0].take(gnss::galileo::kAf0);
    p.af1_sps = in[0].take(gnss::galileo::kAf1);
    p.af2_sps2 = in[0].take(gnss::galileo::kAf2);
    terms.sisa_index = in[0].take(8);
    in[0].skip(41);
    terms.bgd_e5a_s = terms.bgd_e5b_s = in[0].take(gnss::galileo::kBgd);
    p.health = in[0].take(2) << 4;
    const int week = gnss::galileo::kFirstGpsWeek + in[0].take(12);
    const GpsTime sent = GpsTime::from_week(week, in[0].take(20) * kNsPerSecond);
    p.health |= in[0].take(1) << 3;
    broadcasts.flag_band(satellite_, '5', p.health != 0);
    p.toc = nearest_time(sent, toc_ns);
    p.m0_rad = in[1].take(kOrbitAngle);
    p.omega_dot_radps = in[1].take(kOmegaDot);
    p.e = in[1].take(kEccentricity);
    p.sqrt_a = in[1].take(kSqrtA);
    p.omega0_rad = in[1].take(kOrbitAngle);
    p.i_dot_radps = in[1].take(kIDot);
    for (double* angle_rad : {&p.i0_rad, &p.omega_rad}) *angle_rad = in[2].take(kOrbitAngle);
    p.delta_n_radps = in[2].take(kDeltaN);
    for (double* term_rad : {&p.cuc_rad, &p.cus_rad}) *term_rad = in[2].take(kAngleHarmonic);
    for (double* term_m : {&p.crc_m, &p.crs_m}) *term_m = in[2].take(kRadiusHarmonic);
    p.toe = nearest_time(sent, in[2].take(14) * gnss::galileo::kEphemerisTimeStepNs);
    for (double* term_rad : {&p.cic_rad, &p.cis_rad}) *term_rad = in[3].take(kAngleHarmonic);
    broadcasts.add(p, sent, "FNAV");
  }

  std::array<gnss::Bits, 4> pages_;
};

// The pages hold no ephemeris and no time.
class E6Decoder final : public BlockDecoder {
 public:
  explicit E6Decoder(gnss::SatelliteId satellite)
      : BlockDecoder(satellite, 1'000'000, gnss::pack({{0b1011'0111'0111'0000, 16}}), 1000) {}

 private:
  std::optional<FrameEnd> decode(std::span<const float> symbols, Broadcasts& /*broadcasts*/) override {
    if (!crc_holds(galileo_decoded(symbols.subspan(16)))) return std::nullopt;
    return FrameEnd{.on_a_second = true};
  }
};

}  // namespace

std::unique_ptr<Decoder> make_fnav_decoder(gnss::SatelliteId satellite) {
  return std::make_unique<FnavDecoder>(satellite);
}

std::unique_ptr<Decoder> make_e6_decoder(gnss::SatelliteId satellite) {
  return std::make_unique<E6Decoder>(satellite);
}

}  // namespace navforge::receiver
