#include "navforge/engine/sim/channels/plan/channel_planner.hpp"

#include <fmt/core.h>

#include <utility>

#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/sim/world/surroundings.hpp"

namespace navforge::sim {

using kernels::kSegmentSamples;

ChannelPlanner::ChannelPlanner(const Stage& stage, const Channel& channel, WaveformBank& bank, Motion motion)
    : stage_(stage),
      channel_(channel),
      bank_(bank),
      site_(stage.site_of(channel.antenna)),
      receiver_clock_(channel.antenna.is_base ? ReceiverClock() : stage.receiver_clock),
      has_wind_up_(stage.sky->has_wind_up()),
      clock_(channel.sample_rate_hz),
      gain_(channel, *stage.sky, stage.surroundings.get()),
      front_end_{channel.format, kernels::named_stream(stage.seed, "channel/" + channel.name)} {
  const auto viewpoints =
      std::make_shared<KnotViewpoints>(*site_.trajectory, channel.antenna.mount.position_body_m);
  for (const gnss::Signal* signal : channel.signals) {
    for (const gnss::SatelliteId satellite : stage.sky->satellites()) {
      if (!stage.sky->sends(*signal, satellite)) continue;
      links_.push_back(
          {signal, satellite, signal->carrier_hz(*stage.sky, satellite),
           RangeTrack(stage, *signal, satellite, viewpoints),
           site_.needs_rays() ? std::make_unique<RayTrack>(site_, *signal, satellite) : nullptr});
    }
  }
  // At high rates a segment is so short that one plan serves several. Rays, events and jammers switch more
  // finely.
  constexpr double kLongestSpanS = 0.033;
  constexpr int kMostSpanSegments = 8;
  const bool may_span = motion == Motion::kWhole && !channel.antenna.pattern &&
                        !channel.antenna.calibration && stage.sky->events().empty() &&
                        !stage.sky->has_scintillation() &&
                        (!site_.surroundings || site_.surroundings->empty());
  while (may_span && span_segments_ < kMostSpanSegments &&
         2 * span_segments_ * kSegmentSamples <= kLongestSpanS * channel.sample_rate_hz)
    span_segments_ *= 2;
  if (channel.noise && channel.filters_noise)
    filtered_noise_.emplace(NoiseBand::of(channel), front_end_.noise, channel, bank);
  if (!site_.surroundings) return;
  for (const Jammer& jammer : site_.surroundings->jammers) {
    jammers_.emplace_back(
        jammer, kernels::named_stream(stage.seed, fmt::format("jammer/{}", jammers_.size())), channel, bank);
  }
}

Sampling ChannelPlanner::sampling_at(int64_t sample) const {
  const int64_t reading_ns = clock_.time_ns(sample);
  const double ahead_s = receiver_clock_.ahead_s(reading_ns);
  const int64_t t_ns = reading_ns - ns_from_seconds(ahead_s);
  return {AntennaInstant(*site_.trajectory, channel_.antenna.mount.position_body_m, t_ns),
          ahead_s * kSpeedOfLightMps,
          has_wind_up_ || site_.needs_rays() ? site_.pose_at(t_ns) : AntennaPose{}};
}

SampleSegment ChannelPlanner::segment_at(int64_t first_segment, int count) {
  const int64_t first = first_segment * kSegmentSamples;
  const int64_t samples = int64_t{count} * kSegmentSamples;
  const SampleSegment segment = {&clock_,
                                 first,
                                 clock_.instant(first),
                                 {first == last_sampled_ ? *last_sampling_ : sampling_at(first),
                                  sampling_at(first + samples / 2), sampling_at(first + samples)},
                                 count * kernels::kSegmentBlocks};
  last_sampled_ = first + samples;
  last_sampling_ = segment.at[2];
  return segment;
}

// A shaking antenna or a noisy clock does not. The error of a cubic is near its largest at a quarter.
bool ChannelPlanner::follows_a_parabola(const SampleSegment& span) const {
  constexpr double kToleranceM = 1e-5;
  const auto state = [](const Sampling& at) {
    return (Eigen::Vector4d() << at.antenna.ecef_m, at.clock_m).finished();
  };
  const Eigen::Vector4d expected = (3 * state(span.at[0]) + 6 * state(span.at[1]) - state(span.at[2])) / 8;
  return (state(sampling_at(span.first_sample + span.blocks * kernels::kBlockSamples / 4)) - expected)
             .norm() < kToleranceM;
}

void ChannelPlanner::add_segment(const SampleSegment& segment, kernels::Plan& out) {
  if (segment.at[1].antenna.knot != visible_knot_) find_visible(segment.at[1].antenna);
  double squares = 0;
  for (Link* link : visible_) squares += std::pow(add_link(*link, segment, out), 2);
  for (const JammerPlanner& jammer : jammers_) squares += std::pow(jammer.add(segment, site_, gain_, out), 2);
  if (filtered_noise_) add_filtered_noise(*filtered_noise_, segment, out);
  out.end_segment(filtered_noise_ ? 0 : gain_.noise_sigma(), gain_.gain(squares));
}

void ChannelPlanner::add_filtered_noise(const NoisePlanner& noise, const SampleSegment& segment,
                                        kernels::Plan& out) const {
  const Passband band(channel_);
  kernels::CarrierMotion carrier = segment.carrier(channel_, (band.low_hz + band.high_hz) / 2, {});
  carrier.amplitude = std::numbers::sqrt2 * gain_.noise_sigma();
  carrier.tone.reset();
  noise.add(segment, SegmentDelay({}, segment.blocks), carrier, out);
}

void ChannelPlanner::plan(int64_t first_segment, size_t segment_count, kernels::Plan& out) {
  out.restart(first_segment);
  for (Link& link : links_) {
    if (!link.in_last_plan) link.components.clear();
    link.in_last_plan = false;
    link.ranged_sample = -1;  // live motion may have been settled since
  }
  visible_knot_.reset();
  last_sampled_ = -1;
  const int64_t end_segment = first_segment + static_cast<int64_t>(segment_count);
  for (int64_t next = first_segment; next < end_segment; next = first_segment + std::ssize(out.segments())) {
    const int64_t span_first = next - next % span_segments_;
    const int64_t end = std::min(span_first + span_segments_, end_segment);
    const SampleSegment span = segment_at(span_first, span_segments_);
    if (span_segments_ == 1 || follows_a_parabola(span)) {
      out.widen({span_segments_, static_cast<int>(next - span_first), static_cast<int>(end - span_first)});
      add_segment(span, out);
    } else {
      for (; next < end; ++next) add_segment(segment_at(next, 1), out);
    }
  }
  for (const Link& link : links_) {
    for (const ComponentPlanner& component : link.components) out.hold(component.code());
  }
}

// What is in view, and its power, change only at a knot.
void ChannelPlanner::find_visible(const AntennaInstant& at) {
  visible_knot_ = at.knot;
  visible_.clear();
  for (Link& link : links_) {
    const std::optional<double> open_sky_dbhz = link.track.cn0_dbhz(at);
    if (!open_sky_dbhz) continue;
    visible_.push_back(&link);
    link.in_last_plan = true;
    link.open_sky_amplitude = gain_.amplitude(*open_sky_dbhz);
    if (link.components.empty()) {
      for (auto& code : bank_.codes(channel_, *link.signal, link.satellite.prn))
        link.components.emplace_back(stage_, *link.signal, link.satellite, std::move(code));
    }
    for (ComponentPlanner& component : link.components)
      component.update_lag(stage_.start + at.knot * AntennaInstant::kKnotNs);
  }
}

SegmentRanges ChannelPlanner::direct_ranges(Link& link, const SampleSegment& segment) const {
  const std::array<Sampling, 3>& at = segment.at;
  // One oscillator drives sampling and mixing, so its error lengthens both ranges alike.
  const auto ranges_at = [&](const Sampling& when) {
    const RangeTrack::Ranges ranges = link.track.ranges(when.antenna);
    return RangeTrack::Ranges{ranges.code_m + when.clock_m, ranges.carrier_m + when.clock_m};
  };
  SegmentRanges direct = {link.ranged_sample == segment.first_sample ? link.last_ranges : ranges_at(at[0]),
                          ranges_at(at[1]), ranges_at(at[2])};
  link.ranged_sample = segment.first_sample + segment.blocks * kernels::kBlockSamples;
  link.last_ranges = direct[2];
  if (!has_wind_up_) return direct;
  const auto wind_up_at = [&](const Sampling& when) {
    return link.track.wind_up_cycles(when.antenna, site_.ecef_R_antenna(when.pose));
  };
  add_carrier_lags({wind_up_at(at[0]), wind_up_at(at[1]), wind_up_at(at[2])}, link.carrier_hz, direct);
  return direct;
}

double ChannelPlanner::add_link(Link& link, const SampleSegment& segment, kernels::Plan& out) {
  const std::array<Sampling, 3>& at = segment.at;
  SegmentRanges direct = direct_ranges(link, segment);
  if (!link.rays) return add_ray(link, segment, direct, link.open_sky_amplitude, out);

  // A receiver clock that is ahead samples before the start, where all is as it is at the start.
  const auto run_ns = [](const Sampling& when) { return std::max<int64_t>(0, when.pose.t_ns); };
  // A step of the satellite's clock falls between two segments, as a parabola cannot follow it.
  const auto events_at = [&](const Sampling& when) {
    return gnss::effect_of(stage_.sky->events(), link.satellite, stage_.start + run_ns(when));
  };
  const double stepped_m = events_at(at[1]).stepped_m;
  for (size_t i = 0; i < at.size(); ++i) {
    const double ahead_m = stepped_m + events_at(at[i]).ramped_m;
    direct[i].code_m -= ahead_m;
    direct[i].carrier_m -= ahead_m;
  }

  const Rays& rays = link.rays->at(run_ns(at[1]));
  SegmentRanges faded = direct;
  double fade = 1;
  if (link.rays->can_fade()) {
    const auto lag_at = [&](const Sampling& when) { return link.rays->fade_at(when.pose.t_ns).lag_cycles(); };
    add_carrier_lags({lag_at(at[0]), lag_at(at[1]), lag_at(at[2])}, link.carrier_hz, faded);
    fade = std::abs(link.rays->fade_at(at[1].pose.t_ns).factor);
  }
  double amplitude = 0;
  for (const Ray& ray : rays.all) {
    SegmentRanges ranges = ray.spoofer == nullptr ? faded : direct;
    for (size_t i = 0; i < at.size(); ++i) {
      const Detour detour = rays.detour(ray, at[i].pose);
      ranges[i].code_m += detour.code_m;
      ranges[i].carrier_m += detour.carrier_m;
    }
    amplitude += add_ray(
        link, segment, ranges,
        (ray.spoofer == nullptr ? fade : 1) * gain_.amplitude(rays.cn0_dbhz(ray, at[1].pose.t_ns)), out);
  }
  return amplitude;
}

double ChannelPlanner::add_ray(Link& link, const SampleSegment& segment, const SegmentRanges& ranges,
                               double amplitude, kernels::Plan& out) {
  double sum = 0;
  for (const CablePath& path : channel_.paths) {
    add_path(link, segment, lengthened(ranges, path.delay_m), path.amplitude * amplitude, out);
    sum += path.amplitude * amplitude;
  }
  return sum;
}

// The sample at time t is  code(t - pseudorange / c) exp(j 2 pi (f_IF t - carrier range / wavelength)).
void ChannelPlanner::add_path(Link& link, const SampleSegment& segment, const SegmentRanges& ranges,
                              double amplitude, kernels::Plan& out) {
  const SegmentDelay delay(ranges, segment.blocks);
  std::optional<double> offset_hz;
  kernels::CarrierMotion carrier{};
  for (ComponentPlanner& component : link.components) {
    if (component.code()->component->offset_hz != offset_hz) {
      // A subcarrier has the delay of the code.
      offset_hz = component.code()->component->offset_hz;
      const double hz = link.carrier_hz + *offset_hz;
      SegmentRanges shifted = ranges;
      for (RangeTrack::Ranges& range : shifted)
        range.carrier_m += *offset_hz / hz * (range.code_m - range.carrier_m);
      carrier = segment.carrier(channel_, hz, shifted);
      carrier.amplitude = amplitude;
    }
    component.add(segment, delay, carrier, out);
  }
}

}  // namespace navforge::sim
