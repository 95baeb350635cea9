#include "heard.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"

namespace navforge::testing {
namespace {

using namespace gnss;
using namespace sim;

const std::string kOneChannel = R"("channels": [{"sample_rate_hz": 2600000}])";

// Every epoch from `from_s` to the last whole one has a fix.
void expect_good_fixes(const Heard& heard, double from_s) {
  const Errors position_m = heard.position_errors_m();
  const Errors velocity_mps = heard.velocity_errors_mps();
  ASSERT_GT(position_m.count, 0);
  fmt::print(
      "{} fixes from {:.1f} s, the last on {} satellites: {:.2f} m and {:.3f} m/s RMS, at worst {:.2f} m and "
      "{:.3f} m/s\n",
      position_m.count, seconds_from_ns(heard.fixes[0].t_ns), heard.fixes.back().satellites, position_m.rms(),
      velocity_mps.rms(), position_m.worst, velocity_mps.worst);
  EXPECT_EQ(heard.position_errors_m(from_s).count, std::lround(10 * (heard.summary->duration_s - from_s)));
  EXPECT_LT(position_m.rms(), 3);
  EXPECT_LT(velocity_mps.rms(), 0.1);
}

TEST(Fix, WhileDriving) {
  expect_good_fixes(Heard(kWindingDrive + R"("sky": {"cn0_dbhz": 45},)" + kOneChannel), 25);
}

TEST(Fix, WhileDrivingWithACheapFrontEnd) {
  const Heard heard(kWindingDrive +
                    R"("sky": {"cn0_dbhz": 45}, "clock": {"model": "tcxo", "offset_s": 0.2, "drift_ppm": 1},
      "channels": [{"sample_rate_hz": 5200000, "format": "ri2"}])");
  const Errors position_m = heard.position_errors_m();
  fmt::print("{:.2f} m and {:.3f} m/s RMS\n", position_m.rms(), heard.velocity_errors_mps().rms());
  ASSERT_GE(position_m.count, 350);
  EXPECT_LT(position_m.rms(), 3);
  EXPECT_LT(heard.velocity_errors_mps().rms(), 0.1);
  EXPECT_NEAR(heard.fixes.back().clock_m / kSpeedOfLightMps, 0.2 + 60e-6, 1e-6);
  EXPECT_NEAR(heard.fixes.back().clock_mps / kSpeedOfLightMps, 1e-6, 1e-8);
}

TEST(Fix, TakesFourZerosForNoIonosphere) {
  const Heard heard(kBeijing + R"("duration_s": 36, "sky": {"cn0_dbhz": 50, "ionosphere": false},)" +
                    kOneChannel);
  const Errors position_m = heard.position_errors_m(31);
  ASSERT_GT(position_m.count, 40);
  EXPECT_LT(position_m.rms(), 1);  // the model's 5 ns at night would cost 3 m
}

TEST(Fix, LearnsALeapSecondFromGalileo) {
  const Heard heard(kBeijing + R"("duration_s": 45,
      "sky": {"cn0_dbhz": 48, "elevation_mask_deg": 45, "leap_second": {"week": 2200, "day": 7, "gps_minus_utc_s": 19}},
      "channels": [{"signals": ["galileo_e1"], "sample_rate_hz": 4000000}])");
  ASSERT_FALSE(heard.epochs.empty());
  EXPECT_EQ(heard.epochs.back().leap_notice, (LeapNotice{18, 19, 2200, 7}));
}

TEST(Fix, JoinsGpsGalileoBeidouAndQzss) {
  const Heard heard(
      kWindingDrive +
      R"("sky": {"cn0_dbhz": 45, "elevation_mask_deg": 40, "time_offsets_ns": {"galileo": 40, "beidou": -60}},
      "channels": [{"signals": ["gps_l1ca", "qzss_l1ca", "galileo_e1"], "sample_rate_hz": 5000000},
                   {"signals": ["beidou_b1i"], "sample_rate_hz": 5000000}])");
  expect_good_fixes(heard, 25);
  const Stage& stage = heard.scenario.stage;
  const receiver::Epoch& last = heard.epochs.back();
  std::map<System, int> used;
  for (const Channel& channel : heard.scenario.channels) {
    for (const Signal* signal : channel.signals) {
      for (const SatelliteId satellite : stage.sky->satellites()) {
        if (!signal->is_usually_sent_by(satellite) || !heard.reception(*signal, satellite, 0).visible)
          continue;
        const auto seen = std::ranges::find(last.measurements, satellite, &receiver::Measurement::satellite);
        EXPECT_TRUE(seen != last.measurements.end() && seen->used) << to_string(satellite);
        ++used[satellite.system];
      }
    }
  }
  EXPECT_EQ(used.size(), 4U);
  for (auto [ephemeris, time, message] : heard.summary->broadcasts.decoded()) {
    Ephemeris sent = stage.sky->constellation().broadcast(ephemeris.satellite, time).ephemeris;
    if (auto* beidou = std::get_if<BeidouTerms>(&sent.terms)) beidou->known_delays_s = {};  // only in B-CNAV
    if (ephemeris.satellite.system != System::kGps)
      ephemeris.fit_interval_h = sent.fit_interval_h;  // not sent
    EXPECT_TRUE(ephemeris == sent) << to_string(ephemeris.satellite);
  }
}

// Word 3 of one satellite's subframe 3 also starts like a preamble here.
TEST(Fix, CarriesOnOverTheEndOfAWeek) {
  expect_good_fixes(
      Heard(R"("start_gps_time": "2022-01-01T23:59:24", "duration_s": 58, "sky": {"cn0_dbhz": 45},)" +
            kOneChannel),
      25);
}

TEST(Fix, ReturnsAfterATunnel) {
  const Heard heard(kWindingDrive +
                    R"("sky": {"cn0_dbhz": 45}, "surroundings": {"tunnels": [{"from_s": 28, "to_s": 48}]},)" +
                    kOneChannel);
  EXPECT_EQ(heard.position_errors_m(25, 28).count, 30);
  EXPECT_EQ(heard.position_errors_m(28.1, 48).count, 0);
  const Errors after_m = heard.position_errors_m(48);
  fmt::print("back {:.1f} s after the tunnel: {:.2f} m RMS, at worst {:.2f} m\n", 12 - after_m.count / 10.0,
             after_m.rms(), after_m.worst);
  EXPECT_EQ(heard.position_errors_m(50).count, 100);
  EXPECT_LT(after_m.rms(), 3);
  EXPECT_EQ(heard.fixes.back().satellites, heard.fixes[20].satellites);
}

TEST(Fix, KeepsTheSubframesFromBeforeATunnel) {
  const Heard heard(kWindingDrive + R"("sky": {"cn0_dbhz": 45, "elevation_mask_deg": 30},
      "surroundings": {"tunnels": [{"from_s": 19, "to_s": 43}]},)" +
                    kOneChannel);
  EXPECT_EQ(heard.position_errors_m(54.1).count, 59);  // subframe 3 has just ended
}

TEST(Fix, ExcludesFaultySatellites) {
  const Heard heard(kWindingDrive + R"("sky": {"cn0_dbhz": 45, "events": [{"satellite": "G04", "health": 63},
      {"satellite": "G18", "from_s": 28, "clock_ramp_mps": 2},
      {"satellite": "G24", "from_s": 42, "clock_step_m": 80}]},)" +
                    kOneChannel);
  const Errors position_m = heard.position_errors_m(25);
  fmt::print("{} fixes: {:.2f} m RMS, at worst {:.2f} m\n", position_m.count, position_m.rms(),
             position_m.worst);
  ASSERT_GE(position_m.count, 345);
  EXPECT_LT(position_m.rms(), 3);
  EXPECT_LT(heard.position_errors_m(50).rms(), 3);
  EXPECT_THAT(heard.fixes[20].excluded, ::testing::IsEmpty());
  EXPECT_THAT(heard.fixes.back().excluded,
              ::testing::UnorderedElementsAre(SatelliteId{System::kGps, 18}, SatelliteId{System::kGps, 24}));
  for (const receiver::Measurement& seen : heard.epochs.back().measurements)
    EXPECT_EQ(seen.used, seen.satellite.prn != 4 && seen.satellite.prn != 18 && seen.satellite.prn != 24)
        << seen.satellite.prn;
}

}  // namespace
}  // namespace navforge::testing
