#include "navforge/nav/receiver/acquisition/refinement.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

namespace navforge::receiver {
namespace {

// A row for each period and a column for each tap.
using Sums = Eigen::ArrayXXcd;

struct OpenLoop {
  const kernels::Replica& replica;
  kernels::Correlator& correlator;
  int64_t first_period;
  int periods;

  Sums sums(const Oscillator& oscillator, std::span<const int64_t> tap_steps) const {
    std::vector<kernels::Correlation> jobs;
    for (int64_t period = first_period; period < first_period + periods; ++period) {
      auto [job, position] =
          oscillator.period_job(period, oscillator.start_of(period), oscillator.start_of(period + 1));
      for (const int64_t steps : tap_steps) add_tap(job, replica, std::llround(position) + steps);
      jobs.push_back(job);
    }
    std::vector<kernels::TapSums> results(jobs.size());
    correlator.correlate(oscillator.target->band->planes(), jobs, results);
    return Sums::NullaryExpr(periods, std::ssize(tap_steps), [&](Eigen::Index row, Eigen::Index tap) {
      return tap_sum(results[row], static_cast<int>(tap));
    });
  }
  Eigen::ArrayXd powers(const Oscillator& oscillator, std::span<const int64_t> tap_steps) const {
    return sums(oscillator, tap_steps).abs2().colwise().mean();
  }
};

constexpr std::array<int64_t, 1> kPrompt = {0};

// The margin of a few chips keeps it within the samples, wherever the code is moved.
int64_t first_whole_period(const Oscillator& oscillator, int64_t first) {
  const double margin_s = 4 / oscillator.target->component->chip_rate_hz();
  return oscillator.at(first + std::llround(margin_s * oscillator.target->sample_rate_hz())).period + 1;
}

// Where a parabola through three evenly spaced values peaks, in spacings from the middle one.
double parabola_peak(double before, double middle, double after) {
  const double curvature = 2 * middle - before - after;
  return curvature > 0 ? std::clamp((after - before) / (2 * curvature), -1.0, 1.0) : 0;
}

// Squaring takes the symbols off, and leaves a tone at twice the carrier's error.
struct Tone {
  double cycles_per_period = 0;
  std::complex<double> sum;  // with the phase of the middle period
};

Tone strongest_tone(const Eigen::ArrayXcd& squares) {
  const auto count = static_cast<int>(squares.size());
  Tone best;
  for (int step = -2 * count; step < 2 * count; ++step) {
    const double cycles = step / (4.0 * count);
    const std::complex<double> turn = std::polar(1.0, -2 * std::numbers::pi * cycles);
    std::complex<double> rotor = std::polar(1.0, std::numbers::pi * cycles * (count - 1));
    std::complex<double> sum;
    for (const std::complex<double>& square : squares) {
      sum += square * rotor;
      rotor *= turn;
    }
    if (std::norm(sum) > std::norm(best.sum)) best = {cycles, sum};
  }
  return best;
}

// The squares cannot tell frequencies half a cycle a period apart; the power can.
void centre_doppler(const OpenLoop& loop, Oscillator& oscillator) {
  const double period_s = oscillator.target->period_s();
  const Tone tone = strongest_tone(loop.sums(oscillator, kPrompt).col(0).square());
  Oscillator trial = oscillator;
  const double nearest_hz = oscillator.doppler_hz + tone.cycles_per_period / 2 / period_s;
  double most = 0;
  for (const double alias : {-0.5, 0.0, 0.5}) {
    trial.doppler_hz = nearest_hz + alias / period_s;
    const double power = loop.powers(trial, kPrompt)[0];
    if (power > most) oscillator = trial;
    most = std::max(most, power);
  }
}

// The ionosphere and the front ends delay two bands differently, by up to some hundred nanoseconds.
Oscillator strongest_prediction(const Detection& predicted, const kernels::Replica& replica,
                                kernels::Correlator& correlator, int64_t first, int periods) {
  constexpr double kReachS = 0.5e-6;
  const Target& target = *predicted.oscillator.target;
  const int64_t spacing = std::llround(0.5 * target.steps_per_s() / target.signal->edge_rate_hz);
  const int64_t reach = spacing * std::llround(2 * kReachS * target.signal->edge_rate_hz);
  Oscillator best = predicted.oscillator;
  double most = 0;
  for (int64_t off_ns = 0; off_ns < target.component->code_period_ns; off_ns += predicted.ambiguity_ns) {
    Oscillator trial = predicted.oscillator;
    trial.code_s += seconds_from_ns(off_ns);
    const OpenLoop loop = {replica, correlator, first_whole_period(trial, first), periods};
    for (int64_t next = -reach; next <= reach;) {
      std::vector<int64_t> steps;
      for (; next <= reach && steps.size() < kernels::kMostTaps; next += spacing) steps.push_back(next);
      int tap = 0;
      const double power = loop.powers(trial, steps).maxCoeff(&tap);
      if (power <= most) continue;
      most = power;
      best = trial;
      best.code_s += static_cast<double>(steps[tap]) / target.steps_per_s();
    }
  }
  return best;
}

// A coarse pass reaches a BOC signal's side peaks, and a fine one follows.
void centre_code(const OpenLoop& loop, Oscillator& oscillator) {
  const Target& target = *oscillator.target;
  const double edge_steps = target.steps_per_s() / target.signal->edge_rate_hz;
  for (const double spacing_edges : {0.5, 0.125}) {
    const int64_t spacing = std::llround(spacing_edges * edge_steps);
    std::array<int64_t, kernels::kMostTaps> steps{};
    for (int tap = 0; tap < kernels::kMostTaps; ++tap) steps[tap] = (tap - kernels::kMostTaps / 2) * spacing;
    const Eigen::ArrayXd power = loop.powers(oscillator, steps);
    int best = 0;
    power.segment(1, power.size() - 2).maxCoeff(&best);
    const double part = parabola_peak(power[best], power[best + 1], power[best + 2]);
    oscillator.code_s +=
        (static_cast<double>(steps[best + 1]) + part * static_cast<double>(spacing)) / target.steps_per_s();
  }
}

}  // namespace

int refinement_periods(const Detection& detection) {
  constexpr double kLongestS = 0.4;  // for the Doppler to hold still
  const double squared_snr = detection.snr * detection.snr / (4 * detection.snr + 2);
  const double period_s = detection.oscillator.target->period_s();
  return static_cast<int>(
      std::min(std::max({80 / squared_snr, 0.04 / period_s, 16.0}), kLongestS / period_s));
}

std::vector<int64_t> noise_tap_steps(const Target& target, const kernels::Replica& replica, size_t count) {
  std::vector<std::pair<double, int64_t>> lags;
  for (int chips = 4; chips < kernels::Replica::kMarginChips - 6; ++chips) {
    // Whole samples keep it in the prompt's row of the replica, which is already in the cache.
    const int64_t steps =
        replica.rows() * std::llround(chips * target.sample_rate_hz() / target.component->chip_rate_hz());
    lags.emplace_back(std::abs(replica.autocorrelation(steps)), steps);
  }
  std::ranges::sort(lags);
  std::vector<int64_t> steps(count);
  for (size_t i = 0; i < count; ++i) steps[i] = lags[i].second;
  return steps;
}

std::optional<Handover> refine(const Detection& detection, int64_t first, int periods,
                               kernels::Correlator& correlator) {
  const Target& target = *detection.oscillator.target;
  const std::shared_ptr<const kernels::Replica> replica = target.replica(*target.component);
  const bool is_predicted = detection.ambiguity_ns != 0;
  const Oscillator rough = is_predicted
                               ? strongest_prediction(detection, *replica, correlator, first, periods / 4)
                               : detection.oscillator;
  const int64_t first_period = first_whole_period(rough, first);
  const OpenLoop loop = {*replica, correlator, first_period, periods};
  Oscillator oscillator =
      rough.at((rough.start_of(first_period) + rough.start_of(first_period + periods)) / 2);
  if (!is_predicted) centre_doppler(loop, oscillator);
  centre_code(loop, oscillator);

  std::vector<int64_t> steps = noise_tap_steps(target, *replica, kernels::kMostTaps - 1);
  steps.push_back(0);
  const Sums sums = loop.sums(oscillator, steps);
  const double noise = sums.leftCols(sums.cols() - 1).abs2().mean();
  const double signal = sums.rightCols(1).abs2().mean() - noise;
  const Tone tone = strongest_tone(sums.rightCols(1).square());
  // On noise this is the largest of some thousand exponential variates of mean 1.
  const double significance = std::norm(tone.sum) / (2 * noise * noise * periods);
  // The power of a cross-correlation comes from several satellites, and only part of it is in one tone.
  const double in_tone = std::abs(tone.sum) / periods;
  if (!(significance > 25) || signal < 0.3 * noise || in_tone < 0.4 * signal) return std::nullopt;
  oscillator.doppler_hz += tone.cycles_per_period / 2 / target.period_s();
  oscillator.phase_cycles += std::arg(tone.sum) / (4 * std::numbers::pi);
  return Handover{oscillator, replica, signal, noise};
}

}  // namespace navforge::receiver
