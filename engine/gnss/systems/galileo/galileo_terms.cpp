#include "navforge/engine/gnss/systems/galileo/galileo_terms.hpp"

#include "navforge/engine/core/geodesy/constants.hpp"
#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/systems/galileo/galileo_ionosphere.hpp"

namespace navforge::gnss::galileo {
namespace {

constexpr int64_t kHourNs = 3600 * kNsPerSecond;
constexpr int64_t kAlmanacTimeStepNs = 600 * kNsPerSecond;
constexpr int kAlmanacGroups = 12;

// 5.1.10.
constexpr Field kAlmanacDeltaSqrtA{13, 0x1p-9};
constexpr Field kAlmanacEccentricity{11, 0x1p-16, Field::kUnsigned};
constexpr Field kAlmanacAngle{16, 0x1p-15 * kSemicircleRad, Field::kAngle};

}  // namespace

Bits data_validity(const Ephemeris& ephemeris, Band band) {
  return pack({{ephemeris.health >> static_cast<int>(band), 1}});
}

Bits signal_health(const Ephemeris& ephemeris, Band band) {
  return pack({{ephemeris.health >> (static_cast<int>(band) + 1), 2}});
}

Bits week_number(GpsTime time) { return pack({{time.week() - kFirstGpsWeek, 12}}); }
Bits time_of_week(GpsTime time) { return pack({{time.ns_of_week() / kNsPerSecond, 20}}); }
Bits ephemeris_time(GpsTime time) { return pack({{time.ns_of_week() / kEphemerisTimeStepNs, 14}}); }

Bits clock_terms(const Ephemeris& ephemeris, double ahead_s) {
  return pack({ephemeris_time(ephemeris.toc),
               {ephemeris.af0_s + ahead_s, kAf0},
               {ephemeris.af1_sps, kAf1},
               {ephemeris.af2_sps2, kAf2}});
}

// 5.1.6. ai1 and ai2 vary the level with latitude. It is fitted at the receiver's place, so they are 0.
Bits ionosphere_terms(const Sky& sky, GpsTime time) {
  return pack({{ionisation_level_sfu(sky, time), kAi0}, {0, 11}, {0, 14}, {0, 5}});
}

// 5.1.7.
Bits utc_terms(const Sky& sky, GpsTime time) {
  const UtcOffset gps = sky.utc_offset(time);
  const GpsTime reference = gps.reference - floor_mod(gps.reference.ns, kHourNs);
  const double a0_s = gps.a0_s + gps.a1_sps * seconds_from_ns(reference - gps.reference) +
                      sky.system_ahead_s(System::kGalileo);
  const LeapNotice leap = sky.leap_notice(time);
  return pack({{a0_s, lnav::kUtcA0},
               {gps.a1_sps, lnav::kUtcA1},
               {leap.current_s, 8},
               {reference.ns_of_week() / kHourNs, 8},
               {reference.week() - kFirstGpsWeek, 8},
               {leap.week - kFirstGpsWeek, 8},
               {leap.day, 3},
               {leap.future_s, 8}});
}

// 5.1.8. The offset is constant, and referred to the start of the day.
GpsOffset::GpsOffset(const Sky& sky, GpsTime time)
    : terms(pack({{sky.system_ahead_s(System::kGalileo), kGpsOffsetA0}, {0, 12}})),
      hour(pack({{time.ns_of_week() / (24 * kHourNs) * 24, 8}})),
      week(pack({{time.week() - kFirstGpsWeek, 6}})) {}

AlmanacGroup::AlmanacGroup(const Sky& sky, GpsTime time, int64_t round_ns, int lead)
    : almanac_(sky.constellation(), System::kGalileo, time - floor_mod(time.ns, round_ns),
               kAlmanacTimeStepNs),
      first_prn_(3 * static_cast<int>((time.ns_of_week() / round_ns + lead) % kAlmanacGroups) + 1) {}

Bits AlmanacGroup::issue() const { return pack({{floor_div(almanac_.toa().ns, 24 * kHourNs), 4}}); }

Bits AlmanacGroup::reference_time() const {
  return pack(
      {{almanac_.toa().week() - kFirstGpsWeek, 2}, {almanac_.toa().ns_of_week() / kAlmanacTimeStepNs, 10}});
}

Bits AlmanacGroup::entry(int place, std::initializer_list<Band> bands) const {
  const Ephemeris p = almanac_.entry(first_prn_ + place).value_or(Ephemeris{});
  const double delta_sqrt_a = p.sqrt_a - std::sqrt(29'600e3);
  Bits bits = pack({{p.satellite.prn, 6},
                    {delta_sqrt_a, kAlmanacDeltaSqrtA},
                    {p.e, kAlmanacEccentricity},
                    {p.omega_rad, kAlmanacAngle},
                    {p.i0_rad - 56 * kRadPerDeg, {11, 0x1p-14 * kSemicircleRad}},
                    {p.omega0_rad, kAlmanacAngle},
                    {p.omega_dot_radps, {11, 0x1p-33 * kSemicircleRad}},
                    {p.m0_rad, kAlmanacAngle},
                    {p.af0_s, {16, 0x1p-19}},
                    {p.af1_sps, {13, 0x1p-38}}});
  for (const Band band : bands) bits = pack({bits, signal_health(p, band)});
  // SVID 0 marks an empty place. The two satellites in eccentric orbits, E14 and E18, do not fit.
  const bool fits = kAlmanacDeltaSqrtA.holds(delta_sqrt_a) && kAlmanacEccentricity.holds(p.e);
  return fits ? bits : Bits(bits.size());
}

}  // namespace navforge::gnss::galileo
