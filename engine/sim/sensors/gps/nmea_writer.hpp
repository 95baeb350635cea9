#pragma once

#include <map>
#include <optional>
#include <string>

#include "navforge/engine/core/time/leap_table.hpp"
#include "navforge/engine/gnss/systems/gps/gps.hpp"
#include "navforge/engine/sim/sensors/gps/gps_fix_record.hpp"

namespace navforge::sim {

/// Turns fixes into NMEA 0183 sentences: version 2.3 for GPS alone, and otherwise 4.11.
class NmeaWriter {
 public:
  /// Sea level is EGM96's, unless `geoid_separation_m` gives its height above the ellipsoid.
  NmeaWriter(const LeapTable& leaps, GpsTime start, double rate_hz, std::optional<double> geoid_separation_m,
             const std::vector<const gnss::Signal*>& signals = {&gnss::kGpsL1Ca});

  void set_leap_table(const LeapTable& leaps) { leaps_ = leaps; }
  /// Appends the epoch's GGA, RMC, GSA, GSV and VTG.
  void append(const GpsFix& fix, std::string& text);

 private:
  void describe(const SkyView& view);

  LeapTable leaps_;
  GpsTime start_;
  int time_decimals_;
  std::optional<double> geoid_separation_m_;
  std::map<int, const gnss::Signal*> signal_by_id_;  // each system's first
  std::string_view talker_;

  // The view changes about once a second, and its sentences are most of the text.
  std::optional<SkyView> view_;
  std::string view_text_;
};

}  // namespace navforge::sim
