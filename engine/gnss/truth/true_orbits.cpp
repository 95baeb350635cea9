#include "navforge/engine/gnss/truth/true_orbits.hpp"

#include "navforge/engine/gnss/orbits/smooth.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"

namespace navforge::gnss {
namespace {

// A real orbit has no kink where one ephemeris follows another, and an SP3 file could not hold one. So the
// change is spread over as much of the two turns as they are good for.
void spread_handover(const Constellation& constellation, GpsTime time, Flight& flight) {
  const Broadcast& own = flight.broadcast;
  const bool is_early = time - own.on_air.first < own.on_air.last - time;
  const GpsTime cutover = is_early ? own.on_air.first : own.on_air.last;
  if (cutover != (is_early ? own.cutover : own.next_cutover)) return;
  const SatelliteId satellite = own.ephemeris.satellite;
  const Broadcast other = constellation.broadcast(satellite, is_early ? cutover - 1 : cutover);
  const auto length_ns = [](const Broadcast& turn) { return turn.on_air.last - turn.on_air.first; };
  const int64_t most_ns = (constants_of(satellite.system).fits_after_toe ? 600 : 3600) * kNsPerSecond;
  const int64_t reach_ns =
      std::max<int64_t>(1, std::min({length_ns(own) / 2, length_ns(other) / 2, most_ns}));
  flight.outgoing_weight =
      smooth_step(0.5 - 0.5 * static_cast<double>(std::abs(time - cutover)) / static_cast<double>(reach_ns));
  flight.outgoing = flight.outgoing_weight > 0 ? std::optional(other.ephemeris) : std::nullopt;
}

TrueMotion motion_as_broadcast(const Flight& flight, GpsTime time) {
  constexpr double kStepS = 0.5;
  const SatelliteState before = flight.state_at(time, -kStepS);
  const SatelliteState now = flight.state_at(time);
  const SatelliteState after = flight.state_at(time, kStepS);
  return {{now.ecef_m, (after.ecef_m - before.ecef_m) / (2 * kStepS),
           (after.ecef_m - 2 * now.ecef_m + before.ecef_m) / (kStepS * kStepS)},
          time,
          now.clock_s,
          (after.clock_s - before.clock_s) / (2 * kStepS)};
}

}  // namespace

// The drift's speed rises as the offset does, so its distance is the integral of smooth_step().
Eigen::Vector3d OrbitFault::displacement_m(GpsTime time) const {
  const double since_s = seconds_from_ns(time - from);
  const double x = std::clamp(since_s / rise_s, 0.0, 1.0);
  const double drifted_s = rise_s * x * x * x * x * (2.5 + x * (x - 3)) + std::max(0.0, since_s - rise_s);
  return smooth_step(x) * offset_m + drifted_s * drift_mps;
}

// An orbit's error comes round about once a revolution. A clock's also has a quick part.
TypicalErrors::TypicalErrors(SatelliteId satellite, uint64_t seed)
    : sigmas_m_(constants_of(satellite.system).typical_errors_m) {
  constexpr RandomField::Spectrum kOrbit = {
      .waves = 3, .longest_s = 86'400, .shortest_s = 21'600, .slope = 0.5};
  constexpr RandomField::Spectrum kClock = {
      .waves = 8, .longest_s = 172'800, .shortest_s = 600, .slope = 0.6};
  for (size_t i = 0; i < fields_.size(); ++i)
    fields_[i] = RandomField(i < 3 ? kOrbit : kClock, seed, to_string(satellite) + "/" + std::to_string(i));
}

Eigen::Vector3d TypicalErrors::orbit_m(GpsTime time) const {
  return {sigmas_m_[0] * fields_[0].at(time), sigmas_m_[1] * fields_[1].at(time),
          sigmas_m_[2] * fields_[2].at(time)};
}

double broadcast_less_precise_clock_s(const Ephemeris& ephemeris) {
  return model_of(ephemeris.satellite.system).precise_clock_delay_s(ephemeris);
}

void SatelliteTruth::fly(const Constellation& constellation, GpsTime time, Flight& flight) const {
  TrueMotion motion = {.time = time};
  if (!orbit || clock_s.empty()) {
    if (errors) spread_handover(constellation, time, flight);
    motion = motion_as_broadcast(flight, time);
  }
  if (orbit) motion.orbit = orbit->at(time);
  if (!clock_s.empty()) {
    const size_t entry = entry_before(clock_s, time);
    const auto& [before, before_s] = clock_s[entry];
    const double rate =
        (clock_s[entry + 1].value - before_s) / seconds_from_ns(clock_s[entry + 1].time - before);
    motion.clock_s = before_s + rate * seconds_from_ns(time - before) - clock_datum_s +
                     flight.mixed(broadcast_less_precise_clock_s) + motion.orbit.relativity_s();
    motion.clock_sps = rate + motion.orbit.relativity_sps();
  } else if (errors) {
    motion.clock_s += errors->clock_m(time) / kSpeedOfLightMps;
  }

  if (errors && !orbit) motion.orbit.ecef_m += motion.orbit.ecef_R_orbit() * errors->orbit_m(time);
  for (const OrbitFault& fault : faults) {
    constexpr int64_t kTravelNs = 75'000'000;
    const Eigen::Matrix3d axes = motion.orbit.ecef_R_orbit();
    const Eigen::Vector3d moved_m = fault.displacement_m(time);
    motion.orbit.ecef_m += axes * moved_m;
    motion.orbit.ecef_mps +=
        axes * (moved_m - fault.displacement_m(time - kTravelNs)) / seconds_from_ns(kTravelNs);
  }
  motion.antenna = antenna ? &*antenna : nullptr;
  flight.truth = motion;
}

}  // namespace navforge::gnss
