#include "navforge/engine/sim/channels/channel_config.hpp"

namespace navforge::sim {
namespace {

constexpr Range kSampleRateHz = {1e6, 5e8};
constexpr Range kOscillatorHz = {1e8, 1e10};

// From the lowest frequency that a channel's signals need to the highest.
Range needed_span_hz(const Channel& channel, double (*band_hz)(const gnss::Signal&)) {
  Range span = {INFINITY, 0};
  for (const gnss::Signal* signal : channel.signals) {
    span = {std::min(span.least, signal->lowest_hz() - band_hz(*signal) / 2),
            std::max(span.most, signal->highest_hz() + band_hz(*signal) / 2)};
  }
  return span;
}

double room_for_main_lobes_hz(const gnss::Signal& signal) {
  return 2 * signal.edge_rate_hz / Channel::kUsualShareOfRoom;
}

// Whole megahertz are no multiple of a chip rate, which would trouble receivers.
double rate_to_hold_hz(const Channel& channel, double width_hz) {
  return 1e6 * std::ceil(width_hz * (channel.format.complex ? 1 : 2) / 1e6);
}

// The oscillator that puts a frequency in the middle of the band. Real samples cannot hold a signal at 0 Hz.
double centred_lo_hz(const Channel& channel, double middle_hz, double rate_hz) {
  return middle_hz - (channel.format.complex ? 0 : rate_hz / 4);
}

// The lowest that holds every signal's main lobes, around the oscillator if there is one, or else a player's
// highest.
double default_sample_rate_hz(const ChannelConfig& channel, std::optional<double> lo_hz) {
  const Range span = needed_span_hz(channel, room_for_main_lobes_hz);
  const double reach_hz = lo_hz ? std::max(*lo_hz - span.least, span.most - *lo_hz) : 0;
  const double width_hz = lo_hz ? reach_hz * (channel.format.complex ? 2 : 1) : span.most - span.least;
  return std::clamp(rate_to_hold_hz(channel, width_hz), 4e6,
                    (channel.player != nullptr ? channel.player->sample_rate_hz : kSampleRateHz).most);
}

// The first signal's carrier goes in the middle of the band if every main lobe then fits.
double default_lo_hz(Channel channel) {
  channel.lo_hz = centred_lo_hz(channel, channel.signals[0]->centre_hz, channel.sample_rate_hz);
  const auto fits = [&](const gnss::Signal* signal) {
    return channel.room_hz(*signal) >= room_for_main_lobes_hz(*signal);
  };
  if (std::ranges::all_of(channel.signals, fits)) return channel.lo_hz;
  const Range lobes = needed_span_hz(channel, room_for_main_lobes_hz);
  const bool holds_lobes = rate_to_hold_hz(channel, lobes.most - lobes.least) <= channel.sample_rate_hz;
  const Range span = holds_lobes ? lobes : needed_span_hz(channel, Channel::narrowest_band_hz);
  return centred_lo_hz(channel, (span.least + span.most) / 2, channel.sample_rate_hz);
}

// E5 is its two sidebands, so they would be in the samples twice.
void refuse_own_sidebands(const Keys& keys, const Channel& channel) {
  for (const gnss::Signal* whole : channel.signals) {
    for (const gnss::Signal* part : channel.signals) {
      const bool is_sideband = part != whole && part->system == whole->system &&
                               std::abs(part->centre_hz - whole->centre_hz) == whole->sideband_hz &&
                               whole->sideband_hz > 0;
      keys.check(!is_sideband, "signals",
                 fmt::format("must not list {} beside {}, which holds it", part->name, whole->name));
    }
  }
}

// Says which oscillator, and if need be which rate, would hold all the channel's signals.
InputError misfit_error(const Keys& keys, const Channel& channel, const gnss::Signal& signal) {
  const auto lo_for = [&](Range span, double rate_hz) {
    return centred_lo_hz(channel, (span.least + span.most) / 2, rate_hz);
  };
  const double samples_per_hz = channel.format.complex ? 1 : 2;
  const Range least = needed_span_hz(channel, Channel::narrowest_band_hz);
  const double least_rate_hz = std::ceil(samples_per_hz * (least.most - least.least));
  const Range lobes = needed_span_hz(channel, room_for_main_lobes_hz);
  const double lobes_rate_hz = rate_to_hold_hz(channel, lobes.most - lobes.least);
  if (least_rate_hz > kSampleRateHz.most) {
    return keys.error("signals",
                      fmt::format("must lie within {:.0f} Hz of each other; give each band its own channel",
                                  kSampleRateHz.most / samples_per_hz));
  }
  if (channel.sample_rate_hz < least_rate_hz) {
    const double rate_hz = std::min(lobes_rate_hz, kSampleRateHz.most);
    return keys.error(
        "sample_rate_hz",
        fmt::format(
            R"(must be at least {:.0f} to hold {} in {} samples; "sample_rate_hz": {:.0f} with "lo_hz": {:.0f} would fit)",
            least_rate_hz, channel.signals.size() > 1 ? "these signals" : signal.name,
            format_name(channel.format), rate_hz, lo_for(rate_hz < lobes_rate_hz ? least : lobes, rate_hz)));
  }
  return keys.error(
      "lo_hz",
      fmt::format(
          R"(must leave {:.0f} Hz around {} of {} ({:.0f} Hz) inside the band of {} samples at {} Hz; {} would)",
          Channel::narrowest_band_hz(signal), signal.channel_step_hz != 0 ? "each carrier" : "the carrier",
          signal.name, signal.centre_hz, format_name(channel.format), channel.sample_rate_hz,
          lo_for(channel.sample_rate_hz < lobes_rate_hz ? least : lobes, channel.sample_rate_hz)));
}

void read_band(const Keys& keys, ChannelConfig& channel) {
  keys.reserve("sample_rate_hz");
  const std::optional<double> lo_hz =
      keys.optional_number("lo_hz", kOscillatorHz,
                           {"The radio frequency that lands on 0 Hz. The IF is the carrier less this.",
                            "the first signal's carrier if all main lobes then fit, or else the middle of "
                            "the signals; for real formats, a quarter of the sample rate below that"});
  channel.sample_rate_hz =
      keys.number("sample_rate_hz", default_sample_rate_hz(channel, lo_hz), kSampleRateHz,
                  {"Any rate, to the microhertz.",
                   "the fewest whole megahertz that hold every signal's main lobes, at least 4, and no more "
                   "than a player takes"});
  channel.lo_hz = keys.settle("lo_hz", lo_hz, default_lo_hz(channel), kOscillatorHz);

  Range allowed = {0, 0};
  double usual_hz = 0;
  for (const gnss::Signal* signal : channel.signals) {
    const double narrowest_hz = Channel::narrowest_band_hz(*signal);
    if (channel.room_hz(*signal) < narrowest_hz) throw misfit_error(keys, channel, *signal);
    allowed = {std::max(allowed.least, narrowest_hz), std::max(allowed.most, channel.room_hz(*signal))};
    usual_hz = std::max(usual_hz, channel.usual_band_hz(*signal));
  }
  channel.bandwidth_hz = keys.number(
      "bandwidth_hz", usual_hz, {0, 1e10},
      {"Between the -6 dB points, centred on each carrier or sideband. It is from 0.75 chip rates (1.5 for "
       "E1, L1C and B1C) up to the room, the widest band that does not alias.",
       "0.8 of the room"});
  if (channel.bandwidth_hz < allowed.least || channel.bandwidth_hz > allowed.most) {
    throw keys.error("bandwidth_hz",
                     fmt::format("must be from {} to {}, the widest band that this sample rate and "
                                 "oscillator hold without aliasing",
                                 allowed.least, allowed.most));
  }
}

void read_player(const Keys& keys, ChannelConfig& channel) {
  const auto row = keys.optional_choice(
      "player", names_of(kPlayers),
      {"It sets the format and the level that this radio's playback program takes.", "none"});
  if (!row) return;
  const Player& player = kPlayers.at(*row);
  const kernels::SampleFormat format = {true, player.type};
  keys.check(!channel.has_format || format_name(channel.format) == format_name(format), "format",
             fmt::format("must be {} for a {}, or be left out", format_name(format), player.name));
  keys.refuse({"full_scale_dbhz"}, "must be left out, as the player sets the level");
  channel.player = &player;
  channel.format = format;
  channel.has_format = true;
  channel.converter_bits = player.converter_bits;
}

void read_cable(const Keys& keys, ChannelConfig& channel) {
  channel.paths[0].delay_m =
      kSpeedOfLightMps * 1e-9 *
      keys.optional_number(
              "delay_ns", {-1e5, 1e5},
              {"A mismatch that delays the code and the carrier of all that arrives, as a longer cable does.",
               "0"})
          .value_or(0);
  channel.ripple_db = keys.optional_number("ripple_db", {0, 6},
                                           {"How much the gain varies across the band, from peak to trough, "
                                            "with the phase that goes with it. It doubles the work.",
                                            "0"})
                          .value_or(0);
  if (!keys.applies(keys.has("ripple_db")))
    return keys.refuse({"ripple_period_hz", "ripple_phase_deg"}, "applies only with ripple_db");
  keys.number("ripple_period_hz", &channel.ripple_period_hz, {1e5, 1e8},
              "From one peak of that ripple to the next.");
  channel.ripple_phase_deg = keys.optional_number(
      "ripple_phase_deg", kAngleDeg,
      {"How far past a peak the ripple is at `lo_hz`.", "drawn from the seed and the channel's name"});
}

}  // namespace

std::vector<ChannelConfig> read_channels(const Keys& root, const std::string& first_antenna) {
  std::vector<ChannelConfig> channels;
  for (const Keys& keys :
       root.objects("channels", 64, "Streams of IF samples, each with an antenna, a band and a front end.")) {
    ChannelConfig channel;
    channel.name = read_new_name(keys, fmt::format("ch{}", channels.size()), names_of(channels),
                                 {"It names its files and its noise.", "`ch0`, `ch1` and so on"});
    channel.antenna.name = keys.text("antenna", first_antenna,
                                     {"A name in `antennas`, or that of `observables.base`.", "the first"});
    channel.signals = read_signals(keys, {"gps_l1ca"}, "Any mix that fits the band.");
    const std::optional<size_t> format = keys.optional_choice(
        "format", kernels::kFormatNames,
        {"`c` is I then Q, for I + jQ, and `r` is real. Values are little-endian, or packed if under 8 bits.",
         "`ci8`, or `ci16` where 8 bits are too few"});
    if (format) channel.format = kernels::format_at(*format);
    channel.has_format = format.has_value();
    read_player(keys, channel);
    channel.agc =
        keys.optional_flag("agc", {"It holds the output's level steady.",
                                   "`true` for packed formats, and where a fixed gain would lose the signal"})
            .value_or(channel.format.packed());
    channel.has_agc = keys.has("agc");
    channel.noise = keys.flag("noise", true, "Thermal noise.");
    channel.filters_noise =
        keys.optional_flag(
                "filter_noise",
                {"The filter shapes the noise as well as the signals. It takes several times as long.",
                 "`false`"})
            .value_or(false);
    keys.number("gain_db", &channel.gain_db, {-20, 20},
                "A mismatch of signal and noise together. If any is positive, all channels are lowered by "
                "the highest.");
    channel.gain = std::pow(10, channel.gain_db / 20);
    channel.phase_cycles =
        keys.number("phase_deg", 0, kAngleDeg, "A mismatch that is added to the phase of every signal.") /
        360;
    channel.full_scale_dbhz =
        keys.optional_number("full_scale_dbhz", {0, 200},
                             {"It fixes the gain, so that a signal of this C/N0 would have an RMS amplitude "
                              "of full scale. It is at least 12.1 dB above the strongest signal, jammer and "
                              "the noise, and excludes `agc` and `gain_db`.",
                              "from the headroom"});
    refuse_own_sidebands(keys, channel);
    read_band(keys, channel);
    read_cable(keys, channel);
    if (const Player* player = channel.player) {
      const Range rate_hz = player->sample_rate_hz;
      keys.check(rate_hz.least <= channel.sample_rate_hz && channel.sample_rate_hz <= rate_hz.most,
                 "sample_rate_hz", fmt::format("must be {} for a {}", to_string(rate_hz), player->name));
    }
    channels.push_back(std::move(channel));
  }

  // The strongest channel keeps its headroom, and the others are turned down.
  double highest_gain = 1;
  for (const Channel& channel : channels) highest_gain = std::max(highest_gain, channel.gain);
  for (ChannelConfig& channel : channels)
    channel.gain *= (channel.player != nullptr ? channel.player->gain : 1) / highest_gain;
  return channels;
}

void connect_antennas(const Location& root, const std::vector<Antenna>& antennas, const Antenna* base,
                      std::vector<ChannelConfig>& channels) {
  std::vector<Antenna> all = antennas;
  if (base != nullptr) all.push_back(*base);
  for (size_t i = 0; i < channels.size(); ++i) {
    const Location at = root / "channels" / i;
    channels[i].antenna = all[at.index_of("antenna", channels[i].antenna.name, names_of(all))];
    if (i > 0 && channels[i - 1].antenna.is_base && !channels[i].antenna.is_base)
      throw at.error("antenna", "must be the base, as the base's channels come after the vehicle's");
  }
}

}  // namespace navforge::sim
