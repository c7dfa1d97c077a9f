#pragma once

#include "read/db/key_ranges.h"
#include "read/db/query.h"
#include "read/db/sqlite_connection.h"

namespace outfeed {

// For a query with a scanned_table(), which `statement` was prepared from. There are no ranges unless they give what
// the statement gives, in the same order and for no more work.
KeyRanges plan_rowid_ranges(SqliteConnection& connection, const SqliteStatement& statement, const Query& query,
                            size_t chunk_bytes);

}  // namespace outfeed
