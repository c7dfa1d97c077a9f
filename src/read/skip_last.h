#pragma once

#include <cstdint>
#include <memory>

#include "read/source.h"

namespace outfeed {

// The source less its last `count` records, good or bad, which are not counted as read. Blank lines at the very end are
// not among them. With `counts_gaps`, those between them are, as the gaps in the line numbers show.
std::unique_ptr<Source> without_last(std::unique_ptr<Source> source, uint64_t count, bool counts_gaps);

}  // namespace outfeed
