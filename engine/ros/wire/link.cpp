#include "navforge/engine/ros/wire/link.hpp"

#include <arpa/inet.h>
#include <dds/dds.h>
#include <dds/ddsrt/log.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <filesystem>
#include <set>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/core/base/log.hpp"
#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/ros/wire/graph.hpp"
#include "navforge/engine/ros/wire/handshake_watch.hpp"
#include "navforge/engine/ros/wire/keys.hpp"
#include "navforge/engine/ros/wire/names.hpp"

namespace navforge::ros {
namespace {

sockaddr_in resolved(const char* flag, const std::string& host) {
  const addrinfo hints = {.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), "7400", &hints, &found))
    throw InputError("{} {} has no IPv4 address: {}", flag, excerpt(host), gai_strerror(error));
  const sockaddr_in place = *reinterpret_cast<sockaddr_in*>(found->ai_addr);
  freeaddrinfo(found);
  if (place.sin_addr.s_addr == 0 || ntohl(place.sin_addr.s_addr) >= 0xE0000000)
    throw InputError("{} {} must be the address of one host", flag, excerpt(host));
  return place;
}

// Connecting a datagram socket sends nothing, but picks the route.
std::string own_address(const LinkOptions& options) {
  if (!options.address.empty()) return inet_ntoa(resolved("--address", options.address).sin_addr);
  if (options.peers.empty()) return "127.0.0.1";
  sockaddr_in place = resolved("--peer", options.peers[0]);
  socklen_t size = sizeof(place);
  const int probe = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  auto* any = reinterpret_cast<sockaddr*>(&place);
  const int error = connect(probe, any, size) == 0 && getsockname(probe, any, &size) == 0 ? 0 : errno;
  close(probe);
  if (error != 0) throw JobError("cannot reach {}: {}", excerpt(options.peers[0]), std::strerror(error));
  return inet_ntoa(place.sin_addr);
}

// Packets stay under the MTU of a VPN, since one lost IP fragment loses them all. A reader's first
// acknowledgement waits for the heartbeat that Node::prompt_new_writers brings, as its second is 1 s later.
// The watermarks let a run that is faster than real time go on while acknowledgements are on their way.
std::string configuration(const LinkOptions& options) {
  const std::string address = own_address(options);
  std::string peers = fmt::format(R"(<Peer address="{}"/>)", address);
  for (const std::string& peer : options.peers)
    peers += fmt::format(R"(<Peer address="{}"/>)", inet_ntoa(resolved("--peer", peer).sin_addr));
  return fmt::format(R"(<CycloneDDS><Domain id="any">
    <General>
      <Interfaces><NetworkInterface address="{}" multicast="false"/></Interfaces>
      <AllowMulticast>false</AllowMulticast>
      <MaxMessageSize>1372B</MaxMessageSize><MaxRexmitMessageSize>1372B</MaxRexmitMessageSize>
      <FragmentSize>1100B</FragmentSize>
    </General>
    <Discovery>
      <ParticipantIndex>auto</ParticipantIndex><MaxAutoParticipantIndex>32</MaxAutoParticipantIndex>
      <SPDPInterval>2s</SPDPInterval><Peers>{}</Peers>
    </Discovery>
    <Internal>
      <MultipleReceiveThreads>false</MultipleReceiveThreads><MaxSampleSize>80MB</MaxSampleSize>
      <PreEmptiveAckDelay>30ms</PreEmptiveAckDelay>
      <Watermarks><WhcHighInit>500kB</WhcHighInit><WhcAdaptive>false</WhcAdaptive></Watermarks>
    </Internal>
  </Domain></CycloneDDS>)",
                     address, peers);
}

std::set<int> datagram_sockets() {
  std::set<int> sockets;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const int descriptor = std::stoi(entry.path().filename());
    int protocol = 0;
    socklen_t size = sizeof(protocol);
    if (getsockopt(descriptor, SOL_SOCKET, SO_PROTOCOL, &protocol, &size) == 0 && protocol == IPPROTO_UDP)
      sockets.insert(descriptor);
  }
  return sockets;
}

// Cyclone binds 0.0.0.0 whatever its interface. A socket tied to a device takes packets from that one alone.
void confine_to_loopback(const std::set<int>& earlier) {
  for (const int descriptor : datagram_sockets()) {
    if (!earlier.contains(descriptor) && setsockopt(descriptor, SOL_SOCKET, SO_BINDTODEVICE, "lo", 2) != 0)
      throw JobError("cannot confine DDS to this host, which takes Linux 5.7: {}", std::strerror(errno));
  }
}

// A broken link would otherwise fill the terminal, a line for each packet.
void pass_on_log(void* /*context*/, const dds_log_data_t* line) {
  static std::atomic<dds_time_t> next_ns = 0;
  const dds_time_t now_ns = dds_time();
  if (now_ns < next_ns) return;
  next_ns = std::max<dds_time_t>(next_ns, now_ns - DDS_SECS(30)) + DDS_SECS(10);
  warn(fmt::format("DDS: {}", trim({line->message, line->size})));
}

}  // namespace

Link::Link(const LinkOptions& options) : names_(std::make_unique<Names>(options)) {
  const bool is_remote = !options.peers.empty() || !options.address.empty();
  if (is_remote && options.keys.empty() && !options.open_network)
    throw InputError(
        "a link to another host needs --keys DIR, which `navforge keys` makes; or --open-network, which lets "
        "anyone who can reach this host drive the car");
  if (options.open_network && !is_remote) throw InputError("--open-network needs --peer or --address");
  const std::unique_ptr<dds_qos_t, void (*)(dds_qos_t*)> qos(dds_create_qos(), dds_delete_qos);
  constexpr std::string_view kEnclave = "enclave=/;";  // by which ROS 2 knows one of its own
  dds_qset_userdata(qos.get(), kEnclave.data(), kEnclave.size());
  if (!options.keys.empty()) {
    for (const auto& [name, value] : security_properties(options.keys))
      dds_qset_prop(qos.get(), name.c_str(), value.c_str());
  }

  dds_set_log_sink(pass_on_log, nullptr);
  const std::set<int> earlier = datagram_sockets();
  domain_ = dds_create_domain(options.domain, configuration(options).c_str());
  if (domain_ < 0) throw JobError("cannot join DDS domain {} at {}", options.domain, own_address(options));
  // The domain owns all sockets, and delivers nothing until it has a participant.
  if (!is_remote) confine_to_loopback(earlier);
  participant_ = dds_create_participant(options.domain, qos.get(), nullptr);
  if (participant_ < 0) {
    dds_delete(domain_);
    if (!options.keys.empty()) throw InputError("DDS refuses the keys in {}", options.keys);
    throw JobError("cannot start DDS: {}", dds_strretcode(participant_));
  }
  const bool for_humble =
      options.distro == "humble" || options.distro == "galactic" || options.distro == "foxy";
  graph_ = std::make_unique<Graph>(participant_, names_->name_space(), for_humble);
  if (!options.keys.empty()) handshake_watch_ = std::jthread(watch_handshakes, participant_);
}

Link::~Link() {
  handshake_watch_ = {};
  dds_delete(domain_);
}

}  // namespace navforge::ros
