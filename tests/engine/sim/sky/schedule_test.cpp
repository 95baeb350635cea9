#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/sky/recorded_constellation.hpp"
#include "navforge/engine/gnss/sky/screening.hpp"
#include "sky_fixtures.hpp"

namespace navforge::testing {
namespace {

using namespace gnss;

using ::testing::ElementsAre;

constexpr SatelliteId kG01{System::kGps, 1};

GpsTime hour(double hours) { return GpsTime::from_week(2300, ns_from_seconds(hours * 3600)); }

std::vector<NavigationRecord> records_at(std::initializer_list<double> hours) {
  std::vector<NavigationRecord> records;
  for (const double time : hours) {
    records.push_back({Sky().flight(kG01, hour(time)).broadcast.ephemeris, fmt::format("hour {}", time)});
  }
  return records;
}

bool on_air(const Constellation& constellation, double hours) {
  return constellation.broadcast(kG01, hour(hours)).on_air.contains(hour(hours));
}

TEST(Schedule, NominalEphemeridesDescribeOneOrbit) {
  const Sky sky;
  for (const SatelliteId satellite : sky.satellites()) {
    for (const double time : {-1.0, 1.0, 1e6 + 1}) {  // across a week's end, and a century on
      const Flight flight = sky.flight(satellite, hour(time));
      const SatelliteState old = state_at(flight.outgoing.value(), hour(time));
      const SatelliteState fresh = state_at(flight.broadcast.ephemeris, hour(time));
      EXPECT_LT((old.ecef_m - fresh.ecef_m).norm(), 0.1);
      EXPECT_NEAR(old.clock_s, fresh.clock_s, 1.1e-9);
      EXPECT_NE(flight.outgoing->as<GpsTerms>().iode(), flight.broadcast.ephemeris.as<GpsTerms>().iode());
    }
  }
}

TEST(Schedule, WrongRecordsAreSkippedWithTheReason) {
  std::vector<NavigationRecord> records = records_at({0, 2, 4, 6, 8, 10, 12, 14});
  records[0].ephemeris.af0_s += 1e-4;
  records[2].ephemeris.m0_rad += 0.01;
  records[3].ephemeris.crs_m = 5000;
  records[4].ephemeris.sqrt_a = 0;
  records[5].ephemeris.toe = hour(-14);
  records.push_back(records[2]);  // a copy is no witness
  const ScreenedRecords screened = screen_records(records);
  EXPECT_THAT(screened.ephemerides,
              ElementsAre(records[1].ephemeris, records[6].ephemeris, records[7].ephemeris));
  using ::testing::MatchesRegex;
  EXPECT_THAT(screened.warnings,
              ElementsAre(MatchesRegex("hour 6.*Crs.*"), MatchesRegex("hour 8.*not a GPS orbit"),
                          MatchesRegex("hour 10.*stale.*"), MatchesRegex("hour 0.* 30 km.*"),
                          MatchesRegex("hour 4.* km.*")));
}

TEST(Schedule, WrongGlonassRecordsAreSkippedWithTheReason) {
  const Sky sky({.systems = {System::kGlonass}});
  std::vector<NavigationRecord> records;
  records.reserve(8);
  for (int i = 0; i < 8; ++i)
    records.push_back({sky.flight({System::kGlonass, 1}, hour(0.25 + i / 2.0)).broadcast.ephemeris});
  records[1].ephemeris.as<GlonassTerms>().orbit.ecef_m.setZero();
  records[2].ephemeris.as<GlonassTerms>().orbit.frequency_channel = 12;
  records[5].ephemeris.as<GlonassTerms>().orbit = records[3].ephemeris.as<GlonassTerms>().orbit;  // stale
  const ScreenedRecords screened = screen_records(records);
  EXPECT_EQ(screened.ephemerides.size(), 5U);
  using ::testing::HasSubstr;
  EXPECT_THAT(screened.warnings, ElementsAre(HasSubstr("not a GLONASS orbit"), HasSubstr("channel is 12"),
                                             HasSubstr("km from what")));
}

TEST(Schedule, AFreshUploadReplacesTheSetForTheSameHour) {
  std::vector<NavigationRecord> records = records_at({2, 2});
  const GpsTime toe = hour(2) - 16 * kNsPerSecond;
  records[1].ephemeris = lnav::quantised(referred_to(records[1].ephemeris, toe, toe));
  EXPECT_THAT(screen_records(records).ephemerides, ElementsAre(records[1].ephemeris));
}

TEST(Schedule, AToeBetweenStepsIsMovedWithItsOrbit) {
  const GpsTime odd = hour(2) + 7 * kNsPerSecond;
  const Ephemeris given = referred_to(records_at({2})[0].ephemeris, odd, odd);
  const Ephemeris sent = lnav::quantised(given);
  EXPECT_EQ(sent.toe, hour(2));
  EXPECT_LT((state_at(sent, odd).ecef_m - state_at(given, odd).ecef_m).norm(), 0.05);
}

TEST(Schedule, ASatelliteIsSilentBetweenDistantRecordsAndThroughAManoeuvre) {
  std::vector<NavigationRecord> records = records_at({0, 4, 12, 14, 16});
  records[3].ephemeris.m0_rad += 0.001;
  records[4].ephemeris.m0_rad += 0.001;
  const ScreenedRecords screened = screen_records(records);
  EXPECT_TRUE(screened.warnings.empty());
  const RecordedConstellation constellation(screened.ephemerides);
  for (const double time : {-2.0, 2.0, 6.0, 10.0, 12.9, 13.1, 15.0, 18.0})
    EXPECT_TRUE(on_air(constellation, time)) << time;
  for (const double time : {-2.1, 6.1, 9.9, 13.0, 18.1}) EXPECT_FALSE(on_air(constellation, time)) << time;
}

TEST(Schedule, ARepeatedIssueNumberIsChanged) {
  std::vector<NavigationRecord> records = records_at({0, 2, 4});
  for (NavigationRecord& record : records) record.ephemeris.as<GpsTerms>().iodc = 9;
  const RecordedConstellation constellation(screen_records(records).ephemerides);
  const std::span<const Broadcast> turns = constellation.turns(kG01);
  EXPECT_NE(turns[0].ephemeris.as<GpsTerms>().iode(), turns[1].ephemeris.as<GpsTerms>().iode());
  EXPECT_NE(turns[1].ephemeris.as<GpsTerms>().iode(), turns[2].ephemeris.as<GpsTerms>().iode());
}

}  // namespace
}  // namespace navforge::testing
