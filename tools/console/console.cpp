#include "navforge/tools/console/console.hpp"

#include <nlohmann/json.hpp>

#include "navforge/engine/core/base/embedded_files.hpp"
#include "navforge/engine/core/base/text.hpp"
#include "navforge/tools/console/access.hpp"
#include "navforge/tools/console/http_server.hpp"
#include "navforge/tools/console/map_picture.hpp"
#include "navforge/tools/console/orders.hpp"

namespace navforge {
EmbeddedFiles console_page_files();
}  // namespace navforge

namespace navforge::console {
namespace {

constexpr const char* kContentPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const char* content_type(std::string_view path) {
  if (path.ends_with(".js")) return "text/javascript; charset=utf-8";
  return path.ends_with(".css") ? "text/css; charset=utf-8" : "text/html; charset=utf-8";
}

double number(const Request& request, const char* name, double limit = 1e7) {
  const std::optional<double> value = parse_number(value_of(request.query, name));
  if (!value || !(std::abs(*value) <= limit))
    throw Refusal(400, "{} must be a number within ±{}", name, limit);
  return *value;
}

Pose2 pose(const Request& request) {
  return {number(request, "x_m"), number(request, "y_m"), wrapped_rad(number(request, "yaw_rad"))};
}

Stamp stamp(const Request& request) {
  return {static_cast<int64_t>(number(request, "seen_us", 1e15)),
          static_cast<int64_t>(number(request, "count", 1e15))};
}

using nlohmann::json;

constexpr size_t kMaxPoints = 1500;

json pose_json(const std::optional<Pose2>& pose) {
  if (!pose) return nullptr;
  return {{"x_m", pose->x_m}, {"y_m", pose->y_m}, {"yaw_rad", pose->yaw_rad}};
}

/// To the centimetre, which keeps the text short. Many points are thinned evenly, keeping both ends.
json points_json(const std::vector<Eigen::Vector2d>& points_m) {
  const size_t count = std::min(points_m.size(), kMaxPoints);
  json points = json::array();
  for (size_t i = 0; i < count; ++i) {
    const Eigen::Vector2d& point_m = points_m[i == 0 ? 0 : i * (points_m.size() - 1) / (count - 1)];
    points.push_back({std::round(point_m.x() * 100) / 100, std::round(point_m.y() * 100) / 100});
  }
  return points;
}

/// All but the map, which the page asks for when its version changes.
std::string view_json(const View& view, int64_t clock_us, int64_t map_version) {
  const json vehicle = {{"wheelbase_m", view.vehicle.wheelbase_m},
                        {"front_m", view.vehicle.front_m()},
                        {"rear_m", view.vehicle.rear_overhang_m},
                        {"width_m", view.vehicle.width_m},
                        {"max_steering_rad", view.vehicle.max_steering_deg * kRadPerDeg},
                        {"max_lateral_mps2", view.vehicle.max_lateral_acceleration_mps2}};
  const json all = {{"clock_us", clock_us},
                    {"name", view.name},
                    {"vehicle", vehicle},
                    {"max_speed_mps", view.max_speed_mps},
                    {"map_version", map_version},
                    {"pose", pose_json(view.map_T_body)},
                    {"goal", pose_json(view.map_T_goal)},
                    {"scan_m", points_json(view.scan_m)},
                    {"path_m", points_json(view.path_m)},
                    {"image_px", view.image_px ? json{view.image_px->x(), view.image_px->y()} : json()},
                    {"features_px", points_json(view.features_px)},
                    {"collision", view.collision},
                    {"guard_slows", view.guard_slows},
                    {"speed_mps", view.speed_mps},
                    {"steering_rad", view.steering_rad},
                    {"linked", view.linked},
                    {"round_trip_s", view.round_trip_s ? json(*view.round_trip_s) : json()},
                    {"stopped", view.stopped},
                    {"mapping", view.mapping},
                    {"activity", view.activity},
                    {"message", view.message}};
  return all.dump(-1, ' ', false, json::error_handler_t::replace);  // a message may not be valid UTF-8
}

/// Where the picture goes.
std::string layout_json(const MapPicture& picture) {
  const json layout = {
      {"version", picture.version}, {"origin", pose_json(picture.map_T_grid)}, {"pixel_m", picture.pixel_m}};
  return layout.dump();
}

}  // namespace

class Console::Site {
 public:
  Site(Station& station, int port)
      : station_(station), orders_(station), server_(port, std::bind_front(&Site::answer, this)) {}

  std::string url() const { return fmt::format("http://127.0.0.1:{}/#{}", server_.port(), token_); }

 private:
  void answer(const Request& request, Response& response) {
    response.headers = {{"Content-Security-Policy", kContentPolicy},
                        {"Cache-Control", "no-store"},
                        {"Cross-Origin-Resource-Policy", "same-origin"},
                        {"Cross-Origin-Opener-Policy", "same-origin"},
                        {"X-Content-Type-Options", "nosniff"}};
    check_source(request);
    const std::string path = request.path == "/" ? "/index.html" : request.path;
    const EmbeddedFiles files = console_page_files();
    const auto file = path.starts_with('/') ? files.find(path.substr(1)) : files.end();
    if (file != files.end() && request.method == "GET") {
      response.content_type = content_type(path);
      response.body = file->second;
      return;
    }
    check_token(request, token_);
    const std::string route = request.method + ' ' + path;
    response.content_type = route == "GET /map" ? "image/png" : "application/json";
    if (route == "GET /view") {
      // The clock is read first, so that the view is at least as new as it says.
      const int64_t clock_us = orders_.clock_us();
      const View view = station_.view();
      response.body = view_json(view, clock_us, pictures_.version_of(view.map));
    } else if (route == "GET /map") {
      const std::shared_ptr<const OccupancyGrid> map = station_.view().map;
      if (!map || map->cells.empty()) throw Refusal(404, "There is no map");
      const MapPicture picture = pictures_.picture_of(map);
      response.headers["Map-Layout"] = layout_json(picture);
      response.body = picture.png;
    } else {
      obey(route, request);
      response.body = fmt::format(R"({{"clock_us":{}}})", orders_.clock_us());
    }
  }

  void obey(const std::string& route, const Request& request) {
    if (route == "POST /stop") return orders_.stop();
    if (route == "POST /release") return orders_.release(stamp(request));
    if (route == "POST /drive") {
      return orders_.drive(stamp(request), number(request, "speed_mps"), number(request, "steering_rad"),
                           value_of(request.query, "guard") != "off");
    }
    if (route == "POST /let-go") return orders_.let_go(stamp(request));
    if (route == "POST /goal") return orders_.set_goal(stamp(request), pose(request));
    if (route == "POST /cancel") return orders_.cancel_goal();
    if (route == "POST /pose") return orders_.set_initial_pose(stamp(request), pose(request));
    if (route == "POST /mapping") return station_.start_mapping();
    if (route == "POST /save") return station_.save_map(value_of(request.query, "name"));
    if (route == "POST /abandon") return station_.abandon_mapping();
    if (route == "POST /load") return station_.load_map(value_of(request.query, "name"));
    throw Refusal(404, "There is no such page");
  }

  Station& station_;
  const std::string token_ = new_token();
  Orders orders_;
  MapPictures pictures_;
  HttpServer server_;  // last, because its threads use the rest
};

Console::Console(Station& station, int port) : site_(std::make_unique<Site>(station, port)) {}
Console::~Console() = default;
std::string Console::url() const { return site_->url(); }

}  // namespace navforge::console
