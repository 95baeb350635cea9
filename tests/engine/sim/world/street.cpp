#include "street.hpp"

namespace navforge::testing {

using namespace gnss;
using namespace sim;

std::vector<SignalTruth> default_sky() {
  std::vector<SignalTruth> sky = record_of<SignalTruth>(street(R"("channels": [{}])"), "satellites", 0);
  std::erase_if(sky, [](const SignalTruth& truth) { return !truth.visible; });
  return sky;
}

const SignalTruth& chosen_satellite() {
  static const SignalTruth kChosen = [] {
    for (const SignalTruth& truth : default_sky()) {
      const std::vector<uint8_t> code = truth.signal->components[0].code(truth.satellite.prn);
      const auto has_no_lobe = [&](size_t lag) {
        int sum = 0;
        for (size_t i = 0; i < code.size(); ++i) sum += code[i] == code[(i + lag) % code.size()] ? 1 : -1;
        return sum == -1;
      };
      if (truth.elevation_deg > 20 && truth.elevation_deg < 65 && has_no_lobe(1) && has_no_lobe(2))
        return truth;
    }
    throw std::logic_error("no satellite suits");
  }();
  return kChosen;
}

Scenario lone_satellite(const std::string& keys, std::vector<std::string> settings) {
  const SignalTruth& chosen = chosen_satellite();
  settings.insert(settings.begin(),
                  {fmt::format("/sky/satellites={}", to_string(chosen.satellite)),
                   fmt::format("/origin/heading_deg={}", chosen.azimuth_deg),
                   R"(/channels=[{"sample_rate_hz": 4092000, "format": "cf32", "noise": false}])",
                   R"(/observables={"rate_hz": 10, "noise": false})"});
  return street(keys, settings);
}

Scenario leaving_a_wall(bool with_wall) {
  const SignalTruth& chosen = chosen_satellite();
  const std::string wall = fmt::format(
      R"({{"position_m": [{}, {}], "size_m": [50, 1, 200], "heading_deg": {}, "base_m": 0, "reflection_loss_db": 10}})",
      -8.5 * std::sin(chosen.azimuth_deg * kRadPerDeg), -8.5 * std::cos(chosen.azimuth_deg * kRadPerDeg),
      chosen.azimuth_deg);
  const std::string drive = R"("trajectory": {"speed_mps": 10, "segments": [{"duration_s": 1}]})";
  if (!with_wall) return lone_satellite(drive);
  return lone_satellite(fmt::format(
      R"({}, "surroundings": {{"buildings": [{}], "echoes": [{{"delay_m": 1000, "loss_db": 100, "blocks_direct": true}}]}})",
      drive, wall));
}

double wall_detour_m(double t_s, double elevation_deg) {
  return 2 * (8 + 10 * t_s) * std::cos(elevation_deg * kRadPerDeg);
}

std::string satellite_event(const std::string& keys) {
  return fmt::format(R"("sky": {{"events": [{{"satellite": "{}", {}}}]}})",
                     to_string(chosen_satellite().satellite), keys);
}

// A rise, a level part and a fall, from intersecting two triangles.
double textbook_envelope_chips(double delay_chips, double ratio, double spacing_chips) {
  return ratio * std::min({delay_chips / (1 + ratio), spacing_chips / 2,
                           std::max(0.0, 1 + spacing_chips / 2 - delay_chips) / (2 - ratio)});
}

std::string half_amplitude_echo(double delay_chips, double phase_deg, const std::string& more) {
  return fmt::format(
      R"("surroundings": {{"echoes": [{{"delay_m": {}, "loss_db": 6.0206, "phase_deg": {}{}}}]}})",
      delay_chips * kCaChipM, phase_deg, more);
}

}  // namespace navforge::testing
