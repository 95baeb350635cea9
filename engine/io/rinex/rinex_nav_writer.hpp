#pragma once

#include <string>

#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/gnss/systems/beidou/bdgim.hpp"

namespace navforge::io {

struct RinexNavHeader {
  gnss::Systems systems;
  GpsTime from;
  std::optional<gnss::Klobuchar> klobuchar;
  std::optional<double> nequick_ai0_sfu;
  std::optional<std::pair<gnss::SatelliteId, gnss::Klobuchar>>
      beidou_ionosphere;  // with a satellite that sends it
  std::optional<gnss::beidou::BdgimTerms> bdgim_tecu;
  std::optional<gnss::Klobuchar> navic_ionosphere;
  std::optional<gnss::UtcOffset> utc_offset;
  std::map<gnss::System, double> system_ahead_s;
  gnss::LeapNotice leap;
  LeapTable leaps;
  int version = 3;  // or 4
};

struct RinexNavRecord {
  gnss::Ephemeris ephemeris;
  GpsTime sent;
  std::string_view message;  // none: the legacy one
};

/// A RINEX navigation file, in order of toc.
std::string rinex_nav_text(const RinexNavHeader& header, std::vector<RinexNavRecord> records);

/// The same, of what the simulated satellites broadcast from `from` to `to`, with any
/// ephemeris that is still being handed over at `from`. Reading it back gives the same ranges in that span,
/// but only RINEX 4 keeps the group delays of the modern messages.
std::string rinex_nav_text(const gnss::Sky& sky, GpsTime from, GpsTime to, int version = 3);

}  // namespace navforge::io
