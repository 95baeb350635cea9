#pragma once

#include <chrono>
#include <functional>
#include <map>

#include "navforge/engine/ros/wire/link.hpp"
#include "navforge/engine/ros/wire/topics.hpp"

namespace navforge::ros {

using Steady = std::chrono::steady_clock;

/// Answers one call of a service, at once or later, on the thread that spins.
using Answer = std::function<void(bool success, const std::string& message)>;

/// A named node, whose writers and readers one thread serves. Once its topics are advertised, any thread may
/// publish.
class Node final : public Outlet {
 public:
  Node(const Link& link, std::string name);
  ~Node() override;
  Node(const Node&) = delete;

  void advertise(const AnyTopic& topic) override;
  bool has_reader(const AnyTopic& topic) const;

  /// `take` is called from spin(). The message lasts until it returns.
  template <class Message>
  void subscribe(const Topic<Message>& topic,
                 std::type_identity_t<std::function<void(const Message&)>> take) {
    add_reader(topic, [take = std::move(take)](const void* message) {
      take(*static_cast<const Message*>(message));
    });
  }

  /// `take` is called from spin(), like a subscriber's. Throws InputError if the keys forbid the service.
  template <class Request, class Response>
  void serve(const Service<Request, Response>& service,
             std::type_identity_t<std::function<void(const Request&, Answer)>> take) {
    advertise(service.reply);
    add_reader(service.request, [this, &service, take = std::move(take)](const void* message) {
      const auto& request = *static_cast<const Request*>(message);
      take(request, [this, &service, call = request.call](bool success, const std::string& text) {
        reply(service.reply, [=, this, &service] {
          Response response = {call, success};
          if constexpr (requires { response.message; }) response.message = const_cast<char*>(text.c_str());
          write(service.reply, &response);
        });
      });
    });
  }

  /// Waits for a message or the deadline, then hands over all that have come, in the order of subscribing.
  void spin(Steady::time_point deadline);

 private:
  struct Reader {
    AnyTopic topic;
    int32_t entity;
    std::function<void(const void*)> take;
    int32_t spare = 0;  // never read; see prompt_new_writers
  };

  struct Reply {
    const AnyTopic* topic;
    std::function<void()> send;
    Steady::time_point latest;
  };

  void reply(const AnyTopic& topic, std::function<void()> send);
  void send_replies();
  void remove(int32_t entity) const;
  void write(const AnyTopic& topic, const void* message) override;
  void add_reader(const AnyTopic& topic, std::function<void(const void*)> take);
  void prompt_new_writers(Reader& reader) const;
  int32_t create(const AnyTopic& topic, bool is_writer) const;

  const Link& link_;
  std::string name_;
  int32_t waitset_;
  std::map<std::string, int32_t> writers_;
  std::vector<Reader> readers_;
  std::vector<Reply> replies_;
};

}  // namespace navforge::ros
