#include "navforge/engine/gnss/signals/daily_almanac.hpp"
#include "navforge/engine/gnss/signals/fec.hpp"
#include "navforge/engine/gnss/signals/modern_terms.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/gnss/systems/navic/navic.hpp"

// IRNSS SIS ICD for SPS, 5 and 6.
namespace navforge::gnss {
namespace navic {
namespace {

constexpr int64_t kSubframeNs = 12 * kNsPerSecond;
constexpr int64_t kFrameNs = 4 * kSubframeNs;

Cell week_number(int gps_week) { return {gps_week - kFirstGpsWeek, 10}; }

// Table 11.
Bits first_subframe(const Ephemeris& p, GpsTime start) {
  const auto& terms = p.as<NavicTerms>();
  return pack({week_number(start.week()),
               {p.af0_s, lnav::kAf0},
               {p.af1_sps, lnav::kAf1},
               {p.af2_sps2, lnav::kAf2},
               {terms.ura_index, 4},
               sixteenths_of_week(p.toc),
               {terms.tgd_s, lnav::kTgd},
               {p.delta_n_radps, kRate},
               {terms.iodec, 8},
               {0, 10},
               {p.health, 2},
               {p.cuc_rad, kAngleHarmonic},
               {p.cus_rad, kAngleHarmonic},
               {p.cic_rad, kAngleHarmonic},
               {p.cis_rad, kAngleHarmonic},
               {p.crc_m, kRadiusHarmonic},
               {p.crs_m, kRadiusHarmonic},
               {p.i_dot_radps, lnav::kIDot}});
}

// Table 12.
Bits second_subframe(const Ephemeris& p) {
  return pack({{p.m0_rad, lnav::kOrbitAngle},
               sixteenths_of_week(p.toe),
               {p.e, lnav::kEccentricity},
               {p.sqrt_a, lnav::kSqrtA},
               {p.omega0_rad, lnav::kOrbitAngle},
               {p.omega_rad, lnav::kOrbitAngle},
               {p.omega_dot_radps, kRate},
               {p.i0_rad, lnav::kOrbitAngle}});
}

Bits message(int type, Bits data, SatelliteId sender) {
  data.resize(220);
  return pack({{type, 6}, data, {sender.prn, 6}});
}

// Type 7, or the null message if there is no such satellite.
Bits almanac_message(const Sky& sky, SatelliteId sender, GpsTime start, int prn) {
  constexpr Field kAngle{24, 0x1p-23 * kSemicircleRad, Field::kAngle};
  const std::optional<Ephemeris> p =
      DailyAlmanac(sky.constellation(), System::kNavic, start, lnav::kEphemerisTimeStepNs).entry(prn);
  if (!p) return message(0, alternating_bits(1, 220), sender);
  return message(7,
                 pack({week_number(p->toe.week()),
                       {p->e, {16, 0x1p-21, Field::kUnsigned}},
                       sixteenths_of_week(p->toe),
                       {p->i0_rad, kAngle},
                       {p->omega_dot_radps, {16, 0x1p-38 * kSemicircleRad}},
                       {p->sqrt_a, {24, 0x1p-11, Field::kUnsigned}},
                       {p->omega0_rad, kAngle},
                       {p->omega_rad, kAngle},
                       {p->m0_rad, kAngle},
                       {p->af0_s, {11, 0x1p-20}},
                       {p->af1_sps, {11, 0x1p-38}},
                       {prn, 6}}),
                 sender);
}

// Type 9. The offset from GPS time that follows is zero.
Bits utc_message(const Sky& sky, SatelliteId sender, GpsTime start) {
  const UtcOffset offset = sky.utc_offset(start);
  const LeapNotice leap = sky.leap_notice(start);
  const Bits reference = pack({sixteenths_of_week(offset.reference), week_number(offset.reference.week())});
  return message(9,
                 pack({time_offset_terms(offset.a0_s, offset.a1_sps),
                       {leap.current_s, 8},
                       reference,
                       week_number(leap.week),
                       {leap.day, 4},
                       {leap.future_s, 8},
                       time_offset_terms(0),
                       reference}),
                 sender);
}

// The count of time is that of the subframe's end, from 1 to 50,400. No flag is set.
Bits coded_subframe(GpsTime frame, int index, const Bits& data) {
  const Bits bits = with_crc(
      pack({{0x8B, 8}, {frame.ns_of_week() / kSubframeNs + index + 1, 17}, {0, 2}, {index, 2}, {0, 1}, data}),
      262);
  return pack({{0xEB90, 16}, interleaved(convolved(pack({bits, {0, 6}})), 8)});
}

}  // namespace

Klobuchar ionosphere_on_l5(const Sky& sky) {
  Klobuchar model = sky.klobuchar();
  for (double& alpha : model.alpha) alpha *= std::pow(kGpsL1Hz / kGpsL5Hz, 2);
  return lnav::quantised(model);
}

}  // namespace navic

// Subframe 3 has the ionosphere, after an Earth's orientation of zero. Subframe 4 has UTC and the almanac in
// turn.
Frame navic_frame(const Sky& sky, SatelliteId satellite, GpsTime time) {
  using namespace navic;
  const int64_t number = floor_div(time.ns, kFrameNs);
  const GpsTime start{number * kFrameNs};
  const Ephemeris p = sky.constellation().broadcast(satellite, start).ephemeris;
  const Bits third = message(11, pack({Bits(138), klobuchar_terms(ionosphere_on_l5(sky))}), satellite);
  const int prn =
      static_cast<int>(floor_mod(number / 2 + satellite.prn, facts_of(System::kNavic).last_prn)) + 1;
  const Bits fourth =
      number % 2 == 0 ? utc_message(sky, satellite, start) : almanac_message(sky, satellite, start, prn);
  return {
      start, 20'000'000,
      pack({coded_subframe(start, 0, first_subframe(p, start)), coded_subframe(start, 1, second_subframe(p)),
            coded_subframe(start, 2, third), coded_subframe(start, 3, fourth)})};
}

}  // namespace navforge::gnss
