#include <bit>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"
#include "navforge/engine/io/rtcm/rtcm.hpp"

namespace navforge::io::rtcm {
namespace {

constexpr double kLightMsM = kSpeedOfLightMps / 1000;
constexpr size_t kMostCells = 64;

// The systems' messages are numbered in this order, ten apart.
int msm_number(gnss::System system, int msm) {
  return 1070 + 10 * static_cast<int>(std::string_view("GRESJCI").find(static_cast<char>(system))) + msm;
}

// Its place in the signal mask, from 1. The systems agree wherever they share a code.
int msm_signal_id(const gnss::Signal& signal) {
  constexpr std::array<std::pair<std::string_view, int>, 15> kIds = {{{"1C", 2},
                                                                      {"2I", 2},
                                                                      {"2C", 8},
                                                                      {"6C", 8},
                                                                      {"6I", 8},
                                                                      {"7I", 14},
                                                                      {"7Q", 15},
                                                                      {"2L", 16},
                                                                      {"8Q", 19},
                                                                      {"5A", 22},
                                                                      {"5P", 23},
                                                                      {"5Q", 23},
                                                                      {"7D", 25},
                                                                      {"1L", 31},
                                                                      {"1P", 31}}};
  const auto* const found =
      std::ranges::find(kIds, signal.rinex_code, &std::pair<std::string_view, int>::first);
  if (found == kIds.end()) throw JobError("RTCM has no number for {}", signal.name);
  return found->second;
}

int64_t msm_epoch(gnss::System system, GpsTime time, const LeapTable& leaps) {
  constexpr int64_t kNsPerMs = 1'000'000;
  const GpsTime reading = gnss::system_reading(system, time, leaps);
  if (system != gnss::System::kGlonass) return reading.ns_of_week() / kNsPerMs;
  const int64_t moscow_ns = (reading + 3 * 3600 * kNsPerSecond).ns_of_week();
  return moscow_ns / kNsPerDay << 27 | moscow_ns % kNsPerDay / kNsPerMs;
}

// DF402 is a logarithm of the milliseconds. DF407 has 32 steps between each two of its values.
int64_t lock_indicator(int64_t lock_ns, bool is_fine) {
  const auto lock_ms = static_cast<uint64_t>(lock_ns / 1'000'000);
  const auto bits = static_cast<int64_t>(std::bit_width(lock_ms));
  if (!is_fine) return std::clamp<int64_t>(bits - 5, 0, 15);
  const int64_t shift = std::max<int64_t>(0, bits - 6);
  return std::min<int64_t>(704, static_cast<int64_t>(lock_ms >> shift) + 32 * shift);
}

// A value that does not fit is sent as the most negative, which means that there is none.
void put_or_invalid(gnss::Bits& out, double value, const gnss::Field& field) {
  gnss::put_field(out, field.holds(value) ? value : -HUGE_VAL, field);
}

/// One message. Each of its fields is sent for all satellites or cells before the next field.
class MsmBuilder {
 public:
  MsmBuilder(int msm, gnss::System system, std::set<int> signal_ids, const gnss::Sky& sky)
      : msm_(msm), system_(system), signal_ids_(std::move(signal_ids)), sky_(&sky) {}

  bool has_room() const { return cell_mask_.size() + signal_ids_.size() <= kMostCells; }

  void add_satellite(const std::map<int, const gnss::Observation*>& by_signal_id) {
    const gnss::Observation& first = *by_signal_id.begin()->second;
    satellite_mask_[first.satellite.prn - gnss::facts_of(system_).first_prn] = 1;
    const int64_t rough = std::llround(first.pseudorange_m / kLightMsM * 1024);
    const double rough_mps = std::round(-first.doppler_hz * wavelength_m(first));
    gnss::put_bits(fields_[kWholeMs], rough >= 0 && rough < 255 * 1024 ? rough / 1024 : 255, 8);
    gnss::put_bits(fields_[kRestOfMs], rough, 10);
    if (is_msm7()) {
      gnss::put_bits(fields_[kChannel],
                     system_ == gnss::System::kGlonass ? sky_->frequency_channel(first.satellite) + 7 : 0, 4);
      put_or_invalid(fields_[kRoughRate], rough_mps, {14, 1});
    }
    for (const int id : signal_ids_) {
      const auto cell = by_signal_id.find(id);
      cell_mask_.push_back(cell != by_signal_id.end() ? 1 : 0);
      if (cell != by_signal_id.end())
        add_cell(*cell->second, static_cast<double>(rough) / 1024 * kLightMsM, rough_mps);
    }
  }

  gnss::Bits message(int station_id, GpsTime time, bool is_last) const {
    constexpr int kClockIsSteered = 1;
    gnss::Bits signal_mask(32);
    for (const int id : signal_ids_) signal_mask[id - 1] = 1;
    gnss::Bits bits = gnss::pack({{msm_number(system_, msm_), 12},
                                  {station_id, 12},
                                  {msm_epoch(system_, time, sky_->leap_table()), 30},
                                  {is_last ? 0 : 1, 1},
                                  gnss::Bits(10),
                                  {kClockIsSteered, 2},
                                  gnss::Bits(6),
                                  satellite_mask_,
                                  signal_mask,
                                  cell_mask_});
    for (const gnss::Bits& field : fields_) bits.insert(bits.end(), field.begin(), field.end());
    return bits;
  }

 private:
  enum Part {
    kWholeMs,
    kChannel,
    kRestOfMs,
    kRoughRate,
    kCode,
    kPhase,
    kLock,
    kHalfCycle,
    kCn0,
    kRate,
    kPartCount
  };

  bool is_msm7() const { return msm_ == 7; }
  double wavelength_m(const gnss::Observation& seen) const {
    return kSpeedOfLightMps / seen.signal->carrier_hz(*sky_, seen.satellite);
  }

  void add_cell(const gnss::Observation& seen, double rough_m, double rough_mps) {
    // The phase must stay within 1171 m of the range, which only a very large slip breaks.
    constexpr double kRollOverCycles = 8000;
    const double cycle_m = wavelength_m(seen);
    const double phase_m = std::remainder(seen.carrier_cycles - rough_m / cycle_m, kRollOverCycles) * cycle_m;
    put_or_invalid(fields_[kCode], seen.pseudorange_m - rough_m,
                   is_msm7() ? gnss::Field{20, 0x1p-29 * kLightMsM} : gnss::Field{15, 0x1p-24 * kLightMsM});
    put_or_invalid(fields_[kPhase], phase_m,
                   is_msm7() ? gnss::Field{24, 0x1p-31 * kLightMsM} : gnss::Field{22, 0x1p-29 * kLightMsM});
    gnss::put_bits(fields_[kLock], lock_indicator(seen.t_ns - seen.unbroken_since_ns, is_msm7()),
                   is_msm7() ? 10 : 4);
    gnss::put_bits(fields_[kHalfCycle], seen.half_cycle_unknown ? 1 : 0, 1);
    gnss::put_field(fields_[kCn0], seen.cn0_dbhz,
                    {is_msm7() ? 10 : 6, is_msm7() ? 0x1p-4 : 1, gnss::Field::kUnsigned});
    if (is_msm7()) put_or_invalid(fields_[kRate], -seen.doppler_hz * cycle_m - rough_mps, {15, 1e-4});
  }

  int msm_;
  gnss::System system_;
  std::set<int> signal_ids_;
  const gnss::Sky* sky_;
  gnss::Bits satellite_mask_ = gnss::Bits(64);
  gnss::Bits cell_mask_;
  std::array<gnss::Bits, kPartCount> fields_;
};

}  // namespace

std::string msm_frames(int msm, int station_id, const gnss::Sky& sky, GpsTime time,
                       std::span<const gnss::Observation> epoch) {
  std::map<gnss::SatelliteId, std::map<int, const gnss::Observation*>> satellites;
  std::map<gnss::System, std::set<int>> signal_ids;
  for (const gnss::Observation& seen : epoch) {
    if (!seen.tracked) continue;
    const int id = msm_signal_id(*seen.signal);
    satellites[seen.satellite][id] = &seen;
    signal_ids[seen.satellite.system].insert(id);
  }
  std::vector<MsmBuilder> messages;
  std::optional<gnss::System> system;
  for (const auto& [satellite, cells] : satellites) {
    if (system != satellite.system || !messages.back().has_room())
      messages.emplace_back(msm, satellite.system, signal_ids[satellite.system], sky);
    system = satellite.system;
    messages.back().add_satellite(cells);
  }
  std::string frames;
  for (const MsmBuilder& message : messages)
    frames += framed(message.message(station_id, time, &message == &messages.back()));
  return frames;
}

}  // namespace navforge::io::rtcm
