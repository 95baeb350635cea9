#include "navforge/tools/report/report.hpp"

#include <fmt/format.h>

#include "navforge/engine/core/base/embedded_files.hpp"
#include "navforge/engine/core/base/output_file.hpp"
#include "navforge/engine/runtime/folder/output_folder.hpp"
#include "navforge/tools/report/page_data.hpp"

namespace navforge {
EmbeddedFiles report_page_files();
}  // namespace navforge

namespace navforge::report {
namespace {

// Three significant digits, or the whole part, with no exponent down to a millionth.
std::string figure_text(double value) {
  if (std::abs(value) < 5e-7) return "0";
  if (!(std::abs(value) < 1e9)) return fmt::format("{:.3g}", value);
  const int decimals = std::clamp(2 - static_cast<int>(std::floor(std::log10(std::abs(value)))), 0, 6);
  return fmt::format("{:.{}f}", value, decimals);
}

std::string estimate_line(const score::ScoredEstimate& estimate) {
  if (estimate.errors.count() == 0) return "";
  const bool spatial = estimate.errors.of[evaluation::kPosition].statistics.count() > 0;
  const evaluation::Statistics& error =
      estimate.errors.of[spatial ? evaluation::kPosition : evaluation::kHorizontal].statistics;
  const evaluation::Availability& availability = estimate.availability;
  // Rounded down, so that 100% means all.
  const std::string gaps =
      availability.share == 1
          ? ""
          : fmt::format("  first fix after {} s, {} outage(s), available {:.1f}% of the time\n",
                        figure_text(estimate.first_fix_s), availability.outage_count,
                        std::floor(1000 * availability.share + 1e-9) / 10);
  return fmt::format("{}: {} epochs, {} error {} m RMS, {} m at 95%\n{}", estimate.name,
                     estimate.errors.count(), spatial ? "3D" : "horizontal", figure_text(error.rms()),
                     figure_text(error.percentile(95)), gaps);
}

std::string observation_lines(const score::ScoredObservations& scored) {
  std::string lines;
  for (const auto& [signal, errors] : scored.signals) {
    if (errors.code_m.count() == 0) continue;
    lines += fmt::format("{}, {}: code error {} m RMS, {} slip(s), of which {} unflagged\n", scored.name,
                         signal, figure_text(errors.code_m.rms()), errors.slips, errors.unflagged_slips);
  }
  return lines;
}

std::string unmet_lines(const Json& checks) {
  std::string lines;
  for (const Json& check : checks) {
    if (check["passed"].get<bool>()) continue;
    const bool is_least = check.contains("at_least");
    lines += fmt::format("Failed: {}: {} {}, and must be at {} {}\n", check["estimate"].get<std::string>(),
                         check["requirement"].get<std::string>(),
                         check["value"].is_null() ? "has no value" : "is " + figure_text(check["value"]),
                         is_least ? "least" : "most", check[is_least ? "at_least" : "at_most"].get<double>());
  }
  return lines;
}

// Labels and values, for both the terminal and the page.
using Facts = std::vector<std::pair<std::string, std::string>>;

Facts drive_facts(const score::Drive& drive) {
  Facts facts;
  const auto reached = std::ranges::count(drive.goals, "reached", &score::Drive::Goal::outcome);
  if (drive.goal_count > 0)
    facts.emplace_back("Goals reached", fmt::format("{} of {}", reached, drive.goal_count));
  facts.emplace_back("Collisions", std::to_string(drive.collisions));
  if (const std::optional<double> least_m = drive.least_clearance_m)
    facts.emplace_back("Least clearance", *least_m < 1 ? fmt::format("{:.2f} m", *least_m) : "1 m or more");
  const evaluation::Statistics& error = drive.errors.position_m.statistics;
  facts.emplace_back("Localisation error",
                     error.count() > 0 ? figure_text(error.rms()) + " m RMS" : "no pose");
  facts.emplace_back("Plans", std::to_string(drive.plan_count));
  if (std::cmp_less(drive.plans.size(), drive.plan_count))
    facts.back().second += fmt::format(", of which {} are drawn", drive.plans.size());
  std::string states;
  for (const auto& [state, seconds] : drive.errors.seconds_in_state)
    states += fmt::format("{}{} {:.1f} s", states.empty() ? "" : ", ", state, seconds);
  if (!states.empty()) facts.emplace_back("Time spent", states);
  return facts;
}

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string page_html(const Json& data) {
  // With every "<" escaped, no text of the user's can end the script element that holds the data.
  std::string escaped;
  for (const char c : json_text(data, -1))
    escaped += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  const EmbeddedFiles files = report_page_files();
  return fmt::format(fmt::runtime(files.at("page.html")), fmt::arg("style", files.at("style.css")),
                     fmt::arg("data", escaped), fmt::arg("chart", files.at("chart.min.js")),
                     fmt::arg("figure", files.at("figure.js")),
                     fmt::arg("sections", files.at("sections.js")));
}

}  // namespace

Outcome write_report(const Options& options) {
  const score::Run run(options.folder);
  runtime::OutputFolder::Claim claim = {
      .folder = options.output_folder.empty() ? options.folder : options.output_folder,
      .names = {"report.html", "report.json"},
      .force = options.force};
  for (const score::ResultFile& result : options.results) claim.inputs.push_back(result.path);
  std::ranges::copy(options.observations, std::back_inserter(claim.inputs));
  runtime::OutputFolder output(std::move(claim));

  const score::Assessment assessment = score::assess(run, options);
  const Facts facts = assessment.drive ? drive_facts(*assessment.drive) : Facts();
  Json data = page_data(run, assessment);
  data["drive_facts"] = facts;
  data["figures"] = score::figures_of(run, assessment);
  write_file(output.drafts() / "report.html", page_html(data));
  write_file(output.drafts() / "report.json", json_text(data["figures"], 2) + "\n");
  output.commit();

  std::string summary;
  for (const score::ScoredEstimate& estimate : assessment.estimates) summary += estimate_line(estimate);
  for (const score::ScoredObservations& scored : assessment.observations)
    summary += observation_lines(scored);
  for (const auto& [label, value] : facts) summary += fmt::format("{}: {}\n", label, value);
  const Json checks = data["figures"].value(Json::json_pointer("/requirements/checks"), Json::array());
  const std::string unmet = unmet_lines(checks);
  if (!checks.empty() && unmet.empty()) summary += "Passed: every requirement is met\n";
  summary += fmt::format("Wrote {} and report.json\n", (output.folder() / "report.html").string());
  return {summary, unmet};
}

}  // namespace navforge::report
