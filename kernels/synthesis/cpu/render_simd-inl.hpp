// Included once for each instruction set.
#if defined(NAVFORGE_RENDER_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NAVFORGE_RENDER_SIMD_INL
#undef NAVFORGE_RENDER_SIMD_INL
#else
#define NAVFORGE_RENDER_SIMD_INL
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "navforge/kernels/synthesis/cpu/staged_pair.hpp"

HWY_BEFORE_NAMESPACE();
namespace navforge::kernels::HWY_NAMESPACE {

HWY_NOINLINE inline void place_windows(const Emitter& planned, const uint8_t* HWY_RESTRICT patterns,
                                       uint32_t first_strip, RunWindows& out) {
  const Emitter emitter = planned;  // a copy stays in registers
  constexpr uint32_t kStrips = sizeof(out.offsets) / sizeof(uint32_t);
  HWY_ALIGN uint32_t chips[kStrips];
  HWY_ALIGN uint32_t offsets[kStrips];
  for (uint32_t i = 0; i < kStrips; ++i) {
    const WindowPlace place = window_place(emitter, first_strip + i);
    chips[i] = place.chip;
    offsets[i] = place.offset;
  }
  // window_offset(). Four strips start within kPatternsReadAhead chips, so one shuffle finds their patterns.
  namespace hw = hwy::HWY_NAMESPACE;
  constexpr hw::Full128<uint32_t> kD;
  const auto pattern_samples = hw::Set(kD, emitter.view.row_samples << emitter.view.rows_log2);
  patterns += emitter.train.first_pattern;
  for (uint32_t i = 0; i < kStrips; i += 4) {
    const auto places = hw::Load(kD, chips + i);
    const auto nearby = hw::BitCast(kD, hw::LoadU(hw::Full128<uint8_t>(), patterns + chips[i]));
    const auto found =
        hw::And(hw::TableLookupBytes(nearby, hw::Sub(places, hw::Broadcast<0>(places))), hw::Set(kD, 0xFF));
    hw::StoreU(hw::Add(hw::Mul(found, pattern_samples), hw::Load(kD, offsets + i)), kD, out.offsets + i);
  }
}

/// The same as render(), for an aligned `out` and whole blocks.
HWY_NOINLINE inline void render_run(const Emitter& planned, const uint8_t* patterns, int32_t from,
                                    int32_t count, int16_t* HWY_RESTRICT out) {
  const Emitter emitter = planned;  // a copy stays in registers
  if (emitter.kind == Emitter::kSweep) {
    for (int32_t i = 0; i < count; ++i) out[i] = static_cast<int16_t>(sweep_sample(emitter.sweep, from + i));
    return;
  }
  namespace hw = hwy::HWY_NAMESPACE;
  constexpr hw::CappedTag<int16_t, kGroupMargin / 2> kD;
  constexpr auto kWidth = static_cast<int32_t>(hw::MaxLanes(kD));
  // Sums are aligned, so that each store forwards to the next group's load, and every group takes as many.
  const int32_t span = (static_cast<int32_t>(emitter.view.group_samples) + 2 * kWidth - 2) & -kWidth;
  // Only so much of a group can overlap those before it, which start at least a step less two samples
  // earlier.
  const int32_t least_step = std::max(static_cast<int32_t>(emitter.train.step >> 32) - 2, 0) & -kWidth;
  const int32_t shared = std::max(span - least_step, 0);
  const GroupRange range = groups_between(emitter, from, from + count);
  std::fill_n(out, std::min(shared + 2 * kWidth, count), 0);
  for (uint32_t k = range.first; k < range.end; ++k) {
    const PlacedGroup group = placed_group(emitter, patterns, k);
    const int32_t aligned = (group.start - from) & -kWidth;
    const int16_t* const columns = group.columns + (aligned - (group.start - from));
    const auto add = [&](int32_t i) HWY_ATTR {
      hw::Store(hw::Add(hw::Load(kD, out + aligned + i), hw::LoadU(kD, columns + i)), kD, out + aligned + i);
    };
    const auto copy = [&](int32_t i)
                          HWY_ATTR { hw::Store(hw::LoadU(kD, columns + i), kD, out + aligned + i); };
    // The next group's shared part may reach as far as the zeros.
    const auto clear = [&](int32_t i) HWY_ATTR { hw::Store(hw::Zero(kD), kD, out + aligned + i); };
    if (aligned >= 0 && aligned + span + 2 * kWidth <= count) {
      for (int32_t i = 0; i < shared; i += kWidth) add(i);
      for (int32_t i = shared; i < span; i += kWidth) copy(i);
      clear(span);
      clear(span + kWidth);
      continue;
    }
    for (int32_t i = std::max(-aligned, 0); i < std::min(span + 2 * kWidth, count - aligned); i += kWidth)
      i < shared ? add(i) : i < span ? copy(i) : clear(i);
  }
}

}  // namespace navforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
