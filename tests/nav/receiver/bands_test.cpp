#include <set>

#include "heard.hpp"

// Several frequencies, and SBAS.
namespace navforge::testing {
namespace {

const std::string kStorm = R"("seed": 3, "start_gps_time": "2024-05-11T05:00:24",
    "origin": {"lat_deg": 31.2, "lon_deg": 121.5, "height_m": 20, "heading_deg": 90},
    "sky": {"errors": "typical", "storm": {}},)";
const std::string kStormDrive = kStorm + R"("trajectory": {"speed_mps": 5, "segments": [
    {"duration_s": 12, "to_speed_mps": 15}, {"duration_s": 14, "turn_deg": 90}, {"duration_s": 44, "turn_deg": -120}]},)";

double rms_from(const Heard& heard, double from_s, const char* name) {
  const Errors errors_m = heard.position_errors_m(from_s);
  fmt::print("{}: {} fixes, {:.2f} m RMS\n", name, errors_m.count, errors_m.rms());
  EXPECT_GE(errors_m.count, 9.9 * (heard.summary->duration_s - from_s)) << name;
  return errors_m.rms();
}

TEST(Bands, ASecondFrequencyRemovesAStorm) {
  const Heard one(kStormDrive + R"("channels": [{"signals": ["beidou_b1i"], "sample_rate_hz": 5000000}])");
  const Heard two(kStormDrive + R"("channels": [{"signals": ["beidou_b1i"], "sample_rate_hz": 5000000},
                                               {"signals": ["beidou_b2i"], "sample_rate_hz": 5000000}])");
  EXPECT_LT(rms_from(two, 40, "B1I and B2I"), rms_from(one, 40, "B1I") / 3);
  EXPECT_GE(two.share_within_three_sigmas(), 0.95);
}

TEST(Bands, DISABLED_FourSystemsOnTwoBandsInAStorm) {
  const Heard heard(kStormDrive + R"("channels": [
      {"signals": ["gps_l1ca", "qzss_l1ca", "galileo_e1", "beidou_b1c"], "sample_rate_hz": 25000000},
      {"signals": ["gps_l5", "qzss_l5", "galileo_e5a", "beidou_b2a"], "sample_rate_hz": 25000000}])",
                    {.threads = 2});
  EXPECT_LT(rms_from(heard, 15, "four systems"), 1.5);
  EXPECT_GE(heard.share_within_three_sigmas(), 0.95);
}

TEST(Bands, SbasCorrectsAStorm) {
  const auto hear = [](const char* signals) {
    return Heard(
        kStorm +
        fmt::format(R"("duration_s": 150, "channels": [{{"signals": [{}], "sample_rate_hz": 2600000}}])",
                    signals));
  };
  const Heard heard = hear(R"("gps_l1ca", "sbas_l1")");
  EXPECT_LT(rms_from(heard, 120, "with SBAS"), rms_from(hear(R"("gps_l1ca")"), 120, "GPS alone") / 3);
  for (const receiver::Measurement& one : heard.epochs.back().measurements)
    EXPECT_EQ(one.transmitter.value().augmented, one.satellite.system == System::kGps)
        << to_string(one.satellite);
}

// L2C is too weak for the first look of a search.
TEST(Bands, ALockHandsOverAtOnceAndAgainAfterAnOutage) {
  const Heard heard(
      kBeijing + R"("duration_s": 16, "sky": {"cn0_dbhz": 45, "satellites": ["G05", "G13"], "events": [
          {"signal": "gps_l2c", "power_db": -12}, {"signal": "gps_l5", "from_s": 8, "to_s": 11, "power_db": -60}]},
      "channels": [{"signals": ["gps_l1ca", "gps_l1c"], "sample_rate_hz": 5000000}, {"signals": ["gps_l2c"]}, {"signals": ["gps_l5"]}])",
      {.satellites = {{System::kGps, 5}, {System::kGps, 13}}});
  std::multiset<std::string_view> at_once;
  for (const receiver::Acquisition& found : heard.acquisitions) {
    if (found.t_ns == 0) at_once.insert(found.signal->name);
  }
  EXPECT_THAT(at_once, ::testing::ElementsAre("gps_l1c", "gps_l1c", "gps_l1ca", "gps_l1ca", "gps_l2c",
                                              "gps_l2c", "gps_l5", "gps_l5"));
  // No message but L1 C/A's or L5's has had the time to tell the time.
  const receiver::Epoch& last = heard.epochs.back();
  ASSERT_EQ(last.measurements.size(), 8U);
  for (const receiver::Measurement& one : last.measurements) {
    const Reception truth = heard.reception(*one.signal, one.satellite, last.t_ns);
    EXPECT_NEAR(one.pseudorange_m, truth.pseudorange_m(heard.antenna_ecef_m(last.t_ns)),
                5 * one.pseudorange_sigma_m + 0.5)
        << one.signal->name;
  }
}

TEST(Bands, ADelayBetweenFrontEndsIsABiasOfTheBand) {
  const Heard heard(kBeijing + R"("duration_s": 45, "sky": {"cn0_dbhz": 45}, "channels": [
      {"signals": ["beidou_b1i"], "sample_rate_hz": 5000000},
      {"signals": ["beidou_b2i"], "sample_rate_hz": 5000000, "delay_ns": 900}])");
  EXPECT_LT(rms_from(heard, 39, "900 ns apart"), 1.5);
  const auto& last = heard.epochs.back().measurements;
  EXPECT_GE(std::ranges::count_if(
                last, [](const auto& one) { return one.signal->name == "beidou_b2i" && one.used; }),
            6);
}

}  // namespace
}  // namespace navforge::testing
