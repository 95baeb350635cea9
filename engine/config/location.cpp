#include "navforge/engine/config/location.hpp"

#include <fmt/ranges.h>

#include "navforge/engine/config/document.hpp"
#include "navforge/engine/core/base/text.hpp"

namespace navforge::config {

std::string to_string(Range range) { return fmt::format("from {} to {}", range.least, range.most); }

std::string suggestion(std::string_view word, const Words& words) {
  const auto nearest = nearest_word(word, words);
  return nearest ? fmt::format("; did you mean \"{}\"?", *nearest) : ".";
}

Location Location::operator/(std::string_view key) const {
  Location member = *this;
  member.pointer_ += fmt::format("/{}", key);
  return member;
}

// Looked up each time, because writing a default back can move the objects beside it.
Json& Location::object() const { return document_->json[Json::json_pointer(pointer_)]; }

Json* Location::find(std::string_view key) const {
  const Json::json_pointer pointer(pointer_);
  if (!document_->json.contains(pointer)) return nullptr;
  Json& fields = document_->json[pointer];
  const auto found = fields.find(std::string(key));
  return found == fields.end() || found->is_null() ? nullptr : &*found;
}

InputError Location::error(std::string_view key, std::string_view allowed) const {
  const Json* value = find(key);
  return InputError("scenario key {}/{} is {}; it {}", pointer_, key,
                    value != nullptr ? excerpt(json_text(*value)) : "missing", allowed);
}

void Location::refuse(const Words& keys, std::string_view why) const {
  for (const std::string_view key : keys) {
    if (has(key)) throw error(key, why);
  }
}

size_t Location::index_of(std::string_view key, std::string_view word, const Words& words,
                          std::string_view verb) const {
  const auto found = std::ranges::find(words, word);
  if (found != words.end()) return found - words.begin();
  // Other digits are no slip of the hand: they mean another band, or another size.
  const auto digits_of = [](std::string_view text) {
    std::string digits;
    std::ranges::copy_if(text, std::back_inserter(digits), [](char c) { return c >= '0' && c <= '9'; });
    return digits;
  };
  Words alike = {};
  std::ranges::copy_if(words, std::back_inserter(alike),
                       [&](std::string_view known) { return digits_of(known) == digits_of(word); });
  throw error(key, fmt::format("must {} one of {}{}", verb, fmt::join(words, ", "), suggestion(word, alike)));
}

void Location::fill(std::string_view key, const Json& fallback) const {
  if (!has(key)) object()[std::string(key)] = fallback;
}

void Location::fill_text(std::string_view key, std::string_view fallback) const { fill(key, fallback); }

double Location::settle(std::string_view key, std::optional<double> given, std::optional<double> fallback,
                        Range range) const {
  if (fallback) fill(key, *fallback);
  const double value = given.value_or(fallback.value_or(NAN));
  if (!(value >= range.least && value <= range.most))
    throw error(key, "must be a number " + to_string(range));
  return value;
}

void Location::note_input(const std::filesystem::path& path) const { document_->inputs.push_back(path); }

}  // namespace navforge::config
