#include "navforge/engine/gnss/systems/gps/gps.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "lnav_decoder.hpp"
#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/sky/recorded_constellation.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"

namespace navforge {
namespace {

using namespace gnss;

using testing::DecodedSubframe;
using ::testing::ElementsAre;

constexpr SatelliteId kSender{System::kGps, 5};
constexpr int64_t kFramesPerWeek = 20'160;
constexpr int64_t kSomeWeekFrame = 2190 * kFramesPerWeek;

const SkySettings kIcdOrder = {.page_order = PageOrder::kIcd};

GpsTime frame_start(int64_t frame) { return {frame * 30 * kNsPerSecond}; }

// Page `page`, 1 to 25, of the first cycle that starts at or after `frame`, within one week.
DecodedSubframe page_after(const Sky& sky, int64_t frame, int subframe, int page) {
  while (frame % kFramesPerWeek % 25 != page - 1) ++frame;
  return {lnav_frame(sky, kSender, {frame * lnav::kFrameNs}).symbols, subframe};
}

RC_GTEST_PROP(Lnav, CarriesExactlyTheEphemerisThatIsFlown, ()) {
  const int64_t frame = *rc::gen::resize(100, rc::gen::inRange<int64_t>(0, 11'000 * kFramesPerWeek));
  const SatelliteId satellite{System::kGps, *rc::gen::resize(100, rc::gen::inRange(1, 32))};
  const Sky sky;
  const std::vector<uint8_t> bits = lnav_frame(sky, satellite, {frame * lnav::kFrameNs}).symbols;
  RC_ASSERT(bits.size() == 1500U);
  Ephemeris decoded = testing::decode_ephemeris(bits, frame_start(frame));
  decoded.satellite = satellite;
  RC_ASSERT(decoded == sky.flight(satellite, frame_start(frame)).broadcast.ephemeris);
}

TEST(Lnav, CarriesTheTermsThatTheNominalSkyLeavesAtZero) {
  Ephemeris given = Sky().flight(kSender, frame_start(kSomeWeekFrame)).broadcast.ephemeris;
  given.as<GpsTerms>().iodc = 700;
  given.health = 0b100101;
  given.as<GpsTerms>().ura_index = 3;
  given.af2_sps2 = -1e-15;
  given.i_dot_radps = -3.3e-10;
  given = lnav::quantised(given);
  const Sky sky(std::make_shared<RecordedConstellation>(std::span(&given, 1)), kIcdOrder);

  Ephemeris decoded = testing::decode_ephemeris(
      lnav_frame(sky, kSender, {kSomeWeekFrame * lnav::kFrameNs}).symbols, given.toe);
  decoded.satellite = kSender;
  EXPECT_EQ(decoded, given);
  EXPECT_NEAR(decoded.i_dot_radps, -3.3e-10, 2e-13);
  EXPECT_EQ(testing::decode_almanac(page_after(sky, kSomeWeekFrame, 5, 5), given.toe).health, 0b11100101);
  const DecodedSubframe health = page_after(sky, kSomeWeekFrame, 5, 25);
  EXPECT_EQ(health.whole(121, 6), 0b100101);  // satellite 5
  EXPECT_EQ(health.whole(127, 6), 0b111111);  // satellite 6 is not there
}

TEST(Lnav, CountsThroughTheEndOfAWeek) {
  const Sky sky;
  constexpr int64_t kRollover = 2048 * kFramesPerWeek;
  std::vector<int64_t> counts, weeks;
  for (const int64_t frame : {kRollover - 1, kRollover}) {
    const std::vector<uint8_t> bits = lnav_frame(sky, kSender, {frame * lnav::kFrameNs}).symbols;
    for (int id = 1; id <= 5; ++id) counts.push_back(DecodedSubframe(bits, id).whole(31, 17));
    weeks.push_back(DecodedSubframe(bits, 1).whole(61, 10));
    EXPECT_EQ(DecodedSubframe(bits, 2).whole(271, 16), 0);  // one toe serves both weeks
  }
  EXPECT_THAT(counts, ElementsAre(100'796, 100'797, 100'798, 100'799, 0, 1, 2, 3, 4, 5));
  EXPECT_THAT(weeks, ElementsAre(1023, 0));
  EXPECT_EQ(
      DecodedSubframe(lnav_frame(sky, kSender, {(kRollover - 1) * lnav::kFrameNs}).symbols, 5).whole(63, 6),
      10);
  EXPECT_EQ(DecodedSubframe(lnav_frame(sky, kSender, {kRollover * lnav::kFrameNs}).symbols, 5).whole(63, 6),
            1);
}

TEST(Lnav, SendsEveryPageInOrder) {
  const Sky sky(kIcdOrder);
  std::vector<int64_t> fourth;
  for (int page = 1; page <= 25; ++page) {
    fourth.push_back(page_after(sky, kSomeWeekFrame, 4, page).whole(63, 6));
    const DecodedSubframe fifth = page_after(sky, kSomeWeekFrame, 5, page);
    EXPECT_EQ(fifth.whole(61, 2), 1);
    EXPECT_EQ(fifth.whole(63, 6), page < 25 ? page : 51);
  }
  // Table 20-V, with a dummy in the place of PRN 32.
  EXPECT_THAT(fourth, ElementsAre(57, 25, 26, 27, 28, 57, 29, 30, 31, 0, 57, 62, 52, 53, 54, 57, 55, 56, 58,
                                  59, 57, 60, 61, 62, 63));
  EXPECT_EQ(page_after(sky, kSomeWeekFrame, 4, 10).whole(91, 24), 0xAAAAAA);
  EXPECT_EQ(page_after(sky, kSomeWeekFrame, 4, 25).whole(271, 18), 0b000000'000000'111111);  // PRN 30 to 32
}

RC_GTEST_PROP(Lnav, SendsTheIonosphereAtOnceAndEveryTwoMinutesWhileAllPagesGoRound, ()) {
  constexpr int64_t kIonospherePage = 56;
  const int64_t first = kSomeWeekFrame + *rc::gen::resize(100, rc::gen::inRange<int64_t>(0, kFramesPerWeek));
  const Sky sky = Sky().with_run_start(frame_start(first) + *rc::gen::inRange(0, 30) * kNsPerSecond);
  std::vector<int64_t> pages;
  for (int64_t frame = first; frame < first + 33; ++frame)
    pages.push_back(DecodedSubframe(lnav_frame(sky, kSender, frame_start(frame)).symbols, 4).whole(63, 6));
  RC_ASSERT(pages[0] == kIonospherePage && pages[1] == kIonospherePage);
  for (size_t n = 0; n + 4 <= pages.size(); ++n)
    RC_ASSERT(std::ranges::count(std::span(pages).subspan(n, 4), kIonospherePage) > 0);
  for (const int page :
       {25, 26, 27, 28, 29, 30, 31, 52, 53, 54, 55, 57, 58, 59, 60, 61, 62, 63})  // table 20-V
    RC_ASSERT(std::ranges::count(pages, page) > 0);
}

TEST(Lnav, AnnouncesTheScenariosLeapSecondInEveryFrameIfAsked) {
  const Sky sky(
      {.page_order = PageOrder::kEveryFrame, .extra_leap_second = LeapNotice{18, 19, 2300, 3}.event()});
  for (int page = 1; page <= 25; ++page) {
    const DecodedSubframe sent = page_after(sky, kSomeWeekFrame, 4, page);
    EXPECT_THAT((std::vector{sent.whole(63, 6), sent.whole(241, 8), sent.whole(249, 8), sent.whole(257, 8),
                             sent.whole(271, 8)}),
                ElementsAre(56, 18, 2300 % 256, 3, 19));
  }
}

TEST(Lnav, AlmanacPredictsSatellitesThatAreNotSimulated) {
  const Sky sky({.satellites = std::vector{kSender}, .page_order = PageOrder::kIcd});
  const GpsTime now = frame_start(kSomeWeekFrame);
  const DecodedSubframe reference = page_after(sky, kSomeWeekFrame, 5, 25);
  for (int prn = 1; prn <= 28; ++prn) {
    const DecodedSubframe page =
        page_after(sky, kSomeWeekFrame, prn <= 24 ? 5 : 4, prn <= 24 ? prn : prn - 23);
    const Ephemeris almanac = testing::decode_almanac(page, now);
    EXPECT_EQ(almanac.toe, GpsTime::from_week(2048 + reference.whole(77, 8),
                                              reference.whole(69, 8) * 4096 * kNsPerSecond));
    const SatelliteState truth = sky.flight({System::kGps, prn}, now).state_at(now);
    EXPECT_LT((state_at(almanac, now).ecef_m - truth.ecef_m).norm(), 1500) << prn;
    EXPECT_NEAR(state_at(almanac, now).clock_s, truth.clock_s, 1e-6);
  }
}

TEST(Lnav, CarriesTheIonosphereAndUtcTerms) {
  const Sky sky({.page_order = PageOrder::kIcd,
                 .klobuchar = {{3 * 0x1p-30, -0x1p-27, -2 * 0x1p-24, 0x1p-24},
                               {40 * 0x1p11, 0x1p14, -0x1p16, -8 * 0x1p16}},
                 .utc_offset = UtcOffset{-9 * 0x1p-30, 24 * 0x1p-50,
                                         GpsTime::from_week(2190, 147'456 * kNsPerSecond)}});
  const DecodedSubframe page = page_after(sky, kSomeWeekFrame, 4, 18);
  std::vector<double> counts;
  for (const int first : {69, 77, 91, 99, 107, 121, 129, 137}) counts.push_back(page.scaled(0, first, 8));
  EXPECT_THAT(counts, ElementsAre(3, -1, -2, 1, 40, 1, -1, -8));
  EXPECT_EQ(page.scaled(0, 151, 24), 24);
  EXPECT_EQ(page.scaled(0, 181, 24, 211, 8), -9);
  EXPECT_EQ(page.whole(219, 8), 36);
  EXPECT_EQ(page.whole(227, 8), 2190 % 256);
}

TEST(Lnav, AnnouncesALeapSecondAndThenCountsIt) {
  const auto terms = [](int64_t frame) {
    const DecodedSubframe page = page_after(Sky(kIcdOrder), frame, 4, 18);
    return std::vector{page.whole(241, 8), page.whole(249, 8), page.whole(257, 8), page.whole(271, 8)};
  };
  // The leap seconds of Tuesday 2015-06-30, in week 1851, and Saturday 2016-12-31, in week 1929.
  EXPECT_THAT(terms(1880 * kFramesPerWeek), ElementsAre(17, 1851 % 256, 3, 17));
  EXPECT_THAT(terms(1930 * kFramesPerWeek - 25), ElementsAre(17, 1929 % 256, 7, 18));
  EXPECT_THAT(terms(1930 * kFramesPerWeek), ElementsAre(18, 1929 % 256, 7, 18));
}

}  // namespace
}  // namespace navforge
