#pragma once

#include "navforge/nav/receiver/acquisition/refinement.hpp"
#include "navforge/nav/receiver/config.hpp"

namespace navforge::receiver {

/// The taps that the loops read. Early is ahead in the code. Only a subcarrier needs the far pair.
enum LoopTap { kPromptTap, kEarlyTap, kLateTap, kNoiseTap, kFarEarlyTap, kFarLateTap, kLoopTaps };
using TapValues = std::array<std::complex<double>, kLoopTaps>;

/// What a third-order carrier loop adds to its phase, frequency and rate at the middle of an interval, for
/// each cycle of error there.
struct CarrierGains {
  double phase = 0;
  double frequency_hz = 0;
  double rate_hzps = 0;
  double frequency_noise_hz = 0;  // the Doppler's jitter for each cycle of noise in the errors
};

/// An FLL-assisted PLL of third order, a carrier-aided DLL, and the measures of lock and C/N0.
/// They are updated about every 10 ms, from the coherent runs that fit between symbol edges in that time.
class Loops {
 public:
  Loops(const Handover& handover, const LoopConfig& config);

  int periods_per_update() const { return periods_per_update_; }
  /// Where each tap stands, from the prompt.
  std::span<const int64_t> tap_steps() const { return tap_steps_; }

  /// One period's sums, with any known sign taken off. A run ends where the sign may change.
  void add_period(const TapValues& sums, bool ends_run);
  /// Corrects `oscillator`, which stands at the end of the periods added, and starts anew.
  void update(Oscillator& oscillator);
  /// Measures the powers alone, while something else steers, and starts anew.
  void coast();
  /// The periods that follow are a pilot's, though the target's were not.
  void take_pilot() { on_pilot_ = true; }

  bool phase_locked() const { return locked_; }
  /// Locked, and the signal has not just gone.
  bool is_valid() const { return locked_ && recent_power_ > 0.15 * signal_power_; }
  /// 1, or -1 half a cycle off, once a pilot's secondary code is wiped off. Otherwise 0.
  int pilot_sign() const { return pilot_sign_; }
  double signal_power() const { return signal_power_; }  // of one period's sum
  double noise_power() const { return noise_power_; }
  double cn0_dbhz() const;
  double code_sigma_s() const { return std::sqrt(code_variance_s2_); }
  double doppler_sigma_hz() const { return doppler_sigma_hz_; }
  /// The slope of (early - late) / prompt.
  double discriminator_gain_per_s() const { return discriminator_gain_per_s_; }
  /// The power of the noise in early less late, over that of one tap.
  double early_late_noise() const { return early_late_noise_; }
  /// How far early and late differ beyond what noise explains, as an error of the code. A lone signal gives
  /// 0.
  double distortion_s() const;
  /// The mean of early and late over the prompt. A second signal in phase with the first changes only this.
  double peak_width() const { return shoulders_ / std::max(summit_, 1.0); }

 private:
  // Sums over the runs of one update.
  struct Interval {
    int periods = 0;
    double weight = 0;  // the sum of the squares of the runs' lengths
    std::complex<double> prompts;
    std::complex<double> squares;
    double early_minus_late = 0;
    double early_late_power = 0;
    double early_plus_late = 0;
    std::array<double, kLoopTaps> powers{};
    double noise = 0;
  };

  void measure(const Interval& interval);
  void steer_carrier(const Interval& interval, Oscillator& oscillator);
  void steer_code(const Interval& interval, Oscillator& oscillator);
  void leave_side_peak(const Interval& interval, Oscillator& oscillator);

  const Target* target_;
  int periods_per_update_;
  double interval_s_;
  CarrierGains gains_;
  double code_gain_;
  std::vector<int64_t> tap_steps_;
  double discriminator_gain_per_s_;
  double early_late_noise_;
  bool on_pilot_;

  TapValues run_{};
  int run_periods_ = 0;
  Interval interval_;
  std::complex<double> last_squares_;
  double pilot_level_ = 0;  // the mean in-phase prompt, whose sign is the pilot's polarity
  int pilot_sign_ = 0;
  double excess_early_late_power_ = 0;
  double shoulders_ = 0;
  double summit_ = 0;
  std::array<double, kLoopTaps> peak_powers_{};
  int64_t updates_ = 0;

  double signal_power_;
  double recent_power_;
  double noise_power_;
  double tone_power_ = 0;  // what adds up in step with the carrier, far from the peak
  double phase_error_cycles_ = 0;
  double lock_indicator_ = 0;  // the mean cosine of the discriminator's angle
  bool locked_ = false;
  double code_variance_s2_;
  double doppler_sigma_hz_ = 0;
};

/// Of the whole signal, from the powers of one period of the component that is tracked.
double cn0_dbhz_of(const Target& target, double signal_power, double noise_power);

}  // namespace navforge::receiver
