// The scenario's requirements, checked against the figures of report.json.

#include "navforge/engine/jobs/score/assessment.hpp"

namespace navforge::score {
namespace {

// Null where there is no such figure, which fails. A first fix that may be late costs no availability.
Json figure_for(const sim::Limit& limit, const sim::Requirements& requirements, const Json& estimate) {
  const bool allows_a_start = std::ranges::any_of(
      requirements.limits, [](const auto& one) { return std::string_view(one.first->key) == "first_fix_s"; });
  const bool after_first_fix = allows_a_start && std::string_view(limit.key) == "availability_percent";
  const Json::json_pointer at(after_first_fix ? "/availability_after_first_fix_percent" : limit.figure);
  return estimate.contains(at) && estimate[at].is_number() ? Json(limit.scale * estimate[at].get<double>())
                                                           : Json();
}

std::vector<std::string> judged_names(const sim::Requirements& requirements,
                                      std::span<const ScoredEstimate> all) {
  if (!requirements.estimates.empty()) return requirements.estimates;
  const bool has_results = std::ranges::any_of(all, &ScoredEstimate::is_result);
  std::vector<std::string> names;
  for (const ScoredEstimate& estimate : all) {
    if (estimate.is_result == has_results) names.push_back(estimate.name);
  }
  if (names.empty()) names.emplace_back("no estimate");
  return names;
}

}  // namespace

Json verdict_of(const sim::Requirements& requirements, std::span<const ScoredEstimate> estimates,
                const Json& figures) {
  Json verdict = {{"passed", true}, {"checks", Json::array()}};
  for (const std::string& name : judged_names(requirements, estimates)) {
    for (const auto& [limit, bound] : requirements.limits) {
      const Json value = figure_for(*limit, requirements, figures.value(name, Json::object()));
      const bool passed = !value.is_null() && (limit->is_least ? value >= bound : value <= bound);
      verdict["checks"].push_back({{"estimate", name},
                                   {"requirement", limit->key},
                                   {limit->is_least ? "at_least" : "at_most", bound},
                                   {"value", value},
                                   {"passed", passed}});
      if (!passed) verdict["passed"] = false;
    }
  }
  return verdict;
}

}  // namespace navforge::score
