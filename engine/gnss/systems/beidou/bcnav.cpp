#include "navforge/engine/gnss/systems/beidou/bcnav.hpp"

#include "navforge/engine/gnss/signals/fec.hpp"
#include "navforge/engine/gnss/signals/ldpc.hpp"
#include "navforge/engine/gnss/systems/beidou/bcnav_checks.hpp"
#include "navforge/engine/gnss/systems/beidou/beidou.hpp"

// BDS-SIS-ICD-B1C, -B2a and -B2b, 6.2.
namespace navforge::gnss {
namespace bcnav {
namespace {

constexpr int kB2bReserved = 0b1100;  // as real satellites send them

// One frame of one satellite. A round of frames tells one ephemeris.
struct Sender {
  Sender(const Sky& of_sky, SatelliteId satellite, GpsTime time, int64_t frame_s, int64_t round_frames)
      : sky(of_sky),
        start(floor_to_step(System::kBeidou, time, frame_s * kNsPerSecond)),
        number(beidou_reading(start).ns / (frame_s * kNsPerSecond)),
        p(with_cnav_times(sky.constellation()
                              .broadcast(satellite, start - number % round_frames * frame_s * kNsPerSecond)
                              .ephemeris)),
        status(status_of(p)) {}

  int64_t second_of_week() const { return beidou_reading(start).ns_of_week() / kNsPerSecond; }
  Bits ionosphere() const { return ionosphere_terms(beidou::nearest_bdgim(sky, start)); }
  // Satellites send different parts of the almanac at once.
  int64_t almanac_turn(int64_t frames) const { return number / frames + p.satellite.prn; }

  const Sky& sky;
  GpsTime start;
  int64_t number;
  Ephemeris p;
  Status status;
};

// Subframe 3 of B-CNAV1. Every second frame has the ionosphere and UTC.
Bits b1c_page(const Sender& from) {
  const auto page = [&](int id, std::initializer_list<Cell> cells) {
    return pack({{id, 6}, {from.p.health, 2}, integrity_terms(from.status), pack(cells)});
  };
  const Cell orbit_accuracy{from.status.orbit_accuracy, 5};
  const Bits accuracy = clock_accuracy(from.status);
  if (from.number % 2 == 0)
    return page(1, {orbit_accuracy, accuracy, from.ionosphere(), utc_terms(from.sky, from.start)});
  if (from.number % 6 == 1)
    return page(2, {accuracy, almanac_reference(from.sky, from.start),
                    reduced_almanacs(from.sky, from.start, from.almanac_turn(6), 4)});
  if (from.number % 6 == 3)
    return page(
        3, {orbit_accuracy, earth_orientation_terms(from.start), gps_offset_terms(from.sky, from.start)});
  return page(4, {accuracy, midi_almanac(from.sky, from.start, from.almanac_turn(6))});
}

// 6.2.2.4: two rows of subframe 2 take turns with one of subframe 3, and the 36 rows are read down the
// columns.
Bits b1c_interleaved(const Bits& second, const Bits& third) {
  constexpr int kRow = 48;
  Bits rows;
  for (int turn = 0; turn < 11; ++turn)
    rows = pack({rows, part_of(second, 2 * turn * kRow, 2 * (turn + 1) * kRow),
                 part_of(third, turn * kRow, (turn + 1) * kRow)});
  return interleaved(pack({rows, part_of(second, 22 * kRow, 25 * kRow)}), kRow);
}

// What follows the second of the week in B-CNAV2.
Bits b2a_message(int type, const Sender& from) {
  const Ephemeris& p = from.p;
  const Status& status = from.status;
  const Sky& sky = from.sky;
  const Bits integrity = pack({integrity_terms(status), {status.integrity_flags, 3}});  // of B2a, and of B1C
  const Bits health = pack({{p.health, 2}, integrity});
  const Cell iodc{status.iodc, 10};
  switch (type) {
    case 10:
      return pack({week_number(from.start), integrity, {status.iodc, 8}, first_ephemeris_part(p)});
    case 11:
      return pack({health, second_ephemeris_part(p)});
    case 30:
      return pack({health, clock_terms(p), iodc, delay(p, BeidouTerms::kTgdB2aPilot),
                   delay(p, BeidouTerms::kIscB2aData), from.ionosphere(),
                   delay(p, BeidouTerms::kTgdB1cPilot)});
    case 31:
      return pack({health, clock_terms(p), iodc, almanac_reference(sky, from.start),
                   reduced_almanacs(sky, from.start, from.almanac_turn(10), 3)});
    case 33:
      return pack({health, clock_terms(p), gps_offset_terms(sky, from.start),
                   reduced_almanacs(sky, from.start, from.almanac_turn(10), 1), iodc,
                   almanac_reference(sky, from.start)});
    case 34:
      return pack({health, clock_accuracy(status), clock_terms(p), iodc, utc_terms(sky, from.start)});
    default:
      return pack({health,
                   {status.orbit_accuracy, 5},
                   clock_accuracy(status),
                   midi_almanac(sky, from.start, from.almanac_turn(10))});
  }
}

}  // namespace

Bits b2b_ephemeris(const Ephemeris& p, const Status& status) {
  return pack(
      {{kB2bReserved, 4}, first_ephemeris_part(p), second_ephemeris_part(p), integrity_terms(status)});
}

Bits b2b_clock(const Ephemeris& p, const Status& status, GpsTime start, const Bits& corrections) {
  return pack({week_number(start),
               {kB2bReserved, 4},
               clock_terms(p),
               delay(p, BeidouTerms::kTgdB2b),
               corrections,
               clock_accuracy(status),
               {status.orbit_accuracy, 5},
               {p.health, 2}});
}

Bits b2b_frame(int prn, int type, GpsTime start, const Bits& data) {
  static const LdpcCode code = LdpcCode::over_gf64(kB2bChecks);
  const Bits message = pack({{type, 6}, {beidou_reading(start).ns_of_week() / kNsPerSecond, 20}, data});
  return pack({{0xEB90, 16}, {prn, 6}, {0, 6}, code.encode(with_crc(message, 462))});
}

}  // namespace bcnav

Frame bcnav1_frame(const Sky& sky, SatelliteId satellite, GpsTime time) {
  using namespace bcnav;
  static const LdpcCode second_code = LdpcCode::over_gf64(kB1cSubframe2Checks);
  static const LdpcCode third_code = LdpcCode::over_gf64(kB1cSubframe3Checks);
  const Sender from(sky, satellite, time, 18, 1);
  const Ephemeris& p = from.p;
  const Bits second = pack({week_number(from.start),
                            {from.second_of_week() / 3600, 8},
                            {from.status.iodc, 10},
                            {from.status.iodc, 8},
                            first_ephemeris_part(p),
                            second_ephemeris_part(p),
                            clock_terms(p),
                            delay(p, BeidouTerms::kTgdB2aPilot),
                            delay(p, BeidouTerms::kIscB1cData),
                            delay(p, BeidouTerms::kTgdB1cPilot)});
  return {from.start, 10'000'000,
          pack({bch_21(satellite.prn), bch_51(from.second_of_week() % 3600 / 18),
                b1c_interleaved(second_code.encode(with_crc(second, 576)),
                                third_code.encode(with_crc(b1c_page(from), 240)))})};
}

Frame bcnav2_frame(const Sky& sky, SatelliteId satellite, GpsTime time) {
  using namespace bcnav;
  constexpr std::array kTypes = {10, 11, 30, 34, 40, 10, 11, 30, 33, 31};
  static const LdpcCode code = LdpcCode::over_gf64(kB2aChecks);
  const Sender from(sky, satellite, time, 3, 5);
  const int type = kTypes.at(from.number % kTypes.size());
  const Bits message =
      pack({{satellite.prn, 6}, {type, 6}, {from.second_of_week() / 3, 18}, b2a_message(type, from)});
  return {from.start, 5'000'000, pack({{0xE24DE8, 24}, code.encode(with_crc(message, 264))})};
}

Frame bcnav3_frame(const Sky& sky, SatelliteId satellite, GpsTime time) {
  using namespace bcnav;
  const Sender from(sky, satellite, time, 1, 3);
  const GpsTime start = from.start;
  const auto frame = [&](int type, const Bits& data) {
    return Frame{start, 1'000'000, b2b_frame(satellite.prn, type, start, data)};
  };
  if (from.number % 3 == 0) return frame(10, b2b_ephemeris(from.p, from.status));
  if (from.number % 3 == 1)
    return frame(30,
                 b2b_clock(from.p, from.status, start,
                           pack({from.ionosphere(), utc_terms(sky, start), earth_orientation_terms(start)})));
  return frame(40,
               pack({gps_offset_terms(sky, start), midi_almanac(sky, start, from.almanac_turn(3)),
                     almanac_reference(sky, start), reduced_almanacs(sky, start, from.almanac_turn(3), 5)}));
}

}  // namespace navforge::gnss
