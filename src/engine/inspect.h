#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/reporter.h"
#include "expr/variables.h"
#include "read/options.h"
#include "value/schema.h"

// A quick look at a source, for someone who is about to write a job for it. Failures are thrown.

namespace outfeed {

struct SourceSample {
  Schema schema;
  // Each value as it is written by default, or nothing for NULL. Records that cannot be read are left out.
  std::vector<std::vector<std::optional<std::string>>> rows;
};

SourceSample inspect_source(const SourceOptions& options, const Variables& variables, size_t rows, Reporter& reporter);
// The tables and views that can be read.
std::vector<std::string> list_tables(const DatabaseOptions& options);

}  // namespace outfeed
