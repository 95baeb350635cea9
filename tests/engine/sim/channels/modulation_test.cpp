#include <fmt/core.h>
#include <gtest/gtest.h>

#include <numbers>

#include "ideal_correlator.hpp"
#include "navforge/engine/gnss/signals/range_model.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"
#include "navforge/tests/support/files.hpp"

// Wide-band samples against the ICDs' formulas, with square chips and subcarriers.
namespace navforge::testing::modulation {
namespace {

using namespace gnss;
using namespace sim;
using Complex = std::complex<double>;
constexpr Complex kJ = {0, 1};

// A component's chip with its symbols, as +1 or -1.
class Chips {
 public:
  Chips(const Stage& stage, std::string_view signal, size_t index, SatelliteId satellite)
      : stage_(&stage),
        component_(&std::ranges::find(signal_table(), signal, &Signal::name)->components[index]),
        satellite_(satellite),
        code_(component_->code(satellite.prn)),
        secondary_(component_->secondary_code != nullptr ? component_->secondary_code(satellite.prn)
                                                         : Bits{0}) {}

  /// `chip` counts from the whole second before the run's start. A silent chip gives 0.
  double at(int64_t chip) {
    const uint8_t value = code_[chip % std::ssize(code_)];
    const GpsTime time = stage_->start - stage_->start.ns % kNsPerSecond +
                         chip / std::ssize(code_) * component_->code_period_ns;
    if (component_->message != nullptr && !frame_.contains(time))
      frame_ = component_->message(*stage_->sky, satellite_, time);
    const int64_t period =
        (time.ns - facts_of(satellite_.system).time_lag_s * kNsPerSecond) / component_->code_period_ns;
    const int symbol = secondary_[period % std::ssize(secondary_)] ^
                       (component_->message != nullptr ? frame_.symbol_at(time) : 0);
    return value == kSilentChip ? 0 : 1 - 2 * (value ^ symbol);
  }

 private:
  const Stage* stage_;
  const Component* component_;
  SatelliteId satellite_;
  Bits code_;
  Bits secondary_;
  Frame frame_;
};

Scenario scenario_of(std::string_view signal, std::string_view satellite, double rate_hz,
                     std::string_view sky = "") {
  return parse_scenario(fmt::format(
      R"({{"version": 1, "duration_s": 1, "origin": {{"lat_deg": 30, "lon_deg": 125}}, {}"satellites": ["{}"]}},
          "channels": [{{"signals": ["{}"], "sample_rate_hz": {}, "noise": false, "format": "cf32"}}]}})",
      sky.empty() ? R"("start_gps_time": "2022-01-01T02:00:00.0000001", "sky": {)" : sky, satellite, signal,
      rate_hz));
}

// The samples' correlation with each part that `parts_at(seconds on the satellite's clock)` gives, as a share
// of both powers.
template <class Parts>
std::vector<Complex> correlations(const Scenario& scenario, double span_s, const Parts& parts_at) {
  constexpr double kFromS = 0.5;
  const Stage& stage = scenario.stage;
  const Channel& channel = scenario.channels[0];
  const Signal& signal = *channel.signals[0];
  const Samples samples = simulate(scenario, kFromS, kFromS + span_s)[0];
  const Eigen::Vector3d antenna_m =
      stage.trajectory->state_at(0).point_position_ecef_m(channel.antenna.mount.position_body_m);
  const auto seen = [&](double t_s) {
    return receive(*stage.sky, signal, stage.sky->satellites()[0], stage.start + ns_from_seconds(t_s),
                   antenna_m);
  };
  const Reception first = seen(kFromS);
  const Reception last = seen(kFromS + span_s);
  std::vector<Complex> sums;
  std::vector<double> energies;
  double energy = 0;
  for (size_t n = 0; n < samples.size(); ++n) {
    const double since_s = static_cast<double>(n) / channel.sample_rate_hz;
    const double code_m =
        std::lerp(first.pseudorange_m(antenna_m), last.pseudorange_m(antenna_m), since_s / span_s);
    const double carrier_m =
        std::lerp(first.carrier_range_m(antenna_m), last.carrier_range_m(antenna_m), since_s / span_s);
    const Complex baseband =
        samples[n] * std::polar(1.0, 2 * std::numbers::pi * carrier_m * signal.centre_hz / kSpeedOfLightMps);
    const auto parts = parts_at(seconds_from_ns(stage.start.ns % kNsPerSecond) + kFromS + since_s -
                                code_m / kSpeedOfLightMps);
    sums.resize(parts.size());
    energies.resize(parts.size());
    for (size_t i = 0; i < parts.size(); ++i) {
      sums[i] += baseband * std::conj(Complex(parts[i]));
      energies[i] += std::norm(parts[i]);
    }
    energy += std::norm(baseband);
  }
  for (size_t i = 0; i < sums.size(); ++i) sums[i] /= std::sqrt(energy * energies[i]);
  return sums;
}

double square_wave(double cycles) { return cycles - std::floor(cycles) < 0.5 ? 1 : -1; }

// The filter takes a few percent off the square edges, and most off the fastest.
void expect_share(Complex found, double power_share, Complex phase) {
  EXPECT_NEAR(std::abs(found) / std::sqrt(power_share), 0.98, 0.04) << power_share;
  EXPECT_NEAR(std::arg(found / phase), 0, 0.03) << power_share;
}

// OS SIS ICD, equation 3 and table 5. The pilots define the carrier's phase, so the whole is turned by -j.
TEST(Modulation, AltBocHasItsSingleAndItsProductTerms) {
  const Scenario scenario = scenario_of("galileo_e5", "E05", 450e6);
  const SatelliteId satellite = {System::kGalileo, 5};
  std::array codes = {
      Chips(scenario.stage, "galileo_e5a", 0, satellite), Chips(scenario.stage, "galileo_e5a", 1, satellite),
      Chips(scenario.stage, "galileo_e5b", 0, satellite), Chips(scenario.stage, "galileo_e5b", 1, satellite)};
  const double root = std::numbers::sqrt2;
  const std::array<double, 8> single = {root + 1, 1, -1, -root - 1, -root - 1, -1, 1, root + 1};
  const std::array<double, 8> product = {1 - root, 1, -1, root - 1, root - 1, -1, 1, 1 - root};
  const auto found = correlations(scenario, 0.006, [&](double t_s) {
    const auto step = static_cast<int64_t>(t_s * 8 * 15.345e6);
    const double ai = codes[0].at(step / 12), aq = codes[1].at(step / 12), bi = codes[2].at(step / 12),
                 bq = codes[3].at(step / 12);
    const auto upper = [&](const std::array<double, 8>& levels) {
      return Complex(levels[step % 8], levels[(step + 6) % 8]);
    };
    const Complex singles = (ai + kJ * aq) * std::conj(upper(single)) + (bi + kJ * bq) * upper(single);
    const Complex products = (aq * bi * bq + kJ * ai * bi * bq) * std::conj(upper(product)) +
                             (bq * ai * aq + kJ * bi * ai * aq) * upper(product);
    return std::array{singles + products, products};
  });
  expect_share(found[0], 1, -kJ);
  // The band holds 12.2% of the whole power in them, and their own is 14.6%.
  expect_share(found[1], 0.122 * 0.122 / 0.146 / 0.95, -kJ);
}

// IS-GPS-800, 3.3.
TEST(Modulation, L1cIsTmboc) {
  const Scenario scenario = scenario_of("gps_l1c", "G05", 200e6);
  const auto chips = [&](size_t index) { return Chips(scenario.stage, "gps_l1c", index, {System::kGps, 5}); };
  std::array codes = {chips(0), chips(1), chips(2)};
  const auto found = correlations(scenario, 0.004, [&](double t_s) {
    const auto chip = static_cast<int64_t>(t_s * 1.023e6);
    const bool is_fast = chip % 33 == 0 || chip % 33 == 4 || chip % 33 == 6 || chip % 33 == 29;
    const double pilot = codes[1].at(chip) + codes[2].at(chip);
    const double slow = square_wave(t_s * 1.023e6);
    return std::array{codes[0].at(chip) * slow, is_fast ? 0 : pilot * slow,
                      is_fast ? pilot * square_wave(t_s * 6.138e6) : 0};
  });
  expect_share(found[0], 0.25, kJ);
  expect_share(found[1], 0.75 * 29 / 33, kJ);
  expect_share(found[2], 0.75 * 4 / 33, kJ);
}

// BDS-SIS-ICD-B1C, equation 4-11, turned by -j.
TEST(Modulation, B1cIsQmboc) {
  const Scenario scenario = scenario_of("beidou_b1c", "C38", 200e6);
  Chips data(scenario.stage, "beidou_b1c", 0, {System::kBeidou, 38});
  Chips pilot(scenario.stage, "beidou_b1c", 1, {System::kBeidou, 38});
  const auto found = correlations(scenario, 0.004, [&](double t_s) {
    const auto chip = static_cast<int64_t>(t_s * 1.023e6);
    const double slow = square_wave(t_s * 1.023e6);
    return std::array{data.at(chip) * slow, pilot.at(chip) * slow,
                      pilot.at(chip) * square_wave(t_s * 6.138e6)};
  });
  expect_share(found[0], 0.25, -kJ);
  expect_share(found[1], 29.0 / 44, 1);
  expect_share(found[2], 1.0 / 11, -kJ);
}

// The file gives C38 an ISC_B2ad of -2.68 ns, so its data comes that much before its pilot.
TEST(Modulation, TheDataLagsThePilotByItsInterSignalCorrection) {
  const std::filesystem::path file = data_path("nav/rinex4/BRD400DLR_S_20230710000_01D_MN.rnx.gz");
  SKIP_WITHOUT_FILE(file);
  const Scenario scenario = scenario_of(
      "beidou_b2a", "C38", 100e6,
      fmt::format(R"("start_gps_time": "2023-03-12T12:00:00", "sky": {{"ephemeris": "{}", )", file.string()));
  for (const auto& [index, lag_s] : {std::pair{0, -2.68e-9}, {1, 0.0}}) {
    constexpr double kChipS = 1 / 10.23e6;
    Chips chips(scenario.stage, "beidou_b2a", index, {System::kBeidou, 38});
    const auto found = correlations(scenario, 0.005, [&](double t_s) {
      return std::array{chips.at(std::llround(t_s / kChipS)), chips.at(std::llround(t_s / kChipS) - 1)};
    });
    const double early = std::abs(found[0]), late = std::abs(found[1]);
    EXPECT_NEAR((late - early) / (late + early) * kChipS / 2, lag_s, 0.5e-9);
  }
}

}  // namespace
}  // namespace navforge::testing::modulation
