#pragma once

#include <functional>
#include <memory>

#include "read/source.h"

namespace outfeed {

// The rows of a database with each JSON column (Column::is_json) replaced by the columns that its objects flatten to,
// as in a JSON file. `open` gives the same selection each time, and is not kept. When there is a JSON column it is
// called twice, because the keys must be known before the first row; the first source is gone before the second call.
std::unique_ptr<Source> flatten_json(const std::function<std::unique_ptr<Source>()>& open, const ReadContext& context);

}  // namespace outfeed
