#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "navforge/engine/core/time/gps_time.hpp"
#include "navforge/engine/gnss/orbits/satellite.hpp"

namespace navforge::gnss {

class Sky;
struct Ephemeris;

inline constexpr double kGpsL1Hz = 1'575'420'000;
inline constexpr double kGpsL5Hz = 1'176'450'000;
inline constexpr double kGpsL1CaLeastPowerDbw = -158.5;

/// Logic values, one to a byte: 0 is level +1, and 1 is level -1. A code may also hold kSilentChip.
using Bits = std::vector<uint8_t>;
inline constexpr uint8_t kSilentChip = 2;  // level 0, for time-multiplexed subcarriers

/// A stretch of a navigation message, as it is sent after all coding.
struct Frame {
  GpsTime start;  // on the satellite's clock; a whole number of code periods
  int64_t symbol_ns = 0;
  Bits symbols;

  bool contains(GpsTime time) const {
    return start <= time && time - start < symbol_ns * std::ssize(symbols);
  }
  uint8_t symbol_at(GpsTime time) const { return symbols[(time - start) / symbol_ns]; }
};

inline constexpr std::array<float, 1> kSquareChip = {1};
inline constexpr std::array<float, 2> kBoc11Chip = {1, -1};
inline constexpr std::array<float, 12> kBoc61Chip = {1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1};

/// The data or the pilot of a signal, or a part of one: code x chip shape x secondary code x message, turned
/// by `phase_deg`. Codes and secondary codes have repeated since the GPS epoch, less the system's
/// `time_lag_s`.
struct Component {
  std::string_view name;
  int code_length_chips;
  int64_t code_period_ns;
  Bits (*code)(int prn);
  /// The levels of equal parts of a chip, at any scale: a subcarrier, or a time slot.
  std::span<const float> chip_shape = kSquareChip;
  double power_share = 1;
  double phase_deg = 0;  // 90 is the Q of I + jQ
  /// One value for each code period. Null or empty: none.
  Bits (*secondary_code)(int prn) = nullptr;
  /// The frame that `time` falls in. Null for a pilot.
  Frame (*message)(const Sky& sky, SatelliteId satellite, GpsTime time) = nullptr;
  /// A complex subcarrier, which keeps step with the code.
  double offset_hz = 0;
  /// How much later than the signal's group delay says its code leaves. Null: no later.
  double (*lag_s)(const Ephemeris& ephemeris) = nullptr;

  double chip_rate_hz() const { return code_length_chips * 1e9 / static_cast<double>(code_period_ns); }
};

/// A row of the signal table.
struct Signal {
  std::string_view name;
  std::string_view rinex_code;     // band and attribute (RINEX 3.04, section 5.1)
  std::string_view rinex_message;  // RINEX 4's name for its message, if that is a modern one
  char nmea_id = '0';              // NMEA 4.11's signal ID, of which 0 is "all"
  System system;
  double centre_hz;
  double channel_step_hz = 0;  // FDMA
  double sideband_hz = 0;      // AltBOC has its main lobes this far either side of the centre
  /// The rate at which the strongest part of the waveform can change level. The main lobes lie within that
  /// of the carrier or the sideband, and the correlation peak within its inverse.
  double edge_rate_hz;
  /// What its ICD promises on the ground, for all components together.
  double least_power_dbw = kGpsL1CaLeastPowerDbw;
  std::span<const Component> components;
  /// How much later than the satellite's clock says this signal leaves it.
  double (*group_delay_s)(const Ephemeris& ephemeris);
  /// Null: every satellite of the system sends it. Sky::sends() has the last word.
  bool (*is_usual_sender)(int prn) = nullptr;

  bool is_usually_sent_by(SatelliteId satellite) const {
    return satellite.system == system && (is_usual_sender == nullptr || is_usual_sender(satellite.prn));
  }
  double channel_hz(int frequency_channel) const { return centre_hz + frequency_channel * channel_step_hz; }
  double lowest_hz() const { return channel_hz(-7) - sideband_hz; }
  double highest_hz() const { return channel_hz(6) + sideband_hz; }
  double carrier_hz(const Sky& sky, SatelliteId satellite) const;
  /// What a receiver ranges on: of the shortest codes, the strongest pilot, or else the data.
  const Component& main_component() const;
};

std::span<const Signal> signal_table();

}  // namespace navforge::gnss
