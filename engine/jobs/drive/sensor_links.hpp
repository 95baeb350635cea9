#pragma once

#include "navforge/engine/jobs/drive/receiver_link.hpp"
#include "navforge/engine/measurements/source.hpp"
#include "navforge/engine/runtime/simulation.hpp"
#include "navforge/engine/sim/sensors/lidar/point_cloud.hpp"
#include "navforge/nav/stack/stack.hpp"

namespace navforge::drive {

/// Simulates the sensors that a mission uses, in lockstep with its car, and carries them to the stack.
class SensorLinks {
 public:
  explicit SensorLinks(const sim::Scenario& scenario);

  /// All that has been measured, and has arrived, by then.
  void deliver(int64_t t_ns, stack::Stack& stack);
  bool awaits_first_fix() const { return receiver_ && !receiver_->has_had_a_fix(); }

 private:
  runtime::Simulation simulation_;
  streams::Reader<fusion::ImuSample> imu_;
  streams::Reader<odometry::WheelReading> wheels_;
  streams::Reader<Scan> scans_;
  streams::Reader<sim::PointCloud> clouds_;
  streams::Reader<CameraFrame> frames_;
  streams::Reader<measurements::ReceivedFix> fixes_;
  std::deque<measurements::ReceivedFix> late_fixes_;
  std::optional<ReceiverLink> receiver_;
};

}  // namespace navforge::drive
