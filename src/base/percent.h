#pragma once

#include <string>
#include <string_view>

namespace outfeed {

// For a part of a URL: all but letters, digits, -._~ and the characters of `kept` become %XX.
std::string percent_encoded(std::string_view text, std::string_view kept = {});
// A % that two hex digits do not follow stands for itself.
std::string percent_decoded(std::string_view text);

}  // namespace outfeed
