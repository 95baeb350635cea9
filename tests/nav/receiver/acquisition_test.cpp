#include "heard.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"

namespace navforge::testing {
namespace {

using namespace gnss;
using namespace sim;

class EverySignal : public ::testing::TestWithParam<size_t> {};

TEST_P(EverySignal, IsAcquiredAtItsDopplerAndCodePhase) {
  const Signal& signal = signal_table()[GetParam()];
  // Two that are in view. BeiDou's older satellites alone send B2I, and its newer ones B1C and B2a.
  const std::map<System, std::array<int, 2>> in_view = {
      {System::kGps, {5, 13}},     {System::kGalileo, {5, 7}}, {System::kBeidou, {7, 11}},
      {System::kGlonass, {6, 23}}, {System::kQzss, {2, 3}},    {System::kSbas, {30, 37}},
      {System::kNavic, {3, 7}}};
  const std::array<int, 2> prns =
      signal.is_usually_sent_by({System::kBeidou, 7}) || signal.system != System::kBeidou
          ? in_view.at(signal.system)
          : std::array{38, 40};
  const std::vector<SatelliteId> wanted = {{signal.system, prns[0]}, {signal.system, prns[1]}};
  const double duration_s = signal.main_component().code_period_ns >= 10'000'000 ? 0.6 : 0.25;
  const Heard heard(
      kBeijing + fmt::format(R"("duration_s": {}, "channels": [{{"signals": ["{}"]}}],
      "sky": {{"cn0_dbhz": 44, "satellites": ["{}", "{}"]}})",
                             duration_s, signal.name, to_string(wanted[0]), to_string(wanted[1])),
      {.satellites = wanted});
  const Stage& stage = heard.scenario.stage;
  ASSERT_EQ(heard.acquisitions.size(), 2U);
  for (const SatelliteId satellite : wanted) {
    const auto found = std::ranges::find_if(heard.acquisitions, [&](const receiver::Acquisition& one) {
      return signal.channel_step_hz != 0 ? one.frequency_channel == stage.sky->frequency_channel(satellite)
                                         : one.satellite == satellite;
    });
    ASSERT_NE(found, heard.acquisitions.end()) << to_string(satellite);
    const int64_t t_ns = found->t_ns;
    const Eigen::Vector3d antenna_m = heard.antenna_ecef_m(t_ns);
    const Component& code = signal.main_component();
    const double sent_s =
        seconds_from_ns(t_ns) -
        heard.reception(signal, satellite, t_ns).pseudorange_m(antenna_m) / kSpeedOfLightMps;
    EXPECT_NEAR(
        std::remainder(found->code_phase_chips - sent_s * code.chip_rate_hz(), code.code_length_chips), 0,
        0.1);
    EXPECT_NEAR(found->doppler_hz,
                doppler_hz(*stage.sky, signal, satellite, stage.start + t_ns, Passage(antenna_m, {0, 0, 0})),
                5);
    EXPECT_NEAR(found->cn0_dbhz, 44, 2);
  }
}

INSTANTIATE_TEST_SUITE_P(Acquisition, EverySignal, ::testing::Range<size_t>(0, signal_table().size()),
                         [](const auto& row) { return std::string(signal_table()[row.param].name); });

TEST(Acquisition, CrossCorrelationOfStrongSatellitesIsNotASatellite) {
  const Heard heard(kBeijing + R"("duration_s": 2, "channels": [{"sample_rate_hz": 2600000}],
      "sky": {"cn0_dbhz": 57, "satellites": ["G18", "G19"]})");
  std::vector<int> prns;
  std::ranges::transform(heard.acquisitions, std::back_inserter(prns),
                         [](const auto& found) { return found.satellite.prn; });
  EXPECT_THAT(prns, ::testing::ElementsAre(18, 19));
}

TEST(Acquisition, NoiseAloneGivesNothing) {
  const Heard heard(kBeijing + R"("duration_s": 10, "channels": [{"sample_rate_hz": 2600000}],
      "sky": {"satellites": ["G18"], "events": [{"satellite": "G18", "outage": true}]})");
  EXPECT_EQ(heard.summary->duration_s, 10);
  EXPECT_EQ(heard.acquisitions.size(), 0U);
  EXPECT_EQ(heard.fixes.size(), 0U);
}

}  // namespace
}  // namespace navforge::testing
