#include "navforge/engine/gnss/sky/sky.hpp"

#include <algorithm>

#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/orbits/smooth.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"
#include "navforge/engine/gnss/sky/nominal_constellation.hpp"
#include "navforge/engine/gnss/truth/true_sky.hpp"
#include "navforge/engine/gnss/truth/wind_up.hpp"

namespace navforge::gnss {
namespace {

constexpr double kHighestUsualDbhz = 50.5;  // leaves room for a satellite overhead at perigee

class WithoutGroupDelays final : public Constellation {
 public:
  explicit WithoutGroupDelays(std::shared_ptr<const Constellation> whole) : whole_(std::move(whole)) {}

  std::span<const SatelliteId> satellites() const override { return whole_->satellites(); }
  Broadcast broadcast(SatelliteId satellite, GpsTime time) const override {
    Broadcast turn = whole_->broadcast(satellite, time);
    model_of(satellite.system).clear_group_delays(turn.ephemeris);
    return turn;
  }

 private:
  std::shared_ptr<const Constellation> whole_;
};

Systems nominal_systems(const SkySettings& settings) {
  Systems systems = settings.systems;
  for (const SatelliteId satellite : settings.satellites.value_or(std::vector<SatelliteId>()))
    systems.insert(satellite.system);
  return systems;
}

}  // namespace

Sky::Sky(const SkySettings& settings)
    : Sky(std::make_shared<NominalConstellation>(nominal_systems(settings),
                                                 LeapTable(settings.extra_leap_second)),
          settings) {}

Sky::Sky(std::shared_ptr<const Constellation> constellation, SkySettings settings)
    : constellation_(std::move(constellation)), announced_(constellation_), settings_(std::move(settings)) {
  if (!settings_.group_delays)
    announced_ = constellation_ = std::make_shared<WithoutGroupDelays>(constellation_);
  const std::span<const SatelliteId> all = constellation_->satellites();
  if (!settings_.satellites) settings_.satellites.emplace(all.begin(), all.end());
  std::ranges::sort(*settings_.satellites);

  // Klobuchar's model always has 5 ns of night delay, so zero alphas are the nearest to no ionosphere.
  // Beta stays, because receivers take eight zeros to mean "unknown" and put in their own.
  if (!settings_.ionosphere) settings_.klobuchar.alpha = {};
  settings_.klobuchar = lnav::quantised(settings_.klobuchar);
  for (auto& [system, ahead_s] : settings_.system_ahead_s) {
    const std::optional<Field> field = constants_of(system).gps_offset;
    ahead_s = field ? field->rounded(ahead_s) : 0;
  }
  for (const SatelliteId satellite : all) {
    if (satellite.system != System::kGlonass) continue;
    frequency_channels_[satellite] =
        constellation_->broadcast(satellite, settings_.frequency_plan_time).ephemeris.frequency_channel();
  }
}

Sky Sky::with_events(std::vector<SatelliteEvent> events) const {
  Sky sky = *this;
  sky.announced_ = with_health_of(events, constellation_, leap_table());
  sky.most_added_db_ = most_added_power_db(events, satellites());
  sky.events_ = std::move(events);
  return sky;
}

Sky Sky::with_truth(std::shared_ptr<const TrueSky> truth) const {
  Sky sky = *this;
  sky.truth_ = std::move(truth);
  return sky;
}

bool Sky::has_wind_up() const { return truth_ && truth_->wind_up; }
bool Sky::has_scintillation() const { return truth_ && !truth_->scintillation.empty(); }

Sky Sky::with_run_start(GpsTime start) const {
  Sky sky = *this;
  sky.run_start_ = start;
  return sky;
}

Sky Sky::with_route(std::vector<Geodetic> route) const {
  Sky sky = *this;
  sky.route_ = std::move(route);
  return sky;
}

Waypoint Sky::waypoint_at(GpsTime time) const {
  const int64_t steps = std::max<int64_t>(time - run_start_, 0) / kWaypointStepNs;
  return {run_start_ + steps * kWaypointStepNs, route_.at(std::min<size_t>(steps, route_.size() - 1))};
}

Flight Sky::flight(SatelliteId satellite, GpsTime time) const {
  Flight flight{constellation_->broadcast(satellite, time)};
  const std::optional<GpsTime> cutover = flight.broadcast.cutover;
  if (cutover && time - *cutover < kHandoverNs) {
    flight.outgoing = constellation_->broadcast(satellite, *cutover - 1).ephemeris;
    flight.outgoing_weight = 1 - smooth_step(static_cast<double>(time - *cutover) / kHandoverNs);
  }
  if (!truth_) return flight;
  const auto known = truth_->satellites.find(satellite);
  if (known != truth_->satellites.end()) known->second.fly(*constellation_, time, flight);
  return flight;
}

SatelliteState Sky::phase_centre_state(SatelliteId satellite, GpsTime time) const {
  const Flight now = flight(satellite, time);
  SatelliteState state = now.state_at(time);
  if (now.truth && now.truth->antenna != nullptr) {
    state.ecef_m += ecef_R_satellite(state.ecef_m, truth_->sun_and_moon(time).sun_ecef_m()) *
                    now.truth->antenna->nearest_band(kGpsL1Hz).offset_m;
  }
  return state;
}

int Sky::frequency_channel(SatelliteId satellite) const {
  const auto found = frequency_channels_.find(satellite);
  return found == frequency_channels_.end() ? 0 : found->second;
}

double Sky::system_ahead_s(System system) const {
  const auto found = settings_.system_ahead_s.find(system);
  return found == settings_.system_ahead_s.end() ? 0 : found->second;
}

bool Sky::sends(const Signal& signal, SatelliteId satellite) const {
  const auto found = settings_.signals.find(signal.name);
  if (found == settings_.signals.end() || satellite.system != signal.system)
    return signal.is_usually_sent_by(satellite);
  const SignalSettings& own = found->second;
  if (own.satellites) return std::ranges::count(*own.satellites, satellite) > 0;
  const auto shown = own.senders_shown.find(satellite);
  return shown != own.senders_shown.end() ? shown->second : signal.is_usually_sent_by(satellite);
}

double Sky::power_db(const Signal& signal) const {
  const double usual_db = settings_.cn0_dbhz ? 0 : signal.least_power_dbw - kGpsL1CaLeastPowerDbw;
  const auto found = settings_.signals.find(signal.name);
  return found == settings_.signals.end() ? usual_db : found->second.power_db.value_or(usual_db);
}

double Sky::cn0_dbhz(double range_m, double sin_elevation, System system) const {
  if (settings_.cn0_dbhz) return *settings_.cn0_dbhz;
  constexpr double kZenithDbhz = 50;
  constexpr double kPatchLossAtHorizonDb = 10;
  const double pattern_db = -kPatchLossAtHorizonDb * (1 - sin_elevation) * (1 - sin_elevation);
  return std::min(
      kZenithDbhz + pattern_db - 20 * std::log10(range_m / model_of(system).orbit_height_m(range_m)),
      kHighestUsualDbhz);
}

double Sky::vertical_ionosphere_m(GpsTime time, const Geodetic& place) const {
  return settings_.ionosphere && truth_ && truth_->atmosphere
             ? truth_->atmosphere->vertical_ionosphere_m(settings_.klobuchar, time, place)
             : broadcast_vertical_ionosphere_m(time, place);
}

double Sky::broadcast_vertical_ionosphere_m(GpsTime time, const Geodetic& place) const {
  return settings_.ionosphere ? klobuchar_delay_m(settings_.klobuchar, time, place, 0, std::numbers::pi / 2)
                              : 0;
}

double Sky::highest_cn0_dbhz() const {
  double peak = 1;
  for (size_t i = 0; truth_ && i < truth_->scintillation.size(); ++i) {
    const double share = truth_->scintillation[i].scattered_share(kGpsL5Hz);  // the lowest carrier
    peak = std::max(peak, 1 + Scintillation::kPeakScatter * std::sqrt(share));
  }
  return settings_.cn0_dbhz.value_or(kHighestUsualDbhz) + most_added_db_ + 20 * std::log10(peak);
}

UtcOffset Sky::utc_offset(GpsTime time) const {
  const GpsTime midnight = time - floor_mod(time.ns, kNsPerDay);
  return lnav::quantised(settings_.utc_offset.value_or(UtcOffset{.reference = midnight}));
}

}  // namespace navforge::gnss
