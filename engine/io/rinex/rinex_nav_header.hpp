#pragma once

#include "navforge/engine/io/rinex/fixed_line.hpp"
#include "navforge/engine/io/rinex/rinex_nav.hpp"

namespace navforge::io::rinex_nav {

inline constexpr std::string_view kVersionLabel = "rinex version / type";

struct Header {
  int version = 0;                  // 2, 3 or 4
  std::optional<char> only_system;  // its letter, for a file of a one-system type
  std::optional<std::array<double, 4>> alpha;
  std::optional<std::array<double, 4>> beta;
  std::optional<gnss::UtcOffset> utc_offset;  // its week may be modulo 256 or 1024
  std::map<gnss::System, double> system_ahead_s;
  std::optional<int> leap_seconds_s;
  std::optional<LeapSecond> named_leap_second;

  /// Reads on from the `first` line to END OF HEADER.
  static Header read(const FixedLine& first, const gnss::Systems& systems, TextFile& file);

  /// Adds a new leap second that the header announces. The records of GLONASS, which are in UTC, depend on
  /// it.
  void add_leap_second_to(NavigationData& data) const;
  /// Adds the other terms to `data`. Headers are undated, so they take the times of the records that follow.
  void add_to(NavigationData& data, GpsTime first, GpsTime last, const std::string& file_name) const;
};

/// Leaves out a model of all zeros, which stands for "unknown", and warns of one that cannot be broadcast.
void add_klobuchar(NavigationData& data, const Dated<gnss::Klobuchar>& model, const std::string& source);

/// The system whose time less GPS time a lower-case code such as "gagp" stands for.
std::optional<gnss::System> system_of_gps_offset(std::string_view code);
/// Warns of an offset that cannot be broadcast.
void add_gps_offset(NavigationData& data, gnss::System system, const Dated<double>& ahead_s,
                    const std::string& source);

}  // namespace navforge::io::rinex_nav
