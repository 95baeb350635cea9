#include "navforge/engine/io/rinex/rinex_nav.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <zlib.h>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/tests/support/files.hpp"

namespace navforge::testing {
namespace {

using namespace gnss;
using namespace io;

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string header_line(std::string_view content, std::string_view label) {
  return fmt::format("{:<60}{}\n", content, label);
}

std::string rinex(std::string_view version, const std::string& header, const std::string& body) {
  return header_line(fmt::format("{:>9}           N: GNSS NAV DATA    M: MIXED", version),
                     "RINEX VERSION / TYPE") +
         header + header_line("", "END OF HEADER") + body;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// Made up, with a different value in each field. Its toe is in the week after its toc.
std::string gps_record() {
  return "G 7 2022 01 01 23 59 44 1.000000000000E-04-2.000000000000e-12  .300000000000D-16\n"
         "     4.100000000000E+01-5.000000000000E+01 4.500000000000E-09-6.000000000000E-01\n"
         "    -7.000000000000E-06 1.100000000000E-02 8.000000000000E-06 5.153600000000E+03\n"
         "     0.000000000000E+00-3.000000000000E-08-1.100000000000E+00 2.000000000000E-07\n"
         "     9.800000000000E-01 3.000000000000E+02 8.800000000000E-01-8.100000000000E-09\n"
         "    -3.700000000000E-10 2.000000000000E+00 1.430000000000E+02 1.000000000000E+00\n"
         "     2.800000000000E+00 6.300000000000E+01 5.100000000000E-09 2.970000000000E+02\n"
         "     5.976000000000E+05\n";
}

std::string rinex3() { return rinex("3.04", "", gps_record()); }

NavigationData loaded(const std::filesystem::path& path, const Systems& systems = {System::kGps}) {
  NavigationData data;
  TextFile file(path);
  read_rinex_nav(file, systems, data);
  return data;
}

NavigationData parsed(std::string_view text, const Systems& systems = {System::kGps}) {
  return loaded(TempFolder().write("test.nav", text), systems);
}

std::string complaint(const std::string& text) {
  return input_error_of([&] { parsed(text); });
}

void expect_the_record(const NavigationData& data) {
  const GpsTime sunday = GpsTime::from_week(2191, 0);
  const Ephemeris expected{
      .satellite = {System::kGps, 7},
      .health = 63,
      .toc = sunday - 16 * kNsPerSecond,
      .af0_s = 1e-4,
      .af1_sps = -2e-12,
      .af2_sps2 = 3e-17,
      .toe = sunday,
      .sqrt_a = 5153.6,
      .e = 0.011,
      .m0_rad = -0.6,
      .delta_n_radps = 4.5e-9,
      .omega_rad = 0.88,
      .omega0_rad = -1.1,
      .omega_dot_radps = -8.1e-9,
      .i0_rad = 0.98,
      .i_dot_radps = -3.7e-10,
      .cuc_rad = -7e-6,
      .cus_rad = 8e-6,
      .crc_m = 300,
      .crs_m = -50,
      .cic_rad = -3e-8,
      .cis_rad = 2e-7,
      .terms =
          GpsTerms{.iodc = 297, .ura_index = 1, .codes_on_l2 = 2, .l2p_data_off = true, .tgd_s = 5.1e-9}};
  ASSERT_EQ(data.records.size(), 1U);
  EXPECT_EQ(data.records[0].ephemeris, expected);
}

TEST(RinexNav, ReadsVersion2) {
  const std::string header =
      header_line("    0.1000D-07 -0.2000D-07 -0.6000D-07  0.1200D-06", "ION ALPHA") +
      header_line("    0.9000D+05 -0.2400D+06 -0.6500D+05  0.1100D+07", "ION BETA") +
      header_line("    0.200000000000D-08-0.800000000000D-14   147456      143", "DELTA-UTC: A0,A1,T,W");
  const std::string body = replaced(replaced(gps_record(), "\n    ", "\n   "), "G 7 2022 01 01 23 59 44",
                                    " 7 22  1  1 23 59 44.0");
  const NavigationData data = parsed(rinex("2.11", header, body));
  expect_the_record(data);
  EXPECT_THAT(data.klobuchar.at(0).value.alpha, ElementsAre(1e-8, -2e-8, -6e-8, 1.2e-7));
  EXPECT_THAT(data.klobuchar.at(0).value.beta, ElementsAre(9e4, -2.4e5, -6.5e4, 1.1e6));
  EXPECT_EQ(data.utc_offsets.at(0).value,
            (UtcOffset{2e-9, -8e-15, GpsTime::from_week(2191, 147'456 * kNsPerSecond)}));
}

TEST(RinexNav, ReadsVersion3AmongOtherSystems) {
  const std::string other = "R01 2022 01 01 00 15 00 unread\n     unread\n";
  const NavigationData data = parsed(
      rinex("3.05", header_line("    18    19  2216     5", "LEAP SECONDS"), other + gps_record() + other));
  expect_the_record(data);
  EXPECT_TRUE(data.klobuchar.empty());
  // A leap second that the built-in table does not have, at the end of Thursday 2022-06-30.
  EXPECT_EQ(to_string(data.leaps.added().value().effective), "2022-07-01T00:00:19");
  EXPECT_EQ(leap_notice_at(GpsTime::from_week(2200, 0), data.leaps.added()), (LeapNotice{18, 19, 2216, 5}));
}

TEST(RinexNav, ReadsVersion4AndPassesOverOtherMessages) {
  const NavigationData data =
      parsed(rinex("4.00", "",
                   "> STO G01 LNAV\n"
                   "    2022 01 03 16 57 36 GPUT                                  UTC(USNO)\n"
                   "     6.000000000000e+05 2.000000000000e-09-8.000000000000e-15 0.000000000000e+00\n"
                   "> ION G01 LNAV\n"
                   "    2022 01 01 22 00 00 1.000000000000e-08-2.000000000000e-08-6.000000000000e-08\n"
                   "     1.200000000000e-07 9.000000000000e+04-2.400000000000e+05-6.500000000000e+04\n"
                   "     1.100000000000e+06\n"
                   "> EPH G07 CNAV\nG07 unread\n> EPH G07 LNAV\n" +
                       gps_record() + "> EPH J02 LNAV\nJ02 unread\n"));
  expect_the_record(data);
  EXPECT_EQ(data.klobuchar.at(0).value,
            (Klobuchar{{1e-8, -2e-8, -6e-8, 1.2e-7}, {9e4, -2.4e5, -6.5e4, 1.1e6}}));
  EXPECT_EQ(data.utc_offsets.at(0).value.reference, GpsTime::from_week(2191, 147'456 * kNsPerSecond));
  EXPECT_EQ(data.utc_offsets.at(0).time, GpsTime::from_week(2190, 600'000 * kNsPerSecond));
}

std::string glonass_record() {
  return "R03 2022 01 01 00 15 00 7.000000000000E-05 9.000000000000E-13 5.184000000000E+05\n"
         "     2.550000000000E+04 1.000000000000E-03 9.000000000000E-10 4.000000000000E+00\n"
         "     2.000000000000E+00-1.800000000000E-01-2.000000000000E-09 2.520000000000E+02\n"
         "     3.000000000000E+00 3.570000000000E+00 3.000000000000E-09 2.000000000000E+00\n";
}

TEST(RinexNav, ReadsGlonassInUtcAndKilometresWithOrWithoutItsFifthLine) {
  const std::string status =
      "     1.790000000000e+02-2.800000000000e-09 3.000000000000e+00 3.000000000000e+00\n";
  const std::string offset =
      header_line("GLGP -4.4703483582e-08 0.000000000e+00 259200 2253", "TIME SYSTEM CORR");
  const NavigationData data =
      parsed(rinex("3.05", offset, glonass_record() + status + "G07 unread\n" + status + glonass_record()),
             {System::kGlonass});
  ASSERT_EQ(data.records.size(), 2U);
  const Ephemeris& p = data.records[0].ephemeris;
  EXPECT_EQ(to_string(p.toe), "2022-01-01T00:15:18");
  const auto& terms = p.as<GlonassTerms>();
  EXPECT_EQ(terms.orbit.ecef_m, Eigen::Vector3d(25'500e3, 2000, 3000));
  EXPECT_EQ(std::tuple(p.frequency_channel(), p.health, terms.age_days, terms.accuracy_index, p.af0_s,
                       terms.delta_tau_s),
            std::tuple(-4, 1, 2, 3, 7e-5, -2.8e-9));
  EXPECT_EQ(data.records[1].ephemeris.as<GlonassTerms>().delta_tau_s, 0);
  EXPECT_EQ(data.system_ahead_s.at(System::kGlonass).at(0).value, -4.4703483582e-08);
}

TEST(RinexNav, GlonassFollowsALeapSecondThatTheHeaderAnnounces) {
  const NavigationData data = parsed(rinex("3.05", header_line("    18    19  2216     5", "LEAP SECONDS"),
                                           replaced(glonass_record(), "2022 01 01", "2022 07 01")),
                                     {System::kGlonass});
  EXPECT_EQ(to_string(data.records.at(0).ephemeris.toe), "2022-07-01T00:15:19");
}

TEST(RinexNav, ReadsBeidouInItsOwnTimeWithItsOffsetFromGps) {
  const NavigationData data =
      parsed(rinex("4.00", "",
                   "> STO C21 CNVX\n    2022 01 01 00 20 00 BDGP\n"
                   "     5.200000000000e+05-1.500000000000e-08 0.000000000000e+00 0.000000000000e+00\n"
                   "> EPH C07 D1\n" +
                       replaced(gps_record(), "G 7", "C07")),
             {System::kBeidou});
  EXPECT_EQ(to_string(data.records.at(0).ephemeris.toc), "2022-01-01T23:59:58");
  EXPECT_EQ(to_string(data.records.at(0).ephemeris.toe), "2022-01-02T00:00:14");
  const Dated<double> ahead_s = data.system_ahead_s.at(System::kBeidou).at(0);
  EXPECT_EQ(ahead_s.value, -1.5e-8);
  EXPECT_EQ(ahead_s.time, GpsTime::from_week(2190, 520'000 * kNsPerSecond));
}

// A station logs both messages, so what is made of F/NAV alone can be checked against I/NAV.
TEST(RinexNav, FnavAloneGivesTheClockAndHealthOfInav) {
  const auto path = data_path("nav/sky_2020-177_ESBC/ESBC00DNK_R_20201770000_01D_MN.rnx.gz");
  SKIP_WITHOUT_FILE(path);
  std::vector<NavigationRecord> inav = loaded(path, {System::kGalileo}).records;
  std::vector<NavigationRecord> fnav = inav;
  const std::vector<Ephemeris> both = screen_records(inav).ephemerides;
  std::erase_if(inav, [](const NavigationRecord& record) { return record.message == "FNAV"; });
  std::erase_if(fnav, [](const NavigationRecord& record) { return record.message != "FNAV"; });
  const std::vector<Ephemeris> converted = screen_records(fnav).ephemerides;
  int count = 0;
  double square_sum_s2 = 0;
  for (const Ephemeris& p : screen_records(inav).ephemerides) {
    ASSERT_EQ(std::ranges::count(both, p), 1);
    for (const Ephemeris& other : converted) {
      if (other.satellite != p.satellite || other.toe != p.toe) continue;
      ++count;
      square_sum_s2 += std::pow(
          other.af0_s - other.as<GalileoTerms>().bgd_e5b_s - (p.af0_s - p.as<GalileoTerms>().bgd_e5b_s), 2);
      EXPECT_EQ(other.health, p.health);
    }
  }
  EXPECT_GT(count, 700);
  EXPECT_LT(std::sqrt(square_sum_s2 / count), 0.5e-9);  // the BGDs come in steps of 0.23 ns
}

TEST(RinexNav, ReadsFilesAsPeopleSaveThem) {
  expect_the_record(parsed("\xEF\xBB\xBF" + replaced(rinex3(), "\n", "\r\n")));
  expect_the_record(parsed("\n" + replaced(rinex3(), "\n", "  \n\n")));
  expect_the_record(parsed(rinex("3.04", "", "") + rinex3()));

  const TempFolder folder;
  const std::filesystem::path path = folder.path() / "test.nav.gz";
  gzFile file = gzopen(path.c_str(), "wb");
  gzputs(file, rinex3().c_str());
  gzclose(file);
  expect_the_record(loaded(path));
}

TEST(RinexNav, NamesTheLineAndTheFault) {
  const std::string good = rinex3();
  EXPECT_THAT(complaint(""), HasSubstr("is empty"));
  EXPECT_THAT(complaint("t,x,y\n"), HasSubstr("line 1: this is not a RINEX file"));
  EXPECT_THAT(complaint(replaced(good, "3.04", "5.00")), HasSubstr("version is \"5.00\""));
  EXPECT_THAT(complaint(replaced(good, "N: GNSS NAV DATA", "OBSERVATION DATA")),
              HasSubstr("holds \"OBSERVATION DATA\""));
  EXPECT_THAT(complaint(replaced(good, "END OF HEADER", "COMMENT")), HasSubstr("no END OF HEADER"));
  EXPECT_THAT(complaint(replaced(good, "2022 01 01", "2022 02 30")), HasSubstr("line 3: the epoch is"));
  EXPECT_THAT(complaint(replaced(good, "5.1536", "5,1536")), HasSubstr("line 5: sqrt(A) is \"5,1536"));
  EXPECT_THAT(complaint(replaced(good, "5.153600000000E+03", "5.1536")),
              HasSubstr("line 5: sqrt(A) is \"5.1536\""));
  EXPECT_THAT(complaint(replaced(good, " 5.153600000000E+03", "")), HasSubstr("line 5: sqrt(A) is missing"));
  const std::string cut = replaced(good, "     5.976000000000E+05\n", "");
  EXPECT_THAT(complaint(cut), HasSubstr("line 3: the record that starts here has 7 of its 8 lines"));
  EXPECT_THAT(complaint(good + "the\nend\n"), HasSubstr("line 11: \"the\" is not the start"));
}

TEST(RinexNav, SkipsAMalformedRecordAmongGoodOnes) {
  for (const auto& [from, to] : {std::pair{"     0.000000000000E+00-3", "     8.782320000000E+05-3"},
                                 {"     5.976000000000E+05\n", ""},
                                 {"5.1536", "5,1536"},
                                 {"2022 01 01", "2022 02 30"},
                                 {"G 7", "G ?"}}) {
    const std::string bad = replaced(gps_record(), from, to);
    expect_the_record(parsed(rinex("3.04", "", bad + gps_record())));
    expect_the_record(parsed(rinex("3.04", "", gps_record() + bad)));
    expect_the_record(
        parsed(rinex("4.00", "", "> EPH G07 LNAV\n" + bad + "> EPH G07 LNAV\n" + gps_record())));
  }
}

TEST(RinexNav, ReadsHeaderNumbersThatAreOutOfTheirColumns) {
  const std::string header = header_line("    18    19  2216    5", "LEAP SECONDS") +
                             header_line("GPSA 1.0D-08-2.0D-08 -6.0D-08 +1.2D-07 A 07", "IONOSPHERIC CORR") +
                             header_line("GPSB    9.0E+04 -2.4E+05 -6.5E+04 1.1E+06", "IONOSPHERIC CORR") +
                             header_line("GPUT unknown", "TIME SYSTEM CORR");
  const NavigationData data = parsed(rinex("3.04", header, gps_record()));
  expect_the_record(data);
  EXPECT_EQ(to_string(data.leaps.added().value().effective), "2022-07-01T00:00:19");
  EXPECT_EQ(data.klobuchar.at(0).value,
            (Klobuchar{{1e-8, -2e-8, -6e-8, 1.2e-7}, {9e4, -2.4e5, -6.5e4, 1.1e6}}));
  EXPECT_TRUE(data.utc_offsets.empty());
}

TEST(RinexNav, ReadsQzssAndGalileoInVersion2) {
  const std::string end = header_line("", "END OF HEADER");
  const NavigationData qzss =
      parsed(header_line("     2.12           N                   J", "RINEX VERSION / TYPE") + end +
                 replaced(gps_record(), "G 7 2022 01 01 23 59 44", "J 7 22  1  1 23 59 44.0"),
             {System::kGps, System::kQzss});
  EXPECT_EQ(to_string(qzss.records.at(0).ephemeris.satellite), "J07");
  EXPECT_EQ(qzss.records.at(0).ephemeris.sqrt_a, 5153.6);

  const NavigationData galileo =
      parsed(header_line("     2.12           E: Galileo NAV DATA", "RINEX VERSION / TYPE") +
                 header_line("    5.0000D+01  2.0000D-01  4.0000D-03", "ION ALPHA") + end +
                 replaced(replaced(gps_record(), "\n    ", "\n   "), "G 7 2022 01 01 23 59 44",
                          " 7 22  1  1 23 59 44.0"),
             {System::kGalileo});
  EXPECT_EQ(to_string(galileo.records.at(0).ephemeris.satellite), "E07");
  EXPECT_TRUE(galileo.klobuchar.empty());
}

RC_GTEST_PROP(RinexNav, DamageGivesAMessageOrAUsableSky, ()) {
  std::string text = rinex3() + glonass_record();
  const auto at = *rc::gen::resize(100, rc::gen::inRange<size_t>(0, text.size()));
  text.replace(at, *rc::gen::inRange(0, 3),
               *rc::gen::element<std::string>("", " ", "9", "-", "E+99", "\n", "G"));
  ScreenedRecords screened;
  const std::string error = input_error_of(
      [&] { screened = screen_records(parsed(text, {System::kGps, System::kGlonass}).records); });
  RC_ASSERT(error.empty() || error.find("test.nav, line ") != std::string::npos);
  for (const Ephemeris& kept : screened.ephemerides) {
    RC_ASSERT(std::abs(state_at(kept, kept.toe).ecef_m.norm() - 26.5e6) < 6e6);
  }
}

}  // namespace
}  // namespace navforge::testing
