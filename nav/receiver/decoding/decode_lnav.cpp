#include <bit>

#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/nav/receiver/decoding/decoder.hpp"
#include "navforge/nav/receiver/decoding/shared_terms.hpp"

// The legacy message of GPS and QZSS (IS-GPS-200, 20.3).
namespace navforge::receiver {
namespace {

constexpr int64_t kSubframeNs = 6 * kNsPerSecond;
constexpr size_t kHeaderBits = 48;

// The 240 data bits, if every word's parity holds (table 20-XIV). Words 2 and 10 end in two zeros.
std::optional<gnss::Bits> checked_data(std::span<const float> symbols) {
  // The terms of each sum among D29*, D30* and the 24 data bits.
  constexpr std::array<uint32_t, 6> kTerms = {0x2EC7CD2, 0x1763E69, 0x2BB1F34,
                                              0x15D8F9A, 0x1AEC7CD, 0x22DEA27};
  gnss::Bits data;
  uint32_t word = 0;
  for (size_t first = 0; first < symbols.size(); first += 30) {
    for (const float symbol : symbols.subspan(first, 30)) word = word << 1 | (symbol < 0 ? 1 : 0);
    const uint32_t inputs = (word >> 6) ^ ((word >> 30 & 1) * 0xFFFFFF);
    for (size_t sum = 0; sum < kTerms.size(); ++sum) {
      if (((std::popcount(inputs & kTerms[sum]) ^ (word >> (5 - sum))) & 1) != 0) return std::nullopt;
    }
    if ((first == 30 || first == 270) && (word & 3) != 0) return std::nullopt;
    for (int bit = 23; bit >= 0; --bit) data.push_back(inputs >> bit & 1);
  }
  return data;
}

// Subframe 4, page 18.
void read_ionosphere_and_utc(BitReader in, Broadcasts& broadcasts) {
  using namespace gnss::lnav;
  broadcasts.klobuchar = take_klobuchar(in);
  gnss::UtcOffset& offset = broadcasts.utc_offset.emplace();
  offset.a1_sps = in.take(kUtcA1);
  offset.a0_s = in.take(kUtcA0);
  const int64_t reference_ns = in.take(8) * kAlmanacTimeStepNs;
  offset.reference = GpsTime::from_week(broadcasts.full_week(in.take(8), 8), reference_ns);
  broadcasts.leap_notice = {in.take(8), 0, broadcasts.full_week(in.take(8), 8), in.take(8)};
  broadcasts.leap_notice->future_s = in.take(8);
}

class LnavDecoder final : public BlockDecoder {
 public:
  explicit LnavDecoder(gnss::SatelliteId satellite)
      : BlockDecoder(satellite, 20'000'000, {1, 0, 0, 0, 1, 0, 1, 1}, 300) {}

 private:
  std::optional<FrameEnd> decode(std::span<const float> symbols, Broadcasts& broadcasts) override {
    const std::optional<gnss::Bits> data = checked_data(symbols);
    if (!data) return std::nullopt;
    BitReader in(*data, 24);
    const int64_t end_ns = in.take(17) * kSubframeNs;
    const int id = in.take(5) & 7;
    if (end_ns >= kNsPerWeek || id != floor_mod(end_ns / kSubframeNs - 1, 5) + 1) return std::nullopt;
    in.skip(4);
    const int page_id = in.take(6);  // in subframes 4 and 5
    if (id == 4 && page_id == 56 && satellite_.system == gnss::System::kGps)
      read_ionosphere_and_utc(in, broadcasts);
    if (id == 1) first_start_ns_ = end_ns - kSubframeNs;
    if (id <= 3) {
      subframes_[id - 1] = *data;
      assemble(broadcasts);
    }
    return FrameEnd{.ns_of_week = end_ns};
  }

  void assemble(Broadcasts& broadcasts) const {
    using namespace gnss::lnav;
    if (std::ranges::any_of(subframes_, &gnss::Bits::empty)) return;
    auto p = gnss::Ephemeris::blank(satellite_);
    auto& terms = p.as<gnss::GpsTerms>();
    BitReader first(subframes_[0], kHeaderBits);
    const GpsTime sent = GpsTime::from_week(broadcasts.full_week(first.take(10), 10), first_start_ns_);
    terms.codes_on_l2 = first.take(2);
    terms.ura_index = first.take(4);
    p.health = first.take(6);
    terms.iodc = first.take(2) << 8;
    terms.l2p_data_off = first.take(1) == 1;
    first.skip(87);
    terms.tgd_s = first.take(kTgd);
    terms.iodc |= first.take(8);
    p.toc = nearest_time(sent, first.take(16) * kEphemerisTimeStepNs);
    p.af2_sps2 = first.take(kAf2);
    p.af1_sps = first.take(kAf1);
    p.af0_s = first.take(kAf0);

    BitReader second(subframes_[1], kHeaderBits);
    const int second_iode = second.take(8);
    p.crs_m = second.take(kRadiusHarmonic);
    p.delta_n_radps = second.take(kDeltaN);
    p.m0_rad = second.take(kOrbitAngle);
    p.cuc_rad = second.take(kAngleHarmonic);
    p.e = second.take(kEccentricity);
    p.cus_rad = second.take(kAngleHarmonic);
    p.sqrt_a = second.take(kSqrtA);
    p.toe = nearest_time(sent, second.take(16) * kEphemerisTimeStepNs);
    p.fit_interval_h = (satellite_.system == gnss::System::kQzss ? 2 : 4) + 2 * second.take(1);

    BitReader third(subframes_[2], kHeaderBits);
    p.cic_rad = third.take(kAngleHarmonic);
    p.omega0_rad = third.take(kOrbitAngle);
    p.cis_rad = third.take(kAngleHarmonic);
    p.i0_rad = third.take(kOrbitAngle);
    p.crc_m = third.take(kRadiusHarmonic);
    p.omega_rad = third.take(kOrbitAngle);
    p.omega_dot_radps = third.take(kOmegaDot);
    const int third_iode = third.take(8);
    p.i_dot_radps = third.take(kIDot);
    if (second_iode == terms.iode() && third_iode == terms.iode()) broadcasts.add(p, sent);
  }

  std::array<gnss::Bits, 3> subframes_;
  int64_t first_start_ns_ = 0;
};

}  // namespace

std::unique_ptr<Decoder> make_lnav_decoder(gnss::SatelliteId satellite) {
  return std::make_unique<LnavDecoder>(satellite);
}

}  // namespace navforge::receiver
