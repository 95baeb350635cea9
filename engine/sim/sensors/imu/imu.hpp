#pragma once

#include <memory>

#include "navforge/engine/sim/sensors/imu/imu_errors.hpp"
#include "navforge/engine/sim/sensors/noise_reader.hpp"
#include "navforge/engine/streams/record_source.hpp"

namespace navforge::sim {

class Trajectory;

/// An IMU on the rigid body. At its position, with Omega the Earth's rate and g normal gravity,
///
///   specific force = a + 2 Omega x v - g,    angular rate = the body's rate against the Earth + Omega,
///
/// turned into its axes. On a flat Earth, Omega is zero and g is constant. It never reads the trajectory past
/// the last sample asked for.
class ImuSource final : public streams::SourceOf<ImuRecord> {
 public:
  ImuSource(const ImuConfig& config, std::shared_ptr<const Trajectory> trajectory, uint64_t seed,
            kernels::Backend backend = {});

  SampleClock clock() const override { return clock_; }
  void produce(int64_t first, std::span<ImuRecord> out) override;
  /// The true motion that ImuErrors::apply takes.
  void fill_truth(int64_t first, std::span<ImuRecord> out) const;
  bool carries_remainders() const { return errors_.carries_remainders(); }
  int64_t history_start(int64_t index) const { return errors_.history_start(index); }

 private:
  void produce_in_order(int64_t first, std::span<ImuRecord> out);
  ImuRecord motion_at(int64_t t_ns) const;
  void add_attitude(int64_t first, std::span<ImuRecord> out);
  ImuRecord mean_motion(int64_t from_ns, int64_t to_ns) const;

  std::shared_ptr<const Trajectory> trajectory_;
  Mount mount_;
  ImuOutput output_;
  int64_t time_offset_ns_;
  SampleClock clock_;
  ImuErrors errors_;
  std::optional<FlatEarth> flat_earth_;
  std::vector<NoiseReader> attitude_errors_rad_;  // about east, north and up; none if it reports no attitude
  int64_t next_ = 0;
};

}  // namespace navforge::sim
