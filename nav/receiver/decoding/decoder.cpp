#include "navforge/nav/receiver/decoding/decoder.hpp"

#include <algorithm>

#include "navforge/nav/receiver/decoding/error_correction.hpp"

namespace navforge::receiver {

std::optional<FrameEnd> BlockDecoder::push(float symbol, Broadcasts& broadcasts) {
  constexpr float kLeastMatch = 0.88F;  // lets through a wrong symbol that is weak
  if (symbols_.size() == 2 * length_)
    symbols_.erase(symbols_.begin(), symbols_.end() - std::ssize(symbols_) / 2);
  symbols_.push_back(symbol);
  if (symbols_.size() < length_) return std::nullopt;
  const std::span<const float> latest = std::span(symbols_).last(length_);
  float size = 0;
  for (const float value : latest.first(preamble_.size())) size += std::abs(value);
  const float match = match_of(latest, preamble_);
  if (std::abs(match) < kLeastMatch * size) return std::nullopt;
  std::vector<float> upright(length_);
  std::ranges::transform(latest, upright.begin(), [&](float value) { return match < 0 ? -value : value; });
  std::optional<FrameEnd> end = decode(upright, broadcasts);
  // Frames do not overlap. Data that looks like a preamble starts a run of words that all pass their checks.
  if (end || follows_overlay()) symbols_.clear();
  if (end) end->inverted = match < 0;
  return end;
}

// It tries whenever the symbols hold a message with a margin either side, in which Viterbi's paths merge.
// Both polynomials have an odd weight, so inverted symbols give inverted bits.
std::optional<FrameEnd> StreamDecoder::push(float symbol, Broadcasts& broadcasts) {
  constexpr int kMarginSymbols = 32;
  const int enough = 2 * length_ + 2 * kMarginSymbols;
  symbols_.push_back(symbol);
  const auto count = static_cast<int>(symbols_.size());
  if (count != enough && count != enough + length_ / 2) return std::nullopt;
  for (const int first_symbol : {0, 1}) {
    const gnss::Bits bits = viterbi_decoded(std::span(symbols_).subspan(first_symbol), Ends::kOpen);
    for (int first = 0; first + length_ <= std::ssize(bits); ++first) {
      const int octet = BitReader(bits, first).take(8);
      const bool inverted = std::ranges::count(preambles_, octet ^ 0xFF) > 0;
      if (!inverted && std::ranges::count(preambles_, octet) == 0) continue;
      gnss::Bits message(bits.begin() + first, bits.begin() + first + length_);
      for (uint8_t& bit : message) bit ^= inverted ? 1 : 0;
      std::optional<FrameEnd> end = crc_holds(message) ? decode(message, broadcasts) : std::nullopt;
      if (!end) continue;
      const int end_symbol = first_symbol + 2 * (first + length_);
      end->inverted = inverted;
      end->symbols_ago = count - end_symbol;
      symbols_.erase(symbols_.begin(), symbols_.begin() + end_symbol - kMarginSymbols);
      return end;
    }
  }
  if (count > enough) symbols_.erase(symbols_.begin(), symbols_.end() - enough);
  return std::nullopt;
}

std::unique_ptr<Decoder> make_decoder(const gnss::Component& data, gnss::SatelliteId satellite,
                                      int frequency_channel) {
  const std::string_view name = data.name;
  if (name == "gps_l1ca") return make_lnav_decoder(satellite);
  if (name == "gps_l2cm") return make_cnav_decoder(satellite, 20'000'000);
  if (name == "gps_l5i") return make_cnav_decoder(satellite, 10'000'000);
  if (name == "gps_l1cd") return make_cnav2_decoder(satellite);
  if (name == "galileo_e1b" || name == "galileo_e5bi") return make_inav_decoder(satellite);
  if (name == "galileo_e5ai") return make_fnav_decoder(satellite);
  if (name == "galileo_e6b") return make_e6_decoder(satellite);
  if (name == "beidou_b1i" || name == "beidou_b3i") return make_beidou_decoder(satellite);
  if (name == "beidou_b1cd") return make_bcnav1_decoder(satellite);
  if (name == "beidou_b2ad") return make_bcnav2_decoder(satellite);
  if (name == "beidou_b2bi") return make_bcnav3_decoder(satellite);
  if (name == "glonass_ca") return make_glonass_decoder(frequency_channel);
  if (name == "navic_l5") return make_navic_decoder(satellite);
  if (name == "sbas_l1") return make_sbas_decoder(satellite);
  throw std::logic_error("no decoder for " + std::string(name));
}

}  // namespace navforge::receiver
