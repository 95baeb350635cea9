#pragma once

#include "navforge/engine/jobs/drive/drive_log.hpp"
#include "navforge/engine/jobs/drive/sensor_links.hpp"
#include "navforge/engine/sim/car/mission.hpp"
#include "navforge/engine/sim/car/simulated_car.hpp"
#include "navforge/nav/stack/mission_sequencer.hpp"

namespace navforge::drive {

/// A scenario's mission: the simulated car and the navigation stack, in lockstep on one thread.
///
///     DriveLog log;
///     ClosedLoop loop(scenario, log);
///     while (!loop.is_over()) loop.step();
///     loop.finish();
class ClosedLoop {
 public:
  /// Both outlive the loop. Throws InputError if the scenario has no mission.
  ClosedLoop(sim::Scenario& scenario, DriveLog& log);

  /// One control period. A command by hand overrides the mission's script and the stack. A program's own
  /// controller is not guarded.
  void step(const std::optional<Command>& by_hand = std::nullopt, bool is_guarded = false);
  int64_t time_ns() const { return t_ns_; }

  /// After a collision, or at the time limit.
  bool must_end() const { return log_.collided || t_ns_ >= scenario_.stage.duration_ns; }
  /// Also once nothing is left to do, and the car is at rest.
  bool is_over() const;

  /// Makes the scenario an ordinary one that lasts as long as the drive did, ready for a Simulation.
  void finish();

 private:
  void start_job_if_idle();
  void end_job(const stack::TaskOutcome& outcome);
  void move_car();
  void fail(std::string_view what, const Pose2& place);

  sim::Scenario& scenario_;
  DriveLog& log_;
  const sim::Mission& mission_;
  sim::SimulatedCar& car_;
  SensorLinks links_;
  stack::Stack stack_;
  int64_t t_ns_ = 0;
  int64_t last_command_ns_ = 0;
  // Each has a sequencer of its own, since the manual script goes on after a failed job.
  stack::MissionSequencer<sim::Mission> script_{mission_};
  stack::MissionSequencer<sim::Mission> jobs_{mission_};
  int plans_logged_ = 0;
};

}  // namespace navforge::drive
