#include "value/cell.h"

#include <array>

namespace outfeed {

std::string_view type_name(Type type) {
  static constexpr std::array kNames = {"null",    "untyped", "text", "integer",   "decimal",     "float",
                                        "boolean", "date",    "time", "timestamp", "timestamptz", "binary"};
  return kNames[static_cast<size_t>(type)];
}

}  // namespace outfeed
