#include "navforge/nav/receiver/decoding/augmentation.hpp"

#include "navforge/engine/gnss/systems/sbas/ionosphere_grid.hpp"
#include "navforge/nav/receiver/decoding/nearest_time.hpp"

namespace navforge::receiver {
namespace {

namespace sbas = gnss::sbas;

// Tables. They are bounds of 3.29 sigmas.
constexpr std::array<double, 14> kUdreM = {0.75, 1,    1.25, 1.75, 2.25, 3,  3.75,
                                           4.5,  5.25, 6,    7.5,  15,   50, 150};
constexpr std::array<double, 15> kGiveM = {0.3, 0.6, 0.9, 1.2, 1.5, 1.8, 2.1, 2.4,
                                           2.7, 3,   3.6, 4.5, 6,   15,  45};
constexpr double kSigmasInBound = 3.29;

// Table A-25, en route.
constexpr int64_t kFastTimeoutNs = 18 * kNsPerSecond;
constexpr int64_t kSlowTimeoutNs = 360 * kNsPerSecond;
constexpr int64_t kGridTimeoutNs = 600 * kNsPerSecond;

}  // namespace

void Augmentation::read(int type, BitReader in, int64_t t_ns) {
  constexpr size_t kHalfBits = 106;
  BitReader later = in;
  if (type == 0) {  // do not use
    *this = {};
    withdrawn_until_ns_ = t_ns + 60 * kNsPerSecond;
  } else if (type == 1) {
    numbers_.clear();
    for (int prn = 1; prn <= 210; ++prn) {
      if (in.take(1) != 0) numbers_.emplace(prn, static_cast<int>(numbers_.size()) + 1);
    }
    iodp_ = in.take(2);
  } else if (type <= 5) {
    const int iodp = in.take(4) & 3;
    read_fast(in, 13 * (type - 2) + 1, 13, iodp, t_ns);
  } else if (type == 6) {
    in.skip(8);
    for (int number = 1; number <= 51; ++number) fast_[number].sent.udre_index = in.take(4);
  } else if (type == 18) {
    read_grid_mask(in);
  } else if (type == 24) {
    later.skip(96);
    const int iodp = later.take(2);
    read_fast(in, 13 * later.take(2) + 1, 6, iodp, t_ns);
    in.skip(kHalfBits);
    read_slow_half(in, t_ns);
  } else if (type == 25) {
    later.skip(kHalfBits);
    for (const BitReader& half : {in, later}) read_slow_half(half, t_ns);
  } else if (type == 26) {
    read_grid_delays(in, t_ns);
  }
}

// A correction holds for the start of its message. Its rate is that since the one before (A.4.4.3).
void Augmentation::read_fast(BitReader in, int first_number, int count, int iodp, int64_t t_ns) {
  BitReader indices = in;
  indices.skip(count * sbas::kFastCorrection.bits);
  for (int number = first_number; number < first_number + count; ++number) {
    const Fast before = fast_[number];
    Fast& now =
        fast_[number] = {{in.take(sbas::kFastCorrection), indices.take(4)}, 0, iodp, t_ns - kNsPerSecond};
    const int64_t since_ns = now.t_ns - before.t_ns;
    if (before.iodp == iodp && before.sent.udre_index < sbas::kNotMonitored && since_ns > 0 &&
        since_ns < kFastTimeoutNs)
      now.rate_mps = (now.sent.added_m - before.sent.added_m) / seconds_from_ns(since_ns);
  }
}

// Tables: two satellites, or one with rates.
void Augmentation::read_slow_half(BitReader in, int64_t t_ns) {
  const auto take_state = [&](const gnss::Field& position, const gnss::Field& clock) {
    return Eigen::Vector4d{
        {in.take(position), in.take(position), in.take(position), kSpeedOfLightMps * in.take(clock)}};
  };
  const bool with_rates = in.take(1) != 0;
  std::vector<std::pair<std::pair<int, int>, Slow>> found(with_rates ? 1 : 2);
  for (auto& [number_and_iode, slow] : found) {
    number_and_iode = {in.take(6), in.take(8)};
    slow.offset_m = with_rates ? take_state({11, 0.125}, {11, 0x1p-31})
                               : take_state(sbas::kLongTermPosition, sbas::kLongTermClock);
    if (!with_rates) continue;
    slow.rate_mps = take_state({8, 0x1p-11}, {8, 0x1p-39});
    slow.ns_of_day = in.take(13) * sbas::kEphemerisTimeStepNs;
  }
  const int iodp = in.take(2);
  for (auto& [number_and_iode, slow] : found) {
    slow.iodp = iodp;
    slow.t_ns = t_ns;
    slow_[number_and_iode] = slow;
  }
}

// Bands 9 and 10 make the grid finer beyond 55 degrees, and are not used.
void Augmentation::read_grid_mask(BitReader in) {
  in.skip(4);
  const int number = in.take(4);
  if (number > 8) return;
  GridBand& band = bands_[number];
  band.iodi = in.take(2);
  band.numbers.clear();
  for (int lon_deg = 40 * number - 180; lon_deg < 40 * number - 140; lon_deg += 5) {
    for (const int lat_deg : sbas::grid_latitudes_deg(lon_deg)) {
      if (in.take(1) != 0)
        band.numbers.emplace(std::pair(lat_deg, lon_deg), static_cast<int>(band.numbers.size()));
    }
  }
}

void Augmentation::read_grid_delays(BitReader in, int64_t t_ns) {
  constexpr auto kCount = static_cast<int>(sbas::kDelaysPerMessage);
  GridBand& band = bands_[in.take(4)];
  const int first = kCount * in.take(4);
  BitReader end = in;
  end.skip(13 * kCount);
  const int iodi = end.take(2);
  for (int number = first; number < first + kCount; ++number)
    band.points[number] = {{in.take(sbas::kGridDelay), in.take(4)}, iodi, t_ns};
}

const Augmentation::Fast* Augmentation::fresh_fast(gnss::SatelliteId satellite, int64_t t_ns) const {
  const bool is_sbas = satellite.system == gnss::System::kSbas;
  const auto number = numbers_.find(satellite.prn + (is_sbas ? gnss::kSbasPrnOffset : 0));
  if ((!is_sbas && satellite.system != gnss::System::kGps) || number == numbers_.end()) return nullptr;
  const auto fast = fast_.find(number->second);
  return fast != fast_.end() && fast->second.iodp == iodp_ && t_ns - fast->second.t_ns < kFastTimeoutNs
             ? &fast->second
             : nullptr;
}

bool Augmentation::forbids(gnss::SatelliteId satellite, int64_t t_ns) const {
  const Fast* fast = fresh_fast(satellite, t_ns);
  return fast != nullptr && fast->sent.udre_index == sbas::kDoNotUse;
}

std::optional<Augmentation::Correction> Augmentation::correction(const gnss::Ephemeris& ephemeris,
                                                                 int64_t t_ns, GpsTime time) const {
  const Fast* fast = fresh_fast(ephemeris.satellite, t_ns);
  if (fast == nullptr || fast->sent.udre_index >= sbas::kNotMonitored) return std::nullopt;
  const auto found =
      slow_.find({numbers_.at(ephemeris.satellite.prn), ephemeris.as<gnss::GpsTerms>().iode()});
  if (found == slow_.end() || found->second.iodp != iodp_ || t_ns - found->second.t_ns > kSlowTimeoutNs)
    return std::nullopt;
  const Slow& slow = found->second;
  const Eigen::Vector4d offset_m =
      slow.offset_m + slow.rate_mps * seconds_from_ns(time - nearest_time(time, slow.ns_of_day, kNsPerDay));
  return Correction{offset_m.head<3>(),
                    offset_m[3] + fast->sent.added_m + fast->rate_mps * seconds_from_ns(t_ns - fast->t_ns),
                    kUdreM.at(fast->sent.udre_index) / kSigmasInBound};
}

std::optional<Eigen::Vector2d> Augmentation::delay_and_variance(int lat_deg, int lon_deg,
                                                                int64_t t_ns) const {
  const auto east_deg = static_cast<int>(floor_mod(lon_deg + 180, 360));
  const auto band = bands_.find(east_deg / 40);
  if (band == bands_.end()) return std::nullopt;
  const auto number = band->second.numbers.find({lat_deg, east_deg - 180});
  if (number == band->second.numbers.end()) return std::nullopt;
  const auto found = band->second.points.find(number->second);
  if (found == band->second.points.end()) return std::nullopt;
  const auto& [sent, iodi, sent_ns] = found->second;
  if (iodi != band->second.iodi || t_ns - sent_ns > kGridTimeoutNs || sent.give_index >= std::ssize(kGiveM) ||
      sent.vertical_m == sbas::kGridDelay.rounded(1e3))
    return std::nullopt;
  return Eigen::Vector2d(sent.vertical_m, std::pow(kGiveM.at(sent.give_index) / kSigmasInBound, 2));
}

// A.4.4.10: the line pierces a shell 350 km up, in a cell of 5 degrees, or of 10 beyond 55 degrees.
std::optional<Augmentation::Ionosphere> Augmentation::ionosphere(const gnss::LineOfSight& line,
                                                                 int64_t t_ns) const {
  constexpr double kRadiusRatio = 6378.1363 / (6378.1363 + 350);
  const double sin_zenith = kRadiusRatio * std::cos(line.elevation_rad);
  const double arc_rad = std::numbers::pi / 2 - line.elevation_rad - std::asin(sin_zenith);
  const double from_rad = line.antenna.lat_deg * kRadPerDeg;
  const double lat_rad = std::asin(std::sin(from_rad) * std::cos(arc_rad) +
                                   std::cos(from_rad) * std::sin(arc_rad) * std::cos(line.azimuth_rad));
  const double lat_deg = lat_rad / kRadPerDeg;
  if (std::abs(lat_deg) >= 75) return std::nullopt;
  const double lon_deg =
      line.antenna.lon_deg +
      std::asin(std::clamp(std::sin(arc_rad) * std::sin(line.azimuth_rad) / std::cos(lat_rad), -1.0, 1.0)) /
          kRadPerDeg;
  const int size_deg = std::abs(lat_deg) < 55 ? 5 : 10;
  const int south_deg = 5 + size_deg * static_cast<int>(std::floor((lat_deg - 5) / size_deg));
  const int west_deg = size_deg * static_cast<int>(std::floor(lon_deg / size_deg));
  const double x = (lon_deg - west_deg) / size_deg;
  const double y = (lat_deg - south_deg) / size_deg;
  std::array<double, 4> weights = {(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y};
  std::array<std::optional<Eigen::Vector2d>, 4> corners;
  for (int i = 0; i < 4; ++i)
    corners[i] = delay_and_variance(south_deg + i / 2 * size_deg, west_deg + i % 2 * size_deg, t_ns);
  if (std::ranges::count_if(corners, [](const auto& corner) { return !corner; }) > 1) return std::nullopt;
  // A missing corner lies on the plane through the others, which serves only within their triangle.
  for (int i = 0; i < 4; ++i) {
    if (corners[i]) continue;
    weights[i ^ 1] += weights[i];
    weights[i ^ 2] += weights[i];
    weights[i ^ 3] -= weights[i];
    if (weights[i ^ 3] < 0) return std::nullopt;
  }
  Eigen::Vector2d sum = Eigen::Vector2d::Zero();
  for (int i = 0; i < 4; ++i) sum += weights[i] * corners[i].value_or(Eigen::Vector2d::Zero());
  const double obliquity = 1 / std::sqrt(1 - sin_zenith * sin_zenith);
  return Ionosphere{obliquity * sum[0], obliquity * std::sqrt(sum[1])};
}

}  // namespace navforge::receiver
