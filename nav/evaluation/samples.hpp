#pragma once

#include <Eigen/Core>
#include <vector>

#include "navforge/kernels/synthesis/sample_format.hpp"

namespace navforge::evaluation {

/// What a fixed number of blocks, spread evenly over a file of samples, show.
struct SampleSurvey {
  static constexpr size_t kFftSize = 1024;
  static constexpr size_t kBlockSamples = 8 * kFftSize;
  static constexpr size_t kMostBlocks = 128;
  static constexpr size_t kBinsInBand = 8;

  /// I, or Q, in the samples' own units.
  struct Component {
    double mean = 0;
    double sigma = 0;
    std::vector<double> shares;  // of the values, in each bin
  };

  size_t samples = 0;  // that were read; with none, the rest is empty
  std::vector<Component> components;
  double first_edge = 0;  // of the histogram's bins
  double bin_width = 0;
  double extreme_share = 0;  // of the values that are at the format's outermost levels, or beyond 1.0

  /// From minus half the sample rate if complex, else from 0 and one-sided. In squared units for each hertz.
  std::vector<double> frequencies_hz;
  std::vector<double> density;
  std::vector<double> highest_density;  // of any one block
  /// Each block's density, in bands of `kBinsInBand` of those frequencies.
  std::vector<std::vector<double>> spectrogram;
};

/// `planes` holds the blocks one after another, with a column for I and one for Q.
SampleSurvey survey_samples(const Eigen::ArrayX2f& planes, kernels::SampleFormat format, double rate_hz);

}  // namespace navforge::evaluation
