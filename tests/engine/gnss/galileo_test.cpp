#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <set>

#include "galileo_decoder.hpp"
#include "navforge/engine/gnss/systems/galileo/galileo.hpp"
#include "navforge/engine/gnss/systems/galileo/galileo_ionosphere.hpp"

namespace navforge::galileo_test {
namespace {

using namespace gnss;

using testing::by_type;
using ::testing::ElementsAre;
using testing::fnav_pages;
using testing::inav_words;
using testing::NumberedBits;

constexpr SatelliteId kE05{System::kGalileo, 5};
constexpr GpsTime kSaturday = GpsTime::from_week(2190, 525'600 * kNsPerSecond);

Sky galileo_sky(SkySettings settings = {}) {
  settings.systems = {System::kGalileo};
  return Sky(settings);
}

// The nominal ephemeris, with random counts in the terms that it leaves at zero or keeps small.
Ephemeris varied_ephemeris(GpsTime now) {
  const auto pick = [](int least, int end) { return *rc::gen::resize(100, rc::gen::inRange(least, end)); };
  const Sky sky = galileo_sky();
  const std::span<const SatelliteId> all = sky.satellites();
  Ephemeris p = sky.flight(all[pick(0, static_cast<int>(all.size()))], now).broadcast.ephemeris;
  p.as<GalileoTerms>().iod_nav = pick(0, 1024);
  p.health = pick(0, 512);
  p.as<GalileoTerms>().sisa_index = pick(0, 256);
  p.af2_sps2 = pick(-32, 32) * 0x1p-59;
  p.as<GalileoTerms>().bgd_e5a_s = pick(-512, 512) * 0x1p-32;
  p.as<GalileoTerms>().bgd_e5b_s = pick(-512, 512) * 0x1p-32;
  p.i_dot_radps = pick(-8192, 8192) * 0x1p-43 * testing::kIcdPi;
  return p;
}

GpsTime any_time() { return {*rc::gen::resize(100, rc::gen::inRange(1024 * kNsPerWeek, 8000 * kNsPerWeek))}; }

// 5.1.5: the clock of E1 is that of the pair less BGD, and the other band's less (f_E1 / f)^2 BGD.
RC_GTEST_PROP(Inav, LeavesAReceiverWithNoError, (bool on_e1)) {
  const GpsTime now = any_time();
  Ephemeris flown = varied_ephemeris(now);
  const Signal& signal = on_e1 ? kGalileoE1 : kGalileoE5b;
  const Frame frame = signal.components[0].message(testing::sky_of({flown}), flown.satellite, now);
  RC_ASSERT(frame.contains(now));
  Ephemeris decoded = testing::inav_ephemeris(by_type(inav_words(frame)), now);
  const double clock_s = state_at(decoded, now).clock_s -
                         std::pow(154.0 / (on_e1 ? 154 : 118), 2) * decoded.as<GalileoTerms>().bgd_e5b_s;
  RC_ASSERT(std::abs(clock_s - testing::signal_clock_s(signal, flown, now)) < 1e-17);
  flown.health &= 0b111'000'111;
  decoded.fit_interval_h = flown.fit_interval_h;
  RC_ASSERT(decoded == flown);
}

RC_GTEST_PROP(Fnav, LeavesAReceiverWithNoError, ()) {
  const GpsTime now = any_time();
  const Ephemeris flown = varied_ephemeris(now);
  const Frame frame = kGalileoE5a.components[0].message(testing::sky_of({flown}), flown.satellite, now);
  RC_ASSERT(frame.contains(now));
  const Ephemeris decoded = testing::fnav_ephemeris(by_type(fnav_pages(frame)), now);
  const SatelliteState state = state_at(decoded, now);
  RC_ASSERT(state.ecef_m == state_at(flown, now).ecef_m);
  const double e5a_clock_s = state.clock_s - std::pow(154.0 / 115, 2) * decoded.as<GalileoTerms>().bgd_e5a_s;
  RC_ASSERT(std::abs(e5a_clock_s - testing::signal_clock_s(kGalileoE5a, flown, now)) < 1e-17);
  RC_ASSERT(std::abs(state.clock_s - decoded.as<GalileoTerms>().bgd_e5a_s -
                     testing::signal_clock_s(kGalileoE1, flown, now)) < 1e-17);
  RC_ASSERT(decoded.health == (flown.health & 0b000'111'000));
  RC_ASSERT(decoded.as<GalileoTerms>().iod_nav == flown.as<GalileoTerms>().iod_nav &&
            decoded.as<GalileoTerms>().sisa_index == flown.as<GalileoTerms>().sisa_index);
}

std::vector<int64_t> types_of(const std::vector<NumberedBits>& words) {
  std::vector<int64_t> types;
  types.reserve(words.size());
  for (const NumberedBits& word : words) types.push_back(word.whole(1, 6));
  return types;
}

TEST(Inav, KeepsItsScheduleThroughTheEndOfAWeek) {
  const Sky sky = galileo_sky();
  const GpsTime week = GpsTime::from_week(2191, 0);
  const Frame last = inav_e1_frame(sky, kE05, week);  // its last page straddles the end
  EXPECT_EQ(last.start, week - 29 * kNsPerSecond);
  const std::vector<NumberedBits> e1 = inav_words(last);
  EXPECT_THAT(types_of(e1), ElementsAre(2, 4, 6, 9, 10, 18, 20, 0, 0, 0, 1, 3, 5, 0, 0));
  EXPECT_EQ(e1[2].whole(106, 20), 604'775);
  EXPECT_EQ(e1[12].whole(74, 12), 2190 - 1024);
  EXPECT_EQ(e1[12].whole(86, 20), 604'795);
  EXPECT_THAT((std::vector{e1[14].whole(7, 2), e1[14].whole(97, 12), e1[14].whole(109, 20)}),
              ElementsAre(2, 2190 - 1024, 604'799));

  const std::vector<NumberedBits> e5b = inav_words(inav_e5b_frame(sky, kE05, week));
  EXPECT_THAT(types_of(e5b), ElementsAre(1, 3, 5, 7, 8, 0, 0, 0, 0, 0, 2, 4, 6, 0, 0));
  EXPECT_EQ(e5b[2].whole(74, 12), 2191 - 1024);
  EXPECT_EQ(e5b[2].whole(86, 20), 4);
}

TEST(Inav, EndsEachPageOfE1WithTheNextSynchronisationPattern) {
  const Bits symbols = inav_e1_frame(galileo_sky(), kE05, kSaturday + kNsPerSecond).symbols;
  std::vector<int64_t> patterns;
  for (size_t odd_part = 250; odd_part < 2000; odd_part += 500) {
    const NumberedBits part =
        testing::galileo_part(std::span(symbols).subspan(odd_part, 250), {0, 1, 0, 1, 1, 0, 0, 0, 0, 0});
    patterns.push_back(part.whole(107, 8));
  }
  EXPECT_THAT(patterns, ElementsAre(0b00000100, 0b00101011, 0b00101111, 0b00000100));
}

TEST(Fnav, StampsEachPageWithItsStart) {
  const std::vector<NumberedBits> pages =
      fnav_pages(fnav_frame(galileo_sky(), kE05, GpsTime::from_week(2191, -1)));
  EXPECT_THAT(types_of(pages), ElementsAre(1, 2, 3, 4, 6));
  EXPECT_THAT((std::vector{pages[0].whole(156, 12), pages[1].whole(183, 12), pages[2].whole(175, 12)}),
              ::testing::Each(2190 - 1024));
  EXPECT_THAT((std::vector{pages[0].whole(168, 20), pages[1].whole(195, 20), pages[2].whole(187, 20),
                           pages[3].whole(190, 20)}),
              ElementsAre(604'750, 604'760, 604'770, 604'780));
}

TEST(GalileoMessages, CarryTheOffsetsToUtcAndGpsAndAnIonosphere) {
  const Sky sky = galileo_sky(
      {.utc_offset = UtcOffset{-9 * 0x1p-30, 24 * 0x1p-50, GpsTime::from_week(2190, 147'456 * kNsPerSecond)},
       .system_ahead_s = {{System::kGalileo, 64 * 0x1p-35}}});
  testing::ByType words = by_type(inav_words(inav_e5b_frame(sky, kE05, kSaturday + 30 * kNsPerSecond)));
  testing::ByType pages = by_type(fnav_pages(fnav_frame(sky, kE05, kSaturday)));
  const auto utc = [](const NumberedBits& bits, int first) {
    std::vector<double> terms = {bits.scaled(0, first, 32), bits.scaled(0, first + 32, 24)};
    for (const int offset : {56, 64, 72, 80})
      terms.push_back(static_cast<double>(bits.whole(first + offset, 8)));
    terms.push_back(static_cast<double>(bits.whole(first + 88, 3)));
    terms.push_back(bits.scaled(0, first + 91, 8));
    return terms;
  };
  // Galileo time is two steps of A0 ahead of GPS time.
  EXPECT_THAT(utc(words[6], 7), ElementsAre(-7, 24, 18, 40, (2190 - 1024) % 256, (1929 - 1024) % 256, 7, 18));
  EXPECT_EQ(utc(pages[4], 49), utc(words[6], 7));
  const auto expected = ElementsAre(64, 0, 144, (2190 - 1024) % 64);
  EXPECT_THAT((std::vector{words[10].whole(87, 16), words[10].whole(103, 12), words[10].whole(115, 8),
                           words[10].whole(123, 6)}),
              expected);
  EXPECT_THAT((std::vector{pages[4].whole(156, 16), pages[4].whole(172, 12), pages[4].whole(148, 8),
                           pages[4].whole(184, 6)}),
              expected);
  EXPECT_EQ(words[5].whole(7, 11), 4 * galileo::ionisation_level_sfu(sky, kSaturday));
  EXPECT_EQ(pages[1].whole(103, 41), words[5].whole(7, 41));
}

// tests/engine/nequick holds the level against NeQuick-G itself.
TEST(GalileoMessages, RenewTheIonosphereAlongTheRoute) {
  const Geodetic noon{35, 150, 0}, night{50, 0, 0};
  const Sky sky = galileo_sky().with_run_start(kSaturday).with_route({noon, night});
  const auto sent_sfu = [&](int later_s) {
    return by_type(inav_words(inav_e5b_frame(sky, kE05, kSaturday + later_s * kNsPerSecond)))[5].whole(7,
                                                                                                       11) /
           4.0;
  };
  const auto parked_sfu = [](const Geodetic& place, int later_s) {
    const GpsTime start = kSaturday + later_s * kNsPerSecond;
    return galileo::ionisation_level_sfu(galileo_sky().with_run_start(start).with_route({place}), start);
  };
  EXPECT_THAT((std::array{sent_sfu(-30), sent_sfu(0), sent_sfu(270)}), ::testing::Each(parked_sfu(noon, 0)));
  EXPECT_EQ(sent_sfu(300), parked_sfu(night, 300));
  EXPECT_EQ(sent_sfu(36'000), parked_sfu(night, 36'000));
  EXPECT_NE(sent_sfu(300), parked_sfu(noon, 300));
}

// WNa, t0a and three satellites, from the round of words or pages that starts at `time`.
NumberedBits almanac_round(const Signal& signal, const Sky& sky, GpsTime time) {
  const auto frame = [&](int later_s) {
    return signal.components[0].message(sky, kE05, time + later_s * kNsPerSecond);
  };
  NumberedBits bits;
  if (signal.name == "galileo_e5a") {
    bits.append(by_type(fnav_pages(frame(0)))[5], 11, 214);
    bits.append(by_type(fnav_pages(frame(50)))[6], 11, 211);
    return bits;
  }
  testing::ByType first = by_type(inav_words(frame(1))), second = by_type(inav_words(frame(31)));
  EXPECT_EQ(first[7].whole(7, 16), second[9].whole(7, 16));
  bits.append(first[7], 11, 122);
  bits.append(first[8], 11, 127);
  bits.append(second[9], 23, 128);
  bits.append(second[10], 11, 86);
  return bits;
}

// Half a step of each of three angles is 1.4 km, and of the inclination 2.8 km.
TEST(GalileoMessages, AlmanacPredictsEverySatellite) {
  const Sky sky = galileo_sky();
  for (const Signal* signal : {&kGalileoE1, &kGalileoE5a, &kGalileoE5b}) {
    const bool fnav = signal == &kGalileoE5a;
    std::set<SatelliteId> listed;
    for (int round = 0; round < 12; ++round) {
      const NumberedBits bits =
          almanac_round(*signal, sky, kSaturday + kNsPerSecond * round * (fnav ? 100 : 60));
      EXPECT_EQ(bits.whole(1, 2), (2190 - 1024) % 4);
      const GpsTime toa = GpsTime::from_week(2190, 600 * bits.whole(3, 10) * kNsPerSecond);
      for (int place = 0; place < 3; ++place) {
        const Ephemeris almanac = testing::galileo_almanac(bits, 13 + place * (fnav ? 131 : 133), toa);
        if (almanac.satellite.prn == 0) continue;
        listed.insert(almanac.satellite);
        const SatelliteState truth = sky.flight(almanac.satellite, kSaturday).state_at(kSaturday);
        EXPECT_LT((state_at(almanac, kSaturday).ecef_m - truth.ecef_m).norm(), 6e3);
        EXPECT_NEAR(state_at(almanac, kSaturday).clock_s, truth.clock_s, 1.1e-6);
      }
    }
    EXPECT_TRUE(std::ranges::equal(listed, sky.satellites()));
  }
}

TEST(GalileoMessages, AlmanacHasHealthByBandAndLeavesOutAnEccentricOrbit) {
  Ephemeris sick = galileo_sky().flight(kE05, kSaturday).broadcast.ephemeris;
  sick.health = 0b110'010'100;
  Ephemeris eccentric = sick;
  eccentric.satellite.prn = 6;
  eccentric.e = 0.16;
  const Sky sky = testing::sky_of({sick, eccentric});
  const NumberedBits inav = almanac_round(kGalileoE5b, sky, kSaturday + 60 * kNsPerSecond);  // E04 to E06
  EXPECT_THAT((std::vector{inav.whole(13, 6), inav.whole(146, 6), inav.whole(279, 6)}), ElementsAre(0, 5, 0));
  EXPECT_EQ(inav.whole(275, 4), 0b11'10);
  EXPECT_EQ(almanac_round(kGalileoE5a, sky, kSaturday + 100 * kNsPerSecond).whole(273, 2), 0b01);
}

}  // namespace
}  // namespace navforge::galileo_test
