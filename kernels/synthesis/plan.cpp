#include "navforge/kernels/synthesis/plan.hpp"

#include <algorithm>
#include <cmath>

#include "navforge/kernels/synthesis/arithmetic.hpp"
#include "navforge/kernels/synthesis/group_table.hpp"
#include "navforge/kernels/synthesis/waveform.hpp"
#include "navforge/kernels/synthesis/window_table.hpp"

namespace navforge::kernels {
namespace {

// Whole cycles wrap away.
uint64_t cycles_q64(double cycles) {
  return static_cast<uint64_t>(std::llrint((cycles - std::floor(cycles)) * 0x1p62)) << 2;
}

}  // namespace

void Plan::restart(int64_t first_segment) {
  first_segment_ = first_segment;
  segments_.clear();
  bundles_.clear();
  emitters_.clear();
  patterns_.clear();
  held_.clear();
  span_ = {};
  open_.clear();
  families_.clear();
}

Emitter& Plan::add(Emitter::Kind kind, const SampleTable* table, const CarrierMotion& carrier) {
  Open& open = open_.emplace_back();
  open.emitter.kind = kind;
  open.emitter.table = table;
  if (table != nullptr) open.emitter.view = table->view();
  open.carrier = carrier;
  open.family = family_of(carrier);
  return open.emitter;
}

void Plan::add(const Waveform& waveform, const CodeMotion& code, const CarrierMotion& carrier) {
  PeriodicCode& fixed = add(Emitter::kPeriodic, &waveform, carrier).code;
  fixed.phase = static_cast<uint64_t>(std::llrint(code.phase_periods * 0x1p48));
  fixed.step = static_cast<uint64_t>(std::llrint(code.step_periods * 0x1p48));
  fixed.first_block = static_cast<uint32_t>(span_first_segment() * kSegmentBlocks);
  const unsigned __int128 negated = code.negated_periods >> 1;
  for (int i = 0; i < kSegmentPeriods / 32; ++i) {
    fixed.negated_periods[i] = static_cast<uint32_t>(negated >> (32 * i));
    fixed.flipped_periods[i] = static_cast<uint32_t>((negated ^ code.negated_periods) >> (32 * i));
  }
}

Plan::Patterns Plan::add(const WindowTable& table, const TrainMotion& train, const CarrierMotion& carrier) {
  constexpr int kStrips = kSegmentSamples / kStripSamples;
  // A strip is tabulated at the nominal chip rate, so it is placed by its middle.
  const double chips = train.fraction_chips - table.lead_chips() +
                       (kStripSamples - 1) / 2.0 * (train.chips_per_sample - table.chips_per_sample());
  const double whole = std::floor(chips);
  const int64_t first = std::llrint((chips - whole) * 0x1p32);
  const int64_t step = std::llrint(kStripSamples * train.chips_per_sample * 0x1p32);
  const auto count = static_cast<uint32_t>((first + (span_.segments * kStrips - 1) * step) >> 32) + 1;
  add(Emitter::kWindowed, &table, carrier).train = {first, step, static_cast<uint32_t>(patterns_.size()),
                                                    count,
                                                    static_cast<uint32_t>(span_first_segment() * kStrips)};
  patterns_.resize(patterns_.size() + count + kPatternsReadAhead);
  return {train.chip + static_cast<int64_t>(whole),
          std::span(patterns_).last(count + kPatternsReadAhead).first(count)};
}

Plan::Patterns Plan::add(const GroupTable& table, const TrainMotion& train, const CarrierMotion& carrier) {
  // A group is tabulated at the nominal chip rate, so it is placed by its middle.
  const int64_t rest_chips = train.chip & (kGroupChips - 1);
  const double step = kGroupChips / train.chips_per_sample;
  const double column_zero =
      (kGroupChips / 2.0 - static_cast<double>(rest_chips) - train.fraction_chips) / train.chips_per_sample -
      table.centre_samples();
  const double earlier = std::floor((column_zero + table.view().group_samples + 2) / step);
  const double first = column_zero - earlier * step;
  const auto count = static_cast<uint32_t>((span_.segments * kSegmentSamples + 1 - first) / step) + 1;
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
      static_cast<uint32_t>(cycles_q64(sweep.offset_cycles) >> 32),
      static_cast<uint32_t>(cycles_q64(sweep.open_periods) >> 32),
      within_period(sweep.width_periods),
      ramp,
      ramp > 0 ? static_cast<uint32_t>(0x1p38 / ramp) : 0};
}

}  // namespace navforge::kernels
