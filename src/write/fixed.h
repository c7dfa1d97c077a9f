#pragma once

#include "write/format.h"

namespace outfeed {

// Fields at fixed positions, as text or as packed or binary numbers.
std::unique_ptr<Format> make_fixed_format(const FormatOptions& options);

}  // namespace outfeed
