#include "navforge/engine/jobs/map/map_job.hpp"

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/io/map/carmen_log.hpp"
#include "navforge/engine/jobs/drive/stack_setup.hpp"
#include "navforge/engine/measurements/log_files.hpp"
#include "navforge/engine/ros/bag/bag.hpp"
#include "navforge/engine/ros/bag/bag_paths.hpp"
#include "navforge/engine/runtime/folder/provenance.hpp"
#include "navforge/engine/runtime/folder/run_reader.hpp"
#include "navforge/nav/mapping/map_folder.hpp"

namespace navforge::map {
namespace {

using Progress = std::function<void(double)>;
using streams::Reader;

mapping::MapperOptions mapper_options(const Options& given) {
  if (!(given.resolution_m >= 0.01 && given.resolution_m <= 1))
    throw InputError("--resolution is {}; it must be from 0.01 to 1 m", given.resolution_m);
  mapping::MapperOptions options = {.resolution_m = given.resolution_m};
  const std::vector<double>& start = given.start;
  if (start.empty()) return options;
  if (start.size() != 3 || !std::ranges::all_of(start, [](double value) { return std::abs(value) <= 1e7; }))
    throw InputError("--start must be three numbers, X,Y,YAW_DEG, each within ten million of zero");
  options.start = {start[0], start[1], wrapped_rad(start[2] * kRadPerDeg)};
  return options;
}

mapping::Mapper map_of_carmen_log(const std::filesystem::path& log, const mapping::MapperOptions& options,
                                  const Progress& progress) {
  const std::vector<io::CarmenScan> scans = io::read_carmen_log(log);
  mapping::Mapper mapper(options);
  for (size_t i = 0; i < scans.size(); ++i) {
    mapper.add(scans[i].odometry);
    mapper.add(scans[i].scan);
    progress(static_cast<double>(i) / static_cast<double>(scans.size()));
  }
  return mapper;
}

// From a run's wheels, and its first gyro.
Reader<Odometry> reckoned_odometry(measurements::Source& source, drive::SensorSuite suite) {
  const Reader<fusion::ImuSample> imu = suite.imu ? source.imu(*suite.imu) : Reader<fusion::ImuSample>();
  return Reader<Odometry>(
      [imu, wheels = source.wheels(), gyro = suite.gyro(),
       reckoning = odometry::DeadReckoning(suite.vehicle)]() mutable -> std::optional<Odometry> {
        if (!wheels.has_more()) return std::nullopt;
        imu.take_up_to(wheels.next_ns(), [&](const fusion::ImuSample& sample) {
          reckoning.add_yaw_rate(gyro->yaw_rate_radps(sample.gyro));
        });
        return reckoning.add(*wheels.take());
      });
}

struct Log {
  std::string name;
  measurements::Source& source;
  const sim::ScenarioConfig* scenario;  // null for other people's logs
  Reader<Odometry> odometry;
  double duration_s;
};

mapping::Mapper map_of_log(const Log& log, mapping::MapperOptions options, const Progress& progress) {
  const sim::CameraConfig* camera = log.scenario != nullptr ? log.scenario->first_camera() : nullptr;
  options.has_lidar = camera == nullptr || log.scenario->sensor<sim::LidarConfig>() != nullptr;
  const Reader<Scan> scans = options.has_lidar ? log.source.scans() : Reader<Scan>();
  int64_t frame_offset_ns = 0;
  Reader<CameraFrame> frames;
  Reader<measurements::ReceivedFix> fixes;
  std::optional<drive::SensorSuite> suite;
  if (log.scenario != nullptr) {
    suite.emplace(*log.scenario);
    options.vehicle = suite->vehicle;
    if (!options.start && log.scenario->mission) options.start = log.scenario->mission->initial_pose;
    if (camera != nullptr) {
      const sim::CameraConfig whole =
          suite->camera
              ? *suite->camera
              : log.scenario->sensor<sim::ListedCameraConfig>()->calibrated(log.scenario->imu_mount);
      options.camera = whole.camera;
      frame_offset_ns = ns_from_seconds(whole.time_offset_s);
      frames = log.source.frames();
    }
    if (log.scenario->sensor<sim::GpsConfig>() != nullptr) fixes = log.source.fixes({});
  }

  // The mapper would take the car to have stood still until the first odometry.
  const int64_t first_scan_ns = scans.next_ns();
  const int64_t first_ns = log.odometry.next_ns();
  scans.take_up_to(first_ns - kNsPerSecond - 1, [](const Scan& /*early*/) {});

  mapping::Mapper mapper(options);
  const auto add = [&](const auto& measurement) { mapper.add(measurement); };
  int64_t t_ns = first_ns;
  while (log.odometry.has_more()) {
    t_ns = log.odometry.next_ns();
    add(*log.odometry.take());
    scans.take_up_to(t_ns, add);
    frames.take_up_to(t_ns - frame_offset_ns, [&](const CameraFrame& frame) {
      add(CameraFrame{frame.t_ns + frame_offset_ns, frame.features});
    });
    fixes.take_up_to(t_ns, [&](const fusion::PositionFix& fix) { add(suite->planar_fix(fix)); });
    progress(std::min(1.0, seconds_from_ns(t_ns - first_ns) / log.duration_s));
  }

  if (!options.has_lidar) return mapper;
  int64_t last_scan_ns = t_ns;
  scans.take_up_to(INT64_MAX, [&](const Scan& late) { last_scan_ns = late.t_ns; });
  const std::string covered =
      fmt::format("which covers {:.3f} to {:.3f} s", seconds_from_ns(first_ns), seconds_from_ns(t_ns));
  if (mapper.counts().scans == 0)
    throw InputError("the scans of {} start at {:.3f} s and miss its odometry, {}", log.name,
                     seconds_from_ns(first_scan_ns), covered);
  if (std::max(first_ns - first_scan_ns, last_scan_ns - t_ns) > kNsPerSecond)
    warn(fmt::format("some scans of {} are left out, as they miss its odometry, {}", log.name, covered));
  return mapper;
}

mapping::Mapper map_of_run(const std::filesystem::path& folder, const mapping::MapperOptions& options,
                           const Progress& progress) {
  const runtime::RunFolder run(folder);
  const sim::ScenarioConfig scenario = run.scenario();
  const drive::SensorSuite suite(scenario);
  const sim::CameraConfig* camera = scenario.first_camera();
  if ((!suite.lidar && camera == nullptr) || scenario.sensor<sim::OdometerConfig>() == nullptr)
    throw InputError(R"(mapping needs a run with "odometer", and "lidar" or a camera, which {} lacks)",
                     folder.string());
  measurements::LogFiles files;
  files.scenario = &scenario;
  files.context.exact_fixes = true;
  files.odometer_file = run.file("odometry.csv");
  if (suite.lidar) files.lidar_file = run.file("lidar.csv");
  if (camera != nullptr) files.camera_file = run.file(camera->name + ".csv");
  if (suite.imu) files.imu_file = run.file(suite.imu->name + ".csv");
  if (scenario.sensor<sim::GpsConfig>() != nullptr) files.fix_file = run.file("gps.csv");
  return map_of_log({folder, files, &scenario, reckoned_odometry(files, suite), run.to_s - run.from_s},
                    options, progress);
}

mapping::Mapper map_of_bag(const Options& given, const mapping::MapperOptions& options,
                           const Progress& progress) {
  const auto bag =
      ros::bags::open_bag(given.log, {.odometer = given.odometer_topic, .scan = given.scan_topic});
  const Reader<Odometry> odometry =
      bag->has_wheels() ? reckoned_odometry(*bag, drive::SensorSuite(*bag->scenario())) : bag->odometry();
  return map_of_log({given.log, *bag, bag->scenario(), odometry, bag->duration_s()}, options, progress);
}

}  // namespace

std::string map_into_folder(const Options& options, const Progress& progress) {
  const mapping::MapperOptions settings = mapper_options(options);
  const std::filesystem::path log = options.log;
  runtime::OutputFolder output({.folder = options.folder,
                                .names = {mapping::kMapFileNames.begin(), mapping::kMapFileNames.end()},
                                .inputs = {log, log / ros::bags::kBagMetadataName},
                                .force = options.force,
                                .source_note = runtime::kMapNote});
  const bool is_bag = ros::bags::is_bag(log);
  if (!is_bag && !(options.scan_topic + options.odometer_topic).empty())
    throw InputError("--scan and --odometer name a bag's topics, and {} is no bag", options.log);
  mapping::Mapper mapper = is_bag              ? map_of_bag(options, settings, progress)
                           : is_directory(log) ? map_of_run(log, settings, progress)
                                               : map_of_carmen_log(log, settings, progress);
  mapper.refine();
  const std::string summary = mapping::write_map_folder(output.drafts(), mapper);
  output.commit();
  return fmt::format("{}: {}\n", (output.folder() / "map.yaml").string(), summary);
}

}  // namespace navforge::map
