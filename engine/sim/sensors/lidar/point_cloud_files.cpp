#include "navforge/engine/sim/sensors/lidar/point_cloud.hpp"
#include "navforge/engine/streams/record_source.hpp"

namespace navforge::sim {
namespace {

constexpr size_t kKittiPointBytes = offsetof(LidarPoint, time_s);
constexpr size_t kPlyPointBytes = offsetof(LidarPoint, unused);
constexpr const char* kPlyHeader = R"(ply
format binary_little_endian 1.0
element vertex {}
property float x
property float y
property float z
property float intensity
property float time
property ushort ring
end_header
)";

class PointCloudSink final : public streams::SinkOf<ScanWord> {
 public:
  PointCloudSink(LidarConfig config, std::filesystem::path folder)
      : config_(std::move(config)), folder_(std::move(folder)) {
    create_directories(folder_);
  }

  void consume(std::span<const ScanWord> records) override {
    const bool is_ply = config_.rings->files == LidarRings::Files::kPly;
    for (; !records.empty(); records = records.subspan(words_per_cloud(config_))) {
      const PointCloud cloud = cloud_of(config_, records);
      std::string bytes = is_ply ? fmt::format(kPlyHeader, cloud.points.size()) : "";
      for (const LidarPoint& point : cloud.points)
        bytes.append(reinterpret_cast<const char*>(&point), is_ply ? kPlyPointBytes : kKittiPointBytes);
      const int64_t number = std::llround(seconds_from_ns(records[0].bits) * config_.rate_hz);
      write_file(folder_ / fmt::format("{:06}.{}", number, is_ply ? "ply" : "bin"), bytes);
    }
  }
  void finish() override {}

 private:
  LidarConfig config_;
  std::filesystem::path folder_;
};

}  // namespace

SensorFile point_cloud_files(const LidarConfig& config) {
  const size_t point_bytes =
      config.rings->files == LidarRings::Files::kPly ? kPlyPointBytes : kKittiPointBytes;
  return {"lidar/", static_cast<double>(2 * words_per_cloud(config) * point_bytes) * config.rate_hz,
          [=](const SinkTarget& target) { return std::make_unique<PointCloudSink>(config, target.path); }};
}

}  // namespace navforge::sim
