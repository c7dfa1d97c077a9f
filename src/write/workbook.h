#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "base/buffer.h"
#include "base/file.h"
#include "value/cell.h"
#include "value/spreadsheet.h"

namespace outfeed {

// Appends one row of a sheet, in a form that only write_workbook() reads. Numbers, booleans, dates and times become
// cells of their kind, unless a spreadsheet would change the value: those, and all else, become text, and text is never
// a formula. Text that is too long for a cell throws BadValue and appends nothing. Thread-safe.
void write_sheet_row(std::span<const Cell> cells, Buffer& to);

// Gives `out` the XLSX file of `rows`, which holds what write_sheet_row() wrote, from its first byte, with nothing
// between the rows. More than kMaxSheetRows is bad data. The bytes depend on neither the clock nor `threads`.
void write_workbook(File& rows, const std::function<void(std::string_view)>& out, int threads);

}  // namespace outfeed
