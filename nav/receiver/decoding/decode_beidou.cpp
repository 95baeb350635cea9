#include "navforge/engine/gnss/orbits/lnav_fields.hpp"
#include "navforge/nav/receiver/decoding/decoder.hpp"
#include "navforge/nav/receiver/decoding/shared_terms.hpp"

// D1 and D2 (BDS-SIS-ICD-B1I, 5.2 and 5.3). Both send the same terms, cut into three or ten pieces.
namespace navforge::receiver {
namespace {

constexpr int64_t kCycleNs = 30 * kNsPerSecond;

// Where a piece lies among a subframe's 224 bits of information.
struct Cut {
  int first;
  int count;
};
constexpr std::array<Cut, 3> kD1Cuts = {{{38, 186}, {38, 186}, {38, 186}}};
constexpr std::array<Cut, 10> kD2Cuts = {
    {{42, 60}, {42, 64}, {80, 28}, {42, 64}, {42, 64}, {42, 64}, {42, 64}, {42, 66}, {42, 64}, {42, 19}}};

// BCH(15, 11) is a perfect code: every word is within one bit of a codeword, so plain decoding detects no
// failure. A correction is therefore accepted only if it falls on the weakest symbol.
bool append_block(std::span<const float> symbols, size_t stride, gnss::Bits& information) {
  const auto symbol = [&](size_t i) { return symbols[i * stride]; };
  const auto times_x = [](int remainder) { return (remainder << 1) ^ (remainder >= 8 ? 0b10011 : 0); };
  size_t weakest = 0;
  int syndrome = 0;
  for (size_t i = 0; i < 15; ++i) {
    syndrome = times_x(syndrome) ^ (symbol(i) < 0 ? 1 : 0);
    if (std::abs(symbol(i)) < std::abs(symbol(weakest))) weakest = i;
  }
  int if_weakest_is_wrong = 1;
  for (size_t i = weakest; i < 14; ++i) if_weakest_is_wrong = times_x(if_weakest_is_wrong);
  for (size_t i = 0; i < 11; ++i) information.push_back((symbol(i) < 0) != (syndrome != 0 && i == weakest));
  return syndrome == 0 || syndrome == if_weakest_is_wrong;
}

std::optional<gnss::Bits> information_of(std::span<const float> symbols) {
  gnss::Bits information;
  for (const float symbol : symbols.first(15)) information.push_back(symbol < 0);
  bool good = append_block(symbols.subspan(15), 1, information);
  for (size_t word = 30; word < symbols.size() && good; word += 30) {
    good = append_block(symbols.subspan(word), 2, information) &&
           append_block(symbols.subspan(word + 1), 2, information);
  }
  return good ? std::optional(information) : std::nullopt;
}

// `ns_of_week` is BeiDou's, of the first piece.
Broadcasts::Decoded ephemeris_of(gnss::SatelliteId satellite, const gnss::Bits& stream, int64_t ns_of_week) {
  using namespace gnss::beidou;
  const bool d2 = gnss::is_beidou_geo(satellite);
  auto p = gnss::Ephemeris::blank(satellite);
  auto& own = p.as<gnss::BeidouTerms>();
  BitReader in(stream);
  p.health = in.take(1);
  own.aodc = in.take(5);
  own.ura_index = in.take(4);
  const GpsTime sent = GpsTime::from_week(kFirstGpsWeek + in.take(13), ns_of_week) + kBeidouLagNs;
  const auto take_time = [&] {
    return nearest_time(sent, in.take(17) * kEphemerisTimeStepNs + kBeidouLagNs);
  };
  p.toc = take_time();
  own.tgd1_s = in.take(kTgd);
  own.tgd2_s = in.take(kTgd);
  in.skip(64);  // the ionosphere
  if (!d2) p.af2_sps2 = in.take(kAf2);
  p.af0_s = in.take(kAf0);
  p.af1_sps = in.take(kAf1);
  if (d2) p.af2_sps2 = in.take(kAf2);
  own.aode = in.take(5);

  using Term = std::pair<double*, gnss::Field>;
  const auto take_all = [&](std::initializer_list<Term> terms) {
    for (const auto& [value, field] : terms) *value = in.take(field);
  };
  const Term e = {&p.e, gnss::lnav::kEccentricity};
  const Term sqrt_a = {&p.sqrt_a, gnss::lnav::kSqrtA};
  const Term cus = {&p.cus_rad, kAngleHarmonic};
  const Term cic = {&p.cic_rad, kAngleHarmonic};
  const Term cis = {&p.cis_rad, kAngleHarmonic};
  const Term crc = {&p.crc_m, kRadiusHarmonic};
  const Term crs = {&p.crs_m, kRadiusHarmonic};
  const Term i0 = {&p.i0_rad, gnss::lnav::kOrbitAngle};
  const Term i_dot = {&p.i_dot_radps, gnss::lnav::kIDot};
  const Term omega0 = {&p.omega0_rad, gnss::lnav::kOrbitAngle};
  const Term omega = {&p.omega_rad, gnss::lnav::kOrbitAngle};
  const Term omega_dot = {&p.omega_dot_radps, gnss::lnav::kOmegaDot};
  take_all({{&p.delta_n_radps, gnss::lnav::kDeltaN},
            {&p.cuc_rad, kAngleHarmonic},
            {&p.m0_rad, gnss::lnav::kOrbitAngle}});
  if (d2) {
    take_all({cus, e, sqrt_a, cic, cis});
    p.toe = take_time();
    take_all({i0, crc, crs, omega_dot, omega0, omega, i_dot});
  } else {
    take_all({e, cus, crc, crs, sqrt_a});
    p.toe = take_time();
    take_all({i0, cic, omega_dot, cis, i_dot, omega0, omega});
  }
  return {p, sent};
}

class BeidouDecoder final : public BlockDecoder {
 public:
  explicit BeidouDecoder(gnss::SatelliteId satellite)
      : BlockDecoder(satellite, gnss::is_beidou_geo(satellite) ? 2'000'000 : 20'000'000,
                     {1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0}, 300),
        cuts_(gnss::is_beidou_geo(satellite) ? std::span<const Cut>(kD2Cuts) : kD1Cuts),
        pieces_(cuts_.size()) {}

 private:
  struct Piece {
    gnss::Bits bits;
    int64_t ns_of_week = 0;
  };

  std::optional<FrameEnd> decode(std::span<const float> symbols, Broadcasts& broadcasts) override {
    const std::optional<gnss::Bits> information = information_of(symbols);
    if (!information) return std::nullopt;
    BitReader in(*information, 15);
    const int id = in.take(3);
    const int64_t stated_ns = in.take(20) * kNsPerSecond;
    const int64_t subframe_ns = 300 * symbol_ns();
    // D1 states the start of the subframe, and D2 that of the frame.
    const bool d2 = gnss::is_beidou_geo(satellite_);
    const int64_t start_ns = stated_ns + (d2 ? (id - 1) * subframe_ns : 0);
    if (id < 1 || start_ns >= kNsPerWeek || start_ns % (5 * subframe_ns) != (id - 1) * subframe_ns)
      return std::nullopt;
    const int page = in.take(4);  // in D2, whose ephemeris is in the pages of subframe 1
    const int piece = !d2 ? id - 1 : id == 1 ? page - 1 : -1;
    if (piece >= 0 && piece < std::ssize(cuts_)) {
      const auto first = information->begin() + cuts_[piece].first;
      pieces_[piece] = {{first, first + cuts_[piece].count}, start_ns};
      assemble(start_ns, broadcasts);
    }
    return FrameEnd{.ns_of_week = start_ns + subframe_ns + kBeidouLagNs};
  }

  // The pieces have no issue number, so pieces of two 30 s cycles could mix two ephemerides. toe == toc shows
  // that those up to toe's are of one ephemeris. All others must be of one cycle.
  void assemble(int64_t now_ns, Broadcasts& broadcasts) const {
    gnss::Bits stream;
    for (const Piece& piece : pieces_) {
      if (piece.bits.empty() || floor_mod(now_ns - piece.ns_of_week, kNsPerWeek) >= kCycleNs) return;
      stream.insert(stream.end(), piece.bits.begin(), piece.bits.end());
    }
    const auto [ephemeris, sent, message] = ephemeris_of(satellite_, stream, pieces_[0].ns_of_week);
    const size_t toe_piece = gnss::is_beidou_geo(satellite_) ? 6 : 2;
    const size_t tied = ephemeris.toe == ephemeris.toc ? toe_piece : 0;
    if (pieces_[tied].ns_of_week / kCycleNs == pieces_.back().ns_of_week / kCycleNs)
      broadcasts.add(ephemeris, sent);
  }

  std::span<const Cut> cuts_;
  std::vector<Piece> pieces_;
};

}  // namespace

std::unique_ptr<Decoder> make_beidou_decoder(gnss::SatelliteId satellite) {
  return std::make_unique<BeidouDecoder>(satellite);
}

}  // namespace navforge::receiver
