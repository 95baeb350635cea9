#pragma once

#include "navforge/engine/sim/channels/plan/component_planner.hpp"
#include "navforge/engine/sim/channels/plan/jammer_planner.hpp"
#include "navforge/engine/sim/world/rays.hpp"

namespace navforge::sim {

/// Turns geometry into kernel plans. A plan is a pure function of its segment's number; the planner only
/// keeps what makes the next one cheap, so each thread has its own. The arguments outlive it.
class ChannelPlanner {
 public:
  /// How far the motion is known when a segment is planned.
  enum class Motion { kWhole, kUpToTheSegment };

  ChannelPlanner(const Stage& stage, const Channel& channel, WaveformBank& bank,
                 Motion motion = Motion::kWhole);

  const kernels::FrontEnd& front_end() const { return front_end_; }
  /// The plan holds its satellites' tables. The bank has the rest.
  void plan(int64_t first_segment, size_t segment_count, kernels::Plan& out);

 private:
  struct Link {
    const gnss::Signal* signal;
    gnss::SatelliteId satellite;
    double carrier_hz;
    RangeTrack track;
    std::unique_ptr<RayTrack> rays;            // null under an open sky
    std::vector<ComponentPlanner> components;  // empty while it is out of view
    bool in_last_plan = false;
    double open_sky_amplitude = 0;
    int64_t ranged_sample = -1;  // where its last segment ended
    RangeTrack::Ranges last_ranges;
  };

  Sampling sampling_at(int64_t sample) const;
  bool follows_a_parabola(const SampleSegment& span) const;
  SampleSegment segment_at(int64_t first_segment, int count);
  void add_segment(const SampleSegment& segment, kernels::Plan& out);
  void find_visible(const AntennaInstant& at);
  void add_filtered_noise(const NoisePlanner& noise, const SampleSegment& segment, kernels::Plan& out) const;
  SegmentRanges direct_ranges(Link& link, const SampleSegment& segment) const;
  /// Both return the amplitude that they add. A link's is the sum of its rays', which can be in phase.
  double add_link(Link& link, const SampleSegment& segment, kernels::Plan& out);
  double add_ray(Link& link, const SampleSegment& segment, const SegmentRanges& ranges, double amplitude,
                 kernels::Plan& out);
  void add_path(Link& link, const SampleSegment& segment, const SegmentRanges& ranges, double amplitude,
                kernels::Plan& out);

  const Stage& stage_;
  const Channel& channel_;
  WaveformBank& bank_;
  Site site_;
  ReceiverClock receiver_clock_;  // a base's is perfect
  bool has_wind_up_;
  SampleClock clock_;
  ChannelGain gain_;
  kernels::FrontEnd front_end_;
  int span_segments_ = 1;
  int64_t last_sampled_ = -1;
  std::optional<Sampling> last_sampling_;
  std::vector<Link> links_;
  std::vector<Link*> visible_;
  std::optional<int64_t> visible_knot_;
  std::vector<JammerPlanner> jammers_;
  std::optional<NoisePlanner> filtered_noise_;
};

}  // namespace navforge::sim
