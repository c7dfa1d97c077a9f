#include "engine/incremental/definition.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "value/schema.h"

namespace outfeed {
namespace {

constexpr std::array kDefinitionParts = {"source", "`filter`", "`column`", "`key`"};
constexpr size_t kDefinitionPartSize = 16;

// The time variables are left out: they differ in every run.
std::string with_variable_values(const std::optional<Code>& code, const Variables& variables) {
  if (!code) return "";
  const std::string_view sql = trimmed(code->text);
  const Variables times(variables.clock());
  const auto in_name = [](char byte) { return absl::ascii_isalnum(byte) || byte == '_' || byte == '.' || byte < 0; };
  std::string text(sql);
  for (size_t colon = sql.find(':'); colon != std::string::npos; colon = sql.find(':', colon + 1)) {
    const std::string_view name(sql.begin() + colon + 1, std::find_if_not(sql.begin() + colon + 1, sql.end(), in_name));
    const std::optional<Variable> value = variables.find(name);
    const std::optional<Variable> time = times.find(name);
    if (value && (!time || time->text != value->text)) text += '\0' + value->text;
  }
  return text;
}

std::string source_definition(const Job& job, const SourceOptions& source) {
  const auto in_job_folder = [&](const std::string& path) {
    return path.starts_with(job.folder) ? path.substr(job.folder.size()) : path;
  };
  if (source.file) return in_job_folder(source.file->path) + '\0' + source.file->sheet.value_or("");
  constexpr std::string_view kFileScheme = "sqlite:";
  const std::string& url = source.database->url;
  return (url.starts_with(kFileScheme) ? in_job_folder(url.substr(kFileScheme.size())) : url) + '\0' +
         source.database->table.value_or("") + '\0' + with_variable_values(source.database->query, job.variables);
}

}  // namespace

std::string incremental_definition(const Job& job, const ExportSpec& spec) {
  const std::array<std::string, kDefinitionParts.size()> parts = {
      source_definition(job, job.sources.at(spec.source).options), with_variable_values(spec.filter, job.variables),
      folded_name(spec.incremental->column), folded_name(joined(spec.incremental->key, ","))};
  std::string definition;
  for (const std::string& part : parts) definition += fmt::format("{:016x}", XXH3_64bits(part.data(), part.size()));
  return definition;
}

void require_same_definition(const Watermark& watermark, const Job& job, const ExportSpec& spec) {
  if (!watermark.definition) return;
  const std::string definition = incremental_definition(job, spec);
  std::vector<std::string> changed;
  for (size_t part = 0; part < kDefinitionParts.size(); ++part) {
    const size_t start = part * kDefinitionPartSize;
    if (watermark.definition->compare(start, kDefinitionPartSize, definition, start, kDefinitionPartSize) == 0)
      continue;
    changed.emplace_back(kDefinitionParts[part]);
  }
  if (changed.empty()) return;
  throw Error::bad_job(
      spec.origins.of("incremental"),
      fmt::format("the {} of export {} changed since it last published", joined(changed, " and "), spec.name),
      fmt::format("run outfeed state {0} --reset to export every row again, or outfeed state {0} --keep "
                  "to go on from its watermark",
                  job.file));
}

std::optional<std::string> watermark_name(const std::map<std::string, Watermark>& watermarks, const Job& job,
                                          const ExportSpec& spec) {
  if (watermarks.contains(spec.name)) return spec.name;
  const std::string definition = incremental_definition(job, spec);
  const auto is_heir = [&](const ExportSpec& other) {
    return other.incremental && !watermarks.contains(other.name) && incremental_definition(job, other) == definition;
  };
  if (std::ranges::find_if(job.exports, is_heir)->name != spec.name) return std::nullopt;
  for (const auto& [name, watermark] : watermarks) {
    const bool is_orphan = std::ranges::count(job.exports, name, &ExportSpec::name) == 0;
    if (is_orphan && watermark.definition == definition) return name;
  }
  return std::nullopt;
}

}  // namespace outfeed
