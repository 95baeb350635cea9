#include "navforge/engine/gnss/systems/galileo/galileo.hpp"

#include <array>

#include "navforge/engine/gnss/orbits/ephemeris.hpp"
#include "navforge/engine/gnss/signals/bits.hpp"
#include "navforge/engine/gnss/systems/galileo/galileo_e5_secondary_codes.hpp"

namespace navforge::gnss {
namespace {

constexpr double kE5aHz = 1'176'450'000;
constexpr double kE5bHz = 1'207'140'000;

// The sum of two registers of 14 stages, given by the ICD's polynomials. The first starts as all ones.
// OS SIS ICD, 3.4.1.
Bits e5_code(uint32_t first_polynomial, uint32_t second_polynomial, uint32_t second_start) {
  Bits chips = register_sequence(14, first_polynomial >> 1, 0x3FFF, 10'230);
  const Bits second = register_sequence(14, second_polynomial >> 1, second_start, chips.size());
  for (size_t i = 0; i < chips.size(); ++i) chips[i] ^= second[i];
  return chips;
}

// Against the clock of I/NAV. Each clock is that of a pair of signals, of which the lower is late by
// BGD (f_E1 / f)^2 (5.1.5).
double e5a_group_delay_s(const Ephemeris& p) {
  return p.as<GalileoTerms>().bgd_e5a_s * std::pow(kGpsL1Hz / kE5aHz, 2) -
         p.as<GalileoTerms>().fnav_clock_ahead_s();
}

double e5b_group_delay_s(const Ephemeris& p) {
  return p.as<GalileoTerms>().bgd_e5b_s * std::pow(kGpsL1Hz / kE5bHz, 2);
}

// OS SIS ICD, 3.4.1.
constexpr std::array kE5aIStarts = {030305, 014234, 027213, 020577, 023312, 033463, 015614, 012537, 001527,
                                    030236, 027344, 007272, 036377, 017046, 006434, 015405, 024252, 011631,
                                    024776, 000630, 011560, 017272, 027445, 031702, 013012, 014401, 034727,
                                    022627, 030623, 027256, 001520, 014211, 031465, 022164, 033516, 002737};
constexpr std::array kE5aQStarts = {025652, 005142, 024723, 031751, 027366, 024660, 033655, 027450, 007626,
                                    001705, 012717, 032122, 016075, 016644, 037556, 002477, 002265, 006430,
                                    025046, 012735, 004262, 011230, 000037, 006137, 004312, 020606, 011162,
                                    022252, 030533, 024614, 007767, 032705, 005052, 027553, 003711, 002041};

Bits galileo_e5ai_code(int prn) { return e5_code(040503, 050661, kE5aIStarts.at(prn - 1)); }
Bits galileo_e5aq_code(int prn) { return e5_code(040503, 050661, kE5aQStarts.at(prn - 1)); }
Bits galileo_e5aq_secondary_code(int prn) {
  return bits_from_hex(galileo::kE5aQSecondaryCodes.at(prn - 1), 100);
}

// The lower sideband of AltBOC, taken alone, is I + jQ (OS SIS ICD, 2.3.1).
constexpr std::array kGalileoE5aComponents = {
    Component{.name = "galileo_e5ai",
              .code_length_chips = 10'230,
              .code_period_ns = 1'000'000,
              .code = galileo_e5ai_code,
              .power_share = 0.5,
              .phase_deg = -90,
              .secondary_code = [](int) { return bits_from_hex("842E9", 20); },
              .message = fnav_frame},
    Component{.name = "galileo_e5aq",
              .code_length_chips = 10'230,
              .code_period_ns = 1'000'000,
              .code = galileo_e5aq_code,
              .power_share = 0.5,
              .secondary_code = galileo_e5aq_secondary_code}};

// OS SIS ICD, 3.4.1.
constexpr std::array kE5bIStarts = {007220, 026047, 000252, 017166, 014161, 002540, 001537, 026023, 001725,
                                    020637, 002364, 027731, 030640, 034174, 006464, 007676, 032231, 010353,
                                    000755, 026077, 011644, 011537, 035115, 020452, 034645, 025664, 021403,
                                    032253, 002337, 030777, 027122, 022377, 036175, 033075, 033151, 013134};
constexpr std::array kE5bQStarts = {003331, 006143, 025322, 023371, 000413, 036235, 017750, 004745, 013005,
                                    037140, 030155, 020237, 003461, 031662, 027146, 005547, 002456, 030013,
                                    000322, 010761, 026767, 036004, 030713, 007662, 021610, 020134, 011262,
                                    010706, 034143, 011051, 025460, 017665, 032354, 021230, 020146, 011362};

Bits galileo_e5bi_code(int prn) { return e5_code(064021, 051445, kE5bIStarts.at(prn - 1)); }
Bits galileo_e5bq_code(int prn) { return e5_code(064021, 043143, kE5bQStarts.at(prn - 1)); }
Bits galileo_e5bq_secondary_code(int prn) {
  return bits_from_hex(galileo::kE5bQSecondaryCodes.at(prn - 1), 100);
}

// The upper sideband of AltBOC, taken alone, is I + jQ (OS SIS ICD, 2.3.1).
constexpr std::array kGalileoE5bComponents = {
    Component{.name = "galileo_e5bi",
              .code_length_chips = 10'230,
              .code_period_ns = 1'000'000,
              .code = galileo_e5bi_code,
              .power_share = 0.5,
              .phase_deg = -90,
              .secondary_code = [](int) { return bits_from_hex("E", 4); },
              .message = inav_e5b_frame},
    Component{.name = "galileo_e5bq",
              .code_length_chips = 10'230,
              .code_period_ns = 1'000'000,
              .code = galileo_e5bq_code,
              .power_share = 0.5,
              .secondary_code = galileo_e5bq_secondary_code}};

// AltBOC keeps its envelope constant with four product terms, each of the three other components (2.3.1.2).
// They are numbered as the component that they leave out: E5a's I and Q, and then E5b's.
constexpr std::array kE5Parts = {kGalileoE5aComponents[0], kGalileoE5aComponents[1], kGalileoE5bComponents[0],
                                 kGalileoE5bComponents[1]};

template <size_t kLeftOut, Bits (*Component::*kCode)(int)>
Bits product_code(int prn) {
  Bits chips(kCode == &Component::code ? 10'230 : 100);
  for (size_t part = 0; part < kE5Parts.size(); ++part) {
    if (part != kLeftOut) chips = exclusive_or(std::move(chips), (kE5Parts.at(part).*kCode)(prn));
  }
  return chips;
}

// The 10 s, in which neither message starts a frame, of the two added together.
Frame fnav_and_inav_frame(const Sky& sky, SatelliteId satellite, GpsTime time) {
  constexpr int64_t kSpanNs = 10 * kNsPerSecond;
  const Frame fnav = fnav_frame(sky, satellite, time);
  const Frame inav = inav_e5b_frame(sky, satellite, time);
  Frame both = {time - floor_mod(time.ns, kSpanNs), inav.symbol_ns};
  for (GpsTime at = both.start; at < both.start + kSpanNs; at = at + both.symbol_ns)
    both.symbols.push_back(fnav.symbol_at(at) ^ inav.symbol_at(at));
  return both;
}

template <size_t kLeftOut>
constexpr Component product_term(std::string_view name, decltype(Component::message) message) {
  Component term = kE5Parts[kLeftOut];
  term.name = name;
  term.code = product_code<kLeftOut, &Component::code>;
  term.secondary_code = product_code<kLeftOut, &Component::secondary_code>;
  term.message = message;
  return term;
}

constexpr double kSubcarrierHz = (kE5bHz - kE5aHz) / 2;

// The complex subcarriers of table 5 are staircases. Their harmonics k, for which k mod 4 is 1, have the
// amplitude 4 / (pi k). Those of the single terms are 1, -7 and 9, and those of the products -3 and 5. These
// hold 96% of the power, and all of it within 150 MHz of the centre.
constexpr auto kGalileoE5Components = [] {
  constexpr std::array kProducts = {product_term<0>("galileo_e5ai_product", inav_e5b_frame),
                                    product_term<1>("galileo_e5aq_product", fnav_and_inav_frame),
                                    product_term<2>("galileo_e5bi_product", fnav_frame),
                                    product_term<3>("galileo_e5bq_product", fnav_and_inav_frame)};
  std::array<Component, 20> all{};
  size_t next = 0;
  for (const int k : {1, -3, 5, -7, 9}) {
    for (size_t part = 0; part < kE5Parts.size(); ++part) {
      Component& term = all.at(next++) = (k + 7) % 8 == 0 ? kE5Parts.at(part) : kProducts.at(part);
      term.power_share = 2 / (std::numbers::pi * std::numbers::pi * k * k);
      term.phase_deg += k < 0 ? 180 : 0;
      term.offset_hz = (part < 2 ? -k : k) * kSubcarrierHz;
    }
  }
  return all;
}();

}  // namespace

constexpr Signal kGalileoE5a{.name = "galileo_e5a",
                             .rinex_code = "5Q",
                             .nmea_id = '1',
                             .system = System::kGalileo,
                             .centre_hz = kE5aHz,
                             .edge_rate_hz = 10.23e6,
                             .least_power_dbw = -155.25,
                             .components = kGalileoE5aComponents,
                             .group_delay_s = e5a_group_delay_s};

constexpr Signal kGalileoE5b{.name = "galileo_e5b",
                             .rinex_code = "7Q",
                             .nmea_id = '2',
                             .system = System::kGalileo,
                             .centre_hz = kE5bHz,
                             .edge_rate_hz = 10.23e6,
                             .least_power_dbw = -155.25,
                             .components = kGalileoE5bComponents,
                             .group_delay_s = e5b_group_delay_s};

// Its power is that of both sidebands.
constexpr Signal kGalileoE5{
    .name = "galileo_e5",
    .rinex_code = "8Q",
    .nmea_id = '3',
    .system = System::kGalileo,
    .centre_hz = kE5aHz + kSubcarrierHz,
    .sideband_hz = kSubcarrierHz,
    .edge_rate_hz = 10.23e6,
    .least_power_dbw = -152.24,
    .components = kGalileoE5Components,
    .group_delay_s = [](const Ephemeris& p) { return (e5a_group_delay_s(p) + e5b_group_delay_s(p)) / 2; }};

}  // namespace navforge::gnss
