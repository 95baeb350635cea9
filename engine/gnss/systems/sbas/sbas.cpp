#include "navforge/engine/gnss/systems/sbas/sbas.hpp"

#include "navforge/engine/gnss/systems/gps/gps.hpp"

namespace navforge::gnss {
namespace {

// RTCA DO-229, table A-1, from PRN 120.
constexpr std::array kSbasG2DelayChips = {145, 175, 52,  21,  237, 235, 886, 657, 634, 762,  355, 1012, 176,
                                          603, 130, 359, 595, 68,  386, 797, 456, 499, 883,  307, 127,  211,
                                          121, 118, 163, 628, 853, 484, 289, 811, 202, 1021, 463, 568,  904};

constexpr std::array kSbasL1Components = {Component{
    .name = "sbas_l1",
    .code_length_chips = 1023,
    .code_period_ns = 1'000'000,
    .code = [](int prn) { return ca_code(kSbasG2DelayChips.at(prn - facts_of(System::kSbas).first_prn)); },
    .message = sbas_frame}};

}  // namespace

// The broadcast clock is that of this signal, so it has no group delay.
constexpr Signal kSbasL1{.name = "sbas_l1",
                         .rinex_code = "1C",
                         .nmea_id = '1',
                         .system = System::kSbas,
                         .centre_hz = kGpsL1Hz,
                         .edge_rate_hz = 1.023e6,
                         .least_power_dbw = -161,
                         .components = kSbasL1Components,
                         .group_delay_s = [](const Ephemeris&) { return 0.0; }};

}  // namespace navforge::gnss
