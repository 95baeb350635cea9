#include "navforge/engine/core/time/calendar.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"
#include "navforge/engine/gnss/systems/glonass/glonass.hpp"
#include "navforge/nav/receiver/decoding/decoder.hpp"

// GLONASS ICD 5.1, 3.3.2.2 and 4.4.
namespace navforge::receiver {
namespace {

// A frame here is the time mark that ends one string, and the 1.7 s of data in the next.
class GlonassDecoder final : public BlockDecoder {
 public:
  explicit GlonassDecoder(int frequency_channel)
      : BlockDecoder({gnss::System::kGlonass, 0}, 10'000'000, gnss::pack({{gnss::glonass::kTimeMark, 30}}),
                     200),
        frequency_channel_(frequency_channel) {}

  void restart() override {
    BlockDecoder::restart();
    strings_.clear();
  }

 private:
  std::optional<FrameEnd> decode(std::span<const float> symbols, Broadcasts& broadcasts) override {
    gnss::Bits bits;
    bool before = false;
    for (size_t i = 30; i < symbols.size(); i += 2) {
      const bool level = symbols[i] < symbols[i + 1];
      bits.push_back(level != before ? 1 : 0);
      before = level;
    }
    const int number = BitReader(bits).take(5);
    if (number < 1 || number > 15 ||
        static_cast<int>(gnss::glonass::check_bits(gnss::part_of(bits, 0, 77))) !=
            BitReader(bits, 77).take(8))
      return std::nullopt;
    // Strings have no issue number, so all five must be of one frame.
    if (number != std::ssize(strings_) + 1) strings_.clear();
    if (number == std::ssize(strings_) + 1) strings_.push_back(bits);
    if (strings_.size() != 5) return FrameEnd();
    const std::optional<GpsTime> start = assemble(broadcasts);
    if (!start) return FrameEnd();
    return FrameEnd{.ns_of_week = (*start + 9'700'000'000).ns_of_week()};
  }

  // Returns the start of the frame.
  std::optional<GpsTime> assemble(Broadcasts& broadcasts) {
    using namespace gnss::glonass;
    auto p = gnss::Ephemeris::blank(satellite_);
    auto& terms = p.as<gnss::GlonassTerms>();
    terms.orbit.frequency_channel = frequency_channel_;
    for (int axis = 0; axis < 3; ++axis) {
      BitReader in(strings_[axis], 21);
      terms.orbit.ecef_mps[axis] = in.take(kVelocity);
      terms.orbit.lunisolar_ecef_mps2[axis] = in.take(kAcceleration);
      terms.orbit.ecef_m[axis] = in.take(kPosition);
    }
    p.health = BitReader(strings_[1], 5).take(1) | BitReader(strings_[2], 20).take(1);  // B_n and l_n
    p.af1_sps = BitReader(strings_[2], 6).take(kGamma);
    BitReader fourth(strings_[3], 5);
    p.af0_s = -fourth.take(kTau);
    terms.delta_tau_s = fourth.take(kDeltaTau);
    terms.age_days = fourth.take(5);
    fourth.skip(15);
    terms.accuracy_index = fourth.take(4);
    fourth.skip(3);
    const int day = fourth.take(11);
    p.satellite.prn = fourth.take(5);
    if (!has_code(p.satellite) || day == 0) return std::nullopt;
    satellite_ = p.satellite;

    // Its clock reads UTC plus three hours.
    const int64_t tk_ns =
        (3600 * BitReader(strings_[0], 9).take(5) + 30 * BitReader(strings_[0], 14).take(7)) * kNsPerSecond;
    const int year = 1992 + 4 * BitReader(strings_[4], 49).take(5);
    const GpsTime utc = gps_time_from_gps_calendar({.year = year, .day = 1}) + (day - 1) * kNsPerDay + tk_ns -
                        3 * 3600 * kNsPerSecond;
    const int64_t tb_ns = BitReader(strings_[1], 9).take(7) * kEphemerisTimeStepNs;
    const int64_t ahead_ns = nearest_time({tk_ns}, tb_ns, kNsPerDay).ns - tk_ns;
    const LeapTable leaps = broadcasts.leaps();
    p.toe = p.toc = leaps.gps_time(gps_calendar(utc + ahead_ns));
    const GpsTime start = leaps.gps_time(gps_calendar(utc));
    broadcasts.add(p, start);
    return start;
  }

  int frequency_channel_;
  std::vector<gnss::Bits> strings_;  // of this frame, from the first
};

}  // namespace

std::unique_ptr<Decoder> make_glonass_decoder(int frequency_channel) {
  return std::make_unique<GlonassDecoder>(frequency_channel);
}

}  // namespace navforge::receiver
