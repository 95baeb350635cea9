#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "beidou_decoder.hpp"
#include "navforge/engine/gnss/orbits/quantise.hpp"
#include "navforge/engine/gnss/sky/recorded_constellation.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/gnss/systems/beidou/beidou.hpp"

namespace navforge::testing::bds {
namespace {

using namespace gnss;

using ::testing::ElementsAre;

constexpr SatelliteId kD1Sender{System::kBeidou, 20};
constexpr SatelliteId kD2Sender{System::kBeidou, 59};

GpsTime bdt(int week, int64_t seconds) { return kEpoch + week * kNsPerWeek + seconds * kNsPerSecond; }

Sky beidou_sky(SkySettings settings = {}) {
  settings.systems = {System::kBeidou};
  return Sky(settings);
}

Ephemeris decoded_ephemeris(const Sky& sky, SatelliteId satellite, GpsTime time) {
  const Subframes subframes(beidou_frame(sky, satellite, time).symbols);
  Ephemeris decoded = is_beidou_geo(satellite) ? decode_d2(subframes, time) : decode_d1(subframes, time);
  decoded.satellite = satellite;
  // Only B-CNAV has these.
  decoded.as<BeidouTerms>().known_delays_s =
      sky.flight(satellite, time).broadcast.ephemeris.as<BeidouTerms>().known_delays_s;
  return decoded;
}

// Subframe `id` of frame `page`, counted from 1 at `first`.
Subframes page_of(const Sky& sky, SatelliteId sender, GpsTime first, int id, int page) {
  const int64_t subframe_ns = is_beidou_geo(sender) ? 600'000'000 : 6 * kNsPerSecond;
  const GpsTime time = first + (5 * (page - 1) + id - 1) * subframe_ns;
  const Frame frame = beidou_frame(sky, sender, time);
  Subframes found(std::span(frame.symbols).subspan((time - frame.start) / frame.symbol_ns, 300));
  EXPECT_EQ(found.whole(16, 3), id);
  EXPECT_EQ(found.whole(44, 7), page);
  return found;
}

// `first` starts a superframe with an AmID of 1.
Subframes almanac_page(const Sky& sky, SatelliteId sender, GpsTime first, int prn) {
  const bool d2 = is_beidou_geo(sender);
  const int am_id = prn <= 30 ? 3 : 1 + (prn - 31) / 13;
  const GpsTime superframe = first + (am_id - 1) * (d2 ? 360 : 720) * kNsPerSecond;
  int page = prn + (d2 ? 36 : 0);
  if (prn > 24) page = prn - 24 + (d2 ? 94 : 0);
  if (prn > 30) page = (prn - 31) % 13 + (d2 ? 103 : 11);
  Subframes found = page_of(sky, sender, superframe, d2 || prn > 24 ? 5 : 4, page);
  EXPECT_EQ(found.whole(291, 2), am_id);
  return found;
}

RC_GTEST_PROP(Beidou, CarriesExactlyTheEphemerisThatIsFlown, ()) {
  const Sky sky = beidou_sky();
  const GpsTime time = kEpoch + *rc::gen::resize(100, rc::gen::inRange<int64_t>(0, 8192 * kNsPerWeek));
  const SatelliteId satellite =
      *rc::gen::elementOf(std::vector(sky.satellites().begin(), sky.satellites().end()));
  const Frame frame = beidou_frame(sky, satellite, time);
  RC_ASSERT(frame.contains(time) && frame.symbol_ns * std::ssize(frame.symbols) == 30 * kNsPerSecond);
  RC_ASSERT(decoded_ephemeris(sky, satellite, time) == sky.flight(satellite, time).broadcast.ephemeris);
  const Subframes subframes(frame.symbols);
  RC_ASSERT(bdt(subframes.whole(is_beidou_geo(satellite) ? 65 : 61, 13), subframes.whole(19, 20)) ==
            frame.start);
}

TEST(Beidou, CarriesTheTermsThatTheNominalSkyLeavesAtZero) {
  for (const SatelliteId sender : {kD1Sender, kD2Sender}) {
    Ephemeris given = beidou_sky().flight(sender, bdt(834, 7200)).broadcast.ephemeris;
    given.as<BeidouTerms>().aodc = 7;
    given.as<BeidouTerms>().aode = 21;
    given.health = 1;
    given.as<BeidouTerms>().ura_index = 5;
    given.af2_sps2 = -3e-18;
    given.i_dot_radps = -3.3e-10;
    given.cic_rad = -given.cus_rad;
    given.cis_rad = 3e-7;
    given = quantised(given);
    const Sky sky(std::make_shared<RecordedConstellation>(std::span(&given, 1)), {});
    EXPECT_EQ(decoded_ephemeris(sky, sender, given.toe), given);
  }
}

TEST(Beidou, CountsThroughTheEndOfAWeek) {
  const Sky sky = beidou_sky();
  const auto seconds = [&](SatelliteId sender, GpsTime time, const std::vector<int>& subframes) {
    const Subframes all(beidou_frame(sky, sender, time).symbols);
    std::vector<int64_t> found;
    found.reserve(subframes.size());
    for (const int n : subframes) found.push_back(all.whole(300 * n + 19, 20));
    return found;
  };
  EXPECT_THAT(seconds(kD1Sender, bdt(835, 0) - 1, {0, 1, 4}), ElementsAre(604'770, 604'776, 604'794));
  EXPECT_THAT(seconds(kD1Sender, bdt(835, 0), {0, 1, 4}), ElementsAre(0, 6, 24));
  // In D2, a frame's subframes all carry the time of its first.
  EXPECT_THAT(seconds(kD2Sender, bdt(835, 0) - 1, {0, 4, 5, 49}),
              ElementsAre(604'770, 604'770, 604'773, 604'797));
  EXPECT_EQ(page_of(sky, kD2Sender, bdt(835, -360), 5, 120).whole(19, 20), 604'797);
  EXPECT_EQ(page_of(sky, kD2Sender, bdt(835, 0), 5, 1).whole(19, 20), 0);
}

TEST(Beidou, AlmanacsPredictEverySatellite) {
  const Sky sky = beidou_sky({.satellites = std::vector{kD1Sender, kD2Sender}});
  const GpsTime now = bdt(834, 6 * kSecondsPerDay + 38 * 2160);  // 11 hours after the almanac's time
  double worst_m = 0;
  for (const SatelliteId sender : {kD1Sender, kD2Sender}) {
    for (const SatelliteId satellite : sky.constellation().satellites()) {
      const SatelliteState found =
          almanac_state(almanac_page(sky, sender, now, satellite.prn), is_beidou_geo(satellite), now);
      const SatelliteState truth = sky.flight(satellite, now).state_at(now);
      worst_m = std::max(worst_m, (found.ecef_m - truth.ecef_m).norm());
      EXPECT_NEAR(found.clock_s, truth.clock_s, 1e-6) << satellite.prn;
    }
    EXPECT_EQ(almanac_page(sky, sender, now, 63).whole(51, 24), 0);  // it is not there
  }
  RecordProperty("worst_m", std::to_string(worst_m));
  EXPECT_LT(worst_m, 2000);
}

TEST(Beidou, ListsHealthAndTheAlmanacsTime) {
  const GpsTime now = bdt(834, 0);
  const Sky sky = beidou_sky().with_events(
      {{.satellite = SatelliteId{System::kBeidou, 2}, .from = now, .to = now + kNsPerWeek, .health = 1}});
  for (const auto& [sender, first, last] : {std::tuple{kD1Sender, 7, 24}, {kD2Sender, 35, 116}}) {
    const Subframes low = page_of(sky, sender, now, 5, first);
    EXPECT_THAT((std::array{low.whole(51, 9), low.whole(68, 9), low.whole(225, 9), low.whole(277, 9)}),
                ElementsAre(0, 0b10, 0x1FF, 0));  // PRN 1, 2, 15 and 19
    const Subframes high = page_of(sky, sender, now, 5, first + 1);
    EXPECT_EQ(high.whole(190, 8), 834 % 256);
    EXPECT_EQ(high.whole(198, 8), almanac_page(sky, sender, now, 1).whole(194, 8));
    const Subframes expanded = page_of(sky, sender, now, 5, last);
    EXPECT_THAT((std::array{expanded.whole(51, 9), expanded.whole(68, 9), expanded.whole(216, 2)}),
                ElementsAre(0x1FF, 0, 1));  // PRN 31 and 32, and AmID
  }
}

TEST(Beidou, TellsItsOffsetsFromOtherTimes) {
  const GpsTime now = bdt(573, 5 * kSecondsPerDay);  // 2016-12-30
  const Sky sky =
      beidou_sky({.utc_offset = UtcOffset{0x1p-28, 0x1p-45, GpsTime::from_week(1929, 409'600 * kNsPerSecond)},
                  .system_ahead_s = {{System::kBeidou, -12e-9}, {System::kGlonass, 0x1p-27}}});
  for (const auto& [sender, page] : {std::pair{kD1Sender, 9}, {kD2Sender, 101}}) {
    const Subframes times = page_of(sky, sender, now, 5, page);
    EXPECT_THAT((std::array{times.scaled(0, 97, 14), times.scaled(0, 135, 14), times.scaled(0, 181, 14)}),
                ElementsAre(-120, -120, -195));
    const Subframes utc = page_of(sky, sender, now, 5, page + 1);
    EXPECT_THAT((std::array{utc.whole(51, 8), utc.whole(67, 8), utc.whole(75, 8), utc.whole(163, 8)}),
                ElementsAre(3, 4, 573 % 256, 6));  // the leap second of that Saturday
    EXPECT_NEAR(utc.scaled(-30, 91, 32) + utc.scaled(-50, 131, 24) * 432'000,
                -12e-9 + 0x1p-28 + 0x1p-45 * 22'414, 0x1p-31);
  }
}

TEST(Beidou, IonosphereComesCloseToTheOneSimulated) {
  const Klobuchar of_march_2023{{3.2596e-8, 7.4506e-9, -1.7881e-7, 0}, {135'168, 0, -262'144, 131'072}};
  for (const Klobuchar& simulated : {Klobuchar(), of_march_2023}) {
    constexpr int kPlaces = 100, kSights = 50;
    double delay_m2 = 0, left_m2 = 0, left_by_gps_terms_m2 = 0;
    for (int site = 0; site < kPlaces; ++site) {
      const auto spread = [](int n, double prime) { return std::fmod(n * std::sqrt(prime), 1.0); };
      const Geodetic place{150 * spread(site, 2) - 75, 360 * spread(site, 3) - 180, 0};
      const Sky sky = beidou_sky({.klobuchar = simulated}).with_route({place});
      const GpsTime now = bdt(834, 0);
      const Klobuchar terms = decode_ionosphere(Subframes(beidou_frame(sky, kD1Sender, now).symbols),
                                                {127, 135, 151, 159, 167, 183, 191, 199});
      EXPECT_EQ(terms, decode_ionosphere(Subframes(beidou_frame(sky, kD2Sender, now).symbols),
                                         {1547, 1563, 1571, 1579, 1595, 1603, 1611, 1627}));
      for (int n = site * kSights; n < (site + 1) * kSights; ++n) {
        const GpsTime time = now + ns_from_seconds(86'400 * (1 + spread(n, 5)));
        const double azimuth = 2 * kIcdPi * spread(n, 7), elevation = (10 + 80 * spread(n, 11)) * kRadPerDeg;
        const double delay_m = std::pow(1575.42 / 1561.098, 2) *
                               klobuchar_delay_m(sky.klobuchar(), time, place, azimuth, elevation);
        delay_m2 += delay_m * delay_m;
        left_m2 += std::pow(delay_m - ionosphere_m(terms, time, place, azimuth, elevation), 2);
        left_by_gps_terms_m2 +=
            std::pow(delay_m - ionosphere_m(sky.klobuchar(), time, place, azimuth, elevation), 2);
      }
    }
    fmt::print("RMS: {:.2f} m of delay, {:.2f} m left; with GPS's terms {:.2f} m\n",
               std::sqrt(delay_m2 / kPlaces / kSights), std::sqrt(left_m2 / kPlaces / kSights),
               std::sqrt(left_by_gps_terms_m2 / kPlaces / kSights));
    EXPECT_LT(std::sqrt(left_m2 / delay_m2), 0.05);
    EXPECT_LT(left_m2, left_by_gps_terms_m2);
  }
}

TEST(Beidou, SignalsDifferInSendersAndDelay) {
  EXPECT_THAT(beidou_secondary_code(58),
              ElementsAre(0, 0, 0, 0, 0, 1, 0, 0, 1, 1, 0, 1, 0, 1, 0, 0, 1, 1, 1, 0));
  EXPECT_TRUE(beidou_secondary_code(5).empty() && beidou_secondary_code(59).empty());
  EXPECT_TRUE(kBeidouB2I.is_usually_sent_by({System::kBeidou, 16}));
  EXPECT_FALSE(kBeidouB2I.is_usually_sent_by({System::kBeidou, 19}));
  const Ephemeris delays{.terms = BeidouTerms{.tgd1_s = 1, .tgd2_s = 2}};
  EXPECT_THAT((std::array{kBeidouB1I.group_delay_s(delays), kBeidouB2I.group_delay_s(delays),
                          kBeidouB3I.group_delay_s(delays)}),
              ElementsAre(1, 2, 0));
}

}  // namespace
}  // namespace navforge::testing::bds
