#include "navforge/kernels/search/fft.hpp"

#include "navforge/kernels/core/memory.hpp"

#ifdef NAVFORGE_HAS_FFTW
#include <fftw3.h>

#include <mutex>
#else
#include <unsupported/Eigen/FFT>
#endif

namespace navforge::kernels {

struct Fft::State {
  State(size_t count, Direction way)
      : size(count), direction(way), memory(allocate(2 * count * sizeof(std::complex<float>))) {}

  std::complex<float>* in() const { return reinterpret_cast<std::complex<float>*>(memory.bytes.get()); }
  std::complex<float>* out() const { return in() + size; }

  size_t size;
  Direction direction;
  Memory memory;
#ifdef NAVFORGE_HAS_FFTW
  fftwf_plan plan = nullptr;
  static inline std::mutex planner_mutex;
#else
  Eigen::FFT<float> eigen{{}, Eigen::FFT<float>::Unscaled};
#endif
};

std::span<std::complex<float>> Fft::in() { return {state_->in(), state_->size}; }

#ifdef NAVFORGE_HAS_FFTW

// An estimated plan is the same on every run, and so are its roundings.
Fft::Fft(size_t size, Direction direction) : state_(std::make_unique<State>(size, direction)) {
  const std::scoped_lock lock(State::planner_mutex);
  state_->plan = fftwf_plan_dft_1d(static_cast<int>(size), reinterpret_cast<fftwf_complex*>(state_->in()),
                                   reinterpret_cast<fftwf_complex*>(state_->out()),
                                   direction == kForward ? FFTW_FORWARD : FFTW_BACKWARD, FFTW_ESTIMATE);
}

Fft::~Fft() {
  const std::scoped_lock lock(State::planner_mutex);
  fftwf_destroy_plan(state_->plan);
}

std::span<const std::complex<float>> Fft::transform() {
  fftwf_execute(state_->plan);
  return {state_->out(), state_->size};
}

#else

Fft::Fft(size_t size, Direction direction) : state_(std::make_unique<State>(size, direction)) {}

Fft::~Fft() = default;

std::span<const std::complex<float>> Fft::transform() {
  const auto size = static_cast<Eigen::Index>(state_->size);
  if (state_->direction == kForward) {
    state_->eigen.fwd(state_->out(), state_->in(), size);
  } else {
    state_->eigen.inv(state_->out(), state_->in(), size);
  }
  return {state_->out(), state_->size};
}

#endif

}  // namespace navforge::kernels
