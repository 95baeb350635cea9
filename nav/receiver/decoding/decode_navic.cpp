#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"
#include "navforge/nav/receiver/decoding/decoder.hpp"
#include "navforge/nav/receiver/decoding/error_correction.hpp"

// NavIC (IRNSS SIS ICD for SPS, 5 and 6).
namespace navforge::receiver {
namespace {

class NavicDecoder final : public BlockDecoder {
 public:
  explicit NavicDecoder(gnss::SatelliteId satellite)
      : BlockDecoder(satellite, 20'000'000, gnss::pack({{0xEB90, 16}}), 600) {}

 private:
  static constexpr int64_t kLengthNs = 12 * kNsPerSecond;
  static int64_t end_ns_of(const gnss::Bits& subframe) { return BitReader(subframe, 8).take(17) * kLengthNs; }

  std::optional<FrameEnd> decode(std::span<const float> symbols, Broadcasts& broadcasts) override {
    const gnss::Bits subframe = viterbi_decoded(deinterleaved(symbols.subspan(16), 8), Ends::kZero);
    if (!crc_holds(std::span(subframe).first(286))) return std::nullopt;
    const int index = BitReader(subframe, 27).take(2);
    if (index < 2) subframes_[index] = subframe;
    if (index < 2 && !subframes_[1 - index].empty()) assemble(broadcasts);
    return FrameEnd{.ns_of_week = end_ns_of(subframe)};
  }

  // Only the first subframe has an issue number, so their times must agree.
  void assemble(Broadcasts& broadcasts) const {
    using namespace gnss::lnav;
    auto p = gnss::Ephemeris::blank(satellite_);
    auto& terms = p.as<gnss::NavicTerms>();
    BitReader first(subframes_[0], 30);
    const GpsTime sent =
        GpsTime::from_week(broadcasts.full_week(first.take(10), 10), end_ns_of(subframes_[0]) - kLengthNs);
    p.af0_s = first.take(kAf0);
    p.af1_sps = first.take(kAf1);
    p.af2_sps2 = first.take(kAf2);
    terms.ura_index = first.take(4);
    p.toc = nearest_time(sent, first.take(16) * kEphemerisTimeStepNs);
    terms.tgd_s = first.take(kTgd);
    p.delta_n_radps = first.take(gnss::navic::kRate);
    terms.iodec = first.take(8);
    first.skip(10);
    p.health = first.take(2);
    for (double* term_rad : {&p.cuc_rad, &p.cus_rad, &p.cic_rad, &p.cis_rad})
      *term_rad = first.take(gnss::navic::kAngleHarmonic);
    for (double* term_m : {&p.crc_m, &p.crs_m}) *term_m = first.take(gnss::navic::kRadiusHarmonic);
    p.i_dot_radps = first.take(kIDot);

    BitReader second(subframes_[1], 30);
    p.m0_rad = second.take(kOrbitAngle);
    p.toe = nearest_time(sent, second.take(16) * kEphemerisTimeStepNs);
    p.e = second.take(kEccentricity);
    p.sqrt_a = second.take(kSqrtA);
    for (double* angle_rad : {&p.omega0_rad, &p.omega_rad}) *angle_rad = second.take(kOrbitAngle);
    p.omega_dot_radps = second.take(gnss::navic::kRate);
    p.i0_rad = second.take(kOrbitAngle);
    if (p.toe == p.toc) broadcasts.add(p, sent);
  }

  std::array<gnss::Bits, 2> subframes_;
};

}  // namespace

std::unique_ptr<Decoder> make_navic_decoder(gnss::SatelliteId satellite) {
  return std::make_unique<NavicDecoder>(satellite);
}

}  // namespace navforge::receiver
