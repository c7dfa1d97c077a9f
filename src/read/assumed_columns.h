#pragma once

#include "read/source.h"

namespace outfeed {

// Gives untyped columns to a source that has none, and so no rows. Its unreadable records are still reported.
std::unique_ptr<Source> with_assumed_columns(std::unique_ptr<Source> source, const std::vector<std::string>& names);

}  // namespace outfeed
