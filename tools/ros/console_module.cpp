#include <mutex>

#include "navforge/engine/ros/wire/names.hpp"
#include "navforge/tools/console/console.hpp"
#include "navforge/tools/ros/shared_topics.hpp"

namespace navforge::ros::nodes {
namespace {

class ConsoleModule final : public Module, console::Station {
 public:
  explicit ConsoleModule(const ServerSetup& setup)
      : Module(setup, "console"),
        latch_(node_),
        link_(node_),
        draft_{.name = setup.link.names().name_space(),
               .vehicle = setup.suite.vehicle,
               .max_speed_mps = setup.mission.max_speed_mps},
        shown_(draft_) {
    node_.advertise_all({topics::kGoal, topics::kCancelGoal, topics::kInitialPose, topics::kDriveManual,
                         topics::kEmergencyStop, topics::kStartMapping, topics::kSaveMap,
                         topics::kAbandonMapping, topics::kLoadMap, topics::kGuardOverride});
    subscribe_to_car();
    subscribe_to_modules();
    console_.emplace(static_cast<Station&>(*this), setup.options.console_port);
    fmt::print(stderr, "Console: {}\n", console_->url());
  }

  bool spin() override {
    Module::spin();
    draft_.linked = Steady::now() < linked_until_;
    draft_.stopped = latch_.is_latched();
    draft_.activity = !draft_.linked ? "idle" : is_manual_ ? "manual" : activity_;
    if (!draft_.linked) draft_.round_trip_s.reset();
    const std::optional<Pose2> map_T_odom = link_.map_T_odom(stamp_ns_);
    draft_.map_T_body = map_T_odom ? std::optional(*map_T_odom * odom_T_body_) : std::nullopt;
    const std::scoped_lock lock(mutex_);
    shown_ = draft_;
    return true;
  }

 private:
  void subscribe_to_car() {
    const auto hear = [this] { linked_until_ = Steady::now() + std::chrono::milliseconds(500); };
    subscribe_status(node_, kVehicleStatus, [this](const Status& status) {
      draft_.round_trip_s = command_age_s(status);
      const auto collision = status.values.find(kLastCollisionKey);
      draft_.collision = collision == status.values.end() ? "" : collision->second;
    });
    if (const auto& camera = setup_.suite.camera) {
      draft_.image_px = {camera->camera.width_px, camera->camera.height_px};
      node_.subscribe(topics::kFeatures, [this](const msg::PointCloud2& cloud) {
        draft_.features_px.clear();
        for (const Feature& feature : camera_frame_of(cloud).value_or(CameraFrame()).features)
          draft_.features_px.emplace_back(feature.u_px, feature.v_px);
      });
    }
    node_.subscribe(topics::kJoints, [this, hear](const msg::JointState& message) {
      hear();
      if (const auto joints = joints_of(message, draft_.vehicle))
        draft_.steering_rad = joints->reading.steering_rad;
    });
    node_.subscribe(topics::kOdometry, [this, hear](const msg::Odometry& message) {
      const std::optional<Odometry> odometry = odometry_of(message);
      if (!odometry) return;
      hear();
      stamp_ns_ = odometry->t_ns;
      odom_T_body_ = odometry->odom_T_body;
      draft_.speed_mps = odometry->forward_mps;
    });
    node_.subscribe(topics::kScan, [this](const msg::LaserScan& message) {
      const Scan scan = scan_of(message, setup_.body_T_lidar()).value_or(Scan());
      draft_.scan_m.clear();
      for (size_t beam = 0; beam < scan.ranges_m.size(); ++beam) {
        if (std::isfinite(scan.ranges_m[beam]))
          draft_.scan_m.push_back(
              scan.body_T_lidar *
              Eigen::Vector2d(scan.ranges_m[beam] * Pose2{0, 0, scan.angle_rad(beam)}.forward()));
      }
    });
  }

  void subscribe_to_modules() {
    subscribe_map(node_, [this](OccupancyGrid map) {
      draft_.map = map.cells.empty() ? nullptr : std::make_shared<OccupancyGrid>(std::move(map));
    });
    subscribe_status(node_, kPlanningStatus, [this](const Status& status) { activity_ = status.message; });
    subscribe_status(node_, kManualStatus, [this](const Status& status) {
      is_manual_ = status.message == "manual";
      const auto guard = status.values.find(kGuardKey);
      draft_.guard_slows = guard != status.values.end() && guard->second == "slowing";
    });
    node_.subscribe(topics::kMappingActive,
                    [this](const msg::Bool& active) { draft_.mapping = active.data; });
    node_.subscribe(topics::kMappingResult, [this](const msg::String& result) {
      draft_.message = fmt::format("Mapping: {}", result.data);
    });
    // Before the result, which may come in the same spin.
    node_.subscribe(topics::kGoal, [this](const msg::PoseStamped& goal) {
      draft_.map_T_goal = planar(goal.pose);
      draft_.message.clear();
    });
    node_.subscribe(topics::kGoalResult, [this](const msg::String& result) {
      if (std::string_view(result.data).starts_with("replaced")) return;
      draft_.message = fmt::format("Goal: {}", result.data);
      draft_.map_T_goal.reset();
    });
    node_.subscribe(topics::kPlan, [this](const msg::Path& path) {
      const size_t stride = 1 + path.poses._length / 2000;
      draft_.path_m.clear();
      for (size_t i = 0; i < path.poses._length; i += stride) {
        if (const std::optional<Pose2> pose = planar(path.poses._buffer[i].pose))
          draft_.path_m.push_back(pose->position_m());
      }
    });
  }

  console::View view() override {
    const std::scoped_lock lock(mutex_);
    return shown_;
  }
  void set_goal(const Pose2& map_T_goal) override {
    node_.publish(topics::kGoal, {header_of(stamp_ns_, kMapFrame), pose_message(map_T_goal)});
  }
  void cancel_goal() override { node_.publish(topics::kCancelGoal, {}); }
  void set_initial_pose(const Pose2& map_T_body) override {
    node_.publish(topics::kInitialPose, {header_of(stamp_ns_, kMapFrame), {pose_message(map_T_body)}});
  }
  void drive(double speed_mps, double steering_rad, bool is_guarded) override {
    node_.publish(topics::kGuardOverride, {!is_guarded});
    publish_command(node_, topics::kDriveManual, {stamp_ns_, speed_mps, steering_rad});
  }
  void set_emergency_stop(bool latched) override { node_.publish(topics::kEmergencyStop, {latched}); }
  void start_mapping() override { node_.publish(topics::kStartMapping, {}); }
  void abandon_mapping() override { node_.publish(topics::kAbandonMapping, {}); }
  void load_map(const std::string& name) override {
    node_.publish(topics::kLoadMap, {borrowed(name.c_str())});
  }
  void save_map(const std::string& name) override {
    node_.publish(topics::kSaveMap, {borrowed(name.c_str())});
  }

  StopLatch latch_;
  MapToOdom link_;
  console::View draft_;
  std::atomic<int64_t> stamp_ns_ = 0;
  Pose2 odom_T_body_;
  Steady::time_point linked_until_;
  std::string activity_ = "idle";
  bool is_manual_ = false;

  std::mutex mutex_;
  console::View shown_;
  std::optional<console::Console> console_;  // last, so that its threads end first
};

}  // namespace

std::unique_ptr<Module> make_console(const ServerSetup& setup) {
  return std::make_unique<ConsoleModule>(setup);
}

}  // namespace navforge::ros::nodes
