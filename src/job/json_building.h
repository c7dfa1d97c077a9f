#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "base/transformed.h"
#include "job/json_syntax.h"

// An unset value is null.
template <class Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(outfeed::Json& json, const std::optional<Value>& value) {
    if (value) json = *value;
  }
};

namespace outfeed {

template <class Items, class Convert>
Json json_list(const Items& items, const Convert& convert) {
  return transformed(items, [&](const auto& item) -> Json { return convert(item); });
}

}  // namespace outfeed
