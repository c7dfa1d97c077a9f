#pragma once

#include <array>
#include <cstring>
#include <optional>
#include <string_view>

#include "base/arena.h"
#include "base/error.h"
#include "value/encoding.h"

namespace outfeed {

// An encoding in which every byte is a character, as a table. Fields are too short to pay for a call and a check each.
class CodePage {
 public:
  // Nothing for any other encoding.
  static std::optional<CodePage> of(const Encoding& encoding) {
    if (!encoding.is_single_byte()) return std::nullopt;
    CodePage page;
    try {
      for (size_t value = 0; value < page.characters_.size(); ++value) {
        const auto byte = static_cast<char>(value);
        char* const utf8 = page.characters_[value].data();
        utf8[3] = static_cast<char>(encoding.decode_single_bytes({&byte, 1}, utf8) - utf8);
      }
    } catch (const BadValue&) {
      return std::nullopt;
    }
    return page;
  }

  std::string_view decode(std::string_view bytes, Arena& arena) const {
    char* to = arena.room(3 * bytes.size() + 1);
#pragma GCC unroll 4
    for (const char byte : bytes) {
      const Character& character = characters_[static_cast<unsigned char>(byte)];
      const size_t size = static_cast<unsigned char>(character[3]);
      std::memcpy(to, character.data(), sizeof character);
      to += size;
    }
    return arena.finish(to);
  }

 private:
  // Up to three bytes of UTF-8, and how many.
  using Character = std::array<char, 4>;

  std::array<Character, 256> characters_ = {};
};

}  // namespace outfeed
