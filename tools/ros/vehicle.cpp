#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/ros/wire/names.hpp"
#include "navforge/tools/ros/command_intake.hpp"
#include "navforge/tools/ros/episode.hpp"
#include "navforge/tools/ros/robot_description.hpp"
#include "navforge/tools/ros/scan_latency.hpp"
#include "navforge/tools/ros/status.hpp"

namespace navforge::ros::nodes {
namespace {

class VehicleNode final : CommandIntake::Car {
 public:
  VehicleNode(sim::Scenario scenario, const ScenarioLoader& reload, const Link& link,
              const VehicleOptions& options)
      : reload_(reload),
        options_(options),
        node_(link, "vehicle"),
        episode_(std::make_unique<Episode>(std::move(scenario), node_, options, 0)),
        is_paused_(options.paused) {
    const Vehicle& vehicle = episode_->stage().vehicle;
    node_.advertise(topics::kDiagnostics);
    node_.subscribe(topics::kEmergencyStop, [this](const msg::Bool& pressed) {
      intake_->set_stopped(pressed.data);
      if (pressed.data) episode_->obey({.steering_rad = episode_->state().steering_rad});
    });
    intake_.emplace(node_, vehicle, options, static_cast<Car&>(*this));
    if (options.alone) {
      node_.advertise(topics::kDescription);
      const std::string urdf = robot_description(vehicle, link.names().frames_sent().of(kBodyFrame));
      node_.publish(topics::kDescription, {borrowed(urdf.c_str())});
    }
    try {
      offer_services();
    } catch (const InputError&) {
      warn("these keys do not allow the vehicle's services; `navforge keys` makes keys that do");
    }
    link.names().warn_of_unused_rules();
  }

  std::shared_ptr<VehicleRun> run(const std::atomic<bool>& stop) {
    send();
    keep_time_from_now();
    while (!stop && !episode_->is_over()) {
      node_.spin(due_);
      carry_out_calls();
      if (Steady::now() < due_) continue;
      if (is_running()) {
        due_ += period();
        step();
      } else {
        // A node that joins while time stands still must learn what time it is.
        node_.publish(topics::kClock, {time_of(episode_->stamp_ns())});
        report();
        keep_time_from_now();
      }
    }
    sum_up();
    return episode_->finish();
  }

 private:
  bool is_running() const { return !is_paused_ && !options_.lockstep; }
  Steady::duration period() const {
    return is_running() ? std::chrono::nanoseconds(std::llround(SensorFeed::kPeriodNs / options_.speed))
                        : std::chrono::milliseconds(100);
  }
  void keep_time_from_now() { due_ = Steady::now() + period(); }

  void send() {
    latency_.begin_sending();
    episode_->send();
    if (const std::optional<int64_t> stamp_ns = episode_->last_scan_stamp_ns()) latency_.note_scan(*stamp_ns);
    if (episode_->t_ns() % (5 * SensorFeed::kPeriodNs) == 0) report();
  }

  void step() {
    if (episode_->is_over()) return;
    episode_->move();
    driven_ns_ += SensorFeed::kPeriodNs;
    if (!episode_->is_over()) send();
  }

  int64_t acting_stamp_ns() const override { return episode_->acting_stamp_ns(); }

  void take(const std::optional<Command>& command) override {
    if (command) {
      last_command_ns_ = acting_stamp_ns();
      const double age_s = command->t_ns == 0 ? 0 : seconds_from_ns(*last_command_ns_ - command->t_ns);
      age_s_ = episode_->is_commanded() ? std::lerp(age_s_, age_s, 0.05) : age_s;
      latency_.note_command(command->t_ns, command->speed_mps != 0);
      if (!intake_->is_stopped()) episode_->obey(*command);
    }
    if (!options_.lockstep || is_paused_) return;
    step();
    keep_time_from_now();
  }

  void offer_services() {
    const auto defer = [this](Answer answer, std::function<void()> action) {
      calls_.emplace_back(std::move(action), std::move(answer));
    };
    node_.serve(services::kReset, [=, this](const auto&, const Answer& answer) {
      defer(answer, [this] { restart(std::nullopt, 0); });
    });
    node_.serve(services::kPlace, [=, this](const auto& request, const Answer& answer) {
      const std::optional<Pose2> pose = planar(request.initial_pose.pose.pose);
      const bool is_valid =
          pose && is_map_frame(request.initial_pose.header) && request.map.data._length == 0;
      defer(answer, [=, this] {
        if (!is_valid) throw InputError("a place needs a finite pose in the frame map, and an empty map");
        restart(pose, later_ns_ + episode_->t_ns() + SensorFeed::kPeriodNs);
      });
    });
    node_.serve(services::kPause, [=, this](const auto& request, const Answer& answer) {
      defer(answer, [this, pauses = request.data] { is_paused_ = pauses; });
    });
    node_.serve(services::kStep, [=, this](const auto&, const Answer& answer) {
      defer(answer, [this] {
        if (is_running()) throw InputError("the vehicle must be paused, or in lockstep, to take a step");
        step();
      });
    });
  }

  // A command that was sent just before a call may have come since its reader was last looked at.
  void carry_out_calls() {
    while (!calls_.empty()) {
      const auto calls = std::exchange(calls_, {});
      node_.spin(Steady::now());
      for (const auto& [action, answer] : calls) {
        try {
          action();
        } catch (const std::runtime_error& error) {
          warn(fmt::format("refused a call: {}", error.what()));
          answer(false, error.what());
          continue;
        }
        keep_time_from_now();
        answer(true, std::to_string(episode_->stamp_ns()));
      }
    }
  }

  // Sensors are functions of one unbroken motion, so a car that is moved starts the scenario again.
  void restart(const std::optional<Pose2>& start, int64_t later_ns) {
    episode_ = std::make_unique<Episode>(reload_(start), node_, options_, later_ns);
    later_ns_ = later_ns;
    last_command_ns_.reset();
    intake_->restart();
    latency_.forget_scans();
    send();
  }

  void report() {
    const bool is_commanded = episode_->is_commanded();
    Status status = {episode_->stamp_ns(),
                     intake_->is_stopped() ? kEmergencyStopMessage
                     : is_commanded        ? "obeying"
                                           : "braked, with no commands",
                     !intake_->is_stopped() && is_commanded};
    if (last_command_ns_) {
      status.values["last_command_ns"] = std::to_string(*last_command_ns_);
      if (acting_stamp_ns() < *last_command_ns_ + sim::SimulatedCar::kCommandLifeNs)
        status.values[kCommandAgeKey] = fmt::format("{:.4f}", age_s_);
    }
    for (const auto& [fate, count] : intake_->counts())
      status.values[std::string(fate)] = std::to_string(count);
    status.values[kCollisionsKey] = std::to_string(episode_->collision_count());
    if (episode_->collision_count() > 0) status.values[kLastCollisionKey] = episode_->last_collision();
    if (options_.alone) status.values[kAloneKey] = "true";
    status.values["clock"] = is_paused_ ? "paused" : options_.lockstep ? "lockstep" : "running";
    publish_status(node_, kVehicleStatus, status);
    if (reported_ != status.message)
      note(options_.quiet, fmt::format("{:7.1f} s  {}", seconds_from_ns(episode_->t_ns()), status.message));
    reported_ = status.message;
  }

  void sum_up() const {
    std::string counts;
    for (const auto& [fate, count] : intake_->counts())
      counts += fmt::format("{} {} {}", counts.empty() ? "" : ",", count, fate);
    note(options_.quiet, fmt::format("Commands in {:g} s:{}", seconds_from_ns(driven_ns_), counts));
    const Pose2& pose = episode_->state().map_T_body;
    note(options_.quiet, fmt::format("The car is at [{:.3f}, {:.3f}, {:.1f}]", pose.x_m, pose.y_m,
                                     pose.yaw_rad / kRadPerDeg));
    if (latency_.count() > 0)
      note(options_.quiet,
           fmt::format(
               "Scan to command while driving: median {:.1f} ms, 99th percentile {:.1f} ms, of {} scans",
               latency_.percentile_ms(0.5), latency_.percentile_ms(0.99), latency_.count()));
  }

  const ScenarioLoader& reload_;
  const VehicleOptions& options_;
  Node node_;
  std::unique_ptr<Episode> episode_;
  std::optional<CommandIntake> intake_;  // made after the stop's reader, so that a stop is heard first
  std::vector<std::pair<std::function<void()>, Answer>> calls_;
  ScanLatency latency_;
  bool is_paused_;
  Steady::time_point due_;
  int64_t later_ns_ = 0;
  int64_t driven_ns_ = 0;  // in all episodes
  std::optional<int64_t> last_command_ns_;
  double age_s_ = 0;
  std::string reported_;
};

}  // namespace

std::shared_ptr<VehicleRun> run_vehicle(sim::Scenario scenario, const ScenarioLoader& reload,
                                        const Link& link, const VehicleOptions& options,
                                        const std::atomic<bool>& stop) {
  return VehicleNode(std::move(scenario), reload, link, options).run(stop);
}

}  // namespace navforge::ros::nodes
