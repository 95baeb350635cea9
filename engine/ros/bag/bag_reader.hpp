#pragma once

#include <map>
#include <optional>

#include "navforge/engine/ros/bag/cdr.hpp"
#include "navforge/engine/ros/bag/storage.hpp"

namespace navforge::ros::bags {

/// A bag's files and topics. Topics are named without their first slash. Every failure is an InputError.
class BagReader {
 public:
  explicit BagReader(const std::filesystem::path& path);

  const std::string& name() const { return name_; }
  /// In order of time.
  const std::vector<std::filesystem::path>& files() const { return files_; }
  const StorageReader& storage(size_t file) const { return *storages_[file]; }
  /// From the first receipt to the last.
  double duration_s() const { return (static_cast<double>(last_ns_) - static_cast<double>(first_ns_)) / 1e9; }

  // A topic with no messages counts as absent, and so does any ground truth.
  bool has(const AnyTopic& topic) const;
  std::vector<std::string> names_like(const AnyTopic& usual) const;

  /// The topic that the user has `given` to `flag`; or else `usual`; or else the only one of its type.
  template <class Message>
  std::optional<Topic<Message>> find(const Topic<Message>& usual, std::string_view given,
                                     std::string_view flag) const {
    const std::optional<std::string> found = find_name(usual, given, flag);
    return found ? std::optional(Topic<Message>(*found, usual.delivery)) : std::nullopt;
  }
  template <class Message>
  Topic<Message> need(const Topic<Message>& usual, std::string_view given, std::string_view flag) const {
    if (const auto found = find(usual, given, flag)) return *found;
    refuse_without(type_name(usual));
  }
  [[noreturn]] void refuse_without(std::string_view what) const;

 private:
  std::optional<std::string> find_name(const AnyTopic& usual, std::string_view given,
                                       std::string_view flag) const;

  std::string name_;
  std::vector<std::filesystem::path> files_;
  std::vector<std::unique_ptr<StorageReader>> storages_;
  std::map<std::string, std::string> types_;  // by topic
  int64_t first_ns_ = INT64_MAX;
  int64_t last_ns_ = INT64_MIN;
};

/// One topic's messages, in the order of their receipt. The bag outlives it.
class AnyCursor {
 public:
  AnyCursor(const BagReader& bag, AnyTopic topic) : bag_(bag), topic_(std::move(topic)) {}
  AnyCursor(const AnyCursor&) = delete;

  /// Null at the end. A message lasts until the next call.
  const void* next_message();

  // Of the last message.
  int64_t received_ns() const { return received_ns_; }
  int64_t count() const { return count_; }
  /// For messages to the user.
  std::string name() const { return "/" + topic_.name + " of " + bag_.name(); }

 private:
  const BagReader& bag_;
  AnyTopic topic_;
  size_t files_opened_ = 0;
  std::unique_ptr<StorageReader::Messages> messages_;
  std::shared_ptr<const void> message_;
  int64_t received_ns_ = 0;
  int64_t count_ = 0;
};

template <class Message>
class Cursor : public AnyCursor {
 public:
  Cursor(const BagReader& bag, const Topic<Message>& topic) : AnyCursor(bag, topic) {}
  const Message* next() { return static_cast<const Message*>(next_message()); }
};

}  // namespace navforge::ros::bags
