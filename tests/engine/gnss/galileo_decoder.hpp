#pragma once

#include <map>

#include "coded_message.hpp"

// Bit numbers are those of the OS SIS ICD's tables in 4.2.4 and 4.3.5.
namespace navforge::testing {

using namespace gnss;

/// The bits of a page or a part of one, without its tail.
inline NumberedBits galileo_part(std::span<const uint8_t> sent, const Bits& sync) {
  EXPECT_TRUE(std::ranges::equal(sent.first(sync.size()), sync));
  sent = sent.subspan(sync.size());
  const size_t columns = sent.size() / 8;
  Bits symbols;
  for (size_t column = 0; column < columns; ++column) {
    for (size_t row = 0; row < 8; ++row) symbols.push_back(sent[row * columns + column] ^ (row % 2));
  }
  NumberedBits part = deconvolved(symbols, Bits(6));
  EXPECT_EQ(part.whole(static_cast<int>(part.bits.size()) - 5, 6), 0);
  part.bits.resize(part.bits.size() - 6);
  return part;
}

inline std::vector<NumberedBits> inav_words(const Frame& frame) {
  const Bits sync = {0, 1, 0, 1, 1, 0, 0, 0, 0, 0};
  std::vector<NumberedBits> words;
  for (size_t first = 0; first < frame.symbols.size(); first += 500) {
    NumberedBits page = galileo_part(std::span(frame.symbols).subspan(first, 250), sync);
    page.append(galileo_part(std::span(frame.symbols).subspan(first + 250, 250), sync), 1, 106);
    EXPECT_TRUE(page.passes_crc());
    EXPECT_EQ(page.whole(1, 2), 0b00);
    EXPECT_EQ(page.whole(115, 2), 0b10);
    words.emplace_back().append(page, 3, 114);
    words.back().append(page, 117, 132);
  }
  return words;
}

inline std::vector<NumberedBits> fnav_pages(const Frame& frame) {
  std::vector<NumberedBits> pages;
  for (size_t first = 0; first < frame.symbols.size(); first += 500) {
    pages.push_back(
        galileo_part(std::span(frame.symbols).subspan(first, 500), {1, 0, 1, 1, 0, 1, 1, 1, 0, 0, 0, 0}));
    EXPECT_TRUE(pages.back().passes_crc());
  }
  return pages;
}

using ByType = std::map<int64_t, NumberedBits>;

inline ByType by_type(const std::vector<NumberedBits>& words) {
  ByType found;
  for (const NumberedBits& word : words) found[word.whole(1, 6)] = word;
  return found;
}

inline void read_galileo_clock(const NumberedBits& word, int first, GpsTime now, Ephemeris& p) {
  p.toc = nearest_time_of_week(60 * word.whole(first, 14), now);
  p.af0_s = word.scaled(-34, first + 14, 31);
  p.af1_sps = word.scaled(-46, first + 45, 21);
  p.af2_sps2 = word.scaled(-59, first + 66, 6);
}

// delta n, Cuc, Cus, Crc and Crs.
inline void read_galileo_corrections(const NumberedBits& word, int first, Ephemeris& p) {
  p.delta_n_radps = word.radians(-43, first, 16);
  p.cuc_rad = word.scaled(-29, first + 16, 16);
  p.cus_rad = word.scaled(-29, first + 32, 16);
  p.crc_m = word.scaled(-5, first + 48, 16);
  p.crs_m = word.scaled(-5, first + 64, 16);
}

/// Its health has RINEX's layout.
inline Ephemeris inav_ephemeris(ByType w, GpsTime now) {
  Ephemeris p{.satellite = {System::kGalileo, static_cast<int>(w[4].whole(17, 6))}, .terms = GalileoTerms()};
  p.as<GalileoTerms>().iod_nav = static_cast<int>(w[1].whole(7, 10));
  for (const int type : {2, 3, 4}) EXPECT_EQ(w[type].whole(7, 10), p.as<GalileoTerms>().iod_nav);
  p.toe = nearest_time_of_week(60 * w[1].whole(17, 14), now);
  p.m0_rad = w[1].radians(-31, 31, 32);
  p.e = std::ldexp(w[1].whole(63, 32), -33);
  p.sqrt_a = std::ldexp(w[1].whole(95, 32), -19);
  p.omega0_rad = w[2].radians(-31, 17, 32);
  p.i0_rad = w[2].radians(-31, 49, 32);
  p.omega_rad = w[2].radians(-31, 81, 32);
  p.i_dot_radps = w[2].radians(-43, 113, 14);
  p.omega_dot_radps = w[3].radians(-43, 17, 24);
  read_galileo_corrections(w[3], 41, p);
  p.as<GalileoTerms>().sisa_index = static_cast<int>(w[3].whole(121, 8));
  p.cic_rad = w[4].scaled(-29, 23, 16);
  p.cis_rad = w[4].scaled(-29, 39, 16);
  read_galileo_clock(w[4], 55, now, p);
  p.as<GalileoTerms>().bgd_e5a_s = w[5].scaled(-32, 48, 10);
  p.as<GalileoTerms>().bgd_e5b_s = w[5].scaled(-32, 58, 10);
  p.health = static_cast<int>(w[5].whole(68, 2) << 7 | w[5].whole(70, 2) << 1 | w[5].whole(72, 1) << 6 |
                              w[5].whole(73, 1));
  return p;
}

inline Ephemeris fnav_ephemeris(ByType page, GpsTime now) {
  Ephemeris p{.satellite = {System::kGalileo, static_cast<int>(page[1].whole(7, 6))},
              .terms = GalileoTerms()};
  p.as<GalileoTerms>().iod_nav = static_cast<int>(page[1].whole(13, 10));
  for (const int type : {2, 3, 4}) EXPECT_EQ(page[type].whole(7, 10), p.as<GalileoTerms>().iod_nav);
  read_galileo_clock(page[1], 23, now, p);
  p.as<GalileoTerms>().sisa_index = static_cast<int>(page[1].whole(95, 8));
  p.as<GalileoTerms>().bgd_e5a_s = page[1].scaled(-32, 144, 10);
  p.health = static_cast<int>(page[1].whole(154, 2) << 4 | page[1].whole(188, 1) << 3);
  p.m0_rad = page[2].radians(-31, 17, 32);
  p.omega_dot_radps = page[2].radians(-43, 49, 24);
  p.e = std::ldexp(page[2].whole(73, 32), -33);
  p.sqrt_a = std::ldexp(page[2].whole(105, 32), -19);
  p.omega0_rad = page[2].radians(-31, 137, 32);
  p.i_dot_radps = page[2].radians(-43, 169, 14);
  p.i0_rad = page[3].radians(-31, 17, 32);
  p.omega_rad = page[3].radians(-31, 49, 32);
  read_galileo_corrections(page[3], 81, p);
  p.toe = nearest_time_of_week(60 * page[3].whole(161, 14), now);
  p.cic_rad = page[4].scaled(-29, 17, 16);
  p.cis_rad = page[4].scaled(-29, 33, 16);
  return p;
}

/// One satellite's almanac, whose SVID starts at bit `first`.
inline Ephemeris galileo_almanac(const NumberedBits& bits, int first, GpsTime toa) {
  Ephemeris p{
      .satellite = {System::kGalileo, static_cast<int>(bits.whole(first, 6))}, .toc = toa, .toe = toa};
  p.sqrt_a = std::sqrt(29.6e6) + bits.scaled(-9, first + 6, 13);
  p.e = std::ldexp(bits.whole(first + 19, 11), -16);
  p.omega_rad = bits.radians(-15, first + 30, 16);
  p.i0_rad = 56 * kIcdPi / 180 + bits.radians(-14, first + 46, 11);
  p.omega0_rad = bits.radians(-15, first + 57, 16);
  p.omega_dot_radps = bits.radians(-33, first + 73, 11);
  p.m0_rad = bits.radians(-15, first + 84, 16);
  p.af0_s = bits.scaled(-19, first + 100, 16);
  p.af1_sps = bits.scaled(-38, first + 116, 13);
  return p;
}

}  // namespace navforge::testing
