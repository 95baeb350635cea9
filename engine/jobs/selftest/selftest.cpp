#include "navforge/engine/jobs/selftest/selftest.hpp"

#include <fmt/core.h>

#include "navforge/engine/runtime/collect.hpp"
#include "navforge/kernels/core/first_difference.hpp"
#include "navforge/kernels/correlation/correlator.hpp"
#include "navforge/kernels/noise/noise.hpp"
#include "navforge/kernels/search/searcher.hpp"
#include "navforge/kernels/synthesis/self_check.hpp"

namespace navforge::selftest {
namespace {

constexpr const char* kScenario = R"({
  "version": 1, "seed": 3, "duration_s": 0.07,
  "trajectory": {"speed_mps": 15, "segments": [{"duration_s": 8, "turn_deg": 90}]},
  "antennas": [{"position_m": [1.5, 0.5, 1.2]}],
  "channels": [{"sample_rate_hz": 2600000}, {"sample_rate_hz": 5714285.7, "format": "ri16"}]})";

using Streams = std::vector<std::vector<std::byte>>;

// `difference` gives the index of the first `item` that is wrong.
void check(Result& result, std::string_view name, std::string_view item,
           const std::function<std::optional<size_t>()>& difference) {
  try {
    if (const std::optional<size_t> index = difference())
      result.failures.push_back(fmt::format("{}: {} {} differs", name, item, *index));
  } catch (const std::exception& error) {
    result.failures.push_back(fmt::format("{}: {}", name, error.what()));
  }
}

void check_formats(kernels::Backend backend, Result& result) {
  const auto reference = kernels::make_reference_synthesizer();
  for (size_t i = 0; i < kernels::kFormatNames.size(); ++i) {
    for (const bool noise : {true, false}) {
      check(result, fmt::format("{}{}", kernels::kFormatNames[i], noise ? " with noise" : ""), "byte", [&] {
        return kernels::difference_on_random_plan(*reference, *kernels::make_synthesizer(backend),
                                                  kernels::format_at(i), noise, noise ? i : 100 + i);
      });
    }
  }
}

Result check_backend(kernels::Backend backend, const sim::Scenario& scenario, const Streams& expected) {
  Result result = {backend.name()};
  check_formats(backend, result);
  Streams found(expected.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    check(result, "pipeline of " + scenario.channels[i].name, "byte", [&] {
      if (i == 0)
        found = runtime::collect_streams(scenario, {.backend = backend, .threads = 3, .block_segments = 1});
      return kernels::first_difference(found[i], expected[i]);
    });
  }
  check(result, "bulk noise", "value", [&] { return kernels::first_wrong_noise(backend); });
  if (!backend.is_cuda() && !kernels::correlator_matches_reference(backend, 1))
    result.failures.emplace_back("correlators: the sums differ");
  if (backend.is_cuda() && kernels::why_no_cufft()) {
    result.not_run.push_back("search: " + *kernels::why_no_cufft());
  } else {
    check(result, "search", "power", [&] { return kernels::first_wrong_power(backend, 1); });
  }
  return result;
}

}  // namespace

void check_backends(const std::function<void(const Result&)>& report) {
  sim::Scenario scenario = sim::parse_scenario(kScenario);
  scenario.sensors.clear();
  const Streams expected =
      runtime::collect_streams(scenario, {.backend = {kernels::BackendKind::kReference}});
  for (const kernels::Backend backend : kernels::available_backends()) {
    if (backend.kind != kernels::BackendKind::kReference) report(check_backend(backend, scenario, expected));
  }
}

}  // namespace navforge::selftest
