#include "navforge/nav/evaluation/samples.hpp"

#include <numbers>

#include "navforge/kernels/search/fft.hpp"

namespace navforge::evaluation {
namespace {

// Bins hold equally many of the format's levels, so that the histogram has no comb.
void add_histogram(const Eigen::ArrayX2f& planes, kernels::SampleFormat format, SampleSurvey& survey) {
  constexpr double kMostBinsEachSide = 48;
  const auto values = planes.leftCols(format.components());
  const bool floating = format.type == kernels::ValueType::kFloat32;
  const double top =
      format.packed() ? (1 << format.value_bits()) - 1 : format.full_scale() - (floating ? 0 : 1);
  const double reach = format.packed() ? top : std::max<double>(values.abs().maxCoeff(), 1e-6);
  const double width = format.packed() ? 2
                       : floating      ? reach / kMostBinsEachSide
                                       : std::ceil(reach / kMostBinsEachSide);
  const auto each_side = static_cast<size_t>(reach / width) + 1;
  survey.bin_width = width;
  survey.first_edge = -width * static_cast<double>(each_side) - (format.packed() || floating ? 0 : 0.5);
  const double bottom = format.packed() ? -top : -format.full_scale();
  survey.extreme_share = static_cast<double>((values >= top || values <= bottom).count()) / values.size();
  for (const auto column : values.colwise()) {
    SampleSurvey::Component component = {.mean = column.cast<double>().mean()};
    component.sigma = std::sqrt((column.cast<double>() - component.mean).square().mean());
    component.shares.resize(2 * each_side);
    for (const float value : column) {
      const auto bin = static_cast<size_t>((value - survey.first_edge) / width);
      component.shares[std::min(bin, 2 * each_side - 1)] += 1.0 / static_cast<double>(column.size());
    }
    survey.components.push_back(std::move(component));
  }
}

// Welch's method, with a Hann window and half overlap within each block.
void add_spectrum(const Eigen::ArrayX2f& planes, bool complex, double rate_hz, SampleSurvey& survey) {
  constexpr int kSize = SampleSurvey::kFftSize;
  const auto length = static_cast<int>(std::min(survey.samples, SampleSurvey::kBlockSamples));
  const Eigen::ArrayXf window =
      (Eigen::ArrayXf::LinSpaced(kSize, 0, kSize - 1) * (std::numbers::pi_v<float> / kSize)).sin().square();
  const double per_hz = (complex ? 1 : 2) / (rate_hz * window.square().sum() * (2.0 * length / kSize - 1));
  kernels::Fft fft(kSize, kernels::Fft::kForward);
  Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(kSize);
  Eigen::ArrayXd highest = sum;
  for (int block = 0; block < planes.rows(); block += length) {
    Eigen::ArrayXd density = Eigen::ArrayXd::Zero(kSize);
    for (int first = block; first + kSize <= block + length; first += kSize / 2) {
      const auto in = fft.in();
      for (int n = 0; n < kSize; ++n)
        in[n] = {window[n] * planes(first + n, 0), window[n] * planes(first + n, 1)};
      const auto out = fft.transform();
      for (int k = 0; k < kSize; ++k) density[k] += per_hz * std::norm(std::complex<double>(out[k]));
    }
    sum += density;
    highest = highest.max(density);
    constexpr int kBand = SampleSurvey::kBinsInBand;
    std::vector<double>& bands = survey.spectrogram.emplace_back();
    for (int k = complex ? -kSize / 2 : 0; k < kSize / 2; k += kBand)
      bands.push_back(density.segment((k + kSize) % kSize, kBand).mean());
  }
  for (int k = complex ? -kSize / 2 : 0; k < kSize / 2; ++k) {
    survey.frequencies_hz.push_back(k * rate_hz / kSize);
    survey.density.push_back(sum[(k + kSize) % kSize] * length / static_cast<double>(planes.rows()));
    survey.highest_density.push_back(highest[(k + kSize) % kSize]);
  }
}

}  // namespace

SampleSurvey survey_samples(const Eigen::ArrayX2f& planes, kernels::SampleFormat format, double rate_hz) {
  SampleSurvey survey = {.samples = static_cast<size_t>(planes.rows())};
  if (survey.samples == 0) return survey;
  add_histogram(planes, format, survey);
  add_spectrum(planes, format.complex, rate_hz, survey);
  return survey;
}

}  // namespace navforge::evaluation
