#include "navforge/engine/gnss/systems/gps/lnav.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/signals/daily_almanac.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/gnss/systems/gps/gps.hpp"

namespace navforge::gnss {
namespace lnav {
namespace {

constexpr int kDataBitsPerWord = 24;
constexpr int kBitsPerWord = 30;

// IS-GPS-200, table 20-XIV. `previous` is the word sent before, whose last two bits are D29* and D30*.
uint32_t with_parity(uint32_t data, uint32_t previous) {
  constexpr uint32_t kD29 = 2U << kDataBitsPerWord;
  constexpr uint32_t kD30 = 1U << kDataBitsPerWord;
  constexpr std::array<uint32_t, 6> kSums = {kD29 | 0xEC7CD2, kD30 | 0x763E69, kD29 | 0xBB1F34,
                                             kD30 | 0x5D8F9A, kD30 | 0xAEC7CD, kD29 | 0x2DEA27};
  const uint32_t inputs = (previous << kDataBitsPerWord) | data;
  uint32_t word = (previous & 1) != 0 ? data ^ 0xFFFFFF : data;
  for (const uint32_t sum : kSums) word = (word << 1) | (std::popcount(inputs & sum) & 1);
  return word;
}

// Ten words of 24 data bits, filled in the order in which they are sent (IS-GPS-200, figure 20-1,
// 20.3.3.1 and 20.3.3.2).
class Subframe {
 public:
  /// Writes the telemetry and handover words of subframe `id`, 1 to 5, of the frame that starts at `frame`.
  Subframe(GpsTime frame, int id, const SpareTerms& spare) {
    constexpr int64_t kSubframeNs = kFrameNs / 5;
    put(0x8B, 8);  // preamble
    put(spare.telemetry, 16);
    put((frame + id * kSubframeNs).ns_of_week() / kSubframeNs, 17);  // the start of the next subframe
    put(spare.flags, 2);
    put(id, 3);
    put(0, 2);
  }

  /// The low `bits` bits of `value`.
  void put(int64_t value, int bits) {
    for (int bit = bits - 1; bit >= 0; --bit) {
      uint32_t& word = words_.at(used_bits_++ / kDataBitsPerWord);
      word = (word << 1) | ((value >> bit) & 1);
    }
  }

  void put(double value, const Field& field) { put(field.count(value), field.bits); }
  /// Ones and zeros in turn, which is what reserved bits and empty pages carry.
  void put_filler(int bits) {
    for (int i = 0; i < bits; ++i) put(used_bits_ + 1, 1);
  }

  /// Fills what is left, and appends the 300 bits that are sent.
  void send(Bits& symbols) {
    put_filler(static_cast<int>(words_.size()) * kDataBitsPerWord - 2 - used_bits_);
    put(0, 2);
    uint32_t previous = 0;
    for (size_t i = 0; i < words_.size(); ++i) {
      uint32_t data = words_[i];
      // The last two data bits of words 2 and 10 are chosen so that those words end in 00.
      while ((i == 1 || i == 9) && (with_parity(data, previous) & 3) != 0) ++data;
      previous = with_parity(data, previous);
      for (int bit = kBitsPerWord - 1; bit >= 0; --bit) symbols.push_back((previous >> bit) & 1);
    }
  }

 private:
  std::array<uint32_t, 10> words_{};
  int used_bits_ = 0;
};

// IS-GPS-200, table 20-V: the "SV ID" says what a page holds. 1 to 32 are almanacs.
constexpr int kPageCount = 25;
constexpr int kDummyPage = 0;
constexpr int kHealthPage = 51;
constexpr int kCorrectionPage = 52;
constexpr int kTextPage = 55;
constexpr int kIonosphereUtcPage = 56;
constexpr int kJapanIonosphereUtcPage = 61;  // of QZSS
constexpr int kConfigurationPage = 63;
constexpr std::array<int, kPageCount> kSubframe4Pages = {57, 25, 26, 27, 28, 57, 29, 30, 31, 32, 57, 62, 52,
                                                         53, 54, 57, 55, 56, 58, 59, 57, 60, 61, 62, 63};

// QZSS has no fixed order of pages. Here subframe 4 has the two ionospheres in turn, and subframe 5 these.
constexpr std::array kQzssSubframe5Pages = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, kHealthPage, kTextPage};

// Table 20-VI.
constexpr Field kAlmanacEccentricity{16, 0x1p-21, Field::kUnsigned};
constexpr Field kAlmanacDeltaI{16, 0x1p-19 * kSemicircleRad};
constexpr Field kAlmanacOmegaDot{16, 0x1p-38 * kSemicircleRad};
constexpr Field kAlmanacSqrtA{24, 0x1p-11, Field::kUnsigned};
constexpr Field kAlmanacAngle{24, 0x1p-23 * kSemicircleRad, Field::kAngle};
constexpr Field kAlmanacAf0{11, 0x1p-20};
constexpr Field kAlmanacAf1{11, 0x1p-38};

bool fits_almanac(const Ephemeris& orbit) {
  const ReferenceOrbit reference = reference_orbit(orbit.satellite);
  return kAlmanacEccentricity.holds(orbit.e - reference.e) &&
         kAlmanacDeltaI.holds(orbit.i0_rad - reference.i_rad);
}

// 20.3.3.5.1.2.
void put_orbit(Subframe& out, const Ephemeris& orbit) {
  const ReferenceOrbit reference = reference_orbit(orbit.satellite);
  out.put(orbit.e - reference.e, kAlmanacEccentricity);
  out.put(orbit.toe.ns_of_week() / kAlmanacTimeStepNs, 8);
  out.put(orbit.i0_rad - reference.i_rad, kAlmanacDeltaI);
  out.put(orbit.omega_dot_radps, kAlmanacOmegaDot);
  out.put((orbit.health & 0b100000) != 0 ? 0b111 : 0, 3);  // all data bad, or all good (table 20-VII)
  out.put(orbit.health, 5);
  out.put(orbit.sqrt_a, kAlmanacSqrtA);
  out.put(orbit.omega0_rad, kAlmanacAngle);
  out.put(orbit.omega_rad, kAlmanacAngle);
  out.put(orbit.m0_rad, kAlmanacAngle);
  const int64_t af0 = kAlmanacAf0.count(orbit.af0_s);
  out.put(af0 >> 3, 8);
  out.put(orbit.af1_sps, kAlmanacAf1);
  out.put(af0, 3);
}

// 20.3.3.5.1.3: six ones stand for a satellite that is not there.
void put_health(Subframe& out, const DailyAlmanac& almanac, int first_prn, int last_prn) {
  for (int prn = first_prn; prn <= last_prn; ++prn) {
    const std::optional<Ephemeris> entry = almanac.entry(prn);
    out.put(entry ? entry->health : 0b111111, 6);
  }
}

// 20.3.3.5.1.4.
void put_configurations(Subframe& out, const DailyAlmanac& almanac) {
  constexpr int kAntiSpoofingBlockIif = 0b1011;
  for (int prn = 1; prn <= kGpsPrnCount; ++prn) out.put(almanac.entry(prn) ? kAntiSpoofingBlockIif : 0, 4);
  out.put_filler(2);
  put_health(out, almanac, 25, kGpsPrnCount);
}

// 20.3.3.5.1.6 and 20.3.3.5.1.7.
void put_ionosphere_and_utc(Subframe& out, const Sky& sky, GpsTime frame) {
  for (size_t n = 0; n < kAlpha.size(); ++n) out.put(sky.klobuchar().alpha[n], kAlpha[n]);
  for (size_t n = 0; n < kBeta.size(); ++n) out.put(sky.klobuchar().beta[n], kBeta[n]);
  const UtcOffset offset = sky.utc_offset(frame);
  out.put(offset.a1_sps, kUtcA1);
  out.put(offset.a0_s, kUtcA0);
  out.put(offset.reference.ns_of_week() / kAlmanacTimeStepNs, 8);
  out.put(offset.reference.week(), 8);
  const LeapNotice leap = sky.leap_notice(frame);
  for (const int term : {leap.current_s, leap.week, leap.day, leap.future_s}) out.put(term, 8);
}

// Receivers tell a page by its ID, so the order may differ from the ICD's. The first frame may start before
// the run or before the receiver has lock, so the second has the ionosphere too, and then every fourth.
int prompt_page(int64_t frame_of_run) {
  if (frame_of_run == 0 || floor_mod(frame_of_run, 4) == 1) return kIonosphereUtcPage;
  const int64_t turn = floor_mod(frame_of_run - floor_div(frame_of_run + 2, 4), kPageCount - 1);
  const int64_t skipped = std::ranges::find(kSubframe4Pages, kIonosphereUtcPage) - kSubframe4Pages.begin();
  return kSubframe4Pages.at(turn < skipped ? turn : turn + 1);
}

int page_due(const Sky& sky, System system, GpsTime frame, int id, int index) {
  if (system == System::kQzss) {
    if (id == 5) return kQzssSubframe5Pages.at(index);
    return index % 2 == 0 ? kIonosphereUtcPage : kJapanIonosphereUtcPage;
  }
  if (id == 5) return index + 1 < kPageCount ? index + 1 : kHealthPage;
  if (sky.page_order() == PageOrder::kIcd) return kSubframe4Pages.at(index);
  if (sky.page_order() == PageOrder::kEveryFrame) return kIonosphereUtcPage;
  return prompt_page(floor_div(frame.ns, kFrameNs) - floor_div(sky.run_start().ns, kFrameNs));
}

// Subframe 4 or 5 of the frame that starts at `frame`. All of a system send the same page.
Subframe paged_subframe(const Sky& sky, System system, GpsTime frame, int id) {
  const bool qzss = system == System::kQzss;
  // The cycle starts again with each week (20.3.4.1).
  const int index =
      static_cast<int>(frame.ns_of_week() / kFrameNs % (qzss ? std::ssize(kQzssSubframe5Pages) : kPageCount));
  const DailyAlmanac almanac(sky.constellation(), system, frame - index * kFrameNs, kAlmanacTimeStepNs);
  int page = page_due(sky, system, frame, id, index);
  std::optional<Ephemeris> orbit = almanac.entry(page);
  if (orbit && !fits_almanac(*orbit)) orbit.reset();
  if (page <= kGpsPrnCount && !orbit) page = kDummyPage;

  Subframe out(frame, id, usual_spare_terms(system));
  out.put(qzss ? 0b11 : 0b01, 2);  // data ID
  out.put(page, 6);
  switch (page) {
    case kHealthPage:
      out.put(almanac.toa().ns_of_week() / kAlmanacTimeStepNs, 8);
      out.put(almanac.toa().week(), 8);
      put_health(out, almanac, 1, qzss ? facts_of(system).last_prn : 24);
      break;
    case kCorrectionPage:  // 20.3.3.5.1.9: no table, and each of its 30 slots marked as empty
      out.put(0b10, 2);
      for (int slot = 0; slot < 30; ++slot) out.put(0b100000, 6);
      break;
    case kTextPage:
      for (const char letter : std::string_view("NAVFORGE SIMULATION   ")) out.put(letter, 8);
      break;
    case kIonosphereUtcPage:
      put_ionosphere_and_utc(out, sky, frame);
      break;
    case kJapanIonosphereUtcPage:  // GPS reserves this page
      if (qzss) put_ionosphere_and_utc(out, sky, frame);
      break;
    case kConfigurationPage:
      put_configurations(out, almanac);
      break;
    default:
      if (orbit) put_orbit(out, *orbit);
  }
  return out;
}

// IS-GPS-200, 20.3.3.3.
Subframe first_subframe(const Ephemeris& ephemeris, GpsTime frame, const SpareTerms& spare) {
  const auto& terms = ephemeris.as<GpsTerms>();
  Subframe out(frame, 1, spare);
  out.put(frame.week(), 10);
  out.put(terms.codes_on_l2, 2);
  out.put(terms.ura_index, 4);
  out.put(ephemeris.health, 6);
  out.put(terms.iodc >> 8, 2);
  out.put(terms.l2p_data_off ? 1 : 0, 1);
  for (const uint8_t bit : spare.reserved) out.put(bit, 1);
  out.put(terms.tgd_s, kTgd);
  out.put(terms.iodc, 8);
  out.put(ephemeris.toc.ns_of_week() / kEphemerisTimeStepNs, 16);
  out.put(ephemeris.af2_sps2, kAf2);
  out.put(ephemeris.af1_sps, kAf1);
  out.put(ephemeris.af0_s, kAf0);
  return out;
}

// 20.3.3.4.
Subframe second_subframe(const Ephemeris& ephemeris, GpsTime frame, const SpareTerms& spare) {
  const auto& terms = ephemeris.as<GpsTerms>();
  Subframe out(frame, 2, spare);
  out.put(terms.iode(), 8);
  out.put(ephemeris.crs_m, kRadiusHarmonic);
  out.put(ephemeris.delta_n_radps, kDeltaN);
  out.put(ephemeris.m0_rad, kOrbitAngle);
  out.put(ephemeris.cuc_rad, kAngleHarmonic);
  out.put(ephemeris.e, kEccentricity);
  out.put(ephemeris.cus_rad, kAngleHarmonic);
  out.put(ephemeris.sqrt_a, kSqrtA);
  out.put(ephemeris.toe.ns_of_week() / kEphemerisTimeStepNs, 16);
  out.put(ephemeris.fit_interval_h > (ephemeris.satellite.system == System::kQzss ? 2 : 4) ? 1 : 0, 1);
  out.put(spare.aodo, 5);
  return out;
}

Subframe third_subframe(const Ephemeris& ephemeris, GpsTime frame, const SpareTerms& spare) {
  const auto& terms = ephemeris.as<GpsTerms>();
  Subframe out(frame, 3, spare);
  out.put(ephemeris.cic_rad, kAngleHarmonic);
  out.put(ephemeris.omega0_rad, kOrbitAngle);
  out.put(ephemeris.cis_rad, kAngleHarmonic);
  out.put(ephemeris.i0_rad, kOrbitAngle);
  out.put(ephemeris.crc_m, kRadiusHarmonic);
  out.put(ephemeris.omega_rad, kOrbitAngle);
  out.put(ephemeris.omega_dot_radps, kOmegaDot);
  out.put(terms.iode(), 8);
  out.put(ephemeris.i_dot_radps, kIDot);
  return out;
}

}  // namespace

// No alert. GPS has anti-spoofing on, and QZSS has none. The AODO says that there is no correction table.
SpareTerms usual_spare_terms(System system) {
  return {0, system == System::kGps ? 0b01 : 0, alternating_bits(0, 87), 0b11111};
}

Bits ephemeris_subframes(const Ephemeris& ephemeris, GpsTime frame, const SpareTerms& spare) {
  Bits symbols;
  first_subframe(ephemeris, frame, spare).send(symbols);
  second_subframe(ephemeris, frame, spare).send(symbols);
  third_subframe(ephemeris, frame, spare).send(symbols);
  return symbols;
}

}  // namespace lnav

// Of QZSS, J07 to J09 are geostationary (IS-QZSS-PNT).
ReferenceOrbit reference_orbit(SatelliteId satellite) {
  if (satellite.system == System::kGps) return {0, 0.3 * kSemicircleRad};
  if (satellite.prn >= 7 && satellite.prn <= 9) return {0, 0};
  return {0.06, 0.25 * kSemicircleRad};
}

Frame lnav_frame(const Sky& sky, SatelliteId satellite, GpsTime time) {
  const GpsTime start = time - floor_mod(time.ns, lnav::kFrameNs);
  const Ephemeris ephemeris = sky.constellation().broadcast(satellite, start).ephemeris;
  Bits symbols = lnav::ephemeris_subframes(ephemeris, start, lnav::usual_spare_terms(satellite.system));
  lnav::paged_subframe(sky, satellite.system, start, 4).send(symbols);
  lnav::paged_subframe(sky, satellite.system, start, 5).send(symbols);
  return {start, 20'000'000, std::move(symbols)};
}

}  // namespace navforge::gnss
