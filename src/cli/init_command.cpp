#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "cli/common.h"
#include "cli/console.h"
#include "engine/inspect.h"
#include "job/toml_syntax.h"

namespace outfeed {
namespace {

// With no table or query, takes the database's first table. Returns a comment that names the others.
std::string choose_table(JobDraft& draft, const Arguments& arguments) {
  Setting& source = only_source(draft);
  if (!source.find("url") || source.find("table") || source.find("query")) return {};
  source.set("table", Setting::of_text(""));
  std::vector<std::string> tables = list_tables(job_of(draft, arguments), source.key);
  if (tables.empty()) throw Error::bad_job({}, "the database has no table", "give --query");
  source.set("table", Setting::of_text(tables.front()));
  tables.erase(tables.begin());
  std::ranges::transform(tables, tables.begin(), shown);
  return tables.empty() ? "" : fmt::format("# Other tables: {}\n", joined(tables, ", "));
}

std::string column_note(const SourceSample& sample, size_t column) {
  std::vector<std::string> notes;
  if (const Type type = sample.schema[column].type; type != Type::untyped) notes.emplace_back(type_name(type));
  const auto row = std::ranges::find_if(sample.rows, [&](const auto& values) { return values[column].has_value(); });
  if (row != sample.rows.end()) notes.push_back(shown(first_characters(*(*row)[column], 40)));
  return notes.empty() ? "" : "  # " + joined(notes, ", ");
}

// Left as a comment when the names would not each find their own column.
std::string columns_setting(const SourceSample& sample) {
  const std::vector<std::string> names = sample.schema.names();
  const auto is_awkward = [](const std::string& name) {
    return trimmed(name).empty() || name.starts_with('{') || name.find('\n') != std::string::npos;
  };
  const bool is_usable = !names.empty() && std::ranges::none_of(names, is_awkward) &&
                         std::set(names.begin(), names.end()).size() == names.size();
  const std::string_view mark = is_usable ? "" : "# ";
  size_t widest = 0;
  for (const std::string& name : names) widest = std::max(widest, count_characters(shown(name)) + 1);
  std::string text = fmt::format("{}columns = [\n", mark);
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string item = (is_usable ? toml_string(names[i]) : shown(names[i])) + ",";
    const std::string note = column_note(sample, i);
    text += fmt::format("{}  {:<{}}{}\n", mark, item, note.empty() ? 1 : widest, note);
  }
  return fmt::format("{}{}]\n", text, mark);
}

ExitCode print_first_job(const Arguments& arguments) {
  constexpr size_t kSampleRows = 20;
  JobDraft draft = draft_from_flags(arguments.operands.front(), arguments.flags);
  const std::string other_tables = choose_table(draft, arguments);
  const Job job = job_of(draft, arguments);
  Console console(true, job.spelling);
  const SourceSample sample =
      in_words_of(job, [&] { return inspect_source(job, only_source(draft).key, kSampleRows, console); });

  draft.document.erase("export");
  std::string text = "# Try this job with `outfeed preview`, then run it with `outfeed run`.\n";
  text += "# Relative paths start at this file's folder.\n\n" + printed_job(draft.document, arguments) + other_tables;
  if (std::ranges::count(sample.schema.columns(), Type::untyped, &Column::type) != 0) {
    text += "# Values pass through as they are, until a column is given a type.\n";
    text += "# types = { amount = \"decimal\", due = \"date dd/MM/yyyy\" }\n";
  }
  text +=
      "\n[[export]]\n# The extension picks the format: .csv, .tsv, .xml, .jsonl or .xlsx. {COLUMN} makes a file for "
      "each value.\n";
  text += "path = \"out/export.csv\"\n";
  text += "# if_exists = \"replace\"\n# filter = \"amount >= 1000\"\n# order = \"amount desc\"\n";
  text += "# A column may also be an expression, or a table: { name = \"amount\", format = \"0.00\" }\n";
  text += columns_setting(sample);
  text += "# trailer = [{ fields = [{ text = \"TOTAL\" }, \"count(*)\"] }]\n";
  print_output(text);
  return ExitCode::done;
}

}  // namespace

Command init_command() {
  return {.name = "init",
          .operands = {"SOURCE"},
          .summary = "Look at a source, and print a commented job to start from",
          .example = "outfeed init sqlite:shop.db --table payments > payments.toml",
          .flags = [] { return with_key_flags({}, false); },
          .run = print_first_job};
}

}  // namespace outfeed
