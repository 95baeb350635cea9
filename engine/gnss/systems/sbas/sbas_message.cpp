#include "navforge/engine/gnss/systems/sbas/sbas_message.hpp"

#include "navforge/engine/gnss/signals/fec.hpp"
#include "navforge/engine/gnss/systems/sbas/sbas.hpp"

namespace navforge::gnss::sbas {
namespace {

// By the PRN's assignment: WAAS, EGNOS, MSAS, GAGAN, SDCM, BDSBAS, KASS and SouthPAN.
int provider_of(int prn) {
  constexpr std::array<std::pair<int, int>, 22> kProviders = {
      {{31, 0}, {33, 0}, {35, 0}, {38, 0}, {20, 1}, {21, 1}, {23, 1}, {26, 1}, {36, 1}, {29, 2}, {37, 2},
       {27, 3}, {28, 3}, {32, 3}, {25, 4}, {40, 4}, {41, 4}, {30, 5}, {43, 5}, {44, 5}, {34, 6}, {22, 8}}};
  const auto* const found = std::ranges::find(kProviders, prn, &std::pair<int, int>::first);
  return found != kProviders.end() ? found->second : 15;
}

Bits vector_terms(const Eigen::Vector3d& vector, const std::array<Field, 3>& fields) {
  return pack({{vector.x(), fields[0]}, {vector.y(), fields[1]}, {vector.z(), fields[2]}});
}

int64_t steps_of_day(GpsTime time, int64_t step_ns) { return floor_mod(time.ns, kNsPerDay) / step_ns; }

}  // namespace

// A.4.3.3: the three preambles take turns, from the start of each of GPS's subframes.
Bits framed(const Message& message, GpsTime start) {
  constexpr std::array kPreambles = {0x53, 0x9A, 0xC6};
  return with_crc(
      pack({{kPreambles.at(start.ns_of_week() / kNsPerSecond % 3), 8}, {message.type, 6}, message.data}),
      226);
}

Message prn_mask(std::span<const int> prns, int iodp) {
  Bits mask(210);
  for (const int prn : prns) mask.at(prn - 1) = 1;
  return {1, pack({mask, {iodp, 2}})};
}

Message fast_corrections(int group, int iodf, int iodp,
                         std::span<const FastCorrection, kFastPerMessage> corrections) {
  Bits bits = pack({{iodf, 2}, {iodp, 2}});
  for (const FastCorrection& one : corrections) put_field(bits, one.added_m, kFastCorrection);
  for (const FastCorrection& one : corrections) put_bits(bits, one.udre_index, 4);
  return {2 + group, bits};
}

Message fast_degradation(int iodp, int latency_s, size_t count, int index) {
  Bits bits = pack({{latency_s, 4}, {iodp, 2}, {0, 2}});
  for (size_t i = 0; i < count; ++i) put_bits(bits, index, 4);
  return {7, bits};
}

Message geo_navigation(const Ephemeris& p) {
  const auto& terms = p.as<SbasTerms>();
  return {9, pack({{terms.iodn, 8},
                   {steps_of_day(p.toe, kEphemerisTimeStepNs), 13},
                   {ura_index(p), 4},
                   vector_terms(terms.ecef_m, kPosition),
                   vector_terms(terms.ecef_mps, kVelocity),
                   vector_terms(terms.ecef_mps2, kAcceleration),
                   {p.af0_s, kAf0},
                   {p.af1_sps, kAf1}})};
}

Message geo_almanacs(std::span<const Ephemeris> satellites, GpsTime time) {
  constexpr int64_t kStepNs = 64 * kNsPerSecond;
  const GpsTime reference = time - floor_mod(time.ns, kStepNs);
  Bits bits;
  for (const Ephemeris& p : satellites) {
    const SbasTerms then = referred_to(p, reference, reference).as<SbasTerms>();
    bits = pack({bits,
                 {0, 2},
                 {p.satellite.prn + kSbasPrnOffset, 8},
                 {provider_of(p.satellite.prn), 4},
                 {service_flags(p), 4},
                 vector_terms(then.ecef_m, {{{15, 2600}, {15, 2600}, {9, 26'000}}}),
                 vector_terms(then.ecef_mps, {{{3, 10}, {3, 10}, {4, 60}}})});
  }
  bits.resize(201);
  return {17, pack({bits, {steps_of_day(reference, kStepNs), 11}})};
}

Message long_term_corrections(int iodp,
                              std::span<const LongTermCorrection, kLongTermPerMessage> corrections) {
  const auto terms = [](const LongTermCorrection& one) {
    return pack({{one.mask_number, 6},
                 {one.iode, 8},
                 vector_terms(one.ecef_m, {kLongTermPosition, kLongTermPosition, kLongTermPosition}),
                 {one.clock_s, kLongTermClock}});
  };
  const auto half = [&](size_t first) {
    return pack({{0, 1}, terms(corrections[first]), terms(corrections[first + 1]), {iodp, 2}, {0, 1}});
  };
  return {25, pack({half(0), half(2)})};
}

Message grid_mask(int band_count, int band, int iodi, const Bits& mask) {
  return {18, pack({{band_count, 4}, {band, 4}, {iodi, 2}, mask})};
}

Message grid_delays(int band, int block, int iodi, std::span<const GridDelay, kDelaysPerMessage> delays) {
  Bits bits = pack({{band, 4}, {block, 4}});
  for (const GridDelay& one : delays)
    bits = pack({std::move(bits), {one.vertical_m, kGridDelay}, {one.give_index, 4}});
  return {26, pack({bits, {iodi, 2}})};
}

}  // namespace navforge::gnss::sbas
