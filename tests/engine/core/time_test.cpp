#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "navforge/engine/core/time/leap_table.hpp"
#include "navforge/engine/core/time/sample_clock.hpp"

namespace navforge {
namespace {

GpsTime from_utc_text(std::string_view text) { return LeapTable().gps_time(parse_calendar(text).value()); }

TEST(Calendar, MatchesWeeksInPublishedFiles) {
  // An RTKLIB header: "2020/12/24 21:28:42.0 GPST (week2137 422922.0s)".
  EXPECT_EQ(gps_time_from_gps_calendar(*parse_calendar("2020/12/24 21:28:42.0")),
            GpsTime::from_week(2137, 422922 * kNsPerSecond));
  // The second week rollover was at 23:59:42 UTC.
  EXPECT_EQ(from_utc_text("2019-04-06T23:59:42Z"), GpsTime::from_week(2048, 0));
}

TEST(Calendar, ALeapSecondReadsSixty) {
  const GpsTime before = from_utc_text("2016-12-31T23:59:59.5");
  EXPECT_EQ(to_string(before), "2017-01-01T00:00:16.5");
  EXPECT_EQ(to_string(LeapTable().utc_calendar(before + kNsPerSecond)), "2016-12-31T23:59:60.5");
  EXPECT_EQ(to_string(LeapTable().utc_calendar(before + 2 * kNsPerSecond)), "2017-01-01T00:00:00.5");
  EXPECT_EQ(from_utc_text("2016-12-31T23:59:60.5"), before + kNsPerSecond);
}

TEST(Calendar, RefusesWhatIsNoDate) {
  for (const char* text : {"2022-02-29T00:00:00", "2022-01-01T24:00:00", "01/02/2022 00:00:00", "2022-01-01",
                           "", "2022-01-01T00:00:00+02:00", "2022-01-01T00:00:nan"}) {
    EXPECT_FALSE(parse_calendar(text)) << text;
  }
}

RC_GTEST_PROP(Calendar, UtcTextRoundTripsAroundEveryLeapSecond, ()) {
  const GpsTime time = leap_seconds()[*rc::gen::inRange<size_t>(0, leap_seconds().size())].effective +
                       *rc::gen::resize(100, rc::gen::inRange<int64_t>(-3 * kNsPerSecond, 3 * kNsPerSecond));
  RC_ASSERT(from_utc_text(to_string(LeapTable().utc_calendar(time))).ns == time.ns);
}

TEST(SampleClock, KeepsAnIntervalOfWholeSeconds) {
  for (const double rate_hz : {1.0 / 30, 0.033333, 0.0333333})
    EXPECT_EQ(SampleClock(rate_hz).time_ns(2880), kNsPerDay);
  EXPECT_EQ(SampleClock(0.03).time_ns(3), 100 * kNsPerSecond);
}

TEST(SampleClock, DoesNotDriftInAWeek) {
  const SampleClock clock(16'367'667.5);
  const int64_t samples = 163'676'675LL * kSecondsPerWeek / 10;
  EXPECT_EQ(clock.first_index_from(kNsPerWeek), samples);
  EXPECT_EQ(clock.time_ns(samples), kNsPerWeek);
  EXPECT_DOUBLE_EQ(clock.tone_phase_cycles(clock.rate_hz() / 4, samples + 1), 0.25);
}

RC_GTEST_PROP(SampleClock, FirstIndexIsTheFirstSampleNotBefore, ()) {
  const SampleClock clock(*rc::gen::resize(100, rc::gen::inRange<int64_t>(1, 500'000'000'000)) / 1e3);
  const int64_t t_ns = *rc::gen::resize(100, rc::gen::inRange<int64_t>(0, kNsPerWeek));
  RC_ASSERT(clock.time_ns(clock.first_index_from(t_ns)) >= t_ns);
  RC_ASSERT(clock.time_ns(clock.first_index_from(t_ns) - 1) < t_ns);
}

TEST(LeapTable, AnAddedSecondCountsInUtcAndUnixTime) {
  const GpsTime midnight = gps_time_from_gps_calendar({2030, 1, 1, 0, 0, 19 * kNsPerSecond});
  const LeapTable leaps(LeapSecond{midnight, 19});
  constexpr int64_t kUnixNs = 1'893'456'000 * kNsPerSecond;  // date -ud 2030-01-01 +%s
  EXPECT_EQ(to_string(leaps.utc_calendar(midnight - kNsPerSecond)), "2029-12-31T23:59:60");
  EXPECT_EQ(leaps.gps_time({2030, 1, 1}), midnight);
  EXPECT_EQ(leaps.unix_ns(midnight), kUnixNs);
  EXPECT_EQ(leaps.gps_time_from_unix(kUnixNs - kNsPerSecond), midnight - 2 * kNsPerSecond);
}

TEST(LeapTable, ASecondThatIsTakenOutIsNeverRead) {
  const GpsTime midnight = gps_time_from_gps_calendar({2030, 1, 1, 0, 0, 17 * kNsPerSecond});
  const LeapTable leaps(LeapSecond{midnight, 17});
  EXPECT_EQ(to_string(leaps.utc_calendar(midnight - kNsPerSecond)), "2029-12-31T23:59:58");
  EXPECT_EQ(to_string(leaps.utc_calendar(midnight)), "2030-01-01T00:00:00");
}

}  // namespace
}  // namespace navforge
