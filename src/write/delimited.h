#pragma once

#include "write/format.h"

namespace outfeed {

// CSV and its dialects.
std::unique_ptr<Format> make_delimited_format(const FormatOptions& options);

}  // namespace outfeed
