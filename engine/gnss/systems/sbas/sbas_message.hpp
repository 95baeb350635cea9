#pragma once

#include "navforge/engine/gnss/orbits/ephemeris.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"

// The layouts of the messages (RTCA DO-229, A.4.4).
namespace navforge::gnss::sbas {

struct Message {
  int type;
  Bits data;
};

/// The 250 bits of the message that starts at `start`.
Bits framed(const Message& message, GpsTime start);

/// Type 1. The other messages number these satellites from 1, in the order of their PRNs.
Message prn_mask(std::span<const int> prns, int iodp);

inline constexpr size_t kFastPerMessage = 13;
inline constexpr int kNotMonitored = 14;
inline constexpr int kDoNotUse = 15;
inline constexpr Field kFastCorrection{12, 0.125};
struct FastCorrection {
  double added_m = 0;  // to the measured pseudorange
  int udre_index = kNotMonitored;
};
/// Types 2 to 5, for `group` 0 to 3.
Message fast_corrections(int group, int iodf, int iodp,
                         std::span<const FastCorrection, kFastPerMessage> corrections);

/// Type 7, with the same index for the first `count` satellites.
Message fast_degradation(int iodp, int latency_s, size_t count, int index);

/// Type 9.
Message geo_navigation(const Ephemeris& p);

/// Type 17, of up to three satellites.
Message geo_almanacs(std::span<const Ephemeris> satellites, GpsTime time);

inline constexpr size_t kLongTermPerMessage = 4;
inline constexpr Field kLongTermPosition{9, 0.125};
inline constexpr Field kLongTermClock{10, 0x1p-31};
/// What to add to the position and the clock of one issue of the ephemeris.
struct LongTermCorrection {
  int mask_number = 0;  // none
  int iode = 0;
  Eigen::Vector3d ecef_m = Eigen::Vector3d::Zero();
  double clock_s = 0;
};
/// Type 25, with no rates.
Message long_term_corrections(int iodp, std::span<const LongTermCorrection, kLongTermPerMessage> corrections);

/// Type 18. `mask` has a bit for each of the band's 201 grid points.
Message grid_mask(int band_count, int band, int iodi, const Bits& mask);

inline constexpr size_t kDelaysPerMessage = 15;
inline constexpr Field kGridDelay{9, 0.125, Field::kUnsigned};  // its largest value says "do not use"
struct GridDelay {
  double vertical_m = 0;
  int give_index = 15;  // not monitored
};
/// Type 26.
Message grid_delays(int band, int block, int iodi, std::span<const GridDelay, kDelaysPerMessage> delays);

}  // namespace navforge::gnss::sbas
