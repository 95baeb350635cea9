#include "navforge/tools/report/page_data.hpp"

#include "navforge/engine/io/map/ros_map.hpp"
#include "navforge/engine/jobs/score/csv_stream.hpp"

namespace navforge::report {
namespace {

using evaluation::Envelope;
using evaluation::Line;
using evaluation::Point;

// A power of ten that is well under a pixel. It goes by the middle four fifths of the values, as a chart may
// leave out the rest.
double rounding_step(const Line& line, double Point::* axis) {
  std::vector<double> values;
  for (const auto& stroke : line) std::ranges::transform(stroke, std::back_inserter(values), axis);
  if (values.empty()) return 1;
  std::ranges::sort(values);
  const size_t tenth = values.size() / 10;
  const double step = std::max({(values[values.size() - 1 - tenth] - values[tenth]) / 1000,
                                (values.back() - values.front()) * 1e-7,
                                std::max(values.back(), -values.front()) * 1e-12, 1e-30});
  return std::pow(10, std::floor(std::log10(step)));
}

// To keep the page small, a stroke is x, y, x, y and so on, each in whole steps from the point before.
Json packed(const Line& line) {
  const Eigen::Array2d step(rounding_step(line, &Point::x), rounding_step(line, &Point::y));
  Json strokes = Json::array();
  Eigen::Array2d last = Eigen::Array2d::Zero();
  for (const std::vector<Point>& stroke : line) {
    Json& moves = strokes.emplace_back(Json::array());
    for (const Point point : stroke) {
      const Eigen::Array2d steps = (Eigen::Array2d(point.x, point.y) / step).round();
      for (int axis = 0; axis < 2; ++axis) moves.push_back(static_cast<int64_t>(steps[axis] - last[axis]));
      last = steps;
    }
  }
  return {{"step", {step.x(), step.y()}}, {"strokes", std::move(strokes)}};
}

Json packed(const Envelope& envelope) { return packed(envelope.line()); }

// The share of the fixes, in percent, against the error that they do not exceed.
Json distribution(const evaluation::Statistics& error) {
  std::vector<Point> points;
  for (int percent = 1; percent <= 100 && error.count() > 0; ++percent)
    points.push_back({error.percentile(percent), static_cast<double>(percent)});
  return packed(Line{points});
}

Json estimate_data(const score::ScoredEstimate& estimate) {
  Json data = {
      {"name", estimate.name},
      {"warnings", estimate.warnings.texts},
      {"path", packed(estimate.path)},
      {"horizontal", packed(estimate.errors.of[evaluation::kHorizontal].trace)},
      {"horizontal_distribution", distribution(estimate.errors.of[evaluation::kHorizontal].statistics)},
      {"vertical_distribution", distribution(estimate.errors.of[evaluation::kUp].statistics)}};
  for (const auto& error : std::span(estimate.errors.of).first(evaluation::kAxisCount))
    data["axes"].push_back({{"error", packed(error.trace)}, {"bound", packed(error.bound)}});
  return data;
}

Json observations_data(const score::ScoredObservations& scored) {
  Json data = {{"name", scored.name}};
  for (const auto& [signal, errors] : scored.signals) {
    Line cn0_dbhz;
    for (const auto& [true_dbhz, measured_dbhz] : errors.cn0_by_truth_dbhz)
      cn0_dbhz.push_back({{static_cast<double>(true_dbhz), measured_dbhz.mean()}});
    data["signals"][signal] = {{"code", packed(errors.code_trace_m)}, {"cn0", packed(cn0_dbhz)}};
  }
  return data;
}

Json drive_data(const score::Run& run, const score::Drive& drive) {
  Line outlines;
  Line trails;
  for (const auto& [number, obstacle] : drive.obstacles) {
    outlines.push_back(obstacle.outline);
    std::ranges::copy_if(obstacle.trail.line(), std::back_inserter(trails),
                         [](const auto& stroke) { return stroke.size() > 1; });
  }
  Json data = {{"localization", packed(drive.errors.position_m.trace)},
               {"localization_yaw", packed(drive.errors.yaw_deg.trace)},
               {"plan_distance", packed(drive.errors.off_plan_m.trace)},
               {"speed", packed(drive.speed_mps)},
               {"command_speed", packed(drive.command_speed_mps)},
               {"steering", packed(drive.steering_deg)},
               {"command_steering", packed(drive.command_steering_deg)}};
  if (drive.clearance_m) data["clearance"] = packed(*drive.clearance_m);
  Eigen::AlignedBox2d drawn_m;
  for (const auto& [key, line] : {std::pair("plans", drive.plans),
                                  {"outlines", outlines},
                                  {"trails", trails},
                                  {"estimated", drive.estimated.line()},
                                  {"driven", drive.driven.line()}}) {
    data[key] = packed(line);
    for (const auto& stroke : line) {
      for (const Point point : stroke) drawn_m.extend(Eigen::Vector2d(point.x, point.y));
    }
  }
  for (const score::Drive::Goal& goal : drive.goals) {
    data["goal_numbers"].push_back(goal.number);
    drawn_m.extend(Eigen::Vector2d(goal.place_m.x, goal.place_m.y));
  }
  if (run.holds("map.yaml") && !drawn_m.isEmpty())
    data["floor_plan"] = floor_plan_data(io::read_ros_map(run.folder / "map.yaml"), drawn_m);
  return data;
}

Json sky_data(const score::Sky& sky) {
  Json data = {{"read", sky.read},
               {"warnings", sky.warnings.texts},
               {"directions", Json::object()},
               {"signals", Json::array()}};
  for (const auto& [satellite, direction] : sky.directions_deg)
    data["directions"][satellite] = packed(direction);
  for (const auto& [signal, receptions] : sky.receptions) {
    Json& entry =
        data["signals"].emplace_back(Json{{"name", signal}, {"channel", sky.channel_of_signal.at(signal)}});
    for (const auto& [satellite, reception] : receptions)
      entry["cn0"][satellite] = packed(reception.cn0_dbhz);
  }
  return data;
}

// A row of letters for each block, from "a" at `low_db` to "z" at `high_db`.
Json spectrogram_data(const std::vector<std::vector<double>>& spectrogram) {
  constexpr double kLeastRangeDb = 12;  // so that noise alone looks even
  std::vector<double> all_db;
  for (const std::vector<double>& bands : spectrogram) {
    for (const double density : bands) {
      if (density > 0) all_db.push_back(10 * std::log10(density));
    }
  }
  if (all_db.empty()) return nullptr;
  std::ranges::sort(all_db);
  const double low_db = all_db[all_db.size() / 20];
  const double high_db = std::max(all_db.back(), low_db + kLeastRangeDb);
  Json data = {{"low_db", low_db}, {"high_db", high_db}};
  for (const std::vector<double>& bands : spectrogram) {
    std::string row;
    for (const double density : bands) {
      const double share = std::clamp((10 * std::log10(density) - low_db) / (high_db - low_db), 0.0, 1.0);
      row += static_cast<char>('a' + std::lround(share * ('z' - 'a')));
    }
    data["rows"].push_back(row);
  }
  return data;
}

Json channel_data(const sim::Channel& channel, const score::SurveyedChannel& surveyed) {
  const evaluation::SampleSurvey& survey = surveyed.survey;
  const auto mhz_and_db = [&](const std::vector<double>& density) {
    std::vector<Point> points;
    for (size_t k = 0; k < density.size(); ++k) {
      if (density[k] > 0) points.push_back({survey.frequencies_hz[k] / 1e6, 10 * std::log10(density[k])});
    }
    return packed(Line{points});
  };
  const bool floating = channel.format.type == kernels::ValueType::kFloat32;
  Json data = {{"name", channel.name},
               {"antenna", channel.antenna.name},
               {"signals", Json::array()},
               {"format", format_name(channel.format)},
               {"complex", channel.format.complex},
               {"floating", floating},
               {"sample_rate_hz", channel.sample_rate_hz},
               {"lo_hz", channel.lo_hz},
               {"warnings", surveyed.warnings.texts},
               {"spectrogram", spectrogram_data(survey.spectrogram)},
               {"mean", mhz_and_db(survey.density)},
               {"highest", mhz_and_db(survey.highest_density)}};
  for (const gnss::Signal* signal : channel.signals) data["signals"].push_back(signal->name);
  for (const evaluation::SampleSurvey::Component& component : survey.components) {
    // Whole numbers are shown for each level, so that channels compare whatever their bins' widths.
    const double percent = floating || channel.format.packed() ? 100 : 100 / survey.bin_width;
    std::vector<Point> steps;
    for (double edge = survey.first_edge; const double share : component.shares) {
      steps.insert(steps.end(), {{edge, percent * share}, {edge + survey.bin_width, percent * share}});
      edge += survey.bin_width;
    }
    data["histograms"].push_back(packed(Line{steps}));
  }
  return data;
}

Json imu_data(const sim::ImuConfig& imu, const score::ImuHistory& history) {
  Json data = {{"name", imu.name},
               {"model", imu.model},
               {"rate_hz", imu.rate_hz},
               {"read", history.read},
               {"warnings", history.warnings.texts},
               {"mean_s", static_cast<double>(history.gyro.samples_in_mean) / imu.rate_hz}};
  for (const auto& [key, triad] :
       {std::pair("accelerometer_mps2", &history.accelerometer), {"gyro_radps", &history.gyro}}) {
    for (int axis = 0; axis < 3; ++axis) {
      data[key]["readings"].push_back(packed(triad->readings[axis]));
      data[key]["errors"].push_back(packed(triad->errors[axis]));
    }
  }
  return data;
}

std::vector<std::string_view> sensor_keys(const score::Run& run) {
  std::vector<std::string_view> keys;
  if (run.config.sensor<sim::GpsConfig>() != nullptr) keys.emplace_back("gps");
  if (run.config.sensor<sim::ObservablesConfig>() != nullptr) keys.emplace_back("observables");
  if (run.config.sensor<sim::OdometerConfig>() != nullptr) keys.emplace_back("odometer");
  if (run.config.sensor<sim::LidarConfig>() != nullptr) keys.emplace_back("lidar");
  if (run.config.sensor<sim::ClockConfig>() != nullptr) keys.emplace_back("clock");
  return keys;
}

// The columns, drawn as they are.
Json column_traces(const score::Run& run, score::CsvStream& csv, const std::vector<std::string>& names) {
  std::vector<Envelope> traces(names.size(), Envelope(run.from_s, run.to_s));
  std::vector<size_t> columns(names.size());
  std::ranges::transform(names, columns.begin(), [&](const std::string& name) { return csv.column(name); });
  while (csv.next_row()) {
    for (size_t i = 0; i < names.size(); ++i) traces[i].add(csv.t_s(), csv.number_if_any(columns[i]));
  }
  Json data;
  for (size_t i = 0; i < names.size(); ++i) data[names[i]] = packed(traces[i]);
  return data;
}

// Null unless the run has that sensor.
Json column_data(const score::Run& run, std::string_view sensor, const std::string& file,
                 const std::vector<std::string>& names) {
  if (std::ranges::count(sensor_keys(run), sensor) == 0) return nullptr;
  score::Warnings warnings;
  Json data;
  if (run.expect(file, warnings)) {
    score::CsvStream csv(run.folder / file);
    data = column_traces(run, csv, names);
  }
  data["warnings"] = warnings.texts;
  return data;
}

}  // namespace

Json page_data(const score::Run& run, const score::Assessment& assessment) {
  const score::TrueTrack& track = assessment.track;
  Json data = {{"name", canonical(run.folder).filename().string()},
               {"simulated_by", run.version},
               {"origin", {run.origin.lat_deg, run.origin.lon_deg, run.origin.height_m}},
               {"sensors", sensor_keys(run)},
               {"imu_count", run.imus().size()},
               {"imu_warnings", assessment.imu_warnings.texts},
               {"sky", sky_data(assessment.sky)},
               {"most_blocks", evaluation::SampleSurvey::kMostBlocks},
               {"block_samples", evaluation::SampleSurvey::kBlockSamples}};
  data["track"] = {{"path", packed(track.path)},
                   {"buildings", packed(building_outlines(run, track.path.line()))},
                   {"speed", packed(track.speed_mps)},
                   {"heading", packed(track.heading_deg)},
                   {"height", packed(track.height_m)}};
  if (assessment.drive) data["drive"] = drive_data(run, *assessment.drive);
  for (const char* key : {"estimates", "observations", "channels", "imus"}) data[key] = Json::array();
  for (const score::ScoredObservations& scored : assessment.observations)
    data["observations"].push_back(observations_data(scored));
  for (const score::ScoredEstimate& estimate : assessment.estimates) {
    Json& entry = data["estimates"].emplace_back(estimate_data(estimate));
    if (estimate.is_result || !estimate.name.ends_with("fixes.csv")) continue;
    score::CsvStream csv(run.folder / estimate.name);
    if (csv.find("hdop")) entry["geometry"] = column_traces(run, csv, {"satellites", "hdop", "vdop"});
  }
  for (size_t i = 0; i < assessment.channels.size(); ++i)
    data["channels"].push_back(channel_data(run.config.channels[i], assessment.channels[i]));
  for (size_t i = 0; i < assessment.imus.size(); ++i)
    data["imus"].push_back(imu_data(run.imus()[i], assessment.imus[i]));
  data["odometer"] = column_data(run, "odometer", "odometry.csv",
                                 {"front_left_mps", "front_right_mps", "rear_left_mps", "rear_right_mps",
                                  "yaw_rate_radps", "steering_wheel_deg"});
  data["gps"] = column_data(run, "gps", "gps.csv", {"satellites", "hdop", "vdop"});
  data["clock"] = column_data(run, "clock", "clock.csv", {"offset_m", "drift_mps"});
  return data;
}

}  // namespace navforge::report
