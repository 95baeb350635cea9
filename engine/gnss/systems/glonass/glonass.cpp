#include "navforge/engine/gnss/systems/glonass/glonass.hpp"

#include <array>

#include "navforge/engine/gnss/orbits/ephemeris.hpp"
#include "navforge/engine/gnss/signals/bits.hpp"

namespace navforge::gnss {
namespace {

// The standard accuracy code, which every slot sends on both bands.
// GLONASS ICD 5.1, 3.3.2.1: stage 7 of 1 + x^5 + x^9, which is two chips ahead of the last.
Bits glonass_ca_code(int /*slot*/) {
  const Bits last_stage = register_sequence(9, 0b1'0001'0000, 0x1FF, 2 + 511);
  return {last_stage.begin() + 2, last_stage.end()};
}

constexpr std::array kGlonassCaComponents = {Component{.name = "glonass_ca",
                                                       .code_length_chips = 511,
                                                       .code_period_ns = 1'000'000,
                                                       .code = glonass_ca_code,
                                                       .message = glonass_frame}};

}  // namespace

// The broadcast clock is that of this signal, so it has no group delay.
constexpr Signal kGlonassG1{.name = "glonass_g1",
                            .rinex_code = "1C",
                            .nmea_id = '1',
                            .system = System::kGlonass,
                            .centre_hz = 1'602'000'000,
                            .channel_step_hz = 562'500,
                            .edge_rate_hz = 0.511e6,
                            .least_power_dbw = -161,
                            .components = kGlonassCaComponents,
                            .group_delay_s = [](const Ephemeris&) { return 0.0; }};

// Delta tau_n is the delay of this signal behind G1 (GLONASS ICD 5.1, 4.4).
constexpr Signal kGlonassG2{
    .name = "glonass_g2",
    .rinex_code = "2C",
    .nmea_id = '3',
    .system = System::kGlonass,
    .centre_hz = 1'246'000'000,
    .channel_step_hz = 437'500,
    .edge_rate_hz = 0.511e6,
    .least_power_dbw = -161,
    .components = kGlonassCaComponents,
    .group_delay_s = [](const Ephemeris& ephemeris) { return ephemeris.as<GlonassTerms>().delta_tau_s; }};

}  // namespace navforge::gnss
