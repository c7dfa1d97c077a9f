#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "read/ebcdic/field_format.h"

namespace outfeed {

// A group or an elementary item of a copybook.
struct CopybookItem {
  // With _ for -. Empty for FILLER.
  std::string name;
  Origin origin;
  // Unset for a group.
  std::optional<FieldFormat> format;
  std::vector<CopybookItem> children;
  // It lies over the item before it, as a REDEFINES or a later level 01 does.
  bool redefines = false;
  // The most occurrences, when it is a table.
  std::optional<size_t> occurs;
  // The item that holds the number of occurrences, then the groups that were named to tell it from others.
  std::vector<std::string> depending_on;
  // From the start of the record, in the first occurrence of each table, with all tables full.
  size_t offset = 0;
  // Of one occurrence.
  size_t size = 0;

  size_t total_size() const { return size * occurs.value_or(1); }
};

// Returns a group with no name whose children are the level 01 items. Anything wrong is a bad job at its place in
// `file`. `point` is the program's decimal point.
CopybookItem parse_copybook(std::string_view text, const std::string& file, char point);

// The form in which names that differ only in letter case, or in _ for -, are equal.
std::string cobol_key(std::string_view name);

}  // namespace outfeed
