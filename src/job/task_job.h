#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "job/load.h"

namespace outfeed {

// The front end for a .task file. The sources' file, by default sources.toml beside it, becomes an `include`.
JobDraft translate_task(std::string_view text, const std::string& file, const std::optional<std::string>& sources_file);

}  // namespace outfeed
