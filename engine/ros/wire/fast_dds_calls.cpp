#include "navforge/engine/ros/wire/fast_dds_calls.hpp"

#include <ros_messages.h>
#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <mutex>
#include <optional>
#include <random>
#include <span>
#include <vector>

#include "navforge/engine/ros/wire/cyclone_repairs.h"

namespace navforge::ros {
namespace {

// DDSI-RTPS 2.5, 9.4. Offsets are from the start of a packet's header, or of a submessage's.
constexpr size_t kRtpsPrefixAt = 8;
constexpr size_t kRtpsHeaderBytes = 20;
constexpr size_t kDataWriterAt = 12;
constexpr size_t kDataNumberAt = 16;
constexpr size_t kDataQosAt = 24;
constexpr size_t kEncapsulationBytes = 4;
constexpr uint8_t kDataSubmessage = 0x15;
constexpr uint8_t kLittleEndianFlag = 1;
constexpr uint8_t kInlineQosFlag = 2;
constexpr uint8_t kPayloadFlag = 4;
constexpr uint16_t kSentinelId = 1;
// The related sample's identity: in DDS-RPC, and as Fast DDS had it before that.
constexpr uint16_t kRelatedSampleIds[] = {0x0083, 0x800f};

using RtpsGuid = std::array<uint8_t, 16>;
using PacketBytes = std::span<const uint8_t>;

struct RtpsNumber {
  uint32_t high, low;
};
struct SampleIdentity {
  RtpsGuid guid;
  RtpsNumber number;
};
struct ParameterHeader {
  uint16_t id, length;
};

template <class Value>
Value value_at(PacketBytes bytes, size_t offset) {
  Value value{};
  if (offset + sizeof(value) <= bytes.size()) std::memcpy(&value, &bytes[offset], sizeof(value));
  return value;
}

void append_value(std::vector<uint8_t>& bytes, const auto& value) {
  const auto* first = reinterpret_cast<const uint8_t*>(&value);
  bytes.insert(bytes.end(), first, first + sizeof(value));
}

void append_bytes(std::vector<uint8_t>& bytes, PacketBytes more) {
  bytes.insert(bytes.end(), more.begin(), more.end());
}

/// The latest clients. Each has a random number, by which a reply to it is known among all other messages.
class FastDdsClients {
 public:
  uint64_t number_of(const RtpsGuid& guid) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(clients_, guid, &Client::guid);
    if (found != clients_.end()) return found->number;
    if (clients_.size() == 1000) clients_.pop_front();
    std::random_device random;
    clients_.push_back({guid, uint64_t{random()} << 32 | random()});
    return clients_.back().number;
  }
  std::optional<RtpsGuid> guid_of(uint64_t number) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(clients_, number, &Client::number);
    return found == clients_.end() ? std::nullopt : std::optional(found->guid);
  }

 private:
  struct Client {
    RtpsGuid guid;
    uint64_t number;
  };
  std::mutex mutex_;
  std::deque<Client> clients_;
};

FastDdsClients& fast_dds_clients() {
  static FastDdsClients clients;
  return clients;
}

/// Replaces each DATA submessage by what `change` makes of it, unless that is empty. Gives the new size.
size_t change_data(uint8_t* bytes, size_t size, size_t room, const auto& change) {
  for (size_t at = kRtpsHeaderBytes; at + kDataQosAt <= size && (bytes[at + 1] & kLittleEndianFlag) != 0;) {
    const auto stated = value_at<uint16_t>({bytes, size}, at + 2);
    const size_t length = stated == 0 && bytes[at] == kDataSubmessage ? size - at : 4 + size_t{stated};
    if (at + length > size) break;
    const PacketBytes data(bytes + at, length);
    const bool is_plain = data[0] == kDataSubmessage && length > kDataQosAt &&
                          (data[1] & kPayloadFlag) != 0 && value_at<uint16_t>(data, 6) == kDataQosAt - 8;
    std::vector<uint8_t> changed = is_plain ? change(data) : std::vector<uint8_t>();
    if (changed.empty() || changed.size() > UINT16_MAX || size - length + changed.size() > room) {
      at += length;
      continue;
    }
    const auto new_length = static_cast<uint16_t>(changed.size() - 4);
    std::memcpy(&changed[2], &new_length, sizeof(new_length));
    std::memmove(bytes + at + changed.size(), bytes + at + length, size - at - length);
    std::ranges::copy(changed, bytes + at);
    size = size - length + changed.size();
    at += changed.size();
  }
  return size;
}

// A request's related sample names the client, and the reply must repeat that with the request's own number.
size_t translate_requests(uint8_t* bytes, size_t size, size_t room) {
  return change_data(bytes, size, room, [bytes](PacketBytes data) {
    std::vector<uint8_t> changed;
    if ((data[1] & kInlineQosFlag) == 0) return changed;
    std::optional<RtpsGuid> client;
    size_t at = kDataQosAt;
    for (ParameterHeader parameter{}; parameter.id != kSentinelId && at < data.size();) {
      parameter = value_at<ParameterHeader>(data, at);
      if (std::ranges::count(kRelatedSampleIds, parameter.id) > 0) client = value_at<RtpsGuid>(data, at + 4);
      at += 4 + (parameter.id == kSentinelId ? 0 : parameter.length);
    }
    at += kEncapsulationBytes;
    RtpsGuid writer{};
    std::copy_n(&data[kDataWriterAt], 4, std::copy_n(bytes + kRtpsPrefixAt, 12, writer.begin()));
    if (!client || at > data.size() || !navforge_may_write_requests(writer.data())) return changed;

    const auto number = value_at<RtpsNumber>(data, kDataNumberAt);
    append_bytes(changed, data.first(at));
    append_value(changed,
                 ServiceCall{fast_dds_clients().number_of(*client), int64_t{number.high} << 32 | number.low});
    append_bytes(changed, data.subspan(at));
    return changed;
  });
}

size_t translate_replies(uint8_t* bytes, size_t size, size_t room) {
  return change_data(bytes, size, room, [](PacketBytes data) {
    constexpr size_t kCallAt = kDataQosAt + kEncapsulationBytes;
    std::vector<uint8_t> changed;
    if ((data[1] & kInlineQosFlag) != 0 || data.size() < kCallAt + sizeof(ServiceCall)) return changed;
    const auto call = value_at<ServiceCall>(data, kCallAt);
    const std::optional<RtpsGuid> client = fast_dds_clients().guid_of(call.client);
    if (!client) return changed;

    append_bytes(changed, data.first(kDataQosAt));
    changed[1] |= kInlineQosFlag;
    for (const uint16_t id : kRelatedSampleIds) {
      append_value(changed, ParameterHeader{id, sizeof(SampleIdentity)});
      append_value(changed, SampleIdentity{*client,
                                           {static_cast<uint32_t>(call.number >> 32),
                                            static_cast<uint32_t>(call.number)}});
    }
    append_value(changed, ParameterHeader{kSentinelId, 0});
    append_bytes(changed, data.subspan(kDataQosAt, kEncapsulationBytes));
    append_bytes(changed, data.subspan(kCallAt + sizeof(ServiceCall)));
    return changed;
  });
}

}  // namespace

bool translate_fast_dds_calls() { return navforge_filter_packets(translate_requests, translate_replies); }

}  // namespace navforge::ros
