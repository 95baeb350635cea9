#include "navforge/engine/jobs/live/live_scenario.hpp"

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"

namespace navforge::live {
namespace {

sim::ScenarioConfig read_live_config(config::Document& document, const PoseInput& input) {
  constexpr double kUsualLimitS = 3600;
  if (const auto hz = input.smoothing_hz; hz && !(*hz >= 0.1 && *hz <= 10))
    throw InputError("--smoothing-hz must be from 0.1 to 10");
  const config::Location root(document);
  for (const char* key : {"trajectory", "mission"}) {
    if (root.has(key))
      throw InputError("--poses supplies the motion, so the scenario must have no /{0}; add --set /{0}=null",
                       key);
  }
  root.fill("duration_s", kUsualLimitS);
  sim::ScenarioConfig config = sim::read_config(document);
  if (*config.duration_s > kSecondsPerDay)
    throw InputError("/duration_s must be at most {} with --poses, as the motion stays in memory",
                     kSecondsPerDay);
  if (config.first_camera() != nullptr && (!config.world || config.world->landmarks_in_view > 0))
    warn(
        "with --poses, landmarks are placed only round the start; give /world/landmarks/file for the rest of "
        "the way");
  return config;
}

}  // namespace

LiveScenario::LiveScenario(config::Document document, PoseInput input)
    : input_(std::move(input)),
      has_duration_(config::Location(document).has("duration_s")),
      document_(std::move(document)),
      config_(read_live_config(document_, input_)),
      scenario_(sim::build_scenario(config_, document_)),
      port_(input_.source),
      listener_(port_,
                {scenario_.stage.origin, scenario_.stage.duration_ns, input_.smoothing_hz,
                 scenario_.stage.sky->leap_table()},
                horizon_) {}

void LiveScenario::start() {
  if (input_.on_listening) input_.on_listening(port_.name());
  listening_ = std::jthread([this](const std::stop_token& token) {
    try {
      listener_.run([&] { return token.stop_requested() || (input_.stop != nullptr && *input_.stop); });
    } catch (...) {
      horizon_.fail(std::current_exception());
    }
  });
  horizon_.await(1);

  // As with a file in Earth coordinates, the origin defaults to the first pose.
  const sim::OriginConfig& origin = config_.origin;
  if (listener_.starts_on_earth() && !(origin.lat_deg && origin.lon_deg && origin.height_m)) {
    const Geodetic place = origin.value_or(geodetic_from_ecef(listener_.first_ecef_m())).place;
    config_.origin = {place.lat_deg,   place.lon_deg,    place.height_m,
                      origin.roll_deg, origin.pitch_deg, origin.heading_deg};
    scenario_ = sim::build_scenario(config_, document_);
  }

  // The scenario's sensors share its parked trajectory, which the live one therefore replaces in place.
  sim::Trajectory& trajectory = *std::const_pointer_cast<sim::Trajectory>(scenario_.stage.trajectory);
  trajectory = sim::Trajectory(listener_.first_ecef_m());
  trajectory.reserve((scenario_.stage.duration_ns + kNsPerSecond) /
                     kKnotNs);  // so that no append has to copy
  horizon_.attach(trajectory);
}

void LiveScenario::finish() {
  scenario_.stage.duration_ns = horizon_.await(INT64_MAX).t_ns;
  scenario_.document.json["duration_s"] = seconds_from_ns(scenario_.stage.duration_ns);
  horizon_.hold();  // which appends the last knots
}

}  // namespace navforge::live
