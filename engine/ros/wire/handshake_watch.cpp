#include "navforge/engine/ros/wire/handshake_watch.hpp"

#include <dds/dds.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <map>

#include "navforge/engine/ros/wire/cyclone_repairs.h"

namespace navforge::ros {
namespace {

using Guid = std::array<uint8_t, 16>;

template <class Sample>
void take_discoveries(dds_entity_t reader, const auto& visit) {
  dds_sample_info_t info;
  for (void* sample = nullptr; dds_take(reader, &sample, &info, 1, 1) == 1; sample = nullptr) {
    visit(*static_cast<const Sample*>(sample), info.valid_data && info.instance_state == DDS_IST_ALIVE);
    dds_return_loan(reader, &sample, 1);
  }
}

}  // namespace

void watch_handshakes(const std::stop_token& stop, int32_t participant) {
  // The two sides may find each other some announcements apart, which are 2 s each.
  constexpr int kPatienceS = 10;
  const auto reader_of = [&](dds_entity_t topic) {
    return dds_create_reader(participant, topic, nullptr, nullptr);
  };
  const dds_entity_t participants = reader_of(DDS_BUILTIN_TOPIC_DCPSPARTICIPANT);
  const dds_entity_t endpoints[] = {reader_of(DDS_BUILTIN_TOPIC_DCPSPUBLICATION),
                                    reader_of(DDS_BUILTIN_TOPIC_DCPSSUBSCRIPTION)};
  std::map<Guid, std::optional<int>> silent_s;  // none, once it has shown a topic
  std::mutex mutex;
  std::unique_lock held(mutex);
  std::condition_variable_any woken;
  while (!woken.wait_for(held, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); })) {
    take_discoveries<dds_builtintopic_participant_t>(participants, [&](const auto& found, bool is_alive) {
      if (is_alive) {
        silent_s.emplace(std::to_array(found.key.v), 0);
      } else {
        silent_s.erase(std::to_array(found.key.v));
      }
    });
    for (const dds_entity_t reader : endpoints) {
      take_discoveries<dds_builtintopic_endpoint_t>(reader, [&](const auto& found, bool is_alive) {
        if (is_alive) silent_s[std::to_array(found.participant_key.v)].reset();
      });
    }
    for (auto& [guid, seconds] : silent_s) {
      if (seconds && ++*seconds % kPatienceS == 0) navforge_forget_participant(guid.data());
    }
  }
}

}  // namespace navforge::ros
