#include "cli/summary.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace outfeed {
namespace {

std::string readable_size(uint64_t bytes) {
  if (bytes < 1000) return counted(bytes, "byte");
  double size = bytes / 1e3;
  const char* unit = "kMGTPE";
  for (; size >= 1000; ++unit) size /= 1000;
  return fmt::format("{:.1f} {}B", size, *unit);
}

Setting json_count(uint64_t count) { return Setting::of_number(static_cast<int64_t>(count)); }

}  // namespace

std::string summary_line(const RunSummary& summary, bool dry_run, double seconds) {
  const RowCounts& rows = summary.rows;
  uint64_t bytes = 0;
  for (const WrittenFile& file : summary.files) bytes += file.bytes;
  std::string files = summary.files.size() == 1 ? summary.files.front().path : counted(summary.files.size(), "file");
  if (files == "-") files = "stdout";
  std::string line =
      fmt::format("{} {} to {} ({}) in {:.2f} s; {} read", dry_run ? "dry run: would write" : "wrote",
                  counted(rows.written, "row"), files, readable_size(bytes), seconds, counted(rows.read, "row"));
  if (rows.filtered != 0) line += fmt::format(", {} filtered", counted(rows.filtered, "row"));
  if (rows.rejected != 0) line += fmt::format(", {} rejected", counted(rows.rejected, "row"));
  if (rows.truncated != 0) line += fmt::format(", {} truncated", counted(rows.truncated, "value"));
  return line;
}

Setting summary_json(const RunSummary& summary, bool dry_run, double seconds) {
  Setting json;
  json.set("rows_read", json_count(summary.rows.read));
  json.set("rows_written", json_count(summary.rows.written));
  json.set("rows_filtered", json_count(summary.rows.filtered));
  json.set("rows_rejected", json_count(summary.rows.rejected));
  json.set("values_truncated", json_count(summary.rows.truncated));
  Setting& files = json.set("files", Setting::of_list());
  for (const WrittenFile& file : summary.files) {
    Setting& entry = files.add({});
    entry.set("path", Setting::of_text(file.path));
    entry.set("rows", json_count(file.rows));
    entry.set("bytes", json_count(file.bytes));
  }
  json.set("dry_run", Setting::of_boolean(dry_run));
  json.set("seconds", {.kind = Setting::Kind::number, .text = fmt::format("{:.3f}", seconds)});
  inherit(json, errors_json(summary.error ? std::vector{*summary.error} : std::vector<Error>()));
  return json;
}

Setting errors_json(const std::vector<Error>& errors) {
  Setting json;
  json.set("exit_code", Setting::of_number(static_cast<int>(exit_code_of(errors))));
  Setting& list = json.set("errors", Setting::of_list());
  for (const Error& error : errors) {
    Setting& entry = list.add({});
    entry.set("message", Setting::of_text(error.what()));
    if (const Origin& origin = error.origin(); origin.line != 0) {
      entry.set("file", Setting::of_text(origin.file));
      entry.set("line", Setting::of_number(origin.line));
      entry.set("column", Setting::of_number(origin.column));
    }
    entry.set("problem", Setting::of_text(error.problem()));
    entry.set("fix", Setting::of_text(error.fix()));
  }
  return json;
}

ExitCode exit_code_of(const std::vector<Error>& errors) {
  if (errors.empty()) return ExitCode::done;
  return std::ranges::count(errors, ExitCode::bad_job, &Error::code) != 0 ? ExitCode::bad_job : errors.front().code();
}

}  // namespace outfeed
