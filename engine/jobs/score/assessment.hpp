#pragma once

#include <nlohmann/json.hpp>

#include "navforge/engine/core/time/interval.hpp"
#include "navforge/engine/jobs/score/events.hpp"
#include "navforge/engine/jobs/score/run.hpp"
#include "navforge/engine/jobs/score/score.hpp"
#include "navforge/nav/evaluation/continuity.hpp"
#include "navforge/nav/evaluation/drive.hpp"
#include "navforge/nav/evaluation/observable_errors.hpp"
#include "navforge/nav/evaluation/relative_errors.hpp"
#include "navforge/nav/evaluation/samples.hpp"
#include "navforge/nav/evaluation/trajectory_errors.hpp"
#include "navforge/nav/evaluation/triad.hpp"

// All that one reading of a run finds: its figures, and the traces that a report draws. Places are in the map
// frame.
namespace navforge::score {

using Json = nlohmann::ordered_json;
using evaluation::Envelope;

struct ScoredEstimate {
  std::string name;
  std::string frame;
  evaluation::TrajectoryErrors errors;
  Envelope path;
  std::vector<std::string> notes;
  std::string why_unscored;  // if no epoch was scored
  int64_t epochs_left_out = 0;
  double truth_miss_m = 0;
  bool is_result = false;  // the user named it
  double first_fix_s = 0;  // from the start of what is scored
  evaluation::Availability availability;
  double time_to_alert_s = 0;  // the longest row of fixes that misled
  Warnings warnings;
  std::vector<evaluation::RelativeErrors> relative;
  std::optional<double> fitted_scale;
};
/// The run's own estimates, and then the user's results.
std::vector<ScoredEstimate> score_estimates(const Run& run, const Options& options, Interval scored);

struct ScoredObservations {
  std::string name;
  std::string antenna;
  int64_t epochs = 0;
  int64_t left_out = 0;  // observations for which there is no truth
  std::map<std::string_view, evaluation::ObservableErrors> signals;
};
std::vector<ScoredObservations> score_observations(const Run& run, const Options& options, Interval scored);

/// The name, with a number after it if one of `earlier` has it.
template <class Named>
std::string unused_name(const std::string& name, const std::vector<Named>& earlier) {
  std::string unused = name;
  for (int copy = 2; std::ranges::count(earlier, unused, &Named::name) > 0; ++copy)
    unused = fmt::format("{} ({})", name, copy);
  return unused;
}

struct TrueTrack {
  Envelope path;
  Envelope speed_mps;
  Envelope heading_deg;
  Envelope height_m;
  double distance_m = 0;
};

/// What the files of `navforge drive` show.
struct Drive {
  struct Goal {
    double number;
    double t_s;
    evaluation::Point place_m;
    double yaw_deg;
    std::string outcome;
    double error_m;  // these two may be NaN
    double error_deg;
  };
  struct Obstacle {
    std::vector<evaluation::Point> outline;  // where it first was
    Envelope trail;
  };

  evaluation::DriveErrors errors;
  Envelope driven;
  Envelope estimated;
  Envelope speed_mps;
  Envelope command_speed_mps;
  Envelope steering_deg;
  Envelope command_steering_deg;
  int64_t plan_count = 0;
  evaluation::Line plans;  // an even choice of them, if there are many
  std::vector<Goal> goals;
  std::map<double, Obstacle> obstacles;
  size_t goal_count = 0;  // of the mission, with its route, also those that it never came to
  int64_t collisions = 0;
  std::optional<double> least_clearance_m;  // none for a drive of an earlier release
  std::optional<Envelope> clearance_m;
};
/// Needs drive.csv. The other files may be absent.
Drive read_drive(const Run& run, Interval scored);

struct Sky {
  struct Reception {
    Envelope cn0_dbhz;
    double sum_dbhz = 0;
    double count = 0;
  };
  template <class T>
  using ByName = std::map<std::string, T, std::less<>>;

  bool read = false;                      // whether satellites.csv was
  ByName<Envelope> directions_deg;        // by satellite: east and north of the zenith
  ByName<std::string> channel_of_signal;  // the first that carries it
  ByName<ByName<Reception>> receptions;   // by signal, then by satellite
  Warnings warnings;
};
Sky read_sky(const Run& run);

struct SurveyedChannel {
  evaluation::SampleSurvey survey;  // of no samples, if the file could not be used
  Warnings warnings;
};
SurveyedChannel survey_channel(const Run& run, const sim::Channel& channel);

struct ImuHistory {
  evaluation::TriadHistory accelerometer;
  evaluation::TriadHistory gyro;
  bool read = false;  // whether its file was
  Warnings warnings;
};
ImuHistory read_imu(const Run& run, const sim::ImuConfig& imu);

struct Assessment {
  std::vector<ScoredEstimate> estimates;
  std::vector<ScoredObservations> observations;
  std::vector<Event> events;
  std::optional<Drive> drive;
  TrueTrack track;
  Sky sky;
  std::vector<SurveyedChannel> channels;  // in the run's order
  std::vector<ImuHistory> imus;           // the run's first few
  Warnings imu_warnings;
};
/// `run` stands for `options.folder`.
Assessment assess(const Run& run, const Options& options);

/// The key "requirements" of report.json, from its key "estimates".
Json verdict_of(const sim::Requirements& requirements, std::span<const ScoredEstimate> estimates,
                const Json& figures);
/// The content of report.json.
Json figures_of(const Run& run, const Assessment& assessment);

}  // namespace navforge::score
