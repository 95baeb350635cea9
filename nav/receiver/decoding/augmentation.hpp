#pragma once

#include <map>

#include "navforge/engine/gnss/orbits/ephemeris.hpp"
#include "navforge/engine/gnss/orbits/line_of_sight.hpp"
#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/engine/gnss/systems/sbas/sbas_message.hpp"
#include "navforge/nav/receiver/decoding/bit_reader.hpp"

namespace navforge::receiver {

/// The corrections that one SBAS satellite has sent (RTCA DO-229, A.4.4). Times are on the samples' clock.
class Augmentation {
 public:
  /// `in` stands after the message's type.
  void read(int type, BitReader in, int64_t t_ns);

  /// What to add to a GPS satellite's broadcast position and clock.
  struct Correction {
    Eigen::Vector3d ecef_m;
    double clock_m;
    double sigma_m;
  };
  /// None unless fresh ones fit this issue of the legacy ephemeris.
  std::optional<Correction> correction(const gnss::Ephemeris& ephemeris, int64_t t_ns, GpsTime time) const;
  bool forbids(gnss::SatelliteId satellite, int64_t t_ns) const;
  /// Whether its sender has lately said that none of its signal may be used.
  bool is_withdrawn(int64_t t_ns) const { return t_ns < withdrawn_until_ns_; }

  /// Along a line, on L1.
  struct Ionosphere {
    double delay_m;
    double sigma_m;
  };
  /// None where the grid has under three points around the line.
  std::optional<Ionosphere> ionosphere(const gnss::LineOfSight& line, int64_t t_ns) const;

 private:
  struct Fast {
    gnss::sbas::FastCorrection sent;
    double rate_mps = 0;
    int iodp = -1;
    int64_t t_ns = 0;
  };
  struct Slow {
    Eigen::Vector4d offset_m = Eigen::Vector4d::Zero();  // the position and the clock
    Eigen::Vector4d rate_mps = Eigen::Vector4d::Zero();
    int64_t ns_of_day = 0;  // that the rates count from
    int iodp = 0;
    int64_t t_ns = 0;
  };
  struct GridPoint {
    gnss::sbas::GridDelay sent;
    int iodi = 0;
    int64_t t_ns = 0;
  };
  struct GridBand {
    int iodi = -1;
    std::map<std::pair<int, int>, int> numbers;  // by latitude and longitude
    std::map<int, GridPoint> points;             // by number
  };

  void read_fast(BitReader in, int first_number, int count, int iodp, int64_t t_ns);
  void read_slow_half(BitReader in, int64_t t_ns);
  void read_grid_mask(BitReader in);
  void read_grid_delays(BitReader in, int64_t t_ns);
  const Fast* fresh_fast(gnss::SatelliteId satellite, int64_t t_ns) const;
  std::optional<Eigen::Vector2d> delay_and_variance(int lat_deg, int lon_deg, int64_t t_ns) const;

  int64_t withdrawn_until_ns_ = INT64_MIN;
  int iodp_ = -2;
  std::map<int, int> numbers_;                // in the mask, from 1, by PRN
  std::map<int, Fast> fast_;                  // by number
  std::map<std::pair<int, int>, Slow> slow_;  // by number and IODE
  std::map<int, GridBand> bands_;
};

}  // namespace navforge::receiver
