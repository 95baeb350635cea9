#include "navforge/engine/jobs/score/estimate.hpp"

#include <set>

#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/io/table/column_names.hpp"
#include "navforge/engine/jobs/score/csv_stream.hpp"

namespace navforge::score {
namespace {

// Three velocities, the nine sigmas of an Epoch, and the variances that may stand for the first six of those.
constexpr std::string_view kOptionalColumns[] = {
    "v_east_mps",       "v_north_mps",       "v_up_mps",           //
    "sigma_east_m",     "sigma_north_m",     "sigma_up_m",         //
    "sigma_v_east_mps", "sigma_v_north_mps", "sigma_v_up_mps",     //
    "sigma_roll_deg",   "sigma_pitch_deg",   "sigma_heading_deg",  //
    "cov_ee_m2",        "cov_nn_m2",         "cov_uu_m2",          //
    "cov_v_ee_m2ps2",   "cov_v_nn_m2ps2",    "cov_v_uu_m2ps2"};
constexpr size_t kFirstSigma = 3;
constexpr size_t kFirstVariance = 12;

// One of navforge's own estimates, which have the columns of truth.csv.
Estimate own_estimate(const Run& run, const std::string& name, const std::string& frame) {
  const auto csv = std::make_shared<CsvStream>(run.folder / name);
  const auto position = csv->columns("x_ecef_m", "y_ecef_m", "z_ecef_m");
  const std::array attitude = {csv->find("roll_deg"), csv->find("pitch_deg"), csv->find("heading_deg")};
  const std::optional<size_t> aligned = csv->find("aligned");
  std::vector<std::pair<size_t, size_t>> optional_columns;  // the place in kOptionalColumns, and in the row
  for (size_t i = 0; i < std::size(kOptionalColumns); ++i) {
    const auto found =
        std::ranges::find(csv->header(), io::plain_column_name(kOptionalColumns[i]), io::plain_column_name);
    if (found != csv->header().end()) optional_columns.emplace_back(i, found - csv->header().begin());
  }
  const auto next = [=]() -> std::optional<evaluation::Epoch> {
    if (!csv->next_row()) return std::nullopt;
    evaluation::Epoch epoch = {.t_ns = ns_from_seconds(csv->t_s()),
                               .position_ecef_m = csv->vector3_if_any(position)};
    for (int axis = 0; axis < 3; ++axis) {
      if (attitude[axis]) epoch.attitude_deg[axis] = csv->number_if_any(*attitude[axis]);
    }
    if (aligned && csv->number_if_any(*aligned) == 0) epoch.attitude_deg.z() = NAN;  // it has no heading yet
    for (const auto& [i, column] : optional_columns) {
      const double value = csv->number_if_any(column);
      if (i < kFirstSigma) {
        epoch.velocity_enu_mps[i] = value;
      } else if (i < kFirstVariance) {
        epoch.sigma[i - kFirstSigma] = value;
      } else {
        epoch.sigma[i - kFirstVariance] = std::sqrt(value);
      }
    }
    return epoch;
  };
  return {.name = name, .frame = frame, .next = next};
}

std::set<std::string> receiver_files(const Run& run) {
  std::set<std::string> names;
  if (run.has_result("fixes.csv")) names.insert("fixes.csv");
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(run.folder)) {
    const std::string name = entry.path().filename() / "fixes.csv";
    // A folder with a manifest is another run, and a hidden one holds drafts.
    if (!name.starts_with('.') && !exists(entry.path() / runtime::RunFolder::kManifest, unreadable) &&
        run.has_result(name))
      names.insert(name);
  }
  return names;
}

}  // namespace

void find_estimates(const Run& run, const std::string& receiver_antenna,
                    const std::function<void(const Estimate&)>& use) {
  const auto offer = [&](const std::string& name, const std::string& frame) {
    run.mount_of(frame);  // an unknown frame is no fault of the file's
    try {
      use(own_estimate(run, name, frame));
    } catch (const InputError& error) {
      warn(fmt::format("{} is skipped: {}. To score another layout, give it with --result", name,
                       error.what()));
    }
  };
  if (run.gps_antenna() && run.holds("gps.csv")) offer("gps.csv", *run.gps_antenna());
  for (const std::string& name : receiver_files(run)) {
    const sim::Antenna& usual = runtime::antenna_of_result(run.config, run.folder, run.folder / name);
    if (usual.is_base) {
      warn(name + " is skipped, as it is of the base and the truth is the vehicle's");
      continue;
    }
    offer(name, receiver_antenna.empty() ? usual.name : receiver_antenna);
  }
  if (run.has_result("fused.csv")) offer("fused.csv", "body");
}

}  // namespace navforge::score
