#include "navforge/engine/sim/sensors/observables/rtcm_sink.hpp"

#include "navforge/engine/gnss/truth/antenna_calibration.hpp"
#include "navforge/engine/io/rtcm/rtcm.hpp"

namespace navforge::sim {
namespace {

class RtcmSink final : public streams::SinkOf<gnss::Observation> {
 public:
  RtcmSink(OutputFile file, const GnssReceiver& receiver, int msm)
      : file_(std::move(file)), site_(receiver.site), clock_(receiver.rate_hz), msm_(msm) {
    station_.ecef_m = site_.antenna_ecef_m(0);
    if (site_.antenna.calibration) station_.antenna_type = site_.antenna.calibration->type;
    for (const gnss::Signal* signal : receiver.signals) station_.systems.insert(signal->system);
  }

  void consume(std::span<const gnss::Observation> records) override {
    std::string frames;
    while (!records.empty()) {
      const auto epoch = gnss::take_same(records, &gnss::Observation::t_ns);
      const GpsTime time = site_.start + epoch[0].t_ns;
      const GpsTime before =
          site_.start + clock_.time_ns(std::max<int64_t>(0, clock_.first_index_from(epoch[0].t_ns) - 1));
      const auto is_due = [&](gnss::System system) {
        return epoch[0].t_ns == 0 ||
               gnss::floor_to_step(system, time, gnss::kMessageFrameNs, site_.sky->leap_table()) > before;
      };
      if (is_due(gnss::System::kGps)) frames += io::rtcm::station_frames(station_);
      for (auto rest = epoch; !rest.empty();) {
        const auto signals = gnss::take_same(rest, &gnss::Observation::satellite);
        if (is_due(signals[0].satellite.system) && std::ranges::any_of(signals, &gnss::Observation::tracked))
          frames += io::rtcm::ephemeris_frame(
              site_.sky->constellation().broadcast(signals[0].satellite, time).ephemeris, time,
              site_.sky->leap_table());
      }
      frames += io::rtcm::msm_frames(msm_, station_.id, *site_.sky, time, epoch);
    }
    file_.write(frames);
  }
  void finish() override { file_.close(); }

 private:
  OutputFile file_;
  Site site_;
  SampleClock clock_;
  int msm_;
  io::rtcm::Station station_;
};

}  // namespace

std::unique_ptr<streams::RecordSink> make_rtcm_sink(OutputFile file, const GnssReceiver& receiver, int msm) {
  return std::make_unique<RtcmSink>(std::move(file), receiver, msm);
}

}  // namespace navforge::sim
