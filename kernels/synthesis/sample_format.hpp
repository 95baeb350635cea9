#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "navforge/kernels/core/host_device.hpp"

namespace navforge::kernels {

/// The values are the number of bits.
enum class ValueType { kInt1 = 1, kInt2 = 2, kInt4 = 4, kInt8 = 8, kInt16 = 16, kFloat32 = 32 };

/// Little-endian; a complex sample is I then Q. Packed values fill a byte from its lowest bits, each as the
/// two's complement k of the level 2k + 1.
struct SampleFormat {
  bool complex = true;
  ValueType type = ValueType::kInt8;

  NAVFORGE_HD int components() const { return complex ? 2 : 1; }
  NAVFORGE_HD int value_bits() const { return static_cast<int>(type); }
  NAVFORGE_HD int sample_bits() const { return components() * value_bits(); }
  /// `samples` fill whole bytes.
  NAVFORGE_HD size_t bytes(size_t samples) const { return samples * sample_bits() / 8; }
  NAVFORGE_HD bool packed() const { return value_bits() < 8; }

  /// A packed level is 2^this steps of an 8-bit value wide.
  NAVFORGE_HD constexpr int packed_shift() const { return type == ValueType::kInt4 ? 2 : 4; }
  /// The same as a share of full scale.
  double packed_step() const { return (1 << packed_shift()) / 128.0; }
  /// The value that stands for full scale, if not packed.
  double full_scale() const { return type == ValueType::kFloat32 ? 1 : 1 << (value_bits() - 1); }
};

inline constexpr std::array<std::string_view, 12> kFormatNames = {
    "ci8", "ci16", "cf32", "ri8", "ri16", "rf32", "ci4", "ci2", "ci1", "ri4", "ri2", "ri1"};

/// The format at `index` in kFormatNames.
constexpr SampleFormat format_at(size_t index) {
  const int bits = index < 6 ? 8 << (index % 3) : 4 >> (index % 3);
  return {kFormatNames[index][0] == 'c', static_cast<ValueType>(bits)};
}

constexpr std::string_view format_name(SampleFormat format) {
  size_t index = 0;
  while (format_at(index).complex != format.complex || format_at(index).type != format.type) ++index;
  return kFormatNames[index];
}

}  // namespace navforge::kernels
