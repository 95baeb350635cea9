#include "navforge/engine/gnss/sky/recorded_constellation.hpp"
#include "navforge/engine/io/rinex/rinex_nav.hpp"
#include "navforge/engine/io/rinex/rinex_obs.hpp"
#include "navforge/engine/jobs/fuse/ranges.hpp"

namespace navforge::fuse {

streams::Reader<fusion::RangeEpoch> ranges_from_rinex(const std::filesystem::path& path,
                                                      std::span<const std::string> nav_files,
                                                      Settings& settings,
                                                      const measurements::LogContext& context) {
  const auto epochs = std::make_shared<io::RinexObsReader>(path);
  io::NavigationData data = {.leaps = context.leaps};
  for (const std::string& name : nav_files) {
    TextFile file(name);
    io::read_rinex_nav(file, epochs->systems(), data);
  }
  const std::vector<gnss::Ephemeris> ephemerides =
      gnss::screen_records(std::move(data.records), data.leaps).ephemerides;
  if (ephemerides.empty())
    throw InputError("--nav must name a navigation file with ephemerides for the systems in {}",
                     path.string());
  fusion::GnssModel& model = settings.filter.gnss;
  if (model.ionosphere && !data.klobuchar.empty()) model.ionosphere = data.klobuchar.front().value;

  std::vector<gnss::Observation> observations;
  std::optional<GpsTime> time = epochs->next(observations);
  if (time) model.start = *time - context.onto_imu_scale({time->ns, WrittenTime::Scale::kGps})(time->ns);
  const RangeMaker maker = {std::make_shared<gnss::RecordedConstellation>(ephemerides, data.leaps),
                            model.start, settings.gnss};
  return streams::Reader<fusion::RangeEpoch>(
      [epochs, maker, observations, time]() mutable -> std::optional<fusion::RangeEpoch> {
        if (!time) return std::nullopt;
        constexpr double kUsualCn0Dbhz = 42;
        for (gnss::Observation& seen : observations)
          seen.cn0_dbhz = seen.cn0_dbhz > 0 ? seen.cn0_dbhz : kUsualCn0Dbhz;
        fusion::RangeEpoch epoch = maker.epoch_of(*time - maker.start, observations);
        time = epochs->next(observations);
        return epoch;
      });
}

}  // namespace navforge::fuse
