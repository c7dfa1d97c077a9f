#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "job/job.h"

namespace outfeed {

CommandFlag parts_flag();

// For RunOptions::launcher: the words of --launcher, and then those of an `outfeed worker` that loads the job as this
// run did. Empty without that flag.
std::vector<std::string> launcher_command(const Job& job, const Arguments& arguments);

}  // namespace outfeed
