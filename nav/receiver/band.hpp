#pragma once

#include <vector>

#include "navforge/engine/core/time/sample_clock.hpp"
#include "navforge/kernels/correlation/correlator.hpp"
#include "navforge/nav/receiver/input.hpp"
#include "navforge/nav/receiver/monitors/jamming.hpp"

namespace navforge::receiver {

/// A sliding window on the inputs that share a tuning, one for each antenna, at a steady level.
class Band {
 public:
  Band(std::vector<Input> inputs, bool nulling);

  const std::vector<Input>& inputs() const { return inputs_; }
  const SampleClock& clock() const { return clock_; }

  /// Reads a few milliseconds more from each input.
  void read_more();
  /// Until a read passes `sample`, the planes do not move and `nulled_since` does not change. Other threads
  /// may then use them while this one reads.
  void hold_until(int64_t sample);
  /// Samples before this will not be asked for again.
  void release_before(int64_t sample) { needed_ = sample; }
  bool ended() const { return ended_; }
  int64_t end() const { return end_; }

  /// For each antenna. They start at origin(), and move at the next read.
  std::span<const kernels::SamplePlanes> planes() const { return planes_; }
  int64_t origin() const { return origin_; }

  /// Whether a jammer was nulled at any time from `sample` on, in what was read before the last hold.
  bool nulled_since(int64_t sample) const { return held_nulled_end_ > sample; }
  int64_t nulled_samples() const { return nulled_samples_; }
  JammingMonitor& monitor() { return monitor_; }

 private:
  struct Antenna {
    std::vector<int16_t> i;
    std::vector<int16_t> q;
    float gain = 0;
  };

  size_t read_input(size_t index);
  void make_room(int64_t from, bool may_tidy);
  void store(size_t index, size_t count);

  std::vector<Input> inputs_;
  SampleClock clock_;
  bool nulling_;
  JammingMonitor monitor_;
  std::vector<std::byte> bytes_;
  Eigen::MatrixXf unpacked_;  // a column for the I and the Q of each antenna
  std::vector<Antenna> antennas_;
  std::vector<kernels::SamplePlanes> planes_;
  int64_t origin_;
  int64_t needed_;
  int64_t end_;
  bool ended_ = false;
  int64_t nulled_end_ = INT64_MIN;
  int64_t held_nulled_end_ = INT64_MIN;
  int64_t nulled_samples_ = 0;
};

/// Groups inputs into bands. Throws InputError unless each band starts with the first input's antenna.
std::vector<Band> bands_of(std::vector<Input> inputs, bool nulling);

}  // namespace navforge::receiver
