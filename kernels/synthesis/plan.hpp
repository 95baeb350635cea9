#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "navforge/kernels/core/random.hpp"
#include "navforge/kernels/synthesis/emitter.hpp"
#include "navforge/kernels/synthesis/sample_format.hpp"

namespace navforge::kernels {

class GroupTable;
class Waveform;
class WindowTable;

/// The RMS of an emitter's envelope against full scale, after the segment's gain.
inline constexpr double kLargestAmplitude = 0.2499;

// An Emitter's parts in real numbers.

/// The part of a carrier that is its frequency's IF, and so is the same for all satellites on it.
struct Tone {
  double phase_cycles;
  double step_cycles;
};

struct CarrierMotion {
  double phase_cycles;
  double step_cycles;
  double curvature_cycles;
  double amplitude;
  /// With it, the weights may be held. Interference has none, since a null must go deeper than their error.
  std::optional<Tone> tone;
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

/// Segments that one set of motions describes, from the first one's first sample on.
struct Span {
  int segments = 1;
  // The plan takes only a part where it starts or ends within the span.
  int first_taken = 0;
  int end_taken = 1;
};

/// Consecutive segments of one channel. Tables must outlive its use, unless it holds them.
class Plan {
 public:
  void restart(int64_t first_segment);
  /// What is added up to the next `end_segment` then serves all of the span, instead of one segment.
  void widen(Span span) { span_ = span; }

  /// For the caller to fill with chip_pattern() before it adds anything else: one for each group of chips, or
  /// for the window that starts at each chip.
  struct Patterns {
    int64_t first_chip;
    std::span<uint8_t> patterns;
  };
  void add(const Waveform& waveform, const CodeMotion& code, const CarrierMotion& carrier);
  Patterns add(const WindowTable& table, const TrainMotion& train, const CarrierMotion& carrier);
  Patterns add(const GroupTable& table, const TrainMotion& train, const CarrierMotion& carrier);
  void add(const SweepMotion& sweep, const CarrierMotion& carrier);
  /// `noise_sigma` is of each component. It and the amplitudes are multiplied by `gain`, and it must then be
  /// below a quarter of full scale.
  void end_segment(double noise_sigma, double gain = 1);

  /// Keeps the owner of a table alive until the plan restarts.
  void hold(std::shared_ptr<const void> owner) { held_.push_back(std::move(owner)); }

  int64_t first_segment() const { return first_segment_; }
  size_t segment_count() const { return segments_.size(); }
  std::span<const Segment> segments() const { return segments_; }
  std::span<const Bundle> bundles() const { return bundles_; }
  std::span<const Emitter> emitters() const { return emitters_; }
  std::span<const uint8_t> patterns() const { return patterns_; }
  std::span<const Bundle> bundles_of(size_t i) const {
    return bundles().subspan(segments_[i].first_bundle, segments_[i].end_bundle - segments_[i].first_bundle);
  }
  std::span<const Emitter> emitters_of(const Bundle& bundle) const {
    return emitters().subspan(bundle.first_emitter, bundle.emitter_count());
  }

 private:
  /// An emitter of the open span, whose carrier is not fixed until its bundle is known.
  struct Open {
    Emitter emitter;
    CarrierMotion carrier;
    uint32_t family;
    int32_t root_amplitude = 0;
  };
  /// Its emitters are among `bundled_`.
  struct OpenBundle {
    Bundle bundle;
    Tone tone;
  };
  /// Emitters that may share a bundle.
  struct Family {
    enum Kind { kInterference, kExact, kHeld, kRotated };
    Kind kind;
    Tone tone;  // of kRotated
  };

  Emitter& add(Emitter::Kind kind, const SampleTable* table, const CarrierMotion& carrier);
  uint32_t family_of(const CarrierMotion& carrier);
  void add_bundle(std::span<Open* const> members, const Family& family, double gain);
  void add_segment(int number, int32_t noise_gain);
  int64_t span_first_segment() const { return first_segment_ + std::ssize(segments_) - span_.first_taken; }

  int64_t first_segment_ = 0;
  std::vector<Segment> segments_;
  std::vector<Bundle> bundles_;
  std::vector<Emitter> emitters_;
  std::vector<uint8_t> patterns_;
  std::vector<std::shared_ptr<const void>> held_;
  // Of the open span.
  Span span_;
  std::vector<Open> open_;
  std::vector<Family> families_;
  std::vector<Open*> members_;
  std::vector<const Open*> bundled_;
  std::vector<OpenBundle> open_bundles_;
};

}  // namespace navforge::kernels
