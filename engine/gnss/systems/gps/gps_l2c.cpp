#include "navforge/engine/gnss/systems/gps/gps.hpp"

#include <array>

#include "navforge/engine/gnss/orbits/ephemeris.hpp"
#include "navforge/engine/gnss/signals/bits.hpp"

namespace navforge::gnss {
namespace {

// IS-GPS-200, tables 3-IIa and 6-II.
constexpr std::array kCmStarts = {0742417664, 0756014035, 0002747144, 0066265724, 0601403471, 0703232733,
                                  0124510070, 0617316361, 0047541621, 0733031046, 0713512145, 0024437606,
                                  0021264003, 0230655351, 0001314400, 0222021506, 0540264026, 0205521705,
                                  0064022144, 0120161274, 0044023533, 0724744327, 0045743577, 0741201660,
                                  0700274134, 0010247261, 0713433445, 0737324162, 0311627434, 0710452007,
                                  0722462133, 0050172213, 0204244652, 0202133131, 0714351204, 0657127260,
                                  0130567507, 0670517677, 0607275514, 0045413633, 0212645405, 0613700455};
constexpr std::array kClStarts = {0624145772, 0506610362, 0220360016, 0710406104, 0001143345, 0053023326,
                                  0652521276, 0206124777, 0015563374, 0561522076, 0023163525, 0117776450,
                                  0606516355, 0003037343, 0046515565, 0671511621, 0605402220, 0002576207,
                                  0525163451, 0266527765, 0006760703, 0501474556, 0743747443, 0615534726,
                                  0763621420, 0720727474, 0700521043, 0222567263, 0132765304, 0746332245,
                                  0102300466, 0255231716, 0235525312, 0507056307, 0221720061, 0520470122,
                                  0603764120, 0145604016, 0051237167, 0033326347, 0534627074, 0645230164};

// Figure 3-12: a modular register of 27 stages.
Bits l2c_code(uint32_t state, size_t count) {
  Bits chips(count);
  for (uint8_t& chip : chips) {
    chip = state & 1;
    state = (state >> 1) ^ (chip * 0445112474U);
  }
  return chips;
}

double l2c_group_delay_s(const Ephemeris& p) { return p.as<GpsTerms>().group_delay_s(GpsTerms::kIscL2c); }

// The chips of CM and CL take turns, and CM starts each second (IS-GPS-200, 3.2.1.4).
constexpr std::array<float, 2> kL2CmSlot = {1, 0};
constexpr std::array<float, 2> kL2ClSlot = {0, 1};

template <System kSystem>
constexpr std::array kL2cComponents = {
    Component{.name = "gps_l2cm",
              .code_length_chips = 10'230,
              .code_period_ns = 20'000'000,
              .code = [](int prn) { return l2c_code(kCmStarts.at(code_row<kSystem>(prn)), 10'230); },
              .chip_shape = kL2CmSlot,
              .power_share = 0.5,
              .message = cnav_l2c_frame},
    Component{.name = "gps_l2cl",
              .code_length_chips = 767'250,
              .code_period_ns = 1'500'000'000,
              .code = [](int prn) { return l2c_code(kClStarts.at(code_row<kSystem>(prn)), 767'250); },
              .chip_shape = kL2ClSlot,
              .power_share = 0.5}};

}  // namespace

// The powers are those of GPS's blocks IIR-M and IIF, and of QZSS's block II.
constexpr Signal kGpsL2c{.name = "gps_l2c",
                         .rinex_code = "2L",
                         .rinex_message = "CNAV",
                         .nmea_id = '6',
                         .system = System::kGps,
                         .centre_hz = kGpsL2Hz,
                         .edge_rate_hz = 1.023e6,
                         .least_power_dbw = -160,
                         .components = kL2cComponents<System::kGps>,
                         .group_delay_s = l2c_group_delay_s};

constexpr Signal kQzssL2c{.name = "qzss_l2c",
                          .rinex_code = "2L",
                          .rinex_message = "CNAV",
                          .nmea_id = '6',
                          .system = System::kQzss,
                          .centre_hz = kGpsL2Hz,
                          .edge_rate_hz = 1.023e6,
                          .least_power_dbw = -158.5,
                          .components = kL2cComponents<System::kQzss>,
                          .group_delay_s = l2c_group_delay_s};

}  // namespace navforge::gnss
