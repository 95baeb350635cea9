#pragma once

#include <cuda_runtime.h>

#include "navforge/kernels/synthesis/arithmetic.hpp"

namespace navforge::kernels {

inline constexpr unsigned kMixThreads = 256;
inline constexpr int kThreadLanes = 8;  // of both strips of a mirror
inline constexpr unsigned kTileSamples = kMixThreads * 2 * kThreadLanes;
inline constexpr unsigned kTileBlocks = kTileSamples / kBlockSamples;
inline constexpr unsigned kTilesPerSegment = kSegmentSamples / kTileSamples;
inline constexpr unsigned kStagedEmitters = 16;
inline constexpr size_t kStoreBytes = 16;

/// Copied with the widest loads and stores that its size allows.
template <class Value, int kCount>
struct alignas(sizeof(Value) * kCount < 16 ? sizeof(Value) * kCount : 16) Packet {
  Value values[kCount];
};

/// An emitter's factors for one tile. Each complex one is a pack_pair().
struct StagedEmitter {
  Packet<int32_t, kThreadLanes> lane_steps[kStripSamples / kThreadLanes];
  int32_t strip_steps[kMirrors];
  uint32_t offsets[kTileBlocks];
  int32_t rotations[kTileBlocks];
};

/// The output of one block of threads, in its shared memory.
template <class Value, bool kComplex>
using Tile = Packet<Value, kTileSamples*(kComplex ? 2 : 1)>;

struct MixLaunch {
  FrontEnd front_end;
  int64_t first_segment;
  const Emitter* emitters;
  const uint32_t* bounds;
  const int32_t* noise_gains;
  const uint8_t* patterns;
  std::byte* out;
};

NAVFORGE_HD int32_t as_pair(ComplexInt value) { return pack_pair(value.re, value.im); }
NAVFORGE_HD ComplexInt from_pair(int32_t pair) { return {pair_low(pair), pair_high(pair)}; }

/// Each of kTileBlocks threads does a part.
NAVFORGE_HD void stage(const Emitter& emitter, unsigned first_block, unsigned part, StagedEmitter& staged) {
  const BlockPlace place = block_place(emitter, first_block + part);
  staged.offsets[part] = place.offset;
  staged.rotations[part] = as_pair(root_phasor(emitter, place.phase));
  for (unsigned lane = part; lane < kStripSamples; lane += kTileBlocks)
    staged.lane_steps[lane / kThreadLanes].values[lane % kThreadLanes] = as_pair(lane_step(emitter, lane));
  if (part < kMirrors) staged.strip_steps[part] = as_pair(strip_step(emitter, part));
}

/// Adds the noise to the sums of kThreadLanes samples, from sample `first` of a segment on.
template <class Value, bool kComplex>
NAVFORGE_HD void finish_lanes(const MixLaunch& launch, unsigned segment, unsigned first,
                              const ComplexInt* sums, Tile<Value, kComplex>& tile) {
  constexpr int kComponents = kComplex ? 2 : 1;
  const auto& [format, noise_stream] = launch.front_end;
  const int64_t absolute_block = (launch.first_segment + segment) * kSegmentBlocks + first / kBlockSamples;
  const int32_t noise_gain = launch.noise_gains[segment];
  Packet<Value, kThreadLanes * kComponents> result;
  NAVFORGE_UNROLL
  for (int component = 0; component < kComponents; ++component) {
    int32_t noise[kThreadLanes] = {};
    if (noise_gain != 0) {
      eight_gaussians_q12(noise_stream,
                          first_noise_draw(format, absolute_block, component) + first % kBlockSamples, noise);
    }
    NAVFORGE_UNROLL
    for (int i = 0; i < kThreadLanes; ++i) {
      const int32_t signal = component == 0 ? sums[i].re : sums[i].im;
      result.values[i * kComponents + component] =
          output_value<Value>(signal + noise_gain * noise[i] + rounding_offset<Value>(format));
    }
  }

  const unsigned packet = first % kTileSamples / kThreadLanes;
  if constexpr (std::is_same_v<Value, int8_t>) {
    if (format.packed()) {
      uint64_t fields = 0;
      NAVFORGE_UNROLL
      for (int i = 0; i < kThreadLanes * kComponents; ++i)
        fields |= uint64_t{packed_field(result.values[i], format)} << (i * format.value_bits());
      const size_t bytes = format.bytes(kThreadLanes);
      for (size_t i = 0; i < bytes; ++i)
        tile.values[packet * bytes + i] = static_cast<int8_t>(fields >> (8 * i));
      return;
    }
  }
  void* place = tile.values + size_t{packet} * kThreadLanes * kComponents;
  __builtin_memcpy(__builtin_assume_aligned(place, alignof(decltype(result))), &result, sizeof(result));
}

/// Grid: kTilesPerSegment blocks of kMixThreads for each segment.
template <class Value, bool kComplex>
__global__ void __launch_bounds__(kMixThreads, 2) mix_kernel(const MixLaunch launch) {
  __shared__ StagedEmitter staged[kStagedEmitters];
  __shared__ Tile<Value, kComplex> tile;
  constexpr unsigned kStripThreads = kStripSamples / kThreadLanes;
  const unsigned thread = threadIdx.x;
  const unsigned segment = blockIdx.x / kTilesPerSegment;
  const unsigned first_block = blockIdx.x % kTilesPerSegment * kTileBlocks;
  const unsigned tile_block = thread / (kMirrors * kStripThreads);
  const unsigned block = first_block + tile_block;
  const unsigned mirror = thread / kStripThreads % kMirrors;
  const unsigned part = thread % kStripThreads;
  const unsigned firsts[2] = {later_strip(mirror) + part * kThreadLanes,
                              earlier_strip(mirror) + part * kThreadLanes};

  ComplexInt sums[2][kThreadLanes] = {};
  const uint32_t end = launch.bounds[segment + 1];
  for (uint32_t first = launch.bounds[segment]; first < end; first += kStagedEmitters) {
    __syncthreads();
    if (first + thread / kTileBlocks < end)
      stage(launch.emitters[first + thread / kTileBlocks], first_block, thread % kTileBlocks,
            staged[thread / kTileBlocks]);
    __syncthreads();
    for (uint32_t e = 0; e < kStagedEmitters && first + e < end; ++e) {
      const Emitter& emitter = launch.emitters[first + e];
      int16_t waveform[2][kThreadLanes];
      NAVFORGE_UNROLL
      for (int side = 0; side < 2; ++side) {
        if (emitter.kind == Emitter::kPeriodic) {
          const int16_t* samples = emitter.view.samples + staged[e].offsets[tile_block] + firsts[side];
          NAVFORGE_UNROLL
          for (int i = 0; i < kThreadLanes; ++i) waveform[side][i] = samples[i];
        } else {
          render<kThreadLanes>(emitter, launch.patterns,
                               static_cast<int32_t>(block * kBlockSamples + firsts[side]), waveform[side]);
        }
      }
      const Packet<int32_t, kThreadLanes> lane_steps = staged[e].lane_steps[part];
      const ComplexInt rotation = from_pair(staged[e].rotations[tile_block]);
      const ComplexInt strip = from_pair(staged[e].strip_steps[mirror]);
      NAVFORGE_UNROLL
      for (int i = 0; i < kThreadLanes; ++i) {
        const Mirrored carrier = mirrored_q15(product_q15(rotation, from_pair(lane_steps.values[i])), strip);
        accumulate(sums[0][i], waveform[0][i], carrier.later);
        accumulate(sums[1][i], waveform[1][i], carrier.earlier);
      }
    }
  }
  NAVFORGE_UNROLL
  for (int side = 0; side < 2; ++side)
    finish_lanes<Value, kComplex>(launch, segment, block * kBlockSamples + firsts[side], sums[side], tile);
  __syncthreads();

  // Neighbours store neighbouring bytes, in every format.
  const size_t bytes = launch.front_end.format.bytes(kTileSamples);
  for (size_t i = thread * kStoreBytes; i < bytes; i += kMixThreads * kStoreBytes) {
    Packet<uint32_t, kStoreBytes / 4> words;
    const void* place = reinterpret_cast<const std::byte*>(&tile) + i;
    __builtin_memcpy(&words, __builtin_assume_aligned(place, kStoreBytes), kStoreBytes);
    reinterpret_cast<decltype(words)*>(launch.out)[(blockIdx.x * bytes + i) / kStoreBytes] = words;
  }
}

}  // namespace navforge::kernels
