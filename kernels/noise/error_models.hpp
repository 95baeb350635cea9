#pragma once

#include <cmath>
#include <cstdint>
#include <span>

#include "navforge/kernels/core/host_device.hpp"

// How noise becomes a sensor's errors, for many seeds at once. Each model repeats its sensor's arithmetic in
// the same order, so that it gives the values of each seed's own run. `column` makes one column of one seed,
// for the piece's samples from `from` up to `to`. A model that `carries` must start at the piece's first.
namespace navforge::kernels {

/// No piece crosses a multiple of this many samples.
inline constexpr int64_t kPieceSamples = 4096;

/// One seed's part of a piece of the slice.
struct NoisePiece {
  int64_t seed;   // counted from the slice's first
  int64_t first;  // sample, counted from the first that the model has
  int64_t samples;
  int64_t skipped;      // samples at the start, which are made only for what they carry over
  const double* noise;  // [process][sample]
  double* out;          // [sample - skipped][column]

  NAVFORGE_HD double at(int process, int64_t sample) const {
    return process < 0 ? 0 : noise[process * samples + sample];
  }
};

/// The one process, as it is.
struct PlainNoise {
  static constexpr int kColumns = 1;
  static constexpr bool carries = false;

  template <class Visit>
  void for_each_table(const Visit& /*visit*/) {}

  NAVFORGE_HD void column(const NoisePiece& piece, int /*column*/, int64_t from, int64_t to) const {
    for (int64_t i = from; i < to; ++i) piece.out[i] = piece.noise[i];
  }
};

/// An IMU's readings less the true motion: three accelerometers, then three gyros. It follows sim::ImuErrors.
struct InertialErrors {
  static constexpr int kColumns = 6;

  /// What a seed fixes for one axis.
  struct Axis {
    double response[3];       // to its triad's inputs
    double g_sensitivity[3];  // zero for an accelerometer
    double bias, bias_per_c, scale_per_c;
    double tone_sine, tone_cosine;  // the weights of the sample's own
    double resolution, range;
  };
  /// What is the same for every seed.
  struct Sample {
    double motion[kColumns];
    double warmer_c;
    double shake_gain;
    double tone_sine, tone_cosine;
  };
  /// The numbers of an axis's processes; -1 for one that is zero.
  struct Processes {
    int white, markov_bias, bias_walk, scale_drift, vibration;
  };

  std::span<const Axis> axes;  // [seed][column]
  std::span<const Sample> samples;
  Processes processes[kColumns];
  double interval_s;  // for increments; 1 for rates
  bool carries;       // whether rounding's remainder goes into the next sample of the piece

  template <class Visit>
  void for_each_table(const Visit& visit) {
    visit(axes);
    visit(samples);
  }

  NAVFORGE_HD void column(const NoisePiece& piece, int column, int64_t from, int64_t to) const {
    const Axis* const all = axes.data() + piece.seed * kColumns;
    const Axis& own = all[column];
    const Processes& terms = processes[column];
    const int triad = column / 3 * 3;
    double remainder = 0;
    for (int64_t i = from; i < to; ++i) {
      const Sample& sample = samples.data()[piece.first + i];
      const auto input = [&](int axis) {
        const double tone =
            all[axis].tone_sine * sample.tone_sine + all[axis].tone_cosine * sample.tone_cosine;
        return sample.motion[axis] + tone + sample.shake_gain * piece.at(processes[axis].vibration, i);
      };
      const auto dot = [&](const double(&weights)[3], int first) {
        return weights[0] * input(first) + weights[1] * input(first + 1) + weights[2] * input(first + 2);
      };
      double sensed = dot(own.response, triad);
      sensed += (piece.at(terms.scale_drift, i) + own.scale_per_c * sample.warmer_c) * input(column);
      if (triad != 0) sensed += dot(own.g_sensitivity, 0);
      double bias = own.bias + piece.at(terms.markov_bias, i);
      bias += piece.at(terms.bias_walk, i) + own.bias_per_c * sample.warmer_c;
      double reading = sensed + (bias + piece.at(terms.white, i));
      if (own.resolution > 0) {
        const double exact = reading + remainder;
        reading = rint(exact / own.resolution) * own.resolution;
        if (carries) remainder = exact - reading;
      }
      reading = reading > own.range ? own.range : reading < -own.range ? -own.range : reading;
      if (i >= piece.skipped)
        piece.out[(i - piece.skipped) * kColumns + column] =
            reading * interval_s - sample.motion[column] * interval_s;
    }
  }
};

/// A fix less the truth: position, then velocity, each east, north and up. It follows sim's GpsFixSource.
struct FixErrors {
  static constexpr int kColumns = 6;
  static constexpr bool carries = false;

  /// One satellite in one fix.
  struct Range {
    double gains[kColumns];
    double noise_m, bias_m, error_m;
    double noise_mps, error_mps;
    int64_t first_process;  // of three with unit variance: range noise, range bias and rate noise
  };

  std::span<const Range> ranges;
  std::span<const int64_t> bounds;  // fix i has the ranges from bounds[i] up to bounds[i + 1]

  template <class Visit>
  void for_each_table(const Visit& visit) {
    visit(ranges);
    visit(bounds);
  }

  NAVFORGE_HD void column(const NoisePiece& piece, int column, int64_t from, int64_t to) const {
    for (int64_t i = from; i < to; ++i) {
      const int64_t first = bounds.data()[piece.first + i];
      const int64_t end = bounds.data()[piece.first + i + 1];
      double error = first < end ? 0 : NAN;
      for (int64_t r = first; r < end; ++r) {
        const Range& range = ranges.data()[r];
        const auto process = static_cast<int>(range.first_process);
        error +=
            range.gains[column] * (column < 3 ? range.noise_m * piece.at(process, i) +
                                                    range.bias_m * piece.at(process + 1, i) + range.error_m
                                              : range.noise_mps * piece.at(process + 2, i) + range.error_mps);
      }
      piece.out[i * kColumns + column] = error;
    }
  }
};

}  // namespace navforge::kernels
