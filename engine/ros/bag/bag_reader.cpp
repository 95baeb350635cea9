#include "navforge/engine/ros/bag/bag_reader.hpp"

#include <algorithm>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/ros/bag/bag_paths.hpp"

namespace navforge::ros::bags {
namespace {

bool is_ground_truth(std::string_view name) {
  return name.find(topics::kTruth.name) != std::string_view::npos;
}

std::string_view without_slash(std::string_view name) { return name.substr(name.starts_with('/') ? 1 : 0); }

std::string topic_list(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "/" : ", /") + excerpt(name);
  return text.empty() ? "none" : text;
}

}  // namespace

BagReader::BagReader(const std::filesystem::path& path) : name_(path.string()) {
  std::multimap<int64_t, std::pair<std::filesystem::path, std::unique_ptr<StorageReader>>> by_start;
  for (const std::filesystem::path& file : storage_paths(path)) {
    std::unique_ptr<StorageReader> storage = is_mcap(file) ? read_mcap(file) : read_sqlite(file);
    if (storage->types.empty()) continue;
    for (const auto& [topic, type] : storage->types) {
      if (!is_ground_truth(topic)) types_.emplace(without_slash(topic), type);
    }
    const int64_t start_ns = storage->first_ns;
    first_ns_ = std::min(first_ns_, start_ns);
    last_ns_ = std::max(last_ns_, storage->last_ns);
    by_start.emplace(start_ns, std::pair(file, std::move(storage)));
  }
  for (auto& [start_ns, part] : by_start) {
    files_.push_back(part.first);
    storages_.push_back(std::move(part.second));
  }
}

bool BagReader::has(const AnyTopic& topic) const {
  const auto found = types_.find(topic.name);
  return found != types_.end() && found->second == type_name(topic);
}

std::vector<std::string> BagReader::names_like(const AnyTopic& usual) const {
  std::vector<std::string> names;
  for (const auto& [name, type] : types_) {
    if (type == type_name(usual)) names.push_back(name);
  }
  return names;
}

std::optional<std::string> BagReader::find_name(const AnyTopic& usual, std::string_view given,
                                                std::string_view flag) const {
  const std::vector<std::string> names = names_like(usual);
  std::string wanted(given.empty() ? std::string_view(usual.name) : without_slash(given));
  if (std::ranges::count(names, wanted) > 0) return wanted;
  if (is_ground_truth(given))
    throw InputError("{} is {}, but ground truth is never read", flag, excerpt(given));
  if (!given.empty()) {
    throw InputError("{} is {}; it must be one of the {} topics that have messages in {}: {}", flag,
                     excerpt(given), type_name(usual), name_, topic_list(names));
  }
  if (names.size() > 1)
    throw InputError("{} has several {} topics; name one with {}: {}", name_, type_name(usual), flag,
                     topic_list(names));
  return names.empty() ? std::nullopt : std::optional(names[0]);
}

void BagReader::refuse_without(std::string_view what) const {
  std::vector<std::string> names;
  names.reserve(types_.size());
  for (const auto& [name, type] : types_) names.push_back(name);
  throw InputError("{} has no messages of {}; its topics are: {}", name_, what, topic_list(names));
}

const void* AnyCursor::next_message() {
  std::optional<StoredMessage> stored;
  for (stored = messages_ ? messages_->next() : std::nullopt; !stored; stored = messages_->next()) {
    messages_.reset();
    if (files_opened_ == bag_.files().size()) return nullptr;
    messages_ = bag_.storage(files_opened_++).messages(topic_.name, type_name(topic_));
  }
  ++count_;
  received_ns_ = stored->received_ns;
  const std::span<const char> bytes = stored->bytes;
  message_ = decode(topic_, bytes);
  if (message_) return message_.get();

  constexpr std::string_view kZstdMagic = "\x28\xb5\x2f\xfd";
  if (std::string_view(bytes.data(), bytes.size()).starts_with(kZstdMagic))
    throw InputError("{} is compressed message by message, which is not read; {}", bag_.name(),
                     kHowToConvertBag);
  throw InputError("message {} on {} is corrupt: it is no {} in CDR", count_, name(), type_name(topic_));
}

}  // namespace navforge::ros::bags
