#include "navforge/engine/jobs/receive/imu_source.hpp"

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/jobs/fuse/inputs.hpp"

namespace navforge::reception {

std::optional<receiver::Inertial> open_imu(const Options& options, const Source& source,
                                           std::optional<GpsTime> start) {
  const bool is_asked_for = !options.imu.empty() || !options.filter.empty();
  if (!options.vector || options.no_imu) {
    if (is_asked_for) throw InputError("--imu and --filter need --vector, and not --no-imu");
    return std::nullopt;
  }
  const bool is_run = options.inputs.size() == 1 && std::filesystem::is_directory(options.inputs[0]);
  const auto inputs = std::make_shared<fuse::Inputs>(fuse::open_imu_alone(
      source.scenario,
      {.input = is_run ? options.inputs[0] : "", .imu = options.imu, .filter = options.filter},
      {.leaps = source.leaps, .start = start}));
  if (!inputs->source) {
    if (is_asked_for)
      throw InputError("there is no IMU; name a log with --imu, or give the scenario \"imus\"");
    return std::nullopt;
  }
  fusion::Config filter = inputs->settings.config();
  if (filter.gnss.antenna_body_m.isZero()) filter.gnss.antenna_body_m = source.inputs[0].antenna_body_m;
  return receiver::Inertial{filter, [inputs]() -> std::optional<fusion::ImuSample> {
                              if (!inputs->imu.has_more()) return std::nullopt;
                              return inputs->imu.take();
                            }};
}

}  // namespace navforge::reception
