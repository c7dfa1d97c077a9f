#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "job/load.h"
#include "job/option_table.h"

// The front end for a job that is given on the command line.

namespace outfeed {

struct JobFlag {
  // Without its dashes: "max-files", "in-delimiter", "table".
  std::string name;
  // The regular name, for a flag that has a shorter one: "in-table".
  std::string alias;
  const OptionGroup* group;
  const JobOption* option;
};

// For the source and the job, and with `for_export` for the export too.
std::vector<JobFlag> job_flags(bool for_export);

struct GivenFlag {
  std::string name;
  std::string value;
};

// A job with one source, "input", and one export that has no path yet. Flags that are not job flags are passed over.
JobDraft draft_from_flags(const std::string& source, const std::vector<GivenFlag>& flags);
Setting& only_source(JobDraft& draft);
Setting& only_export(JobDraft& draft);

}  // namespace outfeed
