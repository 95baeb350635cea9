#include "navforge/engine/sim/world/scene/street_detail.hpp"

#include <numbers>
#include <set>

#include "navforge/kernels/core/random.hpp"

namespace navforge::sim {
namespace {

class Furnisher {
 public:
  Furnisher(const Terrain& terrain, const Town& town) : terrain_(terrain), town_(town) {}

  /// At each step of a parking space along the road.
  void furnish(const Eigen::Vector2d& road_m, const Eigen::Vector2d& ahead) {
    constexpr kernels::RandomStream kStream = kernels::named_stream(0, "street_furniture");
    const double heading_rad = std::atan2(ahead.x(), ahead.y());
    for (const double side : {-1, 1}) {
      const philox4x32_ctr_t words = kernels::random_words(kStream, draws_++);
      const Eigen::Array4d draws = Eigen::Array4d(words.v[0], words.v[1], words.v[2], words.v[3]) * 0x1p-32;
      const auto beside = [&](double across_m, double along_m) -> Eigen::Vector2d {
        return road_m + side * across_m * Eigen::Vector2d(ahead.y(), -ahead.x()) + along_m * ahead;
      };
      if (const Eigen::Vector2d place_m = beside(3.6, draws[1]);
          draws[0] < 0.45 && take(road_m, place_m, 3.2)) {
        const bool is_van = draws[0] < 0.1;
        add(place_m, {1.8, is_van ? 5 : 4.3}, heading_rad, 0.25, is_van ? 2.4 : 0.9);
        if (!is_van) add(place_m, {1.6, 2.2}, heading_rad, 0.9, 1.45);
      }
      if (const Eigen::Vector2d place_m = beside(5.5, 5 * draws[3]);
          draws[2] < 0.6 && take(road_m, place_m, 4.5)) {
        const bool is_tree = draws[2] < 0.3;
        const double crown_m = 2 + 6 * draws[2];
        add(place_m, Eigen::Vector2d::Constant(is_tree ? 0.4 : 0.2), heading_rad, 0,
            is_tree ? 3 : 3 + 5 * draws[3]);
        if (is_tree) add(place_m, {crown_m, crown_m}, 2 * std::numbers::pi * draws[1], 3, 3 + 1.5 * crown_m);
      }
    }
  }

  std::vector<Building> solids;

 private:
  // A place is taken once, however often the road passes it.
  bool take(const Eigen::Vector2d& road_m, const Eigen::Vector2d& place_m, double clearance_m) {
    const Terrain::Foot foot = terrain_.foot_of(place_m);
    Line across = Line::between({road_m.x(), road_m.y(), foot.level_m + 1},
                                {place_m.x(), place_m.y(), foot.level_m + 1});
    across.length_m += 1;
    return foot.distance_m > clearance_m && !town_.blocks(across.from_m, across.direction, across.length_m) &&
           taken_.emplace(std::llround(place_m.x() / 4), std::llround(place_m.y() / 4), clearance_m).second;
  }

  void add(const Eigen::Vector2d& place_m, const Eigen::Vector2d& size_m, double heading_rad, double bottom_m,
           double top_m) {
    const double level_m = terrain_.level_m(place_m);
    solids.push_back({{rectangle(place_m, size_m, heading_rad)}, level_m + top_m, {}, level_m + bottom_m});
  }

  const Terrain& terrain_;
  const Town& town_;
  std::set<std::tuple<int64_t, int64_t, double>> taken_;
  uint64_t draws_ = 0;
};

}  // namespace

double recess_m(const Line& line, const Hit& hit) {
  constexpr double kPitchM = 3.2;  // of the bays and of the storeys, which count from the roof
  constexpr double kHalfWindowM = 1.2;
  constexpr double kDepthM = 0.4;
  if (hit.building == nullptr) return 0;
  const double width_m = (*hit.b - *hit.a).norm();
  const Eigen::Vector2d along = (*hit.b - *hit.a) / width_m;
  const Eigen::Vector3d point_m = line.at_m(hit.range_m);
  const double bays_m = kPitchM * std::floor(width_m / kPitchM);
  const Eigen::Array2d on_wall_m(along.dot(point_m.head<2>() - *hit.a) - (width_m - bays_m) / 2,
                                 hit.building->top_m - point_m.z());
  const Eigen::Array2d in_window_m = on_wall_m - kPitchM * ((on_wall_m / kPitchM).floor() + 0.5);
  if (on_wall_m.x() < 0 || on_wall_m.x() > bays_m || in_window_m.abs().maxCoeff() > kHalfWindowM) return 0;
  const Eigen::Array2d moving(along.dot(line.direction.head<2>()), -line.direction.z());
  const double inward = std::abs(along.x() * line.direction.y() - along.y() * line.direction.x());
  return std::min(kDepthM / inward, ((kHalfWindowM - moving.sign() * in_window_m) / moving.abs()).minCoeff());
}

Town street_furniture(const Terrain& terrain, const Town& town) {
  constexpr double kStepM = 6;
  constexpr double kBeyondEndsM = 60;
  constexpr double kLongestM = 200e3;
  std::vector<Eigen::Vector2d> road_m;
  for (const Eigen::Vector3d& point_m : terrain.road_m()) {
    if (road_m.empty() || (point_m.head<2>() - road_m.back()).norm() >= 1)
      road_m.emplace_back(point_m.head<2>());
  }
  if (road_m.size() < 2) return Town();
  road_m.front() += kBeyondEndsM * (road_m[0] - road_m[1]).normalized();
  road_m.back() += kBeyondEndsM * (road_m.back() - road_m.end()[-2]).normalized();

  Furnisher furnisher(terrain, town);
  double gone_m = 0;
  for (size_t leg = 1, step = 0; leg < road_m.size(); ++leg) {
    const Eigen::Vector2d leg_m = road_m[leg] - road_m[leg - 1];
    for (; kStepM * static_cast<double>(step) < std::min(gone_m + leg_m.norm(), kLongestM); ++step)
      furnisher.furnish(road_m[leg - 1] + (kStepM * static_cast<double>(step) - gone_m) * leg_m.normalized(),
                        leg_m.normalized());
    gone_m += leg_m.norm();
  }
  return Town(std::move(furnisher.solids));
}

}  // namespace navforge::sim
