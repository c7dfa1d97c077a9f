#include "read/db/sqlite_ranges.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>

#include "base/text.h"
#include "value/decimal.h"

namespace outfeed {
namespace {

// Whether the query is a plain walk over a table that has rowids, and gives the same rows whenever it is started.
bool walks_rowids(SqliteConnection& connection, const SqliteStatement& statement, const Query& query) {
  const char* const table = sqlite3_column_table_name(statement.get(), 0);
  if (table == nullptr || !equal_ignoring_case(*query.scanned_table(), sql_quoted(table, '"'))) return false;
  if (query.may_read_clock()) return false;
  const auto plan = connection.values_of("EXPLAIN QUERY PLAN " + query.text(), query.parameters(), /*column=*/3);
  if (plan.size() != 1 || !equal_ignoring_case(plan[0], fmt::format("SCAN {}", table))) return false;
  return !connection
              .values_of(R"(SELECT 1 FROM pragma_table_list(?1) WHERE NOT wr
                            AND NOT EXISTS (SELECT 1 FROM pragma_table_xinfo(?1) WHERE name = '_rowid_' COLLATE NOCASE))",
                         {{table}})
              .empty();
}

}  // namespace

std::string RowidRanges::condition(size_t range) const {
  const auto start_of = [&](size_t index) { return first + (Int128{last} - first + 1) * index / count; };
  return fmt::format("_rowid_ BETWEEN {} AND {}", static_cast<int64_t>(start_of(range)),
                     static_cast<int64_t>(start_of(range + 1) - 1));
}

// The size of the file stands in for that of the table, which only a walk would tell.
RowidRanges plan_rowid_ranges(SqliteConnection& connection, const SqliteStatement& statement, const Query& query,
                              size_t chunk_bytes) {
  constexpr size_t kChunksInRange = 8;
  if (!walks_rowids(connection, statement, query)) return {};
  const std::string& table = *query.scanned_table();
  const auto number = [&](const std::string& sql) { return std::stoll(connection.values_of(sql).at(0)); };
  const int64_t first = number("SELECT coalesce(min(_rowid_), 0) FROM " + table);
  const int64_t last = number("SELECT coalesce(max(_rowid_), 0) FROM " + table);
  const size_t file_bytes = number("PRAGMA page_count") * number("PRAGMA page_size");
  const size_t fewest_rowids = chunk_bytes / 128 + 1;
  const uint64_t span = static_cast<uint64_t>(last) - static_cast<uint64_t>(first);
  return {first, last, std::min(file_bytes / (kChunksInRange * chunk_bytes), span / fewest_rowids)};
}

}  // namespace outfeed
