#pragma once

#include <memory>

#include "navforge/engine/core/plane/map_frame.hpp"
#include "navforge/engine/sim/car/arena.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"
#include "navforge/engine/sim/sensors/lidar/range_errors.hpp"
#include "navforge/engine/streams/record_source.hpp"

namespace navforge::sim {

/// Scan n ends at the clock's time n, so the trajectory is never read past that.
class LidarSource final : public streams::SourceOf<ScanWord> {
 public:
  LidarSource(LidarConfig config, std::shared_ptr<const Arena> arena,
              std::shared_ptr<const Trajectory> trajectory, const Geodetic& origin, uint64_t seed)
      : config_(std::move(config)),
        arena_(std::move(arena)),
        trajectory_(std::move(trajectory)),
        map_frame_(origin),
        errors_(config_, seed, "lidar") {}

  SampleClock clock() const override { return SampleClock(config_.rate_hz); }
  size_t parts_per_record() const override { return config_.words_per_scan(); }
  void produce(int64_t first, std::span<ScanWord> out) override;

 private:
  void measure(int64_t index, std::span<float> ranges_m) const;

  LidarConfig config_;
  std::shared_ptr<const Arena> arena_;
  std::shared_ptr<const Trajectory> trajectory_;
  MapFrame map_frame_;
  RangeErrors errors_;
};

}  // namespace navforge::sim
