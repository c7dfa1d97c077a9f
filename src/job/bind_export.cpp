#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "expr/template.h"
#include "job/binder.h"
#include "job/job_files.h"
#include "job/scalars.h"
#include "job/urls.h"

namespace outfeed {
namespace {

// In the order of OutputFormat.
constexpr std::array<std::string_view, 6> kOutputExtensions = {"csv", "txt", "xml", "jsonl", "xlsx", "dat"};

// In lower case, and from under .gz or .zst.
std::string extension_of_template(const Code& path, const Variables& variables) {
  std::string name = path.text;
  // A variable may give the end of the name.
  if (const size_t open = name.rfind('{'); name.ends_with('}') && open != std::string::npos) {
    try {
      name = name.substr(0, open) + expand_whole_placeholder({name.substr(open)}, variables).value_or("");
    } catch (const Error&) {
      return {};  // It is a column.
    }
  }
  name = lower_case(name.substr(name.rfind('/') + 1));
  if (name.ends_with(".gz") || name.ends_with(".zst")) name.erase(name.rfind('.'));
  const size_t dot = name.rfind('.');
  return dot == std::string::npos ? "" : name.substr(dot + 1);
}

OutputFormat format_for_extension(std::string_view extension) {
  if (extension == "xml") return OutputFormat::xml;
  if (extension == "xlsx") return OutputFormat::xlsx;
  if (extension == "jsonl" || extension == "ndjson" || extension == "json") return OutputFormat::jsonl;
  return OutputFormat::csv;
}

FormatOptions bind_format(const TableBinder& keys, std::string_view extension) {
  FormatOptions format = {.format = format_for_extension(extension)};
  keys.read("format", format.format);
  keys.read("encoding", format.encoding);
  keys.read("bom", format.bom);
  keys.read("transliterate", format.transliterate);
  keys.read("dialect", format.dialect);
  if (extension == "tsv" && format.format == OutputFormat::csv && !format.dialect) format.delimiter = "\t";
  keys.read("delimiter", format.delimiter);
  keys.read("line_end", format.line_end);
  keys.read("final_line_end", format.final_line_end);
  keys.read("quote", format.quote);
  keys.read("quote_char", format.quote_char);
  keys.read("escape", format.escape);
  keys.read("double_quote", format.double_quote);
  keys.read("quote_null", format.quote_null);
  keys.read("null", format.null);
  keys.read("width_unit", format.width_unit);
  keys.read("xml_style", format.xml_style);
  keys.read("xml_names", format.xml_names);
  keys.read("xml_empty", format.xml_empty);
  keys.read("xml_root", format.xml_root);
  if (format.format == OutputFormat::xml) {
    keys.read("xslt", format.xslt);
    keys.read("xsd", format.xsd);
  }
  return format;
}

std::optional<ScriptSpec> bind_script(const TableBinder& keys) {
  keys.refuse_both("script_file", "script");
  std::optional<Code> code = keys.get<Code>("script");
  if (const auto file = keys.get<std::string>("script_file")) {
    keys.binding().problems.guard(
        [&] { code = {read_job_text(*file, keys.origins().of("script_file")), {*file, 1, 1}}; });
  }
  if (!code) return std::nullopt;
  ScriptSpec script = {.code = std::move(*code)};
  keys.read("skip_compile", script.skip_compile);
  return script;
}

void refuse_output_conflicts(const TableBinder& keys, const OutputSpec& output) {
  const auto refuse_with = [&](std::string_view subject, std::initializer_list<const char*> others) {
    for (const char* other : others) {
      if (!keys.has(other) || (keys.table().find(other)->is_list() && keys.items(other).empty())) continue;
      keys.refuse(other, fmt::format("`{}` cannot go with {}", other, subject), "remove one of them");
    }
  };
  const auto refuse_own = [&](std::string_view why, std::string_view fix, std::initializer_list<const char*> own) {
    for (const char* key : own) {
      if (keys.has_own(key)) keys.refuse(key, fmt::format("`{}` {}", key, why), std::string(fix));
    }
  };
  const OutputFormat format = output.format.format;
  if (output.if_exists == IfExists::append) {
    refuse_with("`if_exists` = append", {"deliver"});
    if (output.format.xslt) refuse_with("`if_exists` = append", {"xslt"});
    if (format == OutputFormat::xlsx) {
      keys.refuse("if_exists", "`if_exists` = append cannot add to an xlsx workbook",
                  "use replace, or another `format`");
    }
  }
  if (output.parts > 1) refuse_with("`parts`", {"max_rows", "max_bytes", "group", "child"});
  if (output.path.text == "-") {
    refuse_with("standard output", {"max_rows", "max_bytes", "deliver"});
    if (output.parts > 1) refuse_with("standard output", {"parts"});
  }
  if (format != OutputFormat::xml) refuse_own("needs XML output", "set `format` to xml", {"xslt", "xsd"});
  if (format == OutputFormat::source) {
    refuse_own("cannot change records that are copied byte for byte", "set `format` to csv or fixed",
               {"columns", "exclude"});
  }
  if (output.path.text.empty()) keys.refuse("path", "`path` is empty", "name a file, or - for standard output");
  if (output.path.text.ends_with('/')) keys.refuse("path", "`path` is a folder", "add a file name");
  if (output.path.text.find("://") != std::string::npos || expands_to_url(output.path, keys.binding().job.variables)) {
    keys.refuse("path", "`path` takes a local file, not a URL", "send the file on with `deliver`");
  }
}

OutputSpec bind_output(const TableBinder& keys, std::string_view path_key) {
  OutputSpec output = {.layout = bind_layout(keys),
                       .header_in_all = keys.is("header_in", "all"),
                       .xml_root_in_all = keys.is("xml_root_in", "all"),
                       .trailer_in_all = keys.is("trailer_in", "all"),
                       .script = bind_script(keys),
                       .deliver = bind_deliveries(keys),
                       .origins = keys.origins()};
  const std::optional<Code> path = keys.get<Code>(path_key);
  output.format = bind_format(keys, path ? extension_of_template(*path, keys.binding().job.variables) : "");
  // These spellings of {job}_{export}_{now:%Y%m%d%H%M%S}_{run_number} cannot be taken for columns.
  output.path = path.value_or(Code{"{$jobName}_{$taskId}_{$currentDateTime}_{$runSeq}." +
                                       std::string(kOutputExtensions[static_cast<size_t>(output.format.format)]),
                                   keys.table().origin});
  if (path) output.origins.keys["path"] = path->origin;
  keys.read("order", output.order);
  keys.read("limit", output.limit);
  keys.read("if_exists", output.if_exists);
  keys.read("if_empty", output.if_empty);
  keys.read("max_files", output.max_files);
  keys.read("case_sensitive_names", output.case_sensitive_names);
  keys.read("max_rows", output.max_rows);
  keys.read("max_bytes", output.max_bytes);
  keys.read("parts", output.parts);
  keys.read("manifest", output.manifest);
  if (const auto sequence = keys.inner("sequence")) {
    sequence->read("start", output.sequence.emplace().start);
    sequence->read("per", output.sequence->per);
    sequence->read("reset", output.sequence->reset);
  }
  refuse_output_conflicts(keys, output);
  return output;
}

std::vector<OutputSpec> bind_rules(const TableBinder& export_keys) {
  Setting shared = export_keys.table();
  shared.erase("rule");
  shared.erase("filter");
  std::vector<OutputSpec> outputs;
  for (Setting rule : export_keys.items("rule")) {
    inherit(rule, shared);
    const TableBinder keys(rule, Section::rule, export_keys.binding());
    if (!outputs.empty() && !outputs.back().when && !outputs.back().filter && export_keys.is("match", "first")) {
      keys.refuse("when", "no row can reach this rule, because the one above it has no `when`", "put that one last");
    }
    if (!keys.has("path") && keys.is_sound()) keys.refuse("path", "a rule needs `path`", "say where its rows go");
    if (keys.has("else_path") && !keys.has("when") && keys.is_sound()) {
      keys.refuse("else_path", "`else_path` needs `when`", "add the condition");
    }
    for (const std::string_view path_key : {"path", "else_path"}) {
      const bool otherwise = path_key == "else_path";
      if (otherwise && !keys.has(path_key)) continue;
      OutputSpec& output = outputs.emplace_back(bind_output(keys, path_key));
      output.otherwise = otherwise;
      keys.read("when", output.when);
      keys.read("filter", output.filter);
      // A rule whose condition was refused must not pass for one that has none.
      if (!output.when && !keys.is_sound()) output.when = Code{"true", rule.origin};
    }
  }
  return outputs;
}

std::optional<IncrementalSpec> bind_incremental(const TableBinder& export_keys, const TableBinder& job_keys) {
  const auto keys = export_keys.inner("incremental");
  if (!keys) return std::nullopt;
  IncrementalSpec incremental = {.origins = keys->origins()};
  keys->read("column", incremental.column);
  keys->read("key", incremental.key);
  keys->read("deleted", incremental.deleted);
  keys->read("mode", incremental.mode);
  keys->read("overlap", incremental.overlap_seconds);
  for (const TableBinder& range : {job_keys, *keys}) {
    range.read("from", incremental.from);
    range.read("to", incremental.to);
  }
  if (job_keys.items("export").size() > 1 && !export_keys.has("name")) {
    export_keys.refuse("name", "an incremental export needs a `name` when the job has several exports",
                       "add one, so that its state stays with it");
  }
  const bool lacks_column = incremental.column.empty() && incremental.mode != IncrementalMode::resync;
  const bool lacks_key = incremental.key.empty() && incremental.mode != IncrementalMode::changes;
  if (lacks_column) keys->refuse("column", "`incremental` needs a `column`", "name the one that stamps each change");
  if (lacks_key) keys->refuse("key", "this `mode` needs a `key`", "name the columns that identify a row");
  if (lacks_column || lacks_key) return std::nullopt;
  return incremental;
}

}  // namespace

std::optional<ExportSpec> bind_export(const TableBinder& keys, const TableBinder& job_keys, size_t number) {
  ExportSpec spec = {.name = std::to_string(number),
                     .outputs = bind_rules(keys),
                     .match_all = keys.is("match", "all"),
                     .drop_unmatched = keys.is("unmatched", "drop"),
                     .incremental = bind_incremental(keys, job_keys),
                     .origins = keys.origins()};
  if (spec.outputs.empty()) spec.outputs.push_back(bind_output(keys, "path"));
  keys.read("name", spec.name);
  keys.read("filter", spec.filter);
  keys.read("clear_messages", spec.clear_messages);
  keys.read("on_error", spec.on_error);
  keys.read("rejects", spec.rejects);
  keys.read("max_rejects", spec.max_rejects);
  for (const OutputSpec& output : spec.outputs) {
    if (!spec.incremental || !output.limit) continue;
    keys.binding().problems.add(output.origins.of("limit"), "an incremental export takes no `limit`",
                                "remove it; `max_rows` cuts the rows into several files");
  }
  const auto source = bind_source(keys, keys.get<Code>("select"));
  if (!source) return std::nullopt;
  spec.source = *source;
  return spec;
}

}  // namespace outfeed
