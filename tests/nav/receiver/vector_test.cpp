#include "heard.hpp"

namespace navforge::testing {
namespace {

const std::string kLongDrive = R"("clock": {"model": "tcxo"}, "channels": [{"sample_rate_hz": 2600000}],
    "trajectory": {"speed_mps": 5, "segments": [
        {"duration_s": 20, "to_speed_mps": 15}, {"duration_s": 14, "turn_deg": 90},
        {"duration_s": 16, "turn_deg": -120, "to_speed_mps": 8}, {"duration_s": 30, "to_speed_mps": 20},
        {"duration_s": 30, "turn_deg": 180, "to_speed_mps": 10}, {"duration_s": 30, "turn_deg": -200},
        {"duration_s": 20, "to_speed_mps": 18}, {"duration_s": 20, "turn_deg": 120, "to_speed_mps": 8}]},)";

// The C/N0 at the first gap of over a second.
double lowest_dbhz(const Heard& heard, const char* name) {
  const auto last = std::ranges::adjacent_find(
      heard.fixes, [](const auto& a, const auto& b) { return b.t_ns - a.t_ns > kNsPerSecond; });
  const double t_s = seconds_from_ns((last == heard.fixes.end() ? heard.fixes.back() : *last).t_ns);
  const double cn0_dbhz = 42 - (t_s - 40) / 4;
  fmt::print("{}: down to {:.1f} dB-Hz, with {:.1f} m RMS in the last 4 dB\n", name, cn0_dbhz,
             heard.position_errors_m(t_s - 16, t_s).rms());
  EXPECT_GE(heard.share_within_three_sigmas(), 0.95) << name;
  return cn0_dbhz;
}

TEST(Vector, KeepsAFixTenDecibelsFurtherDownARamp) {
  const std::string ramp =
      kLongDrive +
      R"("seed": 8, "start_gps_time": "2029-03-04T18:20:24", "origin": {"lat_deg": -33.9, "lon_deg": 18.4},
      "sky": {"cn0_dbhz": 42, "errors": "typical", "events": [{"from_s": 40, "to_s": 180, "power_db": 0, "to_power_db": -35}]})";
  const double scalar_dbhz = lowest_dbhz(Heard(ramp), "scalar");
  EXPECT_LT(lowest_dbhz(Heard(ramp, {.vector = true}), "vector"), scalar_dbhz - 10);
  const Heard deep(ramp + R"(, "imus": [{"model": "consumer"}])", {.vector = true});
  EXPECT_LT(lowest_dbhz(deep, "deep"), scalar_dbhz - 10);
  EXPECT_LT(deep.position_errors_m(140).worst, 20);

  // At 16 to 13 dB-Hz the fix still rests on measurements, and they are as good as they say.
  Errors code_sigmas;
  Errors cn0_db;
  for (const receiver::Epoch& epoch : deep.epochs) {
    const double t_s = seconds_from_ns(epoch.t_ns);
    if (t_s < 144 || t_s > 156) continue;
    const receiver::Fix& fix =
        *std::ranges::lower_bound(deep.fixes, epoch.t_ns - kNsPerSecond / 20, {}, &receiver::Fix::t_ns);
    for (const receiver::Measurement& one : epoch.measurements) {
      const double true_m =
          deep.reception(*one.signal, one.satellite, fix.t_ns).pseudorange_m(deep.antenna_ecef_m(fix.t_ns));
      code_sigmas.add((one.pseudorange_m - fix.clock_m - true_m) / one.pseudorange_sigma_m);
      cn0_db.add(one.cn0_dbhz - (42 - (t_s - 40) / 4));
      ASSERT_FALSE(one.has_carrier);
    }
  }
  EXPECT_GT(code_sigmas.count, 700);
  EXPECT_NEAR(code_sigmas.rms(), 1, 0.2);
  EXPECT_LT(cn0_db.rms(), 1.5);
}

const std::string kWeakFrom35s =
    kBeijing + R"("imus": [{"model": "consumer"}], "channels": [{"sample_rate_hz": 2600000}],
    "trajectory": {"speed_mps": 5, "segments": [{"duration_s": 20, "to_speed_mps": 15}, {"duration_s": 60, "turn_deg": -240}]},
    "sky": {"events": [{"from_s": 35, "power_db": -22})";

TEST(Vector, ExcludesAWeakSatelliteWhoseClockRamps) {
  const Heard heard(kWeakFrom35s + R"(, {"satellite": "G05", "from_s": 40, "clock_ramp_mps": 0.7}]})",
                    {.vector = true});
  EXPECT_THAT(heard.fixes.back().excluded, ::testing::ElementsAre(SatelliteId{System::kGps, 5}));
  EXPECT_GE(heard.share_within_three_sigmas(), 0.95);
}

TEST(Vector, IsNotLedAstrayByAnImuThatStopsReadingTurns) {
  const Heard heard(kWeakFrom35s + "]}", {.vector = true}, [](fusion::ImuSample& sample) {
    if (sample.t_ns > 45 * kNsPerSecond) sample.gyro.z() = 0;
  });
  EXPECT_GE(heard.position_errors_m(45).count, 340);
  EXPECT_LT(heard.position_errors_m(45).rms(), 5);
}

// Dead reckoning is no fix. The channels are kept in step, so they need no search afterwards.
TEST(Vector, GivesNoFixInATunnelAndReturnsAtOnce) {
  const Heard heard(kWindingDrive + R"("sky": {"cn0_dbhz": 45}, "imus": [{"model": "automotive"}],
      "surroundings": {"tunnels": [{"from_s": 38, "to_s": 48}]}, "channels": [{"sample_rate_hz": 2600000}])",
                    {.rate_hz = 5, .vector = true});
  EXPECT_EQ(heard.position_errors_m(25, 38).count, 65);
  EXPECT_EQ(heard.position_errors_m(38.3, 48).count, 0);
  EXPECT_GE(heard.position_errors_m(48).count, 57);
  EXPECT_LT(heard.position_errors_m(48).rms(), 3);
  EXPECT_EQ(heard.acquisitions.back().t_ns, 0);
  for (const receiver::Measurement& one : heard.epochs.back().measurements) EXPECT_TRUE(one.has_carrier);
}

}  // namespace
}  // namespace navforge::testing
