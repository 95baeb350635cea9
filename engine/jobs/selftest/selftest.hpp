#pragma once

#include <functional>
#include <string>
#include <vector>

namespace navforge::selftest {

struct Result {
  std::string backend;
  // Each names a check, and says what went wrong or why it could not run.
  std::vector<std::string> failures;
  std::vector<std::string> not_run;
};

/// Compares every backend on this machine with the reference. It goes on after a failure.
void check_backends(const std::function<void(const Result&)>& report);

}  // namespace navforge::selftest
