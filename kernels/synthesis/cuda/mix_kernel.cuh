#pragma once

#include "navforge/kernels/synthesis/cuda/mix_thread.cuh"
#include "navforge/kernels/synthesis/thermal_noise.hpp"

namespace navforge::kernels {

inline constexpr size_t kStoreBytes = 16;

struct MixLaunch {
  FrontEnd front_end;
  int64_t first_segment;
  const Emitter* emitters;
  const Bundle* bundles;
  const Segment* segments;
  const uint8_t* patterns;
  std::byte* out;
};

/// Copied with the widest loads and stores that its size allows.
template <class Value, int kCount>
struct alignas(sizeof(Value) * kCount < kStoreBytes ? sizeof(Value) * kCount : kStoreBytes) Packet {
  Value values[kCount];
};

template <class Action>
__device__ void for_each_sample(const Action& action) {
  NAVFORGE_UNROLL
  for (int i = 0; i < 2 * kThreadLanes; ++i) action(i / kThreadLanes, i % kThreadLanes);
}

/// Whether its sums are left in units of kByteUnit, since one multiply then scales and shifts them.
__device__ inline bool stays_in_bytes(const Bundle& bundle) {
  return bundle.counts[kRendered] == 0 && !bundle.is_rotated && kByteUnit >> bundle.shift != 0;
}

template <int kHold>
__device__ void sum_bundle(const MixLaunch& launch, const Bundle& bundle, const StagedSlot* staged,
                           const ThreadPlace& place, ThreadSums& sums) {
  const uint32_t hold_log2 = __popc(bundle.hold - 1);
  const Slots slots(bundle);
  const Emitter* const windowed = launch.emitters + bundle.first_emitter + bundle.counts[kBlockRuns];
  NAVFORGE_ROLLED
  for (uint32_t slot = 0; slot < slots.first_windowed; slot += 2) {
    const ThreadWeights<kHold> pair[2] = {{staged[slot], place, hold_log2},
                                          {staged[slot + 1], place, hold_log2}};
    const auto load = [&](int e, int side, uint32_t(&out)[2]) {
      load_bytes(pair[e].waveform(), place.firsts[side], out);
    };
    add_byte_pair(pair[0], pair[1], load, sums);
  }
  NAVFORGE_ROLLED
  for (uint32_t i = 0; i < bundle.counts[kStripRuns]; i += 2) {
    const auto load = [&](int e, int side, uint32_t(&out)[2]) {
      const Emitter& emitter = windowed[i + e < bundle.counts[kStripRuns] ? i + e : i];
      const uint32_t strip = (place.block * kBlockSamples + place.firsts[side]) / kStripSamples;
      load_bytes(static_cast<const int8_t*>(emitter.view.samples) +
                     window_offset(emitter, launch.patterns, window_place(emitter, strip)),
                 place.lane, out);
    };
    const StagedSlot* const pair = staged + slots.first_windowed + i;
    add_byte_pair<kHold>({pair[0], place, hold_log2}, {pair[1], place, hold_log2}, load, sums);
  }
  if (stays_in_bytes(bundle)) return;
  for_each_sample([&](int side, int lane) {
    sums[side][lane] = {sums[side][lane].re * kByteUnit, sums[side][lane].im * kByteUnit};
  });
  NAVFORGE_ROLLED
  for (uint32_t i = 0; i < bundle.counts[kRendered]; ++i) {
    const Emitter& emitter = windowed[bundle.counts[kStripRuns] + i];
    int16_t waveform[2][kThreadLanes];
    NAVFORGE_UNROLL
    for (int side = 0; side < 2; ++side)
      render<kThreadLanes>(emitter, launch.patterns,
                           static_cast<int32_t>(place.block * kBlockSamples + place.firsts[side]),
                           waveform[side]);
    add_words<kHold>({staged[slots.first_rendered + i], place, hold_log2}, waveform, sums);
  }
}

__device__ inline void add_bundle(const MixLaunch& launch, const Bundle& bundle, const ThreadPlace& place,
                                  ThreadSums& totals) {
  __shared__ StagedSlot staged[kMostSlots];
  const Slots slots(bundle);
  const unsigned part = threadIdx.x % kTileBlocks;
  __syncthreads();
  for (uint32_t slot = threadIdx.x / kTileBlocks; slot < slots.end; slot += kMixThreads / kTileBlocks) {
    stage_slot(slot_at(bundle, launch.emitters, slot), slot < slots.first_rotation ? bundle.hold : 1,
               place.block - place.tile_block + part, part, staged[slot]);
  }
  __syncthreads();

  ThreadSums sums = {};
  if (bundle.hold >= kShortestLongHold) {
    sum_bundle<kThreadLanes>(launch, bundle, staged, place, sums);
  } else if (bundle.hold == 2) {
    sum_bundle<2>(launch, bundle, staged, place, sums);
  } else {
    sum_bundle<1>(launch, bundle, staged, place, sums);
  }
  if (stays_in_bytes(bundle)) {
    const int32_t unit = kByteUnit >> bundle.shift;
    return for_each_sample(
        [&](int side, int lane) { accumulate(totals[side][lane], unit, sums[side][lane]); });
  }
  if (!bundle.is_rotated) {
    const uint32_t shift = bundle.shift;
    for_each_sample([&](int side, int lane) {
      totals[side][lane].re += sums[side][lane].re >> shift;
      totals[side][lane].im += sums[side][lane].im >> shift;
    });
    return;
  }
  NAVFORGE_UNROLL
  for (uint32_t component = 0; component < 2; ++component) {
    int16_t baseband[2][kThreadLanes];
    for_each_sample([&](int side, int lane) {
      baseband[side][lane] = baseband_value(component == 0 ? sums[side][lane].re : sums[side][lane].im);
    });
    add_words<1>({staged[slots.first_rotation + component], place, 0}, baseband, totals);
  }
}

/// turned_picks() of two nibbles, as I + 2^16 Q.
struct TurnedPicks {
  uint32_t words[256];
};
__device__ const TurnedPicks kTurnedPicks = [] {
  TurnedPicks all{};
  for (uint32_t i = 0; i < 256; ++i)
    all.words[i] = turned_picks(i % 16, i / 16, 0) + turned_picks(i % 16, i / 16, 1) * 0x10000;
  return all;
}();

/// A thread draws one counter, whose values lie in all of a block's strips, so they pass through shared
/// memory. A word holds I + 2^16 Q, so that one addition of the transform serves both. `totals` come in all
/// equal.
__device__ inline void draw_noise(RandomStream stream, uint64_t first_block, int32_t gain,
                                  const ThreadPlace& place, ThreadSums& totals) {
  __shared__ uint32_t turned[kMixThreads];  // by two nibbles
  __shared__ Packet<uint32_t, kThreadLanes> halves[kTileBlocks][kBlockSamples / kThreadLanes];
  static_assert(kBlockThreads == kNoiseCountersPerBlock);
  const unsigned thread = threadIdx.x;
  turned[thread] = kTurnedPicks.words[thread];
  __syncthreads();

  const unsigned counter = thread % kNoiseCountersPerBlock;
  const philox4x32_ctr_t words =
      random_words(stream, (first_block + place.block) * kNoiseCountersPerBlock + counter);
  uint32_t values[2][8];
  NAVFORGE_UNROLL
  for (int i = 0; i < 8; ++i) {
    // Bytes 0 and 2 get their own nibble, and above it that of the byte after.
    const uint32_t word = words.v[i / 2];
    const uint32_t indices = i % 2 == 0 ? (word & 0x0F0F0F0F) | (word >> 4 & 0xF0F0F0F0)
                                        : (word >> 4 & 0x0F0F0F0F) | (word >> 8 & 0xF0F0F0F0);
    values[0][i] = turned[indices & 0xFF];
    values[1][i] = turned[indices >> 16 & 0xFF];
  }
  hadamard(values[0]);
  hadamard(values[1]);
  NAVFORGE_UNROLL
  for (int i = 0; i < 16; ++i) {
    const unsigned n = i / 2 * kStripSamples + 2 * counter + i % 2;
    halves[place.tile_block][n / kThreadLanes].values[n % kThreadLanes] = values[i % 2][i / 2];
  }
  __syncthreads();

  NAVFORGE_UNROLL
  for (int side = 0; side < 2; ++side) {
    const Packet<uint32_t, kThreadLanes> own = halves[place.tile_block][place.firsts[side] / kThreadLanes];
    const auto unpacked = [](uint32_t word) {
      return ComplexInt{static_cast<int16_t>(word), static_cast<int32_t>(word + 0x8000) >> 16};
    };
    NAVFORGE_UNROLL
    for (int lane = 0; lane < kThreadLanes; lane += 2) {
      const ComplexInt second = unpacked(own.values[lane + 1]);
      accumulate(totals[side][lane], gain, unpacked(own.values[lane]));
      totals[side][lane + 1] = totals[side][lane];
      accumulate(totals[side][lane], gain, second);
      accumulate(totals[side][lane + 1], -gain, second);
    }
  }
}

template <class Value, int kComponents>
__device__ void store_lanes(SampleFormat format, const ComplexInt (&totals)[kThreadLanes], std::byte* out) {
  constexpr int kCount = kThreadLanes * kComponents;
  Packet<Value, kCount> result;
  NAVFORGE_UNROLL
  for (int i = 0; i < kCount; ++i)
    result.values[i] =
        output_value<Value>(i % kComponents == 0 ? totals[i / kComponents].re : totals[i / kComponents].im);
  if constexpr (std::is_same_v<Value, int8_t>) {
    if (format.packed()) {
      uint64_t fields = 0;
      NAVFORGE_UNROLL
      for (int i = 0; i < kCount; ++i)
        fields |= uint64_t{packed_field(result.values[i], format)} << (i * format.value_bits());
      for (size_t i = 0; i < format.bytes(kThreadLanes); ++i)
        out[i] = static_cast<std::byte>(fields >> (8 * i));
      return;
    }
  }
  // As words, or the compiler stores each value by itself.
  Packet<uint32_t, sizeof(result) / 4> words;
  __builtin_memcpy(&words, &result, sizeof(result));
  *reinterpret_cast<decltype(words)*>(out) = words;
}

template <class Value>
__device__ void store_thread(SampleFormat format, const ThreadSums& totals, const ThreadPlace& place,
                             std::byte* block) {
  NAVFORGE_UNROLL
  for (int side = 0; side < 2; ++side) {
    std::byte* const out = block + format.bytes(place.firsts[side]);
    format.complex ? store_lanes<Value, 2>(format, totals[side], out)
                   : store_lanes<Value, 1>(format, totals[side], out);
  }
}

/// Grid: kTilesPerSegment blocks of kMixThreads for each segment. Asking for only two resident blocks keeps
/// the compiler from spilling to fit more.
__global__ void __launch_bounds__(kMixThreads, 2) mix_kernel(const MixLaunch launch) {
  const unsigned number = blockIdx.x / kTilesPerSegment;
  const Segment segment = launch.segments[number];
  const ThreadPlace place(blockIdx.x % kTilesPerSegment, threadIdx.x);
  const SampleFormat format = launch.front_end.format;
  const int32_t offset = format.type == ValueType::kFloat32 ? 0
                         : format.type == ValueType::kInt16 ? rounding_offset<int16_t>(format)
                                                            : rounding_offset<int8_t>(format);
  ThreadSums totals;
  for_each_sample([&](int side, int lane) { totals[side][lane] = {offset, offset}; });
  if (segment.noise_gain != 0)
    draw_noise(launch.front_end.noise, (launch.first_segment + number) * kSegmentBlocks, segment.noise_gain,
               place, totals);
  for (uint32_t i = segment.first_bundle; i < segment.end_bundle; ++i)
    add_bundle(launch, launch.bundles[i], place, totals);

  std::byte* const block =
      launch.out + format.bytes((size_t{number} * kSegmentBlocks + place.block) * kBlockSamples);
  if (format.type == ValueType::kFloat32) {
    store_thread<float>(format, totals, place, block);
  } else if (format.type == ValueType::kInt16) {
    store_thread<int16_t>(format, totals, place, block);
  } else {
    store_thread<int8_t>(format, totals, place, block);
  }
}

}  // namespace navforge::kernels
