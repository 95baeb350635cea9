#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "navforge/kernels/core/random.hpp"
#include "navforge/kernels/synthesis/emitter.hpp"
#include "navforge/kernels/synthesis/sample_format.hpp"

namespace navforge::kernels {

class GroupTable;
class Waveform;

/// The RMS of an emitter's envelope against full scale, after the segment's gain.
inline constexpr double kLargestAmplitude = 0.2499;

// An Emitter's parts in real numbers.

struct CarrierMotion {
  double phase_cycles;
  double step_cycles;
  double curvature_cycles;
  double amplitude;
};

struct CodeMotion {
  double phase_periods;  // in [0, 1)
  double step_periods;
  unsigned __int128 negated_periods;  // bit k + 1 for period k
};

/// The segment's first sample is `fraction_chips` after the start of chip number `chip`.
struct TrainMotion {
  int64_t chip;
  double fraction_chips;
  double chips_per_sample;
};

/// The gate's terms are in periods. Its edges are raised cosines, inside its width.
struct SweepMotion {
  double phase_periods;
  double periods_per_sample;
  double depth_cycles;  // K, under 2^32
  double offset_cycles;
  double open_periods;
  double width_periods;
  double ramp_periods;  // at most half the width; 0 for no gate
};

/// What stays the same for all of a channel's segments.
struct FrontEnd {
  SampleFormat format;
  RandomStream noise;
};

/// Consecutive segments of one channel. Tables must outlive its use, unless it holds them.
class Plan {
 public:
  void restart(int64_t first_segment);

  /// For the caller to fill with group_pattern() or joint_pattern(), before it adds anything else.
  struct Groups {
    int64_t first_chip;
    std::span<uint8_t> patterns;
  };
  void add(const Waveform& waveform, const CodeMotion& code, const CarrierMotion& carrier);
  Groups add(const GroupTable& table, const TrainMotion& train, const CarrierMotion& carrier);
  void add(const SweepMotion& sweep, const CarrierMotion& carrier);
  /// `noise_sigma` is of each component. It and the amplitudes are multiplied by `gain`, and it must then be
  /// below a quarter of full scale.
  void end_segment(double noise_sigma, double gain = 1);

  /// Keeps the owner of a table alive until the plan restarts.
  void hold(std::shared_ptr<const void> owner) { held_.push_back(std::move(owner)); }

  int64_t first_segment() const { return first_segment_; }
  size_t segment_count() const { return bounds_.size() - 1; }
  std::span<const Emitter> emitters() const { return emitters_; }
  /// Segment i of this plan has the emitters from bounds()[i] up to bounds()[i + 1].
  std::span<const uint32_t> bounds() const { return bounds_; }
  /// For each segment: accumulator units for a unit of `gaussian_q12`.
  std::span<const int32_t> noise_gains() const { return noise_gains_; }
  std::span<const uint8_t> patterns() const { return patterns_; }
  std::span<const Emitter> emitters_of(size_t i) const {
    return emitters().subspan(bounds_[i], bounds_[i + 1] - bounds_[i]);
  }

 private:
  Emitter& add(Emitter::Kind kind, const SampleTable* table, const CarrierMotion& carrier);

  int64_t first_segment_ = 0;
  std::vector<Emitter> emitters_;
  std::vector<uint32_t> bounds_ = {0};
  std::vector<int32_t> noise_gains_;
  std::vector<uint8_t> patterns_;
  std::vector<std::shared_ptr<const void>> held_;
  std::vector<double> amplitudes_;  // of the open segment
};

}  // namespace navforge::kernels
