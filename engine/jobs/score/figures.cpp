// report.json, whose keys docs/report.md lists.

#include "navforge/engine/core/time/calendar.hpp"
#include "navforge/engine/jobs/score/assessment.hpp"

namespace navforge::score {
namespace {

// An error with no values is left out.
void add_statistics(Json& figures, const char* key, const evaluation::Statistics& error) {
  if (error.count() == 0) return;
  figures[key] = {{"count", error.count()},      {"mean", error.mean()},        {"rms", error.rms()},
                  {"p50", error.percentile(50)}, {"p95", error.percentile(95)}, {"p99", error.percentile(99)},
                  {"max", error.max()}};
}

// An outage that outlasts its cause and the run has no recovery time, and then there is no longest one
// either.
void add_outages(Json& figures, const evaluation::Availability& availability, std::span<const Event> events) {
  double longest_s = 0;
  double longest_recovery_s = 0;
  bool always_recovered = true;
  Json outages = Json::array();
  for (const auto& [from_s, to_s, recovered] : availability.outages) {
    Json& outage = outages.emplace_back(Json{{"from_s", from_s}, {"to_s", to_s}, {"recovered", recovered}});
    longest_s = std::max(longest_s, to_s - from_s);
    const Event* cause = cause_of_outage(events, from_s, to_s);
    if (cause == nullptr) continue;
    const double recovery_s = std::max(0.0, to_s - cause->to_s);
    outage["event"] = cause->name;
    if (recovered) outage["recovery_s"] = recovery_s;
    always_recovered = always_recovered && (recovered || recovery_s == 0);
    longest_recovery_s = std::max(longest_recovery_s, recovery_s);
  }
  figures["outage_count"] = availability.outage_count;
  figures["longest_outage_s"] = longest_s;
  figures["longest_recovery_s"] = always_recovered ? Json(longest_recovery_s) : Json();
  figures["outages"] = std::move(outages);
}

Json estimate_figures(const ScoredEstimate& estimate, std::span<const Event> events) {
  using enum evaluation::Quantity;
  constexpr std::pair<evaluation::Quantity, const char*> kKeys[] = {{kEast, "east_m"},
                                                                    {kNorth, "north_m"},
                                                                    {kUp, "up_m"},
                                                                    {kHorizontal, "horizontal_m"},
                                                                    {kPosition, "position_m"},
                                                                    {kVelocityEast, "v_east_mps"},
                                                                    {kVelocityNorth, "v_north_mps"},
                                                                    {kVelocityUp, "v_up_mps"},
                                                                    {kVelocity, "velocity_mps"},
                                                                    {kRoll, "roll_deg"},
                                                                    {kPitch, "pitch_deg"},
                                                                    {kHeading, "heading_deg"}};
  const evaluation::TrajectoryErrors& errors = estimate.errors;
  Json figures = {
      {"frame", estimate.frame}, {"epochs", errors.count()}, {"epochs_left_out", estimate.epochs_left_out}};
  figures["availability_percent"] = 100 * estimate.availability.share;
  if (errors.count() == 0) return figures;
  figures["availability_after_first_fix_percent"] = 100 * estimate.availability.share_after_first_fix;
  figures["interval_s"] = estimate.availability.interval_s;
  figures["first_fix_s"] = estimate.first_fix_s;
  figures["time_to_alert_s"] = estimate.time_to_alert_s;
  add_outages(figures, estimate.availability, events);
  figures["first_s"] = errors.first_s;
  figures["last_s"] = errors.last_s;
  figures["truth_interpolation_m"] = estimate.truth_miss_m;
  for (const auto& [quantity, key] : kKeys) {
    const evaluation::TrajectoryErrors::Error& error = errors.of[quantity];
    add_statistics(figures, key, error.statistics);
    if (error.bounded == 0) continue;
    const double inside = static_cast<double>(error.inside) / static_cast<double>(error.bounded);
    figures[key]["within_3_sigma"] = inside;
    if (quantity <= kUp) figures["within_3_sigma"] = std::min(inside, figures.value("within_3_sigma", 1.0));
  }
  if (estimate.fitted_scale) figures["fitted_scale"] = *estimate.fitted_scale;
  for (const evaluation::RelativeErrors& relative : estimate.relative) {
    if (relative.translation_m.count() == 0) continue;
    Json& over = figures["relative"][fmt::format("{}_m", relative.length_m)];
    add_statistics(over, "translation_m", relative.translation_m);
    add_statistics(over, "rotation_deg", relative.rotation_deg);
    over["drift_percent"] = 100 * relative.translation_m.mean() / relative.length_m;
  }
  return figures;
}

Json observation_figures(const ScoredObservations& scored) {
  Json figures = {{"antenna", scored.antenna}, {"epochs", scored.epochs}, {"left_out", scored.left_out}};
  for (const auto& [name, errors] : scored.signals) {
    Json& signal =
        figures["signals"][name] = {{"slips", errors.slips}, {"unflagged_slips", errors.unflagged_slips}};
    add_statistics(signal, "code_m", errors.code_m);
    add_statistics(signal, "carrier_step_m", errors.carrier_step_m);
    add_statistics(signal, "doppler_hz", errors.doppler_hz);
    add_statistics(signal, "cn0_db", errors.cn0_db);
  }
  return figures;
}

Json drive_figures(const Drive& drive) {
  Json figures = {{"goals_reached", std::ranges::count(drive.goals, "reached", &Drive::Goal::outcome)},
                  {"goal_count", drive.goal_count},
                  {"collisions", drive.collisions},
                  {"plans", drive.plan_count},
                  {"rows_without_pose", drive.errors.steps_without_pose},
                  {"seconds_in_state", Json::object()}};
  for (const auto& [state, seconds] : drive.errors.seconds_in_state)
    figures["seconds_in_state"][state] = seconds;
  if (drive.least_clearance_m) figures["least_clearance_m"] = *drive.least_clearance_m;
  add_statistics(figures, "localization_m", drive.errors.position_m.statistics);
  add_statistics(figures, "localization_yaw_deg", drive.errors.yaw_deg.statistics);
  add_statistics(figures, "plan_distance_m", drive.errors.off_plan_m.statistics);
  Json& goals = figures["goals"] = Json::array();
  for (const Drive::Goal& goal : drive.goals) {
    goals.push_back({{"t_s", goal.t_s},
                     {"x_m", goal.place_m.x},
                     {"y_m", goal.place_m.y},
                     {"yaw_deg", goal.yaw_deg},
                     {"outcome", goal.outcome},
                     {"error_m", goal.error_m},
                     {"error_deg", goal.error_deg}});
  }
  return figures;
}

Json channel_figures(const evaluation::SampleSurvey& survey) {
  Json figures = {{"samples_read", survey.samples}, {"extreme_share", survey.extreme_share}};
  for (const evaluation::SampleSurvey::Component& component : survey.components) {
    figures["mean"].push_back(component.mean);
    figures["sigma"].push_back(component.sigma);
  }
  const auto peak = std::ranges::max_element(survey.density);
  figures["peak_hz"] = survey.frequencies_hz[peak - survey.density.begin()];
  figures["peak_db"] = 10 * std::log10(*peak);
  return figures;
}

Json allan_figures(const ImuHistory& imu, double rate_hz) {
  Json figures = Json::array();
  const auto forces = imu.accelerometer.allan.values();
  const auto rates = imu.gyro.allan.values();
  const auto list = [](const Eigen::Vector3d& values) { return Json{values.x(), values.y(), values.z()}; };
  for (size_t i = 0; i < forces.size(); ++i) {
    figures.push_back({{"tau_s", static_cast<double>(forces[i].samples) / rate_hz},
                       {"accelerometer_mps2", list(forces[i].deviation)},
                       {"gyro_radps", list(rates[i].deviation)}});
  }
  return figures;
}

}  // namespace

Json figures_of(const Run& run, const Assessment& assessment) {
  Json figures = {
      {"program", "navforge"}, {"version", NAVFORGE_VERSION}, {"format_version", 1}, {"run_id", run.id}};
  figures["run"] = {{"start_gps_time", to_string(run.start)},
                    {"from_s", run.from_s},
                    {"to_s", run.to_s},
                    {"seed", run.config.seed},
                    {"alert_limit_m", run.config.requirements.alert_limit_m},
                    {"distance_m", assessment.track.distance_m}};
  if (assessment.drive) figures["drive"] = drive_figures(*assessment.drive);
  figures["estimates"] = Json::object();
  for (const ScoredEstimate& estimate : assessment.estimates)
    figures["estimates"][estimate.name] = estimate_figures(estimate, assessment.events);
  if (const sim::Requirements& requirements = run.config.requirements; !requirements.limits.empty()) {
    Json verdict = verdict_of(requirements, assessment.estimates, figures["estimates"]);
    figures["requirements"] = std::move(verdict);
  }
  for (const ScoredObservations& scored : assessment.observations)
    figures["observations"][scored.name] = observation_figures(scored);
  figures["events"] = Json::array();
  for (const Event& event : assessment.events)
    figures["events"].push_back({{"name", event.name}, {"from_s", event.from_s}, {"to_s", event.to_s}});
  if (assessment.sky.read) figures["mean_cn0_dbhz"] = Json::object();
  for (const auto& [signal, receptions] : assessment.sky.receptions) {
    for (const auto& [satellite, reception] : receptions)
      figures["mean_cn0_dbhz"][signal][satellite] = reception.sum_dbhz / reception.count;
  }
  for (size_t i = 0; i < assessment.channels.size(); ++i) {
    const evaluation::SampleSurvey& survey = assessment.channels[i].survey;
    if (survey.samples > 0) figures["channels"][run.config.channels[i].name] = channel_figures(survey);
  }
  for (size_t i = 0; i < assessment.imus.size(); ++i) {
    if (assessment.imus[i].read)
      figures["allan_deviation"][run.imus()[i].name] =
          allan_figures(assessment.imus[i], run.imus()[i].rate_hz);
  }
  return figures;
}

}  // namespace navforge::score
