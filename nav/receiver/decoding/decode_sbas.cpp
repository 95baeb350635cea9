#include "navforge/nav/receiver/decoding/decoder.hpp"

// SBAS on L1 (RTCA DO-229, A.4.3 and A.4.4.11).
namespace navforge::receiver {
namespace {

class SbasDecoder final : public StreamDecoder {
 public:
  explicit SbasDecoder(gnss::SatelliteId satellite)
      : StreamDecoder(satellite, 2'000'000, {0x53, 0x9A, 0xC6}, 250) {}

 private:
  std::optional<FrameEnd> decode(const gnss::Bits& message, Broadcasts& broadcasts) override {
    BitReader in(message, 8);
    const int type = in.take(6);
    broadcasts.augmentations[satellite_].read(type, in, broadcasts.sampled_ns);
    if (type == 9 && broadcasts.start) {
      const GpsTime now = *broadcasts.start + broadcasts.sampled_ns;
      broadcasts.add(ephemeris_of(in, now), now);
    }
    return FrameEnd{.on_a_second = true};
  }

  // The message has only the time of day.
  gnss::Ephemeris ephemeris_of(BitReader in, GpsTime now) const {
    using namespace gnss::sbas;
    auto p = gnss::Ephemeris::blank(satellite_);
    auto& terms = p.as<gnss::SbasTerms>();
    terms.iodn = in.take(8);
    p.toe = p.toc = nearest_time(now, in.take(13) * kEphemerisTimeStepNs, kNsPerDay);
    terms.ura_index = in.take(4);
    for (int axis = 0; axis < 3; ++axis) terms.ecef_m[axis] = in.take(kPosition[axis]);
    for (int axis = 0; axis < 3; ++axis) terms.ecef_mps[axis] = in.take(kVelocity[axis]);
    for (int axis = 0; axis < 3; ++axis) terms.ecef_mps2[axis] = in.take(kAcceleration[axis]);
    p.af0_s = in.take(kAf0);
    p.af1_sps = in.take(kAf1);
    return p;
  }
};

}  // namespace

std::unique_ptr<Decoder> make_sbas_decoder(gnss::SatelliteId satellite) {
  return std::make_unique<SbasDecoder>(satellite);
}

}  // namespace navforge::receiver
