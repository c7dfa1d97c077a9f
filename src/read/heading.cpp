#include "read/heading.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"

namespace outfeed {

RowShape shape_of(std::span<const Cell> cells) {
  const auto is_filled = [](const Cell& cell) { return !trimmed(cell.text()).empty(); };
  switch (std::ranges::count_if(cells, is_filled)) {
    case 0: return RowShape::blank;
    case 1: return is_filled(cells[0]) ? RowShape::first_cell_only : RowShape::one_later_cell;
    default: return RowShape::several_cells;
  }
}

size_t find_header(std::span<const RowShape> rows, const FileOptions& options) {
  size_t first = 0;
  while (first < rows.size() && rows[first] == RowShape::blank) ++first;
  if (options.skip_rows || !options.header) return first;

  size_t below = first;
  while (below < rows.size() && (rows[below] == RowShape::blank || rows[below] == RowShape::first_cell_only)) ++below;
  const bool has_title = first < below && below < rows.size() && rows[below] == RowShape::several_cells &&
                         rows[below - 1] == RowShape::blank;
  return has_title ? below : first;
}

void report_title(std::span<const RowShape> above, const RowPlace& header, Reporter& reporter) {
  const size_t rows = std::ranges::count(above, RowShape::first_cell_only);
  if (rows == 0) return;
  reporter.warn(fmt::format("{}: skipped a title of {} above this header; set `skip_rows` to choose another",
                            header.to_string(), counted(rows, "row")));
}

Schema table_schema(std::span<const Cell> first_row, const RowPlace& place, const FileOptions& options) {
  const size_t width = options.columns.empty() ? first_row.size() : options.columns.size();
  if (std::max(width, first_row.size()) > kMaxColumns) {
    throw Error::bad_data(place, "the record passes the limit of " + counted(kMaxColumns, "column"));
  }
  if (options.header && width != first_row.size()) {
    throw Error::bad_data(
        place, fmt::format("the header has {} but `columns` has {}", counted(first_row.size(), "name"), width),
        "name every column, or set `skip_rows` if this is not the header");
  }

  std::vector<Column> columns(width);
  for (size_t index = 0; index < width; ++index) {
    if (!options.columns.empty()) {
      columns[index].name = options.columns[index].name;
    } else {
      columns[index].name = options.header ? std::string(first_row[index].text()) : fmt::format("c{}", index + 1);
    }
  }
  return Schema(std::move(columns), options.decimal_mark);
}

}  // namespace outfeed
