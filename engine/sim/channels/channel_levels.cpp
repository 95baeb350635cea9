#include "navforge/engine/config/document.hpp"
#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/sim/channels/channel_config.hpp"
#include "navforge/engine/sim/channels/channel_gain.hpp"
#include "navforge/engine/sim/scenario/stage.hpp"
#include "navforge/engine/sim/world/surroundings.hpp"
#include "navforge/kernels/synthesis/plan.hpp"

namespace navforge::sim {
namespace {

constexpr std::string_view kFullScaleKey = "full_scale_dbhz";
constexpr double kLargestDefaultLossDb = 0.1;
constexpr double kLargestSilentLossDb = 0.5;

ChannelGain gain_of(const Channel& channel, const Stage& stage) {
  return {channel, *stage.sky, stage.surroundings.get()};
}

// An echo of amplitude a and delay t gives the response 1 + a exp(-j 2 pi f t).
void add_ripple(uint64_t seed, ChannelConfig& channel) {
  const double drawn_deg =
      kernels::random_words(kernels::named_stream(seed, "ripple/" + channel.name), 0).v[0] * 0x1p-32 * 360;
  const double cycles = std::round(channel.lo_hz / channel.ripple_period_hz) +
                        channel.ripple_phase_deg.value_or(drawn_deg) / 360;
  const double ratio = std::pow(10, channel.ripple_db / 20);
  channel.paths.push_back(
      {channel.paths[0].delay_m + cycles * kSpeedOfLightMps / channel.lo_hz, (ratio - 1) / (ratio + 1)});
}

void apply_full_scale(const Location& at, const Stage& stage, ChannelConfig& channel) {
  const double full_scale_dbhz = *channel.full_scale_dbhz;
  if (channel.agc || channel.gain_db != 0)
    throw at.error(kFullScaleKey, R"(sets the gain, so it needs "agc": false and no "gain_db")");
  const ChannelGain gain = gain_of(channel, stage);
  double largest = gain.amplitude(highest_cn0_dbhz(channel, *stage.sky));
  if (stage.surroundings && !channel.antenna.is_base) {
    largest *= stage.surroundings->ray_bound().strongest;
    for (const Jammer& jammer : stage.surroundings->jammers)
      largest = std::max(largest, gain.amplitude(jammer.jn0_dbhz));
  }
  const double least_dbhz =
      20 * std::log10(std::max(gain.noise_sigma(), largest) / kernels::kLargestAmplitude / gain.amplitude(0));
  if (full_scale_dbhz < least_dbhz) {
    throw at.error(kFullScaleKey,
                   fmt::format("must be at least {:.1f}, to leave room for what this channel receives",
                               std::ceil(10 * least_dbhz) / 10));
  }
  channel.gain /= gain.amplitude(full_scale_dbhz) * gain.headroom_gain();
}

// More bits come before an AGC, as they keep the gain fixed, and the satellites while a jammer is on.
void choose_defaults(const Location& at, const Stage& stage, ChannelConfig& channel) {
  const auto loss_db = [&](const Channel& tried) { return gain_of(tried, stage).rounding_loss_db(); };
  if (!channel.has_format && loss_db(channel) > kLargestDefaultLossDb) {
    channel.format.type = kernels::ValueType::kInt16;
    warn(fmt::format(
        "channel \"{}\" is ci16, as 8 bits cannot hold both its strongest and its weakest signals",
        channel.name));
  }
  if (!channel.has_agc && !channel.full_scale_dbhz && !channel.agc) {
    Channel with_agc = channel;
    with_agc.agc = true;
    const double fixed_loss_db = loss_db(channel);
    channel.agc = fixed_loss_db > loss_db(with_agc) + kLargestDefaultLossDb;
    if (channel.agc) {
      warn(fmt::format(
          "channel \"{}\" has an AGC, as {} has too few bits for one gain. While the strongest signals "
          "are on, rounding still raises the noise by up to {:.1f} dB",
          channel.name, format_name(channel.format), fixed_loss_db));
    }
  }
  at.fill_text("format", format_name(channel.format));
  at.fill("agc", channel.agc);
}

// The settings that would keep the signal.
std::string remedy(const Stage& stage, const ChannelConfig& channel) {
  const auto keeps_signal = [&](kernels::ValueType type, bool agc) {
    Channel tried = channel;
    tried.format.type = type;
    tried.agc = agc;
    return gain_of(tried, stage).rounding_loss_db() <= kLargestSilentLossDb;
  };
  const std::string wider = fmt::format(R"("format": "{}i16")", channel.format.complex ? 'c' : 'r');
  if (channel.player == nullptr && keeps_signal(kernels::ValueType::kInt16, channel.agc))
    return "set " + wider;
  if (channel.full_scale_dbhz) return "lower full_scale_dbhz";
  if (keeps_signal(channel.format.type, true)) return R"(set "agc": true)";
  return "weaken the strongest jammer or satellite";
}

void check_rounding(const Location& at, const Stage& stage, const ChannelConfig& channel) {
  const ChannelGain gain = gain_of(channel, stage);
  if (gain.erases_signal()) {
    throw at.error("format",
                   fmt::format("must have more bits: at this channel's gain, the satellites would be rounded "
                               "away; {}",
                               remedy(stage, channel)));
  }
  if (gain.rounding_loss_db() > kLargestSilentLossDb) {
    warn(fmt::format("channel \"{}\": rounding to {} raises the noise by {:.1f} dB; {} to avoid that",
                     channel.name, format_name(channel.format), gain.rounding_loss_db(),
                     remedy(stage, channel)));
  }
}

}  // namespace

Channel with_levels(const ChannelConfig& config, const Location& at, const Stage& stage) {
  ChannelConfig channel = config;
  channel.antenna = config.antenna.is_base && stage.base
                        ? *stage.base
                        : *std::ranges::find(stage.antennas, config.antenna.name, &Antenna::name);
  if (channel.ripple_db > 0) add_ripple(stage.seed, channel);
  if (channel.full_scale_dbhz) apply_full_scale(at, stage, channel);
  choose_defaults(at, stage, channel);
  check_rounding(at, stage, channel);
  return channel;
}

}  // namespace navforge::sim
