#include "navforge/engine/core/base/log.hpp"
#include "navforge/nav/stack/localization_supervisor.hpp"
#include "navforge/tools/ros/shared_topics.hpp"

namespace navforge::ros::nodes {
namespace {

class LocalizationModule final : public Module {
 public:
  explicit LocalizationModule(const ServerSetup& setup)
      : Module(setup, "localization"),
        mappers_link_(node_),
        supervisor_(setup.suite.vehicle, config_of(setup)) {
    node_.advertise_all({topics::kTransforms, topics::kPose, topics::kDiagnostics});
    on_late_start(node_, setup.suite.vehicle, [this] { doubt_the_start(); });
    subscribe_to_beliefs();
    subscribe_to_sensors();
    subscribe_odometry(node_, timeline_,
                       [this](const Odometry& odometry, bool after_gap) { take(odometry, after_gap); });
  }

 private:
  // A scenario with no map gets one by mapping, and the lidar then serves.
  static stack::PoseTrackerConfig config_of(const ServerSetup& setup) {
    stack::PoseTrackerConfig config = setup.tracker;
    config.may_leave_map = true;
    config.mapper.reset();  // which is the mapping module's
    config.uses_lidar = config.uses_lidar || setup.mission.map.cells.empty();
    return config;
  }

  // With something to localise by, a wrong pose is soon found out.
  void doubt_the_start() {
    const stack::PoseTrackerConfig& aids = setup_.tracker;
    if (aids.uses_lidar || aids.camera || aids.gnss || setup_.mission.map.cells.empty()) return;
    warn("the car has left its start, and has nothing to localise by; give it an initial pose");
    supervisor_.set_pose(std::nullopt);
  }

  void subscribe_to_beliefs() {
    node_.subscribe(topics::kLandmarks, [this](const msg::PointCloud2& cloud) {
      std::vector<Landmark> landmarks;
      for (const auto& [id, xyz_m] : points_of(cloud, {"x", "y", "z"}).value_or(std::vector<LabelledPoint>()))
        landmarks.push_back({id, {xyz_m[0], xyz_m[1], xyz_m[2]}});
      supervisor_.set_landmarks(std::move(landmarks));
    });
    subscribe_map(node_, [this](OccupancyGrid map) { supervisor_.set_map(std::move(map)); });
    node_.subscribe(topics::kMappingActive, [this](const msg::Bool& active) { mapping_ = active.data; });
    node_.subscribe(topics::kInitialPose, [this](const msg::PoseWithCovarianceStamped& message) {
      const std::optional<Pose2> pose = planar(message.pose.pose);
      if (!pose || !is_map_frame(message.header))
        return warn("ignored an initial pose: it must be finite, and in the frame map");
      supervisor_.set_pose(pose);
    });
  }

  void subscribe_to_sensors() {
    const auto add = [this](auto measurement) {
      if (const auto placed = timeline_.placed(std::move(measurement))) supervisor_.add(*placed);
    };
    node_.subscribe(topics::kScan,
                    [add, this](const msg::LaserScan& scan) { add(scan_of(scan, setup_.body_T_lidar())); });
    node_.subscribe(topics::kFeatures, [add](const msg::PointCloud2& cloud) { add(camera_frame_of(cloud)); });
    if (!setup_.tracker.gnss) return;
    node_.subscribe(topics::kImu, [add](const msg::Imu& imu) { add(imu_sample_of(imu)); });
    node_.subscribe(topics::kFixVelocity,
                    [this](const msg::TwistWithCovarianceStamped& velocity) { velocity_ = velocity; });
    node_.subscribe(topics::kFix, [add, this](const msg::NavSatFix& message) {
      std::optional<fusion::PositionFix> fix = fix_of(message);
      if (fix) add_velocity(*fix, velocity_);
      add(fix);
    });
  }

  void take(const Odometry& odometry, bool after_gap) {
    if (after_gap) supervisor_.restart();
    if (mapping_) return supervisor_.follow(mappers_link_.map_T_odom(timeline_.stamp_ns()));
    if (!supervisor_.has_map() && !setup_.mission.map.cells.empty()) return report("waiting for a map");
    const std::optional<Pose2> pose = supervisor_.update(odometry);
    if (pose)
      publish_pose(node_, timeline_.stamp_ns(), *pose, odometry.odom_T_body, supervisor_.covariance());
    report(pose ? "tracking" : "searching");
  }

  void report(const std::string& state) {
    if (state != reporter_.last_message) tell("Localisation: " + state);
    reporter_.report(timeline_, state, state == "tracking");
  }

  MapToOdom mappers_link_;
  stack::LocalizationSupervisor supervisor_;
  stack::Timeline timeline_;
  StatusReporter reporter_{node_, kLocalizationStatus};
  msg::TwistWithCovarianceStamped velocity_{};
  bool mapping_ = false;
};

}  // namespace

std::unique_ptr<Module> make_localization(const ServerSetup& setup) {
  return std::make_unique<LocalizationModule>(setup);
}

}  // namespace navforge::ros::nodes
