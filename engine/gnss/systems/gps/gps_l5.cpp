#include "navforge/engine/gnss/systems/gps/gps.hpp"

#include <array>

#include "navforge/engine/gnss/orbits/ephemeris.hpp"
#include "navforge/engine/gnss/signals/bits.hpp"

namespace navforge::gnss {
namespace {

// IS-GPS-705, tables 3-Ia and 6-II.
constexpr std::array kIAdvanceChips = {266,  365,  804,  1138, 1509, 1559, 1756, 2084, 2170, 2303, 2527,
                                       2687, 2930, 3471, 3940, 4132, 4332, 4924, 5343, 5443, 5641, 5816,
                                       5898, 5918, 5955, 6243, 6345, 6477, 6518, 6875, 7168, 7187, 5836,
                                       926,  6086, 950,  5905, 3240, 6675, 3197, 1555, 3589};
constexpr std::array kQAdvanceChips = {1701, 323,  5292, 2020, 5429, 7136, 1041, 5947, 4315, 148,  535,
                                       1939, 5206, 5910, 3595, 5135, 6082, 6990, 3546, 1523, 4548, 4484,
                                       1893, 3961, 7106, 5299, 4660, 276,  4389, 3783, 1591, 1601, 4757,
                                       427,  5452, 5182, 6606, 6531, 4268, 3115, 6835, 862};

// 3.3.2.2: XA starts again one chip early, and XB runs on.
Bits l5_code(size_t advance_chips) {
  const Bits xa = register_sequence(13, 0b1'1011'0000'0000, 0x1FFF, 8190);
  const Bits xb = register_sequence(13, 0b1'1000'1110'1101, 0x1FFF, 8191);
  Bits chips(10'230);
  for (size_t i = 0; i < chips.size(); ++i)
    chips[i] = xa[i % xa.size()] ^ xb[(i + advance_chips) % xb.size()];
  return chips;
}

double l5_group_delay_s(const Ephemeris& p) { return p.as<GpsTerms>().group_delay_s(GpsTerms::kIscL5Q); }

// The carrier of Q lags that of I by 90 degrees (IS-GPS-705, 3.3.1.5).
template <System kSystem>
constexpr std::array kL5Components = {
    Component{.name = "gps_l5i",
              .code_length_chips = 10'230,
              .code_period_ns = 1'000'000,
              .code = [](int prn) { return l5_code(kIAdvanceChips.at(code_row<kSystem>(prn))); },
              .power_share = 0.5,
              .phase_deg = 90,
              .secondary_code = [](int) { return bits_from_hex("0D4", 10); },
              .message = cnav_l5_frame,
              .lag_s =
                  [](const Ephemeris& p) {
                    return p.as<GpsTerms>().delay_s(GpsTerms::kIscL5Q) -
                           p.as<GpsTerms>().delay_s(GpsTerms::kIscL5I);
                  }},
    Component{.name = "gps_l5q",
              .code_length_chips = 10'230,
              .code_period_ns = 1'000'000,
              .code = [](int prn) { return l5_code(kQAdvanceChips.at(code_row<kSystem>(prn))); },
              .power_share = 0.5,
              .secondary_code = [](int) { return bits_from_hex("04D4E", 20); }}};

}  // namespace

// The powers are those of GPS's block IIF, and of QZSS's block II.
constexpr Signal kGpsL5{.name = "gps_l5",
                        .rinex_code = "5Q",
                        .rinex_message = "CNAV",
                        .nmea_id = '8',
                        .system = System::kGps,
                        .centre_hz = kGpsL5Hz,
                        .edge_rate_hz = 10.23e6,
                        .least_power_dbw = -154.9,
                        .components = kL5Components<System::kGps>,
                        .group_delay_s = l5_group_delay_s};

constexpr Signal kQzssL5{.name = "qzss_l5",
                         .rinex_code = "5Q",
                         .rinex_message = "CNAV",
                         .nmea_id = '8',
                         .system = System::kQzss,
                         .centre_hz = kGpsL5Hz,
                         .edge_rate_hz = 10.23e6,
                         .least_power_dbw = -154,
                         .components = kL5Components<System::kQzss>,
                         .group_delay_s = l5_group_delay_s};

}  // namespace navforge::gnss
