#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <map>

#include "coded_message.hpp"
#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/engine/gnss/systems/gps/gps.hpp"

// Bit numbers are those of IS-GPS-200, figures 30-1 to 30-10.
namespace navforge::cnav_test {
namespace {

using namespace gnss;

using ::testing::ElementsAre;
using testing::NumberedBits;

constexpr SatelliteId kGps5{System::kGps, 5};
constexpr GpsTime kSaturday = GpsTime::from_week(2190, 525'600 * kNsPerSecond);

// The messages of `rounds` frames, as one stream. A receiver does not know the encoder's state, but a
// message starts with a known preamble, so the first one is only used to find it.
std::vector<NumberedBits> messages_from(const Signal& signal, const Sky& sky, SatelliteId satellite,
                                        GpsTime time, int rounds) {
  Bits stream;
  for (int round = -1; round < rounds; ++round) {
    const int64_t round_ns = (signal.name == "gps_l5" ? 24 : 48) * kNsPerSecond;
    const Frame frame = signal.components[0].message(sky, satellite, time + round * round_ns);
    EXPECT_TRUE(frame.contains(time + round * round_ns));
    EXPECT_EQ(frame.symbol_ns * std::ssize(frame.symbols), round_ns);
    stream.insert(stream.end(), frame.symbols.begin(), frame.symbols.end());
  }
  // The preamble 10001011 gives the state after six bits.
  const NumberedBits all = testing::deconvolved(std::span(stream).subspan(12), {1, 0, 0, 0, 1, 0});
  std::vector<NumberedBits> messages(4 * static_cast<size_t>(rounds));
  int first = 4 * 300 - 6 + 1;
  for (NumberedBits& message : messages) {
    message.append(all, first, first + 299);
    first += 300;
    EXPECT_TRUE(message.passes_crc());
    EXPECT_EQ(message.whole(1, 8), 0b10001011);
    EXPECT_EQ(message.whole(9, 6), satellite.prn);
  }
  return messages;
}

std::vector<NumberedBits> of_type(int type, std::vector<NumberedBits> messages) {
  std::erase_if(messages, [&](const NumberedBits& message) { return message.whole(15, 6) != type; });
  return messages;
}

Ephemeris decoded_ephemeris(const std::vector<NumberedBits>& messages, GpsTime now) {
  const NumberedBits a = of_type(10, messages).at(0), b = of_type(11, messages).at(0),
                     c = of_type(30, messages).at(0);
  EXPECT_EQ(a.whole(71, 11), b.whole(39, 11));
  EXPECT_EQ(a.whole(55, 11), c.whole(39, 11));
  EXPECT_EQ(a.whole(108, 25) + a.whole(150, 23), 0);
  Ephemeris p;
  p.toe = testing::nearest_time_of_week(300 * a.whole(71, 11), now);
  p.sqrt_a = std::sqrt(26'559'710 + a.scaled(-9, 82, 26));
  p.delta_n_radps = a.radians(-44, 133, 17);
  p.m0_rad = a.radians(-32, 173, 33);
  p.e = std::ldexp(a.whole(206, 33), -34);
  p.omega_rad = a.radians(-32, 239, 33);
  p.omega0_rad = b.radians(-32, 50, 33);
  p.i0_rad = b.radians(-32, 83, 33);
  p.omega_dot_radps = b.radians(-44, 116, 17) - 2.6e-9 * testing::kIcdPi;
  p.i_dot_radps = b.radians(-44, 133, 15);
  p.cis_rad = b.scaled(-30, 148, 16);
  p.cic_rad = b.scaled(-30, 164, 16);
  p.crs_m = b.scaled(-8, 180, 24);
  p.crc_m = b.scaled(-8, 204, 24);
  p.cus_rad = b.scaled(-30, 228, 21);
  p.cuc_rad = b.scaled(-30, 249, 21);
  p.toc = testing::nearest_time_of_week(300 * c.whole(61, 11), now);
  p.af0_s = c.scaled(-35, 72, 26);
  p.af1_sps = c.scaled(-48, 98, 20);
  p.af2_sps2 = c.scaled(-60, 118, 10);
  p.as<GpsTerms>().tgd_s = c.scaled(-35, 128, 13);
  return p;
}

// Half a step of each angle is 1 cm, of the node's rate 0.8 cm in an hour, and of af0 0.4 cm.
RC_GTEST_PROP(Cnav, LeavesAReceiverWithinCentimetresOfWhatIsFlown, (bool on_l5)) {
  const auto pick = [](int64_t least, int64_t end) {
    return *rc::gen::resize(100, rc::gen::inRange(least, end));
  };
  const SatelliteId satellite{System::kGps, static_cast<int>(pick(1, 32))};
  const GpsTime now{pick(1, 8000 * kSecondsPerWeek) * kNsPerSecond};
  Ephemeris flown = Sky().flight(satellite, now).broadcast.ephemeris;
  flown.i_dot_radps = -3.3e-10;
  flown.af2_sps2 = 1e-16;
  const GpsTime toe = flown.toe + pick(-20, 20) * 16 * kNsPerSecond;  // as after an upload
  flown = lnav::quantised(referred_to(flown, toe, toe));

  const Signal& signal = on_l5 ? kGpsL5 : kGpsL2c;
  const std::vector<NumberedBits> messages =
      messages_from(signal, testing::sky_of({flown}), satellite, now, 1);
  const Ephemeris decoded = decoded_ephemeris(messages, now);
  const SatelliteState state = state_at(decoded, now);
  RC_ASSERT((state.ecef_m - state_at(flown, now).ecef_m).norm() < 0.03);
  const double isc_s = messages[2].scaled(-35, on_l5 ? 180 : 154, 13);
  RC_ASSERT(std::abs(state.clock_s - decoded.as<GpsTerms>().tgd_s + isc_s -
                     testing::signal_clock_s(signal, flown, now)) < 3e-11);
  // A receiver that has only LNAV scales TGD by the square of the frequencies' ratio.
  RC_ASSERT(std::abs(decoded.as<GpsTerms>().tgd_s - isc_s -
                     flown.as<GpsTerms>().tgd_s * std::pow(154.0 / (on_l5 ? 115 : 120), 2)) < 2e-11);
}

TEST(Cnav, CountsThroughTheEndOfAWeek) {
  const auto counts = [](const Signal& signal) {
    const auto messages = messages_from(signal, Sky(), kGps5, GpsTime::from_week(2191, -1), 2);
    EXPECT_EQ(messages[0].whole(39, 13), 2190);
    EXPECT_EQ(messages[4].whole(39, 13), 2191);
    return std::vector{messages[2].whole(21, 17), messages[3].whole(21, 17), messages[4].whole(21, 17)};
  };
  EXPECT_THAT(counts(kGpsL2c), ElementsAre(100'798, 0, 2));
  EXPECT_THAT(counts(kGpsL5), ElementsAre(100'799, 0, 1));
}

TEST(Cnav, CarriesHealthIonosphereUtcAndGalileosOffset) {
  Ephemeris given = Sky().flight(kGps5, kSaturday).broadcast.ephemeris;
  given.health = 0b100101;
  given.as<GpsTerms>().ura_index = 3;
  const Sky sky = testing::sky_of(
      {given},
      {.klobuchar = {{3 * 0x1p-30, -0x1p-27, -2 * 0x1p-24, 0x1p-24},
                     {40 * 0x1p11, 0x1p14, -0x1p16, -8 * 0x1p16}},
       .utc_offset = UtcOffset{-9 * 0x1p-30, 24 * 0x1p-50, GpsTime::from_week(2190, 147'456 * kNsPerSecond)},
       .system_ahead_s = {{System::kGalileo, 70 * 0x1p-35}}});
  const auto messages = messages_from(kGpsL2c, sky, kGps5, kSaturday, 6);  // 288 s, by table 30-XII
  EXPECT_EQ(messages[0].whole(52, 3), 0b111);
  EXPECT_EQ(messages[0].whole(66, 5), 3);
  std::vector<double> counts;
  for (int first = 193; first < 257; first += 8) counts.push_back(messages[2].scaled(0, first, 8));
  EXPECT_THAT(counts, ElementsAre(3, -1, -2, 1, 40, 1, -1, -8));

  const NumberedBits utc = of_type(33, messages).at(0);
  EXPECT_EQ(utc.scaled(-35, 128, 16), -9 * 0x1p-30);
  EXPECT_EQ(utc.scaled(-51, 144, 13), 24 * 0x1p-50);
  EXPECT_THAT((std::vector{utc.whole(164, 8), 16 * utc.whole(172, 16), utc.whole(188, 13), utc.whole(201, 13),
                           utc.whole(214, 4), utc.whole(218, 8)}),
              ElementsAre(18, 147'456, 2190, 1929, 7, 18));
  const NumberedBits offset = of_type(35, messages).at(0);
  EXPECT_EQ(offset.whole(144, 13), 2190);
  EXPECT_EQ(offset.whole(157, 3), 1);
  EXPECT_EQ(offset.scaled(0, 160, 16), -70);
}

Ephemeris almanac_epoch(const NumberedBits& message) {
  Ephemeris p;
  p.toc = p.toe = GpsTime::from_week(message.whole(128, 13), 4096 * message.whole(141, 8) * kNsPerSecond);
  return p;
}

double miss_m(const Ephemeris& almanac, int64_t prn) {
  const Flight truth = Sky().flight({System::kGps, static_cast<int>(prn)}, kSaturday);
  return (state_at(almanac, kSaturday).ecef_m - truth.state_at(kSaturday).ecef_m).norm();
}

// Half a step of sqrt(A) is 2.5 km along the track after 10 hours, and of each angle 1.3 km.
TEST(Cnav, SendsTheWholeMidiAlmanacInTwoHours) {
  std::map<int64_t, double> misses_m;
  for (const NumberedBits& message : of_type(37, messages_from(kGpsL2c, Sky(), kGps5, kSaturday, 150))) {
    const int64_t prn = message.whole(149, 6);
    if (prn == 0) continue;
    Ephemeris p = almanac_epoch(message);
    p.e = std::ldexp(message.whole(158, 11), -16);
    p.i0_rad = 0.3 * testing::kIcdPi + message.radians(-14, 169, 11);
    p.omega_dot_radps = message.radians(-33, 180, 11);
    p.sqrt_a = std::ldexp(message.whole(191, 17), -4);
    p.omega0_rad = message.radians(-15, 208, 16);
    p.omega_rad = message.radians(-15, 224, 16);
    p.m0_rad = message.radians(-15, 240, 16);
    p.af0_s = message.scaled(-20, 256, 11);
    p.af1_sps = message.scaled(-37, 267, 10);
    misses_m[prn] = miss_m(p, prn);
    const Flight truth = Sky().flight({System::kGps, static_cast<int>(prn)}, kSaturday);
    EXPECT_NEAR(state_at(p, kSaturday).clock_s, truth.state_at(kSaturday).clock_s, 1e-6);
  }
  EXPECT_EQ(misses_m.size(), 31U);
  for (const auto& [prn, distance_m] : misses_m) EXPECT_LT(distance_m, 7e3) << prn;
}

// Half a step of each of its two angles is 650 km, and it takes the orbit for a circle.
TEST(Cnav, SendsTheWholeReducedAlmanacInTwentyMinutes) {
  std::map<int64_t, double> misses_m;
  for (const NumberedBits& message : of_type(31, messages_from(kGpsL2c, Sky(), kGps5, kSaturday, 25))) {
    for (int first = 149; first < 273 && message.whole(first, 6) != 0; first += 31) {
      Ephemeris p = almanac_epoch(message);
      p.sqrt_a = std::sqrt(26'559'710 + message.scaled(9, first + 6, 8));
      p.omega0_rad = message.radians(-6, first + 14, 7);
      p.m0_rad = message.radians(-6, first + 21, 7);
      p.i0_rad = 0.3056 * testing::kIcdPi;
      p.omega_dot_radps = -2.6e-9 * testing::kIcdPi;
      misses_m[message.whole(first, 6)] = miss_m(p, message.whole(first, 6));
    }
  }
  EXPECT_EQ(misses_m.size(), 31U);
  for (const auto& [prn, distance_m] : misses_m) EXPECT_LT(distance_m, 2000e3) << prn;
}

}  // namespace
}  // namespace navforge::cnav_test
