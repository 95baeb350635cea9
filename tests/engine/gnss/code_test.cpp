#include <zlib.h>

#include <bitset>
#include <fstream>
#include <map>
#include <numbers>
#include <set>
#include <sstream>

#include "navforge/engine/gnss/systems/gps/gps.hpp"
#include "navforge/engine/gnss/systems/navic/navic.hpp"
#include "navforge/tests/support/files.hpp"

namespace navforge {
namespace {

using namespace gnss;

unsigned packed_chips(std::span<const uint8_t> chips) {
  unsigned value = 0;
  for (const uint8_t chip : chips) value = value << 1 | chip;
  return value;
}

TEST(CaCode, StartsAsTheSpecificationLists) {
  // IS-GPS-200, table 3-Ia: the first ten chips, in octal.
  constexpr std::array<unsigned, 32> kFirstChips = {01440, 01620, 01710, 01744, 01133, 01455, 01131, 01454,
                                                    01626, 01504, 01642, 01750, 01764, 01772, 01775, 01776,
                                                    01156, 01467, 01633, 01715, 01746, 01763, 01063, 01706,
                                                    01743, 01761, 01770, 01774, 01127, 01453, 01625, 01712};
  const Signal& signal = signal_table().front();
  EXPECT_EQ(signal.name, "gps_l1ca");
  EXPECT_EQ(signal.components[0].chip_rate_hz(), 1.023e6);
  for (int prn = 1; prn <= 32; ++prn) {
    const std::vector<uint8_t> code = signal.components[0].code(prn);
    EXPECT_EQ(packed_chips(std::span(code).first(10)), kFirstChips[prn - 1]) << "PRN " << prn;
  }
}

// The rows of a table of ../reference, by their first two columns.
std::map<std::pair<std::string, int>, std::string> reference_rows(const std::filesystem::path& path) {
  std::map<std::pair<std::string, int>, std::string> rows;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::istringstream columns(line);
    std::pair<std::string, int> key;
    if (columns >> key.first >> key.second >> std::ws) std::getline(columns, rows[key]);
  }
  return rows;
}

std::pair<std::string, int> reference_key(const Signal& signal, const Component& component, int prn) {
  const int offset = signal.system == System::kQzss ? 192 : signal.system == System::kSbas ? 100 : 0;
  return {std::string(component.name), signal.system == System::kGlonass ? 0 : prn + offset};
}

// Every row of the file must be a code, or with "_secondary" a secondary code. The pilot of L1C is in two
// parts.
void expect_vectors(const std::filesystem::path& path) {
  std::map<std::pair<std::string, int>, Bits> codes;
  for (const Signal& signal : signal_table()) {
    for (const Component& component : signal.components) {
      for (int prn = facts_of(signal.system).first_prn; prn <= facts_of(signal.system).last_prn; ++prn) {
        auto key = reference_key(signal, component, prn);
        if (key.first.starts_with("gps_l1cp")) key.first = "gps_l1cp";
        const Bits code = component.code(prn);
        ASSERT_EQ(std::ssize(code), component.code_length_chips);
        Bits& whole = codes.emplace(key, code).first->second;
        std::ranges::transform(whole, code, whole.begin(),
                               [](uint8_t a, uint8_t b) { return std::min(a, b); });
        if (component.secondary_code != nullptr)
          codes[{key.first + "_secondary", key.second}] = component.secondary_code(prn);
      }
    }
  }
  const auto rows = reference_rows(path);
  EXPECT_GT(rows.size(), 500U);
  for (const auto& [key, row] : rows) {
    SCOPED_TRACE(key.first + " " + std::to_string(key.second));
    size_t length = 0;
    unsigned first = 0, last = 0, crc = 0;
    std::istringstream(row) >> length >> std::hex >> first >> last >> crc;
    const Bits& code = codes.at(key);
    ASSERT_EQ(code.size(), length);
    EXPECT_EQ(packed_chips(std::span(code).first(24)), first);
    EXPECT_EQ(packed_chips(std::span(code).last(24)), last);
    EXPECT_EQ(crc32(0, code.data(), code.size()), crc);
  }
}

TEST(Codes, OfTheOlderSignalsMatchTheReferenceVectors) {
  const std::filesystem::path path = testing::data_path("../reference/code_vectors.tsv");
  SKIP_WITHOUT_FILE(path);
  expect_vectors(path);
}

TEST(Codes, OfTheModernSignalsMatchTwoOtherPrograms) {
  expect_vectors(testing::source_path("tests/engine/gnss/modern_code_vectors.tsv"));
}

// The ICD gives G2's first state, as Pocket SDR does. The program ugsdr advances G2 by these chips instead.
TEST(Codes, OfNavicAreGoldCodesOfTheirDelays) {
  constexpr std::array kAdvancesChips = {575, 644, 881, 840, 750, 386, 53, 284, 223, 152, 704, 781, 12, 23};
  for (int prn = 1; prn <= 14; ++prn)
    EXPECT_EQ(kNavicL5.components[0].code(prn), ca_code(1023 - kAdvancesChips[prn - 1])) << prn;
}

const Component& component_named(std::string_view name) {
  for (const Signal& signal : signal_table()) {
    for (const Component& component : signal.components) {
      if (component.name == name) return component;
    }
  }
  throw std::out_of_range(std::string(name));
}

std::string secondary_digits(std::string_view name, int prn) {
  std::string digits;
  for (const uint8_t chip : component_named(name).secondary_code(prn)) digits += chip == 0 ? '0' : '1';
  return digits;
}

TEST(SecondaryCodes, AreThoseOfTheSpecifications) {
  EXPECT_EQ(secondary_digits("gps_l5i", 1), "0000110101");
  EXPECT_EQ(secondary_digits("gps_l5q", 1), "00000100110101001110");
  EXPECT_EQ(secondary_digits("galileo_e1c", 1), "0011100000001010110110010");
  EXPECT_EQ(secondary_digits("galileo_e5ai", 1), "10000100001011101001");
  EXPECT_EQ(secondary_digits("galileo_e5bi", 1), "1110");
}

TEST(SecondaryCodes, OfTheE5PilotsMatchTheReference) {
  const std::filesystem::path path = testing::data_path("../reference/code_constants.tsv");
  SKIP_WITHOUT_FILE(path);
  const auto rows = reference_rows(path);
  for (const std::string name : {"galileo_e5aq", "galileo_e5bq"}) {
    for (int prn = 1; prn <= 36; ++prn) {
      std::string expected;
      for (const char digit : rows.at({name + "_secondary_hex", prn})) {
        expected += std::bitset<4>(std::stoi(std::string{digit}, nullptr, 16)).to_string();
      }
      EXPECT_EQ(secondary_digits(name, prn), expected) << name << prn;
    }
  }
}

// The four levels of CBOC, in the figure of OS SIS ICD 2.3.3, are sqrt(10/11) and sqrt(1/11) added or taken
// away.
TEST(Cboc, HasAnEleventhOfItsPowerInTheFastSubcarrierWithOppositeSigns) {
  for (const auto& [name, sign] : {std::pair{"galileo_e1b", 1}, std::pair{"galileo_e1c", -1}}) {
    const std::span<const float> shape = component_named(name).chip_shape;
    ASSERT_EQ(shape.size(), 12U);
    double power = 0, slow = 0, fast = 0;
    for (int part = 0; part < 12; ++part) {
      const double turn_rad = 2 * std::numbers::pi * (part + 0.5) / 12;
      power += shape[part] * shape[part] / 12.0;
      slow += shape[part] * std::copysign(1.0, std::sin(turn_rad)) / 12;
      fast += shape[part] * std::copysign(1.0, std::sin(6 * turn_rad)) / 12;
    }
    EXPECT_NEAR(slow / std::sqrt(power), std::sqrt(10.0 / 11), 1e-6);
    EXPECT_NEAR(fast / std::sqrt(power), sign * std::sqrt(1.0 / 11), 1e-6);
  }
}

}  // namespace
}  // namespace navforge
