#include <nlohmann/json.hpp>
#include <sstream>

#include "command.hpp"

// Other programs' samples in, and other programs reading what comes out.
namespace navforge::testing {
namespace {

class Outside : public Command {
 protected:
  std::map<std::string, double> dopplers_hz(const std::filesystem::path& file, const char* flags) const {
    EXPECT_EQ(shell(fmt::format("navforge receive '{}' -o out --force {}", file.string(), flags)), 0)
        << read("stderr");
    std::map<std::string, double> found;
    for (const Row& row : table("out/acquisition.csv"))
      found[row.at("satellite")] = std::stod(row.at("doppler_hz"));
    return found;
  }
};

// The lists are of what Pocket SDR acquires at 40 dB-Hz or more.
TEST_F(Outside, RealSkyAtARealIf) {
  const auto file = data_path("if/L1_20211201_054600_24MHz_I.bin");
  SKIP_WITHOUT_FILE(file);
  const auto found = dopplers_hz(file, "--format ri8 --sample-rate 24e6 --signals gps_l1ca,galileo_e1");
  for (const char* name : {"G10", "G12", "G25", "G31", "G32", "E01", "E19", "E21", "E27"})
    EXPECT_TRUE(found.contains(name)) << name;
  EXPECT_FALSE(found.contains("G06"));  // below the horizon, but G32 correlates with it
}

TEST_F(Outside, RealSkyOnTwoBands) {
  const auto l1_file = data_path("if/L1_20211202_084700_4MHz_IQ.bin");
  SKIP_WITHOUT_FILE(l1_file);
  auto l1_hz = dopplers_hz(l1_file, "--format ci8 --sample-rate 4e6 --invert-spectrum");
  for (const char* name : {"G16", "G26", "G29", "G31", "G32"}) EXPECT_TRUE(l1_hz.contains(name)) << name;
  // G16 is too old to send L2C. Doppler goes with the carrier.
  const auto l2_hz = dopplers_hz(
      data_path("if/L2_20211202_084700_4MHz_IQ.bin"),
      "--format ci8 --sample-rate 4e6 --invert-spectrum --signals gps_l2c --satellites G16,G26,G29,G31,G32");
  EXPECT_EQ(l2_hz.size(), 4U);
  for (const auto& [name, doppler_hz] : l2_hz) EXPECT_NEAR(doppler_hz, l1_hz[name] * 120 / 154, 5) << name;
}

TEST_F(Outside, RealE6) {
  const auto file = data_path("if/L6_20211125_004000_12MHz_IQ.bin");
  SKIP_WITHOUT_FILE(file);
  const auto found =
      dopplers_hz(file, "--format ci8 --sample-rate 12e6 --invert-spectrum --signals galileo_e6");
  for (const char* name : {"E03", "E05", "E07", "E08", "E13", "E15", "E25"})
    EXPECT_TRUE(found.contains(name)) << name;
}

TEST_F(Outside, RealE5OnBothSidebands) {
  const auto file = data_path("if/ifen/SX3_AltBOC_DualRF.smfx");
  SKIP_WITHOUT_FILE(file);
  std::map<std::string, std::map<std::string, double>> found;
  for (const std::string signal : {"galileo_e5a", "galileo_e5b", "galileo_e5"})
    found[signal] = dopplers_hz(file, ("--satellites E11,E12,E19,E30,E36 --signals " + signal).c_str());
  for (const auto& [signal, by_satellite] : found) EXPECT_EQ(by_satellite.size(), 4U) << signal;
  for (const auto& [name, doppler_hz] : found["galileo_e5"])
    EXPECT_NEAR(doppler_hz, (found["galileo_e5a"][name] + found["galileo_e5b"][name]) / 2, 10) << name;
}

TEST_F(Outside, RealL1cAndB1c) {
  const auto file = data_path("if/L1_20211202_084700_4MHz_IQ.bin");
  SKIP_WITHOUT_FILE(file);
  const auto found = dopplers_hz(file,
                                 "--format ci8 --sample-rate 4e6 --invert-spectrum --signals "
                                 "gps_l1c,qzss_l1c,beidou_b1c --satellites G18,G23,J02,J03,C20,C21,C30,C45");
  const std::map<std::string, double> pocket_sdr_hz = {{"G18", 2728}, {"J02", -4},  {"J03", 493},
                                                       {"C21", -210}, {"C30", 600}, {"C45", 2016}};
  ASSERT_EQ(found.size(), pocket_sdr_hz.size());
  for (const auto& [name, doppler_hz] : pocket_sdr_hz) EXPECT_NEAR(found.at(name), doppler_hz, 10) << name;
}

TEST_F(Outside, FixesOnGpsSdrSim) {
  const char* program = std::getenv("NAVFORGE_GPS_SDR_SIM");
  if (program == nullptr) GTEST_SKIP() << "set NAVFORGE_GPS_SDR_SIM to gps-sdr-sim, beside its brdc0010.22n";
  ASSERT_EQ(
      shell(fmt::format(
          R"('{}' -e '{}/brdc0010.22n' -l 39.96,116.31,50 -t 2022/01/01,04:00:24 -d 60 -s 2600000 -b 8 -o sim.bin
      navforge receive sim.bin --format ci8 --sample-rate 2.6e6 -o out)",
          program, std::filesystem::path(program).parent_path().string())),
      0)
      << read("stderr");
  const std::vector<Row> fixes = table("out/fixes.csv");
  ASSERT_GE(fixes.size(), 350U);
  double mean_m = 0;
  for (const Row& fix : fixes)
    mean_m +=
        (ecef_m_of(fix) - ecef_from_geodetic({39.96, 116.31, 50})).norm() / static_cast<double>(fixes.size());
  fmt::print("{} fixes, on average {:.2f} m away\n", fixes.size(), mean_m);
  EXPECT_LT(mean_m, 1.5);
}

TEST_F(Outside, RtklibFixesOnOurRinex) {
  if (shell("command -v rnx2rtkp") != 0) GTEST_SKIP() << "rnx2rtkp is absent; install Debian's rtklib";
  ASSERT_EQ(shell(R"(scenario="s.json --set /duration_s=40 --set /sky/elevation_mask_deg=35"
      signals='["gps_l1ca", "galileo_e1", "beidou_b1i"]'
      navforge run $scenario -o base --set /channels=null --set /observables="{\"signals\": $signals, \"rate_hz\": 10,
          \"base\": {\"lat_deg\": 39.961, \"lon_deg\": 116.31, \"height_m\": 50}}"
      navforge receive $scenario -o out --set /channels='[{"signals": ["gps_l1ca", "galileo_e1"], "sample_rate_hz": 5e6},
          {"signals": ["beidou_b1i"], "sample_rate_hz": 5e6}]' --satellites $(grep -o '^[GEC][0-9][0-9]' base/base.obs | sort -u | paste -sd,)
      printf '%s\n' pos1-ionoopt=brdc pos1-tropopt=saas ant2-postype=rinexhead out-timeform=tow >rtk.conf)"),
            0)
      << read("stderr");
  // Quality 5 is a single point, and 1 has its ambiguities fixed.
  for (const auto& [arguments, quality, most_m] :
       {std::tuple("-p 0 -sys C", 5, 3.0), {"-p 0 -sys G,E,C", 5, 3.0}, {"-p 2 -sys G,E,C", 1, 0.02}}) {
    ASSERT_EQ(
        shell(fmt::format("rnx2rtkp -k rtk.conf -e -f 1 {} out/received.obs {} out/received.nav | grep -v ^%",
                          arguments, quality == 1 ? "base/base.obs" : "")),
        0);
    Errors errors_m;
    std::istringstream lines(read("stdout"));
    for (std::string line; std::getline(lines, line);) {
      std::istringstream fields(line);
      const std::vector<double> values(std::istream_iterator<double>(fields), {});
      if (values.at(5) == quality)
        errors_m.add((Eigen::Vector3d(&values[2]) - true_ecef_m(values[1] - 525'624)).norm());
    }
    fmt::print("rnx2rtkp {}: {} fixes, {:.3f} m RMS\n", arguments, errors_m.count, errors_m.rms());
    EXPECT_GE(errors_m.count, 250) << arguments;
    EXPECT_LT(errors_m.rms(), most_m) << arguments;
  }
}

TEST_F(Outside, GpsdecodeReadsOurNmea) {
  if (shell("command -v gpsdecode") != 0)
    GTEST_SKIP() << "gpsdecode is absent; install Debian's gpsd-clients";
  ASSERT_EQ(shell("navforge receive s.json -o out; gpsdecode <out/fixes.nmea"), 0) << read("stderr");
  std::map<std::string, nlohmann::json> last;
  std::istringstream lines(read("stdout"));
  for (std::string line; std::getline(lines, line);) {
    const nlohmann::json report = nlohmann::json::parse(line);
    last[report["class"]] = report;
  }
  const Row fix = table("out/fixes.csv").back();
  const auto number = [&](const char* column) { return std::stod(fix.at(column)); };
  EXPECT_EQ(last["TPV"]["time"], "2022-01-01T02:00:32.900Z");  // 26.9 s on, less 18 leap seconds
  EXPECT_NEAR(last["TPV"]["lat"], number("lat_deg"), 2e-8);
  EXPECT_NEAR(last["TPV"]["lon"], number("lon_deg"), 2e-8);
  EXPECT_NEAR(last["TPV"]["altHAE"], number("height_m"), 1e-3);
  EXPECT_NEAR(last["TPV"]["speed"], std::hypot(number("v_east_mps"), number("v_north_mps")), 3e-3);
  EXPECT_EQ(last["SKY"]["uSat"], number("satellites"));
}

}  // namespace
}  // namespace navforge::testing
