#include "navforge/engine/sim/channels/plan/waveform_bank.hpp"

#include <cmath>

namespace navforge::sim {
namespace {

kernels::ChipPulse noise_pulse() {
  constexpr std::array<float, 8> kImpulse = {0, 0, 0, 0, 1};  // a square chip's spectrum would droop
  return {0.5 / WaveformBank::kNoiseChipsPerBand, 0.5, kImpulse};
}

// A dozen periods of more samples outgrow a core's cache, and one small WindowTable is then faster.
bool takes_waveform(size_t chip_count, const kernels::ChipPulse& pulse, double samples_per_chip) {
  constexpr double kMostCachedSamples = 32'768;
  return kernels::Waveform::suits(chip_count, pulse, samples_per_chip) &&
         (static_cast<double>(chip_count) * samples_per_chip <= kMostCachedSamples ||
          !kernels::WindowTable::suits(kernels::ChipAlphabet(pulse), samples_per_chip));
}

// Makes `code` that of both components, unless they have silent chips.
void join_components(const gnss::Bits& second, FilteredCode& code) {
  if (std::ranges::count(code.chips, gnss::kSilentChip) + std::ranges::count(second, gnss::kSilentChip) != 0)
    return;
  std::ranges::transform(code.chips, second, code.chips.begin(),
                         [](uint8_t a, uint8_t b) { return a + 2 * b; });
  code.is_joint = true;
}

}  // namespace

WaveformBank::Band& WaveformBank::band_of(const Channel& channel, const gnss::Signal& signal,
                                          const gnss::Component& component) {
  const double samples_per_chip = channel.sample_rate_hz / component.chip_rate_hz();
  const double cutoff = channel.band_hz(signal) / 2 / component.chip_rate_hz();
  // Room beyond the widest transition does not change the filter.
  const double nyquist = std::min(channel.room_hz(signal) / 2 / component.chip_rate_hz(), 2 * cutoff);
  const std::scoped_lock lock(mutex_);
  return bands_
      .try_emplace({&component, samples_per_chip, cutoff, nyquist}, cutoff, nyquist, component.chip_shape)
      .first->second;
}

// As E1's data and pilot can. That halves the work of rendering and mixing them.
bool WaveformBank::should_join(const Channel& channel, const gnss::Signal& signal) {
  if (signal.components.size() != 2) return false;
  const gnss::Component& first = signal.components[0];
  const gnss::Component& second = signal.components[1];
  if (first.code_length_chips != second.code_length_chips || first.code_period_ns != second.code_period_ns ||
      first.chip_shape.size() != second.chip_shape.size() ||
      std::fmod(second.phase_deg - first.phase_deg, 180) != 0)
    return false;
  return !std::ranges::all_of(signal.components, [&](const gnss::Component& component) {
    return takes_waveform(component.code_length_chips, band_of(channel, signal, component).pulse,
                          channel.sample_rate_hz / component.chip_rate_hz());
  });
}

kernels::ChipAlphabet WaveformBank::joint_alphabet(const Channel& channel, const gnss::Signal& signal) {
  const gnss::Component& first = signal.components[0];
  const gnss::Component& second = signal.components[1];
  const double sign = std::fmod(second.phase_deg - first.phase_deg, 360) == 0 ? 1 : -1;
  return {{&band_of(channel, signal, first).pulse, std::sqrt(first.power_share)},
          {&band_of(channel, signal, second).pulse, sign * std::sqrt(second.power_share)}};
}

std::shared_ptr<const FilteredCode> WaveformBank::code(const Channel& channel, const gnss::Signal& signal,
                                                       const gnss::Component& component, int prn) {
  const double samples_per_chip = channel.sample_rate_hz / component.chip_rate_hz();
  if (signal.channel_step_hz != 0) prn = 1;  // FDMA: all satellites send one code

  Band& band = band_of(channel, signal, component);
  std::unique_lock lock(mutex_);
  std::shared_ptr<Entry> entry = band.by_prn[prn].lock();
  if (!entry) band.by_prn[prn] = entry = std::make_shared<Entry>();
  lock.unlock();

  FilteredCode& code = entry->code;
  std::call_once(entry->built, [&] {
    code.chips = component.code(prn);
    if (&component == signal.components.data() && should_join(channel, signal))
      join_components(signal.components[1].code(prn), code);
    if (!code.is_joint && takes_waveform(code.chips.size(), band.pulse, samples_per_chip)) {
      code.waveform.emplace(code.chips, band.pulse, samples_per_chip);
      return;
    }
    std::call_once(band.shared_built, [&] {
      const auto silent = static_cast<double>(std::ranges::count(code.chips, gnss::kSilentChip));
      const kernels::ChipAlphabet alphabet =
          code.is_joint ? joint_alphabet(channel, signal)
                        : kernels::ChipAlphabet(band.pulse, 1 - silent / component.code_length_chips);
      if (kernels::WindowTable::suits(alphabet, samples_per_chip)) {
        band.windows.emplace(alphabet, samples_per_chip);
      } else {
        band.groups.emplace(alphabet, samples_per_chip);
      }
    });
    code.windows = band.windows ? &*band.windows : nullptr;
    code.groups = band.groups ? &*band.groups : nullptr;
  });
  return {std::move(entry), &code};
}

const kernels::GroupTable& WaveformBank::noise(double samples_per_chip) {
  const kernels::ChipPulse pulse = noise_pulse();
  const std::scoped_lock lock(mutex_);
  return noises_.try_emplace(samples_per_chip, kernels::ChipAlphabet(pulse, 1.0 / 3), samples_per_chip)
      .first->second;
}

size_t WaveformBank::Tally::signal_bytes(const Channel& channel, const gnss::Signal& signal,
                                         size_t satellites) {
  if (satellites == 0) return 0;
  const size_t codes = signal.channel_step_hz != 0 ? 1 : satellites;
  const bool joint = bank_.should_join(channel, signal);
  size_t bytes = 0;
  for (const gnss::Component& component : signal.components.first(joint ? 1 : signal.components.size())) {
    const Band& band = bank_.band_of(channel, signal, component);
    if (!bands_.insert(&band).second) continue;
    const size_t chips = component.code_length_chips;
    const double samples_per_chip = channel.sample_rate_hz / component.chip_rate_hz();
    const kernels::ChipAlphabet alphabet =
        joint ? bank_.joint_alphabet(channel, signal) : kernels::ChipAlphabet(band.pulse);
    bytes += codes * chips;
    if (!joint && takes_waveform(chips, band.pulse, samples_per_chip)) {
      bytes += codes * kernels::Waveform::bytes(chips, band.pulse, samples_per_chip);
    } else if (kernels::WindowTable::suits(alphabet, samples_per_chip)) {
      bytes += kernels::WindowTable::bytes(alphabet, samples_per_chip);
    } else {
      bytes += kernels::GroupTable::bytes(alphabet, samples_per_chip);
    }
  }
  return bytes;
}

size_t WaveformBank::Tally::noise_bytes(double samples_per_chip) {
  return noises_.insert(samples_per_chip).second
             ? kernels::GroupTable::bytes(kernels::ChipAlphabet(noise_pulse()), samples_per_chip)
             : 0;
}

}  // namespace navforge::sim
