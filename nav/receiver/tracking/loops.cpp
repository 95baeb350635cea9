#include "navforge/nav/receiver/tracking/loops.hpp"

#include <algorithm>
#include <complex>
#include <numbers>
#include <utility>

namespace navforge::receiver {
namespace {

constexpr double kUpdateS = 0.01;
constexpr double kFllHz = 2;
constexpr double kWeakestDbhz = 22;
constexpr int kUpdatesPerPeakCheck = 64;
constexpr double kTurnRad = 2 * std::numbers::pi;

void low_pass(double& mean, double value, double share) { mean += share * (value - mean); }

// In units of one interval. With w = z - 1, the errors of a loop with gains a, b and c die away by the roots
// of  w^3 + (a + b + c/2) w^2 + (b + 3c/2) w + c.
CarrierGains with_poles_at(double radius) {
  const double single = 1 - std::exp(-radius);
  const std::complex<double> pair = 1.0 - std::exp(-std::polar(radius, std::numbers::pi / 3));
  const double c = single * std::norm(pair);
  const double b = std::norm(pair) + 2 * single * pair.real() - 1.5 * c;
  return {single + 2 * pair.real() - b - c / 2, b, c};
}

// The noise gains of phase and frequency: the sums of the squares of their impulse responses.
std::pair<double, double> noise_gains(const CarrierGains& gains) {
  double phase = 0;
  double frequency = 0;
  double rate = 0;
  std::pair<double, double> sums;
  for (int step = 0; step < 2000; ++step) {
    const double error = (step == 0 ? 1 : 0) - phase;
    frequency += gains.frequency_hz * error;
    rate += gains.rate_hzps * error;
    phase += gains.phase * error + frequency + rate / 2;
    frequency += rate;
    sums = {sums.first + phase * phase, sums.second + frequency * frequency};
  }
  return sums;
}

// Butterworth poles, placed so that the discrete loop has this noise bandwidth however long the interval.
CarrierGains carrier_gains(double bandwidth_hz, double interval_s) {
  double low = 0;
  double high = 2;
  for (int halving = 0; halving < 20; ++halving) {
    const double radius = (low + high) / 2;
    if (noise_gains(with_poles_at(radius)).first < 2 * bandwidth_hz * interval_s) {
      low = radius;
    } else {
      high = radius;
    }
  }
  const CarrierGains unit = with_poles_at(low);
  return {unit.phase, unit.frequency_hz / interval_s, unit.rate_hzps / (interval_s * interval_s),
          std::sqrt(noise_gains(unit).second) / interval_s};
}

// The same for a first-order loop, whose noise bandwidth is g / (2 T (2 - g)).
double first_order_gain(double bandwidth_hz, double interval_s) {
  return 4 * bandwidth_hz * interval_s / (1 + 2 * bandwidth_hz * interval_s);
}

}  // namespace

double cn0_dbhz_of(const Target& target, double signal_power, double noise_power) {
  const double ratio = signal_power / noise_power / target.period_s() / target.power_share;
  return 10 * std::log10(ratio > 1 ? ratio : 1);
}

Loops::Loops(const Handover& handover, const LoopConfig& config)
    : target_(handover.oscillator.target),
      periods_per_update_(std::max(1, static_cast<int>(kUpdateS / target_->period_s() + 1e-6))),
      interval_s_(periods_per_update_ * target_->period_s()),
      gains_(carrier_gains(config.pll_hz, interval_s_)),
      code_gain_(first_order_gain(config.dll_hz, interval_s_)),
      on_pilot_(target_->component->message == nullptr),
      signal_power_(handover.signal_power),
      recent_power_(handover.signal_power),
      noise_power_(handover.noise_power) {
  // A narrow correlator cuts the error from multipath, but taps nearer than the inverse of the bandwidth gain
  // nothing.
  const double edge_s = 1 / target_->signal->edge_rate_hz;
  const double spacing_s = std::clamp(1 / target_->bandwidth_hz, 0.1 * edge_s, 0.5 * edge_s);
  const double steps_per_s = target_->steps_per_s();
  const int64_t half = std::llround(spacing_s / 2 * steps_per_s);
  const kernels::Replica& replica = *handover.replica;
  tap_steps_ = {0, half, -half, noise_tap_steps(*target_, replica, 1)[0]};
  if (std::ranges::min(target_->component->chip_shape) < 0) {
    const int64_t side_peak = std::llround(edge_s * steps_per_s);
    tap_steps_.insert(tap_steps_.end(), {side_peak, -side_peak});
  }
  discriminator_gain_per_s_ =
      (replica.autocorrelation(half - 1) - replica.autocorrelation(half + 1)) * steps_per_s;
  early_late_noise_ = 2 * (1 - replica.autocorrelation(2 * half));
  code_variance_s2_ = std::pow(0.1 * edge_s, 2);
}

double Loops::cn0_dbhz() const { return cn0_dbhz_of(*target_, signal_power_, noise_power_); }

double Loops::distortion_s() const {
  return std::sqrt(std::max(excess_early_late_power_, 0.0) / std::max(signal_power_, 1.0)) /
         discriminator_gain_per_s_;
}

void Loops::add_period(const TapValues& sums, bool ends_run) {
  for (int tap = 0; tap < kLoopTaps; ++tap) run_[tap] += sums[tap];
  ++run_periods_;
  interval_.noise += std::norm(sums[kNoiseTap]);
  if (!ends_run) return;
  const std::complex<double> prompt = run_[kPromptTap];
  interval_.periods += run_periods_;
  interval_.weight += run_periods_ * run_periods_;
  interval_.prompts += prompt;
  interval_.squares += prompt * prompt;
  interval_.early_minus_late += ((run_[kEarlyTap] - run_[kLateTap]) * std::conj(prompt)).real();
  interval_.early_plus_late += ((run_[kEarlyTap] + run_[kLateTap]) * std::conj(prompt)).real();
  interval_.early_late_power += std::norm(run_[kEarlyTap] - run_[kLateTap]);
  for (int tap = 0; tap < kLoopTaps; ++tap) interval_.powers[tap] += std::norm(run_[tap]);
  run_ = {};
  run_periods_ = 0;
}

void Loops::measure(const Interval& interval) {
  // A jammer can raise the noise at once.
  const double noise = interval.noise / interval.periods;
  low_pass(noise_power_, noise, noise > (7 + 12.0 / interval.periods) * noise_power_ ? 0.5 : 0.01);
  const double power = (interval.powers[kPromptTap] - interval.periods * noise_power_) / interval.weight;
  low_pass(signal_power_, power, 0.02);
  low_pass(recent_power_, power, 0.4);
  // A tone on one of the code's spectral lines passes for a signal, but is as strong at any delay.
  low_pass(tone_power_, (interval.powers[kNoiseTap] - interval.periods * noise_power_) / interval.weight,
           0.02);
  const bool is_tone = 3 * tone_power_ > signal_power_;
  // Noise has the same shape as the peak, so it drops out of their ratio.
  low_pass(shoulders_, interval.early_plus_late / 2, 0.01);
  low_pass(summit_, interval.powers[kPromptTap], 0.01);
  // Half as much noise again is allowed for, as its spectrum may not be flat.
  low_pass(excess_early_late_power_,
           (interval.early_late_power - 1.5 * early_late_noise_ * interval.periods * noise_power_) /
               interval.weight,
           0.01);

  // A Costas discriminator ignores the symbols' signs. A pilot whose secondary code is wiped off has none,
  // and gets a four-quadrant one, whose doubled range holds lock on a weak signal.
  const bool pilot = on_pilot_ && interval.weight == interval.periods * interval.periods;
  if (pilot) low_pass(pilot_level_, interval.prompts.real(), 0.02);
  const bool sign_known = pilot && pilot_level_ * pilot_level_ > 0.25 * signal_power_ * interval.weight;
  pilot_sign_ = !sign_known ? 0 : pilot_level_ > 0 ? 1 : -1;
  const double angle_rad = std::arg(sign_known ? interval.prompts * pilot_level_ : interval.squares);
  phase_error_cycles_ = angle_rad / kTurnRad / (sign_known ? 1 : 2);
  low_pass(lock_indicator_, interval.squares == 0.0 ? 0 : std::cos(angle_rad), 0.08);
  locked_ = lock_indicator_ > (locked_ ? 0.35 : 0.6) && cn0_dbhz() > kWeakestDbhz && !is_tone;
}

void Loops::steer_carrier(const Interval& interval, Oscillator& oscillator) {
  // When the signal goes, the loop coasts instead of following the noise.
  const double expected = std::max(signal_power_, 0.0) * interval.weight;
  const double fade =
      std::abs(interval.squares) < 0.1 * expected ? std::abs(interval.squares) / (0.1 * expected) : 1;
  const double error_cycles = fade * phase_error_cycles_;
  const double rate_step = gains_.rate_hzps * error_cycles;
  const double frequency_step = gains_.frequency_hz * error_cycles;
  const double half_s = interval_s_ / 2;
  oscillator.step_phase(gains_.phase * error_cycles + half_s * (frequency_step + half_s * rate_step / 2));
  oscillator.doppler_hz += frequency_step + half_s * rate_step;
  oscillator.doppler_hzps += rate_step;
  if (!locked_ && updates_ > 25) {
    const double turned_cycles = std::arg(interval.squares * std::conj(last_squares_)) / (2 * kTurnRad);
    oscillator.doppler_hz += fade * first_order_gain(kFllHz, interval_s_) * turned_cycles / interval_s_;
    oscillator.doppler_hzps *= 0.95;
  }
  last_squares_ = interval.squares;
}

void Loops::steer_code(const Interval& interval, Oscillator& oscillator) {
  const double power = std::max({signal_power_, recent_power_ / 2, 0.1 * noise_power_, 1.0});
  const double scale = power * interval.weight * discriminator_gain_per_s_;
  const double edge_s = 1 / target_->signal->edge_rate_hz;
  // The DLL starts as a running mean, and narrows to its set bandwidth.
  const double gain = std::max(code_gain_, 1.0 / static_cast<double>(updates_ + 4));
  oscillator.code_s += std::clamp(gain * interval.early_minus_late / scale, -edge_s / 4, edge_s / 4);

  const double snr = power * interval.weight / (interval.periods * noise_power_ + 1);  // of a run
  const double runs = interval.periods * interval.periods / interval.weight;
  const double phase_variance_rad2 = (1 + 1 / snr) / (2 * snr * runs);
  code_variance_s2_ = std::pow(1 - gain, 2) * code_variance_s2_ +
                      std::pow(gain / discriminator_gain_per_s_, 2) * early_late_noise_ * phase_variance_rad2;
  doppler_sigma_hz_ = gains_.frequency_noise_hz * std::sqrt(phase_variance_rad2) / kTurnRad;
}

void Loops::leave_side_peak(const Interval& interval, Oscillator& oscillator) {
  for (int tap = 0; tap < kLoopTaps; ++tap) peak_powers_[tap] += interval.powers[tap];
  if (updates_ % kUpdatesPerPeakCheck != 0) return;
  for (const LoopTap side : {kFarEarlyTap, kFarLateTap}) {
    if (locked_ && peak_powers_[side] > 1.2 * peak_powers_[kPromptTap]) {
      oscillator.code_s += static_cast<double>(tap_steps_[side]) / target_->steps_per_s();
      lock_indicator_ = 0;  // the sign has changed
      pilot_level_ = 0;
      break;
    }
  }
  peak_powers_ = {};
}

void Loops::coast() {
  const Interval interval = std::exchange(interval_, {});
  if (interval.periods == periods_per_update_) measure(interval);
  lock_indicator_ = 0;
  locked_ = false;
}

void Loops::update(Oscillator& oscillator) {
  const Interval interval = std::exchange(interval_, {});
  if (interval.periods != periods_per_update_) return;  // cut short to align with the symbols
  ++updates_;
  measure(interval);
  steer_carrier(interval, oscillator);
  steer_code(interval, oscillator);
  leave_side_peak(interval, oscillator);
}

}  // namespace navforge::receiver
