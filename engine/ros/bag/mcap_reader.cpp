#include <lz4frame.h>
#include <zlib.h>
#include <zstd.h>
#include <algorithm>
#include <cstring>
#include <fstream>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/ros/bag/mcap.hpp"
#include "navforge/engine/ros/bag/storage.hpp"

namespace navforge::ros::bags {
namespace {

constexpr uint64_t kMostRecordBytes = 1 << 30;

class McapFields {
 public:
  McapFields(std::string_view bytes, const std::filesystem::path& file) : rest_(bytes), file_(&file) {}

  std::string_view rest() const { return rest_; }
  std::string_view take(uint64_t size) {
    if (size > rest_.size()) throw InputError("{} is corrupt: a field runs past its record", file_->string());
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  template <class Number>
  Number number() {
    Number value{};
    take(sizeof(value)).copy(reinterpret_cast<char*>(&value), sizeof(value));
    return value;
  }
  std::string_view text() { return take(number<uint32_t>()); }

  /// Takes the rest as records, and calls `visit(op, fields)`.
  void visit_records(const auto& visit) {
    while (!rest_.empty()) {
      const auto op = number<McapOp>();
      visit(op, McapFields(take(number<uint64_t>()), *file_));
    }
  }

 private:
  std::string_view rest_;
  const std::filesystem::path* file_;
};

struct McapMessage {
  explicit McapMessage(McapFields fields) : channel(fields.number<uint16_t>()) {
    fields.number<uint32_t>();  // its place in the sequence
    received_ns = fields.number<int64_t>();
    fields.number<int64_t>();  // when it was published
    bytes = fields.rest();
  }

  uint16_t channel;
  int64_t received_ns;
  std::string_view bytes;
};

bool decompress(std::string_view compression, std::string_view packed, std::string& out) {
  if (compression == "zstd")
    return ZSTD_decompress(out.data(), out.size(), packed.data(), packed.size()) == out.size();
  LZ4F_dctx* context = nullptr;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) != 0) return false;
  size_t made = out.size();
  size_t used = packed.size();
  const size_t missing = LZ4F_decompress(context, out.data(), &made, packed.data(), &used, nullptr);
  LZ4F_freeDecompressionContext(context);
  return missing == 0 && made == out.size();
}

/// A chunk, or a run of records that are in none.
struct McapBlock {
  uint64_t offset = 0;
  uint64_t size = 0;
  bool is_chunk = false;
  std::map<uint16_t, int64_t> first_ns;  // by channel
};

class McapFile {
 public:
  explicit McapFile(std::filesystem::path file_path)
      : path(std::move(file_path)), stream_(path, std::ios::binary) {
    if (!stream_ || !is_regular_file(path)) throw InputError("cannot read {}", path.string());
  }

  std::string bytes_at(uint64_t offset, uint64_t size) {
    if (size > kMostRecordBytes)
      throw InputError("{} has a record of over 1 GiB, which is the limit", path.string());
    std::string bytes(size, 0);
    if (!stream_.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes)))
      throw InputError("cannot read {}", path.string());
    return bytes;
  }

  std::string records_of(const McapBlock& block) {
    std::string bytes = bytes_at(block.offset, block.size);
    if (!block.is_chunk) return bytes;
    McapFields fields(bytes, path);
    fields.take(kMcapRecordHead + 16);  // and the span of its times
    const auto size = fields.number<uint64_t>();
    const auto crc = fields.number<uint32_t>();
    const std::string_view compression = fields.text();
    const std::string_view packed = fields.take(fields.number<uint64_t>());
    if (!compression.empty() && compression != "zstd" && compression != "lz4")
      throw InputError("{} is compressed with {}, and only zstd and lz4 are read", path.string(),
                       excerpt(compression));
    std::string records(compression.empty() ? packed : "");
    if (!compression.empty() && size <= kMostRecordBytes) records.resize(size);
    if (records.size() != size || (!compression.empty() && !decompress(compression, packed, records)) ||
        (crc != 0 && crc != crc32_z(0, reinterpret_cast<const Bytef*>(records.data()), size)))
      throw InputError("{} is corrupt in the chunk at byte {}", path.string(), block.offset);
    return records;
  }

  std::filesystem::path path;

 private:
  std::ifstream stream_;
};

// Blocks may overlap in time, so each is read once no earlier message is left.
class McapMessages final : public StorageReader::Messages {
 public:
  McapMessages(const std::filesystem::path& file, std::vector<uint16_t> channels,
               const std::vector<McapBlock>& blocks)
      : file_(file), channels_(std::move(channels)) {
    for (const McapBlock& block : blocks) {
      std::optional<int64_t> first_ns;
      for (const auto& [channel, t_ns] : block.first_ns) {
        if (std::ranges::count(channels_, channel) > 0) first_ns = std::min(t_ns, first_ns.value_or(t_ns));
      }
      if (first_ns) unread_.emplace(*first_ns, &block);
    }
  }

  std::optional<StoredMessage> next() override {
    while (!unread_.empty() && (waiting_.empty() || unread_.begin()->first <= waiting_.begin()->first)) {
      const std::string records = file_.records_of(*unread_.extract(unread_.begin()).mapped());
      McapFields(records, file_.path).visit_records([&](McapOp op, McapFields fields) {
        if (op != McapOp::kMessage) return;
        const McapMessage message(fields);
        if (std::ranges::count(channels_, message.channel) > 0)
          waiting_.emplace(message.received_ns, message.bytes);
      });
    }
    if (waiting_.empty()) return std::nullopt;
    current_ = waiting_.extract(waiting_.begin());
    return StoredMessage{current_.key(), current_.mapped()};
  }

 private:
  using Waiting = std::multimap<int64_t, std::string>;

  McapFile file_;
  std::vector<uint16_t> channels_;
  std::multimap<int64_t, const McapBlock*> unread_;
  Waiting waiting_;
  Waiting::node_type current_;
};

// It reads the data and not the summary, which a recorder that was killed leaves out.
class McapReader final : public StorageReader {
 public:
  explicit McapReader(std::filesystem::path path) : path_(std::move(path)) {
    McapFile file(path_);
    find_blocks(file);
    for (McapBlock& block : blocks_) {
      const std::string records = file.records_of(block);
      McapFields(records, path_).visit_records([&](McapOp op, McapFields fields) {
        note(op, fields, block);
      });
    }
  }

  std::unique_ptr<Messages> messages(const std::string& topic, const std::string& type) const override {
    std::vector<uint16_t> wanted;
    for (const auto& [id, channel] : channels_) {
      if ((channel.topic == topic || channel.topic == "/" + topic) && channel.type == type)
        wanted.push_back(id);
    }
    return std::make_unique<McapMessages>(path_, wanted, blocks_);
  }

 private:
  struct Channel {
    std::string topic, type;
  };

  void find_blocks(McapFile& file) {
    constexpr uint64_t kRunBytes = 1 << 20;
    const uint64_t end = file_size(path_);
    if (end < kMcapMagic.size() || file.bytes_at(0, kMcapMagic.size()) != kMcapMagic)
      throw InputError("{} is not an MCAP file", path_.string());
    for (uint64_t offset = kMcapMagic.size(); end - offset >= kMcapRecordHead;) {
      const std::string head = file.bytes_at(offset, kMcapRecordHead);
      McapFields fields(head, path_);
      const auto op = fields.number<McapOp>();
      const auto length = fields.number<uint64_t>();
      if (op == McapOp::kDataEnd || op == McapOp::kFooter) return;
      if (length > end - offset - kMcapRecordHead) break;
      const bool is_chunk = op == McapOp::kChunk;
      if (is_chunk || op == McapOp::kSchema || op == McapOp::kChannel || op == McapOp::kMessage) {
        if (is_chunk || blocks_.empty() || blocks_.back().is_chunk ||
            offset - blocks_.back().offset > kRunBytes)
          blocks_.push_back({offset, 0, is_chunk});
        blocks_.back().size = offset + kMcapRecordHead + length - blocks_.back().offset;
      }
      offset += kMcapRecordHead + length;
    }
    warn(fmt::format("{} is cut short, so its recording may not have ended well; what is whole is read",
                     path_.string()));
  }

  void note(McapOp op, McapFields fields, McapBlock& block) {
    if (op == McapOp::kSchema) {
      const auto id = fields.number<uint16_t>();
      schemas_[id] = fields.text();
    } else if (op == McapOp::kChannel) {
      const auto id = fields.number<uint16_t>();
      const auto schema = fields.number<uint16_t>();
      channels_[id] = {std::string(fields.text()), schemas_[schema]};
    } else if (op == McapOp::kMessage) {
      const McapMessage message(fields);
      const auto channel = channels_.find(message.channel);
      if (channel == channels_.end())
        throw InputError("{} is corrupt: a message has no channel", path_.string());
      types.try_emplace(channel->second.topic, channel->second.type);
      int64_t& earliest_ns = block.first_ns.try_emplace(message.channel, INT64_MAX).first->second;
      earliest_ns = std::min(earliest_ns, message.received_ns);
      first_ns = std::min(first_ns, message.received_ns);
      last_ns = std::max(last_ns, message.received_ns);
    }
  }

  std::filesystem::path path_;
  std::vector<McapBlock> blocks_;
  std::map<uint16_t, std::string> schemas_;
  std::map<uint16_t, Channel> channels_;
};

}  // namespace

std::unique_ptr<StorageReader> read_mcap(const std::filesystem::path& file) {
  return std::make_unique<McapReader>(file);
}

}  // namespace navforge::ros::bags
