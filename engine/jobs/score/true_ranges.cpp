#include "navforge/engine/jobs/score/true_ranges.hpp"

#include "navforge/engine/gnss/signals/range_model.hpp"

namespace navforge::score {
namespace {

std::filesystem::path satellites_file(const Run& run, const std::string& antenna) {
  if (std::ranges::none_of(run.config.channels,
                           [&](const auto& channel) { return channel.antenna.name == antenna; })) {
    throw InputError(
        "observations are scored against satellites.csv, which needs a channel on the antenna \"{}\"",
        antenna);
  }
  return run.file("satellites.csv");
}

// The file does not name a GLONASS satellite's channel, but its range in metres and in cycles shows it.
double wavelength_of_m(const gnss::Signal& signal, double range_m, double cycles) {
  if (signal.channel_step_hz == 0) return kSpeedOfLightMps / signal.centre_hz;
  const double channel =
      std::round((kSpeedOfLightMps * cycles / range_m - signal.centre_hz) / signal.channel_step_hz);
  return kSpeedOfLightMps / (signal.centre_hz + channel * signal.channel_step_hz);
}

}  // namespace

TrueRanges::TrueRanges(const Run& run, const std::string& antenna)
    : step_s_(1 / run.config.sensor<sim::TruthConfig>()->satellites_rate_hz),
      csv_(satellites_file(run, antenna)) {
  for (const sim::Channel& channel : run.config.channels) {
    for (const gnss::Signal* signal : channel.signals) {
      if (channel.antenna.name != antenna || std::ranges::count(signals_, signal) > 0) continue;
      signals_.push_back(signal);
      channels_.push_back(channel.name);
    }
  }
}

void TrueRanges::advance(double t_s) {
  const double reach_s = 1 + step_s_;
  earliest_s_ = t_s - reach_s;
  while (!ended_ && csv_.t_s() <= t_s + reach_s) {
    ended_ = !csv_.next_row();
    if (!ended_) add_row();
  }
}

void TrueRanges::add_row() {
  const auto [channel, satellite, signal] = names_;
  const size_t index = std::ranges::find(signals_, csv_.text(signal), &gnss::Signal::name) - signals_.begin();
  if (index == signals_.size() || channels_[index] != csv_.text(channel)) return;
  const Eigen::Vector3d values = csv_.vector3(values_);
  std::deque<Row>& rows = rows_[{signals_[index], std::string(csv_.text(satellite))}];
  rows.push_back({csv_.t_s(),
                  {values[0], values[1], values[2], csv_.number_if_any(cn0_),
                   wavelength_of_m(*signals_[index], values[0], values[1])}});
  while (rows.size() > 2 && rows.front().t_s < earliest_s_) rows.pop_front();
}

// The carrier is a cubic through two rows and their Dopplers, and the code follows it.
std::optional<TrueRange> TrueRanges::at(const gnss::Signal& signal, gnss::SatelliteId satellite,
                                        double t_s) const {
  const auto found = rows_.find({&signal, to_string(satellite)});
  if (found == rows_.end() || found->second.size() < 2) return std::nullopt;
  const std::deque<Row>& rows = found->second;
  const auto later = std::ranges::upper_bound(rows.begin() + 1, rows.end() - 1, t_s, {}, &Row::t_s);
  const auto& [from_s, from] = later[-1];
  const auto& [to_s, to] = later[0];
  const double span_s = to_s - from_s;
  const double u = (t_s - from_s) / span_s;
  constexpr double kBeyond = 0.1;  // of a step, for a clock's error at the run's ends
  if (span_s > 1.5 * step_s_ || !(u >= -kBeyond && u <= 1 + kBeyond)) return std::nullopt;
  const double rise_cycles = to.carrier_cycles - from.carrier_cycles;
  const double bend_cycles =
      u * (1 - u) *
      ((1 - u) * (-from.doppler_hz * span_s - rise_cycles) + u * (to.doppler_hz * span_s + rise_cycles));
  return TrueRange{std::lerp(from.pseudorange_m, to.pseudorange_m, u) + bend_cycles * from.wavelength_m,
                   from.carrier_cycles + u * rise_cycles + bend_cycles,
                   std::lerp(from.doppler_hz, to.doppler_hz, u), u < 0.5 ? from.cn0_dbhz : to.cn0_dbhz,
                   from.wavelength_m};
}

}  // namespace navforge::score
