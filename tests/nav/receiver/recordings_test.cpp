#include "command.hpp"

namespace navforge::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Recordings : public Command {
 protected:
  void expect_fixes_on_the_track(std::string_view name, size_t least) const {
    const std::vector<Row> fixes = table(name);
    EXPECT_GE(fixes.size(), least);
    for (const Row& fix : fixes)
      EXPECT_LT((ecef_m_of(fix) - true_ecef_m(std::stod(fix.at("t_s")))).norm(), 5) << fix.at("t_s");
  }
};

TEST_F(Recordings, OtherToolsLayoutsGiveTheSameSatellites) {
  folder_.write("ion.xml", R"(<metadata><lane id="a"><system id="s"/><block><cycles>0</cycles><chunk>
      <sizeword>1</sizeword><countwords>2</countwords><lump><stream id="L1"><ratefactor>1</ratefactor>
      <quantization>8</quantization><packedbits>16</packedbits><format>IQ</format><encoding>OBA</encoding>
      <band id="L1"/></stream></lump></chunk></block></lane>
      <system id="s"><freqbase format="MHz">2.6</freqbase></system>
      <band id="L1"><centerfreq format="MHz">1575.42</centerfreq><translatedfreq format="kHz">0</translatedfreq></band>
      <file><url>named.dat</url><lane id="a"/></file></metadata>)");
  ASSERT_EQ(shell(R"(navforge run s.json --to 0.1 --stdout ch0 >signed.bin
      navforge run s.json --to 0.1 --stdout ch0 --set /channels/0/format=ci16 | dd conv=swab status=none >big.bin
      LC_ALL=C tr '\000-\377' '\200-\377\000-\177' <signed.bin | tee named.dat >unsigned.bin
      echo '<broken' >signed.sdrx
      receive() { navforge receive --satellites G18,G24 -o "$@"; }
      receive signed signed.bin --format ci8 --sample-rate 2.6e6
      receive unsigned unsigned.bin --format cu8 --sample-rate 2.6e6
      receive big - --format ci16_be --sample-rate 2.6e6 <big.bin
      receive ion named.dat
      receive wrong unsigned.bin --format ci8 --sample-rate 2.6e6)"),
            0)
      << read("stderr");
  EXPECT_THAT(read("stderr"), HasSubstr("unsigned.bin looks like cu8, not ci8"));
  const std::vector<Row> wanted = table("signed/acquisition.csv");
  ASSERT_EQ(wanted.size(), 2U);
  for (const std::string name : {"unsigned", "big", "ion"}) {
    const std::vector<Row> found = table(name + "/acquisition.csv");
    ASSERT_EQ(found.size(), 2U) << name;
    for (size_t i = 0; i < found.size(); ++i) {
      EXPECT_NEAR(std::stod(found[i].at("doppler_hz")), std::stod(wanted[i].at("doppler_hz")), 1) << name;
      EXPECT_NEAR(std::stod(found[i].at("cn0_dbhz")), std::stod(wanted[i].at("cn0_dbhz")), 0.15) << name;
    }
  }
}

// 25 s, then 0.1 s lost; 2.9 s; 0.2 s tuned elsewhere; and from 35 s on, 300 kHz lower.
TEST_F(Recordings, FixesGoOnAfterGapsAndRetuning) {
  folder_.write("c.sigmf-meta",
                R"({"global": {"core:datatype": "ci8", "core:sample_rate": 2600000}, "captures": [
      {"core:sample_start": 0, "core:frequency": 1575420000, "core:datetime": "2022-01-01T02:00:06Z"},
      {"core:sample_start": 65000000, "core:global_index": 65260000, "core:header_bytes": 5},
      {"core:sample_start": 72540000, "core:frequency": 1227600000},
      {"core:sample_start": 73060000, "core:frequency": 1575120000, "core:datetime": "2022-01-01T02:00:41Z"}]})");
  ASSERT_EQ(shell(R"(part() { navforge run s.json --set /duration_s=44 --stdout ch0 --from "$@"; }
      (part 0 --to 25; echo head; part 25.1 --to 28.2; part 35 --set /channels/0/lo_hz=1575120000) >c.sigmf-data
      navforge receive c.sigmf-meta -o out)"),
            0)
      << read("stderr");
  EXPECT_THAT(read("stderr"), HasSubstr("1 of 3 stretches are tuned away"));
  expect_fixes_on_the_track("out/fixes.csv", 30);
  EXPECT_THAT(read("out/fixes.csv"), HasSubstr("\n27.900,"));
  EXPECT_THAT(read("out/fixes.csv"), HasSubstr("\n43.900,"));
}

TEST_F(Recordings, AClockThatHasDriftedKeepsTheRunsTime) {
  ASSERT_EQ(shell(R"(navforge run s.json -o run --from 200011.5 --to 200031 --set /duration_s=200100 \
          --set /trajectory=null --set /clock/drift_ppm=20 --set /sky/elevation_mask_deg=15
      navforge receive run -o out --max-doppler 40000 --ephemeris run/sky.nav)"),
            0)
      << read("stderr");
  const std::vector<Row> fixes = table("out/fixes.csv");
  ASSERT_FALSE(fixes.empty());
  // The last epoch is at 200,030.9 s on a clock that gains 20 ppm.
  EXPECT_NEAR(std::stod(fixes.back().at("t_s")), 200'030.9 * (1 - 20e-6), 1e-3);
  EXPECT_NEAR(std::stod(fixes.back().at("clock_m")) / kSpeedOfLightMps, 200'030.9 * 20e-6, 1e-3);
  EXPECT_LT((ecef_m_of(fixes.back()) - true_ecef_m(0)).norm(), 5);
}

// 1024 weeks before 2022-01-01.
TEST_F(Recordings, ADateIsSettledOrSaidToBeAGuess) {
  ASSERT_EQ(shell(R"(navforge run s.json -o run --set /start_gps_time=2002-05-18T02:00:24
      sent=$(grep -o 'G[0-9][0-9]' run/satellites.csv | sort -u | paste -sd,)
      receive() { navforge receive - --format ci8 --sample-rate 2.6e6 --satellites $sent -o "$@" <run/ch0.sigmf-data; }
      receive guessed 2>guessed.log
      receive settled --ephemeris run/sky.nav)"),
            0)
      << read("stderr");
  EXPECT_THAT(read("guessed.log"), HasSubstr("2002-05-18"));
  EXPECT_THAT(read("stderr"), Not(HasSubstr("warning")));
  EXPECT_THAT(read("settled/received.obs"), HasSubstr("> 2002 05 18 02 00 50.9"));
  EXPECT_THAT(read("settled/received.nav"), Not(HasSubstr(" 2022 0")));
}

TEST_F(Recordings, ARunThatCannotFitSaysWhatNeedsTheMemory) {
  std::string channels;
  for (int i = 0; i < 40; ++i) {
    channels += fmt::format(
        R"({}{{"sample_rate_hz": 25e6, "bandwidth_hz": {}, "signals": ["gps_l5", "galileo_e5a"]}})",
        i > 0 ? "," : "", 20'000'000 + 10'000 * i);
  }
  folder_.write("wide.json", R"({"version": 1, "duration_s": 0.001, "channels": [)" + channels + "]}");
  ASSERT_EQ(shell("navforge check wide.json"), 0);
  EXPECT_THAT(read("stdout"), ::testing::ContainsRegex("Memory: about 2\\.[0-9]+ GB"));
  if (shell("ulimit -v 2000000; navforge --version") != 0)
    GTEST_SKIP() << "a sanitizer needs more address space";
  EXPECT_EQ(shell("ulimit -v 2000000; navforge run wide.json -o out --threads 2 --backend cpu"), 1);
  EXPECT_THAT(read("stderr"), ::testing::ContainsRegex("ulimit -v leaves .* the waveform tables of ch"));
  EXPECT_FALSE(exists(folder_.path() / "out"));
}

}  // namespace
}  // namespace navforge::testing
