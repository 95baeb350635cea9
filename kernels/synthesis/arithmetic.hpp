#pragma once

#include <algorithm>
#include <limits>
#include <type_traits>

#include "navforge/kernels/synthesis/plan.hpp"
#include "navforge/kernels/synthesis/rendering.hpp"

// The integer steps that every backend shares. A sample is noise plus a sum over bundles. For sample n of
// block b, a bundle gives
//
//   (sum over emitters of  waveform[offset[b] + n] * weight[b][n / hold]) >> shift,
//
// where the weight is the carrier at the middle of its hold. A carrier at baseband turns so slowly that one
// weight serves many samples, so each carrier frequency's bundle is mixed there, and rotated to its IF once.
//
// For holds of 8 and more, a weight is rotation[b] * hold_step[n / hold]. Otherwise a block is eight strips,
// and the weight in lane l of strip s is (rotation[b] * lane_step[l]) * strip_step[s]. Strips that mirror
// each other about the block's middle have conjugate steps, so the same four products give the weights of
// both.
namespace navforge::kernels {

inline constexpr int kMirrors = kBlockSamples / kStripSamples / 2;

/// A mirror is two strips, counted outwards from the block's middle. These are their first samples.
NAVFORGE_HD uint32_t later_strip(uint32_t mirror) { return (kMirrors + mirror) * kStripSamples; }
NAVFORGE_HD uint32_t earlier_strip(uint32_t mirror) { return (kMirrors - 1 - mirror) * kStripSamples; }

struct ComplexInt {
  int32_t re;
  int32_t im;
};

/// a b, and a times the conjugate of b, in Q15.
struct Mirrored {
  ComplexInt later;
  ComplexInt earlier;
};

NAVFORGE_HD Mirrored mirrored_q15(ComplexInt a, ComplexInt b) {
  const ComplexInt even = {mul_q15(a.re, b.re), mul_q15(a.im, b.re)};
  const ComplexInt odd = {mul_q15(a.im, b.im), mul_q15(a.re, b.im)};
  return {{even.re - odd.re, even.im + odd.im}, {even.re + odd.re, even.im - odd.im}};
}

NAVFORGE_HD ComplexInt product_q15(ComplexInt a, ComplexInt b) { return mirrored_q15(a, b).later; }

inline constexpr uint32_t kShortestLongHold = 8;

/// From `origin` to the middle of the hold that starts at `sample`. A held carrier is slow, so its half is
/// exact.
NAVFORGE_HD uint32_t phase_from(uint32_t origin, uint32_t sample, uint32_t hold, const Carrier& carrier) {
  return (sample - origin) * carrier.per_sample +
         (hold - 1) * static_cast<uint32_t>(static_cast<int32_t>(carrier.per_sample) >> 1);
}

NAVFORGE_HD uint32_t lane_phase(const Carrier& carrier, uint32_t lane, uint32_t hold) {
  return phase_from(kStripSamples / 2, lane, hold, carrier);
}

NAVFORGE_HD uint32_t hold_phase(const Carrier& carrier, uint32_t number, uint32_t hold) {
  return phase_from(kBlockSamples / 2, number * hold, hold, carrier);
}

/// From the block's middle to that of the mirror's later strip.
NAVFORGE_HD uint32_t strip_phase(const Carrier& carrier, uint32_t mirror) {
  return (mirror * kStripSamples + kStripSamples / 2) * carrier.per_sample;
}

NAVFORGE_HD uint32_t carrier_phase(const Carrier& carrier, uint32_t block) {
  return carrier.phase + block * (carrier.step + block * carrier.curvature);
}

/// A lane's step.
NAVFORGE_HD ComplexInt unit_phasor(uint32_t phase) { return {cosine_q15(phase), sine_q15(phase)}; }

/// A rotation, or the step of a strip or a hold.
NAVFORGE_HD ComplexInt root_phasor(const Carrier& carrier, uint32_t phase) {
  return {mul_q15(carrier.root_amplitude, cosine_q15(phase)),
          mul_q15(carrier.root_amplitude, sine_q15(phase))};
}

/// The weight of sample n of a block, where the carrier has `phase` at the block's middle.
NAVFORGE_HD ComplexInt weight_of(const Carrier& carrier, uint32_t phase, uint32_t hold, uint32_t n) {
  const ComplexInt rotation = root_phasor(carrier, phase);
  if (hold >= kShortestLongHold)
    return product_q15(rotation, root_phasor(carrier, hold_phase(carrier, n / hold, hold)));
  const uint32_t strip = n / kStripSamples;
  const bool is_later = strip >= kMirrors;
  const Mirrored both = mirrored_q15(
      product_q15(rotation, unit_phasor(lane_phase(carrier, n % kStripSamples / hold * hold, hold))),
      root_phasor(carrier, strip_phase(carrier, is_later ? strip - kMirrors : kMirrors - 1 - strip)));
  return is_later ? both.later : both.earlier;
}

/// The carrier of the I (0) or the Q (1) of a rotated bundle's sum.
NAVFORGE_HD Carrier rotation_of(const Bundle& bundle, uint32_t component) {
  Carrier carrier = bundle.rotation;
  carrier.phase += component << 30;
  return carrier;
}

/// One multiply-add mixes a pair of emitters. So a bundle has slots: the emitters of each source, filled up
/// to whole pairs, and then the I and Q that it rotates.
struct Slots {
  NAVFORGE_HD explicit Slots(const Bundle& bundle)
      : first_windowed((bundle.counts[kBlockRuns] + 1) & ~1U),
        first_rendered(first_windowed + ((bundle.counts[kStripRuns] + 1) & ~1U)),
        first_rotation(first_rendered + ((bundle.counts[kRendered] + 1) & ~1U)),
        end(first_rotation + (bundle.is_rotated ? 2 : 0)) {}

  uint32_t first_windowed;
  uint32_t first_rendered;
  uint32_t first_rotation;
  uint32_t end;
};
inline constexpr uint32_t kMostSlots = kMostInBundle + 4;

struct Slot {
  const Emitter* emitter;  // null for a rotation
  Carrier carrier;
  bool is_filler;  // it repeats the emitter before, at no amplitude
};

NAVFORGE_HD Slot slot_at(const Bundle& bundle, const Emitter* emitters, uint32_t slot) {
  emitters += bundle.first_emitter;
  NAVFORGE_UNROLL
  for (const uint32_t count : bundle.counts) {
    if (slot < count) return {emitters + slot, emitters[slot].carrier, false};
    if (slot < count + count % 2) return {emitters + slot - 1, {}, true};
    slot -= count + count % 2;
    emitters += count;
  }
  return {nullptr, rotation_of(bundle, slot), false};
}

/// A reader may load this many patterns from any of a windowed emitter's.
inline constexpr uint32_t kPatternsReadAhead = 16;

struct WindowPlace {
  uint32_t chip;    // whose pattern it reads, counted from the emitter's first
  uint32_t offset;  // within that pattern's rows
};

/// Of a windowed emitter. Strips count from the segment's start.
NAVFORGE_HD WindowPlace window_place(const Emitter& emitter, uint32_t strip) {
  const TableView& view = emitter.view;
  const ChipTrain& train = emitter.train;
  // The position in two parts, so that 32-bit lanes hold it. The second is chips in Q16.
  const uint32_t low =
      static_cast<uint32_t>(train.first & 0xFFFF) + strip * static_cast<uint32_t>(train.step & 0xFFFF);
  const uint32_t high = static_cast<uint32_t>(train.first >> 16) +
                        strip * static_cast<uint32_t>(train.step >> 16) + (low >> 16);
  const auto fine = static_cast<uint32_t>(uint64_t{high << 16 | (low & 0xFFFF)} * view.period_fine >> 32);
  const uint32_t position =
      (fine + (dither_q32(train.first_number + strip) >> (32 - kDitherBits))) >> kDitherBits;
  return {high >> 16,
          (position & ((1U << view.rows_log2) - 1)) * view.row_samples + (position >> view.rows_log2)};
}

NAVFORGE_HD uint32_t window_offset(const Emitter& emitter, const uint8_t* patterns, WindowPlace place) {
  return patterns[emitter.train.first_pattern + place.chip] *
             (emitter.view.row_samples << emitter.view.rows_log2) +
         place.offset;
}

struct BlockPlace {
  uint32_t offset;
  uint32_t phase;  // with half a turn for a negated period
};

/// All ones where a <= b, for numbers under 2^31. With a comparison, GCC branches and does not vectorise.
NAVFORGE_HD uint32_t mask_at_most(uint32_t a, uint32_t b) {
  return static_cast<uint32_t>(static_cast<int32_t>(a - 1 - b) >> 31);
}

NAVFORGE_HD uint32_t bit_of_period(const uint32_t (&bits)[kSegmentPeriods / 32], uint32_t period) {
  const uint32_t word = bits[0] ^ ((bits[0] ^ bits[1]) & mask_at_most(32, period)) ^
                        ((bits[1] ^ bits[2]) & mask_at_most(64, period));
  return (word >> (period % 32)) & 1;
}

/// Of a periodic emitter.
NAVFORGE_HD BlockPlace block_place(const Emitter& emitter, uint32_t block) {
  const TableView& view = emitter.view;
  const PeriodicCode& code = emitter.code;
  // The code's phase in two parts of 24 bits, so that 32-bit lanes hold it.
  const auto low_part = [](uint64_t q48) { return static_cast<uint32_t>(q48) & 0xFFFFFFU; };
  const auto high_part = [](uint64_t q48) { return static_cast<uint32_t>(q48 >> 24); };
  const uint32_t low = low_part(code.phase) + block * low_part(code.step);
  const uint32_t high = high_part(code.phase) + block * high_part(code.step) + (low >> 24);
  const uint32_t period = high >> 24;
  const uint32_t fraction = high << 8 | (low >> 16 & 0xFFU);

  const uint32_t dither = dither_q32(code.first_block + block) >> (32 - kDitherBits);
  const auto fine = static_cast<uint32_t>((uint64_t{fraction} * view.period_fine) >> 32);
  const uint32_t position = (fine + dither) >> kDitherBits;
  const uint32_t row = position & ((1U << view.rows_log2) - 1);
  const uint32_t column = position >> view.rows_log2;
  const uint32_t flipped = bit_of_period(code.flipped_periods, period);
  const uint32_t copy = view.flip_column & mask_at_most(column + 1, view.seam_columns) & (0 - flipped);

  return {row * view.row_samples + column + copy,
          carrier_phase(emitter.carrier, block) + (bit_of_period(code.negated_periods, period) << 31)};
}

/// A table's byte is the high half of a 16-bit sample.
inline constexpr int32_t kByteUnit = 256;

/// Adds one emitter's part of a sample.
NAVFORGE_HD void accumulate(ComplexInt& sum, int32_t waveform, ComplexInt weight) {
  sum.re += waveform * weight.re;
  sum.im += waveform * weight.im;
}

inline constexpr int kRotatedShift = 15;

/// A sum that is to be rotated, as a waveform.
NAVFORGE_HD int16_t baseband_value(int32_t sum) {
  return static_cast<int16_t>((sum + (1 << (kRotatedShift - 1))) >> kRotatedShift);
}

template <class Value>
inline constexpr int kOutputShift = kFullScaleBits - std::numeric_limits<Value>::digits;
inline constexpr float kFloatPerUnit = 1.0F / (1 << kFullScaleBits);

/// What a sum starts from, so that integers round to the nearest value. Packed levels lie between steps, and
/// are made from 8-bit values that were rounded down.
template <class Value>
NAVFORGE_HD int32_t rounding_offset(SampleFormat format) {
  return std::is_floating_point_v<Value> || format.packed() ? 0 : 1 << (kOutputShift<Value> - 1);
}

/// Integers saturate.
template <class Value>
NAVFORGE_HD Value output_value(int32_t sum) {
  if constexpr (std::is_floating_point_v<Value>) {
    return static_cast<float>(sum) * kFloatPerUnit;
  } else {
    constexpr int32_t kMost = std::numeric_limits<Value>::max();
    const int32_t rounded = sum >> kOutputShift<Value>;
    return static_cast<Value>(rounded > kMost ? kMost : rounded < -kMost - 1 ? -kMost - 1 : rounded);
  }
}

/// The field that a packed format holds for an 8-bit value.
NAVFORGE_HD uint8_t packed_field(int8_t value, SampleFormat format) {
  const auto most = static_cast<int8_t>((1 << (format.value_bits() - 1)) - 1);
  const auto least = static_cast<int8_t>(-most - 1);
  const auto level = static_cast<int8_t>(value >> format.packed_shift());
  return (level > most ? most : level < least ? least : level) & ((1 << format.value_bits()) - 1);
}

/// Calls `action(Value{}, std::bool_constant<complex>{})`. For packed formats, Value is int8_t.
template <class Action>
void with_format(SampleFormat format, const Action& action) {
  const auto with_value = [&](auto value) {
    format.complex ? action(value, std::true_type{}) : action(value, std::false_type{});
  };
  switch (format.type) {
    case ValueType::kInt16:
      return with_value(int16_t{});
    case ValueType::kFloat32:
      return with_value(float{});
    default:
      return with_value(int8_t{});
  }
}

}  // namespace navforge::kernels
