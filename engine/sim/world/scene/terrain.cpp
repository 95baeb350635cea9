#include "navforge/engine/sim/world/scene/terrain.hpp"

#include <algorithm>
#include <utility>

namespace navforge::sim {

// Closer points would turn the noise of a standing vehicle into cliffs.
Terrain::Terrain(const std::vector<Eigen::Vector3d>& road_m) : road_m_{road_m.front()} {
  for (const Eigen::Vector3d& point_m : road_m) {
    if ((point_m - road_m_.back()).head<2>().norm() >= 1) road_m_.push_back(point_m);
  }
  road_m_.push_back(road_m.back());
  for (size_t leg = 0; leg + 1 < road_m_.size(); ++leg) {
    if (leg % kStretchLegs == 0) stretches_m_.emplace_back(road_m_[leg].head<2>());
    stretches_m_.back().extend(road_m_[leg + 1].head<2>());
  }
}

Terrain::Foot Terrain::foot_of(const Eigen::Vector2d& place_m) const {
  constexpr double kSamePlaceM = 3;
  const auto foot_on = [&](size_t leg) {
    if (leg + 1 >= road_m_.size()) return Foot();
    const Eigen::Vector3d step_m = road_m_[leg + 1] - road_m_[leg];
    const double share = step_m.head<2>().dot(place_m - road_m_[leg].head<2>()) /
                         std::max(step_m.head<2>().squaredNorm(), 1e-12);
    const Eigen::Vector3d foot_m = road_m_[leg] + std::clamp(share, 0.0, 1.0) * step_m;
    return Foot{(foot_m.head<2>() - place_m).norm(), foot_m.z()};
  };
  double nearest_m = INFINITY;
  for (size_t leg = 0; leg < road_m_.size(); leg += kStretchLegs)
    nearest_m = std::min(nearest_m, (road_m_[leg].head<2>() - place_m).norm());

  // A pass is a leg that is nearer than those before and after it.
  std::vector<Foot> passes;
  for (size_t first = 0; const Eigen::AlignedBox2d& stretch_m : stretches_m_) {
    if (stretch_m.exteriorDistance(place_m) <= nearest_m + kSamePlaceM) {
      Foot before = first > 0 ? foot_on(first - 1) : Foot();
      Foot foot = foot_on(first);
      for (size_t leg = first; leg < first + kStretchLegs && leg + 1 < road_m_.size(); ++leg) {
        const Foot after = foot_on(leg + 1);
        if (foot.distance_m <= std::min(before.distance_m, after.distance_m)) passes.push_back(foot);
        nearest_m = std::min(nearest_m, foot.distance_m);
        before = std::exchange(foot, after);
      }
    }
    first += kStretchLegs;
  }
  double lowest_m = INFINITY;
  for (const Foot& pass : passes) {
    if (pass.distance_m <= nearest_m + kSamePlaceM) lowest_m = std::min(lowest_m, pass.level_m);
  }
  return {nearest_m, lowest_m};
}

Terrain::Tile Terrain::tile(int64_t east, int64_t north) const {
  constexpr size_t kMostTiles = 8192;
  const std::scoped_lock held(mutex_);
  if (tiles_.size() == kMostTiles) tiles_.clear();
  const auto [place, is_new] = tiles_.try_emplace({east, north});
  if (is_new) {
    place->second = Tile::NullaryExpr([&](Eigen::Index x, Eigen::Index y) {
      return level_m(kCellM * Eigen::Vector2d(east * kTileCells + x, north * kTileCells + y));
    });
  }
  return place->second;
}

Terrain::Patch::Patch(const Terrain& terrain, const Eigen::Vector2d& middle_m, double reach_m) {
  constexpr double kTileM = kCellM * kTileCells;
  using Tiles = Eigen::Array<int64_t, 2, 1>;
  const Tiles first = ((middle_m.array() - reach_m) / kTileM).floor().cast<int64_t>();
  const Tiles count = ((middle_m.array() + reach_m + kCellM) / kTileM).floor().cast<int64_t>() - first + 1;
  corner_m_ = kTileM * first.cast<double>();
  levels_m_.resize(kTileCells * count.x(), kTileCells * count.y());
  for (int64_t y = 0; y < count.y(); ++y) {
    for (int64_t x = 0; x < count.x(); ++x)
      levels_m_.block<kTileCells, kTileCells>(kTileCells * x, kTileCells * y) =
          terrain.tile(first.x() + x, first.y() + y);
  }
  highest_m_ = levels_m_.maxCoeff();
  const Eigen::Index rows = levels_m_.rows() - 1;
  const Eigen::Index columns = levels_m_.cols() - 1;
  steepest_ = std::hypot((levels_m_.topRows(rows) - levels_m_.bottomRows(rows)).cwiseAbs().maxCoeff(),
                         (levels_m_.leftCols(columns) - levels_m_.rightCols(columns)).cwiseAbs().maxCoeff()) /
              kCellM;
}

double Terrain::Patch::height_over_m(const Eigen::Vector3d& point_m) const {
  const Eigen::Vector2d cells = (point_m.head<2>() - corner_m_) / kCellM;
  const auto x = std::clamp<Eigen::Index>(static_cast<Eigen::Index>(cells.x()), 0, levels_m_.rows() - 2);
  const auto y = std::clamp<Eigen::Index>(static_cast<Eigen::Index>(cells.y()), 0, levels_m_.cols() - 2);
  const double east = cells.x() - static_cast<double>(x);
  const double south_m = levels_m_(x, y) + east * (levels_m_(x + 1, y) - levels_m_(x, y));
  const double north_m = levels_m_(x, y + 1) + east * (levels_m_(x + 1, y + 1) - levels_m_(x, y + 1));
  return point_m.z() - south_m - (cells.y() - static_cast<double>(y)) * (north_m - south_m);
}

// It leaps as far as the steepest slope allows, and then closes in on the crossing by false position.
double Terrain::Patch::range_m(const Line& line) const {
  const double closing = steepest_ * line.direction.head<2>().norm() - line.direction.z();
  double near_m = 0;
  double over_m = height_over_m(line.from_m);
  if (over_m <= 0 || closing <= 0) return INFINITY;
  while (near_m < line.length_m && (line.direction.z() < 0 || line.at_m(near_m).z() < highest_m_)) {
    double far_m = std::min(line.length_m, near_m + std::max(over_m / closing, kCellM / 2));
    double under_m = -height_over_m(line.at_m(far_m));
    for (int round = 0; under_m >= 0; ++round) {
      const double middle_m = near_m + (far_m - near_m) * over_m / (over_m + under_m);
      const double height_m = height_over_m(line.at_m(middle_m));
      if (std::abs(height_m) < 1e-6 || round == 16) return middle_m;
      (height_m > 0 ? near_m : far_m) = middle_m;
      (height_m > 0 ? over_m : under_m) = std::abs(height_m);
    }
    near_m = far_m;
    over_m = -under_m;
  }
  return INFINITY;
}

}  // namespace navforge::sim
