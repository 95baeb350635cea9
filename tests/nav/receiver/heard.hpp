#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "navforge/engine/gnss/signals/range_model.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"
#include "navforge/engine/sim/scenario/scenario.hpp"
#include "navforge/nav/receiver/receiver.hpp"

namespace navforge::testing {

using namespace gnss;
using namespace sim;

/// A frame starts after 6 s, so a GPS ephemeris is whole at 24 s.
inline const std::string kBeijing = R"("start_gps_time": "2022-01-01T02:00:24",
    "origin": {"lat_deg": 39.96, "lon_deg": 116.31, "height_m": 50, "heading_deg": 90},)";

/// A minute that keeps turning, climbing and changing speed, at up to 0.4 g.
inline const std::string kWindingDrive = kBeijing + R"("trajectory": {"speed_mps": 5, "segments": [
    {"duration_s": 12, "to_speed_mps": 15}, {"duration_s": 14, "turn_deg": 90},
    {"duration_s": 10, "turn_deg": -120, "to_slope_deg": 5}, {"duration_s": 8, "to_speed_mps": 4},
    {"duration_s": 16, "turn_deg": 180, "to_speed_mps": 14, "to_slope_deg": -3}]},)";

struct Errors {
  void add(double error) {
    ++count;
    squares += error * error;
    worst = std::max(worst, std::abs(error));
  }
  double rms() const { return std::sqrt(squares / count); }

  int count = 0;
  double squares = 0;
  double worst = 0;
};

/// All that the receiver makes of a scenario's rings, beside the truth at the first antenna.
struct Heard final : receiver::Listener {
  /// `keys` is a scenario without its braces and version.
  explicit Heard(const std::string& keys, receiver::Config config = {},
                 const std::function<void(fusion::ImuSample&)>& spoil = {});

  void acquired(const receiver::Acquisition& found) override { acquisitions.push_back(found); }
  void alerted(const receiver::Alert& alert) override { alerts.push_back(alert); }
  void measured(const receiver::Epoch& epoch, const std::optional<receiver::Fix>& fix) override {
    epochs.push_back(epoch);
    if (fix) fixes.push_back(*fix);
  }

  Eigen::Vector3d antenna_ecef_m(int64_t t_ns) const;
  Eigen::Vector3d antenna_ecef_mps(int64_t t_ns) const;
  Reception reception(const Signal& signal, SatelliteId satellite, int64_t t_ns) const;
  Errors position_errors_m(double from_s = 0, double to_s = 1e6) const;
  Eigen::Vector3d error_enu_m(const receiver::Fix& fix) const;
  /// On the worst axis.
  double share_within_three_sigmas() const;
  Errors velocity_errors_mps() const;

  Scenario scenario;
  std::vector<receiver::Acquisition> acquisitions;
  std::vector<receiver::Alert> alerts;
  std::vector<receiver::Epoch> epochs;
  std::vector<receiver::Fix> fixes;
  std::optional<receiver::Summary> summary;
};

}  // namespace navforge::testing
