#include "heard.hpp"

namespace navforge::testing {
namespace {

using receiver::Alert;

TEST(Alerts, EachKindOfJammerIsFlaggedWhileItLasts) {
  for (const char* jammer :
       {R"("kind": "tone", "js_db": 30)", R"("kind": "noise", "js_db": 30, "bandwidth_hz": 2000000)",
        R"("kind": "chirp", "js_db": 40, "sweep_hz": 10000000, "period_s": 0.00001)"}) {
    const Heard heard(
        kBeijing +
        fmt::format(R"("duration_s": 5, "channels": [{{"sample_rate_hz": 4000000, "format": "ci16"}}],
        "surroundings": {{"interference": [{{{}, "from_s": 1, "to_s": 3}}]}})",
                    jammer));
    ASSERT_EQ(heard.alerts.size(), 2U) << jammer;
    EXPECT_EQ(heard.alerts[0].kind, Alert::Kind::kJamming);
    EXPECT_NEAR(seconds_from_ns(heard.alerts[0].t_ns), 1.15, 0.15) << jammer;
    EXPECT_NEAR(seconds_from_ns(heard.alerts[1].t_ns), 4.1, 0.2) << jammer;
    EXPECT_EQ(heard.alerts[1].evidence, "");
  }
}

TEST(Alerts, AToneIsFlaggedFromTheStartAndBehindAnAgc) {
  const Heard heard(kBeijing + R"("duration_s": 1, "channels": [{"sample_rate_hz": 4000000, "agc": true}],
      "surroundings": {"interference": [{"kind": "tone", "js_db": 30, "frequency_hz": 1575720000}]})");
  ASSERT_EQ(heard.alerts.size(), 1U);
  EXPECT_EQ(heard.alerts[0].evidence, "kurtosis");
}

TEST(Alerts, NoFormatOfCleanSamplesIsFlagged) {
  for (const char* format : {"ci8", "cf32", "ri8", "ci4", "ri2", "ci1"}) {
    const Heard heard(kBeijing + fmt::format(R"("duration_s": 2, "channels": [{{"format": "{}"}}])", format));
    EXPECT_THAT(heard.alerts, ::testing::IsEmpty()) << format;
  }
}

void expect_spoofing(const std::string& spoofer, const char* evidence, double by_s) {
  const Heard heard(kWindingDrive +
                    R"("channels": [{"sample_rate_hz": 2600000}], "surroundings": {"spoofers": [)" + spoofer +
                    "]}");
  const auto alert = std::ranges::find(heard.alerts, Alert::Kind::kSpoofing, &Alert::kind);
  ASSERT_NE(alert, heard.alerts.end()) << spoofer;
  fmt::print("{} at {:.1f} s\n", alert->evidence, seconds_from_ns(alert->t_ns));
  EXPECT_EQ(alert->evidence, evidence);
  EXPECT_GT(seconds_from_ns(alert->t_ns), 30);
  EXPECT_LT(seconds_from_ns(alert->t_ns), by_s);
  EXPECT_FALSE(heard.fixes.back().protection);
  EXPECT_GT(heard.fixes.back().position_covariance_enu_m2(0, 0), 100 * 100);
}

TEST(Alerts, ASpooferThatDragsIsFlagged) {
  expect_spoofing(
      R"({"from_s": 30, "advantage_db": 2, "rise_s": 2, "drag_from_s": 34, "drag_enu_mps": [-4, 4, 0]})",
      "distortion", 44);
}

TEST(Alerts, ASpooferThatDrownsTheSkyIsFlagged) {
  expect_spoofing(R"({"from_s": 30, "advantage_db": 15})", "power", 33);
}

TEST(Alerts, ABriefEchoOnEverySatelliteDoesNotLeaveTheFlagUp) {
  const Heard heard(kWindingDrive + R"("channels": [{"sample_rate_hz": 2600000}],
      "surroundings": {"echoes": [{"delay_m": 100, "loss_db": 10, "doppler_hz": 3, "from_s": 30, "to_s": 34}]})");
  EXPECT_TRUE(heard.fixes.back().protection);
}

// The first band's outage must not step the clock by the second's delay, and the second's jammer says nothing
// of the first band's rise.
TEST(Alerts, TroubleInOneBandIsNoSpoofer) {
  const Heard heard(kBeijing +
                    R"("duration_s": 56, "sky": {"events": [{"system": "gps", "to_s": 48, "power_db": -6},
          {"system": "gps", "from_s": 42, "to_s": 45, "outage": true}]},
      "surroundings": {"interference": [{"kind": "noise", "js_db": 30, "frequency_hz": 1561098000, "bandwidth_hz": 3000000, "from_s": 49}]},
      "channels": [{"sample_rate_hz": 2600000}, {"signals": ["beidou_b1i"], "sample_rate_hz": 4000000, "delay_ns": 900}])");
  EXPECT_EQ(heard.position_errors_m(42, 45).count, 30);
  EXPECT_EQ(std::ranges::count(heard.alerts, Alert::Kind::kJamming, &Alert::kind), 1);
  EXPECT_EQ(std::ranges::count(heard.alerts, Alert::Kind::kSpoofing, &Alert::kind), 0);
  for (const receiver::Fix& fix : heard.fixes) ASSERT_LT(std::abs(fix.clock_m), 30);
}

}  // namespace
}  // namespace navforge::testing
