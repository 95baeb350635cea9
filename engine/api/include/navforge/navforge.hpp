#pragma once

// The whole public interface of libnavforge. docs/library.md describes it.

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace navforge::api {

struct ScenarioState;
struct SimulationState;
struct NavigatorState;
struct DriveState;
struct PilotState;

#pragma GCC visibility push(default)

/// "0.1.0"
std::string version();

/// The scenario, an option or the data is wrong. The program's exit status 2.
class InputError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The job could not be finished. The program's exit status 1.
class JobError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Called often during a long call, on the caller's thread. It stops the call by throwing.
using Poll = std::function<void()>;

enum class Type { kBool, kInt32, kInt64, kFloat32, kFloat64, kText };

struct Field {
  std::string name;
  Type type = Type::kFloat64;
  size_t offset = 0;          // in bytes, within a row
  std::vector<size_t> shape;  // empty for one number; for text, its room, padded with zeros
};

/// Rows of named fields. Copies share the memory, which lasts as long as any of them.
struct Table {
  std::vector<Field> fields;
  size_t row_bytes = 0;
  std::span<std::byte> bytes;
  std::shared_ptr<void> owner;

  size_t size() const { return bytes.empty() ? 0 : bytes.size() / row_bytes; }
  // These throw std::out_of_range for a row, a field or an item that is not there.
  double number(size_t row, std::string_view field, size_t item = 0) const;
  std::string text(size_t row, std::string_view field) const;
};

/// IF samples, as they would be in the channel's file. Those of several channels stand one channel after
/// another. Copies share the memory, as with a Table.
struct Samples {
  int64_t first_index = 0;  // within the whole run
  std::span<std::byte> bytes;
  std::shared_ptr<void> owner;
  int gpu = -1;  // whose memory holds the bytes; -1 for the host's
};

/// The scenario's keys of the same names.
struct Channel {
  std::string name = "samples";
  std::string format;
  double sample_rate_hz = 0;
  double lo_hz = 0;
  double bandwidth_hz = 0;  // 0: unknown
  std::vector<std::string> signals = {"gps_l1ca"};
};

/// The flags of `navforge run`. None changes a sample or a record.
struct RunOptions {
  double from_s = 0;
  std::optional<double> to_s;
  std::string backend = "auto";
  int threads = 0;        // all cores
  bool realtime = false;  // a block is made no sooner than it is due
  /// Where samples and Monte Carlo errors are put: "cpu", "cuda", "cuda:N", or "cuda:all" for blocks on each
  /// GPU in turn. They are complete when you get them, so any stream may read them. Your kernels may still be
  /// running when you let them go.
  std::string device = "cpu";
};

/// The errors of one sensor for many seeds, as `values[seed][record][column]`. There are six columns.
struct SensorErrors {
  std::string sensor;
  std::vector<int64_t> t_ns;  // of each record
  std::span<double> values;
  std::shared_ptr<void> owner;
  int gpu = -1;  // as in Samples
};

/// Gives the next block, or nothing at the end. Threads work a few blocks ahead until it is destroyed.
template <class Block>
using Blocks = std::function<std::optional<Block>(const Poll&)>;

/// A scenario, checked, with its files read and its trajectory fitted. Threads may share one.
class Scenario {
 public:
  /// Each setting is "/json/pointer=VALUE".
  static Scenario load(const std::filesystem::path& file, const std::vector<std::string>& settings = {});
  /// Paths in the text are relative to the working folder.
  static Scenario parse(std::string_view json, const std::vector<std::string>& settings = {});

  /// With every default filled in.
  std::string json() const;
  double duration_s() const;
  std::vector<Channel> channels() const;
  /// Named after their files, less ".csv".
  std::vector<std::string> sensors() const;

  Samples samples(std::string_view channel, const RunOptions& options = {}, const Poll& poll = {}) const;
  Blocks<Samples> sample_blocks(std::string_view channel, const RunOptions& options = {}) const;
  Table records(std::string_view sensor, const RunOptions& options = {}, const Poll& poll = {}) const;
  Blocks<Table> record_blocks(std::string_view sensor, const RunOptions& options = {}) const;

  // The same for several channels of one rate and format, such as an array's antennas.
  Samples array_samples(const std::vector<std::string>& channels, const RunOptions& options = {},
                        const Poll& poll = {}) const;
  Blocks<Samples> array_blocks(const std::vector<std::string>& channels,
                               const RunOptions& options = {}) const;
  /// Of one channel's samples, from `from_s` to `to_s`.
  size_t sample_bytes(std::string_view channel, const RunOptions& options = {}) const;
  /// Fills your own memory, which has `sample_bytes` for each channel and lies on `options.device`. It first
  /// waits for all that you have launched on that GPU.
  void samples_into(const std::vector<std::string>& channels, std::span<std::byte> out,
                    const RunOptions& options = {}, const Poll& poll = {}) const;

  /// The errors of each IMU and of `gps` in `seeds` runs, whose seeds count up from the scenario's.
  std::vector<SensorErrors> monte_carlo(int64_t seeds, const RunOptions& options = {},
                                        const Poll& poll = {}) const;

  /// Writes what `navforge run` does.
  void run(const std::filesystem::path& folder, bool force = false, const RunOptions& options = {},
           const Poll& poll = {}) const;

 private:
  friend struct ScenarioState;
  explicit Scenario(std::shared_ptr<const ScenarioState> state) : state_(std::move(state)) {}
  std::shared_ptr<const ScenarioState> state_;
};

/// A run of the scenario into rings, one for each channel or sensor that is read. Make the readers first.
/// Each gets every block of its ring with no copy, and a stream that several read is computed once. A reader
/// that falls behind holds up its own ring and no other, so one thread may follow several rings in any order.
/// The run lasts as long as any of its readers.
class Simulation {
 public:
  explicit Simulation(const Scenario& scenario, const RunOptions& options = {});

  Blocks<Samples> sample_blocks(std::string_view channel);
  Blocks<Samples> array_blocks(const std::vector<std::string>& channels);
  Blocks<Table> record_blocks(std::string_view sensor);
  /// Asking any reader for a block does this too.
  void start();

 private:
  std::shared_ptr<SimulationState> state_;
};

/// The flags of `navforge receive`.
struct ReceiveOptions {
  std::vector<std::string> satellites;  // to search for, such as "G01"; empty: all
  double rate_hz = 10;
  double max_doppler_hz = 6000;
  std::vector<std::string> channels;  // empty: all
  std::vector<std::string> signals;   // empty: the input's own
  std::vector<std::filesystem::path> ephemeris;
  double pll_bandwidth_hz = 15;
  double dll_bandwidth_hz = 0.25;
  double elevation_mask_deg = 5;
  std::string troposphere = "auto";
  bool ionosphere = true;
  bool nulling = true;
  bool invert_spectrum = false;
  std::string start;  // GPS time of the first sample, as "2022-01-01T02:00:24"; empty: not stated
  std::vector<std::array<double, 3>> antennas_m;
  std::string backend = "cpu";
  std::filesystem::path output;  // the folder for the command's files; empty: none are written
  bool force = false;
  bool vector = false;
  bool with_imu = true;  // for `vector`, if there is one
  std::string imu;
  std::filesystem::path filter;
};

struct Reception {
  Table acquisitions;
  Table fixes;
};

/// Runs the receiver on all of a scenario's channels.
Reception receive(const Scenario& scenario, const ReceiveOptions& options = {}, const Poll& poll = {});
/// The same on samples of your own.
Reception receive(std::span<const std::byte> samples, const Channel& channel,
                  const ReceiveOptions& options = {}, const Poll& poll = {});
/// The same on a run's folder, or on files of samples. `channel` describes raw files, and replaces metadata.
Reception receive_files(const std::vector<std::filesystem::path>& inputs,
                        const std::optional<Channel>& channel = {}, const ReceiveOptions& options = {},
                        const Poll& poll = {});

/// The flags of `navforge fuse`.
struct FuseOptions {
  std::string imu;  // empty: the first
  bool tight = false;
  bool odometer = true;
  std::vector<std::pair<double, double>> withhold_s;
  std::vector<std::string> tune;
  double rate_hz = 10;
};

/// Runs the GNSS/INS filter on a scenario's sensors.
Table fuse(const Scenario& scenario, const FuseOptions& options = {}, const Poll& poll = {});
/// The same on the files of a run, or on a bag's folder.
Table fuse(const std::filesystem::path& run_folder, const FuseOptions& options = {}, const Poll& poll = {});

struct PositionFix {
  int64_t t_ns = 0;
  double lat_deg = 0;
  double lon_deg = 0;
  double height_m = 0;
  double horizontal_sigma_m = 1.5;
  double vertical_sigma_m = 3;
  std::optional<std::array<double, 3>> velocity_enu_mps;
  double velocity_sigma_mps = 0.1;
};

/// The same filter, a measurement at a time. Fixes and speeds may come late. `tune` is as `--tune`.
class Navigator {
 public:
  explicit Navigator(double imu_rate_hz, const std::vector<std::string>& tune = {});

  void add_imu(int64_t t_ns, const std::array<double, 3>& accelerometer_mps2,
               const std::array<double, 3>& gyro_radps);
  void add_speed(int64_t t_ns, double speed_mps);
  void add_fix(const PositionFix& fix);
  /// One row, or none before the filter has started. The map's origin is the first fix.
  Table estimate() const;

 private:
  std::shared_ptr<NavigatorState> state_;
};

/// An estimate of your own, with the flags that `navforge report` takes for it.
struct ResultFile {
  std::filesystem::path path;
  std::string frame;   // empty: by the format
  std::string format;  // empty: from the file
  double time_offset_s = 0;
  std::optional<double> geoid_separation_m;
  bool align = false;
  bool fit = false;
  bool fit_scale = false;
};

struct ScoreOptions {
  std::vector<ResultFile> results;
  std::string receiver_antenna;  // empty: the one that the receiver listened to
  std::optional<double> from_s;
  std::optional<double> to_s;
  std::vector<std::filesystem::path> observations;  // RINEX files
};

/// Scores the estimates in a run's folder, and your own, against its truth. Gives the JSON of report.json.
std::string score(const std::filesystem::path& run_folder, const ScoreOptions& options = {});

/// Writes what `navforge map` does, from a run's folder, a bag or a CARMEN log.
void make_map(const std::filesystem::path& log, const std::filesystem::path& folder,
              double resolution_m = 0.05, bool force = false, const Poll& poll = {});

/// The same samples of several Monte Carlo realisations. Realisation r is what the seed plus r gives. Values
/// are laid out as `[realisation][sample]`.
struct NoiseSlice {
  int64_t first = 0;
  int64_t samples = 0;
  int64_t realisations = 1;
  std::string backend = "cpu";
};

/// The biases plus the white noise that a run adds to one axis of an IMU. Axes 0 to 2 are the accelerometers,
/// in m/s^2, and 3 to 5 the gyros, in rad/s.
std::vector<double> imu_errors(const Scenario& scenario, std::string_view imu, int axis,
                               const NoiseSlice& slice);

/// With a correlation time of 0 it is white noise, and with an infinite one a random walk with steps of
/// `sigma`.
struct NoiseProcess {
  uint64_t seed = 0;
  std::string name;  // processes with different names are independent
  double sigma = 1;
  double correlation_samples = 0;
  std::optional<double> initial_sigma;  // none: `sigma`
};

std::vector<double> noise(const NoiseProcess& process, const NoiseSlice& slice);

/// In the map frame. Yaw is counter-clockwise from east.
struct Pose {
  double x_m = 0;
  double y_m = 0;
  double yaw_deg = 0;
};

struct Command {
  double speed_mps = 0;     // negative in reverse
  double steering_deg = 0;  // of the front wheels, positive to the left
};

/// The closed loop of a scenario that has a mission. Each drive starts with a fresh car.
class Drive {
 public:
  explicit Drive(const Scenario& scenario);

  /// 20 ms. With no command, the mission's script or the navigation stack drives.
  void step(const std::optional<Command>& command = {});
  double time_s() const;
  /// After a collision, at the time limit, or at rest with nothing left to do.
  bool is_over() const;
  /// What `navforge drive` would report; empty if nothing has gone wrong.
  std::string failure() const;

  Pose true_pose() const;
  /// What the stack believed when the last step began.
  std::optional<Pose> estimated_pose() const;
  /// All that the sensor has measured since the last call for it.
  Table read(std::string_view sensor);

  /// Ends the drive, and gives an ordinary scenario of the motion as it was driven.
  Scenario finish();

 private:
  std::shared_ptr<DriveState> state_;
};

/// What your own localisation knows of the car.
struct CarState {
  int64_t t_ns = 0;
  Pose pose;
  double speed_mps = 0;
  double yaw_rate_radps = 0;
  double steering_deg = 0;
};

/// The planner and the controller alone, with the vehicle, the lidar, the map and the limits of a mission.
class Pilot {
 public:
  explicit Pilot(const Scenario& scenario);

  void set_goal(const Pose& goal);
  /// A line of points on the map. With `laps` above zero it is a loop.
  void follow(const std::vector<std::array<double, 2>>& points_m, int laps = 0);
  /// One range for each of the lidar's beams. `state` is that of the first beam.
  void add_scan(std::span<const float> ranges_m, const CarState& state);
  /// Call every 20 ms, and send every command.
  Command step(const CarState& state);

  /// Whether the car has arrived or given up, and is at rest.
  bool is_over() const;
  /// A phrase, such as "the road is blocked".
  std::string status() const;

 private:
  std::shared_ptr<PilotState> state_;
};

#pragma GCC visibility pop

}  // namespace navforge::api
