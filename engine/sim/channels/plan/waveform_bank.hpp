#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <tuple>

#include "navforge/engine/sim/channels/noise_band.hpp"
#include "navforge/kernels/synthesis/group_table.hpp"
#include "navforge/kernels/synthesis/waveform.hpp"
#include "navforge/kernels/synthesis/window_table.hpp"

namespace navforge::sim {

/// One satellite's code for one component, and the table that filters it.
struct FilteredCode {
  const gnss::Component* component = nullptr;
  double amplitude_share = 1;  // of the filtered signal's
  gnss::Bits chips;            // or states, if it is joint
  /// Whether it holds the signal's second component too.
  bool is_joint = false;
  // It has one of these.
  std::optional<kernels::Waveform> waveform;
  const kernels::WindowTable* windows = nullptr;
  const kernels::GroupTable* groups = nullptr;
};

/// The tables of a run, shared by all threads and by channels with the same rate and filter. A code's is
/// built when its satellite rises, and freed when the last planner lets go of it.
class WaveformBank {
  using NoiseKey = std::array<double, 3>;  // the band, its skirt and the sample rate

 public:
  /// For each emitter of the signal. A component of which the filter passes next to nothing has none.
  std::vector<std::shared_ptr<const FilteredCode>> codes(const Channel& channel, const gnss::Signal& signal,
                                                         int prn);

  /// Adds up the memory of tables without building them. Each is counted once, as the bank shares it.
  class Tally {
   public:
    explicit Tally(WaveformBank& bank) : bank_(bank) {}
    /// What `satellites` of the signal add to the tables so far.
    size_t signal_bytes(const Channel& channel, const gnss::Signal& signal, size_t satellites);
    size_t noise_bytes(const NoiseBand& band, double sample_rate_hz);

   private:
    WaveformBank& bank_;
    std::set<const void*> bands_;
    std::set<NoiseKey> noises_;
  };

  const kernels::GroupTable& noise(const NoiseBand& band, double sample_rate_hz);

 private:
  struct Entry {
    std::once_flag built;
    FilteredCode code;
  };
  struct Band {
    Band(double cutoff, double nyquist, std::span<const float> shape) : pulse(cutoff, nyquist, shape) {}
    kernels::ChipPulse pulse;
    std::map<int, std::weak_ptr<Entry>> by_prn;
    // One of these serves the codes that are too long for a Waveform.
    std::once_flag shared_built;
    std::optional<kernels::WindowTable> windows;
    std::optional<kernels::GroupTable> groups;
  };

  /// What becomes one emitter: a component, or two that share a table.
  struct Part {
    const gnss::Component* component;
    Band* band;
    double samples_per_chip;
    double power_share;  // of the filtered signal's
    std::optional<kernels::ChipAlphabet> joint_alphabet;

    bool takes_waveform() const;
  };

  std::vector<Part> parts_of(const Channel& channel, const gnss::Signal& signal);
  static void build(const Part& part, const gnss::Signal& signal, int prn, FilteredCode& code);

  std::mutex mutex_;
  // By component, samples in a chip, cutoff and room.
  std::map<std::tuple<const gnss::Component*, double, double, double>, Band> bands_;
  std::map<NoiseKey, kernels::GroupTable> noises_;
};

}  // namespace navforge::sim
