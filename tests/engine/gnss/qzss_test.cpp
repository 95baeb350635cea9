#include <gmock/gmock.h>

#include "lnav_decoder.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/gnss/systems/gps/gps.hpp"

namespace navforge::qzss_test {
namespace {

using namespace gnss;

using testing::DecodedSubframe;

constexpr GpsTime kSaturday = GpsTime::from_week(2190, 525'600 * kNsPerSecond);

Bits frame_of(const Sky& sky, SatelliteId satellite, int number) {
  return kQzssL1Ca.components[0].message(sky, satellite, kSaturday + kNsPerSecond * 30 * number).symbols;
}

TEST(QzssLnav, CarriesTheEphemerisThatIsFlown) {
  const Sky sky({.systems = {System::kQzss}});
  ASSERT_FALSE(sky.satellites().empty());
  for (const SatelliteId satellite : sky.satellites()) {
    const Ephemeris flown = sky.flight(satellite, kSaturday).broadcast.ephemeris;
    const Bits frame = frame_of(sky, satellite, 0);
    Ephemeris decoded = testing::decode_ephemeris(frame, kSaturday);
    decoded.satellite = satellite;
    decoded.fit_interval_h = DecodedSubframe(frame, 2).whole(287, 1) == 0 ? 2 : 4;
    decoded.as<GpsTerms>().codes_on_l2 = static_cast<int>(DecodedSubframe(frame, 1).whole(71, 2));
    decoded.as<GpsTerms>().l2p_data_off = DecodedSubframe(frame, 1).whole(91, 1) == 1;
    EXPECT_EQ(decoded, flown);
    EXPECT_EQ(DecodedSubframe(frame, 1).whole(49, 1), 0);  // no anti-spoofing
  }
}

TEST(QzssLnav, SendsBothIonospheresEachMinuteAndItsOwnAlmanac) {
  const Sky sky({.systems = {System::kQzss}});
  std::vector<SatelliteId> listed;
  for (int number = 0; number < 12; ++number) {
    const Bits frame = frame_of(sky, sky.satellites()[0], number);
    const DecodedSubframe fourth(frame, 4), fifth(frame, 5);
    EXPECT_EQ(fourth.whole(61, 2) & fifth.whole(61, 2), 0b11);
    EXPECT_EQ(fourth.whole(63, 6), number % 2 == 0 ? 56 : 61);
    EXPECT_EQ(fourth.scaled(-30, 69, 8), sky.klobuchar().alpha[0]);
    EXPECT_EQ(fourth.whole(241, 8), 18);
    const SatelliteId satellite{System::kQzss, static_cast<int>(fifth.whole(63, 6))};
    if (satellite.prn == 51) {
      EXPECT_EQ(fifth.whole(77, 8), 2190 % 256);
    }
    if (satellite.prn < 1 || satellite.prn > 10) continue;
    listed.push_back(satellite);
    const bool geostationary = satellite.prn >= 7 && satellite.prn <= 9;
    Ephemeris almanac = testing::decode_almanac(fifth, kSaturday);
    almanac.e += geostationary ? 0 : 0.06;
    almanac.i0_rad += ((geostationary ? 0 : 0.25) - 0.3) * testing::kIcdPi;
    const SatelliteState truth = sky.flight(satellite, kSaturday).state_at(kSaturday);
    EXPECT_LT((state_at(almanac, kSaturday).ecef_m - truth.ecef_m).norm(), 1500) << satellite.prn;
  }
  EXPECT_THAT(listed, ::testing::ElementsAreArray(sky.satellites()));
}

}  // namespace
}  // namespace navforge::qzss_test
