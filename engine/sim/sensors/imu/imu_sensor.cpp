#include <set>

#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/sim/scenario/scenario_config.hpp"
#include "navforge/engine/sim/scenario/stage.hpp"
#include "navforge/engine/sim/sensors/imu/imu.hpp"
#include "navforge/engine/sim/sensors/imu/imu_error_model.hpp"
#include "navforge/engine/sim/sensors/imu/imu_presets.hpp"
#include "navforge/engine/sim/sensors/imu/kalibr.hpp"

namespace navforge::sim {
namespace {

void read_temperature(const Keys& keys, ImuTemperature& model) {
  constexpr Range kCelsius = {-100, 200};
  keys.number("reference_c", &model.reference_c, kCelsius, "Where the temperature terms vanish.");
  model.start_c = keys.number("start_c", model.reference_c, kCelsius, {"At time zero.", "`reference_c`"});
  model.end_c = keys.number("end_c", model.start_c, kCelsius, {"Once it has settled.", "`start_c`"});
  keys.number("time_constant_s", &model.time_constant_s, {1e-3, 1e9}, "Of the warm-up.");
}

void read_vibration(const Keys& keys, ImuVibration& model) {
  keys.number("tone_hz", &model.tone_hz, {1e-3, 1e5}, "The frequency of the sine.");
  keys.number("bandwidth_hz", &model.bandwidth_hz, {1e-3, 1e5}, "The corner of the random part.");
  keys.number("reference_speed_mps", &model.reference_speed_mps, {0, 1000},
              "Unless it is zero, the random part is scaled by the speed over it.");
}

// The file's figures become the defaults of the keys that are read after it.
void read_kalibr(const Keys& keys, ImuConfig& imu) {
  const auto file = keys.optional_path("kalibr", "A Kalibr file, whose terms replace the preset's.");
  const auto entry =
      keys.optional_text("kalibr_entry", {"The IMU to take from a chain in that file.", "the first"});
  keys.check(file || !entry, "kalibr_entry", R"(needs "kalibr", the file to read)");
  if (!file) return;
  const KalibrImu kalibr = read_kalibr_imu(*file, entry.value_or(""), imu.errors);
  imu.errors = kalibr.errors;
  imu.rate_hz = kalibr.rate_hz.value_or(imu.rate_hz);
  imu.time_offset_s = kalibr.time_offset_s;
  imu.mount.position_body_m += imu.mount.body_R_sensor * kalibr.mount.position_body_m;
  imu.mount.body_R_sensor *= kalibr.mount.body_R_sensor;
}

ImuConfig read_imu(const Keys& keys, size_t index) {
  ImuConfig imu;
  imu.name = keys.name("name", index == 0 ? "imu" : fmt::format("imu{}", index),
                       {"It names its files and its random streams.", "`imu`, `imu1` and so on"});
  imu.output = keys.choice<ImuOutput>("output", "rates", {"rates", "increments"},
                                      "Increments are the rates' integrals since the sample before.");
  imu.mount = read_mount(keys);
  imu.model =
      imu_preset_names()[keys.choice("model", imu.model, imu_preset_names(), "A preset of error terms.")];
  imu.errors = imu_preset(imu.model);
  read_kalibr(keys, imu);
  keys.number("rate_hz", &imu.rate_hz, {kLeastImuRateHz, kMostImuRateHz},
              "A Kalibr file's `update_rate` replaces the default.");
  keys.number("time_offset_s", &imu.time_offset_s, {-10, 10},
              "A sample stamped t holds the motion at t plus this. A Kalibr file's `time_offset` replaces "
              "the default.");
  read_imu_errors(keys, imu.errors);
  read_temperature(keys.object("temperature", "An exponential warm-up."), imu.temperature);
  read_vibration(keys.object("vibration", "The frequencies of the vibration terms."), imu.vibration);
  if (const auto attitude =
          keys.optional_object("attitude", "It also reports its attitude, as an AHRS does.")) {
    ImuAttitudeErrors& errors = imu.attitude.emplace();
    attitude->number("tilt_sigma_deg", &errors.tilt_sigma_deg, {0, 30}, "The error about each level axis.");
    attitude->number("heading_sigma_deg", &errors.heading_sigma_deg, {0, 30},
                     "The error about the vertical.");
    attitude->number("correlation_s", &errors.correlation_s, {1e-3, 1e6},
                     "Of those errors, which are Gauss-Markov.");
  }
  return imu;
}

// About 0.001 micro-g and 0.000002 deg/h: well below the errors of a navigation-grade IMU.
constexpr int kForceDecimals = 8;
constexpr int kRateDecimals = 11;

streams::RowLayout imu_columns(bool rates, const ImuRecord& r = {}) {
  const streams::Column time = {"t_ns", r.t_ns, streams::seconds(),
                                "The instant of the rates, or the end of the increments' interval."};
  if (rates) {
    return streams::layout_of(
        r,
        {time,
         {"accelerometer",
          r.accelerometer,
          {"ax_mps2,ay_mps2,az_mps2", kForceDecimals},
          "With rates, the specific force."},
         {"gyro", r.gyro, {"wx_radps,wy_radps,wz_radps", kRateDecimals}, "With rates, the angular rate."}});
  }
  constexpr int kMore = 4;  // increments are up to 10,000 times smaller
  return streams::layout_of(
      r, {time,
          {"accelerometer",
           r.accelerometer,
           {"dvx_mps,dvy_mps,dvz_mps", kForceDecimals + kMore},
           "With increments, the integral of the specific force, with no sculling correction."},
          {"gyro",
           r.gyro,
           {"dthetax_rad,dthetay_rad,dthetaz_rad", kRateDecimals + kMore},
           "With increments, the integral of the angular rate, with no coning correction."}});
}

streams::RowLayout with_attitude(streams::RowLayout readings, const ImuRecord& r = {}) {
  readings.columns.push_back(
      streams::layout_of(r, {{"enu_q_imu",
                              r.enu_q_imu,
                              {"qx,qy,qz,qw", 9},
                              "With `attitude`, the rotation from its axes to east, north and up."}})
          .columns[0]);
  return readings;
}

streams::RowLayout imu_bias_columns(const ImuRecord& r = {}) {
  const auto in_ppm = [](double ratio) { return ratio / kPpm; };
  return streams::layout_of(
      r, {{"", r.t_ns, streams::seconds(), "The time of the reading."},
          {"accelerometer_bias_mps2",
           r.accelerometer_bias_mps2,
           {"ax_bias_mps2,ay_bias_mps2,az_bias_mps2", kForceDecimals},
           "The accelerometers' true biases."},
          {"gyro_bias_radps",
           r.gyro_bias_radps,
           {"wx_bias_radps,wy_bias_radps,wz_bias_radps", kRateDecimals},
           "The gyros' true biases."},
          {"",
           r.accelerometer_scale_error,
           {"ax_scale_ppm,ay_scale_ppm,az_scale_ppm", 1, in_ppm},
           "The accelerometers' true scale errors."},
          {"",
           r.gyro_scale_error,
           {"wx_scale_ppm,wy_scale_ppm,wz_scale_ppm", 1, in_ppm},
           "The gyros' true scale errors."},
          {"temperature_c", r.temperature_c, {"temperature_c", 3}, "The IMU's temperature."}});
}

}  // namespace

void read_sensor(const Keys& root, StageConfig& stage, std::vector<ImuConfig>& configs) {
  std::set<std::string> files;  // in lower case, as some file systems see them
  for (const Keys& keys : root.objects("imus", 256, "Inertial measurement units.")) {
    const ImuConfig& imu = configs.emplace_back(read_imu(keys, configs.size()));
    stage.frames[imu.name] = imu.mount;
    stage.imu_mount = configs[0].mount;
    for (const std::string& file : {imu.name + ".csv", imu.name + "_bias.csv"}) {
      const bool is_new = files.insert(lower_case(file)).second;
      keys.check(is_new, "name", fmt::format("must be changed, as another IMU also writes {}", file));
    }
  }
}

ImuConfig on_its_earth(ImuConfig imu, const SensorSetup& setup) {
  if (const std::optional<double> gravity_mps2 = setup.config.flat_gravity_mps2)
    imu.flat_earth = {ecef_R_enu(setup.stage.origin.place), *gravity_mps2};
  return imu;
}

void add_sensor(const ImuConfig& given, SensorSetup& setup) {
  const ImuConfig config = on_its_earth(given, setup);
  const bool rates = config.output == ImuOutput::kRates;
  const streams::RowLayout readings =
      config.attitude ? with_attitude(imu_columns(rates)) : imu_columns(rates);
  const streams::RowLayout biases = imu_bias_columns();
  streams::RowLayout both = readings;
  both.columns.insert(both.columns.end(), biases.columns.begin(), biases.columns.end());

  const double bytes_per_s = (rates ? 105 : 117.5) * config.rate_hz;
  setup.sensors.push_back({config.name,
                           [config, stage = setup.stage](kernels::Backend backend) {
                             return std::make_unique<ImuSource>(config, stage.trajectory, stage.seed,
                                                                backend);
                           },
                           both,
                           {csv_file(config.name + ".csv", readings, bytes_per_s),
                            csv_file(config.name + "_bias.csv", biases, bytes_per_s)}});
  setup.sensors.back().make_error_model = [config, stage = setup.stage](const kernels::NoiseSlice& slice) {
    return imu_error_model(config, stage, slice);
  };
}

std::vector<CsvFile> describe_files(const ImuConfig& /*kind*/) {
  std::vector<CsvFile::Columns> either = imu_columns(true).in_csv();
  const std::vector<CsvFile::Columns> increments = with_attitude(imu_columns(false)).in_csv();
  either.insert(either.end(), increments.begin() + 1, increments.end());
  return {
      {"imu.csv",
       "Each of `imus` writes its readings to `NAME.csv`, in the IMU's own axes. The file has either rates "
       "or increments, as\nthe key `output` says. The first row of increments covers the interval before "
       "time zero.",
       either},
      {"imu_bias.csv",
       "Each of `imus` writes the true errors behind its readings to `NAME_bias.csv`, in the IMU's own axes.",
       imu_bias_columns().in_csv()}};
}

}  // namespace navforge::sim
