#include "navforge/engine/gnss/signals/fec.hpp"
#include "navforge/engine/gnss/signals/ldpc.hpp"
#include "navforge/engine/gnss/signals/modern_terms.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/gnss/systems/gps/cnav.hpp"
#include "navforge/engine/gnss/systems/gps/cnav2_checks.hpp"
#include "navforge/engine/gnss/systems/gps/gps.hpp"

// IS-GPS-800, 3.2.3 and 3.5.
namespace navforge::gnss {
namespace cnav2 {
namespace {

constexpr int64_t kFrameNs = 18 * kNsPerSecond;
constexpr int64_t kIntervalNs = 7200 * kNsPerSecond;
constexpr int kPrnBits = 8;

// Subframe 3 after its PRN. Every second frame has the ionosphere and UTC. The Earth's orientation is left at
// zero.
Bits page(const Sky& sky, const Ephemeris& p, GpsTime start) {
  const int64_t frame = floor_div(start.ns, kFrameNs);
  const System system = p.satellite.system;
  if (frame % 2 == 0)
    return pack({{1, 6},
                 cnav::utc_terms(sky, start),
                 klobuchar_terms(sky.klobuchar()),
                 cnav::inter_signal_corrections(p)});
  if (frame % 6 == 3)
    return pack({{3, 6}, cnav::reduced_almanacs(sky, system, start, frame / 6, kPrnBits, 6)});
  if (frame % 6 == 5) return pack({{4, 6}, cnav::midi_almanac(sky, system, start, frame / 6, kPrnBits)});
  const cnav::GalileoOffset offset(sky, start);
  return pack({{2, 6}, offset.system, offset.reference, offset.terms});
}

}  // namespace

// Figure 3.5-1.
Bits ephemeris_subframe(const Ephemeris& p, const cnav::Status& status, GpsTime start) {
  using namespace cnav;
  return pack({{start.week(), 13},
               {start.ns_of_week() / kIntervalNs, 8},
               step_of_week(status.predicted_at),
               {status.health >> 2, 1},
               {status.ura_ed, 5},
               step_of_week(p.toe),
               first_orbit_terms(p),
               second_orbit_terms(p),
               clock_accuracy(status),
               clock_terms(p),
               delay(p, GpsTerms::kCnavTgd),
               delay(p, GpsTerms::kIscL1cPilot),
               delay(p, GpsTerms::kIscL1cData),
               {status.flags >> 1, 1},
               {status.predicted_at.week(), 8},
               {status.flags, 1}});
}

// The time of interval is that of the next frame. Its top bit is added to the code of the other eight.
Bits coded_frame(GpsTime start, const Bits& second, const Bits& third) {
  static const LdpcCode second_code = LdpcCode::binary(kSubframe2Checks);
  static const LdpcCode third_code = LdpcCode::binary(kSubframe3Checks);
  const auto toi = static_cast<uint32_t>((start + kFrameNs).ns_of_week() % kIntervalNs / kFrameNs);
  const Bits top = pack({{toi >> 8, 1}});
  return pack(
      {top, exclusive_or(bch_51(toi % 256), top),
       interleaved(pack({second_code.encode(with_crc(second, 576)), third_code.encode(with_crc(third, 250))}),
                   46)});
}

}  // namespace cnav2

Frame cnav2_frame(const Sky& sky, SatelliteId satellite, GpsTime time) {
  const GpsTime start = time - floor_mod(time.ns, cnav2::kFrameNs);
  const Ephemeris p = with_cnav_times(sky.constellation().broadcast(satellite, start).ephemeris);
  return {start, 10'000'000,
          cnav2::coded_frame(start, cnav2::ephemeris_subframe(p, cnav::status_of(p), start),
                             pack({cnav::prn_cell(satellite, cnav2::kPrnBits), cnav2::page(sky, p, start)}))};
}

}  // namespace navforge::gnss
