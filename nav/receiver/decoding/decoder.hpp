#pragma once

#include <memory>

#include "navforge/engine/gnss/signals/signal.hpp"
#include "navforge/nav/receiver/decoding/bit_reader.hpp"
#include "navforge/nav/receiver/decoding/broadcasts.hpp"

namespace navforge::receiver {

/// A subframe or page has ended, and passed its checks.
struct FrameEnd {
  bool inverted = false;  // the symbols have the wrong sign
  /// On the satellite's clock and the GPS scale. None if this frame does not tell.
  std::optional<int64_t> ns_of_week;
  bool on_a_second = false;  // for a message that never tells which
  int symbols_ago = 0;
};

/// Frame synchronisation and decoding for one signal of one satellite.
class Decoder {
 public:
  Decoder(gnss::SatelliteId satellite, int64_t symbol_ns) : satellite_(satellite), symbol_ns_(symbol_ns) {}
  virtual ~Decoder() = default;

  /// A GLONASS slot is 0 until the message has told it.
  gnss::SatelliteId satellite() const { return satellite_; }
  int64_t symbol_ns() const { return symbol_ns_; }
  /// Whether it has no preamble. It then needs upright symbols, and a restart where the pilot's overlay does.
  virtual bool follows_overlay() const { return false; }
  /// Takes the next symbol, positive for a logic 0.
  virtual std::optional<FrameEnd> push(float symbol, Broadcasts& broadcasts) = 0;
  /// Forgets the symbols after a break, and keeps the parts of the message.
  virtual void restart() { symbols_.clear(); }

 protected:
  gnss::SatelliteId satellite_;
  std::vector<float> symbols_;

 private:
  int64_t symbol_ns_;
};

/// For frames that are coded one by one, after a preamble that is not.
class BlockDecoder : public Decoder {
 public:
  /// A frame is `length` symbols, with the preamble.
  BlockDecoder(gnss::SatelliteId satellite, int64_t symbol_ns, gnss::Bits preamble, size_t length)
      : Decoder(satellite, symbol_ns), preamble_(std::move(preamble)), length_(length) {}

  bool follows_overlay() const final { return preamble_.empty(); }
  std::optional<FrameEnd> push(float symbol, Broadcasts& broadcasts) final;

 private:
  /// The symbols start with the preamble, the right way up. They may be no frame at all.
  virtual std::optional<FrameEnd> decode(std::span<const float> symbols, Broadcasts& broadcasts) = 0;

  gnss::Bits preamble_;
  size_t length_;
};

/// For messages that end in a CRC, and whose convolution runs on from one to the next.
class StreamDecoder : public Decoder {
 public:
  /// A message is `length` bits, and starts with one of the octets in `preambles`.
  StreamDecoder(gnss::SatelliteId satellite, int64_t symbol_ns, std::vector<int> preambles, int length)
      : Decoder(satellite, symbol_ns), preambles_(std::move(preambles)), length_(length) {}

  std::optional<FrameEnd> push(float symbol, Broadcasts& broadcasts) final;

 private:
  virtual std::optional<FrameEnd> decode(const gnss::Bits& message, Broadcasts& broadcasts) = 0;

  std::vector<int> preambles_;
  int length_;
};

/// Of the message that this component carries.
std::unique_ptr<Decoder> make_decoder(const gnss::Component& data, gnss::SatelliteId satellite,
                                      int frequency_channel);

std::unique_ptr<Decoder> make_lnav_decoder(gnss::SatelliteId satellite);
std::unique_ptr<Decoder> make_cnav_decoder(gnss::SatelliteId satellite, int64_t symbol_ns);
std::unique_ptr<Decoder> make_cnav2_decoder(gnss::SatelliteId satellite);
std::unique_ptr<Decoder> make_inav_decoder(gnss::SatelliteId satellite);
std::unique_ptr<Decoder> make_fnav_decoder(gnss::SatelliteId satellite);
std::unique_ptr<Decoder> make_e6_decoder(gnss::SatelliteId satellite);
std::unique_ptr<Decoder> make_beidou_decoder(gnss::SatelliteId satellite);
std::unique_ptr<Decoder> make_bcnav1_decoder(gnss::SatelliteId satellite);
std::unique_ptr<Decoder> make_bcnav2_decoder(gnss::SatelliteId satellite);
std::unique_ptr<Decoder> make_bcnav3_decoder(gnss::SatelliteId satellite);
std::unique_ptr<Decoder> make_glonass_decoder(int frequency_channel);
std::unique_ptr<Decoder> make_navic_decoder(gnss::SatelliteId satellite);
std::unique_ptr<Decoder> make_sbas_decoder(gnss::SatelliteId satellite);

}  // namespace navforge::receiver
