#include <sys/wait.h>

#include "drive.hpp"
#include "navforge/engine/io/track/pose_file.hpp"

namespace navforge::fuse::test {
namespace {

using namespace io;

using ::testing::HasSubstr;

class Files : public ::testing::Test {
 protected:
  Files() { folder_.write("drive.json", kDrive); }

  // Runs a bash script in the test's folder, where $n is the program. Returns its exit status.
  int shell(const std::string& script) {
    const auto file =
        folder_.write("script", fmt::format("set -e; cd \"$(dirname \"$0\")\"; exec >log 2>&1; n='{}'\n{}\n",
                                            NAVFORGE_PROGRAM, script));
    const int status = std::system(fmt::format("bash '{}'", file.string()).c_str());
    return WEXITSTATUS(status);
  }
  std::string read(std::string_view name) const { return testing::read_bytes(folder_.path() / name); }
  Poses poses(std::string_view name) const {
    return read_pose_file(folder_.path() / name, PoseFormat::kCsv).poses;
  }

  // Of the last row of one file from the other at that time.
  double last_apart_m(std::string_view name, std::string_view reference) const {
    const Poses one = poses(name);
    return (one.position_m.back() - position_at(poses(reference), one.t_ns.back())).norm();
  }
  static Eigen::Vector3d position_at(const Poses& track, int64_t t_ns) {
    const size_t i = std::clamp<size_t>(std::ranges::lower_bound(track.t_ns, t_ns) - track.t_ns.begin(), 1,
                                        track.t_ns.size() - 1);
    const double along =
        seconds_from_ns(t_ns - track.t_ns[i - 1]) / seconds_from_ns(track.t_ns[i] - track.t_ns[i - 1]);
    return track.position_m[i - 1] + along * (track.position_m[i] - track.position_m[i - 1]);
  }

  // 30 s with the IMU in the body's axes, and $logs for fusing its files as a user's own.
  static constexpr const char* kRun = R"(
      $n run drive.json -o run -q --set /duration_s=30 --set /imus/0/rpy_deg=null --set /observables={}
      logs='--imu run/imu.csv --fixes run/gps.csv --odometer run/odometry.csv --tune /gnss/antenna_m=[1.2,0.3,1.3]
            --tune /imu/position_m=[1,-0.2,0.4]'
  )";
  int with_run(const std::string& script) { return shell("set -f" + std::string(kRun) + script); }

  TempFolder folder_;
};

TEST_F(Files, ARunsFolderGivesWhatItsRingsGive) {
  ASSERT_EQ(shell(R"(s='--set /duration_s=40 --set /observables={"signals":["gps_l1ca","galileo_e1"]}'
                     set -f +B; $n run drive.json -o run $s
                     $n fuse run; $n fuse drive.json -o rings $s
                     $n fuse run --tight -o tight; $n fuse drive.json --tight -o tight_rings $s)"),
            0)
      << read("log");
  const std::string truth = read("run/truth.csv");
  EXPECT_THAT(read("run/fused.csv"),
              ::testing::StartsWith(truth.substr(0, truth.find('\n')) + ",sigma_east_m,"));
  EXPECT_LT(last_apart_m("run/fused.csv", "rings/fused.csv"), 0.002);
  EXPECT_LT(last_apart_m("tight/fused.csv", "tight_rings/fused.csv"), 0.005);
  EXPECT_LT(last_apart_m("run/fused.csv", "run/truth.csv"), 4);
  EXPECT_LT(last_apart_m("tight/fused.csv", "run/truth.csv"), 0.2);
}

TEST_F(Files, NoExactRangeIsRejectedWhileGlonassChangesItsEphemeris) {
  ASSERT_EQ(shell(R"(set -f +B; $n run drive.json -o run -q --set /duration_s=90 \
                       --set '/observables={"signals": ["gps_l1ca", "glonass_g1"], "noise": false}'
                     $n fuse run --tight)"),
            0)
      << read("log");
  EXPECT_THAT(read("log"), HasSubstr("positions or ranges, and rejected 0\n"));
}

TEST_F(Files, TakesTheSoftwareReceiversFixesAndObservables) {
  ASSERT_EQ(shell(R"(s='--set /duration_s=45 --set /gps=null --set /sky/cn0_dbhz=45'
                     $n run drive.json -o run $s
                     $n receive drive.json -o run $s --set '/channels=[{"sample_rate_hz":2600000}]'
                     $n fuse run; $n fuse run --tight -o tight)"),
            0)
      << read("log");
  EXPECT_THAT(read("log"), HasSubstr("Aligned at"));
  EXPECT_LT(last_apart_m("run/fused.csv", "run/truth.csv"), 1.5);
  EXPECT_LT(last_apart_m("tight/fused.csv", "run/truth.csv"), 1.5);
}

TEST_F(Files, LogsMayHaveOtherNamesUnitsAndSeparators) {
  ASSERT_EQ(with_run(R"sh($n fuse $logs -o clean
      awk -F, 'NR == 1 {print "My logger\r\nTime (ms);Gyro X (°/s);Gyro Y (deg/s);Gyro Z (deg/s);Acc X (g);Acc Y (g);Acc Z (g)\r"; next}
               {d = 57.29577951308232; g = 9.80665
                printf "%d;%.9f;%.9f;%.9f;%.9f;%.9f;%.9f\r\n", $1 * 1000 + 0.5, $5 * d, $6 * d, $7 * d, $2 / g, $3 / g, $4 / g}' \
          run/imu.csv | tr . , | iconv -f UTF-8 -t UTF-16 > imu.csv
      awk -F, 'NR == 1 {print "time\tspeed_kmh"; next} {printf "%s\t%.6f\n", $1, $2 * 3.6}' run/odometry.csv | gzip > wheels
      logs=${logs/run?imu.csv/imu.csv}; $n fuse ${logs/run?odometry.csv/wheels} -o other)sh"),
            0)
      << read("log");
  EXPECT_LT(last_apart_m("clean/fused.csv", "run/truth.csv"), 4);
  EXPECT_LT(last_apart_m("other/fused.csv", "clean/fused.csv"), 0.001);
}

TEST_F(Files, ACutFileGivesTheResultsUpToTheCut) {
  ASSERT_EQ(with_run(R"(
      (head -n 2001 run/imu.csv; printf 20.000,0.1) > imu.csv; $n fuse $logs -o whole
      $n fuse ${logs/run?imu.csv/imu.csv} -o run
      head -c 12000 run/roof.obs > roof.obs; $n fuse run --obs roof.obs -o tight)"),
            0)
      << read("log");
  EXPECT_THAT(read("log"), HasSubstr("imu.csv looks cut short in line 2002"));
  EXPECT_THAT(read("log"), HasSubstr("the epoch is cut short"));
  EXPECT_EQ(poses("run/fused.csv").t_ns.back(), ns_from_seconds(19.9));
  EXPECT_THAT(read("whole/fused.csv"), ::testing::StartsWith(read("run/fused.csv")));
}

TEST_F(Files, NanFixesAndACutLastFieldAreLeftOut) {
  ASSERT_EQ(with_run(R"(cut -d, -f1-4 run/gps.csv | head -n 41 > all.csv
      sed '10d;$d' all.csv > fewer.csv; $n fuse run --fixes fewer.csv -o fewer
      head -c -1 fewer.csv > unended.csv; $n fuse run --fixes unended.csv -o unended
      sed '10s/,.*/,nan,nan,nan/' all.csv | head -c -3 > cut.csv; $n fuse run --fixes cut.csv -o cut)"),
            0)
      << read("log");
  EXPECT_THAT(read("log"), HasSubstr("cut.csv looks cut short in line 41"));
  EXPECT_TRUE(read("cut/fused.csv") == read("fewer/fused.csv"));
  EXPECT_TRUE(read("unended/fused.csv") == read("fewer/fused.csv"));
}

TEST_F(Files, AnOdometerThatMissesTheImuIsNamed) {
  ASSERT_EQ(with_run("$n fuse run"), 0);
  EXPECT_THAT(read("log"), ::testing::Not(HasSubstr("odometer is not used")));
  for (const int t_s : {-500, 500}) {
    folder_.write("wheels.csv", fmt::format("t_s,speed\n{},1\n{},1\n", t_s, t_s + 1));
    EXPECT_EQ(shell("$n fuse run --force --odometer wheels.csv"), 0);
    EXPECT_THAT(read("log"), HasSubstr(fmt::format("miss the IMU's: it starts at {}.000 s", t_s)));
  }
}

// The run starts at 1641002406 s of Unix time, which is 02:00:06 UTC.
TEST_F(Files, LogsMayBeInAnyFormatAndOnAnyTimeScale) {
  ASSERT_EQ(with_run(R"sh(f="$n fuse --tune /gnss/antenna_m=[1.2,0.3,1.3] --tune /imu/position_m=[1,-0.2,0.4]"
      cut -d, -f1-4 run/gps.csv > plain.csv; $f --imu run/imu.csv --fixes plain.csv -o plain
      awk -F, -v OFS=, 'NR > 1 {$1 = sprintf("%.3f", $1 + 1641002406)} 1' run/imu.csv > unix.csv
      awk -F, 'NR == 1 {print "time,lat,lon,height,sigma_east_m,sigma_north_m,sigma_up_m"; next}
               {printf "2022-01-01T02:00:%06.3fZ,%s,%s,%s,0,0,0\n", $1 + 6, $2, $3, $4}' plain.csv > iso.csv
      $f --imu unix.csv --fixes iso.csv -o iso
      awk -F, 'NR > 1 {printf "2190 %.3f %s %s %s 5\n", $1 + 525624, $2, $3, $4}' plain.csv > week.pos
      $f --imu unix.csv --fixes week.pos -o pos
      awk -F, 'NR == 1 {print "%time,field.header.stamp,field.linear_acceleration.x,field.linear_acceleration.y," \
                              "field.linear_acceleration.z,field.angular_velocity.x,field.angular_velocity.y,field.angular_velocity.z"; next}
               {sub(/\./, "", $1); print "1," $1 "000000," $2 "," $3 "," $4 "," $5 "," $6 "," $7}' unix.csv > ros.csv
      $f --imu ros.csv --fixes week.pos -o ros
      grep GGA run/gps.nmea > gga.txt; $f --imu unix.csv --fixes gga.txt -o gga
      $n fuse run --fixes run/gps.nmea -o nmea
      $f --imu unix.csv --obs run/roof.obs --nav run/sky.nav -o tight)sh"),
            0)
      << read("log");
  const Eigen::Vector3d end_m = poses("plain/fused.csv").position_m.back();
  const auto apart_m = [&](std::string_view folder) {
    return (poses(fmt::format("{}/fused.csv", folder)).position_m.back() - end_m).norm();
  };
  for (const char* folder : {"iso", "pos", "ros"}) EXPECT_LT(apart_m(folder), 0.001) << folder;
  EXPECT_LT(apart_m("gga"), 0.05);
  EXPECT_LT(apart_m("tight"), 4);
  EXPECT_LT(last_apart_m("nmea/fused.csv", "run/truth.csv"), 4);
  EXPECT_EQ(poses("iso/fused.csv").t_ns.back() - poses("plain/fused.csv").t_ns.back(),
            1'641'002'406 * kNsPerSecond);
}

TEST_F(Files, ABadRecordInAnyLogIsLeftOutAndCounted) {
  ASSERT_EQ(with_run(R"(f="$n fuse --tune /gnss/start_gps_time=2022-01-01T02:00:24 --nav run/sky.nav"
      $f --imu <(sed '700s/^/9/;900s/,/,x/' run/imu.csv) --odometer <(sed '900s/,/,x/' run/odometry.csv) \
         --obs <(sed '100s/\./x/' run/roof.obs) -o bad
      $f --imu <(sed '700d;900d' run/imu.csv) --odometer <(sed 900d run/odometry.csv) --obs run/roof.obs -o good)"),
            0)
      << read("log");
  EXPECT_THAT(read("log"), HasSubstr("left out 2 of 3000 records: 2 bad (the first in line 700"));
  EXPECT_THAT(read("log"), HasSubstr("1 bad (line 900: column 2"));
  EXPECT_THAT(read("log"), HasSubstr("left out 1 of 30 records"));
  EXPECT_LT(last_apart_m("bad/fused.csv", "good/fused.csv"), 0.5);
}

TEST_F(Files, AFolderNamedAfterAChannelHasThatChannelsAntenna) {
  ASSERT_EQ(shell(R"($n run drive.json -o run --set /duration_s=8 \
          --set '/antennas=[{"name": "a"}, {"name": "b", "position_m": [0, 0, 3]}]' \
          --set '/channels=[{"antenna": "a", "sample_rate_hz": 1e6}, {"antenna": "b", "sample_rate_hz": 1e6}]'
      mkdir run/ch1; cp run/gps.csv run/ch1/fixes.csv; f="$n fuse run --fixes run/ch1/fixes.csv"
      $f -o found; $f --antenna a -o a; $f --antenna b -o b)"),
            0)
      << read("log");
  EXPECT_TRUE(read("found/fused.csv") == read("b/fused.csv"));
  EXPECT_NEAR(last_apart_m("found/fused.csv", "a/fused.csv"), 3, 0.1);
}

TEST_F(Files, BadInputNamesItsCauseAndLosesNothing) {
  const std::tuple<std::string, int, const char*> cases[] = {
      {"$n fuse run", 2, "add --force"},
      {"$n fuse . --force", 2, "no manifest.json"},
      {"$n fuse run --force --imu nose", 2, "one of: imu"},
      {"$n fuse run --force --tune /gnss/antena_m=1", 2, "filter key /gnss/antena_m is unknown"},
      {"$n fuse run --force --withhold 9,3", 2, "the second later"},
      {"$n fuse run --force --withhold 0,99", 1, "no estimate"},
      {"$n fuse run --force --fixes run/imu.csv", 2, "no column lat_deg or lon_deg"},
      {"$n fuse run --force --obs run/sky.nav", 2, "not a RINEX observation file"},
      {"$n fuse run --force --odometer <(sed '2,$s/,/,x/' run/odometry.csv)", 2, "line 2: column 2"},
      {"$n fuse run --force --fixes <(gzip < run/gps.csv | head -c 999)", 2, "unexpected end of file"},
      {"$n fuse run --force --fixes <(head -n 1 run/gps.csv; tac run/gps.csv)", 2, "sort the rows"},
      {"$n fuse -o run --force --fixes run/gps.csv --imu <(sed 1s/wy_radps/pitch_speed/ run/imu.csv)", 2,
       "there is no column wy_radps;"},
      {"$n fuse -o run --force --fixes run/gps.csv --imu <(sed 1s/mps2/g/g run/imu.csv)", 2,
       "not near gravity"},
      {"$n fuse -o run --force --fixes run/gps.csv --imu <(sed 1s/t_s/t_ms/ run/imu.csv)", 2,
       "rows a second"},
      {"$n fuse drive.json -o run --force --set /imus=null", 2, "has no IMU"},
      {"$n fuse drive.json -o run --force --set /gps=null", 2, "has no GNSS"}};
  ASSERT_EQ(with_run("echo earlier > run/fused.csv"), 0);
  for (const auto& [command, status, cause] : cases) {
    EXPECT_EQ(shell(command), status) << command;
    EXPECT_THAT(read("log"), HasSubstr(cause));
    EXPECT_EQ(read("run/fused.csv"), "earlier\n");
  }
  EXPECT_FALSE(exists(folder_.path() / "run/.navforge-draft"));
}

// The reference is comma.ai's own pose, from raw GNSS and vision.
TEST_F(Files, Comma2k19DriftsUnderTwoPercentInTwentySeconds) {
  const std::filesystem::path data = testing::data_path("trajectories/comma2k19");
  SKIP_WITHOUT_FILE(data / "imu.csv");
  ASSERT_EQ(shell(fmt::format(
                "d='{}'; $n fuse --imu \"$d/imu.csv\" --fixes \"$d/gps.csv\" --odometer \"$d/wheels.csv\" "
                "--tune '/imu/rpy_deg=[180,0,0]' --withhold 39.9,99 -o .",
                data.string())),
            0)
      << read("log");
  const Poses fused = poses("fused.csv");
  const Poses truth = read_pose_file(data / "pose.csv", PoseFormat::kCsv).poses;
  const Eigen::Matrix3d enu_R_ecef = ecef_R_enu(geodetic_from_ecef(truth.position_m[0])).transpose();
  const auto error_m = [&](int64_t t_ns) -> Eigen::Vector2d {
    return (enu_R_ecef * (position_at(fused, t_ns) - position_at(truth, t_ns))).head<2>();
  };
  const int64_t from_ns = ns_from_seconds(39.9);
  const int64_t to_ns = ns_from_seconds(59.9);
  const double distance_m = (position_at(truth, to_ns) - position_at(truth, from_ns)).norm();
  const double drift_m = (error_m(to_ns) - error_m(from_ns)).norm();
  fmt::print("{:.0f} m: drift {:.2f} m ({:.2f}%), final error {:.2f} m ({:.2f}%)\n", distance_m, drift_m,
             100 * drift_m / distance_m, error_m(to_ns).norm(), 100 * error_m(to_ns).norm() / distance_m);
  EXPECT_LT(drift_m, 0.02 * distance_m);
  EXPECT_LT(error_m(to_ns).norm(), 0.02 * distance_m);
}

// Real ranges and Dopplers of five systems, every 30 s, with a simulated IMU that stands near the station.
TEST_F(Files, RealObservationsGiveTheStationsPosition) {
  const std::filesystem::path data = testing::data_path("nav/sky_2020-177_ESBC");
  SKIP_WITHOUT_FILE(data);
  folder_.write("stand.json", R"({"version": 1, "duration_s": 1200, "truth": {"rate_hz": 0.1},
      "origin": {"lat_deg": 55.49, "lon_deg": 8.46}, "imus": [{"rate_hz": 10, "model": "navigation"}]})");
  ASSERT_EQ(
      shell(fmt::format(
          R"($n run stand.json -o run -q; $n fuse --imu run/imu.csv --obs '{0}'/*MO.rnx --nav '{0}'/*MN.rnx.gz \
      --tune /imu/model=navigation --tune /gnss/start_gps_time=2020-06-25T02:00:00 --rate 0.1 -o .)",
          data.string())),
      0)
      << read("log");
  const Eigen::Vector3d station_m(3582105.2910, 532589.7313, 5232754.8054);  // from the file's header
  const double error_m = (poses("fused.csv").position_m.back() - station_m).norm();
  fmt::print("{}error {:.2f} m\n", read("log"), error_m);
  EXPECT_LT(error_m, 5);
}

}  // namespace
}  // namespace navforge::fuse::test
