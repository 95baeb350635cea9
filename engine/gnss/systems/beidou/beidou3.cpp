#include <array>

#include "navforge/engine/gnss/orbits/ephemeris.hpp"
#include "navforge/engine/gnss/signals/bits.hpp"
#include "navforge/engine/gnss/systems/beidou/beidou.hpp"

// The signals that BeiDou-3 added.
namespace navforge::gnss {
namespace {

// Its MEOs and IGSOs. Its GEOs send other services on these carriers.
bool is_beidou3_sender(int prn) { return prn >= 19 && prn <= 58; }

template <BeidouTerms::Delay kDelay>
double bcnav_delay_s(const Ephemeris& p) {
  return p.as<BeidouTerms>().delay_s(kDelay);
}

// The ICDs count a code's start from 1.
template <int kPrime, const auto& kShifts, const auto& kStarts, size_t kCount>
Bits truncated_weil_code(int prn) {
  return weil_code(kPrime, kShifts.at(prn - 1), kStarts.at(prn - 1) - 1, kCount);
}

// BDS-SIS-ICD-B1C, tables 5-2 to 5-4.
constexpr std::array kB1cDataShifts = {
    2678, 4802, 958,  859,  3843, 2232, 124,  4352, 1816, 1126, 1860, 4800, 2267, 424,  4192, 4333,
    2656, 4148, 243,  1330, 1593, 1470, 882,  3202, 5095, 2546, 1733, 4795, 4577, 1627, 3638, 2553,
    3646, 1087, 1843, 216,  2245, 726,  1966, 670,  4130, 53,   4830, 182,  2181, 2006, 1080, 2288,
    2027, 271,  915,  497,  139,  3693, 2054, 4342, 3342, 2592, 1007, 310,  4203, 455,  4318};
constexpr std::array kB1cDataStarts = {
    699,  694,  7318, 2127, 715,  6682, 7850, 5495, 1162, 7682, 6792, 9973, 6596, 2092, 19,   10151,
    6297, 5766, 2359, 7136, 1706, 2128, 6827, 693,  9729, 1620, 6805, 534,  712,  1929, 5355, 6139,
    6339, 1470, 6867, 7851, 1162, 7659, 1156, 2672, 6043, 2862, 180,  2663, 6940, 1645, 1582, 951,
    6878, 7701, 1823, 2391, 2606, 822,  6403, 239,  442,  6769, 2560, 2502, 5072, 7268, 341};
constexpr std::array kB1cPilotShifts = {
    796,  156,  4198, 3941, 1374, 1338, 1833, 2521, 3175, 168,  2715, 4408, 3160, 2796, 459,  3594,
    4813, 586,  1428, 2371, 2285, 3377, 4965, 3779, 4547, 1646, 1430, 607,  2118, 4709, 1149, 3283,
    2473, 1006, 3670, 1817, 771,  2173, 740,  1433, 2458, 3459, 2155, 1205, 413,  874,  2463, 1106,
    1590, 3873, 4026, 4272, 3556, 128,  1200, 130,  4494, 1871, 3073, 4386, 4098, 1923, 1176};
constexpr std::array kB1cPilotStarts = {
    7575,  2369, 5688, 539,  2270, 7306, 6457, 6254, 5644,  7119, 1402, 5557, 5764, 1073, 7001, 5910,
    10060, 2710, 1546, 6887, 1883, 5613, 5062, 1038, 10170, 6484, 1718, 2535, 1158, 526,  7331, 5844,
    6423,  6968, 1280, 1838, 1989, 6468, 2091, 1581, 1453,  6252, 7122, 7711, 7216, 2113, 1095, 1628,
    1713,  6102, 6123, 6070, 1115, 8047, 6795, 2575, 53,    1729, 6388, 682,  5565, 7160, 2277};
constexpr std::array kB1cOverlayShifts = {
    269, 1448, 1028, 1324, 822, 5,   155,  458, 310, 959,  1238, 1180, 1288, 334,  885,  1362,
    181, 1648, 838,  313,  750, 225, 1477, 309, 108, 1457, 149,  322,  271,  576,  1103, 450,
    399, 241,  1045, 164,  513, 687, 422,  303, 324, 495,  725,  780,  367,  882,  631,  37,
    647, 1043, 24,   120,  134, 136, 158,  214, 335, 340,  661,  889,  929,  1002, 1149};
constexpr std::array kB1cOverlayStarts = {
    1889, 1268, 1593, 1186, 1239, 1930, 176,  1696, 26,   1344, 1271, 1182, 1381, 1604, 1333, 1185,
    31,   704,  1190, 1646, 1385, 113,  860,  1656, 1921, 1173, 1928, 57,   150,  1214, 1148, 1458,
    1519, 1635, 1257, 1687, 1382, 1514, 1,    1583, 1806, 1664, 1338, 1111, 1706, 1543, 1813, 228,
    2871, 2884, 1823, 75,   11,   63,   1937, 22,   1768, 1526, 1402, 1445, 1680, 1290, 1245};

constexpr Component b1c_pilot_part(std::string_view name, std::span<const float> chip_shape,
                                   double power_share, double phase_deg) {
  return {.name = name,
          .code_length_chips = 10'230,
          .code_period_ns = 10'000'000,
          .code = truncated_weil_code<10'243, kB1cPilotShifts, kB1cPilotStarts, 10'230>,
          .chip_shape = chip_shape,
          .power_share = power_share,
          .phase_deg = phase_deg,
          .secondary_code = truncated_weil_code<3607, kB1cOverlayShifts, kB1cOverlayStarts, 1800>};
}

// QMBOC (equation 4-11): the pilot's slow subcarrier is in Q, and its fast one in I with the data.
constexpr std::array kBeidouB1CComponents = {
    Component{.name = "beidou_b1cd",
              .code_length_chips = 10'230,
              .code_period_ns = 10'000'000,
              .code = truncated_weil_code<10'243, kB1cDataShifts, kB1cDataStarts, 10'230>,
              .chip_shape = kBoc11Chip,
              .power_share = 0.25,
              .phase_deg = -90,
              .message = bcnav1_frame,
              .lag_s = bcnav_delay_s<BeidouTerms::kIscB1cData>},
    b1c_pilot_part("beidou_b1cp", kBoc11Chip, 29.0 / 44, 0),
    b1c_pilot_part("beidou_b1cp", kBoc61Chip, 4.0 / 44, -90)};

// BDS-SIS-ICD-B2a, tables 5-2 to 5-4, and BDS-SIS-ICD-B2b, table 5-1. The lowest bit is the first stage.
constexpr std::array kB2aDataStarts = {
    0x1481, 0x0581, 0x16A1, 0x1E51, 0x1551, 0x0EB1, 0x0EF1, 0x1BF1, 0x1299, 0x0B79, 0x1585, 0x0445, 0x1545,
    0x1B45, 0x0745, 0x18A5, 0x1DE5, 0x1015, 0x0F95, 0x1AB5, 0x11B5, 0x194D, 0x08CD, 0x032D, 0x0DAD, 0x09ED,
    0x1FED, 0x091D, 0x079D, 0x10BD, 0x027D, 0x057D, 0x1AFD, 0x19FD, 0x1143, 0x0523, 0x1DA3, 0x1113, 0x1313,
    0x1AB3, 0x11B3, 0x0973, 0x154B, 0x05CB, 0x1A6B, 0x1D5B, 0x0587, 0x1827, 0x1A27, 0x18A7, 0x02A7, 0x1B97,
    0x1D37, 0x024F, 0x052F, 0x132F, 0x0B6F, 0x03EF, 0x1FEF, 0x15BF, 0x0804, 0x15FB, 0x0978};
constexpr std::array kB2aPilotStarts = {
    0x1481, 0x0581, 0x16A1, 0x1E51, 0x1551, 0x0EB1, 0x0EF1, 0x1BF1, 0x1299, 0x0B79, 0x1585, 0x0445, 0x1545,
    0x1B45, 0x0745, 0x18A5, 0x1DE5, 0x1015, 0x0F95, 0x1AB5, 0x11B5, 0x194D, 0x08CD, 0x032D, 0x0DAD, 0x09ED,
    0x1FED, 0x091D, 0x079D, 0x10BD, 0x027D, 0x057D, 0x1AFD, 0x19FD, 0x1143, 0x0523, 0x1DA3, 0x1113, 0x1313,
    0x1AB3, 0x11B3, 0x0973, 0x154B, 0x05CB, 0x1A6B, 0x1D5B, 0x0587, 0x1827, 0x1A27, 0x18A7, 0x02A7, 0x1B97,
    0x1D37, 0x024F, 0x052F, 0x132F, 0x0B6F, 0x03EF, 0x1FEF, 0x15BF, 0x0C25, 0x03F4, 0x1558};
constexpr std::array kB2bStarts = {
    0x1481, 0x0581, 0x16A1, 0x1E51, 0x1551, 0x0EB1, 0x0EF1, 0x1BF1, 0x1299, 0x0B79, 0x1585, 0x0445, 0x1545,
    0x1B45, 0x0745, 0x18A5, 0x1DE5, 0x1015, 0x0F95, 0x1AB5, 0x11B5, 0x194D, 0x08CD, 0x032D, 0x0DAD, 0x09ED,
    0x1FED, 0x091D, 0x079D, 0x10BD, 0x027D, 0x057D, 0x1AFD, 0x19FD, 0x1143, 0x0523, 0x1DA3, 0x1113, 0x1313,
    0x1AB3, 0x11B3, 0x0973, 0x154B, 0x05CB, 0x1A6B, 0x1D5B, 0x0587, 0x1827, 0x1A27, 0x18A7, 0x02A7, 0x1B97,
    0x1D37, 0x024F, 0x052F, 0x132F, 0x0B6F, 0x03EF, 0x1FEF, 0x15BF, 0x17BF, 0x143A, 0x1B9A};
constexpr std::array kB2aOverlayShifts = {
    123, 55,  40,  139, 31,  175, 350, 450, 478, 8,   73,  97,  213, 407, 476, 4,   15,  47,  163, 280, 322,
    353, 375, 510, 332, 7,   13,  16,  18,  25,  50,  81,  118, 127, 132, 134, 164, 177, 208, 249, 276, 349,
    439, 477, 498, 88,  155, 330, 3,   21,  84,  111, 128, 153, 197, 199, 214, 256, 265, 291, 324, 326, 340};
constexpr std::array kB2aOverlayStarts = {
    138, 570, 351, 77, 885, 247, 413, 180, 3,  26,  17,  172, 30,  1008, 646, 158, 170, 99,  53,  179, 925,
    114, 10,  584, 60, 3,   684, 263, 545, 22, 546, 190, 303, 234, 38,   822, 57,  668, 697, 93,  18,  66,
    318, 133, 98,  70, 132, 26,  354, 58,  41, 182, 944, 205, 23,  1,    792, 641, 83,  7,   111, 96,  92};

// The sum of two registers of 13 stages. The first starts again one chip early.
template <uint32_t kFirstTaps, uint32_t kSecondTaps, const auto& kSecondStarts>
Bits b2_code(int prn) {
  return exclusive_or(register_sequence(13, kSecondTaps, kSecondStarts.at(prn - 1), 10'230),
                      register_sequence(13, kFirstTaps, 0x1FFF, 8190));
}

// The signal is the data plus j times the pilot.
constexpr std::array kBeidouB2aComponents = {
    Component{.name = "beidou_b2ad",
              .code_length_chips = 10'230,
              .code_period_ns = 1'000'000,
              .code = b2_code<0x1411, 0x1D14, kB2aDataStarts>,
              .power_share = 0.5,
              .phase_deg = -90,
              .secondary_code = [](int) { return Bits{0, 0, 0, 1, 0}; },
              .message = bcnav2_frame,
              .lag_s = bcnav_delay_s<BeidouTerms::kIscB2aData>},
    Component{.name = "beidou_b2ap",
              .code_length_chips = 10'230,
              .code_period_ns = 1'000'000,
              .code = b2_code<0x1064, 0x18D1, kB2aPilotStarts>,
              .power_share = 0.5,
              .secondary_code = truncated_weil_code<1021, kB2aOverlayShifts, kB2aOverlayStarts, 100>}};

// Only its I is open.
constexpr std::array kBeidouB2bComponents = {Component{.name = "beidou_b2bi",
                                                       .code_length_chips = 10'230,
                                                       .code_period_ns = 1'000'000,
                                                       .code = b2_code<0x1301, 0x192C, kB2bStarts>,
                                                       .message = bcnav3_frame}};

}  // namespace

// The powers are those from a MEO.
constexpr Signal kBeidouB1C{.name = "beidou_b1c",
                            .rinex_code = "1P",
                            .rinex_message = "CNV1",
                            .nmea_id = '3',
                            .system = System::kBeidou,
                            .centre_hz = kGpsL1Hz,
                            .edge_rate_hz = 2.046e6,
                            .least_power_dbw = -159,
                            .components = kBeidouB1CComponents,
                            .group_delay_s = bcnav_delay_s<BeidouTerms::kTgdB1cPilot>,
                            .is_usual_sender = is_beidou3_sender};

constexpr Signal kBeidouB2a{.name = "beidou_b2a",
                            .rinex_code = "5P",
                            .rinex_message = "CNV2",
                            .nmea_id = '5',
                            .system = System::kBeidou,
                            .centre_hz = kGpsL5Hz,
                            .edge_rate_hz = 10.23e6,
                            .least_power_dbw = -156,
                            .components = kBeidouB2aComponents,
                            .group_delay_s = bcnav_delay_s<BeidouTerms::kTgdB2aPilot>,
                            .is_usual_sender = is_beidou3_sender};

constexpr Signal kBeidouB2b{.name = "beidou_b2b",
                            .rinex_code = "7D",
                            .rinex_message = "CNV3",
                            .nmea_id = '6',
                            .system = System::kBeidou,
                            .centre_hz = 1'207'140'000,
                            .edge_rate_hz = 10.23e6,
                            .least_power_dbw = -160,
                            .components = kBeidouB2bComponents,
                            .group_delay_s = bcnav_delay_s<BeidouTerms::kTgdB2b>,
                            .is_usual_sender = is_beidou3_sender};

}  // namespace navforge::gnss
