#pragma once

#include <cstdint>
#include <string>

namespace outfeed {

// The values of a table's integer key from `first` to `last`, cut into `count` equal parts.
struct KeyRanges {
  // As SQL spells it.
  std::string key;
  int64_t first = 0;
  int64_t last = 0;
  size_t count = 0;

  // Sets `count`. A connection should be able to hold `range_bytes` of the table while it waits for its turn.
  void cut(uint64_t table_bytes, size_t range_bytes);
  std::string condition(size_t range) const;
};

}  // namespace outfeed
