#include "modern_decoder.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"
#include "navforge/engine/gnss/systems/beidou/bdgim.hpp"
#include "navforge/engine/gnss/systems/beidou/beidou.hpp"
#include "navforge/engine/gnss/systems/gps/gps.hpp"
#include "navforge/engine/gnss/systems/navic/navic.hpp"

namespace navforge::testing::modern {
namespace {

// Half a minute before a week ends, and after.
constexpr std::array kTimes = {GpsTime::from_week(2190, 604'770 * kNsPerSecond),
                               GpsTime::from_week(2191, 44 * kNsPerSecond)};

void expect_one_satellite(const Ephemeris& decoded, const Sky& sky, GpsTime time) {
  const Ephemeris sent = sky.constellation().broadcast(decoded.satellite, time).ephemeris;
  EXPECT_LT((state_at(decoded, time).ecef_m - state_at(sent, time).ecef_m).norm(), 0.05);
  EXPECT_NEAR(state_at(decoded, time).clock_s, state_at(sent, time).clock_s, 5e-11);
}

// An LDPC code's word starts with its information.
FieldReader checked(const Bits& symbols, int first, int count) {
  const NumberedBits bits = {part_of(symbols, first, first + count)};
  EXPECT_TRUE(bits.passes_crc());
  return {bits};
}

// The messages give times within a week, and the nearest week is meant.
void settle_weeks(Ephemeris& p, GpsTime now) {
  for (GpsTime* time : {&p.toe, &p.toc})
    *time = now + floor_mod(*time - now + kNsPerWeek / 2, kNsPerWeek) - kNsPerWeek / 2;
}

TEST(ModernMessages, Cnav2TellsTheTimeAndTheOrbit) {
  const Sky sky;
  for (const GpsTime time : kTimes) {
    Ephemeris p = Ephemeris::blank({System::kGps, 7});
    const Frame frame = cnav2_frame(sky, p.satellite, time);
    const Bits symbols = by_columns(std::span(frame.symbols).subspan(52), 46);
    FieldReader in = checked(symbols, 0, 600);
    EXPECT_EQ(in.whole(13), frame.start.week());
    EXPECT_EQ(in.whole(8), frame.start.ns_of_week() / (7200 * kNsPerSecond));
    in.whole(17);
    p.toe = p.toc = {300 * kNsPerSecond * in.whole(11)};
    read_modern_orbit(in, 26'559'710, false, p);
    in.whole(11);
    p.af0_s = in.scaled(-35, 26);
    p.af1_sps = in.scaled(-48, 20);
    settle_weeks(p, time);
    expect_one_satellite(p, sky, time);
    EXPECT_EQ(checked(symbols, 1200, 274).whole(8), 7);
  }
}

TEST(ModernMessages, Bcnav1TellsTheOrbitAndTheGroupDelays) {
  const Sky sky({.systems = {System::kBeidou}});
  for (const GpsTime time : kTimes) {
    Ephemeris p = Ephemeris::blank({System::kBeidou, time == kTimes[0] ? 21 : 39});
    const Frame frame = bcnav1_frame(sky, p.satellite, time);
    const Bits rows = by_columns(std::span(frame.symbols).subspan(72), 48);
    std::array<Bits, 2> subframes;
    for (int i = 0; i < 1728; ++i) subframes[i / 48 % 3 == 2 && i / 48 < 33 ? 1 : 0].push_back(rows[i]);
    checked(subframes[1], 0, 264);
    FieldReader in = checked(subframes[0], 0, 600);
    const int week = in.whole(13);
    EXPECT_EQ(beidou_time(week, 3600 * in.whole(8) + 18 * NumberedBits{frame.symbols}.whole(22, 8)),
              frame.start);
    in.whole(18);
    read_bcnav_orbit(in, week, p);
    read_bcnav_clock(in, week, p);
    settle_weeks(p, time);
    expect_one_satellite(p, sky, time);
    const Ephemeris sent = sky.constellation().broadcast(p.satellite, time).ephemeris;
    EXPECT_EQ(in.scaled(-34, 12), kBeidouB2a.group_delay_s(sent));
    in.whole(12);
    EXPECT_EQ(in.scaled(-34, 12), kBeidouB1C.group_delay_s(sent));
  }
}

TEST(ModernMessages, Bcnav2TellsTheOrbitInThreeFrames) {
  const Sky sky({.systems = {System::kBeidou}});
  const GpsTime start = beidou_time(834, 7200);
  Ephemeris p = Ephemeris::blank({System::kBeidou, 21});
  std::vector<FieldReader> frames;
  for (const int type : {10, 11, 30}) {
    const int number = static_cast<int>(frames.size());
    FieldReader& in = frames.emplace_back(
        checked(bcnav2_frame(sky, p.satellite, start + 3 * number * kNsPerSecond).symbols, 24, 288));
    EXPECT_EQ((std::array{in.whole(6), in.whole(6), in.whole(18)}), (std::array{21, type, 2400 + number}));
  }
  FieldReader orbit = {
      {pack({part_of(frames[0].bits.bits, 61, 264), part_of(frames[1].bits.bits, 42, 264)})}};
  read_bcnav_orbit(orbit, frames[0].whole(13), p);
  frames[2].whole(12);
  read_bcnav_clock(frames[2], 834, p);
  expect_one_satellite(p, sky, start);
}

TEST(ModernMessages, NavicTellsItsEphemerisExactly) {
  const Sky sky({.systems = {System::kNavic}});
  for (const GpsTime time : kTimes) {
    Ephemeris p = Ephemeris::blank({System::kNavic, 4});
    const Frame frame = navic_frame(sky, p.satellite, time);
    std::vector<FieldReader> in;
    for (size_t i = 0; i < 4; ++i) {
      in.push_back(checked(
          deconvolved(by_columns(std::span(frame.symbols).subspan(600 * i + 16, 584), 8), Bits(6)).bits, 0,
          286));
      EXPECT_EQ(in[i].bits.whole(9, 17), frame.start.ns_of_week() / (12 * kNsPerSecond) + i + 1);
      in[i].whole(30);
    }
    auto& terms = p.as<NavicTerms>();
    EXPECT_EQ(in[0].whole(10), frame.start.week() % 1024);
    p.af0_s = in[0].scaled(-31, 22);
    p.af1_sps = in[0].scaled(-43, 16);
    p.af2_sps2 = in[0].scaled(-55, 8);
    terms.ura_index = in[0].whole(4);
    p.toc = {16 * kNsPerSecond * in[0].whole(16)};
    terms.tgd_s = in[0].scaled(-31, 8);
    p.delta_n_radps = in[0].radians(-41, 22);
    terms.iodec = in[0].whole(8);
    p.health = in[0].whole(12);
    for (double* term : {&p.cuc_rad, &p.cus_rad, &p.cic_rad, &p.cis_rad}) *term = in[0].scaled(-28, 15);
    for (double* term : {&p.crc_m, &p.crs_m}) *term = in[0].scaled(-4, 15);
    p.i_dot_radps = in[0].radians(-43, 14);
    p.m0_rad = in[1].radians(-31, 32);
    p.toe = {16 * kNsPerSecond * in[1].whole(16)};
    p.e = in[1].positive(-33, 32);
    p.sqrt_a = in[1].positive(-19, 32);
    for (double* angle : {&p.omega0_rad, &p.omega_rad}) *angle = in[1].radians(-31, 32);
    p.omega_dot_radps = in[1].radians(-41, 22);
    p.i0_rad = in[1].radians(-31, 32);
    settle_weeks(p, time);
    EXPECT_EQ(p, sky.constellation().broadcast(p.satellite, frame.start).ephemeris);
  }
}

// The terms were broadcast on 2023-03-12. The values are those of the reference program by BDGIM's authors,
// Li and Wang.
TEST(Bdgim, AgreesWithItsAuthorsProgram) {
  const beidou::BdgimTerms alpha = {35.5, 2, 12, 13.375, -17.25, 1.125, 1, 3, 0.375};
  const auto at = [](double mjd) { return GpsTime{ns_from_seconds((mjd - 44'244) * 86'400)}; };
  EXPECT_NEAR(beidou::bdgim_vertical_tecu(alpha, at(60'015.26), {30, 120, 0}), 81.075, 0.002);
  EXPECT_NEAR(beidou::bdgim_vertical_tecu(alpha, at(60'015.6), {-40, -60, 0}), 44.506, 0.002);
  EXPECT_NEAR(beidou::bdgim_vertical_tecu(alpha, at(61'405.45), {55, 10, 0}), 35.148, 0.002);
}

TEST(Bdgim, IsFittedToTheSimulatedIonosphere) {
  double delay_squares = 0, miss_squares = 0;
  for (int i = 0; i < 100; ++i) {
    const Geodetic place = {std::fmod(i * 37.0, 140) - 70, std::fmod(i * 101.0, 360) - 180, 0};
    const GpsTime time = GpsTime::from_week(2190 + i, i * 4321 * kNsPerSecond);
    const Sky sky = Sky().with_run_start(time).with_route({place});
    const Geodetic point = {place.lat_deg + i % 11 - 5, place.lon_deg + i % 13 - 6, 0};
    const double delay_m = sky.vertical_ionosphere_m(time, point);
    delay_squares += delay_m * delay_m / 100;
    miss_squares += std::pow(delay_m - 0.16229 * beidou::bdgim_vertical_tecu(beidou::nearest_bdgim(sky, time),
                                                                             time, point),
                             2) /
                    100;
  }
  std::cout << std::sqrt(delay_squares) << " m before, and " << std::sqrt(miss_squares) << " m after\n";
  EXPECT_LT(std::sqrt(miss_squares), 0.1 * std::sqrt(delay_squares));
}

}  // namespace
}  // namespace navforge::testing::modern
