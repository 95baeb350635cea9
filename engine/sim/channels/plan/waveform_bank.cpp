#include "navforge/engine/sim/channels/plan/waveform_bank.hpp"

#include <cmath>
#include <numeric>

namespace navforge::sim {
namespace {

// As E1's data and pilot do. One emitter for both halves the work of rendering and mixing them.
bool keep_step_and_phase(const gnss::Component& first, const gnss::Component& second) {
  return first.code_length_chips == second.code_length_chips &&
         first.code_period_ns == second.code_period_ns &&
         first.chip_shape.size() == second.chip_shape.size() &&
         std::fmod(second.phase_deg - first.phase_deg, 180) == 0 && first.lag_s == second.lag_s;
}

}  // namespace

// A dozen periods of many samples outgrow a core's cache, and one small WindowTable is then faster.
bool WaveformBank::Part::takes_waveform() const {
  constexpr double kMostCachedSamples = 32'768;
  return !joint_alphabet &&
         kernels::Waveform::suits(component->code_length_chips, band->pulse, samples_per_chip) &&
         (component->code_length_chips * samples_per_chip <= kMostCachedSamples ||
          !kernels::WindowTable::suits(kernels::ChipAlphabet(band->pulse), samples_per_chip));
}

std::vector<WaveformBank::Part> WaveformBank::parts_of(const Channel& channel, const gnss::Signal& signal) {
  std::vector<Part> parts;
  double total = 0;
  for (const gnss::Component& component : signal.components) {
    // A subcarrier's filter reaches as far as the nearer edge of the signal's band.
    const double beyond_hz = std::abs(component.offset_hz) - signal.sideband_hz;
    const double cutoff_hz = channel.band_hz(signal) / 2 - beyond_hz;
    if (beyond_hz > 0 && cutoff_hz < Channel::narrowest_band_hz(signal) / 2) continue;
    const double samples_per_chip = channel.sample_rate_hz / component.chip_rate_hz();
    const double cutoff = cutoff_hz / component.chip_rate_hz();
    // Room beyond the widest transition does not change the filter.
    const double nyquist =
        std::min((channel.room_hz(signal) / 2 - beyond_hz) / component.chip_rate_hz(), 2 * cutoff);
    const std::span<const float> shape = component.chip_shape;
    const std::scoped_lock lock(mutex_);
    Band& band = bands_.try_emplace({&component, samples_per_chip, cutoff, nyquist}, cutoff, nyquist, shape)
                     .first->second;
    const double passed = band.pulse.energy() * static_cast<double>(shape.size()) /
                          std::inner_product(shape.begin(), shape.end(), shape.begin(), 0.0);
    total += parts.emplace_back(Part{&component, &band, samples_per_chip, passed * component.power_share})
                 .power_share;
  }
  for (Part& part : parts) part.power_share /= total;
  std::erase_if(parts, [](const Part& part) { return part.power_share < 3e-4; });  // -35 dB

  if (signal.components.size() != 2 || parts.size() != 2 ||
      !keep_step_and_phase(*parts[0].component, *parts[1].component) ||
      std::ranges::all_of(parts, &Part::takes_waveform))
    return parts;
  const double sign =
      std::fmod(parts[1].component->phase_deg - parts[0].component->phase_deg, 360) == 0 ? 1 : -1;
  parts[0].joint_alphabet = {{&parts[0].band->pulse, std::sqrt(parts[0].power_share)},
                             {&parts[1].band->pulse, sign * std::sqrt(parts[1].power_share)}};
  parts[0].power_share = 1;
  parts.pop_back();
  return parts;
}

void WaveformBank::build(const Part& part, const gnss::Signal& signal, int prn, FilteredCode& code) {
  Band& band = *part.band;
  code.component = part.component;
  code.amplitude_share = std::sqrt(part.power_share);
  code.chips = part.component->code(prn);
  code.is_joint = part.joint_alphabet.has_value();
  if (code.is_joint)
    std::ranges::transform(code.chips, signal.components[1].code(prn), code.chips.begin(),
                           [](uint8_t a, uint8_t b) { return a + 2 * b; });
  if (part.takes_waveform()) {
    code.waveform.emplace(code.chips, band.pulse, part.samples_per_chip);
    return;
  }
  std::call_once(band.shared_built, [&] {
    const auto silent = static_cast<double>(std::ranges::count(code.chips, gnss::kSilentChip));
    const kernels::ChipAlphabet alphabet = part.joint_alphabet.value_or(
        kernels::ChipAlphabet(band.pulse, 1 - silent / part.component->code_length_chips));
    if (kernels::WindowTable::suits(alphabet, part.samples_per_chip)) {
      band.windows.emplace(alphabet, part.samples_per_chip);
    } else {
      band.groups.emplace(alphabet, part.samples_per_chip);
    }
  });
  code.windows = band.windows ? &*band.windows : nullptr;
  code.groups = band.groups ? &*band.groups : nullptr;
}

std::vector<std::shared_ptr<const FilteredCode>> WaveformBank::codes(const Channel& channel,
                                                                     const gnss::Signal& signal, int prn) {
  if (signal.channel_step_hz != 0) prn = 1;  // FDMA: all satellites send one code
  std::vector<std::shared_ptr<const FilteredCode>> all;
  for (const Part& part : parts_of(channel, signal)) {
    std::unique_lock lock(mutex_);
    std::shared_ptr<Entry> entry = part.band->by_prn[prn].lock();
    if (!entry) part.band->by_prn[prn] = entry = std::make_shared<Entry>();
    lock.unlock();
    std::call_once(entry->built, [&] { build(part, signal, prn, entry->code); });
    all.emplace_back(entry, &entry->code);
  }
  return all;
}

const kernels::GroupTable& WaveformBank::noise(const NoiseBand& band, double sample_rate_hz) {
  const kernels::ChipPulse pulse = band.pulse();
  const std::scoped_lock lock(mutex_);
  return noises_
      .try_emplace({band.width_hz, band.skirt_hz, sample_rate_hz}, kernels::ChipAlphabet(pulse, 1.0 / 3),
                   sample_rate_hz / static_cast<double>(band.chip_rate_hz()))
      .first->second;
}

size_t WaveformBank::Tally::signal_bytes(const Channel& channel, const gnss::Signal& signal,
                                         size_t satellites) {
  if (satellites == 0) return 0;
  const size_t codes = signal.channel_step_hz != 0 ? 1 : satellites;
  size_t bytes = 0;
  for (const Part& part : bank_.parts_of(channel, signal)) {
    if (!bands_.insert(part.band).second) continue;
    const size_t chips = part.component->code_length_chips;
    const double samples_per_chip = part.samples_per_chip;
    const kernels::ChipAlphabet alphabet =
        part.joint_alphabet.value_or(kernels::ChipAlphabet(part.band->pulse));
    bytes += codes * chips;
    if (part.takes_waveform()) {
      bytes += codes * kernels::Waveform::bytes(chips, part.band->pulse, samples_per_chip);
    } else if (kernels::WindowTable::suits(alphabet, samples_per_chip)) {
      bytes += kernels::WindowTable::bytes(alphabet, samples_per_chip);
    } else {
      bytes += kernels::GroupTable::bytes(alphabet, samples_per_chip);
    }
  }
  return bytes;
}

size_t WaveformBank::Tally::noise_bytes(const NoiseBand& band, double sample_rate_hz) {
  if (!noises_.insert({band.width_hz, band.skirt_hz, sample_rate_hz}).second) return 0;
  return kernels::GroupTable::bytes(kernels::ChipAlphabet(band.pulse()),
                                    sample_rate_hz / static_cast<double>(band.chip_rate_hz()));
}

}  // namespace navforge::sim
