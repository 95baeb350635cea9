#pragma once

#include "navforge/kernels/synthesis/sample_table.hpp"

namespace navforge::kernels {

/// Every pattern of kGroupChips chips, filtered. Overlapping copies add up to any run of chips, so one small
/// table serves all satellites, codes of any length, and noise.
class GroupTable : public SampleTable {
 public:
  GroupTable(const ChipAlphabet& alphabet, double samples_per_chip);

  /// About the memory that the table would take.
  static size_t bytes(const ChipAlphabet& alphabet, double samples_per_chip);

  /// From column 0 to the middle of the group.
  double centre_samples() const { return centre_samples_; }

 private:
  double centre_samples_;
};

}  // namespace navforge::kernels
