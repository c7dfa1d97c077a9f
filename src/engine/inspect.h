#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "value/schema.h"

// A quick look at a source, for someone who is about to write a job for it. Failures are thrown.

namespace outfeed {

struct SourceSample {
  Schema schema;
  // Each value as it is written by default, or nothing for NULL. Records that cannot be read are left out.
  std::vector<std::vector<std::optional<std::string>>> rows;
  // What goes around a column's name in a filter on this source.
  std::string name_quote = "\"";
};

// `source` is a key of Job::sources.
SourceSample inspect_source(const Job& job, const std::string& source, size_t rows, Reporter& reporter);
// The tables and views that can be read in that source's database.
std::vector<std::string> list_tables(const Job& job, const std::string& source);

}  // namespace outfeed
