#pragma once

#include "navforge/engine/sim/channels/channel.hpp"
#include "navforge/engine/sim/channels/players.hpp"
#include "navforge/engine/sim/scenario/common_keys.hpp"

namespace navforge::sim {

struct Stage;

/// A channel, with its format, AGC and gain still to be suited to what it receives.
struct ChannelConfig : Channel {
  bool has_format = false;
  bool has_agc = false;
  double gain_db = 0;
  std::optional<double> full_scale_dbhz;
  const Player* player = nullptr;
  double ripple_db = 0;
  double ripple_period_hz = 5e6;
  std::optional<double> ripple_phase_deg;
};

/// Reads the root's key "channels". Their antennas have only names, until they are connected.
std::vector<ChannelConfig> read_channels(const Keys& root, const std::string& first_antenna);
/// `base` may be null.
void connect_antennas(const Location& root, const std::vector<Antenna>& antennas, const Antenna* base,
                      std::vector<ChannelConfig>& channels);

/// Once the stage has its sky and surroundings: applies the ripple and "full_scale_dbhz", and chooses a
/// format or an AGC that keeps the signal where none is given. Throws InputError for settings that would
/// erase it.
Channel with_levels(const ChannelConfig& config, const Location& at, const Stage& stage);

}  // namespace navforge::sim
