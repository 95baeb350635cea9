#pragma once

#include <cstdint>
#include <vector>

#include "navforge/kernels/core/random.hpp"

namespace navforge::sim {

struct CycleSlip {
  int64_t t_ns;
  int cycles;
};

struct RandomSlips {
  double per_hour = 0;
  int most_cycles = 10;  // sizes are uniform from 1 to this, with either sign
};

/// The slips of one carrier: a given list and a Poisson process. They do not depend on the rate of epochs.
class SlipHistory {
 public:
  SlipHistory(std::vector<CycleSlip> timed, RandomSlips random, kernels::RandomStream stream);

  struct Total {
    int64_t count = 0;
    int64_t cycles = 0;
    int64_t last_ns = 0;
  };
  /// From the scenario's start up to and including `t_ns`. Cheap while the time goes forwards.
  Total until(int64_t t_ns);

 private:
  void rewind();
  void draw_next();

  std::vector<CycleSlip> timed_;  // in order of time
  RandomSlips random_;
  kernels::RandomStream stream_;

  int64_t reached_ns_ = 0;
  Total total_;
  size_t timed_passed_ = 0;
  uint64_t draws_ = 0;
  CycleSlip next_random_{};
};

}  // namespace navforge::sim
