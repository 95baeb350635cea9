#include <fmt/core.h>

#include <cstring>
#include <sstream>

#include "modern_decoder.hpp"
#include "navforge/engine/gnss/signals/fec.hpp"
#include "navforge/engine/gnss/systems/beidou/bcnav.hpp"
#include "navforge/engine/gnss/systems/galileo/galileo.hpp"
#include "navforge/engine/gnss/systems/galileo/galileo_pages.hpp"
#include "navforge/engine/gnss/systems/gps/cnav.hpp"
#include "navforge/engine/gnss/systems/gps/lnav.hpp"
#include "navforge/engine/gnss/systems/sbas/sbas_message.hpp"
#include "navforge/engine/io/rinex/rinex_nav.hpp"
#include "navforge/tests/support/files.hpp"

// Given the fields of frames that real satellites sent, the encoders must give those frames. Where there is a
// RINEX file of the same hour, the ephemeris comes from it.
namespace navforge::testing::real_frames {
namespace {

struct Logged {
  GpsTime end;
  int prn;
  int source;
  Bits bits;
};

std::vector<Logged> logged(std::string_view name) {
  TextFile file(data_path("bits") / name);
  std::vector<Logged> all;
  while (const auto line = file.next_line()) {
    int week = 0, second = 0;
    std::string length, digits;
    Logged& one = all.emplace_back();
    std::istringstream(std::string(*line)) >> week >> second >> one.prn >> one.source >> length >> digits;
    one.end = GpsTime::from_week(week, second * kNsPerSecond);
    for (const char digit : digits) put_bits(one.bits, std::stoi(std::string{digit}, nullptr, 16), 4);
  }
  return all;
}

std::string text_of(const Bits& bits) {
  std::string text;
  for (const uint8_t bit : bits) text += bit == 0 ? '0' : '1';
  return text;
}

class RealFrames : public ::testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_FILE(data_path("bits")); }

  void read_rinex(System system) {
    TextFile file(data_path("bits/233h_rnx.nav.gz"));
    io::read_rinex_nav(file, {system}, data_);
  }
  template <class Test>
  const Ephemeris* find(std::string_view message, SatelliteId satellite, const Test& matches) const {
    for (const NavigationRecord& record : data_.records) {
      if (record.message == message && record.ephemeris.satellite == satellite && matches(record.ephemeris))
        return &record.ephemeris;
    }
    return nullptr;
  }
  void expect_same(const Bits& ours, const Bits& real, const std::string& kind) {
    ++counts_[kind];
    if (ours != real && ++misses_[kind] == 1)
      ADD_FAILURE() << kind << "\nours " << text_of(ours) << "\nreal " << text_of(real);
  }
  void expect_counts(size_t kinds, int least) {
    EXPECT_EQ(counts_.size(), kinds);
    for (const auto& [kind, count] : counts_) {
      fmt::print("{}: {} of {} are the same\n", kind, count - misses_[kind], count);
      EXPECT_GE(count, least) << kind;
    }
  }

 private:
  io::NavigationData data_;
  std::map<std::string, int> counts_;
  std::map<std::string, int> misses_;
};

// The log has each word in 32 bits, and has undone the inversion that D30 of the word before calls for.
TEST_F(RealFrames, Lnav) {
  read_rinex(System::kGps);
  std::map<std::pair<int, GpsTime>, Bits> frames;
  for (const Logged& one : logged("233h_gpslnav.txt.gz")) {
    const GpsTime start = one.end - 6 * kNsPerSecond;
    Bits& frame = frames[{one.prn, start - start.ns % (30 * kNsPerSecond)}];
    if (start.ns % (30 * kNsPerSecond) != std::ssize(frame) * 20'000'000) continue;
    for (int word = 0; word < 10; ++word) {
      const uint8_t inverted = word == 0 ? 0 : frame.back();
      for (int bit = 0; bit < 30; ++bit) frame.push_back(one.bits[32 * word + 2 + bit] ^ inverted);
    }
  }
  for (const auto& [key, frame] : frames) {
    if (frame.size() < 900) continue;
    const DecodedSubframe first(frame, 1), second(frame, 2);
    const auto iode = static_cast<int>(second.whole(61, 8));
    const Ephemeris* p = find("LNAV", {System::kGps, key.first},
                              [&](const Ephemeris& one) { return one.as<GpsTerms>().iode() == iode; });
    if (p == nullptr) continue;
    Ephemeris ephemeris = *p;
    // The log's RINEX file has these wrong for six satellites.
    ephemeris.as<GpsTerms>().codes_on_l2 = static_cast<int>(first.whole(71, 2));
    ephemeris.as<GpsTerms>().l2p_data_off = first.whole(91, 1) != 0;
    lnav::SpareTerms spare = {
        0, static_cast<int>(first.whole(48, 2)), {}, static_cast<int>(second.whole(288, 5))};
    for (const auto& [from, count] : {std::pair{92, 23}, {121, 24}, {151, 24}, {181, 16}})
      put_bits(spare.reserved, first.whole(from, count), count);
    for (int id = 1; id <= 3; ++id) {
      spare.telemetry = static_cast<int>(DecodedSubframe(frame, id).whole(9, 16));
      expect_same(part_of(lnav::ephemeris_subframes(ephemeris, key.second, spare), 300 * (id - 1), 300 * id),
                  part_of(frame, 300 * (id - 1), 300 * id), fmt::format("subframe {}", id));
    }
  }
  expect_counts(3, 500);
}

class RealCnav : public RealFrames, public ::testing::WithParamInterface<System> {};

TEST_P(RealCnav, Messages) {
  read_rinex(GetParam());
  const bool is_gps = GetParam() == System::kGps;
  for (const Logged& one : logged(is_gps ? "233h_gpscnav.txt.gz" : "233h_qzscnav.txt.gz")) {
    const SatelliteId satellite = {GetParam(), one.prn % 192};
    const NumberedBits in = {part_of(one.bits, 0, 300)};
    const auto whole = [&](int first, int count) { return static_cast<int>(in.whole(first, count)); };
    const int type = whole(15, 6);
    if ((type != 10 && type != 11 && type != 30) || whole(38, 1) != 0) continue;
    const int toe_step = whole(type == 10 ? 71 : type == 11 ? 39 : 61, 11);
    const Ephemeris* p = find("CNAV", satellite, [&](const Ephemeris& any) {
      return any.toe.ns_of_week() == toe_step * kCnavTimeStepNs;
    });
    if (p == nullptr) continue;
    const GpsTime predicted =
        GpsTime::from_week(type == 10 ? one.end.week() : one.end.week() / 256 * 256 + whole(257, 8),
                           whole(type == 10 ? 55 : 39, 11) * kCnavTimeStepNs);
    const cnav::Status status = {
        predicted, whole(52, 3), whole(66, 5), {whole(50, 5), whole(55, 3), whole(58, 3)}, whole(272, 2)};
    Klobuchar ionosphere;
    for (int n = 0; n < 4; ++n) {
      ionosphere.alpha[n] = in.scaled(std::array{-30, -27, -24, -24}[n], 193 + 8 * n, 8);
      ionosphere.beta[n] = in.scaled(std::array{11, 14, 16, 16}[n], 225 + 8 * n, 8);
    }
    // These can change while the ephemeris stays, and RINEX keeps only the first.
    Ephemeris current = *p;
    FieldReader delays = {in, 128};
    for (const auto delay :
         {GpsTerms::kCnavTgd, GpsTerms::kIscL1Ca, GpsTerms::kIscL2c, GpsTerms::kIscL5I, GpsTerms::kIscL5Q})
      current.as<GpsTerms>().known_delays_s[delay] = delays.scaled(-35, 13);
    const Bits data = type == 10   ? cnav::first_ephemeris_part(*p, status, one.end.week())
                      : type == 11 ? cnav::second_ephemeris_part(*p)
                                   : cnav::clock_and_ionosphere(current, status, ionosphere);
    const Bits reserved = part_of(in.bits, 38 + data.size(), 276);
    expect_same(cnav::message(satellite, type, one.end, pack({data, reserved})), in.bits,
                fmt::format("type {}", type));
  }
  expect_counts(3, 200);
}
INSTANTIATE_TEST_SUITE_P(RealFrames, RealCnav, ::testing::Values(System::kGps, System::kQzss),
                         [](const auto& row) { return std::string(facts_of(row.param).name); });

// The log has undone the interleaver.
TEST_F(RealFrames, Cnav2) {
  for (const Logged& one : logged("233h_qzscnav2.txt.gz")) {
    FieldReader in = {{one.bits}, 53};
    Ephemeris p = Ephemeris::blank({System::kQzss, one.prn - 192});
    const int week = in.whole(13);
    in.whole(8);
    const int64_t predicted_ns = in.whole(11) * kCnavTimeStepNs;
    cnav::Status status = {.health = in.whole(1) << 2, .ura_ed = in.signed_whole(5)};
    p.toe = p.toc = GpsTime::from_week(week, in.whole(11) * kCnavTimeStepNs);
    read_modern_orbit(in, 42'164'200, false, p);
    status.ura_ned = {in.signed_whole(5), in.whole(3), in.whole(3)};
    p.af0_s = in.scaled(-35, 26);
    p.af1_sps = in.scaled(-48, 20);
    p.af2_sps2 = in.scaled(-60, 10);
    for (const auto delay : {GpsTerms::kCnavTgd, GpsTerms::kIscL1cPilot, GpsTerms::kIscL1cData})
      p.as<GpsTerms>().known_delays_s[delay] = in.scaled(-35, 13);
    status.flags = 2 * in.whole(1);
    status.predicted_at = GpsTime::from_week(week / 256 * 256 + in.whole(8), predicted_ns);
    status.flags += in.whole(1);
    const GpsTime start = one.end - 18 * kNsPerSecond;
    const Bits ours =
        cnav2::coded_frame(start, cnav2::ephemeris_subframe(p, status, start), part_of(one.bits, 1252, 1502));
    expect_same(pack({part_of(ours, 0, 52), by_columns(std::span(ours).subspan(52), 46)}),
                part_of(one.bits, 0, 1800), "frame");
  }
  expect_counts(1, 900);
}

// The log has the two parts of a page 120 bits apart. Source 0 is E1. Not every satellite has the
// synchronisation pattern yet.
TEST_F(RealFrames, Inav) {
  read_rinex(System::kGalileo);
  std::map<int, const Ephemeris*> latest;
  for (const Logged& one : logged("233h_galinav.txt.gz")) {
    const NumberedBits in = {one.bits};
    const auto type = static_cast<int>(in.whole(3, 6));
    const Ephemeris*& p = latest[one.prn];
    if (type >= 1 && type <= 4)
      p = find("INAV", {System::kGalileo, one.prn},
               [&](const Ephemeris& any) { return any.as<GalileoTerms>().iod_nav == in.whole(9, 10); });
    const bool is_parity = type >= 17 && type <= 20;
    if (p == nullptr ||
        (is_parity ? in.whole(17, 2) != p->as<GalileoTerms>().iod_nav % 4 : type < 1 || type > 4))
      continue;
    const Bits word =
        pack({{type, 6},
              is_parity ? galileo::inav::parity_word(type, *p) : galileo::inav::ephemeris_word(type, *p)});
    const int pattern =
        in.whole(227, 8) == 0xFD ? 0xFD : galileo::inav::sync_pattern(one.end - 2 * kNsPerSecond);
    const auto [even, odd] = galileo::inav::page_parts(word, part_of(one.bits, 138, 202), pattern);
    expect_same(pack({even, odd}), pack({part_of(one.bits, 0, 114), part_of(one.bits, 120, 234)}),
                fmt::format("word {}", type));
  }
  expect_counts(8, 300);
}

TEST_F(RealFrames, Fnav) {
  read_rinex(System::kGalileo);
  for (const Logged& one : logged("233h_galfnav.txt.gz")) {
    const NumberedBits in = {one.bits};
    const auto type = static_cast<int>(in.whole(1, 6));
    const int64_t issue = in.whole(type == 1 ? 13 : 7, 10);
    const Ephemeris* found = find("FNAV", {System::kGalileo, one.prn}, [&](const Ephemeris& any) {
      return any.as<GalileoTerms>().iod_nav == issue;
    });
    if (found == nullptr || type < 1 || type > 3) continue;
    Ephemeris p = *found;
    p.as<GalileoTerms>().bgd_e5b_s = p.as<GalileoTerms>().bgd_e5a_s;  // so that its clock is I/NAV's too
    const GpsTime start = one.end - 10 * kNsPerSecond;
    using namespace galileo::fnav;
    const Bits data = type == 1   ? first_page(p, part_of(one.bits, 102, 143), start)
                      : type == 2 ? second_page(p, start)
                                  : third_page(p, start);
    expect_same(page(type, data), part_of(one.bits, 0, 238), fmt::format("page {}", type));
  }
  expect_counts(3, 300);
}

// The blocks of one number in a Septentrio file. `prn` is its SVID.
std::vector<Logged> sbf_blocks(int number) {
  const std::string file = read_bytes(data_path("bits/20230819-081730hasbds.sbf"));
  const auto little = [&](size_t at, size_t bytes) {
    uint32_t value = 0;
    std::memcpy(&value, &file.at(at), bytes);
    return value;
  };
  std::vector<Logged> all;
  for (size_t at = file.find("$@"); at + 20 < file.size(); at += little(at + 6, 2)) {
    if (static_cast<int>(little(at + 4, 2) % 8192) != number || little(at + 15, 1) == 0) continue;
    Logged& one = all.emplace_back(Logged{
        GpsTime::from_week(static_cast<int>(little(at + 12, 2)), little(at + 8, 4) * int64_t{1'000'000}),
        static_cast<int>(little(at + 14, 1))});
    for (size_t word = at + 20; word < at + little(at + 6, 2); word += 4)
      put_bits(one.bits, little(word, 4), 32);
  }
  return all;
}

// The log starts after the preamble. Its six reserved bits are left out.
TEST_F(RealFrames, Bcnav3) {
  for (const Logged& one : sbf_blocks(4242)) {
    FieldReader in = {{one.bits}};
    Ephemeris p = Ephemeris::blank({System::kBeidou, in.whole(6)});
    in.whole(6);
    const int type = in.whole(6);
    if (p.satellite.prn >= 59 || (type != 10 && type != 30)) continue;
    const GpsTime start = one.end - kNsPerSecond;
    const int week = start.week() - 1356;
    bcnav::Status status = {};
    Bits data;
    in.whole(20);
    if (type == 10) {
      in.whole(4);
      read_bcnav_orbit(in, week, p);
      status.integrity_flags = in.whole(3);
      status.monitoring_accuracy = in.whole(4);
      data = bcnav::b2b_ephemeris(p, status);
    } else {
      in.whole(13 + 4);
      read_bcnav_clock(in, week, p);
      p.as<BeidouTerms>().known_delays_s[BeidouTerms::kTgdB2b] = in.scaled(-34, 12);
      const beidou::BdgimTerms alpha = {in.positive(-3, 10), in.scaled(-3, 8),    in.positive(-3, 8),
                                        in.positive(-3, 8),  -in.positive(-3, 8), in.scaled(-3, 8),
                                        in.scaled(-3, 8),    in.scaled(-3, 8),    in.scaled(-3, 8)};
      const Bits corrections = pack({bcnav::ionosphere_terms(alpha), in.take(97 + 138)});
      status.predicted_at = beidou_time(week, 300 * in.whole(11));
      status.clock_accuracy = {in.whole(5), in.whole(3), in.whole(3)};
      status.orbit_accuracy = in.whole(5);
      p.health = in.whole(2);
      data = bcnav::b2b_clock(p, status, start, corrections);
    }
    const Bits ours = bcnav::b2b_frame(p.satellite.prn, type, start, data);
    const Bits sent = pack({part_of(ours, 16, 22), part_of(ours, 28, 1000)});
    const Bits received = pack({part_of(one.bits, 0, 6), part_of(one.bits, 12, 984)});
    // The log is not corrected. Code words differ in many symbols, so one alone is an error of reception.
    if (std::ranges::count(exclusive_or(sent, received), 1) == 1) continue;
    expect_same(sent, received, fmt::format("type {}", type));
  }
  expect_counts(2, 50);
}

// A dummy page's contents mean nothing, so only its header can be the same.
TEST_F(RealFrames, E6DummyPagesStartAlike) {
  const Frame frame = kGalileoE6.components[0].message(Sky(), {System::kGalileo, 5}, {});
  const Bits symbols = exclusive_or(by_columns(std::span(frame.symbols).subspan(16), 8), {0, 1});
  const NumberedBits ours = {part_of(deconvolved(symbols, Bits(6)).bits, 0, 486)};
  EXPECT_TRUE(ours.passes_crc());
  EXPECT_GT(std::ranges::count(sbf_blocks(4024), part_of(ours.bits, 0, 38),
                               [](const Logged& one) { return part_of(one.bits, 0, 38); }),
            10);
}

std::optional<sbas::Message> encoded_again(FieldReader in, const Logged& one) {
  using namespace sbas;
  const int type = in.whole(6);
  if (type == 1) {
    std::vector<int> prns;
    for (int prn = 1; prn <= 210; ++prn) {
      if (in.whole(1) == 1) prns.push_back(prn);
    }
    return prn_mask(prns, in.whole(2));
  }
  if (type >= 2 && type <= 5) {
    const int iodf = in.whole(2), iodp = in.whole(2);
    std::array<FastCorrection, 13> all;
    for (FastCorrection& fast : all) fast.added_m = in.scaled(-3, 12);
    for (FastCorrection& fast : all) fast.udre_index = in.whole(4);
    return fast_corrections(type - 2, iodf, iodp, all);
  }
  if (type == 9) return geo_navigation(read_geo_navigation(in, {System::kSbas, one.prn - 100}, one.end));
  if (type == 18) {
    const int count = in.whole(4), band = in.whole(4), iodi = in.whole(2);
    return grid_mask(count, band, iodi, in.take(201));
  }
  if (type == 25) {
    std::array<LongTermCorrection, 4> all;
    std::array<int, 2> iodps{};
    for (size_t i = 0; i < all.size(); ++i) {
      if (i % 2 == 0) in.whole(1);
      all[i] = {in.whole(6),
                in.whole(8),
                {in.scaled(-3, 9), in.scaled(-3, 9), in.scaled(-3, 9)},
                in.scaled(-31, 10)};
      if (i % 2 == 1) iodps[i / 2] = in.whole(3) >> 1;
    }
    return iodps[0] == iodps[1] ? std::optional(long_term_corrections(iodps[0], all)) : std::nullopt;
  }
  if (type != 26) return std::nullopt;
  const int band = in.whole(4), block = in.whole(4);
  std::array<GridDelay, 15> all;
  for (GridDelay& delay : all) delay = {in.positive(-3, 9), in.whole(4)};
  return grid_delays(band, block, in.whole(2), all);
}

// The log has the first six bits of the CRC. It holds L5's messages too, which have other preambles and
// times.
TEST_F(RealFrames, Sbas) {
  for (const Logged& one : logged("046r_sbas.txt.gz")) {
    const GpsTime start = one.end - kNsPerSecond;
    if (part_of(one.bits, 0, 14) != part_of(sbas::framed({one.source}, start), 0, 14)) continue;
    if (const auto message = encoded_again({{one.bits}, 9}, one))
      expect_same(part_of(sbas::framed(*message, start), 0, 232), one.bits,
                  fmt::format("type {}", message->type));
  }
  expect_counts(8, 200);
}

}  // namespace
}  // namespace navforge::testing::real_frames
