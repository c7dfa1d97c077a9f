#include "read/db/sqlite_ranges.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include "base/text.h"

namespace outfeed {
namespace {

// Whether the query is a plain walk over a table that has rowids, and gives the same rows whenever it is started.
bool walks_rowids(SqliteConnection& connection, const SqliteStatement& statement, const Query& query) {
  const char* const table = sqlite3_column_table_name(statement.get(), 0);
  if (table == nullptr || !equal_ignoring_case(*query.scanned_table(), sql_quoted(table, '"'))) return false;
  if (query.may_vary()) return false;
  const auto plan = connection.values_of("EXPLAIN QUERY PLAN " + query.text(), query.parameters(), /*column=*/3);
  if (plan.size() != 1 || !equal_ignoring_case(plan[0], fmt::format("SCAN {}", table))) return false;
  return !connection
              .values_of(R"(SELECT 1 FROM pragma_table_list(?1) WHERE NOT wr
                            AND NOT EXISTS (SELECT 1 FROM pragma_table_xinfo(?1) WHERE name = '_rowid_' COLLATE NOCASE))",
                         {{table}})
              .empty();
}

}  // namespace

// The size of the file stands in for that of the table, which only a walk would tell.
KeyRanges plan_rowid_ranges(SqliteConnection& connection, const SqliteStatement& statement, const Query& query,
                            size_t chunk_bytes) {
  constexpr size_t kChunksInRange = 8;
  if (!walks_rowids(connection, statement, query)) return {};
  const std::string& table = *query.scanned_table();
  const auto number = [&](const std::string& sql) { return std::stoll(connection.values_of(sql).at(0)); };
  KeyRanges ranges = {"_rowid_", number("SELECT coalesce(min(_rowid_), 0) FROM " + table),
                      number("SELECT coalesce(max(_rowid_), 0) FROM " + table)};
  ranges.cut(number("PRAGMA page_count") * number("PRAGMA page_size"), kChunksInRange * chunk_bytes);
  return ranges;
}

}  // namespace outfeed
