#include <algorithm>

#include "navforge/engine/gnss/orbits/cnav_times.hpp"
#include "navforge/engine/gnss/signals/fec.hpp"
#include "navforge/engine/gnss/systems/beidou/bcnav_checks.hpp"
#include "navforge/engine/gnss/systems/beidou/bcnav_terms.hpp"
#include "navforge/nav/receiver/decoding/decoder.hpp"
#include "navforge/nav/receiver/decoding/error_correction.hpp"
#include "navforge/nav/receiver/decoding/shared_terms.hpp"

// B-CNAV1, 2 and 3 (BDS-SIS-ICD-B1C, -B2a and -B2b, 6.2).
namespace navforge::receiver {
namespace {

using gnss::BeidouTerms;

constexpr size_t kBdgimBits = 74;

// Takes the groups of terms that the three messages have, into one ephemeris.
struct BcnavTerms {
  BcnavTerms(gnss::SatelliteId satellite, int week, int64_t second_of_week)
      : p(gnss::Ephemeris::blank(satellite)),
        sent(GpsTime::from_week(gnss::beidou::kFirstGpsWeek + week, second_of_week * kNsPerSecond) +
             kBeidouLagNs) {}

  GpsTime take_time(BitReader& in) const {
    return nearest_time(sent, in.take(11) * gnss::kCnavTimeStepNs + kBeidouLagNs);
  }
  void take_shape(BitReader& in) {
    p.toe = take_time(in);
    take_orbit_shape(in, gnss::bcnav::reference_axis_m(in.take(2)), p);
  }
  void take_plane(BitReader& in) { take_orbit_plane(in, gnss::bcnav::kOmegaDot, p); }
  void take_clock(BitReader& in) {
    p.toc = take_time(in);
    p.af0_s = in.take(gnss::bcnav::kAf0);
    p.af1_sps = in.take(gnss::beidou::kAf1);
    p.af2_sps2 = in.take(gnss::beidou::kAf2);
  }
  void take_delays(BitReader& in, std::initializer_list<BeidouTerms::Delay> delays) {
    for (const BeidouTerms::Delay delay : delays)
      p.as<BeidouTerms>().known_delays_s[delay] = in.take(gnss::beidou::kCnavDelay);
  }

  gnss::Ephemeris p;
  GpsTime sent;
};

FrameEnd beidou_frame_end(int64_t second_of_week) {
  return {.ns_of_week = (second_of_week * kNsPerSecond + kBeidouLagNs) % kNsPerWeek};
}

// The code of the PRN serves as a preamble.
class Bcnav1Decoder final : public BlockDecoder {
 public:
  explicit Bcnav1Decoder(gnss::SatelliteId satellite)
      : BlockDecoder(satellite, 10'000'000, gnss::bch_21(satellite.prn), 1800) {}

 private:
  std::optional<FrameEnd> decode(std::span<const float> symbols, Broadcasts& broadcasts) override {
    constexpr size_t kRow = 48;
    static const LdpcDecoder second_code(gnss::bcnav::kB1cSubframe2Checks);
    static const LdpcDecoder third_code(gnss::bcnav::kB1cSubframe3Checks);
    // 6.2.2.4: of the first 33 rows, every third is of subframe 3.
    const std::vector<float> rows = deinterleaved(symbols.subspan(72), kRow);
    std::array<std::vector<float>, 2> coded;
    for (size_t i = 0; i < rows.size(); ++i)
      coded[i / kRow % 3 == 2 && i / kRow < 33 ? 1 : 0].push_back(rows[i]);
    const std::optional<gnss::Bits> second = second_code.decode(coded[0]);
    if (!second) return std::nullopt;
    std::array<float, 200> matches{};
    for (uint32_t count = 0; count < matches.size(); ++count)
      matches[count] = match_of(symbols.subspan(21), gnss::bch_51(count));

    BitReader in(*second);
    const int week = in.take(13);
    const int64_t start_s = 3600 * in.take(8) + 18 * (std::ranges::max_element(matches) - matches.begin());
    BcnavTerms terms(satellite_, week, start_s);
    in.skip(18);
    terms.take_shape(in);
    terms.take_plane(in);
    terms.take_clock(in);
    terms.take_delays(in, {BeidouTerms::kTgdB2aPilot, BeidouTerms::kIscB1cData, BeidouTerms::kTgdB1cPilot});
    if (const std::optional<gnss::Bits> third = third_code.decode(coded[1])) {
      terms.p.health = BitReader(*third, 6).take(2) != 0 ? 1 : 0;
      broadcasts.add(terms.p, terms.sent, "CNV1");
    }
    return beidou_frame_end(start_s + 18);
  }
};

class Bcnav2Decoder final : public BlockDecoder {
 public:
  explicit Bcnav2Decoder(gnss::SatelliteId satellite)
      : BlockDecoder(satellite, 5'000'000, gnss::pack({{0xE24DE8, 24}}), 600) {}

 private:
  static int64_t start_s_of(const gnss::Bits& message) { return 3 * BitReader(message, 12).take(18); }

  std::optional<FrameEnd> decode(std::span<const float> symbols, Broadcasts& broadcasts) override {
    static const LdpcDecoder code(gnss::bcnav::kB2aChecks);
    const std::optional<gnss::Bits> message = code.decode(symbols.subspan(24));
    if (!message || BitReader(*message).take(6) != satellite_.prn) return std::nullopt;
    const int type = BitReader(*message, 6).take(6);
    if (type == 10 || type == 11 || type == 30) {
      messages_[type == 30 ? 2 : type - 10] = *message;
      assemble(broadcasts);
    }
    return beidou_frame_end(start_s_of(*message) + 3);
  }

  // Type 11 has no issue number, and belongs to the type 10 just before it.
  void assemble(Broadcasts& broadcasts) const {
    if (std::ranges::any_of(messages_, &gnss::Bits::empty) ||
        start_s_of(messages_[1]) != start_s_of(messages_[0]) + 3)
      return;
    BitReader first(messages_[0], 30);
    BcnavTerms terms(satellite_, first.take(13), start_s_of(messages_[0]));
    first.skip(10);
    const int iode = first.take(8);
    terms.take_shape(first);
    BitReader second(messages_[1], 30);
    terms.p.health = second.take(2) != 0 ? 1 : 0;
    second.skip(10);
    terms.take_plane(second);
    BitReader clock(messages_[2], 42);
    terms.take_clock(clock);
    if (clock.take(10) % 256 != iode) return;
    terms.take_delays(clock, {BeidouTerms::kTgdB2aPilot, BeidouTerms::kIscB2aData});
    clock.skip(kBdgimBits);
    terms.take_delays(clock, {BeidouTerms::kTgdB1cPilot});
    broadcasts.add(terms.p, terms.sent, "CNV2");
  }

  std::array<gnss::Bits, 3> messages_;
};

class Bcnav3Decoder final : public BlockDecoder {
 public:
  explicit Bcnav3Decoder(gnss::SatelliteId satellite)
      : BlockDecoder(satellite, 1'000'000, gnss::pack({{0xEB90, 16}, {satellite.prn, 6}}), 1000) {}

 private:
  std::optional<FrameEnd> decode(std::span<const float> symbols, Broadcasts& broadcasts) override {
    static const LdpcDecoder code(gnss::bcnav::kB2bChecks);
    const std::optional<gnss::Bits> message = code.decode(symbols.subspan(28));
    if (!message) return std::nullopt;
    BitReader in(*message);
    const int type = in.take(6);
    if (type != 10 && type != 30 && type != 40) return FrameEnd();  // other types have no time
    const int start_s = in.take(20);
    if (type == 10) orbit_ = *message;
    if (type == 30 && !orbit_.empty()) {
      BcnavTerms terms(satellite_, in.take(13), start_s);
      in.skip(4);
      terms.take_clock(in);
      terms.take_delays(in, {BeidouTerms::kTgdB2b});
      in.skip(kBdgimBits + 97 + 138 + 27);  // with UTC, the Earth's orientation and the accuracies
      terms.p.health = in.take(2) != 0 ? 1 : 0;
      BitReader orbit(orbit_, 30);
      terms.take_shape(orbit);
      terms.take_plane(orbit);
      if (terms.p.toe == terms.p.toc) broadcasts.add(terms.p, terms.sent, "CNV3");
    }
    return beidou_frame_end(start_s + 1);
  }

  gnss::Bits orbit_;
};

}  // namespace

std::unique_ptr<Decoder> make_bcnav1_decoder(gnss::SatelliteId satellite) {
  return std::make_unique<Bcnav1Decoder>(satellite);
}

std::unique_ptr<Decoder> make_bcnav2_decoder(gnss::SatelliteId satellite) {
  return std::make_unique<Bcnav2Decoder>(satellite);
}

std::unique_ptr<Decoder> make_bcnav3_decoder(gnss::SatelliteId satellite) {
  return std::make_unique<Bcnav3Decoder>(satellite);
}

}  // namespace navforge::receiver
