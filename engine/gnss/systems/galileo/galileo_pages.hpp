#pragma once

#include "navforge/engine/gnss/signals/signal.hpp"

// The pages of I/NAV and F/NAV that hold an ephemeris, before their convolution. `start` is that of the page.
namespace navforge::gnss::galileo {

namespace inav {

/// The 122 bits after the word type, of words 1 to 4 and of their Reed-Solomon words 17 to 20.
Bits ephemeris_word(int type, const Ephemeris& p);
Bits parity_word(int type, const Ephemeris& p);

/// E1's secondary synchronisation pattern, which tells the time to within 6 s.
int sync_pattern(GpsTime start);
/// The even and the odd part. `extras` are the 64 bits between the word and the CRC.
std::array<Bits, 2> page_parts(const Bits& word, const Bits& extras, int pattern);

}  // namespace inav

namespace fnav {

/// The 208 bits after the page type.
Bits first_page(const Ephemeris& p, const Bits& ionosphere, GpsTime start);
Bits second_page(const Ephemeris& p, GpsTime start);
Bits third_page(const Ephemeris& p, GpsTime start);

/// With its type and CRC.
Bits page(int type, const Bits& data);

}  // namespace fnav

}  // namespace navforge::gnss::galileo
