#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <nlohmann/json.hpp>

#include "navforge/tests/support/files.hpp"

namespace navforge {
namespace {

using ::testing::HasSubstr;

constexpr const char* kWeekLong = "--set /duration_s=604800";

class Cli : public ::testing::Test {
 protected:
  Cli() {
    folder_.write("s.json",
                  R"({"version": 1, "duration_s": 0.2, "imus": [{"model": "consumer"}], "odometer": {},
      "trajectory": {"speed_mps": 10, "segments": [{"duration_s": 1}]},
      "channels": [{"sample_rate_hz": 2600000}, {"name": "real", "format": "ri16"}]})");
  }

  // Runs a bash script in the test's folder, where `navforge` is the program. Returns its exit status.
  int shell(const std::string& script) {
    const auto file = folder_.write(
        "script",
        fmt::format("set -o pipefail; cd \"$(dirname \"$0\")\"; exec >stdout 2>stderr\nPATH='{}':$PATH\n{}\n",
                    std::filesystem::path(NAVFORGE_PROGRAM).parent_path().string(), script));
    const int status = std::system(fmt::format("bash '{}'", file.string()).c_str());
    return WEXITSTATUS(status);
  }
  std::string read(std::string_view name) const { return testing::read_bytes(folder_.path() / name); }
  bool exists(std::string_view name) const { return std::filesystem::exists(folder_.path() / name); }

  TempFolder folder_;
};

TEST_F(Cli, DrivesByHandMapsAndThenReachesGoalsOnThatMap) {
  ASSERT_EQ(shell(fmt::format(R"(set -e; office='{}'
    navforge drive "$office/survey.json" -o survey
    rm survey/truth.csv survey/drive.csv survey/map.*
    navforge map survey -o map
    navforge drive "$office/goals.json" --map map/map.yaml -o goals
    navforge report goals
    awk -F, '$6 == "reached" && $7 < 0.15 && $8 < 5' goals/goals.csv | wc -l)",
                              testing::source_path("examples/office").string())),
            0)
      << read("stderr");
  EXPECT_THAT(read("stdout"), ::testing::EndsWith("3\n"));
  EXPECT_EQ(read("goals/map.pgm"), read("map/map.pgm"));
  EXPECT_THAT(read("goals/manifest.json"), HasSubstr(R"("camera")"));
  EXPECT_THAT(read("goals/report.html"), HasSubstr("reached"));
}

TEST_F(Cli, KeysDriveTheCarAndAFailedDriveKeepsItsFiles) {
  folder_.write(
      "m.json",
      R"({"version": 1, "odometer": {}, "vehicle": {"preset": "tenth_scale"}, "mission": {}, "duration_s": 1,
    "world": {"obstacles": [{"position_m": [5, 0]}]}})");
  // The pipe stays open, so the time limit ends the drive.
  ASSERT_EQ(
      shell(
          R"(mkfifo keys; exec 3<>keys; printf 'ww\033[A\033[Dx' >&3; navforge drive m.json --keyboard -o out <keys)"),
      0)
      << read("stderr");
  EXPECT_THAT(read("out/drive.csv"), ::testing::EndsWith(",0.9000,4.800,manual,1.000\n"));
  EXPECT_EQ(shell("navforge drive m.json -o out"), 2);
  EXPECT_EQ(shell("navforge drive m.json -o out --force --set /mission/start=[5,0,0]"), 1);
  EXPECT_THAT(read("stderr"), HasSubstr("the start is inside an obstacle"));
  EXPECT_TRUE(exists("out/manifest.json"));
  EXPECT_EQ(shell("navforge drive s.json --discard"), 2);
}

TEST_F(Cli, RunWritesWhatTheManifestLists) {
  ASSERT_EQ(shell("navforge run s.json -o out"), 0) << read("stderr");
  EXPECT_EQ(read("stdout"), "");
  EXPECT_THAT(read("stderr"), ::testing::ContainsRegex("ch0.sigmf-data.*x real time"));

  const auto manifest = nlohmann::json::parse(read("out/manifest.json"));
  std::map<std::string, size_t> sizes;
  for (const auto& file : manifest["files"]) sizes[file["name"]] = file["bytes"];
  for (const auto& [name, bytes] : sizes) EXPECT_EQ(read("out/" + name).size(), bytes) << name;
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_.path() / "out"), {}), sizes.size() + 1);
  EXPECT_EQ(sizes["ch0.sigmf-data"], 520'000 * 2);
  EXPECT_EQ(manifest["scenario"]["channels"][0]["format"], "ci8");

  const auto metadata = nlohmann::json::parse(read("out/real.sigmf-meta"));
  EXPECT_EQ(metadata["global"]["core:datatype"], "ri16_le");
  EXPECT_EQ(metadata["captures"][0]["core:frequency"], 1575.42e6 - 6e6 / 4);
  EXPECT_EQ(metadata["captures"][0]["core:datetime"], "2022-01-01T02:00:06Z");
  EXPECT_THAT(read("out/truth.csv"),
              HasSubstr("heading_deg\n0.000,39.96000000000,116.31000000000,50.000000,"));
  EXPECT_THAT(read("out/satellites.csv"), HasSubstr("\n0.100,real,G18,gps_l1ca,"));

  folder_.write("again.json", manifest["scenario"].dump());
  EXPECT_EQ(shell("navforge run again.json -o again && diff -r -x manifest.json out again"), 0)
      << read("stdout");
}

TEST_F(Cli, SlicesAndPipesGiveTheWholeRunsBytes) {
  EXPECT_EQ(shell(R"(set -e
    navforge run s.json -o all; navforge run s.json -o a --to 0.0777; navforge run s.json -o b --from 0.0777 --threads 3
    for file in all/*.sigmf-data; do cat a/${file#*/} b/${file#*/} | cmp - $file; done
    for file in all/*.csv; do { cat a/${file#*/}; tail -n +2 b/${file#*/}; } | cmp - $file; done
    navforge run s.json --stdout real | cmp - all/real.sigmf-data)"),
            0)
      << read("stdout") << read("stderr");
}

TEST_F(Cli, AnEarlierRunIsReplacedOnlyWithForceAndAGoodScenario) {
  ASSERT_EQ(shell("navforge run s.json -o out && echo mine > out/notes.txt && cp -r out before"), 0);
  EXPECT_EQ(shell("navforge run s.json -o out --set /seed=2"), 2);
  EXPECT_THAT(read("stderr"), HasSubstr("--force"));
  EXPECT_EQ(shell("navforge run s.json -o out --force --set /seed=-1"), 2);
  EXPECT_EQ(shell("navforge run s.json -o out --force --to 5"), 2);
  EXPECT_EQ(shell(fmt::format("navforge run s.json -o out --force {} --set /channels/0/sample_rate_hz=5e8",
                              kWeekLong)),
            1);
  EXPECT_THAT(read("stderr"), HasSubstr("not enough disk space"));
  EXPECT_EQ(shell("diff -r out before"), 0);

  EXPECT_EQ(shell("navforge run s.json -o out --force --quiet --set /channels/1/name=other"), 0);
  EXPECT_EQ(read("stderr"), "");
  EXPECT_TRUE(exists("out/other.sigmf-data") && exists("out/notes.txt"));
  EXPECT_FALSE(exists("out/real.sigmf-data"));
}

TEST_F(Cli, ARunNeverDestroysItsOwnInputs) {
  ASSERT_EQ(shell("navforge run s.json -o out --set '/observables={}' && cp -r out before"), 0);
  EXPECT_EQ(
      shell(
          R"(navforge run s.json -o out --force --set '/trajectory={"file": "out/truth.csv"}' --set /duration_s=0.1)"),
      2);
  EXPECT_THAT(read("stderr"), HasSubstr("truth.csv is an input"));
  EXPECT_EQ(shell("diff -r out before"), 0);
  EXPECT_EQ(
      shell(
          "navforge run s.json -o out --force --set /sky/ephemeris=out/sky.nav && cmp {out,before}/sky.nav"),
      0)
      << read("stderr");
}

TEST_F(Cli, AFullDiskIsNamedAndLeavesTheEarlierManifest) {
  EXPECT_EQ(shell("navforge check s.json >/dev/full"), 1);
  for (const char* name : {"ch0.sigmf-data", "truth.csv"}) {
    EXPECT_EQ(
        shell(fmt::format(
            "rm -rf out; navforge run s.json -o out && cp out/manifest.json . && ln -sf /dev/full out/{} && "
            "navforge run s.json -o out --force --set /seed=2",
            name)),
        1);
    EXPECT_THAT(read("stderr"), HasSubstr(fmt::format("{}: No space left on device", name)));
    EXPECT_EQ(read("out/manifest.json"), read("manifest.json"));
  }
}

TEST_F(Cli, AClosedPipeEndsAWeekLongRun) {
  EXPECT_EQ(shell(fmt::format("navforge run s.json --stdout ch0 {} | head -c 1000 >/dev/null", kWeekLong)),
            1);
  EXPECT_THAT(read("stderr"), HasSubstr("Broken pipe"));
}

TEST_F(Cli, ALongRunShowsProgressAndEndsOnCtrlC) {
  EXPECT_EQ(shell(R"(navforge run s.json -o out --realtime --set /duration_s=60 2>log &
    until grep -q 'done, .* left' log; do kill -0 $! || exit; sleep 0.1; done
    kill -INT $!; wait $!)"),
            130);
  EXPECT_THAT(read("log"), HasSubstr("interrupted"));
  EXPECT_FALSE(exists("out/manifest.json"));
}

TEST_F(Cli, BadUsageExitsWithTwoAndWritesNothing) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "Usage"},
      {"run s.json", "-o DIR"},
      {"run absent.json -o out", "absent.json"},
      {"run s.json -o s.json", "not a folder"},
      {"run s.json -o out --threads 0", "--threads"},
      {"run s.json -o out --backend fast", "reference"},
      {"run s.json -o out --from 0.2", "within the scenario's 0 to 0.2 s"},
      {"run s.json -o out --to nan", "--to"},
      {"run s.json --stdout ch9", "ch0 real"}};
  for (const auto& [arguments, message] : cases) {
    EXPECT_EQ(shell(fmt::format("navforge {}", arguments)), 2) << arguments;
    EXPECT_THAT(read("stderr"), HasSubstr(message));
  }
  EXPECT_EQ(shell("CUDA_VISIBLE_DEVICES= navforge run s.json -o out --backend cuda"), 2);
  EXPECT_THAT(read("stderr"), HasSubstr("needs a GPU"));
  EXPECT_EQ(shell("navforge run s.json -o out --discard"), 0);
  EXPECT_FALSE(exists("out"));
}

TEST_F(Cli, CheckShowsTheSkyAndTheOutput) {
  EXPECT_EQ(shell("navforge check s.json"), 0);
  EXPECT_THAT(read("stdout"), ::testing::ContainsRegex("G18.*1.0 MB  ch0.sigmf-data"));
}

TEST_F(Cli, SelftestCoversThePortableCodeAndListsTheGpus) {
  EXPECT_EQ(shell("navforge selftest"), 0);
  EXPECT_THAT(read("stdout"), ::testing::ContainsRegex("cpu:portable +ok.*GPU"));
}

TEST_F(Cli, PlanPrintsAPathOrSaysWhyNot) {
  // 8 m by 4 m about the origin, with a wall from x = 2 m to 2.5 m.
  std::string image = "P5 16 8 255\n";
  for (int i = 0; i < 16 * 8; ++i) image += i % 16 == 12 ? '\x00' : '\xfe';
  folder_.write("m.pgm", image);
  folder_.write("m.yaml",
                "image: m.pgm\nresolution: 0.5\norigin: [-4, -2, 0]\nnegate: 0\noccupied_thresh: "
                "0.65\nfree_thresh: 0.196\n");
  const std::string plan = "navforge plan m.yaml --vehicle tenth_scale ";
  ASSERT_EQ(shell(plan + "--from -3,-1,0 --to 0.5,1,180"), 0) << read("stderr");
  EXPECT_THAT(
      read("stdout"),
      ::testing::ContainsRegex(
          "^x_m,y_m,yaw_deg,[a-z_,]*\n-3.0000,-1.0000,-?0.000,.*\n0.5000,1.0000,-?180.000,[^\n]*\n$"));
  for (const auto& [flags, status, message] :
       {std::tuple("--from 0,0,0 --to 3,0,90", 1, "goal is unreachable"),
        {"--from 2.2,0,0 --to 0,0,0", 1, "start is inside a wall"},
        {"--from 0,0,0 --to 1.8,0,0", 1, "goal is inside a wall: the footprint"},
        {"--from 0,0,0 --to 1e300,0,0", 1, "goal is outside the map"},
        {"--from 0,0 --to 1,0,0", 2, "--from must be X,Y,YAW_DEG"},
        {"--from 0,0,0 --to 1,nan,0", 2, "--to must be"},
        {"--from 0,0,0 --to 1,0,0 --max-speed 0", 2, "--max-speed"}}) {
    EXPECT_EQ(shell(plan + flags), status) << flags;
    EXPECT_THAT(read("stderr"), HasSubstr(message));
    EXPECT_EQ(read("stdout"), "");
  }
}

TEST_F(Cli, BenchReportsJson) {
  ASSERT_EQ(shell("navforge bench --json --scale 0.001 --repeats 1"), 0) << read("stderr");
  const auto cases = nlohmann::json::parse(read("stdout"))["cases"];
  EXPECT_EQ(cases.at("plan").at("figures").at("found"), 1);
  const auto& two_threads = cases.at("4x16.368+noise/2threads");
  EXPECT_NEAR(two_threads.at("samples_per_s").get<double>() * two_threads.at("wall_s").get<double>(),
              4 * 16.368e6 * 0.015, 1);
  EXPECT_EQ(two_threads.at("baseline"), "4x16.368+noise");
}

}  // namespace
}  // namespace navforge
