#include "navforge/engine/core/time/calendar.hpp"
#include "navforge/engine/jobs/score/assessment.hpp"
#include "navforge/engine/jobs/score/estimate.hpp"
#include "navforge/engine/jobs/score/truth.hpp"

namespace navforge::score {
namespace {

// Receivers log a missing fix as zeros, in ECEF or in latitude and longitude. But a run may really be there.
bool is_fix(const Run& run, const Eigen::Vector3d& ecef_m) {
  constexpr double kNearM = 1e5;
  return ecef_m.allFinite() &&
         (!ecef_m.tail<2>().isZero() || (ecef_m - run.map.origin_ecef_m()).norm() < kNearM);
}

std::string span_text(const Run& run, Interval span) {
  std::string seconds =
      fmt::format("{:.3f} to {:.3f} s", seconds_from_ns(span.from_ns), seconds_from_ns(span.to_ns));
  if (span.from_ns < -run.start.ns || span.to_ns > 7000 * kNsPerWeek - run.start.ns) return seconds;
  return fmt::format("{} ({} to {} GPS time)", seconds, to_string(run.start + span.from_ns),
                     to_string(run.start + span.to_ns));
}

std::string why_unscored(const Run& run, const std::optional<Interval>& span, Interval scored) {
  if (!span) return "it holds no fix";
  const bool limited = scored.from_ns != INT64_MIN || scored.to_ns != INT64_MAX;
  return fmt::format("no epoch is within the truth's rows{}: it spans {}, and the run spans {}",
                     limited ? " and between --from and --to" : "", span_text(run, *span),
                     span_text(run, {ns_from_seconds(run.from_s), ns_from_seconds(run.to_s)}));
}

// A fix that states a wide sigma has warned its user. One that states none has not.
bool misleads(const evaluation::Epoch& epoch, double horizontal_m, double alert_limit_m) {
  const bool warns = 3 * epoch.sigma.head<2>().norm() > alert_limit_m;
  return horizontal_m > alert_limit_m && !warns;
}

evaluation::TruePoint true_point(const sim::BodyState& body, const Eigen::Vector3d& point_body_m) {
  return {body.point_position_ecef_m(point_body_m), body.point_velocity_ecef_mps(point_body_m),
          body.ecef_R_body};
}

// None if no epoch would be scored.
std::optional<evaluation::Alignment> fitted_alignment(const Run& run, const ResultFile& file,
                                                      Interval scored) {
  const Estimate estimate = read_result(run, file);
  const Eigen::Vector3d point_body_m = run.mount_of(estimate.frame).position_body_m;
  Truth truth(run);
  std::optional<evaluation::AlignmentFit> fit;
  while (const std::optional<evaluation::Epoch> epoch = estimate.next()) {
    if (!is_fix(run, epoch->position_ecef_m) || epoch->t_ns < scored.from_ns || epoch->t_ns >= scored.to_ns)
      continue;
    if (const std::optional<sim::BodyState> body = truth.state_at(epoch->t_ns)) {
      if (!fit) fit.emplace(*epoch, true_point(*body, point_body_m));
      fit->add(*epoch, true_point(*body, point_body_m));
    }
  }
  return fit ? std::optional(fit->solved(file.fit_scale)) : std::nullopt;
}

// Scores the epochs that are within both the truth's rows and `scored`.
ScoredEstimate score_estimate(const Run& run, const Estimate& estimate, Interval scored,
                              std::optional<evaluation::Alignment> alignment = {}) {
  ScoredEstimate result = {estimate.name,
                           estimate.frame,
                           {run.from_s, run.to_s},
                           {run.from_s, run.to_s, Envelope::kPathSlices},
                           estimate.notes};
  const Eigen::Vector3d point_body_m = run.mount_of(estimate.frame).position_body_m;
  Truth truth(run);
  for (const double length_m : {1, 10, 100, 1000}) result.relative.emplace_back(length_m);
  std::optional<Interval> span;
  int64_t unplaced = 0;
  const sim::Requirements& requirements = run.config.requirements;
  evaluation::Continuity continuity;
  int64_t misleading = 0;  // fixes in a row
  int64_t most_misleading = 0;
  while (std::optional<evaluation::Epoch> epoch = estimate.next()) {
    if (!is_fix(run, epoch->position_ecef_m)) {
      ++unplaced;
      continue;
    }
    span = {span ? span->from_ns : epoch->t_ns, epoch->t_ns};
    const bool wanted = epoch->t_ns >= scored.from_ns && epoch->t_ns < scored.to_ns;
    // A fix after the truth's last row cannot be scored, but it was there.
    const double t_s = seconds_from_ns(epoch->t_ns);
    if (wanted && t_s >= run.from_s && t_s <= run.to_s) continuity.add(t_s);
    const std::optional<sim::BodyState> body = wanted ? truth.state_at(epoch->t_ns) : std::nullopt;
    if (!body) {
      ++result.epochs_left_out;
      continue;
    }
    const evaluation::TruePoint point = true_point(*body, point_body_m);
    if (estimate.align && !alignment) alignment.emplace(*epoch, point);
    if (alignment) alignment->apply(*epoch);
    result.errors.add(*epoch, point, estimate.vertical, run.map.ecef_R_map());
    for (evaluation::RelativeErrors& errors : result.relative) errors.add(*epoch, point, estimate.vertical);
    misleading =
        misleads(*epoch, result.errors.last_horizontal_m, requirements.alert_limit_m) ? misleading + 1 : 0;
    most_misleading = std::max(most_misleading, misleading);
    const Eigen::Vector3d map_m = run.map.position_m(epoch->position_ecef_m);
    result.path.add(result.errors.last_s, {map_m.x(), map_m.y()});
  }
  for (evaluation::RelativeErrors& errors : result.relative) errors.finish();
  result.epochs_left_out += unplaced;
  result.truth_miss_m = truth.worst_miss_m();
  if (unplaced > 0) result.notes.push_back(fmt::format("{} row(s) have no position", unplaced));
  if (result.errors.count() == 0) {
    result.why_unscored = why_unscored(run, span, scored);
    return result;
  }
  const double from_s = std::max(run.from_s, seconds_from_ns(scored.from_ns));
  const auto due_s = requirements.rate_hz ? std::optional(1 / *requirements.rate_hz) : std::nullopt;
  result.first_fix_s = std::max(0.0, result.errors.first_s - from_s);
  result.availability =
      continuity.availability(from_s, std::min(run.to_s, seconds_from_ns(scored.to_ns)), due_s);
  result.time_to_alert_s = static_cast<double>(most_misleading) * continuity.usual_interval_s();
  if (result.truth_miss_m >
      std::max(1e-3, result.errors.of[evaluation::kHorizontal].statistics.rms() / 100)) {
    result.notes.push_back(fmt::format(
        "the truth between its rows may be {:.2g} m off; raise the truth's rate_hz", result.truth_miss_m));
  }
  return result;
}

}  // namespace

std::vector<ScoredEstimate> score_estimates(const Run& run, const Options& options, Interval scored) {
  // The user's files are read first, as they are the likeliest to be refused.
  std::vector<ScoredEstimate> results;
  for (const ResultFile& file : options.results) {
    run.check_result(file.path);
    const auto fitted = file.fit || file.fit_scale ? fitted_alignment(run, file, scored) : std::nullopt;
    results.push_back(score_estimate(run, read_result(run, file), scored, fitted));
    if (fitted && file.fit_scale) results.back().fitted_scale = fitted->scale();
    if (results.back().errors.count() > 0) continue;
    throw InputError("{}: {}. Times with no date count from the run's start; --time-offset shifts them",
                     file.path.string(), results.back().why_unscored);
  }
  std::vector<ScoredEstimate> all;
  find_estimates(run, options.receiver_antenna,
                 [&](const Estimate& estimate) { all.push_back(score_estimate(run, estimate, scored)); });
  for (ScoredEstimate& result : results) {
    result.name = unused_name(result.name, all);
    result.is_result = true;
    all.push_back(std::move(result));
  }
  for (ScoredEstimate& one : all) {
    for (const std::string& note : one.notes) one.warnings.add(one.name + ": " + note);
    if (one.errors.count() == 0) one.warnings.add(one.name + " is not scored, as " + one.why_unscored);
  }
  return all;
}

}  // namespace navforge::score
