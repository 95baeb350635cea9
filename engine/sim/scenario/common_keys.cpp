#include "navforge/engine/sim/scenario/common_keys.hpp"

#include "navforge/engine/core/base/text.hpp"
#include "navforge/engine/gnss/sky/sky.hpp"

namespace navforge::sim {
namespace {

constexpr std::string_view kOneOfTheSky = R"(must be one of the sky's satellites, written like "G05")";

}  // namespace

Mount read_mount(const Keys& keys) {
  const Eigen::Vector3d zero = Eigen::Vector3d::Zero();
  return {keys.vector3("position_m", zero, {-100, 100}, "Its place in the body frame."),
          rotation_from_rpy_deg(
              keys.vector3("rpy_deg", zero, kAngleDeg, "Its roll, pitch and yaw in the body frame."))};
}

RunSpan read_run_span(const Keys& keys) {
  RunSpan span = {ns_from_seconds(keys.number("from_s", 0, kEventTimeS, "When it begins."))};
  if (const auto to_s = keys.optional_number("to_s", kEventTimeS, {"The first instant after it.", "never"}))
    span.to_ns = ns_from_seconds(*to_s);
  keys.check(span.to_ns > span.from_ns, "to_s", "must be later than from_s");
  return span;
}

std::vector<const gnss::Signal*> read_signals(const Keys& keys, const std::vector<std::string>& fallback,
                                              config::Help help) {
  std::vector<const gnss::Signal*> signals;
  for (const size_t row : keys.choices("signals", fallback, names_of(gnss::signal_table()), help))
    signals.push_back(&gnss::signal_table()[row]);
  keys.check(!signals.empty(), "signals", "must list at least one signal");
  return signals;
}

gnss::SatelliteId read_satellite(const Keys& keys) {
  const std::optional<gnss::SatelliteId> satellite =
      gnss::parse_satellite(keys.text("satellite", kRequired, "A satellite that transmits, such as `G05`."));
  keys.check(satellite.has_value(), "satellite", kOneOfTheSky);
  return satellite.value_or(gnss::SatelliteId());
}

std::optional<gnss::SatelliteId> read_optional_satellite(const Keys& keys, config::Help help) {
  const std::optional<std::string> name = keys.optional_text("satellite", help);
  const std::optional<gnss::SatelliteId> satellite = name ? gnss::parse_satellite(*name) : std::nullopt;
  keys.check(!name || satellite, "satellite", kOneOfTheSky);
  return satellite;
}

void check_in_sky(const Location& at, gnss::SatelliteId satellite, const gnss::Sky& sky) {
  if (std::ranges::count(sky.satellites(), satellite) == 0) throw at.error("satellite", kOneOfTheSky);
}

std::optional<std::vector<gnss::SatelliteId>> read_satellites(const Keys& keys, config::Help help) {
  std::vector<gnss::SatelliteId> listed;
  for (const std::string& name : keys.texts("satellites", help)) {
    const std::optional<gnss::SatelliteId> satellite = gnss::parse_satellite(name);
    if (!satellite) {
      throw keys.error("satellites", fmt::format(R"(must list satellites ({}), and "{}" is not one)",
                                                 gnss::describe_all_satellites(), excerpt(name)));
    }
    keys.check(std::ranges::count(listed, *satellite) == 0, "satellites",
               fmt::format("must not list {} twice", to_string(*satellite)));
    listed.push_back(*satellite);
  }
  return keys.has("satellites") ? std::optional(listed) : std::nullopt;
}

std::vector<gnss::SatelliteId> satellites_in_sky(const Location& at,
                                                 const std::optional<std::vector<gnss::SatelliteId>>& listed,
                                                 const gnss::Sky& sky) {
  const std::span<const gnss::SatelliteId> all = sky.satellites();
  if (!listed) return {all.begin(), all.end()};
  for (const gnss::SatelliteId satellite : *listed) {
    if (std::ranges::count(all, satellite) == 0)
      throw at.error("satellites", R"(must list satellites of the sky, each once, written like "G05")");
  }
  return *listed;
}

std::vector<Eigen::Vector2d> read_points(const Keys& keys, std::string_view key, std::string_view allowed,
                                         config::Help help) {
  std::vector<Eigen::Vector2d> points_m;
  for (const std::vector<double>& row : keys.rows(key, kOnMapM, help)) {
    if (row.size() != 2) throw keys.error(key, allowed);
    points_m.emplace_back(row[0], row[1]);
  }
  return points_m;
}

std::string read_new_name(const Keys& keys, const std::string& fallback, const config::Words& earlier,
                          config::Help help) {
  std::string name = keys.name("name", fallback, help);
  for (const std::string_view other : earlier)
    keys.check(lower_case(other) != lower_case(name), "name", "must differ from the names before it");
  return name;
}

}  // namespace navforge::sim
