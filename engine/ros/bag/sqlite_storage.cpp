#include "navforge/engine/ros/bag/database.hpp"
#include "navforge/engine/ros/bag/storage.hpp"

namespace navforge::ros::bags {
namespace {

// A run that fails is made again, so there is no journal. Large pages waste less beside a scan.
constexpr const char* kBagSchema = R"(
  PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;
  CREATE TABLE schema(schema_version INTEGER PRIMARY KEY, ros_distro TEXT NOT NULL);
  CREATE TABLE metadata(id INTEGER PRIMARY KEY, metadata_version INTEGER NOT NULL, metadata TEXT NOT NULL);
  CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT NOT NULL, type TEXT NOT NULL,
                      serialization_format TEXT NOT NULL, offered_qos_profiles TEXT NOT NULL);
  CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER NOT NULL, timestamp INTEGER NOT NULL,
                        data BLOB NOT NULL);
  CREATE INDEX timestamp_idx ON messages (timestamp ASC);
  INSERT INTO schema VALUES (3, 'humble');)";

class SqliteMessages final : public StorageReader::Messages {
 public:
  SqliteMessages(const std::filesystem::path& file, const std::string& topic, const std::string& type)
      : database_(file, Database::Use::kRead),
        rows_(database_,
              "SELECT timestamp, data FROM messages WHERE topic_id IN (SELECT id FROM topics WHERE "
              "name IN (?1, '/' || ?1) AND type = ?2) ORDER BY timestamp, id") {
    rows_.with(topic, type);
  }

  std::optional<StoredMessage> next() override {
    if (!rows_.step()) return std::nullopt;
    return StoredMessage{rows_.integer(0), rows_.bytes(1)};
  }

 private:
  Database database_;
  Statement rows_;
};

class SqliteReader final : public StorageReader {
 public:
  explicit SqliteReader(std::filesystem::path file) : file_(std::move(file)) {
    const Database database(file_, Database::Use::kRead);
    Statement used(database, "SELECT name, type FROM topics WHERE id IN (SELECT topic_id FROM messages)");
    while (used.step()) types.emplace(used.text(0), used.text(1));
    Statement span(database,
                   "SELECT (SELECT min(timestamp) FROM messages), (SELECT max(timestamp) FROM messages)");
    if (types.empty() || !span.step()) return;
    first_ns = span.integer(0);
    last_ns = span.integer(1);
  }

  std::unique_ptr<Messages> messages(const std::string& topic, const std::string& type) const override {
    return std::make_unique<SqliteMessages>(file_, topic, type);
  }

 private:
  std::filesystem::path file_;
};

Database new_bag_database(const std::filesystem::path& file) {
  Database database(file, Database::Use::kCreate);
  database.run(kBagSchema);
  return database;
}

class SqliteWriter final : public StorageWriter {
 public:
  explicit SqliteWriter(const std::filesystem::path& file)
      : database_(new_bag_database(file)),
        insert_(database_, "INSERT INTO messages(topic_id, timestamp, data) VALUES (?, ?, ?)") {}

  void add_topic(int64_t id, const std::string& name, const std::string& type,
                 const std::string& qos) override {
    Statement(database_, "INSERT INTO topics VALUES (?, ?, ?, 'cdr', ?)").with(id, name, type, qos).step();
  }
  void add_message(int64_t id, const StoredMessage& message) override {
    insert_.with(id, message.received_ns, message.bytes).step();
  }
  void close(const std::string& metadata) override {
    Statement(database_, "INSERT INTO metadata VALUES (1, 5, ?)").with(metadata).step();
    database_.run("COMMIT");
  }

 private:
  Database database_;
  Statement insert_;
};

}  // namespace

std::unique_ptr<StorageReader> read_sqlite(const std::filesystem::path& file) {
  return std::make_unique<SqliteReader>(file);
}

std::unique_ptr<StorageWriter> write_sqlite(const std::filesystem::path& file) {
  return std::make_unique<SqliteWriter>(file);
}

}  // namespace navforge::ros::bags
