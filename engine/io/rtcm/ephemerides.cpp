#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"
#include "navforge/engine/io/rtcm/rtcm.hpp"

// The fields have the widths and scales of each system's own message.
namespace navforge::io::rtcm {
namespace {

using gnss::Bits;
using gnss::Ephemeris;
using gnss::pack;
namespace lnav = gnss::lnav;

GpsTime reading_of(const Ephemeris& p, GpsTime time) {
  return gnss::system_reading(p.satellite.system, time);
}

gnss::Cell time_of_week(const Ephemeris& p, GpsTime time, int64_t step_s, int bits) {
  return {reading_of(p, time).ns_of_week() / (step_s * kNsPerSecond), bits};
}

// From Crs to the node's rate.
Bits kepler_cells(const Ephemeris& p, const gnss::Cell& toe, const gnss::Field& angle = lnav::kAngleHarmonic,
                  const gnss::Field& radius = lnav::kRadiusHarmonic) {
  return pack({{p.crs_m, radius},
               {p.delta_n_radps, lnav::kDeltaN},
               {p.m0_rad, lnav::kOrbitAngle},
               {p.cuc_rad, angle},
               {p.e, lnav::kEccentricity},
               {p.cus_rad, angle},
               {p.sqrt_a, lnav::kSqrtA},
               toe,
               {p.cic_rad, angle},
               {p.omega0_rad, lnav::kOrbitAngle},
               {p.cis_rad, angle},
               {p.i0_rad, lnav::kOrbitAngle},
               {p.crc_m, radius},
               {p.omega_rad, lnav::kOrbitAngle},
               {p.omega_dot_radps, lnav::kOmegaDot}});
}

Bits lnav_clock_cells(const Ephemeris& p) {
  return pack({time_of_week(p, p.toc, 16, 16),
               {p.af2_sps2, lnav::kAf2},
               {p.af1_sps, lnav::kAf1},
               {p.af0_s, lnav::kAf0}});
}

Bits gps_1019(const Ephemeris& p) {
  const auto& terms = p.as<gnss::GpsTerms>();
  return pack({{1019, 12},
               {p.satellite.prn, 6},
               {p.toe.week(), 10},
               {terms.ura_index, 4},
               {terms.codes_on_l2, 2},
               {p.i_dot_radps, lnav::kIDot},
               {terms.iode(), 8},
               lnav_clock_cells(p),
               {terms.iodc, 10},
               kepler_cells(p, time_of_week(p, p.toe, 16, 16)),
               {terms.tgd_s, lnav::kTgd},
               {p.health, 6},
               {terms.l2p_data_off ? 1 : 0, 1},
               {p.fit_interval_h > 4 ? 1 : 0, 1}});
}

Bits qzss_1044(const Ephemeris& p) {
  const auto& terms = p.as<gnss::GpsTerms>();
  return pack({{1044, 12},
               {p.satellite.prn, 4},
               lnav_clock_cells(p),
               {terms.iode(), 8},
               kepler_cells(p, time_of_week(p, p.toe, 16, 16)),
               {p.i_dot_radps, lnav::kIDot},
               {terms.codes_on_l2, 2},
               {p.toe.week(), 10},
               {terms.ura_index, 4},
               {p.health, 6},
               {terms.tgd_s, lnav::kTgd},
               {terms.iodc, 10},
               {p.fit_interval_h > 2 ? 1 : 0, 1}});
}

// RINEX's three bits of health for a signal are its status and then its data's validity, as here.
Bits galileo_1046(const Ephemeris& p) {
  namespace galileo = gnss::galileo;
  const auto& terms = p.as<gnss::GalileoTerms>();
  return pack({{1046, 12},
               {p.satellite.prn, 6},
               {p.toe.week() - 1024, 12},
               {terms.iod_nav, 10},
               {terms.sisa_index, 8},
               {p.i_dot_radps, lnav::kIDot},
               time_of_week(p, p.toc, 60, 14),
               {p.af2_sps2, galileo::kAf2},
               {p.af1_sps, galileo::kAf1},
               {p.af0_s, galileo::kAf0},
               kepler_cells(p, time_of_week(p, p.toe, 60, 14)),
               {terms.bgd_e5a_s, galileo::kBgd},
               {terms.bgd_e5b_s, galileo::kBgd},
               {p.health >> 6, 3},
               {p.health, 3},
               Bits(2)});
}

Bits beidou_1042(const Ephemeris& p) {
  namespace beidou = gnss::beidou;
  const auto& terms = p.as<gnss::BeidouTerms>();
  return pack(
      {{1042, 12},
       {p.satellite.prn, 6},
       {reading_of(p, p.toe).week() - beidou::kFirstGpsWeek, 13},
       {terms.ura_index, 4},
       {p.i_dot_radps, lnav::kIDot},
       {terms.aode, 5},
       time_of_week(p, p.toc, 8, 17),
       {p.af2_sps2, beidou::kAf2},
       {p.af1_sps, beidou::kAf1},
       {p.af0_s, beidou::kAf0},
       {terms.aodc, 5},
       kepler_cells(p, time_of_week(p, p.toe, 8, 17), beidou::kAngleHarmonic, beidou::kRadiusHarmonic),
       {terms.tgd1_s, beidou::kTgd},
       {terms.tgd2_s, beidou::kTgd},
       {p.health, 1}});
}

Bits navic_1041(const Ephemeris& p) {
  namespace navic = gnss::navic;
  const auto& terms = p.as<gnss::NavicTerms>();
  return pack({{1041, 12},
               {p.satellite.prn, 6},
               {p.toe.week(), 10},
               {p.af0_s, lnav::kAf0},
               {p.af1_sps, lnav::kAf1},
               {p.af2_sps2, lnav::kAf2},
               {terms.ura_index, 4},
               time_of_week(p, p.toc, 16, 16),
               {terms.tgd_s, lnav::kTgd},
               {p.delta_n_radps, navic::kRate},
               {terms.iodec, 8},
               Bits(10),
               {p.health, 2},
               {p.cuc_rad, navic::kAngleHarmonic},
               {p.cus_rad, navic::kAngleHarmonic},
               {p.cic_rad, navic::kAngleHarmonic},
               {p.cis_rad, navic::kAngleHarmonic},
               {p.crc_m, navic::kRadiusHarmonic},
               {p.crs_m, navic::kRadiusHarmonic},
               {p.i_dot_radps, lnav::kIDot},
               {p.m0_rad, lnav::kOrbitAngle},
               time_of_week(p, p.toe, 16, 16),
               {p.e, lnav::kEccentricity},
               {p.sqrt_a, lnav::kSqrtA},
               {p.omega0_rad, lnav::kOrbitAngle},
               {p.omega_rad, lnav::kOrbitAngle},
               {p.omega_dot_radps, navic::kRate},
               {p.i0_rad, lnav::kOrbitAngle},
               Bits(4)});
}

// The terms of the fifth string are marked as not available.
Bits glonass_1020(const Ephemeris& p, GpsTime time, const LeapTable& leaps) {
  namespace glonass = gnss::glonass;
  constexpr int kEvery30Minutes = 1;
  constexpr int kGlonassM = 1;
  const auto& terms = p.as<gnss::GlonassTerms>();
  const auto moscow_s = [&](GpsTime instant) {
    return gnss::system_reading(gnss::System::kGlonass, instant, leaps).ns / kNsPerSecond + 3 * 3600;
  };
  const int64_t frame_s = moscow_s(time) % kSecondsPerDay;
  const int64_t interval = moscow_s(p.toe) % kSecondsPerDay / 900;
  const int64_t day_of_four_years =
      (moscow_s(time) / kSecondsPerDay + 5) % 1461 + 1;  // 1980 began such a period
  Bits state;
  for (int axis = 0; axis < 3; ++axis) {
    state = pack({state,
                  {terms.orbit.ecef_mps[axis], glonass::kVelocity},
                  {terms.orbit.ecef_m[axis], glonass::kPosition},
                  {terms.orbit.lunisolar_ecef_mps2[axis], glonass::kAcceleration}});
  }
  return pack({{1020, 12},
               {p.satellite.prn, 6},
               {p.frequency_channel() + 7, 5},
               Bits(2),
               {kEvery30Minutes, 2},
               {frame_s / 3600, 5},
               {frame_s / 60 % 60, 6},
               {frame_s / 30 % 2, 1},
               {p.health, 1},
               {interval % 2, 1},
               {interval, 7},
               state,
               Bits(1),
               {p.af1_sps, glonass::kGamma},
               Bits(2),
               {p.health, 1},
               {-p.af0_s, glonass::kTau},
               {terms.delta_tau_s, glonass::kDeltaTau},
               {terms.age_days, 5},
               Bits(1),
               {terms.accuracy_index, 4},
               {day_of_four_years, 11},
               {kGlonassM, 2},
               Bits(79)});
}

}  // namespace

std::string ephemeris_frame(const Ephemeris& ephemeris, GpsTime time, const LeapTable& leaps) {
  switch (ephemeris.satellite.system) {
    case gnss::System::kGps:
      return framed(gps_1019(ephemeris));
    case gnss::System::kGlonass:
      return framed(glonass_1020(ephemeris, time, leaps));
    case gnss::System::kNavic:
      return framed(navic_1041(ephemeris));
    case gnss::System::kBeidou:
      return framed(beidou_1042(ephemeris));
    case gnss::System::kQzss:
      return framed(qzss_1044(ephemeris));
    case gnss::System::kGalileo:
      return framed(galileo_1046(ephemeris));
    case gnss::System::kSbas:
      break;
  }
  return "";
}

}  // namespace navforge::io::rtcm
