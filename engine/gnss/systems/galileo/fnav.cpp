#include "navforge/engine/gnss/systems/galileo/galileo.hpp"

#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/signals/fec.hpp"
#include "navforge/engine/gnss/systems/galileo/galileo_pages.hpp"
#include "navforge/engine/gnss/systems/galileo/galileo_terms.hpp"

namespace navforge::gnss {
namespace galileo::fnav {
namespace {

constexpr int64_t kPageNs = 10 * kNsPerSecond;
constexpr int64_t kSubframeNs = 5 * kPageNs;

Cell issue_of(const Ephemeris& p) { return {p.as<GalileoTerms>().iod_nav, 10}; }
Bits week_and_time(GpsTime start) { return pack({week_number(start), time_of_week(start)}); }

Bits fourth_page(const Sky& sky, const Ephemeris& p, GpsTime start) {
  const GpsOffset offset(sky, start);
  return pack({issue_of(p),
               {p.cic_rad, lnav::kAngleHarmonic},
               {p.cis_rad, lnav::kAngleHarmonic},
               utc_terms(sky, start),
               offset.hour,
               offset.terms,
               offset.week,
               time_of_week(start),
               alternating_bits(0, 5)});
}

Bits almanac_page(int type, const AlmanacGroup& group) {
  const auto entry = [&](int place) { return group.entry(place, {Band::kE5a}); };
  if (type == 5) return pack({group.issue(), group.reference_time(), entry(0), part_of(entry(1), 0, 61)});
  return pack({group.issue(), part_of(entry(1), 61, 131), entry(2), {0, 3}});
}

Frame subframe(const Sky& sky, SatelliteId satellite, GpsTime time) {
  const int64_t number = floor_div(time.ns, kSubframeNs);
  Frame frame{{number * kSubframeNs}, 20'000'000};
  const auto send = [&](int type, const Bits& data) {
    frame.symbols = pack({std::move(frame.symbols), {0b1011'0111'0000, 12}, galileo_coded(page(type, data))});
  };
  const Ephemeris ephemeris = sky.constellation().broadcast(satellite, frame.start).ephemeris;
  send(1, first_page(ephemeris, ionosphere_terms(sky, frame.start), frame.start));
  send(2, second_page(ephemeris, frame.start + kPageNs));
  send(3, third_page(ephemeris, frame.start + 2 * kPageNs));
  send(4, fourth_page(sky, ephemeris, frame.start + 3 * kPageNs));
  const int last_type = number % 2 == 0 ? 5 : 6;
  send(last_type, almanac_page(last_type, {sky, frame.start, 2 * kSubframeNs, 0}));
  return frame;
}

}  // namespace

// OS SIS ICD, 4.2.4.
Bits first_page(const Ephemeris& p, const Bits& ionosphere, GpsTime start) {
  return pack({{p.satellite.prn, 6},
               issue_of(p),
               clock_terms(p, p.as<GalileoTerms>().fnav_clock_ahead_s()),
               {p.as<GalileoTerms>().sisa_index, 8},
               ionosphere,
               {p.as<GalileoTerms>().bgd_e5a_s, kBgd},
               signal_health(p, Band::kE5a),
               week_and_time(start),
               data_validity(p, Band::kE5a),
               alternating_bits(1, 26)});
}

Bits second_page(const Ephemeris& p, GpsTime start) {
  return pack({issue_of(p),
               {p.m0_rad, lnav::kOrbitAngle},
               {p.omega_dot_radps, lnav::kOmegaDot},
               {p.e, lnav::kEccentricity},
               {p.sqrt_a, lnav::kSqrtA},
               {p.omega0_rad, lnav::kOrbitAngle},
               {p.i_dot_radps, lnav::kIDot},
               week_and_time(start)});
}

Bits third_page(const Ephemeris& p, GpsTime start) {
  return pack({issue_of(p),
               {p.i0_rad, lnav::kOrbitAngle},
               {p.omega_rad, lnav::kOrbitAngle},
               {p.delta_n_radps, lnav::kDeltaN},
               {p.cuc_rad, lnav::kAngleHarmonic},
               {p.cus_rad, lnav::kAngleHarmonic},
               {p.crc_m, lnav::kRadiusHarmonic},
               {p.crs_m, lnav::kRadiusHarmonic},
               ephemeris_time(p.toe),
               week_and_time(start),
               alternating_bits(0, 8)});
}

Bits page(int type, const Bits& data) { return with_crc(pack({{type, 6}, data}), 214); }

}  // namespace galileo::fnav

Frame fnav_frame(const Sky& sky, SatelliteId satellite, GpsTime time) {
  return galileo::fnav::subframe(sky, satellite, time);
}

}  // namespace navforge::gnss
