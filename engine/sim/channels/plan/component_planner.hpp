#pragma once

#include <array>

#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/engine/sim/channels/plan/segment.hpp"
#include "navforge/engine/sim/channels/plan/waveform_bank.hpp"

namespace navforge::sim {

/// The message and secondary code of one satellite's component, by code period.
class SymbolReader {
 public:
  using Wide = unsigned __int128;

  SymbolReader(const gnss::Sky& sky, const gnss::Component& component, gnss::SatelliteId satellite);

  /// Period 0 starts at this time on the satellite's clock.
  GpsTime epoch() const { return epoch_; }
  /// Bit i is set if code period `first + i` is negated, for i below `count`, which is under 128.
  Wide period_bits(int64_t first, int count);

 private:
  const gnss::Frame& frame_at(GpsTime time);
  Wide read_bits(int64_t first, int count);

  const gnss::Sky* sky_;
  const gnss::Component* component_;
  gnss::SatelliteId satellite_;
  GpsTime epoch_;
  gnss::Bits secondary_;
  std::array<gnss::Frame, 2> frames_;  // the one last used, and the one before
  int64_t known_first_ = 0;
  int known_count_ = 0;
  Wide known_bits_ = 0;
};

/// The emitters of one component of one satellite's signal, or of both where they share a table.
class ComponentPlanner {
 public:
  ComponentPlanner(const Stage& stage, const gnss::Signal& signal, const gnss::Component& component,
                   gnss::SatelliteId satellite, std::shared_ptr<const FilteredCode> code)
      : start_(stage.start),
        component_(&component),
        code_(std::move(code)),
        symbols_(*stage.sky, component, satellite),
        amplitude_share_(code_->is_joint ? 1 : std::sqrt(component.power_share)),
        phase_cycles_(component.phase_deg / 360),
        periods_per_s_(1 / seconds_from_ns(component.code_period_ns)) {
    if (code_->is_joint) second_symbols_.emplace(*stage.sky, signal.components[1], satellite);
  }

  const std::shared_ptr<const FilteredCode>& code() const { return code_; }
  bool has_both_components() const { return second_symbols_.has_value(); }

  /// `carrier` is that of the whole signal.
  void add(const SampleSegment& segment, const SegmentDelay& delay, const kernels::CarrierMotion& carrier,
           kernels::Plan& out);

 private:
  int state_count() const { return code_->is_joint ? 4 : 3; }
  void add_train(const kernels::TrainMotion& train, const kernels::CarrierMotion& carrier,
                 kernels::Plan& out);
  /// The states of `count` chips with their symbols, which stay valid until the next call.
  const uint8_t* modulated(int64_t first_chip, int64_t count);

  GpsTime start_;
  const gnss::Component* component_;
  std::shared_ptr<const FilteredCode> code_;
  SymbolReader symbols_;
  double amplitude_share_;
  double phase_cycles_;
  double periods_per_s_;
  std::optional<SymbolReader> second_symbols_;
  gnss::Bits modulated_;  // scratch
};

}  // namespace navforge::sim
