// Included once for each instruction set.
#if defined(NAVFORGE_PLAIN_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NAVFORGE_PLAIN_SIMD_INL
#undef NAVFORGE_PLAIN_SIMD_INL
#else
#define NAVFORGE_PLAIN_SIMD_INL
#endif

#include <hwy/highway.h>

#include "navforge/kernels/synthesis/cpu/staged_pair.hpp"
#include "navforge/kernels/synthesis/thermal_noise.hpp"

HWY_BEFORE_NAMESPACE();
namespace navforge::kernels::HWY_NAMESPACE {

// The mixer in plain C++, with its sums in the samples' order. Compilers vectorise these loops, but not
// Highway's emulated vectors.
#if HWY_TARGET == HWY_EMU128

// Operands that are held as 16 bits get the widening multiply.
using BlockWeights = int16_t[2][kBlockSamples];

template <size_t kHold>
HWY_INLINE void fill_weights(const StagedPair& pair, int e, size_t block, BlockWeights& weights) {
  const auto factor = [e](const auto& factors, size_t i) {
    return ComplexInt{pair_low(factors.re[i] >> (16 * e)), pair_low(factors.im[i] >> (16 * e))};
  };
  const auto put = [&](size_t first, ComplexInt weight) {
    std::fill_n(weights[0] + first, kHold, static_cast<int16_t>(weight.re));
    std::fill_n(weights[1] + first, kHold, static_cast<int16_t>(weight.im));
  };
  const ComplexInt rotation = factor(pair.rotations, block);
  if constexpr (kHold >= kShortestLongHold) {
    for (size_t n = 0; n < kBlockSamples; n += kHold)
      put(n, product_q15(rotation, factor(pair.steps, n / kHold)));
  } else {
    int16_t lanes[2][kStripSamples / kHold];
    for (size_t l = 0; l < kStripSamples; l += kHold) {
      const ComplexInt lane = product_q15(rotation, factor(pair.steps, (l + l % 2 * kStripSamples) / 2));
      lanes[0][l / kHold] = static_cast<int16_t>(lane.re);
      lanes[1][l / kHold] = static_cast<int16_t>(lane.im);
    }
    for (uint32_t mirror = 0; mirror < kMirrors; ++mirror) {
      const ComplexInt strip = factor(pair.strip_steps, mirror);
      for (size_t i = 0; i < kStripSamples / kHold; ++i) {
        const auto [later, earlier] = mirrored_q15({lanes[0][i], lanes[1][i]}, strip);
        put(later_strip(mirror) + i * kHold, later);
        put(earlier_strip(mirror) + i * kHold, earlier);
      }
    }
  }
}

template <size_t kHold, bool kComplex, class Sample>
HWY_INLINE void add_slot(const StagedPair& pair, int e, size_t block, const Sample* waveform,
                         BlockSums& sums) {
  BlockWeights weights;
  fill_weights<kHold>(pair, e, block, weights);
  for (int n = 0; n < kBlockSamples; ++n) {
    const auto level = static_cast<int16_t>(waveform[n] * (sizeof(Sample) == 1 ? kByteUnit : 1));
    sums.values[n] += level * weights[0][n];
    if constexpr (kComplex) sums.values[kBlockSamples + n] += level * weights[1][n];
  }
}

template <size_t kHold, bool kComplex>
HWY_NOINLINE void mix_bundle(const BundleJob& job) {
  const Slots slots(job.bundle);
  for (size_t i = 0; i < kRunBlocks; ++i) {
    const size_t block = job.first_block + i;
    BlockSums sums = {};
    for (uint32_t slot = 0; slot < slots.first_rotation; ++slot) {
      const StagedPair& pair = job.pairs[slot / 2];
      const int e = static_cast<int>(slot % 2);
      const std::byte* const waveform = pair.waveforms[e][block];
      if (slot < slots.first_windowed) {
        add_slot<kHold, kComplex>(pair, e, block, reinterpret_cast<const int8_t*>(waveform), sums);
      } else if (slot < slots.first_rendered) {
        int8_t strips[kBlockSamples];
        for (int n = 0; n < kBlockSamples; n += kStripSamples)
          std::copy_n(pair.window_tables[e] + reinterpret_cast<const uint32_t*>(waveform)[n / kStripSamples],
                      kStripSamples, strips + n);
        add_slot<kHold, kComplex>(pair, e, block, strips, sums);
      } else {
        add_slot<kHold, kComplex>(pair, e, block, reinterpret_cast<const int16_t*>(waveform), sums);
      }
    }
    BlockSums& totals = job.sums_of(i);
    if (job.is_first) totals = {};
    if (job.bundle.is_rotated) {
      int16_t baseband[2 * kBlockSamples];
      std::ranges::transform(sums.values, baseband, baseband_value);
      for (const int e : {0, 1})
        add_slot<1, kComplex>(job.pairs[slots.first_rotation / 2], e, block, baseband + e * kBlockSamples,
                              totals);
    } else {
      const uint32_t shift = job.bundle.shift;
      for (int n = 0; n < 2 * kBlockSamples; ++n) totals.values[n] += sums.values[n] >> shift;
    }
    job.finish(i);
  }
}

inline void draw_noise(RandomStream stream, int components, uint64_t first_block, BlockNoise* noise) {
  for (size_t i = 0; i < kRunBlocks * kNoiseCountersPerBlock; ++i) {
    int32_t halves[2][2][8];
    noise_halves(stream, first_block * kNoiseCountersPerBlock + i, halves);
    int16_t* const first = noise[i / kNoiseCountersPerBlock].halves + i % kNoiseCountersPerBlock * 2;
    for (int component = 0; component < components; ++component) {
      for (int n = 0; n < 16; ++n)
        first[component * kBlockSamples + n / 2 * kStripSamples + n % 2] =
            static_cast<int16_t>(halves[component][n % 2][n / 2]);
    }
  }
}

template <class Value, bool kComplex>
HWY_INLINE void output_block(const BlockParts& parts, Value* out) {
  constexpr int kComponents = kComplex ? 2 : 1;
  int32_t totals[kComponents * kBlockSamples];
  for (int n = 0; n < kComponents * kBlockSamples; n += 2) {
    const int16_t* const halves = parts.noise.halves + n;
    totals[n] = parts.sums.values[n] + parts.offset + parts.noise_gain * (halves[0] + halves[1]);
    totals[n + 1] = parts.sums.values[n + 1] + parts.offset + parts.noise_gain * (halves[0] - halves[1]);
  }
  for (int n = 0; n < kBlockSamples; ++n) {
    *out++ = output_value<Value>(totals[n]);
    if constexpr (kComplex) *out++ = output_value<Value>(totals[kBlockSamples + n]);
  }
}

template <ValueType kType, size_t kCount>
HWY_INLINE void pack_as(const int8_t* HWY_RESTRICT values, uint8_t* HWY_RESTRICT out) {
  constexpr int kBits = static_cast<int>(kType);
  uint8_t fields[kCount];
  for (size_t i = 0; i < kCount; ++i) fields[i] = packed_field(values[i], {.type = kType});
  for (size_t i = 0; i < kCount * kBits / 8; ++i) {
    uint8_t byte = 0;
    for (int k = 0; k < 8 / kBits; ++k) byte |= fields[i * (8 / kBits) + k] << (k * kBits);
    out[i] = byte;
  }
}

#endif

}  // namespace navforge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
