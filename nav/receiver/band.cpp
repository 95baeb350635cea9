#include "navforge/nav/receiver/band.hpp"

#include <algorithm>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/core/base/log.hpp"
#include "navforge/kernels/correlation/planes.hpp"
#include "navforge/nav/receiver/tracking/nulling.hpp"

namespace navforge::receiver {
namespace {

constexpr size_t kReadSamples = 16'384;
constexpr float kWantedRms = 3000;  // leaves room for peaks, and rounds far below the noise

}  // namespace

Band::Band(std::vector<Input> inputs, bool nulling)
    : inputs_(std::move(inputs)),
      clock_(inputs_[0].sample_rate_hz),
      nulling_(nulling && inputs_.size() > 1 && inputs_[0].format.complex),
      monitor_(inputs_[0]),
      unpacked_(kReadSamples, 2 * inputs_.size()),
      antennas_(inputs_.size()),
      planes_(inputs_.size()),
      origin_(inputs_[0].first_sample),
      needed_(origin_),
      end_(origin_) {}

size_t Band::read_input(size_t index) {
  const Input& input = inputs_[index];
  bytes_.resize(input.format.bytes(kReadSamples));
  const size_t bytes = input.read(bytes_);
  const size_t count = bytes * 8 / input.format.sample_bits();
  if (input.format.bytes(count) != bytes)
    warn(fmt::format("{} is truncated: it ends within a sample. The results go up to there", input.name));
  kernels::unpack_samples(input.format, bytes_.data(), count, &unpacked_(0, 2 * index),
                          &unpacked_(0, 2 * index + 1));
  if (input.inverted) unpacked_.col(2 * index + 1).head(count) *= -1;
  return count;
}

// For a read that starts at `from`.
void Band::make_room(int64_t from, bool may_tidy) {
  const auto room = [&] {
    return static_cast<size_t>(from - origin_) + kReadSamples + kernels::kCorrelationOverrun;
  };
  const int64_t dropped = std::clamp(needed_, origin_, end_) - origin_;
  // Moving a few samples early keeps the planes in the cache.
  if (room() <= antennas_[0].i.size() && !(may_tidy && dropped > 2 * (end_ - origin_ - dropped))) return;
  origin_ += dropped;
  for (size_t index = 0; index < antennas_.size(); ++index) {
    for (std::vector<int16_t>* plane : {&antennas_[index].i, &antennas_[index].q}) {
      std::shift_left(plane->begin(), plane->begin() + dropped + (end_ - origin_), dropped);
      if (plane->size() < 2 * room()) plane->resize(3 * room());
    }
    planes_[index] = {antennas_[index].i.data(), antennas_[index].q.data()};
  }
}

void Band::hold_until(int64_t sample) {
  make_room(std::max(sample, end_), true);
  held_nulled_end_ = nulled_end_;
}

// The gain moves only when the level is far off, so that correlations keep their scale.
void Band::store(size_t index, size_t count) {
  const auto i = unpacked_.col(2 * index).head(count);
  const auto q = unpacked_.col(2 * index + 1).head(count);
  const float rms =
      std::sqrt((kernels::sum_of_squares({i.data(), count}) + kernels::sum_of_squares({q.data(), count})) /
                static_cast<float>(count));
  if (!std::isfinite(rms)) {
    throw InputError("{} has values that are not finite numbers, within {} samples of sample {}; is it {}?",
                     inputs_[index].name, count, end_ - inputs_[index].first_sample,
                     format_name(inputs_[index].format));
  }
  Antenna& antenna = antennas_[index];
  const float level = rms * antenna.gain / kWantedRms;
  if (rms > 1e-20F && (level < 0.3F || level > 3)) antenna.gain = kWantedRms / rms;
  kernels::quantise_plane({i.data(), count}, antenna.gain, &antenna.i[end_ - origin_]);
  kernels::quantise_plane({q.data(), count}, antenna.gain, &antenna.q[end_ - origin_]);
}

void Band::read_more() {
  size_t count = kReadSamples;
  for (size_t index = 0; index < inputs_.size(); ++index) count = std::min(count, read_input(index));
  ended_ = count < kReadSamples;
  if (count == 0) return;
  monitor_.watch(clock_.time_ns(end_), unpacked_.topLeftCorner(count, 2), nulled_end_ == end_);
  const bool nulled = nulling_ && null_jammers(unpacked_.topRows(count));
  if (nulled != (nulled_end_ == end_)) {
    for (Antenna& antenna : antennas_) antenna.gain = 0;  // whitening has a scale of its own
  }
  if (nulled) {
    nulled_end_ = end_ + static_cast<int64_t>(count);
    nulled_samples_ += static_cast<int64_t>(count);
  }
  make_room(end_, false);
  for (size_t index = 0; index < inputs_.size(); ++index) store(index, count);
  end_ += static_cast<int64_t>(count);
}

std::vector<Band> bands_of(std::vector<Input> inputs, bool nulling) {
  const auto tuning = [](const Input& input) {
    return std::tie(input.sample_rate_hz, input.lo_hz, input.signals, input.format.complex, input.inverted,
                    input.first_sample);
  };
  const std::string first_name = inputs.at(0).name;
  const Eigen::Vector3d first_antenna_m = inputs[0].antenna_body_m;
  std::vector<std::vector<Input>> groups;
  for (Input& input : inputs) {
    const auto group = std::ranges::find_if(
        groups, [&](const std::vector<Input>& other) { return tuning(other[0]) == tuning(input); });
    if (group == groups.end() && input.antenna_body_m != first_antenna_m) {
      throw InputError("{} is the first input of its band, so it must be on the antenna of {}", input.name,
                       first_name);
    }
    std::vector<Input>& members = group == groups.end() ? groups.emplace_back() : *group;
    members.push_back(std::move(input));
  }
  std::vector<Band> bands;
  bands.reserve(groups.size());
  for (std::vector<Input>& group : groups) bands.emplace_back(std::move(group), nulling);
  return bands;
}

}  // namespace navforge::receiver
