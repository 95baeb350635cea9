#include "navforge/nav/receiver/tracking/oscillator.hpp"

namespace navforge::receiver {

Oscillator Oscillator::after(double dt_s) const {
  Oscillator later = *this;
  later.code_s += dt_s;
  later.step_phase(dt_s * (doppler_hz + dt_s * doppler_hzps / 2));
  later.doppler_hz += dt_s * doppler_hzps;
  return later;
}

Oscillator Oscillator::at(int64_t other_sample) const {
  Oscillator later = after(static_cast<double>(other_sample - sample) / target->sample_rate_hz());
  const double periods = std::floor(later.code_s / target->period_s());
  later.sample = other_sample;
  later.period += static_cast<int64_t>(periods);
  later.code_s -= periods * target->period_s();
  return later;
}

int64_t Oscillator::start_of(int64_t of_period) const {
  const double code_left_s = static_cast<double>(of_period - period) * target->period_s() - code_s;
  return sample + static_cast<int64_t>(std::ceil(code_left_s / (1 + doppler_hz / target->carrier_hz) *
                                                 target->sample_rate_hz()));
}

// Code and carrier are right at the middle, and their curvature over one period is negligible.
Oscillator::PeriodJob Oscillator::period_job(int64_t of_period, int64_t first, int64_t end) const {
  const double rate_hz = target->sample_rate_hz();
  const double half_s = static_cast<double>(end - 1 - first) / 2 / rate_hz;
  const Oscillator middle = after(static_cast<double>(first - sample) / rate_hz + half_s);
  const auto fixed = [](double cycles) {
    return static_cast<uint32_t>(std::llrint((cycles - std::floor(cycles)) * 0x1p32));
  };
  const double if_cycles =
      target->if_hz == 0 ? 0 : target->band->clock().tone_phase_cycles(target->if_hz, first);
  const double into_period_s =
      middle.code_s - half_s - static_cast<double>(of_period - period) * target->period_s();
  return {{.first = static_cast<int>(first - target->band->origin()),
           .count = static_cast<int>(end - first),
           .phase = fixed(middle.phase_cycles - middle.doppler_hz * half_s) + fixed(if_cycles),
           .phase_step = fixed((middle.doppler_hz + target->if_hz) / rate_hz)},
          into_period_s * target->steps_per_s()};
}

}  // namespace navforge::receiver
