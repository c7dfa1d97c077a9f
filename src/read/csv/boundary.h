#pragma once

#include <string_view>

#include "value/dialect.h"

namespace outfeed {

// Where the last whole record of `text` probably ends, after its line end, or 0 if none seems to. It looks back only as
// far as the nearest quote whose meaning is plain, so the answer must be proved by reading. It is never between a CR
// and an LF that may follow.
size_t guess_last_record_end(std::string_view text, const Dialect& dialect);

}  // namespace outfeed
