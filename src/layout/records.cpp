#include "layout/records.h"

#include "write/workbook.h"

namespace outfeed {
namespace {

using TemplatePiece = Template::Piece;

std::vector<std::vector<TemplatePiece>> lines_of(const Template& text) {
  std::vector<std::vector<TemplatePiece>> lines(1);
  for (TemplatePiece piece : text.pieces()) {
    if (piece.kind != TemplatePiece::Kind::literal) {
      lines.back().push_back(piece);
      continue;
    }
    const std::string whole = piece.text;
    for (size_t start = 0; start < whole.size();) {
      const size_t end = std::min(whole.find('\n', start), whole.size());
      piece.text = whole.substr(start, end - start);
      if (end < whole.size() && piece.text.ends_with('\r')) piece.text.pop_back();
      if (!piece.text.empty()) lines.back().push_back(piece);
      if (end < whole.size()) lines.emplace_back();
      start = end + 1;
    }
  }
  // A line break at the very end only ends the last line.
  if (lines.size() > 1 && lines.back().empty()) lines.pop_back();
  return lines;
}

std::vector<Field> query_fields(const RecordSpec& spec, const Binding& binding) {
  std::vector<FieldSpec> specs = spec.fields;
  const size_t columns = binding.scope.schema.size();
  if (specs.empty()) specs.resize(columns, {.origins = {spec.query->origin}});
  std::vector<Field> fields;
  for (const FieldSpec& field : specs) {
    const bool by_position = field.name.empty() && !field.value && !field.text;
    if (by_position && fields.size() >= columns) {
      throw Error::bad_job(field.origins.table, "the query has no column for this field",
                           "remove the field, or give it a `name`");
    }
    fields.emplace_back(field, binding, by_position ? std::optional(fields.size()) : std::nullopt);
  }
  return fields;
}

}  // namespace

Records::Records(const std::vector<RecordSpec>& specs, std::string_view element, const Binding& binding,
                 const RecordContext& context) {
  for (const RecordSpec& spec : specs) {
    if (spec.line) {
      add_lines(spec, binding, context);
    } else {
      add_fields(spec, element, binding, context);
    }
  }
}

Records::Record& Records::add_record(const RecordSpec& spec, const Scope& scope) {
  Record& record = records_.emplace_back();
  if (spec.when) uses_.merge(record.when.emplace(*spec.when, scope).uses());
  return record;
}

void Records::add_lines(const RecordSpec& spec, const Binding& binding, const RecordContext& context) {
  for (const auto& line : lines_of(Template(*spec.line, binding.scope, {.reserved = {"header"}}))) {
    add_line(line, spec, binding, context);
  }
}

void Records::add_line(const std::vector<TemplatePiece>& pieces, const RecordSpec& spec, const Binding& binding,
                       const RecordContext& context) {
  const Format& format = binding.format;
  Markup line(format);
  bool is_cell = format.is(OutputFormat::xlsx);
  for (const TemplatePiece& piece : pieces) {
    if (piece.kind != TemplatePiece::Kind::reserved) {
      line.add(piece);
      continue;
    }
    if (is_cell && pieces.size() > 1)
      throw Error::bad_job(piece.origin, "in a workbook, {header} must be a line of its own");
    is_cell = false;
    names_row_ = context.names_row();
    if (!names_row_ && pieces.size() == 1) return;
    if (names_row_) line.add_encoded(names_row_->substr(0, names_row_->size() - format.line_end().size()));
  }
  line.add_line_end();
  uses_.merge(line.uses());
  Record& record = add_record(spec, binding.scope);
  record.line = std::move(line);
  record.is_cell = is_cell;
}

void Records::add_fields(const RecordSpec& spec, std::string_view element, const Binding& binding,
                         const RecordContext& context) {
  Record& record = add_record(spec, binding.scope);
  RecordShape shape = {.delimiter = spec.delimiter,
                       .length = spec.record_length ? spec.record_length : context.record_length,
                       .origins = spec.origins};
  const auto finish = [&](std::vector<Field> fields, const Binding& bound) {
    record.fields.emplace(std::move(fields), shape,
                          Wrapper::around_record(bound.format, spec.xml_record, element, bound.scope, false), bound);
  };
  if (!spec.query) {
    std::vector<Field> fields;
    for (const FieldSpec& field : spec.fields) fields.emplace_back(field, binding);
    finish(std::move(fields), binding);
    uses_.merge(record.fields->uses());
    return;
  }
  record.query = context.run_query(*spec.query);
  const Binding over_query = {
      binding.format, binding.defaults, {record.query->schema, binding.scope.variables, nullptr, true}};
  shape.ragged =
      spec.fields.empty() && !spec.delimiter.value_or(binding.format.options().delimiter.value_or("")).empty();
  finish(query_fields(spec, over_query), over_query);
  // Its columns are the query's, not the source's.
  uses_.counters |= record.fields->uses().counters;
}

std::optional<Row> Records::Record::applies_to(Row row) const {
  if ((when && !when->holds(row)) || (query && query->cells.empty())) return std::nullopt;
  if (query) row.cells = query->cells.data();
  return row;
}

int64_t Records::count(const Row& row) const {
  return std::ranges::count_if(records_, [&](const Record& record) { return record.applies_to(row).has_value(); });
}

int64_t Records::write(const Row& row, Workspace& workspace, Buffer& to) const {
  int64_t written = 0;
  for (const Record& record : records_) {
    const std::optional<Row> own = record.applies_to(row);
    if (!own) continue;
    ++written;
    if (record.fields) {
      record.fields->open(*own, workspace, to);
      record.fields->close(*own, workspace, to);
    } else if (record.is_cell) {
      Buffer text;
      record.line->write(*own, workspace, text);
      const Cell cell = text.empty() ? Cell() : Cell(text.view(), Type::text);
      write_sheet_row({&cell, 1}, to);
    } else {
      record.line->write(*own, workspace, to);
    }
  }
  return written;
}

}  // namespace outfeed
