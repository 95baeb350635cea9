#include "navforge/kernels/synthesis/plan.hpp"

#include <algorithm>
#include <cmath>

#include "navforge/kernels/core/gaussian.hpp"
#include "navforge/kernels/synthesis/group_table.hpp"
#include "navforge/kernels/synthesis/waveform.hpp"

namespace navforge::kernels {
namespace {

// Whole cycles wrap away.
uint32_t cycles_q32(double cycles) {
  return static_cast<uint32_t>(std::llrint((cycles - std::floor(cycles)) * 0x1p32));
}

uint64_t cycles_q64(double cycles) {
  return static_cast<uint64_t>(std::llrint((cycles - std::floor(cycles)) * 0x1p62)) << 2;
}

}  // namespace

void Plan::restart(int64_t first_segment) {
  first_segment_ = first_segment;
  emitters_.clear();
  bounds_.resize(1);
  noise_gains_.clear();
  patterns_.clear();
  held_.clear();
  amplitudes_.clear();
}

Emitter& Plan::add(Emitter::Kind kind, const SampleTable* table, const CarrierMotion& carrier) {
  const double middle_step_cycles = carrier.step_cycles + kSegmentBlocks * carrier.curvature_cycles;
  amplitudes_.push_back(carrier.amplitude);
  return emitters_.emplace_back(
      Emitter{.kind = kind,
              .table = table,
              .view = table != nullptr ? table->view() : TableView{},
              .carrier_phase = cycles_q32(carrier.phase_cycles),
              .carrier_step = cycles_q32(carrier.step_cycles),
              .carrier_curvature = cycles_q32(carrier.curvature_cycles),
              .carrier_per_sample = cycles_q32(middle_step_cycles / kBlockSamples)});
}

void Plan::add(const Waveform& waveform, const CodeMotion& code, const CarrierMotion& carrier) {
  PeriodicCode& fixed = add(Emitter::kPeriodic, &waveform, carrier).code;
  fixed.phase = static_cast<uint64_t>(std::llrint(code.phase_periods * 0x1p48));
  fixed.step = static_cast<uint64_t>(std::llrint(code.step_periods * 0x1p48));
  fixed.first_block = static_cast<uint32_t>((first_segment_ + segment_count()) * kSegmentBlocks);
  const unsigned __int128 negated = code.negated_periods >> 1;
  for (int i = 0; i < kSegmentPeriods / 32; ++i) {
    fixed.negated_periods[i] = static_cast<uint32_t>(negated >> (32 * i));
    fixed.flipped_periods[i] = static_cast<uint32_t>((negated ^ code.negated_periods) >> (32 * i));
  }
}

Plan::Groups Plan::add(const GroupTable& table, const TrainMotion& train, const CarrierMotion& carrier) {
  // A group is tabulated at the nominal chip rate, so it is placed by its middle.
  const int64_t rest_chips = train.chip & (kGroupChips - 1);
  const double step = kGroupChips / train.chips_per_sample;
  const double column_zero =
      (kGroupChips / 2.0 - static_cast<double>(rest_chips) - train.fraction_chips) / train.chips_per_sample -
      table.centre_samples();
  const double earlier = std::floor((column_zero + table.view().group_samples + 2) / step);
  const double first = column_zero - earlier * step;
  const auto count = static_cast<uint32_t>((kSegmentSamples + 1 - first) / step) + 1;
  const int64_t first_group = (train.chip - rest_chips) / kGroupChips - static_cast<int64_t>(earlier);

  add(Emitter::kTrain, &table, carrier).train = {std::llrint(first * 0x1p32), std::llrint(step * 0x1p32),
                                                 static_cast<uint32_t>(patterns_.size()), count,
                                                 static_cast<uint32_t>(first_group)};
  patterns_.resize(patterns_.size() + count);
  return {first_group * kGroupChips, std::span(patterns_).last(count)};
}

void Plan::add(const SweepMotion& sweep, const CarrierMotion& carrier) {
  int depth_shift = 31;
  while (std::ldexp(sweep.depth_cycles / 2, depth_shift) >= 0x1p31) --depth_shift;
  const auto within_period = [](double periods) {
    return static_cast<uint32_t>(std::min(periods * 0x1p32, 0x1p32 - 1));
  };
  constexpr uint32_t kShortestRamp = 128;  // so that per_ramp fits
  const uint32_t ramp =
      sweep.ramp_periods > 0 ? std::max(within_period(sweep.ramp_periods), kShortestRamp) : 0;
  add(Emitter::kSweep, nullptr, carrier).sweep = {
      cycles_q64(sweep.phase_periods),
      cycles_q64(sweep.periods_per_sample),
      static_cast<uint32_t>(std::llrint(std::ldexp(sweep.depth_cycles / 2, depth_shift))),
      static_cast<uint32_t>(depth_shift),
      cycles_q32(sweep.offset_cycles),
      cycles_q32(sweep.open_periods),
      within_period(sweep.width_periods),
      ramp,
      ramp > 0 ? static_cast<uint32_t>(0x1p38 / ramp) : 0};
}

void Plan::end_segment(double noise_sigma, double gain) {
  for (size_t i = 0; i < amplitudes_.size(); ++i) {
    static_assert(kFullScaleBits - kWaveformBits + 15 == 32, "the two roots meet in a Q15 product");
    const double amplitude = std::min(gain * amplitudes_[i], kLargestAmplitude);
    emitters_[bounds_.back() + i].root_amplitude =
        static_cast<int32_t>(std::lrint(std::sqrt(amplitude * 0x1p32)));
  }
  amplitudes_.clear();
  bounds_.push_back(static_cast<uint32_t>(emitters_.size()));
  noise_gains_.push_back(
      static_cast<int32_t>(std::lrint(gain * noise_sigma * (1 << kFullScaleBits) / kGaussianOne)));
}

}  // namespace navforge::kernels
