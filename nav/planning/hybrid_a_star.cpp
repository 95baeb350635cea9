#include "navforge/nav/planning/hybrid_a_star.hpp"

#include <queue>
#include <unordered_map>
#include <utility>

#include "navforge/nav/planning/reeds_shepp.hpp"

namespace navforge::planning {
namespace {

class Search {
 public:
  Search(const CollisionChecker& checker, DistanceHeuristic& heuristic, const Pose2& to,
         const SearchSettings& settings)
      : checker_(checker),
        options_(checker.space().options().search),
        geometry_(checker.space().geometry()),
        heuristic_(heuristic),
        to_(to),
        settings_(settings) {}

  SearchResult run(const Pose2& from) {
    add({from, {0, static_cast<double>(settings_.first_gear)}});
    int nearest = 0;
    for (int expansions = 0, left = settings_.attempt.max_expansions; left > 0 && !open_.empty();) {
      const auto [estimate_m, index] = open_.top();
      open_.pop();
      if (estimate_m >= arrival_cost_m_ && expansions > 0) break;
      double& best_m = cell_costs_m_[cell_of(nodes_[index])];
      if (nodes_[index].cost_m > best_m) continue;
      best_m = -1;  // closed
      const double heuristic_m = nodes_[index].heuristic_m;
      if (heuristic_m < nodes_[nearest].heuristic_m) nearest = index;
      const int interval = heuristic_m < options_.analytic_range_radii * geometry_.turn_radius_m
                               ? (expansions < 2000 ? 1 : 3)
                               : 50;
      if (expansions % interval == 0) expand_analytically(index);
      ++expansions;
      left = arrival_ < 0 ? left - 1 : std::min(left - 1, options_.expansions_after_arrival);
      expand(index);
    }
    if (arrival_ < 0) return {false, nodes_.empty() ? std::vector<Arc>() : arcs_to(first_with_room(nearest))};
    std::vector<Arc> arcs = arcs_to(arrival_);
    arcs.insert(arcs.end(), final_curve_.arcs().begin(), final_curve_.arcs().end());
    return {true, arcs};
  }

 private:
  struct Node {
    Pose2 pose;
    Arc arc;  // that led here
    int parent = -1;
    double cost_m = 0;
    double heuristic_m = 0;
  };

  uint64_t cell_of(const Node& node) const {
    return 2 * pose_cell(node.pose, settings_.attempt.cell_radii * geometry_.turn_radius_m,
                         settings_.attempt.headings) +
           (node.arc.gear() > 0 ? 1 : 0);
  }

  double cost_m(const Arc& before, const Arc& arc) const {
    const double turn = arc.curvature_per_m * geometry_.turn_radius_m;
    const double driving_m = std::abs(arc.length_m) *
                             (arc.gear() == settings_.direction ? 1 : options_.reverse_cost) *
                             (1 + options_.turn_cost * turn * turn);
    if (before.length_m * arc.length_m < 0)
      return driving_m + options_.cusp_cost_radii * geometry_.turn_radius_m;
    return driving_m + options_.steering_change_cost_radii * geometry_.turn_radius_m *
                           std::abs(turn - before.curvature_per_m * geometry_.turn_radius_m);
  }

  bool improves(const Node& node) const {
    const auto found = cell_costs_m_.find(cell_of(node));
    return found == cell_costs_m_.end() || node.cost_m < found->second;
  }

  void add(Node node) {
    const Eigen::Vector2d centre_m = geometry_.centre_of(node.pose);
    if (node.parent >= 0)
      node.cost_m += std::abs(node.arc.length_m) *
                     (proximity_cost(checker_.space(), checker_.space().distance_m(centre_m)) - 1);
    if (!improves(node)) return;
    node.heuristic_m = heuristic_.cost_m(centre_m);
    if (std::isinf(node.heuristic_m)) return;
    cell_costs_m_[cell_of(node)] = node.cost_m;
    open_.emplace(node.cost_m + options_.heuristic_weight * node.heuristic_m,
                  static_cast<int>(nodes_.size()));
    nodes_.push_back(node);
  }

  void expand(int index) {
    const Node node = nodes_[index];
    const double step_m = settings_.attempt.step_radii * geometry_.turn_radius_m;
    const double room_m = checker_.space().distance_m(geometry_.centre_of(node.pose)) -
                          geometry_.half_m.norm() - geometry_.margin_m;
    const bool is_in_the_open =
        room_m > step_m * (1 + std::abs(geometry_.centre_m) / geometry_.turn_radius_m);
    for (const int gear : {1, -1}) {
      for (const double turn : {0.0, -options_.gentle_turn, options_.gentle_turn, -1.0, 1.0}) {
        const Arc whole = {turn / geometry_.turn_radius_m, gear * step_m};
        const Node next = {advanced(node.pose, whole), whole, index, node.cost_m + cost_m(node.arc, whole)};
        if (room_m > 0 && !improves(next)) continue;
        // A move that is cut short by a wall is what gets a car out of a tight place.
        const Arc arc = is_in_the_open ? whole : checker_.drivable(node.pose, whole);
        if (arc.length_m == whole.length_m) {
          add(next);
        } else if (arc.length_m != 0) {
          add({advanced(node.pose, arc), arc, index, node.cost_m + cost_m(node.arc, arc)});
        }
      }
    }
  }

  void expand_analytically(int index) {
    const Node& node = nodes_[index];
    const std::vector<Curve> curves = reeds_shepp_curves(node.pose, to_, geometry_.turn_radius_m);
    std::vector<std::pair<double, const Curve*>> ranked;
    for (const Curve& curve : curves) {
      double total_m = node.cost_m;
      Arc before = node.arc;
      for (const Arc& arc : curve.arcs()) total_m += cost_m(std::exchange(before, arc), arc);
      if (total_m < arrival_cost_m_) ranked.emplace_back(total_m, &curve);
    }
    std::ranges::sort(ranked);
    ranked.resize(std::min(ranked.size(), options_.analytic_curves));
    for (const auto& [total_m, curve] : ranked) {
      Pose2 pose = node.pose;
      const auto is_clear = [&](const Arc& arc) {
        const Pose2 from = std::exchange(pose, advanced(pose, arc));
        return checker_.drivable(from, arc).length_m == arc.length_m;
      };
      if (!std::ranges::all_of(curve->arcs(), is_clear)) continue;
      arrival_ = index;
      arrival_cost_m_ = total_m;
      final_curve_ = *curve;
      return;
    }
  }

  int first_with_room(int index) const {
    int first = 0;
    for (; index >= 0; index = nodes_[index].parent) {
      const double clear_m = checker_.space().distance_m(geometry_.centre_of(nodes_[index].pose));
      if (clear_m > geometry_.half_m.norm() + geometry_.turn_radius_m / 2) first = index;
    }
    return first;
  }

  std::vector<Arc> arcs_to(int index) const {
    std::vector<Arc> arcs;
    for (; index > 0; index = nodes_[index].parent) arcs.push_back(nodes_[index].arc);
    std::ranges::reverse(arcs);
    return arcs;
  }

  const CollisionChecker& checker_;
  const SearchOptions& options_;
  const Geometry& geometry_;
  DistanceHeuristic& heuristic_;
  Pose2 to_;
  SearchSettings settings_;
  std::vector<Node> nodes_;
  std::unordered_map<uint64_t, double> cell_costs_m_;
  using Entry = std::pair<double, int>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open_;
  int arrival_ = -1;
  double arrival_cost_m_ = INFINITY;
  Curve final_curve_;
};

}  // namespace

uint64_t pose_cell(const Pose2& pose, double cell_m, int headings) {
  const auto bits = [](double value) {
    return static_cast<uint64_t>(static_cast<int64_t>(std::floor(value))) & 0x3FFFFFF;
  };
  const double turns = pose.yaw_rad / (2 * std::numbers::pi);
  return bits(pose.x_m / cell_m) << 36 | bits(pose.y_m / cell_m) << 10 |
         bits((turns - std::floor(turns)) * headings);
}

SearchResult hybrid_a_star(const CollisionChecker& checker, DistanceHeuristic& heuristic, const Pose2& from,
                           const Pose2& to, const SearchSettings& settings) {
  return Search(checker, heuristic, to, settings).run(from);
}

}  // namespace navforge::planning
