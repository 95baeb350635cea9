#include "navforge/engine/gnss/systems/gps/gps.hpp"

#include <array>

#include "navforge/engine/gnss/orbits/ephemeris.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"

namespace navforge::gnss {
namespace {

// IS-GPS-800, tables 3.2-2 and 6.3-1.
constexpr std::array kPilotWeilIndices = {5111, 5109, 5108, 5106, 5103, 5101, 5100, 5098, 5095, 5094, 5093,
                                          5091, 5090, 5081, 5080, 5069, 5068, 5054, 5044, 5027, 5026, 5014,
                                          5004, 4980, 4915, 4909, 4893, 4885, 4832, 4824, 4591, 3706, 4311,
                                          5024, 4352, 4678, 5034, 5085, 3646, 4868, 3668, 4211};
constexpr std::array kPilotInsertions = {412,  161,  1,   303,  207,  4971, 4496, 5,    4557, 485,  253,
                                         4676, 1,    66,  4485, 282,  193,  5211, 729,  4848, 982,  5955,
                                         9805, 670,  464, 29,   429,  394,  616,  9457, 4429, 4771, 9864,
                                         9753, 9859, 328, 1,    4733, 164,  135,  174,  132};
constexpr std::array kDataWeilIndices = {5097, 5110, 5079, 4403, 4121, 5043, 5042, 5104, 4940, 5035, 4372,
                                         5064, 5084, 5048, 4950, 5019, 5076, 3736, 4993, 5060, 5061, 5096,
                                         4983, 4783, 4991, 4815, 4443, 4769, 4879, 4894, 4985, 5056, 4834,
                                         4456, 4056, 3804, 3672, 4205, 3348, 4152, 3883, 3473};
constexpr std::array kDataInsertions = {181,  359,   72,  1110, 1480, 5034, 4622, 1,    4547, 826,  6284,
                                        4195, 368,   1,   4796, 523,  151,  713,  9850, 5734, 34,   6142,
                                        190,  644,   467, 5384, 801,  594,  4450, 9437, 4307, 5906, 9753,
                                        4799, 10126, 241, 1245, 1274, 1456, 9967, 235,  512};

// Tables 3.2-3 and 6.3-2. Only QZSS has the second register.
constexpr std::array kOverlayPolynomials = {
    05111, 05421, 05501, 05403, 06417, 06141, 06351, 06501, 06205, 06235, 07751, 06623, 06733, 07627,
    05667, 05051, 07665, 06325, 04365, 04745, 07633, 06747, 04475, 04225, 07063, 04423, 06651, 04161,
    07237, 04473, 05477, 06163, 05403, 05403, 05403, 05403, 05403, 06501, 06501, 06501, 06501, 06501};
constexpr std::array kOverlayStarts = {
    03266, 02040, 01527, 03307, 03756, 03026, 00562, 00420, 03415, 00337, 00265, 01230, 02204, 01440,
    02412, 03516, 02761, 03750, 02701, 01206, 01544, 01774, 00546, 02213, 03707, 02051, 03650, 01777,
    03203, 01762, 02100, 00571, 00500, 00254, 03445, 02542, 01257, 00211, 00534, 01420, 03401, 00714};
constexpr std::array kSecondOverlayStarts = {03261, 01760, 00430, 03477, 01676,
                                             01636, 02411, 01473, 02266, 02104};

// 3.2.2.1.1.
Bits l1c_code(int weil_index, int insertion) {
  const Bits weil = weil_code(10'223, weil_index, 0, 10'223);
  return pack({part_of(weil, 0, insertion - 1), {0b0110100, 7}, part_of(weil, insertion - 1, 10'223)});
}

// 3.2.2.1.2.
template <System kSystem>
Bits l1c_overlay(int prn) {
  const size_t row = code_row<kSystem>(prn);
  const Bits first = register_sequence(11, kOverlayPolynomials.at(row) >> 1, kOverlayStarts.at(row), 1800);
  return kSystem == System::kGps
             ? first
             : exclusive_or(first, register_sequence(11, 05001 >> 1, kSecondOverlayStarts.at(prn - 1), 1800));
}

// TMBOC (3.3): four chips of each 33 have the fast subcarrier, and the others the slow one.
template <System kSystem, bool kFast>
Bits l1c_pilot_chips(int prn) {
  Bits chips =
      l1c_code(kPilotWeilIndices.at(code_row<kSystem>(prn)), kPilotInsertions.at(code_row<kSystem>(prn)));
  for (size_t i = 0; i < chips.size(); ++i) {
    const size_t place = i % 33;
    if ((place == 0 || place == 4 || place == 6 || place == 29) != kFast) chips[i] = kSilentChip;
  }
  return chips;
}

double l1c_group_delay_s(const Ephemeris& p) {
  return p.as<GpsTerms>().group_delay_s(GpsTerms::kIscL1cPilot);
}

// The pilot has three quarters of the power. Both parts are in phase with P(Y), which leads C/A by 90 degrees
// (3.2.1.6).
template <System kSystem>
constexpr std::array kL1cComponents = {
    Component{.name = "gps_l1cd",
              .code_length_chips = 10'230,
              .code_period_ns = 10'000'000,
              .code =
                  [](int prn) {
                    return l1c_code(kDataWeilIndices.at(code_row<kSystem>(prn)),
                                    kDataInsertions.at(code_row<kSystem>(prn)));
                  },
              .chip_shape = kBoc11Chip,
              .power_share = 0.25,
              .phase_deg = 90,
              .message = cnav2_frame,
              .lag_s =
                  [](const Ephemeris& p) {
                    return p.as<GpsTerms>().delay_s(GpsTerms::kIscL1cPilot) -
                           p.as<GpsTerms>().delay_s(GpsTerms::kIscL1cData);
                  }},
    Component{.name = "gps_l1cp_slow",
              .code_length_chips = 10'230,
              .code_period_ns = 10'000'000,
              .code = l1c_pilot_chips<kSystem, false>,
              .chip_shape = kBoc11Chip,
              .power_share = 29.0 / 44,
              .phase_deg = 90,
              .secondary_code = l1c_overlay<kSystem>},
    Component{.name = "gps_l1cp_fast",
              .code_length_chips = 10'230,
              .code_period_ns = 10'000'000,
              .code = l1c_pilot_chips<kSystem, true>,
              .chip_shape = kBoc61Chip,
              .power_share = 4.0 / 44,
              .phase_deg = 90,
              .secondary_code = l1c_overlay<kSystem>}};

}  // namespace

constexpr Signal kGpsL1c{.name = "gps_l1c",
                         .rinex_code = "1L",
                         .rinex_message = "CNV2",
                         .nmea_id = '9',
                         .system = System::kGps,
                         .centre_hz = kGpsL1Hz,
                         .edge_rate_hz = 2.046e6,
                         .least_power_dbw = -157,
                         .components = kL1cComponents<System::kGps>,
                         .group_delay_s = l1c_group_delay_s};

constexpr Signal kQzssL1c{.name = "qzss_l1c",
                          .rinex_code = "1L",
                          .rinex_message = "CNV2",
                          .nmea_id = '3',
                          .system = System::kQzss,
                          .centre_hz = kGpsL1Hz,
                          .edge_rate_hz = 2.046e6,
                          .least_power_dbw = -157,
                          .components = kL1cComponents<System::kQzss>,
                          .group_delay_s = l1c_group_delay_s};

}  // namespace navforge::gnss
