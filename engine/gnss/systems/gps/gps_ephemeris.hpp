#pragma once

#include <array>
#include <optional>

#include "navforge/engine/core/time/gps_time.hpp"

namespace navforge::gnss {

/// What an ephemeris of GPS or QZSS has besides its clock and orbit (IS-GPS-200, tables 20-I and 30-IV).
struct GpsTerms {
  /// CNAV's finer TGD, and its inter-signal corrections.
  enum Delay { kCnavTgd, kIscL1Ca, kIscL2c, kIscL5I, kIscL5Q, kIscL1cData, kIscL1cPilot, kDelayCount };

  int iodc = 0;
  int ura_index = 0;
  int codes_on_l2 = 1;
  bool l2p_data_off = false;
  double tgd_s = 0;
  std::array<std::optional<double>, kDelayCount> known_delays_s;

  int iode() const { return iodc % 256; }
  /// One that is not known follows from `tgd_s`, scaled to the carrier as the ionosphere is.
  double delay_s(Delay delay) const;
  /// Of the signal that has this inter-signal correction (30.3.3.3.1.1.1).
  double group_delay_s(Delay isc) const { return delay_s(kCnavTgd) - delay_s(isc); }
  bool operator==(const GpsTerms&) const = default;
};

}  // namespace navforge::gnss
