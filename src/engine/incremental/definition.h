#pragma once

#include <string>

#include "job/job.h"
#include "publish/watermark.h"

namespace outfeed {

// Hashes of an export's source, filter, `column` and `key`, with the variables that they use. It is the same from
// whatever folder the job is run.
std::string incremental_definition(const Job& job, const ExportSpec& spec);

// Throws a bad job, naming what changed, unless the export is defined as it was when it set `watermark`.
void require_same_definition(const Watermark& watermark, const Job& job, const ExportSpec& spec);

// The name under which the export's watermark is kept. An export that was renamed, as it is when a job gets a second
// one, keeps its place if nothing else about it changed.
std::optional<std::string> watermark_name(const std::map<std::string, Watermark>& watermarks, const Job& job,
                                          const ExportSpec& spec);

}  // namespace outfeed
