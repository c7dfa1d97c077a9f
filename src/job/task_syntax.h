#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "job/setting.h"

namespace outfeed {

// The sections of a .task file. Each table holds `name = value` lines as text, under the names that were written.
struct TaskFile {
  // Also takes what stands above the first heading.
  Setting parameters;
  std::vector<Setting> blocks;
  std::optional<Code> code;
};

// `text` has LF line ends.
TaskFile parse_task(std::string_view text, const std::string& file, Problems& problems);

}  // namespace outfeed
