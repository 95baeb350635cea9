#pragma once

#include <memory>
#include <vector>

#include "navforge/engine/sim/channels/channel.hpp"
#include "navforge/engine/sim/scenario/stage.hpp"
#include "navforge/engine/sim/sensors/view_screen.hpp"
#include "navforge/engine/sim/world/rays.hpp"
#include "navforge/engine/sim/world/wind_up_counter.hpp"
#include "navforge/engine/streams/record_source.hpp"

namespace navforge::sim {

/// What the surroundings make of a signal. An echo here is any ray but the direct one.
struct RayTruth {
  bool direct;  // whether that ray arrives in a straight line
  double direct_cn0_dbhz;
  double diffracted_cn0_dbhz;  // NaN unless it comes round an edge
  int64_t echoes;
  // The strongest echo, against the direct path.
  double echo_delay_m;
  double echo_lag_cycles;
  double echo_doppler_hz;
  double echo_cn0_dbhz;
};

/// The truth about one signal in one channel. All but `rays` is of the direct path, as if nothing blocked it.
struct SignalTruth {
  int64_t t_ns;
  size_t channel;
  const gnss::Signal* signal;
  gnss::SatelliteId satellite;
  bool visible;  // if not, the rest is zero
  double azimuth_deg;
  double elevation_deg;
  double pseudorange_m;
  double carrier_cycles;  // grows with range, as in RINEX
  double doppler_hz;
  double cn0_dbhz;
  RayTruth rays;  // zero under an open sky
  double scintillation_db;
  double scintillation_cycles;
};

/// Each record is a SignalTruth for every channel, signal and satellite.
class SatelliteTruthSource final : public streams::SourceOf<SignalTruth> {
 public:
  SatelliteTruthSource(const Stage& stage, const std::vector<Channel>& channels, double rate_hz);

  SampleClock clock() const override { return clock_; }
  size_t parts_per_record() const override { return link_count_; }
  void produce(int64_t first, std::span<SignalTruth> out) override;

 private:
  struct Link {
    const gnss::Signal* signal;
    gnss::SatelliteId satellite;
    std::unique_ptr<RayTrack> rays;  // null under an open sky
    ViewScreen screen;
  };
  /// One channel.
  struct Listener {
    Site site;
    WindUpCounter wind_up;
    std::vector<Link> links;
  };
  SignalTruth truth_of(size_t channel, Link& link, const AntennaPose& at, const gnss::Viewpoint& antenna,
                       const gnss::Passage& passage);

  SampleClock clock_;
  std::vector<Listener> listeners_;
  size_t link_count_ = 0;
};

}  // namespace navforge::sim
