#include "navforge/engine/gnss/systems/navic/navic.hpp"

#include "navforge/engine/gnss/orbits/ephemeris.hpp"
#include "navforge/engine/gnss/signals/bits.hpp"

namespace navforge::gnss {
namespace {

// IRNSS SIS ICD for SPS, table 7. The registers are those of GPS's C/A code, but G2 starts from these.
constexpr std::array kNavicG2Starts = {0b1110100111, 0b0000100110, 0b1000110100, 0b0101110010, 0b1110110000,
                                       0b0001101011, 0b0000010100, 0b0100110000, 0b0010011000, 0b1101100100,
                                       0b0001001100, 0b1101111100, 0b1011010010, 0b0111101010};

Bits navic_l5_code(int prn) {
  return exclusive_or(register_sequence(10, 0b11'1010'0110, kNavicG2Starts.at(prn - 1), 1023),
                      register_sequence(10, 0b10'0000'0100, 0x3FF, 1023));
}

// 6.2.1.5.
double navic_l5_group_delay_s(const Ephemeris& p) {
  constexpr double kRatio = 2'492'028'000 / kGpsL5Hz;
  return kRatio * kRatio * p.as<NavicTerms>().tgd_s;
}

constexpr std::array kNavicL5Components = {Component{.name = "navic_l5",
                                                     .code_length_chips = 1023,
                                                     .code_period_ns = 1'000'000,
                                                     .code = navic_l5_code,
                                                     .message = navic_frame}};

}  // namespace

constexpr Signal kNavicL5{.name = "navic_l5",
                          .rinex_code = "5A",
                          .nmea_id = '1',
                          .system = System::kNavic,
                          .centre_hz = kGpsL5Hz,
                          .edge_rate_hz = 1.023e6,
                          .least_power_dbw = -159,
                          .components = kNavicL5Components,
                          .group_delay_s = navic_l5_group_delay_s};

}  // namespace navforge::gnss
