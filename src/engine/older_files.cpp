#include "engine/older_files.h"

#include <fmt/core.h>

#include "base/text.h"
#include "read/open_source.h"

namespace outfeed {
namespace {

std::string glob_escaped(std::string_view text) {
  std::string escaped;
  for (const char byte : text)
    escaped += byte == '*' || byte == '?' || byte == '[' ? fmt::format("[{}]", byte) : std::string(1, byte);
  return escaped;
}

}  // namespace

void report_older_files(const Output& output, RunContext& run,
                        const std::function<bool(const std::string&)>& was_written) {
  constexpr size_t kMostNamed = 10;
  const PathTemplate& naming = output.path();
  // Files that a sequence numbers are meant to pile up.
  if (naming.outline("*") == naming.outline("") || output.numbers_files()) return;
  std::string pattern = naming.outline("*", glob_escaped);
  if (!pattern.starts_with('/')) pattern.insert(0, glob_escaped(run.job.folder));
  std::vector<std::string> older = matching_files(pattern);
  std::erase_if(older, was_written);
  const size_t count = older.size();
  if (count == 0) return;
  older.resize(std::min(count, kMostNamed));
  run.observer.warn(fmt::format("{} that fit the path, and that this run did not write, stay as they were: {}{}",
                                counted(count, "older file"), joined(older, ", "), count > kMostNamed ? ", ..." : ""));
}

}  // namespace outfeed
