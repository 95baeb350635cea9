#pragma once

#include "navforge/engine/config/location.hpp"
#include "navforge/kernels/synthesis/sample_format.hpp"

namespace navforge::sim {

/// The file that a radio's own playback program takes: I then Q, little-endian, with no header.
struct Player {
  std::string_view name;
  kernels::ValueType type;
  double gain;  // against the usual six standard deviations to the format's full scale
  int converter_bits;
  config::Range sample_rate_hz;
};

// A bladeRF takes the low 12 bits, and wraps beyond them, so it gets eight standard deviations. A Pluto takes
// the high 12. It and a USRP interpolate, which overshoots, so they keep as much room.
inline constexpr std::array<Player, 4> kPlayers = {{
    {"hackrf", kernels::ValueType::kInt8, 1, 16, {2e6, 20e6}},
    {"bladerf", kernels::ValueType::kInt16, 0.75 / 16, 16, {1e6, 61.44e6}},
    {"pluto", kernels::ValueType::kInt16, 0.75, 12, {2.084e6, 61.44e6}},
    {"usrp", kernels::ValueType::kInt16, 0.75, 12, {1e6, 5e8}},
}};

}  // namespace navforge::sim
