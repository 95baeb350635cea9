#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>
#include <regex>

#include "ideal_correlator.hpp"
#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/gnss/signals/range_model.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"
#include "navforge/tests/support/files.hpp"

namespace navforge::testing {
namespace {

using namespace gnss;
using namespace runtime;
using namespace sim;

// East Asia sees QZSS and BeiDou's geostationary satellites.
Scenario band_scenario(const std::string& channels, const std::vector<std::string>& settings = {}) {
  return parse_scenario(R"({"version": 1, "origin": {"lat_deg": 30, "lon_deg": 125, "height_m": 20},
    "trajectory": {"speed_mps": 10, "segments": [{"duration_s": 9, "turn_deg": 120, "to_speed_mps": 14}]},
    "antennas": [{"position_m": [3, 1, 1.2]}], "channels": [)" +
                            channels + "]}",
                        settings);
}

std::string clean_channel(const Signal& signal, const std::string& more = "") {
  return fmt::format(R"({{"signals": ["{}"], "noise": false, "format": "cf32"{}}})", signal.name, more);
}

std::vector<SatelliteId> senders_in_view(const Signal& signal) {
  const Stage stage = band_scenario(clean_channel(signal)).stage;
  std::vector<SatelliteId> found;
  for (const SatelliteId satellite : stage.sky->satellites()) {
    if (signal.is_usually_sent_by(satellite) &&
        receive(*stage.sky, signal, satellite, stage.start, stage.trajectory->state_at(0).position_ecef_m)
                .elevation_deg > 10)
      found.push_back(satellite);
  }
  return found;
}

class EverySignal : public ::testing::TestWithParam<size_t> {};

// The first and the last satellite in view; for BeiDou, one of them sends D2. The slices span the start of a
// frame.
TEST_P(EverySignal, HoldsAllItsComponentsAtTheModelsRange) {
  const Signal& signal = signal_table()[GetParam()];
  const std::vector<SatelliteId> in_view = senders_in_view(signal);
  ASSERT_FALSE(in_view.empty());
  for (const SatelliteId satellite : {in_view.front(), in_view.back()}) {
    // The second is wide enough for E1 to take the path of long codes.
    const bool wide = satellite == in_view.back() && signal.edge_rate_hz < 3e6;
    const Scenario scenario =
        band_scenario(clean_channel(signal, wide ? R"(, "sample_rate_hz": 20460000)" : ""),
                      {fmt::format(R"(/sky/satellites=["{}"])", to_string(satellite))});
    const double span_s = wide || signal.edge_rate_hz > 3e6 ? 0.04 : 0.1;
    const RangeErrors errors = correlate(scenario.stage, scenario.channels[0], satellite, 6.05,
                                         simulate(scenario, 6.05, 6.05 + span_s)[0]);
    fmt::print("{} {}: code {:.1f} mm, carrier {:.4f} mm, likeness {:.3f}\n", signal.name,
               to_string(satellite), 1e3 * errors.code_m, 1e3 * errors.carrier_m, errors.likeness);
    EXPECT_LT(std::abs(errors.code_m), 0.05);
    EXPECT_LT(std::abs(errors.carrier_m), 0.0005);
    // Sharp chips against the smooth replica give 0.85 or more. One of two components alone gives 0.71 at
    // best.
    EXPECT_GT(errors.likeness, 0.8);
  }
}

// With the same seed, noisy samples less clean ones are the noise.
TEST_P(EverySignal, HasTheCn0ThatWasAsked) {
  const Signal& signal = signal_table()[GetParam()];
  const Scenario scenario = band_scenario(
      clean_channel(signal) + fmt::format(R"(, {{"signals": ["{}"], "format": "cf32"}})", signal.name),
      {fmt::format(R"(/sky={{"cn0_dbhz": 44, "satellites": ["{}"]}})",
                   to_string(senders_in_view(signal)[0]))});
  const std::vector<Samples> channels = simulate(scenario, 1, 1.02);
  double carrier = 0;
  double noise = 0;
  for (size_t n = 0; n < channels[0].size(); ++n) {
    carrier += std::norm(channels[0][n]);
    noise += std::norm(channels[1][n] - channels[0][n]);
  }
  EXPECT_NEAR(10 * std::log10(carrier / noise * scenario.channels[0].sample_rate_hz), 44, 0.2);
}

INSTANTIATE_TEST_SUITE_P(Bands, EverySignal, ::testing::Range<size_t>(0, signal_table().size()),
                         [](const auto& row) { return std::string(signal_table()[row.param].name); });

TEST(Bands, EveryBackendAndSliceGivesTheSameBytes) {
  const Scenario scenario = band_scenario(
      R"({"signals": ["gps_l1ca", "qzss_l1ca", "galileo_e1", "beidou_b1i", "glonass_g1"], "sample_rate_hz": 50e6,
          "lo_hz": 1582.5e6},
         {"signals": ["gps_l2c", "glonass_g2"], "sample_rate_hz": 50e6, "lo_hz": 1225.3e6, "format": "ri2"},
         {"signals": ["gps_l5", "galileo_e5a", "galileo_e5b", "beidou_b2i"], "sample_rate_hz": 50e6,
          "lo_hz": 1191.795e6, "format": "ci16"},
         {"signals": ["beidou_b3i"], "sample_rate_hz": 50e6, "format": "cf32"})",
      {"/sky/elevation_mask_deg=45", R"(/clock={"model": "tcxo", "drift_ppm": 2})",
       R"(/surroundings={"ground": {}, "interference": [
          {"kind": "tone", "js_db": 30}, {"kind": "chirp", "js_db": 30, "sweep_hz": -90e6},
          {"kind": "pulsed", "js_db": 40, "frequency_hz": 1176e6, "period_s": 1e-4, "position_m": [50, 0, 9]},
          {"kind": "noise", "js_db": 30, "frequency_hz": 1268e6}]})"});
  constexpr int64_t kFromNs = 2'000'000'000;
  const auto whole = collect_streams(scenario, {.from_ns = kFromNs, .to_ns = kFromNs + 3'000'000});
  for (const kernels::Backend backend : kernels::available_backends()) {
    const auto part = collect_streams(
        scenario,
        {.backend = backend, .threads = 2, .from_ns = kFromNs + 2'000'000, .to_ns = kFromNs + 2'400'000});
    for (size_t i = 0; i < scenario.channels.size(); ++i) {
      const kernels::SampleFormat format = scenario.channels[i].format;
      EXPECT_TRUE(std::ranges::equal(
          part[i], std::span(whole[i]).subspan(format.bytes(100'000), format.bytes(20'000))))
          << backend.name() << ", channel " << i;
    }
  }
}

TEST(Bands, TheDefaultRateIsTheLowestThatHoldsTheMainLobes) {
  const auto band_of = [](const std::string& keys) {
    const Channel channel = band_scenario("{" + keys + "}").channels[0];
    return std::pair(channel.sample_rate_hz, channel.lo_hz);
  };
  // With their filters' transitions, B1I starts at 1558.5405 MHz and G1 ends at 1606.01375.
  EXPECT_EQ(band_of(R"("signals": ["gps_l1ca", "beidou_b1i", "glonass_g1"])"),
            std::pair(48e6, 1'582'277'125.0));
  EXPECT_EQ(band_of(R"("signals": ["gps_l1ca", "beidou_b1i", "glonass_g1"], "lo_hz": 1575.42e6)"),
            std::pair(62e6, 1575.42e6));
  EXPECT_EQ(band_of(R"("signals": ["gps_l1ca", "beidou_b1i"], "sample_rate_hz": 40e6)"),
            std::pair(40e6, 1575.42e6));
  EXPECT_EQ(band_of(R"("signals": ["gps_l5", "galileo_e5"])"), std::pair(57e6, 1191.795e6));
}

TEST(Bands, AnUnknownSignalGetsNoSuggestionFromAnotherBand) {
  const auto error_of = [](const char* name) {
    return input_error_of([&] { band_scenario(fmt::format(R"({{"signals": ["{}"]}})", name)); });
  };
  EXPECT_THAT(error_of("gps_l1_ca"), ::testing::HasSubstr(R"(did you mean "gps_l1ca")"));
  for (const char* name : {"glonass_g3", "navic_s", "qzss_l6", "navic_l1"})
    EXPECT_THAT(error_of(name), ::testing::Not(::testing::HasSubstr("did you mean")));
  EXPECT_THAT(error_of(R"(galileo_e5", "galileo_e5b)"),
              ::testing::HasSubstr("galileo_e5b beside galileo_e5"));
}

TEST(Bands, TheOscillatorAndRateThatAnErrorSuggestsDoFit) {
  std::mt19937 random(3);
  int suggestions = 0;
  for (int round = 0; round < 60; ++round) {
    const size_t first = random() % signal_table().size();
    const size_t second = (first + 1 + random() % 5) % signal_table().size();
    const std::string channel = fmt::format(
        R"({{"signals": ["{}", "{}"], "sample_rate_hz": {}e6, "format": "{}i8"}})",
        signal_table()[first].name, signal_table()[second].name, 2 + random() % 70, "cr"[random() % 2]);
    try {
      band_scenario(channel);
    } catch (const InputError& error) {
      const std::string message = error.what();
      if (message.ends_with("give each band its own channel") || message.ends_with("which holds it"))
        continue;
      std::smatch found;
      ASSERT_TRUE(
          std::regex_search(message, found, std::regex(R"((?:": (\d+) with "lo_hz":)? ([\d.]+) would)")))
          << message;
      std::vector<std::string> settings = {"/channels/0/lo_hz=" + found.str(2)};
      if (found[1].matched) settings.push_back("/channels/0/sample_rate_hz=" + found.str(1));
      EXPECT_NO_THROW(band_scenario(channel, settings)) << message;
      ++suggestions;
    }
  }
  EXPECT_GT(suggestions, 20);
}

}  // namespace
}  // namespace navforge::testing
