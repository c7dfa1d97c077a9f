#pragma once

#include <cstdint>

namespace outfeed {

enum class IfExists : uint8_t { fail, replace, append };

}  // namespace outfeed
