#include "navforge/engine/gnss/systems/beidou/bcnav_terms.hpp"

#include "navforge/engine/gnss/signals/daily_almanac.hpp"
#include "navforge/engine/gnss/signals/modern_terms.hpp"
#include "navforge/engine/gnss/systems/beidou/beidou.hpp"

namespace navforge::gnss::bcnav {
namespace {

Cell step_of_week(GpsTime time) { return {beidou_reading(time).ns_of_week() / kCnavTimeStepNs, 11}; }

DailyAlmanac daily_almanac(const Sky& sky, GpsTime time) {
  return {sky.constellation(), System::kBeidou, time, lnav::kAlmanacTimeStepNs};
}

std::optional<Ephemeris> almanac_entry(const Sky& sky, GpsTime time, int64_t turn) {
  std::vector<int> prns;
  for (const SatelliteId satellite : sky.constellation().satellites()) {
    if (sky.sends(kBeidouB1C, satellite) && !is_beidou_geo(satellite)) prns.push_back(satellite.prn);
  }
  return prns.empty() ? std::nullopt
                      : daily_almanac(sky, time).entry(prns[floor_mod(turn, std::ssize(prns))]);
}

// Table 7-14: the bits of the clock, B1C, B2a and B2b.
Cell almanac_health(const Ephemeris& p) { return {p.health != 0 ? 0xF0 : 0, 8}; }

}  // namespace

// IODE is under 60 for data that is under 12 hours old (table 7-2). The accuracies are those that real
// satellites send.
Status status_of(const Ephemeris& p) {
  return {static_cast<int>(floor_mod(floor_div(p.toe.ns, 3 * kCnavTimeStepNs), 59)),
          p.toe,
          0,
          {-5, -1, -1},
          2,
          0};
}

Cell week_number(GpsTime time) { return {beidou_reading(time).week() - beidou::kFirstGpsWeek, 13}; }

int orbit_type(const Ephemeris& p) { return is_beidou_geo(p.satellite) ? 1 : p.sqrt_a > 6000 ? 2 : 3; }

Bits first_ephemeris_part(const Ephemeris& p) {
  return pack(
      {step_of_week(p.toe), {orbit_type(p), 2}, orbit_shape_terms(p, reference_axis_m(orbit_type(p)))});
}

Bits second_ephemeris_part(const Ephemeris& p) {
  return orbit_plane_terms(p, {p.omega_dot_radps, kOmegaDot});
}

Bits clock_terms(const Ephemeris& p) {
  return pack({step_of_week(p.toc), {p.af0_s, kAf0}, {p.af1_sps, beidou::kAf1}, {p.af2_sps2, beidou::kAf2}});
}

Bits clock_accuracy(const Status& status) {
  return pack({step_of_week(status.predicted_at),
               {status.clock_accuracy[0], 5},
               {status.clock_accuracy[1], 3},
               {status.clock_accuracy[2], 3}});
}

Bits integrity_terms(const Status& status) {
  return pack({{status.integrity_flags, 3}, {status.monitoring_accuracy, 4}});
}

Cell delay(const Ephemeris& p, BeidouTerms::Delay which) {
  return {p.as<BeidouTerms>().delay_s(which), beidou::kCnavDelay};
}

Bits ionosphere_terms(const beidou::BdgimTerms& alpha) {
  Bits bits;
  for (size_t i = 0; i < alpha.size(); ++i) put_field(bits, alpha[i], beidou::kBdgimFields[i]);
  return bits;
}

// 7.12. Days count from 0.
Bits utc_terms(const Sky& sky, GpsTime time) {
  const UtcOffset gps = sky.utc_offset(time);
  const LeapNotice leap = sky.leap_notice(time);
  const int64_t lag_s = facts_of(System::kBeidou).time_lag_s;
  const GpsTime reference = gps.reference + lag_s * kNsPerSecond;
  return pack({time_offset_terms(gps.a0_s + sky.system_ahead_s(System::kBeidou), gps.a1_sps),
               {leap.current_s - lag_s, 8},
               sixteenths_of_week(beidou_reading(reference)),
               week_number(reference),
               {leap.week - beidou::kFirstGpsWeek, 13},
               {leap.day - 1, 3},
               {leap.future_s - lag_s, 8}});
}

// 7.13. The offset is constant, and referred to the start of the week.
Bits gps_offset_terms(const Sky& sky, GpsTime time) {
  return pack(
      {{0b001, 3}, week_number(time), {0, 16}, time_offset_terms(sky.system_ahead_s(System::kBeidou))});
}

Bits earth_orientation_terms(GpsTime time) {
  const GpsTime reading = beidou_reading(time);
  return pack({sixteenths_of_week(reading - floor_mod(reading.ns, kNsPerDay)), Bits(122)});
}

Bits almanac_reference(const Sky& sky, GpsTime time) {
  const GpsTime toa = daily_almanac(sky, time).toa();
  return pack({week_number(toa), {beidou_reading(toa).ns_of_week() / lnav::kAlmanacTimeStepNs, 8}});
}

Bits reduced_almanacs(const Sky& sky, GpsTime time, int64_t turn, int count) {
  Bits bits;
  for (int i = 0; i < count; ++i) {
    const std::optional<Ephemeris> p = almanac_entry(sky, time, turn * count + i);
    bits = pack({bits, p ? pack({{p->satellite.prn, 6},
                                 {orbit_type(*p), 2},
                                 reduced_almanac_terms(*p, reference_axis_m(orbit_type(*p))),
                                 almanac_health(*p)})
                         : Bits(38)});
  }
  return bits;
}

Bits midi_almanac(const Sky& sky, GpsTime time, int64_t turn) {
  const std::optional<Ephemeris> p = almanac_entry(sky, time, turn);
  if (!p) return Bits(156);
  return pack({{p->satellite.prn, 6},
               {orbit_type(*p), 2},
               almanac_reference(sky, time),
               {p->e, kMidiEccentricity},
               {p->i0_rad - 0.3 * kSemicircleRad, kMidiDeltaI},
               {p->sqrt_a, kMidiSqrtA},
               {p->omega0_rad, kMidiAngle},
               {p->omega_dot_radps, kMidiOmegaDot},
               midi_almanac_end(*p),
               almanac_health(*p)});
}

}  // namespace navforge::gnss::bcnav
