#include <gtest/gtest.h>

#include <functional>
#include <random>
#include <utility>

#include "navforge/engine/gnss/signals/fec.hpp"
#include "navforge/engine/gnss/signals/ldpc.hpp"
#include "navforge/engine/gnss/signals/packing.hpp"
#include "navforge/engine/gnss/systems/beidou/bcnav_checks.hpp"
#include "navforge/engine/gnss/systems/gps/cnav2_checks.hpp"
#include "navforge/nav/receiver/decoding/decoder.hpp"
#include "navforge/nav/receiver/decoding/error_correction.hpp"

namespace navforge::receiver {
namespace {

using gnss::Bits;

Bits random_bits(size_t count, std::mt19937& random) {
  Bits bits(count);
  std::ranges::generate(bits, [&] { return random() % 2; });
  return bits;
}

// At this noise one symbol in twelve is wrong, and a bit has 3 dB more energy than the noise's density.
std::vector<float> noisy(const Bits& symbols, std::mt19937& random) {
  std::normal_distribution<float> noise(0, 0.71F);
  std::vector<float> soft(symbols.size());
  std::ranges::transform(symbols, soft.begin(),
                         [&](uint8_t bit) { return 300 * (1.0F - 2.0F * bit + noise(random)); });
  return soft;
}

TEST(Decoding, LdpcCodesCorrectHeavyNoise) {
  std::mt19937 random(1);
  const auto expect_corrected = [&](const gnss::LdpcCode& code, const LdpcDecoder& decoder, size_t count) {
    for (int trial = 0; trial < 10; ++trial) {
      const Bits sent = gnss::with_crc(random_bits(count - 24, random), count - 24);
      EXPECT_EQ(decoder.decode(noisy(code.encode(sent), random)), sent) << count;
    }
    EXPECT_EQ(decoder.decode(noisy(random_bits(2 * count, random), random)), std::nullopt);
  };
  using gnss::bcnav::kB2bChecks;
  using gnss::cnav2::kSubframe2Checks;
  expect_corrected(gnss::LdpcCode::binary(kSubframe2Checks), LdpcDecoder(kSubframe2Checks), 600);
  expect_corrected(gnss::LdpcCode::over_gf64(kB2bChecks), LdpcDecoder(kB2bChecks), 486);
}

// RTCA DO-229, A.4.4.7 and A.4.4.8, which navforge's own SBAS never sends.
TEST(Decoding, SbasMixesFastCorrectionsWithALongTermOneThatHasRates) {
  using gnss::pack;
  Augmentation sbas;
  const auto read = [&](int type, Bits data, int t_s) {
    data.resize(212);
    sbas.read(type, BitReader(data), t_s * kNsPerSecond);
  };
  read(1, pack({{0b0000'1010, 8}, Bits(202), {2, 2}}), 0);  // PRNs 5 and 7
  const Bits fast = pack({{0, 12}, {-20, 12}, {0, 48}, {0xF3EEEE, 24}, {2, 2}, {0, 8}});
  const Bits slow = pack({{1, 1},
                          {2, 6},
                          {44, 8},
                          {8, 11},
                          {-16, 11},
                          {0, 11},
                          {0, 11},
                          {0, 16},
                          {64, 8},
                          {0, 8},
                          {100, 13},
                          {2, 2}});
  read(24, pack({fast, slow}), 1);
  auto ephemeris = gnss::Ephemeris::blank({gnss::System::kGps, 7});
  ephemeris.as<gnss::GpsTerms>().iodc = 256 + 44;
  const GpsTime time = GpsTime::from_week(2300, (86'400 + 1600 + 32) * kNsPerSecond);
  const Augmentation::Correction correction = sbas.correction(ephemeris, 2 * kNsPerSecond, time).value();
  EXPECT_EQ(correction.ecef_m, Eigen::Vector3d(1, -2, 1));
  EXPECT_EQ(correction.clock_m, -2.5);
  EXPECT_TRUE(sbas.forbids({gnss::System::kGps, 5}, 2 * kNsPerSecond));
  EXPECT_FALSE(sbas.correction(ephemeris, 30 * kNsPerSecond, time));
  read(0, {}, 3);
  EXPECT_FALSE(sbas.correction(ephemeris, 4 * kNsPerSecond, time));
  EXPECT_TRUE(sbas.is_withdrawn(4 * kNsPerSecond));
}

// Their CRCs hold, so all that a decoder reads is reached. None may crash it.
TEST(Decoding, MessagesOfRandomBitsDoNoHarm) {
  std::mt19937 random(2);
  const auto draw = [&](int count) { return random_bits(count, random); };
  const auto one_of = [&](std::vector<int> values) { return values[random() % values.size()]; };
  const auto b2a = gnss::LdpcCode::over_gf64(gnss::bcnav::kB2aChecks);
  const auto b2b = gnss::LdpcCode::over_gf64(gnss::bcnav::kB2bChecks);
  using gnss::pack;
  using gnss::System;
  using gnss::with_crc;
  Bits earlier;
  const auto run_on = [&](const Bits& bits) { return gnss::convolved(bits, std::exchange(earlier, bits)); };
  const std::array<std::pair<std::unique_ptr<Decoder>, std::function<Bits()>>, 6> cases = {{
      {make_sbas_decoder({System::kSbas, 30}),
       [&] {
         return run_on(
             with_crc(pack({{0x53, 8}, {one_of({1, 2, 5, 6, 9, 18, 24, 25, 26}), 6}, draw(212)}), 226));
       }},
      {make_cnav_decoder({System::kGps, 7}, 10'000'000),
       [&] {
         return run_on(with_crc(pack({{0x8B, 8}, {7, 6}, {one_of({10, 11, 30, 33}), 6}, draw(256)}), 276));
       }},
      {make_fnav_decoder({System::kGalileo, 7}),
       [&] {
         return pack(
             {{0xB70, 12}, gnss::galileo_coded(with_crc(pack({{one_of({1, 2, 3, 4}), 6}, draw(208)}), 214))});
       }},
      {make_navic_decoder({System::kNavic, 7}),
       [&] {
         return pack(
             {{0xEB90, 16}, gnss::interleaved(gnss::convolved(pack({with_crc(draw(262), 262), {0, 6}})), 8)});
       }},
      {make_bcnav2_decoder({System::kBeidou, 27}),
       [&] {
         return pack({{0xE24DE8, 24},
                      b2a.encode(with_crc(pack({{27, 6}, {one_of({10, 11, 30}), 6}, draw(252)}), 264))});
       }},
      {make_bcnav3_decoder({System::kBeidou, 27}),
       [&] {
         return pack({{0xEB90, 16},
                      {27, 6},
                      {0, 6},
                      b2b.encode(with_crc(pack({{one_of({10, 30}), 6}, draw(456)}), 462))});
       }},
  }};
  for (const auto& [decoder, message] : cases) {
    Broadcasts broadcasts({.start = GpsTime::from_week(2300, 0)});
    int frames = 0;
    for (int count = 0; count < 300; ++count) {
      for (const uint8_t symbol : message())
        frames += decoder->push(1.0F - 2.0F * symbol, broadcasts) ? 1 : 0;
      broadcasts.sampled_ns += kNsPerSecond;
      for (const auto& [sender, augmentation] : broadcasts.augmentations) {
        const gnss::LineOfSight line({count % 170 - 85.0, count - 180.0, 0}, {1e6, 2e6, 1e7});
        EXPECT_LT(
            augmentation.ionosphere(line, broadcasts.sampled_ns).value_or(Augmentation::Ionosphere()).delay_m,
            100);
      }
      EXPECT_LT(std::abs(broadcasts.leaps().gps_minus_utc_s(GpsTime::from_week(2300, 0))), 256);
    }
    EXPECT_GT(frames, 150);
  }
}

}  // namespace
}  // namespace navforge::receiver
