#include "navforge/engine/gnss/systems/glonass/glonass.hpp"

#include <algorithm>
#include <bit>
#include <ranges>

#include <Eigen/Geometry>

#include "navforge/engine/core/geodesy/constants.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"
#include "navforge/engine/gnss/orbits/system_time.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"

namespace navforge::gnss {
namespace glonass {

// GLONASS ICD 5.1, table 4.13. From the last bit back, the data take the positions of a Hamming code that are
// not powers of two. The eighth check bit makes the whole string even.
unsigned check_bits(const Bits& bits) {
  unsigned checks = 0;
  unsigned position = 2;
  for (const uint8_t bit : bits | std::views::reverse) {
    position += std::has_single_bit(position + 1) ? 2 : 1;
    if (bit != 0) checks ^= position;
  }
  return checks | ((std::popcount(checks) + std::ranges::count(bits, 1)) % 2 != 0 ? 0x80 : 0);
}

namespace {

// Appends the 200 symbols that are sent for string `number`, 1 to 15. `data` is what follows the number, and
// zeros fill it to 72 bits.
// 3.3.2.2: 1.7 s in relative code under a 100 Hz meander, then 0.3 s of time mark.
void send_string(Bits& symbols, int number, const Bits& data) {
  Bits bits = pack({{number, 5}, data});  // the first is the idle bit
  bits.resize(77);
  put_bits(bits, check_bits(bits), 8);

  int level = 0;
  for (const uint8_t bit : bits) {
    level ^= bit;
    put_bits(symbols, level != 0 ? 0b10 : 0b01, 2);
  }
  put_bits(symbols, kTimeMark, 30);
}

// GLONASS ICD 5.1, table 4.9.
constexpr Field kAlmanacTau{10, 0x1p-18, Field::kSignMagnitude};
constexpr Field kNodeLongitude{21, 0x1p-20 * kSemicircleRad, Field::kSignMagnitude};
constexpr Field kDeltaI{18, 0x1p-20 * kSemicircleRad, Field::kSignMagnitude};
constexpr Field kEccentricity{15, 0x1p-20, Field::kUnsigned};
constexpr Field kPerigee{16, 0x1p-15 * kSemicircleRad, Field::kSignMagnitude};
constexpr Field kNodeTime{21, 0x1p-5, Field::kUnsigned};
constexpr Field kDeltaPeriod{22, 0x1p-9, Field::kSignMagnitude};

// A satellite `after_s` after midnight, in the inertial frame that is Earth-fixed at that instant.
struct OrbitPoint {
  double after_s;
  Eigen::Vector3d position_m;
  Eigen::Vector3d velocity_mps;
  double clock_s;

  Eigen::Vector3d pole() const { return position_m.cross(velocity_mps).normalized(); }
  /// From the ascending node to `direction`, in the plane of the orbit.
  double angle_from_node_rad(const Eigen::Vector3d& direction) const {
    const Eigen::Vector3d node = Eigen::Vector3d::UnitZ().cross(pole());
    return std::atan2(node.cross(direction).dot(pole()), node.dot(direction));
  }
};

OrbitPoint orbit_point(const Sky& sky, SatelliteId satellite, GpsTime midnight, double after_s) {
  const GpsTime time = midnight + ns_from_seconds(after_s);
  Ephemeris ephemeris = sky.constellation().broadcast(satellite, time).ephemeris;
  ephemeris.as<GlonassTerms>()
      .orbit.lunisolar_ecef_mps2.setZero();  // it holds for minutes, and the ephemeris may be hours away
  const SatelliteState state = state_at(ephemeris, time);
  const Eigen::Vector3d ecef_mps =
      state_at(ephemeris, time, 0.5).ecef_m - state_at(ephemeris, time, -0.5).ecef_m;
  return {after_s, state.ecef_m, ecef_mps + kEarthRateRadps * Eigen::Vector3d::UnitZ().cross(state.ecef_m),
          state.clock_s};
}

OrbitPoint next_ascending_node(const Sky& sky, SatelliteId satellite, GpsTime midnight, double after_s) {
  OrbitPoint point = orbit_point(sky, satellite, midnight, after_s);
  for (int round = 0; round < 4; ++round) {
    double past_rad = point.angle_from_node_rad(point.position_m);
    if (round == 0 && past_rad > 0) past_rad -= 2 * std::numbers::pi;
    const double past_s = past_rad * point.position_m.norm() / point.velocity_mps.norm();
    point = orbit_point(sky, satellite, midnight, point.after_s - past_s);
  }
  return point;
}

// The 143 bits of a slot's two almanac strings, between their numbers and l_n. The orbit is that of the day
// that starts at `midnight`, and the health that of `time`.
// 4.5: the elements are those that osculate at the day's first ascending node.
Bits almanac_bits(const Sky& sky, int slot, GpsTime midnight, GpsTime time) {
  const SatelliteId satellite{System::kGlonass, slot};
  const std::optional<Ephemeris> now = sky.constellation().ephemeris_near(satellite, time, kNsPerDay);
  if (!now) return pack({{0, 3}, {slot, 5}, {0, 135}});
  Bits out = pack({{now->health == 0 ? 1 : 0, 1}, {0b01, 2}, {slot, 5}});  // 01 is GLONASS-M
  constexpr double kMuM3ps2 = kGlonassEarth.mu_m3ps2;
  const OrbitPoint node = next_ascending_node(sky, satellite, midnight, 0);
  const double period_s =
      next_ascending_node(sky, satellite, midnight, node.after_s + 40'000).after_s - node.after_s;
  const Eigen::Vector3d eccentricity =
      node.velocity_mps.cross(node.position_m.cross(node.velocity_mps)) / kMuM3ps2 -
      node.position_m.normalized();
  put_field(out, -node.clock_s, kAlmanacTau);
  put_field(out, std::atan2(node.position_m.y(), node.position_m.x()), kNodeLongitude);
  put_field(out, std::acos(node.pole().z()) - 63 * kRadPerDeg, kDeltaI);
  put_field(out, eccentricity.norm(), kEccentricity);
  put_field(out, node.angle_from_node_rad(eccentricity), kPerigee);
  put_field(out, node.after_s, kNodeTime);
  put_field(out, period_s - 43'200, kDeltaPeriod);
  put_bits(out, 0, 7);  // the period's rate
  put_bits(out, now->frequency_channel(), 5);
  return out;
}

constexpr int64_t kSymbolNs = 10'000'000;
constexpr int kFramesPerSuperframe = 5;
constexpr Field kTauC{32, 0x1p-31, Field::kSignMagnitude};

// GLONASS time, UTC + 3 h, counted as GPS time would be on the same calendar.
GpsTime system_time(const Sky& sky, GpsTime time) {
  return time + (3 * 3600 - sky.leap_table().gps_minus_utc_s(time)) * kNsPerSecond;
}

// The start of a frame.
struct FrameTime {
  FrameTime(const Sky& sky, GpsTime time) {
    const GpsTime moscow = system_time(sky, time);
    start = time - floor_mod(moscow.ns, kMessageFrameNs);
    frame_of_day = floor_mod(moscow.ns, kNsPerDay) / kMessageFrameNs;
    const int leap_year = gps_calendar(moscow).year / 4 * 4;
    interval = (leap_year - 1992) / 4;
    day = (moscow - gps_time_from_gps_calendar({.year = leap_year, .day = 1})) / kNsPerDay + 1;
  }
  int frame_of_superframe() const { return static_cast<int>(frame_of_day % kFramesPerSuperframe); }

  GpsTime start;
  int64_t frame_of_day;
  int interval;  // N_4: of four years, from 1 in 1996
  int64_t day;   // N_T: from 1 in each interval
};

// GLONASS ICD 5.1, table 4.6: strings 1 to 4.
std::vector<Bits> immediate_strings(const Sky& sky, const Ephemeris& ephemeris, const FrameTime& time) {
  const int64_t tb = floor_mod(system_time(sky, ephemeris.toe).ns, kNsPerDay) / kEphemerisTimeStepNs;
  const int unhealthy = ephemeris.health != 0 ? 1 : 0;
  std::vector<Bits> out(4);
  put_bits(out[0], 0b00'01, 4);                  // P1: t_b steps by 30 minutes
  put_bits(out[0], time.frame_of_day / 120, 5);  // t_k: hours, then half minutes
  put_bits(out[0], time.frame_of_day % 120, 7);

  put_bits(out[1], unhealthy << 2, 3);  // B_n
  put_bits(out[1], tb % 2, 1);          // P2
  put_bits(out[1], tb, 7);
  put_bits(out[1], 0, 5);

  put_bits(out[2], time.frame_of_superframe() < 4 ? 1 : 0, 1);  // P3: five almanacs, or four
  put_field(out[2], ephemeris.af1_sps, kGamma);
  put_bits(out[2], 0b0'11, 3);  // P: tau_c and tau_GPS are computed on board
  put_bits(out[2], unhealthy, 1);

  for (int axis = 0; axis < 3; ++axis) {
    put_field(out[axis], ephemeris.as<GlonassTerms>().orbit.ecef_mps[axis], kVelocity);
    put_field(out[axis], ephemeris.as<GlonassTerms>().orbit.lunisolar_ecef_mps2[axis], kAcceleration);
    put_field(out[axis], ephemeris.as<GlonassTerms>().orbit.ecef_m[axis], kPosition);
  }

  put_field(out[3], -ephemeris.af0_s, kTau);
  put_field(out[3], ephemeris.as<GlonassTerms>().delta_tau_s, kDeltaTau);
  put_bits(out[3], ephemeris.as<GlonassTerms>().age_days, 5);
  put_bits(out[3], 0, 15);  // reserved, and P4
  put_bits(out[3], ephemeris.as<GlonassTerms>().accuracy_index, 4);
  put_bits(out[3], time.day, 3 + 11);
  put_bits(out[3], ephemeris.satellite.prn, 5);
  put_bits(out[3], 0b01, 2);  // GLONASS-M
  return out;
}

// 4.5: tau_c and tau_GPS are added to GLONASS time to give UTC and GPS time.
Bits fifth_string(const Sky& sky, const FrameTime& time) {
  const UtcOffset gps = sky.utc_offset(time.start);
  const double tau_gps_s = -sky.system_ahead_s(System::kGlonass);
  const double tau_c_s = tau_gps_s - gps.a0_s - gps.a1_sps * seconds_from_ns(time.start - gps.reference);
  return pack({{time.day, 11}, {tau_c_s, kTauC}, {time.interval & 0b11111, 1 + 5}, {tau_gps_s, kTauGps}});
}

// String 14 of the last frame: UT1 is given as UTC, and KP tells of a leap second that ends this quarter.
Bits leap_string(const Sky& sky, GpsTime time) {
  const auto quarter = [](GpsTime utc) {
    const CalendarTime date = gps_calendar(utc);
    return date.year * 4 + (date.month - 1) / 3;
  };
  const LeapNotice leap = sky.leap_notice(time);
  const bool due =
      quarter(leap.event().effective - kNsPerDay) == quarter(time - leap.current_s * kNsPerSecond);
  return pack({{0, 11 + 10}, {due ? leap.future_s - leap.current_s : 0, 2}});
}

Bits frame_symbols(const Sky& sky, SatelliteId satellite, const FrameTime& time) {
  const Ephemeris ephemeris = sky.constellation().broadcast(satellite, time.start).ephemeris;
  std::vector<Bits> strings = immediate_strings(sky, ephemeris, time);
  strings.push_back(fifth_string(sky, time));
  for (int place = 1; place <= 5; ++place) {
    const int slot = 5 * time.frame_of_superframe() + place;
    if (slot > facts_of(System::kGlonass).last_prn) {
      strings.insert(strings.end(), {leap_string(sky, time.start), Bits(71)});
    } else {
      const Bits almanac =
          almanac_bits(sky, slot, time.start - time.frame_of_day * kMessageFrameNs, time.start);
      strings.emplace_back(almanac.begin(), almanac.begin() + 72);
      strings.emplace_back(almanac.begin() + 72, almanac.end());
    }
  }
  Bits symbols;
  int number = 0;
  for (Bits& data : strings) {
    ++number;
    if (number >= 5 && number % 2 == 1) put_bits(data, ephemeris.health != 0 ? 1 : 0, 1);  // l_n
    send_string(symbols, number, data);
  }
  return symbols;
}

}  // namespace
}  // namespace glonass

Frame glonass_frame(const Sky& sky, SatelliteId satellite, GpsTime time) {
  const glonass::FrameTime frame_time(sky, time);
  Frame frame{frame_time.start, glonass::kSymbolNs, glonass::frame_symbols(sky, satellite, frame_time)};
  const GpsTime leap = sky.leap_notice(time).event().effective;
  if (leap > time && frame.contains(leap)) frame.symbols.resize((leap - frame.start) / frame.symbol_ns);
  return frame;
}

}  // namespace navforge::gnss
