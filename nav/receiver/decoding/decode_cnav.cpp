#include <algorithm>

#include "navforge/engine/gnss/orbits/cnav_times.hpp"
#include "navforge/engine/gnss/signals/fec.hpp"
#include "navforge/engine/gnss/systems/gps/cnav2_checks.hpp"
#include "navforge/engine/gnss/systems/gps/cnav_terms.hpp"
#include "navforge/nav/receiver/decoding/decoder.hpp"
#include "navforge/nav/receiver/decoding/error_correction.hpp"
#include "navforge/nav/receiver/decoding/shared_terms.hpp"

// CNAV on L2C and L5 (IS-GPS-200, appendix III), and CNAV-2 on L1C (IS-GPS-800, 3.5).
namespace navforge::receiver {
namespace {

using gnss::GpsTerms;

// Takes the groups of terms that both messages have, into one ephemeris.
struct CnavTerms {
  CnavTerms(gnss::SatelliteId satellite, GpsTime time) : p(gnss::Ephemeris::blank(satellite)), sent(time) {}

  GpsTime take_time(BitReader& in) const { return nearest_time(sent, in.take(11) * gnss::kCnavTimeStepNs); }
  // From URA_ED to omega.
  void take_shape(BitReader& in) {
    p.as<GpsTerms>().ura_index = std::max(0, static_cast<int>(in.take({5, 1})));
    p.toe = take_time(in);
    p.as<GpsTerms>().iodc = static_cast<int>(p.toe.ns / gnss::kCnavTimeStepNs % 239);  // RINEX 3 needs one
    take_orbit_shape(in, gnss::cnav::reference_axis_m(p.satellite.system), p);
  }
  void take_plane(BitReader& in) {
    take_orbit_plane(in, gnss::kModernRate, p);
    p.omega_dot_radps += gnss::cnav::kReferenceOmegaDotRadps;
  }
  // The least value of a delay says that there is none (table 30-IV).
  void take_clock(BitReader& in, std::initializer_list<GpsTerms::Delay> delays) {
    p.af0_s = in.take(gnss::cnav::kAf0);
    p.af1_sps = in.take(gnss::cnav::kAf1);
    p.af2_sps2 = in.take(gnss::cnav::kAf2);
    auto& terms = p.as<GpsTerms>();
    for (const GpsTerms::Delay delay : delays) {
      const double delay_s = in.take(gnss::cnav::kDelay);
      if (delay_s > gnss::cnav::kDelay.rounded(-1)) terms.known_delays_s[delay] = delay_s;
    }
    terms.tgd_s = terms.delay_s(GpsTerms::kCnavTgd);
  }

  gnss::Ephemeris p;
  GpsTime sent;
};

// Figure 30-6.
gnss::LeapNotice take_cnav_leap_notice(BitReader& in) {
  in.skip(36);
  const int current_s = in.take(8);
  in.skip(29);
  const int week = in.take(13);
  const int day = in.take(4);
  return {current_s, in.take(8), week, day};
}

class CnavDecoder final : public StreamDecoder {
 public:
  CnavDecoder(gnss::SatelliteId satellite, int64_t symbol_ns)
      : StreamDecoder(satellite, symbol_ns, {0x8B}, 300) {}

 private:
  static constexpr size_t kDataFrom = 38;
  static constexpr size_t kAfterClock = kDataFrom + 89;

  std::optional<FrameEnd> decode(const gnss::Bits& message, Broadcasts& broadcasts) override {
    BitReader in(message, 8);
    const int prn = in.take(6);
    const int type = in.take(6);
    const int64_t end_ns = int64_t{in.take(17)} * 6 * kNsPerSecond;
    if (prn != satellite_.prn || end_ns >= kNsPerWeek) return std::nullopt;
    if (type == 10) {
      sent_ = GpsTime::from_week(BitReader(message, kDataFrom).take(13),
                                 floor_mod(end_ns - 600 * symbol_ns(), kNsPerWeek));
    }
    if (type == 10 || type == 11 || type == 30) {
      messages_[type == 30 ? 2 : type - 10] = message;
      assemble(broadcasts);
    }
    if (satellite_.system == gnss::System::kGps) {
      BitReader rest(message, type == 30 ? kAfterClock + 65 : kAfterClock);
      if (type == 30) broadcasts.klobuchar = take_klobuchar(rest);
      if (type == 33) broadcasts.leap_notice = take_cnav_leap_notice(rest);
    }
    return FrameEnd{.ns_of_week = end_ns};
  }

  void assemble(Broadcasts& broadcasts) const {
    if (std::ranges::any_of(messages_, &gnss::Bits::empty)) return;
    CnavTerms terms(satellite_, sent_);
    BitReader first(messages_[0], kDataFrom + 13);
    terms.p.health = 63 * first.take(1);
    for (const char band : {'2', '5'}) broadcasts.flag_band(satellite_, band, first.take(1) != 0);
    first.skip(11);
    terms.take_shape(first);
    BitReader second(messages_[1], kDataFrom);
    const GpsTime second_toe = terms.take_time(second);
    terms.take_plane(second);
    BitReader clock(messages_[2], kDataFrom + 22);
    terms.p.toc = terms.take_time(clock);
    terms.take_clock(clock, {GpsTerms::kCnavTgd, GpsTerms::kIscL1Ca, GpsTerms::kIscL2c, GpsTerms::kIscL5I,
                             GpsTerms::kIscL5Q});
    if (second_toe == terms.p.toe && terms.p.toc == terms.p.toe) broadcasts.add(terms.p, sent_, "CNAV");
  }

  std::array<gnss::Bits, 3> messages_;
  GpsTime sent_;
};

class Cnav2Decoder final : public BlockDecoder {
 public:
  explicit Cnav2Decoder(gnss::SatelliteId satellite) : BlockDecoder(satellite, 10'000'000, {}, 1800) {}

 private:
  // The count of the next frame within two hours. Its top bit is added to the code of the other eight.
  static int time_of_interval(std::span<const float> symbols) {
    std::array<float, 400> matches{};
    for (uint32_t toi = 0; toi < matches.size(); ++toi)
      matches[toi] =
          (toi < 256 ? 1.0F : -1.0F) * (symbols[0] + match_of(symbols.subspan(1), gnss::bch_51(toi % 256)));
    return static_cast<int>(std::ranges::max_element(matches) - matches.begin());
  }

  std::optional<FrameEnd> decode(std::span<const float> symbols, Broadcasts& broadcasts) override {
    constexpr int64_t kFrameS = 18;
    static const LdpcDecoder second_code(gnss::cnav2::kSubframe2Checks);
    static const LdpcDecoder third_code(gnss::cnav2::kSubframe3Checks);
    const std::vector<float> coded = deinterleaved(symbols.subspan(52), 46);
    const std::optional<gnss::Bits> second = second_code.decode(std::span(coded).first(1200));
    if (!second) return std::nullopt;
    BitReader in(*second);
    const int week = in.take(13);
    const int64_t frame = 400 * in.take(8) + floor_mod(time_of_interval(symbols) - 1, 400);
    CnavTerms terms(satellite_, GpsTime::from_week(week, frame * kFrameS * kNsPerSecond));
    in.skip(11);
    terms.p.health = 63 * in.take(1);
    terms.take_shape(in);
    terms.take_plane(in);
    in.skip(11);
    terms.take_clock(in, {GpsTerms::kCnavTgd, GpsTerms::kIscL1cPilot, GpsTerms::kIscL1cData});
    terms.p.toc = terms.p.toe;
    broadcasts.add(terms.p, terms.sent, "CNV2");

    const std::optional<gnss::Bits> third = third_code.decode(std::span(coded).subspan(1200));
    if (third && satellite_.system == gnss::System::kGps && BitReader(*third, 8).take(6) == 1) {
      BitReader page(*third, 14);
      broadcasts.leap_notice = take_cnav_leap_notice(page);
      broadcasts.klobuchar = take_klobuchar(page);
    }
    return FrameEnd{.ns_of_week = (terms.sent + kFrameS * kNsPerSecond).ns_of_week()};
  }
};

}  // namespace

std::unique_ptr<Decoder> make_cnav_decoder(gnss::SatelliteId satellite, int64_t symbol_ns) {
  return std::make_unique<CnavDecoder>(satellite, symbol_ns);
}

std::unique_ptr<Decoder> make_cnav2_decoder(gnss::SatelliteId satellite) {
  return std::make_unique<Cnav2Decoder>(satellite);
}

}  // namespace navforge::receiver
