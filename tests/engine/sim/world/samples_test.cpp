#include <complex>

#include "street.hpp"

namespace navforge::testing {
namespace {

using namespace runtime;
using namespace sim;

using Phasor = std::complex<double>;
constexpr double kTurnRad = 2 * std::numbers::pi;

std::vector<std::complex<float>> samples_of(const Scenario& scenario, int64_t to_ns) {
  const std::vector<std::byte> bytes = collect_streams(scenario, {.to_ns = to_ns})[0];
  const auto* first = reinterpret_cast<const std::complex<float>*>(bytes.data());
  const size_t count = bytes.size() / sizeof(*first);
  return {first, first + count};
}

// Correlates the first whole code period with square chips, at a delay behind the direct path.
class SquareCorrelator {
 public:
  explicit SquareCorrelator(const Scenario& scenario) {
    const SignalTruth truth = truth_at(scenario, 0);
    const double rate_hz = scenario.channels[0].sample_rate_hz;
    code_ = truth.signal->components[0].code(truth.satellite.prn);
    chip_samples_ = rate_hz / 1.023e6 / (1 + truth.doppler_hz / 1575.42e6);
    first_chip_ = std::fmod(truth.pseudorange_m / kCaChipM, 1023) * chip_samples_;
    sums_.emplace_back();
    for (const std::complex<float> sample : samples_of(scenario, 2'100'000)) {
      const double t_s = static_cast<double>(sums_.size() - 1) / rate_hz;
      const double cycles = std::fmod(truth.carrier_cycles, 1) - truth.doppler_hz * t_s;
      sums_.push_back(sums_.back() + Phasor(sample) * std::polar(1.0, kTurnRad * cycles));
    }
  }

  Phasor at(double delay_chips) const {
    const auto integral = [&](double chips) {
      const double place = first_chip_ + (chips + delay_chips) * chip_samples_ + 0.5;
      const auto n = static_cast<size_t>(place);
      return sums_.at(n) + (place - std::floor(place)) * (sums_.at(n + 1) - sums_[n]);
    };
    Phasor sum;
    for (int chip = 0; chip < 1023; ++chip)
      sum += (integral(chip + 1) - integral(chip)) * (1 - 2.0 * code_[chip]);
    return sum;
  }

  // Where early and late are equally strong.
  double balance_chips(double spacing_chips) const {
    double early = -0.5;
    double late = 0.5;
    while (late - early > 1e-6) {
      const double middle = (early + late) / 2;
      (std::abs(at(middle + spacing_chips / 2)) > std::abs(at(middle - spacing_chips / 2)) ? early : late) =
          middle;
    }
    return early;
  }

 private:
  std::vector<uint8_t> code_;
  std::vector<Phasor> sums_;
  double chip_samples_;
  double first_chip_;
};

TEST(Envelope, OneEchoInTheSamplesGivesTheTextbookCodeError) {
  double worst_m = 0;
  double worst_apart_m = 0;
  fmt::print("delay, chips | error in metres (textbook) at spacings of 1 and 0.1 chips\n");
  for (const double ratio : {0.5, -0.5}) {
    for (const double delay_chips : {0.01, 0.05, 0.15, 0.4, 0.6, 0.85, 1.02, 1.2, 1.4, 1.6}) {
      const std::string echo = half_amplitude_echo(delay_chips, ratio > 0 ? 0 : 180);
      const SquareCorrelator correlator(lone_satellite(echo, {"/channels/0/sample_rate_hz=200e6"}));
      fmt::print("{:5.2f}", delay_chips);
      for (const double spacing_chips : {1.0, 0.1}) {
        const double measured_m = correlator.balance_chips(spacing_chips) * kCaChipM;
        const double textbook_m = textbook_envelope_chips(delay_chips, ratio, spacing_chips) * kCaChipM;
        EXPECT_NEAR(measured_m, textbook_m, 0.001 * kCaChipM) << delay_chips << " chips, ratio " << ratio;
        fmt::print(" | {:7.2f} ({:7.2f})", measured_m, textbook_m);
        worst_m = std::max(worst_m, std::abs(measured_m - textbook_m));

        const Scenario scenario = lone_satellite(
            echo, {fmt::format("/observables/tracking/correlator_spacing_chips={}", spacing_chips)});
        const double observed_m =
            observed_at(scenario, 0).pseudorange_m - truth_at(scenario, 0).pseudorange_m;
        EXPECT_NEAR(observed_m, textbook_m, 1e-3) << delay_chips << " chips, ratio " << ratio;
        worst_apart_m = std::max(worst_apart_m, std::abs(observed_m - textbook_m));
      }
      fmt::print("\n");
    }
  }
  fmt::print("worst: samples {:.3f} m, observables {:.5f} m\n", worst_m, worst_apart_m);
}

// At 0.7 chips the correlation of BOC(1, 1) rises by 1 a chip, and that of its peak falls by 3 to 6 with
// CBOC. An echo of amplitude a then moves correlators d apart by -a d / (2 slope): the other way than on
// BPSK.
TEST(Envelope, AnEchoOnASubcarriersSidePeakPullsTheObservablesEarly) {
  const Scenario scenario =
      street(half_amplitude_echo(0.7, 0),
             {"/sky/satellites=E07", R"(/observables={"signals": ["galileo_e1"], "noise": false,
    "tracking": {"correlator_spacing_chips": 0.33333}})"});
  const Scenario clean = street(
      R"("seed": 1)", {"/sky/satellites=E07", R"(/observables={"signals": ["galileo_e1"], "noise": false})"});
  const double error_chips =
      (observed_at(scenario, 0).pseudorange_m - observed_at(clean, 0).pseudorange_m) / kCaChipM;
  EXPECT_GT(error_chips, -0.5 / 6 / (2 * 3));
  EXPECT_LT(error_chips, -0.5 / 6 / (2 * 7));
}

// The product with the open sky's samples leaves the reflection's own phase, through 37 segments and two
// knots.
TEST(Reflection, AloneInTheSamplesHasTheDelayAndPhaseOfItsGeometry) {
  constexpr int64_t kLengthNs = 600'000'000;
  constexpr size_t kStretch = 1024;
  const Scenario scenario = leaving_a_wall();
  const std::vector<std::complex<float>> reflected = samples_of(scenario, kLengthNs);
  const std::vector<std::complex<float>> direct = samples_of(leaving_a_wall(false), kLengthNs);
  const double first_deg = truth_at(scenario, 0).elevation_deg;
  const double last_deg = truth_at(scenario, 10).elevation_deg;
  double worst_m = 0;
  for (size_t first = 0; first + kStretch <= direct.size(); first += kStretch) {
    Phasor product;
    for (size_t n = first; n < first + kStretch; ++n) product += reflected[n] * std::conj(direct[n]);
    const double t_s = (static_cast<double>(first) + (kStretch - 1) / 2.0) / 4.092e6;
    const double lag_cycles = wall_detour_m(t_s, std::lerp(first_deg, last_deg, t_s)) / kL1WavelengthM + 0.5;
    const double error_rad = std::arg(product * std::polar(1.0, kTurnRad * lag_cycles));
    worst_m = std::max(worst_m, std::abs(error_rad) / kTurnRad * kL1WavelengthM);
  }
  EXPECT_LT(worst_m, 0.0005);

  Scenario wide = scenario;
  wide.channels[0].sample_rate_hz = 200e6;
  wide.channels[0].bandwidth_hz = 160e6;
  const double code_error_m =
      SquareCorrelator(wide).balance_chips(0.5) * kCaChipM - wall_detour_m(0.001, first_deg);
  EXPECT_NEAR(code_error_m, 0, 0.1);  // one code period scatters by 0.03 m
  fmt::print("carrier within {:.3f} mm, code within {:.0f} mm\n", 1e3 * worst_m,
             1e3 * std::abs(code_error_m));
}

// Against the plain samples. Their own event comes later, and only gives them the same gain.
TEST(Events, ChangeThePowerAndClockInTheSamples) {
  const auto with_event = [&](const std::string& keys, const char* rate_hz) {
    return lone_satellite(satellite_event(keys), {fmt::format("/channels/0/sample_rate_hz={}", rate_hz)});
  };
  const auto plain = samples_of(with_event(R"("power_db": 20, "from_s": 9)", "4e6"), 600'000'000);
  const auto changed =
      samples_of(with_event(R"("power_db": 20, "from_s": 0.25, "to_s": 0.5, "clock_ramp_mps": 0.1)", "4e6"),
                 600'000'000);
  for (const auto& [t_s, amplitude, ahead_m] :
       {std::tuple(0.2, 1, 0.0), std::tuple(0.4, 10, 0.015), std::tuple(0.55, 1, 0.025)}) {
    Phasor product;
    double energy = 0;
    for (size_t n = std::lround(t_s * 4e6) - 2000, end = n + 4000; n < end; ++n) {
      product += changed[n] * std::conj(plain[n]);
      energy += std::norm(plain[n]);
    }
    EXPECT_NEAR(std::abs(product) / energy, amplitude, 0.005 * amplitude);
    EXPECT_NEAR(std::arg(product) / kTurnRad * kL1WavelengthM, ahead_m, 1e-4);
  }

  // The correlator starts from the truth, which has the step too.
  const Scenario stepped = with_event(R"("clock_step_m": 5000)", "200e6");
  EXPECT_NEAR(truth_at(stepped, 0).pseudorange_m, chosen_satellite().pseudorange_m - 5000, 1e-6);
  EXPECT_NEAR(SquareCorrelator(stepped).balance_chips(0.5) * kCaChipM, 0, 0.1);
}

TEST(Tunnel, SilencesTheSamples) {
  const auto samples = samples_of(
      lone_satellite(R"("surroundings": {"tunnels": [{"from_s": 0.25, "to_s": 0.5}]})"), 600'000'000);
  const auto sounds_at = [&](double t_s) {
    return std::abs(samples.at(static_cast<size_t>(t_s * 4.092e6))) > 0;
  };
  EXPECT_TRUE(sounds_at(0.23));
  EXPECT_FALSE(sounds_at(0.27));
  EXPECT_FALSE(sounds_at(0.48));
  EXPECT_TRUE(sounds_at(0.52));
}

TEST(Samples, AreUnchangedByEmptySurroundings) {
  const std::string keys = R"("duration_s": 0.3, "channels": [{}])";
  EXPECT_TRUE(collect_streams(street(keys))[0] == collect_streams(street(keys, {"/surroundings={}"}))[0]);
}

TEST(Samples, OfTheExampleDependOnNoSliceThreadOrBlockSize) {
  const Scenario scenario = load_scenario(source_path("examples/street.json"));
  const auto whole = collect_streams(scenario, {.from_ns = 11'000'000'000, .to_ns = 12'000'000'000})[0];
  const auto part = collect_streams(
      scenario, {.threads = 2, .from_ns = 11'400'000'000, .to_ns = 12'000'000'000, .block_segments = 1})[0];
  EXPECT_TRUE(std::equal(part.rbegin(), part.rend(), whole.rbegin()));
}

}  // namespace
}  // namespace navforge::testing
