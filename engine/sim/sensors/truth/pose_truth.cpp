#include <fmt/format.h>

#include "navforge/engine/core/plane/map_frame.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"
#include "navforge/engine/sim/scenario/sensor_frames.hpp"
#include "navforge/engine/sim/scenario/stage.hpp"
#include "navforge/engine/sim/sensors/imu/imu.hpp"

namespace navforge::sim {
namespace {

/// A sensor's frame in the map frame.
struct PoseRecord {
  int64_t t_ns;
  Eigen::Vector3d position_m;
  std::array<double, 4> map_q_frame;  // x, y, z and w
  Eigen::Vector3d velocity_mps;
  Eigen::Vector3d gyro_bias_radps;
  Eigen::Vector3d accelerometer_bias_mps2;
};

class PoseSource final : public streams::SourceOf<PoseRecord> {
 public:
  PoseSource(const Stage& stage, Mount mount, double rate_hz, int64_t early_ns,
             const std::optional<ImuConfig>& imu)
      : trajectory_(stage.trajectory),
        map_(stage.origin.place),
        mount_(std::move(mount)),
        clock_(rate_hz),
        early_ns_(early_ns) {
    if (imu) imu_.emplace(*imu, stage.trajectory, stage.seed);
  }

  SampleClock clock() const override { return clock_; }
  void produce(int64_t first, std::span<PoseRecord> out) override {
    for (PoseRecord& record : out) {
      const int64_t t_ns = clock_.time_ns(first++) - early_ns_;
      const BodyState body = trajectory_->state_at(t_ns);
      const Eigen::Quaterniond q(map_.map_R_ecef() * body.ecef_R_body * mount_.body_R_sensor);
      const ImuRecord sample = imu_sample_at(t_ns);
      record = {t_ns,
                map_.position_m(body.point_position_ecef_m(mount_.position_body_m)),
                {},
                map_.map_R_ecef() * body.point_velocity_ecef_mps(mount_.position_body_m),
                sample.gyro_bias_radps,
                sample.accelerometer_bias_mps2};
      Eigen::Vector4d::Map(record.map_q_frame.data()) = q.coeffs() * std::copysign(1.0, q.w());
    }
  }

 private:
  // The last one up to that time. Those between are made too, as an IMU is quick only in order.
  ImuRecord imu_sample_at(int64_t t_ns) {
    constexpr int64_t kMostBetween = 1000;
    if (!imu_)
      return {.accelerometer_bias_mps2 = Eigen::Vector3d::Zero(), .gyro_bias_radps = Eigen::Vector3d::Zero()};
    const int64_t index = imu_->clock().first_index_from(std::max<int64_t>(t_ns, 0) + 1) - 1;
    if (index < next_sample_ - 1 || index > next_sample_ + kMostBetween) next_sample_ = index;
    for (; next_sample_ <= index; ++next_sample_) imu_->produce(next_sample_, {&sample_, 1});
    return sample_;
  }

  std::shared_ptr<const Trajectory> trajectory_;
  MapFrame map_;
  Mount mount_;
  SampleClock clock_;
  int64_t early_ns_;
  std::optional<ImuSource> imu_;
  int64_t next_sample_ = 0;
  ImuRecord sample_{};
};

constexpr const char* kEurocHeader =
    "#timestamp [ns],p_RS_R_x [m],p_RS_R_y [m],p_RS_R_z [m],q_RS_w [],q_RS_x [],q_RS_y [],q_RS_z [],"
    "v_RS_R_x [m s^-1],v_RS_R_y [m s^-1],v_RS_R_z [m s^-1],"
    "b_w_RS_S_x [rad s^-1],b_w_RS_S_y [rad s^-1],b_w_RS_S_z [rad s^-1],"
    "b_a_RS_S_x [m s^-2],b_a_RS_S_y [m s^-2],b_a_RS_S_z [m s^-2]\n";

class PoseSink final : public streams::SinkOf<PoseRecord> {
 public:
  PoseSink(OutputFile file, bool is_euroc, int64_t start_stamp_ns)
      : file_(std::move(file)), is_euroc_(is_euroc), start_stamp_ns_(start_stamp_ns) {
    if (is_euroc) file_.write(kEurocHeader);
  }

  void consume(std::span<const PoseRecord> records) override {
    std::string text;
    for (const PoseRecord& pose : records) {
      const int64_t stamp_ns = start_stamp_ns_ + pose.t_ns;
      const auto& [x, y, z, w] = pose.map_q_frame;
      const auto listed = [&](const Eigen::Vector3d& v) {
        return fmt::join(v.data(), v.data() + 3, is_euroc_ ? "," : " ");
      };
      text += is_euroc_
                  ? fmt::format("{},{:.6f},{:.9f},{:.9f},{:.9f},{:.9f},{:.6f},{:.11f},{:.8f}\n", stamp_ns,
                                listed(pose.position_m), w, x, y, z, listed(pose.velocity_mps),
                                listed(pose.gyro_bias_radps), listed(pose.accelerometer_bias_mps2))
                  : fmt::format("{}.{:09} {:.6f} {:.9f} {:.9f} {:.9f} {:.9f}\n", stamp_ns / kNsPerSecond,
                                stamp_ns % kNsPerSecond, listed(pose.position_m), x, y, z, w);
    }
    file_.write(text);
  }
  void finish() override { file_.close(); }

 private:
  OutputFile file_;
  bool is_euroc_;
  int64_t start_stamp_ns_;
};

}  // namespace

Sensor pose_truth(const PoseTruthConfig& config, const Location& at, const SensorSetup& setup) {
  at.index_of("frame", config.frame, frame_names(setup.config));
  const SensorFrame frame = sensor_frame(setup.config, config.frame).value();
  const double rate_hz =
      config.rate_hz.value_or(frame.rate_hz.value_or(setup.config.sensor<TruthConfig>()->rate_hz));
  const std::vector<ImuConfig>& imus = setup.config.sensors<ImuConfig>();
  const auto named = std::ranges::find(imus, config.frame, &ImuConfig::name);
  std::optional<ImuConfig> imu;
  if (config.is_euroc && !imus.empty()) imu = on_its_earth(named != imus.end() ? *named : imus[0], setup);

  // A scan is stamped at its first beam.
  const auto* lidar =
      config.frame == "lidar" && !config.rate_hz ? setup.config.sensor<LidarConfig>() : nullptr;
  const int64_t early_ns = lidar != nullptr ? lidar->layout.end_ns() - lidar->layout.t_ns : 0;

  const PoseRecord r = {};
  const std::string file = fmt::format("truth_{}.{}", config.frame, config.is_euroc ? "csv" : "tum");
  const int64_t start_stamp_ns = setup.stage.sky->leap_table().unix_ns(setup.stage.start);
  return {file,
          [=, stage = setup.stage](kernels::Backend) {
            return std::make_unique<PoseSource>(stage, frame.mount, rate_hz, early_ns, imu);
          },
          streams::layout_of(r, {{"t_ns", r.t_ns},
                                 {"position_map_m", r.position_m},
                                 {"map_q_frame", r.map_q_frame},
                                 {"velocity_map_mps", r.velocity_mps}}),
          {{file, (config.is_euroc ? 205 : 100) * rate_hz, [=](const SinkTarget& target) {
              return std::make_unique<PoseSink>(target.open(), config.is_euroc, start_stamp_ns);
            }}}};
}

}  // namespace navforge::sim
