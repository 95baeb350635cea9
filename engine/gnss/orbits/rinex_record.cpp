#include "navforge/engine/gnss/orbits/rinex_record.hpp"

#include "navforge/engine/gnss/orbits/system_time.hpp"

namespace navforge::gnss {

void read_kepler_rows(const RinexRecord& record, Ephemeris& p, bool has_toe) {
  p.af2_sps2 = record.number(0, 3, "af2");
  p.crs_m = record.number(1, 1, "Crs");
  p.delta_n_radps = record.number(1, 2, "Delta n");
  p.m0_rad = record.number(1, 3, "M0");
  p.cuc_rad = record.number(2, 0, "Cuc");
  p.e = record.number(2, 1, "e");
  p.cus_rad = record.number(2, 2, "Cus");
  p.sqrt_a = record.number(2, 3, "sqrt(A)");
  // Writers disagree about the week field (modulo 1024, or that of transmission), so the epoch settles it.
  const int64_t ahead_ns =
      has_toe ? record.whole(3, 0, "toe", kSecondsPerWeek) * kNsPerSecond - record.epoch().ns_of_week() : 0;
  p.toe = p.toc + floor_mod(ahead_ns + kNsPerWeek / 2, kNsPerWeek) - kNsPerWeek / 2;
  p.cic_rad = record.number(3, 1, "Cic");
  p.omega0_rad = record.number(3, 2, "OMEGA0");
  p.cis_rad = record.number(3, 3, "Cis");
  p.i0_rad = record.number(4, 0, "i0");
  p.crc_m = record.number(4, 1, "Crc");
  p.omega_rad = record.number(4, 2, "omega");
  p.omega_dot_radps = record.number(4, 3, "OMEGA DOT");
  p.i_dot_radps = record.number(5, 0, "IDOT");
}

RinexRows kepler_rows(const Ephemeris& p, double first) {
  return {{p.af0_s, p.af1_sps, p.af2_sps2},
          {first, p.crs_m, p.delta_n_radps, p.m0_rad},
          {p.cuc_rad, p.e, p.cus_rad, p.sqrt_a},
          {seconds_from_ns(system_reading(p.satellite.system, p.toe).ns_of_week()), p.cic_rad, p.omega0_rad,
           p.cis_rad},
          {p.i0_rad, p.crc_m, p.omega_rad, p.omega_dot_radps},
          {p.i_dot_radps}};
}

int toe_week(const Ephemeris& p) { return system_reading(p.satellite.system, p.toe).week(); }

double seconds_from_toe_week(const Ephemeris& p, GpsTime reading) {
  return seconds_from_ns(reading - GpsTime::from_week(toe_week(p), 0));
}

}  // namespace navforge::gnss
