#include "navforge/kernels/correlation/correlator.hpp"

#include <algorithm>
#include <random>

#include "navforge/kernels/correlation/wipe_off.hpp"

namespace navforge::kernels {
namespace {

class ReferenceCorrelator final : public Correlator {
 public:
  void correlate(std::span<const SamplePlanes> inputs, std::span<const Correlation> jobs,
                 std::span<TapSums> sums) override {
    std::ranges::fill(sums, TapSums{});
    for (size_t j = 0; j < jobs.size(); ++j) add_samples(bind(jobs[j], inputs), sums[j]);
  }
};

}  // namespace

std::unique_ptr<Correlator> make_correlator(Backend backend) {
  if (backend.kind == BackendKind::kReference) return std::make_unique<ReferenceCorrelator>();
  return make_simd_correlator(backend.on_host().simd_target);
}

bool correlator_matches_reference(Backend backend, uint64_t seed) {
  constexpr int kSamples = 20'000;
  std::mt19937_64 random(seed);
  std::vector<float> chips(1023);
  std::ranges::generate(chips, [&] { return random() % 2 == 0 ? 1.0F : -1.0F; });
  const std::vector<float> shape = {1};
  const Replica code(chips, shape, 16.3, 0.4, 3);
  // One chip in sixteen is so high that it clips, and with a still carrier its sums grow fastest.
  std::ranges::generate(chips, [n = 0]() mutable { return n++ < 64 ? 1.0F : 0.0F; });
  const Replica loud(chips, shape, 16.3, 0.4, 1);

  std::vector<int16_t> noise(2 * kSamples);
  std::ranges::generate(noise, [&] { return static_cast<int16_t>(random()); });
  const std::vector<int16_t> rail(kSamples, INT16_MIN);
  const std::vector<SamplePlanes> inputs = {{noise.data(), noise.data() + kSamples},
                                            {rail.data(), rail.data()}};
  std::vector<Correlation> jobs = {{1, 0, 16'000, 1U << 29, 0, 1, {{&loud, loud.offset(0)}}}};
  for (int j = 0; j < 4 * kMostTaps; ++j) {
    Correlation job = {j % 2,
                       static_cast<int>(random() % 3000),
                       static_cast<int>(random() % (j < kMostTaps ? 40 : 16'000)),
                       static_cast<uint32_t>(random()),
                       static_cast<uint32_t>(random()),
                       1 + j % kMostTaps};
    for (Tap& tap : job.taps) tap = {&code, code.offset(static_cast<int64_t>(random() % 2000) - 1000)};
    jobs.push_back(job);
  }
  std::vector<TapSums> expected(jobs.size());
  std::vector<TapSums> found(jobs.size(), {{1}, {1}});
  ReferenceCorrelator().correlate(inputs, jobs, expected);
  make_correlator(backend)->correlate(inputs, jobs, found);
  return found == expected;
}

}  // namespace navforge::kernels
