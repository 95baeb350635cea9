// Included once for each instruction set.
#if defined(NAVFORGE_STAGE_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NAVFORGE_STAGE_SIMD_INL
#undef NAVFORGE_STAGE_SIMD_INL
#else
#define NAVFORGE_STAGE_SIMD_INL
#endif

#include <hwy/highway.h>

#include "navforge/kernels/synthesis/cpu/staged_pair.hpp"

HWY_BEFORE_NAMESPACE();
namespace navforge::kernels::HWY_NAMESPACE {

#if HWY_TARGET == HWY_EMU128

template <int kCount>
HWY_INLINE void stage_phasors(const uint32_t (&phases)[2][kCount], StagedPair::Factors<kCount>& out) {
  for (int i = 0; i < kCount; ++i) {
    out.re[i] = pack_pair(cosine_q15(phases[0][i]), cosine_q15(phases[1][i]));
    out.im[i] = pack_pair(sine_q15(phases[0][i]), sine_q15(phases[1][i]));
  }
}

template <int kCount>
HWY_INLINE void scale_pairs(int32_t scales, int32_t (&pairs)[kCount]) {
  for (int32_t& pair : pairs)
    pair = pack_pair(mul_q15(pair_low(pair), pair_low(scales)), mul_q15(pair_high(pair), pair_high(scales)));
}

#else

namespace hn = hwy::HWY_NAMESPACE;

// pack_pair(sine_q15(low), sine_q15(high))
template <class D, class Words>
HWY_INLINE Words paired_sines(D d32, Words low, Words high) {
  const hn::Repartition<int16_t, D> d16;
  const auto distance = [&](Words phase) HWY_ATTR {
    const Words from_peak = hn::ShiftRight<15>(hn::Add(phase, hn::Set(d32, (1 << 14) - 0x40000000)));
    return hn::Min(hn::Abs(from_peak), hn::Set(d32, 65535));
  };
  const auto distances = hn::BitCast(d16, hn::Or(distance(low), hn::ShiftLeft<16>(distance(high))));
  const auto x = hn::SaturatedSub(hn::Zero(d16), hn::Xor(distances, hn::Set(d16, -32768)));
  const auto x2 = hn::MulFixedPoint15(x, x);
  auto sum = hn::Set(d16, kSine7);
  for (const int16_t term : {kSine5, kSine3, kSine1})
    sum = hn::Add(hn::Set(d16, term), hn::MulFixedPoint15(x2, sum));
  return hn::BitCast(d32, hn::Add(x, hn::MulFixedPoint15(x, sum)));
}

template <int kCount>
HWY_INLINE void stage_phasors(const uint32_t (&phases)[2][kCount], StagedPair::Factors<kCount>& out) {
  const hn::CappedTag<int32_t, kCount> d32;
  const auto quarter = hn::Set(d32, 0x40000000);
  for (size_t i = 0; i < kCount; i += hn::Lanes(d32)) {
    const auto low = hn::LoadU(d32, reinterpret_cast<const int32_t*>(phases[0] + i));
    const auto high = hn::LoadU(d32, reinterpret_cast<const int32_t*>(phases[1] + i));
    hn::Store(paired_sines(d32, hn::Add(low, quarter), hn::Add(high, quarter)), d32, out.re + i);
    hn::Store(paired_sines(d32, low, high), d32, out.im + i);
  }
}

template <int kCount>
HWY_INLINE void scale_pairs(int32_t scales, int32_t (&pairs)[kCount]) {
  const hn::CappedTag<int32_t, kCount> d32;
  const hn::Repartition<int16_t, decltype(d32)> d16;
  for (size_t i = 0; i < kCount; i += hn::Lanes(d32)) {
    const auto scaled = hn::MulFixedPoint15(hn::BitCast(d16, hn::Load(d32, pairs + i)),
                                            hn::BitCast(d16, hn::Set(d32, scales)));
    hn::Store(hn::BitCast(d32, scaled), d32, pairs + i);
  }
}

#endif

template <int kCount>
HWY_INLINE void stage_root_phasors(const uint32_t (&phases)[2][kCount], int32_t roots,
                                   StagedPair::Factors<kCount>& out) {
  stage_phasors(phases, out);
  scale_pairs(roots, out.re);
  scale_pairs(roots, out.im);
}

// The copies cannot alias the results, so the loops vectorise.
HWY_INLINE void place_blocks(const Slot& slot, uint32_t* offsets, uint32_t* phases) {
  if (slot.emitter != nullptr && slot.emitter->kind == Emitter::kPeriodic) {
    const Emitter emitter = *slot.emitter;
    for (uint32_t block = 0; block < kSegmentBlocks; ++block) {
      const BlockPlace place = block_place(emitter, block);
      offsets[block] = place.offset;
      phases[block] = place.phase;
    }
    return;
  }
  const Carrier carrier = slot.carrier;
  const bool is_windowed = slot.emitter != nullptr && slot.emitter->kind == Emitter::kWindowed;
  const uint32_t block_bytes =
      is_windowed ? sizeof(RunWindows) / kRunBlocks : kBlockSamples * sizeof(int16_t);
  for (uint32_t block = 0; block < kSegmentBlocks; ++block) {
    offsets[block] = block % kRunBlocks * block_bytes;
    phases[block] = carrier_phase(carrier, block);
  }
}

/// Gives the factors of arithmetic.hpp for a slot and the next.
HWY_NOINLINE inline void stage_pair(const Bundle& bundle, const Emitter* emitters, uint32_t first_slot,
                                    const MixScratch& scratch, StagedPair& staged) {
  const Slots slots(bundle);
  const uint32_t hold = first_slot >= slots.first_rotation ? 1 : bundle.hold;
  HWY_ALIGN uint32_t step_phases[2][kStripSamples];
  HWY_ALIGN uint32_t strip_phases[2][kMirrors];
  HWY_ALIGN uint32_t block_phases[2][kSegmentBlocks];
  int32_t roots[2];
  for (uint32_t e = 0; e < 2; ++e) {
    const Slot slot = slot_at(bundle, emitters, first_slot + e);
    roots[e] = slot.carrier.root_amplitude;
    for (uint32_t i = 0; i < kStripSamples; ++i) {
      step_phases[e][i] = hold >= kShortestLongHold
                              ? hold_phase(slot.carrier, i, hold)
                              : lane_phase(slot.carrier, 2 * i % kStripSamples + 2 * i / kStripSamples, hold);
    }
    for (uint32_t i = 0; i < kMirrors; ++i) strip_phases[e][i] = strip_phase(slot.carrier, i);
    HWY_ALIGN uint32_t offsets[kSegmentBlocks];
    place_blocks(slot, offsets, block_phases[e]);
    const void* samples = nullptr;
    const uint32_t own_slot = first_slot + (slot.is_filler ? 0 : e);
    if (first_slot < slots.first_windowed) {
      samples = slot.emitter->view.samples;
    } else if (first_slot < slots.first_rendered) {
      samples = scratch.windows[own_slot - slots.first_windowed].offsets;
      staged.window_tables[e] = static_cast<const int8_t*>(slot.emitter->view.samples);
    } else if (first_slot < slots.first_rotation) {
      samples = scratch.rendered[own_slot - slots.first_rendered].samples;
    }
    if (samples == nullptr) continue;
    for (uint32_t block = 0; block < kSegmentBlocks; ++block)
      staged.waveforms[e][block] = static_cast<const std::byte*>(samples) + offsets[block];
    staged.waveforms[e][kSegmentBlocks] = staged.waveforms[e][0];
  }
  const int32_t root_pair = pack_pair(roots[0], roots[1]);
  stage_root_phasors(block_phases, root_pair, staged.rotations);
  if (hold >= kShortestLongHold) return stage_root_phasors(step_phases, root_pair, staged.steps);
  stage_phasors(step_phases, staged.steps);
  stage_root_phasors(strip_phases, root_pair, staged.strip_steps);
}

}  // namespace navforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
