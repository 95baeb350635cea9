#include "navforge/engine/ros/wire/sensor_feed.hpp"

#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/ros/wire/measurements.hpp"
#include "navforge/engine/ros/wire/sensor_messages.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"
#include "navforge/engine/sim/sensors/camera/feature_camera.hpp"
#include "navforge/engine/sim/sensors/imu/imu_record.hpp"

namespace navforge::ros {
namespace {

constexpr const char* kGpsFrame = "gps";
constexpr const char* kGpsEnuFrame = "gps_enu";  // at the antenna, with axes east, north and up
constexpr const char* kLidarFrame = "laser";
constexpr const char* kPointsFrame = "lidar";

}  // namespace

int64_t start_stamp_ns(const sim::Stage& stage) {
  const int64_t start_ns = stage.sky->leap_table().unix_ns(stage.start);
  if ((start_ns + stage.duration_ns) / kNsPerSecond >= INT32_MAX)
    throw InputError("ROS 2's stamps end on 2038-01-19, and the scenario goes on past that");
  return start_ns;
}

class SensorFeed::BodySource final : public streams::SourceOf<BodyRecord> {
 public:
  explicit BodySource(std::shared_ptr<const sim::Trajectory> trajectory)
      : trajectory_(std::move(trajectory)) {}

  SampleClock clock() const override { return SampleClock(1 / seconds_from_ns(kPeriodNs)); }
  void produce(int64_t first, std::span<BodyRecord> out) override {
    for (BodyRecord& record : out) {
      record.t_ns = kPeriodNs * first++;
      record.body = trajectory_->state_at(record.t_ns);
    }
  }

 private:
  std::shared_ptr<const sim::Trajectory> trajectory_;
};

template <class Part>
void SensorFeed::add_stream(const std::string& name, std::initializer_list<AnyTopic> topics,
                            std::function<void(std::span<const Part>)> send) {
  outlet_.advertise_all(topics);
  const auto reader = std::make_shared<streams::RecordReader<Part>>(simulation_.sensor(name));
  senders_.push_back([this, reader, send = std::move(send)](int64_t t_ns) {
    while (reader->next_ns() <= t_ns) {
      due_ns_ = reader->next_ns();
      if (const std::span<const Part> record = reader->take(); !record.empty()) send(record);
    }
  });
}

// Each sensor's mapping to ROS: its stream, its topics, and its frame.
SensorFeed::SensorFeed(runtime::Simulation& simulation, Outlet& outlet, bool with_odometry, int64_t later_ns)
    : simulation_(simulation),
      outlet_(outlet),
      due_ns_(simulation.options().from_ns),
      start_stamp_ns_(start_stamp_ns(simulation.scenario().stage) + later_ns),
      body_(simulation.sensor(sim::Sensor{"ros/body", [&](kernels::Backend) {
                                            return std::make_unique<BodySource>(
                                                simulation.scenario().stage.trajectory);
                                          }})) {
  const sim::ScenarioConfig& config = simulation.scenario().config;
  outlet.advertise_all({topics::kMounts, topics::kTruth, topics::kClock});
  for (size_t index = 0; const sim::ImuConfig& imu : config.sensors<sim::ImuConfig>()) add_imu(imu, index++);
  if (const auto* gps = config.sensor<sim::GpsConfig>()) {
    add_stream<sim::GpsFix>("gps", {topics::kFix, topics::kFixVelocity},
                            [this](auto one) { late_fixes_.push_back(one[0]); });
    mounts_.emplace_back(kGpsFrame, Mount{config.antennas[gps->antenna].mount.position_body_m});
  }
  if (const auto* lidar = config.sensor<sim::LidarConfig>()) add_lidar(*lidar);
  if (const auto* camera = config.sensor<sim::CameraConfig>()) add_camera(*camera);
  for (const sim::ListedCameraConfig& listed : config.sensors<sim::ListedCameraConfig>())
    add_camera(listed.calibrated(config.imu_mount));
  if (const auto* odometer = config.sensor<sim::OdometerConfig>()) add_odometer(*odometer, with_odometry);
}

// The message holds rates, so increments are divided by their period.
void SensorFeed::add_imu(const sim::ImuConfig& config, size_t index) {
  const Topic<msg::Imu> topic = topics::imu(index);
  const std::string frame = topic.name + "_link";
  const double scale = config.output == sim::ImuOutput::kIncrements ? config.rate_hz : 1;
  msg::Imu blank = {.orientation = {0, 0, 0, 1}, .orientation_covariance = {-1}};
  for (int axis = 0; axis < 3; ++axis) {
    blank.angular_velocity_covariance[4 * axis] =
        std::pow(config.errors.gyro.noise_density[axis], 2) * config.rate_hz;
    blank.linear_acceleration_covariance[4 * axis] =
        std::pow(config.errors.accelerometer.noise_density[axis], 2) * config.rate_hz;
    if (const auto& errors = config.attitude)
      blank.orientation_covariance[4 * axis] =
          std::pow((axis < 2 ? errors->tilt_sigma_deg : errors->heading_sigma_deg) * kRadPerDeg, 2);
  }
  mounts_.emplace_back(frame, config.mount);
  add_stream<sim::ImuRecord>(config.name, {topic}, [=, this](auto one) {
    const sim::ImuRecord& record = one[0];
    msg::Imu imu = blank;
    imu.header = header_of(stamp_ns(record.t_ns), frame.c_str());
    imu.angular_velocity = vector_message(scale * record.gyro);
    imu.linear_acceleration = vector_message(scale * record.accelerometer);
    const auto& [x, y, z, w] = record.enu_q_imu;
    if (config.attitude) imu.orientation = {x, y, z, w};
    outlet_.publish(topic, imu);
  });
}

void SensorFeed::send_mounts() {
  std::vector<msg::Transform> transforms;
  transforms.reserve(mounts_.size());
  for (const auto& [frame, mount] : mounts_)
    transforms.push_back({header_of(stamp_ns(due_ns_), kBodyFrame),
                          borrowed(frame.c_str()),
                          {vector_message(mount.position_body_m), rotation_message(mount.body_R_sensor)}});
  msg::TFMessage message{};
  lend(message.transforms, transforms);
  outlet_.publish(topics::kMounts, message);
}

void SensorFeed::send_fix(const sim::GpsFix& fix) {
  constexpr uint16_t kServiceGps = 1;
  constexpr uint8_t kCovarianceKnown = 3;
  const msg::Header header = header_of(stamp_ns(fix.t_ns), kGpsFrame);
  if (!fix.valid()) return outlet_.publish(topics::kFix, {header, {-1, kServiceGps}, NAN, NAN, NAN});
  msg::TwistWithCovarianceStamped velocity = {header_of(stamp_ns(fix.t_ns), kGpsEnuFrame),
                                              {{vector_message(fix.velocity_enu_mps)}}};
  Eigen::Map<Eigen::Matrix<double, 6, 6>>(velocity.twist.covariance).topLeftCorner<3, 3>() =
      fix.velocity_covariance_enu_m2ps2;
  outlet_.publish(topics::kFixVelocity, velocity);
  msg::NavSatFix position = {
      header, {0, kServiceGps}, fix.place.lat_deg, fix.place.lon_deg, fix.place.height_m,
      {},     kCovarianceKnown};
  std::copy_n(fix.position_covariance_enu_m2.data(), 9, position.position_covariance);
  outlet_.publish(topics::kFix, position);
}

void SensorFeed::send_scan(const Topic<msg::LaserScan>& topic, const sim::LidarConfig& lidar,
                           const Scan& scan) {
  msg::LaserScan message = {.header = header_of(stamp_ns(scan.t_ns), kLidarFrame),
                            .angle_min = static_cast<float>(scan.first_angle_rad),
                            .angle_max = static_cast<float>(scan.angle_rad(scan.ranges_m.size() - 1)),
                            .angle_increment = static_cast<float>(scan.angle_step_rad),
                            .time_increment = static_cast<float>(seconds_from_ns(scan.beam_ns)),
                            .scan_time = static_cast<float>(1 / lidar.rate_hz),
                            .range_max = static_cast<float>(scan.max_range_m)};
  lend(message.ranges, scan.ranges_m);
  outlet_.publish(topic, message);
  last_scan_ns_ = scan.end_ns();
}

void SensorFeed::add_camera(const sim::CameraConfig& config) {
  const std::string frame = topics::plain_name(config.name) + "_optical_frame";
  if (std::ranges::count(mounts_, frame, &std::pair<std::string, Mount>::first) > 0)
    throw InputError("two cameras would both be \"{}\" in ROS; rename one", topics::plain_name(config.name));
  mounts_.emplace_back(frame, config.camera.mount);
  const Topic<msg::PointCloud2> features = topics::features(config.name);
  const Topic<msg::CameraInfo> info = topics::camera_info(config.name);
  add_stream<sim::CameraRecord>(config.name, {features, info}, [=, this](auto one) {
    const msg::Header header = header_of(stamp_ns(one[0].t_ns), frame.c_str());
    publish_camera_info(outlet_, info, header, config.camera);
    publish_features(outlet_, features, header, one[0].frame());
  });
}

void SensorFeed::add_lidar(const sim::LidarConfig& lidar) {
  const sim::Scenario& scenario = simulation_.scenario();
  // Whoever steers the car needs what is above and below the level scan, without the bulk of the points.
  const bool shows_obstacles = lidar.rings && scenario.car;
  if (shows_obstacles) outlet_.advertise(topics::kObstacleScan);
  const auto level_scans = std::make_shared<std::deque<Scan>>();
  add_stream<sim::ScanWord>("lidar", {topics::kScan}, [=, this, &lidar](auto words) {
    const Scan scan = lidar.scan_of(words);
    send_scan(topics::kScan, lidar, scan);
    if (shows_obstacles) level_scans->push_back(scan);
  });
  mounts_.emplace_back(kLidarFrame, lidar.level_mount());
  if (!lidar.rings) return;
  add_stream<sim::ScanWord>(sim::kPointsStream, {topics::kPoints}, [=, this, &lidar, &scenario](auto words) {
    const sim::PointCloud cloud = cloud_of(lidar, words);
    if (!level_scans->empty()) {
      send_scan(topics::kObstacleScan, lidar,
                nearest_at_any_height(level_scans->front(), cloud, lidar, scenario.stage.vehicle));
      level_scans->pop_front();
    }
    publish_points(outlet_, header_of(stamp_ns(cloud.t_ns), kPointsFrame), cloud.points);
  });
  mounts_.emplace_back(kPointsFrame, lidar.rings->mount);
}

void SensorFeed::add_odometer(const sim::OdometerConfig& odometer, bool with_odometry) {
  const auto reckon = [this, ratio = odometer.vehicle.steering_ratio,
                       reckoning = std::make_shared<odometry::DeadReckoning>(odometer.vehicle)](
                          const sim::OdometerRecord& wheels) {
    return reckoning->add(
        {stamp_ns(wheels.t_ns), wheels.wheel_speed_mps, wheels.steering_wheel_deg / ratio * kRadPerDeg});
  };
  if (with_odometry) {
    outlet_.advertise_all({topics::kOdometry, topics::kTransforms});
    // A slice reckons from the run's start, so that the slices add up.
    const sim::Stage& stage = simulation_.scenario().stage;
    sim::OdometerSource earlier(odometer, stage.trajectory, stage.seed);
    sim::OdometerRecord wheels{};
    for (int64_t index = 0; index < earlier.clock().first_index_from(due_ns_); ++index) {
      earlier.produce(index, {&wheels, 1});
      reckon(wheels);
    }
  }
  add_stream<sim::OdometerRecord>("odometry", {topics::kJoints}, [=, this](auto one) {
    send_joints(odometer, one[0]);
    if (with_odometry) publish_odometry(outlet_, reckon(one[0]), odometer);
  });
}

void SensorFeed::send_joints(const sim::OdometerConfig& odometer, const sim::OdometerRecord& wheels) {
  std::array<char*, 7> names = {{}};
  std::array<double, 7> positions_rad = {0,
                                         0,
                                         0,
                                         0,
                                         wheels.steering_wheel_deg * kRadPerDeg,
                                         wheels.front_left_deg * kRadPerDeg,
                                         wheels.front_right_deg * kRadPerDeg};
  std::array<double, 7> rates_radps{};
  for (size_t wheel = 0; wheel < sim::kWheelCount; ++wheel) {
    names[wheel] = borrowed(kWheelJoints[wheel]);
    positions_rad[wheel] = 2 * std::numbers::pi * static_cast<double>(wheels.ticks[wheel]) /
                           static_cast<double>(odometer.ticks_per_revolution);
    rates_radps[wheel] = wheels.wheel_speed_mps[wheel] / odometer.vehicle.wheel_radius_m;
  }
  std::ranges::transform(std::array{kSteeringJoint, kPivotJoints[0], kPivotJoints[1]},
                         &names[sim::kWheelCount], borrowed);
  msg::JointState joints = {header_of(stamp_ns(wheels.t_ns), kBodyFrame)};
  lend(joints.name, names);
  lend(joints.position, positions_rad);
  lend(joints.velocity, rates_radps);
  outlet_.publish(topics::kJoints, joints);
}

void SensorFeed::send_truth(const BodyRecord& record) {
  const auto& [t_ns, body] = record;
  const MapFrame projection(simulation_.scenario().stage.origin.place);
  const Eigen::Vector3d place_m = projection.position_m(body.position_ecef_m);
  outlet_.publish(topics::kTruth, {header_of(stamp_ns(t_ns), kMapFrame),
                                   borrowed(kBodyFrame),
                                   {{{place_m.x(), place_m.y(), place_m.z()},
                                     rotation_message(projection.map_R_ecef() * body.ecef_R_body)}},
                                   {{vector_message(body.ecef_R_body.transpose() * body.velocity_ecef_mps),
                                     vector_message(body.angular_rate_body_radps)}}});
}

void SensorFeed::send_measured(int64_t t_ns) {
  if (!mounts_are_sent_) send_mounts();
  mounts_are_sent_ = true;
  for (const auto& send_up_to : senders_) send_up_to(t_ns);
  for (; !late_fixes_.empty() && late_fixes_.front().arrival_ns <= t_ns; late_fixes_.pop_front()) {
    due_ns_ = late_fixes_.front().arrival_ns;
    send_fix(late_fixes_.front());
  }
}

bool SensorFeed::send_step() {
  const std::span<const BodyRecord> step =
      body_.next_ns() == INT64_MAX ? std::span<const BodyRecord>() : body_.take();
  if (step.empty()) return false;
  send_measured(step[0].t_ns);
  due_ns_ = step[0].t_ns;
  send_truth(step[0]);
  outlet_.publish(topics::kClock, {time_of(stamp_ns(due_ns_))});
  return true;
}

void SensorFeed::send_all() {
  while (send_step()) {
  }
  send_measured(INT64_MAX - 1);
}

void attach_feed(runtime::Simulation& simulation, const std::shared_ptr<Outlet>& outlet) {
  simulation.attach(
      [outlet, feed = std::make_shared<SensorFeed>(simulation, *outlet, false)] { feed->send_all(); });
}

}  // namespace navforge::ros
