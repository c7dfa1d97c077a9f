#pragma once

#include <string>
#include <vector>

#include "engine/engine.h"
#include "job/setting.h"

namespace outfeed {

std::string summary_line(const RunSummary& summary, bool dry_run, double seconds);
Setting summary_json(const RunSummary& summary, bool dry_run, double seconds);
// {"exit_code", "errors": [{"message", "file", "line", "column", "problem", "fix"}]}
Setting errors_json(const std::vector<Error>& errors);
// A bad job, if any of them is; else that of the first.
ExitCode exit_code_of(const std::vector<Error>& errors);

}  // namespace outfeed
