#include "navforge/engine/gnss/systems/sbas/sbas.hpp"
#include "modern_decoder.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"
#include "navforge/engine/gnss/signals/range_model.hpp"
#include "navforge/engine/gnss/sky/nominal_constellation.hpp"
#include "navforge/engine/gnss/systems/gps/gps.hpp"

namespace navforge::testing::augmentation {
namespace {

constexpr SatelliteId kSender = {System::kSbas, 37};
constexpr GpsTime kCutover = GpsTime::from_week(2190, 3600 * kNsPerSecond);

// What a receiver keeps of the messages (RTCA DO-229, A.4.4).
struct User {
  struct LongTerm {
    int iode;
    Eigen::Vector3d ecef_m;
    double clock_s;
  };

  void listen(const Sky& sky, GpsTime from, GpsTime to) {
    for (GpsTime time = from; time < to; time = time + kNsPerSecond) {
      const Frame frame = sbas_frame(sky, kSender, time);
      const std::span<const uint8_t> symbols =
          std::span(frame.symbols).subspan((time - frame.start) / frame.symbol_ns, 500);
      if (state.empty()) state = first_state(symbols);
      FieldReader in = {deconvolved(symbols, state), 9};
      EXPECT_TRUE(in.bits.passes_crc());
      state = part_of(in.bits.bits, 244, 250);
      read(in, time);
    }
  }

  // The encoder's state is the one of 64 with which both its outputs agree.
  static Bits first_state(std::span<const uint8_t> symbols) {
    for (int guess = 0;; ++guess) {
      Bits bits = pack({{guess, 6}});
      bool agrees = true;
      for (size_t i = 0; i < 100; i += 2) {
        const auto ago = [&](size_t n) { return bits[bits.size() - n]; };
        const int bit = symbols[i] ^ ago(1) ^ ago(2) ^ ago(3) ^ ago(6);
        agrees &= symbols[i + 1] == (bit ^ ago(2) ^ ago(3) ^ ago(5) ^ ago(6));
        bits.push_back(bit);
      }
      if (agrees || guess == 63) return pack({{guess, 6}});
    }
  }

  void read(FieldReader in, GpsTime time) {
    const int type = in.whole(6);
    longest_wait_s[type] =
        std::max(longest_wait_s[type], seconds_from_ns(time - last_heard.emplace(type, time).first->second));
    last_heard[type] = time;
    if (type == 1) {
      mask.clear();
      for (int prn = 1; prn <= 210; ++prn) {
        if (in.whole(1) == 1) mask.push_back(prn);
      }
    } else if (type >= 2 && type <= 5) {
      for (int i = 0; i < 13; ++i)
        fast[13 * (type - 2) + i] = {in.bits.scaled(-3, 19 + 12 * i, 12), in.bits.whole(175 + 4 * i, 4)};
    } else if (type == 9) {
      geo = read_geo_navigation(in, kSender, time);
    } else if (type == 25) {
      for (const int first : {16, 67, 122, 173}) {
        in.next = first;
        const int number = in.whole(6);
        long_term[number - 1] = {
            in.whole(8), {in.scaled(-3, 9), in.scaled(-3, 9), in.scaled(-3, 9)}, in.scaled(-31, 10)};
      }
    } else if (type == 18) {
      band_count = in.whole(4);
      const int band = in.whole(4);
      grid_masks[band] = part_of(in.bits.bits, 24, 225);
    } else if (type == 26) {
      const int band = in.whole(4), block = in.whole(4);
      for (int i = 0; i < 15; ++i, in.whole(4)) grid_delays_m[{band, 15 * block + i}] = in.positive(-3, 9);
    }
  }

  // Of the grid point with this number in its band, from 1.
  double grid_delay_m(int band, int number) const {
    const Bits& bits = grid_masks.at(band);
    EXPECT_EQ(bits.at(number - 1), 1);
    return grid_delays_m.at({band, static_cast<int>(std::count(bits.begin(), bits.begin() + number - 1, 1))});
  }

  Bits state;
  std::vector<int> mask;
  std::map<int, std::pair<double, int64_t>> fast;  // by place in the mask
  std::map<int, LongTerm> long_term;
  Ephemeris geo;
  int band_count = 0;
  std::map<int, Bits> grid_masks;
  std::map<std::pair<int, int>, double> grid_delays_m;
  std::map<int, GpsTime> last_heard;
  std::map<int, double> longest_wait_s;
};

Sky sky_at(const Geodetic& place) {
  return Sky({.systems = {System::kGps, System::kSbas}}).with_run_start(kCutover).with_route({place});
}

TEST(Sbas, SendsEveryMessageInTime) {
  const Sky sky = sky_at({35, 139, 0});
  User user;
  user.listen(sky, kCutover, kCutover + 200 * kNsPerSecond);
  for (const auto& [type, most_s] : {std::pair{1, 120},
                                     {2, 6},
                                     {3, 6},
                                     {4, 6},
                                     {7, 120},
                                     {9, 120},
                                     {10, 120},
                                     {17, 300},
                                     {18, 300},
                                     {25, 120},
                                     {26, 300}}) {
    EXPECT_GT(user.longest_wait_s[type], 0) << type;
    EXPECT_LE(user.longest_wait_s[type], most_s) << type;
  }
  EXPECT_EQ(user.mask.size(), 32U);
  EXPECT_EQ(user.mask.back(), 137);
  const GpsTime sent = user.last_heard[9];
  EXPECT_LT((state_at(user.geo, sent).ecef_m -
             state_at(sky.constellation().broadcast(kSender, sent).ephemeris, sent).ecef_m)
                .norm(),
            1e-3);
  // Table A-14: band 8 starts at 140 degrees east with 75, 65 and 55 south. Band 7's meridian of 135 starts
  // at its 179th point.
  EXPECT_NEAR(user.grid_delay_m(8, 21), sky.vertical_ionosphere_m(sent, {35, 140, 0}), 0.08);
  EXPECT_NEAR(user.grid_delay_m(7, 179 + 14), sky.vertical_ionosphere_m(sent, {15, 135, 0}), 0.08);
}

TEST(Sbas, SendsItsWholeGridAtAnyLatitude) {
  for (int lat_deg = -90; lat_deg <= 90; lat_deg += 12) {
    User user;
    user.listen(sky_at({1.0 * lat_deg, 7.0 * lat_deg / 4, 0}), kCutover, kCutover + 90 * kNsPerSecond);
    EXPECT_EQ(std::ssize(user.grid_masks), user.band_count) << lat_deg;
    for (const auto& [band, bits] : user.grid_masks)
      EXPECT_GT((user.grid_delays_m[{band, static_cast<int>(std::ranges::count(bits, 1)) - 1}]), 1)
          << lat_deg;
  }
}

// G05's second ephemeris is metres from its first, and its clock then steps and drifts with no warning.
TEST(Sbas, CorrectionsAreTheTruthLessTheBroadcast) {
  const Geodetic place = {35, 139, 0};
  const SatelliteId g05 = {System::kGps, 5};
  const NominalConstellation nominal({System::kGps, System::kSbas});
  std::vector<Ephemeris> issues = {nominal.broadcast(g05, kCutover - 1).ephemeris,
                                   nominal.broadcast(g05, kCutover).ephemeris,
                                   nominal.broadcast(kSender, kCutover).ephemeris};
  issues[1].crs_m += 4;
  issues[1].m0_rad += 1e-7;
  issues[1].af0_s += 1e-8;
  const Sky sky = sky_of(issues, {.ionosphere = false, .troposphere = false, .group_delays = false})
                      .with_run_start(kCutover)
                      .with_route({place})
                      .with_events({{.satellite = g05,
                                     .from = kCutover + 150 * kNsPerSecond,
                                     .to = kCutover + 999 * kNsPerSecond,
                                     .clock_step_m = 30,
                                     .clock_ramp_mps = 2}});
  const Eigen::Vector3d user_m = ecef_from_geodetic(place);
  User user;
  user.listen(sky, kCutover - 96 * kNsPerSecond, kCutover);
  double largest_long_term_m = 0;
  for (GpsTime time = kCutover; time < kCutover + 252 * kNsPerSecond; time = time + 6 * kNsPerSecond) {
    user.listen(sky, time, time + kNsPerSecond);
    const User::LongTerm& slow = user.long_term.at(0);
    const SatelliteState told = state_at(issues[issues[0].as<GpsTerms>().iode() == slow.iode ? 0 : 1], time);
    const double modelled_m =
        (told.ecef_m + slow.ecef_m - user_m).norm() - kSpeedOfLightMps * (told.clock_s + slow.clock_s);
    const SatelliteState truth = sky.flight(g05, time).state_at(time);
    const double measured_m = (truth.ecef_m - user_m).norm() - kSpeedOfLightMps * truth.clock_s +
                              receive(sky, kGpsL1Ca, g05, time, user_m).fault_m;
    EXPECT_NEAR(measured_m + user.fast[0].first, modelled_m, 0.07);
    EXPECT_LT(user.fast[0].second, 14);
    largest_long_term_m = std::max(largest_long_term_m, slow.ecef_m.norm());
    user.listen(sky, time + kNsPerSecond, time + 6 * kNsPerSecond);
  }
  EXPECT_GT(largest_long_term_m, 0.1) << "one is sent early in the handover between the two";
  user.listen(sky, kCutover + 252 * kNsPerSecond, kCutover + 276 * kNsPerSecond);
  EXPECT_EQ(user.fast[0].second, 15) << "a fault beyond 256 m cannot be corrected";
}

}  // namespace
}  // namespace navforge::testing::augmentation
