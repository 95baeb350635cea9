#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

namespace navforge::gnss {

/// The values are RINEX's letters.
enum class System : char {
  kGps = 'G',
  kGalileo = 'E',
  kBeidou = 'C',
  kGlonass = 'R',
  kQzss = 'J',
  kSbas = 'S',
  kNavic = 'I'
};

using Systems = std::set<System>;

class SystemModel;
const SystemModel& gps_model();
const SystemModel& galileo_model();
const SystemModel& beidou_model();
const SystemModel& glonass_model();
const SystemModel& qzss_model();
const SystemModel& sbas_model();
const SystemModel& navic_model();

/// As in NMEA 4.11.
struct NmeaNames {
  std::string_view talker;
  int system_id;
  int number_offset = 0;
};

struct SystemFacts {
  System system;
  std::string_view name;
  const SystemModel& (*model)();
  // Those that have codes, numbered as in RINEX.
  int first_prn;
  int last_prn;
  NmeaNames nmea;
  /// Whole seconds by which the system's time is behind GPS time. GLONASS follows UTC instead.
  int64_t time_lag_s = 0;
};

inline constexpr int kGpsPrnCount = 32;
inline constexpr int kQzssPrnOffset = 192;  // J01 is PRN 193
inline constexpr int kSbasPrnOffset = 100;  // S20 is PRN 120

inline constexpr std::array<SystemFacts, 7> kSystems = {{
    {System::kGps, "GPS", gps_model, 1, kGpsPrnCount, {"GP", 1}},
    {System::kGalileo, "Galileo", galileo_model, 1, 36, {"GA", 3}},
    {System::kBeidou, "BeiDou", beidou_model, 1, 63, {"GB", 4}, 14},
    {System::kGlonass, "GLONASS", glonass_model, 1, 24, {"GL", 2, 64}},
    {System::kQzss, "QZSS", qzss_model, 1, 10, {"GQ", 5}},
    {System::kSbas, "SBAS", sbas_model, 20, 58, {"GP", 1, 13}},
    {System::kNavic, "NavIC", navic_model, 1, 14, {"GI", 6}},
}};

inline constexpr size_t kSatelliteCount = [] {
  size_t count = 0;
  for (const SystemFacts& facts : kSystems) count += facts.last_prn - facts.first_prn + 1;
  return count;
}();

constexpr const SystemFacts& facts_of(System system) {
  size_t row = 0;
  while (kSystems.at(row).system != system) ++row;
  return kSystems[row];
}

struct SatelliteId {
  System system = System::kGps;
  int prn = 0;  // for GLONASS, the slot

  auto operator<=>(const SatelliteId&) const = default;
};

constexpr bool has_code(SatelliteId satellite) {
  const SystemFacts& facts = facts_of(satellite.system);
  return facts.first_prn <= satellite.prn && satellite.prn <= facts.last_prn;
}

/// These send D2 instead of D1, and their elements are referred to a plane tilted by 5 degrees.
constexpr bool is_beidou_geo(SatelliteId satellite) {
  return satellite.system == System::kBeidou && (satellite.prn <= 5 || satellite.prn >= 59);
}

/// "G01"
std::string to_string(SatelliteId satellite);
std::optional<SatelliteId> parse_satellite(std::string_view text);
/// "J02 to J04, J07": those of one system in a sorted list.
std::string describe_satellites(std::span<const SatelliteId> sorted, System system);
/// "G01 to G32, E01 to E36" and so on.
std::string describe_all_satellites();

}  // namespace navforge::gnss
