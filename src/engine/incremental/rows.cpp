#include "engine/incremental/rows.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/text.h"
#include "value/reading.h"

namespace outfeed {
namespace {

std::optional<std::vector<size_t>> find_all_columns(const Schema& schema, const std::vector<std::string>& names) {
  std::vector<size_t> columns;
  for (const std::string& name : names) {
    const std::optional<size_t> column = schema.find(name);
    if (!column) return std::nullopt;
    columns.push_back(*column);
  }
  return columns;
}

}  // namespace

std::optional<RowIdentity> RowIdentity::of(const Schema& schema, const std::vector<std::string>& key_columns,
                                           const std::vector<std::string>& value_columns) {
  auto key = find_all_columns(schema, key_columns);
  auto values = find_all_columns(schema, value_columns);
  if (!key || !values) return std::nullopt;
  return RowIdentity(std::move(*key), std::move(*values));
}

std::string_view RowIdentity::key_of(const Cell* cells, Buffer& scratch) const {
  scratch.clear();
  for (const size_t column : key_) {
    scratch.put(cells[column].type);
    put_size(cells[column].size, scratch);
    scratch.set_end(copy_padded(cells[column].text(), scratch.room(cells[column].size)));
  }
  return scratch.view();
}

LedgerEntry RowIdentity::entry_of(const Cell* cells, int64_t stamp, Buffer& scratch) const {
  // These two bytes are never in UTF-8.
  constexpr char kAfterValue = '\xFF';
  constexpr char kAfterNull = '\xFE';
  scratch.clear();
  for (const size_t column : values_) {
    char* end = copy_padded(cells[column].text(), scratch.room(cells[column].size + 1));
    *end = cells[column].is_null() ? kAfterNull : kAfterValue;
    scratch.set_end(end + 1);
  }
  const uint64_t version = XXH3_64bits(scratch.data(), scratch.size());
  return {.version = version, .stamp = stamp, .key = key_of(cells, scratch)};
}

void RowIdentity::restore_key(std::string_view key, Arena& arena, Cell* cells) const {
  const char* from = arena.keep(key).data();
  for (const size_t column : key_) {
    const auto type = take<Type>(from);
    const size_t size = take_size(from);
    cells[column] = {{std::exchange(from, from + size), size}, type};
  }
}

DeletionMark::DeletionMark(const Code& deleted, const Scope& scope) {
  if (!scope.schema.find(deleted.text, deleted.origin) && deleted.text.find_first_of(" =<>(") != std::string::npos) {
    condition_.emplace(deleted, scope);
    return;
  }
  column_ = scope.schema.require(deleted.text, deleted.origin);
  name_ = scope.schema[column_].name;
}

bool DeletionMark::is_on(const Row& row) const {
  if (condition_) return condition_->holds(row);
  const Cell& cell = row.cells[column_];
  if (cell.size == 0 || cell.text() == "0" || trimmed(cell.text()).empty()) return false;
  if (const std::optional<bool> truth = try_boolean(cell.text())) return *truth;
  if (const std::optional<Decimal> number = try_decimal(cell.text(), '.')) return number->units != 0;
  if (cell.text().starts_with("0000-00-00")) return false;
  if (try_moment(cell.text())) return true;
  BadValue bad(cell.text(), "does not say whether the row is deleted",
               "make `deleted` a condition, such as \"status = 'D'\"");
  throw BadValue(bad.in_column(name_));
}

}  // namespace outfeed
