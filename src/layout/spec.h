#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "value/cell.h"
#include "value/field.h"

namespace outfeed {

// A header, trailer or extra record: a template (`line`), or `fields`, or a `query` with or without `fields`.
struct RecordSpec {
  std::optional<Code> line;
  std::vector<FieldSpec> fields;
  std::optional<Code> query;
  std::optional<Code> when;
  std::optional<int> record_length;
  // Overrides the export's for this record.
  std::optional<std::string> delimiter;
  std::optional<Code> xml_record;
  Origins origins;
};

struct GroupSpec {
  // Columns or expressions, each with an optional `desc`.
  std::vector<Code> by;
  std::vector<RecordSpec> header;
  std::vector<RecordSpec> trailer;
  std::optional<Code> xml_record;
  Origins origins;
};

struct ChildSpec {
  std::string source;
  // The child's column, and the parent's.
  std::vector<std::pair<std::string, std::string>> on;
  std::vector<FieldSpec> columns;
  std::optional<Code> filter;
  std::optional<Code> order;
  std::optional<int> record_length;
  std::optional<Code> xml_record;
  std::vector<ChildSpec> children;
  Origins origins;
};

// What applies to every field of a file.
struct FieldDefaults {
  std::map<Type, std::string> formats;
  char decimal_mark = '.';
  bool zero_pad = false;
  std::vector<std::string> null_if;
};

struct BlockSpec {
  int records = 1;
  std::string fill = " ";
};

// Which records a file holds.
struct LayoutSpec {
  // Empty means every column of the source.
  std::vector<FieldSpec> columns;
  std::vector<std::string> exclude;
  bool rename_columns = false;
  bool drop_empty_columns = false;
  FieldDefaults defaults;
  std::optional<int> record_length;
  std::optional<Code> xml_record;

  // Unset means the format's default, false is an empty list, and true is the one template "{header}".
  std::optional<std::vector<RecordSpec>> header;
  std::vector<RecordSpec> trailer;
  std::vector<RecordSpec> extra;
  std::vector<GroupSpec> groups;
  std::vector<ChildSpec> children;
  std::optional<BlockSpec> block;
  std::vector<Code> asserts;
};

}  // namespace outfeed
