#pragma once

#include <Eigen/Core>
#include <map>
#include <span>
#include <vector>

#include "navforge/engine/gnss/orbits/system_time.hpp"

// Orbits and clocks as the IGS publishes them. An orbit is that of the centre of mass. A clock is that of the
// ionosphere-free combination, and has no relativistic term.
namespace navforge::gnss {

template <class Value>
struct Tabulated {
  GpsTime time;
  Value value;
};

template <class Value>
using SatelliteTables = std::map<SatelliteId, std::vector<Tabulated<Value>>>;

/// A position and its first two derivatives, in the Earth-fixed frame.
struct OrbitMotion {
  Eigen::Vector3d ecef_m;
  Eigen::Vector3d ecef_mps;
  Eigen::Vector3d ecef_mps2;

  /// What the orbit adds to the satellite's clock, and its rate.
  double relativity_s() const;
  double relativity_sps() const;
  /// Columns: radial, along the track and across it.
  Eigen::Matrix3d ecef_R_orbit() const;
};

/// A table serves this far beyond its ends.
inline constexpr int64_t kTableReachNs = 60 * kNsPerSecond;

/// Sorts a table and drops repeated times, of which the last read stays. Returns the part round `run` that
/// has no gap over `longest_gap_ns`, or nothing if no such part covers it.
template <class Value>
std::vector<Tabulated<Value>> unbroken_part(std::vector<Tabulated<Value>> table, const TimeSpan& run,
                                            int64_t longest_gap_ns) {
  std::ranges::reverse(table);
  std::ranges::stable_sort(table, {}, &Tabulated<Value>::time);
  table.erase(std::ranges::unique(table, {}, &Tabulated<Value>::time).begin(), table.end());
  const auto is_gap = [&](const auto& before, const auto& after) {
    return after.time - before.time > longest_gap_ns;
  };
  for (auto first = table.begin(); first != table.end();) {
    auto last = std::adjacent_find(first, table.end(), is_gap);
    if (last == table.end()) --last;
    if (first != last && first->time - kTableReachNs <= run.first && run.last <= last->time + kTableReachNs)
      return {std::make_move_iterator(first), std::make_move_iterator(last + 1)};
    first = last + 1;
  }
  return {};
}

/// The first of the two entries between which a time is interpolated. There are at least two.
template <class Value>
size_t entry_before(const std::vector<Tabulated<Value>>& table, GpsTime time) {
  const auto after = std::ranges::upper_bound(table, time, {}, &Tabulated<Value>::time) - table.begin();
  return std::clamp<ptrdiff_t>(after - 1, 0, std::ssize(table) - 2);
}

/// A polynomial through the nearest points of an orbit.
class PreciseOrbit {
 public:
  static constexpr size_t kPoints = 10;

  /// At least kPoints, in order.
  explicit PreciseOrbit(std::vector<Tabulated<Eigen::Vector3d>> points_ecef_m);

  OrbitMotion at(GpsTime time) const;
  TimeSpan span() const { return {points_m_.front().time, points_m_.back().time}; }

 private:
  Eigen::Matrix3d inertial_R_ecef(GpsTime time) const;

  std::vector<Tabulated<Eigen::Vector3d>>
      points_m_;  // in a frame that does not turn, where an orbit is smoother
};

}  // namespace navforge::gnss
