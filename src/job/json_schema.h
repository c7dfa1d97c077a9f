#pragma once

#include <string>

namespace outfeed {

// A JSON Schema (draft 7) for TOML jobs, with each key's help, choices and default. It requires no key, because any
// may come from an included file or [defaults].
std::string job_schema();

}  // namespace outfeed
