#include "navforge/engine/gnss/systems/gps/gps.hpp"

#include <array>

#include "navforge/engine/gnss/orbits/ephemeris.hpp"
#include "navforge/engine/gnss/signals/bits.hpp"

namespace navforge::gnss {
namespace {

// IS-GPS-200, tables 3-Ia and 6-I.
constexpr std::array kG2DelayChips = {5,   6,   7,   8,   17,  18,  139, 140, 141, 251, 252, 254, 255, 256,
                                      257, 258, 469, 470, 471, 472, 473, 474, 509, 512, 513, 514, 515, 516,
                                      859, 860, 861, 862, 339, 208, 711, 189, 263, 537, 663, 942, 173, 900};

double l1ca_group_delay_s(const Ephemeris& p) { return p.as<GpsTerms>().group_delay_s(GpsTerms::kIscL1Ca); }

template <System kSystem>
constexpr std::array kL1CaComponents = {
    Component{.name = "gps_l1ca",
              .code_length_chips = 1023,
              .code_period_ns = 1'000'000,
              .code = [](int prn) { return ca_code(kG2DelayChips.at(code_row<kSystem>(prn))); },
              .message = lnav_frame}};

}  // namespace

Bits ca_code(size_t g2_delay_chips) {
  Bits g2 = register_sequence(10, 0b11'1010'0110, 0x3FF, 1023);  // stages 2, 3, 6, 8, 9 and 10
  std::ranges::rotate(g2, g2.end() - static_cast<ptrdiff_t>(g2_delay_chips));
  return exclusive_or(g2, register_sequence(10, 0b10'0000'0100, 0x3FF, 1023));
}

constexpr Signal kGpsL1Ca{.name = "gps_l1ca",
                          .rinex_code = "1C",
                          .nmea_id = '1',
                          .system = System::kGps,
                          .centre_hz = kGpsL1Hz,
                          .edge_rate_hz = 1.023e6,
                          .components = kL1CaComponents<System::kGps>,
                          .group_delay_s = l1ca_group_delay_s};

constexpr Signal kQzssL1Ca{.name = "qzss_l1ca",
                           .rinex_code = "1C",
                           .nmea_id = '1',
                           .system = System::kQzss,
                           .centre_hz = kGpsL1Hz,
                           .edge_rate_hz = 1.023e6,
                           .components = kL1CaComponents<System::kQzss>,
                           .group_delay_s = l1ca_group_delay_s};

}  // namespace navforge::gnss
