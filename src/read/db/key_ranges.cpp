#include "read/db/key_ranges.h"

#include <fmt/core.h>

#include <algorithm>

#include "value/decimal.h"

namespace outfeed {

void KeyRanges::cut(uint64_t table_bytes, size_t range_bytes) {
  const size_t fewest_keys = range_bytes / 1024 + 1;
  const uint64_t span = static_cast<uint64_t>(last) - static_cast<uint64_t>(first);
  count = std::min(table_bytes / range_bytes, span / fewest_keys);
}

std::string KeyRanges::condition(size_t range) const {
  const auto start_of = [&](size_t index) { return first + (Int128{last} - first + 1) * index / count; };
  return fmt::format("{} BETWEEN {} AND {}", key, static_cast<int64_t>(start_of(range)),
                     static_cast<int64_t>(start_of(range + 1) - 1));
}

}  // namespace outfeed
