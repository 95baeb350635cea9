#include "navforge/engine/jobs/score/score.hpp"

#include "navforge/engine/core/base/checked.hpp"
#include "navforge/engine/jobs/score/assessment.hpp"
#include "navforge/engine/jobs/score/csv_stream.hpp"

namespace navforge::score {
namespace {

void check_options(const Options& options) {
  constexpr double kLongestS = 4e9;  // fits in nanoseconds
  checked("--from", options.from_s.value_or(0), 0, kLongestS);
  checked("--to", options.to_s.value_or(0), 0, kLongestS);
  for (const ResultFile& result : options.results) {
    checked("--time-offset", result.time_offset_s, -kLongestS, kLongestS);
    checked("--geoid-separation", result.geoid_separation_m.value_or(0), -200, 200);
    if (result.align && (result.fit || result.fit_scale))
      throw InputError("give only one of --align and --fit");
  }
  if (options.from_s && options.to_s && *options.to_s <= *options.from_s)
    throw InputError("--to {} must be later than --from {}", *options.to_s, *options.from_s);
}

TrueTrack read_true_track(const Run& run) {
  CsvStream csv(run.folder / "truth.csv");
  const auto position = csv.columns("east_m", "north_m", "up_m");
  const auto velocity = csv.columns("v_east_mps", "v_north_mps", "v_up_mps");
  const size_t height = csv.column("height_m");
  const size_t heading = csv.column("heading_deg");
  const Envelope trace(run.from_s, run.to_s);
  TrueTrack track = {Envelope(run.from_s, run.to_s, Envelope::kPathSlices), trace, trace, trace};
  std::optional<Eigen::Vector3d> last_m;
  while (csv.next_row()) {
    const Eigen::Vector3d map_m = csv.vector3(position);
    if (last_m) track.distance_m += (map_m - *last_m).norm();
    last_m = map_m;
    track.path.add(csv.t_s(), {map_m.x(), map_m.y()});
    track.speed_mps.add(csv.t_s(), csv.vector3(velocity).norm());
    track.height_m.add(csv.t_s(), csv.number(height));
    track.heading_deg.add(csv.t_s(), csv.number(heading));
  }
  return track;
}

}  // namespace

Assessment assess(const Run& run, const Options& options) {
  constexpr size_t kMostImus = 16;
  check_options(options);
  const Interval scored = {options.from_s ? ns_from_seconds(*options.from_s) : INT64_MIN,
                           options.to_s ? ns_from_seconds(*options.to_s) : INT64_MAX};
  Assessment assessment = {.estimates = score_estimates(run, options, scored),
                           .observations = score_observations(run, options, scored),
                           .events = events_of(run),
                           .drive = run.is_drive() ? std::optional(read_drive(run, scored)) : std::nullopt,
                           .track = read_true_track(run),
                           .sky = read_sky(run)};
  for (const sim::Channel& channel : run.config.channels)
    assessment.channels.push_back(survey_channel(run, channel));
  if (run.imus().size() > kMostImus)
    assessment.imu_warnings.add(
        fmt::format("only the first {} of {} IMUs are shown", kMostImus, run.imus().size()));
  for (size_t i = 0; i < std::min(run.imus().size(), kMostImus); ++i)
    assessment.imus.push_back(read_imu(run, run.imus()[i]));
  return assessment;
}

Json score_run(const Options& options) {
  const Run run(options.folder);
  return figures_of(run, assess(run, options));
}

}  // namespace navforge::score
