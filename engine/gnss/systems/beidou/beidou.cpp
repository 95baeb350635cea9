#include "navforge/engine/gnss/systems/beidou/beidou.hpp"

#include <array>

#include "navforge/engine/gnss/orbits/ephemeris.hpp"
#include "navforge/engine/gnss/signals/bits.hpp"

namespace navforge::gnss {
namespace {

// BDS-SIS-ICD-B1I, table 4-1: the stages of G2 that are summed. From PRN 38 there are three.
constexpr std::array<std::array<uint8_t, 3>, 63> kB1iG2Stages = {
    {{1, 3},    {1, 4},    {1, 5},     {1, 6},     {1, 8},    {1, 9},     {1, 10},    {1, 11},    {2, 7},
     {3, 4},    {3, 5},    {3, 6},     {3, 8},     {3, 9},    {3, 10},    {3, 11},    {4, 5},     {4, 6},
     {4, 8},    {4, 9},    {4, 10},    {4, 11},    {5, 6},    {5, 8},     {5, 9},     {5, 10},    {5, 11},
     {6, 8},    {6, 9},    {6, 10},    {6, 11},    {8, 9},    {8, 10},    {8, 11},    {9, 10},    {9, 11},
     {10, 11},  {1, 2, 7}, {1, 3, 4},  {1, 3, 6},  {1, 3, 8}, {1, 3, 10}, {1, 3, 11}, {1, 4, 5},  {1, 4, 9},
     {1, 5, 6}, {1, 5, 8}, {1, 5, 10}, {1, 5, 11}, {1, 6, 9}, {1, 8, 9},  {1, 9, 10}, {1, 9, 11}, {2, 3, 7},
     {2, 5, 7}, {2, 7, 9}, {3, 4, 5},  {3, 4, 9},  {3, 5, 6}, {3, 5, 8},  {3, 5, 10}, {3, 5, 11}, {3, 6, 9}}};

// The code of PRN 1 to 63, on B1I and on B2I.
// 4.3: a Gold code, cut short by one chip.
Bits beidou_b1i_code(int prn) {
  constexpr int kStages = 11;
  constexpr uint32_t kStart = 0b010'1010'1010;
  Bits chips = register_sequence(kStages, 0b111'1100'0001, kStart, 2046);
  const Bits g2 = register_sequence(kStages, 0b101'1001'1111, kStart, chips.size() + kStages);
  for (const int stage : kB1iG2Stages.at(prn - 1)) {
    if (stage == 0) continue;
    // This stage's chip reaches the register's output kStages - stage chips later.
    for (size_t i = 0; i < chips.size(); ++i) chips[i] ^= g2[i + kStages - stage];
  }
  return chips;
}

constexpr std::array kBeidouB1IComponents = {Component{.name = "beidou_b1i",
                                                       .code_length_chips = 2046,
                                                       .code_period_ns = 1'000'000,
                                                       .code = beidou_b1i_code,
                                                       .secondary_code = beidou_secondary_code,
                                                       .message = beidou_frame}};

// BDS-SIS-ICD-B3I, table 4-1: the start of G2, with stage 1 in the lowest bit.
constexpr std::array<uint16_t, 63> kB3iG2Starts = {
    0x1FF5, 0x1A8F, 0x0A3D, 0x1BFF, 0x1F13, 0x04C9, 0x097F, 0x17F7, 0x0805, 0x1B04, 0x01D7, 0x0F34, 0x1526,
    0x0C8E, 0x1231, 0x07C7, 0x1464, 0x06E0, 0x1D51, 0x0F68, 0x1684, 0x0A34, 0x1E68, 0x08CC, 0x025C, 0x1292,
    0x196D, 0x08F5, 0x15E8, 0x1FFE, 0x1E36, 0x1235, 0x1AA9, 0x14B3, 0x174B, 0x05DF, 0x1CD4, 0x0117, 0x013B,
    0x0E6B, 0x0581, 0x137A, 0x07B6, 0x11CB, 0x089C, 0x146A, 0x0CF9, 0x025F, 0x1250, 0x06A1, 0x064F, 0x1E32,
    0x0300, 0x0401, 0x0CAC, 0x0C4D, 0x03CE, 0x0A74, 0x0DF3, 0x1449, 0x008E, 0x084C, 0x0E44};

// The code of PRN 1 to 63.
// 4.3: G1 starts again one chip early, and G2 runs on.
Bits beidou_b3i_code(int prn) {
  const Bits g1 = register_sequence(13, 0b1'0000'0000'1101, 0x1FFF, 8190);
  Bits chips = register_sequence(13, 0b1'1011'0111'0001, kB3iG2Starts.at(prn - 1), 10'230);
  for (size_t i = 0; i < chips.size(); ++i) chips[i] ^= g1[i % g1.size()];
  return chips;
}

constexpr std::array kBeidouB3IComponents = {Component{.name = "beidou_b3i",
                                                       .code_length_chips = 10'230,
                                                       .code_period_ns = 1'000'000,
                                                       .code = beidou_b3i_code,
                                                       .secondary_code = beidou_secondary_code,
                                                       .message = beidou_frame}};

}  // namespace

constexpr Signal kBeidouB1I{
    .name = "beidou_b1i",
    .rinex_code = "2I",
    .nmea_id = '1',
    .system = System::kBeidou,
    .centre_hz = 1'561'098'000,
    .edge_rate_hz = 2.046e6,
    .least_power_dbw = -163,
    .components = kBeidouB1IComponents,
    .group_delay_s = [](const Ephemeris& ephemeris) { return ephemeris.as<BeidouTerms>().tgd1_s; }};

// BeiDou-2 has PRN 1 to 18. The satellites of BeiDou-3 send B2b on this carrier instead.
constexpr Signal kBeidouB2I{
    .name = "beidou_b2i",
    .rinex_code = "7I",
    .nmea_id = 'B',
    .system = System::kBeidou,
    .centre_hz = 1'207'140'000,
    .edge_rate_hz = 2.046e6,
    .least_power_dbw = -163,
    .components = kBeidouB1IComponents,
    .group_delay_s = [](const Ephemeris& ephemeris) { return ephemeris.as<BeidouTerms>().tgd2_s; },
    .is_usual_sender = [](int prn) { return prn <= 18; }};

// The broadcast clock is that of this signal, so it has no group delay.
constexpr Signal kBeidouB3I{.name = "beidou_b3i",
                            .rinex_code = "6I",
                            .nmea_id = '8',
                            .system = System::kBeidou,
                            .centre_hz = 1'268'520'000,
                            .edge_rate_hz = 10.23e6,
                            .least_power_dbw = -163,
                            .components = kBeidouB3IComponents,
                            .group_delay_s = [](const Ephemeris&) { return 0.0; }};

}  // namespace navforge::gnss
