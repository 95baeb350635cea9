#include "navforge/engine/gnss/systems/galileo/galileo.hpp"

#include <array>

#include "navforge/engine/gnss/orbits/ephemeris.hpp"
#include "navforge/engine/gnss/signals/fec.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"
#include "navforge/engine/gnss/systems/galileo/galileo_e5_secondary_codes.hpp"
#include "navforge/engine/gnss/systems/galileo/galileo_e6_codes.hpp"

namespace navforge::gnss {
namespace {

constexpr double kE6Hz = 1'278'750'000;

// HAS SIS ICD, 2.3 and 2.4.1: a page of C/NAV, with the header of a dummy page, as there are no corrections
// to send.
Frame e6b_page(const Sky& /*sky*/, SatelliteId /*satellite*/, GpsTime time) {
  const Bits page = with_crc(pack({{-1, 14}, {0xAF3BC3, 24}, alternating_bits(0, 424)}), 462);
  return {time - floor_mod(time.ns, kNsPerSecond), 1'000'000,
          pack({{0b1011'0111'0111'0000, 16}, galileo_coded(page)})};
}

// The signal is B less C (OS SIS ICD, 2.3.2).
constexpr std::array kGalileoE6Components = {
    Component{.name = "galileo_e6b",
              .code_length_chips = 5115,
              .code_period_ns = 1'000'000,
              .code = [](int prn) { return bits_from_hex(galileo::kE6bCodes.at(prn - 1), 5115); },
              .power_share = 0.5,
              .phase_deg = 180,
              .message = e6b_page},
    Component{.name = "galileo_e6c",
              .code_length_chips = 5115,
              .code_period_ns = 1'000'000,
              .code = [](int prn) { return bits_from_hex(galileo::kE6cCodes.at(prn - 1), 5115); },
              .power_share = 0.5,
              .secondary_code =
                  [](int prn) { return bits_from_hex(galileo::kE5aQSecondaryCodes.at(prn - 1), 100); }}};

}  // namespace

// No open message tells its group delay, so it is scaled from E1's as E5b's is.
constexpr Signal kGalileoE6{.name = "galileo_e6",
                            .rinex_code = "6C",
                            .nmea_id = '5',
                            .system = System::kGalileo,
                            .centre_hz = kE6Hz,
                            .edge_rate_hz = 5.115e6,
                            .least_power_dbw = -155.25,
                            .components = kGalileoE6Components,
                            .group_delay_s = [](const Ephemeris& p) {
                              return p.as<GalileoTerms>().bgd_e5b_s * std::pow(kGpsL1Hz / kE6Hz, 2);
                            }};

}  // namespace navforge::gnss
