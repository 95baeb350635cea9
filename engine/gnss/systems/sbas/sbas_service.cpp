#include "navforge/engine/gnss/signals/fec.hpp"
#include "navforge/engine/gnss/systems/sbas/ionosphere_grid.hpp"
#include "navforge/engine/gnss/systems/sbas/sbas.hpp"

// What an SBAS satellite sends when. Its corrections are the truth less what GPS broadcasts.
namespace navforge::gnss {
namespace sbas {
namespace {

constexpr int kIodp = 0;
constexpr int kUdreOf1M = 2;  // 1.25 m

// Of each six seconds, the first three have fast corrections, and the others are slots for all the rest. That
// comes round in a cycle, which keeps to the intervals of RTCA DO-229, table A-25.
constexpr int64_t kFrameS = 6;
constexpr int kFastGroups = 3;
constexpr int64_t kCycleS = 90;
constexpr int64_t kThirdS = kCycleS / 3;  // each starts with the mask and the orbit
constexpr int kOtherSlotsInThird = 13;
constexpr int kLongTermMessages = kGpsPrnCount / kLongTermPerMessage;
constexpr int kFirstLongTermSlot = 3;

GpsTime whole_second(int64_t second) { return {second * kNsPerSecond}; }

// Slots count from the first after the mask and the orbit.
int64_t second_of_slot(int slot) {
  const int in_third = slot % kOtherSlotsInThird + 2;
  return slot / kOtherSlotsInThird * kThirdS + in_third / 3 * kFrameS + kFastGroups + in_third % 3;
}

// The last second before `now` that is `into_s` into a period.
int64_t last_before(int64_t now, int64_t into_s, int64_t period_s) {
  return now - 1 - floor_mod(now - 1 - into_s, period_s);
}

class Service {
 public:
  Service(const Sky& sky, SatelliteId sender) : sky_(sky), sender_(sender), grid_(sky) {
    std::ranges::copy_if(sky.constellation().satellites(), std::back_inserter(mask_),
                         [](SatelliteId id) { return id.system == System::kGps; });
    mask_.push_back(sender);
  }

  Message message_at(int64_t second) const {
    const GpsTime now = whole_second(second);
    if (floor_mod(second, kFrameS) < kFastGroups) return fast_message(second);
    if (floor_mod(second, kThirdS) == kFastGroups) return mask_message();
    if (floor_mod(second, kThirdS) == kFastGroups + 1) return geo_navigation(broadcast(sender_, now));
    int slot = 0;
    while (second_of_slot(slot) != floor_mod(second, kCycleS)) ++slot;
    if (slot == 0) return fast_degradation(kIodp, 1, mask_.size(), 15);
    if (slot == 1) return geo_almanacs(std::array{broadcast(sender_, now)}, now);
    if (slot == 2) return degradation_message();
    if (slot < kFirstLongTermSlot + kLongTermMessages)
      return long_term_message(slot - kFirstLongTermSlot, now);
    const size_t number = slot - kFirstLongTermSlot - kLongTermMessages;
    return number < grid_.message_count() ? grid_.message(number, now) : Message{63};
  }

 private:
  Ephemeris broadcast(SatelliteId satellite, GpsTime time) const {
    return sky_.constellation().broadcast(satellite, time).ephemeris;
  }

  // A new issue is taken up once receivers have had time to decode it.
  Ephemeris corrected_issue(SatelliteId satellite, GpsTime time) const {
    return broadcast(satellite, time - kHandoverNs);
  }

  Message mask_message() const {
    std::vector<int> prns;
    prns.reserve(mask_.size());
    for (const SatelliteId satellite : mask_)
      prns.push_back(satellite.prn + (satellite == sender_ ? kSbasPrnOffset : 0));
    return prn_mask(prns, kIodp);
  }

  // Type 10 says that nothing degrades, and gives the intervals of the long-term corrections, the orbit and
  // the grid.
  static Message degradation_message() {
    return {10, pack({Bits(30),
                      {kCycleS, 9},
                      Bits(10),
                      {kCycleS, 9},
                      Bits(20),
                      {kThirdS, 9},
                      Bits(16),
                      {kCycleS, 9}})};
  }

  // As a receiver decodes it.
  LongTermCorrection long_term(size_t index, GpsTime time) const {
    const Ephemeris issue = corrected_issue(mask_[index], time);
    const SatelliteState truth = sky_.phase_centre_state(mask_[index], time);
    const SatelliteState told = state_at(issue, time);
    return {static_cast<int>(index) + 1, issue.as<GpsTerms>().iode(),
            (truth.ecef_m - told.ecef_m).unaryExpr([](double m) { return kLongTermPosition.rounded(m); }),
            kLongTermClock.rounded(truth.clock_s - told.clock_s)};
  }

  Message long_term_message(size_t number, GpsTime time) const {
    std::array<LongTermCorrection, kLongTermPerMessage> corrections;
    for (size_t i = 0, index = number * kLongTermPerMessage;
         i < corrections.size() && index + 1 < mask_.size(); ++i, ++index)
      corrections[i] = long_term(index, time);
    return long_term_corrections(kIodp, corrections);
  }

  // Where a receiver puts the satellite and its clock, from the messages that have been sent.
  SatelliteState believed_state(size_t index, int64_t second) const {
    const GpsTime now = whole_second(second);
    if (mask_[index] == sender_)
      return state_at(broadcast(sender_, whole_second(last_before(second, kFastGroups + 1, kThirdS))), now);
    const GpsTime sent = whole_second(last_before(
        second, second_of_slot(kFirstLongTermSlot + static_cast<int>(index / kLongTermPerMessage)), kCycleS));
    const LongTermCorrection correction = long_term(index, sent);
    const SatelliteState told = state_at(corrected_issue(mask_[index], sent), now);
    return {told.ecef_m + correction.ecef_m, told.clock_s + correction.clock_s};
  }

  // It takes all that is left of the range's error at the receiver's latest waypoint.
  FastCorrection fast_correction(size_t index, int64_t second) const {
    constexpr double kMostOrbitErrorM = 10;
    const SatelliteId satellite = mask_[index];
    const GpsTime now = whole_second(second);
    const EventEffect events = effect_of(sky_.events(), satellite, now);
    if (events.outage || !sky_.flight(satellite, now).broadcast.on_air.contains(now)) return {};
    const SatelliteState truth = sky_.phase_centre_state(satellite, now);
    const SatelliteState believed = believed_state(index, second);
    const Eigen::Vector3d user_m = ecef_from_geodetic(sky_.waypoint_at(now).place);
    const double added_m = (believed.ecef_m - user_m).norm() - (truth.ecef_m - user_m).norm() +
                           kSpeedOfLightMps * (truth.clock_s - believed.clock_s) + events.stepped_m +
                           events.ramped_m;
    const bool usable = is_healthy(broadcast(satellite, now), '1') && kFastCorrection.holds(added_m) &&
                        (believed.ecef_m - truth.ecef_m).norm() < kMostOrbitErrorM;
    return usable ? FastCorrection{added_m, kUdreOf1M} : FastCorrection{0, kDoNotUse};
  }

  Message fast_message(int64_t second) const {
    const auto group = static_cast<size_t>(floor_mod(second, kFrameS));
    if (group * kFastPerMessage >= mask_.size()) return {63};
    std::array<FastCorrection, kFastPerMessage> corrections;
    for (size_t i = 0, index = group * kFastPerMessage; i < corrections.size() && index < mask_.size();
         ++i, ++index)
      corrections[i] = fast_correction(index, second);
    return fast_corrections(static_cast<int>(group),
                            static_cast<int>(floor_mod(floor_div(second, kFrameS), 3)), kIodp, corrections);
  }

  const Sky& sky_;
  SatelliteId sender_;
  IonosphereGrid grid_;
  std::vector<SatelliteId> mask_;
};

}  // namespace
}  // namespace sbas

Bits sbas_message(const Sky& sky, SatelliteId satellite, GpsTime start) {
  return framed(sbas::Service(sky, satellite).message_at(start.ns / kNsPerSecond), start);
}

// The convolution runs on across messages, so a frame needs the end of the one before.
Frame sbas_frame(const Sky& sky, SatelliteId satellite, GpsTime time) {
  using namespace sbas;
  const Service service(sky, satellite);
  const auto bits_at = [&](int64_t second) {
    return framed(service.message_at(second), whole_second(second));
  };
  const int64_t first = floor_div(time.ns, kFrameS * kNsPerSecond) * kFrameS;
  Bits bits;
  for (int64_t second = first; second < first + kFrameS; ++second)
    bits = pack({std::move(bits), bits_at(second)});
  return {whole_second(first), 2'000'000, convolved(bits, bits_at(first - 1))};
}

}  // namespace navforge::gnss
