#include "navforge/engine/sim/channels/channel_gain.hpp"

#include "navforge/engine/gnss/sky/sky.hpp"
#include "navforge/engine/sim/channels/noise_band.hpp"
#include "navforge/engine/sim/world/surroundings.hpp"
#include "navforge/kernels/synthesis/plan.hpp"
#include "navforge/kernels/synthesis/thermal_noise.hpp"

namespace navforge::sim {
namespace {

constexpr double kHeadroomSigmas = 6;

// The standard deviation that the output should have.
double best_output_sigma(kernels::SampleFormat format) {
  if (!format.packed()) return 1 / kHeadroomSigmas;
  // Steps of the uniform quantiser that distorts a Gaussian least, in its sigma. One bit takes any level.
  const double step_sigmas = format.type == kernels::ValueType::kInt4 ? 0.3352 : 0.9957;
  return format.packed_step() / step_sigmas;
}

// The mixer scales the noise by a whole number. Where that is small, the gain moves down to one that it has.
double gain_for_exact_noise(double gain) {
  constexpr double kUnits = static_cast<double>(1 << kernels::kFullScaleBits) / kernels::kNoiseSigma;
  return gain * kUnits > 1 && gain * kUnits < 500 ? std::floor(gain * kUnits) / kUnits : gain;
}

// The squared amplitudes of the jammers in a channel, each at its strongest.
struct Jamming {
  double squares = 0;
  double gated_squares = 0;   // of those that come and go within a segment
  double steady_squares = 0;  // of noise that is always there, and so dithers the rounding
  double sum = 0;
  double largest = 0;
};

Jamming jamming_of(const Channel& channel, const ChannelGain& gain, const Surroundings* surroundings) {
  Jamming all;
  if (surroundings == nullptr) return all;
  for (const Jammer& jammer : surroundings->jammers) {
    const FilteredJammer filtered(jammer, channel);
    const double amplitude = gain.amplitude(jammer.jn0_dbhz) * std::sqrt(filtered.power);
    const bool steady = jammer.kind == Jammer::Kind::kNoise && jammer.direction_ecef &&
                        !channel.antenna.pattern && jammer.span.from_ns == 0 &&
                        jammer.span.to_ns == RunSpan().to_ns;
    all.squares += amplitude * amplitude;
    if (filtered.width_periods < 1) all.gated_squares += amplitude * amplitude;
    if (steady) all.steady_squares += amplitude * amplitude;
    all.sum += amplitude;
    all.largest = std::max(all.largest, amplitude);
  }
  return all;
}

double peak_gain_db(const Antenna& antenna) {
  if (!antenna.pattern) return 0;
  double peak_db = -INFINITY;
  for (const Profile& cut : antenna.pattern->cuts) peak_db = std::max(peak_db, std::ranges::max(cut.y));
  return peak_db;
}

// The most that is taken from every satellite. A deeper fade than the limit stands for silence.
double whole_sky_fade_db(const gnss::Sky& sky, const Surroundings* surroundings) {
  constexpr double kDeepestDb = 40;
  constexpr double kHighSkylineDeg = 60;
  const Surroundings open_sky;
  const Surroundings& around = surroundings != nullptr ? *surroundings : open_sky;
  double least_db = kDeepestDb;
  for (const gnss::SatelliteId satellite : sky.satellites()) {
    double fade_db = 0;
    for (const gnss::SatelliteEvent& event : sky.events()) {
      if (event.is_of(satellite))
        fade_db = std::max({fade_db, -event.power_db, -event.power_db_at(event.to)});
    }
    for (const Echo& echo : around.echoes) {
      if (echo.blocks_direct && echo.applies(satellite, echo.span.from_ns))
        fade_db = std::max(fade_db, echo.loss_db);
    }
    least_db = std::min(least_db, fade_db);
  }
  for (const SkyMask& mask : around.masks) {
    if (std::ranges::min(mask.skyline_deg.y) >= kHighSkylineDeg) least_db += mask.loss_db.value_or(0);
  }
  return std::min(least_db, kDeepestDb);
}

}  // namespace

double highest_cn0_dbhz(const Channel& channel, const gnss::Sky& sky) {
  double power_db = -HUGE_VAL;
  for (const gnss::Signal* signal : channel.signals) power_db = std::max(power_db, sky.power_db(*signal));
  return sky.highest_cn0_dbhz() + power_db;
}

ChannelGain::ChannelGain(const Channel& channel, const gnss::Sky& sky, const Surroundings* surroundings)
    : noise_sigma_(channel.noise ? 1 : 0),
      // The noise's sigma is sqrt(N0 fs / 2) for either kind of sample. An envelope of RMS A has power A^2 in
      // complex samples and A^2 / 2 in real ones.
      amplitude_at_0_dbhz_(std::sqrt((channel.format.complex ? 2 : 4) / channel.sample_rate_hz)) {
  constexpr double kPeakOverRms = 2;  // of a filtered code
  if (channel.antenna.is_base) surroundings = nullptr;
  if (channel.filters_noise)
    noise_sigma_ *= amplitude_at_0_dbhz_ * std::sqrt(NoiseBand::of(channel).equivalent_width_hz() / 2);
  const Surroundings::RayBound rays =
      surroundings != nullptr ? surroundings->ray_bound() : Surroundings::RayBound{1, 1};
  const double ripple = channel.paths.size() > 1 ? 1 + channel.paths[1].amplitude : 1;
  const double strongest = amplitude(highest_cn0_dbhz(channel, sky));
  // A satellite's echoes share its code, so they can add in phase.
  const double with_echoes = strongest * rays.amplitude * ripple;
  const Jamming jamming = jamming_of(channel, *this, surroundings);
  double in_view = 0;
  double satellite_squares = 0;
  double weakest_db = HUGE_VAL;
  double worst_sum = kHeadroomSigmas * jamming.sum * ripple;
  for (const gnss::Signal* signal : channel.signals) {
    const auto sending =
        std::ranges::count_if(sky.satellites(), [&](gnss::SatelliteId id) { return sky.sends(*signal, id); });
    // From the ground, no more of a system are in view.
    const auto count = static_cast<double>(std::min(sending, std::max<ptrdiff_t>(16, sending / 2)));
    in_view += count;
    const double own = with_echoes * amplitude(sky.highest_cn0_dbhz() + sky.power_db(*signal)) / strongest;
    satellite_squares += count * own * own;
    weakest_db = std::min(weakest_db, sky.power_db(*signal));
    for (const gnss::Component& component : signal->components)
      worst_sum += count * kPeakOverRms * own * std::sqrt(component.power_share);
  }
  const double likely_squares = satellite_squares + jamming.squares * ripple * ripple;
  const double largest = std::max(strongest * rays.strongest, jamming.largest);

  // Floats lose nothing by keeping room for noise that is off, and then noisy minus clean is the noise.
  const double sigma = channel.format.type == kernels::ValueType::kFloat32 ? 1 : noise_sigma_;
  const double likely_peak =
      std::sqrt(sigma * sigma + likely_squares / 2) / best_output_sigma(channel.format);
  const double worst_peak = kHeadroomSigmas * sigma + worst_sum;
  const double peak = channel.format.packed() ? likely_peak : std::min(likely_peak, worst_peak);
  headroom_gain_ = 1 / std::max(peak, largest / kernels::kLargestAmplitude);
  fixed_gain_ = channel.gain * headroom_gain_;
  if (sigma > 0) fixed_gain_ = gain_for_exact_noise(fixed_gain_);
  if (channel.agc) agc_sigma_ = channel.gain * best_output_sigma(channel.format);

  // With no noise, what must stay above the rounding is an ordinary sky of up to eight satellites.
  const double ordinary = amplitude(sky.reference_cn0_dbhz() + weakest_db + peak_gain_db(channel.antenna) -
                                    whole_sky_fade_db(sky, surroundings));
  const double quiet_variance = channel.noise ? 1 : std::min(in_view, 8.0) * ordinary * ordinary / 2;
  if (channel.format.packed() || quiet_variance == 0) return;
  // Floats have the steps of the mixer, which are about those of 16 bits.
  const double step =
      channel.format.type == kernels::ValueType::kInt8 ? 0x1p-7 : std::ldexp(2, -channel.converter_bits);
  // An AGC follows all but a pulse or a chirp, whose peak sets the gain for the gaps too.
  const double quiet_gain = gain((channel.noise ? 0 : 2 * quiet_variance) + jamming.gated_squares);
  step_sigmas_ = step / quiet_gain / std::sqrt(quiet_variance);
  dithered_ = step / quiet_gain < std::sqrt(jamming.steady_squares / 2);
}

double ChannelGain::rounding_loss_db() const { return 10 * std::log10(1 + step_sigmas_ * step_sigmas_ / 12); }

// At that loss a step is 3.5 sigma, and 92% of the values are zero.
bool ChannelGain::erases_signal() const { return !dithered_ && rounding_loss_db() > 3; }

double ChannelGain::gain(double squares) const {
  const double variance = noise_sigma_ * noise_sigma_ + squares / 2;
  if (variance == 0) return fixed_gain_;
  constexpr double kHighestSigma = 0.5;  // sums wrap at eight times this
  if (agc_sigma_ == 0) return std::min(fixed_gain_, kHighestSigma / std::sqrt(variance));
  const double agc_gain = agc_sigma_ / std::sqrt(variance);
  return noise_sigma_ > 0 ? gain_for_exact_noise(agc_gain) : agc_gain;
}

}  // namespace navforge::sim
