#pragma once

#include <string>

#include "job/load.h"

namespace outfeed {

// The front end for a JSON IO job: `input`, `output` with the keywords of Python's csv.writer, and `steps`.
JobDraft translate_io_job(const Setting& json, const std::string& file);

}  // namespace outfeed
