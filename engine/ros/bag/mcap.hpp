#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

namespace navforge::ros::bags {

// MCAP, as mcap.dev/spec defines it. A record is an opcode, a length of 8 bytes, and its fields. Numbers are
// little-endian, and a text, a map or an array starts with its length in bytes.
static_assert(std::endian::native == std::endian::little);

inline constexpr std::string_view kMcapMagic = "\x89MCAP0\r\n";
inline constexpr size_t kMcapRecordHead = 9;

enum class McapOp : uint8_t {
  kHeader = 1,
  kFooter = 2,
  kSchema = 3,
  kChannel = 4,
  kMessage = 5,
  kChunk = 6,
  kMessageIndex = 7,
  kChunkIndex = 8,
  kStatistics = 11,
  kDataEnd = 15
};

}  // namespace navforge::ros::bags
