#include "navforge/engine/gnss/signals/fec.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"
#include "navforge/engine/io/rtcm/rtcm.hpp"

namespace navforge::io::rtcm {
namespace {

gnss::Bits counted_text(std::string_view text) {
  gnss::Bits bits;
  gnss::put_bits(bits, std::ssize(text), 8);
  for (const char letter : text) gnss::put_bits(bits, letter, 8);
  return bits;
}

}  // namespace

std::string framed(const gnss::Bits& message) {
  const auto bytes = static_cast<int64_t>(message.size() + 7) / 8;
  return gnss::bytes_of(gnss::with_crc(gnss::pack({{0xD3, 8}, {bytes, 16}, message}), 8 * (3 + bytes)));
}

std::string station_frames(const Station& station) {
  using gnss::System;
  constexpr gnss::Field kCoordinate{38, 1e-4};
  constexpr int kOneOscillator = 1;
  constexpr int kPhasesAligned = 1;
  const auto has = [&](System system) { return gnss::Cell(station.systems.contains(system) ? 1 : 0, 1); };
  std::string frames = framed(gnss::pack({{1005, 12},
                                          {station.id, 12},
                                          gnss::Bits(6),
                                          has(System::kGps),
                                          has(System::kGlonass),
                                          has(System::kGalileo),
                                          gnss::Bits(1),
                                          {station.ecef_m.x(), kCoordinate},
                                          {kOneOscillator, 1},
                                          gnss::Bits(1),
                                          {station.ecef_m.y(), kCoordinate},
                                          {kPhasesAligned, 2},
                                          {station.ecef_m.z(), kCoordinate}}));
  frames += framed(gnss::pack({{1033, 12},
                               {station.id, 12},
                               counted_text(station.antenna_type),
                               gnss::Bits(8),
                               counted_text(""),
                               counted_text("NAVFORGE"),
                               counted_text(NAVFORGE_VERSION),
                               counted_text("")}));
  // Code and phase are aligned, so all four biases are zero.
  if (station.systems.contains(System::kGlonass))
    frames +=
        framed(gnss::pack({{1230, 12}, {station.id, 12}, {1, 1}, gnss::Bits(3), {0xF, 4}, gnss::Bits(64)}));
  return frames;
}

}  // namespace navforge::io::rtcm
