#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>

#include "navforge/engine/ros/wire/link.hpp"
#include "navforge/engine/ros/wire/topics.hpp"

namespace navforge::ros {

using Renames = std::map<std::string, std::string, std::less<>>;

/// Changes the frames that messages name.
class FrameNames {
 public:
  /// From navforge's names to those on the wire. Throws InputError if two would become one.
  explicit FrameNames(Renames renames);
  /// From those on the wire to navforge's.
  FrameNames reversed() const;

  const char* of(const char* frame) const;
  /// Calls `use` with a message that differs from this one only in its frames.
  void apply(const AnyTopic& topic, const void* message, const std::function<void(const void*)>& use) const;

 private:
  FrameNames() = default;

  Renames renames_;
};

/// What this process's topics and frames are called on the wire.
class Names {
 public:
  /// Throws InputError.
  explicit Names(const LinkOptions& options);

  /// Empty, or like "/car1".
  const std::string& name_space() const { return name_space_; }
  /// As "/car1/scan". Any thread may call.
  std::string topic(const std::string& own_name) const;
  /// Of the rules for topics that have not been asked for.
  void warn_of_unused_rules() const;

  const FrameNames& frames_sent() const { return frames_sent_; }
  const FrameNames& frames_received() const { return frames_received_; }

 private:
  std::string name_space_;
  Renames topics_;
  FrameNames frames_sent_;
  FrameNames frames_received_;
  mutable std::mutex mutex_;
  mutable std::set<std::string> used_;
};

}  // namespace navforge::ros
