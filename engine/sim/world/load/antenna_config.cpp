#include "navforge/engine/sim/world/load/surroundings_config.hpp"

namespace navforge::sim {
namespace {

std::vector<double> read_rising_angles(const Keys& table, std::string_view key, Range range,
                                       config::Help help) {
  std::vector<double> angles_deg = table.numbers(key, range, help);
  table.check(
      !angles_deg.empty() && std::ranges::adjacent_find(angles_deg, std::greater_equal()) == angles_deg.end(),
      key, "must list at least one angle, each greater than the one before");
  return angles_deg;
}

// Measured phases wrap, so each is moved by whole turns to be nearest to its neighbour. A phase that still
// goes once round with the azimuth is the wind-up of circular polarisation, which the sky has.
void read_phase_table(const Keys& table, const std::vector<double>& elevations_deg, AntennaPattern& pattern) {
  constexpr Range kPhaseDeg = {-3600, 3600};
  const config::Help phases = {"How far it advances the carrier, in the same shape as `gain_db`.", "0"};
  Keys::Rows rows;
  if (table.applies(!table.has("azimuth_deg"))) rows = {table.numbers("phase_deg", kPhaseDeg, phases)};
  if (table.applies(table.has("azimuth_deg"))) rows = table.rows("phase_deg", kPhaseDeg, phases);
  if (!table.has("phase_deg")) return;
  const auto has_elevations = [&](const std::vector<double>& row) {
    return row.size() == elevations_deg.size();
  };
  table.check(rows.size() == pattern.cuts.size() && std::ranges::all_of(rows, has_elevations), "phase_deg",
              "must have a phase for each value of gain_db");
  const auto bring_near = [](double& phase_deg, double other_deg) {
    phase_deg = other_deg + std::remainder(phase_deg - other_deg, 360);
  };
  for (size_t i = 0; i < rows.size(); ++i) {
    if (i > 0) bring_near(rows[i].back(), rows[i - 1].back());
    for (size_t k = rows[i].size() - 1; k > 0; --k) bring_near(rows[i][k - 1], rows[i][k]);
    pattern.phase_cuts.push_back({elevations_deg, rows[i]});
  }
  table.check(std::abs(rows.back().back() - rows.front().back()) <= 180, "phase_deg",
              "must not go once round with the azimuth; take that turn off, as /sky/wind_up simulates it");
}

AntennaPattern read_gain_table(const Keys& table) {
  constexpr Range kGainDb = {-200, 200};
  const config::Help gains =
      "A gain of at most 0 dB for each elevation. With azimuths, there is such a list for each.";
  const std::vector<double> elevations_deg =
      read_rising_angles(table, "elevation_deg", {-90, 90}, "Rising angles towards the antenna's z axis.");
  AntennaPattern pattern = {{0.0}};
  Keys::Rows rows;
  if (table.applies(!table.has("azimuth_deg"))) rows = {table.numbers("gain_db", kGainDb, gains)};
  if (table.applies(table.has("azimuth_deg"))) {
    pattern.azimuths_deg =
        read_rising_angles(table, "azimuth_deg", {0, 360}, "Rising angles, clockwise from its x axis.");
    rows = table.rows("gain_db", kGainDb, gains);
  }
  table.check(rows.size() == pattern.azimuths_deg.size(), "gain_db",
              fmt::format("must have a list for each of the {} azimuths", pattern.azimuths_deg.size()));
  for (const std::vector<double>& row : rows) {
    table.check(row.size() == elevations_deg.size(), "gain_db",
                fmt::format("must have a gain for each of the {} elevations", elevations_deg.size()));
    table.check(std::ranges::max(row) <= 0, "gain_db",
                "must be at most 0, which gives the sky's full C/N0; take the peak gain off values in dBi");
    pattern.cuts.push_back({elevations_deg, row});
  }
  read_phase_table(table, elevations_deg, pattern);
  return pattern;
}

std::shared_ptr<const AntennaPattern> read_pattern(const Keys& antenna) {
  const config::Help help = {"Its gain by direction: a name, or a table.", "the sky's own"};
  if (antenna.applies(antenna.is_text("pattern"))) {
    if (const auto name = antenna.optional_choice("pattern", {"patch", "isotropic"}, help))
      return std::make_shared<AntennaPattern>(*name == 0 ? AntennaPattern::patch()
                                                         : AntennaPattern::isotropic());
  }
  const std::optional<Keys> table = antenna.optional_object("pattern", help);
  return table ? std::make_shared<AntennaPattern>(read_gain_table(*table)) : nullptr;
}

}  // namespace

std::string read_antex_type(const Keys& antenna) {
  return antenna
      .optional_text("antex_type", {"A model and radome in `sky.antex`, such as `LEIAR25.R3 LEIT`. The "
                                    "antenna's position is then that of its reference point.",
                                    "an ideal antenna"})
      .value_or("");
}

std::vector<Antenna> read_antennas(const Keys& root) {
  std::vector<Antenna> antennas;
  for (const Keys& keys :
       root.objects("antennas", 64,
                    {"GNSS antennas, each placed by its phase centre.", "one, at the body's origin"}, 1)) {
    const std::string usual = antennas.empty() ? "antenna" : fmt::format("antenna{}", antennas.size());
    antennas.push_back({read_new_name(keys, usual, names_of(antennas),
                                      {"It names its files.", "`antenna`, `antenna1` and so on"}),
                        read_mount(keys), read_pattern(keys), read_antex_type(keys)});
    keys.number(
        "lhcp_rejection_db", &antennas.back().lhcp_rejection_db, {0, 60},
        "How much weaker it takes a left-handed wave from straight above. This falls to 0 at its horizon.");
  }
  root.check(!antennas.empty(), "antennas", "must list at least one antenna, or be left out");
  return antennas;
}

}  // namespace navforge::sim
