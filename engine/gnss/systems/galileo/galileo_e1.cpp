#include "navforge/engine/gnss/systems/galileo/galileo.hpp"

#include <array>

#include "navforge/engine/gnss/orbits/ephemeris.hpp"
#include "navforge/engine/gnss/signals/bits.hpp"
#include "navforge/engine/gnss/systems/galileo/galileo_e1_codes.hpp"

namespace navforge::gnss {
namespace {

Bits galileo_e1b_code(int prn) { return bits_from_hex(galileo::kE1bCodes.at(prn - 1), 4092); }
Bits galileo_e1c_code(int prn) { return bits_from_hex(galileo::kE1cCodes.at(prn - 1), 4092); }

// CBOC(6, 1, 1/11): BOC(1, 1), plus or minus BOC(6, 1) with a tenth of its power (OS SIS ICD, 2.3.3).
constexpr std::array<float, 12> cboc_chip(float sign) {
  constexpr float kRootOfATenth = 0.31622777F;
  std::array<float, 12> levels{};
  for (size_t i = 0; i < levels.size(); ++i) {
    levels[i] = (i < 6 ? 1.0F : -1.0F) + (i % 2 == 0 ? sign : -sign) * kRootOfATenth;
  }
  return levels;
}
constexpr std::array kE1bChip = cboc_chip(1);
constexpr std::array kE1cChip = cboc_chip(-1);

// The signal is B less C.
constexpr std::array kGalileoE1Components = {
    Component{.name = "galileo_e1b",
              .code_length_chips = 4092,
              .code_period_ns = 4'000'000,
              .code = galileo_e1b_code,
              .chip_shape = kE1bChip,
              .power_share = 0.5,
              .phase_deg = 180,
              .message = inav_e1_frame},
    Component{.name = "galileo_e1c",
              .code_length_chips = 4092,
              .code_period_ns = 4'000'000,
              .code = galileo_e1c_code,
              .chip_shape = kE1cChip,
              .power_share = 0.5,
              .secondary_code = [](int) { return bits_from_hex("380AD90", 25); }}};

}  // namespace

// The clock of I/NAV is that of E1 and E5b together, against which E1 is late by their BGD (OS SIS
// ICD, 5.1.5).
constexpr Signal kGalileoE1{
    .name = "galileo_e1",
    .rinex_code = "1C",
    .nmea_id = '7',
    .system = System::kGalileo,
    .centre_hz = kGpsL1Hz,
    .edge_rate_hz = 2.046e6,
    .least_power_dbw = -157.25,
    .components = kGalileoE1Components,
    .group_delay_s = [](const Ephemeris& p) { return p.as<GalileoTerms>().bgd_e5b_s; }};

}  // namespace navforge::gnss
