#include "navforge/engine/core/time/sample_clock.hpp"

#include <cmath>

#include "navforge/engine/core/time/gps_time.hpp"

namespace navforge {
namespace {

using Int128 = __int128;

}  // namespace

SampleClock::SampleClock(double rate_hz) : samples_(std::llround(rate_hz * 1e6)) {
  const double period_s = std::round(1 / rate_hz);
  if (period_s < 2 || std::llround(1e6 / period_s) != samples_) return;
  samples_ = 1;
  span_s_ = std::llround(period_s);
}

SampleClock::Instant SampleClock::instant(int64_t index) const {
  const Int128 scaled = Int128{index} * (span_s_ * kNsPerSecond);
  auto t_ns = static_cast<int64_t>(scaled / samples_);
  auto rest = static_cast<int64_t>(scaled - Int128{t_ns} * samples_);
  if (rest < 0) {
    --t_ns;
    rest += samples_;
  }
  return {t_ns, static_cast<double>(rest) / static_cast<double>(samples_)};
}

int64_t SampleClock::first_index_from(int64_t t_ns) const {
  const int64_t span_ns = span_s_ * kNsPerSecond;
  return static_cast<int64_t>((Int128{t_ns} * samples_ + span_ns - 1) / span_ns);
}

double SampleClock::tone_phase_cycles(double frequency_hz, int64_t index) const {
  const auto rest = static_cast<int64_t>(Int128{std::llround(frequency_hz * static_cast<double>(span_s_))} *
                                         index % samples_);
  return static_cast<double>(rest) / static_cast<double>(samples_);
}

}  // namespace navforge
