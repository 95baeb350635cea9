// The part of Plan that sorts a segment's emitters into bundles, and chooses each one's hold and scale.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "navforge/kernels/synthesis/arithmetic.hpp"
#include "navforge/kernels/synthesis/sample_table.hpp"
#include "navforge/kernels/synthesis/thermal_noise.hpp"

namespace navforge::kernels {
namespace {

// Holding a carrier that turns by w a sample leaves an RMS error of w sqrt((hold^2 - 1) / 12). This is -44
// dB.
constexpr double kMostHoldError = 0.0063;
// Rotating a sum costs about as much as holding saves for this many emitters.
constexpr size_t kFewestToRotate = 6;
constexpr uint32_t kLargestShift = 12;

bool can_hold(double step_cycles, uint32_t hold) {
  const double turn_rad = 2 * std::numbers::pi / kBlockSamples * step_cycles;
  return turn_rad * turn_rad * (hold * hold - 1) <= 12 * kMostHoldError * kMostHoldError;
}

double middle_step_cycles(const CarrierMotion& carrier) {
  return carrier.step_cycles + kSegmentBlocks * carrier.curvature_cycles;
}

// Whole cycles wrap away. Up to 2^31 of them fit in the integer.
uint32_t cycles_q32(double cycles) {
  if (std::abs(cycles) >= 0x1p30) cycles -= std::floor(cycles);
  return static_cast<uint32_t>(std::llrint(cycles * 0x1p32));
}

int32_t root_of(double amplitude) {
  static_assert(kFullScaleBits - kWaveformBits + 15 == 32, "the two roots meet in a Q15 product");
  return static_cast<int32_t>(std::lrint(std::sqrt(amplitude * 0x1p32)));
}

// What is left of a carrier without `tone`, for the segment that starts `blocks` into the span.
Carrier fixed_carrier(const CarrierMotion& carrier, Tone tone, double blocks, int32_t root_amplitude) {
  const double curvature = carrier.curvature_cycles;
  const double first_step = carrier.step_cycles - tone.step_cycles;
  const double step = first_step + 2 * blocks * curvature;
  return {cycles_q32(carrier.phase_cycles - tone.phase_cycles + blocks * (first_step + blocks * curvature)),
          cycles_q32(step), cycles_q32(curvature),
          cycles_q32((step + kSegmentBlocks * curvature) / kBlockSamples), root_amplitude};
}

// Moves its waveform on by whole segments.
void advance(Emitter& emitter, uint32_t segments) {
  constexpr uint32_t kSegmentStrips = kSegmentSamples / kStripSamples;
  if (emitter.kind == Emitter::kPeriodic) {
    emitter.code.phase += emitter.code.step * segments * kSegmentBlocks;
    emitter.code.first_block += segments * kSegmentBlocks;
  } else if (emitter.kind == Emitter::kWindowed) {
    emitter.train.first += emitter.train.step * segments * kSegmentStrips;
    emitter.train.first_number += segments * kSegmentStrips;
  } else if (emitter.kind == Emitter::kTrain) {
    emitter.train.first -= int64_t{segments} * kSegmentSamples << 32;
  } else {
    emitter.sweep.phase += emitter.sweep.step * segments * kSegmentSamples;
  }
}

// A sweep peaks at 2^kWaveformBits.
SampleTable::Levels levels_of(const Emitter& emitter) {
  return emitter.table != nullptr ? emitter.table->levels() : SampleTable::Levels{1, 1};
}

}  // namespace

uint32_t Plan::family_of(const CarrierMotion& carrier) {
  Family wanted = {carrier.tone ? Family::kExact : Family::kInterference};
  if (carrier.tone && can_hold(middle_step_cycles(carrier), 2)) {
    wanted.kind = Family::kHeld;
  } else if (carrier.tone && can_hold(middle_step_cycles(carrier) - carrier.tone->step_cycles, 2)) {
    wanted = {Family::kRotated, *carrier.tone};
  }
  for (uint32_t i = 0; i < families_.size(); ++i) {
    if (families_[i].kind == wanted.kind && families_[i].tone.step_cycles == wanted.tone.step_cycles)
      return i;
  }
  families_.push_back(wanted);
  return static_cast<uint32_t>(families_.size() - 1);
}

void Plan::add_bundle(std::span<Open* const> members, const Family& family, double gain) {
  const auto amplitude_of = [&](const Open& member) {
    return std::min(gain * member.carrier.amplitude, kLargestAmplitude);
  };
  double peak = 0;  // of the sum, against full scale
  double largest_weight = 0;
  double fastest_cycles = 0;
  for (const Open* member : members) {
    const SampleTable::Levels levels = levels_of(member->emitter);
    peak += amplitude_of(*member) * levels.peak;
    largest_weight = std::max(largest_weight, amplitude_of(*member) * levels.weight);
    fastest_cycles =
        std::max(fastest_cycles, std::abs(middle_step_cycles(member->carrier) - family.tone.step_cycles));
  }
  if (peak == 0) return;

  // A sum's 32 bits hold four times full scale, and the 16 that are rotated hold twice. Rounding takes a
  // little.
  Bundle bundle = {.first_emitter = static_cast<uint32_t>(bundled_.size()), .hold = 1};
  bundle.is_rotated = family.kind == Family::kRotated;
  double boost = std::min(kLargestAmplitude / largest_weight, (bundle.is_rotated ? 1.98 : 3.96) / peak);
  if (bundle.is_rotated) {
    const double amplitude = std::ldexp(1 / boost, kRotatedShift + kWaveformBits - kFullScaleBits);
    if (amplitude > kLargestAmplitude) return add_bundle(members, {Family::kExact}, gain);
    bundle.shift = kRotatedShift;
    bundle.rotation.root_amplitude = root_of(amplitude);
  } else {
    while (bundle.shift < kLargestShift && (2 << bundle.shift) <= boost) ++bundle.shift;
    boost = 1 << bundle.shift;
  }
  for (const uint32_t hold : {2, 8, 16, 32}) {
    if (family.kind >= Family::kHeld && can_hold(fastest_cycles, hold)) bundle.hold = hold;
  }

  for (const Source source : {kBlockRuns, kStripRuns, kRendered}) {
    for (Open* member : members) {
      if (source_of(member->emitter.kind) != source) continue;
      ++bundle.counts[source];
      member->root_amplitude = root_of(boost * amplitude_of(*member) * levels_of(member->emitter).weight);
      bundled_.push_back(member);
    }
  }
  open_bundles_.push_back({bundle, family.tone});
}

void Plan::add_segment(int number, int32_t noise_gain) {
  const auto first_bundle = static_cast<uint32_t>(bundles_.size());
  const double blocks = number * kSegmentBlocks;
  for (const auto& [bundle, tone] : open_bundles_) {
    Bundle& added = bundles_.emplace_back(bundle);
    added.first_emitter = static_cast<uint32_t>(emitters_.size());
    if (bundle.is_rotated)
      added.rotation =
          fixed_carrier({tone.phase_cycles, tone.step_cycles}, {}, blocks, bundle.rotation.root_amplitude);
    for (const Open* open : std::span(bundled_).subspan(bundle.first_emitter, bundle.emitter_count())) {
      Emitter& emitter = emitters_.emplace_back(open->emitter);
      emitter.carrier = fixed_carrier(open->carrier, tone, blocks, open->root_amplitude);
      advance(emitter, number);
    }
  }
  segments_.push_back({first_bundle, static_cast<uint32_t>(bundles_.size()), noise_gain});
}

void Plan::end_segment(double noise_sigma, double gain) {
  const auto add_members = [&](const Family& family) {
    for (size_t done = 0; done < members_.size(); done += kMostInBundle)
      add_bundle(std::span(members_).subspan(done, std::min<size_t>(kMostInBundle, members_.size() - done)),
                 family, gain);
    members_.clear();
  };
  // Families that are too small to rotate join the exact one, which therefore goes last.
  for (uint32_t number = 0; number < families_.size(); ++number) {
    Family& family = families_[number];
    for (Open& one : open_) {
      if (one.family == number) members_.push_back(&one);
    }
    if (family.kind == Family::kRotated && members_.size() < kFewestToRotate) family.kind = Family::kExact;
    if (family.kind == Family::kExact) members_.clear();
    add_members(family);
  }
  for (Open& one : open_) {
    if (families_[one.family].kind == Family::kExact) members_.push_back(&one);
  }
  add_members({Family::kExact});

  const auto noise_gain =
      static_cast<int32_t>(std::lrint(gain * noise_sigma * (1 << kFullScaleBits) / kNoiseSigma));
  for (int number = span_.first_taken; number < span_.end_taken; ++number) add_segment(number, noise_gain);
  span_ = {};
  open_.clear();
  families_.clear();
  bundled_.clear();
  open_bundles_.clear();
}

}  // namespace navforge::kernels
