#include "job/io_job.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/percent.h"
#include "base/text.h"
#include "job/option_table.h"
#include "job/scalars.h"

namespace outfeed {
namespace {

std::optional<std::string> spell_as_io_job(std::string_view key) {
  static constexpr std::array<std::array<std::string_view, 2>, 7> kWords = {{
      {"url", "dbo"},
      {"quote", "quoting"},
      {"quote_char", "quotechar"},
      {"escape", "escapechar"},
      {"double_quote", "doublequote"},
      {"line_end", "lineterminator"},
      {"drop_empty_columns", "include_empty_columns"},
  }};
  for (const auto& [ours, theirs] : kWords) {
    if (key == ours) return fmt::format("`{}`", theirs);
  }
  return std::nullopt;
}

// SQLAlchemy names a driver after the kind of database, and starts a relative SQLite path with three slashes.
std::string url_of_dbo(const std::string& dbo) {
  const size_t colon = dbo.find("://");
  if (colon == std::string::npos) return dbo;
  const std::string kind = dbo.substr(0, std::min(colon, dbo.find('+')));
  const std::string rest = dbo.substr(colon + 3);
  if (constexpr std::string_view kOdbc = "odbc_connect="; rest.find(kOdbc) != std::string::npos) {
    const size_t start = rest.find(kOdbc) + kOdbc.size();
    return "odbc:" + percent_decoded(replaced(rest.substr(start, rest.find('&', start) - start), "+", " "));
  }
  if (kind == "sqlite") return "sqlite:" + rest.substr(0, rest.find('?')).substr(rest.starts_with('/') ? 1 : 0);
  if (kind == "postgres" || kind == "redshift") return "postgresql://" + rest;
  return (kind == "mariadb" ? "mysql" : kind) + "://" + rest;
}

// In the order of the csv module's QUOTE_ constants.
struct PythonQuoting {
  std::string_view name;
  std::string_view quote;
  bool quotes_null;
};
constexpr std::array<PythonQuoting, 6> kPythonQuotings = {{
    {"MINIMAL", "minimal", false},
    {"ALL", "all", true},
    {"NONNUMERIC", "nonnumeric", true},
    {"NONE", "never", false},
    {"STRINGS", "text", false},
    {"NOTNULL", "all", false},
}};

class IoJobTranslator {
 public:
  explicit IoJobTranslator(Problems& problems) : problems_(problems) {}

  void translate(const Setting& json, Setting& document) {
    allow_only(json, "the job", {"input", "output", "steps", "name", "description", "type"});
    for (const char* key : {"name", "description"}) {
      if (json.find(key)) document.set(key, *json.find(key));
    }
    translate_input(required_object(json, "input"));
    translate_output(required_object(json, "output"));
    for (const Setting* step : objects_in(json, "steps")) {
      allow_only(*step, "a step", {"use", "transforms"});
      for (const Setting* transform : objects_in(*step, "transforms")) translate_transform(*transform);
    }
    document.set("source", {}).set("input", std::move(source_));
    document.set("export", Setting::of_list(json.origin)).add(std::move(export_));
  }

 private:
  void allow_only(const Setting& object, std::string_view what, const std::vector<std::string>& keys) {
    for (const Setting& member : object.items) {
      if (std::ranges::count(keys, member.key) != 0) continue;
      problems_.add(member.key_origin, fmt::format("{} has no key {}", what, shown(member.key)),
                    suggestion(member.key, keys));
    }
  }

  static const Setting& required_object(const Setting& json, std::string_view key) {
    const Setting* member = json.find(key);
    if (member && member->is_table()) return *member;
    throw Error::bad_job(member ? member->origin : json.origin, fmt::format("the job needs an object `{}`", key),
                         "give it `input`, `output` and, if it has any, `steps`");
  }

  std::vector<const Setting*> objects_in(const Setting& parent, std::string_view key) {
    const Setting* list = parent.find(key);
    if (!list) return {};
    if (!list->is_list() || !std::ranges::all_of(list->items, &Setting::is_table)) {
      problems_.add(list->origin, fmt::format("`{}` takes a list of objects", key), "write it as [{...}]");
      return {};
    }
    std::vector<const Setting*> objects;
    for (const Setting& item : list->items) objects.push_back(&item);
    return objects;
  }

  // Python takes 0 and 1 as well.
  bool truth_of(const Setting& object, std::string_view key, bool fallback) {
    const Setting* value = object.find(key);
    if (!value) return fallback;
    if (value->kind == Setting::Kind::boolean) return value->text == "true";
    if (value->kind == Setting::Kind::number) return value->text != "0";
    problems_.add(value->origin, fmt::format("`{}` takes true or false", key), "write it without quotes");
    return fallback;
  }

  void translate_input(const Setting& input) {
    source_ = input;
    source_.erase("use");
    std::erase_if(source_.items, [](const Setting& member) { return member.kind == Setting::Kind::null; });
    if (Setting* dbo = source_.find("dbo"); dbo && !source_.find("url")) {
      dbo->key = "url";
      dbo->text = url_of_dbo(dbo->text);
    }
    if (Setting* query = source_.find("query"); query && query->is_list()) {
      if (query->items.empty() || !std::ranges::all_of(query->items, &Setting::is_scalar)) return;
      std::vector<std::string> lines;
      for (const Setting& line : query->items) lines.push_back(line.text);
      source_.set("query", Setting::of_text(joined(lines, "\n"), query->items.front().origin));
    }
  }

  void set_text(std::string_view key, std::string text) {
    export_.set(key, Setting::of_text(std::move(text), export_.origin));
  }
  void set_truth(std::string_view key, bool value) { export_.set(key, Setting::of_boolean(value, export_.origin)); }

  // None means no character.
  void copy(const Setting& output, std::string_view keyword, std::string_view key) {
    const Setting* value = output.find(keyword);
    if (value) export_.set(key, value->kind == Setting::Kind::null ? Setting::of_text("", value->origin) : *value);
  }

  void translate_output(const Setting& output) {
    allow_only(output, "`output`",
               {"use", "path", "dialect", "delimiter", "quotechar", "escapechar", "doublequote", "lineterminator",
                "quoting", "skipinitialspace", "strict", "encoding"});
    if (const Setting* use = output.find("use"); use && !lower_case(use->text).ends_with("tocsv")) {
      problems_.add(use->origin, "the output can only be a delimited file", "use call:mitto.iov2#tocsv");
    }
    export_.origin = output.origin;
    if (!output.find("path")) problems_.add(output.origin, "`output` needs `path`", "say where the file goes");
    copy(output, "path", "path");
    set_text("format", "csv");
    set_text("dialect", "python");
    set_text("if_exists", "replace");
    set_truth("header", true);
    size_t quoting = translate_dialect(output.find("dialect"));
    copy(output, "delimiter", "delimiter");
    copy(output, "lineterminator", "line_end");
    copy(output, "quotechar", "quote_char");
    copy(output, "escapechar", "escape");
    copy(output, "encoding", "encoding");
    const bool double_quote = truth_of(output, "doublequote", true);
    if (!double_quote || export_.find("escape")) set_truth("double_quote", double_quote);
    if (const Setting* given = output.find("quoting")) {
      quoting = quoting_named(*given);
    } else if (const Setting* quote = export_.find("quote_char"); quote && quote->text.empty()) {
      quoting = quoting_named(Setting::of_text("NONE"));
    }
    if (quoting != 0) set_text("quote", std::string(kPythonQuotings[quoting].quote));
    if (kPythonQuotings[quoting].quotes_null) set_truth("quote_null", true);
  }

  // Returns the dialect's quoting.
  size_t translate_dialect(const Setting* dialect) {
    if (!dialect || dialect->text == "excel") return 0;
    if (dialect->text == "unix") {
      set_text("line_end", "\n");
      return quoting_named(Setting::of_text("ALL"));
    }
    if (dialect->text == "excel-tab") {
      set_text("delimiter", "\t");
    } else {
      problems_.add(dialect->origin, "csv.writer has no `dialect` " + shown(dialect->text),
                    "use excel, excel-tab or unix");
    }
    return 0;
  }

  // 1, "QUOTE_ALL" or "csv.QUOTE_ALL".
  size_t quoting_named(const Setting& quoting) {
    const std::string name = upper_case(quoting.text.substr(quoting.text.rfind('_') + 1));
    for (size_t i = 0; i < kPythonQuotings.size(); ++i) {
      if (name == kPythonQuotings[i].name || name == std::to_string(i)) return i;
    }
    problems_.add(quoting.origin, "`quoting` cannot be " + shown(quoting.text),
                  "use 0 (QUOTE_MINIMAL), 1 (QUOTE_ALL), 2 (QUOTE_NONNUMERIC) or 3 (QUOTE_NONE)");
    return 0;
  }

  void translate_transform(const Setting& transform) {
    const Setting* use = transform.find("use");
    const std::string name = use ? use->text.substr(use->text.rfind('#') + 1) : "";
    if (name == "ExtraColumnsTransform") {
      allow_only(transform, name, {"use", "rename_columns", "include_empty_columns"});
      if (truth_of(transform, "rename_columns", true)) set_truth("rename_columns", true);
      if (!truth_of(transform, "include_empty_columns", false)) set_truth("drop_empty_columns", true);
    } else if (name == "FlattenTransform") {
      allow_only(transform, name, {"use"});
      // A JSON file is always flattened.
      if (source_.find("url")) source_.set("flatten", Setting::of_boolean(true, transform.origin));
    } else {
      problems_.add(use ? use->origin : transform.origin, "there is no transform " + shown(name),
                    suggestion(name, {"ExtraColumnsTransform", "FlattenTransform"}));
    }
  }

  Problems& problems_;
  Setting source_;
  Setting export_;
};

}  // namespace

JobDraft translate_io_job(const Setting& json, const std::string& file) {
  if (!json.is_table()) throw Error::bad_job(json.origin, "a JSON job is one object", "give it `input` and `output`");
  JobDraft draft = {.document = Setting::of_table(json.origin), .file = file, .spelling = spell_as_io_job};
  IoJobTranslator(draft.problems).translate(json, draft.document);
  return draft;
}

}  // namespace outfeed
