#include "navforge/engine/runtime/memory_needs.hpp"

#include <algorithm>
#include <map>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/gnss/signals/range_model.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/runtime/memory_limit.hpp"
#include "navforge/engine/sim/channels/filtered_jammer.hpp"
#include "navforge/engine/sim/channels/plan/waveform_bank.hpp"
#include "navforge/engine/sim/motion/trajectory.hpp"
#include "navforge/engine/sim/scenario/stage.hpp"
#include "navforge/engine/sim/world/surroundings.hpp"

namespace navforge::runtime {
namespace {

// The sky repeats about twice a day, so a look each half hour of the first twelve finds the most.
size_t most_in_view(const sim::Stage& stage, const gnss::Signal& signal, int64_t from_ns, int64_t to_ns) {
  constexpr int64_t kLookEveryNs = 1800 * kNsPerSecond;
  ptrdiff_t most = 0;
  for (int64_t t_ns = from_ns; t_ns < std::min(to_ns, from_ns + 24 * kLookEveryNs); t_ns += kLookEveryNs) {
    const Eigen::Vector3d ecef_m = stage.trajectory->point_position_ecef_m(t_ns, Eigen::Vector3d::Zero());
    most = std::max(most, std::ranges::count_if(stage.sky->satellites(), [&](gnss::SatelliteId satellite) {
                      return stage.sky->sends(signal, satellite) &&
                             gnss::receive(*stage.sky, signal, satellite, stage.start + t_ns, ecef_m).visible;
                    }));
  }
  return most;
}

}  // namespace

std::vector<MemoryPart> table_memory(const sim::Stage& stage, std::span<const sim::Channel> channels,
                                     int64_t from_ns, int64_t to_ns) {
  sim::WaveformBank bank;
  sim::WaveformBank::Tally tally(bank);
  std::map<const gnss::Signal*, size_t> in_view;
  std::vector<MemoryPart> parts;
  for (const sim::Channel& channel : channels) {
    uint64_t bytes = 0;
    for (const gnss::Signal* signal : channel.signals) {
      if (!in_view.contains(signal)) in_view[signal] = most_in_view(stage, *signal, from_ns, to_ns);
      bytes += tally.signal_bytes(channel, *signal, in_view[signal]);
    }
    for (const sim::Jammer& jammer :
         stage.surroundings ? stage.surroundings->jammers : std::vector<sim::Jammer>()) {
      const sim::FilteredJammer filtered(jammer, channel);
      if (jammer.kind == sim::Jammer::Kind::kNoise && filtered.power > 0)
        bytes += tally.noise_bytes({filtered.noise_band_hz}, channel.sample_rate_hz);
    }
    if (channel.noise && channel.filters_noise)
      bytes += tally.noise_bytes(sim::NoiseBand::of(channel), channel.sample_rate_hz);
    if (bytes > 0) parts.push_back({fmt::format("the waveform tables of {}", channel.name), bytes});
  }
  return parts;
}

uint64_t MemoryNeeds::total_bytes() const {
  uint64_t bytes = 0;
  for (const MemoryPart& part : parts) bytes += part.bytes;
  return bytes;
}

std::string MemoryNeeds::explanation() const {
  constexpr size_t kMostNamed = 3;
  std::vector<MemoryPart> sorted = parts;
  std::ranges::stable_sort(sorted, std::greater(), &MemoryPart::bytes);
  std::string text = fmt::format("the run needs about {} more:", byte_count_text(total_bytes()));
  for (size_t i = 0; i < std::min(sorted.size(), kMostNamed); ++i)
    text += fmt::format("{} {} for {}", i > 0 ? "," : "", byte_count_text(sorted[i].bytes), sorted[i].name);
  if (sorted.size() > kMostNamed) {
    text += fmt::format(
        ", and {} more parts that `navforge check` lists. Channels share tables where they have the "
        "same sample rate and bandwidth",
        sorted.size() - kMostNamed);
  }
  return text;
}

std::optional<std::string> MemoryNeeds::shortage() const {
  const MemoryRoom room = memory_room(threads);
  if (total_bytes() <= room.bytes) return std::nullopt;
  return fmt::format("not enough memory: {} leaves {}, and {}", room.limit, byte_count_text(room.bytes),
                     explanation());
}

void MemoryNeeds::require() const {
  if (const std::optional<std::string> why = shortage()) throw JobError("{}", *why);
}

}  // namespace navforge::runtime
