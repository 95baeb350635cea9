#pragma once

#include <string>

namespace navforge::bench {

/// The flags of `navforge bench`.
struct Options {
  bool json = false;
  bool gpu = false;
  int repeats = 3;
  double scale = 1;
  std::string only;
  std::string map;
  std::string gps_sdr_sim;
  std::string ephemeris;
};

/// Times every case, and prints the results. Most cases start the running program, which must be navforge.
void run(const Options& options);

}  // namespace navforge::bench
