#include <fmt/ranges.h>

#include <numbers>

#include "heard.hpp"
#include "navforge/engine/gnss/orbits/cnav_times.hpp"
#include "navforge/engine/gnss/orbits/system_model.hpp"

namespace navforge::testing {
namespace {

using namespace gnss;

using std::numbers::pi;

// From the ICDs. The tracked part is the pilot where there is one, less any BOC(6, 1).
struct Tracked {
  const char* signal;
  const char* satellite;
  double sample_rate_hz;
  double chip_rate_hz;
  bool subcarrier;     // BOC(1,1)
  double pilot_share;  // of the signal's power; 0 with no pilot
  double coherent_s;
  // A message that has no time gets it from this one.
  const char* other_signal = nullptr;
  const char* other_satellite = nullptr;
};

void PrintTo(const Tracked& tracked, std::ostream* out) {
  *out << tracked.signal;
}  // NOLINT(readability-identifier-naming)

constexpr std::array<Tracked, 23> kTracked = {{
    {"gps_l1ca", "G18", 2.6e6, 1.023e6, false, 0, 0.01},
    {"galileo_e1", "E05", 5e6, 1.023e6, true, 0.5, 0.008},
    {"beidou_b1i", "C08", 5e6, 2.046e6, false, 0, 0.01},
    {"gps_l1c", "G05", 5e6, 1.023e6, true, 29.0 / 44, 0.01},
    {"gps_l2c", "G13", 2.5e6, 1.023e6, false, 0.5, 0.02},
    {"gps_l5", "G05", 25e6, 10.23e6, false, 0.5, 0.01},
    {"qzss_l1ca", "J02", 2.5e6, 1.023e6, false, 0, 0.01},
    {"qzss_l1c", "J03", 5e6, 1.023e6, true, 29.0 / 44, 0.01},
    {"qzss_l2c", "J02", 2.5e6, 1.023e6, false, 0.5, 0.02},
    {"qzss_l5", "J03", 25e6, 10.23e6, false, 0.5, 0.01},
    {"galileo_e5a", "E07", 25e6, 10.23e6, false, 0.5, 0.01},
    {"galileo_e5b", "E05", 25e6, 10.23e6, false, 0.5, 0.01},
    {"galileo_e5", "E07", 56e6, 10.23e6, false, 0.5, 0.01},
    {"galileo_e6", "E05", 12.5e6, 5.115e6, false, 0.5, 0.01, "galileo_e1", "E05"},
    {"beidou_b2i", "C03", 5e6, 2.046e6, false, 0, 0.002},
    {"beidou_b3i", "C11", 25e6, 10.23e6, false, 0, 0.01},
    {"beidou_b1c", "C38", 5e6, 1.023e6, true, 29.0 / 44, 0.01},
    {"beidou_b2a", "C40", 25e6, 10.23e6, false, 0.5, 0.01},
    {"beidou_b2b", "C38", 25e6, 10.23e6, false, 0, 0.001},
    {"glonass_g1", "R06", 10e6, 0.511e6, false, 0, 0.01},
    {"glonass_g2", "R23", 8e6, 0.511e6, false, 0, 0.01},
    {"navic_l5", "I03", 2.5e6, 1.023e6, false, 0, 0.01},
    {"sbas_l1", "S30", 2.5e6, 1.023e6, false, 0, 0.002, "beidou_b1i", "C03"},
}};

// Kaplan and Hegarty's jitter of a Costas loop. A pilot has no squaring loss.
double carrier_theory_m(const Tracked& tracked, double cn0_hz, double wavelength_m) {
  const double squaring = tracked.pilot_share > 0 ? 1 : 1 + 1 / (2 * tracked.coherent_s * cn0_hz);
  return wavelength_m / (2 * pi) * std::sqrt(receiver::LoopConfig().pll_hz / cn0_hz * squaring);
}

// Betz and Kolodziejski's early-late jitter, for a sharp filter. f is in chip rates.
double code_theory_m(const Tracked& tracked, double cn0_hz, double bandwidth_hz, double dll_hz) {
  const double edge = bandwidth_hz / 2 / tracked.chip_rate_hz;
  const double spacing_chips = std::min(tracked.chip_rate_hz / bandwidth_hz, tracked.subcarrier ? 0.25 : 0.5);
  double power = 0;
  double noise = 0;
  double slope = 0;
  for (int step = 0; step < 1000; ++step) {
    const double f = (step + 0.5) / 1000 * edge;
    const double density =
        std::pow(std::sin(pi * f) / f * (tracked.subcarrier ? std::tan(pi * f / 2) : 1), 2);
    const double gain = std::sin(pi * f * spacing_chips);
    power += density;
    noise += density * gain * gain;
    slope += 2 * pi * f * density * gain;
  }
  const double squaring = 1 + 1 / (tracked.coherent_s * cn0_hz);
  return kSpeedOfLightMps / tracked.chip_rate_hz / slope *
         std::sqrt(dll_hz / cn0_hz * noise * power * squaring);
}

// One satellite, since others would add their cross-correlation to the noise.
std::unique_ptr<Heard> hear(const Tracked& tracked, double cn0_dbhz, int duration_s, double dll_hz) {
  const char* other = tracked.other_satellite != nullptr ? tracked.other_satellite : tracked.satellite;
  const std::string channel =
      tracked.other_signal != nullptr ? fmt::format(R"(, {{"signals": ["{}"]}})", tracked.other_signal) : "";
  return std::make_unique<Heard>(
      kBeijing + fmt::format(R"("duration_s": {}, "seed": {}, "sky": {{"cn0_dbhz": {}, "satellites": ["{}"]}},
      "channels": [{{"signals": ["{}"], "sample_rate_hz": {}}}{}])",
                             duration_s, cn0_dbhz, cn0_dbhz,
                             fmt::join(std::set<std::string_view>{tracked.satellite, other}, R"(", ")"),
                             tracked.signal, tracked.sample_rate_hz, channel),
      receiver::Config{
          .satellites = {parse_satellite(tracked.satellite).value(), parse_satellite(other).value()},
          .loops = {.dll_hz = dll_hz}});
}

void expect_theory(const Tracked& tracked, const Heard& heard, double cn0_dbhz, int from_s, double dll_hz) {
  const SatelliteId satellite = parse_satellite(tracked.satellite).value();
  const sim::Channel& channel = heard.scenario.channels[0];
  const Signal& signal = *channel.signals[0];
  const double carrier_hz = signal.carrier_hz(*heard.scenario.stage.sky, satellite);
  const double wavelength_m = kSpeedOfLightMps / carrier_hz;
  Errors code_m;
  Errors carrier_m;
  Errors stated_m;
  double cn0_sum_db = 0;
  std::optional<double> whole_cycles;
  for (const receiver::Epoch& epoch : heard.epochs) {
    const auto found = std::ranges::find(epoch.measurements, &signal, &receiver::Measurement::signal);
    if (epoch.t_ns < from_s * kNsPerSecond || found == epoch.measurements.end()) continue;
    const receiver::Measurement& seen = *found;
    ASSERT_EQ(seen.satellite, satellite);
    const Reception truth = heard.reception(signal, satellite, epoch.t_ns);
    const Eigen::Vector3d antenna_m = heard.antenna_ecef_m(epoch.t_ns);
    const double cycles = seen.carrier_cycles - truth.carrier_range_m(antenna_m) / wavelength_m;
    if (!whole_cycles) whole_cycles = std::round(cycles);  // once, so that a slip shows
    code_m.add(seen.pseudorange_m - truth.pseudorange_m(antenna_m));
    carrier_m.add((cycles - *whole_cycles) * wavelength_m);
    stated_m.add(seen.pseudorange_sigma_m);
    cn0_sum_db += seen.cn0_dbhz;
  }
  ASSERT_GE(code_m.count, 9.9 * (heard.summary->duration_s - from_s)) << tracked.signal << " at " << cn0_dbhz;
  const double cn0_hz = std::pow(10, cn0_dbhz / 10) * (tracked.pilot_share > 0 ? tracked.pilot_share : 1);
  const double room_hz =
      tracked.sample_rate_hz - 2 * (std::abs(carrier_hz - channel.lo_hz) + signal.sideband_hz);
  const double code_ratio =
      code_m.rms() / code_theory_m(tracked, cn0_hz,
                                   channel.bandwidth_hz <= room_hz ? channel.bandwidth_hz : 0.8 * room_hz,
                                   dll_hz);
  const double carrier_ratio = carrier_m.rms() / carrier_theory_m(tracked, cn0_hz, wavelength_m);
  fmt::print(
      "{} at {} dB-Hz, read as {:.2f}: code {:.3f} m, {:.2f} of theory; carrier {:.2f} mm, {:.2f} of "
      "theory\n",
      tracked.signal, cn0_dbhz, cn0_sum_db / code_m.count, code_m.rms(), code_ratio, 1e3 * carrier_m.rms(),
      carrier_ratio);
  EXPECT_NEAR(code_ratio, 1, 0.2);
  EXPECT_NEAR(carrier_ratio, 1, 0.2);
  EXPECT_NEAR(stated_m.rms() / code_m.rms(), 1, 0.25);
  EXPECT_NEAR(cn0_sum_db / code_m.count, cn0_dbhz, 0.5);
}

// A modern message has finer steps than the legacy one, and other reference times.
void expect_same_orbit(const Ephemeris& decoded, const Ephemeris& sent, const Signal& signal, GpsTime time) {
  for (const double later_s : {0, 3000}) {
    const SatelliteState ours = state_at(decoded, time, later_s);
    const SatelliteState theirs = state_at(sent, time, later_s);
    EXPECT_LT((ours.ecef_m - theirs.ecef_m).norm(), 0.03);
    EXPECT_NEAR(ours.clock_s - signal.group_delay_s(decoded), theirs.clock_s - signal.group_delay_s(sent),
                2e-10);
  }
}

class EachSignal : public ::testing::TestWithParam<Tracked> {};

// The code loop is wide, so that half a minute has enough independent errors.
TEST_P(EachSignal, FollowsTheoryAt35DbHzAndDecodes) {
  constexpr double kDllHz = 2;
  const std::unique_ptr<Heard> heard = hear(GetParam(), 35, 68, kDllHz);
  expect_theory(GetParam(), *heard, 35, 40, kDllHz);
  const Signal& signal = *heard->scenario.channels[0].signals[0];
  const SatelliteId satellite = parse_satellite(GetParam().satellite).value();
  int count = 0;
  for (auto [decoded, time, message] : heard->summary->broadcasts.decoded()) {
    if (decoded.satellite != satellite) continue;
    ++count;
    Ephemeris sent = heard->scenario.stage.sky->constellation().broadcast(satellite, time).ephemeris;
    if (!message.empty()) {
      expect_same_orbit(decoded, sent, signal, time);
      continue;
    }
    std::ranges::fill(model_of(satellite.system).modern_delays_s(sent), std::nullopt);
    decoded.fit_interval_h = sent.fit_interval_h;  // not sent
    EXPECT_TRUE(decoded == sent);
  }
  EXPECT_GT(count, 0);
}

INSTANTIATE_TEST_SUITE_P(Jitter, EachSignal, ::testing::ValuesIn(kTracked),
                         [](const auto& row) { return row.param.signal; });

void expect_theory_at(const Tracked& tracked, std::initializer_list<double> levels_dbhz, int duration_s) {
  const double dll_hz = receiver::LoopConfig().dll_hz;
  for (const double cn0_dbhz : levels_dbhz)
    expect_theory(tracked, *hear(tracked, cn0_dbhz, duration_s, dll_hz), cn0_dbhz, 30, dll_hz);
}

TEST(Jitter, GpsFollowsTheory) { expect_theory_at(kTracked[0], {30, 50}, 230); }

TEST(Jitter, DISABLED_AtEveryLevel) {
  for (const Tracked& tracked : std::span(kTracked).first(3))
    expect_theory_at(tracked, {30, 35, 40, 45, 50}, 330);
}

}  // namespace
}  // namespace navforge::testing
