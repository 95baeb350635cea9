#pragma once

#include "navforge/kernels/synthesis/sample_table.hpp"

namespace navforge::kernels {

/// Where chips are long, a strip sees only a few of them. This holds the bytes of every pattern of those
/// chips, from every delay within a chip, so that a strip is one contiguous run. One table serves all
/// satellites, and codes of any length.
class WindowTable : public SampleTable {
 public:
  /// Whether a byte can number the patterns. A GroupTable serves otherwise.
  static bool suits(const ChipAlphabet& alphabet, double samples_per_chip);
  static size_t bytes(const ChipAlphabet& alphabet, double samples_per_chip);

  WindowTable(const ChipAlphabet& alphabet, double samples_per_chip);

  int window_chips() const { return window_chips_; }
  /// A pattern's origin is this far into its first chip, where the chip before has died away.
  double lead_chips() const { return lead_chips_; }
  double chips_per_sample() const { return chips_per_sample_; }

 private:
  static TableView shape_of(const ChipAlphabet& alphabet, double samples_per_chip);

  int window_chips_;
  double lead_chips_;
  double chips_per_sample_;
};

}  // namespace navforge::kernels
