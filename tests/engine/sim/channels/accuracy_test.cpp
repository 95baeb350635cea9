#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>

#include "ideal_correlator.hpp"
#include "navforge/engine/core/base/output_file.hpp"
#include "navforge/engine/core/base/temp_folder.hpp"
#include "navforge/engine/gnss/signals/range_model.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/sim/channels/plan/channel_planner.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"

namespace navforge::testing {
namespace {

using namespace gnss;
using namespace sim;

// Four antennas metres apart, on a car that takes a tight, banked turn at the start and again a day later.
constexpr const char* kArrayScenario = R"({
  "version": 1, "duration_s": 86420,
  "trajectory": {"speed_mps": 10, "segments": [
    {"duration_s": 6, "turn_deg": 120, "to_speed_mps": 14, "to_bank_deg": 5},
    {"duration_s": 10, "to_speed_mps": 2, "to_bank_deg": 0}, {"duration_s": 86374},
    {"duration_s": 10, "to_speed_mps": 10}, {"duration_s": 6, "turn_deg": -120, "to_speed_mps": 14}]},
  "antennas": [{"name": "a", "position_m": [3, 1, 1.2]}, {"name": "b", "position_m": [3, -1, 1.2]},
               {"name": "c", "position_m": [-1, 1, 2]}, {"name": "d", "position_m": [-1, -1, 0.5]}]})";

Scenario array_scenario(std::string_view channel_keys, std::vector<std::string> settings,
                        std::string_view antennas = "abcd") {
  for (const char antenna : antennas)
    settings.push_back(fmt::format(R"(/channels/-={{"antenna": "{}", {}}})", antenna, channel_keys));
  settings.insert(settings.begin(), "/channels=[]");
  return parse_scenario(kArrayScenario, settings);
}

// Visible satellites, lowest first.
std::vector<SatelliteId> satellites_in_view(double t_s) {
  const Stage stage = parse_scenario(kArrayScenario).stage;
  const int64_t t_ns = ns_from_seconds(t_s);
  std::map<double, SatelliteId> by_elevation;
  for (const SatelliteId satellite : stage.sky->satellites()) {
    const Reception reception = receive(*stage.sky, signal_table()[0], satellite, stage.start + t_ns,
                                        stage.trajectory->state_at(t_ns).position_ecef_m);
    if (reception.visible) by_elevation[reception.elevation_deg] = satellite;
  }
  std::vector<SatelliteId> satellites;
  satellites.reserve(by_elevation.size());
  for (const auto& entry : by_elevation) satellites.push_back(entry.second);
  return satellites;
}

std::string only(SatelliteId satellite) {
  return fmt::format(R"(/sky/satellites=["{}"])", to_string(satellite));
}

struct FrontEndCase {
  const char* name;
  const char* keys;
  friend void PrintTo(const FrontEndCase& front_end, std::ostream* out) { *out << front_end.name; }
};

class Accuracy : public ::testing::TestWithParam<FrontEndCase> {};

TEST_P(Accuracy, CodeWithin5CmAndCarrierWithinHalfAMillimetre) {
  RangeErrors worst = {0, 0};
  for (const double from_s : {2.95, 86403.2}) {
    const std::vector<SatelliteId> in_view = satellites_in_view(from_s);
    const SatelliteId satellite = from_s < 10 ? in_view.front() : in_view.back();
    const Scenario scenario =
        array_scenario(fmt::format(R"("noise": false, {})", GetParam().keys), {only(satellite)});
    const std::vector<Samples> channels = simulate(scenario, from_s, from_s + 0.1);
    for (size_t i = 0; i < channels.size(); ++i) {
      const RangeErrors errors =
          correlate(scenario.stage, scenario.channels[i], satellite, from_s, channels[i]);
      EXPECT_LT(std::abs(errors.code_m), 0.05) << "antenna " << i << " at " << from_s << " s";
      EXPECT_LT(std::abs(errors.carrier_m), 0.0005) << "antenna " << i << " at " << from_s << " s";
      worst = {std::max(worst.code_m, std::abs(errors.code_m)),
               std::max(worst.carrier_m, std::abs(errors.carrier_m))};
    }
  }
  fmt::print("worst errors: code {:.1f} mm, carrier {:.4f} mm\n", 1e3 * worst.code_m, 1e3 * worst.carrier_m);
}

INSTANTIATE_TEST_SUITE_P(
    Rates, Accuracy,
    ::testing::Values(
        FrontEndCase{"cf32_4092", R"("sample_rate_hz": 4092000, "format": "cf32")"},
        FrontEndCase{"ci16_16368", R"("sample_rate_hz": 16368000, "format": "ci16")"},
        FrontEndCase{
            "ri16_16368",
            R"("sample_rate_hz": 16368000, "lo_hz": 1571328000, "bandwidth_hz": 4200000, "format": "ri16")"},
        FrontEndCase{"ci8_2600", R"("sample_rate_hz": 2600000, "format": "ci8")"},
        FrontEndCase{"cf32_3069", R"("sample_rate_hz": 3069000, "format": "cf32")"},
        FrontEndCase{"ci16_odd", R"("sample_rate_hz": 5000123.4, "lo_hz": 1576000017, "format": "ci16")"},
        FrontEndCase{"rf32_odd", R"("sample_rate_hz": 5714285.7, "lo_hz": 1574015000, "format": "rf32")"}));

// At a low rate its Doppler is too fast for any hold. The wide channels read long codes from windows.
TEST(OrbitAccuracy, CodeWithin5CmAndCarrierWithinHalfAMillimetre) {
  const TempFolder folder;
  const std::filesystem::path file = folder.path() / "orbit.csv";
  std::string poses = "t_s,x_ecef,y_ecef,z_ecef\n";
  for (int t_s = 0; t_s < 20; ++t_s) {
    const double angle_rad = 0.5 + 1.1e-3 * t_s;
    poses +=
        fmt::format("{},{:.6f},0,{:.6f}\n", t_s, 6.9e6 * std::cos(angle_rad), 6.9e6 * std::sin(angle_rad));
  }
  write_file(file, poses);
  for (const char* keys : {R"("sample_rate_hz": 2600000)", R"("sample_rate_hz": 16368000)",
                           R"("signals": ["galileo_e1"], "sample_rate_hz": 46000000)",
                           R"("signals": ["gps_l2c"], "sample_rate_hz": 25000000)"}) {
    const auto orbit = [&](const std::vector<std::string>& settings) {
      return parse_scenario(fmt::format(R"({{"version": 1, "duration_s": 2, "trajectory": {{"file": "{}"}},
        "channels": [{{"noise": false, "format": "ci16", {}}}]}})",
                                        file.string(), keys),
                            settings);
    };
    const Scenario whole_sky = orbit({});
    const Stage& stage = whole_sky.stage;
    const Signal& signal = *whole_sky.channels[0].signals[0];
    const BodyState body = stage.trajectory->state_at(kNsPerSecond);
    std::map<double, SatelliteId> by_doppler;
    for (const SatelliteId satellite : stage.sky->satellites()) {
      const GpsTime time = stage.start + kNsPerSecond;
      if (signal.is_usually_sent_by(satellite) &&
          receive(*stage.sky, signal, satellite, time, body.position_ecef_m).visible)
        by_doppler[std::abs(doppler_hz(*stage.sky, signal, satellite, time,
                                       {body.position_ecef_m, body.velocity_ecef_mps}))] = satellite;
    }
    const auto [fastest_hz, satellite] = *by_doppler.rbegin();
    ASSERT_GT(fastest_hz, 20'000);
    const Scenario scenario = orbit({only(satellite)});
    const RangeErrors errors =
        correlate(scenario.stage, scenario.channels[0], satellite, 1, simulate(scenario, 1, 1.04)[0]);
    fmt::print("{} at {:.0f} Hz: code {:.1f} mm, carrier {:.4f} mm\n", keys, fastest_hz, 1e3 * errors.code_m,
               1e3 * errors.carrier_m);
    EXPECT_LT(std::abs(errors.code_m), 0.05) << keys;
    EXPECT_LT(std::abs(errors.carrier_m), 0.0005) << keys;
  }
}

// Live motion is planned a segment at a time, and so is the measure for spans.
TEST(Spans, KeepTheCarrierOfSingleSegmentsUnderASmoothOrANoisyClock) {
  for (const char* clock : {"{}", R"({"model": "tcxo"})"}) {
    const Scenario scenario =
        array_scenario(R"("sample_rate_hz": 30000000)", {fmt::format("/clock={}", clock)}, "a");
    WaveformBank bank;
    std::array<kernels::Plan, 2> plans;
    ChannelPlanner(scenario.stage, scenario.channels[0], bank).plan(1203, 40, plans[0]);
    ChannelPlanner(scenario.stage, scenario.channels[0], bank, ChannelPlanner::Motion::kUpToTheSegment)
        .plan(1203, 40, plans[1]);
    ASSERT_EQ(plans[0].emitters().size(), plans[1].emitters().size());
    double worst_m = 0;
    for (size_t i = 0; i < plans[0].emitters().size(); ++i) {
      const auto apart =
          static_cast<int32_t>(plans[0].emitters()[i].carrier.phase - plans[1].emitters()[i].carrier.phase);
      worst_m = std::max(worst_m, std::abs(apart) * 0x1p-32 * kSpeedOfLightMps / kGpsL1Hz);
    }
    EXPECT_LT(worst_m, 2e-5) << clock;
  }
}

TEST(Correlator, SeesAnAntennaThatIsNotWhereItLooks) {
  const SatelliteId satellite = satellites_in_view(3).back();
  Scenario scenario = array_scenario(R"("noise": false, "format": "cf32")", {only(satellite)}, "a");
  const Samples samples = simulate(scenario, 3, 3.1)[0];
  const Stage& stage = scenario.stage;
  const BodyState body = stage.trajectory->state_at(3'050'000'000);
  const Reception reception =
      receive(*stage.sky, signal_table()[0], satellite, stage.start, body.position_ecef_m);
  const Eigen::Vector3d sight_body =
      body.ecef_R_body.transpose() * (reception.satellite_ecef_m - body.position_ecef_m).normalized();

  const double wavelength_m = kSpeedOfLightMps / 1575.42e6;
  scenario.channels[0].antenna.mount.position_body_m += (5 * wavelength_m + 0.02) * sight_body;
  const RangeErrors errors = correlate(stage, scenario.channels[0], satellite, 3, samples);
  EXPECT_NEAR(errors.code_m, 5 * wavelength_m + 0.02, 0.05);
  EXPECT_NEAR(errors.carrier_m, 0.02, 0.0005);
}

// From the noisy samples alone: their projection on the clean signal's shape, over what is left.
double measured_cn0_dbhz(const Samples& noisy, const Samples& shape, double noise_bandwidth_hz) {
  double projection = 0;
  double shape_energy = 0;
  double energy = 0;
  for (size_t n = 0; n < noisy.size(); ++n) {
    projection += (noisy[n] * std::conj(shape[n])).real();
    shape_energy += std::norm(shape[n]);
    energy += std::norm(noisy[n]);
  }
  const double signal_energy = projection * projection / shape_energy;
  return 10 * std::log10(signal_energy / (energy - signal_energy) * noise_bandwidth_hz);
}

TEST(Power, MeasuredCn0IsWithinAFifthOfADecibel) {
  const SatelliteId satellite = satellites_in_view(0)[3];
  const std::tuple<const char*, double, double, double> cases[] = {
      {"ci8", 2.6e6, 45, 1},      {"ci16", 4.092e6, 50, 0.5}, {"cf32", 2.046e6, 38, 3},
      {"ri8", 16.368e6, 48, 0.4}, {"ri16", 5.7e6, 45, 1},     {"rf32", 8.184e6, 60, 0.1}};
  for (const auto& [format, rate_hz, cn0_dbhz, duration_s] : cases) {
    const std::vector<std::string> settings = {only(satellite), fmt::format("/sky/cn0_dbhz={}", cn0_dbhz)};
    const auto samples = [&](std::string_view type, bool noise) {
      const std::string keys = fmt::format(R"("sample_rate_hz": {}, "format": "{}{}", "noise": {})", rate_hz,
                                           format[0], type, noise);
      return std::move(simulate(array_scenario(keys, settings, "a"), 0, duration_s)[0]);
    };
    // Real samples hold half the bandwidth.
    const double measured = measured_cn0_dbhz(samples(format + 1, true), samples("f32", false),
                                              rate_hz / (format[0] == 'r' ? 2 : 1));
    EXPECT_NEAR(measured, cn0_dbhz, 0.2) << format;
    fmt::print("{} at {} dB-Hz: {:+.3f} dB\n", format, cn0_dbhz, measured - cn0_dbhz);
  }
}

TEST(Power, GainUsesTheRangeWithoutClipping) {
  for (const char* noise : {"true", "false"}) {
    for (const double cn0_dbhz : {30, 50, 80}) {
      const Scenario scenario = array_scenario(fmt::format(R"("format": "ci8", "noise": {})", noise),
                                               {fmt::format("/sky/cn0_dbhz={}", cn0_dbhz)}, "a");
      double peak = 0;
      const std::vector<Samples> channels = simulate(scenario, 0, 0.1);
      for (const std::complex<double> sample : channels[0])
        peak = std::max({peak, std::abs(sample.real()), std::abs(sample.imag())});
      EXPECT_GT(peak, 50) << noise << " " << cn0_dbhz;
      EXPECT_LT(peak, 127) << noise << " " << cn0_dbhz;
    }
  }
}

}  // namespace
}  // namespace navforge::testing
