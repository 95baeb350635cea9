#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "navforge/engine/gnss/atmosphere/atmosphere.hpp"
#include "navforge/engine/gnss/orbits/utc.hpp"
#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/engine/gnss/sky/flight.hpp"
#include "navforge/engine/gnss/sky/satellite_events.hpp"

namespace navforge::gnss {

struct TrueSky;

/// When a message sends its ionosphere and UTC terms.
enum class PageOrder {
  kPrompt,  // in the run's first frames, and then at least every two minutes
  kIcd,
  kEveryFrame
};

struct SignalSettings {
  std::optional<double> power_db;                      // none: as its ICD says
  std::optional<std::vector<SatelliteId>> satellites;  // that send it
  std::map<SatelliteId, bool> senders_shown;           // by navigation files, which that list overrules
};

struct SkySettings {
  std::optional<std::vector<SatelliteId>> satellites;  // none: all of the constellation
  double elevation_mask_deg = 5;
  std::optional<double> cn0_dbhz;                              // none: from range and elevation
  std::map<std::string, SignalSettings, std::less<>> signals;  // by name
  bool ionosphere = true;
  bool troposphere = true;
  bool group_delays = true;
  PageOrder page_order = PageOrder::kPrompt;

  Klobuchar klobuchar;
  std::optional<UtcOffset> utc_offset;  // none: zero
  std::optional<LeapSecond> extra_leap_second;
  std::map<System, double> system_ahead_s;  // absent: zero
  GpsTime frequency_plan_time;              // GLONASS keeps the channels that it has then

  Systems systems = {System::kGps};  // of a nominal sky, besides those of `satellites`
};

/// Galileo's and BeiDou's ionosphere terms are fitted to the receiver's place and time this often.
inline constexpr int64_t kWaypointStepNs = 300 * kNsPerSecond;

struct Waypoint {
  GpsTime time;
  Geodetic place;
};

/// The satellites, what they broadcast and what lies between them and the ground. Immutable and thread-safe.
class Sky {
 public:
  /// The nominal constellation.
  explicit Sky(const SkySettings& settings = {});
  Sky(std::shared_ptr<const Constellation> constellation, SkySettings settings);

  /// The same sky with these events, and no others.
  Sky with_events(std::vector<SatelliteEvent> events) const;
  std::span<const SatelliteEvent> events() const { return events_; }
  /// The same sky, which differs in this from what it broadcasts. With null it does not.
  Sky with_truth(std::shared_ptr<const TrueSky> truth) const;
  const TrueSky* truth() const { return truth_.get(); }
  bool has_wind_up() const;
  bool has_scintillation() const;
  /// The same sky for a run that starts then. Its messages count their pages from that instant.
  Sky with_run_start(GpsTime start) const;
  GpsTime run_start() const { return run_start_; }
  /// The same sky for a receiver that is at these places: one at the run's start, and one for each
  /// kWaypointStepNs after it. It stays at the last.
  Sky with_route(std::vector<Geodetic> route) const;
  /// The last one at or before `time`, or else the run's first.
  Waypoint waypoint_at(GpsTime time) const;

  /// Those that are simulated, sorted. The almanac lists the whole constellation.
  std::span<const SatelliteId> satellites() const { return *settings_.satellites; }
  const Constellation& constellation() const { return *announced_; }
  Flight flight(SatelliteId satellite, GpsTime time) const;
  /// The point from which its highest band leaves, and its clock.
  SatelliteState phase_centre_state(SatelliteId satellite, GpsTime time) const;

  double elevation_mask_deg() const { return settings_.elevation_mask_deg; }
  bool sends(const Signal& signal, SatelliteId satellite) const;
  /// What a signal adds to cn0_dbhz(). With one C/N0 for every satellite, that is by default nothing.
  double power_db(const Signal& signal) const;
  /// Of a signal with the power of GPS L1 C/A. Each system sets its power for the height of its orbits.
  double cn0_dbhz(double range_m, double sin_elevation, System system = System::kGps) const;
  /// The S of a jammer's J/S.
  double reference_cn0_dbhz() const { return settings_.cn0_dbhz.value_or(45); }
  /// An upper bound on cn0_dbhz() plus the power that events and scintillation add, but not power_db().
  double highest_cn0_dbhz() const;

  /// Of a GLONASS satellite, for the whole run; zero for the others.
  int frequency_channel(SatelliteId satellite) const;

  bool has_ionosphere() const { return settings_.ionosphere; }
  /// Of the code on L1, from the ground straight up.
  double vertical_ionosphere_m(GpsTime time, const Geodetic& place) const;
  bool has_troposphere() const { return settings_.troposphere; }

  // As broadcast.
  PageOrder page_order() const { return settings_.page_order; }
  const Klobuchar& klobuchar() const { return settings_.klobuchar; }
  double broadcast_vertical_ionosphere_m(GpsTime time, const Geodetic& place) const;
  UtcOffset utc_offset(GpsTime time) const;
  /// A system's time less GPS time, apart from whole seconds. It holds for the whole run.
  double system_ahead_s(System system) const;
  LeapTable leap_table() const { return LeapTable(settings_.extra_leap_second); }
  LeapNotice leap_notice(GpsTime time) const { return leap_notice_at(time, settings_.extra_leap_second); }

 private:
  std::shared_ptr<const Constellation> constellation_;
  std::shared_ptr<const Constellation> announced_;  // with the events' health, which is no handover
  SkySettings settings_;
  std::vector<SatelliteEvent> events_;
  std::shared_ptr<const TrueSky> truth_;
  std::vector<Geodetic> route_ = {Geodetic{}};
  std::map<SatelliteId, int> frequency_channels_;
  double most_added_db_ = 0;
  GpsTime run_start_;
};

}  // namespace navforge::gnss
