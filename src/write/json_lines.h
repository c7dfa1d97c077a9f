#pragma once

#include "write/format.h"

namespace outfeed {

// One JSON object a line.
std::unique_ptr<Format> make_json_lines_format(const FormatOptions& options);

}  // namespace outfeed
