#include "navforge/engine/gnss/systems/gps/cnav.hpp"

#include "navforge/engine/gnss/signals/fec.hpp"
#include "navforge/engine/gnss/signals/modern_terms.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/gnss/systems/gps/gps.hpp"

// IS-GPS-200, appendix III. IS-GPS-705 gives L5 the same messages.
namespace navforge::gnss {
namespace cnav {
namespace {

constexpr int kMessagesPerRound = 4;
constexpr int kBitsPerMessage = 300;
constexpr int kPrnBits = 6;

// The start of types 30 to 37.
Bits clock_part(const Ephemeris& p, const Status& status) {
  return pack(
      {step_of_week(status.predicted_at), clock_accuracy(status), step_of_week(p.toc), clock_terms(p)});
}

struct Content {
  int type;
  Bits bits;
};

// The fourth message of a round, after its clock. These turns keep to the intervals of table 30-XII.
Content fourth_message(const Sky& sky, System system, int64_t round, GpsTime start) {
  const int64_t almanac_turn = floor_div(round, 3);
  if (floor_mod(round, 3) == 1) return {31, reduced_almanacs(sky, system, start, almanac_turn, kPrnBits, 4)};
  if (floor_mod(round, 3) == 2) return {37, midi_almanac(sky, system, start, almanac_turn, kPrnBits)};
  if (round % 2 == 0) return {33, utc_terms(sky, start)};
  const GalileoOffset offset(sky, start);
  return {35, pack({offset.reference, offset.system, offset.terms})};
}

Bits round_bits(const Sky& sky, SatelliteId satellite, int64_t round, int64_t message_ns) {
  const GpsTime start{round * kMessagesPerRound * message_ns};
  const Ephemeris p = with_cnav_times(sky.constellation().broadcast(satellite, start).ephemeris);
  const Status status = status_of(p);
  const Content fourth = fourth_message(sky, satellite.system, round, start);
  return pack(
      {message(satellite, 10, start + message_ns, first_ephemeris_part(p, status, start.week())),
       message(satellite, 11, start + 2 * message_ns, second_ephemeris_part(p)),
       message(satellite, 30, start + 3 * message_ns, clock_and_ionosphere(p, status, sky.klobuchar())),
       message(satellite, fourth.type, start + 4 * message_ns, pack({clock_part(p, status), fourth.bits}))});
}

// The convolution runs on across messages, so a round needs the end of the one before.
Frame round_frame(const Sky& sky, SatelliteId satellite, GpsTime time, int64_t symbol_ns) {
  const int64_t message_ns = symbol_ns * 2 * kBitsPerMessage;
  const int64_t round = floor_div(time.ns, kMessagesPerRound * message_ns);
  return {{round * kMessagesPerRound * message_ns},
          symbol_ns,
          convolved(round_bits(sky, satellite, round, message_ns),
                    round_bits(sky, satellite, round - 1, message_ns))};
}

}  // namespace

// Figure 30-1.
Bits first_ephemeris_part(const Ephemeris& p, const Status& status, int week) {
  return pack({{week, 13},
               {status.health, 3},
               step_of_week(status.predicted_at),
               {status.ura_ed, 5},
               step_of_week(p.toe),
               first_orbit_terms(p),
               {status.flags, 2}});
}

// Figure 30-2.
Bits second_ephemeris_part(const Ephemeris& p) { return pack({step_of_week(p.toe), second_orbit_terms(p)}); }

// Figure 30-3.
Bits clock_and_ionosphere(const Ephemeris& p, const Status& status, const Klobuchar& ionosphere) {
  return pack({clock_part(p, status),
               delay(p, GpsTerms::kCnavTgd),
               inter_signal_corrections(p),
               klobuchar_terms(ionosphere),
               {status.predicted_at.week(), 8}});
}

// The alert flag and the reserved bits are zero.
Bits message(SatelliteId satellite, int type, GpsTime end, const Bits& data) {
  return with_crc(pack({{0x8B, 8},
                        prn_cell(satellite, kPrnBits),
                        {type, 6},
                        {end.ns_of_week() / (6 * kNsPerSecond), 17},
                        {0, 1},
                        data}),
                  kBitsPerMessage - 24);
}

}  // namespace cnav

Frame cnav_l2c_frame(const Sky& sky, SatelliteId satellite, GpsTime time) {
  return cnav::round_frame(sky, satellite, time, 20'000'000);
}

Frame cnav_l5_frame(const Sky& sky, SatelliteId satellite, GpsTime time) {
  return cnav::round_frame(sky, satellite, time, 10'000'000);
}

}  // namespace navforge::gnss
