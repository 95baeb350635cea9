#include "navforge/engine/sim/sensors/lidar/lidar.hpp"

#include <cstring>

namespace navforge::sim {

Scan LidarConfig::scan_of(std::span<const ScanWord> record) const {
  Scan scan = layout;
  scan.t_ns += record[0].bits - layout.end_ns();
  std::memcpy(scan.ranges_m.data(), &record[1], scan.ranges_m.size() * sizeof(float));
  return scan;
}

void LidarSource::produce(int64_t first, std::span<ScanWord> out) {
  std::vector<float> ranges_m(2 * (parts_per_record() - 1));
  for (size_t done = 0; done < out.size(); done += parts_per_record(), ++first) {
    measure(first, std::span(ranges_m).first(config_.layout.ranges_m.size()));
    out[done].bits = clock().time_ns(first);
    std::memcpy(&out[done + 1], ranges_m.data(), ranges_m.size() * sizeof(float));
  }
}

// The pose is a straight line over each run of beams, which lasts a few milliseconds.
void LidarSource::measure(int64_t index, std::span<float> ranges_m) const {
  constexpr size_t kRuns = 8;
  const Scan& layout = config_.layout;
  const size_t last = ranges_m.size() - 1;
  const size_t run = last / kRuns + 1;
  const auto time_ns = [&](size_t beam) {
    return clock().time_ns(index) - layout.beam_ns * static_cast<int64_t>(last - beam);
  };
  const auto pose_at = [&](size_t beam) {
    return map_frame_.pose(trajectory_->state_at(time_ns(beam))) * layout.body_T_lidar;
  };

  const double up_m =
      map_frame_.position_m(trajectory_->state_at(time_ns(last)).position_ecef_m).z() + config_.height_m;

  Pose2 from = pose_at(0);
  for (size_t first = 0; first <= last; first += run) {
    const size_t next = std::min(first + run, last);
    const Pose2 to = pose_at(next);
    const Arena::Snapshot snapshot(*arena_, time_ns(first));
    for (size_t beam = first; beam < first + run && beam <= last; ++beam) {
      Pose2 ray = between(
          from, to, static_cast<double>(beam - first) / std::max(1.0, static_cast<double>(next - first)));
      ray.yaw_rad += layout.angle_rad(beam);
      ranges_m[beam] = errors_.measured_m(snapshot.range_m(Arena::level_line(ray, up_m, layout.max_range_m)),
                                          index * ranges_m.size() + beam);
    }
    from = to;
  }
}

}  // namespace navforge::sim
