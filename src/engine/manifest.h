#pragma once

#include "engine/export_run.h"

namespace outfeed {

// Stages each manifest that these exports name, listing the files of all the outputs that name it. Returns them by
// path.
std::map<std::string, StagedFile*> stage_manifests(const std::vector<const ExportRun*>& exports, RunContext& run,
                                                   Publication& publication);

}  // namespace outfeed
