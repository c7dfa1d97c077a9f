#pragma once

#include <string_view>

namespace outfeed {

// The text in plain Latin letters, as far as it has any: "Straße Café" is "Strasse Cafe". Characters with no such
// spelling are kept. The result lasts until this thread's next call.
std::string_view transliterated(std::string_view utf8);

}  // namespace outfeed
