#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace navforge::ros {

class Graph;
class Names;

struct LinkOptions {
  int domain = 0;
  std::string name_space;
  std::vector<std::string> peers;  // other hosts, by name or IPv4 address
  std::string address;             // of this host; by default the one that leads to the first peer
  std::string keys;                // one side's folder from `make_keys`
  bool open_network = false;
  std::vector<std::string> topic_rules;  // each FROM:=TO
  std::vector<std::string> frame_rules;
  std::string distro = "jazzy";  // of the nodes that are to see ours by name
};

/// This process's place in a DDS domain. It never multicasts, and with no peer or address it neither hears
/// nor reaches another host.
class Link {
 public:
  /// Throws InputError for options that are wrong or unsafe, and JobError if DDS does not start.
  explicit Link(const LinkOptions& options);
  ~Link();
  Link(const Link&) = delete;

  int32_t participant() const { return participant_; }
  const Names& names() const { return *names_; }
  Graph& graph() const { return *graph_; }

 private:
  std::unique_ptr<Names> names_;
  std::unique_ptr<Graph> graph_;
  int32_t domain_ = 0;
  int32_t participant_ = 0;
  std::jthread handshake_watch_;
};

}  // namespace navforge::ros
