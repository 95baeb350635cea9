#pragma once

#include <string>
#include <vector>

#include "navforge/engine/core/time/leap_table.hpp"
#include "navforge/engine/gnss/orbits/rinex_record.hpp"

namespace navforge::gnss {

struct ScreenedRecords {
  std::vector<Ephemeris> ephemerides;  // quantised, and sorted by satellite and toe
  std::vector<std::string> warnings;   // of what was skipped
};

/// Drops repeats and superseded records silently, and with a warning those that could not be broadcast or
/// that the satellite's other records contradict. A record of F/NAV stands in where I/NAV has none, and
/// modern_records.hpp says what becomes of CNAV and B-CNAV.
ScreenedRecords screen_records(std::vector<NavigationRecord> records, const LeapTable& leaps = {});

/// Whether two ephemerides put orbit and clock in the same place, as far as extrapolation can tell.
bool describe_one_orbit(const Ephemeris& a, const Ephemeris& b);

}  // namespace navforge::gnss
