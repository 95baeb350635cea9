#pragma once

#include <array>
#include <memory>

#include "navforge/engine/sim/car/scene_view.hpp"
#include "navforge/engine/sim/sensors/camera/camera_view.hpp"
#include "navforge/engine/streams/record_source.hpp"
#include "navforge/kernels/core/random.hpp"

namespace navforge::sim {

/// The nearest landmarks in view.
struct CameraRecord {
  int64_t t_ns = 0;
  int64_t count = 0;
  std::array<Feature, 128> slots;

  CameraFrame frame() const { return {t_ns, {slots.begin(), slots.begin() + count}}; }
};

/// A feature with its frame's time, which is a row of the file and of the table.
struct FeatureRow {
  int64_t t_ns;
  Feature feature;
};
streams::RowLayout camera_columns();

/// A camera and its feature tracker, which names each landmark that it sees.
class CameraSource final : public streams::SourceOf<CameraRecord> {
 public:
  CameraSource(CameraConfig config, std::shared_ptr<const Arena> arena,
               std::shared_ptr<const Trajectory> trajectory, const Geodetic& origin, uint64_t seed);

  SampleClock clock() const override { return SampleClock(config_.rate_hz); }
  void produce(int64_t first, std::span<CameraRecord> out) override;

 private:
  CameraRecord record_at(int64_t index) const;
  std::optional<Eigen::Vector2d> rolled_pixel(const Landmark& landmark, Eigen::Vector2d pixel,
                                              int64_t middle_ns) const;

  CameraConfig config_;
  std::shared_ptr<const Arena> arena_;
  std::shared_ptr<const Trajectory> trajectory_;
  MapFrame map_frame_;
  LandmarkField landmarks_;
  kernels::RandomStream noise_;
  kernels::RandomStream matches_;
};

}  // namespace navforge::sim
