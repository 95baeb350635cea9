#include "navforge/kernels/search/fft.hpp"

#include <unsupported/Eigen/FFT>

namespace navforge::kernels {

struct Fft::State {
  State(size_t size, Direction way) : direction(way), in(size), out(size) {}

  Direction direction;
  std::vector<std::complex<float>> in;
  std::vector<std::complex<float>> out;
  Eigen::FFT<float> eigen{{}, Eigen::FFT<float>::Unscaled};
};

Fft::Fft(size_t size, Direction direction) : state_(std::make_unique<State>(size, direction)) {}

Fft::~Fft() = default;

std::span<std::complex<float>> Fft::in() { return state_->in; }

std::span<const std::complex<float>> Fft::transform() {
  if (state_->direction == kForward) {
    state_->eigen.fwd(state_->out, state_->in);
  } else {
    state_->eigen.inv(state_->out, state_->in);
  }
  return state_->out;
}

}  // namespace navforge::kernels
