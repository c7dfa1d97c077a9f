#pragma once

#include <cstdint>
#include <string>

#include "read/db/query.h"
#include "read/db/sqlite_connection.h"

namespace outfeed {

// The rowids from `first` to `last`, cut into `count` equal parts.
struct RowidRanges {
  int64_t first = 0;
  int64_t last = 0;
  size_t count = 0;

  std::string condition(size_t range) const;
};

// For a query with a scanned_table(), which `statement` was prepared from. There are no ranges unless they give what
// the statement gives, in the same order and for no more work.
RowidRanges plan_rowid_ranges(SqliteConnection& connection, const SqliteStatement& statement, const Query& query,
                              size_t chunk_bytes);

}  // namespace outfeed
