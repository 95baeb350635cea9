#pragma once

#include "navforge/kernels/synthesis/sample_table.hpp"

namespace navforge::kernels {

/// One period of a filtered code in bytes, so that a block is one contiguous run of a row. Column 0 is
/// `lead_periods()` before the period starts: a block that crosses into a period belongs to it, and reads a
/// second copy of the seam where the symbol flips there.
class Waveform : public SampleTable {
 public:
  /// Whether a table of a few megabytes can hold such a code. A WindowTable or a GroupTable serves any other.
  static bool suits(size_t chip_count, const ChipPulse& pulse, double samples_per_chip);

  /// The memory that its table would take.
  static size_t bytes(size_t chip_count, const ChipPulse& pulse, double samples_per_chip);

  /// `chips` are values for chip_level().
  Waveform(std::span<const uint8_t> chips, const ChipPulse& pulse, double samples_per_chip);

  double lead_periods() const { return lead_periods_; }

 private:
  static TableView shape_of(double period_samples, const ChipPulse& pulse, double samples_per_chip);

  double lead_periods_;
};

}  // namespace navforge::kernels
