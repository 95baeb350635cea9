#pragma once

#include "navforge/engine/config/keys.hpp"

namespace navforge::sim {

/// A kind of limit on one of an estimate's figures in report.json.
struct Limit {
  const char* key;
  const char* figure;  // a JSON pointer into the estimate's figures
  bool is_least;       // the figure must be at least the limit, rather than at most
  const char* meaning;
  double scale = 1;  // from the figure's unit to the limit's
};

/// What the report holds an estimate to. They change nothing that is simulated.
struct Requirements {
  std::vector<std::pair<const Limit*, double>> limits;
  std::vector<std::string> estimates;  // none: the user's results, or failing those the run's own
  std::optional<double> rate_hz;
  double alert_limit_m = 10;
};

/// Reads the root's key "requirements".
Requirements read_requirements(const config::Keys& root);

}  // namespace navforge::sim
