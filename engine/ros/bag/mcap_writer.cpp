#include <zlib.h>
#include <algorithm>

#include "navforge/engine/core/base/output_file.hpp"
#include "navforge/engine/ros/bag/mcap.hpp"
#include "navforge/engine/ros/bag/storage.hpp"
#include "navforge/engine/ros/wire/definitions.hpp"

namespace navforge::ros::bags {
namespace {

void put_field(std::string& out, std::integral auto number) {
  out.append(reinterpret_cast<const char*>(&number), sizeof(number));
}
void put_field(std::string& out, std::string_view text) {
  put_field(out, static_cast<uint32_t>(text.size()));
  out += text;
}
void put_field(std::string& out, std::span<const char> rest) { out.append(rest.data(), rest.size()); }
void put_field(std::string& out, const std::string& text) { put_field(out, std::string_view(text)); }

std::string mcap_fields(const auto&... fields) {
  std::string out;
  (put_field(out, fields), ...);
  return out;
}

std::string mcap_record(McapOp op, const auto&... fields) {
  const std::string body = mcap_fields(fields...);
  return mcap_fields(static_cast<uint8_t>(op), uint64_t{body.size()}) + body;
}

/// Uncompressed chunks with their indexes, and a summary, so that players can seek.
class McapWriter final : public StorageWriter {
 public:
  explicit McapWriter(const std::filesystem::path& file) : file_(file) {
    write(std::string(kMcapMagic) +
          mcap_record(McapOp::kHeader, std::string("ros2"), std::string("navforge")));
  }

  void add_topic(int64_t id, const std::string& name, const std::string& type,
                 const std::string& qos) override {
    const auto key = static_cast<uint16_t>(id);
    const std::string short_type = type.substr(0, type.find('/')) + type.substr(type.rfind('/'));
    const std::string schema =
        mcap_record(McapOp::kSchema, key, type, std::string("ros2msg"), definition_of(short_type));
    const std::string channel = mcap_record(McapOp::kChannel, key, key, name, std::string("cdr"),
                                            mcap_fields(std::string("offered_qos_profiles"), qos));
    schemas_ += schema;
    channels_ += channel;
    chunk_.records += schema + channel;
    counts_[key] = 0;
  }

  void add_message(int64_t id, const StoredMessage& message) override {
    constexpr size_t kChunkBytes = 1 << 20;
    const auto key = static_cast<uint16_t>(id);
    chunk_.indexes[key] += mcap_fields(message.received_ns, uint64_t{chunk_.records.size()});
    chunk_.records += mcap_record(McapOp::kMessage, key, static_cast<uint32_t>(counts_[key]++),
                                  message.received_ns, message.received_ns, message.bytes);
    chunk_.span.add(message.received_ns);
    span_.add(message.received_ns);
    if (chunk_.records.size() >= kChunkBytes) write_chunk();
  }

  void close(const std::string& /*metadata*/) override {
    constexpr uint32_t kNoCrc = 0;
    if (!chunk_.records.empty()) write_chunk();
    write(mcap_record(McapOp::kDataEnd, kNoCrc));
    const uint64_t summary_start = written_;
    uint64_t total = 0;
    std::string counts;
    for (const auto& [key, count] : counts_) {
      total += count;
      counts += mcap_fields(key, count);
    }
    write(schemas_ + channels_ + chunk_indexes_ +
          mcap_record(McapOp::kStatistics, total, static_cast<uint16_t>(counts_.size()),
                      static_cast<uint32_t>(counts_.size()), uint32_t{0}, uint32_t{0}, chunk_count_,
                      span_.first_ns(), span_.last_ns, counts) +
          mcap_record(McapOp::kFooter, summary_start, uint64_t{0}, kNoCrc) + std::string(kMcapMagic));
    file_.close();
  }

 private:
  struct TimeSpan {
    int64_t least_ns = INT64_MAX;
    int64_t last_ns = 0;

    void add(int64_t t_ns) { *this = {std::min(least_ns, t_ns), std::max(last_ns, t_ns)}; }
    int64_t first_ns() const { return std::min(least_ns, last_ns); }
  };
  struct Chunk {
    std::string records;
    std::map<uint16_t, std::string> indexes;  // by channel
    TimeSpan span;
  };

  void write(std::string_view bytes) {
    file_.write(bytes);
    written_ += bytes.size();
  }

  void write_chunk() {
    const auto& [records, indexes, span] = chunk_;
    const uint64_t start = written_;
    const uint64_t size = records.size();
    const auto crc = static_cast<uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(records.data()), size));
    write(mcap_record(McapOp::kChunk, span.first_ns(), span.last_ns, size, crc, std::string(), size,
                      std::span(records)));
    const uint64_t end = written_;
    std::string offsets;
    for (const auto& [key, entries] : indexes) {
      offsets += mcap_fields(key, written_);
      write(mcap_record(McapOp::kMessageIndex, key, entries));
    }
    chunk_indexes_ += mcap_record(McapOp::kChunkIndex, span.first_ns(), span.last_ns, start, end - start,
                                  offsets, written_ - end, std::string(), size, size);
    ++chunk_count_;
    chunk_ = Chunk();
  }

  OutputFile file_;
  uint64_t written_ = 0;
  Chunk chunk_;
  std::string schemas_, channels_, chunk_indexes_;  // the summary's records
  std::map<uint16_t, uint64_t> counts_;
  uint32_t chunk_count_ = 0;
  TimeSpan span_;
};

}  // namespace

std::unique_ptr<StorageWriter> write_mcap(const std::filesystem::path& file) {
  return std::make_unique<McapWriter>(file);
}

}  // namespace navforge::ros::bags
