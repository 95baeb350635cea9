#include "navforge/engine/ros/bag/cdr.hpp"

#include <dds/ddsi/ddsi_cdrstream.h>

#include <bit>
#include <cstring>

namespace navforge::ros::bags {
namespace {

constexpr uint32_t kCdrVersion = 1;
constexpr size_t kEncodingBytes = 4;
constexpr char kLittleEndian = 1;

}  // namespace

std::vector<char> encode(const AnyTopic& topic, const void* message) {
  dds_ostreamLE_t stream;
  dds_ostreamLE_init(&stream, 0, kCdrVersion);
  dds_stream_writeLE(&stream, static_cast<const char*>(message), topic.type->m_ops);
  std::vector<char> bytes(kEncodingBytes + stream.x.m_index);
  bytes.at(1) = kLittleEndian;
  std::memcpy(bytes.data() + kEncodingBytes, stream.x.m_buffer, stream.x.m_index);
  dds_ostreamLE_fini(&stream);
  return bytes;
}

std::shared_ptr<const void> decode(const AnyTopic& topic, std::span<const char> bytes) {
  if (bytes.size() <= kEncodingBytes || bytes[0] != 0 || (bytes[1] != 0 && bytes[1] != kLittleEndian))
    return nullptr;
  const bool swapped = (bytes[1] == kLittleEndian) != (std::endian::native == std::endian::little);

  // Reading trusts its input, so a copy, which is also aligned, has every length checked first.
  std::vector<char> body(bytes.begin() + kEncodingBytes, bytes.end());
  const auto size = static_cast<uint32_t>(body.size());
  const dds_topic_descriptor_t* type = topic.type;
  uint32_t end = 0;
  if (dds_stream_normalize_data(body.data(), &end, size, swapped, kCdrVersion, type->m_ops) == nullptr)
    return nullptr;

  const std::shared_ptr<void> message(dds_alloc(type->m_size),
                                      [type](void* all) { dds_sample_free(all, type, DDS_FREE_ALL); });
  dds_istream_t stream;
  dds_istream_init(&stream, size, body.data(), kCdrVersion);
  dds_stream_read(&stream, static_cast<char*>(message.get()), type->m_ops);
  return message;
}

}  // namespace navforge::ros::bags
