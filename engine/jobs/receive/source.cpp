#include "navforge/engine/jobs/receive/source.hpp"

#include <fmt/format.h>

#include "navforge/engine/core/base/errors.hpp"
#include "navforge/engine/core/base/text.hpp"

namespace navforge::reception {

std::vector<const gnss::Signal*> signals_named(std::span<const std::string> names) {
  std::vector<const gnss::Signal*> signals;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(gnss::signal_table(), name, &gnss::Signal::name);
    if (found == gnss::signal_table().end()) {
      std::string known;
      for (const gnss::Signal& signal : gnss::signal_table()) known += fmt::format(" {}", signal.name);
      throw InputError("\"{}\" is not one of the signals:{}", excerpt(name), known);
    }
    if (std::ranges::count(signals, &*found) == 0) signals.push_back(&*found);
  }
  return signals;
}

std::vector<size_t> chosen_channels(std::span<const std::string> names, std::span<const std::string> wanted) {
  if (names.empty()) throw InputError("the scenario has no channels, so there is nothing to receive");
  std::vector<size_t> indices;
  for (const std::string& name : wanted.empty() ? names : wanted) {
    const size_t index = std::ranges::find(names, name) - names.begin();
    if (index == names.size() || std::ranges::count(indices, index) > 0) {
      throw InputError("--channels has \"{}\"; it may name each of these once: {}", excerpt(name),
                       fmt::join(names, " "));
    }
    indices.push_back(index);
  }
  return indices;
}

std::vector<size_t> chosen_channels(std::span<const sim::Channel> channels,
                                    std::span<const std::string> wanted) {
  std::vector<std::string> names(channels.size());
  std::ranges::transform(channels, names.begin(), &sim::Channel::name);
  std::vector<size_t> indices = chosen_channels(names, wanted);
  const bool is_base = channels[indices[0]].antenna.is_base;
  if (std::erase_if(indices, [&](size_t i) { return channels[i].antenna.is_base != is_base; }) > 0 &&
      !wanted.empty())
    throw InputError("--channels must name the vehicle's channels or the base's, as they are two receivers");
  return indices;
}

size_t take_bytes(std::span<const std::byte>& from, std::span<std::byte> to) {
  const size_t count = std::min(from.size(), to.size());
  std::copy_n(from.begin(), count, to.begin());
  from = from.subspan(count);
  return count;
}

}  // namespace navforge::reception
