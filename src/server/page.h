#pragma once

#include <string_view>

// The files that the build makes from web/, which the program carries.

namespace outfeed {

std::string_view page_html();
std::string_view page_script();
std::string_view page_style();

}  // namespace outfeed
