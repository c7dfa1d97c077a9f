#pragma once

#include <algorithm>

#include "base/error.h"

namespace outfeed {

inline Error record_too_long(const RowPlace& place, std::string fix = {}) {
  return Error::bad_data(place, "a record passes the limit of 64 MiB", std::move(fix));
}

// How many rows a batch may hold. A few bytes of a sparse file can stand for a wide row, so bytes are no measure.
inline size_t most_rows_in_batch(size_t width) {
  constexpr size_t kMostCells = size_t{128} << 10;
  return kMostCells / std::max<size_t>(width, 1) + 1;
}

}  // namespace outfeed
