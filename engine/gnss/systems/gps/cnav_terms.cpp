#include "navforge/engine/gnss/systems/gps/cnav_terms.hpp"

#include "navforge/engine/gnss/signals/daily_almanac.hpp"
#include "navforge/engine/gnss/signals/modern_terms.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/gnss/systems/gps/gps.hpp"

namespace navforge::gnss::cnav {
namespace {

// Any fault in LNAV's health marks all three bands.
int health_by_band(const Ephemeris& p) { return is_healthy(p, '1') ? 0 : 0b111; }

Bits almanac_reference(const DailyAlmanac& almanac) {
  return pack({{almanac.toa().week(), 13}, {almanac.toa().ns_of_week() / lnav::kAlmanacTimeStepNs, 8}});
}

Bits offset_reference(GpsTime time) { return pack({sixteenths_of_week(time), {time.week(), 13}}); }

// PRN 0 ends a list, and filler follows it.
Bits filled_up(const Bits& list, size_t count, int prn_bits) {
  return list.size() == count
             ? list
             : pack({list, {0, prn_bits}, alternating_bits(1, count - list.size() - prn_bits)});
}

}  // namespace

// The prediction dates from the start of the fit interval. URA_ED has the whole of LNAV's accuracy, so the
// other three indices are the least.
Status status_of(const Ephemeris& p) {
  return {p.toe - p.fit_interval_h * 1800 * kNsPerSecond,
          health_by_band(p),
          p.as<GpsTerms>().ura_index,
          {-15, 7, 7},
          0};
}

Cell step_of_week(GpsTime time) { return {time.ns_of_week() / kCnavTimeStepNs, 11}; }

Bits first_orbit_terms(const Ephemeris& p) {
  return orbit_shape_terms(p, reference_axis_m(p.satellite.system));
}

Bits second_orbit_terms(const Ephemeris& p) {
  return orbit_plane_terms(p, {p.omega_dot_radps - kReferenceOmegaDotRadps, kModernRate});
}

Bits clock_accuracy(const Status& status) {
  return pack({{status.ura_ned[0], 5}, {status.ura_ned[1], 3}, {status.ura_ned[2], 3}});
}

Bits clock_terms(const Ephemeris& p) {
  return pack({{p.af0_s, kAf0}, {p.af1_sps, kAf1}, {p.af2_sps2, kAf2}});
}

Cell delay(const Ephemeris& p, GpsTerms::Delay which) { return {p.as<GpsTerms>().delay_s(which), kDelay}; }

Bits inter_signal_corrections(const Ephemeris& p) {
  return pack({delay(p, GpsTerms::kIscL1Ca), delay(p, GpsTerms::kIscL2c), delay(p, GpsTerms::kIscL5I),
               delay(p, GpsTerms::kIscL5Q)});
}

// Figure 30-6.
Bits utc_terms(const Sky& sky, GpsTime time) {
  const UtcOffset offset = sky.utc_offset(time);
  const LeapNotice leap = sky.leap_notice(time);
  return pack({time_offset_terms(offset.a0_s, offset.a1_sps),
               {leap.current_s, 8},
               offset_reference(offset.reference),
               {leap.week, 13},
               {leap.day, 4},
               {leap.future_s, 8}});
}

GalileoOffset::GalileoOffset(const Sky& sky, GpsTime time)
    : reference(offset_reference(time - floor_mod(time.ns, kNsPerDay))),
      system(pack({{0b001, 3}})),
      terms(time_offset_terms(-sky.system_ahead_s(System::kGalileo))) {}

Cell prn_cell(SatelliteId satellite, int bits) {
  return {satellite.prn + (satellite.system == System::kQzss ? kQzssPrnOffset : 0), bits};
}

// Figure 30-16.
Bits reduced_almanacs(const Sky& sky, System system, GpsTime time, int64_t turn, int prn_bits, int packets) {
  const DailyAlmanac almanac(sky.constellation(), system, time, lnav::kAlmanacTimeStepNs);
  const int turns = (facts_of(system).last_prn + packets - 1) / packets;
  const int first_prn = packets * static_cast<int>(floor_mod(turn, turns)) + 1;
  Bits list;
  for (int prn = first_prn; prn < first_prn + packets; ++prn) {
    if (const std::optional<Ephemeris> p = almanac.entry(prn))
      list = pack({list,
                   prn_cell(p->satellite, prn_bits),
                   reduced_almanac_terms(*p, reference_axis_m(system)),
                   {health_by_band(*p), 3}});
  }
  return pack({almanac_reference(almanac), filled_up(list, packets * (prn_bits + 25), prn_bits)});
}

// Figure 30-10.
Bits midi_almanac(const Sky& sky, System system, GpsTime time, int64_t turn, int prn_bits) {
  const DailyAlmanac almanac(sky.constellation(), system, time, lnav::kAlmanacTimeStepNs);
  Bits entry;
  if (const std::optional<Ephemeris> p =
          almanac.entry(static_cast<int>(floor_mod(turn, facts_of(system).last_prn)) + 1)) {
    const ReferenceOrbit reference = reference_orbit(p->satellite);
    entry = pack({prn_cell(p->satellite, prn_bits),
                  {health_by_band(*p), 3},
                  {p->e - reference.e, kMidiEccentricity},
                  {p->i0_rad - reference.i_rad, kMidiDeltaI},
                  {p->omega_dot_radps, kMidiOmegaDot},
                  {p->sqrt_a, kMidiSqrtA},
                  {p->omega0_rad, kMidiAngle},
                  midi_almanac_end(*p)});
  }
  return pack({almanac_reference(almanac), filled_up(entry, prn_bits + 122, prn_bits)});
}

}  // namespace navforge::gnss::cnav
