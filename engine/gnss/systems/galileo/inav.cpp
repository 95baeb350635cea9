#include "navforge/engine/gnss/systems/galileo/galileo.hpp"

#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/signals/fec.hpp"
#include "navforge/engine/gnss/systems/galileo/galileo_pages.hpp"
#include "navforge/engine/gnss/systems/galileo/galileo_terms.hpp"

namespace navforge::gnss {
namespace galileo::inav {
namespace {

constexpr int64_t kPageNs = 2 * kNsPerSecond;
constexpr int64_t kSubframeNs = 15 * kPageNs;

// OS SIS ICD, 4.3.3 and 4.3.4.
struct Schedule {
  Band band;
  int64_t lag_ns;
  int almanac_lead;
  std::array<int, 15> word_types;  // of even subframes
};
constexpr Schedule kOnE1{Band::kE1, kNsPerSecond, 6, {2, 4, 6, 7, 8, 17, 19, 0, 0, 0, 1, 3, 5, 0, 0}};
constexpr Schedule kOnE5b{Band::kE5b, 0, 0, {1, 3, 5, 7, 8, 0, 0, 0, 0, 0, 2, 4, 6, 0, 0}};

int type_in_odd_subframe(int type) {
  if (type >= 17) return type + 1;
  return type >= 7 ? type + 2 : type;
}

Bits almanac_word(int type, const AlmanacGroup& group, const GpsOffset& offset) {
  const auto part = [&](int place, int first, int end = 133) {
    return part_of(group.entry(place, {Band::kE5b, Band::kE1}), first, end);
  };
  switch (type) {
    case 7:
      return pack({group.issue(), group.reference_time(), part(0, 0, 100), {0, 6}});
    case 8:
      return pack({group.issue(), part(0, 100), part(1, 0, 84), {0, 1}});
    case 9:
      return pack({group.issue(), group.reference_time(), part(1, 84), part(2, 0, 57)});
    default:
      return pack({group.issue(), part(2, 57), offset.terms, offset.hour, offset.week});
  }
}

Bits word(int type, const Sky& sky, const Ephemeris& p, GpsTime page_start, int almanac_lead) {
  if (type >= 17) return parity_word(type, p);
  if (type >= 7)
    return almanac_word(type, {sky, page_start, 2 * kSubframeNs, almanac_lead}, {sky, page_start});
  switch (type) {
    case 0:  // spare, with a valid time
      return pack({{0b10, 2}, alternating_bits(0, 88), week_number(page_start), time_of_week(page_start)});
    case 5:
      return pack({ionosphere_terms(sky, page_start),
                   {p.as<GalileoTerms>().bgd_e5a_s, kBgd},
                   {p.as<GalileoTerms>().bgd_e5b_s, kBgd},
                   signal_health(p, Band::kE5b),
                   signal_health(p, Band::kE1),
                   data_validity(p, Band::kE5b),
                   data_validity(p, Band::kE1),
                   week_number(page_start),
                   time_of_week(page_start),
                   alternating_bits(0, 23)});
    case 6:
      return pack({utc_terms(sky, page_start), time_of_week(page_start), {0, 3}});
    default:
      return ephemeris_word(type, p);
  }
}

// E1 has no authentication data, and the spare pattern for search and rescue. E5b reserves these bits.
Bits page(const Bits& word, Band band, GpsTime start) {
  const Cell sync{0b0101100000, 10};
  const Bits extras = band == Band::kE1 ? pack({{0, 40}, alternating_bits(1, 22), {0, 2}}) : Bits(64);
  const auto [even, odd] = page_parts(word, extras, band == Band::kE1 ? sync_pattern(start) : 0);
  return pack({sync, galileo_coded(even), sync, galileo_coded(odd)});
}

Frame subframe(const Schedule& schedule, const Sky& sky, SatelliteId satellite, GpsTime time) {
  const int64_t number = floor_div(time.ns - schedule.lag_ns, kSubframeNs);
  const GpsTime start{number * kSubframeNs};
  const Ephemeris ephemeris = sky.constellation().broadcast(satellite, start).ephemeris;
  Frame frame{start + schedule.lag_ns, 4'000'000};
  GpsTime page_start = frame.start;
  for (int type : schedule.word_types) {
    if (number % 2 != 0) type = type_in_odd_subframe(type);
    const Bits bits = pack({{type, 6}, word(type, sky, ephemeris, page_start, schedule.almanac_lead)});
    frame.symbols = pack({std::move(frame.symbols), page(bits, schedule.band, page_start)});
    page_start = page_start + kPageNs;
  }
  return frame;
}

}  // namespace

// 4.3.5. The spare bits are those that real satellites send.
Bits ephemeris_word(int type, const Ephemeris& p) {
  const Cell issue{p.as<GalileoTerms>().iod_nav, 10};
  switch (type) {
    case 1:
      return pack({issue,
                   ephemeris_time(p.toe),
                   {p.m0_rad, lnav::kOrbitAngle},
                   {p.e, lnav::kEccentricity},
                   {p.sqrt_a, lnav::kSqrtA},
                   {0b11, 2}});
    case 2:
      return pack({issue,
                   {p.omega0_rad, lnav::kOrbitAngle},
                   {p.i0_rad, lnav::kOrbitAngle},
                   {p.omega_rad, lnav::kOrbitAngle},
                   {p.i_dot_radps, lnav::kIDot},
                   {0b01, 2}});
    case 3:
      return pack({issue,
                   {p.omega_dot_radps, lnav::kOmegaDot},
                   {p.delta_n_radps, lnav::kDeltaN},
                   {p.cuc_rad, lnav::kAngleHarmonic},
                   {p.cus_rad, lnav::kAngleHarmonic},
                   {p.crc_m, lnav::kRadiusHarmonic},
                   {p.crs_m, lnav::kRadiusHarmonic},
                   {p.as<GalileoTerms>().sisa_index, 8}});
    default:
      return pack({issue,
                   {p.satellite.prn, 6},
                   {p.cic_rad, lnav::kAngleHarmonic},
                   {p.cis_rad, lnav::kAngleHarmonic},
                   clock_terms(p, 0),
                   {0b01, 2}});
  }
}

// 5.1.13: any four different words of 1 to 4 and 17 to 20 give the whole ephemeris.
Bits parity_word(int type, const Ephemeris& p) {
  Bits information =
      pack({{1, 6}, {p.as<GalileoTerms>().iod_nav, 2}, {p.as<GalileoTerms>().iod_nav >> 2, 8}});
  for (int source = 1; source <= 4; ++source) {
    information = pack({information, part_of(ephemeris_word(source, p), 10, 122)});
  }
  const Bits parity = reed_solomon_parity(information);
  const int first = 120 * (type - 17);
  return pack({part_of(parity, first, first + 8),
               {p.as<GalileoTerms>().iod_nav, 2},
               part_of(parity, first + 8, first + 120)});
}

int sync_pattern(GpsTime start) {
  constexpr std::array kPatterns = {0x04, 0x2B, 0x2F};
  return kPatterns.at(start.ns_of_week() / kPageNs % 3);
}

// 4.3.2.3: both have one CRC.
std::array<Bits, 2> page_parts(const Bits& word, const Bits& extras, int pattern) {
  const Bits even = pack({{0b00, 2}, part_of(word, 0, 112)});
  const Bits odd = pack({{0b10, 2}, part_of(word, 112, 128), extras});
  return {even, pack({odd, crc24q(pack({even, odd})), {pattern, 8}})};
}

}  // namespace galileo::inav

Frame inav_e1_frame(const Sky& sky, SatelliteId satellite, GpsTime time) {
  return galileo::inav::subframe(galileo::inav::kOnE1, sky, satellite, time);
}

Frame inav_e5b_frame(const Sky& sky, SatelliteId satellite, GpsTime time) {
  return galileo::inav::subframe(galileo::inav::kOnE5b, sky, satellite, time);
}

}  // namespace navforge::gnss
