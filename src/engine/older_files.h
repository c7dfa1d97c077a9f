#pragma once

#include <functional>

#include "engine/output.h"

namespace outfeed {

// Warns of files that fit the output's path and that this run did not write, since a reader may take them for new.
void report_older_files(const Output& output, RunContext& run,
                        const std::function<bool(const std::string&)>& was_written);

}  // namespace outfeed
