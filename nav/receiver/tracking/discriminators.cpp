#include "navforge/nav/receiver/tracking/discriminators.hpp"

#include <numbers>
#include <utility>

namespace navforge::receiver {

void Discriminators::add_period(const TapValues& sums, int64_t place) {
  if (floor_mod(place, run_periods_) != periods_) return;  // until the first whole run
  for (int tap = 0; tap < kLoopTaps; ++tap) run_[tap] += sums[tap];
  ++periods_;
  const std::complex<double> prompt = run_[kPromptTap];
  if (periods_ == run_periods_ / 2) first_half_ = prompt;
  if (periods_ < run_periods_) return;
  ++sums_.runs;
  sums_.power += std::norm(prompt);
  sums_.early_minus_late += ((run_[kEarlyTap] - run_[kLateTap]) * std::conj(prompt)).real();
  sums_.turn += ((prompt - first_half_) * std::conj(first_half_)).imag();
  run_ = {};
  periods_ = 0;
}

// The mean is as long as it takes to be good to a sixth. It starts again when the latest values leave it.
void Discriminators::average_snr(double snr, int runs) {
  constexpr double kLongestS = 6;
  const double variance = 1 + 2 * std::max(snr_, 0.0);  // of one run
  drift_ = 0.8 * drift_ +
           0.6 * (snr - snr_) / std::sqrt(variance * (1.0 / runs + 1 / (runs_ + 1)) + 0.01 * snr_ * snr_);
  if (std::abs(drift_) > 4.5) runs_ = drift_ = 0;
  const double wanted =
      std::min(36 * variance / (snr_ * snr_ + 1e-9), kLongestS / (run_periods_ * target_->period_s()));
  runs_ = std::min(runs_ + runs, std::max(wanted, 2.0 * runs));
  snr_ += (snr - snr_) * runs / runs_;
}

// Both discriminators are linear, so the filter can average them however noisy they are.
std::optional<Discriminators::Errors> Discriminators::take(const Loops& loops) {
  constexpr double kLeastDeviations = 4.5;
  constexpr double kNoiseError = 0.02;  // of the estimate of its power
  const Sums sums = std::exchange(sums_, {});
  if (sums.runs == 0) return std::nullopt;
  const double noise = run_periods_ * loops.noise_power();
  average_snr(sums.power / sums.runs / noise - 1, sums.runs);
  if (snr_ < kLeastDeviations * std::hypot(1 / std::sqrt(runs_), kNoiseError) + 2 / runs_)
    return std::nullopt;

  const double power = snr_ * noise * sums.runs;
  const double code_variance = loops.early_late_noise() * (1 + 1 / snr_) / (2 * snr_ * sums.runs);
  Errors errors = {sums.early_minus_late / power / loops.discriminator_gain_per_s(),
                   std::sqrt(code_variance) / loops.discriminator_gain_per_s(), 0, 1e3};
  if (run_periods_ == 1) return errors;
  const int first_periods = run_periods_ / 2;
  const double halves =
      static_cast<double>(first_periods) * (run_periods_ - first_periods) / run_periods_ / run_periods_;
  const double hz_per_rad = 1 / (std::numbers::pi * run_periods_ * target_->period_s());
  errors.doppler_hz = sums.turn / (halves * power) * hz_per_rad;
  errors.doppler_sigma_hz = std::sqrt((1 + 1 / snr_) / (2 * halves * snr_ * sums.runs)) * hz_per_rad;
  return errors;
}

}  // namespace navforge::receiver
