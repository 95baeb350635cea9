#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "navforge/engine/gnss/signals/observation.hpp"
#include "navforge/engine/runtime/collect.hpp"
#include "navforge/engine/sim/sensors/gps/gps_fix_record.hpp"
#include "navforge/engine/sim/sensors/truth/satellite_truth.hpp"
#include "navforge/tests/support/files.hpp"

namespace navforge::testing {

using namespace gnss;
using namespace sim;

inline constexpr double kL1WavelengthM = 299'792'458 / 1575.42e6;
inline constexpr double kCaChipM = 299'792'458 / 1.023e6;

/// `keys` is a scenario without its braces and version.
inline Scenario street(const std::string& keys, const std::vector<std::string>& settings = {}) {
  return parse_scenario(R"({"version": 1, )" + keys + "}", settings);
}

/// The parts of one record of a sensor.
template <class Part>
std::vector<Part> record_of(const Scenario& scenario, std::string_view sensor, int64_t index) {
  const auto source = std::ranges::find(scenario.sensors, sensor, &Sensor::name)->make_source({});
  std::vector<Part> parts(source->record_bytes() / sizeof(Part));
  source->produce_bytes(index, std::as_writable_bytes(std::span(parts)));
  return parts;
}

inline GpsFix fix_at(const Scenario& scenario, int64_t index) {
  return record_of<GpsFix>(scenario, "gps", index)[0];
}

// For a sky of one satellite.
inline SignalTruth truth_at(const Scenario& scenario, int64_t index) {
  return record_of<SignalTruth>(scenario, "satellites", index).at(0);
}
inline Observation observed_at(const Scenario& scenario, int64_t index) {
  return record_of<Observation>(scenario, "antenna.obs", index).at(0);
}

/// At the default place and time.
std::vector<SignalTruth> default_sky();

/// One satellite of that sky, at a middling elevation, whose code has the textbook's triangular peak.
const SignalTruth& chosen_satellite();

/// That satellite alone, with a channel, and observables at 10 Hz, all without noise. The vehicle faces it.
Scenario lone_satellite(const std::string& keys, std::vector<std::string> settings = {});

/// The vehicle drives at 10 m/s from a tall wall 8 m behind it. The direct ray is hidden by an echo that is
/// too weak to count.
Scenario leaving_a_wall(bool with_wall = true);
/// 2 d cos(elevation)
double wall_detour_m(double t_s, double elevation_deg);

/// The key "sky", with an event of the chosen satellite.
std::string satellite_event(const std::string& keys);

/// The code error of an early-minus-late loop with one echo in phase (`ratio` above 0) or out of it.
double textbook_envelope_chips(double delay_chips, double ratio, double spacing_chips);
std::string half_amplitude_echo(double delay_chips, double phase_deg, const std::string& more = {});

}  // namespace navforge::testing
