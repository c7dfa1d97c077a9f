#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace outfeed {

// The words of a boolean mask such as "Y/N".
struct BooleanWords {
  std::string yes;
  std::string no;

  // Nothing unless the mask is two different words around one slash. One of them may be empty.
  static std::optional<BooleanWords> of(std::string_view mask) {
    const size_t slash = mask.find('/');
    if (slash == std::string_view::npos || slash != mask.rfind('/')) return std::nullopt;
    BooleanWords words = {std::string(mask.substr(0, slash)), std::string(mask.substr(slash + 1))};
    if (words.yes == words.no) return std::nullopt;
    return words;
  }
};

}  // namespace outfeed
