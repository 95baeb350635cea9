// compare_ompl MAP.yaml: the queries of `navforge bench`, for this planner and for OMPL's. Both use the same
// footprint test, margin and turning radius.
#include <fmt/core.h>
#include <ompl/base/spaces/ReedsSheppStateSpace.h>
#include <ompl/geometric/SimpleSetup.h>
#include <ompl/geometric/planners/rrt/RRTConnect.h>

#include <ctime>

#include "navforge/engine/io/map/ros_map.hpp"
#include "navforge/nav/planning/planner.hpp"
#include "navforge/nav/planning/reachable.hpp"
#include "navforge/nav/planning/reeds_shepp.hpp"

namespace navforge::planning {
namespace {

namespace ob = ompl::base;
namespace og = ompl::geometric;
using OmplPose = ob::ScopedState<ob::SE2StateSpace>;

double processor_ms() { return 1e3 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

struct Results {
  std::vector<double> times_ms;
  std::vector<double> lengths_m;  // of the paths that were found
  std::vector<double> reversed_m;

  void add(const Path& path, double time_ms) {
    times_ms.push_back(time_ms);
    if (path.empty()) return;
    lengths_m.push_back(path.back().distance_m);
    double& sum_m = reversed_m.emplace_back(0);
    for (size_t i = 1; i < path.size(); ++i)
      sum_m += path[i].gear < 0 ? path[i].distance_m - path[i - 1].distance_m : 0;
  }

  void print(std::string_view name) const {
    const auto quantile = [](std::vector<double> values, size_t percent) {
      std::ranges::sort(values);
      return values.empty() ? NAN : values[(values.size() - 1) * percent / 100];
    };
    fmt::print("{:30} {:5} {:9.1f} {:8.1f} {:8.1f} {:10.1f}\n", name, lengths_m.size(),
               quantile(times_ms, 50), quantile(times_ms, 100), quantile(lengths_m, 50),
               quantile(reversed_m, 50));
  }
};

OmplPose to_ompl(const ob::StateSpacePtr& states, const Pose2& pose) {
  OmplPose state(states);
  state->setXY(pose.x_m, pose.y_m);
  state->setYaw(pose.yaw_rad);
  return state;
}

Pose2 from_ompl(const ob::State* state) {
  const auto* pose = state->as<ob::SE2StateSpace::StateType>();
  return {pose->getX(), pose->getY(), pose->getYaw()};
}

Curve shortest_curve(const Pose2& from, const Pose2& to, double radius_m) {
  return std::ranges::min(reeds_shepp_curves(from, to, radius_m), {}, &Curve::length_m);
}

Path path_of(og::SimpleSetup& setup, const Geometry& geometry) {
  if (!setup.haveExactSolutionPath()) return {};
  const std::vector<ob::State*>& states = setup.getSolutionPath().getStates();
  Path path;
  for (size_t i = 1; i < states.size(); ++i) {
    const Pose2 from = from_ompl(states[i - 1]);
    append(path, path_along(from, shortest_curve(from, from_ompl(states[i]), geometry.turn_radius_m).arcs(),
                            geometry.spacing_m));
  }
  return path;
}

// OMPL samples only the box round the free cells.
ob::RealVectorBounds free_bounds(const OccupancyGrid& map) {
  Bounds box;
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      if (map.at(x, y) == Occupancy::kFree) box.include(map.centre_map_m(x, y), 0);
    }
  }
  ob::RealVectorBounds bounds(2);
  bounds.low = {box.low_m.x(), box.low_m.y()};
  bounds.high = {box.high_m.x(), box.high_m.y()};
  return bounds;
}

void compare(const OccupancyGrid& map) {
  const FreeSpace space(map, kTenthScaleVehicle);
  const Geometry& geometry = space.geometry();
  const std::vector<Pose2> poses = reachable_poses(map, kTenthScaleVehicle, 101, 1);
  const auto states = std::make_shared<ob::ReedsSheppStateSpace>(geometry.turn_radius_m);
  states->setBounds(free_bounds(map));
  Results ours;
  Results found;
  Results shortened;
  double worst_m = 0;
  for (size_t i = 1; i < poses.size(); ++i) {
    double start_ms = processor_ms();
    const Plan plan = plan_path(space, poses[i - 1], poses[i], 3);
    ours.add(plan.path, processor_ms() - start_ms);

    og::SimpleSetup setup(states);
    setup.setStateValidityChecker(
        [&](const ob::State* state) { return space.fits(from_ompl(state), geometry.margin_m); });
    setup.getSpaceInformation()->setStateValidityCheckingResolution(geometry.margin_m /
                                                                    states->getMaximumExtent());
    setup.setStartAndGoalStates(to_ompl(states, poses[i - 1]), to_ompl(states, poses[i]));
    setup.setPlanner(std::make_shared<og::RRTConnect>(setup.getSpaceInformation()));
    setup.setup();
    start_ms = processor_ms();
    setup.solve(ob::PlannerTerminationCondition([&] { return processor_ms() > start_ms + 1000; }));
    const double solving_ms = processor_ms() - start_ms;
    found.add(path_of(setup, geometry), solving_ms);
    start_ms = processor_ms();
    if (setup.haveExactSolutionPath()) setup.getPathSimplifier()->reduceVertices(setup.getSolutionPath());
    if (setup.haveExactSolutionPath()) setup.getPathSimplifier()->shortcutPath(setup.getSolutionPath());
    const double shortening_ms = processor_ms() - start_ms;
    shortened.add(path_of(setup, geometry), solving_ms + shortening_ms);

    // Near poses bring in every family of curve.
    for (const Pose2& other : poses) {
      const Pose2 near = {std::remainder(other.x_m * i, 6 * geometry.turn_radius_m),
                          std::remainder(other.y_m * i, 6 * geometry.turn_radius_m),
                          wrapped_rad(other.yaw_rad * i)};
      const double theirs_m = states->distance(to_ompl(states, {}).get(), to_ompl(states, near).get());
      worst_m =
          std::max(worst_m, std::abs(shortest_curve({}, near, geometry.turn_radius_m).length_m() - theirs_m));
    }
  }
  fmt::print("{:30} found median_ms worst_ms length_m reversed_m\n", "planner");
  ours.print("navforge");
  found.print("OMPL RRTConnect");
  shortened.print("OMPL RRTConnect, shortened");
  fmt::print("Shortest Reeds-Shepp lengths differ by at most {:.1e} m\n", worst_m);
}

}  // namespace
}  // namespace navforge::planning

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: compare_ompl MAP.yaml");
  ompl::msg::setLogLevel(ompl::msg::LOG_ERROR);
  ompl::RNG::setSeed(1);
  navforge::planning::compare(navforge::io::read_ros_map(argv[1]));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
