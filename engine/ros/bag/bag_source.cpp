#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/ros/bag/bag.hpp"
#include "navforge/engine/ros/bag/frame_tree.hpp"
#include "navforge/engine/ros/bag/readings.hpp"
#include "navforge/engine/ros/bag/run_note.hpp"
#include "navforge/engine/ros/wire/measurements.hpp"

namespace navforge::ros::bags {
namespace {

using measurements::Reader;
using measurements::ReceivedFix;

class FixVelocities {
 public:
  FixVelocities(const BagReader& bag, const Topic<msg::TwistWithCovarianceStamped>& topic)
      : cursor_(bag, topic), next_(bag.has(topic) ? cursor_.next() : nullptr) {}

  void add_to(fusion::PositionFix& fix) {
    while (next_ != nullptr && stamp_of(next_->header) < fix.t_ns) next_ = cursor_.next();
    if (next_ != nullptr) add_velocity(fix, *next_);
  }

 private:
  Cursor<msg::TwistWithCovarianceStamped> cursor_;
  const msg::TwistWithCovarianceStamped* next_;
};

class BagSource final : public Bag {
 public:
  BagSource(const std::filesystem::path& path, Topics given)
      : bag_(path), given_(std::move(given)), note_(read_run_note(bag_)) {}

  const sim::ScenarioConfig* scenario() const override { return note_.scenario ? &*note_.scenario : nullptr; }
  std::vector<std::filesystem::path> files() const override { return bag_.files(); }
  double duration_s() const override { return bag_.duration_s(); }

  std::string fix_topic() override {
    fix_topic_ = bag_.need(topics::kFix, given_.fixes, "--fixes");
    return "/" + fix_topic_.name;
  }

  // A run's IMU may be named as it is in the scenario, or by its topic.
  std::string imu_name() override {
    std::vector<std::pair<std::string, std::string>> names;  // each IMU's, and its topic's
    for (size_t i = 0; note_.scenario && i < note_.scenario->sensors<sim::ImuConfig>().size(); ++i)
      names.emplace_back(note_.scenario->sensors<sim::ImuConfig>()[i].name, "/" + topics::imu(i).name);
    std::string wanted = given_.imu;
    for (const auto& [name, topic] : names) wanted = name == given_.imu ? topic : wanted;
    const Topic<msg::Imu> filtered("imu/data", Delivery::kStream);
    imu_topic_ =
        bag_.need(note_.scenario || bag_.has(topics::kImu) ? topics::kImu : filtered, wanted, "--imu");
    for (const auto& [name, topic] : names) {
      if (topic == "/" + imu_topic_.name) return name;
    }
    return "/" + imu_topic_.name;
  }

  void describe(sim::ImuConfig& config, Eigen::Vector3d& antenna_body_m) override {
    config.name = imu_name();
    std::deque<fusion::ImuSample> first;
    for (const auto samples = imu(config);
         samples.has_more() && first.size() < measurements::kSamplesForRate;)
      first.push_back(*samples.take());
    config.rate_hz = measurements::typical_rate_hz(first);
    if (!(config.rate_hz >= 1 && config.rate_hz <= 2 * sim::kMostImuRateHz))
      throw InputError("{} of {} must have over 10 messages, at 1 to {} Hz", config.name, bag_.name(),
                       2 * sim::kMostImuRateHz);
    const FrameTree tree(bag_);
    config.mount = tree.mount_of(frame_of(imu_topic_), "");
    antenna_body_m = tree.mount_of(frame_of(fix_topic_), "").position_body_m;
  }

  // A message holds rates, which are turned back into what the IMU gave.
  Reader<fusion::ImuSample> imu(sim::ImuConfig& config) override {
    if (!bag_.has(imu_topic_)) return {};
    const double scale = config.output == sim::ImuOutput::kIncrements ? 1 / config.rate_hz : 1;
    return read<fusion::ImuSample>(
        imu_topic_, Gaps::kFaults, [scale](const msg::Imu& imu, int64_t /*received_ns*/) {
          std::optional<fusion::ImuSample> sample = imu_sample_of(imu);
          if (sample)
            sample = fusion::ImuSample{sample->t_ns, scale * sample->accelerometer, scale * sample->gyro};
          return sample;
        });
  }

  // With the velocities of the topic's namesake that ends in "_velocity", if there is one.
  Reader<ReceivedFix> fixes(const measurements::FixAssumptions& assumed) override {
    const auto velocities = std::make_shared<FixVelocities>(
        bag_, Topic<msg::TwistWithCovarianceStamped>(fix_topic_.name + "_velocity", fix_topic_.delivery));
    return read<ReceivedFix>(
        fix_topic_, Gaps::kUsual,
        [=](const msg::NavSatFix& message, int64_t received_ns) -> std::optional<ReceivedFix> {
          std::optional<fusion::PositionFix> fix = fix_of(message);
          if (!fix || (message.latitude == 0 && message.longitude == 0)) return std::nullopt;
          const measurements::GnssNoise& noise = assumed.noise;
          if (message.position_covariance_type == 0)
            fix->covariance_enu_m2 =
                Eigen::Vector3d(noise.horizontal_sigma_m, noise.horizontal_sigma_m, noise.vertical_sigma_m)
                    .cwiseAbs2()
                    .asDiagonal();
          velocities->add_to(*fix);
          const int64_t delay_ns = ns_from_seconds(assumed.delay_s);
          fix->t_ns -= delay_ns;
          const bool shares_clock =
              fix->t_ns <= received_ns && received_ns <= fix->t_ns + ns_from_seconds(assumed.longest_delay_s);
          return ReceivedFix{*fix, shares_clock ? received_ns - fix->t_ns : delay_ns};
        });
  }

  bool has_wheels() const override {
    const std::string& name = topics::kJoints.name;
    return note_.scenario && bag_.has(topics::kJoints) &&
           (given_.odometer.empty() || given_.odometer == name || given_.odometer == "/" + name);
  }

  Reader<odometry::WheelReading> wheels() override {
    return read<odometry::WheelReading>(
        topics::kJoints, Gaps::kFaults, [this](const msg::JointState& message, int64_t) {
          const std::optional<Joints> joints = joints_of(message, note_.scenario->vehicle);
          return joints ? std::optional(joints->reading) : std::nullopt;
        });
  }

  Reader<fusion::WheelSpeed> speeds() override {
    if (has_wheels())
      return speeds_of(wheels(), [](const odometry::WheelReading& wheels) {
        return (wheels.speeds_mps[2] + wheels.speeds_mps[3]) / 2;
      });
    const auto topic = bag_.find(topics::kOdometry, given_.odometer, "--odometer");
    if (!topic) return {};
    return speeds_of(odometry_on(*topic), [](const Odometry& odometry) { return odometry.forward_mps; });
  }

  Reader<Odometry> odometry() override {
    const std::optional<FrameTree::OdometryLink> link = FrameTree(bag_).odometry_link(frame_of(scan_topic()));
    const bool names_link =
        link && (given_.odometer == link->topic.name || given_.odometer == "/" + link->topic.name);
    if (const auto topic =
            names_link ? std::nullopt : bag_.find(topics::kOdometry, given_.odometer, "--odometer")) {
      body_frame_ = frame_name(Cursor(bag_, *topic).next()->child_frame_id);
      return odometry_on(*topic);
    }
    if (!link) bag_.refuse_without("nav_msgs/msg/Odometry, nor a transform from odom that carries the lidar");
    body_frame_ = link->body;
    return read<Odometry>(
        link->topic, Gaps::kUsual, [this](const msg::TFMessage& message, int64_t) -> std::optional<Odometry> {
          for (const msg::Transform& one : items_of(message.transforms)) {
            const std::optional<Pose2> pose = planar(one.transform.translation, one.transform.rotation);
            if (pose && frame_name(one.child_frame_id) == body_frame_)
              return Odometry{stamp_of(one.header), *pose};
          }
          return std::nullopt;
        });
  }

  // They are placed on the frame that the odometry tells of. A lidar that hangs upside down sweeps the other
  // way.
  Reader<Scan> scans() override {
    constexpr double kMostTiltDeg = 15;
    const Topic<msg::LaserScan> topic = scan_topic();
    const Mount mount = FrameTree(bag_).mount_of(frame_of(topic), body_frame_);
    const Eigen::Matrix3d& axes = mount.body_R_sensor;
    const double tilt_deg = std::acos(std::min(std::abs(axes(2, 2)), 1.0)) / kRadPerDeg;
    if (tilt_deg > kMostTiltDeg) {
      throw InputError("the lidar of /{} is tilted by {:.0f} degrees; mapping needs one within {} of level",
                       excerpt(topic.name), tilt_deg, kMostTiltDeg);
    }
    const Pose2 pose = {mount.position_body_m.x(), mount.position_body_m.y(),
                        std::atan2(axes(1, 0), axes(0, 0))};
    return read<Scan>(topic, Gaps::kFaults,
                      [pose, sense = std::copysign(1.0, axes(2, 2))](const msg::LaserScan& message, int64_t) {
                        std::optional<Scan> scan = scan_of(message, pose);
                        if (scan) {
                          scan->first_angle_rad *= sense;
                          scan->angle_step_rad *= sense;
                        }
                        return scan;
                      });
  }

  Reader<CameraFrame> frames() override {
    const sim::CameraConfig* camera = note_.scenario ? note_.scenario->first_camera() : nullptr;
    if (camera == nullptr) return {};
    return read<CameraFrame>(topics::features(camera->name), Gaps::kUsual,
                             [](const msg::PointCloud2& cloud, int64_t) {
                               const std::optional<CameraFrame> frame = camera_frame_of(cloud);
                               return frame && !frame->features.empty() ? frame : std::nullopt;
                             });
  }

 private:
  template <class Value, class Message, class Convert>
  Reader<Value> read(const Topic<Message>& topic, Gaps gaps, const Convert& convert) const {
    return read_topic<Value>(bag_, topic, note_.start_stamp_ns, gaps, convert);
  }

  Reader<Odometry> odometry_on(const Topic<msg::Odometry>& topic) const {
    return read<Odometry>(topic, Gaps::kFaults,
                          [](const msg::Odometry& message, int64_t) { return odometry_of(message); });
  }

  template <class Value, class SpeedOf>
  static Reader<fusion::WheelSpeed> speeds_of(const Reader<Value>& values, SpeedOf speed_mps) {
    return Reader<fusion::WheelSpeed>([=]() -> std::optional<fusion::WheelSpeed> {
      if (!values.has_more()) return std::nullopt;
      const Value value = *values.take();
      return fusion::WheelSpeed{value.t_ns, speed_mps(value)};
    });
  }

  Topic<msg::LaserScan> scan_topic() const { return bag_.need(topics::kScan, given_.scan, "--scan"); }

  template <class Message>
  std::string frame_of(const Topic<Message>& topic) const {
    return frame_name(Cursor(bag_, topic).next()->header.frame_id);
  }

  BagReader bag_;
  Topics given_;
  RunNote note_;
  Topic<msg::Imu> imu_topic_ = topics::kImu;
  Topic<msg::NavSatFix> fix_topic_ = topics::kFix;
  std::string body_frame_ = kBodyFrame;
};

}  // namespace

std::unique_ptr<Bag> open_bag(const std::filesystem::path& path, const Topics& topics) {
  return std::make_unique<BagSource>(path, topics);
}

}  // namespace navforge::ros::bags
