#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/io/map/point_csv.hpp"
#include "navforge/engine/io/map/ros_map.hpp"
#include "navforge/nav/mapping/map_folder.hpp"
#include "navforge/tools/ros/shared_topics.hpp"

namespace navforge::ros::nodes {
namespace {

void check_map_name(const std::string& name) {
  const auto allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  };
  if (name.empty() || name.size() > 64 || !std::ranges::all_of(name, allowed))
    throw InputError("the name {} must be 1 to 64 letters, digits, _ and -", excerpt(name));
}

class MappingModule final : public Module {
 public:
  explicit MappingModule(const ServerSetup& setup)
      : Module(setup, "mapping"), link_(node_), map_(setup.mission.map), landmarks_(setup.mission.landmarks) {
    node_.advertise_all({topics::kMap, topics::kLandmarks, topics::kMappingActive, topics::kMappingResult,
                         topics::kTransforms, topics::kPose, topics::kCancelGoal});
    publish_map(node_, 0, map_, landmarks_);
    node_.publish(topics::kMappingActive, {false});
    node_.subscribe(topics::kStartMapping, [this](const msg::Empty&) { start(); });
    node_.subscribe(topics::kSaveMap, [this](const msg::String& name) { save(name.data); });
    node_.subscribe(topics::kAbandonMapping, [this](const msg::Empty&) { abandon(); });
    node_.subscribe(topics::kLoadMap, [this](const msg::String& name) { load(name.data); });
    const auto add = [this](auto measurement) {
      if (const auto placed = timeline_.placed(std::move(measurement))) feed(*placed);
    };
    node_.subscribe(topics::kScan,
                    [add, this](const msg::LaserScan& scan) { add(scan_of(scan, setup_.body_T_lidar())); });
    node_.subscribe(topics::kFeatures, [add](const msg::PointCloud2& cloud) { add(camera_frame_of(cloud)); });
    node_.subscribe(topics::kFix, [add, this](const msg::NavSatFix& message) {
      const std::optional<fusion::PositionFix> fix = fix_of(message);
      if (fix) add(std::optional(setup_.suite.planar_fix(*fix)));
    });
    subscribe_odometry(node_, timeline_, [this](const Odometry& odometry, bool) { take(odometry); });
  }

 private:
  void say(const std::string& result) {
    tell("Mapping: " + result);
    node_.publish(topics::kMappingResult, {borrowed(result.c_str())});
  }

  // Where the car is known, the new map keeps the old one's coordinates. Elsewhere a goal loses its meaning.
  void start() {
    if (mapper_) return say("a map is being made already");
    mapping::MapperOptions options = {.may_coarsen = true, .vehicle = setup_.suite.vehicle};
    if (std::exchange(starts_unasked_, false)) {
      options.start = setup_.mission.initial_pose;
    } else if (const std::optional<Pose2> map_T_odom = link_.map_T_odom(timeline_.stamp_ns())) {
      options.start = *map_T_odom * odom_T_body_;
    } else {
      node_.publish(topics::kCancelGoal, {});
    }
    if (setup_.suite.camera) options.camera = setup_.suite.camera->camera;
    mapper_.emplace(options);
    is_full_ = false;
    next_drawing_ = Steady::now() + std::chrono::milliseconds(500);
    node_.publish(topics::kMappingActive, {true});
    say("started; drive round, then save the map");
  }

  void feed(const auto& measurement) {
    if (!mapper_ || is_full_) return;
    try {
      mapper_->add(measurement);
    } catch (const InputError& error) {
      is_full_ = true;
      say(fmt::format("{}; save the map now", error.what()));
    }
  }

  void take(const Odometry& odometry) {
    odom_T_body_ = odometry.odom_T_body;
    if (starts_unasked_) start();
    feed(odometry);
    if (!mapper_ || is_full_) return;
    publish_pose(node_, timeline_.stamp_ns(), mapper_->map_T_body(), odom_T_body_, Eigen::Matrix3d::Zero());
    const Steady::time_point now = Steady::now();
    if (now < next_drawing_ || mapper_->counts().keyframes == 0) return;
    publish_map(node_, timeline_.stamp_ns(), mapper_->grid(), {});
    // Drawing takes longer as the map grows, and must leave time for the scans.
    next_drawing_ = now + std::max<Steady::duration>(std::chrono::seconds(1), 20 * (Steady::now() - now));
  }

  // After a failure mapping goes on, so nothing is lost.
  void save(const std::string& name) {
    if (!mapper_) return say("there is no new map to save; start mapping first");
    try {
      check_map_name(name);
      mapper_->refine();
      const std::string summary = mapping::write_new_map_folder(setup_.options.maps_folder / name, *mapper_);
      map_ = mapper_->grid();
      landmarks_ = mapper_->landmarks();
      publish_map(node_, timeline_.stamp_ns(), map_, landmarks_);
      if (!is_full_)
        publish_pose(node_, timeline_.stamp_ns(), mapper_->map_T_body(), odom_T_body_,
                     Eigen::Matrix3d::Zero());
      mapper_.reset();
      node_.publish(topics::kMappingActive, {false});
      say("saved " + summary);
    } catch (const std::runtime_error& error) {
      say(fmt::format("not saved: {}", error.what()));
    }
  }

  // A goal was set on the map that is going away.
  void change_map() {
    node_.publish(topics::kCancelGoal, {});
    publish_map(node_, timeline_.stamp_ns(), map_, landmarks_);
    if (map_.cells.empty()) node_.publish(topics::kMap, {header_of(timeline_.stamp_ns(), kMapFrame)});
  }

  void abandon() {
    if (!mapper_) return say("there is no new map to abandon");
    mapper_.reset();
    change_map();
    node_.publish(topics::kMappingActive, {false});
    say("abandoned");
  }

  void load(const std::string& name) {
    if (mapper_) return say("not loaded: save or abandon the new map first");
    try {
      check_map_name(name);
      const std::filesystem::path folder = setup_.options.maps_folder / name;
      OccupancyGrid map = io::read_ros_map(folder / mapping::kMapFileNames.back());
      landmarks_ = exists(folder / io::kLandmarksFileName)
                       ? io::read_landmarks_csv(folder / io::kLandmarksFileName)
                       : std::vector<Landmark>();
      map_ = std::move(map);
    } catch (const std::runtime_error& error) {
      return say(fmt::format("not loaded: {}", error.what()));
    }
    change_map();
    say("loaded " + name);
  }

  MapToOdom link_;
  OccupancyGrid map_;  // the last that was whole
  std::vector<Landmark> landmarks_;
  stack::Timeline timeline_;
  Pose2 odom_T_body_;
  std::optional<mapping::Mapper> mapper_;
  Steady::time_point next_drawing_;
  bool is_full_ = false;
  bool starts_unasked_ = setup_.tracker.mapper.has_value();
};

}  // namespace

std::unique_ptr<Module> make_mapping(const ServerSetup& setup) {
  return std::make_unique<MappingModule>(setup);
}

}  // namespace navforge::ros::nodes
