#include "navforge/engine/core/base/log.hpp"
#include "navforge/nav/stack/remote_odometry.hpp"
#include "navforge/tools/ros/shared_topics.hpp"

namespace navforge::ros::nodes {
namespace {

class OdometryModule final : public Module {
 public:
  explicit OdometryModule(const ServerSetup& setup)
      : Module(setup, "odometry"), odometry_(setup.suite.vehicle, setup.tracker.odometry) {
    node_.advertise_all({topics::kOdometry, topics::kTransforms});
    subscribe_status(node_, kVehicleStatus, [this](const Status& vehicle) {
      const bool yields = vehicle.values.contains(kAloneKey);
      if (yields && !yields_) tell("Odometry: the vehicle publishes its own");
      yields_ = yields;
    });
    if (setup.tracker.gyro) {
      node_.subscribe(topics::kImu, [this](const msg::Imu& imu) {
        if (const auto sample = imu_sample_of(imu))
          odometry_.add_yaw_rate(sample->t_ns, setup_.tracker.gyro->yaw_rate_radps(sample->gyro));
      });
    }
    node_.subscribe(topics::kJoints, [this](const msg::JointState& message) {
      if (const std::optional<Joints> joints = joints_of(message, setup_.suite.vehicle)) return take(*joints);
      if (!warned_)
        warn(
            "ignored a joint_states message: it needs the four wheels' velocities and the steering_wheel's "
            "position");
      warned_ = true;
    });
  }

 private:
  void take(const Joints& joints) {
    const std::optional<Odometry> odometry = odometry_.add(joints.reading, joints.rolled_m);
    if (odometry && !yields_) publish_odometry(node_, *odometry, setup_.suite.odometer);
  }

  stack::RemoteOdometry odometry_;
  bool yields_ = false;
  bool warned_ = false;
};

}  // namespace

std::unique_ptr<Module> make_odometry(const ServerSetup& setup) {
  return std::make_unique<OdometryModule>(setup);
}

}  // namespace navforge::ros::nodes
