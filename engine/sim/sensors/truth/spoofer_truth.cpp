#include "navforge/engine/sim/sensors/truth/spoofer_truth.hpp"

#include "navforge/engine/sim/scenario/stage.hpp"
#include "navforge/engine/sim/world/surroundings.hpp"

namespace navforge::sim {
namespace {

struct SpooferRecord {
  int64_t t_ns;
  int64_t spoofer;
  bool is_on;
  Geodetic place;
  Eigen::Vector3d position_ecef_m;
  Eigen::Vector3d position_map_m;
  double delay_m;
  double advantage_db;
};

class SpooferTruthSource final : public streams::SourceOf<SpooferRecord> {
 public:
  SpooferTruthSource(const Stage& stage, double rate_hz)
      : aim_(stage.site_of(stage.antennas[0])), clock_(rate_hz) {}

  SampleClock clock() const override { return clock_; }
  size_t parts_per_record() const override { return aim_.surroundings->spoofers.size(); }

  void produce(int64_t first, std::span<SpooferRecord> out) override {
    const Surroundings& around = *aim_.surroundings;
    for (auto record = out.begin(); record != out.end();) {
      const AntennaPose at = aim_.pose_at(clock_.time_ns(first++));
      for (int64_t i = 0; i < std::ssize(around.spoofers); ++i) {
        const Spoofer& spoofer = around.spoofers[i];
        const Spoofer::Claim claim = spoofer.claim(at.t_ns, at.ecef_m, at.ecef_mps);
        const bool is_on = spoofer.span.contains(at.t_ns);
        *record++ = {at.t_ns,       i,
                     is_on,         geodetic_from_ecef(claim.ecef_m),
                     claim.ecef_m,  around.map.position_m(claim.ecef_m),
                     claim.delay_m, is_on ? spoofer.advantage_db_at(at.t_ns, at.ecef_m) : 0};
      }
    }
  }

 private:
  Site aim_;
  SampleClock clock_;
};

}  // namespace

streams::RowLayout spoofer_columns() {
  const SpooferRecord r = {};
  streams::RowLayout layout = streams::layout_of(
      r,
      {{"t_ns", r.t_ns, streams::seconds(), "The true time."},
       {"spoofer", r.spoofer, {"spoofer"}, "Its place in `surroundings.spoofers`, from 0."},
       {"lat_deg",
        r.place.lat_deg,
        {"lat_deg", 11},
        "Where a receiver that follows it puts the first antenna, in WGS 84."},
       {"lon_deg", r.place.lon_deg, {"lon_deg", 11}, kAsAbove},
       {"height_m", r.place.height_m, {"height_m", 6}, kAsAbove},
       {"position_ecef_m",
        r.position_ecef_m,
        {"x_ecef_m,y_ecef_m,z_ecef_m", 6},
        "The same point in the Earth-fixed frame."},
       {"position_map_m", r.position_map_m, {"east_m,north_m,up_m", 6}, "The same point in the map frame."},
       {"delay_m",
        r.delay_m,
        {"delay_m", 4},
        "How far that receiver's time is behind the true time, multiplied by the speed of light."},
       {"advantage_db",
        r.advantage_db,
        {"advantage_db", 2},
        "Its power over that of the true signals, before any antenna pattern."}});
  layout.gather = streams::gather_with<SpooferRecord>([](const SpooferRecord& record, const auto& add) {
    if (record.is_on) add(record);
  });
  return layout;
}

Sensor spoofer_truth(const Stage& stage, double rate_hz) {
  const double bytes_per_s = 150 * rate_hz * static_cast<double>(stage.surroundings->spoofers.size());
  return {"spoofers",
          [=](kernels::Backend) { return std::make_unique<SpooferTruthSource>(stage, rate_hz); },
          spoofer_columns(),
          {csv_file("spoofers.csv", spoofer_columns(), bytes_per_s)}};
}

}  // namespace navforge::sim
