#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace navforge::ros::bags {

// One file of a bag, in SQLite or in MCAP. Types are named as "sensor_msgs/msg/Imu".

struct StoredMessage {
  int64_t received_ns;
  std::span<const char> bytes;  // until the next message is read
};

/// Every failure is an InputError.
class StorageReader {
 public:
  class Messages {
   public:
    virtual ~Messages() = default;
    virtual std::optional<StoredMessage> next() = 0;
  };

  virtual ~StorageReader() = default;
  /// In order of receipt. The topic has no first slash here, and the reader outlives the result.
  virtual std::unique_ptr<Messages> messages(const std::string& topic, const std::string& type) const = 0;

  std::map<std::string, std::string> types;  // by topic, as it is stored, of those that have messages
  int64_t first_ns = INT64_MAX;
  int64_t last_ns = INT64_MIN;
};

/// Every failure is a JobError.
class StorageWriter {
 public:
  virtual ~StorageWriter() = default;
  /// Ids count from 1.
  virtual void add_topic(int64_t id, const std::string& name, const std::string& type,
                         const std::string& qos) = 0;
  virtual void add_message(int64_t id, const StoredMessage& message) = 0;
  virtual void close(const std::string& metadata) = 0;
};

std::unique_ptr<StorageReader> read_sqlite(const std::filesystem::path& file);
std::unique_ptr<StorageReader> read_mcap(const std::filesystem::path& file);
std::unique_ptr<StorageWriter> write_sqlite(const std::filesystem::path& file);
std::unique_ptr<StorageWriter> write_mcap(const std::filesystem::path& file);

}  // namespace navforge::ros::bags
