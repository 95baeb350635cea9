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
  ComponentPlanner(const Stage& stage, const gnss::Signal& signal, gnss::SatelliteId satellite,
                   std::shared_ptr<const FilteredCode> code);

  const std::shared_ptr<const FilteredCode>& code() const { return code_; }
  /// Takes the component's lag from the satellite's ephemeris at `time`.
  void update_lag(GpsTime time);

  /// `carrier` has the amplitude of the whole signal, and any subcarrier of the component.
  void add(const SampleSegment& segment, SegmentDelay delay, const kernels::CarrierMotion& carrier,
           kernels::Plan& out);

 private:
  int state_count() const { return code_->is_joint ? 4 : 3; }
  void add_train(const kernels::TrainMotion& train, const kernels::CarrierMotion& carrier,
                 kernels::Plan& out);
  /// The states of `count` chips with their symbols, which stay valid until the next call.
  const uint8_t* modulated(int64_t first_chip, int64_t count);

  const gnss::Sky* sky_;
  gnss::SatelliteId satellite_;
  GpsTime start_;
  const gnss::Component* component_;
  std::shared_ptr<const FilteredCode> code_;
  SymbolReader symbols_;
  double phase_cycles_;
  double lag_s_ = 0;
  double periods_per_s_;
  std::optional<SymbolReader> second_symbols_;
  gnss::Bits modulated_;  // scratch
};

}  // namespace navforge::sim
